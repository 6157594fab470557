"""The 0/1 knapsack."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, require
from gadesk.core.errors import InputError
from gadesk.core.random import derive_key, integers
from gadesk.core.spec import ADVANCED, IN_EDITOR, Seed
from gadesk.evaluation.task import Task
from gadesk.problems.knapsack.items import RELATIONS, read_items
from gadesk.problems.knapsack.labelled import is_labelled, read_labelled
from gadesk.problems.knapsack.reader import LAYOUTS, MOST_ITEMS
from gadesk.problems.knapsack.task import KnapsackTask
from gadesk.problems.parts.layouts import Layout, bare_numbers, read_layout, require_instance
from gadesk.problems.parts.tabular import READING, Tabular, require_names
from gadesk.readers.numbers import read_number_file
from gadesk.readers.text import WORKBOOKS, read_text

if TYPE_CHECKING:
    from gadesk.readers.table import Table


class Knapsack(Tabular):
    """Choose the items of greatest total value whose weight fits the knapsack. Each bit says whether one
    item is packed."""

    kind = "knapsack"
    title = "Knapsack"
    order = 4
    data_settings = (*READING, "layout", "value", "limits", "names", "items", "room", "instance")
    generating = ("items", "room")
    live_settings = ("room",)

    file: Path | None = None
    """A file with the number of items and the capacity, then each item's value and weight; or a table with a
    row for each item. Without one, items are generated."""

    layout: Annotated[
        Literal[
            "auto",
            "pairs",
            "rows",
            "numbered_items",
            "or_library",
            "or_library_2",
            "pisinger",
            "weights_first",
        ],
        IN_EDITOR,
    ] = "auto"
    """How a file of bare numbers is laid out. By default, in the only way that its lines fit."""

    value: Annotated[str, IN_EDITOR] = ""
    """A table's column of values."""

    limits: Annotated[tuple[str, ...], IN_EDITOR] = Field((), max_length=50)
    """For a table, one or more limits on a column's total, such as "weight <= 50", "protein >= 20" or
    "players = 6"."""

    names: Annotated[str, IN_EDITOR] = ""
    """A table's column of names. By default, its first column of text that tells the rows apart."""

    items: int = Field(30, ge=1, le=MOST_ITEMS)
    """How many items to generate. Their values and weights are whole numbers from 1 to 100."""

    room: float = Field(0.4, gt=0, le=1, title="Capacity")
    """The capacity, as a share of the weight of all the generated items."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number generates other items, or picks another instance from a file that holds several."""

    @classmethod
    def layouts(cls) -> Sequence[Layout]:
        return LAYOUTS

    @classmethod
    def recognise(cls, head: str) -> bool:
        return is_labelled(head)

    @classmethod
    def recognise_table(cls, table: "Table") -> bool:
        return False  # No table says what its limits are.

    def read_data(self) -> Data:
        if self.file is None:
            values, weights = 1.0 + integers(derive_key(self.instance, -1), 2 * self.items, 100).reshape(
                2, -1
            )
            return {
                "values": values,
                "weights": weights[None],
                "capacity": np.floor([self.room * weights.sum()]),
            }
        if not (self.value or self.limits):
            is_text = self.file.suffix.lower() not in WORKBOOKS
            if is_text and is_labelled(read_text(self.file)[:200_000]):
                require_instance(self.instance, 1)
                return read_labelled(read_number_file(self.file, self.decimal))
            file = bare_numbers(self.file, self.kind, LAYOUTS, self.layout, self.decimal)
            if file is not None:
                return read_layout(file, self.kind, LAYOUTS, self.layout, self.instance)
        require_instance(self.instance, 1)
        return read_items(self.read(), self.value, self.limits, self.names)

    def check_data(self, data: Data) -> None:
        super().check_data(data)
        values = require(data, "values", float, None)
        capacity = require(data, "capacity", float, None)
        weights = require(data, "weights", float, len(capacity), len(values))
        if not weights.size:
            raise InputError("a knapsack needs at least one item and one limit")
        if "relations" in data:
            relations = require(data, "relations", np.int64, len(capacity))
            if not np.isin(relations, range(len(RELATIONS))).all():
                raise InputError("a limit is neither at most, at least nor exactly")
        if "names" in data:
            require_names(data, "names", len(values))
            require_names(data, "columns", 1 + len(capacity))

    def task_for(self, data: Data) -> Task:
        return KnapsackTask(self, data)
