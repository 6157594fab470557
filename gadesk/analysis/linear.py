"""Shadow prices of a linear model: exact rates or, with whole numbers, exact results of solving again."""

import math

import numpy as np

from gadesk.analysis.findings import Price
from gadesk.analysis.multipliers import Multipliers, matrix_of, solve
from gadesk.analysis.prices import (
    OUT_OF_TIME,
    Limit,
    Priced,
    bound_limits,
    prices_of,
    remarks_on,
    with_bounds,
)
from gadesk.analysis.probing import Probe
from gadesk.analysis.resolving import WHOLE_NUMBERS, Easing, easings
from gadesk.analysis.subject import Budget
from gadesk.core.arrays import Floats, Genomes
from gadesk.core.text import number
from gadesk.evaluation.linear import LinearProgram
from gadesk.methods import highs

_EXACT = "These are the exact shadow prices of the linear programme. Each holds while the other limits stay."
_HELD = (
    "Solving again with whole numbers takes too long, so these prices hold every whole number as it is. "
    "Changing those too might gain more."
)
_MOST_RANGED = 200


def linear_prices(probe: Probe, program: LinearProgram, genome: Genomes, budget: Budget) -> Priced:
    cost = float(probe.here.costs[0])
    best = solve(highs.with_whole_rows(program), budget)
    if best.status == highs.UNBOUNDED:
        return Priced([], "The goal can be improved without end, so no limit has a price.")
    noise = _noise(program, genome)
    if best.status == highs.OPTIMAL and best.bound < cost - 100 * noise:
        better = number(probe.sign * best.bound)
        return Priced([], f"The model is linear and its best is {better}, so this answer has no prices.")
    if not program.whole.any():
        return _rates(probe, program, genome, budget, _EXACT)
    if best.status == highs.OPTIMAL:
        return _solved_again(probe, program, noise, budget)
    if not probe.space.real.any():
        return Priced([], "Solving again with whole numbers takes too long, so there are no shadow prices.")
    return _rates(probe, program, genome, budget.renewed(), _HELD)


def _noise(program: LinearProgram, genome: Genomes) -> float:
    return 1e-10 * float(np.abs(program.costs[: len(genome)] * genome).sum() + abs(program.offset))


def _whole_point(program: LinearProgram, genome: Genomes, budget: Budget) -> Floats | None:
    """The genes, and then the columns that stand for such parts as abs(x)."""
    if len(genome) == len(program.costs):
        return genome.astype(float)
    low, high = program.low.copy(), program.high.copy()
    low[: len(genome)] = high[: len(genome)] = genome
    return solve(program._replace(low=low, high=high), budget).point


def _rates(probe: Probe, program: LinearProgram, genome: Genomes, budget: Budget, note: str) -> Priced:
    failed = Priced([], "The solver could not confirm any shadow prices for this answer.")
    point = _whole_point(program, genome, budget)
    if point is None:
        return failed
    high, shares = program.high.copy(), np.flatnonzero(probe.space.are_shares)
    high[shares] = probe.space.high[
        shares
    ]  # A bound that only follows from the others must not hold them up.
    program = program._replace(
        low=np.where(program.whole, point, program.low),
        high=np.where(program.whole, point, high),
        whole=np.zeros(len(point), bool),
    )
    matrix, free = matrix_of(program), program.low < program.high
    sizes = np.append(probe.sizes, np.abs(point[len(genome) :]).clip(probe.sizes.min()))
    equal = np.isfinite(program.least)
    near = 1e-9 * (abs(matrix) @ np.abs(point)) + 1e-12 * (abs(matrix) @ sizes)
    binding = np.flatnonzero(equal | (program.most - matrix @ point <= near))
    limits = [
        Limit(probe.names[row], int(probe.directions[row]), row, equal=bool(equal[row]))
        if row < program.conditions
        else Limit("", 1, row, equal=bool(equal[row]))
        for row in binding.tolist()
    ]
    lowest, highest = point - program.low <= 1e-9 * sizes, program.high - point <= 1e-9 * sizes
    bounds = bound_limits(probe.space, lowest & free, highest & free)
    limits += bounds
    if not limits or not free.any():
        return Priced([], "No limit binds, so easing one would gain nothing.")
    columns = np.flatnonzero(free)
    multipliers = Multipliers(
        program.costs[columns],
        with_bounds(matrix[binding], bounds, columns),
        np.array([each.equal for each in limits], bool),
        sizes[columns],
        budget,
    )
    if not multipliers.is_found or (np.abs(multipliers.residual) > 1e-6 * multipliers.terms).any():
        return failed
    priced = prices_of(multipliers, limits, probe.sign, budget)
    prices = [
        price._replace(reach=_reach(program, point, limit, price, probe.sign, budget))
        if place < _MOST_RANGED
        else price
        for place, (limit, price) in enumerate(priced)
    ]
    return Priced(prices, note + remarks_on(prices))


