"""The objectives and constraints of a typed problem, compiled."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.encodings.tree.nodes import ATAN2, COS, EXP, LOG2, MODULO, POWER, SIN, TAN, TRUE_LOG
from gadesk.evaluation.limits import ConstraintState, typical_sizes
from gadesk.evaluation.task import Constraints, Evaluation
from gadesk.formulas.compiler import Code
from gadesk.formulas.conditions import Condition, ConditionCompiler
from gadesk.formulas.programs import Programs
from gadesk.formulas.syntax import FormulaError
from gadesk.problems.parts.variables import Layout

_LEAST_MAGNITUDE = 1e-16
"""A real variable counts as at least this share of its range, or nothing but 0 itself would meet x = 0."""
_BINDING = 1e-9
_NANOSECONDS = dict.fromkeys((POWER, ATAN2, TRUE_LOG, *range(TAN, LOG2 + 1)), 30.0)
_NANOSECONDS |= dict.fromkeys((SIN, COS, EXP, MODULO), 6.0)


def _widening(condition: Condition) -> float:
    """Up to a thousandth of its terms. A lone term, as in x = 0, is no measure of itself."""
    if not (condition.equal and condition.real and condition.rounding):
        return 1
    return (2 if condition.lone else 1e-3) / condition.rounding


class Model:
    def __init__(
        self, layout: Layout, objectives: Sequence[str], constraints: Sequence[str], tolerance: float | None
    ) -> None:
        self.layout = layout
        self.tolerance = tolerance
        self.objectives: list[Code] = []
        typed: list[tuple[int, Condition]] = []
        compiler = ConditionCompiler(layout.slots, tolerance)
        for name, formulas in (("objective", objectives), ("constraints", constraints)):
            for index, text in enumerate(formulas):
                try:
                    if name == "objective":
                        self.objectives.append(compiler.objective(text))
                    else:
                        typed += [(index, condition) for condition in compiler.conditions(text)]
                except FormulaError as error:
                    raise FormulaError(error.reason, error.start, error.end, f"{name}.{index + 1}") from None
        self._places = sorted(range(len(typed)), key=lambda place: typed[place][1].equal)
        """For each column of the scores, the place of its condition as they were typed."""
        self.conditions = [typed[place][1] for place in self._places]
        self._lines = [typed[place][0] for place in self._places]

    @cached_property
    def _codes(self) -> list[Code]:
        values = [each.value for each in self.conditions]
        return [*self.objectives, *values, *(each.allowance for each in self.conditions)]

    @cached_property
    def _programs(self) -> Programs:
        return Programs(self._codes)

    @cached_property
    def effort(self) -> float:
        steps = sum(_NANOSECONDS.get(step, 0.3) for code in self._codes for step in code)
        return steps + 5 * self.layout.length + 10 * len(self.conditions) + 20

    @cached_property
    def _floors(self) -> Floats:
        bounds = [each.gene_bounds for each, _ in self.layout.spans for _ in range(each.size)]
        return np.array([[0 if whole else _LEAST_MAGNITUDE * (high - low)] for low, high, whole in bounds])

    def _inputs(self, genomes: Genomes) -> Floats:
        inputs = self.layout.inputs(genomes)
        return np.concatenate([inputs, np.abs(inputs) + self._floors])

    def evaluate(self, genomes: Genomes) -> Evaluation:
        goals = len(self.objectives)
        if not self.conditions:
            values = self._programs(self.layout.inputs(genomes))
            return Evaluation(values[0] if goals == 1 else values.T)
        values = self._programs(self._inputs(genomes))
        middle = goals + len(self.conditions)
        return Evaluation(
            values[0] if goals == 1 else values[:goals].T, values[goals:middle].T, values[middle:].T
        )

    @cached_property
    def constraints(self) -> Constraints:
        equalities = sum(each.equal for each in self.conditions)
        counts = (len(self.conditions) - equalities, equalities)
        if self.tolerance is not None or not self.conditions:
            return Constraints(*counts, self.tolerance)
        # A fixed sample, so that violations mean the same in every run.
        values = self.evaluate(self.layout.encoding().random(101, 0)).constraints
        widening = np.array(list(map(_widening, self.conditions)))
        return Constraints(*counts, None, typical_sizes(np.asarray(values)), widening)

    def misses(self, genome: Genomes) -> Floats:
        """For each condition, by how much it is missed, in its own units."""
        evaluation = self.evaluate(genome[None])
        if evaluation.constraints is None or evaluation.allowances is None:
            return np.zeros(0)
        excess = self.constraints.excess(evaluation.constraints[0])
        return np.where(excess <= np.fmax(evaluation.allowances[0], 0), 0, excess)

    def violations(self, genome: Genomes) -> Floats:
        """The same for each line that was typed."""
        return np.bincount(np.array(self._lines, int), self.misses(genome)).astype(float)

    @cached_property
    def _plain(self) -> Programs:
        return Programs([code for each in self.conditions for code in (each.difference, each.magnitude)])

    def states(self, genome: Genomes, *, feasible: bool) -> list[ConstraintState]:
        """In the order in which they were typed."""
        if not self.conditions:
            return []
        differences, magnitudes = self._plain(self._inputs(genome[None])).reshape(-1, 2).T
        met = (self.misses(genome) == 0) | feasible
        states = {}
        for column, condition in enumerate(self.conditions):
            share = _BINDING if condition.real else condition.rounding
            near = share * float(magnitudes[column])
            if condition.real:  # Where all its terms are near 0, they are no measure.
                near += 1e-3 * _BINDING * min(1, float(self.constraints.weights[column]))
            states[self._places[column]] = ConstraintState.of(
                condition.name, float(differences[column]), near, equal=condition.equal, met=bool(met[column])
            )
        return [states[place] for place in range(len(states))]
