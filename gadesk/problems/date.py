"""The search for a date, with a month, day and year packed into 20 bits."""

import calendar
import datetime
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Genomes
from gadesk.core.spec import Settings
from gadesk.encodings.binary import Binary, whole_numbers
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Dots, Key, Panel, Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn

_LAST_YEAR = 2047
_MONTHS = [(0, "Jan"), (90, "Apr"), (181, "Jul"), (273, "Oct")]


def _fields(genomes: Genomes) -> tuple[Array, Array, Array]:
    """Year, month and day as written, whether or not they make a date."""
    return whole_numbers(genomes[..., 9:]), whole_numbers(genomes[..., :4]), whole_numbers(genomes[..., 4:9])


def _dates(genomes: Genomes) -> Array:
    """NaT where there is no such date."""
    year, month, day = _fields(genomes)
    first = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    dates = first.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    real = (year >= 1) & (month >= 1) & (month <= 12) & (dates.astype("datetime64[M]") == first)
    return np.where(real, dates, np.datetime64("NaT", "D"))


def _positions(dates: Array) -> tuple[Array, Array]:
    """Each real date's year and day of the year."""
    dates = dates[~np.isnat(dates)]
    years = dates.astype("datetime64[Y]")
    return years.astype(int) + 1970, (dates - years).astype(int)


class DateSearch(Problem):
    """Guess a secret date. A string holds 4 bits of month, 5 of day and 11 of year, and the algorithm is
    told only how many days it is off. A string such as 30 February is invalid and scores worst."""

    kind = "date"
    title = "Date search"
    order = 2
    live_settings = ("date",)

    date: datetime.date = Field(datetime.date(1859, 11, 24), le=datetime.date(_LAST_YEAR, 12, 31))
    """The secret date, as year-month-day. Eleven bits reach the year 2047."""

    def task_for(self, data: Data) -> Task:
        return DateTask(self, data)


class DateTask(Task, Described, Drawn):
    problem: DateSearch
    goals = (Goal("Distance in days"),)

    @cached_property
    def encoding(self) -> Binary:
        return Binary(20)

    @property
    def optimum(self) -> float:
        return 0

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(
            np.abs((_dates(genomes) - np.datetime64(self.problem.date)) / np.timedelta64(1, "D"))
        )

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {}
        # Neighbouring years can differ in many bits, and only heavy mutation crosses such a cliff.
        return {
            "population": 200,
            "selection": {"kind": "tournament", "size": 2},
            "mutation": {"kind": "bit_flip", "rate": 0.2},
            "stop": {"target": 0, "generations": 5000},
        }

    def meaning(self, genome: Genomes) -> str:
        year, month, day = map(int, _fields(genome))
        if np.isnat(_dates(genome[None])[0]):
            return f"month {month}, day {day}, year {year}: no such date"
        return f"{day} {calendar.month_name[month]} {year}"

    def details(self, genome: Genomes) -> dict[str, Any]:
        return {"date": str(_dates(genome[None])[0])}

    def picture(self, scene: Scene) -> Picture:
        marks = [
            Dots(*_positions(_dates(scene.population)), Colour.POPULATION),
            Dots(*_positions(np.array([self.problem.date], "datetime64[D]")), Colour.GOAL, 18, hollow=True),
            Dots(*_positions(_dates(scene.genome[None])), scene.colour, 10),
        ]
        years = Axis(-40, _LAST_YEAR + 60, "Year", ticks=[(year, str(year)) for year in range(0, 2001, 500)])
        legend = [
            Key("this guess", scene.colour, "dot"),
            Key("population", Colour.POPULATION, "dot"),
            Key(f"secret date, {self.problem.date}", Colour.GOAL, "ring"),
        ]
        return Picture([Panel(marks, years, Axis(-20, 385, "Day of the year", ticks=_MONTHS))], legend=legend)
