"""One panel of a picture: a pyqtgraph ViewBox, its two axes, and the item that paints its marks."""

import sys
from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QGraphicsScene

from gadesk.gui.drawing.marks import MarkPainter, Span, start_painting
from gadesk.gui.drawing.theme import Theme
from gadesk.gui.drawing.ticks import ticks
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Panel

Range = tuple[float, float]
_TICK = 4
_SMALLEST_NAME = 0.75


class _AxisItem(pg.AxisItem):  # type: ignore[misc]
    """Draws the name as plain text, and skips the QPicture through which exported text changes size."""

    name = ""
    theme = Theme()
    picture: bool | None
    _drawn: Any = None

    def paint(self, painter: QPainter, *_: object) -> None:
        start_painting(painter, self.boundingRect(), self.theme)
        if self.picture is None:
            self.picture, self._drawn = True, self.generateDrawSpecs(painter)
        if self._drawn is not None:
            self.drawPicture(painter, *self._drawn)
        box, upright = QRectF(self.rect()), self.orientation == "left"
        if upright:
            painter.rotate(-90)
            box = QRectF(-box.height(), 0, box.height(), box.width())
        # A name may reach a little past a short axis, but not into that of a low plot stacked on it.
        reach = 3 if upright and box.width() < 6 * self.theme.metrics.height() else 12
        box.adjust(-reach, 0, reach, 0)
        painter.setPen(self.theme.colours[Colour.INK])
        side = Qt.AlignmentFlag.AlignTop if upright else Qt.AlignmentFlag.AlignBottom
        lines, metrics = self.name.splitlines(), self.theme.metrics
        widest = max(map(metrics.horizontalAdvance, lines), default=0) + 1
        scale = min(1, max(_SMALLEST_NAME, box.width() / widest))  # A long name shrinks before it is cut.
        painter.scale(scale, scale)
        box = QRectF(box.topLeft() / scale, box.size() / scale)
        text = "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, box.width()) for line in lines)
        painter.drawText(box, side | Qt.AlignmentFlag.AlignHCenter, text)

    def boundingRect(self) -> QRectF:
        across, up = (2, 15) if self.orientation == "left" else (60, 2)
        return QRectF(self.rect()).adjusted(-across, -up, across, up)


class _Marks(pg.GraphicsWidget):  # type: ignore[misc]
    def __init__(self, plot: "Plot") -> None:
        super().__init__(plot.box)
        self._plot = plot

    def paint(self, painter: QPainter, _: object, widget: object = None) -> None:
        plot = self._plot
        marks = MarkPainter(painter, plot.theme, *plot.spans(), exporting=widget is None)
        try:
            with np.errstate(invalid="ignore", over="ignore"):
                for mark in plot.panel.marks:
                    marks.paint(mark)
        except Exception as error:
            # An exception that passes through Qt's painting can crash the process, and the work with it.
            plot.fault = error
            QTimer.singleShot(0, partial(sys.excepthook, type(error), error, error.__traceback__))


