"""Drawing a Pareto front: as points for two objectives, and in parallel coordinates for more."""

from collections.abc import Sequence

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.text import number, shorten
from gadesk.evaluation.fronts import on_front
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION
from gadesk.evaluation.task import Goal, signs_of
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import (
    Axis,
    Dots,
    Key,
    Labels,
    Line,
    Mark,
    Panel,
    Picture,
    Reading,
    Rule,
    nearest,
)
from gadesk.pictures.scene import Scene

_MOST_LINES = 150


def front_picture(goals: Sequence[Goal], scene: Scene, own: Floats, present: Floats | None = None) -> Picture:
    """`own` and `present` are the objectives of the solution on show and of the user's present design."""
    values = scene.scores[:, OBJECTIVE : OBJECTIVE + len(goals)]
    front = on_front(scene.scores, signs_of(goals))
    shown = np.vstack([values[front], own, *([] if present is None else [present])])
    shown = shown[np.isfinite(shown).all(axis=1)]
    low, high = (shown.min(axis=0), shown.max(axis=0)) if len(shown) else (0 * own, 0 * own)
    low, high = np.nan_to_num(low), np.nan_to_num(high)
    legend = [Key("front", Colour.POPULATION, "dot"), Key("this solution", scene.colour, "dot")]
    if present is not None:
        legend.append(Key("present design", Colour.GOAL, "ring"))
    caption = (
        f"At ({', '.join(number(value, 4) for value in own)}). Click any of the {len(front):,} on the front."
    )
    marks: list[Mark]
    if len(own) == 2:
        feasible = np.flatnonzero(scene.scores[:, VIOLATION] == 0)
        marks = [
            Dots(values[rows, 0], values[rows, 1], paint, size)
            for rows, paint, size in ((feasible, Colour.MUTED, 3), (front, Colour.POPULATION, 6))
        ]
        marks += [] if present is None else [Dots(present[0], present[1], Colour.GOAL, 13, hollow=True)]
        x, y = (Axis.around(low[index], high[index], goals[index].name) for index in range(2))

        def read_point(*pointer: float) -> Reading | None:
            index = nearest(values[feasible, 0], values[feasible, 1], pointer, x, y)
            return None if index is None else scene.read(int(feasible[index]))

        return Picture(
            [Panel([*marks, Dots(own[0], own[1], scene.colour, 11)], x, y, read=read_point)], caption, legend
        )

    axes = np.arange(len(own), dtype=float)
    span = np.where(high > low, high - low, 1)
    front = front[:_MOST_LINES]
    heights = (values[front] - low) / span
    lines = np.pad(heights, ((0, 0), (0, 1)), constant_values=np.nan).ravel()
    marks = [
        Rule("x", axes, Colour.MUTED),
        Line(np.tile(np.append(axes, 0), len(front)), lines, Colour.POPULATION, 0.6),
    ]
    marks += [] if present is None else [Line(axes, (present - low) / span, Colour.GOAL, 2)]
    marks += [Line(axes, (own - low) / span, scene.colour, 3)]
    marks += [
        Labels(axes, at, [number(each, 3) for each in ends], Colour.MUTED)
        for at, ends in ((-0.07, low), (1.07, high))
    ]

    def read_line(at: float, height: float) -> Reading | None:
        misses = np.abs([np.interp(at, axes, line) - height for line in heights])
        return scene.read(int(front[misses.argmin()])) if len(misses) and misses.min() < 0.05 else None

    names = [(place, shorten(goal.name, 60 // len(own))) for place, goal in enumerate(goals)]
    panel = Panel(marks, Axis(-0.25, axes[-1] + 0.25, "", ticks=names), Axis(-0.14, 1.14), read=read_line)
    return Picture([panel], caption, legend)
