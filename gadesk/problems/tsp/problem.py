"""The travelling salesman."""

from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Floats, Genomes, require
from gadesk.core.errors import InputError
from gadesk.core.sheets import Sheet, Text
from gadesk.core.spec import ADVANCED, IN_EDITOR, Seed, Settings
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.picture import Axis, Gesture, Picture, Reaction, nearest
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.sizes import by_size
from gadesk.problems.parts.tabular import READING, Tabular, TabularTask, require_names
from gadesk.problems.tsp.distances import (
    EUC_2D,
    EXPLICIT,
    GEO,
    GREAT_CIRCLE,
    UNROUNDED,
    Roads,
    leg_lengths,
    tabulated,
    tour_lengths,
)
from gadesk.problems.tsp.encoding import Tours
from gadesk.problems.tsp.network import Network, connect, is_directed
from gadesk.problems.tsp.places import read_places
from gadesk.problems.tsp.routes import MAP, agreed_roads, positions_from_distances, route_panel, scattered
from gadesk.problems.tsp.tsplib import KEYWORD, MOST_CITIES, read_tsplib
from gadesk.readers.text import WORKBOOKS, read_text

Coordinate = Annotated[float, Field(ge=-1e12, le=1e12)]
_ROUTE = "Route"
_PLACING = "Place cities"
_FEWEST = 3
_MOST_BY_HAND = 1000


class Salesman(Tabular):
    """Find the shortest round trip that visits each city once. A genome is the order of the cities."""

    kind = "tsp"
    title = "Travelling salesman"
    order = 10
    data_settings = (*READING, "x", "y", "names", "distances", "cities", "places", "instance")
    generating = ("cities", "places", "instance")
    live_settings = ("places",)

    file: Path | None = None
    """A TSPLIB file, or a table of places. Without one, cities are generated or placed by hand."""

    distances: Annotated[Literal["auto", "flat", "earth", "matrix"], IN_EDITOR] = "auto"
    """What a table holds: x and y; longitude and latitude in degrees; or distances from each row to each
    column. By default its header and shape decide."""

    x: Annotated[str, IN_EDITOR] = ""
    """A table's column of x or longitude."""

    y: Annotated[str, IN_EDITOR] = ""
    """A table's column of y or latitude."""

    names: Annotated[str, IN_EDITOR] = ""
    """A table's column of names. By default, its first column of text."""

    cities: int = Field(20, ge=_FEWEST, le=MOST_CITIES)
    """How many cities to scatter at random. Their distances are rounded to whole numbers."""

    places: Annotated[tuple[tuple[Coordinate, Coordinate], ...] | None, ADVANCED] = Field(
        None, min_length=_FEWEST, max_length=MOST_CITIES
    )
    """Your own cities, as pairs of x and y. In the window, drag them on the map, or pick "Place cities"
    above it."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number scatters other cities."""

    def applies(self, name: str) -> bool:
        return super().applies(name) and (name not in ("cities", "instance") or self.places is None)

    @classmethod
    def recognise(cls, head: str) -> int:
        return 3 if KEYWORD.search(head) else 0

    def read_data(self) -> Data:
        if self.file is not None:
            if self.file.suffix.lower() not in WORKBOOKS and KEYWORD.search(read_text(self.file)[:100_000]):
                return read_tsplib(self.file)
            return read_places(self.read(), self.distances, self.x, self.y, self.names)
        table = np.array(self.places, float) if self.places else scattered(self.cities, self.instance)
        numbers = np.arange(1, len(table) + 1)
        return {
            "metric": np.array([UNROUNDED if self.places else EUC_2D]),
            "table": table,
            "numbers": numbers,
            "positions": table,
        }

    def check_data(self, data: Data) -> None:
        metric = require(data, "metric", np.int64, 1)[0]
        count = len(require(data, "numbers", np.int64, None))
        require(data, "table", float, count, count if metric == EXPLICIT else 2)
        super().check_data(data)
        if "names" in data:
            require_names(data, "names", count)
        drawn = len(require(data, "positions", float, None, 2))
        if (
            not EXPLICIT <= metric <= GREAT_CIRCLE
            or count < 2
            or drawn not in (count, 0 if metric == EXPLICIT else count)
        ):
            raise InputError("the cities do not fit together")

    def task_for(self, data: Data) -> Task:
        return SalesmanTask(self, data)


