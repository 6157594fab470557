"""A wheel of ranks that is kept up to date while a few individuals at a time are replaced.

One birth can change everyone's rank, so no tree of sums can follow it. The rows are cut into about √n blocks
instead, each sorted within itself. A birth costs a search in each block, and a marble a walk through one.
Ranks are doubled here, so that the mean rank of equals is a whole number.
"""

import math
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.evaluation.scores import OBJECTIVE, beats, ranking, standings
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selected, Selector, WheelSelection
from gadesk.operators.selection.running_wheel import ROUNDING


class _Blocks(NamedTuple):
    """The first four have the blocks end to end, and the best first within each."""

    rows: Integers
    scores: Floats
    ranks: Integers
    owed: Integers
    """What has yet to be added to the rank in this place, and to all before it in the block."""
    totals: Integers
    width: int


@helper
def _settle(blocks: _Blocks, start: int, end: int) -> None:
    owed = 0
    for place in range(end - 1, start - 1, -1):
        owed += blocks.owed[place]
        blocks.owed[place] = 0
        blocks.ranks[place] += owed


@helper
def _boundary(known: Floats, start: int, end: int, scores: Floats, row: int, after_equals: bool) -> int:
    while start < end:
        middle = (start + end) >> 1
        ahead = not beats(scores, row, known, middle) if after_equals else beats(known, middle, scores, row)
        start, end = (middle + 1, end) if ahead else (start, middle)
    return start


@helper
def _announce(blocks: _Blocks, scores: Floats, row: int, change: int) -> int:
    """One who is in the blocks comes or goes: the better gain two, and equals one. Returns its own rank."""
    rank = 1
    for block in range(len(blocks.totals)):
        start = block * blocks.width
        end = min(start + blocks.width, len(blocks.rows))
        equals = worse = _boundary(blocks.scores, start, end, scores, row, False)
        if equals < end and not beats(scores, row, blocks.scores, equals):
            worse = _boundary(blocks.scores, equals, end, scores, row, True)
        for edge in (equals, worse):
            if edge > start:
                blocks.owed[edge - 1] += change
            blocks.totals[block] += change * (edge - start)
            rank += end - edge
    return rank


@kernel
def _replace(blocks: _Blocks, scores: Floats, rows: Integers) -> None:
    known, ranks = blocks.scores, blocks.ranks
    for row in rows:
        block = row // blocks.width
        start = place = block * blocks.width
        end = min(start + blocks.width, len(ranks))
        while blocks.rows[place] != row:
            place += 1
        _announce(blocks, known, place, -1)
        _settle(blocks, start, end)
        blocks.totals[block] -= ranks[place]

        goal = _boundary(known, start, end, scores, row, False)
        goal -= goal > place
        while place != goal:
            source = place + 1 if goal > place else place - 1
            blocks.rows[place], ranks[place] = blocks.rows[source], ranks[source]
            known[place, 0], known[place, 1] = known[source, 0], known[source, 1]
            place = source
        blocks.rows[place], known[place, 0], known[place, 1] = row, scores[row, 0], scores[row, 1]
        # It is among its own equals, and will so be owed one.
        ranks[place] = _announce(blocks, scores, row, 1) - 1
        blocks.totals[block] += ranks[place]


@kernel
def _land(
    blocks: _Blocks, base: float, slope: float, marbles: Floats, ranks: Integers, parents: Integers
) -> bool:
    """A weight is `base` + `slope` × rank. Returns whether every marble lies clearly within a segment."""
    size, width = len(blocks.rows), blocks.width
    total = size * (base + slope * (size + 1))
    doubt = ROUNDING * size * total
    for draw in range(len(marbles)):
        rest, block = marbles[draw] * total, 0
        while block < len(blocks.totals) - 1 and base * width + slope * blocks.totals[block] <= rest:
            rest -= base * width + slope * blocks.totals[block]
            block += 1
        start, end = block * width, min((block + 1) * width, size)
        _settle(blocks, start, end)
        for place in range(start, end):
            ranks[blocks.rows[place] - start] = blocks.ranks[place]
        offset = 0
        while offset < end - start - 1 and base + slope * ranks[offset] <= rest:
            rest -= base + slope * ranks[offset]
            offset += 1
        if not doubt < rest < base + slope * ranks[offset] - doubt:
            return False
        parents[draw] = start + offset
    return True


class RunningRanks:
    def __init__(self, wheel: WheelSelection, scores: Floats, last: float, step: float) -> None:
        """Rank 1 has the weight `last`, and each further rank adds `step`."""
        self._wheel, self._base, self._slope = wheel, float(last - step), step / 2
        size, width = len(scores), 3 * math.isqrt(len(scores))
        order = ranking(scores)
        rows = order[np.argsort(order // width, kind="stable")]
        better, equal = standings(scores)
        ranks = (2 * (size - better) - equal + 1)[rows]
        totals = np.add.reduceat(ranks, np.arange(0, size, width))
        known = np.ascontiguousarray(scores[rows, :OBJECTIVE])
        self._blocks = _Blocks(rows, known, ranks, np.zeros(size, np.int64), totals, width)
        self._scratch = np.empty(width, np.int64)

    def following(self, scores: Floats, rows: Integers) -> Selector:
        _replace(self._blocks, scores, rows)
        return self

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        marbles, parents = self._wheel.throw(count, key), np.empty(count, np.int64)
        if _land(self._blocks, self._base, self._slope, marbles, self._scratch, parents):
            return Selected(parents, marbles)
        return self._wheel.select(scores, task, generation, count, key)
