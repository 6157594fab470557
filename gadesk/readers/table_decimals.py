"""Which mark is decimal in a table of text."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from gadesk.core.arrays import Integers
from gadesk.readers.amounts import Amounts, evident_mark, first_doubtful, is_money
from gadesk.readers.cells import Cells
from gadesk.readers.points import ask_about_mark, may_group_thousands

_DEGREES = re.compile(r"(?i)latitud|longitud|(\b|_)(lat|lon|long|lng)(\b|_)")
_SAMPLE = 2000


def decimal_mark(
    columns: Sequence[tuple[Cells, Amounts | None]], rows: Integers, path: Path, separator: str, usual: str
) -> str:
    """Empty if nothing shows it and a point will do. A column of dates has no amounts."""
    named = [(cells[0], amounts) for cells, amounts in columns if amounts]
    plain = [each.plain for _, each in named]
    evident = evident_mark(plain)
    if evident:
        return evident
    is_quoted = usual and separator == "comma" and any(each.fits(r"^-?\d+,\d+$").any() for each in plain)
    if usual and (separator != "comma" or is_quoted):
        return usual
    doubted = [] if separator == "comma" else [(each, ",") for each in plain]
    named = [(name, each) for name, each in named if first_doubtful(each.plain, ".") is not None]
    pointed = [each for _, each in named]
    if any(_DEGREES.search(name) for name, _ in named):
        pointed = []  # No latitude or longitude reaches a thousand, so their points are decimal.
    # Semicolons, and dates with points, are what a spreadsheet writes where 1.500 is fifteen hundred.
    has_pointed_dates = any(re.match(r"\d\d?\.\d\d?\.\d{2,4}\b", cells[-1]) for cells, _ in columns)
    is_usual = separator == "semicolon" or has_pointed_dates or any(is_money(each.unit) for each in pointed)
    figures = [text for each in pointed for text in _below_name(each.plain)]
    if may_group_thousands(figures, commas_separate=separator == "comma", is_usual=is_usual):
        doubted += [(each.plain, ".") for each in pointed]
    for column, mark in doubted:
        index = first_doubtful(column, mark)
        if index is not None and usual:
            return usual
        if index is not None:
            raise ask_about_mark(column[index], f"{path}, row {rows[index]}")
    return "point" if separator == "comma" else ""


def _below_name(cells: Cells) -> list[str]:
    """A first cell without a point may be a column's name, such as a year."""
    return list(islice(filter(None, cells["." not in cells[0] :]), _SAMPLE))
