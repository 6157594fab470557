"""The normal distribution that CMA-ES draws from, and how it learns.

A Cholesky factor stands in for the square root of the covariance matrix.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.cholesky import cholesky
from gadesk.core.maths.exponential import exp, logs
from gadesk.core.maths.lanes import fma
from gadesk.core.maths.matrices import is_finite, matmul
from gadesk.encodings.values import Values
from gadesk.evaluation.scores import FITNESS, VIOLATION
from gadesk.methods.state import State

MOST_CORRELATED = 100
"""With more variables only their variances are learned, since a whole matrix would take too long."""
VECTORS, COVARIANCE, COUNTERS = "mean and paths", "covariance", "strategy's counters"
STEP, _AGE, RESTARTS, ENDED, _IDLE, _FLAT, _LEAST_VIOLATION, _BEST, _BEST_MEDIAN, COUNT = range(10)
_FINEST_STEP, _LEAST_WHOLE_STEP = 1e-12, 0.2


class Rates(NamedTuple):
    """The constants of Hansen's tutorial, for one number of variables and of points."""

    weights: Floats
    """By rank. Those of the worse half are negative."""
    effective: float
    """How many parents of equal weight the better half is worth."""
    step_path: float
    damping: float
    shape_path: float
    rank_one: float
    rank_mu: float
    retained: float
    """The part of the covariance that one update leaves."""


