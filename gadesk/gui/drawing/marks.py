"""Paints marks with QPainter.

Everything is mapped to pixels before Qt sees it. That bounds a frame's cost by the size of the panel, and
keeps exports right: Qt writes only six digits of a coordinate into an SVG file.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import assert_never

import numpy as np
from numpy.typing import ArrayLike
from pyqtgraph.functions import arrayToQPath, create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPaintEngine, QPainter, QPen, QPolygonF

from gadesk.core.arrays import Array, Floats
from gadesk.gui.drawing.theme import Theme
from gadesk.pictures.colours import Colour, Paint
from gadesk.pictures.picture import (
    Boxes,
    Cells,
    Dots,
    Labels,
    Line,
    Mark,
    Polygons,
    Rule,
    Series,
)

_FAR = 1e5
_MOST_LABELS, _MOST_BOXES = 400, 20_000
# Qt holds the GIL while it draws, so each call is kept short enough for the window to go on beside it.
_AT_ONCE, _MICROSECONDS_AT_ONCE, _PATH_POINTS = 1000, 1000, 64
_MICROSECONDS_A_PIXEL, _HEAVY_MICROSECONDS = 0.04, 20_000
_ANTIALIASING = QPainter.RenderHint.Antialiasing


@dataclass(frozen=True)
class Span:
    """Maps one axis onto `pixels`, with `start` at pixel 0."""

    start: float
    end: float
    pixels: float

    def __call__(self, values: ArrayLike) -> Floats:
        pixels: Floats = (np.atleast_1d(values) - self.start) * self.zoom
        return np.minimum(np.maximum(pixels, -_FAR), _FAR)

    @property
    def zoom(self) -> float:
        return self.pixels / (self.end - self.start)


@dataclass(frozen=True)
class MarkPainter:
    painter: QPainter
    theme: Theme
    x: Span
    y: Span
    exporting: bool

    def paint(self, mark: Mark) -> None:
        self.painter.setRenderHint(_ANTIALIASING, True)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        match mark:
            case Line():
                self._stroke(self.x(mark.x), self.y(mark.y), self._pen(mark.colour, mark.width, mark.dashed))
            case Series():
                self._series(mark)
            case Rule():
                self._rule(mark)
            case Dots():
                self._dots(mark)
            case Boxes():
                self._boxes(mark)
            case Polygons():
                self._polygons(mark)
            case Cells():
                self._cells(mark)
            case Labels():
                self._labels(mark)
            case _:
                assert_never(mark)

    def _pen(self, colour: int | None, width: float = 1, dashed: bool = False) -> QPen:
        if colour is None:
            return QPen(Qt.PenStyle.NoPen)
        pen = QPen(self.theme.colours[colour], width * self.theme.scale)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if dashed:
            pen.setStyle(Qt.PenStyle.DashLine)
        return pen

    @property
    def _is_vector(self) -> bool:
        return self.exporting and self.painter.paintEngine().type() != QPaintEngine.Type.Raster

    def _stroke(self, x: Floats, y: Floats, pen: QPen) -> None:
        is_solid, is_long = pen.style() == Qt.PenStyle.SolidLine, len(x) > _PATH_POINTS
        if self.exporting and is_solid and is_long:  # Or its pieces would show their corners.
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
        self.painter.setPen(pen)
        if is_solid and (not self.exporting or (is_long and not self._is_vector)):
            # Qt outlines a wide path as a whole, which is many times slower than drawing its segments.
            segments = np.stack([x[:-1], y[:-1], x[1:], y[1:]], axis=1)
            segments = segments[np.isfinite(segments).all(axis=1)]
            if len(segments):
                magnification = self.painter.transform().m11()
                length = np.abs(segments[:, 2:] - segments[:, :2]).sum(axis=1).mean() * magnification**2
                at_once = max(1, int(_MICROSECONDS_AT_ONCE / (2 + length * _MICROSECONDS_A_PIXEL)))
                _draw_all(self.painter.drawLines, QLineF, segments, at_once=at_once)
            return
        for start in range(0, len(x), _AT_ONCE):
            piece = slice(start, start + _AT_ONCE + 1)
            if np.isfinite(x[piece] + y[piece]).any():
                self.painter.drawPath(arrayToQPath(x[piece], y[piece], connect="finite"))

    def _series(self, mark: Series) -> None:
        last = min(len(mark.values) - 1, math.ceil(self.x.end))
        # A power of two, counted from 0, picks the same points in frame after frame, so nothing shimmers.
        stride = 2 ** max(0, math.ceil(math.log2((0.25 if self.exporting else 1.5) / self.x.zoom)))
        if last < 0:
            return
        # A typed range may be far beyond what an index can hold.
        first = min(max(0, int(self.x.start) // stride * stride), last)
        at = np.append(np.arange(first, last, min(stride, last + 1)), last)
        placed = mark.placing
        x, y = self.x(at), self.y(placed(mark.values[at]))
        if mark.fill_to is not None:
            outline = np.stack(
                [np.append(x, x[::-1]), np.append(y, self.y(placed(mark.fill_to[at]))[::-1])], axis=1
            )
            self.painter.setRenderHint(_ANTIALIASING, self.exporting)
            self._fill(outline[np.isfinite(outline[:, 1])], mark.colour, self._pen(None))
            return
        if mark.faulty is not None and (faulty := mark.faulty[at] != 0).any():
            leads_out = np.append(False, faulty[:-1])
            self._stroke(x, np.where(faulty | leads_out, y, np.nan), self._pen(Colour.FAULT, mark.width))
            y = np.where(faulty, np.nan, y)
        self._stroke(x, y, self._pen(mark.colour, mark.width))

    def _rule(self, mark: Rule) -> None:
        self.painter.setPen(self._pen(mark.colour, 1.2, dashed=True))
        span = self.x if mark.axis == "x" else self.y
        for at in np.unique(np.floor(span(mark.at)) + 0.5).tolist():
            if 0 <= at <= span.pixels:
                ends = (at, 0, at, self.y.pixels) if mark.axis == "x" else (0, at, self.x.pixels, at)
                self.painter.drawLine(QLineF(*ends))

    def _dots(self, mark: Dots) -> None:
        x, y = np.broadcast_arrays(self.x(mark.x), self.y(mark.y))
        room = 0.75 * min(mark.room[0] * abs(self.x.zoom), mark.room[1] * abs(self.y.zoom))
        size = min(mark.size * self.theme.scale, max(3, room))
        seen = (x > -size) & (x < self.x.pixels + size) & (y > -size) & (y < self.y.pixels + size)
        for colour, members in _by_colour(mark.colour, seen):
            # Dots that would all but cover each other are drawn once.
            grain = size / (8 if self.exporting else 3)
            spots = (x[members] // grain) * 1e6 + y[members] // grain
            members = members[np.unique(spots, return_index=True)[1]]
            points = np.stack([x[members], y[members]], axis=1)
            if mark.hollow or self.exporting or len(points) <= 20:
                self.painter.setPen(self._pen(colour if mark.hollow else None, 2))
                self.painter.setBrush(Qt.BrushStyle.NoBrush if mark.hollow else self.theme.colours[colour])
                for centre in points.tolist():
                    self.painter.drawEllipse(QPointF(*centre), size / 2, size / 2)
            else:
                self._stamp(points, colour, size)

    def _stamp(self, points: Floats, colour: int, size: float) -> None:
        """Many dots as copies of one small image, which is far quicker than filling each circle."""
        ratio = self.painter.device().devicePixelRatio()
        sprite = self.theme.dot(colour, size * ratio)
        fragments = np.empty((len(points), 10))
        fragments[:, :2] = (np.round(points * ratio) + sprite.width() % 2 / 2) / ratio
        fragments[:, 2:] = (0, 0, sprite.width(), sprite.height(), 1 / ratio, 1 / ratio, 0, 1)
        _draw_all(self.painter.drawPixmapFragments, QPainter.PixmapFragment, fragments, sprite)

    def _boxes(self, mark: Boxes) -> None:
        sides = np.broadcast_arrays(
            self.x(mark.left), self.y(mark.top), self.x(mark.right), self.y(mark.bottom)
        )
        # Edges fall on pixels, so that they are crisp. Boxes too thin for that would vanish.
        corners = np.stack(sides, axis=1).reshape(-1, 2, 2)
        thin = np.abs(corners[:, 1] - corners[:, 0])[:, None] < 1
        corners = np.where(
            thin, np.floor(corners.min(axis=1, keepdims=True)) + np.array([[0], [1]]), np.round(corners)
        )
        start, size = corners.min(axis=1), np.abs(corners[:, 1] - corners[:, 0])
        size[sides[0] == sides[2]] = size[sides[1] == sides[3]] = 0
        seen = (size > 0).all(axis=1) if mark.colour is not None else np.isfinite(size).all(axis=1)
        self.painter.setRenderHint(_ANTIALIASING, False)
        if mark.colour is not None:
            # Viewers of vector files show seams between slivers that only just touch.
            boxes = np.hstack([start, size + 0.5 * self.exporting * (size <= 2)])
            self.painter.setPen(self._pen(None))
            for colour, members in _by_colour(mark.colour, seen):
                self.painter.setBrush(self.theme.colours[colour])
                drawn = boxes[members]
                _draw_all(
                    self.painter.drawRects, QRectF, drawn[np.append(True, np.diff(drawn, axis=0).any(axis=1))]
                )
            seen &= (size >= 4).all(axis=1)  # An outline would hide a smaller box.
        if mark.outline is not None:
            self.painter.setPen(self._pen(mark.outline, 2 if mark.colour is None else 1))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            _draw_all(self.painter.drawRects, QRectF, np.hstack([start, size])[seen])

    def _polygons(self, mark: Polygons) -> None:
        if not len(mark.shapes):
            return
        pen = self._pen(mark.outline, mark.width)
        corners = np.concatenate(list(mark.shapes))
        corners = np.stack([self.x(corners[:, 0]), self.y(corners[:, 1])], axis=1)
        ends = np.cumsum([len(shape) for shape in mark.shapes]).tolist()
        colours = np.broadcast_to(np.array(mark.colour), len(ends)).tolist()
        self.painter.setOpacity(mark.opacity)
        for start, end, colour in zip([0, *ends], ends, colours, strict=False):
            self._fill(corners[start:end], colour, pen)
        self.painter.setOpacity(1)

    def _fill(self, corners: Floats, colour: int | None, pen: QPen) -> None:
        polygon: QPolygonF = create_qpolygonf(len(corners))
        ndarray_from_qpolygonf(polygon)[:] = corners
        self.painter.setPen(pen)
        self.painter.setBrush(Qt.BrushStyle.NoBrush if colour is None else self.theme.colours[colour])
        self.painter.drawPolygon(polygon)

    def _cells_as_boxes(self, mark: Cells) -> None:
        """So that a figure stays a drawing. Neighbours of one colour are one box, unless they are ruled
        off."""
        rows, columns = mark.colours.shape
        x, y = np.linspace(*mark.x, columns + 1), np.linspace(*mark.y, rows + 1)
        roomy = [
            mark.ruled and abs((edges[1] - edges[0]) * span.zoom) >= 6
            for edges, span in ((x, self.x), (y, self.y))
        ]
        opens = np.ones((rows, columns), bool)
        opens[:, 1:] = mark.colours[:, 1:] != mark.colours[:, :-1]
        row, first = np.nonzero(opens)
        after = np.where(np.roll(first, -1) > first, np.roll(first, -1), columns)
        left, right, top, bottom = self.x(x[first]), self.x(x[after]), self.y(y[row]), self.y(y[row + 1])
        boxes = np.stack(
            [np.minimum(left, right), np.minimum(top, bottom), abs(right - left), abs(bottom - top)], axis=1
        )
        boxes[:, 2:] += 0.3  # Viewers show seams between boxes that only just touch.
        self.painter.setRenderHint(_ANTIALIASING, False)
        self.painter.setPen(self._pen(None))
        for colour, members in _by_colour(mark.colours[row, first], np.ones(len(row), bool)):
            self.painter.setBrush(self.theme.colours[colour])
            _draw_all(self.painter.drawRects, QRectF, boxes[members])
        self.painter.setRenderHint(_ANTIALIASING, True)
        for ruled, one, other in ((roomy[0], x, mark.y), (roomy[1], y, mark.x)):
            along, across = np.repeat(one, 3), np.tile([*other, np.nan], len(one))
            if ruled:
                points = (along, across) if one is x else (across, along)
                self._stroke(self.x(points[0]), self.y(points[1]), self._pen(Colour.PAPER))

    def _cells(self, mark: Cells) -> None:
        if self._is_vector and 0 < mark.colours.size <= _MOST_BOXES:
            return self._cells_as_boxes(mark)
        # The image gets a pixel for each of the device's, so cells stay crisp. Only cells that are too
        # small to be seen one by one are averaged.
        ratio = self.painter.device().devicePixelRatio()
        tiny = abs((mark.x[1] - mark.x[0]) * self.x.zoom) * ratio < 3 * mark.colours.shape[1]
        density = 4 if self.exporting else 2 * ratio if tiny else ratio
        top, rows, row_edges = _cell_of_each_pixel(self.y, mark.y, mark.colours.shape[0], density)
        left, columns, column_edges = _cell_of_each_pixel(self.x, mark.x, mark.colours.shape[1], density)
        if not (len(rows) and len(columns)):
            return
        if len(rows) * mark.colours.shape[1] < len(columns) * len(mark.colours):  # The smaller cut first.
            pixels = mark.colours.take(rows, axis=0).take(columns, axis=1)
        else:
            pixels = mark.colours.take(columns, axis=1).take(rows, axis=0)
        if mark.ruled:
            pixels[row_edges] = pixels[:, column_edges] = Colour.PAPER
        image = QImage(pixels.data, len(columns), len(rows), len(columns), QImage.Format.Format_Indexed8)
        image.setColorTable(self.theme.pixels)
        target = QRectF(left, top, len(columns) / density, len(rows) / density)
        self.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, bool(tiny))
        self.painter.drawImage(target, image.convertToFormat(QImage.Format.Format_RGB32))

    def _labels(self, mark: Labels) -> None:
        metrics, count = self.theme.metrics, len(mark.texts)
        height = metrics.height()
        x, y = np.broadcast_to(self.x(mark.x), count), np.broadcast_to(self.y(mark.y), count)
        across, up = mark.room or (np.inf, np.inf)
        widths = np.broadcast_to(np.multiply(across, abs(self.x.zoom)), count)
        fits = (np.multiply(up, abs(self.y.zoom)) >= 0.85 * height) & (widths > height / 2)
        seen = fits & (x >= 0) & (x <= self.x.pixels) & (y >= 0) & (y <= self.y.pixels)
        colours = np.broadcast_to(mark.colour if mark.on is None else mark.on, count)
        self.painter.setFont(self.theme.font)
        anchors = [np.broadcast_to(share, count) for share in mark.anchor]
        taken: list[QRectF] = []
        for index in np.flatnonzero(seen)[:_MOST_LABELS].tolist():
            text, colour = mark.texts[index], int(colours[index])
            width = metrics.horizontalAdvance(text)
            if width > self.x.pixels and width < widths[index]:
                text = metrics.elidedText(
                    text, Qt.TextElideMode.ElideRight, self.x.pixels
                )  # Never cut unseen.
                width = metrics.horizontalAdvance(text)
            left = min(max(x[index] - anchors[0][index] * width, 0), self.x.pixels - width)
            top = min(max(y[index] - anchors[1][index] * height, -2), self.y.pixels - height + 2)
            box = QRectF(left, top, width, height)
            if width + 4 > widths[index] or any(map(box.intersects, taken)):
                continue
            if mark.on is None:  # Otherwise each has a patch of its own.
                taken.append(box.adjusted(-5, 2, 5, -2))
            self.painter.setPen(
                self.theme.colours[colour] if mark.on is None else self.theme.readable_on(colour)
            )
            self.painter.drawText(QPointF(left, box.top() + metrics.ascent()), text)


def start_painting(painter: QPainter, bounds: QRectF, theme: Theme) -> None:
    # Every item sets a clip, because Qt's SVG writer never lifts the one that the last item set.
    painter.setClipRect(bounds)
    painter.setFont(theme.font)


def is_heavy(marks: Sequence[Mark], x: Span, y: Span) -> bool:
    """Whether painting these on the screen would take longer than a frame. It is a rough estimate."""
    microseconds = 0.0
    for mark in marks:
        if isinstance(mark, Line) and (points := np.size(mark.x)) > _PATH_POINTS:
            first = slice(_PATH_POINTS)
            steps = np.abs(np.diff(x(np.asarray(mark.x)[first]))) + np.abs(
                np.diff(y(np.asarray(mark.y)[first]))
            )
            microseconds += points * (1 + np.nansum(steps) / len(steps) * _MICROSECONDS_A_PIXEL)
        elif isinstance(mark, Dots):
            microseconds += np.size(mark.x) / 2
        elif isinstance(mark, Boxes):
            microseconds += max(np.size(mark.left), np.size(mark.top)) / 2
        elif isinstance(mark, Polygons):
            microseconds += 20 * len(mark.shapes)
    return microseconds > _HEAVY_MICROSECONDS


def _draw_all(
    draw: Callable[..., None], kind: type, rows: Floats, *more: object, at_once: int = _AT_ONCE
) -> None:
    """Hands Qt whole arrays of lines, rectangles or fragments."""
    primitives = PrimitiveArray(kind, rows.shape[1])
    for start in range(0, len(rows), at_once):
        batch = rows[start : start + at_once]
        primitives.resize(len(batch))
        primitives.ndarray()[:] = batch
        draw(*primitives.drawargs(), *more)


def _by_colour(paint: Paint, seen: Array) -> Iterator[tuple[int, Array]]:
    members = np.flatnonzero(seen)
    colours = np.broadcast_to(paint, len(seen))[members]
    for colour in np.unique(colours).tolist():
        yield colour, members[colours == colour]


def _cell_of_each_pixel(
    span: Span, extent: tuple[float, float], count: int, density: float
) -> tuple[float, Array, Array]:
    """Where the image starts, the cell under each of its pixels, and which pixels lie on a cell's edge."""
    first, last = (np.array(extent) - span.start) * span.zoom
    start, end = round(max(min(first, last), 0)), round(min(max(first, last), span.pixels))
    centres = start + (np.arange(max(0, round((end - start) * density))) + 0.5) / density
    places = (centres - first) * (count / (last - first))
    cell_pixels = abs(last - first) / count
    on_edge = (places % 1 * cell_pixels < 1) & (cell_pixels >= 6)
    return start, np.clip(places.astype(np.int64), 0, count - 1), on_edge
