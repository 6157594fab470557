"""Looking values up."""

import math
from collections.abc import Sequence

from gadesk.formulas.excel.calling import (
    function,
    truncated,
)
from gadesk.formulas.excel.library.arithmetic import equal, less
from gadesk.formulas.excel.library.criteria import wildcards
from gadesk.formulas.excel.library.logic import compared, kind_of
from gadesk.formulas.excel.values import (
    Either,
    Failure,
    Found,
    Grid,
    Scalar,
    Value,
    number_by_cases,
    select,
)
from gadesk.formulas.terms import Number, Term, listed, pick, rank, unless_undefined, where
from gadesk.readers.workbooks.values import CellError

_EXACT, _WILD, _BELOW, _ABOVE, _NEAREST_BELOW, _NEAREST_ABOVE = range(6)
"""The third and fourth expect cells that rise or fall, as the older functions do."""


def _holds(sign: str, cell: Scalar, wanted: Scalar) -> Number:
    """Only cells of the wanted kind take part."""

    def of_case(case: Scalar) -> Number:
        if case is None or isinstance(case, CellError) or kind_of(case) != kind_of(wanted):
            return 0.0
        return compared(sign, case, wanted)

    return unless_undefined(number_by_cases(cell, of_case), 0.0)


def _key(value: Scalar) -> tuple[type, Scalar]:
    return type(value), value.lower() if isinstance(value, str) else float(f"{value:.15g}") if isinstance(
        value, float
    ) else value


def _first_places(grid: Grid) -> dict[tuple[type, Scalar], int]:
    if _first_places not in grid.memory:
        grid.memory[_first_places] = {
            _key(cell): place for place, cell in reversed(list(enumerate(grid.cells, 1)))
        }
    return grid.memory[_first_places]  # type: ignore[no-any-return]


def _among_fixed(wanted: Term, grid: Grid, mode: int) -> Number | None:
    """A binary search for a live number, unless the cells are not in the order that the mode expects."""
    key = (_among_fixed, mode)
    if key not in grid.memory:
        pairs = [(cell, place) for place, cell in enumerate(grid.cells, 1) if isinstance(cell, float)]
        if mode == _BELOW and pairs != sorted(pairs):
            return None
        if mode != _BELOW:
            pairs = sorted(pairs, key=lambda pair: (pair[0], -pair[1]))
        values = [value for value, _ in pairs]
        places = [0.0, *(float(place) for _, place in pairs)]
        grid.memory[key] = listed(values), listed([0.0, *values]), listed(places)
    limits, values_at, places_at = grid.memory[key]
    count = rank(wanted, limits)
    found = pick(count, places_at)
    return found * equal(pick(count, values_at), wanted) if mode in (_EXACT, _WILD) else found


def _position(wanted: Scalar, grid: Grid, mode: int) -> Number:
    """From 1, or 0 if there is none."""
    if isinstance(wanted, Either):
        return number_by_cases(wanted, lambda case: _position(case, grid, mode))
    if isinstance(wanted, CellError):
        raise Failure(wanted)
    if wanted is None:
        return 0.0
    if mode == _WILD and isinstance(wanted, str) and set(wanted) & set("*?~"):
        pattern = wildcards(wanted)
        tests = [
            number_by_cases(cell, lambda case: float(isinstance(case, str) and bool(pattern.fullmatch(case))))
            for cell in grid.cells
        ]
        return _first(tests)
    if not grid.is_live and isinstance(wanted, Term) and mode not in (_ABOVE, _NEAREST_ABOVE):
        found = _among_fixed(wanted, grid, mode)
        if found is not None:
            return found
    errors = wanted * 0.0 if isinstance(wanted, Term) else 0.0
    if mode in (_EXACT, _WILD):
        if not grid.is_live:
            return float(_first_places(grid).get(_key(wanted), 0))
        return _first([_holds("=", cell, wanted) for cell in grid.cells]) + errors
    sign = "<=" if mode in (_BELOW, _NEAREST_BELOW) else ">="
    if mode in (_BELOW, _ABOVE):
        return _bisected(wanted, grid, sign) + errors
    return _nearest(wanted, grid.cells, sign) + errors


def _first(tests: Sequence[Number]) -> Number:
    position: Number = 0.0
    for place in reversed(range(len(tests))):
        position = where(tests[place], place + 1.0, position)
    return position


def _may_be(kind: int, cell: Scalar) -> bool:
    return isinstance(cell, Either) or not (
        cell is None or isinstance(cell, CellError) or kind_of(cell) != kind
    )


