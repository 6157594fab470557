"""Searches that move one solution from neighbour to neighbour. A neighbour is one mutation away.

Scoring candidates one by one is slow, so they look ahead: a few are scored together, and those after the one
that is taken are thrown away unseen. A costly fitness is only ever asked about the next.
"""

from abc import abstractmethod
from typing import ClassVar

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import kernel
from gadesk.core.maths.exponential import logs, powers
from gadesk.core.random import KEYS_PER_STAGE, integers, uniforms
from gadesk.core.spec import Hidden
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import FITNESS, VIOLATION, Population, beats, find_leaders, width_of
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep
from gadesk.methods.sampling import OneByOne
from gadesk.methods.state import State
from gadesk.operators.mutation.base import Mutation

CLIMBER, COUNTERS = "climber", "climber's counters"
_CURSOR, _FAILURES, _LOSS, _LOSSES = range(4)
_LOSSES_MEASURED, _LAST_WARMTH = 50, 1e-3


class Candidates:
    """Those that make one generation, in the order in which they were tried."""

    def __init__(self, method: "NeighbourSearch", task: Task, evaluate: Evaluator, keys: Keys) -> None:
        self._mutation, self._task, self._evaluate, self._keys = method.mutation, task, evaluate, keys
        self.genomes = np.empty((method.population, task.encoding.length), task.encoding.dtype)
        self.scores = np.empty((method.population, width_of(task)))
        self.done = 0

    @property
    def room(self) -> int:
        return len(self.genomes) - self.done

    def add_random(self) -> Population:
        genome = self._task.encoding.random(1, self._keys.next())
        self.genomes[self.done], self.scores[self.done] = (
            genome[0],
            self._evaluate(genome, self._keys.next())[0],
        )
        return self.keep(1)

    def look(self, origin: Population, moves: Integers) -> Floats:
        """The scores of some neighbours. They are no evaluations, unless they are then kept."""
        rows, key = slice(self.done, self.done + len(moves)), self._keys.next()
        neighbours = self.genomes[rows]
        neighbours[:] = origin.genomes
        self._mutation.apply(neighbours, self._mutation.sites_of(neighbours, moves), self._task, key)
        scores = self.scores[rows] = self._evaluate(neighbours, key + KEYS_PER_STAGE)
        return scores

    def keep(self, count: int) -> Population:
        """Returns the last of them."""
        self.done += count
        return self.one(self.done - 1)

    def one(self, row: int) -> Population:
        return Population(self.genomes[row : row + 1], self.scores[row : row + 1])


@kernel
def _first_tolerated(scores: Floats, current: Floats, tolerances: Floats, numbers: Floats) -> int:
    """A tolerance is the loss of fitness that is accepted, as a multiple of the mean of the first losses."""
    for index in range(len(scores)):
        if not beats(current, 0, scores, index):
            return index
        if scores[index, VIOLATION] == current[0, VIOLATION]:
            loss = current[0, FITNESS] - scores[index, FITNESS]
            if numbers[_LOSSES] < _LOSSES_MEASURED:
                numbers[_LOSSES] += 1
                numbers[_LOSS] += (min(loss, 1e300) - numbers[_LOSS]) / numbers[_LOSSES]
            if loss < tolerances[index] * numbers[_LOSS]:
                return index
    return -1


@kernel
def _first_better(scores: Floats, current: Floats) -> int:
    for index in range(len(scores)):
        if beats(scores, index, current, 0):
            return index
    return -1


class NeighbourSearch(OneByOne):
    ignored = ("mutation.rate",)

    mutation: Hidden[Mutation]

    def _outline(self, *steps: str) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Start from a random solution"),
            OutlineStep(0, "Until a stop rule is met:"),
            *(OutlineStep(1, step) for step in steps),
        ]


