"""A picture's legend and caption. They have rows of their own, so they never cover data."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from gadesk.gui.drawing.marks import MarkPainter, Span
from gadesk.gui.drawing.theme import Theme
from gadesk.pictures.colours import ZERO, Colour
from gadesk.pictures.picture import Boxes, Dots, Key, Line, Mark, Picture

_PALE = (Colour.FAINT, Colour.SPREAD, ZERO)
_WRAP = Qt.TextFlag.TextWordWrap.value


@dataclass(frozen=True)
class Legend:
    bounds: QRectF
    places: Sequence[tuple[Key, float, float]]

    @staticmethod
    def at_top(keys: Sequence[Key], area: QRectF, theme: Theme) -> "Legend":
        line, places, x, y = theme.metrics.height(), [], 0.0, 0.0
        for key in keys:
            width = 1.4 * line + theme.metrics.horizontalAdvance(key.text)
            if x and x + width > area.width():
                x, y = 0, y + line
            places.append((key, x, y))
            x += width + 0.8 * line
        return Legend(
            QRectF(area.left(), area.top(), area.width(), round(y + line + 5) if keys else 0), places
        )

    def paint(self, painter: QPainter, theme: Theme) -> None:
        line, pixels = theme.metrics.height(), Span(0, 1e4, 1e4)
        swatches = MarkPainter(painter, theme, pixels, pixels, exporting=True)
        painter.translate(self.bounds.topLeft())
        for key, x, y in self.places:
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


@dataclass(frozen=True)
class Caption:
    bounds: QRectF
    text: str
    muted: bool
    height: float
    """What it asks for. It gets at most half of the picture."""
    shape: object
    """All that decides that height, apart from the words."""

    @staticmethod
    def of(picture: Picture, area: QRectF, theme: Theme, earlier: "Caption | None") -> "Caption":
        """At the foot of `area`, or over all of it if the picture has no panels."""
        gap = " " if picture.caption.endswith(".") else "\n"
        text, alone = f"{picture.caption}{gap}{picture.advice}".strip(), not picture.panels
        shape = (area.width(), theme, alone, picture.waiting, bool(text))
        needed = theme.metrics.boundingRect(area, _WRAP, text).height() + 4 if text else 0
        wanted: float = round(needed)
        # It does not shrink for a text one line shorter, or a live picture would jump up and down.
        if earlier and earlier.shape == shape and 0 <= earlier.height - needed < 1.5 * theme.metrics.height():
            wanted = earlier.height
        height = area.height() if alone else min(wanted, area.height() // 2)
        bounds = QRectF(area.left(), area.bottom() - height, area.width(), height)
        return Caption(bounds, text, picture.waiting, wanted, shape)

    def paint(self, painter: QPainter, theme: Theme) -> None:
        painter.setPen(theme.colours[Colour.MUTED if self.muted else Colour.INK])
        alignment = Qt.AlignmentFlag.AlignCenter if self.muted else Qt.AlignmentFlag.AlignLeft
        painter.drawText(self.bounds.adjusted(0, 4, 0, 0), _WRAP | alignment.value, self.text)
