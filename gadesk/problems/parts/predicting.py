"""Reads new rows as the fitted table was read, and gives them back with one more column."""

import csv
import io
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from gadesk.core.arrays import Array, Data, Floats
from gadesk.core.errors import excerpt
from gadesk.core.sheets import Cell, ExtendedTable, Sheet
from gadesk.problems.parts.features import encoded
from gadesk.problems.parts.tabular import Tabular

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_CODE = r"^\+|^0\d|\d{16}|^\d+E\d+$"
"""What would not survive as a number: a telephone number, a postcode, or a long or lettered identifier."""
_FORMULA = re.compile(r"\s*([=@]|[-+].*[(|!A-DF-Za-df-z])")


def read_new_rows(problem: Tabular, data: Data, path: Path) -> "Table":
    from gadesk.readers.table import Spelling, read_table

    stated = [setting.replace("auto", "") for setting in (problem.decimal, problem.dates)]
    decimal, dates, header, sheet = data["spelling"].tolist() if "spelling" in data else [*stated, "auto", ""]
    read = partial(read_table, path, header=header, like=Spelling(decimal, dates))
    table = read()
    return read(sheet) if sheet in table.sheets and sheet != table.sheet else table


def new_inputs(table: "Table", data: Data) -> tuple[Floats, Array]:
    """The features of each row, and which rows have them all."""
    inputs = np.empty((len(data["columns"]), len(table)))
    columns = []
    for name in dict.fromkeys(data["columns"].tolist()):
        column = table.column(name, str(table.path))
        places = np.flatnonzero(data["columns"] == name)
        levels = data["levels"][places].tolist()
        inputs[places] = encoded(column, levels)
        if any(levels):
            strangers = np.flatnonzero(~inputs[places].any(axis=0) & ~column.missing)
            if len(strangers):
                index = int(strangers[0])
                cause = f"{excerpt(column.cells[index])} did not occur in the table that was learnt from"
                raise column.fault(index, cause)
        elif "units" in data:
            require_unit(column, str(data["units"][places[0]]))
        columns.append(column)
    if "origins" in data:
        inputs -= data["origins"][:, None]
    return np.nan_to_num(inputs), table.complete(columns, 1)


def require_unit(column: "Column", unit: str) -> None:
    """A bare number is taken to be in the unit that was learnt, unless that could mean two things."""
    if column.unit == unit or column.missing.all():
        return
    index = int(np.nanargmax(np.abs(column.parsed)))
    cell = excerpt(column.cells[index])
    if unit == "%" and not column.unit:
        if abs(column.parsed[index]) > 1:
            raise column.fault(index, f"{cell} needs a percent sign, as in the table that was learnt from")
    elif unit in ("date", "time"):
        raise column.fault(index, f"{cell} is not a {unit}, as in the table that was learnt from")
    elif column.unit in ("date", "time", "%") or (unit and column.unit):
        learnt = f"numbers in {unit}" if unit else "plain numbers"
        raise column.fault(index, f"{cell} does not match the table that was learnt from, which has {learnt}")


def extended(table: "Table", name: str, answers: Sequence[Cell]) -> Sheet:
    """The table with a column of answers after its own."""
    rows = list(zip(*map(_typed, table.columns), answers, strict=True))
    sheet = ExtendedTable([*(column.name for column in table.columns), name], rows)
    sheet.whole = partial(_whole, table, sheet)
    sheet.as_csv = partial(_as_csv, table, name, answers)
    return sheet


def _typed(column: "Column") -> list[Cell]:
    """Plain numbers as numbers, and everything else as it was written."""
    is_plain = column.kind == "numbers" and not column.unit and not column.cells.str.contains(_CODE).any()
    if not is_plain:
        return list(column.cells.to_list())
    pairs = zip(column.parsed.tolist(), column.cells.to_list(), strict=True)
    return [text if value != value else value for value, text in pairs]


def _lines(table: "Table", name: str, answers: Sequence[Cell]) -> list[list[Cell]]:
    """Every row of the file, be it a title, a comment or a gap. Those of the table have their answers."""
    added: dict[int, Cell] = dict(zip(table.columns[0].rows.tolist(), answers, strict=True))
    added[table.header_row] = name
    width = table.columns[-1].position + 1
    lines = []
    for number, cells in enumerate(table.grid.iter_rows(), 1):
        line = [*cells[:width], added[number]] if number in added else list(cells)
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


def _as_csv(table: "Table", name: str, answers: Sequence[Cell]) -> str:
    """With the table's own semicolons and decimal commas, by which its cells keep their meaning."""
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
    return text.getvalue()


def _kept_as_text(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
