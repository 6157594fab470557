"""The 0/1 knapsack."""

from functools import cached_property
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats, Genomes, require
from gadesk.core.colours import Colour, either
from gadesk.core.errors import InputError
from gadesk.core.jit import summing_kernel
from gadesk.core.picture import Axis, Boxes, Dots, Key, Labels, Mark, Panel, Picture, Reading, Rule, nearest
from gadesk.core.problem import Evaluation, PresetName, Problem, Scene
from gadesk.core.random import derive_key, integers
from gadesk.core.spec import ADVANCED, Seed, Settings
from gadesk.core.text import number
from gadesk.encodings.binary import Binary
from gadesk.operators.improvement.repair import Packing
from gadesk.operators.mutation.base import per_genome
from gadesk.readers.knapsack import MOST_ITEMS, read_knapsack
from gadesk.readers.numbers import number_lines


@summing_kernel
def _pack(
    genomes: Genomes,
    values: Floats,
    weights: Floats,
    capacity: float,
    limit: float,
    worth: Floats,
    excess: Floats,
) -> None:
    for individual in range(len(genomes)):
        packed = genomes[individual]
        value, load = 0.0, 0.0
        for item in range(len(packed)):
            value += values[item] * packed[item]
            load += weights[item] * packed[item]
        worth[individual] = value
        excess[individual] = load - capacity if load > limit else 0.0


