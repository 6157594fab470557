"""Where a model is typed for a table. It shows at once which names are columns and which are parameters."""

import re
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QTableWidget,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.core.text import listed
from gadesk.formulas.syntax import FormulaError
from gadesk.gui.messages import plain_label, plain_tooltip, sentence
from gadesk.problems.curve_fit.names import DoubtfulName, as_typed
from gadesk.problems.curve_fit.problem import CurveFit
from gadesk.readers.numbers import parse_number
from gadesk.workbench.typed_models import Preview, first_model, preview_of

if TYPE_CHECKING:
    from gadesk.readers.table import Table

_WEIGHTINGS = {"All rows count alike": "", "Weights": "weights", "Standard deviations": "deviations"}
_LIMITS = {"low": "At least", "high": "At most", "present": "Start at"}


class ModelEntry(QWidget):
    changed = Signal()

    def __init__(self, given: Settings) -> None:
        super().__init__()
        self._table: Table | None = None
        self.preview = Preview([], {})
        self._doubtful = ""
        self._limits = {
            each["name"]: {
                key: str(each[key]).removesuffix(".0") for key in _LIMITS if each.get(key) is not None
            }
            for each in given.get("variables", ())
        }
        """What is typed for each name that the user has called a parameter."""
        parameters = CurveFit.parameters()
        self.model = QLineEdit(given.get("model", ""), placeholderText=parameters["model"].default)
        self.model.setAccessibleName("Model")
        self.model.setToolTip(plain_tooltip(parameters["model"].help))
        self.weighting = QComboBox()
        self.weighting.setAccessibleName("Weighting")
        for title, name in _WEIGHTINGS.items():
            self.weighting.addItem(title, name)
            if given.get(name):
                self.weighting.setCurrentText(title)
        self.weight = QLineEdit(given.get(self.weighting.currentData(), ""))
        self.weight.setAccessibleName("Column or formula for the weighting")
        self.weight.setPlaceholderText("A column, or a formula of columns")
        self.names = plain_label(wrap=True)
        self.fault = plain_label(role=QPalette.ColorRole.BrightText, wrap=True)
        self.declare = QPushButton("It is a &parameter", autoDefault=False)
        self.bounds = QTableWidget(len(_LIMITS), 0)
        self.bounds.setAccessibleName("Bounds and start values")
        self.bounds.setVerticalHeaderLabels(list(_LIMITS.values()))
        self.bounds.setTabKeyNavigation(False)
        self.bounds.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.bounds.setFixedHeight(5 * (self.fontMetrics().height() + 8))

        layout = QGridLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(plain_label("Model"), 0, 0)
        layout.addWidget(self.model, 0, 1, 1, 3)
        layout.addWidget(self.names, 1, 1, 1, 3)
        layout.addWidget(self.fault, 2, 1, 1, 2)
        layout.addWidget(self.declare, 2, 3)
        layout.addWidget(plain_label("Bounds"), 3, 0)
        layout.addWidget(self.bounds, 3, 1, 1, 3)
        layout.addWidget(plain_label("Weighting"), 4, 0)
        layout.addWidget(self.weighting, 4, 1)
        layout.addWidget(self.weight, 4, 2, 1, 2)
        layout.setColumnStretch(2, 1)
        for signal in (self.model.textChanged, self.weight.textChanged, self.weighting.activated):
            signal.connect(lambda _: self._refresh())
        self.declare.clicked.connect(self._declare)

    def offer(self, table: "Table") -> None:
        self._table = table
        if not self.model.text():
            self.model.setText(first_model(table))
        self._refresh()

    def insert(self, column: str) -> None:
        """Types a column's name: as the weighting if that is wanted and empty, and else into the model."""
        is_wanted = self.weighting.currentData() and not self.weight.text()
        line = self.weight if is_wanted else self.model
        before = line.text()[: line.cursorPosition()]
        line.insert((" " if before[-1:].isalnum() else "") + as_typed(column))
        line.setFocus()

    def settings(self, *, with_limits: bool = True) -> Settings:
        model, weighting = self.model.text().strip(), self.weighting.currentData()
        if with_limits and weighting and not self.weight.text().strip():
            raise InputError(f"type a column or a formula for the {self.weighting.currentText().lower()}")
        variables = []
        for name, texts in self._limits.items():
            if re.search(rf"(?<![^\W\d]){re.escape(name)}(?!\w)", model):
                variables.append({"name": name} | (_numbers(name, texts) if with_limits else {}))
        own = {"model": model, "weights": "", "deviations": "", "variables": variables}
        return own | ({weighting: self.weight.text()} if weighting else {})

    def _declare(self) -> None:
        self._limits.setdefault(self._doubtful, {})
        self._refresh()

    def _refresh(self) -> None:
        if self._table is None:
            return
        self.weight.setEnabled(bool(self.weighting.currentData()))
        self._doubtful = ""
        settings = self.settings(with_limits=False)
        try:
            self.preview = preview_of(self._table, settings)
        except InputError as error:
            self.fault.setText(
                sentence(error.reason if isinstance(error, FormulaError) else _with_subject(error))
            )
            if isinstance(error, DoubtfulName):
                self._doubtful = settings["model"][error.start : error.end]
        else:
            self.fault.clear()
            columns, parameters = listed(list(self.preview.roles)), listed(self.preview.parameters, 30)
            self.names.setText(f"Columns: {columns}.    Parameters to fit: {parameters}.")
            self._offer_bounds()
        self.names.setVisible(not self.fault.text())
        self.fault.setVisible(bool(self.fault.text()))
        self.declare.setVisible(self._doubtful.isidentifier())
        self.changed.emit()

    def _offer_bounds(self) -> None:
        self.bounds.setColumnCount(len(self.preview.parameters))
        self.bounds.setHorizontalHeaderLabels(self.preview.parameters)
        for column, name in enumerate(self.preview.parameters):
            for row, (key, label) in enumerate(_LIMITS.items()):
                line = QLineEdit(
                    self._limits.get(name, {}).get(key, ""), frame=False, placeholderText="optional"
                )
                line.setAccessibleName(f"{name}: {label.lower()}")
                line.textEdited.connect(
                    lambda text, name=name, key=key: self._limits.setdefault(name, {}).update({key: text})
                )
                self.bounds.setCellWidget(row, column, line)

    def limit(self, name: str, key: str) -> QLineEdit:
        place = list(_LIMITS).index(key), self.preview.parameters.index(name)
        return cast(QLineEdit, self.bounds.cellWidget(*place))


def _with_subject(error: InputError) -> str:
    return (
        f"the {error.place.removeprefix('problem.')} {error.cause}"
        if "variables" not in error.place
        else error.cause
    )


def _numbers(name: str, texts: dict[str, str]) -> Settings:
    try:
        return {key: parse_number(text) for key, text in texts.items() if text.strip()}
    except InputError as error:
        raise InputError(error.cause, f"bounds of {name}") from None
