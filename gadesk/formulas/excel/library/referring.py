"""INDEX, OFFSET and the other functions that give references or tell about them."""

from gadesk.formulas.excel.calling import (
    FUNCTIONS,
    Context,
    Function,
    function,
    merged,
    whole_cases,
)
from gadesk.formulas.excel.library.arithmetic import at_most
from gadesk.formulas.excel.parser import INTERSECTION, RANGE, UNION
from gadesk.formulas.excel.references import around, overlap
from gadesk.formulas.excel.values import (
    Areas,
    Failure,
    Grid,
    Scalar,
    Unsupported,
    Value,
    as_number,
    select,
)
from gadesk.formulas.terms import Number, Term, listed, pick, where
from gadesk.readers.workbooks.addresses import LAST_COLUMN, LAST_ROW, Area
from gadesk.readers.workbooks.values import CellError

INDEX_AS_REFERENCE = "INDEX:"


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
