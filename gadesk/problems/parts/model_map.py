"""A model of one variable as a curve, and one of two as a contour map, with its constraints' boundaries."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.maths import exps, logs
from gadesk.core.text import number, shorten
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.contours import HEIGHTS, contours, rimmed_dots
from gadesk.pictures.picture import Axis, Cells, Dots, Key, Line, Mark, Panel, Picture, Reading
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.variables import Variable

_MOST_NANOSECONDS = 5e7
_FINEST, _COARSEST = 360, 40
_MOST_DOTS = 2000
_DECADE = 2.302585092994046
"""The natural logarithm of 10."""


class _Ruler(NamedTuple):
    """How a variable's values lie along an axis."""

    variable: Variable
    title: str
    low: float
    high: float

    def positions(self, values: Floats) -> Floats:
        if self.variable.type == "choice":
            return self.variable.genes_near(values)
        return logs(values) / _DECADE if self.variable.scale == "log" else values

    def values(self, positions: Floats) -> Floats:
        variable = self.variable
        if variable.type == "choice":
            return variable.values(np.rint(positions).clip(*variable.gene_bounds[:2]))
        return variable.values(
            variable.genes_near(exps(_DECADE * positions) if variable.scale == "log" else positions)
        )

    def text(self, position: float) -> str:
        value = self.variable.shown_values(self.values(np.array([position], float)))[0]
        return value if isinstance(value, str) else number(value, 4)

    @property
    def axis(self) -> Axis:
        if self.variable.type != "choice" and self.variable.scale != "log":
            return Axis(self.low, self.high, self.title, whole=self.variable.is_whole)
        wholes = range(math.ceil(self.low - 1e-9), math.floor(self.high + 1e-9) + 1)
        places = wholes[:: len(wholes) // 12 + 1] if len(wholes) > 1 else (self.low, self.high)
        return Axis(self.low, self.high, self.title, ticks=[(place, self.text(place)) for place in places])


def _ruler(variable: Variable, title: str, best: float) -> _Ruler:
    """Without a bound, the view reaches past the solution, and changes in jumps as that moves."""
    low, high = variable.gene_bounds[:2] if variable.type in ("choice", "yes_no", "bits") else variable.bounds
    if variable.is_open:
        reach = math.ldexp(1, math.frexp(max(abs(best), 1e-9))[1] + 1) if abs(best) > 1e-6 else 1.0
        reach = max([reach, *(2 * abs(end) for end in (low, high) if math.isfinite(end))])
        low, high = max(low, -reach), min(high, reach)
    if variable.scale == "log":
        low, high = (logs([low, high]) / _DECADE).tolist()
    elif variable.gene_bounds[2]:
        half = (variable.step or 1) / 2
        low, high = low - half, high + half
    return _Ruler(variable, shorten(title, 40), *((low, high) if high > low else (low - 1, high + 1)))


class _Ground(NamedTuple):
    positions: Floats
    heights: Floats
    feasible: Array
    boundary: Array


class ModelMap:
    def __init__(self, model: Model, goal: str) -> None:
        self._model = model
        self._goal = shorten(goal, 40)
        self._variables = [each for each, _ in model.layout.spans for _ in range(each.size)]
        self._ground = lru_cache(2)(self._survey)
        self._colours = lru_cache(2)(self._paint)

    @staticmethod
    def suits(model: Model) -> bool:
        is_plain = all(each.type not in ("order", "pick", "shares") for each, _ in model.layout.spans)
        return is_plain and model.layout.length <= 2 and len(model.objectives) == 1

    def _survey(self, rulers: tuple[_Ruler, ...]) -> _Ground:
        side = min(max(int(math.sqrt(_MOST_NANOSECONDS / self._model.effort)), _COARSEST), _FINEST)
        side *= 3 if len(rulers) == 1 else 1
        lines = [each.low + (each.high - each.low) * (np.arange(side) + 0.5) / side for each in rulers]
        grids = np.meshgrid(*(ruler.values(line) for ruler, line in zip(rulers, lines, strict=True)))
        shape: tuple[int, ...] = grids[0].shape
        scores = self._model.evaluate_values(np.stack([grid.ravel() for grid in grids], axis=1))
        heights = np.where(np.isfinite(scores.objectives), scores.objectives, np.nan).reshape(shape)
        feasible: Array = np.ones(shape, bool)
        boundary: Array = np.zeros(shape, bool)
        if scores.constraints is not None and scores.allowances is not None:
            count = self._model.constraints.inequalities
            met = np.asarray((scores.constraints[:, :count] <= scores.allowances[:, :count]).all(axis=1))
            feasible = met.reshape(shape)
            # An equality has no area, so it is drawn where its two sides change places.
            for sides in (feasible, *(scores.constraints[:, count:].T > 0).reshape(-1, *shape)):
                for axis in range(len(shape)):
                    boundary |= np.diff(sides, axis=axis, prepend=sides.take([0], axis))
                    boundary |= np.diff(sides, axis=axis, append=sides.take([-1], axis))
        return _Ground(lines[0], heights, feasible, boundary)

    def _paint(self, rulers: tuple[_Ruler, ...]) -> Cells:
        _, heights, feasible, boundary = self._ground(rulers)
        # Where nothing is feasible, the whole landscape says more than a blank would.
        colours = contours(np.where(feasible | ~feasible.any(), heights, np.nan))
        colours = either(boundary, Colour.FAULT, colours)
        across, up = rulers
        return Cells(colours, (across.low, across.high), (up.low, up.high))

    def picture(self, scene: Scene, present: Floats | None, caption: str) -> Picture:
        layout = self._model.layout
        chosen = layout.inputs(scene.genome[None]).T
        rulers = tuple(map(_ruler, self._variables, layout.titles(), chosen[0].tolist()))
        ground = self._ground(rulers)

        def points(values: Floats) -> Floats:
            columns = [ruler.positions(own) for ruler, own in zip(rulers, values.T, strict=True)]
            if len(columns) == 1:
                columns.append(self._model.evaluate_values(values).objectives)
            found = np.stack(columns, axis=1)
            return np.asarray(found[np.isfinite(found).all(axis=1)].clip(-1e150, 1e150))

        def read(*pointer: float) -> Reading:
            pairs = list(zip(rulers, pointer, strict=False))
            values = np.array([[ruler.values(np.array([at]))[0] for ruler, at in pairs]])
            scores = self._model.evaluate_values(values)
            where = ", ".join(f"{ruler.title} = {ruler.text(at)}" for ruler, at in pairs)
            flaw = " (infeasible)" if self._model.misses(scores).any() else ""
            return Reading(f"{where}: {self._goal} is {number(float(scores.objectives[0]))}{flaw}")

        legend = [Key("this solution", scene.colour, "dot"), Key("population", Colour.POPULATION, "dot")]
        marks: list[Mark]
        if len(rulers) == 2:
            marks, up = [self._colours(rulers)], rulers[1].axis
            legend += [
                *HEIGHTS,
                *([Key("constraint", Colour.FAULT, "line")] if ground.boundary.any() else []),
            ]
            caption += " Infeasible ground is blank." if 0 < ground.feasible.mean() < 1 else ""
        else:
            marks, up = self._curve(ground)
            legend += [] if ground.feasible.all() else [Key("infeasible", Colour.FAULT, "line")]
        marks += rimmed_dots(points(layout.inputs(scene.population[:_MOST_DOTS]).T), Colour.POPULATION, 6)
        if present is not None:
            x, y = points(present[None]).T
            marks.append(Dots(x, y, Colour.GOAL, 15, hollow=True))
            legend.append(Key("present design", Colour.GOAL, "ring"))
        marks += rimmed_dots(points(chosen), scene.colour, 11)
        across = rulers[0].axis
        # Variables with different ranges seldom share a unit, so theirs are not proportions to keep.
        square = len(rulers) == 2 and math.isclose(across.end - across.start, up.end - up.start)
        return Picture([Panel(marks, across, up, square=square, read=read)], caption.strip(), legend)

    def _curve(self, ground: _Ground) -> tuple[list[Mark], Axis]:
        positions, heights, feasible, boundary = ground
        heights = heights.clip(-1e150, 1e150)
        known = heights[np.isfinite(heights)]
        low, high = (float(known.min()), float(known.max())) if len(known) else (0.0, 1.0)
        marks: list[Mark] = [
            Line(positions, np.where(feasible | boundary, heights, np.nan), Colour.MUTED),
            Line(positions, np.where(feasible, np.nan, heights), Colour.FAULT, dashed=True),
        ]
        for place in positions[boundary][::2][:50].tolist():
            marks.append(Line([place, place], [low, high], Colour.FAULT, 1))
        return marks, Axis.around(low, high, self._goal)
