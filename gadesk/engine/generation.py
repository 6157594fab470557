"""One generation, and the record of how it was made. Nothing here changes once it is built."""

from collections.abc import Sequence
from typing import NamedTuple

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.scores import OBJECTIVE, VIOLATION
from gadesk.operators.crossover.base import Crossed
from gadesk.operators.selection.base import Selected


class Best(NamedTuple):
    """The best individual ever seen, kept apart from the population."""

    genome: Genomes
    scores: Floats
    """A table of one row."""
    generation: int

    @property
    def objective(self) -> float:
        return float(self.scores[0, OBJECTIVE])

    @property
    def violation(self) -> float:
        return float(self.scores[0, VIOLATION])

    @property
    def feasible(self) -> bool:
        return self.violation == 0


class Brood(NamedTuple):
    """The choices of one round of births. Child i starts as a copy of `selected.parents[i]`."""

    selected: Selected
    crossed: Crossed
    mutated: Integers
    scores: Floats
    survivors: Integers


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

    @property
    def objectives(self) -> Floats:
        return self.scores[:, OBJECTIVE:]

    @property
    def violation(self) -> Floats:
        return self.scores[:, VIOLATION]
