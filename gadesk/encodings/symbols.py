"""Characters or words from a list. A gene is a place in that list."""

from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Bytes, Floats, Genomes
from gadesk.core.random import integers
from gadesk.encodings.base import Encoding
from gadesk.pictures.colours import category
from gadesk.pictures.picture import Key


@dataclass(frozen=True)
class Symbols(Encoding):
    name = "symbol"
    dtype = np.int32

    alphabet: tuple[str, ...]
    separator: str = ""

    @property
    def legend(self) -> tuple[Key, ...]:
        few = self.alphabet if len(self.alphabet) <= 8 else ()
        return tuple(Key(symbol, int(category(place))) for place, symbol in enumerate(few))

    @property
    def choices(self) -> Floats:
        return np.full(self.length, float(len(self.alphabet)))

    def random(self, count: int, key: int) -> Genomes:
        return integers(key, count * self.length, len(self.alphabet)).astype(self.dtype).reshape(count, -1)

    def holds(self, genomes: Genomes) -> bool:
        return bool(((genomes >= 0) & (genomes < len(self.alphabet))).all())

    def alleles(self, genome: Genomes) -> list[str]:
        return [self.alphabet[gene] for gene in genome.tolist()]

    def text(self, genome: Genomes) -> str:
        return self.separator.join(self.alleles(genome))

    def colours(self, genomes: Genomes) -> Bytes:
        return category(genomes)
