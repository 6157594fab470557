"""A picture with the user's own choice of labels, ranges and logarithmic axes."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gadesk.core.arrays import Floats, Integers
from gadesk.pictures.picture import (
    Axis,
    Boxes,
    Cells,
    Dots,
    Labels,
    Line,
    Mark,
    Panel,
    Picture,
    Polygons,
    Rule,
    Series,
    floored_powers,
    powers_of_ten,
)
from gadesk.pictures.plotted import data_of

Side = Literal["x", "y"]
_SIDES: tuple[Side, Side] = ("x", "y")
_MOST_POINTS = 2000
_FURTHEST = 100
"""A logarithmic axis has room for values that are this many times the end of the plain one."""
_LEFT_OUT = "Values of 0 or less have no place on a logarithmic axis."


class AxisShape(NamedTuple):
    """What is left empty stays as the picture has it."""

    label: str = ""
    start: float | None = None
    end: float | None = None
    logarithmic: bool = False


def usual_shape(axis: Axis) -> AxisShape:
    return AxisShape(logarithmic=axis.spans_magnitudes)


def shapeable_axes(picture: Picture) -> dict[str, tuple[Side, Axis]]:
    """By name, the axes of numbers in plots. Maps and grids of cells keep their own."""
    return {
        axis.name: (side, axis)
        for panel in picture.panels
        if _is_plot(panel)
        for side, axis in zip(_SIDES, (panel.x, panel.y), strict=True)
        if axis.name and axis.ticks is None and not axis.logarithmic and axis.start < axis.end
    }


def _is_plot(panel: Panel) -> bool:
    return not (panel.square or panel.react or any(isinstance(mark, Cells) for mark in panel.marks))


def shaped(picture: Picture, shapes: Mapping[str, AxisShape]) -> Picture:
    if not shapes and not any(each.y.spans_magnitudes or each.x.spans_magnitudes for each in picture.panels):
        return picture
    panels, loses_values = list(picture.panels), False
    lost_rules = set[int]()
    for name, (side, axis) in shapeable_axes(picture).items():
        shape = shapes.get(name, usual_shape(axis))
        # Panels above each other show only the lowest one's axis.
        places = [
            place
            for place, panel in enumerate(panels)
            if _is_plot(panel) and getattr(panel, side) in (axis, replace(axis, name=None))
        ]
        values = np.empty(0)
        if shape.logarithmic:
            values = np.concatenate([values, *(each for at in places for each in _values(panels[at], side))])
            loses_values |= side == "y" and bool((values <= 0).any())
        new = _axis(axis, shape, values)
        for place in places:
            panel = _logarithmic(panels[place], side) if shape.logarithmic else panels[place]
            lost_rules |= {mark.colour for mark in panel.marks if isinstance(mark, Rule) and _is_lost(mark)}
            own = new if getattr(panel, side).name else replace(new, name=None)
            panels[place] = replace(panel, x=own) if side == "x" else replace(panel, y=own)
    caption = f"{picture.caption} {_LEFT_OUT}".strip() if loses_values else picture.caption
    legend = [key for key in picture.legend if not (key.shape == "dashes" and key.colour in lost_rules)]
    return replace(picture, panels=panels, caption=caption, legend=legend, data=partial(data_of, picture))


def _is_lost(rule: Rule) -> bool:
    """Such as an optimum of 0 on a logarithmic axis."""
    return bool(np.size(rule.at)) and not np.isfinite(rule.at).any()


def _axis(axis: Axis, shape: AxisShape, values: Floats) -> Axis:
    start, end, low, high = axis.start, axis.end, shape.start, shape.end
    if shape.logarithmic:
        positive = values[(values > 0) & (values <= _FURTHEST * axis.end)]
        ends = (math.log10(positive.min()), math.log10(positive.max())) if len(positive) else (0, 1)
        around = Axis.around(*ends)
        start, end = around.start, around.end
        low, high = (math.log10(each) if each is not None and each > 0 else None for each in (low, high))
    span = end - start
    start, end = start if low is None else low, end if high is None else high
    if start >= end:  # The end that the user has set holds, and the other gives way.
        start, end = (start, start + span) if low is not None else (end - span, end)
    return Axis(start, end, shape.label or axis.name, axis.whole, logarithmic=shape.logarithmic)


def _values(panel: Panel, side: Side) -> Iterator[Floats]:
    for mark in panel.marks:
        match mark:
            case Series():
                places = _spread_places(len(mark.values))
                yield places.astype(float) if side == "x" else mark.values[places]
                if side == "y" and mark.fill_to is not None:
                    yield mark.fill_to[places]
            case Line() | Dots():
                yield np.ravel(np.asarray(getattr(mark, side), float))
            case Polygons():
                yield from (np.asarray(each)[:, _SIDES.index(side)] for each in mark.shapes)


def _spread_places(count: int) -> Integers:
    """Every one of the first places, and then ever fewer."""
    if count <= _MOST_POINTS:
        return np.arange(count)
    return np.unique(np.geomspace(1, count, _MOST_POINTS).round().astype(np.int64)) - 1


def _logarithmic(panel: Panel, side: Side) -> Panel:
    read = panel.read

    def plain(position: float) -> float:
        return float(10 ** min(position, 300))

    marks = [_placed(mark, side) for mark in panel.marks]
    if read is None:
        return replace(panel, marks=marks)
    if side == "x":
        return replace(panel, marks=marks, read=lambda x, y: read(plain(x), y))
    return replace(panel, marks=marks, read=lambda x, y: read(x, plain(y)))


def _placed(mark: Mark, side: Side) -> Mark:
    match mark:
        case Series() if side == "y":
            return replace(mark, logarithmic=True)
        case Series():
            return _placed(_as_points(mark), side)
        case Line() | Dots() | Labels():
            return _with(mark, powers_of_ten, side)
        case Rule() if mark.axis == side:
            return _with(mark, powers_of_ten, "at")
        case Boxes():
            return _with(mark, floored_powers, *(("left", "right") if side == "x" else ("bottom", "top")))
        case Polygons():
            moves = np.array(_SIDES) == side
            return replace(mark, shapes=[np.where(moves, floored_powers(each), each) for each in mark.shapes])
    return mark


def _with(mark: Mark, place: Callable[[ArrayLike], Floats], *names: str) -> Mark:
    return replace(mark, **{name: place(getattr(mark, name)) for name in names})  # type: ignore[arg-type]


def _as_points(series: Series) -> Line | Polygons:
    places = _spread_places(len(series.values))[1:]
    placed = series.placing
    heights = placed(series.values[places])
    if series.fill_to is None:
        return Line(places, heights, series.colour, series.width)
    corners = np.stack(
        [np.append(places, places[::-1]), np.append(heights, placed(series.fill_to[places])[::-1])], 1
    )
    outline = corners[np.isfinite(corners[:, 1])].astype(float)
    return Polygons([outline] if len(outline) else [], series.colour)
