"""What the problems that can read a table have in common."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np

from gadesk.core.arrays import Array, Data, require
from gadesk.core.errors import InputError
from gadesk.core.spec import IN_EDITOR, Settings
from gadesk.core.text import counted
from gadesk.evaluation.task import Task
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.parts.reading import name_column

if TYPE_CHECKING:
    from gadesk.readers.table import Table

READING = ("file", "sheet", "separator", "decimal", "header", "dates")


class Tabular(Problem):
    editor = "table"

    file: Path | None = None

    sheet: Annotated[str, IN_EDITOR] = ""
    """The sheet of a workbook. By default, the first visible one that holds a table."""

    separator: Annotated[Literal["auto", "comma", "semicolon", "tab", "bar", "spaces"], IN_EDITOR] = "auto"
    """What stands between the cells of a table in a text file."""

    decimal: Annotated[Literal["auto", "point", "comma"], IN_EDITOR] = "auto"
    """The decimal mark of a table's numbers."""

    header: Annotated[Literal["auto", "yes", "no"], IN_EDITOR] = "auto"
    """Whether the first row of a table holds the columns' names."""

    dates: Annotated[Literal["auto", "day_first", "month_first", "year_first"], IN_EDITOR] = "auto"
    """Whether a date such as 02/01/2024 starts with the day or the month, if no other date shows it."""

    def read(self) -> "Table":
        from gadesk.readers.table_reading import read_table  # It would slow the window's start.

        assert self.file is not None
        return read_table(self.file, self.sheet, self.separator, self.decimal, self.header, self.dates)

    def check_data(self, data: Data) -> None:
        if "left_out" in data:
            require(data, "left_out", np.int64, 1)
        if "reading" in data:
            require_names(data, "reading")


class TabularTask(Task, Described, Drawn):
    problem: Tabular

    def reading(self) -> list[str]:
        return list(self.data["reading"].tolist()) if "reading" in self.data else []

    def left_out(self) -> Settings:
        return {"rows_left_out": int(self.data["left_out"][0])} if "left_out" in self.data else {}

    def left_out_note(self) -> str:
        count = self.left_out().get("rows_left_out")
        return f"{counted(count, 'row')} left out for missing cells. " if count else ""


def require_names(data: Data, name: str, count: int | None = None) -> Array:
    names = data.get(name, np.empty(0))
    if names.dtype.kind != "U" or names.ndim != 1 or count not in (None, len(names)):
        raise InputError(f"the array {name!r} does not hold the right number of names")
    return names


def missed(complete: Array) -> Data:
    return {"left_out": np.array([np.count_nonzero(~complete)], np.int64)}


def names_of(table: "Table", chosen: str) -> Array:
    """Each row's name, or else its number."""
    column = name_column(table, chosen)
    numbers = np.arange(1, len(table) + 1).astype(str)
    return numbers if column is None else np.where(column.texts() == "", numbers, column.texts())
