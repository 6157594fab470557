"""Writes pictures as one figure of a given size on paper: PNG, SVG or PDF. Any thread may do so."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QEventLoop, QIODevice, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import (
    QFont,
    QFontInfo,
    QImage,
    QPageLayout,
    QPageSize,
    QPaintDevice,
    QPainter,
    QPdfWriter,
    QTextDocument,
)
from PySide6.QtSvg import QSvgGenerator
from shiboken6 import delete

from gadesk.core.errors import InputError
from gadesk.gui.drawing.arrangement import Zoom, arrange
from gadesk.gui.drawing.canvas import Canvas
from gadesk.gui.drawing.theme import TEXT_PIXELS, Theme
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Picture
from gadesk.pictures.shaping import shaped
from gadesk.storage.writing import check_suffix, writing

FORMATS = {"pdf": "PDF document", "svg": "SVG drawing", "png": "PNG image"}
CENTIMETRES_AN_INCH = 2.54
_DOTS_PER_INCH, _POINTS_AN_INCH = 96, 72
_MOST_PIXELS, _LEAST_ROOM, _MOST_ROOM = 100_000_000, (150, 110), 8000
_TITLE_HEIGHT, _NAME_HEIGHT = 26, 20


class Part(NamedTuple):
    name: str
    picture: Picture
    zooms: Sequence[Zoom] = ()
    """For each panel, the ranges that the user has set."""

    @staticmethod
    def on(canvas: Canvas) -> "Part":
        return Part(canvas.accessibleName(), canvas.picture, [dict(plot.zoom) for plot in canvas.plots])


@dataclass(frozen=True)
class FigureLayout:
    """Everything is laid out as on a screen, and then scaled as a whole so that its text has the wanted
    size."""

    parts: Sequence[Part]
    width: float = 16 / CENTIMETRES_AN_INCH
    height: float = 10.5 / CENTIMETRES_AN_INCH
    """In inches."""
    resolution: float = 300
    font_points: float = 9
    title: str = ""
    captions: bool = True
    dark: bool = False

    @staticmethod
    def like(canvas: Canvas, magnification: int = 3) -> "FigureLayout":
        """What a canvas shows, at its size on the screen."""
        points = TEXT_PIXELS * canvas.theme.scale * _POINTS_AN_INCH / _DOTS_PER_INCH
        size = canvas.width() / _DOTS_PER_INCH, canvas.height() / _DOTS_PER_INCH
        return FigureLayout(
            [Part.on(canvas)], *size, magnification * _DOTS_PER_INCH, points, dark=canvas.theme.dark
        )

    @property
    def _units_an_inch(self) -> float:
        return TEXT_PIXELS * _POINTS_AN_INCH / self.font_points

    def _cells(self) -> list[QRectF]:
        across = min(2, len(self.parts))
        top = _TITLE_HEIGHT if self.title else 0
        width = self.width * self._units_an_inch
        height = (self.height * self._units_an_inch - top) / math.ceil(len(self.parts) / across)
        cells = [
            QRectF(index % across * width / across, top + index // across * height, width / across, height)
            for index in range(len(self.parts))
        ]
        cells[-1].setRight(width)
        name_height = _NAME_HEIGHT if len(cells) > 1 else 0
        return [cell.adjusted(0, name_height, 0, 0) for cell in cells]

    def check(self) -> None:
        for name, value, low, high in (
            ("size", min(self.width, self.height), 0.1, math.inf),
            ("font size", self.font_points, 3, 100),
            ("resolution", self.resolution, 10, 10_000),
        ):
            if not low <= value <= high:
                raise InputError("is too small" if value < low else f"must be from {low:,} to {high:,}", name)
        if max(self.width, self.height) * self._units_an_inch > _MOST_ROOM:
            raise InputError("is too large for this font size", "size")
        cell = self._cells()[0]
        if cell.width() < _LEAST_ROOM[0] or cell.height() < _LEAST_ROOM[1]:
            raise InputError("leaves no room for the plot; make it larger or the font smaller", "size")

    def _paint(self, device: QPaintDevice, dots_per_inch: float) -> None:
        theme, bold = Theme(self.dark), QFont(Theme().font)
        bold.setBold(True)
        whole = QRectF(0, 0, self.width * self._units_an_inch, self.height * self._units_an_inch)
        with _painting(device) as painter:
            painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
            painter.scale(*[dots_per_inch / self._units_an_inch] * 2)
            painter.fillRect(whole.adjusted(0, 0, 1, 1), theme.colours[Colour.PAPER])
            painter.setFont(bold)
            painter.setPen(theme.colours[Colour.INK])
            texts = [
                (
                    self.title,
                    QRectF(8, 4, whole.width() - 16, _TITLE_HEIGHT - 4),
                    Qt.AlignmentFlag.AlignCenter,
                )
            ]
            if len(self.parts) > 1:
                for part, cell in zip(self.parts, self._cells(), strict=True):
                    above = QRectF(cell.left() + 8, cell.top() - 16, cell.width() - 16, 16)
                    texts.append((part.name, above, Qt.AlignmentFlag.AlignLeft))
            for text, box, alignment in texts:
                painter.drawText(
                    box,
                    alignment,
                    painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(box.width())),
                )
            for part, cell in zip(self.parts, self._cells(), strict=True):
                bare = not self.captions and part.picture.panels
                picture = replace(part.picture, caption="" if bare else part.picture.caption, advice="")
                room = QRectF(0, 0, round(cell.width()), round(cell.height()))
                painter.save()
                painter.translate(cell.topLeft())
                arrange(shaped(picture, {}), room, theme, part.zooms).export(painter, theme)
                painter.restore()

    def image(self) -> QImage:
        size = QSize(round(self.width * self.resolution), round(self.height * self.resolution))
        if size.width() * size.height() > _MOST_PIXELS:
            raise InputError(f"would give more than {_MOST_PIXELS // 10**6} million pixels", "resolution")
        image = QImage(size, QImage.Format.Format_RGB32)
        self._paint(image, self.resolution)
        dots_per_metre = round(100 * self.resolution / CENTIMETRES_AN_INCH)
        image.setDotsPerMeterX(dots_per_metre)
        image.setDotsPerMeterY(dots_per_metre)
        return image

    def encoded(self, suffix: str) -> bytes:
        buffer, name = _open_buffer(), self.title or ", ".join(part.name for part in self.parts)
        if suffix == "png":
            self.image().save(buffer, "PNG")  # type: ignore[call-overload]
        elif suffix == "pdf":
            writer = _pdf_writer(buffer, name)
            points = QSizeF(self.width, self.height) * _POINTS_AN_INCH
            writer.setPageSize(
                QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
            )
            writer.setPageMargins(QMarginsF())
            self._paint(writer, _DOTS_PER_INCH)
        else:
            drawing, size = (
                QSvgGenerator(QSvgGenerator.SvgVersion.Svg11),
                QSizeF(self.width, self.height) * _DOTS_PER_INCH,
            )
            drawing.setOutputDevice(buffer)  # SVG Tiny, Qt's default, cannot clip.
            drawing.setResolution(_DOTS_PER_INCH)
            drawing.setSize(size.toSize())
            drawing.setViewBox(QRectF(0, 0, size.width(), size.height()))
            drawing.setTitle(re.sub(r"[\x00-\x1f]", " ", name))
            drawing.setDescription("Made with gadesk")
            self._paint(drawing, _DOTS_PER_INCH)
            # Qt writes its own alias for the font, for which a viewer would choose a serif.
            font = Theme().font
            families = f"font-family=\"'{QFontInfo(font).family()}', sans-serif\"".encode()
            buffer.buffer().replace(f'font-family="{font.family()}"'.encode(), families)
        return bytes(buffer.data().data())

    def write(self, path: Path) -> None:
        self.check()
        content = self.encoded(check_suffix(path, FORMATS))
        with writing(path) as file:
            file.write(content)


@contextmanager
def _painting(device: QPaintDevice) -> Iterator[QPainter]:
    painter = QPainter(device)
    try:
        yield painter
    finally:
        delete(painter)  # That ends it too, and unlike `end` lets go of the GIL while a PDF is compressed.


def _open_buffer() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    return buffer


def _pdf_writer(buffer: QBuffer, title: str) -> QPdfWriter:
    writer = QPdfWriter(buffer)
    writer.setResolution(_DOTS_PER_INCH)
    writer.setTitle(title)
    writer.setCreator("gadesk")
    return writer


def printed(html: str, title: str, document: QTextDocument | None = None, points: int = 9) -> bytes:
    """A page of HTML as a PDF on A4. A document that is given brings the page's images."""
    QEventLoop()  # It equips this thread for the timers that a document's layout starts.
    writer, document, font = (
        _pdf_writer(buffer := _open_buffer(), title),
        document or QTextDocument(),
        QFont(),
    )
    writer.setPageSize(QPageSize.PageSizeId.A4)
    writer.setPageMargins(QMarginsF(15, 15, 15, 15), QPageLayout.Unit.Millimeter)
    font.setPointSize(points)
    document.setDefaultFont(font)
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(html)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
    return bytes(buffer.data().data())