class Plot:
    def __init__(self, scene: QGraphicsScene, panel: Panel, theme: Theme) -> None:
        self.panel, self.theme = panel, theme
        self.zoom: dict[int, Range] = {}
        """The ranges that the user has set, by axis."""
        self.fault: Exception | None = None
        self.box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        self._marks = _Marks(self)
        self._axes = [_AxisItem("bottom", maxTickLength=_TICK), _AxisItem("left", maxTickLength=_TICK)]
        self._arranged: object = None
        self._upright_name = ""
        for item in (self.box, *self._axes):
            scene.addItem(item)
        for item in self._axes:
            item.theme = theme
            item.linkToView(self.box)
            item.setStyle(tickFont=theme.font, hideOverlappingLabels=False, tickAlpha=255, tickTextOffset=3)
            item.setStyle(autoExpandTextSpace=False, textFillLimits=[(0, 2)])
            item.setPen(QPen(theme.colours[Colour.MUTED], 1))
            item.setTextPen(QPen(theme.colours[Colour.MUTED]))
            item.enableAutoSIPrefix(False)

    def remove(self) -> None:
        for item in (*self._axes, self.box):
            item.scene().removeItem(item)
            item.deleteLater()

    def show(self, panel: Panel) -> None:
        if not _same(panel.marks, self.panel.marks):
            self._marks.update()
        self.panel, self.fault = panel, None

    def margins(self, height: float) -> QMarginsF:
        """The room that the axes need around a box of about this height."""
        metrics, panel = self.theme.metrics, self.panel
        line = metrics.height()
        left = bottom = 0.0
        self._upright_name = self._broken(panel.y.name or "", height + 12)
        if panel.y.name is not None:
            texts = [text for _, text in ticks(panel.y, *self._range(1), height / (2.2 * line))]
            widest = max(map(metrics.horizontalAdvance, texts), default=0)
            left = widest + _TICK + 8 + line * len(self._upright_name.splitlines())
        if panel.x.name is not None:
            bottom = _TICK + 3 + line * (2 if panel.x.name else 1)
        right = (
            0 if panel.x.name is None else metrics.horizontalAdvance(f"{int(self._range(0)[1]):,}"[:13]) / 2
        )
        return QMarginsF(round(left), 0, round(right), round(bottom))

    def _broken(self, name: str, room: float) -> str:
        """A name that is too long for its axis is broken into two lines, as near its middle as can be."""
        words = name.split()
        if len(words) < 2 or self.theme.metrics.horizontalAdvance(name) <= room:
            return " ".join(words)
        halves = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words))]
        return "\n".join(min(halves, key=lambda pair: max(map(len, pair))))

    def arrange(self, area: QRectF, margins: QMarginsF) -> None:
        panel = self.panel
        state = (area, margins, panel.x, panel.y, panel.square, dict(self.zoom))
        if state == self._arranged:
            return
        self._arranged = state
        ranges = [self._range(0), self._range(1)]
        if panel.square:
            unit = max(np.ptp(ranges[0]) / area.width(), np.ptp(ranges[1]) / area.height())
            if panel.x.name is not None:  # The box shrinks, so that its axes lie along the map.
                width, height = (max(4, round(np.ptp(ends) / unit)) for ends in ranges)
                left, top = (
                    area.left() + (area.width() - width) // 2,
                    area.top() + (area.height() - height) // 2,
                )
                area = QRectF(left, top, width, height)
            halves = unit * area.width() / 2, unit * area.height() / 2
            ranges = [
                (sum(ends) / 2 - half, sum(ends) / 2 + half)
                for ends, half in zip(ranges, halves, strict=True)
            ]
        self.box.setGeometry(area)
        self._marks.setGeometry(QRectF(0, 0, area.width(), area.height()))
        self.box.invertY(panel.y.start > panel.y.end)
        self.box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        self._marks.update()

        metrics = self.theme.metrics
        widest = max(
            metrics.horizontalAdvance(text) for _, text in [(0, "0"), *ticks(panel.x, *ranges[0], 8)]
        )
        rooms = area.width() / (widest + 2 * metrics.height()), area.height() / (2.2 * metrics.height())
        places = (
            QRectF(area.left(), area.bottom(), area.width(), margins.bottom()),
            QRectF(area.left() - margins.left(), area.top(), margins.left(), area.height()),
        )
        for index, (item, axis) in enumerate(zip(self._axes, (panel.x, panel.y), strict=True)):
            item.setVisible(axis.name is not None)
            if axis.name is not None:
                item.name = self._upright_name if index else " ".join(axis.name.splitlines())
                item.setWidth(margins.left()) if index else item.setHeight(margins.bottom())
                item.setGeometry(places[index])
                item.setTicks([ticks(axis, *ranges[index], rooms[index])])

    def _range(self, index: int) -> Range:
        axis: Axis = (self.panel.x, self.panel.y)[index]
        low, high = sorted((float(axis.start), float(axis.end)))
        return self.zoom.get(index, (low, max(high, low + 1e-12 * abs(low), low + 1e-290)))

    def spans(self) -> tuple[Span, Span]:
        (left, right), (low, high) = self.box.viewRange()
        top, bottom = (low, high) if self.box.yInverted() else (high, low)
        return Span(left, right, self.box.width()), Span(top, bottom, self.box.height())

    def locate(self, position: QPointF) -> tuple[float, float]:
        """A point of the scene in the panel's units."""
        inside, (x, y) = position - self.box.pos(), self.spans()
        return x.start + inside.x() / x.zoom, y.start + inside.y() / y.zoom

    def position(self, x: float, y: float) -> QPointF:
        across, up = self.spans()
        return QPointF(self.box.pos()) + QPointF(across(x)[0], up(y)[0])


def _same(one: Any, other: Any) -> bool:
    """Whether two marks, or parts of them, would paint the same."""
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if isinstance(one, np.ndarray):
        return one.shape == other.shape and bool((one == other).all())
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    if is_dataclass(one):
        return all(_same(getattr(one, field.name), getattr(other, field.name)) for field in fields(one))
    return bool(one == other)
