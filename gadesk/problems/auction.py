"""Bidding in sealed-bid auctions, against the other bidders of the population."""

from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Floats, Genomes
from gadesk.core.jit import helper, kernel
from gadesk.core.sheets import Sheet
from gadesk.core.spec import ADVANCED, Settings
from gadesk.core.text import number, percent
from gadesk.encodings.values import Values
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.methods.contests import Contest, KernelContest, sample_of
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Key, Line, Panel, Picture, Reading
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn

_HIGHEST_SHARE = 1.5
_VALUES = 200
"""The steps in which values from 0 to 1 are summed."""
_LEVELS_PER_UNIT = 400
_LEVELS = int(_HIGHEST_SHARE * _LEVELS_PER_UNIT) + 2
"""The bids at which the chance of winning is tabled."""
_MOST_DRAWN = 60


@helper
def _bid(shares: Floats, value: float) -> float:
    """Gene g is the share at the value (g + 1) / genes. Between two of those the bid is a straight line."""
    place = min(int(value * len(shares)), len(shares) - 1)
    lower, upper = shares[max(place - 1, 0)] * place, shares[place] * (place + 1)
    return float((lower + (value * len(shares) - place) * (upper - lower)) / len(shares))


@kernel
def _table_wins(rivals: Genomes, others: int, wins: Floats, areas: Floats) -> None:
    """For each level, the chance that so many others all bid less, and the area under that chance so far."""
    for row in range(len(rivals)):
        for step in range(_VALUES):
            one = _LEVELS_PER_UNIT * _bid(rivals[row], step / _VALUES)
            other = _LEVELS_PER_UNIT * _bid(rivals[row], (step + 1) / _VALUES)
            low, high, below = min(one, other), max(one, other), 0.0
            for level in range(int(low) + 1, int(high) + 2):  # This step's bids are spread evenly.
                share = 1.0 if level >= high else (level - low) / (high - low)
                wins[level] += share - below
                below = share
    total = 0.0
    for level in range(1, _LEVELS):
        total += wins[level]
        wins[level] = 1.0
        for _ in range(others):
            wins[level] *= total / (_VALUES * len(rivals))
        areas[level] = areas[level - 1] + (wins[level - 1] + wins[level]) / (2 * _LEVELS_PER_UNIT)


@kernel
def _profits(genomes: Genomes, wins: Floats, areas: Floats, second_price: bool, profits: Floats) -> None:
    for row in range(len(genomes)):
        total = 0.0
        for step in range(_VALUES):
            value = (step + 0.5) / _VALUES
            bid = _bid(genomes[row], value)
            level = int(bid * _LEVELS_PER_UNIT)
            past = bid * _LEVELS_PER_UNIT - level
            chance = wins[level] + past * (wins[level + 1] - wins[level])
            total += (value - bid) * chance
            if second_price:  # The area is what a winner expects to save by paying the next bid.
                total += areas[level] + past * (wins[level] + chance) / (2 * _LEVELS_PER_UNIT)
        profits[row] = total / _VALUES


class Auction(Problem):
    """Learn how much to bid. Each bidder values the item at a secret amount from 0 to 1 and hands in a sealed
    bid. The highest wins, and makes a profit of the value less the price. A gene is the share of the value
    that is bid.

    The score is the expected profit against rivals drawn from the population. In theory, n bidders end up
    bidding (n - 1)/n of their values at the first price, and their whole values at the second.
    """

    kind = "auction"
    title = "Auction"
    order = 25
    live_settings = ("bidders", "price")
    coding_settings = ("points",)

    bidders: int = Field(3, ge=2, le=50)
    """How many take part in each auction."""

    price: Literal["first", "second"] = "first"
    """What the winner pays: the highest bid, which is the winner's own, or the second highest."""

    points: Annotated[int, ADVANCED] = Field(1, ge=1, le=20)
    """The number of evenly spaced values for which a bidder has a separate share. With more than one, bids
    can follow a curve. Low values seldom win among many bidders, so their shares are learnt poorly."""

    def task_for(self, data: Data) -> Task:
        return AuctionTask(self, data)


