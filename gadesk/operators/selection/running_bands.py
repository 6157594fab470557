"""Running wheels whose weights fall into three bands: none, a part, and the most that there is.

A tree has the sums of each band. The edges of the bands drift with the population, and only those whom an
edge passes are moved. As in `running_wheel.py`, a marble in doubt is thrown on the whole wheel.
"""

import math

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.evaluation.scores import FITNESS, VIOLATION, beats, standings
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selected, Selector, WheelSelection
from gadesk.operators.selection.running_wheel import ROUNDING, wheel_origin

_LOW, _MIDDLE, _HIGH, _OUT = range(4)
_COUNT, _WORST, _BEST, _SUM, _SQUARES = range(5)
"""What a node knows of each band. The worst and best are rows, or -1."""


def _empty_tree(size: int) -> Floats:
    return np.tile([0.0, -1, -1, 0, 0], (2 << (size - 1).bit_length(), 3, 1))


@kernel
def _put(tree: Floats, scores: Floats, row: int, band: int, merit: float) -> None:
    """Node n has the children 2n and 2n + 1, and the second half are the individuals."""
    leaf = len(tree) // 2 + row
    for each in range(3):
        inside = each == band
        if not inside and tree[leaf, each, _COUNT] == 0:
            continue
        node, value = leaf, merit if inside else 0.0
        tree[node, each, _COUNT] = inside
        tree[node, each, _WORST] = tree[node, each, _BEST] = row if inside else -1
        tree[node, each, _SUM], tree[node, each, _SQUARES] = value, value * value
        while node > 1:
            node >>= 1
            left, right = 2 * node, 2 * node + 1
            for part in (_COUNT, _SUM, _SQUARES):
                tree[node, each, part] = tree[left, each, part] + tree[right, each, part]
            for end in (_WORST, _BEST):
                one, other = int(tree[left, each, end]), int(tree[right, each, end])
                stays = other < 0 or (one >= 0 and beats(scores, one, scores, other) == (end == _BEST))
                tree[node, each, end] = one if stays else other


@helper
def _weight(tree: Floats, node: int, base: float, slope: float, most: float) -> float:
    middle = base * tree[node, _MIDDLE, _COUNT] + slope * tree[node, _MIDDLE, _SUM]
    return float(middle + most * tree[node, _HIGH, _COUNT])


@helper
def _descend(
    tree: Floats, base: float, slope: float, most: float, doubt: float, marbles: Floats, parents: Integers
) -> bool:
    """The middle band weighs `base` + `slope` × merit. Returns whether no marble is in doubt."""
    total = _weight(tree, 1, base, slope, most)
    doubt += ROUNDING * len(tree) * total
    for draw in range(len(marbles)):
        rest, node = marbles[draw] * total, 1
        while node < len(tree) // 2:
            node *= 2
            left = _weight(tree, node, base, slope, most)
            if left <= rest:
                rest -= left
                node += 1
        if not doubt < rest < _weight(tree, node, base, slope, most) - doubt:
            return False
        parents[draw] = node - len(tree) // 2
    return True


@kernel
def _fill(tree: Floats, scores: Floats, bands: Integers) -> None:
    for row in range(len(bands)):
        _put(tree, scores, row, bands[row], 0.0)


@kernel
def _truncate(tree: Floats, scores: Floats, rows: Integers, places: int) -> None:
    """Enters new rows. The middle band is then the equals among whom the last of the `places` falls."""
    for row in rows:
        _put(tree, scores, row, _OUT, 0.0)
    for row in rows:
        edge, low, high = tree[1, _MIDDLE, _BEST], tree[1, _LOW, _BEST], tree[1, _HIGH, _WORST]
        if edge >= 0:
            band = _MIDDLE + beats(scores, row, scores, int(edge)) - beats(scores, int(edge), scores, row)
        elif low >= 0 and not beats(scores, row, scores, int(low)):
            band = _LOW
        else:
            band = _HIGH if high >= 0 and not beats(scores, int(high), scores, row) else _MIDDLE
        _put(tree, scores, row, band, 0.0)
    while not tree[1, _HIGH, _COUNT] < places <= tree[1, _HIGH, _COUNT] + tree[1, _MIDDLE, _COUNT]:
        rises = tree[1, _HIGH, _COUNT] >= places
        while tree[1, _MIDDLE, _COUNT]:
            _put(tree, scores, int(tree[1, _MIDDLE, _BEST]), _LOW if rises else _HIGH, 0.0)
        source, end = (_HIGH, _WORST) if rises else (_LOW, _BEST)
        first = row = int(tree[1, source, end])
        while row >= 0 and not (beats(scores, row, scores, first) or beats(scores, first, scores, row)):
            _put(tree, scores, row, _MIDDLE, 0.0)
            row = int(tree[1, source, end])


