"""What a method carries from one generation to the next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, Population, ranking
from gadesk.methods.records import Brood

Part = TypeVar("Part")


class Best(NamedTuple):
    """The answer so far, which is kept apart from the population."""

    genome: Genomes
    scores: Floats
    """A table of one row."""
    objective: float
    """With several goals, the hypervolume of the front on which the genome is the compromise."""
    generation: int
    samples: int = 1
    """Under noise, how many fresh scores its value is the mean of."""
    standing: float = 0.0
    """What a challenger has to beat: under noise a mean fitness, and on a front the record hypervolume."""
    reference: Floats | None = None
    """The corner from which hypervolumes are measured."""

    @staticmethod
    def of(population: Population, row: int, generation: int) -> "Best":
        scores = population.scores[row : row + 1].copy()
        return Best(population.genomes[row].copy(), scores, float(scores[0, OBJECTIVE]), generation)

    @property
    def violation(self) -> float:
        return float(self.scores[0, VIOLATION])

    @property
    def feasible(self) -> bool:
        return self.violation == 0


@dataclass(slots=True)
class State:
    """Sessions store its populations and arrays without knowing what they mean.

    Whoever makes one may fill it in. Once the engine has it, neither it nor its arrays ever change.
    """

    population: Population
    """The individuals on show. It includes the best of those that the step has scored."""
    arrays: Mapping[str, Array] = field(default_factory=dict)
    others: Mapping[str, Population] = field(default_factory=dict)
    """Any more individuals that the method has to remember."""
    best: Best | None = None
    """The engine fills this in, unless the method names the answer itself."""

    # These tell of the step that made it, and are not stored.
    evaluations: int | None = None
    """By default, each individual of the population counts as one."""
    trials: int = 0
    restarts: int = 0
    broods: Sequence[Brood] = ()
    diversity: float | None = None
    """By default, that of the population's genomes."""

    @property
    def evaluations_made(self) -> int:
        return len(self.population.genomes) if self.evaluations is None else self.evaluations

    def recall(self, name: str, *shape: int) -> Floats | None:
        """An array of numbers, unless it is missing or of another shape, as after a change of settings."""
        array = self.arrays.get(name)
        fits = array is not None and array.shape == shape and array.dtype == np.float64
        return np.ascontiguousarray(array) if fits else None

    def leader(self) -> Population:
        """The one individual from which to go on when there is nothing else to remember."""
        if self.best is not None:
            return Population(self.best.genome[None], self.best.scores)
        return self.population.take(ranking(self.population.scores)[:1])


def prefixed(parts: Mapping[str, Part], owner: object) -> dict[str, Part]:
    """The arrays or populations of an inner state, under names that keep them apart from any other's."""
    return {f"{owner}/{name}": part for name, part in parts.items()}


def unprefixed(parts: Mapping[str, Part], owner: object) -> dict[str, Part]:
    prefix = f"{owner}/"
    return {name.removeprefix(prefix): part for name, part in parts.items() if name.startswith(prefix)}
