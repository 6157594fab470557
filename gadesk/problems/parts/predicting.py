"""Reads new rows as the fitted table was read, and gives them back with one more column."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from gadesk.core.arrays import Array, Data, Floats, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.core.sheets import Cell, ExtendedTable, Sheet
from gadesk.problems.parts.features import encoded
from gadesk.problems.parts.reading import numbered
from gadesk.problems.parts.tabular import Tabular
from gadesk.readers.text import Stamp, encoded_like, stamp_of

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_CODE = r"^\+|^0\d|\d{16}|^\d+E\d+$"
"""What would not survive as a number: a telephone number, a postcode, or a long or lettered identifier."""
_FORMULA = re.compile(r"\s*([=@]|[-+].*[(|!A-DF-Za-df-z])")
_MOST_UNITS = 4


class Blanks:
    """The new rows that get no prediction, and why."""

    def __init__(self, table: "Table") -> None:
        self.rows: Array = np.zeros(len(table), bool)
        self.notes: dict[str, bool] = {}
        self._table = table
        self._faults: list[InputError] = []
        self.note(np.array(table.summaries, int), "a total or average is not a row of data", is_odd=True)

    def note(self, places: Integers, reason: str, *, is_odd: bool = False) -> None:
        places = places[~self.rows[places]]
        if len(places):
            self.rows[places] = True
            rows = numbered("row", self._table.columns[0].rows[places])
            self.notes[f"There is no prediction for {rows} of {self._table.path.name}, since {reason}."] = (
                is_odd
            )

    def add(self, column: "Column", places: Integers, cause: str) -> None:
        """The `cause` is what follows the first of these cells in a sentence."""
        places = places[~self.rows[places]]
        if len(places):
            cell = excerpt(column.cells[int(places[0])])
            self._faults.append(column.fault(int(places[0]), f"{cell} {cause}"))
            such = "a cell such as " if column.cells[places].variety > 1 else ""
            self.note(places, f"{such}{cell} in the column {excerpt(column.name)} {cause}", is_odd=True)

    def require_a_row(self) -> None:
        """If every row is odd, the fault lies with the table."""
        if self._faults and self.rows.all():
            raise self._faults[0]


def read_new_rows(problem: Tabular, data: Data, path: Path) -> "Table":
    from gadesk.readers.table import Spelling
    from gadesk.readers.table_reading import read_table

    stated = [setting.replace("auto", "") for setting in (problem.decimal, problem.dates)]
    decimal, dates, header, sheet = data["spelling"].tolist() if "spelling" in data else [*stated, "auto", ""]
    units = [*zip(data["columns"], data.get("units", ()), strict=False), data.get("time", ("", ""))]
    dated = tuple(str(name) for name, unit in units if unit == "date")
    read = partial(read_table, path, header=header, like=Spelling(decimal, dates), dated=dated)
    table = read()
    return read(sheet) if sheet in table.sheets and sheet != table.sheet else table


def new_inputs(table: "Table", data: Data, blanks: Blanks) -> Floats:
    """The features of each row. Those that lack one are added to the `blanks`."""
    inputs = np.empty((len(data["columns"]), len(table)))
    columns = [table.column(name, str(table.path)) for name in dict.fromkeys(data["columns"].tolist())]
    table.complete(columns, 1)
    for name, column in zip(dict.fromkeys(data["columns"].tolist()), columns, strict=True):
        places = np.flatnonzero(data["columns"] == name)
        levels = data["levels"][places].tolist()
        if any(levels):
            inputs[places] = encoded(column, levels)
            strangers = np.flatnonzero(~inputs[places].any(axis=0) & ~column.missing)
            blanks.add(column, strangers, "did not occur in the table that was learnt from")
        else:
            unit = str(data["units"][places[0]]) if "units" in data else column.unit
            inputs[places] = numbers_in(column, unit, table, blanks)
    for column in columns:
        blanks.note(np.flatnonzero(column.missing), f"the column {excerpt(column.name)} has no value there")
    blanks.require_a_row()
    if "origins" in data:
        inputs -= data["origins"][:, None]
    return np.nan_to_num(inputs)


def numbers_in(column: "Column", unit: str, table: "Table", blanks: Blanks) -> Floats:
    """In the unit that was learnt. A cell that cannot be read so is NaN, and is added to the `blanks`."""
    from gadesk.readers.amounts import parse_amounts, without_unit

    if column.doubtful is not None:  # That is for a setting to settle, and concerns the whole column.
        replace(column, missing=np.isnan(column.parsed)).numbers()
    values = np.full(len(table), np.nan)
    rest = np.flatnonzero(~column.missing)
    parsed, own = column.parsed[rest], column.unit
    for _ in range(_MOST_UNITS):
        is_read = np.isfinite(parsed)
        if is_read.any():
            cause = _mismatch(parsed[is_read], own, unit)
            if cause:
                blanks.add(column, rest[is_read][np.argsort(-abs(parsed[is_read]), kind="stable")], cause)
            else:
                values[rest[is_read]] = parsed[is_read]
        rest = rest[~is_read]
        if not len(rest) or unit in ("date", "time"):
            break
        amounts = without_unit(column.cells[rest])
        parsed, own = parse_amounts(amounts, table.spelling.decimal), amounts.unit
    blanks.add(column, rest, f"is not a {unit if unit in ('date', 'time') else 'number'}")
    return values


def _mismatch(values: Floats, own: str, unit: str) -> str:
    """A bare number is taken to be in the unit that was learnt, unless that could mean two things."""
    if own == unit:
        return ""
    if unit == "%" and not own:
        return "needs a percent sign, as in the table that was learnt from" if abs(values).max() > 1 else ""
    if unit in ("date", "time"):
        return f"is not a {unit}, as in the table that was learnt from"
    if own in ("date", "time", "%") or (unit and own):
        learnt = f"numbers in {unit}" if unit else "plain numbers"
        return f"does not match the table that was learnt from, which has {learnt}"
    return ""


def extended(table: "Table", name: str, answers: Sequence[Cell], notes: Mapping[str, bool]) -> Sheet:
    """The table with a column of answers after its own."""
    rows = list(zip(*map(_typed, table.columns), answers, strict=True))
    sheet = ExtendedTable([*(column.name for column in table.columns), name], rows)
    sheet.whole = partial(_whole, table, sheet)
    sheet.as_csv = partial(_as_csv, table, name, answers)
    sheet.as_workbook = None
    sheet.notes = notes
    if table.sheets:
        from gadesk.readers.workbook_copy import is_copied_exactly

        sheet.as_workbook = partial(_as_workbook, table, name, answers, stamp_of(table.path))
        if not is_copied_exactly(table.path):
            loss = (
                f"A copy of {table.path.name} gets the values of its sheets. To keep formulas and formats "
                "too, save it as .xlsx and predict from that."
            )
            sheet.notes = {**notes, loss: False}
    return sheet


def _added(table: "Table", name: str, answers: Sequence[Cell]) -> dict[int, Cell]:
    """The cells of the new column, by the numbers of their rows."""
    header = {table.header_row: name} if table.has_header else {}
    return dict(zip(table.columns[0].rows.tolist(), answers, strict=True)) | header


def _as_workbook(table: "Table", name: str, answers: Sequence[Cell], stamp: Stamp) -> bytes:
    from gadesk.readers.workbook_copy import with_column

    if stamp_of(table.path) != stamp:  # The answers might land in the wrong rows.
        raise InputError("has changed since its rows were predicted; predict them again", str(table.path))
    return with_column(table.path, table.sheet, table.columns[-1].position + 1, _added(table, name, answers))


def _typed(column: "Column") -> list[Cell]:
    """Plain numbers as numbers, and everything else as it was written."""
    is_plain = column.kind == "numbers" and not column.unit and not column.cells.fits(_CODE).any()
    texts: list[Cell] = [cell or None for cell in column.cells]
    if not is_plain:
        return texts
    pairs = zip(column.parsed.tolist(), texts, strict=True)
    return [text if value != value else value for value, text in pairs]


def _lines(table: "Table", name: str, answers: Sequence[Cell]) -> list[list[Cell]]:
    """Every row of the file, be it a title, a comment or a gap. Those of the table have their answers."""
    added = _added(table, name, answers)
    width = table.columns[-1].position + 1
    lines = []
    for number, cells in enumerate(table.grid.rows(), 1):
        line: list[Cell] = [*cells[:width], added[number]] if number in added else list(cells)
        while number not in added and line and not line[-1]:
            line.pop()
        lines.append(line)
    while not lines[-1]:
        lines.pop()
    return lines


def _whole(table: "Table", sheet: Sheet) -> Sheet:
    lines = _lines(table, sheet.header[-1], [row[-1] for row in sheet.rows])
    for number, row in zip(table.columns[0].rows.tolist(), sheet.rows, strict=True):
        for column, cell in zip(table.columns, row, strict=False):
            lines[number - 1][column.position] = cell
    first, *others = ([None if cell == "" else cell for cell in line] for line in lines)
    return Sheet(cast(list[str], first), others)


def _as_csv(table: "Table", name: str, answers: Sequence[Cell]) -> bytes:
    """With the table's own encoding, semicolons and decimal commas, by which its cells keep their meaning."""
    mark = "," if table.spelling.decimal == "comma" else "."
    texts = [
        f"{answer:.15g}".replace(".", mark) if isinstance(answer, float) else _kept_as_text(answer)
        for answer in answers
    ]
    lines = _lines(table, name, texts)
    if table.sheets:  # A workbook knows which of its cells are text, but a CSV file does not.
        lines = [list(map(_kept_as_text, line)) for line in lines]
    text = io.StringIO()
    semicolons = table.separator == "semicolon" or (mark == "," and table.separator != "comma")
    csv.writer(text, delimiter=";" if semicolons else ",", lineterminator="\n").writerows(lines)
    if table.sheets or not table.path.is_file():
        return text.getvalue().encode("utf-8-sig")
    return encoded_like(table.path, text.getvalue())


def _kept_as_text(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
