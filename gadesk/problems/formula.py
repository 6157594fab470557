"""The user's own objectives and constraints, typed as formulas."""

from collections.abc import Mapping
from functools import cached_property
from itertools import cycle
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import ADVANCED, IN_EDITOR, Settings, Unset, dotted
from gadesk.core.text import number, shorten
from gadesk.encodings.binary import Binary
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import KernelEvaluator, new_log
from gadesk.evaluation.fronts import MOST_OBJECTIVES, corner_beyond
from gadesk.evaluation.limits import ConstraintState, roughened
from gadesk.evaluation.linear import LinearProgram, MaybeLinear
from gadesk.evaluation.scores import VIOLATION, tabulate
from gadesk.evaluation.task import Constraints, Evaluation, Goal, PresetName, Task
from gadesk.formulas.headings import goal_of, heading_of
from gadesk.formulas.syntax import FormulaError
from gadesk.operators.crossover.differential import differential_evolution
from gadesk.operators.improvement.projection import Projection
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.parts.front import front_picture
from gadesk.problems.parts.linear import linear_program_of
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.ranges import MOST_DRAWN, ranges_picture
from gadesk.problems.parts.variables import Layout, Variable

_EXAMPLE: Settings = {
    "objective": "2 pi r^2 + 2 pi r h",
    "constraints": ["pi r^2 h >= 330"],
    "variables": [
        {"name": "r", "low": 1, "high": 10, "present": 3},
        {"name": "h", "low": 1, "high": 30, "present": 12},
    ],
}
_FRONT = "Front"
_VARIABLES = "Variables"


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

    objective: Annotated[tuple[str, ...], IN_EDITOR] = Field(min_length=1, max_length=MOST_OBJECTIVES)
    """A formula, or a list of them. Two or more give a front of trade-offs."""

    goal: Annotated[tuple[Literal["minimise", "maximise"], ...], IN_EDITOR] = Field(
        ("minimise",), min_length=1
    )
    """Whether to minimise or maximise: one word for all objectives, or a list with one for each."""

    variables: Annotated[tuple[Variable, ...], IN_EDITOR] = Field(min_length=1)
    """A list of tables with a name, a type and, as that needs, low, high, step, choices, count and
    present."""

    constraints: Annotated[tuple[str, ...], IN_EDITOR] = Field((), max_length=1000)
    """Comparisons that must hold, such as x + y <= 10. Any solution that meets them beats any that does
    not."""

    tolerance: Annotated[float | None, Unset("automatic"), ADVANCED] = Field(None, ge=0, examples=[1e-4])
    """How far apart the two sides of an equality may be. By default they must agree but for rounding,
    whatever the units."""

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        given = dict(settings if settings.keys() & _EXAMPLE.keys() else {**_EXAMPLE, **settings})
        variables = given.get("variables")
        if isinstance(variables, list | tuple):
            where = dotted(place, "variables")
            given["variables"] = [
                Variable.of(each, f"{where}.{index}") for index, each in enumerate(variables, 1)
            ]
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
        return problem

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if len(self.goal) not in (1, len(self.objective)):
            raise InputError(f"must be one word, or {len(self.objective)}", "goal")
        given = [bool(variable.present.strip()) for variable in self.variables]
        _ = self.layout
        if any(given) and not all(given):
            raise InputError(
                "give a present value for every variable or for none",
                f"variables.{given.index(False) + 1}.present",
            )
        return self

    @property
    def stated_goals(self) -> list[str]:
        """For each objective, the goal that its text begins with, if any."""
        return [goal_of(text, self.layout.slots)[0] for text in self.objective]

    @property
    def objective_names(self) -> list[str]:
        """For each objective, the name that its text gives it, if any."""
        return [heading_of(text, self.layout.slots).name for text in self.objective]

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.variables)

    @cached_property
    def compiled(self) -> Model:
        return Model(self.layout, self.objective, self.constraints, self.tolerance)

    def task_for(self, data: Data) -> Task:
        return FormulaTask(self, data)


