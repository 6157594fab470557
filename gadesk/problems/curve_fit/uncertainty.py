"""How well the data determine a fit's parameters, from the model's slopes there. None of it decides a run."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.text import counted, listed, number
from gadesk.problems.curve_fit.residuals import Residuals
from gadesk.problems.curve_fit.solving import DEPENDENT

_CLOSELY_TIED = 0.99
_FEW_SPARE_ROWS = 3
_UNLIKELY = 0.01
_EXTREME = 1e150
_FAR = 10


@dataclass(frozen=True, eq=False)
class Uncertainty:
    residuals: Residuals
    values: Floats
    knows_scatter: bool
    """Whether the rows' weights come from their standard deviations."""

    @cached_property
    def total(self) -> float:
        return float(self.residuals.precise_sums(self.values[None])[0])

    @cached_property
    def _free(self) -> Array:
        """The places of the parameters that are not at a bound."""
        return np.flatnonzero((self.values > self.residuals.low) & (self.values < self.residuals.high))

    @cached_property
    def _decomposition(self) -> tuple[Floats, Floats, Floats]:
        """The size of each free parameter's slopes; and the singular values and right singular vectors of the
        Jacobian, once it is scaled by those."""
        from scipy.linalg import svd  # It would slow the window's start.

        with np.errstate(all="ignore"):
            triangle = np.nan_to_num(self.residuals.slopes(self.values[None])[:-1, 0, :-1])
        slopes = triangle[np.argsort(self.residuals.order, kind="stable")][self._free]
        if not len(slopes):
            return np.empty(0), np.empty(0), np.empty((0, 0))
        sizes = np.abs(slopes).max(axis=1)
        _, strengths, directions = svd(slopes.T / np.where(sizes > 0, sizes, 1), full_matrices=False)
        return sizes, strengths, directions

    @cached_property
    def _is_seen(self) -> Array:
        """For each direction, whether the fit changes along it."""
        return self._decomposition[1] > 10 * DEPENDENT

    @cached_property
    def _undetermined(self) -> list[list[int]]:
        """Groups of parameters that can change together without changing the fit."""
        unseen = self._decomposition[2][~self._is_seen]
        is_linked = np.abs((unseen[:, :, None] * unseen[:, None, :]).sum(axis=0)) > 1e-10
        groups: list[set[int]] = []
        for links in is_linked[is_linked.diagonal()]:
            own = set(self._free[links].tolist())
            joined = own.union(*(group for group in groups if group & own))
            groups = [*(group for group in groups if not group & own), joined]
        return list(map(sorted, groups))

    @property
    def freedom(self) -> int:
        """The degrees of freedom: the rows that are left over once the parameters are found."""
        return len(self.residuals.factors) - int(self._is_seen.sum())

    @property
    def scatter(self) -> float:
        """The standard deviation of the weighted residuals."""
        return math.sqrt(self.total / self.freedom) if self.freedom > 0 else math.nan

    @cached_property
    def _scatters_more_than_stated(self) -> bool:
        from scipy.special import chdtrc

        return self.knows_scatter and self.freedom > 0 and bool(chdtrc(self.freedom, self.total) < _UNLIKELY)

    @property
    def _trusts_deviations(self) -> bool:
        return self.knows_scatter and not self._scatters_more_than_stated

    @cached_property
    def _spreads(self) -> Floats:
        """A row for each parameter. The covariance of two is the sum of the products of their rows."""
        sizes, strengths, directions = self._decomposition
        spreads = np.full((len(self.values), max(1, int(self._is_seen.sum()))), np.nan)
        if self._is_seen.any():
            with np.errstate(all="ignore"):
                spreads[self._free] = (directions / strengths[:, None])[self._is_seen].T / sizes[:, None]
        spreads[[place for group in self._undetermined for place in group]] = np.nan
        return spreads

    @cached_property
    def _unit_errors(self) -> Floats:
        largest = np.abs(self._spreads).max(axis=1)  # The squares themselves might overflow.
        with np.errstate(all="ignore"):
            return np.asarray(largest * np.sqrt(np.square(self._spreads / largest[:, None]).sum(axis=1)))

    @cached_property
    def errors(self) -> Floats:
        """The standard errors, and NaN for a parameter that has none."""
        with np.errstate(all="ignore"):
            errors = self._unit_errors * (1 if self._trusts_deviations else self.scatter)
        return np.where(np.isfinite(errors), errors, np.nan)

    @cached_property
    def margins(self) -> Floats:
        """Half the width of each 95% confidence interval."""
        from scipy.special import ndtri, stdtrit

        factor = ndtri(0.975) if self._trusts_deviations else stdtrit(max(1, self.freedom), 0.975)
        with np.errstate(all="ignore"):
            return np.asarray(factor * self.errors)

    @cached_property
    def correlations(self) -> Floats:
        with np.errstate(all="ignore"):
            rows = self._spreads / self._unit_errors[:, None]
        return np.asarray(np.clip((rows[:, None] * rows[None]).sum(axis=2), -1, 1))

    @property
    def r2(self) -> float:
        targets, weights = self.residuals.targets, np.square(self.residuals.factors)
        spread = float((weights * np.square(targets - np.average(targets, weights=weights))).sum())
        return 1 - self.total / spread if spread else math.nan

    def note_on(self, place: int) -> str:
        """Why a parameter has no standard error, if it has none."""
        if self.residuals.low[place] == self.residuals.high[place]:
            return "fixed"
        if place not in self._free:
            return "at its bound"
        if not math.isnan(self.errors[place]):
            return ""
        return "not determined" if self.freedom > 0 else "too few rows"

    @cached_property
    def warnings(self) -> list[str]:
        if math.isnan(self.total):
            return ["With these values, the model is undefined in some rows."]
        return [*self._on_rows(), *self._on_parameters(), *self._on_columns(), *self._on_residuals()]

    def _named(self, places: list[int]) -> str:
        return listed([self.residuals.equation.parameters[place] for place in places])

    def _on_rows(self) -> Iterator[str]:
        counts = f"{counted(len(self.residuals.factors), 'row')} for {counted(len(self._free), 'parameter')}"
        if self.freedom < 1:
            yield f"There are too few rows: with {counts}, the fit cannot be tested."
        elif self.freedom < _FEW_SPARE_ROWS:
            yield f"There are few rows: with {counts}, the standard errors are only rough."

    def _on_parameters(self) -> Iterator[str]:
        for group in self._undetermined:
            if len(group) == 1:
                yield f"The data do not determine {self._named(group)}: a small change in it has no effect."
            else:
                yield (
                    f"The data cannot tell {self._named(group)} apart: other values fit just as well. Fix "
                    "one of them, or simplify the model."
                )
        vague = np.flatnonzero(self.errors > np.abs(self.values))
        is_tied = np.abs(self.correlations[np.ix_(vague, vague)]) > _CLOSELY_TIED
        tied = vague[is_tied.sum(axis=1) > 1].tolist()
        if tied and not self.residuals.is_near_rounding(np.array(self.total)):
            yield (
                f"The data can hardly tell {self._named(tied)} apart: a change in one is made up for by "
                "another, and each has a standard error above its value."
            )
        for place in range(len(self.values)):
            if self.note_on(place) == "at its bound":
                yield f"{self._named([place])} is at its bound, and the other errors take it as fixed."
        for place in self._extreme:
            yield (
                f"{self._named([place])} is near the limit of what a computer's numbers hold, so the best "
                "fit may be out of reach."
            )

    def _on_columns(self) -> Iterator[str]:
        equation = self.residuals.equation
        inputs = equation.columns_in(equation.right)
        if set(equation.columns_in(equation.left)) <= set(inputs):
            yield "What is measured stands on both sides, so its errors bias the fit and flatter it."
        if not (self._undetermined or self._extreme):
            return
        for place in inputs:
            column, name = self.residuals.columns[place], equation.columns[place]
            if 0 < _FAR * np.ptp(column) < np.abs(column).min():
                first = number(float(column.min()), 12).replace(",", "")
                yield f"{name} is far from 0 for its range. Try subtracting {first} from it in the model."

    @property
    def _extreme(self) -> list[int]:
        sizes = np.abs(self.values)
        return list(np.flatnonzero((sizes > _EXTREME) | ((sizes > 0) & (sizes < 1 / _EXTREME))).tolist())

    def _on_residuals(self) -> Iterator[str]:
        if self._scatters_more_than_stated:
            yield (
                f"The rows scatter {number(self.scatter, 3)} times as much as their standard deviations say, "
                "so the standard errors are widened by that factor."
            )
        equation, misses = self.residuals.equation, self.residuals.of(self.values)
        if len(misses) < 12 or self.residuals.is_near_rounding(np.array(self.total)):
            return
        for place in equation.columns_in(equation.right):
            column = self.residuals.columns[place]
            ordered = misses[np.argsort(column, kind="stable")]
            # The Durbin-Watson statistic, as a correlation of neighbours.
            likeness = 1 - np.square(np.diff(ordered)).sum() / (2 * self.total)
            if np.ptp(column) and likeness > max(0.3, 3 / math.sqrt(len(misses))):
                yield (
                    f"The residuals follow a pattern along {equation.columns[place]}, so the model misses "
                    "something and the standard errors are too small."
                )
                return
