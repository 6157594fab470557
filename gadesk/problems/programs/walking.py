"""The ant's walk.

Looking takes no time, so between two actions every test gives the same answer. A tree is therefore first
turned into a table of what to do next, with and without food ahead. A step then costs the same in any tree.
"""

import numpy as np

from gadesk.core.arrays import Array, Bytes, Floats, Genomes, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel
from gadesk.encodings.tree.encoding import Primitive
from gadesk.encodings.tree.nodes import FIRST_VARIABLE, arity, primitive_index, size_of
from gadesk.problems.programs.trails import ACROSS, DOWN

FUNCTIONS = (Primitive("if-food", 2), Primitive("seq2", 2), Primitive("seq3", 3))
ACTIONS = ("move", "left", "right")
_IF_FOOD = 0
MOVE = 0

_index = np.uint32  # Unsigned, so that numba does not test each one for counting from the end.


@helper
def _link(tree: Genomes, size: int, starts: Array, first: Array, after: Array) -> None:
    """`first` gets the action that each node leads to without and with food ahead, and `after` the node that
    follows each one when it is done."""
    for node in range(size):
        arguments = arity(tree[node])
        start = leftmost = node
        for _ in range(arguments):  # They are found from the last to the first.
            leftmost = start - 1
            start = np.int64(starts[leftmost])  # type: ignore[assignment]
        starts[node] = start
        if arguments == 0:
            first[node, 0] = first[node, 1] = node
        else:
            is_test = primitive_index(tree[node]) == _IF_FOOD
            first[node, 0] = first[node - 1 if is_test else leftmost, 0]
            first[node, 1] = first[leftmost, 1]
    after[size - 1] = size - 1  # The program runs again and again.
    for node in range(size - 1, -1, -1):
        following = np.int64(after[node])
        argument = node - 1
        for _ in range(arity(tree[node])):
            after[argument] = following
            if primitive_index(tree[node]) != _IF_FOOD:
                following = np.int64(argument)
            argument = np.int64(starts[argument]) - 1  # type: ignore[assignment]


@kernel
def _walk(
    trees: Genomes,
    food: Bytes,
    total: int,
    outcomes: Array,
    start: int,
    links: Array,
    choices: Array,
    flag: bytearray,
    left: Bytes,
    diary: Array,
    eaten: Floats,
) -> int:
    """A pose is 4 * cell + heading. For each pose and action, `outcomes` has the next pose and the cell ahead
    of that. A step waits for each look-up that depends on another, so those are kept few.

    `left` starts and ends as a copy of `food`. `diary` is left with the last ant's pose after each step and
    the leaf that led to it, and the number of its steps is returned.
    """
    after = links[1]
    first, actions = choices[0], choices[1]
    steps = 0
    for index in range(len(trees)):
        if flag[0]:
            break
        tree = trees[index]
        size = size_of(tree)
        _link(tree, size, links[0], first, after)
        for place in range(size):
            for sees in range(2):
                actions[place, sees] = tree[first[place, sees]] - FIRST_VARIABLE
        node, pose, ahead = _index(size - 1), _index(start), _index(outcomes[start, MOVE, 0] >> 2)
        count = np.int64(left[start >> 2])
        left[start >> 2] = 0
        steps = 0
        while steps < len(diary) and count < total:
            leaf, action = first[node, left[ahead]], actions[node, left[ahead]]
            pose, ahead = outcomes[pose, action, 0], outcomes[pose, action, 1]
            node = after[leaf]
            cell = _index(pose >> 2)
            if left[cell]:
                left[cell] = 0
                count += 1
            diary[steps, 0], diary[steps, 1] = pose, leaf
            steps += 1
        eaten[index] = count
        left[start >> 2] = food[start >> 2]
        for step in range(steps):
            cell = _index(diary[step, 0] >> 2)
            left[cell] = food[cell]
    return steps


class World:
    """A grid that wraps round, with its food and the ant's first row, column and heading."""

    def __init__(self, food: Bytes, start: Integers, steps: int) -> None:
        self._food, self._steps, self._total = food.ravel().copy(), steps, int(food.sum())
        self._shape = (*food.shape, 4)
        self._start = int(np.ravel_multi_index(tuple(start), self._shape))
        row, column, heading = np.indices(self._shape).reshape(3, -1)
        outcomes = [
            (row + np.take(DOWN, heading), column + np.take(ACROSS, heading), heading),
            (row, column, heading - 1),
            (row, column, heading + 1),
        ]
        poses = np.stack([np.ravel_multi_index(each, self._shape, mode="wrap") for each in outcomes], axis=1)
        self._outcomes = np.stack([poses, poses[poses, MOVE] // 4], axis=2).astype(_index)

    def _run(self, trees: Genomes) -> tuple[Floats, Array]:
        links, choices = np.empty((2, trees.shape[1]), _index), np.empty((2, trees.shape[1], 2), _index)
        diary, eaten = np.empty((self._steps, 2), _index), np.empty(len(trees))
        ground = (self._food, self._total, self._outcomes, self._start)
        with polled() as flag:
            steps = _walk(trees, *ground, links, choices, flag, self._food.copy(), diary, eaten)
        return eaten, diary[:steps]

    def eaten(self, trees: Genomes) -> Floats:
        return self._run(trees)[0]

    def walk(self, tree: Genomes) -> tuple[Integers, Integers]:
        """The row, column and heading at the start and after each step, and the leaf that made each step."""
        poses, leaves = self._run(tree[None])[1].astype(np.int64).T
        return np.stack(np.unravel_index(np.append(self._start, poses), self._shape), axis=1), leaves
