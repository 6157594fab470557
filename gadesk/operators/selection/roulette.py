"""Selection in proportion to fitness."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from gadesk.core import threads
from gadesk.core.arrays import INTEGER, Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.spec import ADVANCED
from gadesk.evaluation.scores import VIOLATION
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selected, Selector, WheelSelection, fill_merits, land
from gadesk.operators.selection.running_bands import RunningSigma
from gadesk.operators.selection.running_wheel import FEW, RunningWheel

RAW, FROM_WORST, BY_VIOLATION, EQUAL = range(4)

_CAPTIONS = {
    RAW: "Each share is in proportion to fitness.",
    FROM_WORST: "Each share is in proportion to the distance from the worst individual.",
    BY_VIOLATION: "No one is feasible, so each share is the distance from the worst violation.",
    EQUAL: "No one is fitter than another, so the shares are equal.",
}


@kernel
def _weigh(scores: Floats, maximises: bool, weights: Floats) -> int:
    """Fills in the weights and returns the rule that gave them."""
    worst, best, any_feasible = fill_merits(scores, weights)
    # Halved and scaled to at most 1, so that no difference or sum overflows.
    raw = any_feasible and maximises and worst >= 0
    floor = 0.0 if raw else worst / 2
    span = best / 2 - floor
    if not (worst < best and span > 0):
        for individual in range(len(scores)):
            weights[individual] = weights[individual] == best
        return EQUAL
    for individual in range(len(scores)):
        weights[individual] = max((weights[individual] / 2 - floor) / span, 0.0)
    if raw:
        return RAW
    return FROM_WORST if any_feasible else BY_VIOLATION


@kernel
def _select(
    scores: Floats, maximises: bool, key: int, weights: Floats, marbles: Floats, parents: Integers
) -> None:
    _weigh(scores, maximises, weights)
    land(weights, True, key, marbles, parents)


@helper
def _normalise(scores: Floats, weights: Floats) -> tuple[float, int, float, float]:
    """Fills in the merits, from 0 to 1. Returns half their span, their number, mean and sum of squares."""
    worst, best, _ = fill_merits(scores, weights)
    span = best / 2 - worst / 2
    count = 0
    total = 0.0
    squares = 0.0
    for individual in range(len(scores)):
        if weights[individual] > -math.inf:
            share = weights[individual] = (weights[individual] / 2 - worst / 2) / span if span > 0 else 0.0
            count += 1
            total += share
            squares += share * share
    return span, count, total / count, squares


@kernel
def _weigh_by_sigma(scores: Floats, cap: float, weights: Floats) -> None:
    span, count, mean, squares = _normalise(scores, weights)
    deviation = math.sqrt(abs(squares / count - mean * mean))
    for individual in range(len(scores)):
        if span > 0:
            weights[individual] = min(max(1 + (weights[individual] - mean) / (2 * deviation), 0.0), cap)
        else:
            weights[individual] = count == 0 or weights[individual] == 0


@kernel
def _weigh_linearly(scores: Floats, multiple: float, weights: Floats) -> None:
    """Goldberg's scaling, divided by the mean, so that it needs no positive fitness."""
    span, count, mean, _ = _normalise(scores, weights)
    slope = min((multiple - 1) / (1 - mean), 1 / mean) if span > 0 else 0.0
    for individual in range(len(scores)):
        if weights[individual] > -math.inf:
            weights[individual] = max(1 + slope * (weights[individual] - mean), 0.0)
        else:
            weights[individual] = count == 0


class Roulette(WheelSelection):
    """Each individual gets a segment of a wheel in proportion to its fitness, and a marble picks a parent.

    One outstanding individual can take over the wheel, and once all are nearly as good as each other it
    hardly tells them apart. Sigma scaling, rank and tournament selection have neither weakness.
    """

    kind = "roulette"
    title = "Roulette wheel"
    order = 1

    scaling: Annotated[Literal["none", "sigma", "linear"], ADVANCED] = "none"
    """Sigma scaling weighs an individual as 1 + (fitness - mean) / (2 standard deviations), which keeps the
    pressure steady through a run. Linear scaling stretches the fitness so that the best gets a fixed multiple
    of the average share."""

    multiple: float = Field(2, ge=1, le=1e6, title="Share of the best")
    """How many times the average share linear scaling gives to the best; 1.2 to 2 is usual. It gives less
    where the worst would otherwise fall below 0."""

    cap: float = Field(1.5, ge=1, title="Largest weight")
    """The largest weight that sigma scaling gives. An average individual has 1."""

    def applies(self, name: str) -> bool:
        return {"cap": "sigma", "multiple": "linear"}.get(name, self.scaling) == self.scaling

    def following(self, scores: Floats, rows: Integers) -> Selector:
        if len(scores) <= FEW:
            return self
        if self.scaling == "sigma":
            return RunningSigma(self, scores, float(self.cap))
        return RunningWheel(self, scores, float(self.multiple if self.scaling == "linear" else 0))

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        if self.scaling != "none" or self.evenly_spaced or count >= threads.LEAST_DRAWS:
            return super().select(scores, task, generation, count, key)
        # In a small population, going back to Python between the steps takes longer than they do.
        marbles, parents = np.empty(count), np.empty(count, INTEGER)
        _select(scores, task.maximises, key, np.empty(len(scores)), marbles, parents)
        return Selected(parents, marbles)

    def weights(self, scores: Floats, task: Task, generation: int) -> Floats:
        weights = np.empty(len(scores))
        if self.scaling == "sigma":
            _weigh_by_sigma(scores, self.cap, weights)
        elif self.scaling == "linear":
            _weigh_linearly(scores, self.multiple, weights)
        else:
            _weigh(scores, task.maximises, weights)
        return weights

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        rule = _CAPTIONS[_weigh(scores, task.maximises, np.empty(len(scores)))]
        if self.scaling == "sigma":
            rule = f"Each share is the sigma-scaled fitness, kept between 0 and {self.cap:g}."
        elif self.scaling == "linear":
            rule = f"Fitness is scaled linearly: the best gets up to {self.multiple:g} times the mean share."
        left_out = scores[:, VIOLATION].min() == 0 < scores[:, VIOLATION].max()
        return rule + (" The infeasible and invalid get none." if left_out else "")


class Universal(Roulette):
    """The roulette wheel is spun once, with as many evenly spaced pointers as parents are wanted.

    This is stochastic universal sampling. The chances are the roulette's, but no one gets far more or fewer
    children than it deserves.
    """

    kind = "universal"
    title = "Universal sampling (SUS)"
    order = 5
    evenly_spaced = True
