"""What the methods for numbers share: each follows one lead to its end, and then starts again."""

from functools import partial
from typing import ClassVar, cast

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.maths.exponential import logs
from gadesk.core.random import KEYS_PER_STAGE
from gadesk.core.spec import Settings
from gadesk.encodings.values import Values
from gadesk.evaluation.evaluator import Evaluator, OutsideTask
from gadesk.evaluation.scores import OBJECTIVE, Population
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, ListedMethod, first_genomes
from gadesk.methods.state import State


class NumericSearch(ListedMethod):
    ended_flag: ClassVar[tuple[str, int, int]]
    """The name and length of its array of counters, and the place of the flag that a start has ended."""
    first_samples = 2
    needs = "real or whole numbers and one objective"

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and isinstance(task.encoding, Values)

    @classmethod
    def preset(cls, task: Task, calls: int | None) -> Settings:
        length = task.encoding.length
        return {"restart": None, "population": usual_population(length), "stop": usual_stop(task)}

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        return first_sample(self.population, task, evaluate, keys)

    def has_ended(self, state: State) -> bool:
        """Whether its next step begins a new start."""
        name, length, place = self.ended_flag
        counters = state.recall(name, length)
        return counters is not None and bool(counters[place])

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        return "This method draws no parents, so there is no wheel."


def first_sample(count: int, task: Task, evaluate: Evaluator, keys: Keys) -> State:
    """Random points and, except in a restart, the middle of the ranges, which is never far from anywhere."""
    key, encoding = keys.next(), cast(Values, task.encoding)
    given = task.starting_genomes()
    genomes = first_genomes(task, count if given is None else max(count, len(given) + 1), key)
    if keys.generation == 0:
        genomes[-1] = encoding.at_shares(np.full((1, encoding.length), 0.5))
    return State(Population(genomes, evaluate(genomes, key + KEYS_PER_STAGE)))


def random_sample(count: int, task: Task, evaluate: Evaluator, keys: Keys) -> State:
    """Random points, without the middle of the ranges. Only the first start has the user's own."""
    make = task.encoding.random if keys.generation else partial(first_genomes, task)
    genomes = make(count, keys.next())
    return State(Population(genomes, evaluate(genomes, keys.next())))


def usual_population(length: int) -> int:
    return 4 + int(3 * logs(length))


def usual_stop(task: Task, *, repairs: bool = False) -> Settings:
    """It waits longer for more variables, and far longer where evaluations are nearly free."""
    length = task.encoding.length
    if isinstance(task, OutsideTask):
        return {"settled": min(500 * (length + 5), 100_000)}
    settled = min(30_000 * (length + 2), 1_000_000)
    return {"settled": settled // 10 if repairs else settled}  # A repaired child costs many evaluations.


class Trials:
    """Scores points for one step of a search, and keeps them all for its population."""

    def __init__(self, task: Task, evaluate: Evaluator, keys: Keys) -> None:
        self._evaluate, self._keys, self._sign = evaluate, keys, task.signs[0]
        self._scored: list[Population] = []

    def score(self, genomes: Genomes) -> Population:
        self._scored.append(Population(genomes, self._evaluate(genomes, self._keys.next())))
        return self._scored[-1]

    def values(self, points: Population) -> Floats:
        """A row a point: its cost, which is to be lowered, and each constraint's value. NaN if invalid."""
        values = points.scores[:, OBJECTIVE:].copy()  # The table has NaN for the invalid.
        if self._sign < 0:
            values[:, 0] *= -1
        return values

    def state(self, *known: Population) -> State:
        """With all that it has scored, after any points that were known before."""
        count = sum(len(each.genomes) for each in self._scored)
        return State(Population.joined([*known, *self._scored]), evaluations=count)
