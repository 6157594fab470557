"""Searches that move one solution from neighbour to neighbour. A neighbour is one mutation away.

Scoring candidates one by one is slow, so they look ahead: a few are scored together, and those after the one
that is taken are thrown away unseen. A user's own fitness is only ever asked about the next.
"""

from typing import ClassVar

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.jit import kernel
from gadesk.core.random import integers, uniforms
from gadesk.evaluation.scores import FITNESS, VIOLATION, beats, find_leaders
from gadesk.operators.method.base import REMEMBERED, Memory, Method, Trail

_CURSOR, _FAILURES, _LOSS, _LOSSES = range(REMEMBERED)
_LOSSES_MEASURED, _LAST_WARMTH = 50, 1e-3


def _start(trail: Trail) -> tuple[Genomes, Floats]:
    return trail.add(trail.task.encoding.random(1, trail.key()))


def _recall(trail: Trail, memory: Memory | None) -> Memory:
    if memory is None:
        return Memory(*_start(trail), np.zeros(REMEMBERED))
    return memory._replace(numbers=memory.numbers.copy())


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


class RandomClimber(Method):
    """One solution is mutated at a random place, and the change is kept unless it is worse.

    Since it accepts equals, it drifts across plateaus on which the other climbers give up.
    """

    kind = "random_climber"
    title = "Random-mutation climber"
    order = 2

    def tolerances(self, trail: Trail) -> Floats:
        return np.zeros(len(trail.genomes))

    def search(self, trail: Trail, memory: Memory | None) -> Memory:
        genome, score, numbers = _recall(trail, memory)
        genome, score = genome[:1], score[:1]
        moves = integers(trail.key(), len(trail.genomes), trail.mutation.moves(genome.shape[1]))
        tolerances, frugal, reach = self.tolerances(trail), hasattr(trail.task, "judge"), 1
        while trail.room:
            scores = trail.look(genome, moves[trail.done : trail.done + reach])
            taken = _first_tolerated(scores, score, tolerances[trail.done :], numbers)
            last = trail.keep(used := taken + 1 or len(scores))
            genome, score = last if taken >= 0 else (genome, score)
            reach = 1 if frugal else used + (reach + used + 1) // 2
        return Memory(genome.copy(), score.copy(), numbers)


class Annealing(RandomClimber):
    """Like the random-mutation climber, but a change for the worse is kept with the chance exp(-loss / T).

    The temperature T starts at the mean of the first 50 losses, and falls steadily to a thousandth of that.
    """

    kind = "annealing"
    title = "Simulated annealing"
    order = 5

    evaluations: int = Field(10_000, ge=1, le=10**15, title="Cools over")
    """The evaluations over which the cooling is spread. It does not stop the run."""

    def tolerances(self, trail: Trail) -> Floats:
        count = len(trail.genomes)
        warmth = _LAST_WARMTH ** np.minimum((trail.earlier + np.arange(count)) / self.evaluations, 50)
        return np.asarray(-warmth * np.log1p(-uniforms(trail.key(), count)))


class NextAscent(Method):
    """The neighbours of one solution are tried in turn, and the first that is better is taken. When none is,
    it starts again from a random solution."""

    kind = "next_ascent"
    title = "Next-ascent climber"
    order = 4
    hasty: ClassVar[bool] = True

    def search(self, trail: Trail, memory: Memory | None) -> Memory:
        genomes, scores, numbers = _recall(trail, memory)
        genome, score, leader, lead = genomes[:1], scores[:1], genomes[-1:], scores[-1:]
        size = trail.mutation.moves(genome.shape[1])
        cursor, tried = int(numbers[_CURSOR]) % size, int(min(max(numbers[_FAILURES], 0), size))
        frugal, best = self.hasty and hasattr(trail.task, "judge"), np.empty(1, np.int64)
        while trail.room:
            if tried == size:
                if _first_better(lead, score) < 0:
                    leader, lead = _start(trail)
                genome, score, tried, cursor = leader, lead, 0, 0
                continue
            count = 1 if frugal else min(size - tried, trail.room, 64 + tried)
            scores = trail.look(genome, np.arange(cursor, cursor + count) % size)
            taken = _first_better(scores, lead)
            if taken >= 0 and self.hasty:
                genome, score = leader, lead = trail.keep(count := taken + 1)
                tried = 0
            else:
                if taken >= 0:
                    find_leaders(scores, best)
                    leader, lead = trail.genomes[trail.done + best], scores[best]
                trail.keep(count)
                tried += count
            cursor = (cursor + count) % size
        numbers[_CURSOR], numbers[_FAILURES] = cursor, tried
        return Memory(np.concatenate([genome, leader]), np.concatenate([score, lead]), numbers)


class SteepestAscent(NextAscent):
    """All neighbours of one solution are tried, and the best is taken if it is better. When none is, it
    starts again from a random solution."""

    kind = "steepest_ascent"
    title = "Steepest-ascent climber"
    order = 3
    hasty = False
