"""Shows a workbook with its model, in which the user can pick the goal and the other cells."""

from functools import partial
from pathlib import Path
from typing import get_args

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QHeaderView,
    QLineEdit,
    QPushButton,
    QTableWidget,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.engine.recipe import Recipe
from gadesk.gui.dialogs import ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.drawing.theme import Theme
from gadesk.gui.forms.workbook_sheet import WorkbookSheet
from gadesk.gui.messages import dialog_button, heading, ok_and_cancel, plain_label, sentence, show_error
from gadesk.pictures.colours import Colour
from gadesk.problems.workbook.statement import RELATIONS, Aim, Rule, Statement
from gadesk.readers.numbers import parse_number
from gadesk.readers.workbooks.addresses import Area
from gadesk.workbench.workbooks import Copy, Opened, open_workbook, workbook_of

_AIMS = ("Minimise it", "Maximise it", "Bring it to")
_GOAL, _CHANGING, _LIMITED = Colour.CROSSOVER, Colour.FIRST_PARENT, Colour.SECOND_PARENT


def open_model(window: QWidget, document: Document, path: Path, sheet: str = "") -> None:
    """A workbook's only model is made ready to run. Anything else is settled in the dialog."""

    def use(opened: Opened) -> None:
        def ask(error: Exception | None = None) -> None:
            WorkbookDialog(window, document, opened, error).open()

        if len(opened.stored) == 1:
            document.set_up(
                opened.settings_for(opened.first._replace(ignores_whole_numbers=False)), None, ask
            )
        else:
            ask()

    document.send(lambda _: open_workbook(path, sheet), use, activity=f"Reading {path.name}…")


def show_sheets(window: QWidget, document: Document, path: Path | None = None, sheet: str = "") -> None:
    """Those of a file, or else of the workbook that is being solved."""
    recipe = document.recipe
    document.send(
        lambda _: workbook_of(recipe) if path is None else open_workbook(path, sheet),
        lambda opened: WorkbookDialog(window, document, opened).open(),
        activity="Reading…",
    )


def copy_button(parent: QWidget, document: Document, copy: Copy) -> QPushButton:
    def write(path: Path) -> None:
        document.send(lambda _: copy.write(path), activity=f"Writing {path.name}…")

    title = "Save the answer in a copy of the workbook"
    return dialog_button(
        "Save in a copy of the &workbook…", lambda: ask_to_save(parent, title, copy.name, copy.formats, write)
    )


