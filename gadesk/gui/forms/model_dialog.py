"""What the dialogs of an outside program and of a laboratory share: variables, named results and a budget."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QDialog, QHBoxLayout, QLineEdit, QWidget

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.engine.resolve import load_task
from gadesk.engine.stopping import Stop
from gadesk.evaluation.task import Task
from gadesk.gui.document import Document
from gadesk.gui.forms.variables_table import RowsTable, VariablesTable
from gadesk.gui.messages import ask_to_discard, ok_and_cancel, plain_label, plain_tooltip, sentence
from gadesk.problems.parts.results import Named
from gadesk.readers.numbers import parse_number

_GOALS = {"Minimise": "minimise", "Maximise": "maximise"}
_SIGNS = {"Keep at most": "<=", "Keep at least": ">=", "Keep equal to": "=="}


class ResultsTable(RowsTable):
    def __init__(self, settings: Settings) -> None:
        super().__init__("Results", ["Name", "Aim", "Limit"])
        goals = [settings["goal"]] if isinstance(settings["goal"], str) else settings["goal"]
        equalities = len(goals) + settings["constraints"]
        named = list(map(Named.of, settings["results"])) or [Named("")] * (
            equalities + settings["equalities"]
        )
        for place, result in enumerate(named):
            if place < len(goals):
                self._add_result(result.name, goals[place].capitalize(), "")
            else:
                is_equality = result.is_equality or (result.limit is None and place >= equalities)
                aim = list(_SIGNS)[2 if is_equality else result.sign < 0]
                self._add_result(result.name, aim, str(result.limit or 0).removesuffix(".0"))

    def cell(self, row: int, column: int) -> Any:
        return self.cellWidget(row, column)

    def add_empty(self) -> None:
        self._add_result("", "Keep at most" if self.rowCount() else "Minimise", "")

    def _add_result(self, name: str, aim: str, limit: str) -> None:
        row = self.rowCount()
        self.insertRow(row)
        editors = self.text_editor(name), self.list_editor([*_GOALS, *_SIGNS], aim), self.text_editor(limit)
        for column, (editor, what) in enumerate(zip(editors, ("Name", "Aim", "Limit"), strict=True)):
            editor.setAccessibleName(f"{what} of a result")
            self.setCellWidget(row, column, editor)
        self.typed.emit()

    def texts(self) -> list[tuple[str, str, str]]:
        rows = [[self.cell(row, column) for column in range(3)] for row in range(self.rowCount())]
        return [(name.text().strip(), aim.currentText(), limit.text().strip()) for name, aim, limit in rows]

    def read(self) -> Settings:
        """Objectives come first, whatever the order of the rows."""
        for row, (_, aim, _) in enumerate(self.texts()):
            self.cell(row, 2).setEnabled(aim in _SIGNS)
        rows = [row for row in self.texts() if row[1] in _GOALS or row[0] or row[2]]
        goals, limits = ([row for row in rows if row[1] in aims] for aims in (_GOALS, _SIGNS))
        if not goals:
            raise InputError("one must be minimised or maximised", "problem.results")
        settings: Settings = {"goal": [_GOALS[aim] for _, aim, _ in goals], "constraints": 0, "equalities": 0}
        if not any(name for name, _, _ in rows) and all(limit == "0" for _, _, limit in limits):
            aims = [_SIGNS[aim] for _, aim, _ in limits]
            if ">=" not in aims:
                return settings | {
                    "results": [],
                    "constraints": aims.count("<="),
                    "equalities": aims.count("=="),
                }
        for name, aim, limit in rows:
            if not name or (aim in _SIGNS and not limit):
                raise InputError(f"{name} needs a limit" if name else "each needs a name", "problem.results")
        try:
            bounded = [
                f"{name} {_SIGNS[aim]} {str(parse_number(limit)).removesuffix('.0')}"
                for name, aim, limit in limits
            ]
        except InputError as error:
            raise InputError(error.cause, "problem.results") from None
        return settings | {"results": [name for name, _, _ in goals] + bounded}


class ModelDialog(QDialog):
    """A subclass lays out the parts, and then calls `begin`."""

    def __init__(self, parent: QWidget, document: Document, settings: Settings, stop: Settings) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(940, 660)
        self._document, self._settings, self._stop = document, settings, stop
        self.timer = QTimer(self, singleShot=True, interval=300)
        self.timer.timeout.connect(self.check)
        self.variables, self.results = VariablesTable(settings["variables"]), ResultsTable(settings)
        for table in (self.variables, self.results):
            table.typed.connect(self.timer.start)
            table.picked.connect(self.timer.start)
        self.fields: dict[str, QLineEdit] = {}
        self.error = plain_label(role=QPalette.ColorRole.BrightText, wrap=True)
        self.error.setMinimumHeight(2 * self.fontMetrics().height())
        self.buttons = ok_and_cancel(self, self._accept_if_right)
        self._at_first: Sequence[object] = ()

    def begin(self) -> None:
        self._at_first = self.typed()
        self.check()
        self.error.clear()  # Nothing is wrong yet with what is still to be typed.

    def field(
        self, line: QHBoxLayout, name: str, label: str, text: object, tip: str, hint: str = ""
    ) -> QLineEdit:
        shown = "" if text is None else str(text).removesuffix(".0") if isinstance(text, float) else str(text)
        editor = self.fields[name] = QLineEdit(shown, placeholderText=hint)
        editor.setAccessibleName(label)
        editor.setToolTip(plain_tooltip(tip))
        editor.textChanged.connect(lambda: self.timer.start())
        line.addWidget(plain_label(label))
        line.addWidget(editor, 1)
        return editor

    def number(self, name: str, *, whole: bool = True) -> float | None:
        text = self.fields[name].text().strip()
        try:
            return parse_number(text, comma_is_decimal=False if whole else None) if text else None
        except InputError as error:
            raise InputError(error.cause, f"problem.{name}") from None

    def typed(self) -> Sequence[object]:
        return [self.variables.texts(), self.results.texts(), [each.text() for each in self.fields.values()]]

    def read(self) -> Settings:
        return self._settings | {"variables": self.variables.read(), **self.results.read()}

    def read_stop(self) -> Settings:
        stop = {
            name: value
            for name, value in (self._stop | {"calls": self.number("calls")}).items()
            if value is not None
        }
        Stop.build(stop, "stop")
        return stop

    def check(self) -> Task | None:
        self.error.clear()
        self.variables.refresh()
        try:
            task = load_task(self.read(), self._document.recipe.task)
            self.read_stop()
        except InputError as error:
            self.explain(error)
            return None
        return task

    def explain(self, error: InputError) -> None:
        _, name, index = [*error.place.split("."), "", ""][:3]
        where = self.fields[name].accessibleName() if name in self.fields else name.capitalize()
        if name == "earlier" and index:
            where = f"Earlier trial {index}"
        where = self.variables.mark(error.place) or where or error.place
        self.error.setText(sentence(f"{where}: {error.cause}" if where else error.cause))

    def _accept_if_right(self) -> None:
        task = self.check()
        if task is not None:
            self.use(task)

    def use(self, task: Task) -> None:
        self._document.set_up(task, stop=self.read_stop())
        self.accept()

    def reject(self) -> None:
        if self.typed() == self._at_first:
            super().reject()
        else:
            ask_to_discard(self)
