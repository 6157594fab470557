"""The tree encoding."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gadesk.core.arrays import Bytes, Genomes, Integers
from gadesk.core.errors import InputError
from gadesk.core.jit import kernel
from gadesk.core.random import first_state, stream_from_state
from gadesk.core.text import shorten
from gadesk.encodings.base import Encoding
from gadesk.encodings.tree.growth import Kit, grow
from gadesk.encodings.tree.nodes import (
    CODE_BITS,
    CONSTANT,
    EMPTY,
    FIRST_VARIABLE,
    FUNCTIONS,
    MOST_ARGUMENTS,
    PRIMITIVE,
    arities,
    constant_values,
    primitive_indices,
    primitive_node,
    size_of,
)
from gadesk.encodings.tree.notation import fold, indented, labels, lisp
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


@kernel
def _measure(trees: Genomes, sizes: Integers) -> None:
    for index in range(len(trees)):
        sizes[index] = size_of(trees[index])


class Primitive(NamedTuple):
    """A function whose meaning is its problem's business. One without arguments belongs among the leaves."""

    name: str
    arity: int


@dataclass(frozen=True)
class Tree(Encoding):
    """`length` is the most nodes that a tree may have.

    Making, crossing, mutating, printing and drawing need only each function's name and arity, so they work
    for any primitives. A task works a tree out in a kernel of its own, or by `interpret`.
    """

    name = "tree"
    dtype = np.int64
    gene = "node"
    linear = False

    functions: tuple[str | Primitive, ...]
    """Names from `nodes.FUNCTIONS`, which `evaluation.py` works out, or primitives."""
    variables: tuple[str, ...]
    """The names of the leaves."""
    constants: float
    first_depth: int
    deepest: int
    leaf: str = "variable"
    """What a leaf is called."""
    drawn_as: tuple[str, ...] = ()
    """Shorter names for the leaves in a drawing, where room is scarce."""

    def __post_init__(self) -> None:
        for function in self.functions:
            if isinstance(function, Primitive) and not 1 <= function.arity <= MOST_ARGUMENTS:
                raise InputError(f"the function {function.name} must take 1 to {MOST_ARGUMENTS} arguments")

    @property
    def legend(self) -> tuple[Key, ...]:
        keys = (Key("function", _FUNCTION_COLOUR, "dot"), Key(self.leaf, _VARIABLE_COLOUR, "dot"))
        return (*keys, Key("constant", _CONSTANT_COLOUR, "dot")) if self.admits_constants else keys

    @cached_property
    def admits_constants(self) -> bool:
        """Arithmetic can work out any constant, even where none is drawn."""
        return self.constants > 0 or not any(isinstance(each, Primitive) for each in self.functions)

    @cached_property
    def function_names(self) -> list[str]:
        return [each.name if isinstance(each, Primitive) else each for each in self.functions]

    @cached_property
    def kit(self) -> Kit:
        nodes = {
            primitive_node(index, each.arity) if isinstance(each, Primitive) else FUNCTIONS[each]
            for index, each in enumerate(self.functions)
        }
        return Kit(
            np.array(sorted(nodes), np.int64), len(self.variables), float(self.constants), self.deepest
        )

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
        if self.admits_constants:
            known |= genomes & CODE_BITS == CONSTANT
        return bool(known.all() and well_formed and packed)

    def sizes(self, genomes: Genomes) -> Integers:
        """The number of nodes in each tree."""
        sizes = np.empty(len(genomes), np.int64)
        _measure(genomes, sizes)
        return sizes

    def interpret(
        self, genome: Genomes, functions: Sequence[Callable[..., Any]], variables: Sequence[Any]
    ) -> Any:
        """The value of a tree of primitives, given what each of its functions and variables stands for."""
        nodes, constants = genome.tolist(), constant_values(genome).tolist()

        def value(place: int, arguments: list[Any]) -> Any:
            code = nodes[place] & CODE_BITS
            if code == PRIMITIVE:
                return functions[primitive_indices(nodes[place])](*arguments)
            return constants[place] if code == CONSTANT else variables[code - FIRST_VARIABLE]

        return fold(genome, value)

    def alleles(self, genome: Genomes) -> list[str]:
        variables = [shorten(name.strip("[]"), 6) for name in self.drawn_as or self.variables]
        return labels(genome, variables, 2, [shorten(name, 8) for name in self.function_names])

    def text(self, genome: Genomes) -> str:
        return lisp(genome, self.variables, self.function_names)

    def listing(self, genome: Genomes) -> str:
        """The same on several lines."""
        return indented(genome, self.variables, self.function_names)

    def colours(self, genomes: Genomes) -> Bytes:
        leaves = either(genomes & CODE_BITS == CONSTANT, _CONSTANT_COLOUR, _VARIABLE_COLOUR)
        return either(arities(genomes) > 0, _FUNCTION_COLOUR, leaves)

    def simplest(self, genomes: Genomes) -> int:
        return int(self.sizes(genomes).argmin())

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
            # Where levels are only a line of text apart, labels would hide the branches.
            Labels(x, y, self.alleles(genome), room=(1.2 * widths, 0.7 / levels)),
        ]
