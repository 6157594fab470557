"""A mutation for an order of which nothing is known."""

from gadesk.core.arrays import Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.random import first_state, next_below, stream_from_state
from gadesk.evaluation.task import Task
from gadesk.operators.mutation.reordering import Inversion


@helper
def _reverse(genes: Genomes, first: int, last: int) -> None:
    for step in range((last - first + 1) // 2):
        genes[first + step], genes[last - step] = genes[last - step], genes[first + step]


@kernel
def _change(key: int, genes: Genomes, sites: Integers) -> None:
    stream = stream_from_state(first_state(key))
    for index in range(len(sites)):
        first, last = min(sites[index, 0], sites[index, 1]), max(sites[index, 0], sites[index, 1])
        change = next_below(stream, 4)
        if change == 0:
            genes[first], genes[last] = genes[last], genes[first]
            continue
        _reverse(genes, first, last)
        if change > 1:
            # Reversing two parts again has moved the short one from one end of the stretch to the other.
            short = min(1 if change == 2 else 2 + next_below(stream, 3), last - first)
            at_start = sites[index, 0] == first
            cut = first + short if at_start else last + 1 - short
            turned = next_below(stream, 2) == 1
            if not (turned and at_start):
                _reverse(genes, first, cut - 1)
            if not turned or at_start:
                _reverse(genes, cut, last)


class MixedMoves(Inversion):
    """Two genes swap, a stretch is reversed, or one to four genes move elsewhere, as chance decides.

    It suits an order that may be a tour, a schedule or a layout.
    """

    kind = "mixed_moves"
    title = "Mixed moves"
    order = 13

    def moves(self, length: int) -> int:
        return 2 * length * (length - 1)

    def sites_of(self, offspring: Genomes, moves: Integers) -> Integers:
        length = offspring.shape[1]
        return super().sites_of(offspring, moves % (length * (length - 1)))

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        _change(key, offspring.ravel(), sites)
