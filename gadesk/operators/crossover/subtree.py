"""Crossover of trees. Its choices are the start and end of a subtree in each parent."""

from typing import Annotated, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.memory import copy
from gadesk.core.random import first_state, next_below, next_uniform, stream_from_state
from gadesk.core.spec import ADVANCED, Probability
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.growth import graft
from gadesk.encodings.tree.nodes import arity, size_of, subtree_start
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import OWN, Crossover
from gadesk.operators.crossover.points import within


@kernel
def _choose(offspring: Genomes, pairs: Integers, inner_share: float, key: int, subtrees: Integers) -> None:
    stream = stream_from_state(first_state(key))
    for index in range(len(pairs)):
        for side in range(2):
            tree = offspring[2 * pairs[index] + side]
            size = size_of(tree)
            inner = size > 1 and next_uniform(stream) < inner_share
            root = next_below(stream, size)
            while (arity(tree[root]) > 0) != inner:
                root = next_below(stream, size)
            subtrees[index, side, 0], subtrees[index, side, 1] = subtree_start(tree, root), root + 1


@kernel
def _exchange(
    offspring: Genomes, pairs: Integers, subtrees: Integers, deepest: int, scratch: Genomes
) -> None:
    for index in range(len(pairs)):
        row = 2 * pairs[index]
        spans = subtrees[index]
        for side in range(2):
            copy(offspring[row + side][spans[side, 0] : spans[side, 1]], scratch[2 + side])
        for side in range(2):
            branch = scratch[3 - side][: spans[1 - side, 1] - spans[1 - side, 0]]
            graft(offspring[row + side], spans[side, 0], spans[side, 1], branch, deepest, scratch)


class Subtree(Crossover):
    """A link is cut in each parent, and the branches below are exchanged. A child that would pass the limit
    on size or depth stays a copy of its parent."""

    kind = "subtree"
    title = "Subtree"
    encodings = (Tree,)
    seconds_a_byte = 2e-10

    inner_share: Annotated[Probability, ADVANCED] = Field(0.9)
    """How often the cut is made above a function and not above a single leaf."""

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        subtrees = np.empty((len(pairs), 2, 2), np.int64)
        _choose(offspring, pairs, self.inner_share, key, subtrees)
        return subtrees

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        scratch = np.empty((4, offspring.shape[1]), np.int64)
        _exchange(offspring, pairs, choices, cast(Tree, task.encoding).deepest, scratch)

    def exchanged(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        return within(choice, parents.shape[1])

    def origins(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        received = np.diff(choice[::-1]) * (parents != children).any(axis=1, keepdims=True)
        return np.asarray(
            OWN ^ within(np.hstack([choice[:, :1], choice[:, :1] + received]), parents.shape[1])
        )
