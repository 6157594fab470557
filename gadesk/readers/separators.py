"""Which mark separates the cells of some lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

_MARKS = "\t;|,"
"""Of two that fit as well, the earlier is meant, since it is rarer within a cell."""
_QUOTED = re.compile(r'"[^"]*"')
# A comma within a number, or before a space as in a sentence.
_OWN_COMMA = re.compile(r"(?<=\d),(?=\d)|, ")


def likeliest_mark(lines: Sequence[str]) -> str | None:
    """None if no mark parts at least half of the lines."""
    fits = {mark: _fit(lines, mark) for mark in _MARKS}
    best = max(fits, key=lambda mark: fits[mark])
    return best if fits[best] > 0 else None


def _fit(lines: Sequence[str], mark: str) -> float:
    """The right mark gives rows of one width, and leaves no other mark within their cells."""
    # A cell in quotation marks may hold anything, even the end of a line.
    text = _QUOTED.sub("x", "\n".join(lines))
    rows = list(csv.reader(text.splitlines(), delimiter=mark, quoting=csv.QUOTE_NONE))
    parted = [row for row in rows if len(row) > 1]
    if not parted or 2 * len(parted) < len(rows):
        return 0
    alike = max(Counter(map(len, parted)).values())
    cells = [_OWN_COMMA.sub("", cell) for row in rows for cell in row]
    clean = sum(not any(other in cell for other in _MARKS) for cell in cells)
    return (alike + len(parted)) / len(rows) * (clean + 1) / (len(cells) + 1)
