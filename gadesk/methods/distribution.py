"""The normal distribution that CMA-ES draws from, and how it learns.

A Cholesky factor stands in for the square root of the covariance matrix.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import kernel
from gadesk.core.maths.cholesky import cholesky
from gadesk.core.maths.exponential import exp, logs
from gadesk.core.maths.lanes import fma
from gadesk.core.maths.matrices import is_finite, matmul
from gadesk.encodings.values import Values
from gadesk.evaluation.scores import FITNESS, VIOLATION, ranking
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
def _weighted_mean(rows: Floats, weights: Floats, mean: Floats) -> None:
    """Of the better half."""
    for row in range(len(rows) // 2):
        for axis in range(len(mean)):
            mean[axis] = fma(weights[row], rows[row, axis], mean[axis])


@kernel
def _adapt(
    vectors: Floats,
    counters: Floats,
    steps: Floats,
    shift: Floats,
    squares: Floats,
    path_length: float,
    by_rank: Floats,
    rates: tuple[float, ...],
    weights: Floats,
) -> None:
    """Moves the mean and the shape's path, and adapts the step size. The path becomes the last of the
    `steps`, which get their `weights` in the covariance. `squares` are those of the worse half's draws."""
    effective, step_path, damping, shape_path, rank_one, rank_mu, _ = rates
    size, length = len(by_rank), len(shift)
    expected = math.sqrt(length) * (1 - 1 / (4 * length) + 1 / (21 * length * length))
    excess, pull = path_length / expected - 1, math.sqrt(shape_path * (2 - shape_path) * effective)
    for axis in range(length):
        vectors[0, axis] += counters[STEP] * shift[axis]
        vectors[2, axis] *= 1 - shape_path
        if excess < 0.4 + 2 / (length + 1):  # While the step size is far too small, the shape has to wait.
            vectors[2, axis] += pull * shift[axis]
        steps[size, axis] = vectors[2, axis]
    for rank in range(size):
        weights[rank] = rank_mu * by_rank[rank]
        if rank >= size // 2:
            weights[rank] *= length / (squares[rank - size // 2] + 1e-9)
    weights[size] = rank_one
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


@dataclass(slots=True)
class Distribution:
    """A normal distribution, with what it remembers of its way. It owns its arrays."""

    vectors: Floats
    """The mean, the path that adapts the step size, and the path that adapts the shape."""
    covariance: Floats
    """A matrix or, for many variables, its diagonal."""
    counters: Floats
    factor: Floats
    _turned: Floats | None = None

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
        factor = cholesky(covariance) if covariance.ndim == 2 else np.sqrt(covariance.clip(0))
        recalled = Distribution(vectors.copy(), covariance.copy(), counters.copy(), covariance)
        if factor is None or not is_finite(factor):
            recalled.counters[ENDED] = True
        else:
            recalled.factor = factor
        return recalled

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

    def shaped(self, draws: Floats) -> Floats:
        """Rows of standard normal draws, turned into steps that have the covariance."""
        if self.factor.ndim == 1:
            return draws * self.factor
        if self._turned is None:
            self._turned = self.factor.T.copy()
        return matmul(draws, self._turned)

    def points(self, draws: Floats) -> Floats:
        return self.mean + self.step * self.shaped(draws)

    def learn(self, draws: Floats) -> None:
        """From the draws of one generation, best first."""
        size, length = draws.shape
        rates, steps, weights = rates_for(length, size), np.empty((size + 1, length)), np.empty(size + 1)
        steps[:size] = self.shaped(draws)
        shift, plain_shift, step_path = np.zeros(length), np.zeros(length), self.vectors[1]
        _weighted_mean(steps[:size], rates.weights, shift)
        _weighted_mean(draws, rates.weights, plain_shift)
        step_path *= 1 - rates.step_path
        step_path += math.sqrt(rates.step_path * (2 - rates.step_path) * rates.effective) * plain_shift
        path_length = math.sqrt(np.add.reduce(np.square(step_path)))
        squares = np.add.reduce(np.square(draws[size // 2 :]), 1)
        _adapt(
            self.vectors, self.counters, steps, shift, squares, path_length, rates.weights, rates[1:], weights
        )
        self.covariance *= rates.retained
        if self.covariance.ndim == 2:
            self.covariance += matmul(np.multiply(steps.T, weights, order="C"), steps)
        else:
            self.covariance += matmul(weights[None], steps * steps)[0]

    def settle(self, scores: Floats, state: State, size: int, encoding: Values) -> None:
        """No spread grows far past the cube, and a whole number always has some chance to change. This start
        ends if it has converged, is stuck, or is settling for less than the best so far."""
        largest = _keep_in_range(self.counters, self.covariance.ravel(), *encoding.bounds)
        record = state.leader().scores[0, FITNESS]
        _judge(self.counters, scores, ranking(scores), record, 30 * encoding.length / size)
        if self.step * math.sqrt(largest) < _FINEST_STEP:
            self.counters[ENDED] = True
