"""Paints a report's pictures, and writes it as HTML or PDF."""

from base64 import b64encode
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument
from shiboken6 import delete

from gadesk.experiments.report import REPORT_FORMATS, Report
from gadesk.gui.drawing.export import FigureLayout, Part, printed
from gadesk.pictures.picture import Picture
from gadesk.storage.writing import check_suffix, writing

_INCHES = 640 / 96, 380 / 96


def write_report(report: Report, path: Path) -> None:
    as_page, document = check_suffix(path, REPORT_FORMATS) == "html", QTextDocument()

    def source_of(picture: Picture) -> str:
        figure_layout, name = FigureLayout([Part("Plot", picture)], *_INCHES), f"plot{id(picture)}"
        if as_page:
            return f"data:image/svg+xml;base64,{b64encode(figure_layout.encoded('svg')).decode()}"
        document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), figure_layout.image())
        return name

    try:
        html = report.html(source_of)
        content = html.encode() if as_page else printed(html, report.experiment.title, document)
    finally:
        delete(document)  # Or the garbage collector would, on another thread than that of its timers.
    with writing(path) as file:
        file.write(content)
