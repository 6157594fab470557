"""Selection by rank while a few individuals at a time are replaced.

One birth can change everyone's rank, so a wheel of ranks costs a pass through the population for each birth.
A large population does without the wheel: the better of two different individuals, drawn at random, is chosen
in proportion to how many are worse than it. Mixed with plain draws, that gives exactly the wheel's chances.
"""

from collections.abc import Callable

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.random import first_state, next_below, next_uniform, stream_from_state
from gadesk.evaluation.scores import FITNESS, VIOLATION, beats, standings
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selected, Selector, WheelSelection

MOST_ON_WHEEL = 2000
"""Up to this size, a pass through the population takes no longer than the rest of a birth."""


def mean_ranks(scores: Floats) -> Floats:
    """From 1 for the worst. Equals share their mean."""
    better, equal = standings(scores)
    return np.asarray(len(better) - better - (equal - 1) / 2)


@helper
def _lead(fitness: float, violation: float, rival_fitness: float, rival_violation: float) -> int:
    """1 if it beats the rival, -1 if it loses, and 0 for equals."""
    by_fitness = int(fitness > rival_fitness) - int(fitness < rival_fitness)
    by_violation = int(violation < rival_violation) - int(violation > rival_violation)
    return by_fitness if violation == rival_violation else by_violation


@kernel
def _replace(fitness: Floats, violations: Floats, ranks: Floats, scores: Floats, rows: Integers) -> None:
    for row in rows:
        old_fitness, old_violation = fitness[row], violations[row]
        new_fitness, new_violation = scores[row, FITNESS], scores[row, VIOLATION]
        fitness[row], violations[row] = new_fitness, new_violation
        ahead = 0
        for other in range(len(ranks)):
            lead = _lead(fitness[other], violations[other], new_fitness, new_violation)
            ranks[other] += (lead - _lead(fitness[other], violations[other], old_fitness, old_violation)) / 2
            ahead += lead
        ranks[row] = (len(ranks) + 1 - ahead) / 2


class RunningRanks:
    def __init__(self, wheel: WheelSelection, weigh: Callable[[Floats], Floats], scores: Floats) -> None:
        """`weigh` makes new weights from ranks."""
        self._wheel, self._weigh, self._ranks = wheel, weigh, mean_ranks(scores)
        self._fitness, self._violations = scores[:, FITNESS].copy(), scores[:, VIOLATION].copy()

    def following(self, scores: Floats, rows: Integers) -> Selector:
        _replace(self._fitness, self._violations, self._ranks, scores, rows)
        return self

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        return self._wheel.spin(self._weigh(self._ranks), count, key)


@kernel
def _duel(scores: Floats, plain_share: float, key: int, contestants: Integers) -> None:
    """A row gets the winner and the loser. Whoever is drawn without a duel stands in both places."""
    stream = stream_from_state(first_state(key))
    for draw in range(len(contestants)):
        one = other = next_below(stream, len(scores))
        if next_uniform(stream) >= plain_share:
            other = (one + 1 + next_below(stream, len(scores) - 1)) % len(scores)
        overtakes = beats(scores, other, scores, one)
        contestants[draw, 0], contestants[draw, 1] = (other, one) if overtakes else (one, other)


class Duels:
    def __init__(self, plain_share: float) -> None:
        """That share of the parents is drawn without a duel. It is the worst rank's weight over the mean."""
        self._plain_share = plain_share

    def following(self, scores: Floats, rows: Integers) -> Selector:
        return self

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        contestants = np.empty((count, 2), np.int64)
        _duel(scores, self._plain_share, key, contestants)
        return Selected(contestants[:, 0].copy(), None, contestants)
