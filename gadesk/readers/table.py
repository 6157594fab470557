"""A table as it was read: its columns, and what each of them holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.text import counted, listed, shorten
from gadesk.readers.amounts import (
    LETTERED,
    PERCENT,
    looks_like_amount,
)
from gadesk.readers.cells import Cells
from gadesk.readers.dates import DATE, TIME, date_text
from gadesk.readers.grid import Grid

_LONGEST_SHOWN = 200
"""The window would take minutes to lay out a cell of millions of characters."""


class Spelling(NamedTuple):
    """How a table that was read before settled what a cell alone leaves open."""

    decimal: str = ""
    dates: str = ""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells
    """As they were written; "" where a cell is empty."""
    missing: Array
    parsed: Floats
    """NaN where a cell is missing or no number."""
    path: Path
    rows: Integers
    position: int
    """Its place in the file, from 0, counting empty columns."""
    unit: str = ""
    """What was taken off its numbers, such as `kg` or `%`; or DATE or TIME."""
    doubtful: int | None = None
    """The place of a date whose day and month cannot be told apart."""

    @cached_property
    def strays(self) -> Integers:
        return np.flatnonzero(np.isnan(self.parsed) & ~self.missing)

    @cached_property
    def kind(self) -> Literal["numbers", "text", "mixed"]:
        if not len(self.strays):
            return "numbers"
        # Amounts such as $5 or 12 kg are not words either.
        words = len(self.strays) - self._amounts_among_strays()
        return "mixed" if 2 * words <= np.count_nonzero(~self.missing) else "text"

    def _amounts_among_strays(self) -> int:
        strays = self.cells[self.strays]
        if not strays.fits(r"\d").any():
            return 0
        return int((looks_like_amount(strays) & ~strays.fits(LETTERED)).sum())

    def fault(self, index: int, cause: str) -> InputError:
        return InputError(cause, f"{self.path}, row {self.rows[index]}, column {excerpt(self.name)}")

    def require_within(self, low: float, high: float) -> None:
        outside = np.flatnonzero((self.numbers() < low) | (self.numbers() > high))
        if len(outside):
            index = int(outside[0])
            raise self.fault(index, f"must be from {low:g} to {high:g}, not {self.cells[index]}")

    def numbers(self) -> Floats:
        if len(self.strays):
            index = int(self.strays[0])
            wanted = f"a {self.unit}" if self.unit in (DATE, TIME) else "a number"
            if self.unit not in ("", DATE, TIME):
                wanted += f" in {self.unit}, as the rest of the column is"
            raise self.fault(index, f"{excerpt(self.cells[index])} is not {wanted}")
        if self.doubtful is not None:
            cause = f"{excerpt(self.cells[self.doubtful])} could start with the day or with the month"
            orders = "day_first, month_first or year_first" if "-" in cause else "day_first or month_first"
            raise self.fault(self.doubtful, f"{cause}; set dates to {orders}")
        return self.parsed

    def texts(self, longest: int = 200) -> Array:
        pieces = [np.array([text[:longest] for text in piece], str) for piece in self.cells.pieces]
        return np.concatenate(pieces)

    @cached_property
    def spellings(self) -> dict[str, str]:
        """For each text, the commonest of those that differ from it only in letter case."""
        tally = self.cells[~self.missing].tally()
        commonest: dict[str, str] = {}
        return {text: commonest.setdefault(text.casefold(), text) for text, _ in tally.most_common()}

    def levels(self) -> list[str]:
        """Its categories."""
        return sorted(set(self.spellings.values()))

    def places_in(self, levels: Sequence[str]) -> Integers:
        """The place of each cell among these categories, in any letter case, or else -1."""
        exact = {level: place for place, level in enumerate(levels)}
        folded = {level.casefold(): place for level, place in exact.items()}
        places = {text: exact.get(text, folded.get(text.casefold(), -1)) for text in self.spellings}
        return self.cells.converted(lambda text: places.get(text, -1), np.int64)

    @property
    def holds(self) -> str:
        """Its kind, with what any numbers stand for."""
        meanings = {"": "numbers", DATE: "dates", TIME: "times in hours", PERCENT: "shares (10% is 0.1)"}
        return meanings.get(self.unit, f"numbers in {self.unit}") if self.kind == "numbers" else self.kind

    def preview(self, count: int) -> Sequence[str | float | None]:
        """Its first cells as they were understood."""
        if self.kind != "numbers" or self.doubtful is not None:
            return [shorten(cell, _LONGEST_SHOWN) or None for cell in self.cells[:count]]
        values: list[float] = self.parsed[:count].tolist()
        return [date_text(each) if self.unit == DATE and each == each else each for each in values]


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    columns: Sequence[Column]
    has_header: bool
    grid: Grid
    """Every cell of the file or sheet, as it was written."""
    header_row: int
    """The number of the row that has the names, or 0."""
    spelling: Spelling
    separator: str = ""
    sheets: Sequence[str] = ()
    sheet: str = ""
    skipped: Mapping[str, Integers] = field(default_factory=dict)
    """For each reason, the numbers of the rows that were left out for it."""
    remarks: Sequence[str] = ()
    """Clauses on rows and columns that are used, although that may not be meant."""
    summaries: Sequence[int] = ()
    """The places of rows that sum up others. Only new rows keep any."""

    @property
    def how_read(self) -> str:
        notes = [f"sheet {excerpt(self.sheet)}" if self.sheets else f"separated by {self.separator}"]
        if len(self.columns) == 1 and not self.sheets:
            notes.clear()
        notes.append(f"decimal {self.spelling.decimal or 'point'}")
        notes.append(f"names from row {self.header_row}" if self.has_header else "no header")
        if self.spelling.dates:
            notes.append(f"dates with the {self.spelling.dates.replace('_', ' ')}")
        clauses = [
            f"{counted(len(self), 'row')} and {counted(len(self.columns), 'column')}",
            ", ".join(notes),
        ]
        for reason, rows in self.skipped.items():
            numbers = listed(rows.astype(str).tolist(), 6)
            which = f"row {numbers} is" if len(rows) == 1 else f"rows {numbers} are each"
            clauses.append(f"{which} left out as {reason}")
        clauses += self.remarks
        others = [excerpt(name) for name in self.sheets if name != self.sheet]
        if others:
            clauses.append(
                f"the workbook also has the sheet{'s' if len(others) > 1 else ''} {listed(others)}"
            )
        return "; ".join(clauses)

    def __len__(self) -> int:
        return len(self.columns[0].missing)

    def column(self, name: str, place: str) -> Column:
        """By its name, in any letter case, or else by its number from 1."""
        wanted = " ".join(name.split())
        for same in (str, str.casefold):
            for column in self.columns:
                if same(column.name) == same(wanted):
                    return column
        if wanted.isdecimal() and len(wanted) < 9 and 1 <= int(wanted) <= len(self.columns):
            return self.columns[int(wanted) - 1]
        if wanted and self.columns[0].cells[:100].is_among([wanted.lower()]).any():
            cause = f"{excerpt(name)} names a row; transpose the table, so that its rows become columns"
            raise InputError(cause, place)
        raise unknown("column", name, [column.name for column in self.columns[:30]], place)

    def complete(self, columns: Sequence[Column], least: int) -> Array:
        """Which rows have a value in each of these columns."""
        whole: Array = ~np.any([column.missing for column in columns], axis=0)
        if whole.sum() < least:
            raise InputError(f"needs at least {least} complete rows, but has {whole.sum()}", str(self.path))
        return whole
