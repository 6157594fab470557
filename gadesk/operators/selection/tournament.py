"""Selection by contest."""

from typing import Annotated

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import kernel
from gadesk.core.maths.exponential import powers
from gadesk.core.random import first_state, integers, next_uniform, stream_from_state
from gadesk.core.spec import ADVANCED, Probability
from gadesk.evaluation.scores import beats, standings
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selected, Selection


@kernel
def _hold(scores: Floats, contestants: Integers, probability: float, key: int, parents: Integers) -> None:
    """Each row of contestants is left sorted as far as its winner."""
    stream = stream_from_state(first_state(key))
    size = contestants.shape[1]
    for draw in range(len(parents)):
        for place in range(size):
            leader = contestants[draw, place]
            for seat in range(place + 1, size):
                rival = contestants[draw, seat]
                overtakes = beats(scores, rival, scores, leader)
                contestants[draw, seat] = leader if overtakes else rival
                leader = rival if overtakes else leader
            contestants[draw, place] = parents[draw] = leader
            if next_uniform(stream) < probability:
                break


class Tournament(Selection):
    """A few individuals are drawn at random, and the best of them becomes a parent.

    Only the order of the fitness values matters, so it works as well late in a run as early, and for
    minimising as for maximising.
    """

    kind = "tournament"
    title = "Tournament"
    order = 3

    size: int = Field(3, ge=1, le=1000)
    """How many are drawn for each contest (k). Larger contests favour the best more; 2 to 5 is usual."""

    probability: Annotated[Probability, ADVANCED] = Field(1.0, title="Chance to win")
    """The chance (p) that the best contestant wins. The second wins with p(1-p), and so on."""

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        contestants = integers(key, count * self.size, len(scores)).reshape(count, self.size)
        parents = np.empty(count, np.int64)
        _hold(scores, contestants, self.probability, key + 1, parents)
        return Selected(parents, None, contestants)

    def probabilities(self, scores: Floats, task: Task, generation: int) -> Floats:
        def winner_among_best(share: Floats) -> Floats:
            # Someone from the best `share` accepts, or all contestants come from there and all decline.
            accepts = 1 - powers(1 - self.probability * share, self.size)
            return accepts + powers((1 - self.probability) * share, self.size)

        better, equal = standings(scores)
        size = len(scores)
        return (winner_among_best((better + equal) / size) - winner_among_best(better / size)) / equal

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        return f"Each share is the chance of winning a tournament of {self.size}."
