"""The limits that bind at an answer, and their shadow prices where the variables can change smoothly."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gadesk.analysis.findings import Price
from gadesk.analysis.multipliers import Multipliers
from gadesk.analysis.space import Space
from gadesk.analysis.subject import Budget
from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.text import number

DEGENERATE = (
    " More limits meet at this answer than are needed to fix it (it is degenerate), so easing one can gain "
    "less than tightening it costs."
)
OUT_OF_TIME = " There was no time to work out every figure."
NOT_SETTLED = "The answer has not settled at an optimum yet, so there are no shadow prices. Run on."


class Limit(NamedTuple):
    name: str
    """Empty for one that the user did not state."""
    direction: int
    place: int
    """Of the constraint or, for a bound, the variable."""
    is_bound: bool = False
    equal: bool = False


class Priced(NamedTuple):
    prices: Sequence[Price]
    note: str


def bound_limits(space: Space, lowest: Array, highest: Array) -> list[Limit]:
    """Past the variables, a linear program has columns of its own."""
    limits = []
    for direction, sign, bounds, chosen in ((-1, ">=", space.low, lowest), (1, "<=", space.high, highest)):
        for column in np.flatnonzero(chosen).tolist():
            is_named = column < len(bounds) and math.isfinite(bounds[column])
            name = f"{space.names[column]} {sign} {number(bounds[column])}" if is_named else ""
            limits.append(Limit(name, direction, column, is_bound=True))
    return limits


def with_bounds(rows: Any, bounds: Sequence[Limit], columns: Integers) -> Any:
    """The gradients of some constraints and then of these bounds, for the chosen variables alone."""
    from scipy.sparse import csr_array, vstack

    places = np.arange(len(bounds)), np.array([each.place for each in bounds], int)
    signs = np.array([each.direction for each in bounds], float)
    matrix = csr_array(vstack([csr_array(rows), csr_array((signs, places), (len(bounds), rows.shape[1]))]))
    matrix = matrix[:, columns]
    matrix.eliminate_zeros()
    return matrix


def prices_of(
    multipliers: Multipliers, limits: Sequence[Limit], sign: float, budget: Budget
) -> list[tuple[Limit, Price]]:
    """`sign` turns a cost into the goal. An equality is eased in the direction that does more good."""
    found = {}
    # Constraints come before bounds, and large prices before small ones, in case the time runs out.
    order = np.lexsort((-np.abs(multipliers.values), np.array([each.is_bound for each in limits])))
    for place in order.tolist():
        limit = limits[place]
        if not limit.name:
            continue
        gain, loss, is_settled = multipliers.rates(place, budget)
        direction = limit.direction
        if limit.equal and -loss > gain:
            gain, loss, direction = -loss, -gain, -direction
        found[place] = Price(
            limit.name,
            direction,
            -sign * gain + 0.0 if math.isfinite(gain) else None,
            sign * loss + 0.0 if is_settled else None,
            caveat="" if is_settled or gain == 0 else "at most",
            is_bound=limit.is_bound,
        )
    return [(limits[place], found[place]) for place in sorted(found)]


def remarks_on(prices: Sequence[Price]) -> str:
    is_lopsided = any(each.tightened is not None and each.eased != -each.tightened for each in prices)
    is_unfinished = any(each.tightened is None for each in prices)
    return (DEGENERATE if is_lopsided else "") + (OUT_OF_TIME if is_unfinished else "")


class Slopes(NamedTuple):
    """A nonlinear model near its answer."""

    cost: Floats
    curvatures: Floats
    constraints: Floats
    """A row for each that binds."""
    limits: Sequence[Limit]


def local_prices(
    slopes: Slopes, space: Space, point: Floats, near: float, doubt: float, budget: Budget
) -> list[Price] | None:
    """None unless the slopes balance to within the share `doubt`, as they do at an optimum. A variable
    counts as at its bound within the share `near` of its size."""
    real, sizes = space.real, space.sizes(point)
    lowest, highest = space.at_bounds(point, near)
    bounds = bound_limits(space, lowest & real, highest & real)
    totals = np.zeros((len(space.totals), len(point)))
    for row, span in zip(totals, space.totals, strict=True):
        row[span] = 1
    limits = [*slopes.limits, *[Limit("", 1, 0, equal=True)] * len(totals), *bounds]
    if not limits:
        return [] if np.abs(slopes.cost) @ sizes <= doubt * (np.abs(slopes.curvatures) @ sizes**2) else None
    columns = np.flatnonzero(real)
    matrix = with_bounds(np.vstack([slopes.constraints, totals]), bounds, columns)
    equal = np.array([each.equal for each in limits], bool)
    multipliers = Multipliers(slopes.cost[columns], matrix, equal, sizes[columns], budget)
    scale = (multipliers.terms + np.abs(slopes.curvatures * sizes)[columns]) @ sizes[columns]
    if not multipliers.is_found or np.abs(multipliers.residual) @ sizes[columns] > doubt * scale:
        return None
    return [price for _, price in prices_of(multipliers, limits, float(space.task.signs[0]), budget)]
