"""The 0/1 knapsack."""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats, Genomes, require
from gadesk.core.errors import InputError
from gadesk.core.jit import kernel
from gadesk.core.maths.lanes import dots
from gadesk.core.random import derive_key, integers
from gadesk.core.sheets import Sheet
from gadesk.core.spec import ADVANCED, IN_EDITOR, Seed, Settings
from gadesk.core.text import number, shorten
from gadesk.encodings.binary import Binary
from gadesk.evaluation.task import Constraints, Evaluation, Goal, PresetName, Task
from gadesk.operators.mutation.base import per_genome
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import (
    Axis,
    Boxes,
    Dots,
    Key,
    Labels,
    Mark,
    Panel,
    Picture,
    Reading,
    Rule,
    nearest,
)
from gadesk.pictures.scene import Scene
from gadesk.problems.knapsack.items import read_items
from gadesk.problems.knapsack.reader import MOST_ITEMS, read_knapsack
from gadesk.problems.knapsack.relaxation import shadow_prices
from gadesk.problems.knapsack.repair import Packing, loads_of
from gadesk.problems.parts.sizes import by_size
from gadesk.problems.parts.tabular import READING, Tabular, TabularTask, require_names
from gadesk.readers.numbers import number_lines
from gadesk.readers.text import WORKBOOKS

_MOST_PRICED = 200_000


@kernel
def _pack(
    genomes: Genomes, values: Floats, weights: Floats, limits: Floats, worth: Floats, excess: Floats
) -> None:
    """`limits` has a row each for the capacities, the same with room for rounding, and the excess's
    scales."""
    for individual in range(len(genomes)):
        packed = genomes[individual]
        for limit in range(len(weights)):
            worth[individual], load = dots(values, weights[limit], packed)
            over = load - limits[0, limit]
            if load <= limits[1, limit]:
                over = min(over, 0.0)
            excess[individual, limit] = over * limits[2, limit]


def _prices(values: Floats, shares: Floats) -> Floats:
    """What each limit is worth if items could be cut, as in Chu and Beasley's repair. `shares` are of the
    limits."""
    demand = np.minimum(shares.sum(axis=1), 1e6)
    if shares.size > _MOST_PRICED or not values.any():
        return np.asarray(demand)
    prices = shadow_prices(values / values.max(), shares.clip(max=1e6))
    return np.asarray(prices + 1e-6 * (prices.max() or 1) * demand / (demand.max() or 1))


class Knapsack(Tabular):
    """Choose the items of greatest total value whose weight fits the knapsack. Each bit says whether one
    item is packed."""

    kind = "knapsack"
    title = "Knapsack"
    order = 4
    data_settings = (*READING, "value", "limits", "names", "items", "room", "instance")
    generating = ("items", "room", "instance")
    live_settings = ("room",)

    file: Path | None = None
    """A file with the number of items and the capacity, then each item's value and weight; or a table with an
    item a row. Without one, items are generated."""

    value: Annotated[str, IN_EDITOR] = ""
    """A table's column of values."""

    limits: Annotated[tuple[str, ...], IN_EDITOR] = Field((), max_length=50)
    """For a table, one or more limits on a column's total, such as "weight <= 50"."""

    names: Annotated[str, IN_EDITOR] = ""
    """A table's column of names. By default, its first column of text."""

    items: int = Field(30, ge=1, le=MOST_ITEMS)
    """How many items to generate. Their values and weights are whole numbers from 1 to 100."""

    room: float = Field(0.4, gt=0, le=1)
    """The capacity, as a share of the weight of all the generated items."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number generates other items."""

    @classmethod
    def recognise(cls, head: str) -> int:
        rows = [re.findall(r"\d[\d.]*", line) for _, line in number_lines(head)]
        if not rows or not rows[0][0].isdecimal() or len(rows[0][0]) > 9:
            return 0
        count = int(rows[0][0])
        numbers = sum(map(len, rows))
        if numbers in (2 + 2 * count, 2 + 3 * count) and len(rows[0]) <= 2 and len(rows[-1]) in (2, count):
            return 2
        return 1 if all(len(row) <= 4 for row in rows[:3]) or len(rows) == 1 else 0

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
        if self.value or self.limits or self.file.suffix.lower() in WORKBOOKS:
            return read_items(self.read(), self.value, self.limits, self.names)
        return read_knapsack(self.file)

    def check_data(self, data: Data) -> None:
        super().check_data(data)
        values = require(data, "values", float, None)
        capacity = require(data, "capacity", float, None)
        weights = require(data, "weights", float, len(capacity), len(values))
        if not weights.size or min(values.min(), weights.min(), capacity.min()) < 0:
            raise InputError("a knapsack needs at least one item, and no negative numbers")
        if "names" in data:
            require_names(data, "names", len(values))
            require_names(data, "columns", 1 + len(capacity))

    def task_for(self, data: Data) -> Task:
        return KnapsackTask(self, data)


