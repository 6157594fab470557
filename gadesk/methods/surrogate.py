"""CMA-ES with a linear or quadratic surrogate model, after Hansen's lq-CMA-ES."""

import math
from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.maths.cholesky import cholesky, solve_factorised, solve_lower
from gadesk.core.maths.matrices import matmul
from gadesk.encodings.values import Values
from gadesk.evaluation.scores import FITNESS
from gadesk.evaluation.task import Task
from gadesk.methods.base import OutlineStep
from gadesk.methods.cma_es import CmaEs, genomes_at
from gadesk.methods.distribution import Distribution
from gadesk.methods.search import Trials
from gadesk.methods.state import State

MOST_MODELLED = 30
"""A quadratic in more variables takes too long to fit, and too many points."""
_ARCHIVE = "modelled points"
_ENOUGH_AGREEMENT, _LEAST_COMPARED = 0.85, 15


@dataclass(frozen=True)
class _Model:
    """A polynomial in the cloud's own coordinates, in which the fit is well conditioned."""

    cloud: Distribution
    pairs: tuple[Integers, Integers]
    """The two variables of each term of the second degree."""
    coefficients: Floats

    @staticmethod
    def fitted(cloud: Distribution, archive: Floats) -> "_Model | None":
        """The richest model for which there are enough points. The better a point, the more it weighs."""
        length = len(cloud.mean)
        every, diagonal = np.triu_indices(length), (np.arange(length), np.arange(length))
        for pairs in (every, diagonal, (diagonal[0][:0], diagonal[1][:0])):
            terms = 1 + length + len(pairs[0])
            if len(archive) >= 1.1 * terms:
                break
        else:
            return None
        kept = max(math.ceil(1.1 * terms), int(0.75 * len(archive)))
        best = archive[np.argsort(archive[:, -1], kind="stable")[:kept]]
        weights = np.linspace(20, 1, kept)[:, None]
        table = np.hstack([_terms(cloud, best[:, :-1], pairs), best[:, -1:] - best[0, -1]]) * weights
        products = matmul(table.T, table)
        normal = products[:-1, :-1] + 1e-13 * np.diag(products.diagonal()[:-1])
        factor = cholesky(normal)
        return None if factor is None else _Model(cloud, pairs, solve_factorised(factor, products[-1, :-1]))

    def predict(self, points: Floats) -> Floats:
        return np.asarray((_terms(self.cloud, points, self.pairs) * self.coefficients).sum(axis=1))

    def lowest(self) -> Floats:
        """The draw that leads to the model's minimum, or downhill, no further out than a draw may lie."""
        length = len(self.cloud.mean)
        gradient, hessian = self.coefficients[1 : length + 1], np.zeros((length, length))
        hessian[self.pairs] = self.coefficients[length + 1 :]
        factor = cholesky(hessian + hessian.T)
        draw = -gradient if factor is None else -solve_factorised(factor, gradient)
        if len(self.pairs[0]) <= length:
            draw = solve_lower(self.cloud.factor, draw * np.sqrt(self.cloud.variances))
        size, furthest = math.sqrt(np.square(draw).sum()), math.sqrt(length) + 2 * length / (length + 2)
        return draw * (furthest / size) if size > furthest or (factor is None and size > 0) else draw


def _terms(cloud: Distribution, points: Floats, pairs: tuple[Integers, Integers]) -> Floats:
    steps = (points - cloud.mean) / cloud.step
    # A model without cross terms keeps the user's own axes, along which it has the best chance to hold.
    turned = len(pairs[0]) > len(cloud.mean)
    own = solve_lower(cloud.factor, steps) if turned else steps / np.sqrt(cloud.variances)
    return np.hstack([np.ones((len(points), 1)), own, own[:, pairs[0]] * own[:, pairs[1]]])


def rank_agreement(one: Floats, other: Floats) -> float:
    """Kendall's tau: 1 if both put every pair in the same order, and -1 if in the opposite one."""
    signs = np.sign(one[:, None] - one) * np.sign(other[:, None] - other)
    return float(signs.sum()) / max(1, len(one) * (len(one) - 1))


class SurrogateCmaEs(CmaEs):
    """CMA-ES that saves calls of a costly function, by fitting a quadratic to the points that it has scored.

    It scores only the points that the quadratic predicts to be best. It uses the predictions for the rest, as
    long as the quadratic ranks the latest points correctly.
    """

    kind = "surrogate_cma_es"
    title = "Surrogate CMA-ES"
    order = 11
    needs = "up to 30 numbers, one objective and no constraints"
    scores_all = False

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and task.encoding.length <= MOST_MODELLED and not task.constraints.count

    def ranked(
        self, cloud: Distribution, draws: Floats, state: State, encoding: Values, trials: Trials
    ) -> tuple[State, Integers]:
        size, length = draws.shape
        archive = state.recall(_ARCHIVE, len(state.arrays.get(_ARCHIVE, ())), length + 1)
        if archive is None or cloud.is_new or not np.isfinite(archive).all():
            archive = np.empty((0, length + 1))
        room = max(size, (length + 1) * (length + 2))
        with np.errstate(all="ignore"):
            model = _Model.fitted(cloud, archive)
            if model is not None and np.isfinite(model.lowest()).all():
                draws[0] = model.lowest()
            points = cloud.points(draws)
            costs, waiting, count = np.full(size, np.nan), np.arange(size), 1 + size // 50
            while len(waiting):
                if model is None:
                    count = size
                else:
                    waiting = waiting[np.argsort(model.predict(points[waiting]), kind="stable")]
                rows, waiting = np.split(waiting, [count - (size - len(waiting))])
                costs[rows] = -trials.score(genomes_at(points[rows], encoding)).scores[:, FITNESS]
                news = np.column_stack([points[rows], costs[rows]])[::-1]
                archive = np.vstack([archive, news[np.isfinite(news[:, -1])]])[-room:]
                model = _Model.fitted(cloud, archive) if len(waiting) and not np.isinf(costs).any() else None
                latest = archive[-max(_LEAST_COMPARED, int(min(1.2 * count, 0.75 * size))) :]
                if (
                    model
                    and rank_agreement(model.predict(latest[:, :-1]), latest[:, -1]) >= _ENOUGH_AGREEMENT
                ):
                    costs = model.predict(points)
                    break
                count += math.ceil(count / 2)
        following = trials.state()
        following.arrays = {_ARCHIVE: archive}
        return following, np.argsort(costs, kind="stable")

    def outline(self) -> list[OutlineStep]:
        steps = super().outline()
        steps[2:3] = [
            OutlineStep(1, "Draw points from the cloud, and rank them by a fitted quadratic"),
            OutlineStep(1, "Score the most promising, until the quadratic proves reliable"),
        ]
        return steps
