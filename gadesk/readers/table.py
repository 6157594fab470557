"""Tables: where the header is, which columns hold numbers, and how those are spelt."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
import polars as pl

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.text import counted
from gadesk.readers.numbers import parse_number
from gadesk.readers.table_cells import text_cells, workbook_cells
from gadesk.readers.text import WORKBOOKS, read_bytes

_MISSING = ["", "?", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null"]
_CLEAR_COMMA = (
    r"^[-+−]?((0?|\d{4,}|\d{1,3}([. \u00a0\u202f']\d{3})+),\d+|\d+,(\d{1,2}|\d{4,}))([eE][-+]?\d+)?$"
)
_CLEAR_POINT = (
    r"^[-+−]?((0?|\d{4,}|\d{1,3}([, \u00a0\u202f']\d{3})+)\.\d+|\d+\.(\d{1,2}|\d{4,}))([eE][-+]?\d+)?$"
)
_EITHER_WAY = r"^[-+−]?[1-9]\d{0,2},\d{3}$"
_GROUPING_POINTS = r"^[-+−]?[1-9]\d{0,2}(\.\d{3})+$"
_AMOUNT = r"^[-+(]?[$€£]? ?[-+]?\d[\d.,]* ?[^\d\s]{0,4}$"
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|average|mean):?", re.IGNORECASE)
_SAMPLE = 200


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: pl.Series
    """As they were written; null where a cell is empty."""
    missing: Array
    parsed: Floats
    """NaN where a cell is missing or no number."""
    path: Path
    rows: Integers
    position: int
    """Its place in the file, from 0, counting empty columns."""

    @cached_property
    def strays(self) -> Integers:
        return np.flatnonzero(np.isnan(self.parsed) & ~self.missing)

    @cached_property
    def kind(self) -> Literal["numbers", "text", "mixed"]:
        if not len(self.strays):
            return "numbers"
        # Amounts such as $5 or 12 kg are not words either.
        words = len(self.strays) - int(self.cells.gather(self.strays).str.contains(_AMOUNT).sum())
        return "mixed" if 2 * words <= np.count_nonzero(~self.missing) else "text"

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
            raise self.fault(index, f"{excerpt(self.cells[index])} is not a number")
        return self.parsed

    def texts(self) -> Array:
        return np.array(self.cells.fill_null("").str.head(200).to_list(), str)

    def levels(self) -> list[str]:
        return sorted(self.cells.filter(~self.missing).unique().to_list())


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    columns: Sequence[Column]
    has_header: bool
    how_read: str
    sheets: Sequence[str] = ()
    sheet: str = ""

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
        raise unknown("column", name, [column.name for column in self.columns[:30]], place)

    def complete(self, columns: Sequence[Column], least: int) -> Array:
        """Which rows have a value in each of these columns."""
        whole: Array = ~np.any([column.missing for column in columns], axis=0)
        if whole.sum() < least:
            raise InputError(f"needs at least {least} complete rows, but has {whole.sum()}", str(self.path))
        return whole


def read_table(
    path: Path, sheet: str = "", separator: str = "auto", decimal: str = "auto", header: str = "auto"
) -> Table:
    read_bytes(path, head=0)
    return _read(path, path.stat().st_mtime_ns, path.stat().st_size, sheet, separator, decimal, header)


@lru_cache(1)  # The preview reads a table, and then the problem does.
def _read(
    path: Path, _modified: int, _size: int, sheet: str, separator: str, decimal: str, header: str
) -> Table:
    sheets: list[str] = []
    if path.suffix.lower() in WORKBOOKS:
        grid, sheet, sheets = workbook_cells(path, sheet)
        notes = [f"sheet {excerpt(sheet)}"]
        decimal = "point" if decimal == "auto" else decimal
    else:
        grid, separator = text_cells(path, separator)
        notes = [f"separated by {separator}"]
    grid, rows, title_rows = _body(grid, path)
    if len(rows) > 2 and _TOTAL.fullmatch(next(filter(None, grid.row(-1)))):
        grid = grid[:-1]
        rows = rows[:-1]
        notes = [*notes, "a row of totals skipped"]
    grid = grid.select(map(_without_currency, grid))
    decimal = _decimal_mark(grid, rows, path, separator) if decimal == "auto" else decimal
    parsed = [_parse(cells, decimal) for cells in grid]
    missing = [cells.str.to_lowercase().is_in(_MISSING).fill_null(True).to_numpy() for cells in grid]

    first = grid.row(0)
    numeric = [
        2 * np.isfinite(values[1:]).sum() > (~gaps[1:]).sum()
        for values, gaps in zip(parsed, missing, strict=True)
    ]
    worded = [np.isnan(values[0]) and not gaps[0] for values, gaps in zip(parsed, missing, strict=True)]
    has_header = not any(numeric) or any(map(min, numeric, worded)) or (first[0] is None and not numeric[0])
    skip = int(has_header if header == "auto" else header == "yes")
    if len(rows) <= skip:
        raise InputError("has no rows below its header", str(path))
    names: dict[str, None] = {}
    for index, cell in enumerate(first, 1):
        name = " ".join((cell or "").split())[:200] if skip else ""
        names[f"{name} ({index})" if name in names else name or f"column {index}"] = None
    below = [
        (values[1:2], gaps[1:2])
        for values, gaps, counts in zip(parsed, missing, numeric, strict=True)
        if counts
    ]
    units = skip and len(rows) > 2 and len(below) > 1 and all(np.isnan(value[0]) for value, _ in below)
    if units and not all(gap[0] for _, gap in below):
        skip = 2
        notes = [*notes, "a row of units skipped"]
    columns = [
        Column(name, cells[skip:], gaps[skip:], values[skip:], path, rows[skip:], int(cells.name))
        for name, cells, gaps, values in zip(names, grid, missing, parsed, strict=True)
    ]
    notes += [f"decimal {decimal}", "names from the first row" if skip else "no header"]
    if title_rows:
        notes.append(f"{counted(title_rows, 'title row')} skipped")
    how_read = f"{counted(len(rows) - skip, 'row')} and {counted(len(columns), 'column')}; {', '.join(notes)}"
    return Table(path, columns, bool(skip), how_read, sheets, sheet)


def _body(grid: pl.DataFrame, path: Path) -> tuple[pl.DataFrame, Integers, int]:
    """The table without empty rows and columns, comments or a title; each row's number; the title's rows."""
    grid.columns = list(map(str, range(grid.width)))
    grid = grid.select(pl.all().str.strip_chars().replace("", None))
    remarks = grid[:, 0].str.starts_with("#").fill_null(False).to_numpy()
    filled = np.stack([cells.is_not_null().to_numpy() for cells in grid])
    counts = filled.sum(axis=0)
    rows = np.flatnonzero(counts * ~(remarks & (counts == 1)))
    if not len(rows):
        raise InputError("has no cells", str(path))
    # A title fills fewer cells than a row of data. A header may leave its corner empty.
    usual = np.median(counts[rows[len(rows) // 2 :]])
    title_rows = int(np.argmax(counts[rows] >= min(usual, max(2, 0.6 * usual))))
    for index in range(title_rows + 1, min(title_rows + 10, len(rows) - 1)):  # A title may hold a separator.
        words = not any(re.match(r"[-+−.]?\d", cell or "") for cell in grid.row(int(rows[index])))
        if words and counts[rows[index]] > counts[rows[:index]].max():
            title_rows = index
            break
    rows = rows[title_rows:]
    in_use = filled[:, rows].sum(axis=1)
    last = np.flatnonzero(in_use)[-1]
    if not filled[last, rows[0]] and 2 * in_use[last] < len(rows):
        row = rows[filled[last, rows]][0] + 1
        raise InputError(
            "has more cells than the first row; is there a separator inside a value?", f"{path}, row {row}"
        )
    return grid[rows, np.flatnonzero(in_use)], rows + 1, title_rows


def _without_currency(cells: pl.Series) -> pl.Series:
    """A column of amounts that are all in one currency, as plain numbers."""
    signs = {sign for cell in cells[1:].drop_nulls()[:_SAMPLE] for sign in "$€£" if sign in cell}
    if len(signs) != 1 or not cells[1:].drop_nulls()[:_SAMPLE].str.contains(_AMOUNT).any():
        return cells
    sign = f"[{signs.pop()}]"
    return cells.str.replace(rf"^(-?){sign} ?([-\d][\d., ]*)$|^(-?\d[\d., ]*?)\s?{sign}$", "${1}${2}${3}")


def _decimal_mark(grid: pl.DataFrame, rows: Integers, path: Path, separator: str) -> str:
    with_commas = [cells for cells in grid if cells.str.contains(",", literal=True).any()]
    if not with_commas:
        return "point"
    commas = sum(int(cells.str.contains(_CLEAR_COMMA).sum()) for cells in with_commas)
    points = sum(int(cells.str.contains(_CLEAR_POINT).sum()) for cells in grid)
    if commas or points or separator == "comma":
        return "comma" if commas > points else "point"
    for cells in with_commas:
        ambiguous = cells.str.contains(_EITHER_WAY).arg_true()
        if len(ambiguous):
            index = ambiguous[0]
            cause = f"{excerpt(cells[index])} may be decimal or thousands; set decimal to comma or point"
            raise InputError(cause, f"{path}, row {rows[index]}")
    return "point"


def _parse(cells: pl.Series, decimal: str) -> Floats:
    if decimal == "comma":
        grouped = pl.when(cells.str.contains(_GROUPING_POINTS)).then(
            cells.str.replace_all(".", "", literal=True)
        )
        cells = pl.select(grouped.otherwise(cells)).to_series()
    plain = cells.str.replace(",", ".", literal=True) if decimal == "comma" else cells
    values = plain.cast(pl.Float64, strict=False)

    def spelt(text: str) -> float | None:
        try:
            return parse_number(text, comma_is_decimal=decimal == "comma")
        except InputError:
            return None

    # Rarer spellings go through the slow parser, unless a sample shows that this is a column of words.
    others = cells.filter(values.is_null()).drop_nulls().unique(maintain_order=True)
    if len(others) <= _SAMPLE or any(spelt(text) is not None for text in others[:_SAMPLE]):
        known = {text: value for text in others if (value := spelt(text)) is not None}
        if known:
            values = values.fill_null(cells.replace_strict(known, default=None, return_dtype=pl.Float64))
    numbers = values.to_numpy()
    return np.where(np.abs(numbers) < np.inf, numbers, np.nan)
