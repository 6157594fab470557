"""Past generations from which any other can be replayed."""

from collections.abc import Iterable

from gadesk.engine.generation import Generation

BUDGET_BYTES = 64_000_000
_OVERHEAD_BYTES = 1000


class Checkpoints:
    """They are spaced in computing time, since that is what a replay costs. A full budget doubles it."""

    def __init__(self, kept: Iterable[Generation] = (), spacing: float = 0.02) -> None:
        self.kept = list(kept)
        self.spacing = spacing
        self.due = 0.0
        """The run's `seconds` from which the next one is wanted."""
        self._bytes = sum(map(_size, self.kept))

    def add(self, generation: Generation, seconds: float) -> None:
        self.kept.append(generation._replace(broods=()))
        self._bytes += _size(generation)
        if self._bytes > BUDGET_BYTES and len(self.kept) > 2:
            self.kept = self.kept[::2]
            self._bytes = sum(map(_size, self.kept))
            self.spacing *= 2
        self.due = seconds + self.spacing

    def up_to(self, number: int) -> list[Generation]:
        return [generation for generation in self.kept if generation.number <= number]


def _size(generation: Generation) -> int:
    return (
        generation.genomes.nbytes + generation.scores.nbytes + generation.best.genome.nbytes + _OVERHEAD_BYTES
    )
