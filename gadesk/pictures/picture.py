"""Pictures as plain data. Problems and views compose marks, and one canvas paints them all.

Positions are in a panel's own units. Widths and sizes are in pixels at the normal text size.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gadesk.core.arrays import Array, Bytes, Floats
from gadesk.core.sheets import Sheet
from gadesk.pictures.colours import Colour, Paint


@dataclass(frozen=True)
class Line:
    """Points joined in order. A NaN leaves a gap."""

    x: ArrayLike
    y: ArrayLike
    colour: int
    width: float = 1.5
    dashed: bool = False


@dataclass(frozen=True)
class Series:
    """A value at x = 0, 1, 2 and so on. However long it is, only about a point a pixel is looked at."""

    values: Floats
    colour: int
    width: float = 1.5
    fill_to: Floats | None = None
    """Makes it a band between two series."""
    faulty: Floats | None = None
    """Where this is not zero, the line takes the colour of faults."""
    logarithmic: bool = False
    """Whether it lies on a logarithmic axis, where only values above 0 have a place."""

    @property
    def placing(self) -> Callable[[ArrayLike], Floats]:
        """From values to heights on the axis."""
        if not self.logarithmic:
            return np.asarray
        return powers_of_ten if self.fill_to is None else floored_powers


@dataclass(frozen=True)
class Rule:
    """Dashed lines across the whole panel, at these values of one axis."""

    axis: Literal["x", "y"]
    at: ArrayLike
    colour: int


@dataclass(frozen=True)
class Dots:
    x: ArrayLike
    y: ArrayLike
    colour: Paint
    size: float = 6
    hollow: bool = False
    room: tuple[float, float] = (np.inf, np.inf)
    """The width and height that a dot may take. It is drawn smaller if need be."""


@dataclass(frozen=True)
class Boxes:
    left: ArrayLike
    bottom: ArrayLike
    right: ArrayLike
    top: ArrayLike
    colour: Paint | None
    outline: int | None = None


@dataclass(frozen=True)
class Polygons:
    """Each shape is an array of (x, y) corners. Later shapes cover earlier ones."""

    shapes: Sequence[Floats] | Floats
    colour: Paint | None
    outline: int | None = None
    width: float = 1
    opacity: float = 1


@dataclass(frozen=True)
class Cells:
    """A grid of colours over a rectangle. Row 0 lies at `y[0]` and column 0 at `x[0]`."""

    colours: Bytes
    x: tuple[float, float]
    y: tuple[float, float]
    ruled: bool = False


@dataclass(frozen=True)
class Labels:
    """Texts. One that would cover an earlier one, or pass its `room`, is left out."""

    x: ArrayLike
    y: ArrayLike
    texts: Sequence[str]
    colour: Paint = Colour.INK
    anchor: tuple[ArrayLike, ArrayLike] = (0.5, 0.5)
    """The point of the text that lies at (x, y), as shares of its width and height from the top left."""
    room: tuple[ArrayLike, ArrayLike] | None = None
    """The width and height that each text may take."""
    on: Paint | None = None
    """The colour behind each text. If given, the text is black or white, whichever reads better."""


Mark = Line | Series | Rule | Dots | Boxes | Polygons | Cells | Labels


class Reading(NamedTuple):
    """What lies under the pointer. A click selects `individual` in every view."""

    text: str
    individual: int | None = None
    generation: int | None = None
    """Where that individual lives, if not in the generation on show."""
    genome: Array | None = None
    """A solution that is no individual, such as one in an archive. A click shows it in this view only."""


class Gesture(NamedTuple):
    """The left button on a panel. A press and release in one place is a click; otherwise it is a drop."""

    kind: Literal["press", "drag", "drop", "click"]
    x: float
    y: float


class Reaction(NamedTuple):
    state: Any = None
    """Comes back in the next scene."""
    settings: Mapping[str, Any] | None = None
    """Changes to the problem."""
    template: str | None = None
    """Another schema to study."""


@dataclass(frozen=True)
class Axis:
    """The range shown, from left or bottom. An axis without a name is not drawn."""

    start: float
    end: float
    name: str | None = None
    whole: bool = False
    ticks: Sequence[tuple[float, str]] | None = None
    logarithmic: bool = False
    """Whether positions on it, `start` and `end` too, are powers of ten."""
    spans_magnitudes: bool = False
    """Whether the canvas makes it logarithmic, unless the user says otherwise."""

    @staticmethod
    def around(low: float, high: float, name: str | None = None, *, whole: bool = False) -> "Axis":
        """An axis with a margin on both sides of the data."""
        margin = 0.05 * (high - low) or 0.05 * abs(high) or 1
        return Axis(low - margin, high + margin, name, whole)


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Mark]
    x: Axis
    y: Axis
    cell: tuple[int, int] = (0, 0)
    """Row and column in the picture's grid."""
    stretch: tuple[int, int] = (1, 1)
    """Its share of the picture's height and width."""
    square: bool = False
    """Whether a unit is equally long on both axes. If those are drawn, they keep their ranges."""
    read: Callable[[float, float], Reading | None] | None = None
    react: Callable[[Gesture], Reaction | None] | None = None
    """A press that gets no reaction pans the panel."""


class Key(NamedTuple):
    """An entry of the legend."""

    text: str
    colour: int
    shape: Literal["line", "dashes", "dot", "ring", "box"] = "box"


@dataclass(frozen=True)
class Picture:
    panels: Sequence[Panel] = ()
    caption: str = ""
    legend: Sequence[Key] = ()
    waiting: bool = False
    """Whether the caption only says what will appear."""
    data: Callable[[], Sheet] | None = None
    """Its numbers as a table, where the marks would not tell them well."""
    steps: int = 0
    """If it shows a process that can be played, how many steps that has. The scene's `state` is then the
    step to show, or None for the end."""
    unfinished: bool = False
    """Whether it stands in for one that is still being drawn, so that it should soon be asked for again."""
    advice: str = ""
    """What can be done with the mouse. It follows the caption on the screen, and is left out of exports."""
    headline: str = ""
    """Takes the place of the solution's score, while the problem is not as it was when that was scored."""


def round_step(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least * (1 - 1e-9))


def powers_of_ten(values: ArrayLike) -> Floats:
    """Positions on a logarithmic axis."""
    return np.asarray(np.log10(np.where(np.greater(values, 0), values, np.nan)))


def floored_powers(values: ArrayLike) -> Floats:
    """The same for the edge of an area, which runs out of the plot where it reaches 0."""
    return powers_of_ten(np.maximum(values, 1e-300))


def nearest(x: ArrayLike, y: ArrayLike, pointer: Sequence[float], across: Axis, up: Axis) -> int | None:
    """The point that the pointer is on, if it is near any."""
    distances = np.hypot(
        (np.asarray(x) - pointer[0]) / (across.end - across.start),
        (np.asarray(y) - pointer[1]) / (up.end - up.start),
    )
    close = np.flatnonzero(distances < 0.04)
    return int(close[distances[close].argmin()]) if len(close) else None


def segments(starts: Floats, ends: Floats, colour: int, width: float = 1.5) -> Line:
    """Separate straight lines between two arrays of (x, y) points."""
    points = np.stack([starts, ends, np.full(np.shape(starts), np.nan)], axis=1).reshape(-1, 2)
    return Line(points[:, 0], points[:, 1], colour, width)
