"""Solves a linear program with HiGHS, in a form in which its fixed tolerances do not depend on units."""

import hashlib
import math
import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import Future, wait
from typing import Any, NamedTuple

import numpy as np

from gadesk.core import interruption
from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import clock
from gadesk.evaluation.linear import LinearProgram

OPTIMAL, UNFINISHED, INFEASIBLE, FAILED, UNBOUNDED = range(5)
_TOLERANCE = 1e-9
_OPTIONS = {
    "mip_rel_gap": 0,
    "mip_abs_gap": 0,
    "mip_feasibility_tolerance": _TOLERANCE,
    "primal_feasibility_tolerance": _TOLERANCE,
    "dual_feasibility_tolerance": _TOLERANCE,
    "small_matrix_value": 1e-12,
}
_interrupted: dict[bytes, Future[Any]] = {}
"""The last solve that was left running. Any click interrupts a run, which must not then start it afresh."""


class Effort(NamedTuple):
    nodes: int
    """The most branches that one solve may try."""
    deadline: float
    """On `clock`."""


class Outcome(NamedTuple):
    status: int
    point: Floats | None
    bound: float
    """No feasible point costs less."""


def _whole_multiplier(values: Floats) -> float | None:
    """What turns decimals into the smallest whole numbers in the same ratio, if those are modest."""
    largest = float(np.abs(values).max())
    factor = float(f"1e{-int(f'{largest:e}'.partition('e')[2])}")
    for _ in range(9):
        scaled = values * factor
        rounded = np.rint(scaled)
        if (np.abs(scaled - rounded) <= 1e-14 * np.abs(scaled)).all():
            return factor / math.gcd(*map(int, rounded))
        factor *= 10
    return None


def with_whole_rows(program: LinearProgram) -> LinearProgram:
    """A row over whole numbers gets whole coefficients and limits, which no tolerance can blur."""
    entries, least, most, strict = (
        each.copy() for each in (program.entries, program.least, program.most, program.strict)
    )
    starts = np.searchsorted(program.rows, np.arange(len(most) + 1))
    for row in range(len(most)):
        span = slice(starts[row], starts[row + 1])
        if not len(entries[span]) or not program.whole[program.columns[span]].all():
            continue
        factor = _whole_multiplier(entries[span])
        if factor is not None:
            entries[span] = np.rint(entries[span] * factor)
            limit = _snapped(most[row] * factor)
            most[row] = np.ceil(limit) - 1 if strict[row] else np.floor(limit)
            least[row] = np.ceil(_snapped(least[row] * factor))
            strict[row] = False
    return program._replace(entries=entries, least=least, most=most, strict=strict)


def _snapped(value: float) -> float:
    if math.isinf(value) or abs(value - round(value)) > max(1e-9, 2e-15 * abs(value)):
        return value
    return round(value)


def _means(groups: Integers, values: Floats, count: int) -> Floats:
    return np.asarray(np.bincount(groups, values, count) / np.bincount(groups, None, count).clip(1))


def _scales(program: LinearProgram) -> tuple[Floats, Floats]:
    """Powers of 2 for the rows and columns that bring coefficients and limits near 1, by geometric means.

    The ranges give only the first guess, since they may be huge. A whole number cannot be scaled.
    """
    count, width = len(program.most), len(program.costs)
    limited = np.flatnonzero(program.most)
    rows = np.append(program.rows, limited)
    columns = np.append(program.columns, np.full(len(limited), width))
    exponents = np.frexp(np.append(program.entries, program.most[limited]))[1]
    free = np.append(~program.whole, False)
    reach = np.nan_to_num(np.maximum(np.abs(program.low), np.abs(program.high)), posinf=1)
    of_columns = np.append(np.frexp(reach)[1], 0.0) * free
    used = free & (np.bincount(columns, None, width + 1) > 0)
    for _ in range(50):
        of_rows = -_means(rows, exponents + of_columns[columns], count)
        of_columns[used] = -_means(columns, exponents + of_rows[rows], width + 1)[used]
    # A row of whole numbers must keep a miss by 1 well above the tolerance.
    whole_rows = np.bincount(rows, free[columns], count) == 0
    of_rows[whole_rows] = np.maximum(of_rows, -10)[whole_rows]
    return _powers_of_two(of_rows), _powers_of_two(of_columns[:-1])


