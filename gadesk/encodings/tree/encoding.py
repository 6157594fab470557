"""The tree encoding."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gadesk.core.arrays import Bytes, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import first_state, stream_from_state
from gadesk.core.text import shorten
from gadesk.encodings.base import Encoding
from gadesk.encodings.tree.growth import Kit, grow
from gadesk.encodings.tree.nodes import CODE_BITS, CONSTANT, EMPTY, FIRST_VARIABLE, FUNCTIONS, arities
from gadesk.encodings.tree.notation import labels, lisp
from gadesk.pictures.colours import Colour, Scale, either
from gadesk.pictures.picture import Dots, Key, Labels, Mark, segments

# Quiet colours, on which a label can be read in either theme.
_FUNCTION_COLOUR = Colour.SPREAD
_VARIABLE_COLOUR = Scale.FITNESS + 26
_CONSTANT_COLOUR = Scale.GENE + 14


@kernel
def _ramp(key: int, kit: Kit, first_depth: int, trees: Genomes, scratch: Integers) -> None:
    """Koza's ramped half-and-half: every depth from 2 up equally often, each half full and half grown."""
    stream = stream_from_state(first_state(key))
    shallowest = min(2, first_depth)
    for index in range(len(trees)):
        depth = shallowest + index // 2 % (first_depth - shallowest + 1)
        grow(stream, kit, depth, index % 2 == 0, trees[index], scratch)


@dataclass(frozen=True)
class Tree(Encoding):
    """`length` is the most nodes that a tree may have."""

    name = "tree"
    dtype = np.int64
    gene = "node"
    linear = False
    legend = (
        Key("function", _FUNCTION_COLOUR, "dot"),
        Key("variable", _VARIABLE_COLOUR, "dot"),
        Key("constant", _CONSTANT_COLOUR, "dot"),
    )

    functions: tuple[str, ...]
    variables: tuple[str, ...]
    constants: float
    first_depth: int
    deepest: int

    @cached_property
    def kit(self) -> Kit:
        codes = np.array(sorted({FUNCTIONS[name] for name in self.functions}), np.int64)
        return Kit(codes, len(self.variables), float(self.constants), self.deepest)

    def random(self, count: int, key: int) -> Genomes:
        trees = np.zeros((count, self.length), self.dtype)
        _ramp(key, self.kit, min(self.first_depth, self.deepest), trees, np.empty(self.length + 1, np.int64))
        return trees

    def holds(self, genomes: Genomes) -> bool:
        present = genomes != EMPTY
        known = np.isin(
            genomes, [EMPTY, *self.kit.functions, *FIRST_VARIABLE + np.arange(len(self.variables))]
        )
        heights = np.cumsum(present - arities(genomes), axis=1)
        well_formed = (heights >= 1).all() and (heights[:, -1] == 1).all()
        packed = (present[:, 1:] <= present[:, :-1]).all()
        return bool((known | (genomes & CODE_BITS == CONSTANT)).all() and well_formed and packed)

    def alleles(self, genome: Genomes) -> list[str]:
        return labels(genome, [shorten(name.strip("[]"), 6) for name in self.variables], 2)

    def text(self, genome: Genomes) -> str:
        return lisp(genome, self.variables)

    def colours(self, genomes: Genomes) -> Bytes:
        leaves = either(genomes & CODE_BITS == CONSTANT, _CONSTANT_COLOUR, _VARIABLE_COLOUR)
        return either(arities(genomes) > 0, _FUNCTION_COLOUR, leaves)

    def simplest(self, genomes: Genomes) -> int:
        return int(np.count_nonzero(genomes, axis=1).argmin())

    def diversity(self, genomes: Genomes) -> float:
        half = max(len(genomes) // 2, 1)
        some, others = genomes[:half], genomes[-half:]
        return int(np.count_nonzero(some != others)) / int(np.count_nonzero(some | others))

    def align(self, before: Genomes, after: Genomes) -> Integers:
        # A change replaces one stretch, and whatever follows it moves along.
        old, new = before[before != EMPTY], after[after != EMPTY]
        shared = min(len(old), len(new))
        tail = int(np.cumprod(old[::-1][:shared] == new[::-1][:shared]).sum())
        head = min(int(np.cumprod(old[:shared] == new[:shared]).sum()), shared - tail)
        places = np.arange(self.length)
        places[head : len(new) - tail] = -1
        places[len(new) - tail : len(new)] += len(old) - len(new)
        return places

    def figure(self, genome: Genomes, colours: Bytes) -> list[Mark]:
        """Leaves are spaced evenly, and each function stands above the middle of its arguments."""
        counts = arities(genome[genome != EMPTY]).tolist()
        size = len(counts)
        leaves = counts.count(0)
        points = np.zeros((size, 2))
        parents = np.full(size, size - 1)
        stack: list[int] = []
        placed = 0
        for node, count in enumerate(counts):
            children = [stack.pop() for _ in range(count)]
            parents[children] = node
            points[node, 0] = sum(points[child, 0] for child in children) / count if count else placed + 0.5
            placed += not count
            stack.append(node)
        for node in range(size - 2, -1, -1):
            points[node, 1] = points[parents[node], 1] + 1
        levels = points[:, 1].max() + 1
        x, y = points[:, 0] / leaves, 1 - (points[:, 1] + 0.5) / levels
        points = np.stack([x, y], axis=1)
        colours = colours[:size]
        # A label may reach as far as its neighbour on the same level. Postfix order runs left to right.
        order = np.argsort(y, kind="stable")
        gaps = np.where(np.diff(y[order]) == 0, np.diff(x[order]), 1)
        widths = np.empty(size)
        widths[order] = np.minimum(np.append(gaps, 1), np.append(1, gaps))
        return [
            segments(points, points[parents], Colour.MUTED, 1),
            Dots(x, y, colours, 26, room=(1.2 * widths.min(), 1.25 / levels)),
            Labels(x, y, self.alleles(genome), room=(1.2 * widths, 1 / levels)),
        ]
