"""Breeding when a score depends on the others. No score outlives the generation that it was won in."""

import math
from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import Population, width_of
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep, Wrapper
from gadesk.methods.contests import Contest
from gadesk.methods.records import EVALUATE, trace
from gadesk.methods.state import State
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene

RIVALS = "rivals"
"""The second population, if there is one."""

ANSWER_VIOLATION = "answer_violation"
"""The history's own violation is against the rivals, and does not tell when the answer became feasible."""


class _Postponed(Evaluator):
    """Gives blank scores, for individuals who will be scored once all of their generation is there."""

    def __init__(self, evaluate: Evaluator) -> None:
        super().__init__(evaluate.task, evaluate.log)

    def __call__(self, genomes: Genomes, key: int) -> Floats:
        return np.zeros((len(genomes), width_of(self.task)))


class _Against(Evaluator):
    """Scores children against the rivals that their parents met, so that the two can be compared."""

    def __init__(self, evaluate: Evaluator, contest: Contest, rivals: Array) -> None:
        super().__init__(evaluate.task, evaluate.log)
        self._evaluate, self._contest, self._rivals = evaluate, contest, rivals

    def __call__(self, genomes: Genomes, key: int) -> Floats:
        return self._contest.scores(genomes, self._rivals, self._evaluate, key)


@dataclass(frozen=True)
class Coevolution(Wrapper):
    contest: Contest
    compares_children: bool
    """Whether the inner method needs its children's scores to decide who lives on."""

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self._played(self.inner.start(task, _Postponed(evaluate), keys), None, evaluate, keys)

    def take_over(self, population: Population, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self._played(State(population), None, evaluate, keys)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        parents, second = state.population.genomes, self.contest.second
        rivals = self._second_population(state)
        if second is not None and rivals is None:
            rivals = second.first(keys.next())
        newborn: Evaluator = _Postponed(evaluate)
        if self.compares_children:
            newborn = _Against(evaluate, self.contest, parents if rivals is None else rivals)
        following = self.inner.step(state, task, newborn, keys)
        if second is not None and rivals is not None:
            rivals = second.next(rivals, parents, keys.next())
        following = self._played(following, rivals, evaluate, keys)
        if not self.compares_children:  # Every child lives, and its record gets the score that it has won.
            (brood,) = following.broods
            born = trace([brood], len(parents))[0] >= len(parents)
            brood.scores = following.population.scores[born]
        return following

    def _played(self, state: State, rivals: Array | None, evaluate: Evaluator, keys: Keys) -> State:
        genomes, second = state.population.genomes, self.contest.second
        if second is None:
            rivals = genomes
        else:
            rivals = second.first(keys.next()) if rivals is None else rivals
            state.arrays = {**state.arrays, RIVALS: rivals}
        state.population = Population(genomes, self.contest.scores(genomes, rivals, evaluate, keys.next()))
        return state

    def _second_population(self, state: State) -> Array | None:
        second, rivals = self.contest.second, state.arrays.get(RIVALS)
        if second is None or rivals is None or not second.holds(rivals):
            return None
        return np.ascontiguousarray(rivals)

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        def violation(state: State) -> float:
            return math.nan if state.best is None else state.best.violation

        own = Measure(ANSWER_VIOLATION, "Violation of the answer", violation, shown=False)
        return (*self.inner.measures(task), own) if task.constraints.count else self.inner.measures(task)

    def picture(self, state: State, task: Task, scene: Scene) -> Picture | None:
        second, rivals = self.contest.second, self._second_population(state)
        if second is None or rivals is None:
            return self.inner.picture(state, task, scene)
        return second.picture(rivals, state.population.genomes)

    def outline(self) -> list[OutlineStep]:
        steps = [
            step._replace(text=self.contest.scoring) if step.stage == EVALUATE else step
            for step in self.inner.outline()
        ]
        second = self.contest.second
        return steps if second is None else [*steps, OutlineStep(1, second.step)]