def _powers_of_two(exponents: Floats) -> Floats:
    return np.asarray(np.ldexp(1.0, np.rint(exponents).astype(int)), float)


def _has_huge_ratio(program: LinearProgram, entries: Floats) -> bool:
    """With such a big M, a whole number that is off by the tolerance can switch a constraint on or off."""
    largest, least = np.zeros(len(program.most)), np.full(len(program.most), np.inf)
    whole = program.whole[program.columns].astype(bool) & (entries != 0)
    np.maximum.at(largest, program.rows[whole], np.abs(entries[whole]))
    np.minimum.at(least, program.rows[whole], np.abs(entries[whole]))
    return bool((largest > 2e10 * least).any())


def solve(program: LinearProgram, effort: Effort, *, scaled: bool = True) -> Outcome:
    from scipy.optimize import Bounds, LinearConstraint
    from scipy.sparse import csc_array

    shape = len(program.most), len(program.costs)
    of_rows, of_columns = _scales(program) if scaled else (np.ones(shape[0]), np.ones(shape[1]))
    entries = program.entries * of_rows[program.rows] * of_columns[program.columns]
    costs = program.costs * of_columns
    sizes = np.abs(costs[costs != 0]) if costs.any() else np.ones(1)
    # The least cost has to stand out from the tolerance, or its variable would be left anywhere.
    of_costs = math.ldexp(1.0, 1 - math.frexp(max(sizes.min(), 1e-9 * sizes.max()))[1])
    matrix = csc_array((entries, (program.rows, program.columns)), shape)
    digest = hashlib.sha256(repr((effort.nodes, scaled)).encode())
    for part in program:
        digest.update(np.asarray(part).tobytes())
    found = _milp(
        digest.digest(),
        c=costs * of_costs,
        integrality=program.whole.astype(int),
        bounds=Bounds(program.low / of_columns, program.high / of_columns),
        constraints=LinearConstraint(matrix, program.least * of_rows, program.most * of_rows),
        options=_OPTIONS | {"node_limit": effort.nodes, "time_limit": max(effort.deadline - clock(), 0.01)},
    )
    point = None if found.x is None else found.x * of_columns
    # HiGHS ignores a tiny coefficient and refuses a huge one, so its verdict would be on another problem.
    if ((np.abs(entries) <= 1e-12) | (np.abs(entries) >= 1e15)).any() or sizes.min() * of_costs < 1e-7:
        return Outcome(FAILED, point, -math.inf)
    if _has_huge_ratio(program, entries):
        return Outcome(FAILED, point, -math.inf)
    if found.status == 0:
        return Outcome(OPTIMAL, point, found.fun / of_costs + program.offset)
    if "unbounded" in found.message.partition("(")[0].lower():
        return Outcome(UNBOUNDED, None, -math.inf)
    if found.status == 2 and "infeasible" in found.message.partition("(")[2].lower():
        return Outcome(INFEASIBLE, None, math.inf)
    if "limit reached" not in found.message:
        return Outcome(FAILED, point, -math.inf)
    bound = -math.inf if found.get("mip_dual_bound") is None else found.mip_dual_bound
    return Outcome(UNFINISHED, point, bound / of_costs + program.offset)


