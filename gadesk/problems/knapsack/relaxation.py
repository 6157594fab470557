"""The linear relaxation of a knapsack with several limits, by the dual simplex method.

Its dual often has many optima, and which one an outside solver gives depends on its version and build.
"""

import numpy as np

from gadesk.core.arrays import Floats

_TOLERANCE = 1e-9
_MOST_PIVOTS_A_LIMIT = 50


def shadow_prices(values: Floats, shares: Floats, totals: Floats | None = None) -> Floats:
    """What each limit is worth if items could be cut. `shares` are of the limits, a row each.

    With `totals`, each row may add up to its total in place of 1, and either may be negative.
    """
    limits, items = shares.shape
    totals = np.ones(limits) if totals is None else totals
    # With a bound on every variable, packing all that gains is a start for the dual. No slack gets to it.
    upper = np.append(np.ones(items), np.abs(totals) - shares.clip(max=0).sum(axis=1) + 1)
    tableau = np.hstack([shares, np.eye(limits), totals[:, None]])
    gains = np.append(values, np.zeros(limits))
    basis = np.arange(items, items + limits)
    at_upper = gains > 0
    for _ in range(_MOST_PIVOTS_A_LIMIT * limits):
        levels = tableau[:, -1] - (tableau[:, :-1] * (upper * at_upper)).sum(axis=1)
        misses = np.maximum(-levels, levels - upper[basis])
        row = int(misses.argmax())
        too_high = levels[row] > 0
        reliefs = np.where(at_upper == too_high, -tableau[row, :-1], tableau[row, :-1])
        reliefs[basis] = 0
        helpful = np.flatnonzero(reliefs > _TOLERANCE)
        if misses[row] < _TOLERANCE or not len(helpful):
            break
        # The long-step ratio test: the cheapest go to their other bound, until one would be more than enough.
        helpful = helpful[np.argsort(np.abs(gains[helpful]) / reliefs[helpful], kind="stable")]
        flips = np.searchsorted(np.cumsum(reliefs[helpful] * upper[helpful])[:-1], misses[row])
        entering = helpful[flips]
        at_upper[helpful[:flips]] ^= True
        at_upper[basis[row]] = too_high
        at_upper[entering] = False
        basis[row] = entering
        pivot_row = tableau[row] / tableau[row, entering]
        tableau -= tableau[:, entering, None] * pivot_row
        tableau[row] = pivot_row
        gains -= gains[entering] * pivot_row[:-1]
    return np.asarray((-gains[items:]).clip(0))
