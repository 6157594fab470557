"""What a user declares about a model that gadesk cannot look into: its variables, goals and constraints."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Genomes
from gadesk.core.errors import InputError
from gadesk.core.spec import ADVANCED, IN_EDITOR, REPEATS, Settings, Unset, dotted
from gadesk.encodings.base import Encoding
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.fronts import MOST_OBJECTIVES
from gadesk.evaluation.task import Constraints, Goal, PresetName
from gadesk.operators.crossover.differential import differential_evolution
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.parts.variables import Layout, Variable


class Declared(Problem):
    """A subclass adds where the scores come from."""

    for_users_data = True
    scored_outside = True

    variables: Annotated[tuple[Variable, ...], IN_EDITOR] = ()
    """A list of tables with a name, a type and a range, as for a formula."""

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
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        given = dict(settings)
        if isinstance(given.get("variables"), list | tuple):
            given["variables"] = [
                Variable.of(each, dotted(place, f"variables.{index}"))
                for index, each in enumerate(given["variables"], 1)
            ]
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
        return settings


class DeclaredTask(OutsideTask, Described):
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
        variables = self.problem.variables
        if not variables or not variables[0].present.strip():
            return None
        return np.array([[gene for each in variables for gene in each.present_genes()]], self.encoding.dtype)

    def preset(self, name: PresetName) -> Settings:
        # Each score may be costly, so the population is small and the effort is bounded.
        frugal = {"population": 50 if self.encoding.linear else 100, "stop": {"generations": 200}}
        suited = name == "recommended" and isinstance(self.encoding, Values)
        suited &= not (self.noisy or self.has_front)
        return (differential_evolution(self.encoding.length) if suited else {}) | frugal

    def solution(self, genome: Genomes) -> Any:
        """The values by name, with a list for a variable that has a count."""
        named = {}
        for variable, span in self.problem.layout.spans:
            values = variable.shown(genome[span].astype(float))
            named[variable.name] = values[0] if variable.count is None else values
        return named
