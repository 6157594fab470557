"""Rows of cells from a spreadsheet, as the settings of variables."""

import csv
import io
import re
from collections.abc import Sequence

from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.spec import plain_name
from gadesk.problems.parts.declaration import FIELD_NAMES, TYPE_NAMES
from gadesk.problems.parts.variables import Variable

MOST_ROWS = 500
_NUMBER = re.compile(r"[-+−]?[\d.,]*\d(?:[eE][-+]?\d+)?|-?(?:inf|∞)")


def _field(heading: str) -> str:
    name = plain_name(re.sub(r"\(.*\)", "", heading))
    return "unit" if name in ("unit", "units") else FIELD_NAMES.get(name, name)


def _type(text: str) -> str:
    return TYPE_NAMES.get(plain_name(text), plain_name(text))


def pasted_variables(text: str, columns: Sequence[str]) -> list[dict[str, str]]:
    """`columns` are those of the grid, from the cell on where the text is pasted."""
    first = text.strip().partition("\n")[0]
    separator = next(
        (each for each in "\t;," if each in first and (each == "\t" or columns[0] == "name")), "\t"
    )
    try:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        rows = [list(map(str.strip, row)) for row in reader]
    except csv.Error:
        raise InputError("the clipboard does not hold rows of cells") from None
    rows = [row for row in rows if any(row)]
    if len(rows) > MOST_ROWS:
        raise InputError(
            f"at most {MOST_ROWS} rows can be pasted; for more, use a count and a table of bounds"
        )
    known = [*Variable.parameters(), "unit"]
    headings = list(map(_field, rows[0])) if rows else []
    if sum(name in known for name in headings) > 1:
        for name, typed in zip(headings, rows.pop(0), strict=True):
            if name and (name not in known or headings.count(name) > 1):
                raise unknown("column", typed, [each for each in known if each != name], "The pasted cells")
    else:
        headings = _by_contents(rows) if columns[0] == "name" else list(columns)
    if any(any(row[len(headings) :]) for row in rows):
        raise InputError(
            "it is unclear what the pasted columns are; put headings such as Name, Low and High above"
        )
    return [_variable(dict(zip(headings, row, strict=False))) for row in rows]


def _by_contents(rows: Sequence[Sequence[str]]) -> list[str]:
    """After the name, numbers are the bounds and the present value, and words are a label."""
    types = Variable.parameters()["type"].choices
    waiting = {True: ["low", "high", "present"], False: ["label", "unit"]}
    headings = ["name"]
    for column in range(1, max(map(len, rows), default=0)):
        cells = [row[column] for row in rows if column < len(row) and row[column]]
        free = waiting[all(map(_NUMBER.fullmatch, cells))]
        if cells and all(_type(cell) in types for cell in cells):
            headings.append("type")
        elif free:
            headings.append(free.pop(0))
        else:
            break
    return headings


def _variable(cells: dict[str, str]) -> dict[str, str]:
    cells.pop("", None)
    if unit := cells.pop("unit", ""):
        cells["label"] = f"{cells.get('label') or cells.get('name', '')}, {unit}"
    for name in cells.keys() & {"type", "scale"}:
        choices = Variable.parameters()[name].choices
        typed, cells[name] = cells[name], _type(cells[name]) or choices[0]
        if cells[name] not in choices:
            raise InputError(f"{excerpt(typed)} is not a {name}; use one of {', '.join(choices)}")
    return cells
