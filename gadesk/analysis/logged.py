"""What the calls that a run has made already tell about a fitness that is not gadesk's. None is added."""

from typing import NamedTuple

import numpy as np

from gadesk.analysis.alternatives import margin_of, note_on, pick
from gadesk.analysis.findings import Answer, Price, Response
from gadesk.analysis.prices import Limit, Slopes, local_prices
from gadesk.analysis.space import STEPPED, Space, round_step
from gadesk.analysis.subject import Budget, Subject
from gadesk.core.arrays import Array, Floats
from gadesk.core.text import counted
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.limits import ConstraintState, judged_by_scales
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION
from gadesk.evaluation.task import Task
from gadesk.problems.parts.results import MeasuredTask, Named

_MOST_FITTED = 100
_NEAR = 2e-3
"""Within this share of a variable's size, a limit counts as binding. Few calls seldom land exactly."""


class Logged(NamedTuple):
    """A row a call."""

    points: Floats
    outputs: Floats
    """The cost, and then each constraint's value."""
    feasible: Array


def _logged(subject: Subject, task: OutsideTask, space: Space) -> Logged:
    """The last population is added, since the log leaves out very quick calls once it is full."""
    generation = subject.generation
    genomes = np.concatenate([generation.genomes, *(each.genomes for each in subject.logged)])
    known = [task.values_of(each.results) for each in subject.logged]
    outputs = np.concatenate([generation.scores[:, OBJECTIVE:], *known])
    outputs[:, 0] *= task.signs[0]
    scales = subject.edit.log.scales
    constraints, allowances = judged_by_scales(
        task, np.zeros(task.constraints.count) if scales is None else scales
    )
    feasible = np.asarray((constraints.excess(outputs[:, 1:]) <= allowances).all(axis=1))
    feasible[: len(generation.scores)] = generation.scores[:, VIOLATION] == 0
    valid = np.flatnonzero(np.isfinite(outputs).all(axis=1))
    distinct = valid[np.unique(genomes[valid], axis=0, return_index=True)[1]]
    return Logged(space.values(genomes[distinct]), outputs[distinct], feasible[distinct])


class Fit(NamedTuple):
    slopes: Floats
    """A row a variable, and a column an output."""
    errors: Floats
    curvatures: Floats
    curvature_errors: Floats
    """Those two are of the cost alone."""
    calls: int


