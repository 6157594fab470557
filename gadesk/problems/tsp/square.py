"""Where in a table the distances are, and which row and which column belong to each place."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gadesk.core.arrays import Array
from gadesk.core.errors import excerpt
from gadesk.core.text import listed
from gadesk.problems.parts.layouts import counts_up

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_NO_PLACE = re.compile(
    r"^(total|sum|average|mean|min|max|demand|supply|weight|load|quantity|qty|population|id|no|nr|code"
    r"|service|priority|notes?|remarks?|comments?|column \d+)\b"
)
_NUMBERS_OR_DISTANCES = (
    "the first row and column may number the places, or may be distances. "
    "Set problem.header=yes if they number the places, or problem.header=no if they are distances"
)


class Square(NamedTuple):
    columns: Sequence["Column | None"]
    """For each place. A triangle without its diagonal has a place without a column, and one without a row."""
    first_row: int = 0
    """1 if the first row numbers the places, and was not taken for a header."""
    labels: "Column | None" = None
    is_labelled: bool = False
    """Whether the rows and the columns bear the same names, which shows that it is a matrix."""
    before: Sequence[str] = ()
    """The place without a row, if it comes before the others."""
    after: Sequence[str] = ()
    notes: Sequence[str] = ()
    doubt: str = ""
    """Why its rows cannot be paired with its columns."""

    def names(self, table: "Table") -> Array:
        if self.labels is not None:
            return np.array([*self.before, *self.labels.texts()[self.first_row :], *self.after], str)
        if self.first_row or table.has_header:
            return np.array([_head(column, self.first_row) for column in filter(None, self.columns)])
        return np.arange(1, len(table) + 1).astype(str)

    def has_empty_diagonal(self) -> bool:
        rows = enumerate(self.columns[len(self.before) : len(self.columns) - len(self.after)], self.first_row)
        return not self.doubt and not np.nan_to_num([each.parsed[row] for row, each in rows if each]).any()


def _head(column: "Column", first_row: int) -> str:
    return column.cells[0] if first_row else column.name


def _labels(column: "Column") -> list[str]:
    return [" ".join(label.split()).casefold() for label in column.texts().tolist()]


def shares_names(table: "Table") -> bool:
    """Whether most rows bear the name of a column, as in a matrix, even one that lacks a row or a column."""
    if not (table.has_header and 3 <= len(table) <= 2 * len(table.columns)):
        return False
    names = {column.name.casefold() for column in table.columns[1:]}
    return 2 * len(names.intersection(_labels(table.columns[0]))) > len(table)


def _spare_columns(table: "Table", naming: "Column", first_row: int) -> list["Column"]:
    """Those that may be a place's, though no row bears their name."""
    labels = set(_labels(naming)[first_row:])
    heads = {each: _head(each, first_row).casefold() for each in table.columns if each is not naming}
    return [
        column
        for column, head in heads.items()
        if head not in labels and not _NO_PLACE.match(head) and np.isfinite(column.parsed[first_row:]).any()
    ]


def _triangle(table: "Table", naming: "Column", first_row: int = 0) -> Square | None:
    """A chart that gives each distance once, and so needs no row for one place or no column for another."""
    labels = _labels(naming)[first_row:]
    headed = {_head(each, first_row).casefold(): each for each in table.columns if each is not naming}
    columns = [headed.get(label) for label in labels]
    lacking = [row for row, column in enumerate(columns) if column is None]
    if len(set(labels)) < len(labels) or len(labels) < 2 or len(lacking) > 1:
        return None
    if lacking and (not labels[lacking[0]] or _NO_PLACE.match(labels[lacking[0]])):
        return None
    blank = np.zeros(len(labels))
    given = np.stack([np.nan_to_num(each.parsed[first_row:]) if each else blank for each in columns], 1) != 0
    if (given & given.T).any():
        return None
    # The place without a row has a distance to every other, so its column continues the long side.
    shared = [column for column in table.columns if column in columns]
    low, high = (int(given[:, columns.index(column)].sum()) for column in (shared[0], shared[-1]))
    is_first = low > high or (low == high and lacking == [len(labels) - 1])
    beside = shared[0].position - 1 if is_first else shared[-1].position + 1
    spare = _spare_columns(table, naming, first_row)
    own = next((column for column in spare if column.position == beside), None)
    if not lacking and all(each and each.parsed[row] == 0 for row, each in enumerate(columns, first_row)):
        return None  # Where the diagonal is written out, each place has a row.
    if lacking and spare:
        # A row and a column that meet in an empty cell are more likely one place under two names.
        is_staircase = own is not None and lacking == [len(labels) - 1 if is_first else 0]
        if not is_staircase and not all(np.nan_to_num(each.parsed[first_row + lacking[0]]) for each in spare):
            return None
        own = own or (spare[0] if len(spare) == 1 else None)
    if own is None:
        return Square(columns, first_row, naming, True) if lacking and not spare else None
    name = _head(own, first_row)
    notes = [f"The distances form a triangle, in which the place {excerpt(name)} has a column but no row."]
    if is_first:
        return Square([own, *columns], first_row, naming, True, before=[name], notes=notes)
    return Square([*columns, own], first_row, naming, True, after=[name], notes=notes)