class FormulaTask(Task, Described, Drawn, MaybeLinear):
    problem: Formula
    is_model = True

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        return tuple(
            Goal(name, goal == "maximise") for name, goal in zip(self._titles, cycle(self.problem.goal))
        )

    @cached_property
    def encoding(self) -> Binary | Values:
        return self.problem.layout.encoding()

    @cached_property
    def constraints(self) -> Constraints:
        return self.problem.compiled.constraints

    @property
    def effort(self) -> float:
        return self.problem.compiled.effort

    @cached_property
    def linear_program(self) -> LinearProgram | None:
        return linear_program_of(self.problem.compiled, maximises=self.maximises)

    @cached_property
    def reference(self) -> Floats:
        # A fixed sample sets the corner, so that the hypervolumes of all runs can be compared.
        genomes = self.encoding.random(500, 0)
        if Projection.suits(self):
            # Where chance meets no constraint, the whole front may lie beyond the worst of the sample.
            evaluate = KernelEvaluator(self, new_log(self))
            scores = evaluate(genomes, 0)
            if scores[:, VIOLATION].all():
                Projection.build({}).mend(genomes, scores, self, evaluate, 0)
        return corner_beyond(self.evaluate(genomes).objectives, self.signs)

    @property
    def _titles(self) -> tuple[str, ...]:
        if len(self.problem.objective) == 1:
            return (self.problem.objective_names[0] or "Objective",)
        return tuple(shorten(label.strip(), 32) for label in self._labels)

    @property
    def _labels(self) -> list[str]:
        pairs = zip(self.problem.objective_names, self.problem.objective, strict=True)
        return [name or text for name, text in pairs]

    @property
    def looks(self) -> tuple[str, ...]:
        return (_FRONT, _VARIABLES) if self.has_front else ()

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return self.problem.compiled.evaluate(genomes)

    def _objectives(self, genome: Genomes) -> Floats:
        return self.evaluate(genome[None]).objectives.ravel()

    def constraint_states(self, genome: Genomes, *, feasible: bool) -> list[ConstraintState]:
        return self.problem.compiled.states(genome, feasible=feasible)

    def starting_genomes(self) -> Genomes | None:
        if not self.problem.variables[0].present.strip():
            return None
        return np.array(
            [[gene for each in self.problem.variables for gene in each.present_genes()]], self.encoding.dtype
        )

    def preset(self, name: PresetName) -> Settings:
        suited = (
            name == "recommended" and len(self.problem.objective) == 1 and isinstance(self.encoding, Values)
        )
        return differential_evolution(self.encoding.length) if suited else {}

    def solution(self, genome: Genomes) -> Any:
        return self.problem.layout.shown(genome)

    def _assignments(self, genome: Genomes) -> list[str]:
        pairs = zip(self.problem.layout.names()[:MOST_DRAWN], self.solution(genome), strict=False)
        return [f"{name} = {_text(value)}" for name, value in pairs]

    def meaning(self, genome: Genomes) -> str:
        return ", ".join(self._assignments(genome))

    def details(self, genome: Genomes) -> Settings:
        def describe(each: Genomes) -> Settings:
            variables = dict(zip(self.problem.layout.names(), self.solution(each), strict=True))
            return {
                "variables": variables,
                "objectives": _cells(self._objectives(each)),
                "violations": _cells(self.problem.compiled.violations(each)),
            }

        present = self.starting_genomes()
        return describe(genome) | ({} if present is None else {"present": describe(present[0])})

    def answer(self, genome: Genomes) -> Sheet:
        present = self.starting_genomes()
        names = [*self.problem.layout.names(), *self._labels]
        designs = [genome] if present is None else [genome, *present]
        columns = [self.solution(each) + _cells(self._objectives(each)) for each in designs]
        if present is not None and self.problem.constraints:
            names.append("Meets the constraints")
            for column, design in zip(columns, designs, strict=True):
                column.append("no" if self._broken(design) else "yes")
        return Sheet(
            ["Name", "Solution", "Present design"][: 1 + len(columns)],
            list(zip(names, *columns, strict=True)),
        )

    def _broken(self, genome: Genomes) -> list[str]:
        violations = self.problem.compiled.violations(genome)
        return [
            text for text, missed in zip(self.problem.constraints, violations, strict=True) if missed != 0
        ]

    def _meets_roughly(self, genome: Genomes) -> bool:
        evaluation = roughened(self.evaluate(genome[None]), self.constraints)
        return bool(tabulate(evaluation, self.maximises, self.constraints)[0, VIOLATION] == 0)

    def picture(self, scene: Scene) -> Picture:
        present = self.starting_genomes()
        before = None if present is None else self._objectives(present[0])
        if self.has_front and scene.look != _VARIABLES:
            return front_picture(self.goals, scene, self._objectives(scene.genome), before)
        broken = self._broken(scene.genome)
        caption = ""
        if broken and self._meets_roughly(scene.genome):
            caption = f"Met nearly, but not exactly: {shorten('; '.join(broken), 50)}. "
        elif broken:
            caption = f"Not met: {shorten('; '.join(broken), 60)}. "
        elif self.problem.constraints:
            caption = "All constraints are met. "
        if present is not None and before is not None:
            flaw = " (infeasible)" if self._broken(present[0]) else ""
            caption += f"Present design: {', '.join(map(number, before))}{flaw}."
        return ranges_picture(self.encoding, scene, self._assignments(scene.genome), present, caption)


def _cells(values: Floats) -> list[Cell]:
    return [value if np.isfinite(value) else None for value in values.tolist()]


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else number(value, 6)
