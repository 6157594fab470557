"""A target phrase, with a character a gene."""

import math
import string
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Genomes
from gadesk.core.spec import Settings
from gadesk.core.text import shorten
from gadesk.encodings.symbols import Symbols
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import Axis, Boxes, Key, Labels, Mark, Panel, Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn


class Phrase(Problem):
    """Turn random letters into a phrase, told only how many are right. Typing at random would take longer
    than the universe has lasted; keeping what is partly right takes moments."""

    kind = "phrase"
    title = "Target phrase"
    order = 20
    live_settings = ("phrase",)

    phrase: str = Field("small steps add up", min_length=1, max_length=10_000)
    """The text to be found. A gene can be a space, a small letter or any other character in this text."""

    def task_for(self, data: Data) -> Task:
        return PhraseTask(self, data)


class PhraseTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: Phrase
    goals = (Goal("Characters right", maximises=True),)

    @cached_property
    def encoding(self) -> Symbols:
        return Symbols(
            len(self.problem.phrase), tuple(sorted(set(f" {string.ascii_lowercase}{self.problem.phrase}")))
        )

    @cached_property
    def _target(self) -> Array:
        places = {character: place for place, character in enumerate(self.encoding.alphabet)}
        return np.array([places[character] for character in self.problem.phrase], self.encoding.dtype)

    @property
    def optimum(self) -> float:
        return len(self.problem.phrase)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation((genomes == self._target).sum(axis=1, dtype=float))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {"population": 200, "stop": {"generations": 200}}
        return {"stop": {"target": len(self.problem.phrase), "seconds": 60}}

    def solution(self, genome: Genomes) -> Any:
        return self.encoding.alleles(genome)

    def meaning(self, genome: Genomes) -> str:
        return f'"{shorten(self.encoding.text(genome), 200)}"'

    def picture(self, scene: Scene) -> Picture:
        count = len(self.problem.phrase)
        columns = min(count, max(20, math.ceil(math.sqrt(3 * count))))
        row, column = np.divmod(np.arange(count), columns)
        colours = either(scene.genome == self._target, scene.colour, Colour.FAINT)
        top = 1.6 * row
        marks: list[Mark] = [
            Boxes(column, top + 1.4, column + 1, top, colours, Colour.PAPER),
            Labels(column + 0.5, top + 0.7, self.encoding.alleles(scene.genome), room=(1, 1.4), on=colours),
        ]
        panel = Panel(marks, Axis(0, max(columns, 8)), Axis(top[-1] + 1.4, 0), square=True)
        return Picture([panel], legend=[Key("right", scene.colour), Key("wrong", Colour.FAINT)])
