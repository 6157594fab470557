"""A roulette wheel that is kept up to date while a few individuals at a time are replaced.

A tree of partial sums finds a marble's segment in logarithmic time. It adds in another order than the whole
wheel does, so a marble within rounding of an edge is thrown on the whole wheel, and the parents are the same.
"""

import math

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.evaluation.scores import FITNESS, VIOLATION
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selected, Selector, WheelSelection

_SUM, _COUNT, _LEAST, _MOST = range(4)
ROUNDING = 1e-15
FEW = 500
"""Up to this size, weighing everyone again is as quick as keeping a wheel up to date."""


@kernel
def _enter(tree: Floats, scores: Floats, rows: Integers, feasible: bool, origin: float) -> bool:
    """Node n has the children 2n and 2n + 1, and the second half are the individuals.

    Sums are of the distance from `origin`. Returns whether the first feasible individual has arrived.
    """
    arrived = False
    for row in rows:
        violation = scores[row, VIOLATION]
        arrived |= violation == 0 and not feasible
        merit = scores[row, FITNESS] if feasible else -violation
        counts = violation == 0 if feasible else violation < math.inf
        node = len(tree) // 2 + row
        tree[node, _SUM] = merit - origin if counts else 0.0
        tree[node, _COUNT] = counts
        tree[node, _LEAST] = merit if counts else math.inf
        tree[node, _MOST] = merit if counts else -math.inf
        while node > 1:
            node >>= 1
            left, right = tree[2 * node], tree[2 * node + 1]
            tree[node, _SUM] = left[_SUM] + right[_SUM]
            tree[node, _COUNT] = left[_COUNT] + right[_COUNT]
            tree[node, _LEAST] = min(left[_LEAST], right[_LEAST])
            tree[node, _MOST] = max(left[_MOST], right[_MOST])
    return arrived


@helper
def _weight(tree: Floats, node: int, floor: float, equal: bool) -> float:
    return float(tree[node, _COUNT] if equal else tree[node, _SUM] - floor * tree[node, _COUNT])


@kernel
def _descend(
    tree: Floats, origin: float, may_be_raw: bool, multiple: float, marbles: Floats, parents: Integers
) -> bool:
    """Returns whether every marble lies clearly within a segment. `multiple` is linear scaling's, or 0."""
    worst, best, count = tree[1, _LEAST], tree[1, _MOST], tree[1, _COUNT]
    equal = worst == best or multiple == 1
    if count == 0 or not (equal or best - worst > 1e-290):
        return False
    floor = (0.0 if may_be_raw and worst >= 0 else worst) - origin
    if multiple > 1:  # Scaling only moves the fitness that would get no share.
        mean = tree[1, _SUM] / count
        floor = min(worst - origin, mean - (best - origin - mean) / (multiple - 1))
    total = _weight(tree, 1, floor, equal)
    largest = abs(floor) + abs(best - origin) + abs(worst - origin)
    doubt = ROUNDING * count * (total + (0.0 if equal else 32 * largest))
    for draw in range(len(marbles)):
        rest, node = marbles[draw] * total, 1
        while node < len(tree) // 2:
            node *= 2
            left = _weight(tree, node, floor, equal)
            if left <= rest:
                rest -= left
                node += 1
        if not doubt < rest < _weight(tree, node, floor, equal) - doubt:
            return False
        parents[draw] = node - len(tree) // 2
    return True


def wheel_origin(scores: Floats) -> tuple[bool, float]:
    """Whether anyone is feasible, and the best merit.

    Measured from the best, sums stay exact when all values are large and alike.
    """
    least = scores[:, VIOLATION].min()
    feasible = bool(least == 0)
    return feasible, float(scores[scores[:, VIOLATION] == 0, FITNESS].max() if feasible else -least)


def _tree_of(scores: Floats, feasible: bool, origin: float) -> Floats:
    tree = np.tile([0, 0, np.inf, -np.inf], (2 << (len(scores) - 1).bit_length(), 1))
    _enter(tree, scores, np.arange(len(scores)), feasible, origin)
    return tree


class RunningWeights:
    """A wheel whose weights are given, and are changed a few at a time."""

    def __init__(self, weights: Floats) -> None:
        self._table = np.zeros((len(weights), 2))
        self._table[:, FITNESS] = weights
        self._tree = _tree_of(self._table, True, 0.0)

    @property
    def largest(self) -> float:
        return float(self._tree[1, _MOST])

    def change(self, rows: Integers, weights: Floats) -> None:
        self._table[rows, FITNESS] = weights
        _enter(self._tree, self._table, rows, True, 0.0)

    def land(self, marbles: Floats, parents: Integers) -> bool:
        """Returns whether every marble lies clearly within a segment."""
        return _descend(self._tree, 0.0, True, 0.0, marbles, parents)


class RunningWheel:
    def __init__(self, wheel: WheelSelection, scores: Floats, multiple: float) -> None:
        self._wheel, self._multiple = wheel, multiple
        self._feasible, self._origin = wheel_origin(scores)
        self._tree = _tree_of(scores, self._feasible, self._origin)

    def following(self, scores: Floats, rows: Integers) -> Selector:
        arrived = _enter(self._tree, scores, rows, self._feasible, self._origin)
        return RunningWheel(self._wheel, scores, self._multiple) if arrived else self

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        marbles, parents = self._wheel.throw(count, key), np.empty(count, np.int64)
        may_be_raw = self._feasible and task.maximises
        if _descend(self._tree, self._origin, may_be_raw, self._multiple, marbles, parents):
            return Selected(parents, marbles)
        return self._wheel.select(scores, task, generation, count, key)
