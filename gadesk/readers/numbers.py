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
from gadesk.readers.markup import without_markup
from gadesk.readers.points import EITHER_WAY, MILLIONS, ask_about_mark, may_group_thousands
from gadesk.readers.text import place, read_text

_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?|[+-]?[1-9]\d?(,\d\d)+,\d{3}(\.\d*)?")
"""In threes or, as in India, in twos before the last three."""
_GROUPED_WITH_POINTS = re.compile(r"[+-]?[1-9]\d{0,2}((\.\d{3})+,\d*|(\.\d{3}){2,})")
_GROUP_SPACES = re.compile(r"(?<=\d)[ '_\u00a0\u202f\u2019](?=\d{3}(\D|$))")


def parse_number(text: str, *, comma_is_decimal: bool | None = None) -> float:
    """A finite number with a decimal point or comma. `comma_is_decimal` settles 1,234 and 1.234."""
    plain = _GROUP_SPACES.sub("", text.strip().replace("−", "-"))
    if _GROUPED_WITH_POINTS.fullmatch(plain) or (comma_is_decimal and EITHER_WAY.fullmatch(plain)):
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
    """A number such as 2.738 and its line, if its point may well group thousands."""
    decimal: str = "auto"

    @cached_property
    def widths(self) -> Integers:
        return np.array([len(row.numbers) for row in self.rows], np.int64)

    def numbers(self, first: int = 0, end: int | None = None) -> Floats:
        """Those of some rows, one after another."""
        return np.fromiter(chain.from_iterable(row.numbers for row in self.rows[first:end]), float)

    def require_clear_points(self, kind: str) -> None:
        if self.doubtful:
            raise ask_about_mark(self.doubtful[1], place(self.path, self.doubtful[0]), kind=kind)

    def fault(self, row: int, cause: str) -> InputError:
        """A row past the end stands for the last."""
        if not self.rows:
            return InputError(cause, str(self.path))
        return InputError(cause, place(self.path, self.rows[min(row, len(self.rows) - 1)].line))


_STARTS_WITH_NUMBER = re.compile(r"""[\s"',;|]*[-+−]?[.,]?\d[\d.,eE+-]*($|[\s"';|\u00a0\u202f])""")
_COMMENT = re.compile(r"#(?!DIV/0!|N/A|VALUE!|REF!|NAME\?|NUM!)|//")  # A spreadsheet's error is no comment.
_FIGURES = re.compile(r"\.?\d+(?:\.\d+)*(?:[eE][-+]?\d+)?")
_CLEAR_POINT = re.compile(r"(?<![\d.])((0?|\d{4,})\.\d+|\d+\.(\d{1,2}|\d{4,}))(?![\d.])")
_MOST_COMMENTS = 100
_SEPARATORS = re.compile(r"""[ \t;|"]+|,(?= |"|$)|^,+""")
_DECIMAL_COMMA = re.compile(r"(?<![\d,.])(0,\d+|\d+,(\d{1,2}|\d{4,}))(?![\d,.])")


def read_number_file(path: Path, decimal: str = "auto") -> NumberFile:
    return number_file(read_text(path), path, decimal)


@lru_cache(2)  # A file's start and then all of it are read to recognise it, and again by its problem.
def number_file(text: str, path: Path, decimal: str) -> NumberFile:
    candidates = []
    texts = []
    comments: list[tuple[int, str]] = []
    for line_number, whole in enumerate(without_markup(text).split("\n"), 1):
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
    for candidate, parsed in zip(candidates, _parse_lines(candidates, path, decimal), strict=True):
        if isinstance(parsed, Row):
            rows.append(parsed)
            continue
        texts.append(candidate)
        is_title = not rows and re.search(r"[^\W\d]{2}", candidate[1])  # Such as "20 cities".
        if damage is None and not is_title:
            damage = parsed
    named = [each for each in texts if re.search(r"[:=]\W*\d[\d\W]*$", each[1][:2000])]
    doubtful = _doubtful_point(sorted([*candidates, *named])) if decimal == "auto" else None
    return NumberFile(path, rows, sorted(texts), damage, comments, doubtful, decimal)


def _shows_decimal_comma(cells: Sequence[str]) -> bool:
    if any(_DECIMAL_COMMA.search(cell) for cell in cells if "," in cell):
        return True
    return any(MILLIONS.fullmatch(cell) for cell in cells if cell.count(".") == 2)


def _doubtful_point(lines: Sequence[tuple[int, str]]) -> tuple[int, str] | None:
    pointed = [(line, text) for line, text in lines if "." in text]
    if not pointed or any(_CLEAR_POINT.search(text) for _, text in pointed):
        return None
    cells = [cell for _, text in lines for cell in _SEPARATORS.split(text)]
    rows = [_FIGURES.findall(text) for _, text in pointed]
    # A first column of whole numbers only counts the lines.
    skip = int(all(len(row) > 2 and row[0].isdecimal() for row in rows))
    figures = [text for row in rows for text in row[skip:]]
    commas = all(re.search(r"\d,[-\d]*\.", text) for _, text in pointed)
    if (not commas and _shows_decimal_comma(cells)) or not may_group_thousands(
        figures, commas_separate=commas
    ):
        return None
    pairs = zip(pointed, rows, strict=True)
    return next((line, text) for (line, _), row in pairs for text in row if EITHER_WAY.fullmatch(text))


def parse_rows(texts: Iterable[tuple[int, str]], path: Path, decimal: str = "auto") -> list[Row]:
    """The numbers on each numbered line. White space, semicolons or commas may separate them."""
    rows = []
    for parsed in _parse_lines(texts, path, decimal):
        if isinstance(parsed, InputError):
            raise parsed
        rows.append(parsed)
    return rows


def _parse_lines(texts: Iterable[tuple[int, str]], path: Path, decimal: str) -> Iterator[Row | InputError]:
    lines = [(number, [cell for cell in _SEPARATORS.split(line) if cell]) for number, line in texts]
    # Where nothing else separates the numbers of a row, commas do. A count alone on a line tells nothing.
    separated = sum(len(cells) > 1 for _, cells in lines)
    if sum(len(cells) == 1 and "," in cells[0] for _, cells in lines) > separated:
        lines = [(number, [part for cell in cells for part in cell.split(",")]) for number, cells in lines]
    every = [cell for _, cells in lines for cell in cells]
    comma_is_decimal = _shows_decimal_comma(every) or {"comma": True, "point": False}.get(decimal)
    for line_number, cells in lines:
        try:
            numbers = [
                float(cell)
                if cell.isdecimal() and len(cell) < 300
                else parse_number(cell, comma_is_decimal=comma_is_decimal)
                for cell in cells
            ]
        except InputError as error:
            yield InputError(error.cause, place(path, line_number))
        else:
            yield Row(line_number, numbers)