class Knapsack(Problem):
    """Choose the items of greatest total value whose weight fits the knapsack. Each bit says whether one
    item is packed."""

    kind = "knapsack"
    title = "Knapsack"
    order = 4
    data_settings = ("file", "items", "room", "instance")
    live_settings = ("room",)

    file: Path | None = None
    """A file with the number of items and the capacity, then each item's value and weight. Without one,
    items are generated."""

    items: int = Field(30, ge=1, le=MOST_ITEMS)
    """How many items to generate. Their values and weights are whole numbers from 1 to 100."""

    room: float = Field(0.4, gt=0, le=1)
    """The capacity, as a share of the weight of all the generated items."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number generates other items."""

    def applies(self, name: str) -> bool:
        return name == "file" or self.file is None

    @classmethod
    def claim(cls, head: str) -> int:
        return 1 if any(number_lines(head)) else 0

    def load(self) -> Data:
        if self.file is not None:
            return read_knapsack(self.file)
        values, weights = 1.0 + integers(derive_key(self.instance, -1), 2 * self.items, 100).reshape(2, -1)
        return {"values": values, "weights": weights, "capacity": np.floor([self.room * weights.sum()])}

    def check(self, data: Data) -> None:
        values = require(data, "values", float, None)
        weights = require(data, "weights", float, len(values))
        if not len(values) or min(values.min(), weights.min(), require(data, "capacity", float, 1)[0]) < 0:
            raise InputError("a knapsack needs at least one item, and no negative numbers")

    @cached_property
    def capacity(self) -> float:
        return float(self.data["capacity"][0])

    @cached_property
    def _rounding(self) -> float:
        """Room for rounding errors, so that weights of 0.1 and 0.2 fit a capacity of 0.3."""
        return 0.0 if (self.data["weights"] % 1 == 0).all() else 1e-12 * self.capacity

    @cached_property
    def packing(self) -> Packing:
        values, weights = self.data["values"], self.data["weights"]
        efficiency = np.divide(values, weights, out=np.full(len(values), np.inf), where=weights > 0)
        worthwhile = (values > 0) & (weights <= self.capacity)
        order = np.argsort(np.where(worthwhile, -efficiency, np.inf), kind="stable")
        lightest_left = np.minimum.accumulate(weights[order][::-1])[::-1].copy()
        return Packing(
            weights, self.capacity + self._rounding / 2, order, int(worthwhile.sum()), lightest_left
        )

    @cached_property
    def encoding(self) -> Binary:
        return Binary(len(self.data["values"]))

    @property
    def maximises(self) -> bool:
        return True

    @property
    def quantity(self) -> str:
        return "Value packed"

    def evaluate(self, genomes: Genomes) -> Evaluation:
        worth, excess = np.empty(len(genomes)), np.empty(len(genomes))
        limit = self.capacity + self._rounding
        _pack(genomes, self.data["values"], self.data["weights"], self.capacity, limit, worth, excess)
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
            "population": min(200, 10**8 // items),
            "selection": {"kind": "tournament", "size": 2},
            "mutation": {"kind": "bit_flip", "rate": per_genome(2, items)},
            "improvement": {"kind": "repair"},
            "stop": {"stall": max(200, min(2000, 5 * items)), "seconds": 10},
        }

    def details(self, genome: Genomes) -> Settings:
        weight = float(self.data["weights"] @ genome)
        return {"items_packed": int(np.count_nonzero(genome)), "weight": weight, "capacity": self.capacity}

    def meaning(self, genome: Genomes) -> str:
        count, weight, capacity = self.details(genome).values()
        return f"{count:,} of {len(genome):,} items, weighing {number(weight)} of {number(capacity)}"

    def picture(self, scene: Scene) -> Picture:
        legend = [
            Key("packed", scene.colour, "dot"),
            Key("left out", Colour.MUTED, "dot"),
            Key("capacity", Colour.GOAL, "dashes"),
        ]
        return Picture([self._load_panel(scene), self._items_panel(scene)], legend=legend)

    def _load_panel(self, scene: Scene) -> Panel:
        """The packed items end to end, each as long as it is heavy."""
        order = self.packing.by_efficiency
        packed = order[scene.genome[order] == 1]
        weights = self.data["weights"][packed]
        ends = np.cumsum(weights)
        load, few = float(weights.sum()), len(packed) <= 150
        marks: list[Mark]
        if few:
            colours = either(ends > self.packing.limit, Colour.FAULT, scene.colour)
            names = [str(item + 1) for item in packed]
            marks = [
                Boxes(ends - weights, 0, ends, 1, colours, Colour.PAPER),
                Labels(ends - weights / 2, 0.5, names, room=(weights, 1), on=colours),
            ]
        else:
            fitting = min(load, self.capacity)
            marks = [Boxes([0, fitting], 0, [fitting, load], 1, either([1, 0], scene.colour, Colour.FAULT))]
        marks = [Boxes(0, 0, self.capacity, 1, Colour.FAINT), *marks, Rule("x", self.capacity, Colour.GOAL)]

        def read(x: float, _: float) -> Reading | None:
            return self._reading(packed[np.searchsorted(ends, x)], scene) if 0 < x < load else None

        span = Axis(0, 1.02 * max(load, self.capacity) or 1, "Weight in the knapsack")
        return Panel(marks, span, Axis(-0.15, 1.15), stretch=(1, 1), read=read)

    def _items_panel(self, scene: Scene) -> Panel:
        values, weights, packed = self.data["values"], self.data["weights"], scene.genome == 1
        size = 9 if len(values) <= 100 else 5 if len(values) <= 500 else 3
        marks: list[Mark] = [
            Dots(weights[~packed], values[~packed], Colour.MUTED, size - 1),
            Dots(weights[packed], values[packed], scene.colour, size + 1),
        ]
        if len(values) <= 40:
            names = [str(item + 1) for item in range(len(values))]
            marks.append(Labels(weights, values, names, Colour.MUTED, anchor=(-0.6, 0.5)))
        x, y = Axis.around(0, weights.max(), "Weight of an item"), Axis.around(0, values.max(), "Value")

        def read(*pointer: float) -> Reading | None:
            item = nearest(weights, values, pointer, x, y)
            return None if item is None else self._reading(item, scene)

        return Panel(marks, x, y, cell=(1, 0), stretch=(5, 1), read=read)

    def _reading(self, item: int, scene: Scene) -> Reading:
        value, weight = number(self.data["values"][item]), number(self.data["weights"][item])
        state = "packed" if scene.genome[item] else "left out"
        return Reading(f"Item {item + 1}: value {value}, weight {weight}, {state}")
