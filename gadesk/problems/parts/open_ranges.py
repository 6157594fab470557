"""Chooses where to search for the variables of a model that have no bounds."""

import math

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.evaluation.linear import LinearProgram
from gadesk.problems.parts.declaration import LARGEST_WHOLE
from gadesk.problems.parts.grids import Search
from gadesk.problems.parts.linear import linear_constraints_of, linear_program_of
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.variable import WHOLE_REACH, Variable
from gadesk.problems.parts.variables import Layout

_MARGIN = 0.25
"""A range that constraints imply is widened by this share, so that it is they that bind, and not its ends."""
_MOST_ROUNDS = 8
_LOOSE = 1e4
"""A range this many times a variable's usual size is no help in finding it."""


def with_ranges(model: Model, present: Floats | None = None) -> Model:
    """`present` has the values that the variables have now, which tell their usual sizes."""
    layout = model.layout
    if not any(variable.is_open for variable, _ in layout.spans):
        return model
    widest = Search(-LARGEST_WHOLE, LARGEST_WHOLE)
    straight = model.with_layout(layout.with_searches([widest] * len(layout.spans)))
    program = linear_program_of(straight, maximises=False) or linear_program_of(straight, maximises=True)
    low, high = (each[: layout.length] for each in _implied(program or linear_constraints_of(straight)))
    sizes = np.zeros(layout.length) if present is None else np.abs(present)
    usual = float(np.median(sizes[sizes > 0])) if sizes.any() else 1.0
    searches = []
    for variable, span in straight.layout.spans:
        search = widest
        if variable.is_open:
            origin, step = map(float, variable.grid[:2]) if variable.grid else (0.0, 1.0)
            ends = origin + step * float(low[span].min()), origin + step * float(high[span].max())
            search = _search(variable, *ends, float(sizes[span].max()), usual, is_linear=program is not None)
        searches.append(search)
    return model.with_layout(layout.with_searches(searches))


def _search(
    variable: Variable, low: float, high: float, size: float, usual: float, *, is_linear: bool
) -> Search:
    if low > high:  # The constraints contradict each other, and so tell nothing.
        low, high = variable.bounds
    margin = _MARGIN * (high - low if high - low < math.inf else 0) or 1.0
    low, high = low - margin, high + margin
    if not (high - low == math.inf or high - low > _LOOSE * size > 0):
        return Search(max(low, -LARGEST_WHOLE), min(high, LARGEST_WHOLE))
    # A speck that a solver left in place of 0 is no measure of size.
    scale = size if size > 1e-12 * usual else usual
    if variable.grid is None and not is_linear:
        return Search(low, high, scale, stretches=True)
    reach = float(LARGEST_WHOLE)
    if not is_linear and high - low == math.inf:
        ends = [abs(end) for end in (low, high) if abs(end) < math.inf]
        reach = min(reach, max(WHOLE_REACH * (variable.step or 1), 1000 * max([size, *ends])))
    return Search(max(low, -reach), min(high, reach), scale)


def _implied(program: LinearProgram) -> tuple[Floats, Floats]:
    """Each row limits each of its columns, given the bounds of its others."""
    count = len(program.most)
    rows = np.append(program.rows, program.rows + count)
    columns = np.tile(program.columns, 2)
    entries = np.append(program.entries, -program.entries)
    most = np.append(program.most, -program.least)
    low, high = program.low.copy(), program.high.copy()
    rising = entries > 0
    for _ in range(_MOST_ROUNDS):
        least = entries * np.where(rising, low[columns], high[columns])
        endless = np.isinf(least)
        least[endless] = 0
        others = np.bincount(rows, least, 2 * count)[rows] - least
        room = np.where(np.bincount(rows, endless, 2 * count)[rows] > endless, np.inf, most[rows] - others)
        np.minimum.at(high, columns[rising], (room / entries)[rising])
        np.maximum.at(low, columns[~rising], (room / entries)[~rising])
        if (low > high + 1e-9 * np.abs(high)).any():
            return program.low, program.high
    return np.minimum(low, high), high


def present_values(layout: Layout) -> Floats | None:
    """Those that were typed with the variables, if they were."""
    if not all(variable.present.strip() for variable, _ in layout.groups):
        return None
    return np.array([value for variable, _ in layout.groups for value in variable.present_values()])
