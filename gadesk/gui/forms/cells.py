"""A grid that is typed and pasted into as a spreadsheet is."""

import csv
import io
from collections.abc import Sequence
from typing import cast

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPalette
from PySide6.QtWidgets import QAbstractItemDelegate, QApplication, QTableWidget, QTableWidgetItem, QWidget

from gadesk.core.sheets import Sheet
from gadesk.engine.laboratory import as_cell
from gadesk.storage.answers import as_text


def copied_rows() -> list[list[str]]:
    """The clipboard's cells. An empty line is an empty cell, so that later ones keep their rows."""
    text = QApplication.clipboard().text()
    try:
        return [
            [cell.strip() for cell in row] or [""] for row in csv.reader(io.StringIO(text), delimiter="\t")
        ]
    except csv.Error:
        return []


class Cells(QTableWidget):
    edited = Signal()
    paste_asked = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.setWordWrap(False)
        self.fixed = 0
        """How many of the first columns cannot be changed."""
        self.itemChanged.connect(lambda: self.edited.emit())

    def show_rows(self, headings: Sequence[str], rows: Sequence[Sequence[str]], fixed: int = 0) -> None:
        self.fixed = fixed
        self.blockSignals(True)
        self.setRowCount(0)
        self.setColumnCount(len(headings))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(list(headings))
        for row, texts in enumerate(rows):
            for column, text in enumerate(texts):
                item = QTableWidgetItem(text)
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
                if column < fixed:
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                    item.setBackground(self.palette().brush(QPalette.ColorRole.Window))
                self.setItem(row, column, item)
        self.blockSignals(False)
        self.resizeColumnsToContents()
        for column in range(len(headings)):
            self.setColumnWidth(column, max(self.columnWidth(column) + 12, 110 if column >= fixed else 0))

    def sizeHint(self) -> QSize:
        """In a strip, it takes up to its greatest height, and gives way on a small screen."""
        return QSize(super().sizeHint().width(), min(self.maximumHeight(), 400))

    def headings(self) -> list[str]:
        return [
            item.text() for column in range(self.columnCount()) if (item := self.horizontalHeaderItem(column))
        ]

    def rows(self) -> list[list[str]]:
        items = [
            [self.item(row, column) for column in range(self.columnCount())] for row in range(self.rowCount())
        ]
        return [["" if item is None else item.text().strip() for item in row] for row in items]

    def finish_typing(self) -> None:
        editor = QApplication.focusWidget()
        if editor is not None and editor is not self and self.isAncestorOf(editor):
            self.commitData(editor)

    def put(self, rows: Sequence[Sequence[str]], top: int, left: int) -> None:
        self.blockSignals(True)
        for row, texts in enumerate(rows, top):
            for column, text in enumerate(texts, left):
                item = self.item(row, column)
                if item is not None and column >= self.fixed:
                    item.setText(text)
        self.blockSignals(False)
        self.edited.emit()

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """Enter moves down, as in a spreadsheet."""
        super().closeEditor(editor, hint)
        if (
            hint == QAbstractItemDelegate.EndEditHint.SubmitModelCache
            and self.currentRow() + 1 < self.rowCount()
        ):
            self.setCurrentCell(self.currentRow() + 1, self.currentColumn())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and _is_own(cast(QKeyEvent, event)):
            event.accept()  # The window has another use for the keys that paste.
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Paste):
            self.paste_asked.emit()
        elif event.matches(QKeySequence.StandardKey.Copy):
            self._copy()
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.blockSignals(True)
            for item in self.selectedItems():
                if item.column() >= self.fixed:
                    item.setText("")
            self.blockSignals(False)
            self.edited.emit()
        else:
            super().keyPressEvent(event)
            if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
                event.accept()  # Or it would close a dialog.

    def _copy(self) -> None:
        chosen, texts = self.selectedIndexes(), self.rows()
        rows, columns = sorted({each.row() for each in chosen}), sorted({each.column() for each in chosen})
        if rows:
            first, *rest = [[as_cell(texts[row][column]) for column in columns] for row in rows]
            QApplication.clipboard().setText(as_text(Sheet(cast(list[str], first), rest), "\t"))


def _is_own(event: QKeyEvent) -> bool:
    return event.matches(QKeySequence.StandardKey.Paste) or event.matches(QKeySequence.StandardKey.Copy)
