"""The objectives and constraints of a typed problem or a workbook, compiled."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.encodings.tree.nodes import ATAN2, COS, EXP, LOG2, MODULO, POWER, SIN, TAN, TRUE_LOG
from gadesk.evaluation.limits import ConstraintState, typical_sizes
from gadesk.evaluation.task import Constraints, Evaluation
from gadesk.formulas.conditions import Condition
from gadesk.formulas.programs import Programs, programs_of
from gadesk.formulas.scheduling import SharedProgram
from gadesk.formulas.sharing import Shared
from gadesk.formulas.steps import Code
from gadesk.formulas.terms import Number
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
    """A line is a constraint as the user stated it. It may stand for several conditions."""

    def __init__(
        self,
        layout: Layout,
        shared: Shared,
        objectives: Sequence[Code],
        lines: Sequence[tuple[str, Sequence[Condition]]],
        tolerance: float | None = None,
        quantities: Mapping[str, Number] | None = None,
    ) -> None:
        self.quantities = quantities or {}
        """What the user has named on the way from the variables to the objectives and constraints."""
        self.layout = layout
        self.shared = shared
        self.objectives = objectives
        self.lines = lines
        self.tolerance = tolerance
        stated = [(index, condition) for index, line in enumerate(lines) for condition in line[1]]
        self._places = sorted(range(len(stated)), key=lambda place: stated[place][1].equal)
        """For each column of the scores, the place of its condition as they were stated."""
        self.conditions = [stated[place][1] for place in self._places]
        self._lines = [stated[place][0] for place in self._places]

    def with_layout(self, layout: Layout) -> "Model":
        """The same variables, written in other genes."""
        return Model(layout, self.shared, self.objectives, self.lines, self.tolerance, self.quantities)

    @cached_property
    def _quantities(self) -> SharedProgram:
        return SharedProgram(list(self.quantities.values()))

    def quantities_at(self, values: Floats) -> dict[str, float]:
        """Where the variables have these values."""
        results = self._quantities(values[:, None])[:, 0].tolist() if self.quantities else []
        return dict(zip(self.quantities, results, strict=True))

    @cached_property
    def _codes(self) -> list[Code]:
        values = [each.value for each in self.conditions]
        return [*self.objectives, *values, *(each.allowance for each in self.conditions)]

    @cached_property
    def _programs(self) -> Programs | SharedProgram:
        return programs_of(self._codes, self.shared)

    @cached_property
    def effort(self) -> float:
        codes = [self._programs.codes] if isinstance(self._programs, SharedProgram) else self._codes
        steps = sum(_NANOSECONDS.get(step, 0.3) for code in codes for step in code)
        return steps + 5 * self.layout.length + 10 * len(self.conditions) + 20

    @cached_property
    def _floors(self) -> Floats:
        floors = []
        for variable, _ in self.layout.spans:
            low, high, whole = variable.gene_bounds
            floors += [[0 if whole else _LEAST_MAGNITUDE * (variable.stretch or high - low)]] * variable.size
        return np.array(floors)

    def _inputs(self, genomes: Genomes) -> Floats:
        inputs = self.layout.inputs(genomes)
        return np.concatenate([inputs, self.layout.magnitudes(genomes, inputs) + self._floors])

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return self._evaluated(self._inputs(genomes) if self.conditions else self.layout.inputs(genomes))

    def evaluate_values(self, values: Floats) -> Evaluation:
        """`values` has a row a point, with the variables' own values. They need not be legal."""
        return self._evaluated(np.concatenate([values.T, np.abs(values.T) + self._floors]))

    def _evaluated(self, inputs: Floats) -> Evaluation:
        goals = len(self.objectives)
        values = self._programs(inputs)
        objectives = values[0] if goals == 1 else values[:goals].T
        if not self.conditions:
            return Evaluation(objectives)
        middle = goals + len(self.conditions)
        return Evaluation(objectives, values[goals:middle].T, values[middle:].T)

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

    def misses(self, evaluation: Evaluation) -> Floats:
        """For each condition, by how much one point misses it, in its own units."""
        if evaluation.constraints is None or evaluation.allowances is None:
            return np.zeros(0)
        excess = self.constraints.excess(evaluation.constraints[0])
        return np.where(excess <= np.fmax(evaluation.allowances[0], 0), 0, excess)

    def violations(self, genome: Genomes) -> Floats:
        """The same for each line."""
        return self.violations_of(self.evaluate(genome[None]))

    def violations_of(self, evaluation: Evaluation) -> Floats:
        return np.bincount(np.array(self._lines, int), self.misses(evaluation), len(self.lines)).astype(float)

    @cached_property
    def _plain(self) -> Programs | SharedProgram:
        codes = [code for each in self.conditions for code in (each.difference, each.magnitude)]
        return programs_of(codes, self.shared)

    def states(self, genome: Genomes, *, feasible: bool) -> list[ConstraintState]:
        """In the order in which they were stated."""
        if not self.conditions:
            return []
        differences, magnitudes = self._plain(self._inputs(genome[None])).reshape(-1, 2).T
        met = (self.misses(self.evaluate(genome[None])) == 0) | feasible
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
