"""A model in an Excel workbook, as a problem."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Data, Floats, Genomes, require
from gadesk.core.errors import AmbiguityError, InputError, Reading, unknown
from gadesk.core.resources import RESOURCES
from gadesk.core.spec import IN_EDITOR, Settings, Unset, plain_name
from gadesk.core.text import counted, listed, number
from gadesk.encodings.binary import Binary
from gadesk.evaluation.task import Goal, PresetName, Task
from gadesk.problems.answers import Filling
from gadesk.problems.base import Problem
from gadesk.problems.parts.linear import linear_constraints_of
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.model_task import ModelTask
from gadesk.problems.parts.variable import WHOLE_REACH
from gadesk.problems.workbook.answering import solved_copy
from gadesk.problems.workbook.balanced_flip import BalancedFlip, HasRows, Rows
from gadesk.problems.workbook.compiling import WorkbookModel, compiled
from gadesk.problems.workbook.statement import Rule, Statement, book_of, sheets_with_models, stored_statement
from gadesk.readers.text import read_bytes
from gadesk.readers.workbooks.addresses import address_text
from gadesk.readers.workbooks.book import Book
from gadesk.readers.workbooks.package import SUFFIXES

EXAMPLE = RESOURCES / "workbooks" / "Ticket prices.xlsx"
_NEAR_ENOUGH, _ROUNDING, _MOST_TRIED = 1e-6, 1e-12, 200


class Workbook(Problem):
    """A model that you have in Excel: the one that Solver stored there, or the cells that you name.

    It starts as an example, a theatre that seeks its best ticket prices. Macros and links are never run.
    """

    kind = "workbook"
    title = "Excel workbook"
    order = 41
    editor = "workbook"
    for_users_data = True
    data_settings = ("file",)

    file: Annotated[Path | None, Unset("the example")] = None
    """An .xlsx or .xlsm workbook."""

    sheet: Annotated[str, IN_EDITOR] = ""
    """The sheet whose model is meant. It is needed only if there are several."""

    objective: Annotated[str, IN_EDITOR] = ""
    """The goal cell, such as B9. This and the settings below take the place of what Solver stored."""

    goal: Annotated[Literal["minimise", "maximise", "reach"] | None, IN_EDITOR, Unset("as stored")] = None
    """Whether the goal cell is to be low, high, or as near as can be to `value`."""

    value: Annotated[float | None, IN_EDITOR, Unset("as stored")] = None
    """The value that the goal cell is to reach."""

    variables: Annotated[str, IN_EDITOR] = ""
    """The cells to change, such as B2:D2, F4. If they are given, nothing that Solver stored is used."""

    constraints: Annotated[tuple[str, ...], IN_EDITOR] = Field((), max_length=1000)
    """A list such as D6:D8 <= F6:F8, B2 >= 10, B2:D2 integer, C4 binary, or A2:A9 all different. They are
    added to those of a stored model."""

    non_negative: Annotated[bool | None, IN_EDITOR, Unset("as stored")] = None
    """Whether a cell to change that has no lower bound is at least 0. Without a stored model it is, as in
    Solver."""

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        given = dict(settings)
        if isinstance(given.get("variables"), list | tuple):
            given["variables"] = ", ".join(map(str, given["variables"]))
        return super().build(given, place)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        for place, text in enumerate(self.constraints, 1):
            try:
                Rule.read(text)
            except InputError as error:
                raise InputError(error.cause, f"constraints.{place}") from None
        if self.value is not None and self.goal not in (None, "reach"):
            raise InputError(f"cannot be given when the goal is to {self.goal}", "value")
        return self

    @property
    def path(self) -> Path:
        return self.file or EXAMPLE

    @property
    def label(self) -> str:
        return f"{self.path.name}, {self.sheet}" if self.sheet else self.path.name

    def read_data(self) -> Data:
        """The whole file, so that a session can write its answer without it."""
        if self.path.suffix.lower() not in SUFFIXES:
            cause = "must be an .xlsx or .xlsm workbook; open it in Excel and save it as one of those"
            raise InputError(cause, str(self.path))
        return {"workbook": np.frombuffer(read_bytes(self.path), np.uint8)}

    def check_data(self, data: Data) -> None:
        require(data, "workbook", np.uint8, None, finite=False)
        self.compile(data)

    def compile(self, data: Data) -> WorkbookModel:
        content = data["workbook"].tobytes()
        with naming(self.path):
            return compiled(content, self.statement(book_of(content)))

    def statement(self, book: Book) -> Statement:
        sheet = self._sheet_in(book)
        if self.variables:
            stated = Statement(sheet, "", "minimise", 0.0, self.variables, (), True)
        else:
            stated = stored_statement(book, sheet)
        return stated._replace(
            objective=self.objective or stated.objective,
            goal=self.goal or (stated.goal if self.value is None else "reach"),
            value=stated.value if self.value is None else self.value,
            rules=(*stated.rules, *map(Rule.read, self.constraints)),
            non_negative=stated.non_negative if self.non_negative is None else self.non_negative,
        )

    def _sheet_in(self, book: Book) -> str:
        sheet = book.sheet_named(self.sheet) if self.sheet else None
        if self.sheet and sheet is None:
            raise unknown("sheet", self.sheet, book.sheets, "")
        if self.variables:
            if sheet is None and len(book.sheets) > 1:
                readings = [Reading(f"with the cells of {each}", {"sheet": each}) for each in book.sheets]
                raise AmbiguityError(
                    "it has several sheets, and nothing says which the cells are on", "", readings
                )
            return sheet or book.sheets[0]
        stored = sheets_with_models(book)
        if sheet in stored or (sheet is None and len(stored) == 1):
            return sheet or stored[0]
        if sheet is None and stored:
            readings = [
                Reading(f"as the model on {each}", {"kind": self.kind, "sheet": each}) for each in stored
            ]
            raise AmbiguityError(f"Solver has stored {len(stored)} models in it", "", readings)
        others = f", but only on {listed(stored)}" if stored else ""
        raise InputError(
            f"Solver has stored no model {'on that sheet' if sheet else 'in it'}{others}. Name the cells "
            "yourself, as problem.objective, problem.variables and problem.constraints"
        )

    def task_for(self, data: Data) -> Task:
        return WorkbookTask(self, data)


def holds_a_model(path: Path, given: Mapping[str, object]) -> bool:
    """Whether a workbook is meant as a model and not as a table, in view of the problem's settings."""
    if "kind" in given:
        return plain_name(given["kind"]) == Workbook.kind
    if given.keys() & {"objective", "variables"}:
        return True
    if path.suffix.lower() not in SUFFIXES or not given.keys() <= Workbook.parameters().keys():
        return False
    try:
        book = book_of(read_bytes(path))
    except InputError:  # The reader of tables says what is wrong.
        return False
    stored = sheets_with_models(book)
    return book.sheet_named(str(given["sheet"])) in stored if given.get("sheet") else bool(stored)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Puts the file before the place of a fault in it."""
    try:
        yield
    except AmbiguityError as error:
        raise AmbiguityError(error.doubt, str(path), error.readings) from None
    except InputError as error:
        raise InputError(error.cause, f"{path}, {error.place}" if error.place else str(path)) from None


class WorkbookTask(ModelTask, Filling, HasRows):
    problem: Workbook

    def __getstate__(self) -> dict[str, object]:
        """Another process compiles the model again, since its terms are too deeply nested to be sent."""
        return {"problem": self.problem, "data": self.data, "folder": self.folder}

    @cached_property
    def workbook(self) -> WorkbookModel:
        return self.problem.compile(self.data)

    @property
    def model(self) -> Model:
        return self.workbook.model

    @property
    def present_values(self) -> Floats:
        return self.workbook.present

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        statement, name = self.workbook.statement, self.workbook.goal_name
        if name and statement.goal == "reach":
            name = f"Distance of {name} from {number(statement.value)}"
        return (Goal(name or "No goal cell", statement.goal == "maximise"),)

    @property
    def optimum(self) -> float | None:
        statement = self.workbook.statement
        return 0 if statement.goal == "reach" and statement.objective else None

    @cached_property
    def rows(self) -> Rows | None:
        if not isinstance(self.encoding, Binary):
            return None
        return Rows.of(linear_constraints_of(self.model), self.encoding.length)

    def preset(self, name: PresetName) -> Settings:
        if name != "recommended" or self.rows is None or self.linear_program is not None:
            return super().preset(name)
        return {
            "elites": 0,
            "selection": {"kind": "everyone"},
            "crossover": {"kind": "uniform", "rate": 0.2},
            "mutation": {"kind": BalancedFlip.kind, "rate": 1},
            "replacement": {"kind": "against_parent"},
            "restart": 300,
        }

    def starting_genomes(self) -> Genomes:
        return self._present_genome[None]

    @cached_property
    def _present_genome(self) -> Genomes:
        return self.model.layout.genome_near(self.present_values)

    def _values(self, genome: Genomes) -> Floats:
        return self.model.layout.inputs(genome[None])[:, 0]

    def reported(self, genome: Genomes) -> tuple[str, float] | None:
        if self.optimum is None:
            return None
        return self.workbook.goal_name, self.workbook.goal_at(self._values(genome))

    def caveat(self, genome: Genomes) -> str:
        statement, values = self.workbook.statement, self._values(genome)
        if self.optimum is not None:
            miss = abs(self.workbook.goal_at(values) - statement.value)
            start = abs(self.workbook.goal_at(self.present_values) - statement.value)
            if miss <= _NEAR_ENOUGH * (abs(statement.value) or 1) or miss <= _ROUNDING * start:
                return ""
            return f"The goal cell misses {number(statement.value)} by {number(miss, 3)}."
        if not (statement.non_negative and statement.objective) or statement.rules:
            return ""
        # A model without any constraint is mostly a fit, whose coefficients may well be negative.
        held = np.flatnonzero(values == 0)[:_MOST_TRIED]
        lowered = np.tile(values, (1 + len(held), 1))
        lowered[1 + np.arange(len(held)), held] = -_NEAR_ENOUGH
        goals = self.model.evaluate_values(lowered).objectives.ravel() * (1 if self.maximises else -1)
        gaining = held[goals[1:] > goals[0]]
        if not len(gaining):
            return ""
        name = self.model.layout.names()[gaining[0]]
        return f"{name} would do better below 0, but the cells to change are set to be at least 0."

    def details(self, genome: Genomes) -> Settings:
        cells = [address_text(each, self.workbook.statement.sheet) for each in self.workbook.addresses]
        return super().details(genome) | {"cells": dict(zip(cells, self.solution(genome), strict=True))}

    @property
    def original_name(self) -> str:
        return self.problem.path.name

    def filled(self, genome: Genomes) -> bytes:
        values = dict(zip(self.workbook.addresses, self._values(genome).tolist(), strict=True))
        with naming(self.problem.path):
            return solved_copy(self.workbook.book, values)

    def settings_found(self) -> Settings:
        return {"sheet": self.workbook.statement.sheet}

    def reading(self) -> list[str]:
        workbook, statement = self.workbook, self.workbook.statement
        aim = f"{statement.goal} {workbook.goal_name}"
        if statement.goal == "reach":
            aim = f"bring {workbook.goal_name} to {number(statement.value)}"
        aim = aim if statement.objective else "meet the constraints"
        source = "The model on" if self.problem.variables else "Solver's model on"
        rules = f", with {listed(list(map(str, statement.rules)), 6)}" if statement.rules else ""
        sentences = [f"{source} the sheet {statement.sheet}: {aim} by changing {statement.variables}{rules}."]
        if statement.non_negative and any(each.type != "order" for each, _ in self.model.layout.spans):
            sentences.append("A cell to change that has no lower bound is at least 0.")
        live = counted(workbook.live_cells, "live cell")
        if workbook.checked_cells:
            sentences.append(f"It has {live}, and gadesk gets the values that the workbook has stored.")
        elif workbook.live_cells:
            sentences.append(f"It has {live}, with no stored values to check gadesk's against.")
        if statement.ignores_whole_numbers and any(not rule.right for rule in statement.rules):
            sentences.append("Solver was told to ignore the whole numbers, but gadesk keeps them.")
        return sentences + self._reach_of_search()

    def _reach_of_search(self) -> list[str]:
        """An open range of whole numbers has to end somewhere, unless the model is linear."""
        limits = [each.limits for each, _ in self.model.layout.spans if each.is_open and each.grid]
        reach = max((max(-low, high) for low, high in limits), default=0)
        if reach < WHOLE_REACH or self.linear_program is not None:
            return []
        return [f"Whole numbers that have no bound are searched as far as {number(reach)}."]
