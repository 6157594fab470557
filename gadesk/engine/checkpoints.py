"""Past generations from which any other can be replayed."""

from bisect import bisect_right
from collections.abc import Iterable

from gadesk.engine.generation import Generation

BUDGET_BYTES = 64_000_000
_OVERHEAD_BYTES = 1000


class Checkpoints:
    """They are spaced in computing time, since that is what a replay costs. A full budget doubles it."""

    def __init__(self, kept: Iterable[Generation] = (), spacing: float = 0.02, pinned: int = 0) -> None:
        self.kept = list(kept)
        self.spacing = spacing
        self.pinned = pinned
        """So many of the first ones are never dropped, because they might not be replayed."""
        self.due = 0.0
        """The run's computing time from which the next one is wanted."""
        self._bytes = sum(map(_size, self.kept[self.pinned :]))

    def add(self, generation: Generation, seconds: float) -> None:
        self.kept.append(generation.without_records())
        self._bytes += _size(generation)
        if self._bytes > BUDGET_BYTES and len(self.kept) > self.pinned + 2:
            self.kept = self.kept[: self.pinned] + self.kept[self.pinned :: 2]
            self._bytes = sum(map(_size, self.kept[self.pinned :]))
            self.spacing *= 2
        self.due = seconds + self.spacing

    def up_to(self, number: int) -> list[Generation]:
        return self.kept[: bisect_right(self.kept, number, key=lambda generation: generation.number)]

    def copy_up_to(self, number: int) -> "Checkpoints":
        kept = self.up_to(number)
        return Checkpoints(kept, self.spacing, min(self.pinned, len(kept)))


def _size(generation: Generation) -> int:
    state = generation.state
    populations = [state.population, *state.others.values()]
    arrays = [generation.best.genome, *state.arrays.values()]
    arrays += [array for each in populations for array in each if array is not None]
    return sum(array.nbytes for array in arrays) + _OVERHEAD_BYTES
