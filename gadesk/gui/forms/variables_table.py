"""A table in which variables are declared, a row each."""

import re
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QPalette
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QTableWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.gui.messages import attempt, dialog_button, plain_label, plain_tooltip
from gadesk.problems.parts.variables import Variable
from gadesk.readers.numbers import parse_number
from gadesk.workbench.pasted_variables import pasted_variables

_FIELDS = list(Variable.parameters())
_TYPES = {"real": "Real", "integer": "Integer", "yes_no": "Yes/no", "choice": "Choice", "bits": "Bit string"}
_TYPES |= {"order": "Order", "pick": "Pick", "shares": "Shares"}
_TYPED = [name for name in _FIELDS if name not in ("type", "scale")]
_OWN = {
    **dict.fromkeys(("real", "integer"), ("low", "high", "step", "scale")),
    "choice": ("choices",),
    "pick": ("choose",),
    "shares": ("low", "high", "step", "choose", "total"),
}
_UNUSED = {kind: set().union(*_OWN.values()) - set(_OWN.get(kind, ())) for kind in _TYPES}
_RARE = ("choose", "total")
"""These columns appear once a row needs them."""


def _as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(_as_text, value))
    return "" if value is None else str(value).removesuffix(".0") if isinstance(value, float) else str(value)


class RowsTable(QTableWidget):
    """Each cell is an editor, and two buttons add and remove rows."""

    typed = Signal()
    picked = Signal()
    """A list's choice has changed, or a row has gone."""

    def __init__(self, name: str, headings: Sequence[str]) -> None:
        super().__init__(0, len(headings))
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setHorizontalHeaderLabels(list(headings))
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)

    def add_empty(self) -> None:
        raise NotImplementedError

    def heading(self, text: str, adding: str) -> QHBoxLayout:
        line = QHBoxLayout()
        line.addWidget(plain_label(text), 1)
        line.addWidget(dialog_button(adding, self._add))
        line.addWidget(dialog_button("Remove", self._remove))
        return line

    def _add(self) -> None:
        self.add_empty()
        self.cellWidget(self.rowCount() - 1, 0).setFocus()

    def _remove(self) -> None:
        row = self.currentRow()
        self.removeRow(row if row >= 0 else self.rowCount() - 1)
        self.picked.emit()

    def text_editor(self, text: str) -> QLineEdit:
        editor = QLineEdit(text, frame=False)
        editor.textChanged.connect(lambda: self.typed.emit())
        return editor

    def list_editor(self, titles: Sequence[str], chosen: str) -> QComboBox:
        editor = QComboBox()
        editor.addItems(list(titles))
        editor.setCurrentText(chosen)
        editor.currentIndexChanged.connect(lambda: self.picked.emit())
        return editor


