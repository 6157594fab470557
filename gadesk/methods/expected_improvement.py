"""The expected improvement of a point, from models of the objectives, the constraints and the failures."""

from collections.abc import Sequence

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.maths import exps, logs
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION
from gadesk.evaluation.task import Task
from gadesk.methods.gaussian_process import Forecast, GaussianProcess, misfit_of, tuned, usual_parameters

_MOST_LIMITS = 6
_BARRED = 1e6
_LOGISTIC = 1.7
"""A logistic curve of this slope lies within 0.01 of the normal distribution."""


def _log_sigmoid(values: Floats) -> Floats:
    return np.asarray(np.minimum(values, 0) - logs(1 + exps(-np.abs(values))))


def _log_improvement(gains: Floats, deviations: Floats) -> Floats:
    """The logarithm of the expected part of a gain that is above 0."""
    scaled = _LOGISTIC * gains / deviations
    # Far below 0, the curve is its exponential tail, which would round to nothing.
    curve = np.where(scaled < -15, scaled, logs(-_log_sigmoid(-np.maximum(scaled, -15))))
    return np.asarray(logs(deviations) + curve - np.square(np.minimum(scaled, 0)) / 10)


def _standard(values: Floats) -> Floats:
    shifted = values / 2 - values.min() / 2  # The whole difference might overflow.
    return np.asarray(shifted / (shifted.max() or 1))


def _warped(points: Floats, costs: Floats, unordered: Array, parameters: Floats) -> Floats:
    """The costs or, if that is likelier, their logarithms, so that a few vast ones do not hide the rest."""
    plain = _standard(costs)
    options = [(misfit_of(points, plain, unordered, parameters), plain)]
    for share in (1, 0.1):
        shifted = plain + share * float(np.median(plain))
        if shifted.min() > 0:
            values = logs(shifted)
            # The sum is that of the slopes' logarithms, which makes the likelihoods comparable.
            options.append((misfit_of(points, values, unordered, parameters) + values.sum(), values))
    return _standard(min(options, key=lambda option: option[0])[1])


def _limits(values: Floats, task: Task) -> Floats:
    """Columns that are at most 0 where the constraints are met, each of a size near 1."""
    constraints = task.constraints
    equal, tolerance = values[:, constraints.inequalities :], constraints.tolerance or 0
    limits = np.hstack([values[:, : constraints.inequalities], equal - tolerance, -equal - tolerance])
    limits = limits[:, (limits > 0).any(axis=0)]
    if not limits.size:
        return limits
    sizes = np.median(np.abs(limits), axis=0)
    limits = limits / np.where(sizes > 0, sizes, np.abs(limits).max(axis=0))
    if limits.shape[1] > _MOST_LIMITS:
        limits = limits.max(axis=1, keepdims=True)
    return np.asarray(
        np.sign(limits) * np.where(np.abs(limits) > 3, 3 + logs(np.abs(limits).clip(3) - 2), np.abs(limits))
    )


class Models:
    """`points` lie in the unit cube, and at least two of their `scores` are valid. `earlier` has the
    parameters of the last fit, a row for each model."""

    def __init__(
        self, points: Floats, scores: Floats, failed: Array, task: Task, unordered: Array, earlier: Floats
    ) -> None:
        valid, goals = scores[:, VIOLATION] < np.inf, len(task.goals)
        self._unordered, self._earlier, self._fitted = unordered, earlier, list[Floats]()
        own, values = points[valid], scores[valid, OBJECTIVE:]
        self._objectives = [
            self._model(own, _warped(own, costs, unordered, self._start()))
            for costs in (values[:, :goals] * task.signs).T
        ]
        self._limits = [self._model(own, column) for column in _limits(values[:, goals:], task).T]
        self._failures = None
        self._tried, self._failed = points[valid | failed], failed[valid | failed]
        if failed.any():
            self._failures = self._model(self._tried, self._failed.astype(float))
        feasible = points[scores[:, VIOLATION] == 0]
        # The models' own values, since under noise the best score is a lucky one.
        self._front = np.empty((0, goals))
        if len(feasible):
            self._front = _front_of(
                np.column_stack([each.forecast(feasible).means for each in self._objectives])
            )

    def _start(self) -> Floats:
        place = len(self._fitted)
        return self._earlier[place] if place < len(self._earlier) else usual_parameters(len(self._unordered))

    def _model(self, points: Floats, values: Floats) -> GaussianProcess:
        self._fitted.append(tuned(points, values, self._unordered, self._start()))
        return GaussianProcess(points, values, self._unordered, self._fitted[-1])

    @property
    def parameters(self) -> Floats:
        return np.array(self._fitted)

    def acquisition(self, points: Floats) -> "Acquisition":
        chances = np.zeros(len(points))
        if self._failures is not None:
            chances = 2 * _log_sigmoid(12 * (0.5 - self._failures.forecast(points).means))
            # Where only failures are known, the objective's model is so unsure that it would lure trials on.
            gaps = np.square(points[:, None] - self._tried).sum(axis=2)
            nearest = np.argsort(gaps, axis=1, kind="stable")[:, :2]
            chances = chances - _BARRED * self._failed[nearest].all(axis=1)
        objectives, limits = (
            [each.forecast(points) for each in part] for part in (self._objectives, self._limits)
        )
        return Acquisition(objectives, limits, chances, self._front)


def _front_of(costs: Floats) -> Floats:
    beaten = np.array([(costs < row).all(axis=1).any() for row in costs])
    return np.asarray(costs[~beaten])


class Acquisition:
    """How much some points promise, as the logarithm of their expected improvement."""

    def __init__(
        self, objectives: Sequence[Forecast], limits: Sequence[Forecast], chances: Floats, front: Floats
    ) -> None:
        self._objectives, self._limits, self._chances = objectives, limits, chances
        self._means = np.column_stack([each.means for each in objectives])
        self._gains = np.full(len(chances), np.inf)
        for member in front:
            self._compare_with(member)

    def _compare_with(self, member: Floats) -> None:
        """A point gains on a front by the least by which it beats each member in some objective."""
        self._gains = np.minimum(self._gains, (member - self._means).max(axis=1))

    def promise(self, daring: float) -> Floats:
        deviations = daring * np.mean([each.deviations for each in self._objectives], axis=0)
        # Until something is feasible, only the chance of that counts.
        is_open = np.isinf(self._gains[0])
        promise = self._chances + (logs(deviations) if is_open else _log_improvement(self._gains, deviations))
        for limit in self._limits:
            promise = promise + _log_sigmoid(-_LOGISTIC * limit.means / limit.deviations)
        return np.asarray(promise)

    def believe(self, place: int, *, as_score: bool = True) -> None:
        """One has been chosen, so those near it have less to tell."""
        for forecast in (*self._objectives, *self._limits):
            forecast.believe(place)
        if as_score and all(limit.means[place] <= 0 for limit in self._limits):
            self._compare_with(self._means[place])
