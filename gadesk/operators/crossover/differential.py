"""The variation of Storn and Price's differential evolution. Its choices are a step for each gene of each
child, or NaN where the child keeps its own."""

from typing import Annotated, cast

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.random import first_state, next_below, next_uniform, stream_from_state
from gadesk.core.spec import Settings, Unset
from gadesk.encodings.values import Values, settle
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import Crossover


@kernel
def _draw_steps(parents: Genomes, key: int, set_scale: float, set_share: float, steps: Floats) -> None:
    """A scale or share that is negative is drawn for each child."""
    stream = stream_from_state(first_state(key))
    for child in range(len(steps)):
        first = next_below(stream, len(parents))
        one = parents[first]
        other = parents[(first + 1 + next_below(stream, len(parents) - 1)) % len(parents)]
        # Changing all genes follows a slanting valley; changing few suits genes that act apart.
        scale = 0.3 + 0.6 * next_uniform(stream)
        share = 1.0 if next_uniform(stream) < 0.6 else 0.05
        scale = scale if set_scale < 0 else set_scale
        share = share if set_share < 0 else set_share
        certain = next_below(stream, len(one))
        for gene in range(len(one)):
            changes = next_uniform(stream) < share or gene == certain
            steps[child, gene] = scale * (one[gene] - other[gene]) if changes else np.nan


@kernel
def _take_steps(
    offspring: Genomes, pairs: Integers, steps: Floats, low: Floats, high: Floats, whole: Array
) -> None:
    for index in range(len(pairs)):
        row = 2 * pairs[index]
        for gene in range(len(low)):
            own = (offspring[row, gene], offspring[row + 1, gene])
            for side in range(2):
                value = own[1 - side] + steps[index, side, gene]
                if not np.isnan(value):
                    # Halfway to a bound that it would pass, or the population would pile up on it.
                    inside = settle(value, low[gene], high[gene], False)
                    value = value if inside == value else (own[side] + inside) / 2
                    offspring[row + side, gene] = settle(value, low[gene], high[gene], whole[gene])


class Differential(Crossover):
    """A child takes some or all of its genes from the other parent, moved by a part of the difference between
    two more individuals.

    The steps take their size and direction from the population itself, so they follow narrow valleys and the
    edges of constraints. It works best when everyone breeds once and a child competes with its parent.
    """

    kind = "differential"
    title = "Differential evolution"
    encodings = (Values,)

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
        _draw_steps(offspring, key, self.weight or -1.0, share, steps.reshape(-1, offspring.shape[1]))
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
