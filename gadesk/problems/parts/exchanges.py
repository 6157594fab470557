"""Puts one item in the place of another, in all the variables that have a part for each item.

Slopes cannot lead from one choice of assets to the next, so a gradient search starts again from such a move.
"""

from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Genomes
from gadesk.core.random import uniforms
from gadesk.problems.parts.variables import Layout, Variable

_FEWEST_ITEMS, _MOST_MOVES = 4, 128
_SECOND_MOVE, _ONLY_ADDS = 0.25, 0.15


def _selects(variable: Variable, layout: Layout) -> bool:
    """Switches count only beside amounts for the same items."""
    if variable.type == "pick" or (variable.shares and variable.shares.held):
        return True
    amounts = [each.size for each, _ in layout.groups if each.type in ("real", "shares")]
    return variable.type == "yes_no" and variable.size >= _FEWEST_ITEMS and variable.size in amounts


@dataclass(frozen=True)
class Exchanges:
    layout: Layout
    selectors: list[tuple[Variable, slice]]

    @staticmethod
    def of(layout: Layout) -> "Exchanges | None":
        selectors = [(variable, span) for variable, span in layout.groups if _selects(variable, layout)]
        return Exchanges(layout, selectors) if selectors else None

    def __call__(self, genome: Genomes, key: int) -> Genomes:
        """Some moves of one kind, a row each. The more there are, the greedier it is to take the best."""
        layout, genes = self.layout, genome.copy()
        (which, again, greed, _), *moves = uniforms(key, 4 * (1 + _MOST_MOVES)).reshape(-1, 4).tolist()
        selector, own = self.selectors[int(which * len(self.selectors))]
        values = layout.inputs(genome[None])[:, 0]
        alike = [(variable, span) for variable, span in layout.groups if variable.size == selector.size]
        for variable, span in alike:
            if variable.type in ("pick", "shares"):  # The genes of those left out may hold anything.
                genes[span] = variable.genes_near(values[span])
        only_adds = selector.type == "yes_no" and again > 1 - _ONLY_ADDS
        moved = np.tile(genes, (_MOST_MOVES >> int(greed * _MOST_MOVES.bit_length()), 1))
        held, others = np.flatnonzero(values[own] > 0).tolist(), np.flatnonzero(values[own] <= 0).tolist()
        for row, draws in zip(moved, moves, strict=False):
            inside, outside = list(held), list(others)
            for one, other in (draws[:2], draws[2:])[: 1 + (again < _SECOND_MOVE)]:
                if not (inside and outside):
                    break
                pair = [inside.pop(int(one * len(inside))), outside.pop(int(other * len(outside)))]
                for _, span in alike:
                    row[span][pair] = row[span][pair[0] if only_adds else pair[::-1]]
        low, high, _ = zip(*layout.gene_bounds, strict=True)
        return moved.clip(low, high)