@lru_cache(64)
def rates_for(length: int, size: int) -> Rates:
    raw = logs((size + 1) / 2) - logs(np.arange(1.0, size + 1))
    good, bad = raw[: size // 2], raw[size // 2 :].clip(max=0)
    effective = float(np.square(good.sum()) / np.square(good).sum())
    faster = (length + 2) / 3 if length > MOST_CORRELATED else 1  # There is less to learn.
    rank_one = faster * 2 / ((length + 1.3) * (length + 1.3) + effective)
    rank_mu = faster * 2 * (effective - 1.75 + 1 / effective) / ((length + 2) * (length + 2) + effective)
    rank_mu = min(1 - rank_one, rank_mu)
    negative = min(
        1 + rank_one / rank_mu,
        1 + 2 * np.square(bad.sum()) / np.square(bad).sum() / (effective + 2),
        (1 - rank_one - rank_mu) / (length * rank_mu),  # This keeps the matrix positive definite.
    )
    step_path = (effective + 2) / (length + effective + 3)
    weights = np.append(good / good.sum(), -negative * bad / bad.sum())
    return Rates(
        weights=weights,
        effective=effective,
        step_path=step_path,
        damping=1 + 2 * max(0, math.sqrt((effective - 1) / (length + 1)) - 1) + step_path,
        shape_path=(4 + effective / length) / (length + 4 + 2 * effective / length),
        rank_one=rank_one,
        rank_mu=rank_mu,
        retained=float(1 - rank_one - (rank_mu * weights).sum()),
    )


@kernel
def _place(vectors: Floats, counters: Floats, steps: Floats, points: Floats) -> None:
    for row in range(len(points)):
        for axis in range(points.shape[1]):
            points[row, axis] = vectors[0, axis] + counters[STEP] * steps[row, axis]


@helper
def _weighted_mean(rows: Floats, order: Integers, by_rank: Floats, mean: Floats) -> None:
    """Of the better half."""
    for axis in range(len(mean)):
        mean[axis] = 0.0
    for rank in range(len(order) // 2):
        row = rows[order[rank]]
        for axis in range(len(mean)):
            mean[axis] = fma(by_rank[rank], row[axis], mean[axis])


@kernel
def _extend_path(
    vectors: Floats,
    draws: Floats,
    order: Integers,
    by_rank: Floats,
    rates: tuple[float, ...],
    squares: Floats,
) -> None:
    """Adds to the path that adapts the step size. The rows of `squares` get the squared coordinates of the
    worse half's draws, and then those of the path."""
    effective, step_path = rates[0], rates[1]
    path, last, half = vectors[1], squares[len(squares) - 1], len(order) // 2
    _weighted_mean(draws, order, by_rank, last)
    pull = math.sqrt(step_path * (2 - step_path) * effective)
    for axis in range(len(path)):
        path[axis] = path[axis] * (1 - step_path) + pull * last[axis]
        last[axis] = path[axis] * path[axis]
    for rank in range(half, len(order)):
        draw = draws[order[rank]]
        for axis in range(len(path)):
            squares[rank - half, axis] = draw[axis] * draw[axis]


@kernel
def _adapt(
    vectors: Floats,
    counters: Floats,
    steps: Floats,
    order: Integers,
    by_rank: Floats,
    rates: tuple[float, ...],
    squares: Floats,
    weighted: Floats,
    ranked: Floats,
) -> None:
    """Moves the mean and the shape's path, and adapts the step size. `squares` has the sums of the rows that
    `_extend_path` filled.

    The covariance is to gain `weighted @ ranked`. For that, `ranked` gets the steps in order and then the
    path, and `weighted` the same as columns, times their weights. If only variances are learned, `ranked`
    gets their squares, and `weighted` is one row of weights.
    """
    effective, step_path, damping, shape_path, rank_one, rank_mu = rates
    size, length = steps.shape
    expected = math.sqrt(length) * (1 - 1 / (4 * length) + 1 / (21 * length * length))
    excess = math.sqrt(squares[len(squares) - 1]) / expected - 1
    shift, pull = ranked[size], math.sqrt(shape_path * (2 - shape_path) * effective)
    _weighted_mean(steps, order, by_rank, shift)
    for axis in range(length):
        vectors[0, axis] += counters[STEP] * shift[axis]
        vectors[2, axis] *= 1 - shape_path
        if excess < 0.4 + 2 / (length + 1):  # While the step size is far too small, the shape has to wait.
            vectors[2, axis] += pull * shift[axis]
    for rank in range(size + 1):
        step = steps[order[rank]] if rank < size else vectors[2]
        weight = rank_mu * by_rank[rank] if rank < size else rank_one
        if size // 2 <= rank < size:
            weight *= length / (squares[rank - size // 2] + 1e-9)
        if length <= MOST_CORRELATED:
            for axis in range(length):
                weighted[axis, rank], ranked[rank, axis] = step[axis] * weight, step[axis]
        else:
            weighted[0, rank] = weight
            for axis in range(length):
                ranked[rank, axis] = step[axis] * step[axis]
    growth = excess * step_path / damping
    counters[STEP] *= exp(growth if growth < 1 else 1.0)
    counters[_AGE] += 1


@kernel
def _keep_in_range(counters: Floats, covariance: Floats, low: Floats, high: Floats, whole: Array) -> float:
    """`covariance` is flat. Returns the largest variance."""
    stride, before, after = len(low) + 1 if len(covariance) > len(low) else 1, 0.0, 0.0
    for axis in range(len(low)):
        before = max(before, covariance[axis * stride])
    counters[STEP] = min(counters[STEP], 0.5 / math.sqrt(before))
    for axis in range(len(low)):
        if whole[axis]:
            least = _LEAST_WHOLE_STEP / ((high[axis] - low[axis] + 1) * counters[STEP])
            covariance[axis * stride] = max(covariance[axis * stride], least * least)
        after = max(after, covariance[axis * stride])
    return after


@kernel
def _judge(counters: Floats, scores: Floats, order: Integers, record: float, patience: float) -> None:
    first, middle = order[0], order[len(order) // 2]
    best, violation, median = scores[first, FITNESS], scores[first, VIOLATION], scores[middle, FITNESS]
    is_flat = scores[middle, VIOLATION] == 0 and abs(counters[_BEST] - median) <= max(
        1e-13 * abs(best), 1e-3 * (record - best)
    )
    counters[_FLAT] = counters[_FLAT] + 1 if is_flat else 0
    counters[_IDLE] += 1
    if violation < counters[_LEAST_VIOLATION]:
        counters[_IDLE], counters[_LEAST_VIOLATION] = 0, violation
        counters[_BEST], counters[_BEST_MEDIAN] = best, median
    elif violation == 0 and (best > counters[_BEST] or median > counters[_BEST_MEDIAN]):
        counters[_IDLE] = 0
        counters[_BEST] = max(best, counters[_BEST])
        counters[_BEST_MEDIAN] = max(median, counters[_BEST_MEDIAN])
    counters[ENDED] = counters[_FLAT] > 2 + patience / 10 or counters[_IDLE] > 40 + patience


def _deviations(variances: Floats) -> Floats | None:
    deviations = np.sqrt(np.maximum(variances, 0))
    return deviations if is_finite(deviations) else None


@dataclass(slots=True)
class Distribution:
    """A normal distribution, with what it remembers of its way. It owns its arrays."""

    vectors: Floats
    """The mean, the path that adapts the step size, and the path that adapts the shape."""
    covariance: Floats
    """A matrix or, for many variables, its diagonal."""
    counters: Floats
    factor: Floats
    _drawn: tuple[Floats, Floats] | None = None
    """The draws that were last made into points, and the steps that they became."""

    @staticmethod
    def around(mean: Floats, step: float, restarts: float) -> "Distribution":
        length = len(mean)
        covariance = np.eye(length) if length <= MOST_CORRELATED else np.ones(length)
        counters = np.array([step, 0, restarts, 0, 0, 0, np.inf, -np.inf, -np.inf])
        return Distribution(np.vstack([mean, np.zeros((2, length))]), covariance, counters, covariance.copy())

    @staticmethod
    def recalled(state: State, length: int) -> "Distribution | None":
        shape = (length, length) if length <= MOST_CORRELATED else (length,)
        vectors, covariance = state.recall(VECTORS, 3, length), state.recall(COVARIANCE, *shape)
        counters = state.recall(COUNTERS, COUNT)
        if vectors is None or covariance is None or counters is None:
            return None
        if not (is_finite(vectors) and 0 < counters[STEP] <= 1e100 and counters[RESTARTS] >= 0):
            return None
        factor = cholesky(covariance) if covariance.ndim == 2 else _deviations(covariance)
        counters = counters.copy()
        if factor is None:
            factor, counters[ENDED] = covariance, True
        return Distribution(vectors.copy(), covariance.copy(), counters, factor)

    @property
    def arrays(self) -> dict[str, Floats]:
        return {VECTORS: self.vectors, COVARIANCE: self.covariance, COUNTERS: self.counters}

    @property
    def mean(self) -> Floats:
        return np.asarray(self.vectors[0])

    @property
    def step(self) -> float:
        return float(self.counters[STEP])

    @property
    def is_new(self) -> bool:
        return bool(self.counters[_AGE] == 0)

    @property
    def variances(self) -> Floats:
        """A view of the diagonal."""
        return self.covariance.reshape(-1)[:: len(self.mean) + 1 if self.covariance.ndim == 2 else 1]

    def points(self, draws: Floats) -> Floats:
        """Turns rows of standard normal draws into points of the distribution."""
        steps = matmul(draws, self.factor.T) if self.factor.ndim == 2 else draws * self.factor
        self._drawn, points = (draws, steps), np.empty(draws.shape)
        _place(self.vectors, self.counters, steps, points)
        return points

    def learn(self, order: Integers) -> None:
        """From the order of the last `points`, best first."""
        assert self._drawn is not None
        draws, steps = self._drawn
        size, length = draws.shape
        rates, squares = rates_for(length, size), np.empty((size - size // 2 + 1, length))
        by_rank, constants = rates.weights, rates[1:-1]
        _extend_path(self.vectors, draws, order, by_rank, constants, squares)
        sums, ranked = np.add.reduce(squares, 1), np.empty((size + 1, length))
        weighted = np.empty((length if length <= MOST_CORRELATED else 1, size + 1))
        _adapt(self.vectors, self.counters, steps, order, by_rank, constants, sums, weighted, ranked)
        self.covariance *= rates.retained
        self.covariance += matmul(weighted, ranked).reshape(self.covariance.shape)

    def settle(self, scores: Floats, order: Integers, record: float, size: int, encoding: Values) -> None:
        """No spread grows far past the cube, and a whole number always has some chance to change. This start
        ends if it has converged, is stuck, or is settling for less than the `record` fitness."""
        largest = _keep_in_range(self.counters, self.covariance.ravel(), *encoding.bounds)
        _judge(self.counters, scores, order, record, 30 * encoding.length / size)
        if self.step * math.sqrt(largest) < _FINEST_STEP:
            self.counters[ENDED] = True
