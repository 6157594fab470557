"""Looking values up, and functions that give references."""

import math
from collections.abc import Sequence

from gadesk.formulas.excel.calling import (
    FUNCTIONS,
    Context,
    Function,
    function,
    merged,
    truncated,
    whole_cases,
)
from gadesk.formulas.excel.library.arithmetic import at_most, equal, less
from gadesk.formulas.excel.library.criteria import wildcards
from gadesk.formulas.excel.library.logic import compared, kind_of
from gadesk.formulas.excel.parser import INTERSECTION, RANGE, UNION
from gadesk.formulas.excel.references import around, overlap
from gadesk.formulas.excel.values import (
    Areas,
    Either,
    Failure,
    Found,
    Grid,
    Scalar,
    Unsupported,
    Value,
    as_number,
    number_by_cases,
    select,
)
from gadesk.formulas.terms import Number, Term, listed, pick, rank, unless_undefined, where
from gadesk.readers.workbooks.addresses import LAST_COLUMN, LAST_ROW, Area
from gadesk.readers.workbooks.values import CellError

INDEX_AS_REFERENCE = "INDEX:"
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
    search = _bisected if mode in (_BELOW, _ABOVE) else _nearest
    return search(wanted, grid.cells, sign) + errors


def _first(tests: Sequence[Number]) -> Number:
    position: Number = 0.0
    for place in reversed(range(len(tests))):
        position = where(tests[place], place + 1.0, position)
    return position


def _bisected(wanted: Scalar, cells: Sequence[Scalar], sign: str) -> Number:
    """Excel halves the range even if it is not in order."""
    places = [
        place
        for place, cell in enumerate(cells)
        if isinstance(cell, Either)
        or not (cell is None or isinstance(cell, CellError) or kind_of(cell) != kind_of(wanted))
    ]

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


def _shape_of(context: Context, cells: Value) -> tuple[int, int]:
    if isinstance(cells, CellError):
        raise Failure(cells)
    if isinstance(cells, Areas):
        raise Unsupported("it gives several ranges where gadesk supports only one")
    if isinstance(cells, Area):
        return cells.shape
    grid = context.grid(cells)
    return grid.height, grid.width


@function(INDEX_AS_REFERENCE)
def part_of(context: Context, cells: Value, row: int, column: int | None = None) -> Value:
    """0 stands for all rows, or all columns."""
    height, width = _shape_of(context, cells)
    if column is None:
        row, column = (0, row) if height == 1 else (row, 0)
    if not (0 <= row <= height and 0 <= column <= width):
        raise Failure(CellError.VALUE if min(row, column) < 0 else CellError.REFERENCE)
    if isinstance(cells, Area):
        top, bottom = (cells.top + row - 1,) * 2 if row else (cells.top, cells.bottom)
        left, right = (cells.left + column - 1,) * 2 if column else (cells.left, cells.right)
        return Area(cells.sheet, top, left, bottom, right)
    grid = context.grid(cells)
    grid = grid.row(row - 1) if row else grid
    return grid.column(column - 1) if column else grid


@function("INDEX")
def index(context: Context, cells: Value, row: Number, column: Number | None = None) -> Value:
    if column is None:
        row, column = (0.0, row) if _shape_of(context, cells)[0] == 1 else (row, 0.0)
    # A fixed row or column is cut out first, so that the other cells are never worked out.
    fixed = [0.0 if isinstance(each, Term) else each for each in (row, column)]
    part = FUNCTIONS[INDEX_AS_REFERENCE](context, [cells, *fixed])
    if isinstance(part, CellError) or not (isinstance(row, Term) or isinstance(column, Term)):
        return part
    grid = context.grid(part)
    if isinstance(row, Term) and isinstance(column, Term):
        if index not in grid.memory:
            starts = listed(map(float, range(0, len(grid.cells), grid.width)))
            grid.memory[index] = starts, listed(map(float, range(grid.width)))
        starts, steps = grid.memory[index]
        return _at(grid, pick(row - 1.0, starts) + pick(column - 1.0, steps))
    if isinstance(row, Term):
        found = [_at(line, row - 1.0) for line in grid.columns]
        return found[0] if len(found) == 1 else Grid(1, len(found), found)
    found = [_at(line, column - 1.0) for line in grid.rows]
    return found[0] if len(found) == 1 else Grid(len(found), 1, found)


