"""The calls of a slow fitness: a strip that shows them as they end, and a dialog with all of them."""

import time
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QFontDatabase, QPalette
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.sheets import Sheet
from gadesk.engine.calls import calls_sheet
from gadesk.gui.dialogs import ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.forms.sheet_view import SheetView
from gadesk.gui.messages import plain_label
from gadesk.storage.answers import SHEET_FORMATS, write_sheet
from gadesk.workbench.watching import Watch, with_brief_notes

_ROWS_SHOWN = 7


def show_calls(window: QWidget, document: Document, chosen: int | None = None) -> None:
    """`chosen` is the number of a call to select."""
    document.send(
        lambda driver: calls_sheet(driver.run.edits),
        lambda sheet: CallsDialog(window, document, sheet, chosen).open(),
        lambda error: document.failed.emit(error),
        activity="Listing the calls…",
        aside=True,
    )


class CallsDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, sheet: Sheet, chosen: int | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"All {sheet.header[0].lower()}s")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(940, 600)
        self._document, self._sheet = document, sheet
        self.table = SheetView(sortable=True, digits=7)
        self.table.setAccessibleName("All calls")
        self.table.show_sheet(with_brief_notes(sheet))
        self.table.horizontalHeader().setStretchLastSection(True)
        self.note = QPlainTextEdit(readOnly=True, placeholderText="Select a failed call to see its output.")
        self.note.setAccessibleName("Output of the call")
        self.note.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.table.chosen.connect(self._show_note)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton("&Save as a table…", QDialogButtonBox.ButtonRole.ActionRole).clicked.connect(
            self._save
        )
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.table, 3)
        layout.addWidget(self.note, 1)
        layout.addWidget(buttons)
        self.note.setVisible(any(row[-1] for row in sheet.rows))
        if chosen is not None:
            self.table.selectRow(chosen - 1)

    def _show_note(self) -> None:
        rows = self.table.selected_rows()
        self.note.setPlainText(str(self._sheet.rows[rows[0]][-1] or "") if rows else "")

    def _save(self) -> None:
        def write(path: Path) -> None:
            self._document.send(
                lambda _: write_sheet(path, sheet), activity=f"Writing {path.name}…", aside=True
            )

        sheet = self._sheet
        ask_to_save(self, "Save the table", self.windowTitle(), SHEET_FORMATS, write)


class CallStrip(QWidget):
    """It appears once a fitness has proved to be slow. Failures of a quick one get only its first line."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._watch, self._sheet = document, Watch(), Sheet([], [])
        self.summary, self.warning = plain_label(), plain_label(role=QPalette.ColorRole.BrightText, wrap=True)
        self.summary.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.table = SheetView(digits=6)
        self.table.setAccessibleName("The latest calls")
        self.table.setToolTip("Double-click a call to see its output")
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.setMaximumHeight((_ROWS_SHOWN + 1) * self.table.verticalHeader().defaultSectionSize() + 4)
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.doubleClicked.connect(lambda index: self._open(index.row()))
        every = QPushButton("All calls…")
        every.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        every.clicked.connect(lambda: show_calls(self.window(), document))
        layout, line = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(6, 2, 6, 2)
        layout.setSpacing(2)
        line.addWidget(self.summary, 1)
        line.addWidget(every)
        layout.addLayout(line)
        layout.addWidget(self.warning)
        layout.addWidget(self.table)
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._show)
        self._timer.start()
        self.hide()

    def _open(self, row: int) -> None:
        number = self._sheet.rows[row][0]
        show_calls(self.window(), self._document, number if isinstance(number, int) else None)

    def _show(self) -> None:
        standing = self._watch.look(self._document.frame, time.monotonic())
        self.setVisible(standing is not None)
        if standing is None:
            return
        self.summary.setText(standing.summary)
        self.warning.setText(standing.warning)
        self.warning.setVisible(bool(standing.warning))
        self.table.setVisible(bool(standing.sheet.header))
        if standing.sheet != self._sheet:
            self._sheet = standing.sheet
            self.table.show_sheet(standing.sheet, anew=False)
