"""Sums, counts and statistics of ranges."""

import math
from collections.abc import Callable
from functools import reduce
from operator import mul

from gadesk.formulas.excel.calling import FUNCTIONS, Context, function, truncated
from gadesk.formulas.excel.library.arithmetic import (
    absolute,
    at_most,
    ceiling,
    divide,
    equal,
    exp,
    floor,
    less,
    ln,
    provided,
    sqrt,
    square,
)
from gadesk.formulas.excel.library.logic import cells_in, is_number, only_if
from gadesk.formulas.excel.library.samples import Sample, entry_of, paired
from gadesk.formulas.excel.values import Failure, Grid, Unsupported, Value, number_by_cases, number_in
from gadesk.formulas.terms import Number, pick, total, unless_undefined, where
from gadesk.readers.workbooks.addresses import Area
from gadesk.readers.workbooks.values import CellError


def _variance(sample: Sample, lost: float) -> Number:
    return divide(sample.squares, sample.count - lost) if sample.count != 0 else divide(0.0, 0.0)


def _at_position(sample: Sample, position: Number) -> Number:
    """Between the values in rising order, counted from 0."""
    low, high = (pick(whole(position), sample.in_order) for whole in (floor, ceiling))
    inside = at_most(0.0, position) * at_most(position, sample.count - 1.0)
    return provided(inside, low + (position - floor(position)) * (high - low))


def _mean_of(sample: Sample, convert: Callable[[Number], Number]) -> Number:
    """Of numbers that must be above 0."""
    converted = (
        only_if(counts, provided(less(0.0, value), convert(value))) for counts, value in sample.entries
    )
    return divide(total(converted), sample.count)


def _standard_scores(sample: Sample, lost: float) -> list[Number]:
    deviation = sqrt(_variance(sample, lost))
    return [divide(each, deviation) for each in sample.deviations]


def _cubes(sample: Sample, lost: float) -> Number:
    return total(each * square(each) for each in _standard_scores(sample, lost))


def _kurtosis(sample: Sample) -> Number:
    size = sample.count
    fourths = total(square(square(each)) for each in _standard_scores(sample, 1.0))
    excess = divide(fourths * size * (size + 1.0), size - 1.0) - square(size - 1.0) * 3.0
    return divide(excess, (size - 2.0) * (size - 3.0))


_SUMMARIES: dict[str, Callable[[Sample], Number]] = {
    "AVERAGE": lambda sample: sample.mean,
    "PRODUCT": lambda sample: only_if(less(0.0, sample.count), reduce(mul, sample.filled(1.0), 1.0)),
    "SUMSQ": lambda sample: total(square(value) for _, value in sample.entries),
    "DEVSQ": lambda sample: sample.squares,
    "AVEDEV": lambda sample: divide(total(map(absolute, sample.deviations)), sample.count),
    "VAR VAR.S": lambda sample: _variance(sample, 1.0),
    "VARP VAR.P": lambda sample: _variance(sample, 0.0),
    "STDEV STDEV.S": lambda sample: sqrt(_variance(sample, 1.0)),
    "STDEVP STDEV.P": lambda sample: sqrt(_variance(sample, 0.0)),
    "SKEW": lambda sample: divide(
        _cubes(sample, 1.0) * sample.count, (sample.count - 1.0) * (sample.count - 2.0)
    ),
    "SKEW.P": lambda sample: divide(_cubes(sample, 0.0), sample.count),
    "KURT": _kurtosis,
    "MEDIAN": lambda sample: _at_position(sample, (sample.count - 1.0) * 0.5),
    "GEOMEAN": lambda sample: exp(_mean_of(sample, ln)),
    "HARMEAN": lambda sample: divide(1.0, _mean_of(sample, lambda value: _reciprocal(value))),
}


def _reciprocal(value: Number) -> Number:
    return math.nan if value == 0 else divide(1.0, value)


def _register_summary(names: str) -> None:
    @function(names, makes_arrays=False)
    def summarise(context: Context, *values: Value) -> Number:
        return _SUMMARIES[names](Sample.of(context, values))