def _at(grid: Grid, place: Number) -> Scalar:
    return grid.options.at(place) if isinstance(place, Term) else select(place, grid.cells)


@function("OFFSET")
def offset(
    context: Context,
    start: Value,
    rows: Number,
    columns: Number,
    height: Number | None = None,
    width: Number | None = None,
) -> Value:
    if not isinstance(start, Area):
        raise Failure(start if isinstance(start, CellError) else CellError.VALUE)
    own = map(float, start.shape)
    sizes = [size if given is None else given for given, size in zip((height, width), own, strict=True)]
    return _moved(context, start, [rows, columns, *sizes], 1)


def _moved(context: Context, start: Area, numbers: list[Number], cases_so_far: int) -> Value:
    for place, number in enumerate(numbers):
        if isinstance(number, Term):
            # Past the used part of the sheet all is blank, so one step beyond it stands for any.
            first = start.left if place % 2 else start.top
            beyond = max(context.extent(start.sheet)[place % 2] + 1, 1)
            low, high = context.span(number)
            least, most = (1 - first, max(beyond - first, 0)) if place < 2 else (1, beyond)
            if high > most:
                number = where(at_most(number, float(most)), number, float(most))
                assert isinstance(number, Term)
            cases = whole_cases(number, (min(max(low, least), most), min(high, most)))
            count = cases_so_far * len(cases.cases)
            if count > 250_000:
                raise Unsupported(
                    "its OFFSET can reach too many ranges; give the cells to change closer bounds"
                )
            tried = (
                [*numbers[:place], as_number(context.grid(each).cells[0]), *numbers[place + 1 :]]
                for each in cases.cases
            )
            return merged(cases.place, [_moved(context, start, each, count) for each in tried])
    rows, columns, height, width = (int(each) for each in numbers if not isinstance(each, Term))
    top, bottom = sorted((start.top + rows, start.top + rows + height - (1 if height > 0 else -1)))
    left, right = sorted((start.left + columns, start.left + columns + width - (1 if width > 0 else -1)))
    fits = height and width and min(top, left) >= 1 and bottom <= LAST_ROW and right <= LAST_COLUMN
    return Area(start.sheet, top, left, bottom, right) if fits else CellError.REFERENCE


@function("INDIRECT")
def indirect(context: Context, text: str, is_a1: bool = True) -> Value:
    if not is_a1:
        raise Unsupported("its INDIRECT takes a reference in the style R1C1, which gadesk does not support")
    return context.reference(text)


def _area(value: Value) -> Area:
    if not isinstance(value, Area):
        raise Failure(value if isinstance(value, CellError) else CellError.VALUE)
    return value


@function(RANGE, makes_arrays=False)
def from_to(one: Value, other: Value) -> Value:
    return around(_area(one), _area(other))


def _shared_cells(one: Value, other: Value) -> Value:
    return overlap(_area(one), _area(other)) or CellError.NULL


FUNCTIONS[INTERSECTION] = Function(_shared_cells, makes_arrays=False)


@function(UNION)
def union(*parts: Value) -> Value:
    return Areas(
        tuple(area for part in parts for area in (part.areas if isinstance(part, Areas) else [_area(part)]))
    )


@function("ANCHORARRAY")
def spilled(context: Context, cell: Value) -> Value:
    formula = context.book.formula(_area(cell).corner)
    return formula.array if formula and formula.array else CellError.REFERENCE


@function("ROWS")
def rows(context: Context, cells: Value) -> Number:
    return float(_shape_of(context, cells)[0])


@function("COLUMNS")
def columns(context: Context, cells: Value) -> Number:
    return float(_shape_of(context, cells)[1])


def _own_cells(context: Context) -> Area:
    formula = context.book.formula(context.site.address)
    return formula.array if formula and formula.array else Area.at(context.site.address)


@function("ROW")
def row_numbers(context: Context, cells: Value = None) -> Value:
    area = _own_cells(context) if cells is None else _area(cells)
    numbers = list(map(float, range(area.top, area.bottom + 1 if context.in_array else area.top + 1)))
    return Grid(len(numbers), 1, numbers)


@function("COLUMN")
def column_numbers(context: Context, cells: Value = None) -> Value:
    area = _own_cells(context) if cells is None else _area(cells)
    numbers = list(map(float, range(area.left, area.right + 1 if context.in_array else area.left + 1)))
    return Grid(1, len(numbers), numbers)
