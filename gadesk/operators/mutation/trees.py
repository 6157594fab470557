"""Mutations of trees. The site is one node."""

from typing import cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.problem import Problem
from gadesk.core.random import first_state, next_below, stream_from_state, uniforms
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.growth import Kit, graft, grow, random_leaf
from gadesk.encodings.tree.nodes import arity, subtree_start
from gadesk.operators.mutation.base import ChildMutation


@kernel
def _relabel(nodes: Genomes, sites: Integers, kit: Kit, key: int) -> None:
    stream = stream_from_state(first_state(key))
    for site in sites:
        old, others = nodes[site], 0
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
        tree, root = offspring[site // length], site % length
        size = grow(stream, kit, next_below(stream, depth + 1), False, scratch[2][:length], scratch[1])
        graft(tree, subtree_start(tree, root), root + 1, scratch[2][:size], kit.deepest, scratch)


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

    def apply(self, offspring: Genomes, sites: Integers, problem: Problem, key: int) -> None:
        _relabel(offspring.ravel(), sites, cast(Tree, problem.encoding).kit, key)


class SubtreeMutation(NodeMutation):
    """A branch is cut off and a random one grows in its place, unless the tree would pass its limits."""

    kind = "subtree"
    title = "Subtree"
    order = 21

    depth: int = Field(2, ge=0, le=20)
    """The greatest depth of the new branch. At 0 it is a single leaf."""

    def apply(self, offspring: Genomes, sites: Integers, problem: Problem, key: int) -> None:
        scratch = np.empty((3, offspring.shape[1] + 1), np.int64)
        _regrow(offspring, sites, cast(Tree, problem.encoding).kit, self.depth, key, scratch)
