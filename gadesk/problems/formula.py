"""The user's own objectives and constraints, typed as formulas."""

from collections.abc import Mapping
from functools import cached_property
from itertools import cycle
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.spec import ADVANCED, IN_EDITOR, Settings, Unset, dotted
from gadesk.core.text import shorten
from gadesk.evaluation.fronts import MOST_OBJECTIVES
from gadesk.evaluation.linear import LinearProgram
from gadesk.evaluation.task import Goal, Task
from gadesk.formulas.headings import goal_of, heading_of
from gadesk.formulas.models import Data as TableData
from gadesk.formulas.statements import statements_in, without_comments
from gadesk.formulas.syntax import FormulaError
from gadesk.problems.base import Problem
from gadesk.problems.parts.binary_layout import BinaryLayout
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.model_tables import ModelTable, data_of, tables_of
from gadesk.problems.parts.model_task import ModelTask
from gadesk.problems.parts.open_ranges import present_values, with_ranges
from gadesk.problems.parts.typed import compiled, settled, with_stated_limits
from gadesk.problems.parts.variables import Layout, Variable

_EXAMPLE: Settings = {
    "objective": "2 pi r^2 + 2 pi r h",
    "constraints": ["pi r^2 h >= 330"],
    "variables": [
        {"name": "r", "low": 1, "high": 10, "present": 3},
        {"name": "h", "low": 1, "high": 30, "present": 12},
    ],
}


def _lines_of(given: Any) -> Any:
    """One text may hold many lines, and a table may give each line's name."""
    if isinstance(given, str):
        return [statement.text for statement in statements_in(given)]
    return given


def _definitions_of(given: Any) -> Any:
    if isinstance(given, Mapping):
        return [f"{name} = {value}" for name, value in given.items()]
    return _lines_of(given)


def _as_meant(settings: Mapping[str, Any], place: str) -> Settings:
    given = dict(settings if settings.keys() & _EXAMPLE.keys() else {**_EXAMPLE, **settings})
    variables = given.get("variables")
    if isinstance(variables, list | tuple):
        where = dotted(place, "variables")
        given["variables"] = [
            Variable.of(each, f"{where}.{index}") for index, each in enumerate(variables, 1)
        ]
    constraints = given.get("constraints", ())
    if isinstance(constraints, Mapping):
        constraints = [f'"{label}": {text}' for label, text in constraints.items()]
    given["constraints"] = _lines_of(constraints)
    lines = [_definitions_of(given.pop(name, ())) for name in ("definitions", "constants")]
    if not all(isinstance(each, list | tuple) for each in lines):
        raise InputError('must be a list of lines such as "L = 14"', dotted(place, "definitions"))
    given["definitions"] = [line for each in lines for line in each]
    files = [given.pop(name) for name in ("file", "table") if name in given]
    given["tables"] = tables_of(given.get("tables", ()), dotted(place, "tables"), files)
    return given