class KnapsackTask(TabularTask):
    problem: Knapsack
    goals = (Goal("Value packed", maximises=True),)

    @cached_property
    def _limits(self) -> Floats:
        capacity = self.data["capacity"]
        # Room for rounding errors, so that weights of 0.1 and 0.2 fit a capacity of 0.3.
        rounding = np.where((self.data["weights"] % 1 == 0).all(axis=1), 0, 1e-12 * capacity)
        # Several limits have different units, so each excess counts as a share of its own.
        scales = 1 / np.where(capacity > 0, capacity, 1) if len(capacity) > 1 else np.ones(1)
        return np.array([capacity, capacity + rounding, scales])

    @cached_property
    def packing(self) -> Packing:
        values = self.data["values"]
        weights = self.data["weights"]
        capacity, lenient, scales = self._limits
        prices = _prices(values, weights * scales[:, None]) * scales if len(scales) > 1 else scales
        bulk = (prices[:, None] * weights).sum(axis=0)
        efficiency = np.divide(values, bulk, out=np.full(len(values), np.inf), where=bulk > 0)
        worthwhile = (values > 0) & (weights <= capacity[:, None]).all(axis=0)
        order = np.argsort(np.where(worthwhile, -efficiency, np.inf), kind="stable")
        lightest_left = np.minimum.accumulate(weights[0, order][::-1])[::-1].copy()
        grain = 0.999 if (values % 1 == 0).all() else 0.0
        limits = (capacity + lenient) / 2
        return Packing(
            weights, limits, order, int(worthwhile.sum()), lightest_left, values, prices, bulk, grain
        )

    @property
    def _columns(self) -> list[str]:
        return list(self.data["columns"].tolist()) if "columns" in self.data else ["value", "weight"]

    def _name(self, item: int) -> str:
        return str(self.data["names"][item] if "names" in self.data else item + 1)

    @cached_property
    def encoding(self) -> Binary:
        return Binary(len(self.data["values"]))

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(len(self.data["capacity"]))

    def evaluate(self, genomes: Genomes) -> Evaluation:
        worth = np.empty(len(genomes))
        excess = np.empty((len(genomes), self.constraints.count))
        _pack(genomes, self.data["values"], self.data["weights"], self._limits, worth, excess)
        return Evaluation(worth, excess)

    def preset(self, name: PresetName) -> Settings:
        items = self.encoding.length
        if name == "textbook":
            # A random start can be fifty times too heavy. Emptying it takes time and sparing mutation.
            return {
                "population": 50,
                "mutation": {"kind": "bit_flip", "rate": min(0.01, per_genome(0.2, items))},
                "stop": {"generations": max(100, 5 * items)},
            }
        return {
            "population": max(4, min(100, 10**7 // items)),
            "elites": 0,
            "selection": {"kind": "everyone"},
            "mutation": {"kind": "bit_flip", "rate": per_genome(2, items)},
            "improvement": {"kind": "repack"},
            "replacement": {"kind": "against_parent"},
            "restart": 20,
            "stop": {"stall": max(30, min(500, items)), "seconds": 10},
        }

    def details(self, genome: Genomes) -> Settings:
        loads = loads_of(self.data["weights"], genome).tolist()
        capacity = self.data["capacity"].tolist()
        figures: Settings = {
            "items_packed": int(np.count_nonzero(genome)),
            "weight": loads[0],
            "capacity": capacity[0],
        }
        if "names" in self.data:
            figures |= {
                "chosen": self.data["names"][genome == 1].tolist(),
                "totals": dict(zip(self._columns[1:], loads, strict=True)),
            }
        return figures | self.left_out()

    def meaning(self, genome: Genomes) -> str:
        loads = zip(
            self._columns[1:], loads_of(self.data["weights"], genome), self.data["capacity"], strict=True
        )
        totals = ", ".join(f"{name} {number(load)} of {number(capacity)}" for name, load, capacity in loads)
        return f"{np.count_nonzero(genome):,} of {len(genome):,} items; {totals}"

    def answer(self, genome: Genomes) -> Sheet:
        table = np.vstack([self.data["values"], self.data["weights"]]).T
        return Sheet(
            ["Item", *self._columns],
            [[self._name(item), *table[item].tolist()] for item in np.flatnonzero(genome).tolist()],
        )

    def picture(self, scene: Scene) -> Picture:
        legend = [
            Key("packed", scene.colour, "dot"),
            Key("left out", Colour.MUTED, "dot"),
            Key("limit", Colour.GOAL, "dashes"),
        ]
        loads = self._load_panel(scene) if len(self.data["capacity"]) == 1 else self._shares_panel(scene)
        return Picture([loads, self._items_panel(scene)], self.left_out_note(), legend)

    def _load_panel(self, scene: Scene) -> Panel:
        """The packed items end to end, each as long as it is heavy."""
        order = self.packing.by_efficiency
        capacity = self.data["capacity"][0]
        packed = order[scene.genome[order] == 1]
        weights = self.data["weights"][0, packed]
        ends = np.cumsum(weights)
        load = float(weights.sum())
        marks: list[Mark] = [Boxes(0, 0, capacity, 1, Colour.FAINT)]
        if len(packed) <= 150:
            colours = either(ends > self._limits[1, 0], Colour.FAULT, scene.colour)
            marks.append(Boxes(ends - weights, 0, ends, 1, colours, Colour.PAPER))
            if len(packed) <= 40:
                marks.append(
                    Labels(
                        ends - weights / 2, 0.5, list(map(self._name, packed)), room=(weights, 1), on=colours
                    )
                )
        else:
            fitting = min(load, capacity)
            marks.append(
                Boxes([0, fitting], 0, [fitting, load], 1, either([1, 0], scene.colour, Colour.FAULT))
            )

        def read(x: float, _: float) -> Reading | None:
            return self._reading(packed[np.searchsorted(ends, x)], scene) if 0 < x < load else None

        span = Axis(0, 1.02 * max(load, capacity) or 1, f"Total {self._columns[1]}")
        return Panel([*marks, Rule("x", capacity, Colour.GOAL)], span, Axis(-0.15, 1.15), read=read)

    def _shares_panel(self, scene: Scene) -> Panel:
        """A bar for each limit."""
        loads = loads_of(self.data["weights"], scene.genome)
        rows = np.arange(len(self.data["capacity"]))
        shares = 100 * loads * self._limits[2]
        colours = either(loads > self._limits[1], Colour.FAULT, scene.colour)
        marks: list[Mark] = [Boxes(0, rows + 0.4, shares, rows - 0.4, colours), Rule("x", 100, Colour.GOAL)]
        names = [(row, shorten(name, 12)) for row, name in enumerate(self._columns[1:])]
        across = Axis(0, 1.02 * max(shares.max(), 100), "Share of each limit (%)")
        return Panel(
            marks, across, Axis(len(rows) - 0.5, -0.5, "", ticks=names), stretch=(min(len(rows) + 1, 8), 1)
        )

    def _items_panel(self, scene: Scene) -> Panel:
        values = self.data["values"]
        weights = self.data["weights"][0]
        packed = scene.genome == 1
        size = by_size(len(values), {100: 9, 500: 5}, 3)
        marks: list[Mark] = [
            Dots(weights[~packed], values[~packed], Colour.MUTED, size - 1),
            Dots(weights[packed], values[packed], scene.colour, size + 1),
        ]
        if len(values) <= 40:
            names = [f"  {shorten(self._name(item), 14)}" for item in range(len(values))]
            marks.append(Labels(weights, values, names, Colour.MUTED, anchor=(0, 0.5)))
        value, weight = self._columns[:2]
        x = Axis.around(0, weights.max(), f"An item's {weight}")
        y = Axis.around(0, values.max(), f"Its {value}")

        def read(*pointer: float) -> Reading | None:
            item = nearest(weights, values, pointer, x, y)
            return None if item is None else self._reading(item, scene)

        return Panel(marks, x, y, cell=(1, 0), stretch=(5, 1), read=read)

    def _reading(self, item: int, scene: Scene) -> Reading:
        figures = zip(self._columns, [self.data["values"][item], *self.data["weights"][:, item]], strict=True)
        state = "packed" if scene.genome[item] else "left out"
        listed = ", ".join(f"{name} {number(each)}" for name, each in figures)
        return Reading(f"Item {self._name(item)}, {state}: {listed}")
