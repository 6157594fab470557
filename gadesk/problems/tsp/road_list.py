"""A table with a road a row: where it is from, where it leads, and how long it is."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import counted
from gadesk.problems.parts.reading import column_called, groups_of, noted, table_notes
from gadesk.problems.parts.tabular import missed
from gadesk.problems.tsp.matrix import named_places, settle_roads
from gadesk.problems.tsp.tsplib import LARGEST_NUMBER

if TYPE_CHECKING:
    from gadesk.readers.table import Table

MOST_PLACES = 5000
_NAMES = {
    "origin": r"^(from|origin|source)\b",
    "destination": r"^(to|dest(ination)?|target)\b",
    "length": r"\b(dist(ance)?|length|km|miles|cost|time|minutes|weight)\b",
}


def guess_roads(table: "Table") -> dict[str, str]:
    """The columns that the header points to, by their settings."""
    columns = {setting: column_called(table.columns, pattern) for setting, pattern in _NAMES.items()}
    return {setting: column.name for setting, column in columns.items() if column is not None}


def read_roads(table: "Table", chosen: Mapping[str, str], zeros: str, blanks: str) -> Data:
    names = guess_roads(table) | {setting: name for setting, name in chosen.items() if name}
    for setting in _NAMES:
        if setting not in names:
            raise InputError(f"must name the column that holds each road's {setting}", f"problem.{setting}")
    origin, destination, length = (table.column(names[setting], f"problem.{setting}") for setting in _NAMES)
    length.require_within(-LARGEST_NUMBER, LARGEST_NUMBER)
    complete = table.complete([origin, destination, length], 1)
    labels, places = groups_of(np.stack([origin.texts(), destination.texts()], axis=1)[complete].ravel())
    if not 2 <= len(labels) <= MOST_PLACES:
        cause = f"its roads must join 2 to {MOST_PLACES:,} places, not {len(labels):,}"
        raise InputError(cause, str(table.path))
    lengths = length.numbers()[complete]
    pairs = places[::2], places[1::2]
    matrix = np.full((len(labels), len(labels)), np.inf)
    np.minimum.at(matrix, pairs, lengths)
    notes = []
    if (matrix[pairs] != lengths).any():
        notes.append("Of several roads between the same places, the shortest is used.")
    np.fill_diagonal(matrix, np.inf)
    listed_once = not (np.isfinite(matrix) & np.isfinite(matrix.T)).any()
    if listed_once and blanks != "no_road":
        matrix = np.minimum(matrix, matrix.T)
        notes.append("Each road leads both ways; set blanks to no_road if they are one-way.")
    matrix[np.isinf(matrix)] = np.nan
    roads, more = settle_roads(matrix, labels, zeros, blanks, str(table.path), doubts_zeros=False)
    summary = (
        f"Read as {len(labels):,} places to tour and {counted(len(lengths), 'road')}, each from "
        f"{excerpt(origin.name)} to {excerpt(destination.name)} with the length {excerpt(length.name)}."
    )
    rows = table_notes(table, [origin, destination, length], complete)
    return {**named_places(labels), **roads, **missed(complete), **noted([summary, *rows, *notes, *more])}