for _names in _SUMMARIES:
    _register_summary(_names)


def _register_running(name: str, summary: Callable[[Sample], Number]) -> None:
    """Filled down a column, each of these has only one more row to take in than the one above it."""

    @function(name, makes_arrays=False)
    def summarise(context: Context, *values: Value) -> Number:
        if len(values) != 1 or not isinstance(area := values[0], Area):
            return summary(Sample.of(context, values))
        earlier = context.memory.get((name, area._replace(bottom=area.bottom - 1)))
        sample = Sample.within(context.grid(area if earlier is None else area._replace(top=area.bottom)))
        if earlier is not None:
            sample = Sample([earlier, *sample.entries])
        context.memory[name, area] = less(0.0, sample.count), summary(sample)
        return summary(sample)


_register_running("SUM", lambda sample: sample.sum)
_register_running("MIN", lambda sample: sample.least)
_register_running("MAX", lambda sample: sample.greatest)


@function("COUNT", makes_arrays=False)
def count(context: Context, *values: Value) -> Number:
    written = [
        each
        for each in values
        if isinstance(each, bool) or (isinstance(each, str) and number_in(each) is not None)
    ]
    return total(is_number(cell) for value in values for cell in cells_in(context, value)) + float(
        len(written)
    )


@function("COUNTA", makes_arrays=False)
def count_filled(context: Context, *values: Value) -> Number:
    return float(sum(cell is not None for value in values for cell in cells_in(context, value)))


@function("COUNTBLANK")
def count_blank(context: Context, cells: Value) -> Number:
    grid = context.grid(cells)
    unread = cells.size - len(grid.cells) if isinstance(cells, Area) else 0
    blanks = (number_by_cases(cell, lambda case: float(case in (None, ""))) for cell in grid.cells)
    return total(unless_undefined(blank, 0.0) for blank in blanks) + float(unread)


@function("SUBTOTAL")
def subtotal(context: Context, number: int, *values: Value) -> Value:
    names = ("AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP")
    if not (1 <= number <= 11 or 101 <= number <= 111):
        raise Failure
    cells: list[Value] = []
    for area in values:
        if not isinstance(area, Area):
            raise Failure
        page = context.book.page(area.sheet)
        last = min(area.bottom, context.extent(area.sheet)[0])
        if number < 100 and page.is_filtered and page.hidden_rows.intersection(range(area.top, last + 1)):
            number += 100  # A filter hides rows from both kinds.
        for address in area._replace(bottom=last).addresses():
            formula = page.formulas.get(address[1:])
            is_hidden = number > 100 and address[1] in page.hidden_rows
            if not is_hidden and not (formula and "SUBTOTAL(" in formula.text.upper()):
                cells += context.grid(Area.at(address)).cells
    return FUNCTIONS[names[number % 100 - 1]](context, [Grid(1, len(cells), cells)])  # type: ignore[arg-type]


@function("SUMPRODUCT")
def sum_of_products(first: Grid, *others: Grid) -> Number:
    if any((each.height, each.width) != (first.height, first.width) for each in others):
        raise Failure
    rows = zip(first.cells, *(each.cells for each in others), strict=True)
    return total(reduce(mul, [entry_of(cell)[1] for cell in row]) for row in rows)


def _register_pairwise(name: str, term: Callable[[Number, Number], Number]) -> None:
    @function(name)
    def add_up(one: Grid, other: Grid) -> Number:
        firsts, seconds = paired(one, other)
        return total(term(a[1], b[1]) for a, b in zip(firsts.entries, seconds.entries, strict=True))


_register_pairwise("SUMXMY2", lambda one, other: square(one - other))
_register_pairwise("SUMX2MY2", lambda one, other: square(one) - square(other))
_register_pairwise("SUMX2PY2", lambda one, other: square(one) + square(other))


