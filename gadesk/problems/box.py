"""The box, for which a person is the fitness function."""

from functools import cached_property

import numpy as np

from gadesk.core.arrays import Data, Genomes
from gadesk.core.spec import Settings
from gadesk.encodings.binary import Binary
from gadesk.evaluation.evaluator import LoggedEvaluator, OutsideTask
from gadesk.evaluation.person import PersonEvaluator
from gadesk.evaluation.score_log import ScoreLog
from gadesk.evaluation.task import Goal, PresetName, Task
from gadesk.pictures.colours import ZERO, either
from gadesk.pictures.picture import Axis, Cells, Panel, Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn

_ROWS, _HALF = 6, 3


class Box(Problem):
    """You are the fitness function. Think of a mirrored shape, such as a face or a T, and score each answer
    by how close it comes. The box never learns what you want, and still gets closer."""

    kind = "box"
    title = "The box: you are the judge"
    order = 23
    scored_outside = True

    def task_for(self, data: Data) -> Task:
        return BoxTask(self, data)


class BoxTask(OutsideTask, Described, Drawn):
    problem: Box
    goals = (Goal("Your score", maximises=True),)

    @cached_property
    def encoding(self) -> Binary:
        return Binary(_ROWS * _HALF)

    def evaluator(self, log: ScoreLog) -> LoggedEvaluator:
        return PersonEvaluator(self, log)

    def preset(self, name: PresetName) -> Settings:
        # A person can score only a few answers, so each has to bring something new.
        plain = {"population": 8, "mutation": {"kind": "bit_flip", "rate": 0.05}, "stop": {"generations": 20}}
        return (
            plain
            if name == "textbook"
            else plain | {"elites": 1, "selection": {"kind": "tournament", "size": 3}}
        )

    def meaning(self, genome: Genomes) -> str:
        return f"a mirrored shape of {2 * np.count_nonzero(genome)} cells"

    def picture(self, scene: Scene) -> Picture:
        half = scene.genome.reshape(_ROWS, _HALF)
        shape = np.hstack([half, half[:, ::-1]])
        cells = Cells(either(shape, scene.colour, ZERO), (0, 2 * _HALF), (0, _ROWS))
        return Picture([Panel([cells], Axis(0, 2 * _HALF), Axis(_ROWS, 0), square=True)])
