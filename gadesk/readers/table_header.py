"""Whether a table starts with names and units, and what its columns are called."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from gadesk.readers.table import Column


def _is_numeric(column: "Column") -> bool:
    return bool(2 * np.isfinite(column.parsed[1:]).sum() > (~column.missing[1:]).sum())


def starts_with_names(columns: Sequence["Column"]) -> bool:
    numeric = [column for column in columns if _is_numeric(column)]
    if not numeric or any(np.isnan(column.parsed[0]) and not column.missing[0] for column in numeric):
        return True
    if columns[0] in numeric:
        return False
    return not columns[0].cells[0] or _headed_by_years(numeric)


def _headed_by_years(columns: Sequence["Column"]) -> bool:
    """As in `Region, 2019, 2020, 2021`."""
    firsts = np.array([column.parsed[0] for column in columns])
    return len(firsts) > 1 and firsts[0] in range(1900, 2100) and bool((np.diff(firsts) == 1).all())


def has_units_row(columns: Sequence["Column"]) -> bool:
    numeric = [column for column in columns if _is_numeric(column)]
    if len(columns[0].cells) <= 2 or len(numeric) <= 1:
        return False
    no_numbers = all(np.isnan(column.parsed[1]) for column in numeric)
    return no_numbers and not all(column.missing[1] for column in numeric)


def column_names(cells: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for index, cell in enumerate(cells, 1):
        name = " ".join(cell.split())[:200]
        if index == 1:  # The mark of a header that was written as a comment.
            name = re.sub(r"^# ?(?=\w)(?!of )", "", name)
        names[f"{name} ({index})" if name in names else name or f"column {index}"] = None
    return list(names)
