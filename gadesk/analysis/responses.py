"""How the goal of a compiled model responds to each variable."""

import numpy as np

from gadesk.analysis.findings import Response, finite
from gadesk.analysis.probing import Gradients, Probe, Probed
from gadesk.analysis.space import CHOICE, REAL, STEPPED, round_step
from gadesk.analysis.subject import Budget

NOTE = "Each variable is moved by one step, while the others stay as they are."
OF_SHARES = " The other shares make up the difference in proportion."


def responses_of(probe: Probe, gradients: Gradients, budget: Budget) -> list[Response]:
    space, point, found = probe.space, probe.point, {}
    movable = (space.kinds <= STEPPED) & (space.low < space.high)
    steps = np.where(space.kinds == REAL, list(map(round_step, probe.sizes)), space.steps)
    for variables in probe.batches(np.flatnonzero(movable), budget):
        _ = budget.seconds
        sides = []
        for way in (-1, 1):
            values = point[variables] + way * steps[variables]
            spare = 1e-9 * steps[variables]
            inside = (space.low[variables] - spare <= values) & (values <= space.high[variables] + spare)
            changes, broken = _effects(probe, probe.moved(variables, values, keep_totals=True))
            sides.append(
                [
                    (finite(changes[row]), broken[row]) if inside[row] else (None, "")
                    for row in range(len(variables))
                ]
            )
        for variable, down, up in zip(variables.tolist(), *sides, strict=True):
            is_smooth = space.real[variable] and not (
                gradients.kinked[variable, 0] or space.are_shares[variable]
            )
            slope = finite(probe.sign * gradients.slopes[variable, 0]) if is_smooth else None
            step = float(steps[variable])
            found[variable] = Response(space.names[variable], step, slope, down[0], up[0], down[1], up[1])
    found |= _of_choices(probe, budget)
    return [found[variable] for variable in sorted(found)]


def _effects(probe: Probe, moved: Probed) -> tuple[list[float], list[str]]:
    """For each point, the goal's change and the first constraint that it breaks."""
    cost = probe.here.costs[0]
    changes = probe.sign * (moved.costs - cost)
    changes[np.abs(changes) <= 1e-14 * abs(cost)] = 0
    # The answer may itself meet an equality only roughly.
    newly = ~(moved.misses <= probe.here.misses[0] * (1 + 1e-9))
    broken = [probe.names[int(row.argmax())] if row.any() else "" for row in newly]
    return changes.tolist(), broken


def _of_choices(probe: Probe, budget: Budget) -> dict[int, Response]:
    """The best other choice, among those that break nothing if there are any."""
    found = {}
    for variable, span in probe.model.layout.spans:
        if probe.space.kinds[span.start] != CHOICE:
            continue
        for place in range(span.start, span.stop):
            _ = budget.seconds
            values = variable.values(np.arange(float(len(variable.choices))))
            values = values[values != probe.point[place]]
            if not len(values):
                continue
            moved = probe.moved(np.full(len(values), place), values)
            changes, broken = _effects(probe, moved)
            row = int(np.lexsort((moved.costs, ~moved.feasible))[0])
            instead = variable.shown_values(values[row : row + 1])[0]
            name = probe.space.names[place]
            found[place] = Response(name, None, None, None, finite(changes[row]), "", broken[row], instead)
    return found
