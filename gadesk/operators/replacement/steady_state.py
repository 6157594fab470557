"""Replacement a pair at a time."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.memory import copy
from gadesk.evaluation.scores import beats, ranking
from gadesk.evaluation.task import Task
from gadesk.operators.replacement.base import Births, Placed, Replacer
from gadesk.operators.replacement.generational import Generational


@helper
def _leaves_before(scores: Floats, one: int, other: int) -> bool:
    """The worse leaves first, and of equals the one in the earlier row."""
    return beats(scores, other, scores, one) or (one < other and not beats(scores, one, scores, other))


@kernel
def _sift(heap: Integers, scores: Floats, first: int, last: int) -> None:
    """Lets each entry from `last` back to `first` sink to its place in a heap with the worst on top."""
    for start in range(last, first - 1, -1):
        place = start
        while 2 * place + 1 < len(heap):
            below = 2 * place + 1
            if below + 1 < len(heap) and _leaves_before(scores, heap[below + 1], heap[below]):
                below += 1
            if _leaves_before(scores, heap[place], heap[below]):
                break
            heap[place], heap[below] = heap[below], heap[place]
            place = below


@kernel
def _admit(heap: Integers, scores: Floats, children: Floats, only_better: bool, rows: Integers) -> None:
    """Overwrites the scores of the worst. `rows` gets the row of each of one or two children, or -1."""
    for child in range(len(children) - 1, -1, -1):
        place = 0
        if only_better and not beats(children, child, scores, heap[0]):
            rows[child] = -1
            continue
        if child == 1 and not only_better:  # The worst is left to the first child.
            place = 2 if _leaves_before(scores, heap[2], heap[1]) else 1
        rows[child] = heap[place]
        copy(children[child], scores[heap[place]])
        _sift(heap, scores, place, place)


class SteadyState(Generational):
    """Two children at a time take the places of the worst two, and can be parents at once.

    A generation is as many births as there are individuals. The best is never lost.
    """

    kind = "steady_state"
    title = "Steady state"
    order = 2
    uses_elites = False

    only_better: bool = Field(False, title="Only better children")
    """Admit a child only if it is better than the worst individual, so that the population never gets
    worse."""

    def rounds(self, size: int, elites: int) -> Sequence[int]:
        return [2] * (size // 2) + [1] * (size % 2) if size > 2 else [1, 1]

    def survivors(self, parents: Floats, births: Births, size: int) -> Integers:
        if self.only_better:
            return ranking(np.concatenate([parents, births.scores]))[:size]
        return super().survivors(parents, births, size)

    def replacer(self) -> Replacer:
        return _InPlace(self).replace


class _InPlace:
    """Copying or searching the population for each pair would make a generation cost its size squared."""

    def __init__(self, settings: SteadyState) -> None:
        self._settings = settings
        self._heap: Integers | None = None

    def replace(
        self, genomes: Genomes, scores: Floats, births: Births, task: Task, size: int, may_overwrite: bool
    ) -> tuple[Genomes, Floats, Placed]:
        if not may_overwrite or len(genomes) != size:
            return self._settings.replace(genomes, scores, births, task, size, may_overwrite)
        if self._heap is None:
            self._heap = np.arange(size)
            _sift(self._heap, scores, 0, size // 2)
        rows, only_better = np.empty(len(births.scores), np.int64), self._settings.only_better
        _admit(self._heap, scores, births.scores, only_better, rows)
        children, sources = births.genomes, np.arange(size, size + len(rows))
        if only_better:
            admitted = rows >= 0
            admitted[1:] &= rows[1:] != rows[0]  # The first child may have displaced the second.
            children, sources, rows = children[admitted], sources[admitted], rows[admitted]
        genomes[rows] = children
        return genomes, scores, Placed(sources, rows)
