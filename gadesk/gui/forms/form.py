"""The settings, as a form that is generated from the specs."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QFrame,
    QHBoxLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QToolButton,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import isValid

from gadesk.analysis.subject import is_own
from gadesk.core.errors import InputError
from gadesk.engine.recipe import Recipe
from gadesk.gui.background import NewestOnly
from gadesk.gui.document import Document
from gadesk.gui.forms.fields import Choice, make_editor, tick_box
from gadesk.gui.forms.own_code import CHOOSE, EDIT, WRITE
from gadesk.gui.forms.reading_notes import ReadingNotes
from gadesk.gui.messages import heading, plain_label, plain_tooltip, sentence
from gadesk.problems.answers import described
from gadesk.workbench.own_code import in_use
from gadesk.workbench.settings import Option, Setting, problem_setting, settings_of
from gadesk.workbench.sizes import is_large_task

_EDITORS = {
    "formula": "Edit the formulas…",
    "table": "Use a table…",
    "workbook": "Show the sheet…",
    "code": "Save a template…",
    "program": "Set up the program…",
    "laboratory": "Set up, or correct a trial…",
}
_LABEL_SHARE, _GAP = 4 / 9, 2
_OWN_CODE = (
    Option(WRITE, "Write your own…", "Saves a template that runs as it is, and opens it in your editor."),
    Option(CHOOSE, "From a Python file…", "Uses a function that you have written."),
)


class Row(QWidget):
    """A label, an editor, and room for what is wrong with a value."""

    file_chosen = Signal(object)
    code_wanted = Signal(str, str)
    """Carries the setting that takes a user's own code, and what to do about it."""

    def __init__(self, setting: Setting, document: Document) -> None:
        super().__init__()
        self._setting, self._document = setting, document
        parameter = setting.parameter
        more = _OWN_CODE if setting.role and parameter.type is not tuple else ()
        self.editor, self._show = make_editor(parameter, setting.options + more, self._commit)
        self.editor.setObjectName(setting.path)
        self.editor.setAccessibleName(setting.path.replace(".", " ").replace("_", " "))
        self.switch: QCheckBox | None = None
        if parameter.optional and not parameter.unset and parameter.type in (int, float):
            self.switch = tick_box(parameter.label, self._switch)
        self.error = plain_label(role=QPalette.ColorRole.BrightText, wrap=True)
        self.error.hide()
        # Boxes in boxes, since a grid gives a wrapped message the wrong height.
        lines, line = QVBoxLayout(self), QHBoxLayout()
        lines.setContentsMargins(0, 0, 0, 0)
        lines.setSpacing(2)
        lines.addLayout(line)
        lines.addWidget(self.error)
        line.setSpacing(_GAP)
        self._line = line
        self.label: QWidget | None = None
        if setting.path != "problem.kind":
            label = self.label = self.switch or plain_label(parameter.label)
            belongs_to_operator = setting.path.count(".") > 1 and not setting.path.endswith(".kind")
            label.setContentsMargins(12 * belongs_to_operator, 0, 0, 0)
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            line.addWidget(label)
        self.editor.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        line.addWidget(self.editor)
        self.edit_code = QPushButton("Edit the code…", self)
        self.edit_code.hide()
        self.edit_code.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.edit_code.clicked.connect(lambda: self.code_wanted.emit(setting.role, EDIT))
        lines.addWidget(self.edit_code, alignment=Qt.AlignmentFlag.AlignRight)

    def show_setting(self, setting: Setting) -> None:
        self._setting = setting
        self._show(setting.value)
        self.error.hide()
        self.edit_code.setVisible(bool(setting.role and in_use(self._document.recipe, setting.role)))
        if self.switch:
            self.switch.setChecked(setting.value is not None)
        self.setToolTip(plain_tooltip(f"{setting.parameter.help}\n\n{setting.help}".strip()))
        self._share_width()

    def resizeEvent(self, _: object) -> None:
        self._share_width()

    def _share_width(self) -> None:
        """Editors line up, unless a text needs more room. If both cannot fit, the editor goes below."""
        if self.label is None:
            return
        room, for_label = self.width() - _GAP, self.label.sizeHint().width()
        is_choice = isinstance(self.editor, Choice)
        for_editor = self.editor.width_wanted() if isinstance(self.editor, Choice) else room // 3
        stacked = is_choice and for_label + for_editor > room
        share = min(max(round(room * _LABEL_SHARE), for_label), room - for_editor)
        directions = QBoxLayout.Direction
        self._line.setDirection(directions.TopToBottom if stacked else directions.LeftToRight)
        self._line.setStretch(0, 0 if stacked else share)
        self._line.setStretch(1, 0 if stacked else room - share)

    def _switch(self, on: bool) -> None:
        optimum = self._document.recipe.task.optimum
        usual = optimum if self._setting.path == "stop.target" and optimum is not None else None
        self._commit((self._setting.parameter.example if usual is None else usual) if on else None)

    def _commit(self, value: object) -> None:
        setting = self._setting
        self.show_setting(setting)
        if setting.role and value in (WRITE, CHOOSE):
            self.code_wanted.emit(setting.role, value)
            return
        # An option's value may carry a user's code, of which Qt keeps only the text.
        value = next((option.value for option in setting.options if option.value == value), value)
        if isinstance(value, Path):
            self.file_chosen.emit(value)
            return
        try:
            self._document.edit({setting.path: value}, self._refuse_later)
        except InputError as error:
            self._refuse(error)

    def _refuse_later(self, error: Exception) -> None:
        if isValid(self) and isinstance(error, InputError):
            self._refuse(error)
        else:
            self._document.failed.emit(error)

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        own = error.place == self._setting.path or error.place.startswith("algorithm.elites")
        self.error.setText(sentence(error.cause) if own else f"{error}.")
        self.error.show()


