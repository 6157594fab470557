"""The simplest test of a genetic algorithm."""

import math
from functools import cached_property

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.jit import kernel
from gadesk.core.spec import Settings
from gadesk.encodings.binary import Binary
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.operators.mutation.base import per_genome
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Cells, Labels, Mark, Panel, Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn


@kernel
def _count(genomes: Genomes, ones: Floats) -> None:
    for individual in range(len(genomes)):
        bits = genomes[individual]
        total = np.int32(0)
        for bit in range(len(bits)):
            total = np.int32(total + bits[bit])
        ones[individual] = total


class OneMax(Problem):
    """Find the bit string with the most ones. The answer is obvious to you, but the algorithm is only told
    each string's count."""

    kind = "onemax"
    title = "OneMax"
    order = 1

    length: int = Field(30, ge=1, le=1_000_000)
    """The number of bits in a string."""

    def task_for(self, data: Data) -> Task:
        return OneMaxTask(self, data)


class OneMaxTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: OneMax
    goals = (Goal("Number of ones", maximises=True),)

    @cached_property
    def encoding(self) -> Binary:
        return Binary(self.problem.length)

    @property
    def optimum(self) -> float:
        return self.problem.length

    def evaluate(self, genomes: Genomes) -> Evaluation:
        ones = np.empty(len(genomes))
        _count(genomes, ones)
        return Evaluation(ones)

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {
                "mutation": {"kind": "bit_flip", "rate": min(0.005, per_genome(0.15, self.problem.length))}
            }
        return {
            "mutation": {"kind": "bit_flip", "rate": per_genome(0.5, self.problem.length)},
            "stop": {"target": self.problem.length, "seconds": 60},
        }

    def meaning(self, genome: Genomes) -> str:
        return f"{np.count_nonzero(genome):,} of {self.problem.length:,} bits are ones"

    def picture(self, scene: Scene) -> Picture:
        columns = min(self.problem.length, 10 * math.ceil(math.sqrt(2 * self.problem.length) / 10))
        rows = math.ceil(self.problem.length / columns)
        colours = np.full(rows * columns, Colour.PAPER, np.uint8)
        colours[: self.problem.length] = self.encoding.colours(scene.genome)
        marks: list[Mark] = [Cells(colours.reshape(rows, columns), (0, columns), (0, rows), ruled=True)]
        if self.problem.length <= 120:
            row, column = np.divmod(np.arange(self.problem.length), columns)
            digits = list(self.encoding.text(scene.genome))
            marks.append(
                Labels(column + 0.5, row + 0.5, digits, room=(1, 1), on=colours[: self.problem.length])
            )
        panel = Panel(marks, Axis(0, columns), Axis(rows, 0), square=True)
        return Picture([panel], legend=self.encoding.legend)
