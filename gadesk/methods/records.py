"""The choices that breeding made. The Inside page reads these records, and knows no operator."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.operators.crossover.base import Crossed
from gadesk.operators.replacement.base import Placed
from gadesk.operators.selection.base import Selected

STAGE_NAMES = ("Evaluate", "Select", "Cross", "Mutate", "Accept")
EVALUATE, SELECT, CROSS, MUTATE, ACCEPT = range(len(STAGE_NAMES))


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
    migration: Integers | None = None
    """Who was then in each row of the whole population, if some travelled."""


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
            pool[brood.placed.rows] = born + brood.placed.sources - len(pool)
        if brood.migration is not None:
            rows = rows[brood.migration]
        born += births
    return rows, np.concatenate([np.empty((0, 2), np.int64), *parents])
