"""Writes what a canvas shows as PNG, SVG or PDF."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QFontInfo, QImage, QPageSize, QPaintDevice, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from gadesk.core.colours import Colour
from gadesk.gui.drawing.canvas import Canvas
from gadesk.gui.theme import Theme
from gadesk.storage.writing import check_suffix, writing

FORMATS = {"png": "PNG image", "svg": "SVG drawing", "pdf": "PDF document"}
_DOTS_PER_INCH = 96


def hidden_canvas(theme: Theme, size: QSize, title: str) -> Canvas:
    """A canvas that is laid out and can be exported, but is on no screen."""
    canvas = Canvas(theme)
    canvas.setAccessibleName(title)
    canvas.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    canvas.resize(size)
    canvas.show()
    return canvas


def to_image(canvas: Canvas, magnification: int = 3) -> QImage:
    image = QImage(canvas.size() * magnification, QImage.Format.Format_RGB32)
    _render(canvas, image, magnification)
    dots_per_metre = round(magnification * _DOTS_PER_INCH / 0.0254)
    image.setDotsPerMeterX(dots_per_metre)
    image.setDotsPerMeterY(dots_per_metre)
    return image


def export(canvas: Canvas, path: Path) -> None:
    content = encoded(canvas, check_suffix(path, FORMATS))
    with writing(path) as file:
        file.write(content)


def encoded(canvas: Canvas, suffix: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    match suffix:
        case "png":
            to_image(canvas).save(buffer, "PNG")  # type: ignore[call-overload]
        case "svg":
            drawing = QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # SVG Tiny cannot clip.
            drawing.setOutputDevice(buffer)
            drawing.setResolution(_DOTS_PER_INCH)
            drawing.setSize(canvas.size())
            drawing.setViewBox(canvas.rect())
            drawing.setTitle(canvas.accessibleName())
            drawing.setDescription("Made with gadesk")
            _render(canvas, drawing)
            # Qt writes its own alias for the font, for which a viewer would choose a serif.
            font = canvas.theme.font
            families = f"font-family=\"'{QFontInfo(font).family()}', sans-serif\"".encode()
            buffer.buffer().replace(f'font-family="{font.family()}"'.encode(), families)
        case "pdf":
            document = QPdfWriter(buffer)
            document.setResolution(_DOTS_PER_INCH)
            points = QSizeF(canvas.size()) * (72 / _DOTS_PER_INCH)
            document.setPageSize(
                QPageSize(points, QPageSize.Unit.Point, "", QPageSize.SizeMatchPolicy.ExactMatch)
            )
            document.setPageMargins(QMarginsF())
            document.setTitle(canvas.accessibleName())
            document.setCreator("gadesk")
            _render(canvas, document)
    return bytes(buffer.data().data())


def _render(canvas: Canvas, device: QPaintDevice, magnification: int = 1) -> None:
    area = QRectF(canvas.rect())
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
        painter.scale(magnification, magnification)
        painter.fillRect(area.adjusted(0, 0, 1, 1), canvas.theme.colours[Colour.PAPER])
        # Without both rectangles Qt writes a nearly blank file and reports nothing.
        canvas.scene().render(painter, area, area)
    for plot in canvas.plots:
        if plot.fault is not None:  # Or a half-painted picture would be written.
            raise plot.fault
