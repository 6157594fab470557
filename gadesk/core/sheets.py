"""The forms in which an answer is taken away."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from gadesk.core.text import number

Cell = str | float | None


class Shown(float):
    """A number with its own way of being shown. It sorts, and goes into a spreadsheet, with every digit."""

    text: str

    @staticmethod
    def of(value: float, text: str) -> "Shown":
        shown = Shown(value)
        shown.text = text
        return shown


class Sheet(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class ExtendedTable(Sheet):
    """A user's own table with a column added. When it is saved, all else in its file stays as it was."""

    whole: Callable[[], Sheet]
    """With the titles, comments and gaps around it. Its header is simply the file's first row."""
    as_csv: Callable[[], bytes]
    as_workbook: Callable[[], bytes] | None
    """If the table is in a workbook, a copy of all of that."""
    notes: Mapping[str, bool]
    """Sentences that name the rows whose added cell is blank, and for each whether their cells are odd."""


def notes_on(sheet: Sheet, *, odd_only: bool = False) -> list[str]:
    notes = sheet.notes if isinstance(sheet, ExtendedTable) else {}
    return [note for note, is_odd in notes.items() if is_odd or not odd_only]


class Text(NamedTuple):
    title: str
    suffix: str
    content: str


def cell_text(cell: Cell, digits: int = 4) -> str:
    if isinstance(cell, Shown) and cell == cell:
        return cell.text
    return cell if isinstance(cell, str) else "" if cell is None or cell != cell else number(cell, digits)
