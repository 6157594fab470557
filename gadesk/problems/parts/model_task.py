"""The task of a compiled model, whether it was typed or read from a workbook."""

import math
from abc import abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import Settings
from gadesk.core.text import number, shorten
from gadesk.encodings.base import Encoding
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import KernelEvaluator, new_log
from gadesk.evaluation.fronts import corner_beyond
from gadesk.evaluation.limits import ConstraintState, roughened
from gadesk.evaluation.linear import LinearProgram, MaybeLinear
from gadesk.evaluation.quadratic import MaybeQuadratic, QuadraticProgram
from gadesk.evaluation.scores import VIOLATION, tabulate
from gadesk.evaluation.task import Constraints, Evaluation, PresetName, Task
from gadesk.operators.crossover.differential import differential_evolution
from gadesk.operators.improvement.projection import Projection
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.drawing import Drawn
from gadesk.problems.parts.exchanges import Exchanges
from gadesk.problems.parts.front import front_picture
from gadesk.problems.parts.linear import linear_program_of
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.model_map import ModelMap
from gadesk.problems.parts.quadratic import quadratic_program_of
from gadesk.problems.parts.ranges import MOST_DRAWN
from gadesk.problems.parts.values_picture import values_picture
from gadesk.problems.parts.variable import WHOLE_REACH

_FRONT = "Front"
_VARIABLES = "Variables"
_LANDSCAPE = "Landscape"
_FOR_ORDERS: Settings = {
    "population": 100,
    "elites": 0,
    "selection": {"kind": "everyone"},
    "crossover": {"kind": "order", "rate": 0.3},
    "mutation": {"kind": "mixed_moves", "rate": 0.8},
    "replacement": {"kind": "against_parent"},
    "restart": 300,
}
"""A child replaces only its own parent, so many different orders improve side by side."""


