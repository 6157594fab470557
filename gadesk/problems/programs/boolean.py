"""Finding a tree of Boolean functions that has a given truth table."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Bytes, Genomes
from gadesk.core.spec import Settings
from gadesk.core.text import counted
from gadesk.encodings.tree.encoding import Tree
from gadesk.evaluation.task import Evaluation, Goal, PresetName
from gadesk.pictures.colours import Colour, Scale, either
from gadesk.pictures.picture import Axis, Cells, Key, Panel, Picture, Reading
from gadesk.pictures.scene import Scene
from gadesk.problems.base import Problem
from gadesk.problems.programs.base import (
    LISTING,
    TREE,
    TREE_SETTINGS,
    FirstDepth,
    LargestDepth,
    LargestSize,
    ProgramTask,
    tree_for,
)
from gadesk.problems.programs.gates import TruthTable, gates

Gate = Literal["and", "or", "not", "if", "nand", "nor", "xor"]
MOST_INPUTS = 20
_MOST_COLUMNS = 256
_MOST_SPELT = 8
_RIGHT_ZERO, _RIGHT_ONE = Colour.FAINT, Scale.GENE + 40
_PARTLY_WRONG = Colour.MUTATION


class BooleanProblem(Problem):
    coding_settings = ("functions", *TREE_SETTINGS)

    functions: tuple[Gate, ...] = Field(("and", "or", "not", "if"), min_length=1)
    """The functions that a tree may use. (if a b c) is b where a is 1, and otherwise c."""

    largest_size: LargestSize = 200
    largest_depth: LargestDepth = 17
    first_depth: FirstDepth = 4


class BooleanTask(ProgramTask):
    problem: BooleanProblem
    goals = (Goal("Share of cases right", maximises=True),)

    @property
    @abstractmethod
    def input_names(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def row_bits(self) -> int:
        """How many of the first inputs choose a row in the picture of the cases."""

    @abstractmethod
    def answers_to(self, cases: Bytes) -> Bytes:
        """The right answer to each row of inputs."""

    @cached_property
    def cases(self) -> Bytes:
        """Every row of inputs, in the order of counting in binary."""
        width = len(self.input_names)
        numbers = np.arange(1 << width, dtype=">u4").view(np.uint8).reshape(-1, 4)
        return np.ascontiguousarray(np.unpackbits(numbers, axis=1)[:, -width:])

    @cached_property
    def answers(self) -> Bytes:
        return self.answers_to(self.cases)

    @cached_property
    def encoding(self) -> Tree:
        return tree_for(self.problem, gates(self.problem.functions), self.input_names, "input")

    @cached_property
    def _table(self) -> TruthTable:
        return TruthTable(self.encoding, self.cases, self.answers)

    @property
    def optimum(self) -> float:
        return 1

    @property
    def looks(self) -> tuple[str, ...]:
        return ("Cases", TREE, LISTING)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(1 - self._table.mistakes(genomes) / len(self.answers))

    def preset(self, name: PresetName) -> Settings:
        # The shares differ so little that a wheel would hardly prefer anyone.
        contest = {"selection": {"kind": "tournament", "size": 7}}
        if name == "textbook":
            return contest | {"stop": {"target": 1, "generations": 50}}
        return contest | {"population": 2000, "restart": 100, "stop": {"target": 1, "seconds": 20}}

    def details(self, genome: Genomes) -> Settings:
        wrong = int(self._table.mistakes(genome[None])[0])
        return super().details(genome) | {"hits": len(self.answers) - wrong, "cases": len(self.answers)}

    def meaning(self, genome: Genomes) -> str:
        details = self.details(genome)
        size = counted(details["size"], "node")
        return f"{details['hits']:,} of {details['cases']:,} cases right, with {size}"

    def behaviour(self, scene: Scene) -> Picture:
        return self.cases_picture(self._table.wrong_cases(scene.genome), "tree")

    def cases_picture(self, wrong_cases: Array, answerer: str) -> Picture:
        names, rows = self.input_names, 1 << self.row_bits
        columns = min(len(self.answers) // rows, _MOST_COLUMNS)
        groups = wrong_cases.reshape(rows, columns, -1)
        # Where cases share a cell, it stands for the first wrong one, so that no mistake is hidden.
        shown = np.arange(0, groups.size, groups.shape[2]).reshape(rows, columns) + groups.argmax(axis=2)
        wrong = np.asarray(groups.any(axis=2))
        colours = either(wrong, Colour.FAULT, either(self.answers[shown], _RIGHT_ONE, _RIGHT_ZERO))
        colours[wrong & ~groups.all(axis=2)] = _PARTLY_WRONG

        def read(x: float, y: float) -> Reading | None:
            if not (0 <= x < columns and 0 <= y < rows):
                return None
            cell = int(y), int(x)
            inputs = ", ".join(
                f"{name} = {bit}" for name, bit in zip(names, self.cases[shown[cell]], strict=True)
            )
            right = int(self.answers[shown[cell]])
            return Reading(
                f"{inputs}\nThe right answer is {right}. The {answerer} says {right ^ int(wrong[cell])}."
            )

        across = _axis_of(names[self.row_bits :], columns, 4)
        down = _axis_of(names[: self.row_bits], rows, 8)
        down = Axis(down.end, down.start, down.name, ticks=down.ticks)
        panel = Panel([Cells(colours, (0, columns), (0, rows), ruled=True)], across, down, read=read)
        legend = [
            Key("right, and 0", _RIGHT_ZERO),
            Key("right, and 1", _RIGHT_ONE),
            Key("wrong", Colour.FAULT),
        ]
        caption = ""
        if groups.shape[2] > 1:
            legend.append(Key("some wrong", _PARTLY_WRONG))
            caption = f"Each cell holds {groups.shape[2]:,} cases."
        return Picture([panel], caption, legend)


def _axis_of(names: Sequence[str], cells: int, most_ticks: int) -> Axis:
    """Ticks spell the inputs of the cell at which they stand."""
    cases = (1 << len(names)) // cells
    ticks = [
        (cell + 0.5, f"{cell * cases:0{len(names)}b}")
        for cell in range(0, cells, max(1, cells // most_ticks))
    ]
    title = " ".join(names) if len(names) <= 4 else f"{names[0]} to {names[-1]}"
    return Axis(0, cells, title, ticks=ticks if len(names) <= _MOST_SPELT else [])
