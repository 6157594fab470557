"""Crossover of diploid genomes. The kinds are those of bit strings, so that one recipe suits both.

A pair's choices are a row for each parent, which marks the genes that go to its own child from its second
chromosome.
"""

from abc import abstractmethod

import numpy as np

from gadesk.core.arrays import Array, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import coins, integers
from gadesk.encodings.diploid import Diploid
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import OWN, Crossover
from gadesk.operators.crossover.points import draw_cuts, within


@kernel
def _fertilise(offspring: Genomes, pairs: Integers, masks: Array) -> None:
    """A child's first chromosome is a gamete of its own parent, and its second one of the mate."""
    loci = masks.shape[2]
    for index in range(len(pairs)):
        mother, father = offspring[2 * pairs[index]], offspring[2 * pairs[index] + 1]
        for locus in range(loci):
            hers, his = loci * masks[index, 0, locus], loci * masks[index, 1, locus]
            kept = mother[locus + hers], father[locus + his]
            given = mother[locus + loci - hers], father[locus + loci - his]
            mother[locus], father[locus] = kept
            father[locus + loci], mother[locus + loci] = given


class _Meiosis(Crossover):
    encodings = (Diploid,)

    @abstractmethod
    def masks(self, count: int, loci: int, key: int) -> Array:
        """For each parent, the genes that its two chromosomes exchange."""

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        count, loci = 2 * len(pairs), offspring.shape[1] // 2
        either_gamete = integers(key + 1, count, 2)[:, None] == 1
        return np.asarray(self.masks(count, loci, key) ^ either_gamete).reshape(-1, 2, loci)

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        _fertilise(offspring, pairs, choices)

    def exchanged(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        return np.hstack([choice, ~choice])

    def origins(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        return np.hstack([OWN, 1 - OWN]).repeat(choice.shape[1], axis=1)


class OnePointMeiosis(_Meiosis):
    """Each parent's two chromosomes are cut at one place and exchange their tails, which makes two gametes.
    A child gets one gamete from each parent."""

    kind = "one_point"
    title = "One-point meiosis"
    order = 1

    def masks(self, count: int, loci: int, key: int) -> Array:
        return within(draw_cuts(key, count, loci, both_ends=False), loci)


class TwoPointMeiosis(_Meiosis):
    """Each parent's two chromosomes exchange the part between two cuts, which makes two gametes. A child
    gets one gamete from each parent."""

    kind = "two_point"
    title = "Two-point meiosis"
    order = 2

    def masks(self, count: int, loci: int, key: int) -> Array:
        return within(draw_cuts(key, count, loci, both_ends=True), loci)


class UniformMeiosis(_Meiosis):
    """At each place, a coin decides which of a parent's two alleles goes to which child. A child gets one
    allele from each parent."""

    kind = "uniform"
    title = "Uniform meiosis"
    order = 3

    def masks(self, count: int, loci: int, key: int) -> Array:
        return np.unpackbits(coins(key, count, loci), axis=1, count=loci).astype(bool)
