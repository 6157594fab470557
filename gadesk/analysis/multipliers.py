"""Shadow prices from the slopes at an optimum: the Lagrange multipliers, and their range where it is one."""

import math
from typing import Any, NamedTuple

import numpy as np

from gadesk.analysis.subject import Budget
from gadesk.core.arrays import Array, Floats
from gadesk.core.jit import clock
from gadesk.evaluation.linear import LinearProgram
from gadesk.methods import highs

_LONGEST_SOLVE, _MOST_NODES = 2.0, 200_000
_LARGEST_DENSE = 300_000


def solve(program: LinearProgram, budget: Budget) -> highs.Outcome:
    """HiGHS cannot be stopped, so no single solve may take long."""
    return highs.solve(program, highs.Effort(_MOST_NODES, clock() + min(budget.seconds, _LONGEST_SOLVE)))


def matrix_of(program: LinearProgram) -> Any:
    from scipy.sparse import csr_array

    shape = len(program.most), len(program.costs)
    return csr_array((program.entries, (program.rows, program.columns)), shape)


class Rates(NamedTuple):
    """How fast the cost falls as a limit is eased, and how fast it rises as the limit is tightened."""

    eased: float
    tightened: float
    is_settled: bool = True
    """If not, there was no time to tell them apart. Easing then gains at most this much."""


class Multipliers:
    """At an optimum, the cost's gradient is balanced by multiples of the gradients of the limits that bind.

    If those are not independent, many sets of multiples balance it. Easing a limit then gains the least
    that its multiple can be, and tightening it costs the most.
    """

    def __init__(self, gradient: Floats, limits: Any, equal: Array, weights: Floats, budget: Budget) -> None:
        """`limits` is a sparse matrix with a row a limit. `weights` tell the variables' sizes."""
        from scipy.sparse import eye_array, hstack

        self._limits, self._equal = limits, equal
        count, width = limits.shape
        low = np.append(np.where(equal, -np.inf, 0), np.zeros(2 * width))
        spare = hstack([limits.T, eye_array(width), -eye_array(width)])
        costs = np.concatenate([np.zeros(count), *[np.maximum(weights, 1e-6 * weights.max())] * 2])
        point = solve(_balance(costs, low, spare, -gradient), budget).point
        self.is_found = point is not None
        values = np.zeros(count) if point is None else point[:count]
        sizes = abs(limits).T @ np.abs(values) + np.abs(gradient)
        # A multiple that adds nothing but rounding to any variable's balance is 0.
        shares = abs(limits) @ np.divide(1, sizes, out=np.zeros(width), where=sizes > 0)
        self.values: Floats = np.where(np.abs(values) * shares > 1e-9, values, 0.0)
        self.residual: Floats = gradient + limits.T @ self.values
        self.terms: Floats = sizes
        self.is_degenerate = not _are_independent(limits)

    def rates(self, limit: int, budget: Budget) -> Rates:
        """For an equality they are those of raising its limit, and may be negative."""
        value = float(self.values[limit])
        if not self.is_degenerate:
            return Rates(value, value)
        least = 0.0 if value == 0 and not self._equal[limit] else self._extreme(limit, 1, budget)
        most = self._extreme(limit, -1, budget)
        if least is None or most is None:
            return Rates(value, value, is_settled=False)
        noise = 1e-8 * abs(value)
        least = 0.0 if abs(least) <= noise else least
        return Rates(least, least if most - least <= noise else most)

    def _extreme(self, limit: int, sign: int, budget: Budget) -> float | None:
        if budget.is_spent:
            return None
        costs = np.zeros(len(self.values))
        costs[limit] = sign
        low = np.where(self._equal, -np.inf, 0)
        found = solve(_balance(costs, low, self._limits.T, self._limits.T @ self.values), budget)
        if found.status == highs.UNBOUNDED:
            return -sign * math.inf
        return (
            float(found.point[limit]) if found.status == highs.OPTIMAL and found.point is not None else None
        )


def _balance(costs: Floats, low: Floats, matrix: Any, target: Floats) -> LinearProgram:
    entries = matrix.tocoo()
    return LinearProgram(
        costs=costs,
        offset=0,
        low=low,
        high=np.full(len(low), np.inf),
        whole=np.zeros(len(low), bool),
        rows=entries.row.astype(np.int64),
        columns=entries.col.astype(np.int64),
        entries=entries.data.astype(float),
        least=target,
        most=target,
        conditions=0,
        strict=np.zeros(len(target), bool),
    )


def _are_independent(limits: Any) -> bool:
    """False also where it would take too long to tell."""
    counts = np.diff(limits.indptr)
    # A limit on one variable only takes that variable out.
    held = limits.indices[limits.indptr[:-1][counts == 1]]
    if len(set(held.tolist())) < len(held):
        return False
    rest = limits[counts != 1][:, np.setdiff1d(np.arange(limits.shape[1]), held)]
    if rest.shape[0] > rest.shape[1] or math.prod(rest.shape) > 10 * _LARGEST_DENSE:
        return False
    if not rest.shape[0]:
        return True
    dense = rest.toarray()
    for axis in (0, 1):
        dense = dense / np.abs(dense).max(axis=axis, keepdims=True).clip(1e-300)
    return bool(np.linalg.matrix_rank(dense, 1e-7) == len(dense))
