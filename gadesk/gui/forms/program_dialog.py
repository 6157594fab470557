"""Setting up an outside program, and trying it once."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QFontDatabase, QPalette
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QHBoxLayout,
    QPlainTextEdit,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.interruption import Interrupted
from gadesk.core.spec import Settings
from gadesk.evaluation.program.command import join_command, split_command
from gadesk.evaluation.python.consent import Runnable
from gadesk.evaluation.task import Task
from gadesk.gui.background import BackgroundJobs
from gadesk.gui.dialogs import ask_to_open
from gadesk.gui.document import Document
from gadesk.gui.forms.model_dialog import ModelDialog
from gadesk.gui.messages import dialog_button, plain_label, show_error
from gadesk.problems.program import Program
from gadesk.readers.text import read_text
from gadesk.workbench import programs

_EXAMPLE = "such as: solver --width {width} --height {height:.3f}"
_TEMPLATE_HINT = (
    "If the program reads a file, put its text here, with {width} where the value of width belongs."
)


def _page(*parts: QWidget | QHBoxLayout) -> QWidget:
    page = QWidget()
    layout = QVBoxLayout(page)
    for part in parts:
        layout.addLayout(part) if isinstance(part, QHBoxLayout) else layout.addWidget(part, 1)
    return page


def _text_area(name: str, text: str, hint: str) -> QPlainTextEdit:
    area = QPlainTextEdit(plainText=text, placeholderText=hint, tabChangesFocus=True)
    area.setAccessibleName(name)
    area.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
    return area


class ProgramDialog(ModelDialog):
    def __init__(
        self,
        parent: QWidget,
        document: Document,
        ask_permission: Callable[[Runnable, Callable[[], object]], None],
    ) -> None:
        self._draft = draft = programs.draft_of(document.recipe)
        super().__init__(parent, document, draft.settings, draft.stop)
        self.setWindowTitle("An outside program")
        self._ask_permission, self._is_trusted = ask_permission, draft.is_allowed
        self._jobs, self._cancelled = BackgroundJobs(self), threading.Event()
        settings, tips = draft.settings, {name: each.help for name, each in Program.parameters().items()}
        command, folder, inputs, outputs, copies, limits = [QHBoxLayout() for _ in range(6)]

        def field(line: QHBoxLayout, name: str, label: str, hint: str = "") -> None:
            value = settings[name]
            self.field(
                line, name, label, join_command(value) if isinstance(value, list) else value, tips[name], hint
            )

        field(command, "command", "Command", _EXAMPLE)
        command.addWidget(
            dialog_button(
                "Choose the program…", partial(self._choose, "Choose the program", self._take_program)
            )
        )
        field(folder, "folder", "Folder of its files", "where the files lie that the command names")
        field(inputs, "input", "Name of the input file", "input.txt")
        inputs.addWidget(
            dialog_button(
                "Load a template…", partial(self._choose, "Choose an input file", self._take_template)
            )
        )
        field(outputs, "output", "File with the results", "none: they are in what it prints")
        field(copies, "copies", "Copy for each call", "files that the program expects beside it")
        copies.addWidget(
            dialog_button("Add a file…", partial(self._choose, "Choose a file to copy", self._take_copy))
        )
        field(limits, "timeout", "Time limit of a call, in seconds")
        field(limits, "workers", "Calls at once", "all cores")
        self.field(
            limits, "calls", "Calls in all", draft.stop.get("calls"), "The run ends after so many calls."
        )
        self.template = _text_area("Template", draft.template, _TEMPLATE_HINT)
        self.template.textChanged.connect(self.timer.start)
        self.report = _text_area("What the try gave", "", "Press Try to call the program once.")
        self.report.setReadOnly(True)
        about = "Each result is the number after the last mention of its name. One bare number needs no name."
        self.tabs = QTabWidget()
        self.tabs.addTab(_page(self.results.heading(about, "Add a result"), self.results, outputs), "Results")
        self.tabs.addTab(_page(self.template, inputs, copies), "Input file")
        self.tabs.addTab(_page(self.report), "Last try")
        self.try_button = self.buttons.addButton("&Try", QDialogButtonBox.ButtonRole.ActionRole)
        self.try_button.setAutoDefault(False)
        self.try_button.setToolTip("Call it once, with the present values or the middle of each range")
        self.try_button.clicked.connect(self._try)
        self.finished.connect(self._end_try)

        layout = QVBoxLayout(self)
        layout.addLayout(
            self.variables.heading("Variables. Step, count and present may be left empty.", "Add a variable")
        )
        layout.addWidget(self.variables, 3)
        layout.addLayout(command)
        hint = (
            "Write {name} for a variable's value. If you place none, all values follow the command in order."
        )
        layout.addWidget(plain_label(hint, QPalette.ColorRole.PlaceholderText))
        layout.addLayout(folder)
        layout.addWidget(self.tabs, 5)
        layout.addLayout(limits)
        layout.addWidget(self.error)
        layout.addWidget(self.buttons)
        self.begin()

    def _choose(self, title: str, take: Callable[[Path], None]) -> None:
        def chosen(path: Path) -> None:
            try:
                take(path)
            except InputError as error:
                self.explain(error)

        ask_to_open(self, title, "All files (*)", chosen)

    def _words(self, name: str) -> list[str]:
        try:
            return split_command(self.fields[name].text())
        except InputError as error:
            raise InputError(error.cause, f"problem.{name}") from None

    def _take_program(self, path: Path) -> None:
        folder = self.fields["folder"]
        folder.setText(folder.text() or str(path.parent))
        word = path.name if path.parent == Path(folder.text()) else str(path)
        self.fields["command"].setText(join_command([word, *self._words("command")[1:]]))

    def _take_template(self, path: Path) -> None:
        self.template.setPlainText(read_text(path))
        self.fields["input"].setText(path.name)

    def _take_copy(self, path: Path) -> None:
        word = path.name if path.parent == Path(self.fields["folder"].text()) else str(path)
        self.fields["copies"].setText(join_command([*self._words("copies"), word]))

    def typed(self) -> Sequence[object]:
        return [*super().typed(), self.template.toPlainText()]

    def read(self) -> Settings:
        words, template = self._words("command"), self.template.toPlainText()
        settings = super().read() | {
            name: self.fields[name].text().strip() for name in ("folder", "input", "output")
        }
        if not words:
            raise InputError("type the program's name and its arguments, or choose it", "problem.command")
        if template != self._draft.template:
            settings |= {"template": template if template.strip() else "", "file": None}
        numbers = {"timeout": self.number("timeout", whole=False), "workers": self.number("workers")}
        return settings | numbers | {"command": words, "copies": self._words("copies")}

    def _once_allowed(self, task: Task, then: Callable[[], object]) -> None:
        """Whoever types a command means it to run. One that came in a file is asked about first."""

        def agreed() -> None:
            self._is_trusted = True
            programs.allow(task)
            then()

        agreed() if self._is_trusted else self._ask_permission(programs.command_of(task), agreed)

    def _try(self) -> None:
        if self._jobs.busy:
            self._cancelled.set()
            return
        task = self.check()
        if task is not None:
            self._once_allowed(task, partial(self._begin_try, task))

    def _begin_try(self, task: Task) -> None:
        self._cancelled.clear()
        self.try_button.setText("Stop the &try")
        self.report.setPlainText("The program is at work…")
        self.tabs.setCurrentIndex(2)
        self._jobs.ask(
            partial(programs.tried, task, self._cancelled.is_set), self._show_try, self._refuse_try
        )

    def _show_try(self, text: str) -> None:
        self.try_button.setText("&Try")
        self.report.setPlainText(text)

    def _refuse_try(self, error: Exception) -> None:
        self._show_try("It was stopped." if isinstance(error, Interrupted) else "")
        if isinstance(error, InputError):
            self.explain(error)
        elif not isinstance(error, Interrupted):
            show_error(self, error)

    def _end_try(self) -> None:
        self._cancelled.set()
        self._jobs.close()

    def use(self, task: Task) -> None:
        if self._is_trusted:
            programs.allow(task)
        changes = programs.live_changes(self._document.recipe, task, self.read_stop())
        if changes is None:
            super().use(task)
        else:  # It is the same fitness, so the calls so far are kept.
            self._document.edit(changes)
            self.accept()
