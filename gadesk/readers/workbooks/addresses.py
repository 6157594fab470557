"""Where cells lie. Rows and columns are counted from 1."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

LAST_ROW = 1_048_576
LAST_COLUMN = 16_384

Place = tuple[int, int]
"""A row and a column."""
Address = tuple[str, int, int]
"""A sheet, a row and a column."""


@cache
def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


def column_letters(number: int) -> str:
    letters = ""
    while number > 0:
        number, rest = divmod(number - 1, 26)
        letters = chr(ord("A") + rest) + letters
    return letters


def place_of(text: str) -> Place:
    """Of a cell such as B7. Raises ValueError for anything else."""
    letters = text.rstrip("0123456789")
    place = int(text[len(letters) :]), column_number(letters)
    if not (letters.isalpha() and 1 <= place[0] <= LAST_ROW and place[1] <= LAST_COLUMN):
        raise ValueError(f"{text} is no cell")
    return place


def place_text(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def sheet_prefix(sheet: str) -> str:
    """As a formula has it before a cell of that sheet."""
    plain = sheet.isidentifier() and sheet.isascii()
    return f"{sheet}!" if plain else "'" + sheet.replace("'", "''") + "'!"


class Area(NamedTuple):
    """A rectangle of cells."""

    sheet: str
    top: int
    left: int
    bottom: int
    right: int

    @staticmethod
    def at(address: Address) -> "Area":
        sheet, row, column = address
        return Area(sheet, row, column, row, column)

    @staticmethod
    def of(sheet: str, text: str) -> "Area":
        """From B2 or B2:C5."""
        first, _, last = text.replace("$", "").partition(":")
        return Area(sheet, *place_of(first), *place_of(last or first))

    @property
    def shape(self) -> tuple[int, int]:
        return self.bottom - self.top + 1, self.right - self.left + 1

    @property
    def size(self) -> int:
        return (self.bottom - self.top + 1) * (self.right - self.left + 1)

    @property
    def corner(self) -> Address:
        return self.sheet, self.top, self.left

    def addresses(self) -> Iterator[Address]:
        """Row by row."""
        for row in range(self.top, self.bottom + 1):
            for column in range(self.left, self.right + 1):
                yield self.sheet, row, column

    def text(self, home: str | None = None) -> str:
        """The sheet is named unless it is `home`."""
        cells = place_text(self.top, self.left)
        if self.size > 1:
            cells += f":{place_text(self.bottom, self.right)}"
        return cells if self.sheet == home else sheet_prefix(self.sheet) + cells


def address_text(address: Address, home: str | None = None) -> str:
    return Area.at(address).text(home)
