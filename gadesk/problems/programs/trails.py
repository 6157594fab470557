"""Trails of food: the Santa Fe trail, and a user's own from a file."""

import csv
import re
from pathlib import Path

import numpy as np

from gadesk.core.arrays import Bytes, Data
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import counted
from gadesk.problems.parts.reading import noted
from gadesk.readers.text import place, read_text

HEADINGS = ("east", "south", "west", "north")
EAST, SOUTH, WEST, NORTH = range(4)
DOWN, ACROSS = (0, 1, 0, -1), (1, 0, -1, 0)
LONGEST_SIDE = 500

_SANTA_FE_SIDE = 32
# The trail of J. R. Koza, Genetic Programming (1992). Each leg is a heading, then the lengths of its runs
# of food and of gaps in turn.
_SANTA_FE_LEGS = (
    (EAST, 3),
    (SOUTH, 5),
    (EAST, 3, 1, 5),
    (SOUTH, 4, 1, 4, 2, 7, 1),
    (WEST, 5, 2, 2, 2),
    (SOUTH, 4, 2),
    (EAST, 4, 2),
    (NORTH, 2, 1),
    (EAST, 7, 2),
    (NORTH, 3, 2, 4, 3),
    (EAST, 1, 3),
    (NORTH, 2, 2, 4, 2),
    (EAST, 2, 2),
    (NORTH, 2, 1),
    (EAST, 3, 2),
    (SOUTH, 2, 1, 1, 1, 1, 2, 1, 2),
    (WEST, 3, 3),
    (SOUTH, 1, 3),
    (EAST, 1, 3),
    (SOUTH, 1, 3),
    (WEST, 1, 3),
    (SOUTH, 1),
)

_FOOD, _EMPTY = "#x*1f", ".0-_ "
_STARTS = {"s": EAST, ">": EAST, "v": SOUTH, "<": WEST, "^": NORTH}
_SIZE = re.compile(r"\s*([1-9]\d{0,8})[\sx,;]+([1-9]\d{0,8})[\s,;]*")
_LONGEST_TEXT = 5 * LONGEST_SIDE * LONGEST_SIDE
_KEY = "Write # for food, a dot for an empty cell and S for the start"


def santa_fe() -> Data:
    food = np.zeros((_SANTA_FE_SIDE, _SANTA_FE_SIDE), np.uint8)
    row = column = 0
    for heading, *runs in _SANTA_FE_LEGS:
        for index, length in enumerate(runs):
            for _ in range(length):
                row, column = row + DOWN[heading], column + ACROSS[heading]
                food[row, column] = index % 2 == 0
    return {"food": food, "start": np.array([0, 0, EAST], np.int64)}


def looks_like_trail(head: str) -> bool:
    """Whether it is mostly a drawing in the usual signs. Rows of 0s and 1s could be anything."""
    lines = [line for line in head.lower().splitlines()[:LONGEST_SIDE] if line.strip()]
    drawn = [line for line in lines if re.fullmatch(r'[#x*.s<>^v\s,;"]+', line)]
    has_food = sum(bool(re.search("[#x*]", line)) for line in drawn) > 1
    has_ground = any(re.search("[.s]", line) for line in drawn)
    return has_food and has_ground and len(drawn) >= len(lines) - 3 and 2 * len(drawn) > len(lines)


def _is_remark(line: str) -> bool:
    """Whether it is a title or comment. A row with a slip or two in it must not be passed over as one."""
    if " " not in line.strip() and line.count("#") + line.count(".") > 2:
        return False
    foreign = sum(sign.isalpha() and sign not in _FOOD and sign not in _STARTS for sign in line)
    return foreign > 2 or (foreign > 0 and not re.search(r"[#.*01]", line))


