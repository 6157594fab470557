"""Time that is spread over several columns, such as Year and Month."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.text import listed
from gadesk.problems.parts.reading import column_called
from gadesk.readers.dates import DATE, days_of, month_numbers

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_PARTS = {
    "year": "year|yr|fy|jahr|année|año",
    "quarter": "quarter|qtr|quartal",
    "month": "month|mon|mth|monat|mois|mes",
    "week": "week|wk|woche|kw",
    "day": "day|tag|jour|día",
    "hour": "hour|stunde",
}
Parts = dict[str, tuple["Column", Floats]]


def parts_of_time(table: "Table", target: "Column | None" = None) -> Parts:
    """The columns that hold a year, a month and so on, the longest period first, each with its numbers."""
    parts: Parts = {}
    columns = [each for each in table.columns if each is not target and not each.unit]
    for part, words in _PARTS.items():
        column = column_called(columns, rf"^((fiscal|calendar) )?({words})( (no|nr|num|number|name))?$")
        if column is None:
            continue
        values = column.parsed
        if part == "month" and len(column.strays):
            values = np.where(np.isnan(values), month_numbers(column.cells), values)
        elif part in ("quarter", "week") and len(column.strays):
            values = column.cells.groups(r"(?i)^(?:q|k?w)? ?([0-9]{1,2})$")[0].floats()
        elif part == "year":
            values = _filled_down(values)
        if 2 * np.isfinite(values).sum() >= len(values):
            parts[part] = column, values
    return parts


def _filled_down(years: Floats) -> Floats:
    """If each year is written just once, as in merged cells, the empty cells below it belong to it."""
    written = np.flatnonzero(np.isfinite(years))
    if len(written) < 2 or written[0] or (np.abs(np.diff(years[written])) != 1).any():
        return years
    is_merged = 2 * len(written) <= len(years)
    return np.repeat(years[written], np.diff(written, append=len(years))) if is_merged else years


def clock_beside(table: "Table", date: "Column") -> "Column | None":
    """The column with the time of day, if dates alone do not tell the rows apart."""
    clocks = [each for each in table.columns if each.unit == "time" and each.kind == "numbers"]
    if date.unit != "date" or not clocks or date.cells[date.cells.filled()].are_distinct():
        return None
    return clocks[0]


def joined_moment(date: "Column", clock: "Column") -> "Column":
    name, cells = listed([date.name, clock.name]), date.cells.beside(clock.cells)
    days = date.parsed + clock.parsed / 24
    return replace(date, name=name, cells=cells, missing=date.missing | clock.missing, parsed=days)


def time_called(table: "Table", name: str) -> "Column":
    """The column of this name, which may be that of several joined ones."""
    clocks = [each for each in table.columns if each.unit == "time"]
    joined = [joined_moment(each, clock) for each in table.columns if each.unit == "date" for clock in clocks]
    for column in filter(None, [joined_date(parts_of_time(table)), *joined]):
        if column.name.casefold() == name.casefold():
            return column
    return table.column(name, str(table.path))


def joined_date(parts: Parts) -> "Column | None":
    """A year with its quarter or month, and any day, as one column of dates."""
    names: list[str] = [name for name in ("year", "month", "day") if name in parts]
    names = names if "month" in parts else ["year", "quarter"]
    if "year" not in names or not set(names) <= set(parts):
        return None
    columns = [parts[name][0] for name in names]
    years = parts["year"][1]
    days = days_of({name: np.clip(parts[name][1], -1, 1e4) for name in names})
    days = np.where((years >= 1000) & (years < 9999) & (years % 1 == 0), days, np.nan)
    cells = columns[0].cells.filled_down()
    for column in columns[1:]:
        cells = cells.beside(column.cells)
    name = listed([column.name for column in columns])
    missing = np.any([column.missing for column in columns], axis=0) & np.isnan(days)
    return replace(columns[0], name=name, cells=cells, missing=missing, parsed=days, unit=DATE)
