"""The tables of a typed model: read from a file or pasted, and open to change."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QFormLayout,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.gui.dialogs import ask_to_open
from gadesk.gui.document import Document
from gadesk.gui.forms.reading_dialog import ask_if_ambiguous
from gadesk.gui.messages import dialog_button, ok_and_cancel, plain_label, sentence, show_error
from gadesk.problems.parts.model_tables import ModelTable

_ABOUT = (
    "The first row may name the columns, and the first column the rows. The cells are kept in the session."
)


class CellsDialog(QDialog):
    def __init__(self, parent: QWidget, table: Settings, use: Callable[[ModelTable], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("A table for the model")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(820, 480)
        self._table, self._use = table, use
        self.name = QLineEdit(table["name"])
        self.cells = QPlainTextEdit(plainText=table["text"], tabStopDistance=90)
        self.cells.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.error = plain_label(role=QPalette.ColorRole.BrightText, wrap=True)
        buttons = ok_and_cancel(self, self._accept)
        layout = QFormLayout(self)
        layout.addRow("Name", self.name)
        layout.addRow("Cells", self.cells)
        for widget in (
            plain_label(_ABOUT, QPalette.ColorRole.PlaceholderText, wrap=True),
            self.error,
            buttons,
        ):
            layout.addRow(widget)

    def _accept(self) -> None:
        typed = {"name": self.name.text().strip(), "text": self.cells.toPlainText()}
        try:
            self._use(ModelTable.of(self._table | typed, ""))
        except InputError as error:
            what = "The name" if error.place == "name" else "The table"
            self.error.setText(
                sentence(f"{what}{',' if error.cause.startswith('row') else ''} {error.cause}")
            )
        else:
            self.accept()


class ModelTables(QWidget):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.tables: list[ModelTable] = []
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setSpacing(2)
        self.list.setAccessibleName("Tables")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.list.doubleClicked.connect(self._edit)
        actions = {
            "From a file…": lambda: ask_to_open(self, "Choose a table", "All files (*)", self.add_file),
            "Paste cells…": self._paste,
            "Edit table…": self._edit,
            "Remove table": self._remove,
        }
        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.list, 0, 0, 1, 2)
        self._buttons = [dialog_button(text, act) for text, act in actions.items()]
        for place, button in enumerate(self._buttons):
            layout.addWidget(button, 1 + place // 2, place % 2)

    def show_tables(self, tables: Sequence[ModelTable], current: int = 0) -> None:
        self.tables = list(tables)
        self.list.clear()
        self.list.addItems([f"{table.name} has {table.offers}" for table in tables])
        self.list.setCurrentRow(current)
        for button in self._buttons[2:]:
            button.setEnabled(bool(tables))
        self.changed.emit()

    def _put(self, row: int, table: ModelTable) -> None:
        before, after = self.tables[:row], self.tables[row + 1 :]
        if any(other.name == table.name for other in (*before, *after)):
            raise InputError("is that of another table", "name")
        self.show_tables([*before, table, *after], row)

    def _open(self, table: Settings, row: int) -> None:
        CellsDialog(self, table, lambda checked: self._put(row, checked)).open()

    def add_file(self, path: Path, reading: Settings | None = None) -> None:
        """A file of the same name as a table brings that table up to date."""
        settings = {"file": path, **(reading or {})}

        def show(table: ModelTable) -> None:
            names = [each.name for each in self.tables]
            self._open(table.dump(), names.index(table.name) if table.name in names else len(names))

        def fail(error: Exception) -> None:
            show_error(self.window(), error)

        ask = ask_if_ambiguous(
            self, self._document, path, lambda more: self.add_file(path, settings | more), fail
        )
        self._document.send(lambda _: ModelTable.of(settings, ""), show, ask, f"Reading {path.name}…")

    def _paste(self) -> None:
        name = f"table{len(self.tables) + 1}" if self.tables else "data"
        self._open({"name": name, "text": QApplication.clipboard().text()}, len(self.tables))

    def _edit(self) -> None:
        row = max(self.list.currentRow(), 0)
        self._open(self.tables[row].dump(), row)

    def _remove(self) -> None:
        row = max(self.list.currentRow(), 0)
        self.show_tables(self.tables[:row] + self.tables[row + 1 :])
