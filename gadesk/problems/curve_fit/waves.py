"""What periodic models need: likely frequencies to start from, and the way back from an alias."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from gadesk.core import interruption
from gadesk.core.arrays import Floats
from gadesk.core.maths import cos, sin
from gadesk.problems.curve_fit.calculus import derivative, inputs_in
from gadesk.problems.curve_fit.residuals import Residuals
from gadesk.problems.regression.least_squares import least_squares

_MOST_FREQUENCIES = 40_000
_BLOCK = 100
_PEAKS = 40


@lru_cache(8)
def likely_angles(residuals: Residuals, column: int, rows: int) -> Floats:
    """The peaks of a periodogram, highest first, each as the angle that its wave turns through along a whole
    column. `rows` is the number that the residuals are a sample of."""
    x = residuals.columns[column]
    shares = (x - x.min()) / (np.ptp(x) or 1)
    trend = np.array([np.ones(len(x)), shares, np.square(shares)]) * residuals.factors
    targets = residuals.targets * residuals.factors
    rest = (
        targets - (least_squares(trend, targets).weights[:, None] * trend).sum(axis=0)
    ) * residuals.factors
    angles = math.pi / 2 * np.arange(1, min(2 * rows, _MOST_FREQUENCIES) + 1)
    powers = np.empty(len(angles))
    for first in range(0, len(angles), _BLOCK):
        interruption.check()
        phases = angles[first : first + _BLOCK, None] * shares
        powers[first : first + _BLOCK] = sum(
            np.square((wave(phases) * rest).sum(axis=1)) for wave in (sin, cos)
        )
    padded = np.pad(powers, 1)
    heights = np.where((powers >= padded[:-2]) & (powers >= padded[2:]), powers, 0)
    return np.asarray(angles[np.argsort(-heights, kind="stable")[:_PEAKS]], float)


def without_aliases(residuals: Residuals, values: Floats) -> Iterator[Floats]:
    """Evenly spaced rows cannot tell a wave from one that makes whole turns more between them. These are
    guesses at the slowest such wave: each has one parameter changed, as a frequency or as a period."""
    equation = residuals.equation
    for argument in equation.angles:
        angles = np.diff(np.unique(equation.work_out(argument, residuals.columns, values)))
        step = float(np.median(angles)) if len(angles) else 0.0
        if not math.pi < step < math.inf or not math.remainder(step, math.tau):
            continue
        ratio = abs(math.remainder(step, math.tau)) / step
        for place in sorted(inputs_in(argument) & set(residuals.nonlinear)):
            for factor in (ratio, 1 / ratio):
                yield np.where(np.arange(len(values)) == place, factor * values, values)


def near_the_data(residuals: Residuals, values: Floats) -> Floats:
    """With each shift, such as s in sin(w (t - s)), moved by whole turns to where the rows begin."""
    equation, values = residuals.equation, values.copy()
    for argument in equation.angles:
        for place in sorted(inputs_in(argument) & set(residuals.nonlinear)):
            slope = derivative(argument, place)
            columns = equation.columns_in(argument)
            if equation.columns_in(slope) or not columns:
                continue
            first = residuals.columns[:, [residuals.columns[columns[0]].argmin()]]
            angle, rate = (equation.work_out(each, first, values)[0] for each in (argument, slope))
            if abs(rate) != 1:  # A plain phase is better left within one turn.
                values[place] -= np.rint(angle / math.tau) * math.tau / rate
    return values
