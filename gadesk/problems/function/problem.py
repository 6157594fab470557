"""The extreme of a function of one, two or many variables."""

import math
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.maths.matrices import matmul, orthogonal_factor
from gadesk.core.random import derive_key, normals, uniforms
from gadesk.core.spec import ADVANCED, Settings, Unset, plain_name
from gadesk.core.text import number
from gadesk.encodings.binary import BinaryNumbers, NumberCoding, bits_for
from gadesk.encodings.values import Values
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.operators.crossover.differential import differential_evolution
from gadesk.pictures.colours import Colour
from gadesk.pictures.contours import HEIGHTS
from gadesk.pictures.picture import Axis, Dots, Key, Line, Mark, Panel, Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.function.classics import CLASSICS, Classic
from gadesk.problems.parts.correct_bits import correct_bits
from gadesk.problems.parts.landscape import Angles, Landscape, curve

_MOST_BITS = 52
_MOST_ROTATED = 1000
_CONTOURS = "Contour map"
_SURFACE = "Surface"


class Function(Problem):
    """Find the lowest or highest point of a function. Most have many peaks and valleys, which would trap a
    search that only climbs.

    The defaults of the other settings depend on the function.
    """

    kind = "function"
    title = "Function"
    order = 3
    leading_setting = "name"
    live_settings = ("noise", "goal")
    coding_settings = ("encoding", "precision", "bits")

    name: Literal[
        "michalewicz",
        "power",
        "sphere",
        "rosenbrock",
        "step",
        "quartic",
        "foxholes",
        "rastrigin",
        "ackley",
        "schwefel",
        "griewank",
        "ellipsoid",
        "peaks",
    ] = Field("michalewicz", title="Function")
    """Michalewicz's x sin(10 pi x) + 1 and the power (x / 2^l)^10 have one variable. Sphere, Rosenbrock,
    step, quartic and foxholes are De Jong's five. Rastrigin, Ackley, Schwefel and Griewank have a great many
    local minima. The ellipsoid is one very narrow valley. Peaks has five peaks of equal height."""

    dimensions: int = Field(1, ge=1, le=100_000, title="Variables")
    """The number of variables. With two, the landscape is drawn."""

    coding: Literal["binary", "gray", "real", "integer"] = Field("binary", alias="encoding", title="Encoding")
    """How a genome holds a variable: as bits, as bits in Gray code, in which neighbouring numbers differ in
    only one bit, or directly as a real or whole number."""

    precision: float = Field(1e-6, gt=0)
    """The largest step between neighbouring values of a variable. It decides the number of bits."""

    bits: Annotated[int | None, Unset("from precision")] = Field(None, ge=1, le=_MOST_BITS, examples=[10])
    """The bits of each variable, if they should not follow from the precision."""

    goal: Literal["minimise", "maximise"] = "maximise"
    """Whether to seek the lowest or the highest point."""

    noise: float = Field(0, ge=0, le=1e15)
    """The standard deviation of a random error that is added to each score, as in a measurement."""

    low: Annotated[float, ADVANCED] = Field(-1, ge=-1e15, le=1e15)
    """The least value of each variable."""

    high: Annotated[float, ADVANCED] = Field(2, ge=-1e15, le=1e15)
    """The greatest value of each variable."""

    shifted: Annotated[bool, ADVANCED] = False
    """Move the landscape by up to a fifth of the range along each variable, so that nothing is gained by
    favouring the middle."""

    rotated: Annotated[bool, ADVANCED] = False
    """Turn the landscape, so that its valleys no longer run along the variables."""

    @classmethod
    def dependent_defaults(cls, settings: Mapping[str, Any]) -> Settings:
        classic = CLASSICS.get(plain_name(settings.get("name")), CLASSICS["michalewicz"])
        return {
            "dimensions": classic.dimensions or 2,
            "encoding": "binary" if classic.dimensions == 1 else "real",
            "precision": 1e-6 if classic.dimensions == 1 else 1e-3,
            **{name: getattr(classic, name) for name in ("goal", "noise", "low", "high")},
        }

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.classic.dimensions not in (None, self.dimensions):
            raise InputError(f"must be {self.classic.dimensions} for {self.name}", "dimensions")
        if self.name == "rosenbrock" and self.dimensions < 2:
            raise InputError("must be at least 2 for rosenbrock", "dimensions")
        if self.rotated and self.dimensions > _MOST_ROTATED:
            raise InputError(f"is limited to {_MOST_ROTATED:,} variables", "rotated")
        if self.low >= self.high:
            raise InputError(f"must be above low, which is {number(self.low)}", "high")
        if self.coding == "integer" and math.ceil(self.low) > self.high:
            raise InputError("no whole number lies between low and high", "encoding")
        if self.in_bits and self.bits_a_variable > _MOST_BITS:
            raise InputError(f"would need more than {_MOST_BITS} bits a variable", "precision")
        return self

    def applies(self, name: str) -> bool:
        if name == "dimensions":
            return self.classic.dimensions is None
        if name in ("shifted", "rotated"):
            return self.classic.movable
        if name == "precision":
            return self.in_bits and self.bits is None
        return name != "bits" or self.in_bits

    @property
    def classic(self) -> Classic:
        return CLASSICS[self.name]

    @property
    def in_bits(self) -> bool:
        return self.coding in ("binary", "gray")

    @property
    def bits_a_variable(self) -> int:
        return self.bits or bits_for(self.high - self.low, self.precision)

    @property
    def label(self) -> str:
        return self.name.capitalize()

    def task_for(self, data: Data) -> Task:
        return FunctionTask(self, data)


class FunctionTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: Function

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        return (Goal("f(x)", maximises=self.problem.goal == "maximise"),)

    @cached_property
    def encoding(self) -> BinaryNumbers | Values:
        if self.problem.in_bits:
            problem = self.problem
            bits = self.problem.bits_a_variable
            steps = 2**bits if problem.name == "power" else 2**bits - 1  # x / 2^l never quite reaches 1.
            coding = NumberCoding(bits, problem.coding == "gray", steps, problem.low, problem.high)
            return BinaryNumbers(problem.dimensions * bits, coding)
        if self.problem.coding == "integer":
            return Values.alike(
                self.problem.dimensions,
                math.ceil(self.problem.low),
                math.floor(self.problem.high),
                whole=True,
            )
        return Values.alike(self.problem.dimensions, self.problem.low, self.problem.high)

    @property
    def noise(self) -> float:
        return self.problem.noise

    @property
    def effort(self) -> float:
        count = self.problem.dimensions
        return count * (20 + count * self.problem.rotated)

    @property
    def optimum(self) -> float | None:
        classic = self.problem.classic
        as_defined = (self.problem.goal, self.problem.low, self.problem.high) == (
            classic.goal,
            classic.low,
            classic.high,
        )
        if not as_defined or self.problem.coding == "integer":
            return None
        if self.problem.name == "power" and self.problem.in_bits:  # x / 2^l never quite reaches 1.
            return float(self._value(np.array([[1 - 1 / 2**self.problem.bits_a_variable]]))[0])
        return classic.optimum(self.problem.dimensions)

    @property
    def measures(self) -> tuple[Measure[Population], ...]:
        if not (self.problem.name == "power" and self.problem.in_bits and self.optimum is not None):
            return ()
        highest = np.ones(self.encoding.length, np.uint8)
        highest[1:] = self.problem.coding != "gray"
        return (correct_bits(highest),)

    @property
    def looks(self) -> tuple[str, ...]:
        return (_CONTOURS, _SURFACE) if self.problem.dimensions == 2 else ()

    def decode(self, genomes: Genomes) -> Floats:
        return self.encoding.decode(genomes) if isinstance(self.encoding, BinaryNumbers) else genomes

    @cached_property
    def _value(self) -> Callable[[Floats], Floats]:
        classic = self.problem.classic
        count = self.problem.dimensions
        key = derive_key(0, -1)
        if not (classic.movable and (self.problem.shifted or self.problem.rotated)):
            return classic.value
        shift = np.zeros(count)
        if self.problem.shifted:
            shift = (self.problem.high - self.problem.low) * (0.4 * uniforms(key, count) - 0.2)
        if not self.problem.rotated:
            return lambda x: classic.value(x - shift)
        # It turns about the optimum, which so stays within the range.
        turn = orthogonal_factor(normals(key + 1, count * count).reshape(count, count))
        centre = float(self.problem.name == "rosenbrock")
        return lambda x: classic.value(matmul(turn, (x - shift - centre).T).T + centre)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(self._value(self.decode(genomes)))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {}
        if self.problem.noise:  # The best keeps changing hands, so a run would never stall.
            return {"stop": {"generations": 1000}}
        return differential_evolution(self.problem.dimensions) if self.problem.coding == "real" else {}

    def solution(self, genome: Genomes) -> Any:
        return self.decode(genome).astype(int if self.problem.coding == "integer" else float).tolist()

    def meaning(self, genome: Genomes) -> str:
        values = [
            number(value, 7 if self.problem.dimensions <= 2 else 3)
            for value in self.decode(genome)[:5].tolist()
        ]
        if self.problem.dimensions == 1:
            return f"x = {values[0]}"
        if self.problem.dimensions > len(values):
            values.append("…")
        return f"x = ({', '.join(values)})"

    @cached_property
    def _landscape(self) -> Landscape:
        return Landscape(self._value, self.problem.low, self.problem.high)

    def picture(self, scene: Scene) -> Picture:
        shown = scene.population[
            : 2000 if self.problem.dimensions <= 2 else 1 + min(30, 1500 // self.problem.dimensions)
        ]
        points = self.decode(shown), self.decode(scene.genome), scene.colour
        legend = [Key("this solution", scene.colour, "dot"), Key("population", Colour.POPULATION, "dot")]
        caption = self.problem.classic.formula + (
            f", in {self.problem.bits_a_variable} bits per variable." if self.problem.in_bits else "."
        )
        if self.problem.dimensions == 1:
            panel = curve(self._value, np.linspace(self.problem.low, self.problem.high, 500), *points)
        elif self.problem.dimensions > 2:
            panel = self._profiles(*points)
        elif scene.look == _SURFACE:
            panel = self._landscape.surface(*points, scene.state or Angles())
            return Picture([panel], "Dots show through the hills.", legend, advice="Drag to turn it.")
        else:
            panel = self._landscape.contour_map(*points)
            legend += HEIGHTS
        return Picture([panel], caption, legend)

    def _profiles(self, population: Floats, chosen: Floats, colour: int) -> Panel:
        """A line through the variables of each of some individuals."""
        variables = np.arange(1.0, self.problem.dimensions + 1)
        others = np.pad(population, ((0, 0), (0, 1)), constant_values=np.nan).ravel()
        marks: list[Mark] = [
            Line(np.tile(np.append(variables, 0), len(population)), others, Colour.POPULATION, 0.6),
            Line(variables, chosen, colour, 2),
            Dots(variables, chosen, colour, 8, room=(1, np.inf)),
        ]
        x = Axis(0.5, self.problem.dimensions + 0.5, "Variable", whole=True)
        return Panel(marks, x, Axis.around(self.problem.low, self.problem.high, "Value"))
