"""A function of two variables as a contour map, and as a surface that is turned by dragging."""

import math
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Bytes, Floats
from gadesk.core.jit import kernel
from gadesk.core.text import number
from gadesk.pictures.colours import Colour, Scale, shade
from gadesk.pictures.contours import contours, rimmed_dots
from gadesk.pictures.picture import (
    Axis,
    Cells,
    Gesture,
    Labels,
    Line,
    Mark,
    Panel,
    Reaction,
    Reading,
    round_step,
    segments,
)

_SAMPLES = 400
_WIDTH, _HEIGHT = 720, 560
_REACH = 1.5
_RELIEF = 0.9
_BOTTOM, _TOP = -1.05, 1.6

_Projection = Callable[[Floats, Floats, Floats | float], Floats]


class Angles(NamedTuple):
    turn: float = 0.6
    tilt: float = 0.55
    held_at: tuple[float, float] = (0, 0)


@kernel
def _cast(heights: Floats, colours: Bytes, turn: float, tilt: float, image: Bytes) -> None:
    """Each column of the image walks over the ground from front to back and paints what rises into view."""
    last = len(heights) - 1
    rows = len(image)
    cosine = math.cos(turn)
    sine = math.sin(turn)
    flat = math.sin(tilt)
    upright = math.cos(tilt)
    for column in range(image.shape[1]):
        across = _REACH * (2 * (column + 0.5) / image.shape[1] - 1)
        horizon = -1
        for step in range(3 * rows):
            depth = _REACH * (2 * step / (3 * rows) - 1)
            x, y = across * cosine + depth * sine, depth * cosine - across * sine
            if abs(x) > 1 or abs(y) > 1:
                continue
            north, east = int((y + 1) / 2 * last + 0.5), int((x + 1) / 2 * last + 0.5)
            ground = depth * flat
            row = int((ground + _RELIEF * heights[north, east] * upright - _BOTTOM) / (_TOP - _BOTTOM) * rows)
            colour = colours[north, east]
            if horizon < 0:  # The side of the block that the surface stands on.
                horizon = max(0, int((ground - _BOTTOM) / (_TOP - _BOTTOM) * rows))
                colour = Colour.FAINT.value
            for painted in range(horizon, min(row, rows)):
                image[painted, column] = colour
            horizon = max(horizon, row)


