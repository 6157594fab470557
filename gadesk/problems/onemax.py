"""The simplest test of a genetic algorithm."""

import math
from functools import cached_property

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.jit import kernel
from gadesk.core.spec import Settings
from gadesk.encodings.binary import Binary
from gadesk.operators.mutation.base import per_genome
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Cells, Labels, Mark, Panel, Picture
from gadesk.problems.base import Evaluation, PresetName, Problem, Scene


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

    @cached_property
    def encoding(self) -> Binary:
        return Binary(self.length)

    @property
    def maximises(self) -> bool:
        return True

    @property
    def quantity(self) -> str:
        return "Number of ones"

    @property
    def optimum(self) -> float:
        return self.length

    def evaluate(self, genomes: Genomes) -> Evaluation:
        ones = np.empty(len(genomes))
        _count(genomes, ones)
        return Evaluation(ones)

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {"mutation": {"kind": "bit_flip", "rate": min(0.005, per_genome(0.15, self.length))}}
        return {
            "mutation": {"kind": "bit_flip", "rate": per_genome(0.5, self.length)},
            "stop": {"target": self.length, "seconds": 60},
        }

    def meaning(self, genome: Genomes) -> str:
        return f"{np.count_nonzero(genome):,} of {self.length:,} bits are ones"

    def picture(self, scene: Scene) -> Picture:
        columns = min(self.length, 10 * math.ceil(math.sqrt(2 * self.length) / 10))
        rows = math.ceil(self.length / columns)
        colours = np.full(rows * columns, Colour.PAPER, np.uint8)
        colours[: self.length] = self.encoding.colours(scene.genome)
        marks: list[Mark] = [Cells(colours.reshape(rows, columns), (0, columns), (0, rows), ruled=True)]
        if self.length <= 120:
            row, column = np.divmod(np.arange(self.length), columns)
            digits = list(self.encoding.text(scene.genome))
            marks.append(Labels(column + 0.5, row + 0.5, digits, room=(1, 1), on=colours[: self.length]))
        panel = Panel(marks, Axis(0, columns), Axis(rows, 0), square=True)
        return Picture([panel], legend=self.encoding.legend)
