"""Sentences that say how a file was read. They are kept with the data, so that a session has them too."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Array, Data, Integers
from gadesk.core.errors import excerpt
from gadesk.core.text import listed

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table


def noted(sentences: Iterable[str]) -> Data:
    return {"reading": np.array(list(sentences), str)}


def numbered(noun: str, numbers: Sequence[int] | Array) -> str:
    """Such as "rows 2 to 9 and 12"."""
    every = np.sort(numbers, kind="stable")  # Much quicker than `unique` on a million rows in order.
    every = every[np.diff(every, prepend=-2) > 0]
    firsts = every[np.diff(every, prepend=-2) > 1].tolist()
    lasts = every[np.diff(every, append=every[-1] + 2) > 1].tolist()
    spans = [
        str(first) if first == last else f"{first} to {last}"
        for first, last in zip(firsts, lasts, strict=True)
    ]
    return f"{noun}{'s' if len(every) > 1 else ''} {listed(spans)}"


def columns_named(columns: Sequence["Column"]) -> str:
    return f"the column{'s' if len(columns) > 1 else ''} {listed([excerpt(each.name) for each in columns])}"


def table_notes(
    table: "Table", needed: Sequence["Column"], complete: Array, also_used: Iterable["Column | None"] = ()
) -> list[str]:
    """Which rows and columns were used. A row is left out if it lacks a cell in a `needed` column."""
    rows = table.columns[0].rows
    notes = [f"The table has {table.how_read}.", f"The data are in {numbered('row', rows[complete])}."]
    for column in needed:
        lacking = rows[column.missing & ~complete]
        if len(lacking):
            notes.append(f"Left out for having no {excerpt(column.name)}: {numbered('row', lacking)}.")
    with_units = [column for column in dict.fromkeys(needed) if column.unit and column.kind == "numbers"]
    if with_units:
        notes.append(f"It reads {listed([f'{excerpt(each.name)} as {each.holds}' for each in with_units])}.")
    used = {*needed, *also_used}
    unused = [column for column in table.columns if column not in used]
    if unused:
        notes.append(f"Left out for having no use in this problem: {columns_named(unused)}.")
    return notes


def name_column(table: "Table", chosen: str) -> "Column | None":
    """The column that names the rows: the chosen one, or else the first of text that tells them apart."""
    if chosen:
        return table.column(chosen, "problem.names")
    texts = [column for column in table.columns if column.kind == "text"]
    telling = [column for column in texts if 2 * column.cells.variety > len(table)]
    return next(iter(telling or texts), None)


def words_of(column: "Column") -> str:
    """Its name in small letters, with CityId and city_id as "city id"."""
    return re.sub(r"(?<=[a-z])(?=[A-Z\d])|[\W_]+", " ", column.name).strip().lower()


def column_called(columns: Iterable["Column"], pattern: str) -> "Column | None":
    """The first column in the words of whose name the pattern is found."""
    return next((column for column in columns if re.search(pattern, words_of(column))), None)


def groups_of(texts: Array) -> tuple[Array, Integers]:
    """The names in the order in which they first appear, and each text's place there. Case tells nothing."""
    _, firsts, places = np.unique(np.char.lower(texts), return_index=True, return_inverse=True)
    return texts[np.sort(firsts)], firsts.argsort(kind="stable").argsort(kind="stable")[places]
