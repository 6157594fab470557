"""Sixteen cities in 64 bits, beside the permutation of the same cities."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Genomes, require
from gadesk.core.spec import ADVANCED, Seed, Settings
from gadesk.core.text import percent
from gadesk.encodings.binary import Binary, whole_numbers
from gadesk.encodings.permutation import Permutation
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Dots, Key, Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.tsp.distances import EUC_2D, Roads, tour_lengths
from gadesk.problems.tsp.routes import MAP, route_panel, scattered

CITIES = 16


def _visited(tours: Array) -> Array:
    return np.asarray((tours[..., None] == np.arange(CITIES)).any(axis=-2))


def _repaired(tours: Array) -> Array:
    """A city that has been visited already gives way to the next one that has not."""
    tours = tours.copy()
    taken = np.zeros((len(tours), CITIES), bool)
    rows = np.arange(len(tours))
    for stop in range(CITIES):
        candidates = (tours[:, stop, None] + np.arange(CITIES)) % CITIES
        tours[:, stop] = candidates[rows, taken[rows[:, None], candidates].argmin(axis=1)]
        taken[rows, tours[:, stop]] = True
    return tours


class SixteenCities(Problem):
    """A round trip written as 64 bits, four for each stop. Nearly every string repeats some cities and misses
    others, so expect a poor route. Run all three encodings on the same cities to see how much the choice
    matters."""

    kind = "sixteen_cities"
    title = "16 cities in 64 bits"
    order = 11
    data_settings = ("instance",)
    coding_settings = ("encoding", "penalty")
    live_settings = ("penalty",)

    coding: Literal["penalty", "repair", "permutation"] = Field("penalty", alias="encoding", title="Encoding")
    """Bits, with a penalty for each city missed; bits, read so that a repeated city becomes the next one not
    yet visited; or no bits, but the order of the cities."""

    penalty: float = Field(1500, ge=0, le=1e12)
    """The length that is added for each city missed. If it is too small, staying at home wins."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number scatters other cities."""

    def applies(self, name: str) -> bool:
        return name != "penalty" or self.coding == "penalty"

    def read_data(self) -> Data:
        return {"positions": scattered(CITIES, self.instance)}

    def check_data(self, data: Data) -> None:
        require(data, "positions", float, CITIES, 2)

    def task_for(self, data: Data) -> Task:
        return SixteenCitiesTask(self, data)


class SixteenCitiesTask(Task, Described, Drawn):
    problem: SixteenCities

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        return (Goal("Length plus penalty" if self.problem.coding == "penalty" else "Tour length"),)

    @cached_property
    def encoding(self) -> Binary | Permutation:
        return Permutation(CITIES) if self.problem.coding == "permutation" else Binary(4 * CITIES)

    def _as_written(self, genomes: Genomes) -> Array:
        return (
            genomes if self.problem.coding == "permutation" else whole_numbers(genomes.reshape(-1, CITIES, 4))
        )

    def tours(self, genomes: Genomes) -> Array:
        written = self._as_written(genomes).astype(np.int32)
        return _repaired(written) if self.problem.coding == "repair" else written

    def evaluate(self, genomes: Genomes) -> Evaluation:
        tours = self.tours(genomes)
        missed = CITIES - _visited(tours).sum(axis=1)
        return Evaluation(
            tour_lengths(Roads(EUC_2D, self.data["positions"]), tours) + self.problem.penalty * missed
        )

    def penalised_violation(self, genome: Genomes) -> float:
        return CITIES - len(set(self.solution(genome)))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":  # The same effort for each encoding.
            return {"population": 50, "stop": {"generations": 200}}
        return (
            {}
            if self.problem.coding == "permutation"
            else {"population": 400, "crossover": {"kind": "two_point"}}
        )

    def solution(self, genome: Genomes) -> Any:
        return (self.tours(genome[None])[0] + 1).tolist()

    def meaning(self, genome: Genomes) -> str:
        missed = self.penalised_violation(genome)
        return " ".join(map(str, self.solution(genome))) + (f" ({missed:g} missed)" if missed else "")

    def picture(self, scene: Scene) -> Picture:
        positions = self.data["positions"]
        tour = self.tours(scene.genome[None])[0]
        panel = route_panel(positions, np.arange(1, CITIES + 1), tour, scene.colour, MAP)
        missed = positions[~_visited(tour)]
        panel = replace(
            panel, marks=[*panel.marks, Dots(missed[:, 0], missed[:, 1], Colour.FAULT, 15, hollow=True)]
        )
        valid = percent(_visited(self._as_written(scene.population)).all(axis=1).mean())
        when = " before repair" if self.problem.coding == "repair" else ""
        caption = f"Valid tours in the population{when}: {valid}."
        return Picture(
            [panel], caption, [Key("route", scene.colour, "line"), Key("missed", Colour.FAULT, "ring")]
        )
