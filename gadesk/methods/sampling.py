"""Searches that learn nothing from what they have seen."""

from abc import abstractmethod

import numpy as np

from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, ListedMethod, OutlineStep
from gadesk.methods.state import State

LARGEST_SPACE = 2**24
TRIED = "tried"


class OneByOne(ListedMethod):
    """A search without a population. A generation is the next so many candidates that it tries."""

    sequential = True

    @abstractmethod
    def search(self, state: State | None, tried: int, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        """`tried` is the number of its earlier candidates."""

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return self._counted(None, 0, task, evaluate, keys)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        tried = state.recall(TRIED, 1)
        known = tried is not None and 0 <= tried[0] < 2**53
        return self._counted(state, int(state.arrays[TRIED][0]) if known else 0, task, evaluate, keys)

    def _counted(self, state: State | None, tried: int, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        keys.next()  # Runs that are saved in sessions depend on this block staying unused.
        following = self.search(state, tried, task, evaluate, keys)
        following.arrays = {**following.arrays, TRIED: np.array([tried + self.population], float)}
        return following

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        return f"{self.title} chooses no parents, so there is no wheel."


class RandomSearch(OneByOne):
    """Every candidate is drawn afresh. A search that cannot beat this has found no structure to use."""

    kind = "random_search"
    title = "Random search"
    order = 1

    def search(self, state: State | None, tried: int, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        genomes = task.encoding.random(self.population, keys.next())
        return State(Population(genomes, evaluate(genomes, keys.next())))

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, "Draw a solution at random"),
            OutlineStep(1, "Score it, and remember it if it is the best so far"),
        ]


class Exhaustive(OneByOne):
    """Every genome is tried in turn. It is sure to find the best, but each further bit doubles the work."""

    kind = "exhaustive"
    title = "Exhaustive search"
    order = 6

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and task.encoding.space <= LARGEST_SPACE

    def search(self, state: State | None, tried: int, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        genomes = task.encoding.numbered((tried + np.arange(self.population)) % int(task.encoding.space))
        return State(Population(genomes, evaluate(genomes, keys.next())))

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, "Take the next genome from the list of them all"),
            OutlineStep(1, "Score it, and remember it if it is the best so far"),
        ]
