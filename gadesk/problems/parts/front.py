"""Drawing a Pareto front: as points for two objectives, and in parallel coordinates for more."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.text import counted, number, shorten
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
    nearest,
)
from gadesk.pictures.scene import Front, Scene

_MOST_LINES = 150
_MOST_LISTED = 4


def front_picture(
    goals: Sequence[Goal], scene: Scene, own: Floats, present: Floats | None = None, *, lists_own: bool = True
) -> Picture:
    """`own` and `present` are the objectives of the solution on show and of the user's present design."""
    front = scene.front or _front_of_population(goals, scene)
    values = front.scores[:, OBJECTIVE : OBJECTIVE + len(goals)]
    shown = np.vstack([values, own, *([] if present is None else [present])])
    shown = shown[np.isfinite(shown).all(axis=1)]
    low, high = (shown.min(axis=0), shown.max(axis=0)) if len(shown) else (0 * own, 0 * own)
    ends = np.nan_to_num([low, high])

    shape: Literal["dot", "line"] = "dot" if len(goals) == 2 else "line"
    legend = [Key("front", Colour.POPULATION, shape), Key("this solution", scene.colour, shape)]
    if len(goals) == 2:
        panel = _points(goals, scene, front, ends, own, present)
        legend.append(Key("population", Colour.MUTED, "dot"))
    else:
        panel = _lines(goals, scene, front, ends, own, present)
    if present is not None:
        legend.append(Key("present design", Colour.GOAL, "ring" if len(goals) == 2 else "line"))

    if not len(values):
        caption = "There is no front until a solution is feasible."
    elif len(goals) > 2 and len(values) > _MOST_LINES:
        caption = f"{_MOST_LINES} of the {len(values):,} on the front are drawn."
    else:
        caption = f"The front has {counted(len(values), 'solution')}."
    if lists_own and len(goals) <= _MOST_LISTED:
        caption = f"At ({', '.join(number(value, 4) for value in own)}). {caption}"
    return Picture([panel], caption, legend, advice="Click any of them." if len(values) else "")


def _front_of_population(goals: Sequence[Goal], scene: Scene) -> Front:
    rows = on_front(scene.scores, signs_of(goals))
    return Front(scene.population[rows], scene.scores[rows], lambda member: scene.read(int(rows[member])))


def _points(
    goals: Sequence[Goal], scene: Scene, front: Front, ends: Floats, own: Floats, present: Floats | None
) -> Panel:
    feasible = np.flatnonzero(scene.scores[:, VIOLATION] == 0)
    members = front.scores[:, OBJECTIVE : OBJECTIVE + 2]
    living = scene.scores[feasible, OBJECTIVE : OBJECTIVE + 2]
    marks: list[Mark] = [
        Dots(living[:, 0], living[:, 1], Colour.MUTED, 3),
        Dots(members[:, 0], members[:, 1], Colour.POPULATION, 6 if len(members) <= 100 else 4),
    ]
    if present is not None:
        marks.append(Dots(present[0], present[1], Colour.GOAL, 13, hollow=True))
    marks.append(Dots(own[0], own[1], scene.colour, 11))
    x, y = (Axis.around(ends[0, index], ends[1, index], goals[index].name) for index in range(2))

    def read(*pointer: float) -> Reading | None:
        points = np.vstack([members, living])
        index = nearest(points[:, 0], points[:, 1], pointer, x, y)
        if index is None:
            return None
        return front.read(index) if index < len(members) else scene.read(int(feasible[index - len(members)]))

    return Panel(marks, x, y, read=read)


def _end_label(value: float, span: float) -> str:
    """It is short, since a label that would run into its neighbour is not drawn."""
    if abs(value) < 1e-4 * span:
        return "0"
    return number(value, 3) if abs(value) < 1e5 else f"{value:.3g}".replace("e+0", "e").replace("e+", "e")


def _lines(
    goals: Sequence[Goal], scene: Scene, front: Front, ends: Floats, own: Floats, present: Floats | None
) -> Panel:
    low, high = ends
    axes = np.arange(len(goals), dtype=float)
    span = np.where(high > low, high - low, 1)
    # The members are sorted by the first objective, so the first few would all be from one end.
    count = len(front.scores)
    rows = np.linspace(0, count - 1, min(count, _MOST_LINES)).round().astype(int)
    heights = (front.scores[rows, OBJECTIVE : OBJECTIVE + len(goals)] - low) / span
    lines = np.pad(heights, ((0, 0), (0, 1)), constant_values=np.nan).ravel()
    marks: list[Mark] = [
        Line(np.repeat(axes, 3), np.tile([0, 1, np.nan], len(axes)), Colour.MUTED, 1),
        Line(np.tile(np.append(axes, 0), len(rows)), lines, Colour.POPULATION, 0.6),
    ]
    if present is not None:
        marks.append(Line(axes, (present - low) / span, Colour.GOAL, 2))
    marks.append(Line(axes, (own - low) / span, scene.colour, 3))
    for height, values in ((-0.07, low), (1.07, high)):
        texts = [_end_label(*each) for each in zip(values, high - low, strict=True)]
        marks.append(Labels(axes, height, texts, Colour.MUTED))

    def read(at: float, height: float) -> Reading | None:
        misses = np.abs([np.interp(at, axes, line) - height for line in heights])
        return front.read(int(rows[misses.argmin()])) if len(misses) and misses.min() < 0.05 else None

    names = [(place, shorten(goal.name, 60 // len(goals))) for place, goal in enumerate(goals)]
    margin = 0.05 * (len(goals) + 2)
    return Panel(marks, Axis(-margin, axes[-1] + margin, "", ticks=names), Axis(-0.14, 1.14), read=read)
