"""Rows and columns of text cells, and how a text is cut into them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from gadesk.readers.cells import Cells, packed
from gadesk.readers.text import blocks_of

_ROWS_AT_A_TIME = 128
"""With many more, their lists would set off the garbage collector, which doubles the time."""
_LONGEST_CELL = 2**31 - 1


@dataclass(frozen=True, eq=False)
class Grid:
    columns: Sequence[Cells]
    """At least one, and all of the same length."""

    @staticmethod
    def of(rows: Iterable[Sequence[str]], width: int | None = None) -> "Grid":
        """Short rows are filled up with empty cells. With a `width`, long ones are cut to it."""
        rows = iter(rows)
        columns: list[list[str]] = [[] for _ in range(width or 1)]
        height = 0
        while batch := list(islice(rows, _ROWS_AT_A_TIME)):
            texts = list(map(packed, islice(zip_longest(*batch, fillvalue=""), width)))
            columns += [[packed([""]) * height] for _ in texts[len(columns) :]]
            for column, text in zip_longest(columns, texts):
                column.append(text or packed([""]) * len(batch))
            height += len(batch)
        # Each column's pieces are let go as soon as they are joined.
        return Grid([Cells("".join(columns.pop(0))) for _ in range(len(columns))])

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def height(self) -> int:
        return len(self.columns[0])

    def row(self, place: int) -> list[str]:
        return [cells[place] for cells in self.columns]

    def rows(self, end: int | None = None) -> Iterator[tuple[str, ...]]:
        return zip(*(cells[:end] for cells in self.columns), strict=True)


@contextmanager
def _long_cells() -> Iterator[None]:
    """The library's limit holds for the whole process, which may be a user's own program."""
    limit = csv.field_size_limit(_LONGEST_CELL)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def most_cells(lines: Iterable[str], mark: str) -> int:
    with _long_cells():
        return max(map(len, csv.reader(lines, delimiter=mark)))


def delimited_grid(text: str, mark: str, width: int) -> Grid:
    """Raises csv.Error if a quotation mark is left open."""
    blocks = (_well_quoted(block, mark) for block in blocks_of(text, keep_quoted=True))
    with _long_cells():
        return Grid.of(csv.reader(chain.from_iterable(map(io.StringIO, blocks)), delimiter=mark), width)


def _well_quoted(block: str, mark: str) -> str:
    """The library makes something of any quotation marks, even if that swallows rows. So they must pair."""
    opening = rf'"(?<![^\n{mark}]")'
    proper = rf'{opening}[^"]*+"(?:"[^"]*+")*+(?![^\n{mark}])'
    if '"' not in block or re.fullmatch(rf'(?:[^"]*+{proper})*+[^"]*+', block):
        return block
    quoted = re.compile(rf'{opening}[^"]*+(?:"[^"\n{mark}]*+"[^"]*+)*+(?:"[^\n{mark}]*+)?')
    if any(line.count('"') % 2 for line in quoted.sub("", block).split("\n")[:-1]):
        raise csv.Error
    return quoted.sub(_requoted, block)


def _requoted(cell: re.Match[str]) -> str:
    """Quotation marks within a quoted cell are dropped unless they are doubled."""
    if not cell[0][1:].endswith('"'):
        raise csv.Error
    return '"' + re.sub('"("?)', r"\1\1", cell[0][1:-1]) + '"'
