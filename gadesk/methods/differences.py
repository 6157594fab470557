"""Slopes of the objective and the constraints, measured by finite differences."""

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.encodings.values import Bounds
from gadesk.evaluation.scores import Population
from gadesk.methods.search import Trials

# About the square root and the cube root of a float's precision, which balance rounding against curvature.
_FORWARD, _CENTRAL = 2e-8, 4e-6


def free_genes(bounds: Bounds) -> Integers:
    """Those that can change by as little as one likes."""
    return (~bounds.whole & (bounds.high > bounds.low)).nonzero()[0]


def measure_slopes(
    point: Population, bounds: Bounds, trials: Trials, *, central: bool, age: float = 0
) -> tuple[Floats, Floats]:
    """A row for the cost and for each constraint, with its change over each free gene's whole range.

    Also the one-sided step that each gene took, in shares of its range, from which curvature biases a slope.
    """
    free = free_genes(bounds)
    genes, low, high = point.genomes[0, free], bounds.low[free], bounds.high[free]
    ranges, own = high - low, trials.values(point)[0]
    # A gene near 0 is nudged as if it had a hundredth of its range. As a descent ages, that gives way to the
    # size of the other genes, or a box that is far too wide would blur the slopes.
    size = (np.abs(genes) / ranges).max()
    typical = min(1e-2, max(size, 1e-2 / (1 + age * age * age)), 1e3 * size or 1)
    sizes = (_CENTRAL if central else _FORWARD) * np.maximum(np.abs(genes), typical * ranges)
    sizes = np.minimum(sizes, ranges / 4)
    sizes = np.where(genes + sizes > high, -sizes, sizes)

    def slopes_over(steps: Floats, which: Integers) -> Floats:
        genomes = point.genomes.repeat(len(which), axis=0)
        moved = genomes[np.arange(len(which)), free[which]] = (genes + steps).clip(low, high)[which]
        change = moved - genes[which]
        taken = np.where(change, change / ranges[which], np.nan)
        return np.asarray((trials.values(trials.score(genomes)) - own) / taken[:, None])

    slopes, bias = slopes_over(sizes, np.arange(len(free))), sizes / ranges
    again = np.arange(len(free)) if central else np.flatnonzero(np.isnan(slopes[:, 0]))
    if len(again):
        # At a bound the second point lies further inside, and the two slopes are extrapolated.
        blocked = (genes - sizes < low) | (genes - sizes > high)
        first, second = slopes[again], slopes_over(np.where(blocked, 2 * sizes, -sizes), again)
        both = np.where(blocked[again, None], 2 * first - second, (first + second) / 2)
        slopes[again] = np.where(np.isnan(first), second, np.where(np.isnan(second), first, both))
        bias[again] = 0
    return np.ascontiguousarray(np.where(np.isfinite(slopes), slopes, 0).T), bias
