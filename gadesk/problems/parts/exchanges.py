"""Puts one item in the place of another, in all the variables that have a part for each item.

Slopes cannot lead from one choice of assets to the next, so a gradient search starts again from such a move.
"""

from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Array, Genomes
from gadesk.core.random import uniforms
from gadesk.problems.parts.variables import Layout, Variable

_FEWEST_ITEMS = 4
_MOST_MOVES, _HALVINGS = {1: 128, 2: 1024}, 8
"""Of one exchange and of two. Scoring a move costs far less than a descent from it."""
_SECOND_MOVE, _ONLY_ADDS = 0.4, 0.15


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

    def settled(self, genome: Genomes) -> Array:
        """The genes of picks and switches, and the amounts of 0 for the items that those leave out."""
        values = self.layout.inputs(genome[None])[:, 0]
        settled = np.zeros(len(genome), bool)
        for selector, own in self.selectors:
            if selector.type != "shares":
                settled[own] = True
                for variable, span in self.layout.groups:
                    if variable.size == selector.size:
                        settled[span] |= (values[own] == 0) & (values[span] == 0)
        return settled

    def __call__(self, genome: Genomes, key: int) -> Genomes:
        """Some moves of one kind, a row each. The more there are, the greedier it is to take the best."""
        layout, genes = self.layout, genome.copy()
        which, again, greed = uniforms(key, 3).tolist()
        exchanges = 1 + (again < _SECOND_MOVE)
        count = _MOST_MOVES[exchanges] >> int(greed * _HALVINGS)
        moves = uniforms(key + 1, 2 * exchanges * count).reshape(count, exchanges, 2).tolist()
        selector, own = self.selectors[int(which * len(self.selectors))]
        values = layout.inputs(genome[None])[:, 0]
        alike = [(variable, span) for variable, span in layout.groups if variable.size == selector.size]
        for variable, span in alike:
            if variable.type in ("pick", "shares"):  # The genes of those left out may hold anything.
                genes[span] = variable.genes_near(values[span])
        only_adds = selector.type == "yes_no" and again > 1 - _ONLY_ADDS
        moved = np.tile(genes, (count, 1))
        held, others = np.flatnonzero(values[own] > 0).tolist(), np.flatnonzero(values[own] <= 0).tolist()
        for row, draws in zip(moved, moves, strict=True):
            inside, outside = list(held), list(others)
            for one, other in draws:
                if not (inside and outside):
                    break
                pair = [inside.pop(int(one * len(inside))), outside.pop(int(other * len(outside)))]
                for _, span in alike:
                    row[span][pair] = row[span][pair[0] if only_adds else pair[::-1]]
        low, high, _ = zip(*layout.gene_bounds, strict=True)
        return moved.clip(low, high)
