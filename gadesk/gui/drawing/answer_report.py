"""Writes an answer on one page, as HTML or PDF."""

from base64 import b64encode
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument

from gadesk.analysis.answering import analysed
from gadesk.analysis.findings import Answer
from gadesk.analysis.page import MOST_ROWS, REPORT_FORMATS, page
from gadesk.analysis.subject import Subject, is_best_seen
from gadesk.gui.drawing.export import FigureLayout, Part, printed
from gadesk.gui.views.solution import Solution
from gadesk.pictures.picture import Picture
from gadesk.storage.session import Session
from gadesk.storage.writing import check_suffix, writing
from gadesk.workbench.frame import Frame

_WIDTH, _HEIGHT = 660, 340
_ROWS_FOR_A_PICTURE = 14


def picture_for(frame: Frame) -> Picture | None:
    """Without its caption, which repeats the headline and may speak of the mouse."""
    picture = Solution().picture(frame) if is_best_seen(frame.task) else None
    return replace(picture, caption="") if picture and picture.panels else None


def write_page(answer: Answer, picture: Picture | None, path: Path) -> None:
    as_html = check_suffix(path, REPORT_FORMATS) == "html"
    size = _WIDTH / 96, _HEIGHT / 96
    figure = None if picture is None else FigureLayout([Part("The answer", picture)], *size, font_points=8)
    rows = MOST_ROWS - _ROWS_FOR_A_PICTURE if figure else MOST_ROWS
    if as_html:
        source = f"data:image/svg+xml;base64,{b64encode(figure.encoded('svg')).decode()}" if figure else None
        content = page(answer, rows, _image(source)).encode()
    else:
        content = _on_one_page(answer, figure, rows)
    with writing(path) as file:
        file.write(content)


def _image(source: str | None) -> str:
    return f'<img src="{source}" width="{_WIDTH}" height="{_HEIGHT}" alt="The answer">' if source else ""


def _on_one_page(answer: Answer, figure: FigureLayout | None, most: int) -> bytes:
    """Long names and notes take several lines, so rows are given up until it fits."""
    image = figure and figure.image()
    for rows in range(most + 14, 0, -2):
        document = QTextDocument()
        if image:
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl("picture"), image)
        html = page(answer, rows, _image("picture" if image else None), for_browser=False)
        content = printed(html, answer.title, document, points=8)
        if document.pageCount() == 1:
            break
    return content


def write_answer_report(session: Session, path: Path, certainty: str | None = None) -> None:
    check_suffix(path, REPORT_FORMATS)
    answer = analysed(Subject.of_run(session.active.run, certainty))
    write_page(answer, picture_for(Frame.of(session)), path)
