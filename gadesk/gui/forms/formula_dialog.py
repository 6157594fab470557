"""Typing objectives, variables and constraints, with each mistake marked where it is."""

from functools import partial
from typing import Any

from PySide6.QtCore import QMargins, QSize, Qt, QTimer
from PySide6.QtGui import QPalette, QSyntaxHighlighter, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.engine.resolve import build_problem
from gadesk.formulas.headings import goal_of
from gadesk.formulas.statements import Statement, is_comment, statements_in, without_comments
from gadesk.formulas.syntax import FormulaError
from gadesk.gui.document import Document
from gadesk.gui.forms.model_tables import ModelTables
from gadesk.gui.forms.variables_table import VariablesTable
from gadesk.gui.messages import ask_to_discard, confirm, ok_and_cancel, plain_label, sentence
from gadesk.problems.parts.model_tables import tables_of
from gadesk.storage.examples import example_models

_HELP = (
    "Write 2x or 2*x, x^2, pi, sqrt, abs, exp, ln, sin, min, max, round, if(x > 0, a, b). "
    "With a count: x[1], sum(x^2), sum(cost[i] x[i] for i in 1..10), x[i] <= cap[i] for each i. "
    "For a bit string: value(b), ones(b), length(b). A comment begins with #. "
    "You can also paste from Python, MATLAB, Excel or a paper."
)
_EXAMPLES = {
    "definitions": "L = 14  # a constant\narea = pi r^2\ncost = [3, 5, 4]\ndays = 1..7",
    "constraints": "x + y <= 10\nBudget: sum(cost x) <= 500\nx[d] >= need[d] for each d in days",
}


class _Comments(QSyntaxHighlighter):
    def __init__(self, editor: QPlainTextEdit) -> None:
        super().__init__(editor.document())
        self._colour = editor.palette().color(QPalette.ColorRole.PlaceholderText)

    def highlightBlock(self, text: str) -> None:
        start = _width(without_comments(text).rstrip())
        self.setFormat(start, _width(text) - start, self._colour)


def _width(text: str) -> int:
    """Qt counts in UTF-16, where a letter from an equation editor takes two places."""
    return len(text.encode("utf-16-le", "replace")) // 2


class FormulaDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, settings: Settings) -> None:
        super().__init__(parent)
        self.setWindowTitle("Your own formula")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(
            self.screen().availableSize().shrunkBy(QMargins(20, 30, 20, 30)).boundedTo(QSize(1400, 800))
        )
        self._document = document
        self._timer = QTimer(self, singleShot=True, interval=300)
        self._timer.timeout.connect(self._check)
        self.goal = QComboBox()
        self.goal.addItems(["Minimise", "Maximise"])
        self.goal.setAccessibleName("Goal")
        self.goal.setPlaceholderText("As each line says")
        self._chosen_goal = 0
        self.goal.currentIndexChanged.connect(self._keep_goal)
        names = {"objective": "Objectives", "definitions": "Definitions", "constraints": "Constraints"}
        self.texts = {name: self._editor(title, _EXAMPLES.get(name, "")) for name, title in names.items()}
        self.variables = VariablesTable([])
        self.variables.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.tables = ModelTables(document)
        self.error = plain_label(role=QPalette.ColorRole.BrightText, wrap=True)
        self.error.setMinimumHeight(2 * self.fontMetrics().height())
        self._arrange()
        self._fill(settings)
        self.variables.typed.connect(self._timer.start)
        self.variables.picked.connect(self._timer.start)
        self.tables.changed.connect(self._timer.start)
        self.texts["objective"].textChanged.connect(self._show_goal)

    def _arrange(self) -> None:
        examples = QPushButton("Examples", autoDefault=False)
        examples.setMenu(QMenu(examples))
        for title, problem in example_models().items():
            examples.menu().addAction(title, partial(self._offer_example, problem))
        buttons = ok_and_cancel(self, self._use)

        first, columns, last = QHBoxLayout(), QGridLayout(), QHBoxLayout()
        first.addWidget(self.goal)
        first.addWidget(
            plain_label('One objective a line. A line may begin with "maximise" or "minimise".'), 1
        )
        first.addWidget(examples)
        parts: list[tuple[str, QWidget, int]] = [
            ("Definitions: constants and quantities, in any order", self.texts["definitions"], 7),
            ("Constraints, one a line, with any label before a colon", self.texts["constraints"], 9),
            ("Tables", self.tables, 4),
        ]
        for column, (text, widget, stretch) in enumerate(parts):
            columns.addWidget(plain_label(text), 0, column)
            columns.addWidget(widget, 1, column)
            columns.setColumnStretch(column, stretch)
        last.addWidget(self.error, 1)
        last.addWidget(buttons)
        layout = QVBoxLayout(self)
        layout.addLayout(first)
        layout.addWidget(self.texts["objective"], 1)
        layout.addLayout(
            self.variables.heading("Variables. What you do not need may be left empty.", "Add a variable")
        )
        layout.addWidget(self.variables, 4)
        layout.addLayout(columns, 7)
        layout.addWidget(plain_label(_HELP, QPalette.ColorRole.PlaceholderText, wrap=True))
        layout.addLayout(last)

    def _fill(self, settings: Settings) -> None:
        self._settings = settings
        goals, formulas = settings["goal"], settings["objective"]
        self.variables.show_variables(settings["variables"])
        if len(set(goals)) > 1:
            formulas = [
                text if self._goal_of(text)[0] else f"{goal} {text}"
                for goal, text in zip(goals, formulas, strict=True)
            ]
        for name, lines in (settings | {"objective": formulas}).items():
            if name in self.texts:
                self.texts[name].setPlainText("\n".join(lines))
        self.tables.show_tables(tables_of(settings["tables"], "tables"))
        self._chosen_goal = self.goal.findText(goals[0].capitalize())
        self._show_goal()
        self._at_first = self._typed()
        self._timer.start()

    def _offer_example(self, problem: Settings) -> None:
        def show() -> None:
            self._fill(build_problem(problem).dump())

        if self._typed() == self._at_first:
            show()
        else:
            confirm(self, "Replace what you have typed with the example?", show)

    def _show_goal(self) -> None:
        """The box is the goal of the lines that state none. If all do, it shows what they say."""
        stated = {self._goal_of(line)[0] for _, line in self._numbered_lines("objective")}
        is_settled = bool(stated) and "" not in stated
        self.goal.setEnabled(not is_settled)
        if is_settled:
            self.goal.setCurrentIndex(
                self.goal.findText(min(stated).capitalize()) if len(stated) == 1 else -1
            )
        else:
            self.goal.setCurrentIndex(self._chosen_goal)

    def _keep_goal(self, index: int) -> None:
        if self.goal.isEnabled():
            self._chosen_goal = index

    def _typed(self) -> list[str]:
        return [
            *(editor.toPlainText() for editor in self.texts.values()),
            *self.variables.texts(),
            *map(repr, self.tables.tables),
        ]

    def reject(self) -> None:
        if self._typed() == self._at_first:
            super().reject()
        else:
            ask_to_discard(self)

    def _editor(self, name: str, example: str) -> QPlainTextEdit:
        editor = QPlainTextEdit(tabChangesFocus=True, placeholderText=example)
        editor.setAccessibleName(name)
        editor.setMinimumHeight(50)
        _Comments(editor)
        editor.textChanged.connect(self._timer.start)
        return editor

    def cell(self, row: int, name: str) -> Any:
        return self.variables.cell(row, name)

    def _numbered_lines(self, name: str) -> list[Statement]:
        return statements_in(self.texts[name].toPlainText())

    def _goal_of(self, line: str) -> tuple[str, int]:
        """The goal that it states, and how much of its beginning the goal box stands for."""
        goal, start = goal_of(without_comments(line), self.variables.names())
        return goal, 0 if is_comment(line.partition("\n")[0]) or "#" in line[:start] else start

    def _read(self) -> Settings:
        objectives = [(line, *self._goal_of(line)) for _, line in self._numbered_lines("objective")]
        return self._settings | {
            "objective": [line[start:] for line, _, start in objectives],
            "goal": [goal or self.goal.currentText() for _, goal, _ in objectives] or ["minimise"],
            "variables": self.variables.read(),
            "tables": [table.dump() for table in self.tables.tables],
            **{
                name: [line for _, line in self._numbered_lines(name)]
                for name in ("definitions", "constraints")
            },
        }

    def _check(self) -> Settings | None:
        self.error.clear()
        self._show_goal()
        for editor in self.texts.values():
            editor.setExtraSelections([])
        self.variables.refresh()
        try:
            settings = self._read()
            build_problem(settings)
        except InputError as error:
            self._mark(error)
            return None
        return settings

    def _mark(self, error: InputError) -> None:
        _, name, index = [*error.place.split("."), "", ""][:3]
        colour = self.palette().color(QPalette.ColorRole.BrightText)
        where, cause = name.capitalize(), error.cause
        if isinstance(error, FormulaError):
            line_number, line = self._numbered_lines(name)[int(index) - 1]
            start = self._goal_of(line)[1] if name == "objective" else 0
            editor, mark, style = self.texts[name], QTextEdit.ExtraSelection(), QTextCharFormat()
            cursor = QTextCursor(editor.document().findBlockByNumber(line_number))
            before = line[: min(start + error.start, len(line) - 1)]
            through = line[: start + max(error.end, error.start + 1)]
            first, last = (cursor.position() + _width(text) for text in (before, through))
            cursor.setPosition(first)
            cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
            style.setBackground(colour)
            style.setForeground(self.palette().base())
            mark.cursor, mark.format = cursor, style
            editor.setExtraSelections([mark])
            line_number += before.count("\n")
            where, cause = f"{where}, line {line_number + 1}", error.reason
        else:
            where = self.variables.mark(error.place) or where
        self.error.setText(sentence(f"{where}: {cause}"))

    def _use(self) -> None:
        settings = self._check()
        if settings is not None:
            self._document.set_up(settings)
            self.accept()
