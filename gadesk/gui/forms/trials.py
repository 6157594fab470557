"""A laboratory's batch, as a table into which the measurements are typed or pasted."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QApplication, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from gadesk.core.errors import InputError
from gadesk.core.sheets import Sheet
from gadesk.core.text import listed
from gadesk.engine.laboratory import batch_sheet, cells_from
from gadesk.evaluation.laboratory import Batch
from gadesk.gui.dialogs import ask_to_open, ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.forms.calls import show_calls
from gadesk.gui.forms.cells import Cells, copied_rows
from gadesk.gui.messages import attempt, confirm, heading, plain_label, sentence
from gadesk.storage.answers import SHEET_FORMATS, as_text, write_sheet
from gadesk.workbench.frame import Frame
from gadesk.workbench.laboratories import pasted_cells, waiting_batch

_PROMPT = "Type or paste the results; one may be “failed” or “skipped”. You can save now and come back later."
_MOST_ROWS_SHOWN = 8


class Trials(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._batch: Batch | None = None
        self.cells, self.title, self.prompt = Cells("Trials to make"), heading(""), plain_label(wrap=True)
        self.cells.verticalHeader().hide()
        self.cells.edited.connect(self._keep)
        self.cells.paste_asked.connect(self._paste)
        layout, top, bottom = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        layout.setSpacing(4)
        top.addWidget(self.title, 1)
        bottom.addWidget(self.prompt, 1)
        for line, text, act in (
            (top, "Copy", self._copy),
            (top, "Save as a table…", self._save),
            (top, "Paste results", self._paste),
            (top, "Load results…", self._load),
            (top, "All trials…", lambda: show_calls(self.window(), document)),
            (bottom, "Hand in, and get the next batch", self._hand_in),
        ):
            button = QPushButton(text)
            button.clicked.connect(act)
            line.addWidget(button)
        layout.addLayout(top)
        layout.addWidget(self.cells)
        layout.addLayout(bottom)
        document.frame_changed.connect(self._show)
        self.hide()

    def _show(self, frame: Frame) -> None:
        earlier, batch = self._batch, waiting_batch(frame)
        self._batch = batch
        self.setVisible(batch is not None)
        if batch is None or (earlier is not None and batch.is_same_as(earlier)):
            return
        sheet = batch_sheet(batch)
        fixed, last = len(sheet.header) - len(batch.names), batch.first + len(batch.genomes) - 1
        settings = [
            [str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell) for cell in row[:fixed]]
            for row in sheet.rows
        ]
        rows = [[*values, *typed] for values, typed in zip(settings, batch.cells, strict=True)]
        self.cells.show_rows(sheet.header, rows, fixed)
        self.cells.setCurrentCell(0, fixed)
        shown = min(len(rows), _MOST_ROWS_SHOWN) * self.cells.verticalHeader().defaultSectionSize()
        is_wide = self.cells.horizontalHeader().length() > self.window().width() - 400
        edges = self.cells.horizontalHeader().sizeHint().height() + 4
        self.cells.setMaximumHeight(
            shown + edges + is_wide * self.cells.horizontalScrollBar().sizeHint().height()
        )
        self.title.setText(
            f"Trial {last} to make" if last == batch.first else f"Trials {batch.first} to {last} to make"
        )
        self._say(_PROMPT)

    def _say(self, text: str, *, is_fault: bool = False) -> None:
        self.prompt.setText(sentence(text))
        self.prompt.setForegroundRole(
            QPalette.ColorRole.BrightText if is_fault else QPalette.ColorRole.WindowText
        )

    def _typed(self) -> list[list[str]]:
        return [row[self.cells.fixed :] for row in self.cells.rows()]

    def _unmeasured(self) -> list[int] | None:
        """None if a cell is wrong, which it then says."""
        try:
            missing = [] if self._batch is None else self._batch.unmeasured(self._typed())
        except InputError as error:
            self._say(str(error), is_fault=True)
            return None
        self._say(_PROMPT)
        return missing

    def _keep(self, *, hand_in: bool = False) -> None:
        batch, cells = self._batch, self._typed()
        if batch is not None:
            self._unmeasured()
            self._document.send(
                lambda driver: driver.note_measurements(batch.genomes, cells, hand_in=hand_in),
                activity="Working out the next batch…" if hand_in else None,
            )

    def _hand_in(self) -> None:
        self.cells.finish_typing()
        missing = self._unmeasured()
        if missing is None:
            return
        if len(missing) == self.cells.rowCount():
            self._say("no trial has all its results yet", is_fault=True)
        elif missing:
            which = (
                f"Trial {missing[0]} lacks"
                if len(missing) == 1
                else f"Trials {listed(list(map(str, missing)))} lack"
            )
            question = f"{which} a result. Skip what is missing, and go on?"
            confirm(self.window(), question, partial(self._keep, hand_in=True))
        else:
            self._keep(hand_in=True)

    def _paste(self) -> None:
        if self._batch is None:
            return
        row, column = self.cells.currentRow(), self.cells.currentColumn() - self.cells.fixed
        try:
            self.cells.put(
                pasted_cells(self._batch, self._typed(), copied_rows(), row, column), 0, self.cells.fixed
            )
        except InputError as error:
            self._say(str(error), is_fault=True)

    def _load(self) -> None:
        def load(path: Path) -> None:
            if self._batch is not None:
                self.cells.put(cells_from(self._batch, path, self._typed()), 0, self.cells.fixed)

        title = "Choose the table with the results"
        ask_to_open(self, title, "All files (*)", lambda path: attempt(self, partial(load, path)))

    def _sheet(self) -> Sheet:
        assert self._batch is not None
        return batch_sheet(self._batch, self._typed())

    def _copy(self) -> None:
        QApplication.clipboard().setText(as_text(self._sheet(), "\t"))

    def _save(self) -> None:
        sheet = self._sheet()
        name = self.title.text().removesuffix(" to make")
        ask_to_save(
            self,
            "Save the trials",
            name,
            SHEET_FORMATS,
            lambda path: self._document.write(path, lambda path: write_sheet(path, sheet)),
        )
