"""Searches that learn nothing from what they have seen."""

import math
from abc import abstractmethod
from typing import Annotated

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Genomes
from gadesk.core.jit import kernel
from gadesk.core.spec import ADVANCED, Settings
from gadesk.encodings.base import Encoding
from gadesk.encodings.binary import Binary
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator, OutsideTask
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, ListedMethod, OutlineStep
from gadesk.methods.state import State

LARGEST_SPACE = 2**24
TRIED = "tried"
_MOST_NANOSECONDS, _MOST_UNASKED_CALLS = 1.5e9, 5000
_NOISE_CHECKS = 2
"""The calls that look for noise in the 16 generations that the preset gives an outside fitness."""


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
        following.arrays = {
            **following.arrays,
            TRIED: np.array([tried + len(following.population.genomes)], float),
        }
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


@kernel
def _count_on(genomes: Genomes, first: Genomes, last: Genomes) -> None:
    """Fills each row with the genome after the one above it, as an odometer counts."""
    for row in range(1, len(genomes)):
        genome, before = genomes[row], genomes[row - 1]
        for gene in range(len(genome)):
            genome[gene] = before[gene]
        for gene in range(len(genome) - 1, -1, -1):
            if genome[gene] < last[gene]:
                genome[gene] += 1
                break
            genome[gene] = first[gene]


def _stretch_of_list(encoding: Encoding, start: int, count: int) -> Genomes:
    """After the last genome, the list begins again."""
    space = int(encoding.space)
    if not isinstance(encoding, Binary | Values):
        return encoding.numbered((start + np.arange(count)) % space)
    # Counting on is many times quicker than working out each genome from its number.
    genomes = np.empty((count, encoding.length), encoding.dtype)
    genomes[0], first, last = encoding.numbered(np.array([start % space, 0, space - 1]))
    _count_on(genomes, first, last)
    return genomes


class Exhaustive(OneByOne):
    """Every genome is tried in turn. It is sure to find the best, but each further bit doubles the work."""

    kind = "exhaustive"
    title = "Exhaustive search"
    order = 6

    stops: Annotated[bool, ADVANCED] = Field(True, title="Stop at the end")
    """Whether the run ends once every genome has been tried. If not, the list begins again."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and task.encoding.space <= LARGEST_SPACE

    @classmethod
    def is_recommended(cls, task: Task, calls: int | None) -> bool:
        space = task.encoding.space
        if task.noisy:
            return False
        if isinstance(task, OutsideTask):
            checks = _NOISE_CHECKS if task.noisy is None else 0
            return space + checks <= (calls or _MOST_UNASKED_CALLS)
        return space <= (calls or math.inf) and space * task.effort <= _MOST_NANOSECONDS

    @classmethod
    def preset(cls, task: Task, calls: int | None) -> Settings:
        if not task.is_model:
            return super().preset(task, calls)
        space = task.encoding.space
        population = max(2, min(math.ceil(space / 16), 2**14, 2**19 // task.encoding.length))
        # The proof ends the run long before this rule does, unless the scores turn out to be noisy.
        stop = {"generations": max(50, 2 * math.ceil(space / population))}
        return {"restart": None, "population": population, "elites": 0, "stop": stop}

    def search(self, state: State | None, tried: int, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        left = int(task.encoding.space) - tried
        count = min(self.population, left) if self.stops and left > 0 else self.population
        genomes = _stretch_of_list(task.encoding, tried, count)
        return State(Population(genomes, evaluate(genomes, keys.next())))

    def proof(self, state: State, task: Task) -> str | None:
        tried = state.recall(TRIED, 1)
        space = task.encoding.space
        if not self.stops or tried is None or tried[0] < space or state.best is None:
            return None
        if task.noisy is None and tried[0] <= self.population:  # Noise is first looked for in generation 1.
            return None
        finding = "no answer is better" if state.best.feasible else "no solution is feasible"
        reason = f"Every possibility was tried ({int(space):,} in all)"
        return f"Proven: {finding}. {reason}, so no genetic algorithm was needed."

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(
                0, "Until every genome has been tried:" if self.stops else "Until a stop rule is met:"
            ),
            OutlineStep(1, "Take the next genome from the list of them all"),
            OutlineStep(1, "Score it, and remember it if it is the best so far"),
        ]