class SideScroll(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)


class Form(SideScroll):
    file_chosen = Signal(object)
    code_wanted = Signal(str, str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._rows: dict[tuple[str, int, tuple[Option, ...]], Row] = {}
        self._headings = {name: heading(name) for name in ("Problem", "Algorithm", "Stop")}
        self._summary = plain_label(role=QPalette.ColorRole.PlaceholderText, wrap=True)
        self.reading, self._notes = ReadingNotes(), NewestOnly(self)
        self._noted: object = None
        self.reading.more.toggled.connect(lambda: self.show_recipe(document.recipe))
        self.edit = QPushButton()
        self.edit.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.unfold = tick_box("Show all settings", lambda _: self.show_recipe(document.recipe))
        self.unfold.setContentsMargins(0, 8, 0, 0)
        self._is_algorithm_open = False
        self.algorithm = QToolButton(self, autoRaise=True)
        self.algorithm.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.algorithm.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.algorithm.setToolTip("Show or hide the algorithm's settings")
        self.algorithm.clicked.connect(lambda: self._open_algorithm(not self._is_algorithm_open))
        document.algorithm_shown.connect(self._open_algorithm)
        body = QWidget()
        self._layout = QVBoxLayout(body)
        self._layout.setContentsMargins(10, 2, 10, 6)
        self._layout.setSpacing(3)
        self.setWidget(body)
        document.recipe_changed.connect(self.show_recipe)
        document.session_changed.connect(lambda *_: self.verticalScrollBar().setValue(0))
        self.show_recipe(document.recipe)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:  # Editors keep the height that they had in the old font.
            for row in self._rows.values():
                row.hide()
                row.deleteLater()
            self._rows = {}
            QTimer.singleShot(0, self, lambda: self.show_recipe(self._document.recipe))
        super().changeEvent(event)

    def _new_row(self, setting: Setting) -> Row:
        row = Row(setting, self._document)
        row.file_chosen.connect(self.file_chosen)
        row.code_wanted.connect(self.code_wanted)
        return row

    def _open_algorithm(self, is_open: bool) -> None:
        self._is_algorithm_open = is_open
        self.show_recipe(self._document.recipe)

    def _folds_algorithm(self, recipe: Recipe) -> bool:
        """Someone who solves a problem of their own sees only the method's name, until they ask."""
        can_fold = is_own(recipe.problem) and not self.unfold.isChecked() and not recipe.read_only
        self.algorithm.setVisible(can_fold)
        self.algorithm.setArrowType(
            Qt.ArrowType.UpArrow if self._is_algorithm_open else Qt.ArrowType.RightArrow
        )
        self.algorithm.setText(
            "Hide its settings" if self._is_algorithm_open else recipe.algorithm.method.title
        )
        return can_fold and not self._is_algorithm_open

    def row(self, path: str) -> Row:
        return next(row for key, row in self._rows.items() if key[0] == path)

    def show_recipe(self, recipe: Recipe) -> None:
        earlier, self._rows = self._rows, {}

        def rows(*settings: Setting) -> Iterator[Row]:
            for setting in settings:
                if self.unfold.isChecked() or not setting.folded:
                    # Rows that stay are kept, and with them the keyboard's focus.
                    key = (setting.path, id(setting.parameter), setting.options)
                    row = self._rows[key] = earlier.pop(key) if key in earlier else self._new_row(setting)
                    row.show_setting(setting)
                    yield row

        kind = problem_setting(recipe)
        about = sentence(recipe.read_only) if recipe.read_only else recipe.problem.summary()
        self._summary.setText(about.partition("\n\n")[0])
        widgets: list[QWidget] = [self._headings["Problem"], *rows(kind), self._summary, self.edit]
        widgets += rows(*settings_of(recipe.problem, "problem", recipe))
        widgets += [self.reading, self.reading.more]
        widgets += [self._headings["Algorithm"], self.algorithm]
        if not self._folds_algorithm(recipe):
            widgets += rows(*settings_of(recipe.algorithm, "algorithm", recipe))
        widgets += [self._headings["Stop"], *rows(*settings_of(recipe.stop, "stop", recipe))]
        while self._layout.takeAt(0):
            pass
        for row in earlier.values():
            row.hide()
            row.deleteLater()
        for widget in widgets:
            self._layout.addWidget(widget)
        self._layout.addSpacing(6)
        self._layout.addWidget(self.unfold)
        self._layout.addStretch()
        is_quick = not is_large_task(recipe.task)
        if not is_quick and recipe.task is not self._noted:
            self._notes.forget()
            self.reading.show_notes(())
        self._noted = recipe.task
        self._notes.ask(described(recipe.task).reading, self.reading.show_notes, quick=is_quick)
        self.edit.setText(_EDITORS.get(recipe.problem.editor, ""))
        self.edit.setVisible(bool(recipe.problem.editor) and not recipe.read_only)
        stops = [
            part for row in self._rows.values() for part in (row.switch, row.editor, row.edit_code) if part
        ]
        for one, following in pairwise([*stops, self.unfold]):
            self.setTabOrder(one, following)
