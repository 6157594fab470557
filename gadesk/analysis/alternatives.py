"""A few feasible solutions that are nearly as good as the answer, and clearly differ from it."""

from collections.abc import Iterator

import numpy as np

from gadesk.analysis.findings import Alternative
from gadesk.analysis.linear import with_row
from gadesk.analysis.multipliers import solve
from gadesk.analysis.probing import Probe
from gadesk.analysis.resolving import MOST_DESCENDED, descend, genomes_to_try, neighbours
from gadesk.analysis.space import COUPLED, STEPPED, Space
from gadesk.analysis.subject import Budget, Subject
from gadesk.core.arrays import Array, Floats
from gadesk.core.jit import clock
from gadesk.core.text import number
from gadesk.evaluation.linear import LinearProgram
from gadesk.methods import highs

_WANTED = 3
_CLEAR = 0.2
"""The share of its size by which a variable has to differ."""
_GOOD = 0.1
_MOST_FORCED = 12


def margin_of(cost: float, others: Floats) -> float:
    """How much worse than the answer is still good. Near 0, the answer's own size says nothing."""
    others = others[np.isfinite(others)]
    typical = float(np.median(np.abs(others - cost))) if len(others) else 0.0
    return _GOOD * abs(cost) if abs(cost) > 1e-6 * typical else 0.01 * typical


def _gaps(space: Space, point: Floats) -> Floats:
    """For each variable, the least change that is clear."""
    gaps = _CLEAR * space.sizes(point)
    gaps = np.where(space.kinds == STEPPED, np.ceil(gaps / space.steps - 1e-9) * space.steps, gaps)
    return np.where(space.kinds > STEPPED, 1e-9, gaps)


