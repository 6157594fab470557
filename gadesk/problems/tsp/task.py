"""Cities that are loaded: the lengths of their routes, the answers and the map."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.errors import excerpt
from gadesk.core.sheets import Cell, Sheet, Text
from gadesk.core.spec import Settings
from gadesk.core.text import number
from gadesk.evaluation.task import Constraints, Evaluation, Goal, PresetName
from gadesk.pictures.picture import Axis, Gesture, Picture, Reaction, nearest
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.sizes import by_size
from gadesk.problems.parts.tabular import Tabular, TabularTask
from gadesk.problems.tsp.distances import (
    EXPLICIT,
    GEO,
    GREAT_CIRCLE,
    UNROUNDED,
    Roads,
    leg_lengths,
    open_lengths,
    quickest,
    tour_lengths,
)
from gadesk.problems.tsp.encoding import Tours
from gadesk.problems.tsp.ends import ANYWHERE, Ends, open_routes, search_roads
from gadesk.problems.tsp.network import Network, connect, is_directed
from gadesk.problems.tsp.routes import MAP, agreed_roads, positions_from_distances, route_panel

_ROUTE = "Route"
_PLACING = "Place cities"
FEWEST_CITIES = 3
_MOST_BY_HAND = 1000
_FEWEST_FOR_ONE_START = 1500
"""From so many cities on, one large population finds shorter tours than several small ones in turn."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SalesmanTask(TabularTask):
    scores_in_parts = True

    ends: Ends

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        name = "Tour length" if self.ends.returns else "Route length"
        return (Goal(f"{name} (km)" if self.data["metric"][0] == GREAT_CIRCLE else name),)

    @cached_property
    def roads(self) -> Roads:
        return quickest(Roads(int(self.data["metric"][0]), self.data["table"]))

    @cached_property
    def _closed_roads(self) -> Roads | None:
        """A distance of 1 where there is no road, so that a route's length counts those that it uses."""
        return Roads(EXPLICIT, self.data["no_road"].astype(float)) if "no_road" in self.data else None

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(int("no_road" in self.data))

    @cached_property
    def encoding(self) -> Tours:
        return Tours(len(self.data["numbers"]) + (not self.ends.returns), self.one_way)

    @property
    def _editable(self) -> bool:
        return cast(Tabular, self.problem).file is None and self.encoding.length <= _MOST_BY_HAND

    @property
    def looks(self) -> tuple[str, ...]:
        return (_ROUTE, _PLACING) if self._editable else ()

    def _routes(self, genomes: Genomes) -> Genomes:
        return genomes if self.ends.returns else open_routes(genomes, self.ends, self.one_way)

    def _route(self, genome: Genomes) -> Genomes:
        """The cities from the start on."""
        if not self.ends.returns:
            return np.asarray(self._routes(genome[None])[0])
        return np.roll(genome, -int((genome == max(self.ends.start, 0)).argmax()))

    def evaluate(self, genomes: Genomes) -> Evaluation:
        measure = tour_lengths if self.ends.returns else open_lengths
        routes = self._routes(genomes)
        if self._closed_roads is None:
            return Evaluation(measure(self.roads, routes))
        return Evaluation(measure(self.roads, routes), measure(self._closed_roads, routes)[:, None])

    @cached_property
    def network(self) -> Network:
        return connect(search_roads(self.roads, self.data.get("no_road"), self.ends, self.one_way))

    @cached_property
    def one_way(self) -> bool:
        if self._closed_roads is not None and is_directed(self._closed_roads):
            return True
        return is_directed(Roads(int(self.data["metric"][0]), self.data["table"]))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {}
        cities = self.encoding.length
        if cities >= _FEWEST_FOR_ONE_START and not self.one_way:
            # The run ends before a restart would come, unless the user gives it longer.
            population, restart, stall, seconds = 300, 20, 20, 120
        else:
            population = 200 if self.one_way and cities > 100 else 100
            restart, stall, seconds = 10, max(100, 2 * cities), by_size(cities, {1500: 10, 3000: 20}, 120)
        return {
            "population": min(population, max(4, 2_000_000 // cities)),
            "elites": 0,
            "selection": {"kind": "everyone"},
            "crossover": {"kind": "edge_assembly", "rate": 1},
            # Reversing a stretch would change every one-way road in it.
            "mutation": {"kind": "insertion" if self.one_way else "inversion", "rate": 0},
            "improvement": {"kind": "or_opt", "children": 0, "start": "nearest", "neighbours": 20},
            "replacement": {"kind": "against_parent"},
            "restart": restart,
            "stop": {"stall": stall, "seconds": seconds},
        }

    def solution(self, genome: Genomes) -> Any:
        return self.data["numbers"][self._route(genome)].tolist()

    @property
    def _labels(self) -> Array:
        return self.data.get("names", self.data["numbers"])

    def reading(self) -> list[str]:
        notes = super().reading()
        start, end, returns = self.ends
        if start == ANYWHERE and returns:
            return notes
        first, last = (
            "anywhere" if at == ANYWHERE else f"at {excerpt(str(self._labels[at]))}" for at in (start, end)
        )
        return [*notes, f"The route starts {first} and {'returns there' if returns else f'ends {last}'}."]

    def meaning(self, genome: Genomes) -> str:
        cities = self._labels[self._route(genome)]
        text = " → ".join(map(str, cities[:6]))
        if len(cities) <= 6:
            return text
        return f"{text} …{'' if self.ends.returns else f' {cities[-1]}'} ({len(cities):,} cities)"

    def details(self, genome: Genomes) -> Settings:
        route = {"route": self._labels[self._route(genome)].tolist()} if "names" in self.data else {}
        return route | self.left_out()

    def answer(self, genome: Genomes) -> Sheet:
        route = self._route(genome)
        legs: list[Cell] = leg_lengths(self.roads, route).tolist()
        if self._closed_roads is not None:
            for stop in np.flatnonzero(leg_lengths(self._closed_roads, route)):
                legs[stop] = "no road"
        if not self.ends.returns:
            legs[-1] = None
        kept = self.data["kept"].tolist() if "kept" in self.data else []
        others = [self.data[f"kept {index}"][route].tolist() for index in range(len(kept))]
        columns = [range(1, len(route) + 1), self._labels[route].tolist(), legs, *others]
        return Sheet(["Stop", "Place", "Distance to the next", *kept], list(zip(*columns, strict=True)))

    def texts(self, genome: Genomes) -> list[Text]:
        head = ["NAME : tour", "TYPE : TOUR", f"DIMENSION : {len(self._labels)}", "TOUR_SECTION"]
        return [
            Text("TSPLIB tour", "tour", "\n".join([*head, *map(str, self.solution(genome)), "-1", "EOF", ""]))
        ]

    @cached_property
    def _map(self) -> tuple[Floats, tuple[Axis, Axis]]:
        positions = self.data["positions"]
        if not len(positions):
            table = self.data["table"]
            far = 2 * np.abs(table).max()
            positions = positions_from_distances(np.where(self.data.get("no_road", False), far, table))
        elif self.data["metric"][0] in (GEO, GREAT_CIRCLE):
            positions = positions[:, ::-1]  # Latitude comes first in the file, but belongs upright.
        if self._editable and MAP[0].start <= positions.min() and positions.max() <= MAP[0].end:
            return positions, MAP
        x, y = (Axis.around(each.min(), each.max()) for each in positions.T)
        return positions, (x, y)

    def picture(self, scene: Scene) -> Picture:
        positions, axes = self._map
        is_dragged = scene.state is not None and scene.state[0] < len(positions)
        if is_dragged:
            positions = positions.copy()
            positions[scene.state[0]] = scene.state[1]
        caption = advice = headline = ""
        react = None
        if self._editable:
            react = partial(self._react, scene)
            if is_dragged or scene.edited:
                measure = tour_lengths if self.ends.returns else open_lengths
                length = measure(Roads(UNROUNDED, positions), self._routes(scene.genome[None]))
                headline = f"With the cities where they are now. {self.quantity}: {number(length[0])}"
            advice = (
                "Click to add a city, or on one to remove it." if scene.look == _PLACING else "Drag any city."
            )
        elif not len(self.data["positions"]):
            caption = "The file has no positions. The map only approximates it, and cities may coincide."
        routes = replace(scene, genome=self._route(scene.genome), population=self._routes(scene.population))
        roads, legend = agreed_roads(positions, routes, self.one_way, self.ends.returns)
        return Picture(
            [route_panel(positions, self._labels, routes.genome, scene.colour, axes, react, roads)],
            self.left_out_note() + caption,
            legend,
            advice=advice,
            headline=headline,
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
        elif gesture.kind == "click" and placing and city is not None and len(places) > FEWEST_CITIES:
            del places[city]
        else:
            return Reaction()
        return Reaction(settings={"places": places})
