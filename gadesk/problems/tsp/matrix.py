"""A table of the distances from each place to each other, in which roads may be missing."""

from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Array, Data, Floats
from gadesk.core.errors import AmbiguityError, InputError, Reading, excerpt
from gadesk.core.text import counted, number
from gadesk.problems.parts.reading import noted, table_notes
from gadesk.problems.parts.tabular import missed
from gadesk.problems.tsp.distances import EXPLICIT
from gadesk.problems.tsp.square import find_square
from gadesk.problems.tsp.tsplib import LARGEST_NUMBER

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

NO_ROAD = ["inf", "+inf", "infinity", "∞", "x", "×", "m", "no", "none", "no road"]


def _distances(column: "Column", first_row: int, diagonal: int) -> Floats:
    """Infinite where a cell says that there is no road, and NaN where it is empty."""
    closed = column.cells.is_among(NO_ROAD)
    wrong = (np.isnan(column.parsed) & ~column.missing & ~closed) | (np.abs(column.parsed) > LARGEST_NUMBER)
    wrong[:first_row] = False
    if 0 <= diagonal < len(wrong) - first_row:
        wrong[first_row + diagonal] = False
    if wrong.any():
        row = int(wrong.argmax())
        wanted = f"a distance up to {LARGEST_NUMBER:g}, or inf for no road"
        raise column.fault(row, f"must be {wanted}, not {excerpt(column.cells[row])}")
    return np.where(closed, np.inf, column.parsed)[first_row:]


def _ask(doubt: str, place: str, setting: str, readings: dict[str, str]) -> AmbiguityError:
    choices = [Reading(text, {"kind": "tsp", setting: value}) for value, text in readings.items()]
    return AmbiguityError(doubt, place, choices)


def settle_roads(
    matrix: Floats, labels: Array, zeros: str, blanks: str, place: str, *, doubts_zeros: bool = True
) -> tuple[Data, list[str]]:
    """The roads of a matrix once it is known what its zeros and empty cells mean, and sentences on that."""
    matrix = matrix.copy()
    notes: list[str] = []
    np.fill_diagonal(matrix, np.nan)
    above = np.triu(np.ones(matrix.shape, bool), 1)
    given = np.nan_to_num(matrix) != 0
    # The rows of a triangle may be in another order than its columns.
    is_stepped = len(np.unique(given.sum(axis=1))) == len(matrix) and not (given & given.T).any()
    for half in (above, above.T, *([given.T] if is_stepped else [])):
        if blanks != "no_road" and not np.nan_to_num(matrix[half]).any() and not notes:
            matrix[half] = matrix.T[half]
            notes = ["One half of the matrix is empty, so each distance holds in both directions."]

    def first_pair(cells: Array) -> str:
        origin, destination = np.argwhere(cells)[0]
        return f"from {excerpt(str(labels[origin]))} to {excerpt(str(labels[destination]))}"

    one_sided = np.isnan(matrix) & ~np.isnan(matrix.T)
    if one_sided.any() and blanks == "auto":
        doubt = f"there is no distance {first_pair(one_sided)}, but there is one for the way back"
        readings = {"same_both_ways": "with the same distance both ways", "no_road": "with one-way roads"}
        raise _ask(doubt, place, "blanks", readings)
    if one_sided.any() and blanks == "same_both_ways":
        matrix = np.where(one_sided, matrix.T, matrix)
        notes.append("A distance that is given in one direction holds in both.")
    matrix[np.isnan(matrix)] = np.inf
    np.fill_diagonal(matrix, 0)

    at_zero = (matrix == 0) & (above | above.T)
    negative = matrix < 0
    if negative.any() and zeros == "auto":
        what = "a negative number or 0" if at_zero.any() else "a negative number"
        readings = {
            "no_road": f"with {what} meaning that there is no road",
            "distance": f"with {what} as a real distance",
        }
        doubt = f"the distance {first_pair(negative)} is {number(matrix[negative][0])}"
        raise _ask(doubt, place, "zeros", readings)
    if negative.any() and zeros == "no_road":
        matrix[negative] = np.inf
    if negative.any():
        notes.append(f"A negative number {'means no road' if zeros == 'no_road' else 'is a real distance'}.")
    if at_zero.any() and zeros == "auto" and doubts_zeros:
        # Two stops at one address are equally far from all the others.
        twins = at_zero.argmax(axis=1)
        rows = at_zero.any(axis=1)
        if not np.array_equal(matrix[rows], matrix[twins[rows]]):
            readings = {
                "no_road": "with 0 meaning that there is no road",
                "distance": "with 0 as a real distance",
            }
            raise _ask(f"the distance {first_pair(at_zero)} is 0", place, "zeros", readings)
    if at_zero.any():
        matrix[at_zero] = np.inf if zeros == "no_road" else 0
        notes.append(f"A 0 between two places means {'no road' if zeros == 'no_road' else 'no distance'}.")

    closed = np.isinf(matrix)
    if not closed.any():
        return {"table": matrix}, notes
    pairs = int(closed.sum()) // 2 if np.array_equal(closed, closed.T) else int(closed.sum())
    notes.append(f"There is no road for {counted(pairs, 'pair')} of places, such as {first_pair(closed)}.")
    return {"table": np.where(closed, 0.0, matrix), "no_road": closed}, notes


def read_matrix(table: "Table", header: str, zeros: str, blanks: str) -> Data:
    square = find_square(table, header)
    if square is None or len(square.columns) < 2:
        cause = f"a matrix needs a column of distances for each of its {len(table):,} rows"
        raise InputError(cause, str(table.path))
    if square.doubt:
        raise InputError(square.doubt, str(table.path))
    columns, first_row = square.columns, square.first_row
    labels = square.names(table)
    matrix = np.full((len(labels), len(labels)), np.nan)
    top = len(square.before)
    for at, column in enumerate(columns):
        if column is not None:
            matrix[top : top + len(table) - first_row, at] = _distances(column, first_row, at - top)
    given = np.nan_to_num(matrix, posinf=0)
    is_triangle = not (np.triu(given, 1).any() and np.tril(given, -1).any())
    if is_triangle and not square.is_labelled and len(np.unique(given.diagonal())) > 1:
        cause = (
            "this triangle has distances on its diagonal, so one place has no row or column. "
            "Name the place of each row and each column, or add a diagonal of zeros"
        )
        raise InputError(cause, str(table.path))
    roads, notes = settle_roads(matrix, labels, zeros, blanks, str(table.path))
    notes = [*square.notes, *notes]
    if first_row:
        notes.insert(0, "The first row numbers the places.")
    used = np.arange(len(table)) >= first_row
    summary = f"Read as {len(labels):,} places to tour, with the distance from each row to each column."
    rows = table_notes(table, [], used, [*columns, square.labels])
    return {**named_places(labels), **roads, **missed(used[first_row:]), **noted([summary, *rows, *notes])}


def named_places(labels: Array) -> Data:
    """All that goes with a matrix of their distances."""
    numbers = np.arange(1, len(labels) + 1)
    return {
        "metric": np.array([EXPLICIT]),
        "positions": np.empty((0, 2)),
        "numbers": numbers,
        "names": labels,
    }