class ModelTask(Task, Described, Drawn, MaybeLinear, MaybeQuadratic):
    is_model = True
    scores_in_parts = True

    @property
    @abstractmethod
    def model(self) -> Model: ...

    @property
    @abstractmethod
    def present_values(self) -> Floats | None:
        """The value of each variable in the design that the user has now. It need not be a legal one."""

    @property
    def objective_labels(self) -> list[str]:
        return [goal.name for goal in self.goals]

    @cached_property
    def present(self) -> Evaluation | None:
        """The objectives and constraints of that design."""
        return None if self.present_values is None else self.model.evaluate_values(self.present_values[None])

    @cached_property
    def encoding(self) -> Encoding:
        return self.model.layout.encoding()

    @cached_property
    def constraints(self) -> Constraints:
        return self.model.constraints

    @property
    def effort(self) -> float:
        return self.model.effort

    @cached_property
    def linear_program(self) -> LinearProgram | None:
        return linear_program_of(self.model, maximises=self.maximises)

    @cached_property
    def quadratic_program(self) -> QuadraticProgram | None:
        is_plain = isinstance(self.encoding, Values)
        return quadratic_program_of(self.model, maximises=self.maximises) if is_plain else None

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
    def looks(self) -> tuple[str, ...]:
        return (_FRONT, _VARIABLES) if self.has_front else (_LANDSCAPE, _VARIABLES) if self._map else ()

    @cached_property
    def _map(self) -> ModelMap | None:
        return ModelMap(self.model, self.goals[0].name) if ModelMap.suits(self.model) else None

    @cached_property
    def exchanges(self) -> Exchanges | None:
        return Exchanges.of(self.model.layout)

    def gene_axis(self, gene: int) -> tuple[str, list[tuple[float, str]]]:
        return self.model.layout.gene_axis(gene)

    def quantities(self, genome: Genomes) -> dict[str, float]:
        """The intermediate quantities that the user has named."""
        return self.model.quantities_at(self.model.layout.inputs(genome[None])[:, 0])

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return self.model.evaluate(genomes)

    def _objectives(self, genome: Genomes) -> Floats:
        return self.evaluate(genome[None]).objectives.ravel()

    def constraint_states(self, genome: Genomes, *, feasible: bool) -> list[ConstraintState]:
        return self.model.states(genome, feasible=feasible)

    def preset(self, name: PresetName) -> Settings:
        if name != "recommended" or self.has_front:
            return {}
        if isinstance(self.encoding, Permutation):
            return dict(_FOR_ORDERS)
        return differential_evolution(self.encoding.length) if isinstance(self.encoding, Values) else {}

    def solution(self, genome: Genomes) -> Any:
        return self.model.layout.shown(genome)

    def doubt(self, genome: Genomes) -> str:
        layout = self.model.layout
        values = layout.inputs(genome[None])[:, 0]
        for variable, span in layout.spans:
            if not variable.is_open:
                continue
            ends = variable.values(np.array(variable.gene_bounds[:2], float))
            for end, bound in zip(ends.tolist(), variable.bounds, strict=True):
                # A nearer end lies just beyond a limit that the constraints set.
                is_far = math.isinf(bound) and abs(end) >= max(WHOLE_REACH, np.abs(ends).max() / 2)
                reached = np.flatnonzero(np.abs(values[span] - end) < 0.01 * np.ptp(ends))
                if is_far and len(reached):
                    return (
                        f"Doubtful: {layout.names()[span.start + reached[0]]} has no bound, and has run to "
                        "the end of the range that is searched. A constraint or a bound is probably missing."
                    )
        return ""

    def named_values(self, genome: Genomes) -> list[tuple[str, str | float]]:
        return list(zip(self.model.layout.titles(), self.solution(genome), strict=False))

    def _assignments(self, genome: Genomes) -> list[str]:
        return [f"{name} = {_text(value)}" for name, value in self.named_values(genome)[:MOST_DRAWN]]

    def meaning(self, genome: Genomes) -> str:
        return ", ".join(self._assignments(genome))

    def _designs(self, genome: Genomes) -> list[tuple[list[Any], Evaluation]]:
        """The values and scores of a solution, and then those of the present design, if there is one."""
        designs = [(self.solution(genome), self.evaluate(genome[None]))]
        if self.present is not None and self.present_values is not None:
            designs.append((self.model.layout.shown_values(self.present_values), self.present))
        return designs

    def details(self, genome: Genomes) -> Settings:
        own, *present = (
            {
                "variables": dict(zip(self.model.layout.names(), values, strict=True)),
                "objectives": _cells(evaluation.objectives.ravel()),
                "violations": _cells(self.model.violations_of(evaluation)),
            }
            for values, evaluation in self._designs(genome)
        )
        if self.model.quantities:
            values = self.quantities(genome)
            own["quantities"] = dict(zip(values, _cells(np.array(list(values.values()))), strict=True))
        return own | ({"present": present[0]} if present else {})

    def answer(self, genome: Genomes) -> Sheet:
        names = [*self.model.layout.titles(), *self.objective_labels]
        designs = self._designs(genome)
        columns = [values + _cells(evaluation.objectives.ravel()) for values, evaluation in designs]
        if len(designs) > 1 and self.model.lines:
            names.append("Meets the constraints")
            for column, (_, evaluation) in zip(columns, designs, strict=True):
                column.append("no" if self._broken(evaluation) else "yes")
        return Sheet(
            ["Name", "Solution", "Present design"][: 1 + len(columns)],
            list(zip(names, *columns, strict=True)),
        )

    def _broken(self, evaluation: Evaluation) -> list[str]:
        violations = self.model.violations_of(evaluation)
        return [line[0] for line, missed in zip(self.model.lines, violations, strict=True) if missed != 0]

    def _meets_roughly(self, genome: Genomes) -> bool:
        evaluation = roughened(self.evaluate(genome[None]), self.constraints)
        return bool(tabulate(evaluation, self.maximises, self.constraints)[0, VIOLATION] == 0)

    def picture(self, scene: Scene) -> Picture:
        present = self.starting_genomes()
        before = None if self.present is None else self.present.objectives.ravel()
        if self.has_front and scene.look != _VARIABLES:
            return front_picture(self.goals, scene, self._objectives(scene.genome), before)
        broken = self._broken(self.evaluate(scene.genome[None]))
        caption = ""
        if broken and self._meets_roughly(scene.genome):
            caption = f"Met nearly, but not exactly: {shorten('; '.join(broken), 50)}. "
        elif broken:
            caption = f"Not met: {shorten('; '.join(broken), 60)}. "
        elif self.model.lines:
            caption = "All constraints are met. "
        if self.present is not None and before is not None:
            flaw = " (infeasible)" if self._broken(self.present) else ""
            caption += f"Present design: {', '.join(map(number, before))}{flaw}."
        if self._map and scene.look != _VARIABLES:
            return self._map.picture(scene, self.present_values, caption)
        return values_picture(self.model.layout, scene, self._assignments(scene.genome), present, caption)


def _cells(values: Floats) -> list[Cell]:
    return [value if np.isfinite(value) else None for value in values.tolist()]


def _text(value: str | float) -> str:
    return value if isinstance(value, str) else number(value, 6)
