"""Simulated binary crossover for most pairs and a differential step for the rest. Its choices are the genes
of the children, before they are brought within bounds."""

from typing import cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.exponential import exp, log
from gadesk.core.random import (
    Stream,
    first_state,
    next_below,
    next_uniform,
    next_word,
    stream_from_state,
    to_uniform,
    word_at,
)
from gadesk.core.spec import Probability
from gadesk.encodings.values import Values, settle
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import Crossover

_LOG_OF_SHORTEST_STEP = -2.3
"""A step is from a tenth of a difference to the whole. Short ones suit a population that is spread out."""


@helper
def _step(offspring: Genomes, row: int, stream: Stream, child: Floats) -> None:
    one = next_below(stream, len(offspring))
    other = next_below(stream, len(offspring))
    scale = exp(_LOG_OF_SHORTEST_STEP * next_uniform(stream))
    for gene in range(len(child)):
        child[gene] = offspring[row, gene] + scale * (offspring[one, gene] - offspring[other, gene])


@helper
def _deal(first: Genomes, second: Genomes, exponent: float, stream: Stream, children: Floats) -> None:
    state = next_word(stream)
    for gene in range(len(first)):
        # Spare bits choose the side, the direction, and the one gene in four that moves.
        word = word_at(state, gene)
        own = first[gene] if word & np.uint64(1) else second[gene]
        other = second[gene] if word & np.uint64(1) else first[gene]
        spread = exp(log(1 - to_uniform(word)) * (exponent if word & np.uint64(2) else -exponent))
        shift = 0.0 if word & np.uint64(12) else (spread - 1) * (own - other) / 2
        children[0, gene] = own + shift
        children[1, gene] = other - shift


@kernel
def _draw(
    offspring: Genomes, pairs: Integers, share: float, exponent: float, key: int, genes: Floats
) -> None:
    stream = stream_from_state(first_state(key))
    for index in range(len(pairs)):
        row = 2 * pairs[index]
        if next_uniform(stream) < share:
            for side in range(2):
                _step(offspring, row + side, stream, genes[index, side])
        else:
            _deal(offspring[row], offspring[row + 1], exponent, stream, genes[index])


@kernel
def _settle(
    offspring: Genomes, pairs: Integers, genes: Floats, low: Floats, high: Floats, whole: Array
) -> None:
    for index in range(len(pairs)):
        for side in range(2):
            child = offspring[2 * pairs[index] + side]
            drawn = genes[index, side]
            for gene in range(len(child)):
                child[gene] = settle(drawn[gene], low[gene], high[gene], whole[gene])


class Hybrid(Crossover):
    """Most pairs deal out their genes, and one gene in four moves a little, as in simulated binary crossover.
    In the other pairs, each child moves by a part of the difference between two more individuals, as in
    differential evolution.

    The first suits variables that act apart, and the second those that must change together.
    """

    kind = "hybrid"
    title = "Hybrid"
    encodings = (Values,)
    seconds_a_byte = 7e-11

    differential: Probability = Field(0.2, title="Differential share")
    """The share of the crossed pairs that take a differential step."""

    closeness: float = Field(15, ge=0, le=1000)
    """The distribution index (eta). The higher it is, the nearer the other children stay to their parents."""

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        genes = np.empty((len(pairs), 2, offspring.shape[1]))
        _draw(offspring, pairs, float(self.differential), 1 / (self.closeness + 1), key, genes)
        return genes

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        _settle(offspring, pairs, choices, *cast(Values, task.encoding).bounds)
