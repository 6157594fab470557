"""A walk through a maze with doors, with a word a gene."""

from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Bytes, Data, Genomes, Integers, require
from gadesk.core.errors import InputError
from gadesk.core.jit import kernel
from gadesk.core.random import derive_key, shuffled, uniforms
from gadesk.core.spec import ADVANCED, Probability, Seed, Settings
from gadesk.core.text import counted
from gadesk.encodings.symbols import Symbols
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Dots, Key, Line, Mark, Panel, Picture, segments
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn

WORDS = ("walk", "back", "left", "right", "open", "close")
WALK, BACK, LEFT, RIGHT, OPEN, CLOSE = range(len(WORDS))
WALL, GAP, DOOR, OPEN_DOOR = range(4)
# East, south, west and north, as steps in row and column.
_DOWN, _ACROSS = (0, 1, 0, -1), (1, 0, -1, 0)


@kernel
def _walk(genomes: Genomes, plan: Bytes, state: Bytes, trail: Integers, ends: Integers) -> None:
    """A plan has rooms where row and column are both odd, and what parts them in between.

    The walk ends on reaching the far corner. `state` and `trail` are left as the last genome's.
    """
    for individual in range(len(genomes)):
        for row in range(len(plan)):
            for column in range(len(plan)):
                state[row, column] = plan[row, column]
        row = 1
        column = 1
        facing = 0
        for index in range(genomes.shape[1]):
            word = genomes[individual, index] if min(row, column) < len(plan) - 2 else LEFT
            way = (facing + 2 * (word == BACK)) % 4
            down, across = _DOWN[way], _ACROSS[way]
            ahead = state[row + down, column + across]
            if word <= BACK and ahead in (GAP, OPEN_DOOR):
                row, column = row + 2 * down, column + 2 * across
            elif word >= OPEN and ahead >= DOOR:
                state[row + down, column + across] = OPEN_DOOR if word == OPEN else DOOR
            facing = (facing + (word == RIGHT) + 3 * (word == LEFT)) % 4
            trail[index, 0], trail[index, 1] = row, column
        ends[individual, 0], ends[individual, 1] = row, column


class Maze(Problem):
    """Find the words that lead a robot to the exit. Walk and back move it one room, left and right turn it,
    and open and close work the door that it faces. It starts at the top left, facing right."""

    kind = "maze"
    title = "Maze with doors"
    order = 21
    data_settings = ("size", "doors", "instance")

    size: int = Field(7, ge=2, le=30)
    """The number of rooms along each side."""

    doors: Probability = 0.4
    """The share of the passages that have a closed door."""

    words: int = Field(150, ge=1, le=100_000)
    """The number of words in a genome. Those left over at the exit are ignored."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number generates another maze."""

    def read_data(self) -> Data:
        """Kruskal's method: walls fall in a random order, unless the rooms are joined already."""
        side = 2 * self.size + 1
        key = derive_key(self.instance, -1)
        plan = np.full((side, side), WALL, np.uint8)
        region = np.arange(side * side).reshape(side, side)
        plan[1::2, 1::2] = GAP
        walls = [(row, column) for row in range(1, side - 1) for column in range(1 + row % 2, side - 1, 2)]
        has_door = uniforms(key + 1, len(walls)) < self.doors
        for index in shuffled(key, len(walls)):
            row, column = walls[index]
            down, across = 1 - row % 2, 1 - column % 2
            one, other = region[row - down, column - across], region[row + down, column + across]
            if one != other:
                region[region == one] = other
                plan[row, column] = DOOR if has_door[index] else GAP
        return {"plan": plan}

    def check_data(self, data: Data) -> None:
        plan = require(data, "plan", np.uint8, 2 * self.size + 1, 2 * self.size + 1)
        if plan.max() > DOOR or plan[[0, -1]].any() or plan[:, [0, -1]].any():
            raise InputError("the maze has no outer wall")

    def task_for(self, data: Data) -> Task:
        return MazeTask(self, data)


class MazeTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: Maze
    goals = (Goal("Rooms from the exit"),)

    @cached_property
    def _rooms_to_exit(self) -> Integers:
        plan = self.data["plan"]
        steps = np.full(plan.shape, -1)
        queue = [(len(plan) - 2, len(plan) - 2)]
        steps[queue[0]] = 0
        for row, column in queue:
            for down, across in zip(_DOWN, _ACROSS, strict=True):
                if (
                    plan[row + down, column + across] != WALL
                    and steps[row + 2 * down, column + 2 * across] < 0
                ):
                    queue.append((row + 2 * down, column + 2 * across))
                    steps[queue[-1]] = steps[row, column] + 1
        return steps

    @cached_property
    def encoding(self) -> Symbols:
        return Symbols(self.problem.words, WORDS, " ")

    @property
    def optimum(self) -> float:
        return 0

    def _follow(self, genomes: Genomes) -> tuple[Bytes, Integers, Integers]:
        plan = self.data["plan"]
        results = (
            plan.copy(),
            np.empty((self.problem.words, 2), np.int64),
            np.empty((len(genomes), 2), np.int64),
        )
        _walk(genomes, plan, *results)
        return results

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(self._rooms_to_exit[tuple(self._follow(genomes)[2].T)].astype(float))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {"population": 50}
        return {"population": 300, "crossover": {"kind": "two_point"}, "stop": {"target": 0, "seconds": 10}}

    def solution(self, genome: Genomes) -> Any:
        """The words up to the exit."""
        arrived = self._rooms_to_exit[tuple(self._follow(genome[None])[1].T)] == 0
        return self.encoding.alleles(genome[: arrived.argmax() + 1] if arrived.any() else genome)

    def meaning(self, genome: Genomes) -> str:
        words = self.solution(genome)
        return f"{' '.join(words[:6])} … ({counted(len(words), 'word')})"

    def picture(self, scene: Scene) -> Picture:
        state, trail, _ = self._follow(scene.genome[None])
        trail = np.vstack([[1, 1], trail])
        ends = self._follow(scene.population[:1000])[2]
        side = len(state)
        passed = tuple(((trail[1:] + trail[:-1]) // 2).T)
        state[passed] = np.where(
            state[passed] == DOOR, OPEN_DOOR, state[passed]
        )  # It may have shut one behind it.
        parting = np.add.outer(range(side), range(side)) % 2 == 1

        def lines(kind: int, colour: int, width: float, reach: float) -> Line:
            middles = np.argwhere((state == kind) & parting)[:, ::-1]
            return segments(middles - reach * (middles % 2), middles + reach * (middles % 2), colour, width)

        marks: list[Mark] = [
            lines(WALL, Colour.INK, 2, 1),
            lines(OPEN_DOOR, Colour.GOAL, 2, 0.7),
            lines(DOOR, Colour.FAULT, 4, 0.7),
            Dots(ends[:, 1] + 0.45, ends[:, 0] - 0.45, Colour.POPULATION),
            Line(trail[:, 1], trail[:, 0], scene.colour, 3),
            Dots(side - 2, side - 2, Colour.GOAL, 22, hollow=True, room=(2, 2)),
            Dots(trail[-1, 1], trail[-1, 0], scene.colour, 12, room=(2, 2)),
        ]
        legend = [
            Key("walk", scene.colour, "line"),
            Key("where others end", Colour.POPULATION, "dot"),
            Key("door", Colour.FAULT, "line"),
            Key("opened", Colour.GOAL, "line"),
            Key("exit", Colour.GOAL, "ring"),
        ]
        return Picture(
            [Panel(marks, Axis(-0.2, side - 0.8), Axis(side - 0.8, -0.2), square=True)], legend=legend
        )
