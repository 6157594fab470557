"""A table of the distances from each place to each other, in which roads may be missing."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Data, Floats
from gadesk.core.errors import AmbiguityError, InputError, Reading, excerpt
from gadesk.core.text import counted
from gadesk.problems.parts.layouts import counts_up
from gadesk.problems.parts.reading import noted, table_notes
from gadesk.problems.parts.tabular import missed
from gadesk.problems.tsp.distances import EXPLICIT
from gadesk.problems.tsp.tsplib import LARGEST_NUMBER

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_NO_ROAD = ["inf", "+inf", "infinity", "∞", "x", "×", "m", "no", "none", "no road"]


class Square(NamedTuple):
    """Where in a table the distances are."""

    columns: list["Column"]
    first_row: int = 0
    """1 if the first row numbers the places, and was not taken for a header."""
    labels: "Column | None" = None
    is_labelled: bool = False
    """Whether the rows and the columns bear the same names, which shows that it is a matrix."""

    def names(self, table: "Table") -> Array:
        if self.labels is not None:
            return self.labels.texts()[self.first_row :]
        if self.first_row or table.has_header:
            return np.array([column.cells[0] if self.first_row else column.name for column in self.columns])
        return np.arange(1, len(table) + 1).astype(str)

    def has_empty_diagonal(self) -> bool:
        cells = [column.parsed[self.first_row + index] for index, column in enumerate(self.columns)]
        return not np.nan_to_num(cells).any()


def _labels(column: "Column") -> list[str]:
    return [" ".join(label.split()).casefold() for label in column.texts().tolist()]


def shares_names(table: "Table") -> bool:
    """Whether most rows bear the name of a column, as in a matrix, even one that lacks a row or a column."""
    if not (table.has_header and 3 <= len(table) <= 2 * len(table.columns)):
        return False
    names = {column.name.casefold() for column in table.columns[1:]}
    return 2 * len(names.intersection(_labels(table.columns[0]))) > len(table)


def find_square(table: "Table", header: str = "auto") -> Square | None:
    first, *others = table.columns
    if len(table) > len(table.columns) + 1:
        return None
    headed = {column.name.casefold(): column for column in table.columns}
    worded = [column for column in others if column.kind == "text"]
    for naming in [first, *worded] if table.has_header else []:
        labels = _labels(naming)
        if len(set(labels)) == len(labels) and headed.keys() - {naming.name.casefold()} >= set(labels):
            # The columns may be in another order than the rows.
            return Square([headed[label] for label in labels], 0, naming, True)
    extra = len(table.columns) - len(table)
    if not table.has_header and header != "no":
        top = np.array([column.parsed[0] for column in table.columns])
        numbers = top[~np.isnan(top)]
        # A corner of 0 belongs to the matrix itself, unless the rest of its row only counts.
        if extra == 0 and len(numbers) == len(top) and len(top) > 3 and counts_up(top[1:]):
            numbers = top[1:]
        if extra == 0 and len(numbers) > 1 and np.array_equal(numbers, first.parsed[1:]):
            return Square(others, 1, first, True)
        if extra == -1 and counts_up(top):
            return Square(list(table.columns), 1)
    if extra == 1:
        return Square(others, 0, first)
    return Square(list(table.columns)) if extra == 0 and not shares_names(table) else None


def _distances(column: "Column", first_row: int, diagonal: int) -> Floats:
    """Infinite where a cell says that there is no road, and NaN where it is empty."""
    closed = column.cells.str.to_lowercase().is_in(_NO_ROAD).fill_null(False).to_numpy()
    wrong = (np.isnan(column.parsed) & ~column.missing & ~closed) | (np.abs(column.parsed) > LARGEST_NUMBER)
    wrong[:first_row] = wrong[first_row + diagonal] = False
    if wrong.any():
        row = int(wrong.argmax())
        wanted = f"a distance up to {LARGEST_NUMBER:g}, or inf for no road"
        raise column.fault(row, f"must be {wanted}, not {excerpt(column.cells[row])}")
    return np.where(closed, np.inf, column.parsed)[first_row:]


def _ask(doubt: str, place: str, setting: str, readings: dict[str, str]) -> AmbiguityError:
    choices = [Reading(text, {"kind": "tsp", setting: value}) for value, text in readings.items()]
    return AmbiguityError(doubt, place, choices)


def settle_roads(
    matrix: Floats, labels: Array, zeros: str, blanks: str, place: str
) -> tuple[Data, list[str]]:
    """The roads of a matrix once it is known what its zeros and empty cells mean, and sentences on that."""
    matrix = matrix.copy()
    notes: list[str] = []
    np.fill_diagonal(matrix, np.nan)
    above = np.triu(np.ones(matrix.shape, bool), 1)
    for half in (above, above.T):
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
    if at_zero.any() and zeros == "auto":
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
    columns, first_row = square.columns, square.first_row
    labels = square.names(table)
    matrix = np.stack([_distances(column, first_row, at) for at, column in enumerate(columns)], axis=1)
    roads, notes = settle_roads(matrix, labels, zeros, blanks, str(table.path))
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
