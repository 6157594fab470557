"""Tables: where the header is, which columns hold numbers, and how those are spelt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.text import counted, listed
from gadesk.readers.amounts import (
    LETTERED,
    PERCENT,
    Amounts,
    first_doubtful,
    looks_like_amount,
    parse_amounts,
    without_unit,
)
from gadesk.readers.cells import Cells
from gadesk.readers.dates import DATE, TIME, Dates, date_text, parse_dates, parse_number_dates
from gadesk.readers.grid import Grid
from gadesk.readers.table_cells import text_cells, workbook_cells
from gadesk.readers.table_decimals import decimal_mark
from gadesk.readers.table_header import column_names, has_units_row, starts_with_names
from gadesk.readers.table_rows import Body, find_body
from gadesk.readers.table_summaries import find_summaries
from gadesk.readers.text import WORKBOOKS, read_bytes, stamp_of
from gadesk.readers.workbook_looks import Looks

_MISSING = r"(?ai)^([?–—]|--?|na|#?n/a|nan|null|#(div/0|value|ref|num)!)\Z"
_DATES_SAMPLED = 20
_TOTAL = "a total or average"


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
            return [cell or None for cell in self.cells[:count]]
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


def read_table(
    path: Path,
    sheet: str = "",
    separator: str = "auto",
    decimal: str = "auto",
    header: str = "auto",
    dates: str = "auto",
    *,
    like: Spelling | None = None,
    dated: tuple[str, ...] = (),
) -> Table:
    """New rows are read `like` a table whose `dated` columns held dates, and none is left out as a total."""
    read_bytes(path, head=0)
    stamp = (path.absolute(), stamp_of(path))
    return _read(path, stamp, sheet, separator, decimal, header, dates, like, dated)


@lru_cache(1)  # The preview reads a table, and then the problem does.
def _read(
    path: Path,
    _stamp: object,
    sheet: str,
    separator: str,
    decimal: str,
    header: str,
    dates: str,
    like: Spelling | None,
    dated: tuple[str, ...],
) -> Table:
    sheets: list[str] = []
    looks = Looks([], [], {})
    if path.suffix.lower() in WORKBOOKS:
        grid, sheet, sheets, looks = workbook_cells(path, sheet)
        separator = ""
    else:
        grid, separator = text_cells(path, separator)
    body = find_body(grid, path, keep_totals=like is not None)
    columns, spelling = _parse(body, path, separator, decimal, dates, like, dated)

    skip = int(starts_with_names(columns) if header == "auto" else header == "yes")
    if len(body.rows) <= skip:
        raise InputError("has no rows below its header", str(path))
    names = column_names([column.cells[0] if skip else "" for column in columns])
    skipped = dict(body.skipped)
    if skip and has_units_row(columns):
        skip = 2
        skipped["a row of units"] = body.rows[1:2]
    columns = [
        replace(
            column,
            name=name,
            cells=column.cells[skip:],
            missing=column.missing[skip:],
            parsed=column.parsed[skip:],
            rows=column.rows[skip:],
            doubtful=None if column.doubtful is None else max(0, column.doubtful - skip),
        )
        for name, column in zip(names, columns, strict=True)
    ]
    header_row = int(body.rows[0]) if skip else 0
    table = Table(path, columns, bool(skip), grid, header_row, spelling, separator, sheets, sheet, skipped)
    totals = skipped.get(_TOTAL, body.rows[:0])
    summaries = find_summaries(columns, totals)
    if like is not None:
        return replace(table, summaries=summaries.found)
    rows = columns[0].rows
    if summaries.found:
        skipped[_TOTAL] = np.union1d(totals, rows[summaries.found])
        columns = [_without(column, summaries.found) for column in columns]
    remarks = [
        f"row {row} equals the sum of the others, and is used unless it is called Total"
        for row in rows[summaries.doubtful]
    ]
    if decimal == "auto" and separator not in ("", "comma") and not spelling.decimal:
        remarks += _doubtful_point(columns)
    return replace(table, columns=columns, remarks=remarks + _hidden(columns, looks))


def _doubtful_point(columns: Sequence[Column]) -> list[str]:
    for column in columns:
        index = first_doubtful(column.cells, ".")
        if index is not None:
            cell = f"{excerpt(column.cells[index])} in row {column.rows[index]}"
            return [
                f"the point in {cell} is read as decimal, and groups thousands if decimal is set to comma"
            ]
    return []


def _without(column: Column, places: list[int]) -> Column:
    kept = np.delete(np.arange(len(column.rows)), places)
    doubtful = column.doubtful and min(len(kept) - 1, int(np.searchsorted(kept, column.doubtful)))
    missing, parsed, rows = column.missing[kept], column.parsed[kept], column.rows[kept]
    cells = column.cells[kept]
    return replace(column, cells=cells, missing=missing, parsed=parsed, rows=rows, doubtful=doubtful)


def _hidden(columns: Sequence[Column], looks: Looks) -> list[str]:
    rows = columns[0].rows[np.isin(columns[0].rows, looks.hidden_rows)]
    names = [excerpt(each.name) for each in columns if any(each.position in s for s in looks.hidden_columns)]
    return [
        f"{noun}s {listed(which, 6)} are hidden in the workbook, and are read unless they are deleted"
        if len(which) > 1
        else f"{noun} {which[0]} is hidden in the workbook, and is read unless it is deleted"
        for noun, which in (("row", list(map(str, rows))), ("column", names))
        if which
    ]


def _parse(
    body: Body,
    path: Path,
    separator: str,
    decimal: str,
    order: str,
    like: Spelling | None,
    dated: tuple[str, ...],
) -> tuple[list[Column], Spelling]:
    """The columns, still with any header among their cells."""
    usual = like or Spelling()
    gaps: list[Array] = []
    contents: list[Amounts | Dates] = []
    simplest: list[Floats | None] = []
    for cells in body.columns:
        floats = cells.floats()
        missing = ~cells.filled()
        unread = ~np.isfinite(floats) & ~missing
        missing |= cells.fits(_MISSING, unread)
        present = np.flatnonzero(~missing)
        sample = list(cells[present[len(present) > 1 :][:_DATES_SAMPLED]])
        dates = parse_dates(cells, missing, sample, order, usual.dates)
        is_known = " ".join(cells[0].split()).casefold() in map(str.casefold, dated)
        if dates is None and (like is None or is_known):
            dates = parse_number_dates(cells, sample, is_known=is_known, is_first=not gaps)
        content = dates or without_unit(cells, unread & ~missing)
        contents.append(content)
        simplest.append(floats if isinstance(content, Amounts) and content.plain is cells else None)
        gaps.append(missing)
    if decimal == "auto":
        amounts = [each if isinstance(each, Amounts) else None for each in contents]
        both = list(zip(body.columns, amounts, strict=True))
        decimal = separator and decimal_mark(both, body.rows, path, separator, usual.decimal)

    columns = []
    for cells, position, missing, content in zip(body.columns, body.positions, gaps, contents, strict=True):
        known = simplest.pop(0)
        values = content.values if isinstance(content, Dates) else parse_amounts(content, decimal, known)
        doubtful = content.doubtful if isinstance(content, Dates) else None
        columns.append(Column("", cells, missing, values, path, body.rows, position, content.unit, doubtful))
    orders = (each.order for each in contents if isinstance(each, Dates) and each.doubtful is None)
    return columns, Spelling(decimal, next(filter(None, orders), ""))
