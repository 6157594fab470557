"""A picture's legend and caption. They have rows of their own, so they never cover data."""

from collections.abc import Sequence

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gadesk.gui.drawing.marks import MarkPainter, Span, start_painting
from gadesk.gui.drawing.theme import Theme
from gadesk.pictures.colours import ZERO, Colour
from gadesk.pictures.picture import Boxes, Dots, Key, Line, Mark

_PALE = (Colour.FAINT, Colour.SPREAD, ZERO)
_WRAP = Qt.TextFlag.TextWordWrap.value


class Legend(pg.GraphicsWidget):  # type: ignore[misc]
    _state: object = None
    _places: Sequence[tuple[Key, float, float]] = ()
    _theme = Theme()

    def place(self, keys: Sequence[Key], area: QRectF, theme: Theme) -> float:
        """Lays the keys out along the top of `area`, and returns their height."""
        if self._state != (keys, area, theme):
            self._state, self._theme = (keys, QRectF(area), theme), theme
            line, places, x, y = theme.metrics.height(), [], 0.0, 0.0
            for key in keys:
                width = 1.4 * line + theme.metrics.horizontalAdvance(key.text)
                if x and x + width > area.width():
                    x, y = 0, y + line
                places.append((key, x, y))
                x += width + 0.8 * line
            self._places = places
            self.setGeometry(area.left(), area.top(), area.width(), round(y + line + 5) if keys else 0)
            self.update()
        return float(self.size().height())

    def paint(self, painter: QPainter, *_: object) -> None:
        theme, line = self._theme, self._theme.metrics.height()
        pixels = Span(0, 1e4, 1e4)
        swatches = MarkPainter(painter, theme, pixels, pixels, exporting=True)
        start_painting(painter, self.rect(), theme)
        for key, x, y in self._places:
            swatches.paint(_swatch(key, x, y + line / 2, line))
            painter.setPen(theme.colours[Colour.INK])
            painter.drawText(QPointF(x + 1.4 * line, y + theme.metrics.ascent()), key.text)


def _swatch(key: Key, x: float, y: float, size: float) -> Mark:
    if key.shape == "box":
        return Boxes(
            x + 0.3 * size,
            y - 0.35 * size,
            x + size,
            y + 0.35 * size,
            key.colour,
            Colour.MUTED if key.colour in _PALE else None,
        )
    if key.shape in ("dot", "ring"):
        return Dots(x + 0.65 * size, y, key.colour, 8, hollow=key.shape == "ring")
    dashed = key.shape == "dashes"
    return Line([x + 1, x + 1.1 * size], [y, y], key.colour, 1.2 if dashed else 2, dashed)


class Caption(pg.GraphicsWidget):  # type: ignore[misc]
    text = ""
    _theme = Theme()
    _centred = False
    _state: object = None
    _height = 0.0

    def place(self, text: str, area: QRectF, theme: Theme, *, alone: bool, muted: bool) -> float:
        """Lays the text out at the foot of `area`, or over all of it if it is alone. Returns its height."""
        shape = (area.width(), theme, alone, muted, bool(text))
        if (text, shape) != (self.text, self._state):
            needed = theme.metrics.boundingRect(area, _WRAP, text).height() + 4 if text else 0
            # It does not shrink for a text one line shorter, or a live picture would jump up and down.
            if shape != self._state or not 0 <= self._height - needed < 1.5 * theme.metrics.height():
                self._height = round(needed)
            self.text, self._theme, self._centred, self._state = text, theme, muted, shape
            self.update()
        height = area.height() if alone else min(self._height, area.height() // 2)
        self.setGeometry(area.left(), area.bottom() - height, area.width(), height)
        return height

    def paint(self, painter: QPainter, *_: object) -> None:
        start_painting(painter, self.rect(), self._theme)
        painter.setPen(self._theme.colours[Colour.MUTED if self._centred else Colour.INK])
        alignment = Qt.AlignmentFlag.AlignCenter if self._centred else Qt.AlignmentFlag.AlignLeft
        painter.drawText(QRectF(self.rect()).adjusted(0, 4, 0, 0), _WRAP | alignment.value, self.text)
