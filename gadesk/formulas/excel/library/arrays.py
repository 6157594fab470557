"""Matrices, and functions that make arrays."""

from operator import mul

from gadesk.formulas.excel.calling import check_size, function
from gadesk.formulas.excel.library.arithmetic import absolute, less
from gadesk.formulas.excel.values import (
    Either,
    Failure,
    Grid,
    Scalar,
    Unsupported,
    as_number,
    as_truth,
    finished,
    number_by_cases,
)
from gadesk.formulas.terms import Number, Term, divide, total, where
from gadesk.readers.workbooks.values import CellError


def _strictly_a_number(cell: Scalar) -> Number:
    if isinstance(cell, Either):
        return number_by_cases(cell, _strictly_a_number)
    if cell is None or isinstance(cell, str | bool):
        raise Failure
    return as_number(cell)


def _matrix(lines: list[Grid]) -> list[list[Number]]:
    return [list(map(_strictly_a_number, line.cells)) for line in lines]


@function("TRANSPOSE")
def transpose(cells: Grid) -> Grid:
    flipped = [0.0 if cell is None else cell for column in cells.columns for cell in column.cells]
    return Grid(cells.width, cells.height, flipped)


@function("MMULT")
def matrix_product(left: Grid, right: Grid) -> Grid:
    if left.width != right.height:
        raise Failure
    check_size(left.height * left.width * right.width)
    columns = _matrix(right.columns)
    products = [finished(total(map(mul, row, column))) for row in _matrix(left.rows) for column in columns]
    return Grid(left.height, right.width, products)


def _eliminated(matrix: Grid) -> tuple[Number, list[list[Number]]]:
    """The determinant and the inverse, by Gauss and Jordan's method with the largest pivots."""
    size = matrix.height
    if size != matrix.width:
        raise Failure
    check_size(4 * size * size * size)
    rows = [
        [*row, *(float(place == own) for place in range(size))]
        for own, row in enumerate(_matrix(matrix.rows))
    ]
    determinant: Number = 1.0
    for step in range(size):
        for other in range(step + 1, size):
            swaps = less(absolute(rows[step][step]), absolute(rows[other][step]))
            pairs = list(zip(rows[step], rows[other], strict=True))
            rows[step] = [where(swaps, lower, upper) for upper, lower in pairs]
            rows[other] = [where(swaps, upper, lower) for upper, lower in pairs]
            determinant = determinant * (1.0 - swaps * 2.0)
        pivot = rows[step][step]
        determinant = where(less(0.0, absolute(determinant)), determinant * pivot, 0.0)
        rows[step] = [divide(cell, pivot) for cell in rows[step]]
        for other in range(size):
            if other != step:
                factor = rows[other][step]
                rows[other] = [
                    cell - factor * above for cell, above in zip(rows[other], rows[step], strict=True)
                ]
    return determinant, [row[size:] for row in rows]


@function("MDETERM")
def determinant(matrix: Grid) -> Number:
    return _eliminated(matrix)[0]


@function("MINVERSE")
def inverse(matrix: Grid) -> Grid:
    return Grid(
        matrix.height, matrix.width, [finished(cell) for row in _eliminated(matrix)[1] for cell in row]
    )


@function("SEQUENCE")
def sequence(
    rows: int | None = None,
    columns: int | None = None,
    first: Number | None = None,
    step: Number | None = None,
) -> Grid:
    height, width = (1 if count is None else count for count in (rows, columns))
    if min(height, width) < 1:
        raise Failure
    check_size(height * width)
    start, stride = (1.0 if number is None else number for number in (first, step))
    return Grid(height, width, [start + stride * float(place) for place in range(height * width)])


@function("FILTER")
def filtered(cells: Grid, keep: Grid, otherwise: Scalar = CellError.VALUE) -> Grid:
    by_rows = keep.width == 1 and keep.height == cells.height
    if not by_rows and (keep.height, keep.width) != (1, cells.width):
        raise Failure
    truths = list(map(as_truth, keep.cells))
    if any(isinstance(truth, Term) for truth in truths):
        raise Unsupported(
            "its FILTER keeps rows by a test that depends on the cells to change; use SUMIFS or IF"
        )
    lines = [
        line for line, truth in zip(cells.rows if by_rows else cells.columns, truths, strict=True) if truth
    ]
    if not lines:
        return Grid(1, 1, [otherwise])
    kept = Grid(len(lines), len(lines[0].cells), [cell for line in lines for cell in line.cells])
    return kept if by_rows else transpose(kept)
