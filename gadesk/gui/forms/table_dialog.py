"""Shows how a table was read, and lets the user say what its columns are and what to do with them."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import AmbiguityError, InputError
from gadesk.core.sheets import Sheet
from gadesk.core.spec import Settings
from gadesk.core.text import counted
from gadesk.gui.document import Document
from gadesk.gui.forms.column_roles import ColumnRoles
from gadesk.gui.forms.model_entry import ModelEntry
from gadesk.gui.forms.reading_dialog import ask_if_ambiguous
from gadesk.gui.forms.route_ends import RouteEnds
from gadesk.gui.forms.sheet_view import SheetView
from gadesk.gui.forms.workbook_dialog import show_sheets
from gadesk.gui.messages import ok_and_cancel, plain_label, plain_tooltip, sentence, show_error
from gadesk.problems.parts.tabular import Tabular
from gadesk.workbench.table_roles import (
    IGNORE,
    KEEP,
    NAME,
    TASKS,
    first_limits,
    first_roles,
    first_task,
    places_in,
    settings_for,
)
from gadesk.workbench.workbooks import may_hold_formulas

if TYPE_CHECKING:
    from gadesk.readers.table import Table

_PREVIEW_ROWS = 100
_OPTIONS = ("sheet", "separator", "decimal", "header", "dates")


class TableDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, settings: Settings) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(1100, 600)
        self._document, self._settings, self._path = document, settings, Path(settings["file"])
        self.setWindowTitle(self._path.name)
        self.table: Table | None = None
        self._closed: list[int] = []
        self.finished.connect(self._closed.append)
        self.task, self.options = QComboBox(), {name: QComboBox() for name in _OPTIONS}
        self.task.setAccessibleName("What to do")
        self.task.addItems(list(TASKS))
        self.task.activated.connect(self._offer_roles)
        top = QHBoxLayout()
        top.addWidget(self.task)
        top.addStretch()
        for name, box in self.options.items():
            parameter = Tabular.parameters()[name]
            box.addItems(parameter.choices or [settings.get(name, "")])
            box.setCurrentText(settings.get(name, parameter.default))
            box.setToolTip(plain_tooltip(parameter.help))
            box.setAccessibleName(parameter.label)
            box.setMinimumContentsLength(9)
            box.activated.connect(self._read)
            top.addWidget(plain_label(parameter.label))
            top.addWidget(box)
        self.columns = ColumnRoles()
        self.columns.edited.connect(self._summarise)
        self.columns.cellDoubleClicked.connect(self._insert_column)
        self._preview = SheetView(grouped=False)  # It has to show which number 2,738 was taken for.
        self.ends = RouteEnds(settings)
        self.ends.hide()
        self.entry = ModelEntry(settings)
        self.entry.hide()
        self.entry.changed.connect(self._model_typed)
        self.summary, self.error = (
            plain_label(wrap=True),
            plain_label(role=QPalette.ColorRole.BrightText, wrap=True),
        )
        buttons = ok_and_cancel(self, self._use)
        self._ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        if may_hold_formulas(self._path):
            formulas = buttons.addButton("Use its &formulas…", QDialogButtonBox.ButtonRole.ResetRole)
            formulas.setToolTip("Show the sheet, and pick a goal cell and the cells to change")
            formulas.clicked.connect(lambda: self._show_sheets(parent))
        layout, middle = QVBoxLayout(self), QHBoxLayout()
        middle.addWidget(self.columns, 4)
        middle.addWidget(self._preview, 3)
        layout.addLayout(top)
        layout.addLayout(middle, 1)
        for widget in (self.ends, self.entry, self.summary, self.error, buttons):
            layout.addWidget(widget)
        self._read()

    def _show_sheets(self, window: QWidget) -> None:
        show_sheets(window, self._document, self._path, self.options["sheet"].currentText())
        self.reject()

    def _while_open(self, act: Callable[[Any], object]) -> Callable[[Any], None]:
        closed = self._closed

        def guarded(result: Any) -> None:
            if not closed:
                act(result)

        return guarded

    def _reading(self) -> Settings:
        return {name: box.currentText() for name, box in self.options.items()}

    def _read(self) -> None:
        path, reading, given = self._path, self._reading(), self._settings

        def read(_: object) -> tuple["Table", str, dict[str, list[str]]]:
            from gadesk.readers.table_reading import read_table

            table = read_table(path, *reading.values())
            roles = {task: first_roles(table, task, given | reading) for task in TASKS}
            return table, first_task(table, given), roles

        self._ok.setEnabled(False)
        self.summary.setText("Reading…")
        ask = ask_if_ambiguous(self, self._document, path, self._read_with, self._refuse)

        def failed(error: Exception) -> None:
            self._refuse(error)  # It stays in sight if the question is cancelled.
            if isinstance(error, AmbiguityError):
                ask(error)

        self._document.send(read, self._while_open(self._show), self._while_open(failed), "Reading…")

    def _read_with(self, answer: Settings) -> None:
        for name, value in answer.items():
            self.options[name].setCurrentText(value)
        self._read()

    def _show(self, read: tuple["Table", str, dict[str, list[str]]]) -> None:
        table, task, self._roles = read
        if self.table is None:
            self.task.setCurrentText(task)
        self.table = table
        sheets = self.options["sheet"]
        if table.sheets and sheets.count() == 1:
            sheets.clear()
            sheets.addItems(list(table.sheets))
            sheets.setCurrentText(table.sheet)
        sheets.setEnabled(bool(table.sheets))
        self.options["separator"].setEnabled(not table.sheets)
        cells = [each.preview(_PREVIEW_ROWS) for each in table.columns]
        self._preview.show_sheet(Sheet([each.name for each in table.columns], list(zip(*cells, strict=True))))
        self._ok.setEnabled(True)
        self._offer_roles()

    def _offer_roles(self) -> None:
        if self.table is None:
            return
        task = self.task.currentText()
        self.columns.offer(
            self.table.columns, self._roles[task], TASKS[task].roles, first_limits(self._settings)
        )
        self.entry.setVisible(TASKS[task].is_typed)
        if TASKS[task].is_typed:
            self.entry.offer(self.table)
            self.entry.model.setFocus()
        self._summarise()

    def _model_typed(self) -> None:
        assert self.table is not None
        roles = self.entry.preview.roles
        self.columns.settle([roles.get(column.name, IGNORE) for column in self.table.columns])
        self._summarise()

    def _insert_column(self, row: int, _: int) -> None:
        if self.table is not None and TASKS[self.task.currentText()].is_typed:
            self.entry.insert(self.table.columns[row].name)

    def _summarise(self) -> None:
        assert self.table is not None
        used = [
            each.missing
            for each, role in zip(self.table.columns, self.columns.roles, strict=True)
            if role not in (IGNORE, NAME, KEEP)
        ]
        lost = int(np.any(used, axis=0).sum()) if used and TASKS[self.task.currentText()].drops_rows else 0
        warning = f" {counted(lost, 'row')} will be left out for missing cells." if lost else ""
        self.summary.setText(sentence(self.table.how_read) + warning)
        self.error.clear()
        task = self.task.currentText()
        self.ends.setVisible(TASKS[task].is_route)
        if TASKS[task].is_route:
            self.ends.offer(places_in(self.table, task, self.columns.roles, self._reading()["header"]))

    def _use(self) -> None:
        assert self.table is not None
        task = self.task.currentText()
        try:
            problem = settings_for(self.table, task, self.columns.roles, self.columns.limits)
            problem |= self.entry.settings() if TASKS[task].is_typed else {}
        except InputError as error:
            self._refuse(error)
            return
        kept = self._settings if self._settings.get("kind") == problem["kind"] else {}
        ends = self.ends.settings() if TASKS[task].is_route else {}
        self._set_up(kept | problem | ends | self._reading() | {"file": self._path})

    def _set_up(self, problem: Settings) -> None:
        accept = self._while_open(lambda _: self.accept())
        ask = ask_if_ambiguous(
            self, self._document, self._path, lambda answer: self._set_up(problem | answer), self._refuse
        )
        self._document.set_up(problem, lambda: accept(None), self._while_open(ask))

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            show_error(self, error)
            return
        place = error.place.removeprefix(str(self._path)).removeprefix("problem.").strip(", ")
        cause = error.doubt if isinstance(error, AmbiguityError) else error.cause
        self.error.setText(sentence(f"{place}: {cause}" if place else cause))
        if self.table is None:
            self.summary.clear()
