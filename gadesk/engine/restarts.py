"""Telling when a population has stopped getting anywhere."""

import numpy as np

from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.operators.method.base import Memory

_SINCE, _MEASURES = 3, [COLUMN[name] for name in ("violation", "best", "mean")]
_NOTICEABLE = 1e-9


def is_stuck(generation: Generation, patience: int) -> bool:
    return generation.memory is not None and generation.number - generation.memory.numbers[_SINCE] >= patience


def watched(generation: Generation, earlier: Memory | None, maximises: bool) -> Generation:
    """Remembers the records of violation, best and mean since the last start, and when one was last
    broken."""
    sign = -1 if maximises else 1
    costs = [
        min(cost, 1e300) if cost == cost else 1e300
        for cost in (generation.summary[_MEASURES] * (1, sign, sign)).tolist()
    ]
    numbers = [*costs, generation.number]
    if earlier is not None:
        *records, since = earlier.numbers.tolist()
        if costs[0] > records[0]:
            numbers = [*records, since]
        elif costs[0] == records[0]:
            broken = any(
                cost < record - _NOTICEABLE * abs(record) for cost, record in zip(costs, records, strict=True)
            )
            numbers = [*map(min, costs, records), generation.number] if broken else [*records, since]
    best = generation.best
    return generation._replace(memory=Memory(best.genome[None], best.scores, np.array(numbers, float)))
