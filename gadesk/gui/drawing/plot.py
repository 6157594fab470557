"""One panel of a picture on the screen: a pyqtgraph ViewBox for zooming, and the items that paint it."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QGraphicsRectItem, QGraphicsScene

from gadesk.gui.background import NewestOnly
from gadesk.gui.drawing.arrangement import PlacedPanel, Range
from gadesk.gui.drawing.axes import PlacedAxis
from gadesk.gui.drawing.lettering import Caption, Legend
from gadesk.gui.drawing.marks import is_heavy, start_painting
from gadesk.gui.drawing.theme import Theme
from gadesk.pictures.picture import Panel


def _guarded(paint: Callable[[], None]) -> None:
    """An exception that passes through Qt's painting can crash the process, and the work with it."""
    try:
        paint()
    except Exception as error:
        QTimer.singleShot(0, partial(sys.excepthook, type(error), error, error.__traceback__))


class _Item(QGraphicsRectItem):
    """Qt knows its bounds without calling Python, where each call would wait for the run's thread."""

    def __init__(self, scene: QGraphicsScene) -> None:
        super().__init__()
        self.setPen(Qt.PenStyle.NoPen)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        scene.addItem(self)


class Lettering(_Item):
    """A legend, caption or axis. It is painted again only when it has changed."""

    def __init__(self, scene: QGraphicsScene) -> None:
        super().__init__(scene)
        self._shown: tuple[Legend | Caption | PlacedAxis | None, Theme] = None, Theme()

    def show_part(self, part: Legend | Caption | PlacedAxis | None, theme: Theme) -> None:
        if (part, theme) != self._shown:
            self._shown = part, theme
            self.setRect(QRectF() if part is None else part.bounds)
            self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        part, theme = self._shown
        if part is not None:
            start_painting(painter, self.rect(), theme)
            _guarded(partial(part.paint, painter, theme))


class _Painted(NamedTuple):
    placed: PlacedPanel
    image: QImage


def _painted(placed: PlacedPanel, theme: Theme, ratio: float) -> _Painted:
    image = QImage((placed.box.size() * ratio).toSize(), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        placed.paint_marks(painter, replace(theme), exporting=False)  # Fonts are not shared between threads.
    return _Painted(placed, image)


class _Marks(_Item):
    """Heavy marks are painted into an image on another thread. Until it is ready, the last one stays."""

    def __init__(self, scene: QGraphicsScene, placed: PlacedPanel, theme: Theme, ratio: float) -> None:
        super().__init__(scene)
        self._placed, self._theme = placed, theme
        self._painted: _Painted | None = None
        self._is_heavy = False
        self.painting = NewestOnly(scene)
        self.setZValue(-1)
        self.show_marks(placed, ratio)

    def show_marks(self, placed: PlacedPanel, ratio: float) -> None:
        self.setRect(placed.box.adjusted(0, 0, 0.5, 0.5))
        self._placed, self._is_heavy = placed, is_heavy(placed.panel.marks, placed.x, placed.y)
        if self._is_heavy:
            self.painting.ask(partial(_painted, placed, self._theme, ratio), self._take)
        else:
            self.painting.forget()
            self._take(None)

    def _take(self, painted: _Painted | None) -> None:
        self._painted = painted
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        placed = self._placed
        start_painting(painter, self.rect(), self._theme)
        painter.translate(placed.box.topLeft())
        if not self._is_heavy:
            _guarded(partial(placed.paint_marks, painter, self._theme, exporting=False))
        elif self._painted is not None:  # It is stretched to the present ranges, so that the axes stay true.
            earlier, image = self._painted
            left, right = placed.x([earlier.x.start, earlier.x.end]).round(6)
            top, bottom = placed.y([earlier.y.start, earlier.y.end]).round(6)
            painter.drawImage(QRectF(left, top, right - left, bottom - top), image)


class Plot:
    def __init__(self, scene: QGraphicsScene, placed: PlacedPanel, theme: Theme, ratio: float) -> None:
        self.placed, self._theme, self._ratio = placed, theme, ratio
        self.zoom: dict[int, Range] = {}
        """The ranges that the user has set, by axis."""
        self.box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self.box.disableAutoRange()
        scene.addItem(self.box)
        self._marks = _Marks(scene, placed, theme, ratio)
        self._axes = [Lettering(scene), Lettering(scene)]
        self._fit_box()
        self.show(placed, ratio)

    @property
    def panel(self) -> Panel:
        return self.placed.panel

    def remove(self) -> None:
        self._marks.painting.forget()
        self._marks.painting.deleteLater()
        for item in (*self._axes, self._marks, self.box):
            item.scene().removeItem(item)
        self.box.deleteLater()

    def show(self, placed: PlacedPanel, ratio: float) -> None:
        earlier, self.placed = self.placed, placed
        has_moved = (placed.box, placed.x, placed.y) != (earlier.box, earlier.x, earlier.y)
        if has_moved:
            self._fit_box()
        if has_moved or ratio != self._ratio or not _same(placed.panel.marks, earlier.panel.marks):
            self._ratio = ratio
            self._marks.show_marks(placed, ratio)
        for item, axis in zip(self._axes, (*placed.axes, None, None), strict=False):
            item.show_part(axis, self._theme)

    def _fit_box(self) -> None:
        x, y = self.placed.x, self.placed.y
        self.box.setGeometry(self.placed.box)
        self.box.invertY(y.start < y.end)
        self.box.setRange(xRange=(x.start, x.end), yRange=sorted((y.start, y.end)), padding=0)

    def locate(self, position: QPointF) -> tuple[float, float]:
        """A point of the scene in the panel's units."""
        inside, x, y = position - self.placed.box.topLeft(), self.placed.x, self.placed.y
        return x.start + inside.x() / x.zoom, y.start + inside.y() / y.zoom

    def position(self, x: float, y: float) -> QPointF:
        return self.placed.box.topLeft() + QPointF(self.placed.x(x)[0], self.placed.y(y)[0])


def _same(one: Any, other: Any) -> bool:
    """Whether two marks, or parts of them, would paint the same."""
    if one is other:
        return True
    if type(one) is not type(other):
        return False
    if isinstance(one, np.ndarray):
        if one.__array_interface__ == other.__array_interface__:  # As with the columns of a long history.
            return True
        return one.shape == other.shape and bool((one == other).all())
    if isinstance(one, Sequence) and not isinstance(one, str):
        return len(one) == len(other) and all(map(_same, one, other))
    if is_dataclass(one):
        return all(_same(getattr(one, field.name), getattr(other, field.name)) for field in fields(one))
    return bool(one == other)
