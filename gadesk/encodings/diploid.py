"""Two chromosomes, one after the other, with the three alleles of Hollstien and Holland.

Since each allele carries its own dominance, the dominance evolves with the rest (Goldberg and Smith 1987).
"""

from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Bytes, Floats, Genomes
from gadesk.core.random import integers
from gadesk.encodings.base import Encoding
from gadesk.pictures.colours import ONE, ZERO, Colour, Scale
from gadesk.pictures.picture import Key, Line, Mark

NOUGHT, RECESSIVE, DOMINANT = range(3)
_LETTERS = "0i1"
_COLOURS = np.array([ZERO, Scale.GENE + 26, ONE], np.uint8)


@dataclass(frozen=True)
class Diploid(Encoding):
    """A dominant 1 hides a 0, and a 0 hides a recessive 1. `length` counts both chromosomes."""

    name = "diploid"
    dtype = np.uint8
    legend = (Key("dominant 1", ONE), Key("recessive 1", int(_COLOURS[RECESSIVE])), Key("0", ZERO))

    @property
    def choices(self) -> Floats:
        return np.full(self.length, 3.0)

    def chromosomes(self, genomes: Genomes) -> tuple[Genomes, Genomes]:
        return genomes[..., : self.length // 2], genomes[..., self.length // 2 :]

    def expressed(self, genomes: Genomes) -> Genomes:
        """The bits that the genomes show."""
        first, second = self.chromosomes(genomes)
        return np.asarray(first + second >= DOMINANT).view(np.uint8)

    def hidden(self, genomes: Genomes) -> Genomes:
        """Where one of the two alleles says the opposite of what is shown."""
        first, second = self.chromosomes(genomes)
        return np.asarray((first == NOUGHT) != (second == NOUGHT)).view(np.uint8)

    def random(self, count: int, key: int) -> Genomes:
        # Half of the alleles are 0, so that half of the bits shown are, as in a random bit string.
        alleles = np.array([NOUGHT, NOUGHT, RECESSIVE, DOMINANT], self.dtype)
        return alleles[integers(key, count * self.length, 4)].reshape(count, self.length)

    def holds(self, genomes: Genomes) -> bool:
        return bool(genomes.max(initial=0) <= DOMINANT)

    def alleles(self, genome: Genomes) -> list[str]:
        return [_LETTERS[allele] for allele in genome.tolist()]

    def text(self, genome: Genomes) -> str:
        return " / ".join("".join(self.alleles(each)) for each in self.chromosomes(genome))

    def figure(self, genome: Genomes, colours: Bytes) -> list[Mark]:
        return [*super().figure(genome, colours), Line([0.5, 0.5], [0, 1], Colour.INK, 3)]

    def colours(self, genomes: Genomes) -> Bytes:
        return np.asarray(_COLOURS[genomes])
