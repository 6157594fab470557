"""A knapsack whose capacity swings between two values, for haploid or diploid genomes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.sheets import Sheet
from gadesk.core.spec import ADVANCED, Seed, Settings
from gadesk.core.text import counted, number
from gadesk.encodings.binary import Binary
from gadesk.encodings.diploid import Diploid
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, Population
from gadesk.evaluation.task import Constraints, Evaluation, PresetName, Task
from gadesk.methods.tracking import ChangingTask
from gadesk.operators.mutation.base import per_genome
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import Axis, Cells, Key, Labels, Mark, Panel, Picture, Rule
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.knapsack.problem import Knapsack
from gadesk.problems.knapsack.task import KnapsackTask


class ChangingKnapsack(Problem):
    """Keep a knapsack well packed while its capacity swings between large and small.

    A population that has converged has to wait for mutations after each swing. A diploid one can carry the
    other answer along in hidden genes.
    """

    kind = "changing_knapsack"
    title = "Changing knapsack"
    order = 4
    live_settings = ("period", "large", "small")
    coding_settings = ("chromosomes",)

    chromosomes: Literal["haploid", "diploid"] = "diploid"
    """Haploid is one bit for each item. Diploid is two alleles for each: a dominant 1 hides a 0, and a 0
    hides a recessive 1. Mutation turns each into the others, so the dominance evolves too."""

    items: int = Field(17, ge=1, le=1000)
    """How many items there are. Their values and weights are whole numbers from 1 to 100."""

    period: int = Field(15, ge=1, le=10**9, title="Changes every")
    """The generations for which each capacity holds. The large one comes first."""

    large: float = Field(0.8, gt=0, le=1, title="Large capacity")
    """The large capacity, as a share of the weight of all the items."""

    small: float = Field(0.5, gt=0, le=1, title="Small capacity")
    """The small capacity, as a share of the weight of all the items."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number generates other items."""

    @model_validator(mode="after")
    def _be_in_order(self) -> Self:
        if self.small > self.large:
            raise InputError(f"must not be above the large room, which is {number(self.large)}", "small")
        return self

    def task_for(self, data: Data) -> Task:
        return ChangingKnapsackTask(self, data)


@dataclass(frozen=True, eq=False)
class ChangingKnapsackTask(ChangingTask, Described, Drawn):
    problem: ChangingKnapsack
    phase: int = 0
    """0 while the capacity is large, and 1 while it is small."""

    goals = KnapsackTask.goals

    @cached_property
    def _knapsacks(self) -> list[KnapsackTask]:
        problem = self.problem
        each = (
            Knapsack.build({"items": problem.items, "room": room, "instance": problem.instance})
            for room in (problem.large, problem.small)
        )
        return [KnapsackTask(knapsack, knapsack.read_data()) for knapsack in each]

    @cached_property
    def _phases(self) -> list[ChangingTask]:
        return [replace(self, phase=phase) for phase in range(2)]

    def _phase_at(self, generation: int) -> int:
        return generation // self.problem.period % 2 if self.problem.small < self.problem.large else 0

    def at(self, generation: int) -> ChangingTask:
        return self._phases[self._phase_at(generation)]

    @cached_property
    def encoding(self) -> Binary | Diploid:
        items = self.problem.items
        return Diploid(2 * items) if self.problem.chromosomes == "diploid" else Binary(items)

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints(1)

    def _packed(self, genomes: Genomes) -> Genomes:
        return self.encoding.expressed(genomes) if isinstance(self.encoding, Diploid) else genomes

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return self._knapsacks[self.phase].evaluate(self._packed(genomes))

    def preset(self, name: PresetName) -> Settings:
        """The same for both kinds of genome, for a fair comparison. A plain wheel would be too flat."""
        changes = 0.02 if name == "textbook" else 0.5
        return {
            "population": 150,
            "selection": {"kind": "universal", "scaling": "linear"},
            "mutation": {"kind": "bit_flip", "rate": per_genome(changes, self.problem.items)},
            "stop": {"generations": 20 * self.problem.period - 1},
        }

    @cached_property
    def _capacities(self) -> list[int]:
        return [int(each.data["capacity"][0]) for each in self._knapsacks]

    @cached_property
    def _weights(self) -> Floats:
        return np.asarray(self._knapsacks[0].data["weights"][0])

    def _weight(self, genome: Genomes) -> int:
        return int((self._weights * self._packed(genome)).sum())

    @cached_property
    def _optimum(self) -> float:
        """By dynamic programming. It only measures progress, and never steers."""
        most = np.zeros(self._capacities[self.phase] + 1)
        for value, weight in zip(self._knapsacks[0].data["values"], self._weights.astype(int), strict=True):
            most[weight:] = np.maximum(most[weight:], most[:-weight] + value)
        return float(most[-1])

    def attained(self, scores: Floats) -> float:
        fitting, most = scores[scores[:, VIOLATION] == 0, OBJECTIVE], self._optimum
        return float(fitting.max(initial=0) / most) if most else float(len(fitting) > 0)

    @property
    def measures(self) -> tuple[Measure[Population], ...]:
        encoding = self.encoding
        if not isinstance(encoding, Diploid):
            return ()

        def hidden(population: Population) -> float:
            return float(encoding.hidden(population.genomes).mean())

        return (Measure("hidden", "Hidden alleles", hidden, shown=False),)

    def meaning(self, genome: Genomes) -> str:
        count, (large, small) = int(self._packed(genome).sum()), self._capacities
        return f"{counted(count, 'item')} of weight {self._weight(genome):,}; capacity {large:,} or {small:,}"

    def solution(self, genome: Genomes) -> Any:
        return self._packed(genome).tolist()

    def details(self, genome: Genomes) -> Settings:
        return {"weight": self._weight(genome), "capacities": self._capacities}

    def answer(self, genome: Genomes) -> Sheet:
        return self._knapsacks[0].answer(self._packed(genome))

    def picture(self, scene: Scene) -> Picture:
        phase, packed = self._phase_at(scene.generation), self._packed(scene.genome)
        load = self._knapsacks[phase].load_panel(replace(scene, genome=packed))
        other = Rule("x", self._capacities[1 - phase], Colour.MUTED)
        span = Axis(0, 1.02 * self._weights.sum(), f"Weight; the capacity is now {('large', 'small')[phase]}")
        legend = [Key("packed", scene.colour), Key("capacity", Colour.GOAL, "dashes")]
        panels = [replace(load, marks=[*load.marks, other], x=span), self._genes_panel(scene)]
        return Picture(panels, legend=[*legend, *self.encoding.legend])

    def _genes_panel(self, scene: Scene) -> Panel:
        """The chromosomes above what they show."""
        items, encoding = self.problem.items, self.encoding
        alleles = encoding.colours(scene.genome).reshape(-1, items)
        colours = np.vstack([alleles, either(self._packed(scene.genome), scene.colour, Colour.FAINT)])
        marks: list[Mark] = [Cells(colours, (0.5, items + 0.5), (-0.5, len(colours) - 0.5), ruled=True)]
        if items <= 60:
            row, column = np.divmod(np.arange(alleles.size), items)
            texts = encoding.alleles(scene.genome)
            marks.append(Labels(column + 1, row, texts, room=(1, 1), on=alleles.ravel()))
        names = [*(["First", "Second"] if len(alleles) == 2 else ["Genes"]), "Packed"]
        up = Axis(len(colours) - 0.5, -0.5, "", ticks=list(enumerate(names)))
        return Panel(marks, Axis(0.5, items + 0.5, "Item", whole=True), up, cell=(1, 0), stretch=(3, 1))
