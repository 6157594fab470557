"""The commands that lead to the dialogs of this package."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.engine.resolve import build_problem
from gadesk.evaluation.python.consent import Runnable, allow_script, question_about
from gadesk.gui.dialogs import ask_to_open, ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.forms.answer_dialog import open_answer
from gadesk.gui.forms.formula_dialog import FormulaDialog
from gadesk.gui.forms.laboratory_dialog import LaboratoryDialog
from gadesk.gui.forms.program_dialog import ProgramDialog
from gadesk.gui.forms.reading_dialog import ask_if_ambiguous
from gadesk.gui.forms.table_dialog import TableDialog
from gadesk.gui.forms.workbook_dialog import open_model, show_sheets
from gadesk.gui.messages import message_box, show_error
from gadesk.storage.answers import write_text
from gadesk.workbench.own_problems import (
    formula_settings,
    has_table_at_hand,
    needs_columns,
    settings_with_file,
    template_of,
)


def open_problem(
    window: QWidget, document: Document, problem: Settings, *, takes_tables: bool = True
) -> None:
    """Begin a run on a problem's file, once the user has said what a table holds or settled any doubt."""
    path = problem["file"]
    ask = ask_how_to_read(window, document, problem)

    def use(is_table: bool) -> None:
        if is_table:
            TableDialog(window, document, problem).open()
        else:
            document.set_up(problem, otherwise=ask)

    document.send(lambda _: takes_tables and needs_columns(problem), use, ask, f"Reading {path.name}…")


def ask_how_to_read(window: QWidget, document: Document, problem: Settings) -> Callable[[Exception], None]:
    """What to do with an error from a problem's file."""

    def use(answer: Settings) -> None:
        open_problem(window, document, problem | answer)

    return ask_if_ambiguous(window, document, problem["file"], use, document.failed.emit)


class OwnProblems:
    def __init__(self, window: QWidget, document: Document) -> None:
        self._window, self._document = window, document
        self.open_editor: Callable[[Path], None] = lambda _: None
        self._pastes: list[tempfile.TemporaryDirectory[str]] = []

    def close(self) -> None:
        for folder in self._pastes:
            folder.cleanup()

    def edit(self) -> None:
        editors = {
            "code": self._save_template,
            "formula": self.type_formula,
            "table": self._edit_table,
            "workbook": lambda: show_sheets(self._window, self._document),
            "program": self.set_up_program,
            "laboratory": self.set_up_laboratory,
        }
        editors[self._document.recipe.problem.editor]()

    def _edit_table(self) -> None:
        recipe = self._document.recipe
        if has_table_at_hand(recipe):
            TableDialog(self._window, self._document, recipe.problem.dump()).open()
        else:
            ask_to_open(self._window, "Choose a table", "All files (*)", self.use_file)

    def type_formula(self) -> None:
        FormulaDialog(self._window, self._document, formula_settings(self._document.recipe)).open()

    def set_up_program(self) -> None:
        ProgramDialog(self._window, self._document, self.ask_permission).open()

    def set_up_laboratory(self) -> None:
        def begin(_: object) -> None:
            LaboratoryDialog(self._window, self._document).open()

        self._document.send(bool, begin, activity=None, aside=True)  # What was typed last is in by then.

    def show_model(self, problem: Settings) -> None:
        def show(settings: Settings) -> None:
            FormulaDialog(self._window, self._document, settings).open()

        self._document.send(lambda _: build_problem(problem).dump(), show, activity="Reading…")

    def use_file(self, path: Path) -> None:
        """A file for the problem that is chosen in the form."""
        recipe = self._document.recipe
        if recipe.problem.editor == "workbook":
            open_model(self._window, self._document, path)
            return
        takes_tables = recipe.problem.editor == "table"
        open_problem(
            self._window, self._document, settings_with_file(recipe, path), takes_tables=takes_tables
        )

    def paste_cells(self) -> None:
        text = QApplication.clipboard().text()
        if len(text.strip().splitlines()) < 2:
            show_error(self._window, InputError("copy some rows of cells from a spreadsheet first"))
            return
        self._pastes.append(tempfile.TemporaryDirectory())
        path = Path(self._pastes[-1].name, "Pasted cells.tsv")
        write_text(path, text)
        TableDialog(self._window, self._document, {"file": path}).open()

    def _save_template(self) -> None:
        template = template_of(self._document.recipe)

        def use(path: Path) -> None:
            self.use_file(path)
            self.open_editor(path)

        def write(path: Path) -> None:
            self._document.send(lambda _: write_text(path, template), lambda _: use(path))

        ask_to_save(self._window, "Save a template to edit", "fitness", {"py": "Python file"}, write)

    def ask_permission(self, script: Runnable, then: Callable[[], object]) -> None:
        def agree() -> None:
            allow_script(script)
            then()

        text = f"{question_about(script)}\n\nIt can do anything on this computer that you can. "
        parent = QApplication.activeModalWidget() or self._window
        box = message_box(parent, QMessageBox.Icon.Warning, text + "Run it only if you trust it.")
        box.setDetailedText(script.listing)
        box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(QMessageBox.StandardButton.Cancel)
        box.accepted.connect(agree)
        box.open()

    def show_answer(self) -> None:
        if self._document.frame.generation is None:
            show_error(self._window, InputError("there is no answer yet; press Run first"))
        else:
            open_answer(self._window, self._document)