def _reach(
    program: LinearProgram, point: Floats, limit: Limit, price: Price, sign: float, budget: Budget
) -> float | None:
    """The easing becomes one more variable, which is made as large as it can be at the same rate."""
    if not price.eased or price.caveat or budget.is_spent:
        return None
    width, count = len(point), len(program.most)
    wider = program._replace(
        costs=np.append(np.zeros(width), -1.0),
        offset=0,
        low=np.append(program.low, 0),
        high=np.append(program.high, np.inf),
        whole=np.zeros(width + 1, bool),
    )
    if limit.is_bound:
        bounds = wider.high if limit.direction > 0 else wider.low
        row = np.zeros(width + 1)
        row[limit.place], row[width] = limit.direction, -1
        wider = with_row(wider, row, limit.direction * bounds[limit.place])
        bounds[limit.place] = limit.direction * np.inf
    elif limit.place < count:
        wider = wider._replace(
            rows=np.append(wider.rows, limit.place),
            columns=np.append(wider.columns, width),
            entries=np.append(wider.entries, -price.direction * limit.direction),
        )
    most = float(program.costs @ point) + 1e-13 * float(np.abs(program.costs) @ np.abs(point))
    found = solve(with_row(wider, np.append(program.costs, -sign * price.eased), most), budget)
    if found.status == highs.UNBOUNDED:
        return math.inf
    return float(f"{-found.bound:.7g}") if found.status == highs.OPTIMAL else None


def with_row(program: LinearProgram, row: Floats, most: float) -> LinearProgram:
    columns = np.flatnonzero(row)
    return program._replace(
        rows=np.append(program.rows, np.full(len(columns), len(program.most))),
        columns=np.append(program.columns, columns),
        entries=np.append(program.entries, row[columns]),
        least=np.append(program.least, -np.inf),
        most=np.append(program.most, most),
        strict=np.append(program.strict, False),
    )


def _solved_again(probe: Probe, program: LinearProgram, noise: float, budget: Budget) -> Priced:
    cost, prices = float(probe.here.costs[0]), []
    # A variable that the program has as a table of its values has no bound to move.
    is_tabulated = program.whole & (program.low == 0) & (program.high == 1)
    if program.whole[len(probe.point) :].any():
        is_tabulated[program.columns[program.rows >= program.conditions]] = True
    wanted = [each for each in easings(probe) if not (each.limit.is_bound and is_tabulated[each.limit.place])]
    is_whole = True
    for easing in wanted:
        gains = {}
        for way in (1, -1) if easing.limit.equal else (1,):
            found = (
                None
                if budget.is_spent
                else solve(highs.with_whole_rows(_eased(probe, program, easing, way)), budget)
            )
            if found is not None and found.status in (highs.OPTIMAL, highs.INFEASIBLE):
                gains[way] = cost - found.bound
        if len(gains) <= easing.limit.equal:
            is_whole = False
            continue
        way = max(gains, key=gains.__getitem__)
        prices += easing.priced(0.0 if abs(gains[way]) <= noise else gains[way], way, probe.sign)
    return Priced(prices, f"{WHOLE_NUMBERS} The figures shown are exact." + ("" if is_whole else OUT_OF_TIME))


def _eased(probe: Probe, program: LinearProgram, easing: Easing, way: int) -> LinearProgram:
    limit = easing.limit
    if not limit.is_bound:
        shift = way * easing.step * (np.arange(len(program.most)) == limit.place)
        return program._replace(least=program.least + shift, most=program.most + shift)
    genes = easing.step / probe.space.steps[limit.place] * (np.arange(len(program.low)) == limit.place)
    if limit.direction > 0:
        return program._replace(high=program.high + genes)
    return program._replace(low=program.low - genes)
