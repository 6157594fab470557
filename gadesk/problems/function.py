"""The extreme of a function on an interval."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.colours import Colour
from gadesk.core.picture import Axis, Dots, Key, Line, Mark, Panel, Picture
from gadesk.core.problem import Evaluation, Problem, Scene
from gadesk.core.text import number
from gadesk.encodings.binary import Binary, whole_numbers


class Function(Problem):
    """Find the highest point of a curve. A string of bits stands for a number in an interval."""

    kind = "function"
    title = "Function"
    order = 3

    name: Literal["michalewicz", "power"] = "michalewicz"
    """Michalewicz's x sin(10 pi x) + 1 on [-1, 2], or x to the power of 10 on [0, 1)."""

    bits: int = Field(22, ge=1, le=52)
    """The bits that code the number."""

    @cached_property
    def encoding(self) -> Binary:
        return Binary(self.bits)

    @property
    def maximises(self) -> bool:
        return True

    @property
    def quantity(self) -> str:
        return "f(x)"

    @property
    def _interval(self) -> tuple[float, float]:
        return (-1, 2) if self.name == "michalewicz" else (0, 1 - 2.0**-self.bits)

    def _decode(self, genomes: Genomes) -> Floats:
        low, high = self._interval
        return np.asarray(low + (high - low) * whole_numbers(genomes) / (2**self.bits - 1))

    def _value(self, x: Floats) -> Floats:
        return x * np.sin(10 * np.pi * x) + 1 if self.name == "michalewicz" else x**10

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(self._value(self._decode(genomes)))

    def solution(self, genome: Genomes) -> Any:
        return [float(self._decode(genome))]

    def meaning(self, genome: Genomes) -> str:
        return f"x = {number(float(self._decode(genome)))}"

    def picture(self, scene: Scene) -> Picture:
        x = np.linspace(*self._interval, 600)
        y, others, own = self._value(x), self._decode(scene.population), self._decode(scene.genome)
        marks: list[Mark] = [
            Line(x, y, Colour.MUTED),
            Dots(others, self._value(others), Colour.POPULATION),
            Dots(own, self._value(own), scene.colour, 11),
        ]
        panel = Panel(marks, Axis.around(x[0], x[-1], "x"), Axis.around(y.min(), y.max(), self.quantity))
        legend = [Key("this solution", scene.colour, "dot"), Key("population", Colour.POPULATION, "dot")]
        return Picture([panel], legend=legend)