def _milp(digest: bytes, **arguments: Any) -> Any:
    """HiGHS cannot be interrupted. It works on a thread of its own, which Pause leaves to reach its limit."""
    from scipy.optimize import milp

    earlier = _interrupted.pop(digest, None)
    future = earlier or Future[Any]()

    def work() -> None:
        try:
            future.set_result(milp(**arguments))
        except Exception as error:
            future.set_exception(error)

    # SciPy passes on the options that it does not know itself, but warns of them.
    warnings.filterwarnings("ignore", "Unrecognized options detected")
    if earlier is None:
        threading.Thread(target=work, name="HiGHS", daemon=True).start()
    try:
        while not wait([future], 0.02).done:
            interruption.check()
    except interruption.Interrupted:
        _interrupted.clear()
        _interrupted[digest] = future
        raise
    return future.result()


def row_sums(program: LinearProgram, point: Floats) -> tuple[Floats, Floats]:
    """Each row's sum, and the sum of the sizes of its terms."""
    terms = program.entries * point[program.columns]
    count = len(program.most)
    sums = np.bincount(program.rows, terms, count).astype(float)
    return sums, np.bincount(program.rows, np.abs(terms), count).astype(float)


def polished(program: LinearProgram, point: Floats, effort: Effort) -> Iterator[Floats]:
    """HiGHS meets the rows only within its tolerance. These versions of its point may meet them exactly."""
    point = np.where(program.whole, np.rint(point), point).clip(program.low, program.high) + 0.0
    tidy = np.array([float(f"{value:.12g}") for value in point.tolist()])
    yield np.where(program.whole, point, tidy).clip(program.low, program.high)
    yield point
    if program.whole.all():
        return
    of_rows, of_columns = _scales(program)
    for bound in (np.zeros(len(point)), program.low, program.high):
        specks = ~program.whole & (np.abs(point - bound) < 1e-11 * of_columns)
        point = np.where(specks, bound, point).clip(program.low, program.high)
    yield point
    for _ in range(3):
        point = _refined(program, point, of_rows, of_columns, effort)
        yield point


def _refined(
    program: LinearProgram, point: Floats, of_rows: Floats, of_columns: Floats, effort: Effort
) -> Floats:
    """Iterative refinement: what is left to mend is magnified, and solved as a linear program of its own."""
    sums, sizes = row_sums(program, point)
    least = (program.least - sums - 5e-16 * sizes) * of_rows
    most = (program.most - sums + 5e-16 * sizes) * of_rows
    most -= program.strict * 1e-12 * np.where(sizes > 0, sizes * of_rows, 1)
    worst = max(least.max(initial=0), -most.min(initial=0))
    if worst == 0:
        return point
    # Moves up and moves down are apart, so that the least sum of moves leaves most variables as they are.
    room = np.append(program.high - point, point - program.low) / np.tile(of_columns, 2) / worst
    entries = program.entries * of_rows[program.rows] * of_columns[program.columns]
    moves = program._replace(
        costs=np.ones(len(room)),
        low=np.zeros(len(room)),
        high=room.clip(0, 1e9) * ~np.tile(program.whole, 2),
        whole=np.zeros(len(room), bool),
        rows=np.tile(program.rows, 2),
        columns=np.append(program.columns, program.columns + len(point)),
        entries=np.append(entries, -entries),
        least=least / worst,
        most=most / worst,
    )
    found = solve(moves, effort, scaled=False).point
    if found is None:
        return point
    up, down = np.split(found, 2)
    return np.asarray((point + (up - down) * worst * of_columns).clip(program.low, program.high))


def least_violation(program: LinearProgram, weights: Floats) -> LinearProgram:
    """The program that misses the user's constraints by the least sum, each divided by its weight."""
    count, width = program.conditions, len(program.costs)
    return program._replace(
        costs=np.concatenate([np.zeros(width), 1 / weights, 1 / weights]),
        low=np.append(program.low, np.zeros(2 * count)),
        high=np.append(program.high, np.full(2 * count, math.inf)),
        whole=np.append(program.whole, np.zeros(2 * count, bool)),
        rows=np.append(program.rows, np.tile(np.arange(count), 2)),
        columns=np.append(program.columns, width + np.arange(2 * count)),
        entries=np.append(program.entries, np.repeat([1.0, -1.0], count)),
    )
