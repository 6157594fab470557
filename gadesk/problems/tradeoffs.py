"""Classic problems with several objectives, all minimised."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.maths.matrices import row_sums
from gadesk.core.maths.trigonometry import cos, sin
from gadesk.core.sheets import Sheet
from gadesk.core.spec import Settings, plain_name
from gadesk.core.text import number
from gadesk.encodings.values import Values
from gadesk.evaluation.fronts import MOST_OBJECTIVES
from gadesk.evaluation.task import Evaluation, Goal, Task
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.parts.front import front_picture


class Tradeoffs(Problem):
    """Minimise several objectives that conflict. There is no one best answer, but a front of those that
    cannot gain in one objective without losing in another."""

    kind = "tradeoffs"
    title = "Trade-offs (ZDT, DTLZ)"
    order = 32
    leading_setting = "name"

    name: Literal["zdt1", "zdt2", "zdt3", "dtlz1", "dtlz2"] = Field("zdt1", title="Example")
    """The fronts of ZDT1, ZDT2 and ZDT3 (Zitzler, Deb and Thiele) are convex, concave and in pieces. That of
    DTLZ1 (Deb, Thiele, Laumanns and Zitzler) is a plane behind many false fronts, and that of DTLZ2 is part
    of a sphere."""

    objectives: int = Field(2, ge=2, le=MOST_OBJECTIVES)
    """How many objectives there are. The ZDT examples have two."""

    dimensions: int = Field(30, ge=2, le=10_000, title="Variables")
    """The number of variables, each from 0 to 1."""

    @classmethod
    def dependent_defaults(cls, settings: Mapping[str, Any]) -> Settings:
        count = {"dtlz1": 7, "dtlz2": 12}.get(plain_name(settings.get("name")))
        return {"objectives": 3 if count else 2, "dimensions": count or 30}

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if not self.applies("objectives") and self.objectives != 2:
            raise InputError(f"must be 2 for {self.name}", "objectives")
        if self.dimensions < self.objectives:
            raise InputError(
                f"there must be at least as many variables as objectives, {self.objectives}", "dimensions"
            )
        return self

    def applies(self, name: str) -> bool:
        return name != "objectives" or self.name.startswith("dtlz")

    @property
    def label(self) -> str:
        return self.name.upper()

    def task_for(self, data: Data) -> Task:
        return TradeoffsTask(self, data)


class TradeoffsTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: Tradeoffs

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        return tuple(Goal(f"f{index + 1}") for index in range(self.problem.objectives))

    @cached_property
    def encoding(self) -> Values:
        return Values.alike(self.problem.dimensions, 0, 1)

    @cached_property
    def reference(self) -> Floats:
        return np.full(self.problem.objectives, 1.1)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(self._dtlz(genomes) if self.problem.name.startswith("dtlz") else self._zdt(genomes))

    def _zdt(self, x: Floats) -> Floats:
        values = np.empty((len(x), 2))
        distance = 1 + 9 / (self.problem.dimensions - 1) * row_sums(x[:, 1:])
        ratio = x[:, 0] / distance
        shape = ratio * ratio if self.problem.name == "zdt2" else np.sqrt(ratio)
        if self.problem.name == "zdt3":
            shape += ratio * sin(10 * np.pi * x[:, 0])
        values[:, 0], values[:, 1] = x[:, 0], distance * (1 - shape)
        return values

    def _dtlz(self, x: Floats) -> Floats:
        along = x[:, : self.problem.objectives - 1]
        off = x[:, self.problem.objectives - 1 :] - 0.5
        if self.problem.name == "dtlz1":
            radius = 0.5 + 50 * (off * off + 1 - cos(20 * np.pi * off)).sum(axis=1)
            onward, aside = along, 1 - along
        else:
            radius = 1 + (off * off).sum(axis=1)
            onward, aside = cos(along * np.pi / 2), sin(along * np.pi / 2)
        ones = np.ones((len(x), 1))
        shares = np.cumprod(np.hstack([ones, onward]), axis=1) * np.hstack([aside, ones])
        return np.asarray(radius[:, None] * shares[:, ::-1])

    def meaning(self, genome: Genomes) -> str:
        return f"f = ({', '.join(number(value, 4) for value in self.evaluate(genome[None]).objectives[0])})"

    def answer(self, genome: Genomes) -> Sheet:
        return Sheet(
            ["Variable", "Value"], [[f"x{index}", value] for index, value in enumerate(genome.tolist(), 1)]
        )

    def picture(self, scene: Scene) -> Picture:
        own = self.evaluate(scene.genome[None]).objectives[0]
        return front_picture(self.goals, scene, own, lists_own=False)  # They are its `meaning` already.