class _Market(KernelContest):
    scoring = "Score every bidder afresh, against the population"
    has_fixed_score = True

    task: "AuctionTask"

    def play(self, genomes: Genomes, rivals: Array) -> Evaluation:
        problem, profits = self.task.problem, np.empty(len(genomes))
        wins, areas = np.zeros((2, _LEVELS))
        _table_wins(rivals, problem.bidders - 1, wins, areas)
        _profits(genomes, wins, areas, problem.price == "second", profits)
        return Evaluation(profits)


class AuctionTask(Task, Described, Drawn):
    problem: Auction
    goals = (Goal("Expected profit", maximises=True),)

    @cached_property
    def encoding(self) -> Values:
        return Values.alike(self.problem.points, 0, _HIGHEST_SHARE)

    @cached_property
    def contest(self) -> Contest:
        return _Market(self)

    @property
    def equilibrium(self) -> float:
        """The share from which nobody gains by departing. It is for reports, and the search never sees it."""
        return 1.0 if self.problem.price == "second" else 1 - 1 / self.problem.bidders

    @property
    def measures(self) -> tuple[Measure[Population], ...]:
        return (Measure("mean_share", "Bid / value", self._mean_share, level=self.equilibrium),)

    def _mean_share(self, population: Population) -> float:
        return float(population.genomes.mean())

    def evaluate(self, genomes: Genomes) -> Evaluation:
        """The fixed score with which the answer is reported: against rivals who follow the theory."""
        return _Market(self).play(genomes, np.full((1, 1), self.equilibrium))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {
                "population": 50,
                "selection": {"kind": "tournament", "size": 2},
                "crossover": {"kind": "blend", "rate": 0.7},
                "stop": {"generations": 60},
            }
        return {
            "elites": 0,
            "mutation": {"kind": "gaussian", "rate": 0.3 / self.problem.points, "deviation": 0.02},
            "stop": {"generations": 100 * self.problem.points},
        }

    def solution(self, genome: Genomes) -> Any:
        return genome.tolist()

    def details(self, genome: Genomes) -> Settings:
        return {"share": float(genome.mean()), "equilibrium_share": self.equilibrium}

    def population_details(self, population: Population) -> Settings:
        return {"mean_share": self._mean_share(population)}

    def meaning(self, genome: Genomes) -> str:
        average = "" if len(genome) == 1 else " on average"
        return (
            f"It bids {percent(genome.mean())} of its value{average}; theory says {percent(self.equilibrium)}"
        )

    @cached_property
    def _values(self) -> Floats:
        """Those at which the genes give the shares."""
        return np.arange(1, self.problem.points + 1) / self.problem.points

    def answer(self, genome: Genomes) -> Sheet:
        columns = [self._values, self._values * genome, self._values * self.equilibrium]
        return Sheet(["Value", "Bid", "Bid in theory"], np.column_stack(columns).tolist())

    def picture(self, scene: Scene) -> Picture:
        values = np.append(0, self._values)
        shown = sample_of(scene.population, _MOST_DRAWN)
        bids = np.column_stack([np.zeros(len(shown)), shown * self._values, np.full(len(shown), np.nan)])
        own = np.append(0, scene.genome * self._values)
        marks = [
            Line(np.tile(np.append(values, np.nan), len(shown)), bids.ravel(), Colour.POPULATION, 1),
            Line(values, own, scene.colour, 3),
            Line([0, 1], [0, self.equilibrium], Colour.GOAL, 2, dashed=True),
        ]

        def read(value: float, _: float) -> Reading | None:
            if not 0 <= value <= 1:
                return None
            bid, theory = number(float(np.interp(value, values, own)), 3), number(value * self.equilibrium, 3)
            return Reading(f"At a value of {value:.2f} it bids {bid}; theory says {theory}")

        legend = [
            Key("this bidder", scene.colour, "line"),
            Key("population", Colour.POPULATION, "line"),
            Key("theory", Colour.GOAL, "dashes"),
        ]
        panel = Panel(marks, Axis(0, 1.02, "Value"), Axis(0, _HIGHEST_SHARE, "Bid"), read=read)
        return Picture([panel], "The leader's profit is given against rivals who follow the theory.", legend)
