"""One generation, and the record of how it was made. Nothing here changes once it is built."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION
from gadesk.operators.crossover.base import Crossed
from gadesk.operators.method.base import Memory
from gadesk.operators.replacement.base import Placed
from gadesk.operators.selection.base import Selected


class Best(NamedTuple):
    """The best individual ever seen, kept apart from the population."""

    genome: Genomes
    scores: Floats
    """A table of one row."""
    generation: int
    samples: int = 1
    """Under noise, how many fresh scores its value is the mean of."""
    standing: float = 0.0
    """Under noise, the mean fitness with which it meets challengers."""

    @property
    def objective(self) -> float:
        return float(self.scores[0, OBJECTIVE])

    @property
    def violation(self) -> float:
        return float(self.scores[0, VIOLATION])

    @property
    def feasible(self) -> bool:
        return self.violation == 0


@dataclass(slots=True)
class Brood:
    """The choices of one round of births. Child i starts as a copy of `selected.parents[i]`."""

    key: int
    selected: Selected
    crossed: Crossed
    mutated: Integers
    offspring: Genomes
    scores: Floats
    placed: Placed
    pool: slice
    """The rows that it drew on and replaced: its island. The other records count from the first of them."""
    trials: int
    migration: Integers | None = None
    """Who was then in each row of the whole population, if some travelled."""


class Generation(NamedTuple):
    number: int
    genomes: Genomes
    scores: Floats
    best: Best
    evaluations: int
    all_invalid: bool
    summary: Floats
    """Its row of the history."""
    broods: Sequence[Brood] = ()
    memory: Memory | None = None
    trials: int = 0
    restarts: int = 0

    @property
    def objectives(self) -> Floats:
        return self.scores[:, OBJECTIVE:]

    @property
    def violation(self) -> Floats:
        return self.scores[:, VIOLATION]


def trace(broods: Sequence[Brood], size: int) -> tuple[Integers, Integers]:
    """Who is who in one generation: the rows at its end, and a pair of parents for each birth.

    The `size` individuals of the generation before are numbered first, then each birth in turn.
    """
    rows, parents, born = np.arange(size), [], size
    for brood in broods:
        births = len(brood.scores)
        own, pool = np.arange(births), rows[brood.pool]
        parents.append(pool[brood.selected.parents[np.stack([own, own ^ 1], axis=1)]])
        if brood.placed.rows is None:
            pool = np.append(pool, born + own)[brood.placed.sources]
            rows = np.concatenate([rows[: brood.pool.start], pool, rows[brood.pool.stop :]])
        else:
            pool[brood.placed.rows] = born + own
        if brood.migration is not None:
            rows = rows[brood.migration]
        born += births
    return rows, np.concatenate([np.empty((0, 2), np.int64), *parents])
