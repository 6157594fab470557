"""Permutations that are round trips."""

from dataclasses import dataclass, field

from gadesk.core.arrays import Array, Genomes
from gadesk.encodings.permutation import Permutation
from gadesk.problems.tsp.network import links_of, road_shares


@dataclass(frozen=True)
class Tours(Permutation):
    """Two tours are alike if they use the same roads, wherever each starts."""

    one_way: bool = field(compare=False)

    def traits(self, genomes: Genomes) -> Array:
        return links_of(genomes, self.one_way)

    def diversity(self, genomes: Genomes) -> float:
        """The share of one tour's roads that a few others lack."""
        if len(genomes) < 2:
            return 0.0
        shares = road_shares(genomes[0], genomes[1 :: 1 + len(genomes) // 8], self.one_way)
        return 1 - float(shares.sum()) / len(shares)
