"""Places to visit, out of a table of coordinates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Array, Data
from gadesk.core.errors import InputError, excerpt
from gadesk.problems.parts.layouts import counts_up
from gadesk.problems.parts.reading import column_called, columns_named, name_column, noted, table_notes
from gadesk.problems.parts.tabular import missed, names_of
from gadesk.problems.tsp.degrees import has_compass, in_degrees
from gadesk.problems.tsp.distances import GREAT_CIRCLE, UNROUNDED
from gadesk.problems.tsp.pairs import LATITUDE, LONGITUDE, guess_pairs, split
from gadesk.problems.tsp.road_list import guess_roads
from gadesk.problems.tsp.square import find_square, shares_names
from gadesk.problems.tsp.tsplib import LARGEST_NUMBER, MOST_CITIES

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_MOST_DEGREES = {"x": 360, "y": 90}
_MOST_KEPT_CELLS = 2_000_000
_AXIS = r"^(([ck]oord\w*|pos\w*|loc\w*) ?)?"
_PATTERNS = {
    "earth": (LONGITUDE, LATITUDE),
    "flat": (
        _AXIS + r"(x|east(ing)?|rechtswert|ostwert)(coord\w*|pos)?\b(?! \d)",
        _AXIS + r"(y|north(ing)?|hochwert|nordwert)(coord\w*|pos)?\b(?! \d)",
    ),
}
_PLACE = r"^(city|town|place|node|stop|site|location|customer|cust)( ?(id|no|nr|number))?$"


def _identifier(table: "Table", x: "Column") -> "Column | None":
    """A column of numbers that stand for the places."""
    column = column_called(table.columns, _PLACE)
    # Numbered rows of x and y are more likely a curve if x only rises.
    if column is None and len(table.columns) == 3 and (np.diff(x.parsed) < 0).any():
        column = column_called(table.columns, "^id$")
    return column


def guess_places(table: "Table") -> dict[str, str] | None:
    square = find_square(table)
    if (square and square.is_labelled) or shares_names(table):
        return {"distances": "matrix"}
    has_names = name_column(table, "") is not None
    for distances, patterns in _PATTERNS.items():
        x, y = (column_called(table.columns, pattern) for pattern in patterns)
        if x is None or y is None or x is y:
            continue
        guess = {"distances": distances, "x": x.name, "y": y.name}
        identifier = None if has_names else _identifier(table, x)
        if identifier is not None:
            return guess | {"names": identifier.name}
        if distances == "earth" or has_names:  # Bare x and y are more likely a curve.
            return guess
    if pairs := guess_pairs(table):
        return pairs
    roads = guess_roads(table)
    # Among many columns, such names are more likely those of trips to learn from.
    if len(roads) == 3 and len(table.columns) <= 5:
        return {"distances": "roads", **roads}
    if square and len(square.columns) > 2 and square.has_empty_diagonal():
        return {"distances": "matrix"}
    return None


def distances_in(table: "Table", x: str) -> str:
    """What a table holds, where the setting `distances` does not say."""
    if x:
        if pairs := guess_pairs(replace(table, columns=[table.column(x, "problem.x")])):
            return pairs["distances"]
        return "earth" if column_called([table.column(x, "problem.x")], _PATTERNS["earth"][0]) else "flat"
    return (guess_places(table) or {"distances": "flat"})["distances"]


def _coordinates(table: "Table", distances: str, x: str, y: str) -> list["Column"]:
    numeric = [column for column in table.columns if column.kind != "text"]
    if len(numeric) == 3 and counts_up(numeric[0].parsed):
        del numeric[0]
    # Without names to go by, two columns of numbers are x and y, or latitude and longitude.
    unnamed: Sequence[Column | None] = [None, None]
    if len(numeric) == 2:
        unnamed = numeric[::-1] if distances == "earth" else numeric
    columns = []
    for setting, chosen, pattern, fallback in zip("xy", (x, y), _PATTERNS[distances], unnamed, strict=True):
        place = f"problem.{setting}"
        column = table.column(chosen, place) if chosen else column_called(table.columns, pattern) or fallback
        if column is None or column in columns:
            raise InputError("must name a column of the table, and not the other coordinate's", place)
        columns.append(column)
    for at, setting in enumerate("xy"):
        if distances == "earth" and has_compass(columns[at]):
            columns[at] = in_degrees(columns[at], "EW" if setting == "x" else "NS")
        limit = LARGEST_NUMBER if distances == "flat" else _MOST_DEGREES[setting]
        columns[at].require_within(-limit, limit)
    return columns[::-1] if distances == "earth" else columns


def read_places(
    table: "Table", distances: str, x: str, y: str, names: str, keep: Sequence[str] | None
) -> Data:
    if not x and not y and (guess := guess_places(table)) and guess.get("x") == guess.get("y"):
        x = y = guess.get("x", "")
    if x and x == y:
        both = table.column(x, "problem.x")
        keep = keep and [name for name in keep if table.column(name, "problem.keep") is not both]
        table, x, y = split(table, both, distances)
    columns = _coordinates(table, distances, x, y)
    as_read = {column.name: column for column in columns}
    table = replace(table, columns=[as_read.get(column.name, column) for column in table.columns])
    complete = table.complete(columns, 2)
    count = int(complete.sum())
    if count > MOST_CITIES:
        raise InputError(f"has more than the limit of {MOST_CITIES:,} places", str(table.path))
    points = np.stack([column.numbers()[complete] for column in columns], axis=1)
    names = names or (guess_places(table) or {}).get("names", "")
    named_by = name_column(table, names)
    wanted = table.columns if keep is None else [table.column(name, "problem.keep") for name in keep]
    kept = [column for column in table.columns if column is not named_by and column in {*wanted, *columns}]
    if keep is None and count * len(kept) > _MOST_KEPT_CELLS:
        kept = columns

    first, second = (excerpt(column.name) for column in columns)
    summary = f"Read as {count:,} places to tour, by straight lines, with {first} as x and {second} as y."
    if distances == "earth":
        summary = (
            f"Read as {count:,} places to tour, in kilometres over the Earth, with {first} as the latitude "
            f"and {second} as the longitude."
        )
    notes = [summary, *table_notes(table, columns, complete, [named_by, *kept])]
    others = [column for column in kept if column not in columns]
    if others:
        notes.append(f"The answer also shows {columns_named(others)}.")
    return {
        "metric": np.array([GREAT_CIRCLE if distances == "earth" else UNROUNDED]),
        "table": points,
        "positions": points,
        "numbers": np.flatnonzero(complete) + 1,
        "names": names_of(table, names)[complete],
        **_kept_columns(kept, complete, columns),
        **missed(complete),
        **noted(notes),
    }


def _kept_columns(columns: Sequence["Column"], rows: Array, numeric: Sequence["Column"]) -> Data:
    """Columns for the answer, an array each. Codes that look like numbers stay text."""
    data = {"kept": np.array([column.name for column in columns], str)}
    for index, column in enumerate(columns):
        # A postcode may start with 0, a telephone number with +, and an account has too many digits.
        is_code = column.cells.fits(r"^(0\d|\+)|\d{16}|[^-\d.,]").any()
        is_number = column in numeric or (column.kind == "numbers" and not is_code)
        texts = column.texts(1000)
        data[f"kept {index}"] = (column.parsed if is_number else texts)[rows]
    return data
