"""Trees as nested lists, such as `["add", "x", 1.5]`, for users' own code."""

import math
from typing import Any

import numpy as np

from gadesk.core.arrays import Genomes
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import counted
from gadesk.encodings.tree.encoding import Primitive, Tree
from gadesk.encodings.tree.nodes import (
    CODE_BITS,
    CONSTANT,
    FIRST_VARIABLE,
    FUNCTIONS,
    arities,
    constant_values,
    primitive_node,
)
from gadesk.encodings.tree.notation import fold


class Nesting:
    def __init__(self, encoding: Tree) -> None:
        self._encoding = encoding
        self._functions = {
            name: primitive_node(index, each.arity) if isinstance(each, Primitive) else FUNCTIONS[each]
            for index, (name, each) in enumerate(
                zip(encoding.function_names, encoding.functions, strict=True)
            )
        }
        self._leaves = {name: FIRST_VARIABLE + index for index, name in enumerate(encoding.variables)}
        self._names = {
            node: name for nodes in (self._functions, self._leaves) for name, node in nodes.items()
        }

    @property
    def arities(self) -> dict[str, int]:
        return {name: int(arities(node)) for name, node in self._functions.items()}

    def nested(self, genome: Genomes) -> Any:
        nodes, constants = genome.tolist(), constant_values(genome).tolist()

        def combine(place: int, arguments: list[Any]) -> Any:
            if nodes[place] & CODE_BITS == CONSTANT:
                return constants[place]
            return [self._names[nodes[place]], *arguments] if arguments else self._names[nodes[place]]

        return fold(genome, combine)

    def genome(self, tree: Any) -> Genomes | None:
        """None if it is too large or too deep. Raises InputError if it is no tree of this encoding."""
        nodes: list[int] = []
        if self._add(tree, nodes) > self._encoding.deepest or len(nodes) > self._encoding.length:
            return None
        return np.pad(np.array(nodes, np.int64), (0, self._encoding.length - len(nodes)))

    def _add(self, tree: Any, nodes: list[int]) -> int:
        """Returns its depth."""
        if not isinstance(tree, list):
            nodes.append(self._leaf(tree))
            return 0
        if not (tree and isinstance(tree[0], str) and tree[0] in self._functions):
            raise InputError(f"has {excerpt(tree)}, which begins with none of {', '.join(self._functions)}")
        node = self._functions[tree[0]]
        if len(tree) - 1 != arities(node):
            given = counted(len(tree) - 1, "argument")
            raise InputError(f"gives {tree[0]} {given}, but it takes {arities(node)}")
        depth = max(self._add(argument, nodes) for argument in tree[1:])
        nodes.append(node)
        return depth + 1

    def _leaf(self, leaf: Any) -> int:
        if isinstance(leaf, str) and leaf in self._leaves:
            return self._leaves[leaf]
        admitted = self._encoding.admits_constants
        if admitted and isinstance(leaf, int | float | np.integer | np.floating) and math.isfinite(leaf):
            return (int(np.float64(leaf).view(np.int64)) + 0x8000) & ~CODE_BITS | CONSTANT
        known = ", ".join([*self._leaves][:8] + ["a finite number"] * admitted)
        raise InputError(f"has the leaf {excerpt(leaf)}, where only these can stand: {known}")