class VariablesTable(RowsTable):
    def __init__(self, variables: Sequence[Settings]) -> None:
        super().__init__("Variables", [name.capitalize() for name in _FIELDS])
        self.show_variables(variables)

    def show_variables(self, variables: Sequence[Settings]) -> None:
        self.setRowCount(0)
        for variable in variables:
            self._add_variable(variable)
        self.refresh()

    def heading(self, text: str, adding: str) -> QHBoxLayout:
        line = super().heading(text, adding)
        paste = QPushButton("Paste rows", autoDefault=False)
        paste.setToolTip(plain_tooltip("Copy rows with a name, a low and a high, or with these headings."))
        paste.clicked.connect(lambda: attempt(self, lambda: self.paste(max(self._rows(), default=-1) + 1, 0)))
        line.insertWidget(1, paste)
        return line

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Several cells that are pasted into one fill the grid from there."""
        is_key = isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress
        if is_key and isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Paste):
            places = [(row, column) for row in range(self.rowCount()) for column in range(self.columnCount())]
            place = next((each for each in places if self.cellWidget(*each) is watched), None)
            if place and re.search(r"[\t\n]", QApplication.clipboard().text().strip()):
                attempt(self, lambda: self.paste(*place))
                return True
        return super().eventFilter(watched, event)

    def paste(self, first: int, column: int) -> None:
        shown = [
            name for place, name in enumerate(_FIELDS) if place >= column and not self.isColumnHidden(place)
        ]
        variables = pasted_variables(QApplication.clipboard().text(), shown)
        if not variables:
            raise InputError("copy some rows of cells from a spreadsheet first")
        for row, variable in enumerate(variables, first):
            if row >= self.rowCount():
                self.add_empty()
            if variable.get("choices"):
                variable.setdefault("type", "choice")
            for name, text in variable.items():
                if name in _TYPED:
                    self.cell(row, name).setText(text)
                else:
                    self.cell(row, name).setCurrentText(_TYPES.get(text, text.capitalize()))
        self.picked.emit()

    def cell(self, row: int, name: str) -> Any:
        return self.cellWidget(row, _FIELDS.index(name))

    def add_empty(self) -> None:
        self._add_variable({"type": "real"})

    def _add_variable(self, variable: Settings) -> None:
        row = self.rowCount()
        self.insertRow(row)
        for column, (name, parameter) in enumerate(Variable.parameters().items()):
            editor: QComboBox | QLineEdit
            value = variable.get(name)
            if name == "type":
                editor = self.list_editor(list(_TYPES.values()), _TYPES[str(value)])
            elif name == "scale":
                titles = [choice.capitalize() for choice in parameter.choices]
                editor = self.list_editor(titles, str(value).capitalize())
            else:
                editor = self.text_editor(
                    _as_text(value).replace(";", ",") if name == "count" else _as_text(value)
                )
                editor.setCursorPosition(0)
            editor.setToolTip(plain_tooltip(parameter.help))
            editor.setAccessibleName(f"{parameter.label} of a variable")
            self.setCellWidget(row, column, editor)
        self.typed.emit()

    def _kind(self, row: int) -> str:
        return list(_TYPES)[int(self.cell(row, "type").currentIndex())]

    def _variable(self, row: int, place: str) -> Settings:
        kind = self._kind(row)
        settings: Settings = {"type": kind}
        if "scale" not in _UNUSED[kind]:
            settings["scale"] = self.cell(row, "scale").currentText()
        for name in _TYPED:
            if not (text := self.cell(row, name).text().strip()) or name in _UNUSED[kind]:
                continue
            try:
                listed = [
                    item.strip() for item in re.split(";" if ";" in text else ",", text) if item.strip()
                ]
                settings[name] = (
                    listed if name == "choices" else parse_number(text) if name == "step" else text
                )
            except InputError as error:
                raise InputError(error.cause, f"{place}.{name}") from None
        return settings

    def _rows(self) -> list[int]:
        return [row for row in range(self.rowCount()) if any(self.cell(row, name).text() for name in _TYPED)]

    def names(self) -> list[str]:
        return [self.cell(row, "name").text().strip() for row in self._rows()]

    def texts(self) -> list[str]:
        return [self.cell(row, name).text() for row in self._rows() for name in _TYPED]

    def read(self) -> list[Settings]:
        return [
            self._variable(row, f"problem.variables.{index}") for index, row in enumerate(self._rows(), 1)
        ]

    def refresh(self) -> None:
        """Takes away any mark, and greys what a type does not use."""
        for name in _RARE:
            is_unused = all(name in _UNUSED[self._kind(row)] for row in range(self.rowCount()))
            self.setColumnHidden(_FIELDS.index(name), is_unused)
        for row in range(self.rowCount()):
            for name in _FIELDS:
                self.cell(row, name).setEnabled(name not in _UNUSED[self._kind(row)])
                self.cell(row, name).setStyleSheet("")

    def mark(self, place: str) -> str | None:
        """Marks the cell that an error's place names, if it names one. Returns the place in words."""
        _, name, index, field = [*place.split("."), "", "", ""][:4]
        if name != "variables" or field not in _FIELDS:
            return None
        row, colour = self._rows()[int(index) - 1], self.palette().color(QPalette.ColorRole.BrightText)
        self.cell(row, field).setStyleSheet(f"border: 2px solid {colour.name()}")
        return f"Variable {row + 1}, {field}"
