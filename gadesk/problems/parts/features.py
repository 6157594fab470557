"""From a table's columns to the numbers that a model works on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Array, Data, Floats, require
from gadesk.core.errors import InputError, excerpt
from gadesk.problems.parts.columns import (
    LONGEST_LEVEL,
    MOST_CLASSES,
    column_notes,
    is_date,
    time_columns,
    time_order,
)
from gadesk.problems.parts.reading import columns_named, noted, table_notes
from gadesk.problems.parts.splitting import shuffled_order, time_ordered
from gadesk.problems.parts.tabular import missed, require_names
from gadesk.readers.dates import date_text

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_MOST_LEVELS = 100


def as_data(
    inputs: Floats,
    targets: Array,
    columns: Sequence[str],
    levels: Sequence[str],
    name: str,
    classes: Sequence[str],
    header: Sequence[str],
) -> Data:
    texts = {"columns": columns, "levels": levels, "name": [name], "classes": classes, "header": header}
    numbers = {"inputs": np.ascontiguousarray(inputs, float), "targets": targets.astype(float)}
    return numbers | {key: np.array(values, str) for key, values in texts.items()}


def encoded(column: "Column", levels: Sequence[str]) -> Floats:
    """A row of numbers; or, for a column of words, a row of 0s and 1s for each of its `levels`."""
    if not any(levels):
        return column.numbers()[None]
    return np.asarray(column.places_in(levels) == np.arange(len(levels))[:, None], float)


def spelling_of(table: "Table") -> Data:
    """What it takes to read new rows as this table was read."""
    return {"spelling": np.array([*table.spelling, "yes" if table.has_header else "auto", table.sheet], str)}


def header_of(table: "Table") -> Data:
    """The columns' names at their places in the file."""
    names_at = {column.position: column.name for column in table.columns}
    return {"header": np.array([names_at.get(position, "") for position in range(max(names_at) + 1)], str)}


def _levels(column: "Column") -> list[str]:
    longest = int(column.cells.lengths().argmax())
    if len(column.cells[longest]) > LONGEST_LEVEL:
        raise column.fault(longest, f"a category may have at most {LONGEST_LEVEL:,} characters")
    return column.levels()


def table_data(
    table: "Table", target: "Column", chosen: Sequence["Column"], *, is_class: bool, split: str
) -> Data:
    levels = {column: _levels(column) if column.kind == "text" else [""] for column in chosen}
    for column in levels:
        if len(levels[column]) > _MOST_LEVELS:
            raise column.fault(0, f"as an input, text may have at most {_MOST_LEVELS} different values")
    complete = table.complete([target, *chosen], 4)
    rows = np.flatnonzero(complete)
    classes = _levels(target) if is_class else []
    if is_class and not 2 <= len(classes) <= MOST_CLASSES:
        cause = f"has {len(classes):,} different values, but there must be 2 to {MOST_CLASSES} classes"
        raise InputError(f"the column {target.name!r} {cause}", "problem.target")
    targets = (target.places_in(classes).astype(float) if is_class else target.numbers())[rows]
    inputs = np.concatenate([encoded(column, own) for column, own in levels.items()]).take(rows, axis=1)
    columns = [column for column, own in levels.items() for _ in own]
    # Days are counted from the table's first, which keeps a formula's constants small.
    origins = np.where(list(map(is_date, columns)), np.floor(inputs.min(axis=1)), 0)
    inputs -= origins[:, None]

    notes = [f"It predicts {excerpt(target.name)} from {columns_named(list(levels))}."]
    notes += table_notes(table, [target, *chosen], complete, table.columns)
    notes += column_notes(table, [target, *chosen], "for not being chosen")
    timed = None if split == "shuffled" else time_order(table, rows)
    if timed is not None and timed[0] is not target:
        order = time_ordered(timed[0].parsed[rows])
        notes.append(f"The rows are in time order, by {excerpt(timed[0].name)}.")
    elif split == "last_rows":
        dates = [each for each in time_columns(table) if is_date(each) and not each.missing[rows].any()]
        order = time_ordered(dates[0].numbers()[rows] if dates else rows.astype(float))
    else:
        timed = None
        order = shuffled_order(inputs, targets)

    header = header_of(table)["header"].tolist()
    names = [column.name for column in columns]
    words = [level for own in levels.values() for level in own]
    data = as_data(
        inputs.take(order.rows, axis=1), targets[order.rows], names, words, target.name, classes, header
    )
    return {
        **data,
        **missed(complete),
        **noted(notes),
        **spelling_of(table),
        "groups": order.groups,
        "in_time": np.array([timed is not None or split == "last_rows"]),
        "origins": origins,
        "units": np.array([column.unit if column.kind == "numbers" else "" for column in columns], str),
    }


def check_features(data: Data) -> None:
    """The arrays that a session of format 1 lacks."""
    if "groups" in data:
        require(data, "in_time", bool, 1)
        require_names(data, "spelling", 4)
        if (np.diff(require(data, "groups", np.int64, len(data["targets"]))) < 0).any():
            raise InputError("the groups of rows are out of order")
    if data.keys() & {"units", "origins"}:
        require_names(data, "units", len(data["inputs"]))
        origins = require(data, "origins", float, len(data["inputs"]))
        if not ((origins > -690_000) & (origins < 2_958_466)).all():
            raise InputError("a column's first date is not in the calendar")


def feature_columns(data: Data) -> list[str]:
    """The column of each feature. That of a date or time also says what its numbers count."""
    names: list[str] = data["columns"].tolist()
    for place, unit in enumerate(data.get("units", ())):
        if unit == "date":
            names[place] += f" in days since {date_text(data['origins'][place])}"
        elif unit == "time":
            names[place] += " in hours"
    return names


def in_spreadsheet(data: Data, cells: Sequence[str]) -> list[str]:
    """Each feature from its cell. A spreadsheet counts days from 1900, and has a time as part of a day."""
    features = list(cells)
    for place, unit in enumerate(data.get("units", ())):
        if unit == "date":
            features[place] = f"({cells[place]}-{data['origins'][place]:.0f})"
        elif unit == "time":
            features[place] = f"({cells[place]}*24)"
    return features
