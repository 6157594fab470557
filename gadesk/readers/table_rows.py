"""Which rows of a grid are the table, and why the others are not."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Integers
from gadesk.core.errors import InputError
from gadesk.readers.cells import SPACES, Cells
from gadesk.readers.grid import Grid
from gadesk.readers.table_cells import COMMENT

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|average|avg|mean|median):?", re.IGNORECASE)
_SUBTOTAL = rf"(?i)([^{SPACES}] |^sub-?)total:?$"
_NUMERIC = re.compile(r"[-+−(]?[$€£]?\.?\d")
_FAULT = r"^#(N/A|[A-Z/0]+[!?])$"
"""What a spreadsheet shows for a formula that failed."""
_KEPT_AS_TEXT = r'^="([^"]*)"$'
"""How an export stops a spreadsheet from dropping the zeros of 007."""
_MOST_NOTES = 10


class Body(NamedTuple):
    columns: list[Cells]
    """With the header, and without empty ones."""
    positions: list[int]
    """The place of each column in the grid."""
    rows: Integers
    """The number of each of its rows in the file, from 1."""
    skipped: dict[str, Integers]
    """For each reason, the numbers of the rows that were left out for it."""


def find_body(grid: Grid, path: Path, *, keep_totals: bool) -> Body:
    grid = Grid([cells.stripped() for cells in grid.columns])
    if any(cell.startswith('="') for row in grid.rows(_MOST_NOTES) for cell in row):
        grid = Grid(
            [each.substituted(_KEPT_AS_TEXT, r"\1") if each.holds('="') else each for each in grid.columns]
        )
    filled = np.stack([cells.filled() for cells in grid.columns])
    counts = filled.sum(axis=0)
    comments = _comments(grid, counts)
    rows = np.flatnonzero((counts > 0) & ~comments)
    if not len(rows):
        raise InputError("has no cells", str(path))
    start = _title_rows(grid, rows, counts)
    skipped = {"a comment": np.flatnonzero(comments), "a title": rows[:start]}
    rows = rows[start:]
    end = len(rows) - _note_rows(grid, rows, counts)
    skipped["a note below the table"] = rows[end:]
    rows = rows[:end]
    if not keep_totals:
        totals = _totals(grid, rows)
        skipped["a total or average"] = rows[totals]
        rows = rows[~totals]
    repeats = _repeated_headers(grid, rows)
    skipped["a repeat of the header"] = rows[repeats]
    rows = rows[~repeats]

    in_use = filled[:, rows].sum(axis=1)
    last = np.flatnonzero(in_use)[-1]
    if not filled[last, rows[0]] and 2 * in_use[last] < len(rows):
        row = rows[filled[last, rows]][0] + 1
        raise InputError(
            "has more cells than the first row; is there a separator inside a value?", f"{path}, row {row}"
        )
    numbered = {reason: places + 1 for reason, places in skipped.items() if len(places)}
    positions = np.flatnonzero(in_use).tolist()
    return Body([grid.columns[place][rows] for place in positions], positions, rows + 1, numbered)


def _has_number(grid: Grid, row: int) -> bool:
    return any(_NUMERIC.match(cell) for cell in grid.row(int(row)))


def _comments(grid: Grid, counts: Array) -> Array:
    starts = grid.columns[0]
    if not any(map(starts.holds, "#/%")):
        return np.zeros(len(starts), bool)
    marked = starts.fits(COMMENT)
    if not marked.any():
        return marked
    marked &= ~starts.fits(_FAULT, marked)
    others = np.flatnonzero(~marked & (counts > 1))
    numbered = starts.fits(f"^#[^{SPACES}]", marked & (counts > 1)).sum()
    if len(others) <= 1 <= numbered:  # The rows themselves are called #1, #2 and so on.
        return np.asarray(marked & (counts == 1))
    marked[_numbered_names(grid, marked, others)] = False
    # Programs often write the header as a comment, and offices call their first column #.
    first = next((int(row) for row in others[:_MOST_NOTES] if _has_number(grid, row)), 0)
    has_header = (counts[others[others < first]] >= counts[first] - 1).any()
    if first and not has_header and counts[first - 1] >= counts[first] and not _has_number(grid, first - 1):
        marked[first - 1] &= counts[first - 1] > counts[others].max()
    return marked


def _numbered_names(grid: Grid, marked: Array, others: Integers) -> Integers:
    """Rows such as `#2 pencil,3,1`. Where other rows start with digits, such a row was commented out."""
    starts, numeric = grid.columns[0], f"^{_NUMERIC.pattern}"
    sample = starts[others[len(others) > 1 :][-200:]]
    if grid.width < 2 or 2 * sample.matches(numeric).sum() >= len(sample):
        return others[:0]
    rows = np.flatnonzero(marked)
    has_number = np.any([cells[rows].fits(numeric) for cells in grid.columns[1:]], axis=0)
    is_item = starts[rows].fits(r"^#\d") & has_number
    has_header = not _has_number(grid, others[0])
    return np.asarray(rows[is_item & (rows >= has_header * others[0])])


def _title_rows(grid: Grid, rows: Integers, counts: Array) -> int:
    """A title fills fewer cells than a row of data. A header may leave its corner empty."""
    usual = np.median(counts[rows[len(rows) // 2 :]])
    start = int(np.argmax(counts[rows] >= min(usual, max(2, 0.6 * usual))))
    for index in range(start + 1, min(start + _MOST_NOTES, len(rows) - 1)):  # A title may hold a separator.
        is_fuller = counts[rows[index]] > counts[rows[:index]].max()
        if is_fuller and not _has_number(grid, rows[index]) and not _holds_units(grid, rows[index]):
            return index
    below = list(filter(None, grid.row(int(rows[start + 1])))) if start + 2 < len(rows) else []
    is_above_names = len(set(below)) == len(below) > 1 and not _has_number(grid, rows[start + 1])
    return start + (is_above_names and _holds_units(grid, rows[start]))


def _holds_units(grid: Grid, row: int) -> bool:
    """Names tell columns apart. Units, after any label, are all the same or all in brackets."""
    cells = list(filter(None, grid.row(int(row))))[1:]
    in_brackets = all(re.fullmatch(r"\(.*\)|\[.*\]", cell) for cell in cells)
    return len(cells) > 1 and not _has_number(grid, row) and (in_brackets or len(set(cells)) == 1)


def _note_rows(grid: Grid, rows: Integers, counts: Array) -> int:
    """How many last rows are one phrase each, such as `Source: the 2020 census`."""
    if counts[rows[0]] < 2:
        return 0
    notes = 0
    for row in rows[:1:-1][:_MOST_NOTES]:
        text = next(filter(None, grid.row(int(row))))
        if counts[row] > 1 or not re.search(r"[^\W\d]{2}:? +\w", text):
            break
        notes += 1
    return notes


def _totals(grid: Grid, rows: Integers) -> Array:
    """Which rows sum up others: the last ones, and subtotals. Any other such word is a category."""
    labels = next(cells for cells in grid.columns if cells.filled().any())
    may_have_any = labels.holds("l") or labels.holds("L")  # A column of numbers is spared the search.
    totals: Array = labels.fits(_SUBTOTAL)[rows] if may_have_any else np.zeros(len(rows), bool)
    totals[0] = False
    if 2 * totals.sum() > len(rows):
        totals[:] = False
    for index in range(len(rows) - 1, 1, -1)[:_MOST_NOTES]:
        if totals[index]:
            continue
        place, label = next((place, cell) for place, cell in enumerate(grid.row(int(rows[index]))) if cell)
        if not _TOTAL.fullmatch(label) or grid.columns[place].equals(label)[rows[1:index]].any():
            break
        totals[index] = True
    return totals


def _repeated_headers(grid: Grid, rows: Integers) -> Array:
    """Files that were joined, or printed in pages, have the header more than once."""
    header = grid.row(int(rows[0]))
    repeats = np.zeros(len(rows), bool)
    if len(rows) > 1 and not _has_number(grid, rows[0]) and _has_number(grid, rows[-1]):
        repeats[1:] = True
        for cells, name in zip(grid.columns, header, strict=True):
            repeats[repeats] = cells[rows[repeats]].equals(name)
    return repeats
