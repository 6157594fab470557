"""The worksheet's fields and tables."""

from functools import partial
from pathlib import Path
from typing import Literal

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QGridLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QTextBrowser,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.gui.background import NewestOnly
from gadesk.gui.dialogs import ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.drawing.export import printed
from gadesk.gui.forms.fields import finish_typing, make_editor
from gadesk.gui.messages import plain_label, plain_tooltip, sentence
from gadesk.storage.session import Session
from gadesk.storage.writing import check_suffix, writing
from gadesk.teaching.worksheet import Worksheet, work_out
from gadesk.workbench.settings import Option

# Row, column and width in the grid, and what an empty field means.
_PLACES = {
    "strings": (0, 0, 3, ""),
    "fitness": (0, 4, 1, ""),
    "parents": (1, 0, 1, "spin the wheel"),
    "cuts": (1, 2, 1, "draw them"),
    "schemata": (1, 4, 1, "such as 1****"),
    "crossover_rate": (2, 0, 1, ""),
    "mutation_rate": (2, 2, 1, ""),
    "seed": (2, 4, 1, ""),
}

_Page = Literal["exercise", "answers"]
_FORMATS = {"pdf": "PDF document", "html": "Web page"}


class WorksheetTab(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._sheet = document, Worksheet.build({})
        self._working, self._has_worked = NewestOnly(self), False
        self.editors = {}
        grid = QGridLayout()
        for name, parameter in Worksheet.parameters().items():
            row, column, width, meaning = _PLACES[name]
            options = [Option(choice, choice.capitalize()) for choice in parameter.choices]
            editor = self.editors[name] = make_editor(parameter, options, partial(self._change, name))
            editor.widget.setToolTip(plain_tooltip(parameter.help))
            editor.widget.setAccessibleName(parameter.label)
            editor.widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            if isinstance(editor.widget, QLineEdit):
                editor.widget.setPlaceholderText(meaning)
            grid.addWidget(plain_label(parameter.label), row, column)
            grid.addWidget(editor.widget, row, column + 1, 1, width)
            grid.setColumnStretch(column + 1, 1)
        self.error = plain_label(role=QPalette.ColorRole.BrightText, wrap=True)
        self._exports = (QPushButton("Export as an exercise…"), QPushButton("Export the answers…"))
        self._exports[0].clicked.connect(lambda: self._ask_to_export("exercise"))
        self._exports[1].clicked.connect(lambda: self._ask_to_export("answers"))
        grid.addWidget(self.error, 4, 0, 1, 6)
        grid.addWidget(self._exports[0], 3, 2, 1, 2)
        grid.addWidget(self._exports[1], 3, 4, 1, 2)
        self.tables = QTextBrowser()
        self.tables.setAccessibleName("The worked-out generation")
        layout = QVBoxLayout(self)
        layout.addLayout(grid)
        layout.addWidget(self.tables, 1)
        document.session_changed.connect(self._take)

    def showEvent(self, _: object) -> None:
        self._show()

    def _take(self, session: Session) -> None:
        self._sheet = session.worksheet
        if self.isVisible():
            self._show()

    def _change(self, name: str, value: object) -> None:
        try:
            sheet = self._sheet = Worksheet.build(self._sheet.dump() | {name: value})
        except InputError as error:
            self._show()
            self._explain(error)
        else:
            self._document.send(lambda driver: driver.annotate(worksheet=sheet))
            self._show()

    def _show(self) -> None:
        for name, value in self._sheet.settings().items():
            self.editors[name].show(value)
        self.error.clear()
        # The first one loads its template and its kernels.
        self._working.ask(partial(_worked_out, self._sheet), self._show_work, quick=self._has_worked)

    def _show_work(self, work: str | InputError) -> None:
        if isinstance(work, InputError):
            self.tables.clear()
            self._explain(work)
        else:
            self._has_worked = True
            self.tables.setHtml(work)
        for button in self._exports:
            button.setEnabled(not self.tables.document().isEmpty())

    def _explain(self, error: InputError) -> None:
        self.error.setText(sentence(f"{Worksheet.parameters()[error.place].label}: {error.cause}"))

    def _ask_to_export(self, page: _Page) -> None:
        finish_typing()
        write = partial(_write, self._sheet, page)
        ask_to_save(
            self, f"Export the {page}", page, _FORMATS, lambda path: self._document.write(path, write)
        )


def _worked_out(sheet: Worksheet) -> str | InputError:
    try:
        return work_out(sheet).html()
    except InputError as error:
        return error


def _write(sheet: Worksheet, page: _Page, path: Path) -> None:
    as_page, html = check_suffix(path, _FORMATS) == "html", work_out(sheet).html(page)
    with writing(path) as file:
        file.write(html.encode() if as_page else printed(html, page.capitalize()))
