"""Gives a formula only the constants, and only the digits, that the data justify."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.encodings.tree.nodes import LOG
from gadesk.problems.regression.expressions import (
    Sum,
    applied,
    linearised,
    size_of_sum,
    values_of,
    weights_of,
    with_weights,
)
from gadesk.problems.regression.least_squares import least_squares
from gadesk.problems.regression.rewriting import normalised, shortest

_LONGEST_LAW = 25
_STEPS = 6
_MOST_TRIED = 3
_STANDARD_ERRORS = 3.0


def information_criterion(errors: Floats, sizes: Floats, rows: int) -> Floats:
    """Schwarz's Bayesian information criterion, with each node counted as a parameter. Less is better.

    A long formula is an approximation and no law, so its further nodes pay only Akaike's price of 2, which
    predicts new rows better.
    """
    logarithms = applied(LOG, np.append(errors, rows))
    further = np.maximum(sizes - _LONGEST_LAW, 0)
    price = (sizes - further) * logarithms[-1] + 2 * further
    # Hurvich and Tsai's correction keeps a formula from passing through each of a few rows.
    freedoms = np.maximum(sizes, 0) / 2
    price += 2 * freedoms * (freedoms + 1) / np.maximum(rows - freedoms - 1, 0.25)
    return np.asarray(2 * rows * logarithms[:-1] + price)


def _nearest_simple(weight: float) -> tuple[float, float]:
    """The nearest multiple of a half, or 1 over a whole number; and how far apart such numbers are there."""
    if not 1e-9 < abs(weight) < 1e9:
        return weight, 0.0
    if abs(weight) > 0.75:
        return round(2 * weight) / 2, 0.5
    return 1 / round(1 / weight), weight * weight


def _is_simple(weight: float) -> bool:
    simple, gap = _nearest_simple(weight)
    return gap > 0 and simple == weight


def with_digits(terms: Sum, digits: int) -> Sum:
    weights = weights_of(terms)
    return with_weights(
        terms, (each if _is_simple(each) else float(f"{each:.{digits}g}") for each in weights)
    )


class _Fitted(NamedTuple):
    terms: Sum
    error: float
    deviations: dict[int, float]
    """The standard error of each weight that was free, by its place."""
    slopes: list[Floats]


@dataclass(frozen=True)
class Polisher:
    inputs: Floats
    targets: Floats
    exact: float
    """An error that is as good as none."""

    def polished(self, terms: Sum) -> Sum:
        fitted = self._fitted(terms)
        if not math.isfinite(fitted.error):
            return terms
        while True:
            simpler = self._simpler(fitted)
            if simpler is not None:
                fitted = simpler
                continue
            shorter = shortest(fitted.terms, self.inputs)
            if shorter == fitted.terms:
                return self._rounded(fitted)
            fitted = self._fitted(shorter)

    def _error(self, terms: Sum) -> float:
        return math.sqrt(np.square(values_of(terms, self.inputs) - self.targets).mean())

    def _fitted(self, terms: Sum) -> _Fitted:
        """The Gauss-Newton method, on all weights but those that are simple numbers already."""
        free = [place for place, weight in enumerate(weights_of(terms)) if not _is_simple(weight)]
        error = self._error(terms)
        if not free or not math.isfinite(error):
            return _Fitted(terms, error, {}, linearised(terms, self.inputs)[1])
        for _ in range(_STEPS):
            values, slopes = linearised(terms, self.inputs)
            step, variances = least_squares(
                np.array([slopes[place] for place in free]), self.targets - values
            )
            before = error
            for share in (1, 0.25):
                weights = np.array(weights_of(terms))
                weights[free] += share * step
                moved = with_weights(terms, iter(weights.tolist()))
                moved_error = self._error(moved)
                if moved_error < error:
                    terms = moved
                    error = moved_error
                    break
            if error >= before * (1 - 0.1 / len(self.targets)):
                break
        deviations = np.sqrt(variances) * max(error, self.exact)
        return _Fitted(terms, error, dict(zip(free, deviations.tolist(), strict=True)), slopes)

    def _edits(self, fitted: _Fitted) -> Iterator[tuple[float, int, float]]:
        """Values that a weight may well have: how many standard errors away, its place, and the value."""
        weights = weights_of(fitted.terms)
        noise = max(fitted.error, self.exact)
        for place, weight in enumerate(weights):
            effect = abs(weight) * math.sqrt(np.square(fitted.slopes[place]).sum()) / noise
            if (
                effect < _STANDARD_ERRORS
            ):  # It is negligible even if no other weight changes, so it goes first.
                yield effect - _STANDARD_ERRORS, place, 0.0
                continue
            if place not in fitted.deviations:
                continue
            deviation = fitted.deviations[place]
            simple, gap = _nearest_simple(weight)
            if not deviation > 0:  # The other weights can do its work.
                yield 0.0, place, 0.0
                yield 0.0, place, math.copysign(1, weight)
                continue
            for value in (0.0, math.copysign(1, weight)):
                yield abs(weight - value) / deviation, place, value
            # If such numbers lie as close as the weight is uncertain, being near one means nothing.
            if abs(simple) != 1 and 10 * _STANDARD_ERRORS * deviation < gap:
                yield abs(weight - simple) / deviation, place, simple

    def _simpler(self, fitted: _Fitted) -> _Fitted | None:
        """The formula with one weight dropped or made a simple number, if it then fits about as well."""
        rows = len(self.targets)
        # An exact fit ends the run, so it is worth every try.
        likely = sorted(edit for edit in self._edits(fitted) if edit[0] < 2 * _STANDARD_ERRORS)
        for _, place, value in likely if fitted.error < self.exact else likely[:_MOST_TRIED]:
            weights = weights_of(fitted.terms)
            weights[place] = value
            edited = self._fitted(normalised(with_weights(fitted.terms, iter(weights))))
            errors = np.maximum([fitted.error, edited.error], self.exact)
            sizes = np.array([size_of_sum(fitted.terms), size_of_sum(edited.terms)])
            before, after = information_criterion(errors, sizes, rows)
            if sizes[1] == sizes[0] and len(edited.deviations) < len(fitted.deviations):
                before += _STANDARD_ERRORS * _STANDARD_ERRORS
            elif sizes[1] >= sizes[0]:
                continue
            if after < before:
                return edited
        return None

    def _rounded(self, fitted: _Fitted) -> Sum:
        """With the fewest digits, from three up, that add far less to the error than one constant removes."""
        allowed = max(fitted.error * (1 + min(0.1 / len(self.targets), 1e-3)), self.exact / 10)
        for digits in range(3, 17):
            rounded = with_digits(fitted.terms, digits)
            if self._error(rounded) <= allowed:
                return rounded
        return fitted.terms