def _fit(logged: Logged, space: Space, point: Floats) -> Fit | None:
    """A quadratic through the calls nearest to the answer. Of several numbers of calls, the one that pins
    the goal's change for a step down best is taken."""
    real, sizes = np.flatnonzero(space.real), space.sizes(point)
    if not 0 < len(real) <= _MOST_FITTED or space.totals:  # Calls cannot tell shares apart.
        return None
    alike = np.flatnonzero((logged.points == point)[:, ~space.real].all(axis=1))
    offsets = ((logged.points[alike] - point) / sizes)[:, real]
    distances = np.abs(offsets).max(axis=1, initial=0)
    order = np.argsort(distances, kind="stable")
    pairs = np.triu_indices(len(real)) if len(real) <= 8 else (np.arange(len(real)),) * 2
    terms = 1 + len(real) + len(pairs[0])
    counts = {min(len(order), count) for count in (terms + 3, *(terms * 2**power for power in range(1, 9)))}
    linear, squares = 1 + np.arange(len(real)), 1 + len(real) + np.flatnonzero(pairs[0] == pairs[1])
    best = None
    for count in sorted(count for count in counts if terms + 3 <= count <= 4_000_000 // terms):
        rows = order[:count]
        radius = float(distances[rows[-1]])
        if radius < 1e-7 or (best is not None and radius > 0.5):
            continue
        near = offsets[rows] / radius
        design = np.column_stack([np.ones(count), near, near[:, pairs[0]] * near[:, pairs[1]]])
        left, singular, right = np.linalg.svd(design, full_matrices=False)
        inverse = right.T / singular.clip(1e-9 * singular[0])
        outputs = logged.outputs[alike[rows]]
        centred = outputs - outputs[0]
        fitted = inverse @ (left.T @ centred)
        scatter = np.sqrt(((centred - design @ fitted) ** 2).sum(axis=0) / (count - terms))
        scatter += 1e-15 * np.abs(outputs).max(axis=0)
        errors = np.outer(np.linalg.norm(inverse, axis=1), scatter)
        shape, units = (len(point), outputs.shape[1]), radius * sizes[real]
        found = Fit(np.zeros(shape), np.zeros(shape), np.zeros(len(point)), np.zeros(len(point)), count)
        found.slopes[real] = fitted[linear] / units[:, None]
        found.errors[real] = errors[linear] / units[:, None]
        found.curvatures[real] = 2 * fitted[squares, 0] / units**2
        found.curvature_errors[real] = 2 * errors[squares, 0] / units**2
        steps = 0.03 * sizes
        doubt = float(found.errors[:, 0] @ steps + found.curvature_errors @ steps**2 / 2)
        if best is None or doubt < best[0]:
            best = doubt, found
    return None if best is None else best[1]


def add_from_log(
    answer: Answer, subject: Subject, space: Space, states: list[ConstraintState], budget: Budget
) -> None:
    task = subject.task
    assert isinstance(task, OutsideTask)
    point, sign = space.values(subject.genome[None])[0], float(task.signs[0])
    logged, cost = _logged(subject, task, space), sign * subject.objective
    fit = _fit(logged, space, point)
    too_few = (
        "The calls that were made near the answer are too few or too scattered to tell. No more were made."
    )

    answer.responses = _responses(logged, fit, space, point, cost)
    how = "Estimated from the calls that were made already; no more were made."
    answer.notes["responses"] = too_few
    if answer.responses:
        answer.notes["responses"] = f"{how} A variable or a step that they say too little about is left out."

    slopes = None if fit is None else _slopes(fit, space, point, states, task)
    prices = None if slopes is None else local_prices(slopes, space, point, _NEAR, 0.05, budget)
    if prices:  # A price of 0 may only mean that the calls could not show it.
        prices = [each for each in prices if each.eased != 0] or None
    answer.prices = prices or []
    answer.notes["prices"] = (
        too_few if prices is None else "No limit binds, so easing one would gain nothing."
    )
    if not space.real.any():
        answer.prices = _prices_seen(logged, cost, states, task)
        answer.notes["prices"] = (
            "Each is a call that would be feasible with the limit eased. No more calls were made."
            if answer.prices
            else "None of the calls made shows that easing a limit would gain anything. No more were made."
        )
    elif prices and fit:
        answer.notes["prices"] = (
            f"Estimated from a fit to the {counted(fit.calls, 'call')} nearest to the answer; no more were "
            "made. They hold for small changes, with any whole numbers and choices as they are."
        )

    margin = margin_of(cost, logged.outputs[:, 0])
    feasible = logged.feasible
    answer.alternatives = pick(
        space, point, cost, margin, logged.points[feasible], logged.outputs[feasible, 0]
    )
    answer.notes["alternatives"] = note_on(list(answer.alternatives), margin, " among the calls made")


def _prices_seen(
    logged: Logged, cost: float, states: list[ConstraintState], task: OutsideTask
) -> list[Price]:
    """For each inequality, the least easing that lets a better call in."""
    better = logged.outputs[~logged.feasible & (logged.outputs[:, 0] < cost)]
    missed, prices = task.constraints.excess(better[:, 1:]) > 0, []
    for place, state in enumerate(states[: task.constraints.inequalities]):
        calls = better[missed[:, place] & (missed.sum(axis=1) == 1)]
        if len(calls):
            nearest = calls[np.lexsort((calls[:, 0], calls[:, 1 + place]))[0]]
            change, step = float(task.signs[0] * (nearest[0] - cost)), float(nearest[1 + place])
            prices.append(Price(state.name, _direction(task, place), change, step=step, caveat="at least"))
    return prices


def _direction(task: OutsideTask, place: int) -> int:
    named = named_limits(task)
    return named[place].sign if named else 1


def named_limits(task: Task) -> list[Named]:
    """Those of a program or a laboratory, if it has named its constraints."""
    return task.problem.named[len(task.goals) :] if isinstance(task, MeasuredTask) else []


def _responses(logged: Logged, fit: Fit | None, space: Space, point: Floats, cost: float) -> list[Response]:
    sign, sizes, found = float(space.task.signs[0]), space.sizes(point), []
    differs = logged.points != point
    neighbours = np.flatnonzero(differs.sum(axis=1) == 1)
    for variable, name in enumerate(space.names):
        changes: list[float | None] = [None, None]
        breaks = ["", ""]
        if space.real[variable] and fit is not None:
            step, slope = round_step(sizes[variable]), float(fit.slopes[variable, 0])
            bend = fit.curvatures[variable] * step / 2
            doubt = fit.errors[variable, 0] + fit.curvature_errors[variable] * step / 2
            if 5 * doubt < abs(slope) + abs(bend):
                for side, way in enumerate((-1, 1)):
                    if space.low[variable] <= point[variable] + way * step <= space.high[variable]:
                        changes[side] = float(sign * (way * slope + bend) * step)
                        breaks[side] = _broken(logged, fit, space, point, variable, way * step)
                is_clear = bool(abs(slope) > 2 * fit.errors[variable, 0])
                slope = sign * slope * is_clear + 0.0
                found.append(Response(name, step, slope, changes[0], changes[1], breaks[0], breaks[1]))
        elif space.kinds[variable] == STEPPED:
            step = float(space.steps[variable])
            for row in neighbours[differs[neighbours, variable]]:
                moved = (logged.points[row, variable] - point[variable]) / step
                if abs(abs(moved) - 1) < 1e-9:
                    changes[int(moved > 0)] = float(sign * (logged.outputs[row, 0] - cost)) + 0.0
                    breaks[int(moved > 0)] = "" if logged.feasible[row] else "a constraint"
            if changes != [None, None]:
                found.append(Response(name, step, None, changes[0], changes[1], breaks[0], breaks[1]))
    return found


def _broken(logged: Logged, fit: Fit, space: Space, point: Floats, variable: int, step: float) -> str:
    nearest = np.abs((logged.points - point) / space.sizes(point)).max(axis=1).argmin()
    values = logged.outputs[nearest, 1:] + step * fit.slopes[variable, 1:]
    doubt = 2 * abs(step) * fit.errors[variable, 1:] + 1e-8
    return "a constraint" if (space.task.constraints.excess(values) > doubt).any() else ""


def _slopes(
    fit: Fit, space: Space, point: Floats, states: list[ConstraintState], task: OutsideTask
) -> Slopes | None:
    """None if the calls leave the slopes in doubt."""
    if len(states) < task.constraints.count:
        return None
    sizes = space.sizes(point)
    reach, doubt = sizes @ np.abs(fit.slopes), sizes @ fit.errors
    curvatures = np.where(np.abs(fit.curvatures) > 5 * fit.curvature_errors, fit.curvatures, 0)
    reach[0] += sizes @ np.abs(curvatures * sizes) / 10
    binding = [
        place
        for place, state in enumerate(states)
        if state.binding or state.slack <= _NEAR * reach[1 + place]
    ]
    columns = np.array([0, *(1 + place for place in binding)])
    if (doubt[columns] > 0.05 * reach[columns]).any():
        return None
    limits = [
        Limit(
            states[place].name,
            _direction(task, place),
            place,
            equal=place >= task.constraints.inequalities,
        )
        for place in binding
    ]
    slopes = np.where(np.abs(fit.slopes) > 2 * fit.errors, fit.slopes, 0)
    return Slopes(slopes[:, 0], curvatures, slopes[:, columns[1:]].T, limits)
