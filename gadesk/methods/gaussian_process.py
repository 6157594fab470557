"""Regression by a Gaussian process, which says both what it expects at a point and how sure it is."""

from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.maths import exps, logs, matmul
from gadesk.core.maths.cholesky import cholesky, solve_lower

_USUAL_LENGTH, _USUAL_NOISE = -0.65, -7.0
"""As logarithms. Lengths are in units of a variable's range, and noise is a share of the variance."""
_LENGTHS, _NOISES = (-4.0, 3.5), (-24.0, 2.0)
_MOST_COMPARED = 70
"""The parameters are fitted on so many points at most, since each attempt factorises their matrix."""


def usual_parameters(length: int) -> Floats:
    """The logarithm of a length scale for each variable, whether the function is taken to be perfectly
    smooth, and the logarithm of the noise."""
    return np.append(np.full(length, _USUAL_LENGTH + float(logs(length)) / 2), [0, _USUAL_NOISE])


def _gaps(one: Floats, other: Floats, unordered: Array) -> Floats:
    """For each variable, a matrix of squared differences. All words are equally far from each other."""
    gaps = np.square(one.T[:, :, None] - other.T[:, None, :])
    gaps[unordered] = 0.5 * (gaps[unordered] > 0)
    return gaps


def _correlations(gaps: Floats, parameters: Floats) -> Floats:
    """Matérn's function of smoothness 5/2, or the Gaussian that is its smooth limit."""
    weights = 5 * exps(-2 * parameters[:-2])
    squares = matmul(weights[None], gaps.reshape(len(gaps), -1)).reshape(gaps.shape[1:])
    if parameters[-2] > 0.5:
        return exps(-squares / 6)
    distances = np.sqrt(squares)
    return np.asarray((1 + distances + squares / 3) * exps(-distances))


@dataclass(frozen=True)
class _Fit:
    factor: Floats
    level: float
    """The value that is expected far from all points."""
    residuals: Floats
    variance: float
    misfit: float
    """The negative logarithm of the likelihood, with a weak prior on the parameters."""

    @staticmethod
    def of(gaps: Floats, values: Floats, parameters: Floats) -> "_Fit | None":
        count = len(values)
        factor = cholesky(_correlations(gaps, parameters) + float(exps(parameters[-1])) * np.eye(count))
        if factor is None:
            return None
        ones, solved = solve_lower(factor, np.array([np.ones(count), values]))
        level = float((ones * solved).sum() / np.square(ones).sum())
        residuals = solved - level * ones
        variance = float(np.square(residuals).mean()) + 1e-30
        strays = parameters - usual_parameters(len(gaps))
        prior = np.square(strays[:-2]).sum() / 2 + strays[-2] + np.square(strays[-1]) / 50
        misfit = count * float(logs(variance)) / 2 + logs(factor.diagonal()).sum() + prior
        return _Fit(factor, level, residuals, variance, float(misfit))


def misfit_of(points: Floats, values: Floats, unordered: Array, parameters: Floats) -> float:
    fit = _Fit.of(_gaps(points, points, unordered), values, parameters)
    return np.inf if fit is None else fit.misfit


def tuned(points: Floats, values: Floats, unordered: Array, parameters: Floats) -> Floats:
    """Likelier parameters, by a search along each in turn. It goes on from the last generation's."""
    rows = np.unique(np.linspace(0, len(points) - 1, _MOST_COMPARED).astype(int))
    gaps, values = _gaps(points[rows], points[rows], unordered), values[rows]
    low, high = np.array([*[_LENGTHS] * len(gaps), (0, 1), _NOISES]).T

    def misfit(candidate: Floats) -> float:
        fit = _Fit.of(gaps, values, candidate)
        return np.inf if fit is None else fit.misfit

    parameters = parameters.clip(low, high)
    least = misfit(parameters)
    moves = np.vstack([np.append(np.ones(len(gaps)), [0, 0]), np.eye(len(parameters))])
    moves[-2:] *= 4
    for size in (1.0, 0.4):
        for move in moves:
            for step in (size * move, -size * move):
                before = least
                while (following := misfit(candidate := (parameters + step).clip(low, high))) < least - 0.02:
                    parameters, least = candidate, following
                if least < before:
                    break
    return parameters


class GaussianProcess:
    def __init__(self, points: Floats, values: Floats, unordered: Array, parameters: Floats) -> None:
        self._points, self._unordered, self._parameters = points, unordered, parameters.copy()
        gaps = _gaps(points, points, unordered)
        while (fit := _Fit.of(gaps, values, self._parameters)) is None:  # Some points nearly coincide.
            self._parameters[-1] += 3
        self._fit = fit

    def correlations(self, one: Floats, other: Floats) -> Floats:
        return _correlations(_gaps(one, other, self._unordered), self._parameters)

    def forecast(self, points: Floats) -> "Forecast":
        fit = self._fit
        explained = solve_lower(fit.factor, self.correlations(points, self._points))
        means = fit.level + (explained * fit.residuals).sum(axis=1)
        return Forecast(self, points, means, explained, fit.variance)


class Forecast:
    """What a process expects at some points."""

    def __init__(
        self, process: GaussianProcess, points: Floats, means: Floats, explained: Floats, variance: float
    ) -> None:
        self._process, self._points, self._explained, self._variance = process, points, explained, variance
        self.means = means
        self._shares = 1 - np.square(explained).sum(axis=1)

    @property
    def deviations(self) -> Floats:
        return np.asarray(np.sqrt(self._variance * self._shares.clip(1e-14)))

    def believe(self, place: int) -> None:
        """As if one of the points had been scored just as expected. Those near it become sure too."""
        own = self._process.correlations(self._points, self._points[place : place + 1])[:, 0]
        shared = own - matmul(self._explained, self._explained[place][:, None])[:, 0]
        column = shared / np.sqrt(max(self._shares[place], 0) + 1e-10)
        self._explained = np.column_stack([self._explained, column])
        self._shares = self._shares - np.square(column)
