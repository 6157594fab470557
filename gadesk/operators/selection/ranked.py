"""Selections that look only at the order of the individuals."""

from typing import Annotated

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Integers
from gadesk.core.spec import Unset
from gadesk.core.text import percent
from gadesk.evaluation.scores import standings
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selector, WheelSelection
from gadesk.operators.selection.running_bands import RunningTruncation
from gadesk.operators.selection.running_ranks import MOST_ON_WHEEL, Duels, RunningRanks, mean_ranks


class Rank(WheelSelection):
    """The individuals are lined up. The worst gets one share of the wheel, the next two, and so on.

    No one can take over the wheel, however good it is, but for the same reason progress can be slow.
    """

    kind = "rank"
    title = "Rank"
    order = 2

    pressure: Annotated[float | None, Unset("by rank")] = Field(None, ge=1, le=2, examples=[1.5])
    """How many times the average share the best gets. The worst gets 2 minus that, and the others lie evenly
    between. With 1 all are equal. Without it, the shares are 1, 2, 3 and so on, which is nearly 2."""

    def weights(self, scores: Floats, task: Task, generation: int) -> Floats:
        return self._weigh(mean_ranks(scores))

    def _weigh(self, ranks: Floats) -> Floats:
        if self.pressure is None or len(ranks) == 1:
            return ranks.copy()
        return 2 - self.pressure + 2 * (self.pressure - 1) * (ranks - 1) / (len(ranks) - 1)

    def following(self, scores: Floats, rows: Integers) -> Selector:
        if len(scores) <= MOST_ON_WHEEL:
            return RunningRanks(self, self._weigh, scores)
        return Duels(2 / (len(scores) + 1) if self.pressure is None else 2.0 - self.pressure)

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        if self.pressure is not None:
            return f"Shares fall evenly with rank, from {self.pressure:g} times the mean. Equals share alike."
        return "Each share is in proportion to rank. Equals share their mean rank."


class Truncation(WheelSelection):
    """Only the best part of the population may breed, and all of those have the same chance.

    It is what a plant breeder does. It is fast, and loses variety fast.
    """

    kind = "truncation"
    title = "Truncation"
    order = 6

    share: float = Field(0.5, gt=0, le=1)
    """The part of the population that may breed."""

    def weights(self, scores: Floats, task: Task, generation: int) -> Floats:
        better, equal = standings(scores)
        return np.asarray(np.clip(self._places(len(scores)) - better, 0, equal) / equal)

    def _places(self, size: int) -> int:
        return max(1, round(self.share * size))

    def following(self, scores: Floats, rows: Integers) -> Selector:
        return RunningTruncation(self, scores, self._places(len(scores)))

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        return f"The best {percent(self.share)} share the wheel. Equals at the edge split what is left."
