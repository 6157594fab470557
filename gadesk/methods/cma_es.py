"""The covariance matrix adaptation evolution strategy (Hansen and Ostermeier), with the active update and
with restarts that double the population (IPOP).

It searches the unit cube, and a point outside is mirrored in. A Cholesky factor stands in for the square root
of the covariance matrix.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.maths.cholesky import cholesky, solve_factorised
from gadesk.core.maths.exponential import exps, logs
from gadesk.core.maths.matrices import matmul
from gadesk.core.random import normals, uniforms
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import FITNESS, VIOLATION, Population, ranking
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep
from gadesk.methods.plane import DISTRIBUTION, NOT_YET, Plane, step_size
from gadesk.methods.search import NumericSearch, Trials
from gadesk.methods.state import State
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene

MOST_CORRELATED = 100
"""With more variables only their variances are learned, since a whole matrix would take too long."""
_VECTORS, _COVARIANCE, _COUNTERS = "mean and paths", "covariance", "strategy's counters"
_STEP, _AGE, _RESTARTS, _ENDED, _IDLE, _FLAT, _LEAST_VIOLATION, _BEST, _BEST_MEDIAN, _COUNT = range(10)
_MOST_DOUBLINGS, _FINEST_STEP, _LEAST_WHOLE_STEP = 8, 1e-12, 0.2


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
    return Rates(
        weights=np.append(good / good.sum(), -negative * bad / bad.sum()),
        effective=effective,
        step_path=step_path,
        damping=1 + 2 * max(0, math.sqrt((effective - 1) / (length + 1)) - 1) + step_path,
        shape_path=(4 + effective / length) / (length + 4 + 2 * effective / length),
        rank_one=rank_one,
        rank_mu=rank_mu,
    )


@dataclass
class Distribution:
    """A normal distribution, with what it remembers of its way. It owns its arrays."""

    vectors: Floats
    """The mean, the path that adapts the step size, and the path that adapts the shape."""
    covariance: Floats
    """A matrix or, for many variables, its diagonal."""
    counters: Floats
    factor: Floats

    @staticmethod
    def around(mean: Floats, step: float, restarts: float) -> "Distribution":
        length = len(mean)
        covariance = np.eye(length) if length <= MOST_CORRELATED else np.ones(length)
        counters = np.array([step, 0, restarts, 0, 0, 0, np.inf, -np.inf, -np.inf])
        return Distribution(np.vstack([mean, np.zeros((2, length))]), covariance, counters, covariance.copy())

    @staticmethod
    def recalled(state: State, length: int) -> "Distribution | None":
        shape = (length, length) if length <= MOST_CORRELATED else (length,)
        vectors, covariance = state.recall(_VECTORS, 3, length), state.recall(_COVARIANCE, *shape)
        counters = state.recall(_COUNTERS, _COUNT)
        if vectors is None or covariance is None or counters is None:
            return None
        if not (np.isfinite(vectors).all() and 0 < counters[_STEP] <= 1e100 and counters[_RESTARTS] >= 0):
            return None
        factor = cholesky(covariance) if covariance.ndim == 2 else np.sqrt(covariance.clip(0))
        recalled = Distribution(vectors.copy(), covariance.copy(), counters.copy(), covariance)
        if factor is None or not np.isfinite(factor).all():
            recalled.counters[_ENDED] = True
        else:
            recalled.factor = factor
        return recalled

    @property
    def arrays(self) -> dict[str, Floats]:
        return {_VECTORS: self.vectors, _COVARIANCE: self.covariance, _COUNTERS: self.counters}

    @property
    def mean(self) -> Floats:
        return np.asarray(self.vectors[0])

    @property
    def step(self) -> float:
        return float(self.counters[_STEP])

    @property
    def is_new(self) -> bool:
        return bool(self.counters[_AGE] == 0)

    @property
    def variances(self) -> Floats:
        """A view of the diagonal."""
        return self.covariance.reshape(-1)[:: len(self.mean) + 1 if self.covariance.ndim == 2 else 1]

    def shaped(self, draws: Floats) -> Floats:
        """Rows of standard normal draws, turned into steps that have the covariance."""
        return matmul(draws, self.factor.T) if self.factor.ndim == 2 else draws * self.factor

    def points(self, draws: Floats) -> Floats:
        return self.mean + self.step * self.shaped(draws)

    def learn(self, draws: Floats) -> None:
        """From the draws of one generation, best first."""
        (size, length), steps = draws.shape, self.shaped(draws)
        rates, parents = rates_for(length, size), size // 2
        mean, step_path, shape_path = self.vectors
        good = rates.weights[None, :parents]
        shift, plain_shift = matmul(good, steps[:parents])[0], matmul(good, draws[:parents])[0]
        mean += self.step * shift

        step_path *= 1 - rates.step_path
        step_path += math.sqrt(rates.step_path * (2 - rates.step_path) * rates.effective) * plain_shift
        expected = math.sqrt(length) * (1 - 1 / (4 * length) + 1 / (21 * length * length))
        excess = math.sqrt(np.square(step_path).sum()) / expected - 1
        shape_path *= 1 - rates.shape_path
        if excess < 0.4 + 2 / (length + 1):  # While the step size is far too small, the shape has to wait.
            shape_path += math.sqrt(rates.shape_path * (2 - rates.shape_path) * rates.effective) * shift

        weights = rates.rank_mu * rates.weights
        self.covariance *= 1 - rates.rank_one - weights.sum()
        weights[parents:] *= length / (np.square(draws[parents:]).sum(axis=1) + 1e-9)
        steps, weights = np.vstack([steps, shape_path]), np.append(weights, rates.rank_one)
        if self.covariance.ndim == 2:
            self.covariance += matmul(steps.T * weights, steps)
        else:
            self.covariance += matmul(weights[None], steps * steps)[0]
        self.counters[_STEP] *= exps(min(1, excess * rates.step_path / rates.damping))
        self.counters[_AGE] += 1

    def keep_in_range(self, encoding: Values) -> None:
        """No spread grows far past the cube, and a whole number always has some chance to change."""
        low, high, whole = encoding.bounds
        self.counters[_STEP] = min(self.step, 0.5 / math.sqrt(self.variances.max()))
        if whole.any():
            least = whole * _LEAST_WHOLE_STEP / ((high - low + 1) * self.step)
            np.maximum(self.variances, least * least, out=self.variances)

    def judge(self, scores: Floats, state: State, size: int) -> None:
        """Ends this start if it has converged, is stuck, or is settling for less than the best so far."""
        counters, ranked = self.counters, scores[ranking(scores)]
        (best, violation), median = ranked[0, : VIOLATION + 1], ranked[len(ranked) // 2, FITNESS]
        flat = False
        if ranked[len(ranked) // 2, VIOLATION] == 0:
            behind = state.leader().scores[0, FITNESS] - best
            flat = abs(counters[_BEST] - median) <= max(1e-13 * abs(best), 1e-3 * behind)
        counters[_FLAT] = counters[_FLAT] + 1 if flat else 0
        counters[_IDLE] += 1
        if violation < counters[_LEAST_VIOLATION]:
            counters[[_IDLE, _LEAST_VIOLATION, _BEST, _BEST_MEDIAN]] = 0, violation, best, median
        elif violation == 0 and (best > counters[_BEST] or median > counters[_BEST_MEDIAN]):
            counters[_BEST], counters[_BEST_MEDIAN] = (
                max(best, counters[_BEST]),
                max(median, counters[_BEST_MEDIAN]),
            )
            counters[_IDLE] = 0

        patience = 30 * len(self.mean) / size
        counters[_ENDED] = (
            counters[_FLAT] > 2 + patience / 10
            or counters[_IDLE] > 40 + patience
            or self.step * math.sqrt(self.variances.max()) < _FINEST_STEP
        )


class CmaEs(NumericSearch):
    """Draws points from a cloud that learns the direction and width of the valley that it lies in.

    It needs no gradient, and is as quick in a slanting valley as in an upright one. When it has converged,
    it starts again elsewhere with twice the population, which sees past more of the small dips.
    """

    kind = "cma_es"
    title = "CMA-ES"
    picture_title = DISTRIBUTION
    order = 10
    ended_flag = (_COUNTERS, _COUNT, _ENDED)

    spread: float = Field(0.2, gt=0, le=0.5, title="First step size")
    """The standard deviation with which each start begins, as a share of each variable's range."""

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        encoding, key = cast(Values, task.encoding), keys.next()
        cloud = Distribution.recalled(state, encoding.length)
        restarting = cloud is not None and bool(cloud.counters[_ENDED])
        if cloud is None:
            cloud = Distribution.around(encoding.shares(state.leader().genomes)[0], self.spread, 0)
        elif restarting:
            place = 0.1 + 0.8 * uniforms(key + 1, encoding.length)
            cloud = Distribution.around(place, self.spread, cloud.counters[_RESTARTS] + 1)

        doubled = self.population << int(min(cloud.counters[_RESTARTS], _MOST_DOUBLINGS))
        size = min(doubled, max(self.population, encoding.most_individuals // 4))
        draws = normals(key, size * encoding.length).reshape(size, encoding.length)
        following, order = self.ranked(cloud, draws, state, encoding, Trials(task, evaluate, keys))
        cloud.learn(draws[order])
        cloud.keep_in_range(encoding)
        cloud.judge(following.population.scores, state, size)
        following.arrays, following.restarts = {**following.arrays, **cloud.arrays}, int(restarting)
        return following

    def ranked(
        self, cloud: Distribution, draws: Floats, state: State, encoding: Values, trials: Trials
    ) -> tuple[State, Integers]:
        """What has been scored of the draws, and their order from best to worst."""
        scored = trials.score(genomes_at(cloud.points(draws), encoding))
        return State(scored), ranking(scored.scores)

    def centre(self, state: State, task: Task) -> Genomes | None:
        vectors = state.recall(_VECTORS, 3, task.encoding.length)
        usable = vectors is not None and np.isfinite(vectors).all()
        return genomes_at(cast(Floats, vectors)[:1], cast(Values, task.encoding))[0] if usable else None

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        def typical_step(state: State) -> float:
            counters, covariance = state.recall(_COUNTERS, _COUNT), state.arrays.get(_COVARIANCE)
            if counters is None or covariance is None:
                return math.nan
            total = covariance.trace() if covariance.ndim == 2 else covariance.sum()
            return float(counters[_STEP]) * math.sqrt(abs(total) / len(covariance))

        return step_size(typical_step)

    def picture(self, state: State, task: Task, scene: Scene) -> Picture:
        cloud = Distribution.recalled(state, task.encoding.length)
        if cloud is None or not np.isfinite(cloud.covariance).all():
            return NOT_YET
        plane = Plane(task, scene, _mirrored(cloud.mean))
        genes, full = plane.genes, cloud.covariance.ndim == 2
        shape = cloud.covariance[np.ix_(genes, genes)] if full else np.diag(cloud.covariance[genes])
        steps = np.where(cloud.mean[genes] % 2 > 1, -cloud.step, cloud.step)  # A mirror turns the slant too.
        return plane.distribution(shape * np.outer(steps, steps))

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        return "CMA-ES draws no parents. Its better half pulls the cloud along, so there is no wheel."

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Put a round cloud on the best of some random points"),
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, "Draw points from the cloud, and score them"),
            OutlineStep(1, "Move its centre to the mean of the better half"),
            OutlineStep(1, "Stretch it along good steps, and squeeze it along bad ones"),
            OutlineStep(1, "Widen it if the centre keeps to one direction, or else narrow it"),
            OutlineStep(1, "If it has converged, start elsewhere with twice as many points"),
        ]


def shaped_like(curvature: Floats, point: Population, task: Task) -> dict[str, Floats]:
    """The arrays of a first cloud that fits a valley whose Hessian is known, so that it need not learn it."""
    encoding, factor = cast(Values, task.encoding), cholesky(curvature)
    if factor is None or len(factor) != encoding.length or len(factor) > MOST_CORRELATED:
        return {}
    cloud = Distribution.around(encoding.shares(point.genomes)[0], 0.02, 0)
    inverse = solve_factorised(factor, np.eye(len(factor)))
    cloud.covariance = (inverse + inverse.T) / (2 * inverse.diagonal().max())
    return cloud.arrays


def genomes_at(points: Floats, encoding: Values) -> Genomes:
    return encoding.at_shares(_mirrored(points))


def _mirrored(points: Floats) -> Floats:
    remainders: Floats = points - 2 * np.floor(points / 2)  # NumPy's % is several times slower.
    return 1 - np.abs(remainders - 1)
