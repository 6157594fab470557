"""Typing objectives, variables and constraints, with each mistake marked where it is."""

from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPalette, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QPlainTextEdit,
    QTextEdit,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.engine.resolve import build_problem
from gadesk.formulas.headings import goal_of
from gadesk.formulas.syntax import FormulaError
from gadesk.gui.document import Document
from gadesk.gui.forms.variables_table import VariablesTable
from gadesk.gui.messages import ask_to_discard, plain_label, sentence

_HELP = (
    "Write 2x or 2*x, x^2, pi, sqrt, abs, exp, ln, sin, min, max, round, if(x > 0, a, b). "
    "With a count: x[1], sum(x^2), sum(i * x[i], i, 1, 10). "
    "For a bit string: value(b), ones(b), length(b). "
    "You can also paste from Python, MATLAB, Excel or a paper."
)


class FormulaDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, settings: Settings) -> None:
        super().__init__(parent)
        self.setWindowTitle("Your own formula")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(860, 620)
        self._document, self._settings = document, settings
        self._timer = QTimer(self, singleShot=True, interval=300)
        self._timer.timeout.connect(self._check)
        goals, formulas = settings["goal"], settings["objective"]
        self.goal = QComboBox()
        self.goal.addItems(["Minimise", "Maximise"])
        self.goal.setCurrentText(goals[0].capitalize())
        self.goal.setAccessibleName("Goal")
        self.goal.setPlaceholderText("As each line says")
        self._chosen_goal = self.goal.currentIndex()
        self.goal.currentIndexChanged.connect(self._keep_goal)
        if len(set(goals)) > 1:
            names = [variable["name"] for variable in settings["variables"]]
            formulas = [
                text if goal_of(text, names)[0] else f"{goal} {text}"
                for goal, text in zip(goals, formulas, strict=True)
            ]
        self.texts = {
            "objective": self._lines(formulas, "Objectives"),
            "constraints": self._lines(settings["constraints"], "Constraints"),
        }
        self.variables = VariablesTable(settings["variables"])
        self.variables.typed.connect(self._timer.start)
        self.variables.picked.connect(self._check)
        self._timer.start()
        self.error = plain_label(role=QPalette.ColorRole.BrightText, wrap=True)
        self.error.setMinimumHeight(3 * self.fontMetrics().height())
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self._use)
        buttons.rejected.connect(self.reject)

        layout, first = QVBoxLayout(self), QHBoxLayout()
        first.addWidget(self.goal)
        first.addWidget(
            plain_label('One objective a line. A line may begin with "maximise" or "minimise".'), 1
        )
        about = "Variables. Step, count and present design may be left empty."
        layout.addLayout(first)
        layout.addWidget(self.texts["objective"], 2)
        layout.addLayout(self.variables.heading(about, "Add a variable"))
        layout.addWidget(self.variables, 5)
        layout.addWidget(plain_label("Constraints, one a line, such as x + y <= 10"))
        layout.addWidget(self.texts["constraints"], 3)
        layout.addWidget(plain_label(_HELP, QPalette.ColorRole.PlaceholderText, wrap=True))
        layout.addWidget(self.error)
        layout.addWidget(buttons)
        self._at_first = self._typed()
        self.texts["objective"].textChanged.connect(self._show_goal)
        self._show_goal()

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
        return [*(editor.toPlainText() for editor in self.texts.values()), *self.variables.texts()]

    def reject(self) -> None:
        if self._typed() == self._at_first:
            super().reject()
        else:
            ask_to_discard(self)

    def _lines(self, lines: list[str], name: str) -> QPlainTextEdit:
        editor = QPlainTextEdit(plainText="\n".join(lines), tabChangesFocus=True)
        editor.setAccessibleName(name)
        editor.setMinimumHeight(50)
        editor.textChanged.connect(self._timer.start)
        return editor

    def cell(self, row: int, name: str) -> Any:
        return self.variables.cell(row, name)

    def _numbered_lines(self, name: str) -> list[tuple[int, str]]:
        return [
            (number, line)
            for number, line in enumerate(self.texts[name].toPlainText().split("\n"))
            if line.strip()
        ]

    def _goal_of(self, line: str) -> tuple[str, int]:
        return goal_of(line, self.variables.names())

    def _read(self) -> Settings:
        objectives = [(line, *self._goal_of(line)) for _, line in self._numbered_lines("objective")]
        return self._settings | {
            "objective": [line[start:] for line, _, start in objectives],
            "goal": [goal or self.goal.currentText() for _, goal, _ in objectives] or ["minimise"],
            "variables": self.variables.read(),
            "constraints": [line for _, line in self._numbered_lines("constraints")],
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
            # Qt counts in UTF-16, where a letter from an equation editor takes two places.
            first, last = (
                cursor.position() + len(text.encode("utf-16-le")) // 2 for text in (before, through)
            )
            cursor.setPosition(first)
            cursor.setPosition(last, QTextCursor.MoveMode.KeepAnchor)
            style.setBackground(colour)
            style.setForeground(self.palette().base())
            mark.cursor, mark.format = cursor, style
            editor.setExtraSelections([mark])
            where, cause = f"{where}, line {line_number + 1}", error.reason
        else:
            where = self.variables.mark(error.place) or where
        self.error.setText(sentence(f"{where}: {cause}"))

    def _use(self) -> None:
        settings = self._check()
        if settings is not None:
            self._document.set_up(settings)
            self.accept()