def _cells(lines: list[str]) -> list[list[str]]:
    """A character a cell, unless the cells are set apart, as a spreadsheet does."""
    for separator in ",;\t":
        if sum(separator in line.strip(" ") for line in lines) > len(lines) / 2:
            rows = [[cell.strip() or " " for cell in row] for row in csv.reader(lines, delimiter=separator)]
            if any(len(row) > 1 and len(row[0]) == 1 for row in rows):
                return rows
    words = [line.split() for line in lines]
    is_spaced = len({len(row) for row in words if row}) == 1 or any("." in row[1:-1] for row in words)
    if is_spaced and all(len(word) == 1 for row in words for word in row):
        return words
    return [list(line.rstrip()) for line in lines]


def _rows(path: Path) -> tuple[dict[int, list[str]], tuple[int, int] | None]:
    """The cells by the number of their line, and the width and height if a line above them gives those."""
    text = read_text(path, _LONGEST_TEXT + 1).lower().replace("\xa0", " ").replace("…", "...")
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"is too long for a trail of at most {LONGEST_SIDE} cells each way", str(path))
    lines = dict(enumerate(text.split("\n"), 1))
    drawn = [number for number, line in lines.items() if line.strip() and not _is_remark(line)]
    if not drawn:
        raise InputError(f"holds no trail. {_KEY}", str(path))
    found = _SIZE.fullmatch(lines[drawn[0]])
    size = (int(found[1]), int(found[2])) if found and found.groups() != ("1", "1") else None
    numbers = range(drawn[0] + (size is not None), drawn[-1] + 1)
    return dict(zip(numbers, _cells([lines[number] for number in numbers]), strict=True)), size


def _rectangle(path: Path) -> dict[int, list[str]]:
    """The world wraps round, so its size matters, and a row of another length is never simply filled up."""
    rows, size = _rows(path)
    if size is not None:
        width, height = size
    else:
        rows = {number: row for number, row in rows.items() if row}
        if any("." in row for row in rows.values()):  # Dots mark the empty cells, so a margin is not one.
            margin = min(len("".join(row)) - len("".join(row).lstrip()) for row in rows.values())
            rows = {number: row[margin:] for number, row in rows.items()}
        widths = [len(row) for row in rows.values()]
        width, height = int(np.bincount(widths).argmax()), len(rows)
    if max(width, height) > LONGEST_SIDE:
        raise InputError(f"a trail may be at most {LONGEST_SIDE} cells each way", str(path))
    for index, (number, row) in enumerate(rows.items()):
        if size is not None and (len(row) > width or index >= height):
            cause = f"lies outside the {width} columns and {height} rows that the first line gives"
            raise InputError(cause, place(path, number))
        if size is None and len(row) != width:
            cause = (
                f"has {counted(len(row), 'cell')}, but other rows have {width}. Fill the rows with dots, or "
                "give the width and height in a first line"
            )
            raise InputError(cause, place(path, number))
    first = next(iter(rows), 1)
    numbers = range(first, first + height) if size else rows
    return {number: [*rows.get(number, []), *" " * width][:width] for number in numbers}


def read_trail(path: Path) -> Data:
    rows = _rectangle(path)
    start = None
    for row, (number, cells) in enumerate(rows.items()):
        for column, cell in enumerate(cells):
            if cell in _STARTS and start is not None:
                raise InputError("has a second start, but there is only one ant", place(path, number))
            if cell in _STARTS:
                start = (row, column, _STARTS[cell])
            elif len(cell) > 1 or cell not in _FOOD + _EMPTY:
                cause = f"cell {column + 1} is {excerpt(cell)}, which means nothing in a trail. {_KEY}"
                raise InputError(cause, place(path, number))
    food: Bytes = np.isin(list(rows.values()), list(_FOOD)).astype(np.uint8)
    if not food.any():
        raise InputError(f"has no food. {_KEY}", str(path))
    row, column, heading = start or (0, 0, EAST)
    notes = [
        f"The trail has {counted(int(food.sum()), 'piece')} of food on {counted(len(food), 'row')} of "
        f"{counted(food.shape[1], 'cell')}, from line {next(iter(rows))} on.",
        f"The ant starts in row {row + 1}, column {column + 1}, facing {HEADINGS[heading]}.",
    ]
    return {"food": food, "start": np.array([row, column, heading], np.int64), **noted(notes)}
