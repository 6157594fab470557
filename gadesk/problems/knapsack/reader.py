"""0/1 knapsack files: the number of items and the capacity, then a value and a weight for each item."""

import re
from pathlib import Path

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError
from gadesk.core.text import counted, number
from gadesk.readers.numbers import number_rows
from gadesk.readers.text import place, read_text

MOST_ITEMS = 1_000_000
LARGEST_NUMBER = 1e15


def read_knapsack(path: Path) -> Data:
    text = read_text(path)
    rows = number_rows(text, path)
    numbers = np.array([value for row in rows for value in row.numbers])
    lines = np.repeat([row.line for row in rows], [len(row.numbers) for row in rows])

    def fault(index: int, cause: str) -> InputError:
        return InputError(cause, place(path, lines[index]))

    if len(numbers) < 2:
        raise InputError("a knapsack file must start with the number of items and the capacity", str(path))
    count = int(numbers[0])
    if count != numbers[0] or not 1 <= count <= MOST_ITEMS:
        wanted = f"a whole number from 1 to {MOST_ITEMS:,}"
        cause = f"the number of items must be {wanted}, not {number(numbers[0])}. Is this a knapsack file?"
        raise fault(0, cause)
    end = 2 + 2 * count
    item_rows = [row for row in rows if lines[1] < row.line <= lines[min(end, len(lines)) - 1]]
    if 2 * sum(len(row.numbers) == 2 for row in item_rows) > len(item_rows):
        # With an item a line, a line of another length would shift every later value into a weight.
        for row in item_rows[:-1]:
            if len(row.numbers) != 2:
                found = counted(len(row.numbers), "number")
                raise InputError(f"an item needs a value and a weight, not {found}", place(path, row.line))
    if len(numbers) < end:
        raise fault(-1, f"the file ends after {(len(numbers) - 2) // 2:,} of its {count:,} items")

    # Published files end with an optimal selection. It is recognised so as to be skipped, never used.
    rest = numbers[end:]
    if len(rest) and lines[end] == lines[end - 1] != lines[end - 3]:
        raise fault(end, f"the items end in the middle of this line; are there really {count:,}?")
    if len(rest) and not (len(rest) == count and np.isin(rest, (0, 1)).all()):
        raise fault(end, f"after the {count:,} items there may only be a selection of as many 0s and 1s")
    outside = np.flatnonzero((numbers < 0) | (numbers > LARGEST_NUMBER))
    if len(outside):
        index = outside[0]
        what = "a weight" if index % 2 else "a value"
        if index == 1:
            what = "the capacity"
        raise fault(index, f"{what} must be from 0 to {LARGEST_NUMBER:g}, not {number(numbers[index])}")
    if re.search(r"^\W*weights?\W+(values?|profits?)\W*$", text[:10_000], re.IGNORECASE | re.MULTILINE):
        raise InputError("the heading puts weights first, but each item must give its value first", str(path))
    return {
        "values": numbers[2:end:2].copy(),
        "weights": numbers[None, 3:end:2].copy(),
        "capacity": numbers[1:2].copy(),
    }
