"""Convex quadratic programs, solved by an active-set method on their multipliers."""

import math
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.cholesky import solve_lower, substitute_back, substitute_forward
from gadesk.core.maths.lanes import dot
from gadesk.core.maths.matrices import is_finite, matmul

# Each constraint gives way a little. Repeated ones then do no harm, and contradictory ones get a compromise.
_SOFTNESS, _BOUND_SOFTNESS = 1e-10, 1e-14


class Linear(NamedTuple):
    """`values + slopes @ step` must be at most 0 or, where `equal`, 0."""

    values: Floats
    slopes: Floats
    equal: Array

    def excess(self, values: Floats) -> Floats:
        return np.where(self.equal, np.abs(values), np.maximum(values, 0))


class Solved(NamedTuple):
    step: Floats
    multipliers: Floats
    consistent: bool
    """If not, the step makes the sum of the squares of `weights` times the excesses as small as it can."""
    weights: Floats


@helper
def _factorise_from(first: int, rows: Floats, softness: Floats, active: Integers, lower: Floats) -> None:
    """Brings the Cholesky factor of the active rows' products up to date."""
    for place in range(first, len(active)):
        row, entries = rows[active[place]], lower[place][:place]
        for other in range(place):
            entries[other] = dot(row, rows[active[other]])
        substitute_forward(lower, entries)
        lower[place, place] = math.sqrt(
            max(dot(row, row) - dot(entries, entries), 0.0) + softness[active[place]]
        )


@helper
def _push(
    share: float, changes: Floats, rows: Floats, active: Integers, multipliers: Floats, point: Floats
) -> None:
    for place in range(len(active)):
        change, row = share * changes[place], rows[active[place]]
        multipliers[active[place]] += change
        for axis in range(len(point)):
            point[axis] -= change * row[axis]


@kernel
def _project(
    rows: Floats,
    values: Floats,
    equal: Array,
    softness: Floats,
    point: Floats,
    multipliers: Floats,
    active: Integers,
    lower: Floats,
    changes: Floats,
) -> None:
    """Moves `point` to the nearest one that meets the constraints, whose rows have length 1."""
    count, settled, refinements = 0, True, 0
    for _ in range(20 + 6 * len(rows)):
        if settled:
            worst, most = -1, 0.0
            length = math.sqrt(dot(point, point))
            for row in range(len(rows) if count < len(active) else 0):
                residual = values[row] + dot(point, rows[row])
                excess = (abs(residual) if equal[row] else residual) - 1e-14 * (abs(values[row]) + length)
                if multipliers[row] == 0 and excess > most:
                    worst, most = row, excess
            if worst >= 0:
                active[count], count, refinements = worst, count + 1, 0
                _factorise_from(count - 1, rows, softness, active[:count], lower)
            elif refinements == 2:
                return
            else:
                refinements += 1

        for place in range(count):
            row = active[place]
            changes[place] = values[row] + dot(point, rows[row])
            if refinements == 0:  # A refinement takes back what the constraints gave way.
                changes[place] -= softness[row] * multipliers[row]
        substitute_forward(lower, changes[:count])
        substitute_back(lower, changes[:count])
        share, blocked = 1.0, -1
        for place in range(count):
            row = active[place]
            if not equal[row] and multipliers[row] + share * changes[place] < 0:
                share, blocked = -multipliers[row] / changes[place], place
        _push(share, changes, rows, active[:count], multipliers, point)
        settled = blocked < 0
        if not settled:
            multipliers[active[blocked]], count = 0.0, count - 1
            for place in range(blocked, count):
                active[place] = active[place + 1]
            _factorise_from(blocked, rows, softness, active[:count], lower)


def solve_quadratic(factor: Floats, gradient: Floats, linear: Linear, low: Floats, high: Floats) -> Solved:
    """The step from `low` to `high` with the least `gradient @ step + step @ H @ step / 2`.

    `factor` is the Cholesky factor of H.
    """
    length, count = len(gradient), len(linear.values)
    point = -solve_lower(factor, gradient)
    step = solve_lower(factor, point, transposed=True)
    if count == 0 and ((low <= step) & (step <= high)).all():
        return Solved(step, np.zeros(0), True, np.zeros(0))

    # In these coordinates H is the unit matrix, so the answer is the nearest point that is allowed.
    turned = solve_lower(factor, np.concatenate([linear.slopes, np.eye(length)]))
    norms = np.sqrt(np.square(turned).sum(axis=1))
    weights = np.divide(1, norms, out=np.zeros(len(norms)), where=norms > 0)
    turned *= weights[:, None]
    rows, weights = np.concatenate([turned, -turned[count:]]), np.concatenate([weights, weights[count:]])
    equal, softness = np.zeros(len(rows), bool), np.full(len(rows), _BOUND_SOFTNESS)
    equal[:count], softness[:count] = linear.equal, _SOFTNESS
    room = min(len(rows), count + length + 1)
    multipliers = np.zeros(len(rows))
    _project(
        rows,
        np.concatenate([linear.values, -high, low]) * weights,
        equal,
        softness,
        point,
        multipliers,
        np.empty(room, np.int64),
        np.empty((room, room)),
        np.empty(room),
    )
    step = solve_lower(factor, point, transposed=True)
    step = (step if is_finite(step) else np.nan_to_num(step)).clip(low, high)
    weights = weights[:count]
    before = (linear.excess(linear.values) * weights).max(initial=0)
    after = linear.excess(linear.values + matmul(linear.slopes, step[:, None])[:, 0]) * weights
    consistent = after.max(initial=0) <= 1e-3 * before + 1e-7 * math.sqrt(np.square(point).sum())
    return Solved(step, multipliers[:count] * weights, bool(consistent), weights)
