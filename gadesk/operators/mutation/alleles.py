"""Mutation of diploid genomes. Its kind is that of bit strings, so that one recipe suits both."""

from gadesk.core.arrays import Genomes, Integers
from gadesk.core.random import integers
from gadesk.encodings.diploid import Diploid
from gadesk.evaluation.task import Task
from gadesk.operators.mutation.base import GeneMutation


class AlleleChange(GeneMutation):
    """Each allele has a small chance of becoming one of the other two. Between the recessive 1 and the
    dominant 1, only the dominance changes."""

    kind = "bit_flip"
    title = "Allele change"
    order = 1
    encodings = (Diploid,)
    outcomes = 4

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        offspring.put(sites, (offspring.take(sites) + 1 + integers(key, len(sites), 2)) % 3)
