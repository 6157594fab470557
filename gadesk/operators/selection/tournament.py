"""Selection by contest."""

from functools import partial
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core import threads
from gadesk.core.arrays import INTEGER, Floats, Integers
from gadesk.core.errors import InputError
from gadesk.core.jit import kernel
from gadesk.core.maths.exponential import powers
from gadesk.core.random import fill_below, first_state, integers, next_below, next_uniform, stream_from_state
from gadesk.core.spec import ADVANCED, Probability
from gadesk.evaluation.scores import beats, standings
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selected, Selection


@kernel
def _hold(scores: Floats, probability: float, key: int, contestants: Integers, parents: Integers) -> None:
    """Each row of contestants is left sorted as far as its winner."""
    stream = stream_from_state(first_state(key))
    size = contestants.shape[1]
    for draw in range(len(parents)):
        for place in range(size):
            leader: Any = np.uint64(contestants[draw, place])
            for seat in range(place + 1, size):
                rival: Any = np.uint64(contestants[draw, seat])
                # They swap by arithmetic, since mispredicted branches would triple the time.
                swap = (leader ^ rival) * np.uint64(beats(scores, rival, scores, leader))
                contestants[draw, seat] = rival ^ swap
                leader ^= swap
            contestants[draw, place] = parents[draw] = leader
            if probability == 1 or next_uniform(stream) < probability:
                break


@kernel
def _select(
    scores: Floats, probability: float, key: int, seats: Integers, contestants: Integers, parents: Integers
) -> None:
    """`seats` is the contestants in one row."""
    fill_below(key, len(scores), 0, seats)
    _hold(scores, probability, key + 1, contestants, parents)


@kernel
def _hold_for_pairs(scores: Floats, key: int, contestants: Integers, pairs: Integers) -> None:
    """Fills each row of contestants with different individuals, and each pair with the best two of them."""
    stream = stream_from_state(first_state(key))
    size = contestants.shape[1]
    for draw in range(len(pairs)):
        seats = contestants[draw]
        for seat in range(size):  # Floyd's sampling, shuffled so that equals have equal chances.
            last = len(scores) - size + seat
            drawn = next_below(stream, last + 1)
            for earlier in range(seat):
                drawn = last if seats[earlier] == drawn else drawn
            other = next_below(stream, seat + 1)
            seats[seat] = seats[other]
            seats[other] = drawn
        first, second = seats[0], seats[min(1, size - 1)]
        for seat in range(1, size):
            if beats(scores, seats[seat], scores, first):
                first, second = seats[seat], first
            elif beats(scores, seats[seat], scores, second):
                second = seats[seat]
        pairs[draw, 0], pairs[draw, 1] = first, second


def _chances_of_best_two(scores: Floats, size: int) -> Floats:
    count, size = len(scores), min(size, len(scores))
    ahead = np.arange(count)
    # For each number of the best, the chances that none of them is drawn, and that exactly one is.
    none = np.append(1, np.cumprod((count - ahead - size).clip(0) / (count - ahead)))
    others = np.append(1, np.cumprod((count - ahead[1:] - size + 1).clip(0) / (count - ahead[1:])))
    one = np.append(0, (ahead + 1) * (size / count) * others)
    among_best = 1 - none - one / 2 if size > 1 else 1 - none
    better, equal = standings(scores)
    return np.asarray((among_best[better + equal] - among_best[better]).clip(0) / equal)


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

    best_two: bool = Field(False, title="Best two mate")
    """Hold one contest among different individuals for each pair, and let its best two be the parents. With a
    size of 5, that is the "best two of five" of the eight queens."""

    @model_validator(mode="after")
    def _have_two(self) -> Self:
        if self.best_two and self.size < 2:
            raise InputError("must be at least 2 if the best two are to mate", "size")
        return self

    def applies(self, name: str) -> bool:
        return name != "probability" or not self.best_two

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        size = self.size
        if self.best_two:
            pairs = np.empty(((count + 1) // 2, 2), np.int64)
            contestants = np.zeros((len(pairs), min(size, len(scores))), np.int64)
            _hold_for_pairs(scores, key, contestants, pairs)
            return Selected(pairs.ravel()[:count], None, contestants.repeat(2, axis=0)[:count])
        parents = np.empty(count, INTEGER)
        if count < threads.LEAST_DRAWS or self.probability < 1:  # Chance draws from one stream for all.
            contestants = np.empty((count, size), INTEGER)
            _select(scores, self.probability, key, contestants.ravel(), contestants, parents)
        else:
            contestants = integers(key, count * size, len(scores)).reshape(count, size)
            threads.split_arrays(partial(_hold, scores, 1.0, 0), (contestants, parents), 2e-9 * size * count)
        return Selected(parents, None, contestants)

    def probabilities(self, scores: Floats, task: Task, generation: int) -> Floats:
        if self.best_two:
            return _chances_of_best_two(scores, self.size)

        def winner_among_best(share: Floats) -> Floats:
            # Someone from the best `share` accepts, or all contestants come from there and all decline.
            accepts = 1 - powers(1 - self.probability * share, self.size)
            return accepts + powers((1 - self.probability) * share, self.size)

        better, equal = standings(scores)
        size = len(scores)
        return (winner_among_best((better + equal) / size) - winner_among_best(better / size)) / equal

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        if self.best_two:
            return f"Each share is half the chance of being among the best two of {self.size} who are drawn."
        return f"Each share is the chance of winning a tournament of {self.size}."
