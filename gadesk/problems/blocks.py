"""Bit strings that are scored block by block, which shows when building blocks help and when they mislead."""

from abc import abstractmethod
from functools import cached_property

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Genomes
from gadesk.core.spec import Settings
from gadesk.encodings.binary import Binary
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.operators.mutation.base import per_genome
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import Axis, Boxes, Cells, Key, Labels, Mark, Panel, Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.parts.correct_bits import correct_bits


class _Blocks(Problem):
    blocks: int = Field(8, ge=1, le=10_000)
    """The number of blocks in a string."""

    block_size: int = Field(4, ge=2, le=100)
    """The number of bits in a block."""

    @abstractmethod
    def worth(self, ones: Array) -> Array:
        """What a block scores, given its number of ones."""

    def task_for(self, data: Data) -> Task:
        return BlocksTask(self, data)


class BlocksTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: _Blocks
    goals = (Goal("Score", maximises=True),)

    @cached_property
    def encoding(self) -> Binary:
        return Binary(self.problem.blocks * self.problem.block_size)

    @property
    def optimum(self) -> float:
        return self.encoding.length

    @property
    def measures(self) -> tuple[Measure[Population], ...]:
        return (correct_bits(np.ones(self.encoding.length, np.uint8)),)

    def _ones(self, genomes: Genomes) -> Array:
        return np.asarray(
            np.einsum("ijk->ij", genomes.reshape(-1, self.problem.blocks, self.problem.block_size)), np.int64
        )

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(self.problem.worth(self._ones(genomes)).sum(axis=1, dtype=float))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {"population": 60}
        return {
            "population": min(5000, 60 * 2**self.problem.block_size),
            "crossover": {"kind": "two_point", "rate": 0.9},
            "mutation": {"kind": "bit_flip", "rate": per_genome(0.3, self.encoding.length)},
            "stop": {"target": self.optimum, "stall": 1000, "seconds": 10},
        }

    def meaning(self, genome: Genomes) -> str:
        complete = np.count_nonzero(self._ones(genome) == self.problem.block_size)
        return f"{complete:,} of {self.problem.blocks:,} blocks are all ones"

    def picture(self, scene: Scene) -> Picture:
        """A column a block, with what it scores above it."""
        ones = self._ones(scene.genome)[0]
        middles = np.arange(1, self.problem.blocks + 1)
        size = self.problem.block_size
        colours = either(ones == size, scene.colour, Colour.FAINT)
        bits = self.encoding.colours(scene.genome.reshape(self.problem.blocks, size).T)
        marks: list[Mark] = [
            Cells(bits, (0.5, self.problem.blocks + 0.5), (0, size), ruled=True),
            Boxes(middles - 0.5, -0.05 * size, middles + 0.5, -0.25 * size, colours, Colour.PAPER),
        ]
        worths = Labels(
            middles, -0.15 * size, list(map(str, self.problem.worth(ones))), room=(1, size), on=colours
        )
        panel = Panel(
            [*marks, worths],
            Axis(0.5, self.problem.blocks + 0.5, "Block", whole=True),
            Axis(size, -0.25 * size),
        )
        return Picture([panel], legend=[*self.encoding.legend, Key("a complete block's score", scene.colour)])


class RoyalRoad(_Blocks):
    """A block scores only when all its bits are ones. Blocks that are found in different strings have to be
    brought together, which is what crossover is meant to do.

    With 8 blocks of 8 bits it is Mitchell, Forrest and Holland's R1.
    """

    kind = "royal_road"
    title = "Royal road"
    order = 5

    def worth(self, ones: Array) -> Array:
        return np.asarray(self.block_size * (ones == self.block_size))


class Trap(_Blocks):
    """A block of all ones scores most. Short of that, the fewer ones it has the more it scores, so every
    small improvement leads away from the best. Expect the run to fall short: that is the point."""

    kind = "trap"
    title = "Deceptive trap"
    order = 6

    def worth(self, ones: Array) -> Array:
        return np.where(ones == self.block_size, ones, self.block_size - 1 - ones)
