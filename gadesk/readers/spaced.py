"""Text whose columns are parted by spaces, and names of several words in it."""

import re
from collections.abc import Iterable
from statistics import median_low

from gadesk.readers.cells import SPACES
from gadesk.readers.text import blocks_of

_MOST_LINES = 20_000
_CELL = re.compile(rf'"[^"]*"|^#[{SPACES}]+[^{SPACES}]+|[^{SPACES}]+')
_WORD = re.compile(r'[^\W\d_][^\s"]*')
_MISSING = {"na", "n/a", "nan", "null", "inf", "x"}


def spaced_rows(text: str) -> Iterable[list[str]]:
    """The cells of each line, with any quotation marks around them."""
    if text.count("\n") < _MOST_LINES:
        return _joined_words(text.split("\n"))
    lines = (line for block in blocks_of(text + "\n") for line in block.split("\n")[:-1])
    return map(_CELL.findall, lines)


def _joined_words(lines: list[str]) -> list[list[str]]:
    """New York becomes one cell if that gives all rows the same length."""
    rows: list[list[str]] = [_CELL.findall(line) for line in lines]
    data = [
        place
        for place, row in enumerate(rows)
        if len(row) > 1 and not row[0].startswith(("#", "//", "%")) and any(map(_is_figure, row))
    ]
    if len({len(rows[place]) for place in data}) < 2:
        return rows
    usual = median_low(len(rows[place]) for place in data)
    for split in (_at_wide_gaps, _between_figures):
        parted = {place: split(lines[place], rows[place]) for place in data}
        widths = {len(row) for row in parted.values()}
        width = widths.pop()
        # Where the header has a word for each word of the usual row, a shorter row just lacks a cell.
        is_fitting = width < usual == len(rows[data[0] - 1]) and data[0] > 0 and split is _between_figures
        if not widths and width > 1 and not is_fitting:
            for place in range(data[0]):  # The header's names may have spaces too.
                names = _at_wide_gaps(lines[place], rows[place])
                if len(rows[place]) != width and width - len(names) in (0, 1):
                    parted[place] = names
            return [parted.get(place, row) for place, row in enumerate(rows)]
    return rows


def _is_figure(word: str) -> bool:
    return bool(re.match(r"[-+−]?\.?\d", word))


def _at_wide_gaps(line: str, _words: list[str]) -> list[str]:
    return re.split(r"\s{2,}", line.strip())


def _between_figures(_line: str, words: list[str]) -> list[str]:
    cells: list[str] = []
    follows_word = False
    for word in words:
        is_word = bool(_WORD.fullmatch(word)) and word.lower() not in _MISSING
        if is_word and follows_word:
            cells[-1] += f" {word}"
        else:
            cells.append(word)
        follows_word = is_word
    return cells
