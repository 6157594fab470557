"""How individuals are compared.

A table of scores has a row an individual: its fitness, its constraint violation, its objectives, and
the value of each constraint. Objectives are in the problem's own units. Fitness is the objective turned so
that more is better, or 0 if there are several, since ranking those is up to the method. An invalid
individual has the worst fitness and violation there are, so no comparison has to think about NaN.
"""

import math
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.evaluation.task import Constraints, Evaluation, Task

FITNESS, VIOLATION, OBJECTIVE = range(3)
_LARGEST = sys.float_info.max


@helper
def beats(scores: Floats, one: int, rival_scores: Floats, rival: int) -> bool:
    """Less violation wins; among equals, more fitness."""
    violation, rival_violation = scores[one, VIOLATION], rival_scores[rival, VIOLATION]
    fitter = scores[one, FITNESS] > rival_scores[rival, FITNESS]
    # Bitwise operators, because a branch on a coin toss is mispredicted half of the time.
    return (violation < rival_violation) | ((violation == rival_violation) & fitter)  # type: ignore[no-any-return]


class Population(NamedTuple):
    """Some individuals with their scores, a row each."""

    genomes: Genomes
    scores: Floats
    ranks: Floats | None = None
    """The fitness that a method gives each, where the objectives alone do not put them in order."""

    @property
    def ranked_scores(self) -> Floats:
        """The table by which these individuals are compared with each other."""
        if self.ranks is None:
            return self.scores
        scores = self.scores.copy()
        scores[:, FITNESS] = self.ranks
        return scores

    def take(self, rows: slice | Integers) -> "Population":
        return Population(
            self.genomes[rows], self.scores[rows], None if self.ranks is None else self.ranks[rows]
        )

    @staticmethod
    def joined(parts: Sequence["Population"]) -> "Population":
        """Ranks are dropped, since each part's compare only its own members."""
        genomes = np.concatenate([part.genomes for part in parts])
        return Population(genomes, np.concatenate([part.scores for part in parts]))


@kernel
def _tabulate(objectives: Floats, sign: float, scores: Floats) -> None:
    """`objectives` has all of one individual's, and then the next one's."""
    count = len(objectives) // max(len(scores), 1)
    for individual in range(len(scores)):
        valid = True
        for goal in range(count):
            valid &= math.isfinite(objectives[individual * count + goal])
        for goal in range(count):
            scores[individual, OBJECTIVE + goal] = (
                objectives[individual * count + goal] if valid else math.nan
            )
        fitness = sign * objectives[individual] if count == 1 else 0.0
        scores[individual, FITNESS] = fitness if valid else -math.inf
        scores[individual, VIOLATION] = 0.0 if valid else math.inf


@kernel
def _add_constraints(
    values: Floats, allowances: Floats, scales: Floats, inequalities: int, tolerance: float, scores: Floats
) -> None:
    first = scores.shape[1] - values.shape[1]
    for individual in range(len(scores)):
        violation = scores[individual, VIOLATION]
        for constraint in range(values.shape[1]):
            value = scores[individual, first + constraint] = values[individual, constraint]
            excess = value if constraint < inequalities else abs(value) - tolerance
            allowance = allowances[individual, constraint] if len(allowances) else 0.0
            met = excess <= 0 or excess <= allowance < math.inf
            violation += 0.0 if met else excess / scales[constraint]  # NaN is added too.
        scores[individual, VIOLATION] = violation
        if not violation < math.inf:
            for column in range(scores.shape[1]):
                scores[individual, column] = math.nan
            scores[individual, FITNESS], scores[individual, VIOLATION] = -math.inf, math.inf


def tabulate(evaluation: Evaluation, maximises: bool, constraints: Constraints) -> Floats:
    """The table of scores. What is feasible is decided here alone."""
    objectives, values = evaluation.objectives, evaluation.constraints
    goals = 1 if objectives.ndim == 1 else objectives.shape[1]
    scores = np.empty((len(objectives), OBJECTIVE + goals + constraints.count))
    _tabulate(objectives.ravel(), 1.0 if maximises else -1.0, scores)
    if values is not None and values.size:
        allowances = values[:0] if evaluation.allowances is None else evaluation.allowances
        _add_constraints(
            np.ascontiguousarray(values),
            np.ascontiguousarray(allowances),
            constraints.weights,
            constraints.inequalities,
            float(constraints.tolerance or 0),
            scores,
        )
    return scores


def width_of(task: Task) -> int:
    """The number of columns in a task's table of scores."""
    return OBJECTIVE + len(task.goals) + task.constraints.count


def objectives_of(scores: Floats, task: Task) -> Floats:
    return scores[..., OBJECTIVE : OBJECTIVE + len(task.goals)]


def ranking(scores: Floats) -> Integers:
    """The individuals from best to worst. Equals keep their order."""
    return np.lexsort((-scores[:, FITNESS], scores[:, VIOLATION]))


def standings(scores: Floats) -> tuple[Integers, Integers]:
    """For each individual, how many are better and how many are equal to it, itself included."""
    order = ranking(scores)
    ranked = scores[order, :OBJECTIVE]
    opens_group = np.append(True, (ranked[1:] != ranked[:-1]).any(axis=1))
    starts = np.flatnonzero(opens_group)
    group = np.empty(len(scores), np.int64)
    group[order] = np.cumsum(opens_group) - 1
    return starts[group], np.diff(starts, append=len(scores))[group]


@kernel
def find_leaders(scores: Floats, leaders: Integers) -> None:
    """Fills `leaders` with the best individuals, best first. It is an insertion sort, for a few of them."""
    for individual in range(len(scores) if len(leaders) else 0):
        place = min(individual, len(leaders))
        while place > 0 and beats(scores, individual, scores, leaders[place - 1]):
            if place < len(leaders):
                leaders[place] = leaders[place - 1]
            place -= 1
        if place < len(leaders):
            leaders[place] = individual


def best_of(scores: Floats) -> int:
    leader = np.empty(1, np.int64)
    find_leaders(scores, leader)
    return int(leader[0])


@helper
def summarise(scores: Floats) -> tuple[int, int, float, float, int, int]:
    """The best and worst individuals, the mean and deviation of the objective, and how many are feasible and
    invalid. Only the feasible count towards the figures or, if there are none, the valid."""
    least, feasible, invalid = math.inf, 0, 0
    for individual in range(len(scores)):
        violation = scores[individual, VIOLATION]
        least = min(least, violation)
        feasible += violation == 0
        invalid += violation == math.inf
    best, fittest = 0, -math.inf
    for individual in range(len(scores)):
        if scores[individual, VIOLATION] == least and scores[individual, FITNESS] > fittest:
            best, fittest = individual, scores[individual, FITNESS]

    # Sums are taken from the best value, which keeps the deviation exact when all values are large.
    origin = scores[best, OBJECTIVE]
    members = feasible if feasible else len(scores) - invalid
    tolerated = 0.0 if feasible else _LARGEST
    worst, unfittest, total, squares = best, fittest, 0.0, 0.0
    for individual in range(len(scores)):
        if scores[individual, VIOLATION] <= tolerated:
            distance = scores[individual, OBJECTIVE] - origin
            total += distance
            squares += distance * distance
            if scores[individual, FITNESS] < unfittest:
                worst, unfittest = individual, scores[individual, FITNESS]
    shift = total / members
    return best, worst, origin + shift, math.sqrt(abs(squares / members - shift * shift)), feasible, invalid
