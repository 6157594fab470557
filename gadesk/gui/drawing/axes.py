"""Paints an axis: its line, its ticks with their texts, and its name."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen

from gadesk.gui.drawing.marks import Span
from gadesk.gui.drawing.theme import Theme
from gadesk.gui.drawing.ticks import ticks
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis

TICK = 4
_TEXT_GAP, _SMALLEST_NAME = TICK + 3, 0.75
_Align = Qt.AlignmentFlag


@dataclass(frozen=True)
class PlacedAxis:
    axis: Axis
    name: str
    span: Span
    margin: QRectF
    """The strip below its panel or, if it is upright, to the left."""
    upright: bool

    @property
    def bounds(self) -> QRectF:
        """The texts at its ends may reach past the strip."""
        across, up = (2, 15) if self.upright else (60, 2)
        return self.margin.adjusted(-across, -up, across, up)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(theme.colours[Colour.MUTED], 1))
        left, top, right, bottom = (
            self.margin.left(),
            self.margin.top(),
            self.margin.right(),
            self.margin.bottom(),
        )
        if self.upright:
            painter.drawLine(QLineF(right - 1, top - 1, right - 1, bottom + 1))
        else:
            painter.drawLine(QLineF(left - 1, top + 1, right + 1, top + 1))
        for value, text in self._ticks(theme):
            at = (value - self.span.start) * self.span.zoom
            if not -1e-6 <= at <= self.span.pixels + 1e-6:
                continue
            size = theme.metrics.size(0, text)
            width, height = size.width(), 0.8 * size.height()
            if self.upright:
                painter.drawLine(QLineF(right, top + at, right - TICK, top + at))
                box = QRectF(right - _TEXT_GAP - width, top + at - height / 2, width, height)
                alignment = _Align.AlignRight | _Align.AlignVCenter
            else:
                painter.drawLine(QLineF(left + at, top, left + at, top + TICK))
                box = QRectF(left + at - width / 2, top + _TEXT_GAP, width, height)
                alignment = _Align.AlignHCenter | _Align.AlignTop
            if self.bounds.contains(box):
                painter.drawText(box, alignment.value | Qt.TextFlag.TextDontClip.value, text)
        self._paint_name(painter, theme)

    def _ticks(self, theme: Theme) -> list[tuple[float, str]]:
        metrics, (low, high) = theme.metrics, sorted((self.span.start, self.span.end))
        spacing = 2.2 * metrics.height()
        if not self.upright:
            texts = ["0", *(text for _, text in ticks(self.axis, low, high, 8))]
            spacing = max(map(metrics.horizontalAdvance, texts)) + 2 * metrics.height()
        return ticks(self.axis, low, high, self.span.pixels / spacing)

    def _paint_name(self, painter: QPainter, theme: Theme) -> None:
        metrics, box = theme.metrics, QRectF(0, 0, self.margin.width(), self.margin.height())
        painter.translate(self.margin.topLeft())
        if self.upright:
            painter.rotate(-90)
            box = QRectF(-box.height(), 0, box.height(), box.width())
        # A name may reach a little past a short axis, but not into that of a low plot stacked on it.
        reach = 3 if self.upright and box.width() < 6 * metrics.height() else 12
        box.adjust(-reach, 0, reach, 0)
        painter.setPen(theme.colours[Colour.INK])
        side, lines = _Align.AlignTop if self.upright else _Align.AlignBottom, self.name.splitlines()
        widest = max(map(metrics.horizontalAdvance, lines), default=0) + 1
        scale = min(1, max(_SMALLEST_NAME, box.width() / widest))  # A long name shrinks before it is cut.
        painter.scale(scale, scale)
        box = QRectF(box.topLeft() / scale, box.size() / scale)
        text = "\n".join(metrics.elidedText(line, Qt.TextElideMode.ElideRight, box.width()) for line in lines)
        painter.drawText(box, side | _Align.AlignHCenter, text)
