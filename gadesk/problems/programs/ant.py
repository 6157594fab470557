"""The artificial ant."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Genomes, Integers, require
from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.core.text import counted
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.nodes import FIRST_VARIABLE
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour, Scale
from gadesk.pictures.picture import Axis, Boxes, Key, Line, Mark, Panel, Picture, Polygons, Reading, segments
from gadesk.pictures.scene import Scene
from gadesk.problems.base import Problem
from gadesk.problems.parts.layouts import Layout
from gadesk.problems.parts.tabular import require_names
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
from gadesk.problems.programs.trails import ACROSS, DOWN, LONGEST_SIDE, looks_like_trail, read_trail, santa_fe
from gadesk.problems.programs.walking import ACTIONS, FUNCTIONS, World

if TYPE_CHECKING:
    from gadesk.readers.table import Table

_KOZAS_STEPS = 538  # What the program that Koza published takes on the built-in trail.
_BOTH = "Trail and tree"
_FOOD, _EATEN, _ACTING = Colour.GOAL, Scale.GENE + 18, Colour.MUTATION
_DEEDS = ("moves", "turns left", "turns right")


class Ant(Problem):
    """Evolve a program that leads an ant along a trail of food with gaps in it. The ant can move, turn left
    and turn right, and sees only whether there is food straight ahead. Its program is run again and again."""

    kind = "ant"
    title = "Ant on a trail"
    order = 35
    data_settings = ("file",)
    coding_settings = TREE_SETTINGS

    file: Path | None = None
    """A text file with a row of cells on each line: # for food, a dot for nothing, and S where the ant
    starts, facing right. Without one, it is the Santa Fe trail. An ant that leaves at one edge returns at the
    other."""

    steps: int = Field(600, ge=1, le=100_000)
    """How long the ant has. Each move and each turn takes one step."""

    largest_size: LargestSize = 100
    largest_depth: LargestDepth = 17
    first_depth: FirstDepth = 4

    @classmethod
    def layouts(cls) -> Sequence[Layout]:
        return ()

    @classmethod
    def recognise(cls, head: str) -> bool:
        return looks_like_trail(head)

    @classmethod
    def recognise_table(cls, table: "Table") -> bool:
        return False

    def read_data(self) -> Data:
        return santa_fe() if self.file is None else read_trail(self.file)

    def check_data(self, data: Data) -> None:
        food, start = require(data, "food", np.uint8, None, None), require(data, "start", np.int64, 3)
        if not ((start >= 0) & (start < (*food.shape, 4))).all():
            raise InputError("the ant starts outside its world")
        if food.max() != 1 or max(food.shape) > LONGEST_SIDE:
            raise InputError(f"the trail must have food, and at most {LONGEST_SIDE} cells each way")
        if "reading" in data:
            require_names(data, "reading")

    def task_for(self, data: Data) -> Task:
        return AntTask(self, data)


class AntTask(ProgramTask):
    problem: Ant
    goals = (Goal("Food eaten", maximises=True),)

    @cached_property
    def encoding(self) -> Tree:
        tree = tree_for(self.problem, FUNCTIONS, ACTIONS, "action: Move, Left or Right")
        return replace(tree, drawn_as=("M", "L", "R"))

    @cached_property
    def world(self) -> World:
        return World(self.data["food"], self.data["start"], self.problem.steps)

    @cached_property
    def food(self) -> int:
        return int(self.data["food"].sum())

    @property
    def optimum(self) -> float | None:
        """On another trail, or with less time, it is not known whether any program eats everything."""
        return self.food if self.problem.file is None and self.problem.steps >= _KOZAS_STEPS else None

    @property
    def bound(self) -> float:
        """A step reaches one piece at most, and the ant may start on one."""
        row, column, _ = self.data["start"].tolist()
        return min(self.food, self.problem.steps + int(self.data["food"][row, column]))

    @property
    def looks(self) -> tuple[str, ...]:
        return ("Trail", _BOTH, TREE, LISTING)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(self.world.eaten(genomes))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            contest = {"kind": "tournament", "size": 7}
            return {"selection": contest, "stop": {"target": self.bound, "generations": 50}}
        return {
            "population": 2000,
            "selection": {"kind": "tournament", "size": 5},
            "restart": 20,
            "stop": {"target": self.bound, "seconds": 20},
        }

    def reading(self) -> list[str]:
        return list(self.data["reading"].tolist()) if "reading" in self.data else []

    def details(self, genome: Genomes) -> Settings:
        return super().details(genome) | {"food": self.food, "steps": len(self.world.walk(genome)[1])}

    def meaning(self, genome: Genomes) -> str:
        details, eaten = self.details(genome), int(self.world.eaten(genome[None])[0])
        effort = f"{counted(details['steps'], 'step')}, with {counted(details['size'], 'node')}"
        return f"Eats {eaten:,} of {self.food:,} in {effort}"

    def behaviour(self, scene: Scene) -> Picture:
        poses, leaves = self.world.walk(scene.genome)
        step = len(leaves) if scene.state is None else min(scene.state, len(leaves))
        poses = poses[: step + 1]
        food = self.data["food"].astype(bool)
        visited = np.zeros_like(food)
        visited[poses[:, 0], poses[:, 1]] = True
        panels = [_ground(food, visited, poses, scene.colour)]
        eaten = np.count_nonzero(food & visited)
        legend = [
            Key(f"{eaten:,} eaten", _EATEN),
            Key(f"{self.food - eaten:,} to go", _FOOD),
            Key("walk", scene.colour, "line"),
        ]
        colours = self.encoding.colours(scene.genome)
        if scene.state is not None and step > 0:
            acting = leaves[step - 1]
            colours[acting] = _ACTING
            deed = _DEEDS[scene.genome[acting] - FIRST_VARIABLE]
            legend.append(Key(f"it {deed}", _ACTING if scene.look == _BOTH else Colour.INK, "dot"))
        if scene.look == _BOTH:
            tree = Panel(self.encoding.figure(scene.genome, colours), Axis(0, 1), Axis(0, 1), (0, 1), (1, 3))
            panels = [replace(panels[0], stretch=(1, 2)), tree]
        return Picture(panels, legend=legend, steps=len(leaves))


def _ground(food: Array, visited: Array, poses: Integers, colour: int) -> Panel:
    height, width = food.shape

    def squares(cells: Array, paint: int) -> Boxes:
        y, x = np.nonzero(cells)
        return Boxes(x - 0.45, y + 0.45, x + 0.45, y - 0.45, paint)

    def read(x: float, y: float) -> Reading | None:
        row, column = round(y), round(x)
        if not (0 <= row < height and 0 <= column < width):
            return None
        content = "no food"
        if food[row, column]:
            content = "eaten" if visited[row, column] else "food"
        return Reading(f"Row {row + 1}, column {column + 1}: {content}")

    places = poses[:, 1::-1].astype(float)
    headings = np.stack([ACROSS, DOWN], axis=1)[poses[:, 2]]
    ahead, beside = headings[-1], headings[-1, ::-1]
    size = max(1, max(height, width) / 32)  # The ant stays in sight in a large world.
    ant = places[-1] + size * np.array(
        [0.9 * ahead, 0.65 * beside - 0.6 * ahead, -0.65 * beside - 0.6 * ahead]
    )
    right, bottom = width - 0.5, height - 0.5
    marks: list[Mark] = [
        Boxes(-0.5, bottom, right, -0.5, None, Colour.MUTED),
        squares(food & ~visited, _FOOD),
        squares(food & visited, _EATEN),
        _path(places, headings, colour),
        Polygons([ant], Colour.INK, Colour.PAPER),
    ]
    return Panel(marks, Axis(-1, width), Axis(height, -1), square=True, read=read)


def _path(places: Array, headings: Array, colour: int) -> Line:
    """Each move is drawn as two halves, so that one over an edge leaves there and returns at the other."""
    moves = np.flatnonzero((places[1:] != places[:-1]).any(axis=1))
    leaving = np.hstack([places[moves], headings[moves]])
    arriving = np.hstack([places[moves + 1], -headings[moves]])
    halves = np.unique(np.vstack([leaving, arriving]), axis=0)
    return segments(halves[:, :2], halves[:, :2] + halves[:, 2:] / 2, colour, 1.5)
