"""Repair by gradients (after Chootinan and Chen): Newton's method moves a child onto its constraints."""

import math
from typing import cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.cholesky import substitute_back, substitute_forward
from gadesk.core.maths.lanes import dot
from gadesk.core.random import derive_key
from gadesk.core.spec import Settings
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import VIOLATION
from gadesk.evaluation.task import Task
from gadesk.operators.improvement.base import Improvement

_MOST_SLOPES, _MOST_CONSTRAINTS = 50_000, 200
_NUDGE = 2e-8
_RELUCTANCE = 1e-2
"""The unit of a whole gene's move, as a share of a real one's. It then moves only if the reals cannot."""
_BATCH_BYTES = 2**24


@helper
def _shortest_move(
    slopes: Floats, values: Floats, active: Array, free: Floats, move: Floats, work: Floats, lower: Floats
) -> None:
    """Sets the free genes' moves to the shortest that bring the active constraints to 0, if any do."""
    for gene in range(len(move)):
        move[gene] *= 1 - free[gene]
    count = 0
    pulls = lower[-1]
    for constraint in range(len(values)):
        if not active[constraint]:
            continue
        row = work[count]
        for gene in range(len(move)):
            row[gene] = slopes[constraint, gene] * free[gene]
        norm = math.sqrt(dot(row, row))
        if not norm > 0:
            continue
        for gene in range(len(move)):
            row[gene] /= norm
        entries = lower[count][:count]
        for other in range(count):
            entries[other] = dot(row, work[other])
        substitute_forward(lower, entries)
        rest = 1 - dot(entries, entries)
        if rest > 1e-12:  # Otherwise the earlier constraints already imply this one, or contradict it.
            lower[count, count] = math.sqrt(rest)
            pulls[count] = (values[constraint] + dot(move, slopes[constraint])) / norm
            count += 1
    substitute_forward(lower, pulls[:count])
    substitute_back(lower, pulls[:count])
    for place in range(count):
        for gene in range(len(move)):
            move[gene] -= pulls[place] * work[place, gene]


@kernel
def _project(
    genomes: Genomes,
    slopes: Floats,
    values: Floats,
    inequalities: int,
    limits: Floats,
    whole: Array,
    first: int,
    active: Array,
    work: Floats,
    lower: Floats,
) -> None:
    """Moves each genome to a near point within the bounds at which its linearised constraints are met.

    `limits` has a row each for the genes' lows, highs and units. The slopes are per unit.
    """
    low, high, units = limits[0], limits[1], limits[2]
    free, move, aims = work[-1], work[-2], lower[-2]
    length = len(move)
    for child in range(len(genomes)):
        genome, own = genomes[child], slopes[child]
        for gene in range(length):
            free[gene] = 1.0 if high[gene] > low[gene] else 0.0
            move[gene] = 0.0
        for constraint in range(len(active)):
            value = values[child, constraint]
            active[constraint] = constraint >= inequalities or value > 0
            # It aims a little inside an inequality, or a curved one would never be crossed.
            aims[constraint] = value * 1.01 if constraint < inequalities and value > 0 else value
        for _ in range(length + len(active) + 1):
            _shortest_move(own, aims[: len(active)], active, free, move, work, lower)
            changed = False
            for gene in range(length):
                moved = genome[gene] + move[gene] * units[gene]
                if free[gene] and not low[gene] <= moved <= high[gene]:
                    move[gene] = ((low[gene] if moved < low[gene] else high[gene]) - genome[gene]) / units[
                        gene
                    ]
                    free[gene] = 0.0
                    changed = True
            for constraint in range(0 if changed else inequalities):
                if not active[constraint] and aims[constraint] + dot(move, own[constraint]) > 0:
                    active[constraint] = True
                    changed = True
            # Whole genes are rounded in turn, so that the others can make up for each.
            for turn in range(0 if changed else length):
                gene = (first + child + turn) % length
                if whole[gene] and free[gene] and not changed:
                    change = move[gene] * units[gene]
                    move[gene] = np.rint(change) / units[gene]
                    free[gene] = 0.0
                    changed = change != np.rint(change)
            if not changed:
                break
        for gene in range(length):
            moved = genome[gene] + move[gene] * units[gene]
            moved = np.rint(moved) if whole[gene] else moved
            # Rounding must not leave a gene a hair away from the bound that it was sent to.
            hair = 1e-15 * abs(genome[gene] - moved)
            if moved <= low[gene] + hair:
                genome[gene] = low[gene]
            elif moved >= high[gene] - hair:
                genome[gene] = high[gene]
            elif not math.isnan(moved):
                genome[gene] = moved


@kernel
def _learn(slopes: Floats, moves: Floats, changes: Floats) -> None:
    """Broyden's update: the least change of the slopes that explains what each move did."""
    for child in range(len(moves)):
        move = moves[child]
        squared = dot(move, move)
        # What a very short move does is mostly rounding.
        for constraint in range(changes.shape[1] if squared > 1e-24 else 0):
            row = slopes[child, constraint]
            surprise = (changes[child, constraint] - dot(move, row)) / squared
            for gene in range(len(move) if math.isfinite(surprise) else 0):
                row[gene] += surprise * move[gene]


