"""Places to visit, out of a table of coordinates or of distances."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Array, Data
from gadesk.core.errors import InputError
from gadesk.problems.parts.tabular import missed, names_of
from gadesk.problems.tsp.distances import EXPLICIT, GREAT_CIRCLE, UNROUNDED
from gadesk.problems.tsp.tsplib import LARGEST_NUMBER, MOST_CITIES

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_MOST_DEGREES = {"x": 360, "y": 90}
_PATTERNS = {
    "earth": (r"(longitude|long?|lng)\b", r"(latitude|lat)\b"),
    "flat": (r"(x|east(ing)?)\b", r"(y|north(ing)?)\b"),
}


def _named(table: "Table", pattern: str) -> "Column | None":
    return next(
        (each for each in table.columns if re.match(pattern, each.name.replace("_", " "), re.I)), None
    )


def _square(table: "Table") -> list["Column"]:
    """The columns of a matrix, which may have names before them."""
    return list(table.columns[-len(table) :]) if len(table.columns) - len(table) in (0, 1) else []


def guess_places(table: "Table") -> dict[str, str] | None:
    has_names = any(column.kind == "text" for column in table.columns)
    for distances, patterns in _PATTERNS.items():
        x, y = (_named(table, pattern) for pattern in patterns)
        if x and y and (distances == "earth" or has_names):  # Bare x and y are more likely a curve.
            return {"distances": distances, "x": x.name, "y": y.name}
    matrix = _square(table)
    if matrix and {column.name for column in matrix} == set(table.columns[0].texts().tolist()):
        return {"distances": "matrix"}
    if len(matrix) > 2 and not any(
        np.nan_to_num(column.parsed[index]) for index, column in enumerate(matrix)
    ):
        return {"distances": "matrix"}
    return None


def read_places(table: "Table", distances: str, x: str, y: str, names: str) -> Data:
    if distances == "auto" and x:
        distances = "earth" if re.match(_PATTERNS["earth"][0], x.replace("_", " "), re.I) else "flat"
    elif distances == "auto":
        guess = guess_places(table)
        distances = guess["distances"] if guess else "flat"
    if distances == "matrix":
        return _matrix(table, names)
    numeric = [column for column in table.columns if column.kind != "text"]
    # Without names to go by, two columns of numbers are x and y, or latitude and longitude.
    unnamed: Sequence[Column | None] = [None, None]
    if len(numeric) == 2:
        unnamed = numeric[::-1] if distances == "earth" else numeric
    columns = []
    for setting, chosen, pattern, fallback in zip("xy", (x, y), _PATTERNS[distances], unnamed, strict=True):
        column = table.column(chosen, f"problem.{setting}") if chosen else _named(table, pattern) or fallback
        if column is None or column in columns:
            raise InputError(
                "must name a column of the table, and not the other coordinate's", f"problem.{setting}"
            )
        limit = LARGEST_NUMBER if distances == "flat" else _MOST_DEGREES[setting]
        column.require_within(-limit, limit)
        columns.append(column)
    complete = table.complete(columns, 2)
    if complete.sum() > MOST_CITIES:
        raise InputError(f"has more than the limit of {MOST_CITIES:,} places", str(table.path))
    if distances == "earth":
        columns.reverse()
    points = np.stack([column.numbers()[complete] for column in columns], axis=1)
    metric = GREAT_CIRCLE if distances == "earth" else UNROUNDED
    return _as_data(metric, points, points, complete, names_of(table, names))


def _matrix(table: "Table", names: str) -> Data:
    columns = _square(table)
    if len(columns) < 2:
        cause = f"a matrix needs a column of distances for each of its {len(table):,} rows"
        raise InputError(cause, str(table.path))
    labels = np.array([column.name for column in columns]) if table.has_header else names_of(table, names)
    if len(table.columns) > len(columns):
        headed = {column.name: column for column in columns}
        labels = table.columns[0].texts()
        if headed.keys() == set(labels.tolist()):  # The columns may be in another order than the rows.
            columns = [headed[label] for label in labels.tolist()]
    matrix = np.stack([column.numbers() for column in columns], axis=1)
    for half in (np.triu_indices(len(matrix), 1), np.tril_indices(len(matrix), -1)):
        if not np.nan_to_num(matrix[half]).any():  # Nothing but zeros stands for an empty half.
            matrix[half] = np.nan
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)  # People often fill in only one half.
    np.fill_diagonal(matrix, 0)
    unusable = np.argwhere(~(np.abs(matrix) <= LARGEST_NUMBER))
    if len(unusable):
        row, column = unusable[0].tolist()
        raise columns[column].fault(
            row, f"the distance is missing in both directions, or beyond {LARGEST_NUMBER:g}"
        )
    return _as_data(EXPLICIT, matrix, np.empty((0, 2)), np.ones(len(matrix), bool), labels)


def _as_data(metric: int, table: Array, positions: Array, complete: Array, names: Array) -> Data:
    roads = {"metric": np.array([metric]), "table": np.ascontiguousarray(table), "positions": positions}
    return {**roads, "numbers": np.flatnonzero(complete) + 1, "names": names[complete], **missed(complete)}