class WorkbookDialog(QDialog):
    def __init__(
        self, parent: QWidget, document: Document, opened: Opened, error: Exception | None = None
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(opened.name)
        self.resize(1240, 640)
        self._document = document
        self._opened = opened
        self._home = opened.first.sheet
        self._following: QLineEdit | None = None
        """The right side of a new constraint, which takes the next cells that are selected with the mouse."""
        self._closed: list[int] = []
        self.finished.connect(self._closed.append)
        self._colours = Theme(self.palette().color(QPalette.ColorRole.Window).lightnessF() < 0.5).colours
        self.sheet = WorkbookSheet(opened.book)
        self.sheet.selected.connect(self._follow)
        self.error = plain_label(role=QPalette.ColorRole.BrightText, wrap=True)
        self.error.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        buttons = ok_and_cancel(self, self._use)
        self._ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        layout, middle = QVBoxLayout(self), QHBoxLayout()
        middle.addWidget(self.sheet, 1)
        middle.addWidget(self._panel())
        layout.addLayout(middle, 1)
        layout.addWidget(self.error)
        layout.addWidget(buttons)
        self._ok.setDefault(True)
        # Only once it has its size can the sheet be scrolled to the model.
        QTimer.singleShot(0, self, lambda: self._begin(error))

    def _begin(self, error: Exception | None) -> None:
        self._show(self._opened.first)
        if error is not None:
            self._refuse(error)

    def _panel(self) -> QWidget:
        stored = self._opened.stored
        self.models = QComboBox()
        self.models.setAccessibleName("Stored model")
        self.models.addItems([f"The model on {sheet}" for sheet in stored])
        self.models.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.models.activated.connect(lambda place: self._show(list(stored.values())[place]))
        self.objective, self.variables = self._cell_field("Goal cell"), self._cell_field("Cells to change")
        self.objective.setPlaceholderText("such as B9")
        self.variables.setPlaceholderText("such as B2:D2, F4")
        self.aim, self.value = QComboBox(), QLineEdit()
        self.aim.addItems(_AIMS)
        self.aim.setAccessibleName("What to do with the goal")
        self.aim.currentIndexChanged.connect(lambda place: self.value.setVisible(place == 2))
        self.value.setAccessibleName("Value to reach")
        self.value.hide()
        self.non_negative = QCheckBox("They are at least 0, unless a constraint says otherwise")
        self.rules = QTableWidget(0, 3)
        self.rules.setAccessibleName("Constraints")
        self.rules.setHorizontalHeaderLabels(["Cells", "Must be", "Limit"])
        self.rules.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.rules.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self.rules.setTabKeyNavigation(False)
        self.rules.verticalHeader().setDefaultSectionSize(self.aim.sizeHint().height())

        panel = QWidget()
        panel.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 56)
        lines = QVBoxLayout(panel)
        lines.setContentsMargins(6, 0, 0, 0)

        def line(*widgets: QWidget) -> None:
            row = QHBoxLayout()
            for widget in widgets:
                row.addWidget(widget)
            lines.addLayout(row)

        intro = "Select cells on the sheet, then say here what they are. Hold Ctrl to select several ranges."
        if len(stored) > 1:
            line(
                plain_label(
                    f"Solver has stored {len(stored)} models in this workbook. Which one do you want?",
                    wrap=True,
                )
            )
            line(self.models)
        else:
            line(plain_label(intro, wrap=True))
        line(self._heading("Goal", _GOAL))
        line(self.objective, self._picker(self.objective))
        line(self.aim, self.value)
        line(self._heading("Cells to change", _CHANGING))
        line(self.variables, self._picker(self.variables))
        line(self.non_negative)
        line(self._heading("Constraints", _LIMITED))
        lines.addWidget(self.rules, 1)
        line(
            dialog_button("&Add one for the selection", self._add_for_selection),
            dialog_button("&Remove", self._remove),
        )
        line(
            plain_label(
                "After adding one, select its limit on the sheet, or type it.",
                QPalette.ColorRole.PlaceholderText,
                wrap=True,
            )
        )
        return panel

    def _heading(self, text: str, colour: Colour) -> QWidget:
        """In the colour of its cells."""
        label = heading(text)
        palette = label.palette()
        palette.setColor(QPalette.ColorRole.Window, self._tint(colour))
        label.setPalette(palette)
        label.setAutoFillBackground(True)
        label.setIndent(6)
        return label

    def _tint(self, colour: Colour) -> QColor:
        tint = QColor(self._colours[colour])
        tint.setAlphaF(0.65)
        return tint

    def _cell_field(self, name: str, text: str = "") -> QLineEdit:
        field = QLineEdit(text)
        field.setAccessibleName(name)
        field.textChanged.connect(self._colour_cells)
        field.textEdited.connect(self._stop_following)
        return field

    def _picker(self, field: QLineEdit) -> QPushButton:
        def pick() -> None:
            self._stop_following()
            field.setText(self._selection())

        button = dialog_button("Use the selection", pick)
        button.setAccessibleName(f"Use the selection as the {field.accessibleName().lower()}")
        return button

    def _selection(self) -> str:
        """The model's own sheet is the one on which its first cells are picked."""
        if not (self.objective.text() or self.variables.text() or self.rules.rowCount()):
            self._home = self.sheet.sheet
        return ", ".join(area.text(self._home) for area in self.sheet.selection())

    def _stop_following(self) -> None:
        self._following = None

    def _follow(self) -> None:
        if self._following is not None and self._following.isEnabled() and self.sheet.selection():
            self._following.setText(self._selection())
        self._stop_following()

    def parts(self, row: int) -> tuple[QLineEdit, QComboBox, QLineEdit]:
        left, relation, right = (self.rules.cellWidget(row, column) for column in range(3))
        assert (
            isinstance(left, QLineEdit) and isinstance(relation, QComboBox) and isinstance(right, QLineEdit)
        )
        return left, relation, right

    def _add(self, rule: Rule) -> QLineEdit:
        row = self.rules.rowCount()
        left = self._cell_field(f"Cells of constraint {row + 1}", rule.left)
        right = self._cell_field(f"Limit of constraint {row + 1}", rule.right)
        relation = QComboBox()
        relation.setAccessibleName(f"Kind of constraint {row + 1}")
        relation.addItems(RELATIONS)
        relation.currentIndexChanged.connect(lambda place: right.setEnabled(place < 3))
        relation.setCurrentText(rule.relation)
        self.rules.insertRow(row)
        for column, widget in enumerate((left, relation, right)):
            self.rules.setCellWidget(row, column, widget)
        for field in (left, right):
            field.setFrame(False)
            field.setCursorPosition(0)
        return right

    def _add_for_selection(self) -> None:
        self._stop_following()
        right = self._add(Rule(self._selection(), "<="))
        self.rules.setCurrentCell(self.rules.rowCount() - 1, 2)
        right.setFocus()
        self._following = right
        self._colour_cells()

    def _remove(self) -> None:
        self._stop_following()
        rows = {index.row() for index in self.rules.selectedIndexes()} or {self.rules.currentRow()}
        for row in sorted(rows, reverse=True):
            self.rules.removeRow(row)
        self._colour_cells()

    def _show(self, statement: Statement) -> None:
        self._stop_following()
        self._home = statement.sheet
        self.error.clear()
        if statement.sheet in self._opened.stored:
            self.models.setCurrentIndex(list(self._opened.stored).index(statement.sheet))
        self.rules.setRowCount(0)
        for rule in statement.rules:
            self._add(rule)
        self.objective.setText(statement.objective)
        self.aim.setCurrentIndex(get_args(Aim).index(statement.goal))
        self.value.setText(f"{statement.value:.15g}" if statement.goal == "reach" else "")
        self.variables.setText(statement.variables)
        self.non_negative.setChecked(statement.non_negative)
        self._colour_cells()
        areas = self._opened.areas(statement.variables, self._home)
        self.sheet.reveal(areas[0] if areas else Area.at((self._home, 1, 1)))

    def _colour_cells(self) -> None:
        texts = [(self.objective.text(), _GOAL), (self.variables.text(), _CHANGING)]
        for row in range(self.rules.rowCount()):
            texts += [(field.text(), _LIMITED) for field in self.parts(row)[::2] if field.isEnabled()]
        areas = partial(self._opened.areas, sheet=self._home)
        self.sheet.tint([(area, self._tint(colour)) for text, colour in texts for area in areas(text)])

    def _statement(self) -> Statement:
        rules = []
        for row in range(self.rules.rowCount()):
            left, relation, right = self.parts(row)
            rule = Rule(
                left.text().strip(), relation.currentText(), right.text().strip() if right.isEnabled() else ""
            )
            if not rule.left or (right.isEnabled() and not rule.right):
                raise InputError(f"constraint {row + 1} has no {'limit' if rule.left else 'cells'} yet")
            rules.append(rule)
        goal: Aim = get_args(Aim)[self.aim.currentIndex()]
        if goal == "reach" and not self.value.text().strip():
            raise InputError("type the value that the goal is to be brought to")
        value = parse_number(self.value.text()) if goal == "reach" else 0.0
        objective, variables = self.objective.text().strip(), self.variables.text().strip()
        return Statement(
            self._home, objective, goal, value, variables, tuple(rules), self.non_negative.isChecked()
        )

    def _use(self) -> None:
        document, opened, closed = self._document, self._opened, self._closed
        try:
            statement = self._statement()
        except InputError as error:
            self._refuse(error)
            return

        def begin(recipe: Recipe) -> None:
            if not closed:
                document.begin(recipe)
                document.send(lambda driver: driver.annotate())
                self.accept()

        self._ok.setEnabled(False)
        seed = document.recipe.seed
        document.send(
            lambda _: opened.recipe_for(statement, seed),
            begin,
            lambda error: None if closed else self._refuse(error),
            "Checking the model…",
        )

    def _refuse(self, error: Exception) -> None:
        self._ok.setEnabled(True)
        self._stop_following()
        if not isinstance(error, InputError):
            show_error(self, error)
            return
        place = error.place.rpartition(self._opened.name)[2].removeprefix("problem.").strip(", ")
        self.error.setText(sentence(f"{place}: {error.cause}" if place else error.cause))
        cell = self._opened.cell_at_fault(error)
        if cell is not None:
            self.sheet.reveal(cell, select=True)