class _Repair:
    """The work on one round of children."""

    def __init__(self, task: Task, evaluate: Evaluator, key: int) -> None:
        self._evaluate = evaluate
        self._key = key
        self._constraints = task.constraints
        self._low, self._high, self._whole = cast(Values, task.encoding).bounds
        self._ranges = self._high - self._low
        self._units = np.where(self._ranges > 0, self._ranges, 1) * np.where(self._whole, _RELUCTANCE, 1)
        self._limits = np.array([self._low, self._high, self._units])
        self.trials = 0

    def _score(self, genomes: Genomes) -> Floats:
        self.trials += len(genomes)
        return self._evaluate(genomes, derive_key(self._key % 2**62, self.trials, 0))

    def _values(self, scores: Floats) -> Floats:
        return np.ascontiguousarray(scores[:, -self._constraints.count :])

    def _slopes_at(self, genomes: Genomes, scores: Floats) -> Floats:
        """By finite differences: for each genome, a row a constraint."""
        count, length = genomes.shape
        sizes = np.where(self._whole, 1, _NUDGE * np.maximum(np.abs(genomes), self._ranges / 100))
        moved = (genomes + np.where(genomes + sizes > self._high, -sizes, sizes)).clip(self._low, self._high)
        nudged = np.repeat(genomes[:, None], length, axis=1)
        nudged[:, np.arange(length), np.arange(length)] = moved
        values = self._values(self._score(nudged.reshape(-1, length))).reshape(count, length, -1)
        slopes = (values - self._values(scores)[:, None]) / ((moved - genomes) / self._units)[:, :, None]
        return np.ascontiguousarray(np.where(np.isfinite(slopes), slopes, 0).transpose(0, 2, 1))

    def _projected(self, genomes: Genomes, slopes: Floats, values: Floats) -> Genomes:
        count, length = slopes.shape[1:]
        moved = genomes.copy()
        _project(
            moved,
            slopes,
            values,
            self._constraints.inequalities,
            self._limits,
            self._whole,
            (self._key + self.trials) % length,
            np.empty(count, bool),
            np.empty((count + 2, length)),
            np.empty((count + 2, count)),
        )
        return moved

    def mend(self, offspring: Genomes, scores: Floats, rows: Integers, steps: int) -> None:
        # All borrow one child's slopes, which is exact for linear constraints and saves most of the calls.
        slopes = np.repeat(self._slopes_at(offspring[rows[:1]], scores[rows[:1]]), len(rows), axis=0)
        measured = np.arange(len(rows)) == 0
        lengths = np.ones(len(rows))
        for _ in range(steps):
            genomes, before = offspring[rows], scores[rows]
            values = self._values(before)
            moved = self._projected(genomes, slopes, values * lengths[:, None])
            after = self._score(moved)
            _learn(slopes, (moved - genomes) / self._units, self._values(after) - values)
            better = after[:, VIOLATION] < before[:, VIOLATION]
            offspring[rows[better]] = moved[better]
            scores[rows[better]] = after[better]

            # Where even its own slopes have led it astray, a child takes shorter steps, and then gives up.
            lengths = np.where(better, np.minimum(1, 2 * lengths), np.where(measured, lengths / 4, lengths))
            going = (after[:, VIOLATION] > 0) & (lengths > 0.01)
            slow = ~(after[:, VIOLATION] < 0.5 * before[:, VIOLATION]) & (better | ~measured)
            rows, slopes, lengths, slow = rows[going], slopes[going], lengths[going], slow[going]
            measured = slow | (measured & ~better)[going]
            if not len(rows):
                return
            if slow.any():
                slopes[slow] = self._slopes_at(offspring[rows[slow]], scores[rows[slow]])


class Projection(Improvement):
    """A child that misses a constraint is moved to a near point that meets it, by following the slopes.

    Chance alone hardly ever lands on an equality. Each point on the way costs a call of the fitness.
    """

    kind = "projection"
    title = "Repair by gradients"
    encodings = (Values,)
    uses_scores = True

    steps: int = Field(16, ge=1, le=1000)
    """The most steps of Newton's method that a child gets. A linear constraint needs one or two."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        count = task.constraints.count
        small = 0 < count <= _MOST_CONSTRAINTS and count * task.encoding.length <= _MOST_SLOPES
        return super().suits(task) and task.is_model and small and task.encoding.length <= 1000

    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        return 0

    def mend(self, offspring: Genomes, scores: Floats, task: Task, evaluate: Evaluator, key: int) -> int:
        rows = np.flatnonzero((scores[:, VIOLATION] > 0) & (scores[:, VIOLATION] < math.inf))
        repair = _Repair(task, evaluate, key)
        length = task.encoding.length
        batch = max(1, _BATCH_BYTES // (8 * length * (length + task.constraints.count)))
        with np.errstate(all="ignore"):  # Whatever overflows is no better, and is dropped.
            for start in range(0, len(rows), batch):
                repair.mend(offspring, scores, rows[start : start + batch], self.steps)
        return repair.trials


def repair_for(task: Task) -> Settings:
    """What the recommended preset adds for a model's equalities."""
    return (
        {"improvement": {"kind": Projection.kind}}
        if task.constraints.equalities and Projection.suits(task)
        else {}
    )