class Formula(Problem):
    """Your own problem: type what to minimise or maximise, its variables and any constraints.

    It starts as the can of least surface that holds 330 ml. A solution for which a formula is undefined, as
    with a division by zero, is invalid.
    """

    kind = "formula"
    title = "Your own formula"
    order = 40
    editor = "formula"
    for_users_data = True
    live_settings = ("tolerance",)
    coding_settings = ("encoding", "bits")

    objective: Annotated[tuple[str, ...], IN_EDITOR] = Field(min_length=1, max_length=MOST_OBJECTIVES)
    """A formula, or a list of them. Two or more give a front of trade-offs."""

    goal: Annotated[tuple[Literal["minimise", "maximise"], ...], IN_EDITOR] = Field(
        ("minimise",), min_length=1
    )
    """Whether to minimise or maximise: one word for all objectives, or a list with one for each."""

    variables: Annotated[tuple[Variable, ...], IN_EDITOR] = Field(min_length=1)
    """A list of tables, each with a name, a type and, as needed, low, high, step, choices, count, choose,
    total, scale, label and present."""

    constraints: Annotated[tuple[str, ...], IN_EDITOR] = Field((), max_length=1000)
    """Comparisons that must hold, such as x + y <= 10. Any solution that meets them beats any that does
    not."""

    definitions: Annotated[tuple[str, ...], IN_EDITOR] = Field((), max_length=10_000)
    """Constants, sets and intermediate quantities, such as area = pi r^2, in any order."""

    tables: Annotated[tuple[ModelTable, ...], IN_EDITOR] = Field((), max_length=100)
    """For each name, a file or the text of a table. Formulas use its columns, its rows and its matrix."""

    coding: Annotated[Literal["real", "binary", "gray"], ADVANCED] = Field(
        "real", alias="encoding", title="Encoding"
    )
    """How a genome holds a variable: directly, as bits, or as bits in Gray code, in which neighbouring
    numbers differ in only one bit."""

    bits: Annotated[int, ADVANCED] = Field(20, ge=1, le=52)
    """The bits of each variable."""

    tolerance: Annotated[float | None, Unset("automatic"), ADVANCED] = Field(None, ge=0, examples=[1e-4])
    """How far apart the two sides of an equality may be. By default they must agree apart from rounding,
    whatever the units."""

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        given = _as_meant(settings, place)
        problem = super().build(given, place)
        stated = problem.stated_goals
        if "goal" not in given and any(stated):
            problem = super().build(given | {"goal": [goal or "minimise" for goal in stated]}, place)
        for typed, goal in zip(stated, cycle(problem.goal)):
            if typed and typed != goal:
                cause = f"is {goal}, but the objective says {typed}; change one of them"
                raise InputError(cause, dotted(place, "goal"))
        try:
            _ = problem.compiled
        except FormulaError as error:
            raise FormulaError(error.reason, error.start, error.end, dotted(place, error.place)) from None
        except InputError as error:
            raise InputError(error.cause, dotted(place, error.place)) from None
        return problem

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if len(self.goal) not in (1, len(self.objective)):
            raise InputError(f"must be one word, or {len(self.objective)}", "goal")
        given = [bool(variable.present.strip()) for variable in self.variables]
        if any(given) and not all(given):
            raise InputError(
                "give a present value for every variable or for none",
                f"variables.{given.index(False) + 1}.present",
            )
        return self

    def applies(self, name: str) -> bool:
        return name != "bits" or self.coding != "real"

    def identity(self) -> Settings:
        return super().identity() | {"tables": [[each.name, each.text, each.header] for each in self.tables]}

    @property
    def copied_files(self) -> list[str]:
        return [each.source for each in self.tables if each.source]

    @cached_property
    def formulas(self) -> list[str]:
        """The objectives, without their comments."""
        return [without_comments(text).strip() for text in self.objective]

    @cached_property
    def _names(self) -> set[str]:
        return {variable.name for variable in self.variables}

    @property
    def stated_goals(self) -> list[str]:
        """For each objective, the goal that its text begins with, if any."""
        return [goal_of(text, self._names)[0] for text in self.formulas]

    @property
    def objective_names(self) -> list[str]:
        """For each objective, the name that its text gives it or that it consists of, if any."""
        headings = [heading_of(text, self._names) for text in self.formulas]
        rests = [text[heading.start :].strip() for text, heading in zip(self.formulas, headings, strict=True)]
        return [
            heading.name or (rest if rest in self.compiled.quantities else "")
            for heading, rest in zip(headings, rests, strict=True)
        ]

    @cached_property
    def _data(self) -> TableData:
        return data_of(self.tables)

    @cached_property
    def compiled(self) -> Model:
        variables = settled(self.variables, self.definitions, self._data)
        variables, implied = with_stated_limits(variables, self.constraints, self.definitions, self._data)
        lines = self.objective, self.constraints, self.definitions
        model = compiled(Layout(variables), *lines, self._data, self.tolerance, implied)
        if self.coding != "real":
            return model.with_layout(BinaryLayout(model.layout, self.bits, gray=self.coding == "gray"))
        return with_ranges(model, present_values(model.layout))

    @property
    def layout(self) -> Layout:
        return self.compiled.layout

    def task_for(self, data: Data) -> Task:
        return FormulaTask(self, data)


class FormulaTask(ModelTask):
    problem: Formula

    @property
    def model(self) -> Model:
        return self.problem.compiled

    @cached_property
    def present_values(self) -> Floats | None:
        return present_values(self.problem.layout)

    @cached_property
    def linear_program(self) -> LinearProgram | None:
        return super().linear_program if self.problem.coding == "real" else None

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        return tuple(
            Goal(name, goal == "maximise") for name, goal in zip(self._titles, cycle(self.problem.goal))
        )

    @property
    def _titles(self) -> tuple[str, ...]:
        if len(self.problem.objective) == 1:
            return (self.problem.objective_names[0] or "Objective",)
        return tuple(shorten(label.strip(), 32) for label in self.objective_labels)

    @property
    def objective_labels(self) -> list[str]:
        pairs = zip(self.problem.objective_names, self.problem.formulas, strict=True)
        return [name or text for name, text in pairs]

    def starting_genomes(self) -> Genomes | None:
        if self.present_values is None:
            return None
        layout = self.model.layout
        genes = np.array([gene for each, _ in layout.groups for gene in each.present_genes()], float)
        for variable, span in layout.spans:
            if variable.is_open:  # Its genes depend on the range that is searched.
                genes[span] = variable.genes_near(self.present_values[span])
        return layout.genome_of(genes)[None]
