"""How unlike individuals are, and fitness that is shared among those that are alike."""

import math

import numpy as np

from gadesk.core import interruption
from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.evaluation.scores import FITNESS, VIOLATION
from gadesk.evaluation.task import Task

_MOST_COMPARED, _FEWEST_COMPARED = 1000, 32
_MOST_CELLS, _CELLS_AT_ONCE = 64_000_000, 4_000_000
_RECOUNTS = 8
"""How often in a generation of steady state the crowds of a large population are counted anew."""
_TWIN = 1 << 40
"""The likeness of equal individuals. Whole numbers can be added and taken away again without a trace."""


def gaps(some: Array, others: Array) -> Floats:
    """From 0 to 1, between rows of traits: the root mean square for numbers, or the share that differ."""
    if some.dtype.kind == "f":
        return np.asarray(np.sqrt(np.square(some - others).mean(axis=-1)))
    return np.asarray((some != others).view(np.uint8).sum(axis=-1, dtype=np.uint32) / some.shape[-1])


@kernel
def _compare(
    some: Array,
    others: Array,
    are_numbers: bool,
    radius: float,
    sums: Floats,
    last: Integers,
    totals: Integers,
) -> None:
    """Totals each row's likeness to the others, which have a column each, so that the inner loops vectorise.

    It falls evenly with the gap, to 0 at the radius. `last` is left with the last row's likenesses.
    """
    for row in range(len(some)):
        for other in range(len(sums)):
            sums[other] = 0.0
        for trait in range(len(others)):
            own, theirs = some[row, trait], others[trait]
            if are_numbers:
                for other in range(len(sums)):
                    gap = float(theirs[other]) - float(own)
                    sums[other] += gap * gap
            else:
                for other in range(len(sums)):
                    sums[other] += 1.0 if theirs[other] != own else 0.0
        total, each, steepness = 0, 1 / len(others), min(1 / radius, 1e300)
        for other in range(len(sums)):
            gap = math.sqrt(abs(sums[other] * each)) if are_numbers else sums[other] * each
            likeness = 1 - gap * steepness
            last[other] = np.int64((likeness if likeness > 0 else 0.0) * _TWIN)
            total += last[other]
        totals[row] = total


class _Crowd:
    """Some individuals, with whom others are compared."""

    def __init__(self, traits: Array, radius: float) -> None:
        self.columns, self._radius = traits.T.copy(), float(radius)
        self._sums = np.empty(len(traits))
        self.last = np.empty(len(traits), np.int64)

    def totals(self, traits: Array) -> Integers:
        traits, totals = np.ascontiguousarray(traits), np.empty(len(traits), np.int64)
        step, are_numbers = 1 + _CELLS_AT_ONCE // max(1, self.columns.size), traits.dtype.kind == "f"
        for start in range(0, len(traits), step):
            if start:
                interruption.check()
            rows = slice(start, start + step)
            _compare(
                traits[rows], self.columns, are_numbers, self._radius, self._sums, self.last, totals[rows]
            )
        return totals


