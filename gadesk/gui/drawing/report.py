"""Paints a report's pictures, and writes it as HTML or PDF."""

from base64 import b64encode
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QSize, QSizeF, QUrl
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextDocument

from gadesk.core.picture import Picture
from gadesk.experiments.report import REPORT_FORMATS, Report
from gadesk.gui.drawing.export import encoded, hidden_canvas, to_image
from gadesk.gui.theme import Theme
from gadesk.storage.writing import check_suffix, writing


def write_report(report: Report, path: Path) -> None:
    as_page = check_suffix(path, REPORT_FORMATS) == "html"
    canvas, document = hidden_canvas(Theme(), QSize(640, 380), "Plot"), QTextDocument()

    def source_of(picture: Picture) -> str:
        canvas.show_picture(picture)
        if as_page:
            return f"data:image/svg+xml;base64,{b64encode(encoded(canvas, 'svg')).decode()}"
        document.addResource(
            QTextDocument.ResourceType.ImageResource, QUrl(name := f"plot{id(picture)}"), to_image(canvas)
        )
        return name

    try:
        html = report.html(source_of)
    finally:
        canvas.close()
        canvas.deleteLater()
    with writing(path) as file:
        file.write(html.encode() if as_page else _printed(document, html, report.experiment.title))


def _printed(document: QTextDocument, html: str, title: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(96)
    writer.setTitle(title)
    writer.setCreator("gadesk")
    writer.setPageSize(QPageSize.PageSizeId.A4)
    writer.setPageMargins(QMarginsF(15, 15, 15, 15), QPageLayout.Unit.Millimeter)
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(html)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    document.print_(writer)
    return bytes(buffer.data().data())
