"""Searching while the fitness changes with the generation."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import Population, best_of
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, Method, OutlineStep, Wrapper
from gadesk.methods.state import Best, State

_PROGRESS = "shares attained"
"""This generation's share, the sum of all so far, and their number."""


class ChangingTask(Task):
    """A task whose fitness depends on the generation. By itself it has that of generation 0."""

    @abstractmethod
    def at(self, generation: int) -> "ChangingTask":
        """The task in force. It is the same object for as long as nothing changes."""

    @abstractmethod
    def attained(self, scores: Floats) -> float:
        """How near the best of these is to the present optimum, from 0 to 1. It never steers the search."""


@dataclass(frozen=True)
class Tracking(Wrapper):
    """A change comes after a generation's births, and everyone is then scored again.

    So scores from before and after a change are never compared. The answer is the best since the last change.
    """

    task: ChangingTask

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        with self._in_force(keys.generation, evaluate) as now:
            return self._concluded(self.inner.start(now, evaluate, keys), None, None, keys)

    def take_over(self, population: Population, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self._concluded(self._rescored(population.genomes, evaluate, keys), None, None, keys)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        with self._in_force(keys.generation - 1, evaluate) as before:
            following, best = self.inner.step(state, before, evaluate, keys), state.best
        if self.task.at(keys.generation) is not before:
            # What a method remembers was learnt from the old scores, so it goes on from its population alone.
            fresh, best = self._rescored(following.population.genomes, evaluate, keys), None
            following = replace(following, population=fresh.population, arrays=fresh.arrays, others={})
        return self._concluded(following, best, state.recall(_PROGRESS, 3), keys)

    @contextmanager
    def _in_force(self, generation: int, evaluate: Evaluator) -> Iterator[Task]:
        usual, evaluate.task = evaluate.task, self.task.at(generation)
        try:
            yield evaluate.task
        finally:
            evaluate.task = usual

    def _rescored(self, genomes: Genomes, evaluate: Evaluator, keys: Keys) -> State:
        earlier = len(evaluate.scored)
        try:
            with self._in_force(keys.generation, evaluate) as now:
                population = Population(genomes, evaluate(genomes, keys.next()))
                return self.inner.take_over(population, now, evaluate, keys)
        finally:  # If the generation is cut short, these scores must not compete with the last one's.
            del evaluate.scored[earlier:]

    def _concluded(self, state: State, best: Best | None, progress: Floats | None, keys: Keys) -> State:
        scores = state.population.scores
        state.best = Best.of(state.population, best_of(scores), keys.generation)
        if best is not None and best_of(np.concatenate([best.scores, state.best.scores])) == 0:
            state.best = best
        share = self.task.at(keys.generation).attained(scores)
        _, total, count = (0, 0, 0) if progress is None else progress
        state.arrays = {**state.arrays, _PROGRESS: np.array([share, total + share, count + 1])}
        return state

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        def now(state: State) -> float:
            progress = state.recall(_PROGRESS, 3)
            return math.nan if progress is None else float(progress[0])

        def mean(state: State) -> float:
            progress = state.recall(_PROGRESS, 3)
            return math.nan if progress is None else float(progress[1] / max(progress[2], 1))

        return (
            Measure("attained", "Share of the optimum", now, level=1),
            Measure("mean_attained", "Mean share of the optimum", mean, shown=False, judges=True),
            *self.inner.measures(task),
        )

    def proof(self, state: State, task: Task) -> None:
        return None

    def outline(self) -> list[OutlineStep]:
        return [*self.inner.outline(), OutlineStep(1, "If the fitness has changed, score everyone again")]


def tracking(method: Method, task: Task) -> Method:
    return Tracking(method, task) if isinstance(task, ChangingTask) else method