def _stride(count: int, length: int) -> int:
    """Every so many individuals stand for the rest, where comparing all pairs would take too long."""
    compared = min(_MOST_COMPARED, max(_FEWEST_COMPARED, _MOST_CELLS // max(1, count * length)))
    return max(1, -(-count // compared))


class _Census:
    """Goldberg and Richardson's sharing. What is divided is what a roulette wheel would measure."""

    def __init__(self, traits: Array, scores: Floats, radius: float, maximises: bool) -> None:
        self.feasible, self._maximises = np.flatnonzero(scores[:, VIOLATION] == 0), maximises
        self.stride = _stride(len(self.feasible), traits.shape[1])
        self.sample = self.feasible[:: self.stride]
        self.crowd = _Crowd(traits[self.sample], radius)
        self.totals = np.zeros(len(scores), np.int64)
        """Each feasible individual's likeness to the sample, apart from itself."""
        self.totals[self.feasible] = self.crowd.totals(traits[self.feasible])
        self.totals[self.sample] -= _TWIN
        self.floor = self.even = 0.0

    def table(self, scores: Floats) -> Floats:
        """It settles what fitness is measured from."""
        halves = scores[scores[:, VIOLATION] == 0, FITNESS] / 2
        if len(halves):
            least = halves.min()
            self.floor = 0.0 if self._maximises and least >= 0 else least
            self.even = float(halves.max() == self.floor)
        return self.divided(scores, self.totals)

    def divided(self, scores: Floats, totals: Integers) -> Floats:
        merits = np.maximum(scores[:, FITNESS] / 2 - self.floor, 0) + self.even
        result = scores.copy()
        crowds = 1 + totals * (self.stride / _TWIN)
        np.divide(merits, crowds, out=result[:, FITNESS], where=scores[:, VIOLATION] == 0)
        return result


def shared(traits: Array, scores: Floats, radius: float, maximises: bool) -> Floats:
    """The table of scores with each feasible fitness shared among its neighbours."""
    return _Census(traits, scores, radius, maximises).table(scores)


class Sharing:
    """Shared fitness for each round of births of one generation.

    In a small population it is always up to date. In a large one, newcomers are set against the sample of
    the last count, and everyone else keeps their share until the next.
    """

    def __init__(self, task: Task, radius: float) -> None:
        self._task, self._radius = task, radius
        self._newcomers = self._feasible_newcomers = 0

    def following(
        self, genomes: Genomes, scores: Floats, rows: Integers | None
    ) -> tuple[Floats, Integers | None]:
        """From the rows of the population that have changed, the table and its own rows that have changed.
        None stands for all."""
        if rows is not None and not len(rows):
            return self._table, rows
        if rows is not None and self._is_small:
            self._follow(genomes, scores, rows)
            return self._table, None
        if rows is None or self._is_due(scores, rows):
            self._count(self._task.encoding.traits(genomes), scores)
            self._sampled = genomes[self._census.sample]
            return self._table, None
        newcomers = genomes[rows]
        if self._task.encoding.has_relative_traits:
            newcomers = np.concatenate([newcomers, self._sampled])
        totals = self._census.crowd.totals(self._task.encoding.traits(newcomers)[: len(rows)])
        self._table[rows] = self._census.divided(scores[rows], totals)
        return self._table, rows

    def _is_due(self, scores: Floats, rows: Integers) -> bool:
        """A count also goes stale when the feasible have doubled, or are no longer all equally fit."""
        census = self._census
        halves = [each[FITNESS] / 2 for each in scores[rows].tolist() if each[VIOLATION] == 0]
        self._newcomers += len(rows)
        self._feasible_newcomers += len(halves)
        return (
            self._newcomers * _RECOUNTS > len(scores)
            or self._feasible_newcomers > len(census.feasible)
            or bool(census.even and any(half != census.floor for half in halves))
        )

    def _count(self, traits: Array, scores: Floats) -> None:
        self._census: _Census = _Census(traits, scores, self._radius, self._task.maximises)
        self._table: Floats = self._census.table(scores)
        self._is_small: bool = _stride(*traits.shape) == 1
        self._newcomers = self._feasible_newcomers = 0
        if self._is_small:
            self._everyone, self._counted = _Crowd(traits, self._radius), scores[:, VIOLATION] == 0

    def _follow(self, genomes: Genomes, scores: Floats, rows: Integers) -> None:
        """Each newcomer's likeness to the others takes the place of the one who has left."""
        if self._task.encoding.has_relative_traits:
            self._count(self._task.encoding.traits(genomes), scores)
            return
        everyone, totals = self._everyone, self._census.totals
        for row, traits in zip(rows.tolist(), self._task.encoding.traits(genomes[rows]), strict=True):
            if self._counted[row]:
                everyone.totals(everyone.columns[None, :, row])
                totals -= everyone.last
            everyone.columns[:, row], self._counted[row] = traits, False
            if scores[row, VIOLATION] == 0:
                everyone.totals(traits[None])
                totals += everyone.last
                totals[row] = np.add.reduce(everyone.last, where=self._counted)
                self._counted[row] = True
        self._table = self._census.table(scores)
