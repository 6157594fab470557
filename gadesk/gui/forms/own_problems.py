"""The commands that lead to the dialogs of this package."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from gadesk.core.errors import InputError
from gadesk.engine.resolve import build_problem
from gadesk.gui.dialogs import ask_to_open, ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.forms.answer_dialog import AnswerDialog
from gadesk.gui.forms.formula_dialog import FormulaDialog
from gadesk.gui.forms.table_dialog import TableDialog
from gadesk.gui.messages import message_box, show_error
from gadesk.problems.formula import Formula
from gadesk.problems.parts.tabular import Tabular
from gadesk.problems.python import PythonFitness, PythonTask
from gadesk.storage.answers import write_text
from gadesk.storage.sources import TABLE, kind_of


class OwnProblems:
    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self._pastes: list[tempfile.TemporaryDirectory[str]] = []

    def close(self) -> None:
        for folder in self._pastes:
            folder.cleanup()

    def edit(self) -> None:
        problem = self._document.recipe.problem
        if isinstance(problem, PythonFitness):
            self._save_template(problem)
        elif not isinstance(problem, Tabular):
            self.type_formula()
        elif problem.file and problem.file.is_absolute() and "left_out" in self._document.recipe.task.data:
            TableDialog(self._window, self._document, problem.dump()).open()
        else:
            ask_to_open(self._window, "Choose a table", "All files (*)", self.use_file)

    def type_formula(self) -> None:
        problem = self._document.recipe.problem
        shown = problem if isinstance(problem, Formula) else build_problem("formula")
        FormulaDialog(self._window, self._document, shown.dump()).open()

    def use_file(self, path: Path) -> None:
        """A file for the problem that is chosen in the form."""
        problem = self._document.recipe.problem

        def use(kind: str) -> None:
            if kind == TABLE and isinstance(problem, Tabular):
                TableDialog(self._window, self._document, {"kind": problem.kind, "file": path}).open()
            else:
                kept = problem.dump() if isinstance(problem, PythonFitness) else {"kind": problem.kind}
                self._document.set_up(kept | {"file": path})

        self._document.send(lambda _: kind_of(path), use, activity=f"Reading {path.name}…")

    def paste_cells(self) -> None:
        text = QApplication.clipboard().text()
        if len(text.strip().splitlines()) < 2:
            show_error(self._window, InputError("copy some rows of cells from a spreadsheet first"))
            return
        self._pastes.append(tempfile.TemporaryDirectory())
        path = Path(self._pastes[-1].name, "Pasted cells.tsv")
        write_text(path, text)
        TableDialog(self._window, self._document, {"file": path}).open()

    def _save_template(self, problem: PythonFitness) -> None:
        def write(path: Path) -> None:
            self._document.send(lambda _: write_text(path, problem.template), lambda _: self.use_file(path))

        ask_to_save(self._window, "Save a template to edit", "fitness", {"py": "Python file"}, write)

    def ask_permission(self, task: PythonTask, then: Callable[[], object]) -> None:
        def agree() -> None:
            task.allow()
            then()

        question = f"Run the Python code in {task.problem.label}?"
        text = f"{question}\n\nIt can do anything on this computer that you can. "
        box = message_box(self._window, QMessageBox.Icon.Warning, text + "Run it only if you trust it.")
        box.setDetailedText(task.source)
        box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)
        box.accepted.connect(agree)
        box.open()

    def show_answer(self) -> None:
        if self._document.frame.generation is None:
            show_error(self._window, InputError("there is no answer yet; press Run first"))
        else:
            AnswerDialog(self._window, self._document).open()
