"""Selections that look only at the order of the individuals."""

from abc import abstractmethod
from typing import Annotated

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import kernel
from gadesk.core.spec import Unset
from gadesk.core.text import percent
from gadesk.evaluation.scores import FITNESS, VIOLATION, standings
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selected, Selector, WheelSelection


@kernel
def _restand(known: Floats, scores: Floats, rows: Integers, better: Integers, equal: Integers) -> None:
    """Brings the standings up to date. `known` has a row of the fitness and one of the violation so far."""
    fitness, violation = known[FITNESS], known[VIOLATION]
    for row in rows:
        for change in (-1, 1):  # One individual leaves, and another comes.
            if change == 1:
                fitness[row], violation[row] = scores[row, FITNESS], scores[row, VIOLATION]
            own_fitness, own_violation = fitness[row], violation[row]
            behind, level = 0, 0
            for other in range(len(better)):
                alike = violation[other] == own_violation
                loses = (violation[other] > own_violation) | (alike & (fitness[other] < own_fitness))
                ties = alike & (fitness[other] == own_fitness)
                better[other] += change * loses
                equal[other] += change * ties
                behind += loses
                level += ties
            better[row], equal[row] = len(better) - behind - level, level


class _ByStanding(WheelSelection):
    @abstractmethod
    def shares(self, better: Integers, equal: Integers) -> Floats:
        """The weights, given how many are better than each individual and how many equal to it."""

    def weights(self, scores: Floats, task: Task, generation: int) -> Floats:
        return self.shares(*standings(scores))

    def following(self, scores: Floats, rows: Integers) -> Selector:
        return _RunningStandings(self, scores)


class _RunningStandings:
    """One birth can change everyone's rank, but that needs no new sorting."""

    def __init__(self, selection: _ByStanding, scores: Floats) -> None:
        self._selection = selection
        self._known = scores[:, : VIOLATION + 1].T.copy()
        self._standings = standings(scores)

    def following(self, scores: Floats, rows: Integers) -> Selector:
        _restand(self._known, scores, rows, *self._standings)
        return self

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        return self._selection.spin(self._selection.shares(*self._standings), count, key)


class Rank(_ByStanding):
    """The individuals are lined up. The worst gets one share of the wheel, the next two, and so on.

    No one can take over the wheel, however good it is, but for the same reason progress can be slow.
    """

    kind = "rank"
    title = "Rank"
    order = 2

    pressure: Annotated[float | None, Unset("by rank")] = Field(None, ge=1, le=2, examples=[1.5])
    """How many times the average share the best gets. The worst gets 2 minus that, and the others lie evenly
    between. With 1 all are equal. Without it, the shares are 1, 2, 3 and so on, which is nearly 2."""

    def shares(self, better: Integers, equal: Integers) -> Floats:
        ranks = len(better) - better - (equal - 1) / 2
        if self.pressure is None or len(better) == 1:
            return ranks
        return 2 - self.pressure + 2 * (self.pressure - 1) * (ranks - 1) / (len(better) - 1)

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        if self.pressure is not None:
            return f"Shares fall evenly with rank, from {self.pressure:g} times the mean. Equals share alike."
        return "Each share is in proportion to rank. Equals share their mean rank."


class Truncation(_ByStanding):
    """Only the best part of the population may breed, and all of those have the same chance.

    It is what a plant breeder does. It is fast, and loses variety fast.
    """

    kind = "truncation"
    title = "Truncation"
    order = 6

    share: float = Field(0.5, gt=0, le=1)
    """The part of the population that may breed."""

    def shares(self, better: Integers, equal: Integers) -> Floats:
        places = max(1, round(self.share * len(better)))
        return np.asarray(np.clip(places - better, 0, equal) / equal)

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        return f"The best {percent(self.share)} share the wheel. Equals at the edge split what is left."
