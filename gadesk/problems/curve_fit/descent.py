"""Levenberg-Marquardt descents side by side, and the choice between fits that are equally good."""

import math

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.maths import logs
from gadesk.problems.curve_fit.residuals import Residuals
from gadesk.problems.curve_fit.waves import near_the_data, without_aliases

AGREEING = 1e-6
"""Sums of squares that differ by no more than this share are the same answer."""
_FLAT = 1e-11
"""A descent has arrived if a step could gain no more than this share of its sum of squares."""
_MOST_DAMPING, _LEAST_DAMPING = 1e6, 1e-28
_MOST_FINAL_STEPS = 60
_MOST_BETWEEN = 500


def descend(
    residuals: Residuals, values: Floats, sums: Floats, damping: Floats, steps: int
) -> tuple[Array, int]:
    """Changes the arrays in place. Returns which descents have arrived, and how many steps were tried."""
    arrived = ~(sums < np.inf)
    first = len(residuals.equation.linear)
    tried = 0
    for _ in range(steps):
        going = np.flatnonzero(~arrived)
        if not len(going):
            break
        triangles = residuals.slopes(values[going])
        # Marquardt's scaling, by what is left of each slope beside those of the linear parameters.
        scales = np.abs(triangles[first:-1, :, first:]).max(axis=2).T
        moved = residuals.moved(values[going], triangles, np.sqrt(damping[going])[:, None] * scales)
        trials, trial_sums = residuals.projected(moved)
        is_better = trial_sums < sums[going]
        values[going[is_better]] = trials[is_better]
        sums[going[is_better]] = trial_sums[is_better]
        damping[going] = np.maximum(damping[going] * np.where(is_better, 0.15, 10), _LEAST_DAMPING)
        possible = np.square(triangles[-1, :, first:-1]).sum(axis=1)
        arrived[going] = ~(possible > _FLAT * sums[going]) | (damping[going] > _MOST_DAMPING)
        tried += len(going)
    return arrived, tried


def finished(residuals: Residuals, start: Floats) -> Floats:
    """The bottom of this start's valley, in its plainest form."""
    values, sums = residuals.projected(start[None])
    descend(residuals, values, sums, np.array([1e-6]), _MOST_FINAL_STEPS)
    for _ in residuals.nonlinear:
        slower = _slower(residuals, values[0], sums[0])
        if slower is None:
            break
        values[0] = slower
    plain = _plainest(residuals, values[0], sums[0])
    shifted = np.clip(near_the_data(residuals, plain), residuals.low, residuals.high)
    return residuals.refined(
        shifted if are_alike(residuals, residuals.sums(shifted[None]), sums[0]) else plain
    )


def _slower(residuals: Residuals, values: Floats, total: float) -> Floats | None:
    """An equally good fit in which a wave is no longer an alias."""
    guesses = list(without_aliases(residuals, values))
    if not guesses:
        return None
    trials, sums = residuals.projected(np.clip(guesses, residuals.low, residuals.high))
    descend(residuals, trials, sums, np.full(len(sums), 1e-3), _MOST_FINAL_STEPS)
    alike = trials[are_alike(residuals, sums, total, AGREEING)]
    return next((each for each in alike if is_plainer(residuals.sample, each, values)), None)


def are_alike(residuals: Residuals, sums: Floats | float, other: float, share: float = 1e-9) -> Array:
    """Whether sums of squares differ by no more than a share, or by rounding."""
    rounding = 1e-6 * share * math.sqrt(residuals.total)
    if residuals.equation.angles:  # A sine magnifies the rounding of a large angle.
        share = AGREEING
    allowed = share * other + rounding * (2 * math.sqrt(other) + rounding)
    return np.asarray((np.abs(sums - other) <= allowed) & (other < math.inf))


def _plainest(residuals: Residuals, values: Floats, total: float) -> Floats:
    """A width may have either sign, and a phase any number of turns. Such changes are tried in turn."""
    own = residuals.nonlinear
    sample = residuals.sample
    for _ in range(2 * len(own)):
        changes = []
        for place in own:
            value = values[place]
            turned = value % math.tau
            for other in sorted({abs(value), turned, turned % math.pi, turned % math.pi + math.pi} - {value}):
                changes.append(np.where(np.arange(len(values)) == place, other, values))
            for partner in own:  # As sin(-w t - p) is -sin(w t + p).
                if value < 0 and partner != place:
                    changes.append(
                        np.where(np.isin(np.arange(len(values)), (place, partner)), -values, values)
                    )
        trials, sums = sample.projected(np.clip([values, *changes], residuals.low, residuals.high))
        alike = trials[1:][are_alike(sample, sums[1:], sums[0])]
        plainer = next((each for each in alike if is_plainer(sample, each, trials[0])), None)
        if plainer is None:
            break
        trials, sums = residuals.projected(plainer[None])
        if not are_alike(residuals, sums[0], total):
            break
        values = trials[0]
    return values


def is_plainer(residuals: Residuals, values: Floats, other: Floats) -> bool:
    """Of two equally good fits, the plainer swings less between the rows, which rules out the aliases of a
    frequency. After that it has fewer negative values, less extreme ones, and its terms in
    rising order, with slow waves before fast ones."""
    measures = [_plainness(residuals, each) for each in (values, other)]
    for own, others in zip(*measures, strict=True):
        if not math.isclose(own, others, rel_tol=1e-3):
            return bool(own < others)
    return False


def _plainness(residuals: Residuals, values: Floats) -> list[float]:
    equation, columns = residuals.equation, residuals.columns
    inputs = equation.columns_in(equation.right) or [0]
    rows = columns[:, np.argsort(columns[inputs[0]], kind="stable")[:_MOST_BETWEEN]]
    # An irrational share of the way to the next row is in step with no frequency.
    near = rows[:, :-1] + 0.0381966 * np.diff(rows, axis=1)
    here, there = (equation.work_out(equation.right, each, values) for each in (rows[:, :-1], near))
    swing = float(np.nan_to_num(np.abs(there - here).sum(), nan=math.inf))
    own = values[residuals.nonlinear]
    sizes = np.abs(own)
    negatives = np.count_nonzero(values < 0) + 0.5 * np.count_nonzero(own < 0)
    extremeness = float(logs(sizes + 1e-3 / (sizes + 1e-300) + 1).sum())
    speeds = [float(np.ptp(equation.work_out(angle, rows, values))) for angle in equation.angles]
    return [swing, float(negatives), extremeness, *speeds, *sizes.tolist()]