class _Climber(NeighbourSearch):
    @abstractmethod
    def climb(
        self,
        candidates: Candidates,
        position: Population,
        counters: Floats,
        tried: int,
        keys: Keys,
        *,
        frugal: bool,
    ) -> Population:
        """Fill the candidates, and return the new position: where it stands, and any better neighbour."""

    def search(self, state: State | None, tried: int, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        candidates = Candidates(self, task, evaluate, keys)
        counters = None if state is None else state.recall(COUNTERS, _LOSSES + 1)
        counters = np.zeros(_LOSSES + 1) if counters is None else np.nan_to_num(counters)
        position = candidates.add_random() if state is None else state.others.get(CLIMBER) or state.leader()
        position = self.climb(candidates, position, counters, tried, keys, frugal=evaluate.costly)
        return State(
            Population(candidates.genomes, candidates.scores), {COUNTERS: counters}, {CLIMBER: position}
        )


class RandomClimber(_Climber):
    """One solution is mutated at a random place, and the change is kept unless it is worse.

    Since it accepts equals, it drifts across plateaus on which the other climbers give up.
    """

    kind = "random_climber"
    title = "Random-mutation climber"
    order = 2

    def tolerances(self, tried: int, keys: Keys) -> Floats:
        return np.zeros(self.population)

    def climb(
        self,
        candidates: Candidates,
        position: Population,
        counters: Floats,
        tried: int,
        keys: Keys,
        *,
        frugal: bool,
    ) -> Population:
        current = position.take(slice(1))
        moves = integers(keys.next(), self.population, self.mutation.moves(current.genomes.shape[1]))
        tolerances, ahead = self.tolerances(tried, keys), 1
        while candidates.room:
            scores = candidates.look(current, moves[candidates.done : candidates.done + ahead])
            taken = _first_tolerated(scores, current.scores, tolerances[candidates.done :], counters)
            used = len(scores) if taken < 0 else taken + 1
            last = candidates.keep(used)
            if taken >= 0:
                current = last
            if not frugal:
                ahead = used + (ahead + used + 1) // 2
        return Population.joined([current])

    def outline(self) -> list[OutlineStep]:
        return self._outline(
            f"Mutate it once: {self.mutation.title.lower()}", "Keep the change unless it is worse"
        )


class Annealing(RandomClimber):
    """Like the random-mutation climber, but a change for the worse is kept with the chance exp(-loss / T).

    The temperature T starts at the mean of the first 50 losses, and falls steadily to a thousandth of that.
    """

    kind = "annealing"
    title = "Simulated annealing"
    order = 5

    evaluations: int = Field(10_000, ge=1, le=10**15, title="Cools over")
    """The evaluations over which the cooling is spread. It does not stop the run."""

    def tolerances(self, tried: int, keys: Keys) -> Floats:
        warmth = powers(_LAST_WARMTH, np.minimum((tried + np.arange(self.population)) / self.evaluations, 50))
        return np.asarray(-warmth * logs(1 - uniforms(keys.next(), self.population)))

    def outline(self) -> list[OutlineStep]:
        return self._outline(
            f"Mutate it once: {self.mutation.title.lower()}",
            "Keep the change if it is no worse",
            "Keep a loss with the chance exp(−loss / T)",
            "Lower the temperature T a little",
        )


class NextAscent(_Climber):
    """The neighbours of one solution are tried in turn, and the first that is better is taken. When none is,
    it starts again from a random solution."""

    kind = "next_ascent"
    title = "Next-ascent climber"
    order = 4
    takes_first: ClassVar[bool] = True

    def climb(
        self,
        candidates: Candidates,
        position: Population,
        counters: Floats,
        tried: int,
        keys: Keys,
        *,
        frugal: bool,
    ) -> Population:
        current, leader = position.take(slice(1)), position.take(slice(-1, None))
        neighbours = self.mutation.moves(current.genomes.shape[1])
        cursor = int(counters[_CURSOR]) % neighbours
        failures = int(min(max(counters[_FAILURES], 0), neighbours))
        best = np.empty(1, np.int64)
        while candidates.room:
            if failures == neighbours:
                if _first_better(leader.scores, current.scores) < 0:
                    leader = candidates.add_random()
                current, failures, cursor = leader, 0, 0
                continue
            count = min(
                neighbours - failures, candidates.room, 1 if frugal and self.takes_first else 64 + failures
            )
            scores = candidates.look(current, np.arange(cursor, cursor + count) % neighbours)
            taken = _first_better(scores, leader.scores)
            if taken >= 0 and self.takes_first:
                count, failures = taken + 1, 0
                current = leader = candidates.keep(count)
            else:
                if taken >= 0:
                    find_leaders(scores, best)
                    leader = candidates.one(candidates.done + int(best[0]))
                candidates.keep(count)
                failures += count
            cursor = (cursor + count) % neighbours
        counters[_CURSOR], counters[_FAILURES] = cursor, failures
        return Population.joined([current, leader])

    def outline(self) -> list[OutlineStep]:
        return self._outline(
            f"Try its neighbours in turn: {self.mutation.title.lower()}",
            "Move to the first that is better" if self.takes_first else "Move to the best, if it is better",
            "If none is better, start again at random",
        )


class SteepestAscent(NextAscent):
    """All neighbours of one solution are tried, and the best is taken if it is better. When none is, it
    starts again from a random solution."""

    kind = "steepest_ascent"
    title = "Steepest-ascent climber"
    order = 3
    takes_first = False
