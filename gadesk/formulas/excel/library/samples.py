"""The numbers in some ranges. A live cell may be a number at one time and text at another."""

import math
from collections.abc import Iterable, Sequence
from functools import cache, cached_property

from gadesk.encodings.tree import nodes
from gadesk.formulas.excel.calling import Context
from gadesk.formulas.excel.library.arithmetic import divide, less, square
from gadesk.formulas.excel.library.logic import cells_in, only_if
from gadesk.formulas.excel.values import (
    Areas,
    Either,
    Failure,
    Grid,
    Scalar,
    Value,
    as_number,
    number_by_cases,
)
from gadesk.formulas.terms import Number, Term, apply, listed, total, where
from gadesk.readers.workbooks.addresses import Area
from gadesk.readers.workbooks.values import CellError

Entry = tuple[Number, Number]
"""1 if it counts and else 0, and its number, which is 0 where it does not count."""


def entry_of(cell: Scalar) -> Entry:
    if isinstance(cell, float | Term):
        return 1.0, cell
    if isinstance(cell, CellError):
        raise Failure(cell)
    if isinstance(cell, Either) and isinstance(number := cell.cases[-1], float | Term):
        counts = number_by_cases(cell, lambda case: float(case is number))
        return counts, only_if(counts, number)
    return 0.0, cell.place * 0.0 if isinstance(cell, Either) else 0.0


class Sample:
    def __init__(self, entries: Iterable[Entry]) -> None:
        self.entries = [entry for entry in entries if entry != (0, 0)]

    @staticmethod
    def of(context: Context, values: Sequence[Value]) -> "Sample":
        """Text, TRUE and FALSE count as numbers only where they are written as arguments."""
        if len(values) == 1 and isinstance(values[0], Area):
            return Sample.within(context.grid(values[0]))
        entries: list[Entry] = []
        for value in values:
            if isinstance(value, Area | Areas | Grid):
                entries += map(entry_of, cells_in(context, value))
            else:
                entries.append((1.0, as_number(context.grid(value).cells[0])))
        return Sample(entries)

    @staticmethod
    def within(grid: Grid) -> "Sample":
        if Sample not in grid.memory:
            grid.memory[Sample] = Sample(map(entry_of, grid.cells))
        sample = grid.memory[Sample]
        assert isinstance(sample, Sample)
        return sample

    @cached_property
    def count(self) -> Number:
        return total(counts for counts, _ in self.entries)

    @cached_property
    def sum(self) -> Number:
        return total(value for _, value in self.entries)

    @cached_property
    def mean(self) -> Number:
        return divide(self.sum, self.count)

    @cached_property
    def deviations(self) -> list[Number]:
        return [only_if(counts, value - self.mean) for counts, value in self.entries]

    @cached_property
    def squares(self) -> Number:
        """Of the deviations from the mean."""
        return total(map(square, self.deviations))

    def filled(self, neutral: float) -> list[Number]:
        """With this in the place of each that does not count."""
        return [where(counts, value, neutral) if counts != 1 else value for counts, value in self.entries]

    def _extreme(self, code: int, neutral: float) -> Number:
        result, *others = self.filled(neutral) or [0.0]
        for value in others:
            result = apply(code, result, value)
        return where(less(0.0, self.count), result, 0.0)

    @cached_property
    def least(self) -> Number:
        return self._extreme(nodes.MINIMUM, 1e308)

    @cached_property
    def greatest(self) -> Number:
        return self._extreme(nodes.MAXIMUM, -1e308)

    @cached_property
    def in_order(self) -> Term:
        """A list that rises. Those that do not count come last."""
        values = self.filled(math.inf)
        fixed = [value for value in values if not isinstance(value, Term)]
        if len(fixed) == len(values):
            return listed(sorted(fixed))
        for low, high in _sorting_network(len(values)):
            pair = values[low], values[high]
            values[low], values[high] = apply(nodes.MINIMUM, *pair), apply(nodes.MAXIMUM, *pair)
        return listed(values)


@cache
def _sorting_network(count: int) -> list[tuple[int, int]]:
    """Batcher's odd-even merge sort, which compares the same places whatever the values are."""
    pairs = []
    size = 1
    while size < count:
        gap = size
        while gap:
            for start in range(gap % size, count - gap, 2 * gap):
                for low in range(start, min(start + gap, count - gap)):
                    if low // (2 * size) == (low + gap) // (2 * size):
                        pairs.append((low, low + gap))
            gap //= 2
        size *= 2
    return pairs


def paired(one: Grid, other: Grid) -> tuple[Sample, Sample]:
    """The places where both have a number."""
    if len(one.cells) != len(other.cells):
        raise Failure(CellError.MISSING)
    firsts, seconds = Sample([]), Sample([])
    for first, second in zip(map(entry_of, one.cells), map(entry_of, other.cells), strict=True):
        counts = first[0] * second[0]
        if counts != 0:
            firsts.entries.append((counts, only_if(second[0], first[1])))
            seconds.entries.append((counts, only_if(first[0], second[1])))
    return firsts, seconds
