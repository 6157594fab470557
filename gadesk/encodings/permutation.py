"""Orders of the numbers from 0. People see them counted from 1."""

from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Bytes, Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import first_state, next_below, stream_from_state
from gadesk.encodings.base import Encoding
from gadesk.pictures.colours import CATEGORIES, ONE, ZERO, Scale, category, shade
from gadesk.pictures.picture import Key


@kernel
def _shuffle(key: int, genomes: Genomes) -> None:
    stream = stream_from_state(first_state(key))
    for row in range(len(genomes)):
        for place in range(genomes.shape[1]):
            other = next_below(stream, place + 1)
            genomes[row, place] = genomes[row, other]
            genomes[row, other] = place


@dataclass(frozen=True)
class Permutation(Encoding):
    name = "permutation"
    dtype = np.int32
    gene = "place"

    @property
    def legend(self) -> tuple[Key, ...]:
        return (
            () if self.length <= CATEGORIES else (Key("number 1", ZERO), Key(f"number {self.length:,}", ONE))
        )

    @property
    def choices(self) -> Floats:
        return np.arange(float(self.length), 0, -1)

    def numbered(self, numbers: Integers) -> Genomes:
        genomes = super().numbered(numbers)  # Each gene counts among the values that are still free.
        for place in range(self.length - 2, -1, -1):
            genomes[:, place + 1 :] += genomes[:, place + 1 :] >= genomes[:, place, None]
        return genomes

    def random(self, count: int, key: int) -> Genomes:
        genomes = np.empty((count, self.length), self.dtype)
        _shuffle(key, genomes)
        return genomes

    def holds(self, genomes: Genomes) -> bool:
        return bool((np.sort(genomes, axis=1) == np.arange(self.length)).all())

    def alleles(self, genome: Genomes) -> list[str]:
        return super().alleles(genome + 1)

    def colours(self, genomes: Genomes) -> Bytes:
        return (
            category(genomes) if self.length <= CATEGORIES else shade(Scale.GENE, genomes / (self.length - 1))
        )