@function("SMALL")
def small(values: Grid, position: Number) -> Number:
    sample = Sample.within(values)
    return provided(at_most(position, sample.count), pick(truncated(position) - 1.0, sample.in_order))


@function("LARGE")
def large(values: Grid, position: Number) -> Number:
    sample = Sample.within(values)
    return provided(at_most(1.0, position), pick(sample.count - ceiling(position), sample.in_order))


@function("PERCENTILE PERCENTILE.INC")
def percentile(values: Grid, share: Number) -> Number:
    sample = Sample.within(values)
    return _at_position(sample, share * (sample.count - 1.0))


@function("PERCENTILE.EXC")
def inner_percentile(values: Grid, share: Number) -> Number:
    sample = Sample.within(values)
    return _at_position(sample, share * (sample.count + 1.0) - 1.0)


@function("QUARTILE QUARTILE.INC")
def quartile(values: Grid, number: Number) -> Number:
    return percentile(values, truncated(number) * 0.25)


@function("QUARTILE.EXC")
def inner_quartile(values: Grid, number: Number) -> Number:
    return inner_percentile(values, truncated(number) * 0.25)


def _standing(value: Number, values: Grid, rising: bool) -> tuple[Number, Number]:
    """How many come before it, and how many equal it."""
    entries = Sample.within(values).entries
    if len(entries) > 2000 and values.is_live:
        raise Unsupported("it ranks more than the limit of 2,000 cells that depend on the cells to change")
    ahead = total(counts * (less(each, value) if rising else less(value, each)) for counts, each in entries)
    alike = total(counts * equal(each, value) for counts, each in entries)
    if alike == 0:
        raise Failure(CellError.MISSING)
    return provided(less(0.0, alike), ahead), alike


@function("RANK RANK.EQ")
def rank(value: Number, values: Grid, rising: bool = False) -> Number:
    return _standing(value, values, rising)[0] + 1.0


@function("RANK.AVG")
def mean_rank(value: Number, values: Grid, rising: bool = False) -> Number:
    ahead, alike = _standing(value, values, rising)
    return ahead + (alike + 1.0) * 0.5


def _products(ys: Sample, xs: Sample) -> Number:
    return total(map(mul, ys.deviations, xs.deviations))


def _slope(ys: Sample, xs: Sample) -> Number:
    return divide(_products(ys, xs), xs.squares)


def _correlation(ys: Sample, xs: Sample) -> Number:
    return divide(_products(ys, xs), sqrt(xs.squares * ys.squares))


def _error_of_line(ys: Sample, xs: Sample) -> Number:
    left = ys.squares - divide(square(_products(ys, xs)), xs.squares)
    return sqrt(divide(where(less(left, 0.0), 0.0, left), xs.count - 2.0))


_OF_PAIRS: dict[str, Callable[[Sample, Sample], Number]] = {
    "COVAR COVARIANCE.P": lambda ys, xs: divide(_products(ys, xs), xs.count),
    "COVARIANCE.S": lambda ys, xs: divide(_products(ys, xs), xs.count - 1.0),
    "CORREL PEARSON": _correlation,
    "RSQ": lambda ys, xs: square(_correlation(ys, xs)),
    "SLOPE": _slope,
    "INTERCEPT": lambda ys, xs: ys.mean - _slope(ys, xs) * xs.mean,
    "STEYX": _error_of_line,
}


def _register_of_pairs(names: str) -> None:
    @function(names)
    def relate(ys: Grid, xs: Grid) -> Number:
        return _OF_PAIRS[names](*paired(ys, xs))


for _names in _OF_PAIRS:
    _register_of_pairs(_names)


@function("FORECAST FORECAST.LINEAR")
def forecast(x: Number, known_ys: Grid, known_xs: Grid) -> Number:
    ys, xs = paired(known_ys, known_xs)
    return ys.mean + _slope(ys, xs) * (x - xs.mean)


@function("STANDARDIZE")
def standardised(value: Number, mean: Number, deviation: Number) -> Number:
    return provided(less(0.0, deviation), divide(value - mean, deviation))
