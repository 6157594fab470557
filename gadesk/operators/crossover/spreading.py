"""Crossovers of numbers that place the children on either side of their parents' mean.

Their choices are a spread for each gene: 1 gives the parents back, 0 their mean, and -1 exchanges them.
"""

from functools import partial
from typing import cast

import numpy as np
from pydantic import Field

from gadesk.core import threads
from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.maths.exponential import exp, log
from gadesk.core.random import state_after, to_uniform, uniforms, word_at
from gadesk.encodings.values import Values, settle
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import Crossover


@kernel
def _spread(
    offspring: Genomes, pairs: Integers, spreads: Floats, low: Floats, high: Floats, whole: Array
) -> None:
    for index in range(len(pairs)):
        first = offspring[2 * pairs[index]]
        second = offspring[2 * pairs[index] + 1]
        spread = spreads[index]
        for gene in range(len(first)):
            mean = (first[gene] + second[gene]) / 2
            reach = spread[gene] * (first[gene] - second[gene]) / 2
            first[gene] = settle(mean + reach, low[gene], high[gene], whole[gene])
            second[gene] = settle(mean - reach, low[gene], high[gene], whole[gene])


@kernel
def _draw_sbx_spreads(key: int, exponent: float, first: int, spreads: Floats) -> None:
    # Deb and Agrawal's spread is u to a small power or, as often, one over that. Two spare bits choose.
    state = state_after(key, first)
    for index in range(len(spreads)):
        word = word_at(state, index)
        spread = exp(log(1 - to_uniform(word)) * (exponent if word & np.uint64(1) else -exponent))
        spreads[index] = spread if word & np.uint64(2) else -spread


class _Spreading(Crossover):
    encodings = (Values,)
    seconds_a_byte = 8e-11

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        _spread(offspring, pairs, choices, *cast(Values, task.encoding).bounds)


class Blend(_Spreading):
    """Each gene of a child is drawn evenly from between its parents' values, or a little beyond them."""

    kind = "blend"
    title = "Blend (BLX-alpha)"

    reach: float = Field(0.5, ge=0, le=10)
    """How far beyond each parent a child may lie, as a share of the gap between them (alpha). At 0 the
    population shrinks towards its middle; 0.5 is usual."""

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        draws = uniforms(key, len(pairs) * offspring.shape[1]).reshape(-1, offspring.shape[1])
        return (2 * draws - 1) * (1 + 2 * self.reach)


class SimulatedBinary(_Spreading):
    """Each gene of a child lands near that of one parent or the other, as it does when bit strings cross.

    The steps shrink as the parents grow alike, so the search narrows by itself.
    """

    kind = "sbx"
    title = "Simulated binary (SBX)"

    closeness: float = Field(15, ge=0, le=1000)
    """The distribution index (eta). The higher it is, the nearer children stay to their parents."""

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        spreads = np.empty((len(pairs), offspring.shape[1]))
        exponent, flat = 1 / (self.closeness + 1), spreads.ravel()
        if len(flat) < threads.LEAST_DRAWS:
            _draw_sbx_spreads(key, exponent, 0, flat)
        else:
            threads.split_filling(partial(_draw_sbx_spreads, key, exponent), flat, 2e-9 * len(flat))
        return spreads
