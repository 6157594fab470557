"""A data frame or an array in the place of a table's file.

It is written to a private CSV file, so every problem reads it by the same rules as any other table. Frames
are known by their methods, since neither pandas nor polars need be imported for a caller who has none.
"""

import csv
import shutil
import tempfile
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import TextWithExtras, counted, listed
from gadesk.readers.table_header import column_names

NAME = "passed table.csv"
_MOST_CLASSES = 1000
_ROW = "place in the passed table"


class Frame(Protocol):
    """A data frame of pandas or polars."""

    @property
    def shape(self) -> tuple[int, ...]: ...


Table = Frame | Mapping[str, Any] | Sequence[Any]


class PassedTable(TextWithExtras):
    """The path of the file, which lasts for as long as this string does."""

    has_header: bool
    labels: dict[str, dict[str, Any]]
    """By column, what each text was before it was written, where numbers or truth values may be classes."""

    @staticmethod
    def empty() -> "PassedTable":
        folder = tempfile.mkdtemp(prefix="gadesk-")
        path = PassedTable(Path(folder, NAME))
        weakref.finalize(path, shutil.rmtree, folder, ignore_errors=True)
        return path

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """The caller never saw its path."""
        try:
            yield
        except InputError as error:
            if self not in str(error):
                raise
            cause = error.cause.replace(self, "the table").removesuffix(f", {_ROW}")
            raise InputError(cause, error.place.replace(self, "the table")) from None


def is_frame(value: object) -> bool:
    return any(hasattr(type(value), name) for name in ("to_csv", "write_csv", "sink_csv", "to_frame"))


def is_table(value: object) -> bool:
    return is_frame(value) or isinstance(value, np.ndarray | list | tuple | Mapping)


def _cells(values: Any) -> list[Any]:
    """As Python's own values. A date would otherwise become a count of nanoseconds."""
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "Mm":
            values = values.astype(f"{values.dtype.kind}8[us]")
        elif values.dtype.kind == "S":
            values = np.char.decode(values, errors="replace")
        return list(values.tolist())
    if hasattr(values, "isna"):  # pandas has several marks for a missing value.
        return list(values.astype(object).where(~values.isna(), None).tolist())
    return list(values.to_list() if hasattr(values, "to_list") else values)


def _of_frame(frame: Any) -> tuple[list[str] | None, list[list[Any]]]:
    if hasattr(type(frame), "sink_csv"):
        frame = frame.collect()
    if len(frame.shape) == 1:
        frame = frame.to_frame()
    if not hasattr(type(frame), "iloc"):
        return list(frame.columns), [_cells(column) for column in frame.get_columns()]

    # Labels of rows, such as dates or places, are data. Their mere numbers are not.
    index = frame.index
    has_labels = any(name is not None for name in index.names) or index.dtype.kind not in "iu"
    levels = [index.get_level_values(level) for level in range(index.nlevels if has_labels else 0)]
    columns = [*(level.to_series() for level in levels), *(column for _, column in frame.items())]
    cells = [_cells(column) for column in columns]
    if not levels and list(frame.columns) == list(range(frame.shape[1])):
        return None, cells
    names = [*map(_name_of_level, levels), *frame.columns]
    return [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names], cells


def _name_of_level(level: Any) -> object:
    if level.name is not None:
        return level.name
    return "date" if level.inferred_type.startswith(("date", "period")) else "name"


def _columns_of(table: Any) -> tuple[list[str] | None, list[list[Any]]]:
    """The names, if it has any, and the cells of each column."""
    if is_frame(table):
        return _of_frame(table)
    if isinstance(table, np.ndarray):
        if table.dtype.names:
            return _columns_of({name: table[name] for name in table.dtype.names})
        if table.ndim not in (1, 2):
            raise InputError(f"must have rows and columns, not the shape {table.shape}", "the table")
        array = np.asarray(table) if isinstance(table, np.matrix) else table
        return None, [_cells(column) for column in (array.T if array.ndim == 2 else [array])]
    if isinstance(table, Mapping):
        if any(isinstance(column, str) or not np.iterable(column) for column in table.values()):
            raise InputError("must give each name a list of values; put a single row in a list", "the table")
        return list(map(str, table)), [_cells(column) for column in table.values()]
    if not isinstance(table, list | tuple):
        raise InputError(f"must be a data frame, an array or a path, not {excerpt(table)}", "the table")
    if all(isinstance(row, Mapping) for row in table):
        names = dict.fromkeys(name for row in table for name in row)
        return _columns_of({name: [row.get(name) for row in table] for name in names})
    rows = [_cells(row) if np.iterable(row) and not isinstance(row, str) else [row] for row in table]
    _require_same_lengths(rows, "rows")
    return None, list(map(list, zip(*rows, strict=True)))


def _require_same_lengths(lines: Sequence[Sequence[Any]], noun: str) -> None:
    lengths = sorted(set(map(len, lines)))
    if len(lengths) > 1:
        raise InputError(f"has {noun} of different lengths, {listed(list(map(str, lengths)))}", "the table")


def _checked_columns(table: Any) -> tuple[list[str] | None, list[list[Any]]]:
    names, columns = _columns_of(table)
    _require_same_lengths(columns, "columns")
    if not columns or not columns[0]:
        raise InputError("is empty", "the table")
    # A header with gaps would be taken for a title.
    return None if names is None else column_names(names), columns


def _written(names: Sequence[str] | None, columns: Sequence[Sequence[Any]]) -> PassedTable:
    path = PassedTable.empty()
    path.has_header = names is not None
    with Path(path).open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerows([] if names is None else [names])
        writer.writerows(zip(*columns, strict=True))
    return path


def passed_table(table: Table) -> PassedTable:
    names, columns = _checked_columns(table)
    path = _written(names, columns)
    path.labels = dict(zip(names or column_names([""] * len(columns)), map(_labels, columns), strict=True))
    return path


def _labels(cells: Sequence[Any]) -> dict[str, Any]:
    values = set()
    for cell in cells:
        if isinstance(cell, int | float) and cell == cell:
            values.add(cell)
            if len(values) > _MOST_CLASSES:
                return {}
    return {text: value for value in values for text in (str(value), str(value).removesuffix(".0"))}


def new_rows(table: Table, data: Data) -> tuple[PassedTable, int]:
    """Rows to predict, and their number. Each ends with its place, since the reader leaves out empty ones."""
    names, columns = _checked_columns(_as_row(table, data))
    count = len(columns[0])
    names = names or _names_by_place(len(columns), data)
    return _written([*names, _ROW], [*columns, range(count)]), count


def _as_row(table: Any, data: Data) -> Any:
    """One row of a pandas frame is a series that has the columns' names as its index."""
    is_series = hasattr(type(table), "iloc") and table.ndim == 1
    return [table.to_dict()] if is_series and set(data.get("columns", [None])) <= set(table.index) else table


def _names_by_place(width: int, data: Data) -> list[str]:
    """An array has all columns of the fitted table, or all but the target, or only the inputs."""
    header, target, used = (data.get(name, np.empty(0)).tolist() for name in ("header", "name", "columns"))
    inputs = list(dict.fromkeys(used))
    for names in (header, [name for name in header if name not in target], inputs):
        if len(names) == width:
            return list(names)
    cause = f"has {counted(width, 'column')} without names, but the model needs {listed(inputs)}"
    raise InputError(f"{cause}; give it a row for each prediction", "the table")
