"""The answer in each form that it can be copied or saved in."""

from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.sheets import Sheet, Text, notes_on
from gadesk.engine.best import front_sheet
from gadesk.gui.dialogs import ask_to_open, ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.forms.sheet_view import SheetView
from gadesk.gui.forms.workbook_dialog import copy_button
from gadesk.gui.messages import plain_label
from gadesk.problems.answers import described, predictions
from gadesk.storage.answers import SHEET_FORMATS, as_text, solution_sheet, write_sheet, write_text
from gadesk.workbench.frame import Frame
from gadesk.workbench.workbooks import copy_with

_MOST_CHARACTERS = 50_000
_CUT = "\n… Only the beginning is shown here. Copy and Save take all of it."


class _Tab(NamedTuple):
    title: str
    form: Sheet | Text
    digits: int = 10


def open_answer(window: QWidget, document: Document) -> None:
    def show(found: tuple[list[_Tab], str]) -> None:
        AnswerDialog(window, document, frame, *found).open()

    frame = document.frame
    document.in_background(lambda: (_tabs(frame), frame.certainty), "Writing out the answer…", show)


def _chosen(frame: Frame) -> tuple[Genomes, Floats]:
    generation = frame.shown
    if frame.selected is None:
        return generation.best.genome, generation.best.scores[0]
    return generation.genomes[frame.selected], generation.scores[frame.selected]


def _tabs(frame: Frame) -> list[_Tab]:
    task, generation, (genome, scores) = frame.task, frame.shown, _chosen(frame)
    tabs = [_Tab("Solution", solution_sheet(task, genome, scores, frame.scales))]
    if task.has_front:
        tabs.append(_Tab("Whole front", front_sheet(task, generation)))
    elif others := described(task).alternatives(generation.genomes, generation.scores):
        header = [name.replace("_", " ").capitalize() for name in others[0]]
        tabs.append(_Tab("Accuracy and size", Sheet(header, [list(each.values()) for each in others]), 4))
    tabs += [_Tab(title, sheet, 6) for title, sheet in described(task).tables(genome).items()]
    return tabs + [_Tab(text.title, text) for text in described(task).texts(genome)]


class AnswerDialog(QDialog):
    def __init__(
        self, parent: QWidget, document: Document, frame: Frame, tabs: list[_Tab], certainty: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("The answer")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(860, 520)
        self._document, self._task, generation = document, frame.task, frame.shown
        self._genome, scores = _chosen(frame)
        self.tabs, self._forms = QTabWidget(), list[Sheet | Text]()
        for tab in tabs:
            self._add(*tab)

        buttons, acting = (
            QDialogButtonBox(QDialogButtonBox.StandardButton.Close),
            QDialogButtonBox.ButtonRole.ActionRole,
        )
        buttons.rejected.connect(self.reject)
        buttons.addButton("&Copy", acting).clicked.connect(self._copy)
        buttons.addButton("&Save…", acting).clicked.connect(self._save)
        copy = copy_with(self._task, self._genome)
        if copy is not None:
            buttons.addButton(copy_button(self, document, copy), acting)
        if frame.can_predict:
            predict = buttons.addButton("&Predict new rows…", acting)
            predict.clicked.connect(
                lambda: ask_to_open(self, "A table with the same columns", "All files (*)", self._predict)
            )
        figures = frame.best_text() if frame.selected is None else frame.score_text(scores)
        whose = "The best solution so far" if frame.selected is None else "The selected individual"
        layout = QVBoxLayout(self)
        layout.addWidget(plain_label(f"{whose}, at generation {generation.number:,}. {figures}", wrap=True))
        if frame.selected is None:
            layout.addWidget(plain_label(certainty, wrap=True))
        layout.addWidget(self.tabs)
        layout.addWidget(buttons)

    def _add(self, title: str, form: Sheet | Text, digits: int = 10) -> int:
        self._forms.append(form)
        if isinstance(form, Text):
            shown = form.content[:_MOST_CHARACTERS] + (_CUT if len(form.content) > _MOST_CHARACTERS else "")
            return self.tabs.addTab(
                QPlainTextEdit(plainText=shown, readOnly=True, tabChangesFocus=True), title
            )
        view = SheetView(digits=digits)
        view.show_sheet(form)
        view.wrap_last_column()
        if not notes_on(form):
            return self.tabs.addTab(view, title)
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.addWidget(plain_label(" ".join(notes_on(form)), wrap=True))
        layout.addWidget(view, 1)
        return self.tabs.addTab(page, title)

    def _copy(self) -> None:
        form = self._forms[self.tabs.currentIndex()]
        self._document.copy_text(lambda: form.content if isinstance(form, Text) else as_text(form, "\t"))

    def _save(self) -> None:
        form = self._forms[self.tabs.currentIndex()]

        def write(path: Path) -> None:
            if isinstance(form, Text):
                write_text(path, form.content)
            else:
                write_sheet(path, form)

        ask_to_save(
            self,
            "Save the answer",
            "answer",
            {form.suffix: form.title} if isinstance(form, Text) else SHEET_FORMATS,
            lambda path: self._document.write(path, write),
        )

    def _predict(self, path: Path) -> None:
        self._document.other_inputs.add(path)
        closed: list[int] = []
        self.finished.connect(closed.append)
        self._document.send(
            lambda _: predictions(self._task, self._genome, path),
            lambda sheet: None if closed else self.tabs.setCurrentIndex(self._add("Predictions", sheet)),
            activity=f"Reading {path.name}…",
        )
