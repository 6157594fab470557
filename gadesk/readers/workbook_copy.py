"""A copy of a workbook with one more column on one of its sheets."""

import io
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from itertools import count
from pathlib import Path

from gadesk.core.errors import InputError
from gadesk.readers.text import read_bytes
from gadesk.readers.workbooks.book import Book
from gadesk.readers.workbooks.filling import filled_copy

_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd", time: "hh:mm:ss", timedelta: "[h]:mm:ss"}


def is_copied_exactly(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def with_column(path: Path, sheet: str, after: int, cells: Mapping[int, str | float | None]) -> bytes:
    """As .xlsx, with these cells in their rows of the first column past `after` that has room for them."""
    try:
        content = read_bytes(path)
        if not is_copied_exactly(path):
            content, sheet = _values_as_xlsx(content, sheet)
        page = Book(content).page(sheet)
        # A formula that shows nothing takes its cell too.
        taken = {column for row, column in (*page.values, *page.formulas) if row in cells}
        for area in page.merged:
            if area.top <= max(cells) and area.bottom >= min(cells):
                taken.update(range(area.left, area.right + 1))
        column = next(each for each in count(after + 1) if each not in taken)
        entries = {(sheet, row, column): cell for row, cell in cells.items() if cell is not None}
        return filled_copy(content, entries)
    except InputError as error:
        raise InputError(error.cause, error.place or str(path)) from None


def _values_as_xlsx(content: bytes, sheet: str) -> tuple[bytes, str]:
    """Every sheet's values, and the new name of this one. Excel allows fewer names than other programs."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import XlsxInputError

    source, copy = CalamineWorkbook.from_filelike(io.BytesIO(content)), io.BytesIO()
    names = {}
    with Workbook(copy, {"in_memory": True}) as workbook:
        formats = {kind: workbook.add_format({"num_format": code}) for kind, code in _FORMATS.items()}
        for each in source.sheets_metadata:
            if each.typ != SheetTypeEnum.WorkSheet:
                continue
            try:
                page = workbook.add_worksheet(each.name)
            except XlsxInputError:
                page = workbook.add_worksheet()
            names[each.name] = page.name
            if each.name == sheet:
                page.activate()
            elif each.visible != SheetVisibleEnum.Visible:
                page.hide()
            rows = source.get_sheet_by_name(each.name, load_merged_cells=False).to_python(
                skip_empty_area=False
            )
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    if not isinstance(cell, str):
                        page.write(row, column, cell, formats.get(type(cell)))
                    elif cell:
                        page.write_string(row, column, cell)
            page.autofit()
    return copy.getvalue(), names[sheet]
