"""The contract of a replacement."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from gadesk.core import threads
from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.memory import COPYING_SECONDS, copy
from gadesk.evaluation.task import Task
from gadesk.operators.base import Operator


@dataclass(slots=True)
class Births:
    genomes: Genomes
    scores: Floats
    parents: Integers
    """The one that each child began as a copy of."""


@dataclass(slots=True)
class Placed:
    sources: Integers
    """Who fills the rows. Children are numbered after the last parent."""
    rows: Integers | None = None
    """If given, the sources are children, who overwrote these rows in turn. All others stayed."""


Replacer = Callable[[Genomes, Floats, Births, Task, int, bool], tuple[Genomes, Floats, Placed]]


class Replacement(Operator):
    uses_elites: ClassVar[bool] = False

    @classmethod
    def suits(cls, task: Task) -> bool:
        return not task.has_front

    @abstractmethod
    def rounds(self, size: int, elites: int) -> Sequence[int]:
        """The number of births in each round of one generation. A round breeds from the one before."""

    @abstractmethod
    def survivors(self, parents: Floats, births: Births, size: int) -> Integers:
        """Who lives on, given the parents' scores. Children are numbered after the last parent."""

    def replacer(self) -> Replacer:
        """What does `replace` for the rounds of one generation. It may remember the earlier rounds."""
        return self.replace

    def replace(
        self,
        parents: Genomes,
        parent_scores: Floats,
        births: Births,
        task: Task,
        size: int,
        may_overwrite: bool,
    ) -> tuple[Genomes, Floats, Placed]:
        return gathered(self.survivors(parent_scores, births, size), parents, parent_scores, births)


def gathered(
    survivors: Integers, parents: Genomes, parent_scores: Floats, births: Births
) -> tuple[Genomes, Floats, Placed]:
    count = len(survivors)
    genomes = np.empty((count, parents.shape[1]), parents.dtype)
    scores = np.empty((count, parent_scores.shape[1]))
    seconds = COPYING_SECONDS * genomes.nbytes
    if seconds < threads.LEAST_SECONDS:
        gather(parents, parent_scores, births.genomes, births.scores, survivors, genomes, scores)
    else:
        work = partial(gather, parents, parent_scores, births.genomes, births.scores)
        threads.split_arrays(work, (survivors, genomes, scores), seconds)
    return genomes, scores, Placed(survivors)


@kernel
def gather(
    parents: Genomes,
    parent_scores: Floats,
    children: Genomes,
    child_scores: Floats,
    survivors: Integers,
    genomes: Genomes,
    scores: Floats,
) -> None:
    start = 0
    for end in range(1, len(survivors) + 1):  # Neighbours that stay neighbours are copied in one go.
        if (
            end == len(survivors)
            or survivors[end] != survivors[end - 1] + 1
            or survivors[end] == len(parents)
        ):
            source = survivors[start]
            if source < len(parents):
                copy(parents[source:], genomes[start:end])
                copy(parent_scores[source:], scores[start:end])
            else:
                copy(children[source - len(parents) :], genomes[start:end])
                copy(child_scores[source - len(parents) :], scores[start:end])
            start = end
