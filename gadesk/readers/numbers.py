"""Numbers as people type them, and files that hold rows of them."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.readers.text import place, read_text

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


@dataclass(frozen=True, eq=False)
class NumberFile:
    """A text file as its lines of numbers and its other lines. Comments and empty lines are in neither."""

    path: Path
    rows: Sequence[Row]
    texts: Sequence[tuple[int, str]]
    damage: InputError | None
    """What is wrong with the first line that is among the numbers and starts like them, but is not."""
    comments: Sequence[tuple[int, str]] = ()
    """The first ones, each with its line. One may be a heading."""
    doubtful: tuple[int, str] | None = None
    """A number such as 2.738 and its line, if no other shows that points are decimal."""

    @cached_property
    def widths(self) -> Integers:
        return np.array([len(row.numbers) for row in self.rows], np.int64)

    def numbers(self, first: int = 0, end: int | None = None) -> Floats:
        """Those of some rows, one after another."""
        return np.fromiter(chain.from_iterable(row.numbers for row in self.rows[first:end]), float)

    def fault(self, row: int, cause: str) -> InputError:
        """A row past the end stands for the last."""
        if not self.rows:
            return InputError(cause, str(self.path))
        return InputError(cause, place(self.path, self.rows[min(row, len(self.rows) - 1)].line))


_STARTS_WITH_NUMBER = re.compile(r"""[\s"',;|]*[-+−]?[.,]?\d[\d.,eE+-]*($|[\s"';|\u00a0\u202f])""")
_COMMENT = re.compile(r"#(?!DIV/0!|N/A|VALUE!|REF!|NAME\?|NUM!)|//")  # A spreadsheet's error is no comment.
_POINTED = re.compile(r"(?<!\d)\d*\.\d+")
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_MOST_COMMENTS = 100
_SEPARATORS = re.compile(r"""[ \t;|"]+|,(?= |"|$)|^,+""")
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(0,\d+|\d+,(\d{1,2}|\d{4,}))(?![\d,.])")


def read_number_file(path: Path) -> NumberFile:
    return number_file(read_text(path), path)


@lru_cache(2)  # A file's start and then all of it are read to recognise it, and again by its problem.
def number_file(text: str, path: Path) -> NumberFile:
    candidates = []
    texts = []
    comments: list[tuple[int, str]] = []
    for line_number, whole in enumerate(text.split("\n"), 1):
        line, *comment = _COMMENT.split(whole, 1)
        line = line.strip(" \t\u00a0,;|\x1a")
        if comment and len(comments) < _MOST_COMMENTS:
            comments.append((line_number, comment[0].strip()))
        if _STARTS_WITH_NUMBER.match(line):
            candidates.append((line_number, line))
        elif line.strip('",;'):
            texts.append((line_number, line))
    rows: list[Row] = []
    damage = None
    for candidate, parsed in zip(candidates, _parse_lines(candidates, path), strict=True):
        if isinstance(parsed, Row):
            rows.append(parsed)
            continue
        texts.append(candidate)
        is_title = not rows and re.search(r"[^\W\d]{2}", candidate[1])  # Such as "20 cities".
        if damage is None and not is_title:
            damage = parsed
    return NumberFile(path, rows, sorted(texts), damage, comments, _doubtful_point(candidates))


def _doubtful_point(lines: Sequence[tuple[int, str]]) -> tuple[int, str] | None:
    first = None
    for line, text in lines:
        for found in _POINTED.findall(text) if "." in text else ():
            if not _EITHER_WAY.fullmatch(found):
                return None
            first = first or (line, found)
    return first


def parse_rows(texts: Iterable[tuple[int, str]], path: Path) -> list[Row]:
    """The numbers on each numbered line. White space, semicolons or commas may separate them."""
    rows = []
    for parsed in _parse_lines(texts, path):
        if isinstance(parsed, InputError):
            raise parsed
        rows.append(parsed)
    return rows


def _parse_lines(texts: Iterable[tuple[int, str]], path: Path) -> Iterator[Row | InputError]:
    lines = [(number, [cell for cell in _SEPARATORS.split(line) if cell]) for number, line in texts]
    # Where nothing else separates the numbers of a row, commas do. A count alone on a line tells nothing.
    separated = sum(len(cells) > 1 for _, cells in lines)
    if sum(len(cells) == 1 and "," in cells[0] for _, cells in lines) > separated:
        lines = [(number, [part for cell in cells for part in cell.split(",")]) for number, cells in lines]
    comma_is_decimal = any(_DECIMAL_COMMA.search(cell) for _, cells in lines for cell in cells if "," in cell)
    for line_number, cells in lines:
        try:
            numbers = [
                float(cell)
                if cell.isdecimal() and len(cell) < 300
                else parse_number(cell, comma_is_decimal=comma_is_decimal or None)
                for cell in cells
            ]
        except InputError as error:
            yield InputError(error.cause, place(path, line_number))
        else:
            yield Row(line_number, numbers)
