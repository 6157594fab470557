"""What the dialog for a workbook shows, and the settings that come of it."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gadesk.core.arrays import Genomes
from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import build_problem, resolve
from gadesk.evaluation.task import Task
from gadesk.formulas.excel.calculation import Calculation
from gadesk.formulas.excel.values import Areas, Unsupported
from gadesk.problems.answers import Filling
from gadesk.problems.workbook.problem import Workbook, naming
from gadesk.problems.workbook.statement import Statement, book_of, sheets_with_models, stored_statement
from gadesk.readers.workbooks.addresses import Area
from gadesk.readers.workbooks.book import Book
from gadesk.readers.workbooks.package import SUFFIXES
from gadesk.storage.answers import filled_format, write_filled

WORKBOOK = Workbook.kind


class Opened(NamedTuple):
    path: Path | None
    """None for the example."""
    book: Book
    stored: dict[str, Statement]
    """The models that Solver stored, by their sheets."""
    first: Statement
    """The one to begin with. It may be empty."""
    recipe: Recipe | None = None
    """The one that holds the workbook, if it is not read from its file."""

    @property
    def name(self) -> str:
        return Workbook.build({"file": self.path}).label

    def settings_for(self, statement: Statement) -> Settings:
        settings: Settings = {"kind": Workbook.kind, "file": self.path, "sheet": statement.sheet}
        stored = self.stored.get(statement.sheet)
        if stored and stored._replace(ignores_whole_numbers=False) == statement:
            return settings
        if not statement.variables:
            raise InputError('select the cells to change on the sheet, and press "Use the selection"')
        if not statement.objective and not statement.rules:
            raise InputError("a goal or a constraint is needed, or there would be nothing to solve")
        return settings | {
            "objective": statement.objective,
            "goal": statement.goal,
            "value": statement.value if statement.goal == "reach" else None,
            "variables": statement.variables,
            "constraints": list(map(str, statement.rules)),
            "non_negative": statement.non_negative,
        }

    def recipe_for(self, statement: Statement, seed: int) -> Recipe:
        task = self.recipe.task if self.recipe else None
        return resolve({"seed": seed, "problem": self.settings_for(statement)}, at_hand=task)

    def areas(self, text: str, sheet: str) -> list[Area]:
        """The cells that some text stands for, if it stands for any."""
        with suppress(InputError, Unsupported):
            found = Calculation(self.book, {}).formula(text, sheet) if text and "(" not in text else None
            return (
                [found] if isinstance(found, Area) else list(found.areas) if isinstance(found, Areas) else []
            )
        return []

    def cell_at_fault(self, error: InputError) -> Area | None:
        found = re.search(r"(?:'(?:[^']|'')+'|\w+)![A-Z]+\d+$", error.place)
        return next(iter(self.areas(found[0], self.first.sheet)), None) if found else None


def _opened(problem: Workbook, content: bytes, recipe: Recipe | None) -> Opened:
    with naming(problem.path):
        book = book_of(content)
        for sheet in book.sheets:  # Here, so that the window's own thread never has to.
            book.page(sheet)
        stored = {}
        for sheet in sheets_with_models(book):
            with suppress(InputError):
                stored[sheet] = stored_statement(book, sheet)
        if recipe is not None:
            return Opened(problem.file, book, stored, problem.statement(book), recipe)
    wanted = [problem.sheet, book.active]
    sheet = next(each for each in (*wanted, *stored, *book.sheets) if each in (stored or book.sheets))
    first = stored.get(sheet, Statement(sheet, "", "minimise", 0.0, "", (), True))
    return Opened(problem.file, book, stored, first)


def open_workbook(path: Path, sheet: str = "") -> Opened:
    problem = build_problem({"kind": Workbook.kind, "file": path, "sheet": sheet})
    assert isinstance(problem, Workbook)
    return _opened(problem, problem.read_data()["workbook"].tobytes(), None)


def workbook_of(recipe: Recipe) -> Opened:
    assert isinstance(recipe.problem, Workbook)
    return _opened(recipe.problem, recipe.task.data["workbook"].tobytes(), recipe)


def may_hold_formulas(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


class Copy(NamedTuple):
    """A copy of a workbook with an answer in it, which is still to be written."""

    name: str
    formats: dict[str, str]
    write: Callable[[Path], None]


def copy_with(task: Task, genome: Genomes) -> Copy | None:
    """None unless the task came from a workbook."""
    if not isinstance(task, Filling):
        return None
    name = f"{Path(task.original_name).stem} solved"
    return Copy(name, filled_format(task), lambda path: write_filled(path, task, genome))