def _paired(table: "Table", naming: "Column") -> Square | None:
    """Pairs by name, and a row and a column of different names only where they meet on the diagonal."""
    first, *others = table.columns
    labels, texts = _labels(naming), naming.texts().tolist()
    headed = {column.name.casefold(): column for column in others}
    columns = [headed.pop(label, None) for label in labels]
    rows = [row for row, column in enumerate(columns) if column is None]
    spare = list(headed.values()) if len(others) == len(table) else _spare_columns(table, first, 0)
    if not rows or len(spare) != len(rows):
        return None
    cells = np.stack([column.parsed[rows] for column in spare], axis=1)
    # Some people bar the diagonal with a number that is larger than any distance.
    largest = max(np.nan_to_num(column.parsed).max() for column in [*spare, *filter(None, columns)])
    corner = [column.parsed[row] for row, column in enumerate(columns) if column] or cells.diagonal().tolist()
    empty = cells == largest if set(corner) == {largest} else np.nan_to_num(cells) <= 0
    in_place = all(each is None or each is others[row] for row, each in enumerate(columns))
    order = np.arange(len(rows)) if in_place and empty.diagonal().all() else None
    for marks in (cells == 0, empty):
        if order is None and (marks.sum(axis=0) == 1).all() and (marks.sum(axis=1) == 1).all():
            order = marks.argmax(axis=1)
    if order is None:
        doubt = (
            f"no column is named after {listed([excerpt(texts[row]) for row in rows], 4)}, no row is named "
            f"after {listed([excerpt(each.name) for each in spare], 4)}, and no diagonal of zeros shows "
            "which belong together. Give each place the same name in its row and its column"
        )
        return Square(others, 0, naming, doubt=doubt)
    for row, at in zip(rows, order, strict=True):
        columns[row] = spare[at]
    pairs = [
        f"{excerpt(texts[row])} is {excerpt(spare[at].name)}" for row, at in zip(rows, order, strict=True)
    ]
    note = f"A row and a column that meet on the diagonal are one place: {listed(pairs, 4)}."
    return Square(columns, 0, naming, notes=[note])


def find_square(table: "Table", header: str = "auto") -> Square | None:
    first, *others = table.columns
    if len(table) > len(table.columns) + 1:
        return None
    headed = {column.name.casefold(): column for column in table.columns}
    worded = [column for column in others if column.kind == "text"]
    for naming in [first, *worded] if table.has_header else []:
        triangle = _triangle(table, naming)
        if triangle is not None:
            return triangle
        labels = _labels(naming)
        if len(set(labels)) == len(labels) and headed.keys() - {naming.name.casefold()} >= set(labels):
            # The columns may be in another order than the rows.
            columns = [headed[label] for label in labels]
            # Where numbers pair the rows with the columns, a column of names may stand beside them.
            named = [each for each in worded if each not in columns and each.cells.are_distinct()]
            return Square(columns, 0, named[0] if named and naming.kind == "numbers" else naming, True)
    extra = len(table.columns) - len(table)
    if not table.has_header and header != "no":
        top = np.array([column.parsed[0] for column in table.columns])
        numbers = top[~np.isnan(top)]
        counts = np.isnan(top[0]) and all((np.diff(each[1:]) == 1).all() for each in (top, first.parsed))
        triangle = _triangle(table, first, 1) if counts else None
        if triangle is not None:
            return triangle
        # A corner of 0 belongs to the matrix itself, unless the rest of its row only counts.
        if extra == 0 and len(numbers) == len(top) and len(top) > 3 and counts_up(top[1:]):
            numbers = top[1:]
        if extra == 0 and len(numbers) > 1 and np.array_equal(numbers, first.parsed[1:]):
            diagonal = [column.parsed[row] for row, column in enumerate(table.columns)]
            is_unclear = np.isnan(diagonal).all() and not (np.diff(numbers) == 1).all()
            return Square(others, 1, first, True, doubt=_NUMBERS_OR_DISTANCES if is_unclear else "")
        if extra == -1 and counts_up(top):
            return Square(list(table.columns), 1)
    if table.has_header and (extra == 1 or (extra > 1 and shares_names(table))):
        return _paired(table, first)
    if extra == 1:
        return Square(others, 0, first)
    return Square(list(table.columns)) if extra == 0 and not shares_names(table) else None
