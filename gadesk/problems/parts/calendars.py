"""A series that is laid out with the years down and the months or quarters across, or the reverse."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.readers.cells import Cells
from gadesk.readers.dates import DATE, date_text, first_days, month_numbers

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

VALUE = "Value"


class Calendar(NamedTuple):
    columns: list["Column"]
    """Those of the table that hold the series."""
    series: "Table"
    """The same cells, one a row, with the columns Date and Value."""


def _months(labels: Cells) -> Floats:
    """Each month, or each quarter's first, from 0; NaN for any other label."""
    quarters = labels.groups(r"(?i)^(?:q|qtr|quarter) ?([1-4])$")[0].floats()
    return np.where(np.isnan(quarters), month_numbers(labels) - 1, 3 * quarters - 3)


def _years(labels: Cells) -> Floats:
    return labels.groups(r"^((?:1[6-9]|2[01])[0-9]{2})$")[0].floats()


def _is_a_year(months: Floats) -> bool:
    """A fiscal year is not taken for one, since nothing says after which of its two years it is named."""
    return months.tolist() in (list(range(12)), [0, 3, 6, 9])


def find_calendar(table: "Table") -> Calendar | None:
    first, *others = table.columns
    if not table.has_header or len(others) < 2 or len(table) > 1000:
        return None
    names = Cells.of([column.name for column in others])
    down, across = 12 * _years(first.cells), _months(names)
    if not _is_a_year(across[np.isfinite(across)]):
        down, across = _months(first.cells), 12 * _years(names)
        if not _is_a_year(down):
            return None
    columns = [column for column, months in zip(others, across, strict=True) if np.isfinite(months)]
    months = (down + across[np.isfinite(across), None]).ravel()
    is_alike = len({column.unit for column in columns if not column.missing.all()}) == 1
    if len(months) < 8 or np.isnan(months).any() or len(set(months)) < len(months) or not is_alike:
        return None
    days = first_days(months - 12 * 1970)
    values = replace(
        next(column for column in columns if not column.missing.all()),
        name=VALUE,
        cells=Cells.chained([column.cells for column in columns]),
        missing=np.concatenate([column.missing for column in columns]),
        parsed=np.concatenate([column.parsed for column in columns]),
        rows=np.tile(first.rows, len(columns)),
    )
    dates = replace(
        values,
        name="Date",
        cells=Cells.of(list(map(date_text, days))),
        missing=np.zeros(len(days), bool),
        parsed=days,
        unit=DATE,
    )
    return Calendar(columns, replace(table, columns=[dates, values]))
