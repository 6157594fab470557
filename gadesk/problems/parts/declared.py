"""What a user declares about a model that gadesk cannot look into: its variables, goals and constraints."""

import json
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Data, Genomes
from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import ADVANCED, IN_EDITOR, REPEATS, Parameter, Settings, Unset, dotted
from gadesk.core.text import counted, number
from gadesk.encodings.base import Encoding
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.fronts import MOST_OBJECTIVES
from gadesk.evaluation.task import Constraints, Goal, PresetName, Task
from gadesk.operators.crossover.differential import differential_evolution
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn, default_picture
from gadesk.problems.parts.declaration import flattened
from gadesk.problems.parts.exchanges import Exchanges
from gadesk.problems.parts.ranges import MOST_DRAWN
from gadesk.problems.parts.values_picture import values_picture
from gadesk.problems.parts.variables import Layout, Variable


class Declared(Problem):
    """A subclass adds where the scores come from."""

    for_users_data = True
    scored_outside = True

    variables: Annotated[tuple[Variable, ...], IN_EDITOR] = ()
    """A list of tables with a name, a type and a range, as for a formula."""

    start: Annotated[tuple[str, ...], IN_EDITOR] = Field((), max_length=100_000)
    """A solution to start from, or a list of them, each written as a result's solution is. They join the
    first population."""

    goal: Annotated[tuple[Literal["minimise", "maximise"], ...], REPEATS] = Field(
        ("minimise",), min_length=1, max_length=MOST_OBJECTIVES
    )
    """Whether a lower or a higher score is better. For several objectives, give a list with one word for
    each, and return that many values."""
    constraints: int = Field(0, ge=0, le=10_000)
    """How many constraints there are. The function then returns (score, g), and a constraint is met where
    its value in g is at most 0."""
    equalities: Annotated[int, ADVANCED] = Field(0, ge=0, le=10_000)
    """How many equalities there are. The function then returns (score, g, h), and an equality is met where
    its value in h is 0."""
    tolerance: Annotated[float | None, Unset("automatic")] = Field(None, ge=0, examples=[1e-4])
    """How far from 0 the value of an equality may be. By default, it is a billionth of the value's typical
    size in the first population."""
    noisy: Annotated[bool | None, Unset("find out")] = None
    """Whether one individual can get different scores. If not, each is scored only once. By default, gadesk
    finds out by scoring the best individual again a few times in a run."""

    @classmethod
    @cache
    def parameters(cls) -> Mapping[str, Parameter]:
        """Where the scores come from is asked first."""
        return dict(sorted(super().parameters().items(), key=lambda item: item[0] in Declared.model_fields))

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        given = dict(settings)
        if isinstance(given.get("variables"), list | tuple):
            given["variables"] = [
                Variable.of(each, dotted(place, f"variables.{index}"))
                for index, each in enumerate(given["variables"], 1)
            ]
        elif "variables" in given:
            cause = 'must be a list, with an item such as {"name": "x", "low": 0, "high": 1} for each'
            raise InputError(cause, dotted(place, "variables"))
        if "start" in given:
            given["start"] = _as_texts(given["start"], dotted(place, "start"))
        return super().build(given, place)

    @model_validator(mode="after")
    def _check_variables(self) -> Self:
        _ = self.layout
        given = [bool(variable.present.strip()) for variable in self.variables]
        if any(given) and not all(given):
            place = f"variables.{given.index(False) + 1}.present"
            raise InputError("give a present value for every variable or for none", place)
        return self

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.variables)

    def applies(self, name: str) -> bool:
        return name != "tolerance" or self.equalities > 0

    def dump(self) -> Settings:
        settings = super().dump()
        if len(self.goal) == 1:
            settings["goal"] = self.goal[0]
        return settings | {"start": list(map(json.loads, self.start))}

    def identity(self) -> Settings:
        return {name: value for name, value in super().identity().items() if name != "start"}

    def load(self, data: Data | None = None, folder: Path | None = None) -> Task:
        task = super().load(data, folder)
        task.starting_genomes()  # A solution that does not fit is refused at once.
        return task


def _as_texts(given: Any, place: str) -> list[str]:
    """Each solution as JSON, since settings must be hashable."""
    given = () if given is None else given
    are_many = isinstance(given, list | tuple) and all(
        isinstance(each, list | tuple | dict) for each in given
    )
    try:
        return [json.dumps(each, allow_nan=False) for each in (given if are_many else [given])]
    except (TypeError, ValueError):
        raise InputError(f"must hold only finite numbers and words, not {excerpt(given)}", place) from None


