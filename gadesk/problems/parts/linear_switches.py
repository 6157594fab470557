"""Writes a test such as IF(x > 0, 250, 0) in linear form, with a column of 0 or 1, if x has bounds.

Where a real number lies just on a test's limit, the form allows either outcome. It can therefore promise too
much but never too little, and the solver's answer counts as proven only if the model itself confirms it.
"""

import math
from collections.abc import Callable, Sequence

from gadesk.encodings.tree import nodes
from gadesk.problems.parts.linear_sums import NotLinear, Sum

Column = tuple[float, float, bool]
"""Its bounds, and whether it is whole."""


class Switches:
    def __init__(self, columns: list[Column], require: Callable[[Sum], None]) -> None:
        """It adds to `columns`. `require` is told of each sum that has to be at most 0."""
        self._columns = columns
        self._require = require
        # With many tests on few variables, a search is quicker than branching on each.
        self._room = 100 + 10 * len(columns)

    def _span(self, total: Sum) -> tuple[float, float]:
        ends = [
            sorted(factor * end for end in self._columns[column][:2])
            for column, factor in total.terms.items()
        ]
        low, high = (math.fsum(each[side] for each in ends) + total.constant for side in (0, 1))
        if not max(-low, high) < 1e9:
            raise NotLinear
        return low, high

    def _is_whole(self, total: Sum) -> bool:
        terms = total.terms.items()
        return total.constant % 1 == 0 and all(
            self._columns[each][2] and factor % 1 == 0 for each, factor in terms
        )

    def _new(self, low: float, high: float, *, whole: bool) -> Sum:
        self._room -= 1
        if self._room < 0:
            raise NotLinear
        self._columns.append((low, high, whole))
        return Sum(0.0, {len(self._columns) - 1: 1.0})

    def comparison(self, code: int, left: Sum, right: Sum) -> Sum:
        """1 where it holds."""
        excess = left.times(1).add(right, -1)
        low, high = self._span(excess)
        if code == nodes.EQUAL and 0 not in (low, high):
            raise NotLinear
        if code == nodes.LESS:
            return Sum(1.0).add(self._at_most_zero(excess.times(-1)), -1)
        return self._at_most_zero(excess.times(-1) if code == nodes.EQUAL and low < 0 else excess)

    def _at_most_zero(self, total: Sum) -> Sum:
        low, high = self._span(total)
        gap = float(self._is_whole(total))
        holds = self._new(0, 1, whole=True)
        self._require(total.times(1).add(Sum(-high), 1).add(holds, high))
        self._require(Sum(gap).add(total, -1).add(holds, low - gap))
        return holds

    def _is_switch(self, total: Sum) -> bool:
        return self._is_whole(total) and self._span(total) == (0, 1)

    def product(self, factors: Sequence[Sum]) -> Sum:
        """Of a real number and one with two values. Products of many switches are left to a search."""
        for one, other in (factors, factors[::-1]):
            switch = Sum(0.0, dict.fromkeys(one.terms, 1.0))
            if (
                len(one.terms) == 1
                and self._is_switch(switch)
                and not all(self._columns[each][2] for each in other.terms)
            ):
                (step,) = one.terms.values()
                return self.choice(switch, other.times(one.constant), other.times(one.constant + step))
        raise NotLinear

    def choice(self, switch: Sum, otherwise: Sum, then: Sum) -> Sum:
        if not self._is_switch(switch):
            raise NotLinear
        change = then.times(1).add(otherwise, -1)
        if not change.terms:
            return otherwise.times(1).add(switch, change.constant)
        low, high = self._span(change)
        taken = self._new(min(low, 0), max(high, 0), whole=False)
        missing = change.add(taken, -1)
        off = Sum(1.0).add(switch, -1)
        for part, share in ((taken, switch), (missing, off)):
            self._require(part.times(1).add(share, -high))
            self._require(part.times(-1).add(share, low))
        return otherwise.times(1).add(taken, 1)
