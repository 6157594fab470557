"""The covariance matrix adaptation evolution strategy (Hansen and Ostermeier), with the active update and
with restarts that double the population (IPOP).

It searches the unit cube, and a point outside is mirrored in.
"""

import math
from typing import ClassVar, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.maths.cholesky import cholesky, solve_factorised
from gadesk.core.random import normals, uniforms
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import FITNESS, Population, ranking
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep
from gadesk.methods.distribution import (
    COUNT,
    COUNTERS,
    COVARIANCE,
    ENDED,
    MOST_CORRELATED,
    RESTARTS,
    STEP,
    VECTORS,
    Distribution,
)
from gadesk.methods.plane import DISTRIBUTION, NOT_YET, Plane, step_size
from gadesk.methods.search import NumericSearch, Trials
from gadesk.methods.state import State
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene

_MOST_DOUBLINGS = 8


class CmaEs(NumericSearch):
    """Draws points from a cloud that learns the direction and width of the valley that it lies in.

    It needs no gradient, and is as quick in a slanting valley as in an upright one. When it has converged,
    it starts again elsewhere with twice the population, which sees past more of the small dips.
    """

    kind = "cma_es"
    title = "CMA-ES"
    picture_title = DISTRIBUTION
    order = 10
    ended_flag = (COUNTERS, COUNT, ENDED)
    scores_all: ClassVar[bool] = True
    """Whether it scores every point that it draws, in their order."""

    spread: float = Field(0.2, gt=0, le=0.5, title="First step size")
    """The standard deviation with which each start begins, as a share of each variable's range."""

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        encoding, key = cast(Values, task.encoding), keys.next()
        cloud = Distribution.recalled(state, encoding.length)
        restarting = cloud is not None and bool(cloud.counters[ENDED])
        if cloud is None:
            cloud = Distribution.around(encoding.shares(state.leader().genomes)[0], self.spread, 0)
        elif restarting:
            place = 0.1 + 0.8 * uniforms(key + 1, encoding.length)
            cloud = Distribution.around(place, self.spread, cloud.counters[RESTARTS] + 1)

        doubled = self.population << int(min(cloud.counters[RESTARTS], _MOST_DOUBLINGS))
        size = min(doubled, max(self.population, encoding.most_individuals // 4))
        draws = normals(key, size * encoding.length).reshape(size, encoding.length)
        following, order = self.ranked(cloud, draws, state, encoding, Trials(task, evaluate, keys))
        cloud.learn(order)
        scores, record = following.population.scores, state.leader().scores.item(0, FITNESS)
        cloud.settle(scores, order if self.scores_all else ranking(scores), record, size, encoding)
        following.arrays, following.restarts = {**following.arrays, **cloud.arrays}, int(restarting)
        return following

    def ranked(
        self, cloud: Distribution, draws: Floats, state: State, encoding: Values, trials: Trials
    ) -> tuple[State, Integers]:
        """What has been scored of the draws, and their order from best to worst."""
        scored = trials.score(genomes_at(cloud.points(draws), encoding))
        return State(scored), ranking(scored.scores)

    def centre(self, state: State, task: Task) -> Genomes | None:
        vectors = state.recall(VECTORS, 3, task.encoding.length)
        usable = vectors is not None and np.isfinite(vectors).all()
        return genomes_at(cast(Floats, vectors)[:1], cast(Values, task.encoding))[0] if usable else None

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        def typical_step(state: State) -> float:
            counters, covariance = state.recall(COUNTERS, COUNT), state.arrays.get(COVARIANCE)
            if counters is None or covariance is None:
                return math.nan
            total = covariance.trace() if covariance.ndim == 2 else covariance.sum()
            return float(counters[STEP]) * math.sqrt(abs(total) / len(covariance))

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


@kernel
def _mirror(points: Floats) -> None:
    for place in range(len(points)):
        remainder = points[place] - 2 * np.floor(points[place] / 2)
        points[place] = 1 - abs(remainder - 1)


def _mirrored(points: Floats) -> Floats:
    inside = points.copy()
    _mirror(inside.ravel())
    return inside
