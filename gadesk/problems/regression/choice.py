"""Chooses the formula that the data justify, from the training rows alone."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.encodings.tree.evaluation import fit
from gadesk.encodings.tree.nodes import LOG
from gadesk.evaluation.score_log import digests_of
from gadesk.evaluation.scores import FITNESS, OBJECTIVE, Population
from gadesk.methods.state import Best
from gadesk.problems.regression.classes import centres_of, nearest_centres
from gadesk.problems.regression.expressions import Sum, applied, size_of_sum, values_of
from gadesk.problems.regression.polishing import Polisher, information_criterion, with_digits
from gadesk.problems.regression.rewriting import from_tree, guarded, shortest

_MOST_ROWS = 4000
"""Constants are polished on so many rows. The error is that on all."""
_FINALISTS = 2
_MOST_EXAMINED = 20
_NOTICEABLE = 0.1
_INTERVAL = 10
_CLEAR_GAIN = 50
"""A tree that promises less than this waits for the next tenth generation."""
_SAVED_NODES = 4
"""How many nodes polishing is expected to save at most."""


class Polished(NamedTuple):
    terms: Sum
    centres: Floats
    error: float
    """On the training rows. It is NaN if the formula is undefined on one of them."""
    criterion: float


class JustifiedChoice:
    """Of the polished formulas, the one with the least Bayesian information criterion."""

    rule = "Answer with the formula whose size the data justify"

    def __init__(
        self, inputs: Floats, targets: Floats, all_inputs: Floats, classes: int, scaled: bool
    ) -> None:
        self._inputs = inputs
        self._targets = targets
        self._all_inputs = all_inputs
        self._classes = classes
        self._scaled = scaled and not classes
        self._exact = max(1e-7 * float(targets.std()), 1e-14 * float(np.abs(targets).max()), 1e-300)
        # A copy of a row is no more evidence. Hashes tell them apart quickly, whatever their number.
        hashes = np.sort(digests_of(np.column_stack([inputs.T, targets]))[:, 0])
        self._rows = 1 + int(np.count_nonzero(np.diff(hashes)))
        self._remembered = lru_cache(512)(self._polish)

    def polished(self, genome: Genomes) -> Polished:
        return self._remembered(genome.tobytes())

    def choose(self, population: Population, earlier: Best | None, generation: int) -> Best:
        """Polishing is slow, so only the trees that look best as they stand are polished and compared."""
        best = earlier
        least = math.inf if earlier is None else self.polished(earlier.genome).criterion
        errors = population.scores[:, OBJECTIVE]
        sizes = np.count_nonzero(population.genomes, axis=1)
        estimates = self._criteria(errors, sizes)
        hopes = self._criteria(errors, sizes - _SAVED_NODES)
        if generation > _INTERVAL and generation % _INTERVAL:
            hopes = estimates + _CLEAR_GAIN
        order = np.argsort(estimates, kind="stable")
        finalists: set[int] = set()
        for row in order[:_MOST_EXAMINED].tolist() if least < math.inf else order.tolist():
            if len(finalists) == _FINALISTS or not hopes[row] < least:
                break
            if sizes[row] in finalists:
                continue
            polished = self.polished(population.genomes[row])
            if polished.criterion < math.inf:
                finalists.add(sizes[row])
            if polished.criterion < least - _NOTICEABLE:
                least = polished.criterion
                best = Best.of(population, row, generation)._replace(objective=polished.error)
                best.scores[0, [FITNESS, OBJECTIVE]] = -polished.error, polished.error
        return best or Best.of(population, int(order[0]), generation)._replace(objective=math.nan)

    def _criteria(self, errors: Floats, sizes: Floats) -> Floats:
        rows = self._rows
        if not self._classes:
            return information_criterion(np.maximum(errors, self._exact), sizes, rows)
        # Each row is taken to be wrong with the same chance, and then to be of any other class.
        wrong = np.clip(errors, 1e-9, 1 - 1 / self._classes)
        surprise = -wrong * applied(LOG, wrong / (self._classes - 1)) - (1 - wrong) * applied(LOG, 1 - wrong)
        return np.asarray(2 * rows * surprise + information_criterion(np.ones(len(errors)), sizes, rows))

    def _polish(self, tree: bytes) -> Polished:
        genome = np.frombuffer(tree, np.int64).copy()
        inputs = self._inputs
        targets = self._targets
        with np.errstate(all="ignore"):
            if self._scaled:
                _, (slope,), (intercept,) = fit(genome[None], inputs, targets, scaled=True)
                terms = from_tree(genome, inputs, float(slope), float(intercept))
                terms = Polisher(inputs[:, :_MOST_ROWS], targets[:_MOST_ROWS], self._exact).polished(terms)
            else:
                terms = with_digits(shortest(from_tree(genome, inputs), inputs), 10)
            values = values_of(terms, inputs)
            centres = np.empty(0)
            error = math.sqrt(np.square(values - targets).mean())
            if self._classes:
                centres = centres_of(values[None], targets, self._classes)[0]
                if math.isfinite(error):
                    error = float((nearest_centres(values[None], centres[None]) != targets).mean())
            criterion = float(self._criteria(np.array([error]), np.array([size_of_sum(terms)]))[0])
            # This changes no value on a training row, and so has no say in the choice.
            terms = guarded(terms, self._all_inputs)
        return Polished(terms, centres, error, criterion if math.isfinite(error) else math.inf)