def _least_differing(space: Space, point: Floats) -> int:
    """In a large model, one variable is not enough. Only those that are in use count."""
    return max(1, int((point != space.low).sum()) // 10)


def pick(
    space: Space, point: Floats, cost: float, margin: float, points: Floats, costs: Floats
) -> list[Alternative]:
    """The best of some feasible points, each clearly different from the answer and from those before it."""
    gaps, least = _gaps(space, point) * (1 - 1e-6), _least_differing(space, point)

    def differ(others: Floats, one: Floats) -> Array:
        return np.asarray((np.abs(others - one) >= gaps).sum(axis=1) >= least)

    good = np.flatnonzero(costs <= cost + margin * (1 + 1e-9))
    good = good[np.argsort(costs[good], kind="stable")]
    good, found = good[differ(points[good], point)], list[Alternative]()
    while len(good) and len(found) < _WANTED:
        chosen = points[good[0]]
        found.append(Alternative(float(space.task.signs[0] * costs[good[0]]) + 0.0, space.cells(chosen)))
        good = good[differ(points[good], chosen)]
    return found


def note_on(found: list[Alternative], margin: float, where: str = "") -> str:
    near = f"within {number(margin, 3)} of the answer's goal"
    if not found:
        return f"No clearly different solution was found{where} that is feasible and {near}."
    return f"Each was found{where}, meets every constraint, is {near}, and differs clearly from the others."


def alternatives_of(probe: Probe, subject: Subject, budget: Budget) -> tuple[list[Alternative], str]:
    space, cost, task = probe.space, float(probe.here.costs[0]), probe.task
    margin = margin_of(cost, probe(space.values(task.encoding.random(32, 0))).costs)
    batches = [space.values(subject.generation.genomes[: probe.rows_at_once])]
    if task.linear_program is not None:
        batches += _of_linear(probe, task.linear_program, probe.plain_genome.astype(float), margin, budget)
    elif not space.real.any():
        batches.append(space.values(genomes_to_try(probe, subject.genome)[0]))
    elif space.real.sum() <= MOST_DESCENDED:
        batches += map(space.legal, _of_nonlinear(probe, budget))
    else:
        batches.append(space.legal(_shifted(probe, budget)))
    if (space.kinds == COUPLED).any() and space.real.any():
        batches.append(space.values(neighbours(probe, subject.genome)))
    points = np.vstack(batches)
    tried = probe(points)
    found = pick(space, probe.point, cost, margin, points[tried.feasible], tried.costs[tried.feasible])
    return found, note_on(found, margin).replace("Each was found, ", "Each ")


def _forced(probe: Probe) -> Iterator[tuple[int, int, float]]:
    """A variable, a direction, and the value that it is to reach at least. Those in use come first."""
    space, point = probe.space, probe.point
    gaps = _gaps(space, point)
    order = np.argsort(point == space.low, kind="stable")
    for variable in order[space.kinds[order] <= STEPPED][:_MOST_FORCED].tolist():
        for way in (-1, 1):
            value = point[variable] + way * gaps[variable]
            if space.low[variable] <= value <= space.high[variable]:
                yield variable, way, value


def _of_linear(
    probe: Probe, program: LinearProgram, genes: Floats, margin: float, budget: Budget
) -> Iterator[Floats]:
    """Modelling to generate alternatives: one variable is forced away and the goal is optimised, or the goal
    is kept good and the variables are pushed away from where they have been."""
    space, count = probe.space, len(genes)

    def solved(changed: LinearProgram) -> Iterator[Floats]:
        changed = highs.with_whole_rows(changed)
        point = None if budget.is_spent else solve(changed, budget.share(0.4)).point
        effort = highs.Effort(100, clock() + 0.5)
        for version in () if point is None else highs.polished(changed, point, effort):
            values = space.values(version[None, :count].astype(probe.task.encoding.dtype))
            if probe(values).feasible[0]:
                yield values
                break

    if _least_differing(space, probe.point) == 1:
        for variable, way, value in _forced(probe):
            low, high = program.low.copy(), program.high.copy()
            gene = genes[variable] + (value - probe.point[variable]) / space.steps[variable]
            (low if way > 0 else high)[variable] = round(gene) if program.whole[variable] else gene
            if low[variable] <= high[variable]:
                yield from solved(program._replace(low=low, high=high))
    used = (probe.point != space.low).astype(float)
    for share in (0.05, 0.1, 0.2, 0.5, 0.9):
        most = float(probe.here.costs[0]) + share * margin - program.offset
        # The cost keeps a little weight, so that nothing gets worse without a reason.
        costs = 1e-2 * program.costs / (margin or 1)
        costs[:count] += used * space.steps / probe.sizes
        for values in solved(with_row(program, program.costs, most)._replace(costs=costs)):
            used += values[0] != space.low
            yield values


def _of_nonlinear(probe: Probe, budget: Budget) -> Iterator[Floats]:
    """The best with one variable forced away, and the optima that other starts lead to."""
    space = probe.space
    shifts = np.zeros(len(probe.names))
    for variable, way, value in _forced(probe):
        low, high, start = space.low.copy(), space.high.copy(), probe.point.copy()
        start[variable] = (low if way > 0 else high)[variable] = value
        if not budget.is_spent:
            yield _on_equalities(probe, descend(probe, start, low, high, shifts, budget))
    for start in space.values(probe.task.encoding.random(24, 1)):
        if not budget.is_spent:
            yield _on_equalities(probe, descend(probe, start, space.low, space.high, shifts, budget))


def _shifted(probe: Probe, budget: Budget) -> Floats:
    """For a model that is too large to solve again: some of the variables that can move alone move together,
    the cheapest first."""
    space, point = probe.space, probe.point
    gaps = _gaps(space, point)
    moves: list[tuple[float, int, float]] = []
    for variables in probe.batches(np.flatnonzero(space.real), budget):
        for way in (-1, 1):
            values = point[variables] + way * gaps[variables]
            moved = probe.moved(variables, values)
            fits = moved.feasible & (space.low[variables] <= values) & (values <= space.high[variables])
            moves += zip(moved.costs[fits], variables[fits], values[fits], strict=True)
    moves.sort()
    count = _least_differing(space, point)
    points = np.tile(point, (2 * _WANTED, 1))
    for row, shifted in enumerate(points):
        for _, variable, value in moves[row * count : (row + 1) * count + count // 4]:
            shifted[variable] = value
    return points


def _on_equalities(probe: Probe, point: Floats) -> Floats:
    """A few of Newton's steps take a point that nearly meets the equalities onto them."""
    space = probe.space
    lowest, highest = space.at_bounds(point)
    movable = space.real & ~lowest & ~highest & ~space.are_shares
    free = np.flatnonzero(movable)
    for _ in range(3 if probe.equal.any() and len(free) else 0):
        points = np.tile(point, (len(free) + 1, 1))
        points[1 + np.arange(len(free)), free] += 1e-7 * probe.sizes[free]
        probed = probe(points)
        values = probed.values[:, probe.equal]
        if probed.feasible[0] or not np.isfinite(values).all():
            break
        move = np.linalg.lstsq((values[1:] - values[0]).T / 1e-7, -values[0], rcond=None)[0]
        point[free] = (point[free] + move * probe.sizes[free]).clip(space.low[free], space.high[free])
    return point[None]
