"""Genes that are the parameters themselves, which may be of any size."""

from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.random import normals
from gadesk.encodings.values import Values


@dataclass(frozen=True)
class Parameters(Values):
    """Their bounds tell nothing of their sizes, so each is measured against the rest of the population."""

    has_relative_traits = True

    def random(self, count: int, key: int) -> Genomes:
        low, high, _ = self.bounds
        return np.clip(normals(key, count * self.length).reshape(count, self.length), low, high)

    def alleles(self, genome: Genomes) -> list[str]:
        return [f"{gene + 0.0:.{4 if self.length <= 12 else 2}g}" for gene in genome.tolist()]

    def traits(self, genomes: Genomes) -> Floats:
        sizes = np.abs(genomes)
        return np.asarray(0.5 + 0.5 * genomes / (sizes + np.median(sizes, axis=0) + 1e-300))

    def profile(self, genomes: Genomes) -> Floats:
        middle = np.median(genomes, axis=0)
        return np.asarray((np.abs(genomes - middle) <= np.abs(middle) / 50).mean(axis=0))

    def diversity(self, genomes: Genomes) -> float:
        return float(2 * self.traits(genomes).std(axis=0).mean())
