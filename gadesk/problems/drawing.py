"""The optional protocol by which a task draws a solution, and the picture that it gets without one."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from gadesk.core.text import number
from gadesk.encodings.values import Values
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.evaluation.task import Task
from gadesk.pictures.picture import Axis, Panel, Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.front import front_picture
from gadesk.problems.parts.ranges import MOST_DRAWN, ranges_picture


class Drawn(ABC):
    @property
    def looks(self) -> tuple[str, ...]:
        """The names of its pictures, if it has several."""
        return ()

    @abstractmethod
    def picture(self, scene: Scene) -> Picture: ...


@dataclass(frozen=True)
class _DefaultDrawing(Drawn):
    """The front if there are several goals, and otherwise the genes."""

    task: Task

    def picture(self, scene: Scene) -> Picture:
        goals, encoding = self.task.goals, self.task.encoding
        if self.task.has_front:
            parts = [(scene.population, scene.scores), *([] if scene.front is None else [scene.front[:2]])]
            for genomes, scores in parts:
                own = scores[(genomes == scene.genome).all(axis=1), OBJECTIVE : OBJECTIVE + len(goals)]
                if len(own):
                    return front_picture(goals, scene, own[0])
        if isinstance(encoding, Values):
            shown = enumerate(scene.genome[:MOST_DRAWN])
            return ranges_picture(
                encoding, scene, [f"x[{index}] = {number(value, 5)}" for index, value in shown]
            )
        marks = encoding.figure(scene.genome, encoding.colours(scene.genome))
        up = Axis(-1.5, 2.5) if encoding.linear else Axis(0, 1)
        return Picture([Panel(marks, Axis(0, 1), up)], legend=encoding.legend)


def default_picture(task: Task, scene: Scene) -> Picture:
    return _DefaultDrawing(task).picture(scene)


def drawn(task: Task) -> Drawn:
    return task if isinstance(task, Drawn) else _DefaultDrawing(task)
