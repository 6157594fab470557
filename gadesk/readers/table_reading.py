"""Reads a table from a text file or a workbook."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import listed
from gadesk.readers.amounts import (
    Amounts,
    first_doubtful,
    parse_amounts,
    without_unit,
)
from gadesk.readers.dates import Dates, parse_dates, parse_number_dates
from gadesk.readers.table import Column, Spelling, Table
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