class Landscape:
    def __init__(self, value: Callable[[Floats], Floats], low: float, high: float) -> None:
        self._value = value
        self._low = low
        self._high = high
        line = np.linspace(low, high, _SAMPLES)
        values = value(np.stack(np.meshgrid(line, line), axis=2).reshape(-1, 2)).reshape(_SAMPLES, -1)
        self._least = values.min()
        self._span = np.ptp(values) or 1
        self._heights = (values - self._least) / self._span

        self._map = contours(values)

        north, east = np.gradient(self._heights * _RELIEF, 2 / _SAMPLES)
        light = (0.6 + 0.55 * east + 0.55 * north) / np.sqrt(1 + east**2 + north**2)
        self._lit = shade(Scale.GENE, 0.5 + 0.3 * self._heights - 0.5 * light)
        self._image = lru_cache(1)(self._render)

    def contour_map(self, population: Floats, chosen: Floats, colour: int) -> Panel:
        extent = (self._low, self._high)
        marks = [Cells(self._map, extent, extent), *_crowd(population, chosen[None], colour)]

        def read(x: float, y: float) -> Reading:
            return Reading(
                f"f({number(x, 4)}, {number(y, 4)}) = {number(self._value(np.array([[x, y]]))[0])}"
            )

        return Panel(marks, Axis(*extent, "x1"), Axis(*extent, "x2"), square=True, read=read)

    def surface(self, population: Floats, chosen: Floats, colour: int, angles: Angles) -> Panel:
        def project(x: Floats, y: Floats, height: Floats | float) -> Floats:
            cosine, sine = math.cos(angles.turn), math.sin(angles.turn)
            up = (x * sine + y * cosine) * math.sin(angles.tilt) + _RELIEF * height * math.cos(angles.tilt)
            return np.stack([x * cosine - y * sine, up], axis=1)

        def on_surface(points: Floats) -> Floats:
            x, y = 2 * (points.T - self._low) / (self._high - self._low) - 1
            return project(x, y, (self._value(points) - self._least) / self._span)

        def react(gesture: Gesture) -> Reaction:
            turn, tilt, (x, y) = angles
            if gesture.kind == "drag":
                turn = turn + gesture.x - x
                tilt = min(max(tilt - (gesture.y - y), 0.1), 0.85)
            return Reaction(Angles(turn, tilt, (gesture.x, gesture.y)))

        marks = [
            Cells(self._image(angles.turn, angles.tilt), (-_REACH, _REACH), (_BOTTOM, _TOP)),
            *self._axes(project, angles.turn),
            *_crowd(on_surface(population), on_surface(chosen[None]), colour),
        ]
        return Panel(marks, Axis(-_REACH - 0.6, _REACH + 0.3), Axis(_BOTTOM - 0.3, _TOP), react=react)

    def _axes(self, project: _Projection, turn: float) -> Iterator[Mark]:
        """The variables run along the two front edges, and the height up from the leftmost corner."""
        front_y, front_x = (-math.copysign(1, share) for share in (math.cos(turn), math.sin(turn)))
        texts, shares = _ticks(self._low, self._high)
        along = np.array([-1, 1, 0, *(2 * shares - 1)])
        edges = {
            "x1": [project(along, np.full_like(along, front_y * out), 0) for out in (1, 1.06, 1.4)],
            "x2": [project(np.full_like(along, front_x * out), along, 0) for out in (1, 1.06, 1.4)],
        }
        for name, (edge, tips, beyond) in edges.items():
            yield from _axis(name, texts, edge, tips, beyond[2] - (0, 0.15))

        texts, shares = _ticks(self._least, self._least + self._span)
        heights = np.array([0, 1, 0.5, *shares])
        corner_x, corner_y = np.full_like(heights, front_y), np.full_like(heights, -front_x)
        edge = project(corner_x, corner_y, heights)
        yield from _axis("f(x)", texts, edge, edge - (0.05, 0), edge[1] + (0, 0.25))

    def _render(self, turn: float, tilt: float) -> Bytes:
        image = np.full((_HEIGHT, _WIDTH), Colour.PAPER, np.uint8)
        _cast(self._heights, self._lit, float(turn), float(tilt), image)
        return image


def _ticks(low: float, high: float) -> tuple[list[str], Floats]:
    """A few round numbers, and how far along the range each lies."""
    step = round_step((high - low) / 5)
    values = step * np.arange(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [number(value) for value in values.tolist()], (values - low) / (high - low)


def _axis(name: str, texts: list[str], edge: Floats, tips: Floats, named_at: Floats) -> Iterator[Mark]:
    """The rows of `edge` are its two ends, its middle and then its ticks, which reach to `tips`."""
    right, up = (tips[0] - edge[0]) / np.hypot(*(tips[0] - edge[0]))
    yield segments(np.vstack([edge[0], edge[3:]]), np.vstack([edge[1], tips[3:]]), Colour.MUTED, 1)
    x, y = np.vstack([named_at, tips[3:]]).T
    colours = np.array([Colour.INK] + [Colour.MUTED] * len(texts), np.uint8)
    yield Labels(x, y, [name, *texts], colours, (0.5 - 0.6 * right, 0 if up < 0 else 0.5))


def _crowd(population: Floats, chosen: Floats, colour: int) -> list[Mark]:
    return [*rimmed_dots(population, Colour.POPULATION, 6), *rimmed_dots(chosen, colour, 11)]


def curve(
    value: Callable[[Floats], Floats], span: Floats, population: Floats, chosen: Floats, colour: int
) -> Panel:
    """A function of one variable, at the points of `span`."""
    heights = value(span[:, None])
    points = (np.stack([each[:, 0], value(each)], axis=1) for each in (population, chosen[None]))
    marks = [Line(span, heights, Colour.MUTED), *_crowd(next(points), next(points), colour)]

    def read(x: float, _: float) -> Reading:
        return Reading(f"f({number(x, 4)}) = {number(value(np.array([[x]]))[0])}")

    x, y = Axis.around(span[0], span[-1], "x"), Axis.around(heights.min(), heights.max(), "f(x)")
    return Panel(marks, x, y, read=read)
