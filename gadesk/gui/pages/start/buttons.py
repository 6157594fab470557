"""The start page's buttons: a problem's picture, and a line with an icon."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QFont, QPainter, QPainterPath, QPen, QPixmap
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from gadesk.gui.messages import plain_tooltip
from gadesk.gui.shell.appearance import Appearance
from gadesk.pictures.colours import Colour
from gadesk.problems.base import Problem
from gadesk.workbench.gallery import thumbnail_file

THUMBNAIL = QSize(288, 192)
"""The size of the shipped pictures, which leaves something in hand for large and dense screens."""
_CORNER, _MARGIN = 6, 3
_Align = Qt.AlignmentFlag


class _Button(QAbstractButton):
    def __init__(self, text: str, appearance: Appearance) -> None:
        super().__init__()
        self._title, self._appearance = text, appearance
        self.setText(text.replace("&", "&&"))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # After a click, Space should still run and pause.
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def _colour(self, meaning: Colour) -> QColor:
        return self._appearance.theme.colours[meaning]

    @property
    def _is_lit(self) -> bool:
        return self.underMouse() or self.hasFocus()


class Tile(_Button):
    """A problem's picture, with its title below. One that has no picture shows its initial."""

    def __init__(self, problem: type[Problem], appearance: Appearance) -> None:
        super().__init__(problem.title, appearance)
        self.kind = problem.kind
        about = problem.summary().partition("\n\n")[0]
        self.setToolTip(plain_tooltip(f"{problem.title}\n\n{about}".strip()))
        self.setAccessibleDescription(about)

    def picture(self) -> QPixmap:
        """Qt keeps the pictures that it has read."""
        return QPixmap(thumbnail_file(self.kind, dark=self._appearance.theme.dark))

    def _frame(self, width: int) -> QRect:
        inner = width - 2 * _MARGIN
        return QRect(_MARGIN, _MARGIN, inner, inner * THUMBNAIL.height() // THUMBNAIL.width())

    def fit(self, width: int) -> None:
        two_lines = round(2 * self._appearance.theme.metrics.height())
        self.setFixedSize(width, self._frame(width).bottom() + two_lines + 7)

    def paintEvent(self, _: object) -> None:
        frame, picture, outline = self._frame(self.width()), self.picture(), QPainterPath()
        outline.addRoundedRect(QRectF(frame), _CORNER, _CORNER)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(outline)
            if picture.isNull():
                self._paint_initial(painter, frame)
            else:
                size = frame.size() * self.devicePixelRatio()
                painter.drawPixmap(
                    frame, picture.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
                )
            painter.setClipping(False)
            edge = (
                QPen(self._colour(Colour.POPULATION), 2) if self._is_lit else QPen(self.palette().mid(), 0.6)
            )
            painter.strokePath(outline, edge)
            painter.setFont(self._appearance.theme.font)
            painter.setPen(self._colour(Colour.POPULATION if self._is_lit else Colour.INK))
            below = self.rect().adjusted(0, frame.bottom() + 4, 0, 0)
            painter.drawText(below, _Align.AlignHCenter | Qt.TextFlag.TextWordWrap, self._title)

    def _paint_initial(self, painter: QPainter, frame: QRect) -> None:
        font = QFont(self.font())
        font.setPixelSize(max(frame.height() // 2, 1))
        painter.fillRect(frame, self._colour(Colour.SPREAD))
        painter.setFont(font)
        painter.setPen(self._colour(Colour.POPULATION))
        painter.drawText(frame, _Align.AlignCenter, self._title[:1].upper())


class StartButton(_Button):
    """An icon and a title, with an optional line of explanation below."""

    def __init__(self, title: str, about: str, icon: str, appearance: Appearance) -> None:
        super().__init__(title, appearance)
        self._about, self._icon = about, QAction(self)
        appearance.decorate(self._icon, icon)
        self.setAccessibleDescription(about)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() * (2 if self._about else 1) + 9)

    def paintEvent(self, _: object) -> None:
        side = round(22 * self._appearance.theme.scale)
        room = self.rect().adjusted(side + 13, 4, 0, -4)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._is_lit:
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(self._colour(Colour.SPREAD))
                painter.drawRoundedRect(self.rect(), _CORNER, _CORNER)
            self._icon.icon().paint(painter, QRect(5, (self.height() - side) // 2, side, side))
            for text, font, colour, place in (
                (self._title, self.font(), Colour.POPULATION, _Align.AlignTop),
                (self._about, self._appearance.theme.font, Colour.MUTED, _Align.AlignBottom),
            ):
                painter.setFont(font)
                painter.setPen(self._colour(colour))
                shown = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width())
                painter.drawText(room, place, shown)
