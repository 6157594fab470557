"""Numbers as people type them, and files that hold rows of them."""

import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from gadesk.core.errors import InputError, excerpt
from gadesk.readers.text import place

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_GROUPED_WITH_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}((\.\d{3})+,\d*|(\.\d{3}){2,})")
_GROUP_SPACES = re.compile(r"(?<=\d)[ '_\u00a0\u202f\u2019](?=\d{3}(\D|$))")


def parse_number(text: str, *, comma_is_decimal: bool | None = None) -> float:
    """A finite number with a decimal point or comma. `comma_is_decimal` settles what 1,234 means."""
    plain = _GROUP_SPACES.sub("", text.strip().replace("−", "-"))
    if _GROUPED_WITH_POINTS.fullmatch(plain):
        plain = plain.replace(".", "")
    elif _GROUPED.fullmatch(plain):
        either_way = plain.count(",") == 1 and "." not in plain
        if either_way and comma_is_decimal is None:
            readings = f"{plain.replace(',', '')} or {plain.replace(',', '.')}"
            raise InputError(f"{excerpt(text)} could mean {readings}; write one of those")
        if not (either_way and comma_is_decimal):
            plain = plain.replace(",", "")
    plain = plain.replace(",", ".")
    if not _PLAIN.fullmatch(plain) or not math.isfinite(float(plain)):
        raise InputError(f"{excerpt(text)} is not a number")
    return float(plain)


class Row(NamedTuple):
    line: int
    numbers: list[float]


_STARTS_WITH_NUMBER = re.compile(r"""[\s"',;|]*[-+−]?[.,]?\d[\d.,eE+-]*($|[\s"';|])""")
_HEADING = re.compile(r"\W*((values?|profits?|weights?)\W*){2}", re.IGNORECASE)
_SEPARATORS = re.compile(r"""[ \t;|"]+|,(?= |"|$)|^,+""")
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(0,\d+|\d+,(\d{1,2}|\d{4,}))(?![\d,.])")


def number_lines(text: str) -> Iterator[tuple[int, str]]:
    """The numbered lines of data, without comments, empty rows and any title above the first number."""
    started = False
    for line_number, line in enumerate(text.splitlines(), 1):
        line = line.partition("#")[0].strip(" \t\u00a0,;|\x1a")
        started = started or bool(_STARTS_WITH_NUMBER.match(line))
        if started and line.strip('",;') and not _HEADING.fullmatch(line):
            yield line_number, line


def number_rows(text: str, path: Path) -> list[Row]:
    return parse_rows(number_lines(text), path)


def parse_rows(texts: Iterable[tuple[int, str]], path: Path) -> list[Row]:
    """The numbers on each numbered line. White space, semicolons or commas may separate them."""
    lines = [(number, [cell for cell in _SEPARATORS.split(line) if cell]) for number, line in texts]
    # Where nothing else separates the numbers of a row, commas do.
    if sum(len(cells) == 1 for _, cells in lines) * 2 > len(lines):
        lines = [(number, [part for cell in cells for part in cell.split(",")]) for number, cells in lines]
    comma_is_decimal = any(_DECIMAL_COMMA.search(cell) for _, cells in lines for cell in cells if "," in cell)
    rows = []
    for line_number, cells in lines:
        try:
            numbers = [
                float(cell)
                if cell.isdecimal() and len(cell) < 300
                else parse_number(cell, comma_is_decimal=comma_is_decimal or None)
                for cell in cells
            ]
        except InputError as error:
            raise InputError(error.cause, place(path, line_number)) from None
        rows.append(Row(line_number, numbers))
    return rows