def _bisected(wanted: Scalar, grid: Grid, sign: str) -> Number:
    """Excel halves the range even if it is not in order."""
    cells, kind = grid.cells, kind_of(wanted)
    if (_bisected, kind) not in grid.memory:
        grid.memory[_bisected, kind] = [place for place, cell in enumerate(cells) if _may_be(kind, cell)]
    places: list[int] = grid.memory[_bisected, kind]

    def search(low: int, high: int) -> Number:
        if low > high:
            return places[high] + 1.0 if high >= 0 else 0.0
        middle = (low + high) // 2
        test = _holds(sign, cells[places[middle]], wanted)
        if isinstance(test, Term):
            return where(test, search(middle + 1, high), search(low, middle - 1))
        return search(middle + 1, high) if test else search(low, middle - 1)

    return search(0, len(places) - 1)


def _nearest(wanted: Scalar, cells: Sequence[Scalar], sign: str) -> Number:
    position: Number = 0.0
    best: Scalar = wanted
    for place, cell in enumerate(cells, 1):
        fits = _holds(sign, cell, wanted)
        if fits != 0:
            is_nearer = unless_undefined(compared(">" if sign == "<=" else "<", cell, best), 0.0)
            takes = fits * less(0.0, equal(position, 0.0) + is_nearer)
            position, best = where(takes, float(place), position), select(takes, [best, cell])
    return position


def _found(position: Number, values: Grid, otherwise: Scalar = CellError.MISSING) -> Scalar:
    if not isinstance(position, Term):
        return select(position - 1, values.cells) if position else otherwise
    key = (_found, type(otherwise), otherwise)
    if key not in values.memory:
        values.memory[key] = Grid(1, 1 + len(values.cells), [otherwise, *values.cells])
    extended = values.memory[key]
    assert isinstance(extended, Grid)
    return extended.options.at(position)


def _as_position(position: Number) -> Scalar:
    if not isinstance(position, Term):
        return position or CellError.MISSING
    missed = equal(position, 0.0)
    result = where(missed, math.nan, position)
    assert isinstance(result, Term)
    return Found(result, missed)


def _check_line(grid: Grid, error: CellError) -> None:
    if min(grid.height, grid.width) > 1:
        raise Failure(error)


@function("MATCH")
def match(wanted: Scalar, cells: Grid, order: int = 1) -> Scalar:
    _check_line(cells, CellError.MISSING)
    return _as_position(_position(wanted, cells, _BELOW if order > 0 else _ABOVE if order else _WILD))


def _in_lines(wanted: Scalar, lines: Sequence[Grid], number: Number, is_sorted: bool) -> Scalar:
    position = _position(wanted, lines[0], _BELOW if is_sorted else _WILD)
    place = truncated(number) - 1.0
    if isinstance(place, Term):
        return select(place, [_found(position, line) for line in lines])
    if not 0 <= place < len(lines):
        raise Failure(CellError.VALUE if place < 0 else CellError.REFERENCE)
    return _found(position, lines[int(place)])


@function("VLOOKUP")
def down(wanted: Scalar, table: Grid, column: Number, is_sorted: bool = True) -> Scalar:
    return _in_lines(wanted, table.columns, column, is_sorted)


@function("HLOOKUP")
def across(wanted: Scalar, table: Grid, row: Number, is_sorted: bool = True) -> Scalar:
    return _in_lines(wanted, table.rows, row, is_sorted)


@function("LOOKUP")
def lookup(wanted: Scalar, table: Grid, results: Grid | None = None) -> Scalar:
    lines = table.rows if table.width > table.height else table.columns
    return _found(_position(wanted, lines[0], _BELOW), results or lines[-1])


def _modern_position(wanted: Scalar, cells: Grid, mode: int | None, direction: int | None) -> Number:
    _check_line(cells, CellError.VALUE)
    modes = {None: _EXACT, 0: _EXACT, -1: _NEAREST_BELOW, 1: _NEAREST_ABOVE, 2: _WILD}
    if mode not in modes:
        raise Failure
    if direction != -1:
        return _position(wanted, cells, modes[mode])
    position = _position(wanted, Grid(1, len(cells.cells), cells.cells[::-1]), modes[mode])
    return less(0.0, position) * (len(cells.cells) + 1.0 - position)


@function("XMATCH")
def modern_match(
    wanted: Scalar, cells: Grid, mode: int | None = None, direction: int | None = None
) -> Scalar:
    return _as_position(_modern_position(wanted, cells, mode, direction))


@function("XLOOKUP")
def modern_lookup(
    wanted: Scalar,
    cells: Grid,
    results: Grid,
    otherwise: Grid | None = None,
    mode: int | None = None,
    direction: int | None = None,
) -> Value:
    position = _modern_position(wanted, cells, mode, direction)
    lines = results.columns if cells.width == 1 else results.rows
    if len(lines[0].cells) != len(cells.cells):
        raise Failure
    found = [_found(position, line, otherwise.cells[0] if otherwise else CellError.MISSING) for line in lines]
    if len(found) == 1:
        return found[0]
    return Grid(1, len(found), found) if cells.width == 1 else Grid(len(found), 1, found)