class DeclaredTask(OutsideTask, Described, Drawn):
    """Its evaluator records a row of objectives, inequalities and equalities, in that order."""

    problem: Declared
    is_model = True

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        words = self.problem.goal
        names = ["Score"] if len(words) == 1 else [f"Objective {place + 1}" for place in range(len(words))]
        return tuple(Goal(name, word == "maximise") for name, word in zip(names, words, strict=True))

    @cached_property
    def constraints(self) -> Constraints:
        problem = self.problem
        return Constraints(
            problem.constraints, problem.equalities, problem.tolerance if problem.equalities else None
        )

    @cached_property
    def noisy(self) -> bool | None:
        return self.problem.noisy

    @cached_property
    def encoding(self) -> Encoding:
        return self.problem.layout.encoding()

    def starting_genomes(self) -> Genomes | None:
        return self._starts

    @cached_property
    def _starts(self) -> Genomes | None:
        variables, rows = self.problem.variables, []
        if variables and variables[0].present.strip():
            rows.append([gene for each in variables for gene in each.present_genes()])
        for index, text in enumerate(self.problem.start, 1):
            try:
                rows.append(self.genes_of(json.loads(text)))
            except InputError as error:
                raise InputError(error.cause, f"problem.start.{index}") from None
        return np.array(rows, self.encoding.dtype) if rows else None

    def genes_of(self, solution: Any) -> list[float]:
        """The reverse of `solution`."""
        variables = self.problem.variables
        names = [variable.name for variable in variables]
        if not isinstance(solution, dict):
            raise InputError(f"must give the values by name, such as {names[0]}, not {excerpt(solution)}")
        for name in solution:
            if name not in names:
                raise unknown("variable", name, names, "")
        genes = []
        for variable in variables:
            if variable.name not in solution:
                raise InputError(f"has no value for {variable.name}")
            values = solution[variable.name] if variable.count else [solution[variable.name]]
            values = flattened(values) if len(variable.shape) > 1 else values
            if not isinstance(values, list) or len(values) != variable.size:
                raise InputError(f"needs a list of {counted(variable.size, 'value')} for {variable.name}")
            genes += variable.genes_for([self.text_of(variable, value) for value in values])
        return genes

    def text_of(self, variable: Variable, value: object) -> str:
        """A value as the variable spells it."""
        return str(value)

    def preset(self, name: PresetName) -> Settings:
        # Each score may be costly, so the population is small and the effort is bounded.
        frugal = {"population": 50 if self.encoding.linear else 100, "stop": {"generations": 200}}
        suited = name == "recommended" and isinstance(self.encoding, Values)
        suited &= not (self.noisy or self.has_front)
        return (differential_evolution(self.encoding.length) if suited else {}) | frugal

    def solution(self, genome: Genomes) -> Any:
        """The values by name, with a list for a variable that has a count."""
        named = {}
        for variable, span in self.problem.layout.groups:
            values = variable.shown(genome[span].astype(float))
            for axis in variable.shape[:0:-1]:
                values = [values[start : start + len(axis)] for start in range(0, len(values), len(axis))]
            named[variable.name] = values[0] if variable.count is None else values
        return named

    def _cells(self, genome: Genomes) -> dict[str, Cell]:
        """Each single value by its name, such as x[2]."""
        solution = self.solution(genome)
        values: list[Any] = []
        for variable in self.problem.variables:
            own = [solution[variable.name]]
            for _ in variable.shape:
                own = [part for row in own for part in row]
            values += own
        cells = [value if type(value) in (int, float, str) else str(value) for value in values]
        return dict(zip(self.problem.layout.names(), cells, strict=True))

    def named_values(self, genome: Genomes) -> list[tuple[str, str | float]]:
        cells = self._cells(genome) if self.problem.variables else {}
        return [(name, "" if cell is None else cell) for name, cell in cells.items()]

    def _assignments(self, genome: Genomes) -> list[str]:
        return [
            f"{name} = {number(cell, 6) if isinstance(cell, int | float) else cell}"
            for name, cell in list(self._cells(genome).items())[:MOST_DRAWN]
        ]

    def meaning(self, genome: Genomes) -> str:
        return ", ".join(self._assignments(genome)) if self.problem.variables else super().meaning(genome)

    def details(self, genome: Genomes) -> Settings:
        return {"variables": self.solution(genome)} if self.problem.variables else {}

    def answer(self, genome: Genomes) -> Sheet:
        if not self.problem.variables:
            return super().answer(genome)
        rows = zip(self.problem.layout.titles(), self._cells(genome).values(), strict=True)
        return Sheet(["Name", "Solution"], list(rows))

    @cached_property
    def exchanges(self) -> Exchanges | None:
        return Exchanges.of(self.problem.layout)

    def gene_axis(self, gene: int) -> tuple[str, list[tuple[float, str]]] | None:
        return self.problem.layout.gene_axis(gene) if self.problem.variables else None

    def picture(self, scene: Scene) -> Picture:
        if self.has_front or not self.problem.variables:
            return default_picture(self, scene)
        present = None if self._starts is None else self._starts[:1]
        return values_picture(self.problem.layout, scene, self._assignments(scene.genome), present)
