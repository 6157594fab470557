"""The N queens puzzle."""

from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.spec import Settings
from gadesk.encodings.permutation import Permutation
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import Axis, Cells, Dots, Key, Mark, Panel, Picture, segments
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn


@kernel
def _count_attacks(genomes: Genomes, diagonals: Integers, attacks: Floats) -> None:
    size = genomes.shape[1]
    for individual in range(len(genomes)):
        for diagonal in range(len(diagonals)):
            diagonals[diagonal] = 0
        pairs = 0
        for column in range(size):
            row = genomes[individual, column]
            for diagonal in (row + column, 3 * size + row - column):
                pairs += diagonals[diagonal]
                diagonals[diagonal] += 1
        attacks[individual] = pairs


class Queens(Problem):
    """Put as many queens on a board as it has columns, so that none attacks another. A genome gives each
    column's queen its row, so only the diagonals can go wrong."""

    kind = "queens"
    title = "N queens"
    order = 14

    queens: int = Field(12, ge=4, le=100_000)
    """The number of queens, and of the board's rows and columns."""

    def task_for(self, data: Data) -> Task:
        return QueensTask(self, data)


class QueensTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: Queens
    goals = (Goal("Attacking pairs"),)

    @cached_property
    def encoding(self) -> Permutation:
        return Permutation(self.problem.queens)

    @property
    def optimum(self) -> float:
        return 0

    def evaluate(self, genomes: Genomes) -> Evaluation:
        attacks = np.empty(len(genomes))
        _count_attacks(genomes, np.empty(4 * self.problem.queens, np.int64), attacks)
        return Evaluation(attacks)

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {}
        return {
            "population": 100,
            "crossover": {"kind": "pmx", "rate": 0.5},
            "mutation": {"kind": "swap", "rate": 0.7},
            "stop": {"target": 0, "seconds": 10},
        }

    def solution(self, genome: Genomes) -> Any:
        return (genome + 1).tolist()

    def meaning(self, genome: Genomes) -> str:
        return f"The queens' rows: {self.encoding.text(genome[:100])}"

    def picture(self, scene: Scene) -> Picture:
        size = self.problem.queens
        places = np.stack([np.arange(size), scene.genome], axis=1) + 0.5
        attacks = []
        attacked = np.zeros(size, bool)
        for diagonal in (places[:, 1] + places[:, 0], places[:, 1] - places[:, 0]):
            order = np.argsort(diagonal, kind="stable")
            shared = np.flatnonzero(np.diff(diagonal[order]) == 0)
            attacked[order[shared]] = attacked[order[shared + 1]] = True
            attacks.append(
                segments(places[order[shared[:200]]], places[order[shared[:200] + 1]], Colour.FAULT)
            )
        squares = np.add.outer(range(size), range(size)) % 2 if size <= 100 else np.ones((1, 1))
        marks: list[Mark] = [
            Cells(either(squares, Colour.FAINT, Colour.SPREAD), (0, size), (0, size)),
            *attacks,
            Dots(places[:, 0], places[:, 1], either(attacked, Colour.FAULT, scene.colour), 40, room=(1, 1)),
        ]
        legend = [Key("safe queen", scene.colour, "dot"), Key("attacked", Colour.FAULT, "dot")]
        return Picture([Panel(marks, Axis(0, size), Axis(size, 0), square=True)], legend=legend)
