"""Works a compiled model out at other points than the run's. No evaluator is used, so nothing is counted."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from gadesk.analysis.space import Space
from gadesk.analysis.subject import Budget
from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.formulas.conditions import Condition, variables_in
from gadesk.formulas.programs import programs_of
from gadesk.formulas.steps import Code, steps_of
from gadesk.problems.parts.model_task import ModelTask

_CELLS_AT_ONCE = 1_000_000
_NUDGE = 1e-6


class Probed(NamedTuple):
    """A row a point."""

    costs: Floats
    """The objective, turned so that less is better. NaN where the model is undefined."""
    values: Floats
    """Each constraint's value."""
    misses: Floats
    """By how much each is missed, or 0."""

    @property
    def feasible(self) -> Array:
        return np.asarray(np.isfinite(self.costs) & (self.misses == 0).all(axis=1))


class Gradients(NamedTuple):
    """A row a variable, with a column for the cost and then one for each of some constraints."""

    slopes: Floats
    curvatures: Floats
    """Of the cost alone."""
    kinked: Array
    """Where the slope is not the same on both sides."""


def _varies(code: Code) -> bool:
    return any(True for _ in variables_in(code)) or any(step.code < 0 for step in steps_of(code))


def limit_is_greater(condition: Condition) -> bool:
    """The limit is the side without variables or, failing that, the one that was written last."""
    if condition.sides is None:
        return True
    lesser, greater = map(_varies, condition.sides)
    return lesser if lesser != greater else not condition.turned


class Probe:
    def __init__(self, task: ModelTask, space: Space, point: Floats) -> None:
        self.task, self.space, self.point = task, space, point
        self.model = task.model
        self.sign = float(task.signs[0])
        self.equal = np.array([each.equal for each in self.model.conditions], bool)
        self.names = [each.name for each in self.model.conditions]
        self.rows_at_once = max(8, _CELLS_AT_ONCE // (len(point) + len(self.names)))

    def __call__(self, points: Floats) -> Probed:
        evaluation = self.model.evaluate_values(points)
        costs = self.sign * evaluation.objectives.reshape(len(points), -1)[:, 0]
        costs = np.where(np.isfinite(costs), costs, np.nan)
        if evaluation.constraints is None or evaluation.allowances is None:
            return Probed(costs, np.zeros((len(points), 0)), np.zeros((len(points), 0)))
        excess = self.model.constraints.excess(evaluation.constraints)
        misses = np.where(excess <= np.fmax(evaluation.allowances, 0), 0, excess)
        return Probed(costs, evaluation.constraints, misses)

    @cached_property
    def here(self) -> Probed:
        return self(self.point[None])

    @cached_property
    def plain_genome(self) -> Genomes:
        """Many genomes give the same pick or shares. This one has the genes that a linear program has."""
        return self.model.layout.genome_near(self.point)

    @cached_property
    def sizes(self) -> Floats:
        return self.space.sizes(self.point)

    @cached_property
    def directions(self) -> Integers:
        """For each constraint, 1 if raising its limit eases it, and -1 if lowering does."""
        return np.array([1 if limit_is_greater(each) else -1 for each in self.model.conditions], int)

    @cached_property
    def sides(self) -> Floats:
        """A row a constraint, with its quantity and its limit; NaN for a condition of logic."""
        conditions = self.model.conditions
        sides = np.full((len(conditions), 2), np.nan)
        plain = [column for column, each in enumerate(conditions) if each.sides]
        if plain:
            codes = [code for each in conditions for code in each.sides or ()]
            inputs = np.append(self.point, np.abs(self.point))[:, None]
            sides[plain] = programs_of(codes, self.model.shared)(inputs).reshape(-1, 2)
        return np.where(self.directions[:, None] > 0, sides, sides[:, ::-1])

    def moved(self, variables: Integers, values: Floats, *, keep_totals: bool = False) -> Probed:
        """A point for each of these variables, in which it alone has its new value."""
        points = np.tile(self.point, (len(variables), 1))
        if keep_totals:
            for span in self.space.totals:
                rows = (span.start <= variables) & (variables < span.stop)
                total = self.point[span].sum()
                factors = (total - values[rows]) / (total - self.point[variables[rows]])
                points[rows, span] *= factors[:, None]
        points[np.arange(len(variables)), variables] = values
        return self(points)

    def batches(self, variables: Integers, budget: Budget) -> list[Integers]:
        _ = budget.seconds
        starts = range(0, len(variables), self.rows_at_once)
        return [variables[start : start + self.rows_at_once] for start in starts]

    def gradients(self, constraints: Integers, budget: Budget) -> Gradients:
        """By central differences. A kink shows in that a longer step does not widen the gap between sides."""
        count = len(self.point)
        shape = count, 1 + len(constraints)
        found = Gradients(np.zeros(shape), np.zeros(count), np.zeros(shape, bool))
        middle = np.append(self.here.costs, self.here.values[0, constraints])
        terms = np.abs(middle) + np.append(0, np.nan_to_num(np.abs(self.sides[constraints]).sum(axis=1)))
        for variables in self.batches(np.flatnonzero(self.space.real), budget):
            _ = budget.seconds
            nudges = _NUDGE * self.sizes[variables]
            slopes = []
            for factor in (1, -1, 30, -30):
                probed = self.moved(variables, self.point[variables] + factor * nudges)
                outputs = np.column_stack([probed.costs, probed.values[:, constraints]])
                slopes.append((outputs - middle) / (factor * nudges[:, None]))
            up, down, far_up, far_down = slopes
            noise = 1e-13 * terms / nudges[:, None]
            gap, far_gap = np.abs(up - down), np.abs(far_up - far_down)
            kinked = (gap > 0.3 * far_gap) & (gap > 100 * noise) & (gap > 1e-3 * (np.abs(up) + np.abs(down)))
            # At a bound, only the inner side counts.
            lowest, highest = (each[variables, None] for each in self.space.at_bounds(self.point, _NUDGE))
            central = np.where(np.isnan(down), up, np.where(np.isnan(up), down, (up + down) / 2))
            central = np.where(kinked & lowest, up, np.where(kinked & highest, down, central))
            # Where the model is undefined on one side, as sqrt is at 0, the slope may be without limit.
            is_steep = np.isnan(up + down) & (
                np.fmax(abs(up - far_up), abs(down - far_down)) > 0.1 * abs(central) + 100 * noise
            )
            found.slopes[variables] = np.where(np.abs(central) > 1e-2 * noise, central, 0)
            found.kinked[variables] = (kinked & ~lowest & ~highest) | np.isnan(central) | is_steep
            found.curvatures[variables] = np.nan_to_num((far_up - far_down)[:, 0] / (30 * nudges))
        return found