@kernel
def _land_truncated(tree: Floats, places: int, marbles: Floats, parents: Integers) -> bool:
    share = (places - tree[1, _HIGH, _COUNT]) / tree[1, _MIDDLE, _COUNT]
    return _descend(tree, share, 0.0, 1.0, 0.0, marbles, parents)


class RunningTruncation:
    def __init__(self, wheel: WheelSelection, scores: Floats, places: int) -> None:
        self._wheel, self._places, self._tree = wheel, places, _empty_tree(len(scores))
        better, equal = standings(scores)
        _fill(self._tree, scores, _MIDDLE + (better + equal < places).astype(np.int64) - (better >= places))

    def following(self, scores: Floats, rows: Integers) -> Selector:
        _truncate(self._tree, scores, rows, self._places)
        return self

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        marbles, parents = self._wheel.throw(count, key), np.empty(count, np.int64)
        if _land_truncated(self._tree, self._places, marbles, parents):
            return Selected(parents, marbles)
        return self._wheel.select(scores, task, generation, count, key)


@kernel
def _enter(tree: Floats, scores: Floats, rows: Integers, feasible: bool, origin: float) -> bool:
    """Puts new rows into the middle band. Returns whether the first feasible individual has arrived."""
    arrived = False
    for row in rows:
        violation = scores[row, VIOLATION]
        arrived |= violation == 0 and not feasible
        counts = violation == 0 if feasible else violation < math.inf
        merit = scores[row, FITNESS] if feasible else -violation
        _put(tree, scores, row, _MIDDLE if counts else _OUT, merit - origin)
    return arrived


@helper
def _merit_at(tree: Floats, band: int, end: int) -> float:
    """That of a band's worst or best. In an empty band it is NaN, which passes no comparison."""
    row = int(tree[1, band, end])
    return float(tree[len(tree) // 2 + row, band, _SUM]) if row >= 0 else math.nan


@kernel
def _land_by_sigma(tree: Floats, scores: Floats, cap: float, marbles: Floats, parents: Integers) -> bool:
    count, total, squares, least, most = 0.0, 0.0, 0.0, math.inf, -math.inf
    for band in range(3):
        if tree[1, band, _COUNT]:
            count += tree[1, band, _COUNT]
            total += tree[1, band, _SUM]
            squares += tree[1, band, _SQUARES]
            least, most = min(least, _merit_at(tree, band, _WORST)), max(most, _merit_at(tree, band, _BEST))
    if count == 0:
        return False
    mean, base, slope, doubt, low, high = total / count, 1.0, 0.0, 0.0, -math.inf, math.inf
    if least != most:
        variance = squares / count - mean * mean
        if not 1e-280 < variance < 1e280:
            return False
        slope = 0.5 / math.sqrt(variance)
        base, low, high = 1 - slope * mean, mean - 1 / slope, mean + (cap - 1) / slope
    for band in range(3):
        for end in (_WORST, _BEST):
            while tree[1, band, _COUNT]:
                merit = _merit_at(tree, band, end)
                proper = _MIDDLE + (merit > high) - (merit < low)
                if proper == band:
                    break
                _put(tree, scores, int(tree[1, band, end]), proper, merit)
    if least != most and tree[1, _MIDDLE, _COUNT]:
        # Rounding shifts the mean, and stretches each distance from it.
        scale = 2 * slope * (max(most, 0.0) - min(least, 0.0))
        reach = slope * max(_merit_at(tree, _MIDDLE, _BEST) - mean, mean - _merit_at(tree, _MIDDLE, _WORST))
        doubt = ROUNDING * count * tree[1, _MIDDLE, _COUNT] * scale * (1 + reach * scale) / 4
    return _descend(tree, base, slope, cap, doubt, marbles, parents)


class RunningSigma:
    def __init__(self, wheel: WheelSelection, scores: Floats, cap: float) -> None:
        self._wheel, self._cap, self._tree = wheel, cap, _empty_tree(len(scores))
        self._feasible, self._origin = wheel_origin(scores)
        _enter(self._tree, scores, np.arange(len(scores)), self._feasible, self._origin)

    def following(self, scores: Floats, rows: Integers) -> Selector:
        arrived = _enter(self._tree, scores, rows, self._feasible, self._origin)
        return RunningSigma(self._wheel, scores, self._cap) if arrived else self

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        marbles, parents = self._wheel.throw(count, key), np.empty(count, np.int64)
        if _land_by_sigma(self._tree, scores, self._cap, marbles, parents):
            return Selected(parents, marbles)
        return self._wheel.select(scores, task, generation, count, key)
