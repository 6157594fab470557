"""Mutations of trees. The site is one node."""

from typing import cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.memory import copy
from gadesk.core.random import first_state, next_below, next_uniform, stream_from_state, uniforms
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.growth import Kit, graft, grow, random_leaf
from gadesk.encodings.tree.nodes import ADD, arities, arity, constant_node, size_of, subtree_start
from gadesk.evaluation.task import Task
from gadesk.operators.mutation.base import ChildMutation

_ADDING = 0.25
_CUTTING = 0.15
_CONSTANTS = 0.4


@kernel
def _relabel(nodes: Genomes, sites: Integers, kit: Kit, key: int) -> None:
    stream = stream_from_state(first_state(key))
    for site in sites:
        old = nodes[site]
        others = 0
        if arity(old) == 0:
            nodes[site] = random_leaf(stream, kit)
        for function in kit.functions:
            if function != old and arity(function) == arity(old):
                others += 1
                if next_below(stream, others) == 0:
                    nodes[site] = function


@kernel
def _regrow(offspring: Genomes, sites: Integers, kit: Kit, depth: int, key: int, scratch: Genomes) -> None:
    stream = stream_from_state(first_state(key))
    length = offspring.shape[1]
    for site in sites:
        tree = offspring[site // length]
        root = site % length
        size = grow(stream, kit, next_below(stream, depth + 1), False, scratch[2][:length], scratch[1])
        graft(tree, subtree_start(tree, root), root + 1, scratch[2][:size], kit.deepest, scratch)


@kernel
def _reshape(
    offspring: Genomes, sites: Integers, kit: Kit, can_add: bool, key: int, scratch: Genomes
) -> None:
    stream = stream_from_state(first_state(key))
    length = offspring.shape[1]
    branch = scratch[2]
    for site in sites:
        tree = offspring[site // length]
        root = site % length
        luck = next_uniform(stream)
        function = kit.functions[next_below(stream, len(kit.functions))]
        if luck < _ADDING and can_add:
            root = size_of(tree) - 1
            function = ADD
        start = subtree_start(tree, root)
        size = 0
        if luck > 1 - _CUTTING and arity(tree[root]):
            arguments = arity(tree[root])
            kept = next_below(stream, arguments) if arguments > 1 else 0
            first = end = root
            for _ in range(arguments - kept):  # The arguments are found from the last to the first.
                end = first
                first = subtree_start(tree, end - 1)
            size = end - first
            copy(tree[first:end], branch)
        else:
            own_side = next_below(stream, arity(function))
            for side in range(arity(function)):
                if side == own_side:
                    copy(tree[start : root + 1], branch[size:])
                    size += root + 1 - start
                elif luck >= _ADDING and kit.constants > 0 and next_uniform(stream) < _CONSTANTS:
                    branch[size] = constant_node(0.5 + next_uniform(stream))
                    size += 1
                else:
                    size += grow(
                        stream, kit, next_below(stream, 3), False, branch[size : size + length], scratch[1]
                    )
            branch[size] = function
            size += 1
        graft(tree, start, root + 1, branch[:size], kit.deepest, scratch)


class NodeMutation(ChildMutation):
    """One node becomes another with as many arguments, so the tree keeps its shape."""

    kind = "node"
    title = "Node"
    order = 20
    encodings = (Tree,)

    def sites_of(self, offspring: Genomes, moves: Integers) -> Integers:
        return super().sites_of(offspring, moves % np.count_nonzero(offspring, axis=1))

    def draw_sites(self, offspring: Genomes, children: Integers, key: int) -> Integers:
        nodes = uniforms(key, len(children)) * np.count_nonzero(offspring[children], axis=1)
        return np.asarray(children * offspring.shape[1] + nodes.astype(np.int64))

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        _relabel(offspring.ravel(), sites, cast(Tree, task.encoding).kit, key)


class SubtreeMutation(NodeMutation):
    """A branch is cut off and a random one grows in its place, unless the tree would pass its limits."""

    kind = "subtree"
    title = "Subtree"
    order = 21

    depth: int = Field(2, ge=0, le=20)
    """The greatest depth of the new branch. At 0 it is a single leaf."""

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        scratch = np.empty((3, offspring.shape[1] + 1), np.int64)
        _regrow(offspring, sites, cast(Tree, task.encoding).kit, self.depth, key, scratch)


class MixedMutation(NodeMutation):
    """One of several changes: a node or a branch is replaced, a new function is put above a branch, a
    function is cut out, or a new term is added to the whole."""

    kind = "mixed"
    title = "Mixed"
    order = 22

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        kit = cast(Tree, task.encoding).kit
        luck = uniforms(key, len(sites))
        widest = max(2, int(arities(kit.functions).max()))
        scratch = np.empty((3, widest * offspring.shape[1] + 1), np.int64)
        _relabel(offspring.ravel(), sites[luck < 0.15], kit, key + 1)
        _regrow(offspring, sites[(luck >= 0.15) & (luck < 0.3)], kit, 2, key + 2, scratch)
        _reshape(offspring, sites[luck >= 0.3], kit, ADD in kit.functions, key + 3, scratch)
