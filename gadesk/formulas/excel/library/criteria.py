"""SUMIF and its kin, which pick cells by criteria such as ">5" or "North*"."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from gadesk.formulas.excel.calling import FUNCTIONS, Context, Function, function
from gadesk.formulas.excel.library.logic import NUMBER, SIGNS, compared, kind_of, only_if
from gadesk.formulas.excel.library.samples import Entry, Sample, entry_of
from gadesk.formulas.excel.values import (
    Choice,
    Comparing,
    Either,
    Failure,
    Grid,
    Scalar,
    Value,
    number_by_cases,
    number_in,
)
from gadesk.formulas.terms import Number, Term, total, unless_undefined
from gadesk.readers.workbooks.addresses import Area
from gadesk.readers.workbooks.values import CellError

Matches = dict[int, Number]
"""For each place that may match, 1 or a term that is 1 or 0."""
_ERRORS = {error.value: error for error in CellError}


@lru_cache(4096)
def wildcards(pattern: str) -> re.Pattern[str]:
    """* is any text, ? any character, and ~ makes the next one plain."""
    stretches = [""]
    for part in re.findall(r"~[*?~]|.", pattern, re.DOTALL):
        if part == "*":
            stretches.append("")
        else:
            stretches[-1] += "." if part == "?" else re.escape(part[-1])
    # Each middle stretch takes its first fit for good, so that many stars cannot take endless time.
    middle = "".join(f"(?>.*?{stretch})" for stretch in stretches[1:-1])
    last = f".*{stretches[-1]}" if len(stretches) > 1 else ""
    return re.compile(stretches[0] + middle + last, re.IGNORECASE | re.DOTALL)


def _understood(criterion: Scalar) -> tuple[str, Scalar]:
    """Its sign, which is empty for a bare value, and what the cells are compared with."""
    if isinstance(criterion, Comparing):
        return criterion.sign, criterion.number
    if not isinstance(criterion, str):
        return "", 0.0 if criterion is None else criterion
    sign = next((sign for sign in SIGNS if criterion.startswith(sign)), "")
    text = criterion.removeprefix(sign)
    if text.upper() in ("TRUE", "FALSE"):
        return sign, text.upper() == "TRUE"
    number = number_in(text)
    return sign, _ERRORS.get(text.upper(), text) if number is None else number


def _meets(cell: Scalar, sign: str, wanted: Scalar) -> Number:
    if isinstance(cell, Either):
        return number_by_cases(cell, lambda case: _meets(case, sign, wanted))
    if wanted == "" and sign in ("", "=", "<>"):
        return float((cell is None) != (sign == "<>") or (cell == "" and not sign))
    if sign == "<>":
        is_number_as_text = isinstance(cell, str) and kind_of(wanted) == NUMBER
        return 1.0 if is_number_as_text else 1.0 - unless_undefined(_meets(cell, "=", wanted), 0.0)
    if isinstance(cell, CellError) or isinstance(wanted, CellError):
        return float(cell is wanted)
    if isinstance(cell, str) and sign in ("", "="):
        if isinstance(wanted, str):
            return float(wildcards(wanted).fullmatch(cell) is not None)
        cell = number_in(cell)
    if cell is None or kind_of(cell) != kind_of(wanted):
        return 0.0
    if isinstance(cell, float) and cell == wanted and sign in ("", "="):
        return 1.0
    return compared(sign or "=", cell, wanted)


def _matches(grid: Grid, criterion: Scalar) -> Matches:
    key = (_matches, type(criterion), criterion)
    if key not in grid.memory:
        known: dict[object, Number] = {}
        """A column holds few different values, as a rule."""
        matches = grid.memory[key] = {}
        understood = None if isinstance(criterion, Either) else _understood(criterion)
        for place, cell in enumerate(grid.cells):
            own = (type(cell), cell)
            if own not in known:
                met = _meets(cell, *understood) if understood else _meets_any(cell, criterion)
                known[own] = unless_undefined(met, 0.0)
            if known[own] != 0:
                matches[place] = known[own]
    return grid.memory[key]  # type: ignore[no-any-return]


def _meets_any(cell: Scalar, criterion: Scalar) -> Number:
    return number_by_cases(criterion, lambda case: _meets(cell, *_understood(case)))


def _entry(cell: Scalar, met: Number) -> Entry:
    if isinstance(cell, CellError) and isinstance(met, Term):
        return met, only_if(met, float("nan"))
    counts, value = entry_of(cell)
    return met * counts, only_if(met, value)


def _picked(values: Grid | None, tests: Sequence[Grid | Scalar]) -> Sample:
    """`tests` has ranges and criteria in turn. Without `values`, each match counts as 1."""
    grids = [each for each in tests[::2] if isinstance(each, Grid)]
    # Whole columns are read only as far as their sheets are used, so their heights may differ.
    if len({each.width for each in (*grids, values or grids[0])}) > 1:
        raise Failure
    found = [_matches(grid, criterion) for grid, criterion in zip(grids, tests[1::2], strict=True)]  # type: ignore[arg-type]
    matches, *others = sorted(found, key=len)
    for other in others:
        matches = {place: met * other[place] for place, met in matches.items() if place in other}
    if values is None:
        return Sample((met, met) for met in matches.values())
    return Sample(
        _entry(values.cells[place], met) for place, met in matches.items() if place < len(values.cells)
    )


class _WithCriteria(Function):
    """Its arguments are ranges and criteria in turn, after any range of values."""

    def __init__(self, summary: Callable[[Sample], Number], *, has_values: bool) -> None:
        def work(*arguments: Grid) -> Number:
            if has_values:
                return summary(_picked(arguments[0], arguments[1:]))
            return summary(_picked(None, arguments))

        super().__init__(work, makes_arrays=True)
        self._has_values = has_values
        self.counts = range(2 + has_values, 256, 2)

    def _kind(self, place: int) -> str | type:
        return "scalar" if place >= self._has_values and (place - self._has_values) % 2 else Grid

    def __call__(self, context: Context, given: Sequence[Value]) -> Value:
        ranges = [each for place, each in enumerate(given) if self._kind(place) is Grid]
        if len({each.shape for each in ranges if isinstance(each, Area)}) > 1:
            return CellError.VALUE
        return super().__call__(context, given)


FUNCTIONS["COUNTIF"] = FUNCTIONS["COUNTIFS"] = _WithCriteria(
    lambda sample: total(met for met, _ in sample.entries), has_values=False
)
FUNCTIONS["SUMIFS"] = _WithCriteria(lambda sample: sample.sum, has_values=True)
FUNCTIONS["AVERAGEIFS"] = _WithCriteria(lambda sample: sample.mean, has_values=True)
FUNCTIONS["MINIFS"] = _WithCriteria(lambda sample: sample.least, has_values=True)
FUNCTIONS["MAXIFS"] = _WithCriteria(lambda sample: sample.greatest, has_values=True)


def _register_single(name: str) -> None:
    @function(name)
    def with_one(context: Context, tested: Value, criterion: Scalar, values: Value = None) -> Value:
        if isinstance(values, Area) and isinstance(tested, Area):  # It takes the shape of the tested range.
            height, width = tested.shape
            values = values._replace(bottom=values.top + height - 1, right=values.left + width - 1)
        assert not isinstance(values, Choice)
        return FUNCTIONS[name + "S"](context, [tested if values is None else values, tested, criterion])


_register_single("SUMIF")
_register_single("AVERAGEIF")
