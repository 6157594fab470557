"""A row for each column of a table, in which the user chooses its role and types any limits on its total."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem

from gadesk.problems.knapsack.items import RELATIONS
from gadesk.workbench.table_roles import IGNORE, LIMIT, VALUE, displaced

if TYPE_CHECKING:
    from gadesk.readers.table import Column

_ROLE_PLACE = 2
_LIMIT_PLACES = {relation: place for place, relation in enumerate(RELATIONS, _ROLE_PLACE + 1)}
_ROWS_AHEAD = 10
"""So many rows on either side of those in view have their editors too, for the Tab key to reach."""


class ColumnRoles(QTableWidget):
    """A row gets its editors when it comes into view, since thousands of them would take seconds to make."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__(0, 3 + len(RELATIONS))
        self.roles: list[str] = []
        self.limits: list[dict[str, str]] = []
        """For each column, what is typed for each relation."""
        self._choices: Sequence[str] = ()
        self._is_editable = True
        self._boxes: dict[int, QComboBox] = {}
        self.setHorizontalHeaderLabels(
            ["Column", "Holds", "Use as", *map(str.capitalize, RELATIONS.values())]
        )
        header = self.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for place in _LIMIT_PLACES.values():
            header.setSectionResizeMode(place, QHeaderView.ResizeMode.Fixed)
            self.setColumnWidth(place, self.fontMetrics().horizontalAdvance("0" * 10))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalScrollBar().valueChanged.connect(self._add_editors_in_view)

    def offer(
        self,
        columns: Sequence["Column"],
        roles: Sequence[str],
        choices: Sequence[str],
        limits: Mapping[tuple[str, str], str],
    ) -> None:
        """Without `choices`, each column keeps its role. `limits` are by a column's name and a relation."""
        self.setRowCount(0)
        self._boxes.clear()
        self.roles, self._choices, self._is_editable = list(roles), choices, True
        self.limits = [
            {relation: limits.get((column.name, relation), "") for relation in RELATIONS}
            for column in columns
        ]
        self.setRowCount(len(columns))
        for place in _LIMIT_PLACES.values():
            self.setColumnHidden(place, LIMIT not in choices)
        for row, column in enumerate(columns):
            gaps = int(column.missing.sum())
            self.setItem(row, 0, QTableWidgetItem(column.name))
            self.setItem(row, 1, QTableWidgetItem(column.holds + (f", {gaps:,} missing" if gaps else "")))
        self._add_editors_in_view()

    def settle(self, roles: Sequence[str]) -> None:
        """Shows roles that follow from something else, and cannot be chosen here."""
        self.roles, self._is_editable = list(roles), False
        self._show_roles()

    def role(self, row: int) -> QComboBox:
        return self._boxes[row]

    def limit(self, row: int, relation: str = "<=") -> QLineEdit:
        return cast(QLineEdit, self.cellWidget(row, _LIMIT_PLACES[relation]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._add_editors_in_view()

    def _add_editors_in_view(self) -> None:
        top = self.rowAt(0)
        bottom = top + self.viewport().height() // self.verticalHeader().defaultSectionSize()
        for row in range(max(0, top - _ROWS_AHEAD), min(self.rowCount(), bottom + _ROWS_AHEAD)):
            if row not in self._boxes:
                self._add_editors(row)
        self._show_roles()

    def _add_editors(self, row: int) -> None:
        box = self._boxes[row] = QComboBox()
        box.addItems([IGNORE, *self._choices])
        box.setMinimumContentsLength(9)
        box.setAccessibleName(f"Use of column {row + 1}")
        box.activated.connect(partial(self._role_chosen, row))
        self.setCellWidget(row, _ROLE_PLACE, box)
        if LIMIT in self._choices:
            for relation, place in _LIMIT_PLACES.items():
                limit = QLineEdit(self.limits[row][relation], frame=False)
                limit.setAccessibleName(f"Total of column {row + 1}, {RELATIONS[relation]}")
                limit.textEdited.connect(partial(self._limit_typed, row, relation))
                self.setCellWidget(row, place, limit)

    def _show_roles(self) -> None:
        for row, box in self._boxes.items():
            box.setEnabled(self._is_editable)
            if self._choices:
                box.setCurrentText(self.roles[row])
            else:
                box.setItemText(0, self.roles[row])

    def _role_chosen(self, row: int, _: int) -> None:
        chosen = self._boxes[row].currentText()
        self.roles = [displaced(role, chosen) for role in self.roles]
        self.roles[row] = chosen
        self._show_roles()
        self.edited.emit()

    def _limit_typed(self, row: int, relation: str, amount: str) -> None:
        self.limits[row][relation] = amount
        if self.roles[row] != VALUE:
            self.roles[row] = LIMIT
        self._show_roles()
        self.edited.emit()
