"""The contract of a selection, and the wheel that most of them spin."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Protocol

import numpy as np

from gadesk.core import threads
from gadesk.core.arrays import INTEGER, Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.random import fill_below, shuffled, uniforms
from gadesk.evaluation.scores import FITNESS, VIOLATION
from gadesk.evaluation.task import Task
from gadesk.operators.base import Operator


@dataclass(slots=True)
class Selected:
    parents: Integers
    marbles: Floats | None = None
    """Where each draw fell, from 0 to 1, on a wheel with the individuals in their stored order."""
    contestants: Integers | None = None
    """A row for each parent that was chosen by contest."""


class Selector(Protocol):
    """A selection, or a quicker stand-in that gives everyone the same chances within one generation."""

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected: ...

    def following(self, scores: Floats, rows: Integers) -> "Selector": ...


class Selection(Operator):
    def following(self, scores: Floats, rows: Integers) -> Selector:
        """What selects in the next round, when only these rows of the scores have changed."""
        return self

    @abstractmethod
    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        """Choose `count` parents among the individuals of `generation`. Neighbours become pairs."""

    @abstractmethod
    def probabilities(self, scores: Floats, task: Task, generation: int) -> Floats | None:
        """Each individual's true chance of being any one parent, if that is known."""

    @abstractmethod
    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        """What the size of a segment of the wheel stands for."""


@helper
def fill_merits(scores: Floats, merits: Floats) -> tuple[float, float, bool]:
    """What a proportional wheel measures: fitness or, if no one is feasible, minus the violation.

    Those who get no share have minus infinity. Returns the worst and best of the others, and whether
    anyone is feasible.
    """
    any_feasible = False
    for individual in range(len(scores)):
        any_feasible |= scores[individual, VIOLATION] == 0
    worst, best = math.inf, -math.inf
    for individual in range(len(scores)):
        violation = scores[individual, VIOLATION]
        merit = -violation
        if any_feasible:
            merit = scores[individual, FITNESS] if violation == 0 else -math.inf
        merits[individual] = merit
        if merit > -math.inf:
            worst, best = min(worst, merit), max(best, merit)
    return worst, best, any_feasible


@kernel
def land(weights: Floats, throws: bool, key: int, marbles: Floats, parents: Integers) -> None:
    """Finds the segment under each marble, after throwing it if asked. The weights become running sums."""
    if throws:
        fill_below(key, 1, 0, marbles)
    for individual in range(1, len(weights)):
        weights[individual] += weights[individual - 1]
    _find_segments(weights, marbles, parents)


@kernel
def _find_segments(sums: Floats, marbles: Floats, parents: Integers) -> None:
    for draw in range(len(parents)):
        parents[draw] = 0
    # One binary search for all marbles together: without a branch to mispredict it is five times faster.
    total = sums[-1]
    span = len(sums)
    while span > 1:
        half = span >> 1
        for draw in range(len(marbles)):
            parents[draw] += half * (sums[np.uint64(parents[draw] + half - 1)] <= marbles[draw] * total)
        span -= half


class WheelSelection(Selection):
    """A selection that gives each individual a weight and throws marbles."""

    evenly_spaced: ClassVar[bool] = False
    """Whether the marbles are the pointers of one spin."""

    @abstractmethod
    def weights(self, scores: Floats, task: Task, generation: int) -> Floats:
        """A new array, with nothing negative and a positive sum."""

    def throw(self, count: int, key: int) -> Floats:
        if not self.evenly_spaced:
            return uniforms(key, count)
        # Shuffled, or neighbours on the wheel would always be each other's mates.
        return np.asarray((shuffled(key, count) + uniforms(key + 1, 1)) / count) % 1

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        return self.spin(self.weights(scores, task, generation), count, key)

    def spin(self, weights: Floats, count: int, key: int) -> Selected:
        """It overwrites the weights."""
        if count >= threads.LEAST_DRAWS:
            marbles, parents = self.throw(count, key), np.empty(count, INTEGER)
            threads.split_arrays(partial(_find_segments, weights.cumsum()), (marbles, parents), 8e-9 * count)
            return Selected(parents, marbles)
        spaced = self.evenly_spaced
        marbles, parents = self.throw(count, key) if spaced else np.empty(count), np.empty(count, INTEGER)
        land(weights, not spaced, key, marbles, parents)
        return Selected(parents, marbles)

    def probabilities(self, scores: Floats, task: Task, generation: int) -> Floats:
        weights = self.weights(scores, task, generation)
        return np.asarray(weights / weights.sum())
