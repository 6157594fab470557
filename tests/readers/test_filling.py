"""Cells written into a copy of a workbook are read by other programs, and nothing else changes."""

import io
import zipfile

import openpyxl
import pytest
import xlsxwriter

from gadesk.core.errors import InputError
from gadesk.readers.workbooks.book import Book
from gadesk.readers.workbooks.filling import filled_copy
from gadesk.readers.workbooks.values import CellError


def original():
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        page = book.add_worksheet("Q&A")
        page.write("B2", 3, book.add_format({"num_format": "0.00"}))
        page.write_formula("D2", "=B2*2", None, 6)
        page.write_formula("D5", "=B2*3", None, 9)
        page.write_array_formula("F1:F2", "{=B2:B3}", None, 3)
        chart = book.add_chart({"type": "line"})
        chart.add_series({"values": "='Q&A'!$B$2:$B$3"})
        page.insert_chart("H2", chart)
    return content.getvalue()


def test_cells_are_changed_and_added_in_their_places():
    entries = {(2, 2): 0.1, (2, 3): "=1+1 <b>", (2, 1): True, (4, 30): 7, (9, 1): "a\x01_x0041_"}
    results = {("Q&A", 2, 4): 0.2, ("Q&A", 5, 4): None, ("Q&A", 1, 6): CellError.DIVISION}
    copy = filled_copy(original(), {("Q&A", *place): value for place, value in entries.items()}, results)
    assert entries.items() <= Book(copy).page("Q&A").values.items()
    values = openpyxl.load_workbook(io.BytesIO(copy), data_only=True, read_only=True).active
    assert [cell.value for cell in values[2][:4]] == [True, 0.1, "=1+1 <b>", 0.2]
    assert [values[place].value for place in ("AD4", "D5", "F1")] == [7, None, "#DIV/0!"]
    formulas = openpyxl.load_workbook(io.BytesIO(copy)).active
    assert (formulas["D5"].value, formulas["C2"].data_type) == ("=B2*3", "s")
    assert formulas["B2"].number_format == "0.00"


def test_all_other_parts_stay_byte_for_byte():
    content = original()
    before, after = (
        zipfile.ZipFile(io.BytesIO(each)) for each in (content, filled_copy(content, {("Q&A", 2, 2): 1}))
    )
    assert before.namelist() == after.namelist()
    changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert changed == {"xl/workbook.xml", "xl/worksheets/sheet1.xml"}


def test_what_cannot_be_written_is_refused():
    with pytest.raises(InputError, match="F1: holds a formula that other cells share"):
        filled_copy(original(), {("Q&A", 1, 6): 1})
    with pytest.raises(InputError, match="damaged"):
        filled_copy(original()[:500], {})
