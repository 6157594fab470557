"""What all problems that evolve a program have in common."""

from abc import abstractmethod
from typing import Annotated, Any

from pydantic import Field

from gadesk.core.arrays import Genomes
from gadesk.core.sheets import Sheet, Text
from gadesk.core.spec import ADVANCED, Settings
from gadesk.encodings.tree.encoding import Primitive, Tree
from gadesk.evaluation.task import Task
from gadesk.pictures.picture import Axis, Panel, Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn

TREE, LISTING = "Tree", "Program"

LargestSize = Annotated[
    int,
    Field(
        ge=4,
        le=2000,
        description="The most nodes that a tree may have. Trees tend to grow up to it without getting "
        "better, which is called bloat.",
    ),
]
LargestDepth = Annotated[
    int, ADVANCED, Field(ge=1, le=2000, description="The most links from the root down to a leaf.")
]
FirstDepth = Annotated[
    int,
    ADVANCED,
    Field(
        ge=1,
        le=20,
        description="The first population has trees of every depth from 2 to this, half of them full.",
    ),
]
TREE_SETTINGS = ("largest_size", "largest_depth", "first_depth")


def tree_for(problem: Problem, functions: tuple[Primitive, ...], leaves: tuple[str, ...], leaf: str) -> Tree:
    """The encoding of a problem that has the `TREE_SETTINGS`."""
    size, deepest, first_depth = (getattr(problem, name) for name in TREE_SETTINGS)
    return Tree(size, functions, leaves, 0, first_depth, deepest, leaf)


class ProgramTask(Task, Described, Drawn):
    """Its first look shows what the program does, and the others show the program itself."""

    scores_in_parts = True

    @property
    @abstractmethod
    def encoding(self) -> Tree: ...

    @abstractmethod
    def behaviour(self, scene: Scene) -> Picture: ...

    def solution(self, genome: Genomes) -> Any:
        return self.encoding.text(genome)

    def details(self, genome: Genomes) -> Settings:
        return {"size": int(self.encoding.sizes(genome[None])[0])}

    def answer(self, genome: Genomes) -> Sheet:
        return Sheet(["Program"], [[self.solution(genome)]])

    def texts(self, genome: Genomes) -> list[Text]:
        return [Text("Lisp", ".txt", self.encoding.listing(genome) + "\n")]

    def picture(self, scene: Scene) -> Picture:
        encoding = self.encoding
        if scene.look == TREE:
            marks = encoding.figure(scene.genome, encoding.colours(scene.genome))
            return Picture([Panel(marks, Axis(0, 1), Axis(0, 1))], legend=encoding.legend)
        if scene.look == LISTING:
            return Picture(caption=encoding.text(scene.genome))
        return self.behaviour(scene)
