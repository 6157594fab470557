"""A table in which variables are declared, a row each."""

import re
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QHeaderView, QLineEdit, QPushButton, QTableWidget

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.gui.messages import plain_label, plain_tooltip
from gadesk.problems.parts.variables import Variable
from gadesk.readers.numbers import parse_number

_FIELDS = list(Variable.parameters())
_TYPES = {"real": "Real", "integer": "Integer", "yes_no": "Yes/no", "choice": "Choice", "bits": "Bit string"}
_TYPED = [name for name in _FIELDS if name not in ("type", "scale")]
_UNUSED = {
    "real": ("choices",),
    "integer": ("choices",),
    "choice": ("low", "high", "step", "scale"),
    **dict.fromkeys(("yes_no", "bits"), ("low", "high", "step", "scale", "choices")),
}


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
        add, remove = QPushButton(adding, autoDefault=False), QPushButton("Remove", autoDefault=False)
        add.clicked.connect(self._add)
        remove.clicked.connect(self._remove)
        line = QHBoxLayout()
        line.addWidget(plain_label(text), 1)
        line.addWidget(add)
        line.addWidget(remove)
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
        for variable in variables:
            self._add_variable(variable)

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
                text = "; ".join(value) if isinstance(value, list) else "" if value is None else str(value)
                editor = self.text_editor(text.removesuffix(".0") if isinstance(value, float) else text)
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
                numeric = name in ("low", "high", "step", "count")
                settings[name] = listed if name == "choices" else parse_number(text) if numeric else text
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
