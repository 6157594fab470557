"""The variation of Storn and Price's differential evolution. Its choices are a step for each gene of each
child, or NaN where the child keeps its own."""

from functools import partial
from typing import Annotated, Any, cast

import numpy as np
from pydantic import Field

from gadesk.core import threads
from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.random import first_state, to_uniform, word_at
from gadesk.core.spec import Settings, Unset
from gadesk.encodings.values import Values, settle
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import Crossover

_DRAWS_A_CHILD = 5
"""Besides one for each gene."""


@helper
def _uniform_at(state: Any, index: int) -> float:
    return to_uniform(word_at(state, index))


@kernel
def _draw_steps(
    parents: Genomes, key: int, set_scale: float, set_share: float, before: int, steps: Floats
) -> None:
    """A scale or share that is negative is drawn for each child. So many children come `before` these."""
    state, length = first_state(key), steps.shape[1]
    for child in range(len(steps)):
        start = (before + child) * (_DRAWS_A_CHILD + length)
        first = int(_uniform_at(state, start) * len(parents))
        one = parents[first]
        other = parents[(first + 1 + int(_uniform_at(state, start + 1) * (len(parents) - 1))) % len(parents)]
        # Changing all genes follows a slanting valley; changing few suits genes that act apart.
        scale = 0.3 + 0.6 * _uniform_at(state, start + 2)
        share = 1.0 if _uniform_at(state, start + 3) < 0.6 else 0.05
        scale = scale if set_scale < 0 else set_scale
        share = share if set_share < 0 else set_share
        certain, own = int(_uniform_at(state, start + 4) * length), steps[child]
        for gene in range(length):
            own[gene] = scale * (one[gene] - other[gene])
        for gene in range(length if share < 1 else 0):
            changes = (_uniform_at(state, start + _DRAWS_A_CHILD + gene) < share) | (gene == certain)
            own[gene] = own[gene] if changes else np.nan


@helper
def _stepped(own: float, value: float, low: float, high: float, whole: bool) -> float:
    """Halfway to a bound that the value would pass, or the population would pile up on it."""
    inside = settle(value, low, high, False)
    moved = settle(value if inside == value else (own + inside) / 2, low, high, whole)
    return own if np.isnan(value) else moved


@kernel
def _take_steps(
    offspring: Genomes, pairs: Integers, steps: Floats, low: Floats, high: Floats, whole: Array
) -> None:
    for index in range(len(pairs)):
        first, second = offspring[2 * pairs[index]], offspring[2 * pairs[index] + 1]
        first_steps, second_steps = steps[index, 0], steps[index, 1]
        for gene in range(len(low)):
            one, other = first[gene], second[gene]
            first[gene] = _stepped(one, other + first_steps[gene], low[gene], high[gene], whole[gene])
            second[gene] = _stepped(other, one + second_steps[gene], low[gene], high[gene], whole[gene])


class Differential(Crossover):
    """A child takes some or all of its genes from the other parent, moved by a part of the difference between
    two more individuals.

    The steps take their size and direction from the population itself, so they follow narrow valleys and the
    edges of constraints. It works best when everyone breeds once and a child competes with its parent.
    """

    kind = "differential"
    title = "Differential evolution"
    encodings = (Values,)
    seconds_a_byte = 8e-11

    weight: Annotated[float | None, Unset("varied")] = Field(
        None, gt=0, le=2, examples=[0.5], title="Weight F"
    )
    """The part of the difference that is added. By default each child draws its own, from 0.3 to 0.9."""
    gene_rate: Annotated[float | None, Unset("varied")] = Field(
        None, ge=0, le=1, examples=[0.9], title="Gene rate CR"
    )
    """The chance that a gene is changed; one always is. By default it is 1 for three children in five, and
    0.05 for the others."""

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        steps = np.empty((len(pairs), 2, offspring.shape[1]))
        share = -1.0 if self.gene_rate is None else self.gene_rate
        draw, rows = (
            partial(_draw_steps, offspring, key, self.weight or -1.0, share),
            steps.reshape(-1, offspring.shape[1]),
        )
        if steps.size < threads.LEAST_GENES:
            draw(0, rows)
        else:
            threads.split_filling(draw, rows, 7e-10 * steps.size)
        return steps

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> None:
        _take_steps(offspring, pairs, choices, *cast(Values, task.encoding).bounds)


def differential_evolution(length: int) -> Settings:
    """The settings that go with it, for a preset."""
    return {
        "population": 200 if length <= 10 else 100,
        "elites": 0,
        "selection": {"kind": "everyone"},
        "crossover": {"kind": "differential", "rate": 1},
        "mutation": {"kind": "polynomial", "rate": float(f"{0.05 / length:.2g}")},
        "replacement": {"kind": "against_parent"},
        "restart": 100,
        "stop": {"stall": 2000, "seconds": 5},
    }
