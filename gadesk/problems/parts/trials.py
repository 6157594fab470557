"""Reads a table of trials, with a column for each variable and for each result."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import listed

if TYPE_CHECKING:
    from gadesk.readers.table import Column

Trial = dict[str, str]
"""Its cells by the names of their columns, with numbers spelt plainly."""


def _plain(name: str) -> str:
    """Without a unit in brackets, letter case or the marks between words."""
    return re.sub(r"\(.*\)|\[\D[^\]]*\]|[\W_]", "", name).casefold()


def heading_for(name: str, headings: Sequence[str]) -> str | None:
    for same in (str, str.casefold, _plain):
        found = [heading for heading in headings if same(heading) == same(name)]
        if len(found) == 1:
            return found[0]
    return None


def _texts(column: "Column") -> list[str]:
    cells = zip(column.cells, column.parsed.tolist(), strict=True)
    return [
        # Percentages stay as they were typed, so that 55% and 55 are the same yield.
        text if not math.isfinite(value) or text.rstrip().endswith("%") else repr(value).removesuffix(".0")
        for text, value in cells
    ]


def read_trials(path: Path, needed: Sequence[str], optional: Sequence[str] = ()) -> list[tuple[int, Trial]]:
    """Each with the number of its row. An optional column that is not there has empty cells."""
    from gadesk.readers.table import Spelling
    from gadesk.readers.table_reading import read_table  # It would slow the window's start.

    table = read_table(path, header="yes", like=Spelling())
    columns = {column.name: column for column in table.columns}
    texts = {}
    for name in (*needed, *optional):
        heading = heading_for(name, list(columns))
        if heading is None and name in needed:
            raise InputError(
                f"has no column {excerpt(name)}; its columns are {listed(list(columns))}", str(path)
            )
        texts[name] = [""] * len(table) if heading is None else _texts(columns[heading])
    rows = table.columns[0].rows.tolist()
    trials = [(row, {name: cells[place] for name, cells in texts.items()}) for place, row in enumerate(rows)]
    return trials[1:] if _starts_with_units(table.columns) else trials


def _starts_with_units(columns: Sequence["Column"]) -> bool:
    """A failed trial lacks its results, but a row of units has a number in no column at all."""
    numeric = [column for column in columns if np.isfinite(column.parsed).any()]
    words = {column.cells[0].casefold() for column in numeric}
    return len(numeric) > 1 and "failed" not in words and all(math.isnan(each.parsed[0]) for each in numeric)
