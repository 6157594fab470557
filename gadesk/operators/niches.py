"""How unlike individuals are, and fitness that is shared among those that are alike."""

import numpy as np

from gadesk.core import interruption
from gadesk.core.arrays import Array, Floats
from gadesk.evaluation.scores import FITNESS, VIOLATION

_MOST_COMPARED = 1000
_FEWEST_COMPARED = 8
_MOST_CELLS = 8_000_000
_CELLS_AT_ONCE = 1_000_000


def gaps(some: Array, others: Array) -> Floats:
    """From 0 to 1, between rows of traits: the root mean square for numbers, or the share that differ."""
    if some.dtype.kind == "f":
        return np.asarray(np.sqrt(np.square(some - others).mean(axis=-1)))
    return np.asarray((some != others).view(np.uint8).sum(axis=-1, dtype=np.uint32) / some.shape[-1])


def shared(traits: Array, scores: Floats, radius: float, maximises: bool) -> Floats:
    """Goldberg and Richardson's sharing. What is divided is what a roulette wheel would measure."""
    feasible = scores[:, VIOLATION] == 0
    if not feasible.any():
        return scores
    traits = traits[feasible]
    merits = scores[feasible, FITNESS] / 2
    stride = 1 + len(traits) // min(_MOST_COMPARED, max(_FEWEST_COMPARED, _MOST_CELLS // traits.size))
    others = traits[::stride]
    crowds = np.empty(len(traits))
    step = 1 + _CELLS_AT_ONCE // others.size
    for start in range(0, len(traits), step):
        interruption.check()
        likeness = 1 - gaps(traits[start : start + step, None], others) / radius
        crowds[start : start + step] = likeness.clip(0).sum(axis=1)
    crowds[::stride] -= 1  # Each counts itself once, whether or not it is in the sample.
    crowds = 1 + stride * crowds
    if not maximises or merits.min() < 0:
        merits -= merits.min()
    result = scores.copy()
    result[feasible, FITNESS] = (merits if merits.any() else 1) / crowds
    return result
