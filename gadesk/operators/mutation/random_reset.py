"""Mutation that forgets the old value."""

from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import integers, uniforms
from gadesk.encodings.symbols import Symbols
from gadesk.encodings.values import Values, at_share
from gadesk.evaluation.task import Task
from gadesk.operators.mutation.base import GeneMutation


@kernel
def _reset(genes: Genomes, sites: Integers, shares: Floats, low: Floats, high: Floats, whole: Array) -> None:
    for index in range(len(sites)):
        gene = sites[index] % len(low)
        genes[sites[index]] = at_share(shares[index], low[gene], high[gene], whole[gene])


class RandomReset(GeneMutation):
    """A gene is drawn afresh from all that it can be, which may by chance be what it was.

    It suits genes whose values have no order, such as letters and words.
    """

    kind = "random_reset"
    title = "Random reset"
    order = 5
    encodings = (Symbols, Values)

    def apply(self, offspring: Genomes, sites: Integers, task: Task, key: int) -> None:
        match task.encoding:
            case Symbols(alphabet=alphabet):
                offspring.put(sites, integers(key, len(sites), len(alphabet)))
            case Values(bounds=bounds):
                _reset(offspring.ravel(), sites, uniforms(key, len(sites)), *bounds)
