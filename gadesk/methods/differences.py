"""Slopes of the objective and the constraints, measured by finite differences."""

import math

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import kernel
from gadesk.encodings.values import Bounds, settle
from gadesk.evaluation.scores import Population
from gadesk.methods.search import Trials

# About the square root and the cube root of a float's precision, which balance rounding against curvature.
_FORWARD, _CENTRAL = 2e-8, 4e-6


def free_genes(bounds: Bounds) -> Integers:
    """Those that can change by as little as one likes."""
    return (~bounds.whole & (bounds.high > bounds.low)).nonzero()[0]


@kernel
def _choose_steps(
    genome: Floats,
    free: Integers,
    low: Floats,
    high: Floats,
    share: float,
    age: float,
    steps: Floats,
    bias: Floats,
) -> None:
    """A gene near 0 is nudged as if it had a hundredth of its range. As a descent ages, that gives way to the
    size of the other genes, or a box that is far too wide would blur the slopes."""
    size = 0.0
    for gene in free:
        size = max(size, abs(genome[gene]) / (high[gene] - low[gene]))
    typical = min(1e-2, max(size, 1e-2 / (1 + age * age * age)), 1e3 * size if size else 1.0)
    for place in range(len(free)):
        gene = free[place]
        span = high[gene] - low[gene]
        step = min(share * max(abs(genome[gene]), typical * span), span / 4)
        steps[place] = -step if genome[gene] + step > high[gene] else step
        bias[place] = steps[place] / span


@kernel
def _nudge(genes: Integers, steps: Floats, low: Floats, high: Floats, genomes: Floats, taken: Floats) -> None:
    """Moves one gene in each row. `taken` gets the moves in shares of their ranges, or NaN for no move."""
    for row in range(len(genes)):
        gene = genes[row]
        before = genomes[row, gene]
        genomes[row, gene] = settle(before + steps[row], low[gene], high[gene], False)
        change = genomes[row, gene] - before
        taken[row] = change / (high[gene] - low[gene]) if change else math.nan


def measure_slopes(
    point: Population, bounds: Bounds, trials: Trials, *, central: bool, age: float = 0
) -> tuple[Floats, Floats]:
    """A row for the cost and for each constraint, with its change over each free gene's whole range.

    Also the one-sided step that each gene took, in shares of its range, from which curvature biases a slope.
    """
    free, own = free_genes(bounds), trials.values(point)[0]
    steps, bias, share = np.empty(len(free)), np.empty(len(free)), _CENTRAL if central else _FORWARD
    _choose_steps(point.genomes[0], free, bounds.low, bounds.high, share, float(age), steps, bias)

    def slopes_over(genes: Integers, sizes: Floats) -> Floats:
        genomes, taken = point.genomes.repeat(len(genes), axis=0), np.empty(len(genes))
        _nudge(genes, sizes, bounds.low, bounds.high, genomes, taken)
        return np.asarray((trials.values(trials.score(genomes)) - own) / taken[:, None])

    slopes = slopes_over(free, steps)
    again = np.arange(len(free)) if central else np.isnan(slopes[:, 0]).nonzero()[0]
    if len(again):
        # At a bound the second point lies further inside, and the two slopes are extrapolated.
        genes, sizes = free[again], steps[again]
        opposite = point.genomes[0][genes] - sizes
        blocked = (opposite < bounds.low[genes]) | (opposite > bounds.high[genes])
        first, second = slopes[again], slopes_over(genes, np.where(blocked, 2 * sizes, -sizes))
        both = np.where(blocked[:, None], 2 * first - second, (first + second) / 2)
        slopes[again] = np.where(np.isnan(first), second, np.where(np.isnan(second), first, both))
        bias[again] = 0
    return np.ascontiguousarray(np.where(np.isfinite(slopes), slopes, 0).T), bias
