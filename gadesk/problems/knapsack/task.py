"""A knapsack that is loaded: its scores, answers and picture."""

from functools import cached_property

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.maths.lanes import dots
from gadesk.core.sheets import Sheet
from gadesk.core.spec import Settings
from gadesk.core.text import number, shorten
from gadesk.encodings.binary import Binary
from gadesk.evaluation.task import Constraints, Evaluation, Goal, PresetName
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
from gadesk.problems.knapsack.exchange import Relaxed
from gadesk.problems.knapsack.items import AT_LEAST, AT_MOST
from gadesk.problems.knapsack.relaxation import shadow_prices
from gadesk.problems.knapsack.repair import Packing, loads_of
from gadesk.problems.limited import Limit, Limited
from gadesk.problems.parts.sizes import by_size
from gadesk.problems.parts.tabular import TabularTask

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


class KnapsackTask(TabularTask, Limited):
    goals = (Goal("Value packed", maximises=True),)
    scores_in_parts = True

    @cached_property
    def _relations(self) -> Integers:
        return self.data.get("relations", np.full(len(self.data["capacity"]), AT_MOST))

    @cached_property
    def only_fills(self) -> bool:
        """Whether taking an item out can never break a limit, which repair relies on."""
        lowest = min(self.data["weights"].min(), self.data["capacity"].min())
        return bool(lowest >= 0 and (self._relations == AT_MOST).all())

    @cached_property
    def _sides(self) -> tuple[Integers, Floats]:
        """Every limit as upper ones, each with its row and sign. One that is exact makes two."""
        upper = np.flatnonzero(self._relations != AT_LEAST)
        lower = np.flatnonzero(self._relations != AT_MOST)
        return np.append(upper, lower), np.append(np.ones(len(upper)), -np.ones(len(lower)))

    @cached_property
    def _weights(self) -> Floats:
        rows, signs = self._sides
        return np.asarray(self.data["weights"][rows] * signs[:, None])

    @cached_property
    def _limits(self) -> Floats:
        rows, signs = self._sides
        capacity = self.data["capacity"][rows] * signs
        # Room for rounding errors, so that weights of 0.1 and 0.2 fit a capacity of 0.3.
        size = capacity if self.only_fills else np.abs(self._weights).sum(axis=1)
        rounding = np.where((self._weights % 1 == 0).all(axis=1), 0, 1e-12 * size)
        # Several limits have different units, so each excess counts as a share of its own.
        several = len(self.data["capacity"]) > 1
        scales = 1 / np.where(capacity != 0, np.abs(capacity), 1) if several else np.ones(len(rows))
        return np.array([capacity, capacity + rounding, scales])

    @cached_property
    def relaxed(self) -> Relaxed:
        capacity, lenient, _ = self._limits
        return Relaxed.of(self.data["values"], self._weights, (capacity + lenient) / 2)

    @cached_property
    def packing(self) -> Packing:
        values = self.data["values"]
        weights = self.data["weights"]
        capacity, lenient, scales = self._limits
        prices = (
            _prices(values.clip(min=0), weights * scales[:, None]) * scales if len(scales) > 1 else scales
        )
        bulk = (prices[:, None] * weights).sum(axis=0)
        efficiency = np.divide(values, bulk, out=np.full(len(values), np.inf), where=bulk > 0)
        worthwhile = (values > 0) & (weights <= capacity[:, None]).all(axis=0)
        order = np.argsort(np.where(worthwhile, -efficiency, np.inf), kind="stable")
        lightest_left = np.minimum.accumulate(weights[0, order][::-1])[::-1].copy()
        grain = 0.999 if (values % 1 == 0).all() else 0.0
        limits = (capacity + lenient) / 2
        losses = np.flatnonzero(values < 0)
        return Packing(
            weights, limits, order, int(worthwhile.sum()), lightest_left, values, prices, bulk, grain, losses
        )

    @property
    def _columns(self) -> list[str]:
        if "columns" in self.data:
            return list(self.data["columns"].tolist())
        limits = len(self.data["capacity"])
        return ["value", *(f"weight {limit + 1}" if limits > 1 else "weight" for limit in range(limits))]

    def _name(self, item: int) -> str:
        return str(self.data["names"][item] if "names" in self.data else item + 1)

    @cached_property
    def encoding(self) -> Binary:
        return Binary(len(self.data["values"]))

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(len(self._weights))

    def evaluate(self, genomes: Genomes) -> Evaluation:
        worth = np.empty(len(genomes))
        excess = np.empty((len(genomes), self.constraints.count))
        _pack(genomes, self.data["values"], self._weights, self._limits, worth, excess)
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
            "improvement": {"kind": "repack" if self.only_fills else "exchange"},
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
        words = ["of", "of at least", "of exactly"]
        loads = loads_of(self.data["weights"], genome)
        limits = zip(self._columns[1:], loads, self._relations, self.data["capacity"], strict=True)
        totals = ", ".join(
            f"{name} {number(load)} {words[relation]} {number(amount)}"
            for name, load, relation, amount in limits
        )
        return f"{np.count_nonzero(genome):,} of {len(genome):,} items; {totals}"

    def limits(self, genome: Genomes) -> list[Limit]:
        loads = loads_of(self.data["weights"], genome).tolist()
        missed = self._sides[0][loads_of(self._weights, genome) > self._limits[1]]
        signs = ["<=", ">=", "="]
        stated = zip(self._columns[1:], self._relations, self.data["capacity"].tolist(), strict=True)
        return [
            Limit(f"{name} {signs[relation]} {number(amount)}", loads[row], amount, row not in missed)
            for row, (name, relation, amount) in enumerate(stated)
        ]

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
        is_plain = self.only_fills and len(self.data["capacity"]) == 1
        loads = self.load_panel(scene) if is_plain else self._shares_panel(scene)
        return Picture([loads, self._items_panel(scene)], self.left_out_note(), legend)

    def load_panel(self, scene: Scene) -> Panel:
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
        capacity = self.data["capacity"]
        rows = np.arange(len(capacity))
        shares = 100 * loads_of(self.data["weights"], scene.genome) / np.where(capacity != 0, capacity, 1)
        missed = self._sides[0][loads_of(self._weights, scene.genome) > self._limits[1]]
        colours = either(np.isin(rows, missed), Colour.FAULT, scene.colour)
        marks: list[Mark] = [Boxes(0, rows + 0.4, shares, rows - 0.4, colours), Rule("x", 100, Colour.GOAL)]
        names = [(row, shorten(name, 12)) for row, name in enumerate(self._columns[1:])]
        across = Axis(min(shares.min(), 0), 1.02 * max(shares.max(), 100), "Share of each limit (%)")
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
        x = Axis.around(min(weights.min(), 0), weights.max(), f"An item's {weight}")
        y = Axis.around(min(values.min(), 0), values.max(), f"Its {value}")

        def read(*pointer: float) -> Reading | None:
            item = nearest(weights, values, pointer, x, y)
            return None if item is None else self._reading(item, scene)

        return Panel(marks, x, y, cell=(1, 0), stretch=(5, 1), read=read)

    def _reading(self, item: int, scene: Scene) -> Reading:
        figures = zip(self._columns, [self.data["values"][item], *self.data["weights"][:, item]], strict=True)
        state = "packed" if scene.genome[item] else "left out"
        listed = ", ".join(f"{name} {number(each)}" for name, each in figures)
        return Reading(f"Item {self._name(item)}, {state}: {listed}")