class SalesmanTask(TabularTask):
    problem: Salesman

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        return (Goal("Tour length (km)" if self.data["metric"][0] == GREAT_CIRCLE else "Tour length"),)

    @cached_property
    def roads(self) -> Roads:
        return tabulated(Roads(int(self.data["metric"][0]), self.data["table"]))

    @cached_property
    def encoding(self) -> Tours:
        return Tours(len(self.data["numbers"]), self.one_way)

    @property
    def _editable(self) -> bool:
        return self.problem.file is None and self.encoding.length <= _MOST_BY_HAND

    @property
    def looks(self) -> tuple[str, ...]:
        return (_ROUTE, _PLACING) if self._editable else ()

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(tour_lengths(self.roads, genomes))

    @cached_property
    def network(self) -> Network:
        return connect(self.roads)

    @cached_property
    def one_way(self) -> bool:
        return is_directed(Roads(int(self.data["metric"][0]), self.data["table"]))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {}
        cities = self.encoding.length
        return {
            "population": by_size(cities, {1500: 100, 10_000: 200}, max(4, 2_000_000 // cities)),
            "elites": 0,
            "selection": {"kind": "everyone"},
            "crossover": {"kind": "edge_assembly", "rate": 1},
            # Reversing a stretch would change every one-way road in it.
            "mutation": {"kind": "insertion" if self.one_way else "inversion", "rate": 0},
            "improvement": {"kind": "or_opt", "children": 0, "start": "nearest"},
            "replacement": {"kind": "against_parent"},
            "restart": 10,
            "stop": {
                "stall": max(100, 2 * cities),
                "seconds": by_size(cities, {1500: 10, 3000: 20}, 120),
            },
        }

    def solution(self, genome: Genomes) -> Any:
        return self.data["numbers"][np.roll(genome, -int(genome.argmin()))].tolist()

    @property
    def _labels(self) -> Array:
        return self.data.get("names", self.data["numbers"])

    def meaning(self, genome: Genomes) -> str:
        cities = self._labels[np.roll(genome, -int(genome.argmin()))]
        return " → ".join(map(str, cities[:6])) + (f" … ({len(cities):,} cities)" if len(cities) > 6 else "")

    def details(self, genome: Genomes) -> Settings:
        route = {"route": [row[1] for row in self.answer(genome).rows]} if "names" in self.data else {}
        return route | self.left_out()

    def answer(self, genome: Genomes) -> Sheet:
        tour = np.roll(genome, -int(genome.argmin()))
        legs = leg_lengths(self.roads, tour).tolist()
        return Sheet(
            ["Stop", "Place", "Distance to the next"],
            list(zip(range(1, len(tour) + 1), self._labels[tour].tolist(), legs, strict=True)),
        )

    def texts(self, genome: Genomes) -> list[Text]:
        head = ["NAME : tour", "TYPE : TOUR", f"DIMENSION : {len(genome)}", "TOUR_SECTION"]
        return [
            Text("TSPLIB tour", "tour", "\n".join([*head, *map(str, self.solution(genome)), "-1", "EOF", ""]))
        ]

    @cached_property
    def _map(self) -> tuple[Floats, tuple[Axis, Axis]]:
        positions = self.data["positions"]
        if not len(positions):
            positions = positions_from_distances(self.data["table"])
        elif self.data["metric"][0] in (GEO, GREAT_CIRCLE):
            positions = positions[:, ::-1]  # Latitude comes first in the file, but belongs upright.
        if self._editable and MAP[0].start <= positions.min() and positions.max() <= MAP[0].end:
            return positions, MAP
        x, y = (Axis.around(each.min(), each.max()) for each in positions.T)
        return positions, (x, y)

    def picture(self, scene: Scene) -> Picture:
        positions, axes = self._map
        if scene.state is not None and scene.state[0] < len(positions):  # A city is being dragged.
            positions = positions.copy()
            positions[scene.state[0]] = scene.state[1]
        caption = ""
        react = None
        if self._editable:
            react = partial(self._react, scene)
            caption = (
                "Click to add a city, or on one to remove it." if scene.look == _PLACING else "Drag any city."
            )
        elif not len(self.data["positions"]):
            caption = "The file has no positions. The map only approximates it, and cities may coincide."
        roads, legend = agreed_roads(positions, scene, self.one_way)
        return Picture(
            [route_panel(positions, self._labels, scene.genome, scene.colour, axes, react, roads)],
            self.left_out_note() + caption,
            legend,
        )

    def _react(self, scene: Scene, gesture: Gesture) -> Reaction | None:
        positions, axes = self._map
        places = positions.tolist()
        point = [round(gesture.x), round(gesture.y)]
        placing = scene.look == _PLACING
        if gesture.kind == "press":
            city = nearest(positions[:, 0], positions[:, 1], (gesture.x, gesture.y), *axes)
            if city is not None:
                return Reaction((city, places[city]))
            return Reaction() if placing else None
        city = None if scene.state is None else scene.state[0]
        if gesture.kind == "drag":
            return Reaction(None if city is None else (city, point))
        if gesture.kind == "drop" and city is not None:
            places[city] = point
        elif gesture.kind == "click" and placing and city is None:
            places.append(point)
        elif gesture.kind == "click" and placing and city is not None and len(places) > _FEWEST:
            del places[city]
        else:
            return Reaction()
        return Reaction(settings={"places": places})
