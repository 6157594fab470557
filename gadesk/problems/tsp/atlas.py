"""A chart of distances as a road atlas prints it, with the names of the places on its diagonal."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError, excerpt
from gadesk.problems.parts.reading import noted, numbered
from gadesk.problems.tsp.matrix import NO_ROAD, named_places, settle_roads
from gadesk.problems.tsp.tsplib import LARGEST_NUMBER
from gadesk.readers.points import ask_about_mark
from gadesk.readers.text import WORKBOOKS

_MOST_BYTES = 500_000
"""A larger file is not read twice to see whether it is such a chart."""
_NAME = re.compile(r"\W*[^\W\d]")
_EMPTY = ("", "-", "–", "—")


class Atlas(NamedTuple):
    path: Path
    cells: list[list[str]]
    rows: list[int]
    """The number of each of its rows in the file."""
    others: list[int]
    """Those of the rows above and below it."""
    sheet: str


def find_atlas(path: Path, sheet: str = "", separator: str = "auto") -> Atlas | None:
    from gadesk.readers.table_cells import text_cells, workbook_cells

    try:
        if path.stat().st_size > _MOST_BYTES:
            return None
        if path.suffix.lower() in WORKBOOKS:
            grid, sheet, *_ = workbook_cells(path, sheet)
        else:
            grid, sheet = text_cells(path, separator)[0], ""
    except (InputError, OSError):
        return None  # Reading it as a table says what is wrong.
    if grid.height > 2 * grid.width + 20:
        return None
    every = {at: [cell.strip() for cell in row] for at, row in enumerate(grid.rows(), 1)}
    rows = [at for at, row in every.items() if any(row)]
    used = [column for column in range(grid.width) if any(every[at][column] for at in rows)]
    for start in range(len(rows) - len(used) + 1 if len(used) >= 3 else 0):
        own = rows[start : start + len(used)]
        cells = [[every[at][column] for column in used] for at in own]
        others = [at for at in rows if at not in own]
        if _has_names_on_diagonal(cells) and all(sum(map(bool, every[at])) == 1 for at in others):
            return Atlas(path, cells, own, others, sheet)
    return None


def _has_names_on_diagonal(cells: list[list[str]]) -> bool:
    names = [row[at].casefold() for at, row in enumerate(cells)]
    if len(set(names)) < len(names) or not all(map(_NAME.match, names)):
        return False
    rest = [cell for at, row in enumerate(cells) for cell in row[:at] + row[at + 1 :]]
    words = sum(bool(_NAME.match(cell)) and cell.lower() not in NO_ROAD for cell in rest)
    return 2 * words < len(names) - 1 <= sum(cell[:1].isdecimal() for cell in rest)


def read_atlas(atlas: Atlas, decimal: str, zeros: str, blanks: str) -> Data:
    from gadesk.readers.amounts import evident_mark, first_doubtful, parse_amounts, without_unit
    from gadesk.readers.cells import Cells

    count = len(atlas.cells)
    labels = np.array([row[at][:200] for at, row in enumerate(atlas.cells)])
    texts = np.array(atlas.cells).ravel()
    closed = np.isin(np.char.lower(texts), NO_ROAD)
    given = np.flatnonzero(~closed & ~np.isin(texts, _EMPTY) & ~np.eye(count, dtype=bool).ravel())
    cells = Cells.of(texts[given].tolist())
    amounts = without_unit(cells)

    def fault(index: int, cause: str) -> InputError:
        place = f"{atlas.path}, row {atlas.rows[given[index] // count]}"
        return InputError(f"{excerpt(cells[index])} {cause}", place)

    mark = evident_mark([amounts.plain]) if decimal == "auto" else decimal
    doubtful = None if mark or atlas.sheet else first_doubtful(amounts.plain, ",.")
    if doubtful is not None:
        place = f"{atlas.path}, row {atlas.rows[given[doubtful] // count]}"
        raise ask_about_mark(amounts.plain[doubtful], place, kind="tsp")
    matrix = np.where(closed, np.inf, np.nan)
    matrix[given] = parse_amounts(amounts, mark)
    wrong = ~(np.abs(matrix[given]) <= LARGEST_NUMBER)
    if wrong.any():
        raise fault(int(wrong.argmax()), f"is not a distance up to {LARGEST_NUMBER:g}, or inf for no road")
    roads, more = settle_roads(matrix.reshape(count, count), labels, zeros, blanks, str(atlas.path))
    sheet = f" of the sheet {excerpt(atlas.sheet)}" if atlas.sheet else ""
    notes = [
        f"Read as {count:,} places to tour, with their names on the diagonal of a matrix of distances.",
        f"The data are in {numbered('row', atlas.rows)}{sheet}.",
    ]
    if atlas.others:
        notes.append(f"Left out as a title or a note: {numbered('row', atlas.others)}.")
    return {**named_places(labels), **roads, **noted([*notes, *more])}
