"""Genetic programming of a formula that fits data."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats, Genomes, require
from gadesk.core.colours import Colour
from gadesk.core.errors import InputError
from gadesk.core.picture import Axis, Dots, Key, Line, Mark, Panel, Picture
from gadesk.core.problem import Evaluation, PresetName, Problem, Scene
from gadesk.core.random import derive_key, uniforms
from gadesk.core.spec import ADVANCED, Settings, plain_name
from gadesk.core.text import shorten
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.evaluation import mean_squared_errors, predict
from gadesk.encodings.tree.notation import ordinary

FunctionName = Literal["add", "subtract", "multiply", "divide", "sin", "cos", "exp", "log", "sqrt", "square"]
_ARITHMETIC = ("add", "subtract", "multiply", "divide")
_HIT = 0.01
_TREE, _FORMULA = "Tree", "Formula"
_MOST_VARIABLES, _MOST_DRAWN = 10_000, 1000
# Each planet's mean distance from the sun in astronomical units, and its year in ours.
_PLANETS = (
    (0.3871, 0.7233, 1.0, 1.5237, 5.2029, 9.5367, 19.1892, 30.0699),
    (0.2408, 0.6152, 1.0, 1.8808, 11.8626, 29.4475, 84.0168, 164.7913),
)


class SymbolicRegression(Problem):
    """Find a formula that fits given points. A genome is a tree of functions, variables and constants.

    So that every tree can be scored, x / 0 is 1, log 0 is 0, and log and sqrt ignore the sign.
    """

    kind = "symbolic_regression"
    title = "Symbolic regression"
    order = 31
    data_settings = ("example",)
    leading_setting = "example"
    coding_settings = ("functions", "constants", "largest_size", "largest_depth", "first_depth")

    example: Literal["quartic", "planets", "wave", "friedman"] = "quartic"
    """Koza's x^4 + x^3 + x^2 + x at 20 points; the planets' years against their distances r; x sin(2x) + 1;
    or Friedman's first function, of five variables, at 1,000 points. It also sets the defaults below."""

    functions: tuple[FunctionName, ...] = Field((*_ARITHMETIC, "sin", "cos", "exp", "log"), min_length=1)  # type: ignore[arg-type]
    """The functions that a tree may use."""

    constants: float = Field(0, ge=0, le=1e12)
    """Constants are drawn between this and its negative. With 0, a tree has none."""

    largest_size: int = Field(25, ge=3, le=2000)
    """The most nodes that a tree may have. Without a limit, trees grow without getting better."""

    largest_depth: Annotated[int, ADVANCED] = Field(17, ge=1, le=2000)
    """The most links from the root down to a leaf."""

    first_depth: Annotated[int, ADVANCED] = Field(4, ge=1, le=20)
    """The first population has trees of every depth from 2 to this, half of them full."""

    @classmethod
    def usual(cls, settings: Mapping[str, Any]) -> Settings:
        example = plain_name(settings.get("example", "quartic"))
        extra = {"quartic": ("sin", "cos", "exp", "log"), "planets": ("sqrt",)}.get(example, ("sin",))
        return {
            "functions": (*_ARITHMETIC, *extra),
            "constants": 0 if example in ("quartic", "planets") else 5,
            "largest_size": 50 if example == "friedman" else 25,
        }

    def load(self) -> Data:
        x = np.linspace(-1, 1, 20)
        if self.example == "quartic":
            inputs, targets, names = [x], x**4 + x**3 + x**2 + x, ["x", "y"]
        elif self.example == "wave":
            x = np.linspace(-4, 4, 50)
            inputs, targets, names = [x], x * np.sin(2 * x) + 1, ["x", "y"]
        elif self.example == "planets":
            inputs, targets, names = [np.array(_PLANETS[0])], np.array(_PLANETS[1]), ["r", "year"]
        else:
            inputs, names = list(uniforms(derive_key(1, -1), 5000).reshape(5, -1)), [*"abcde", "y"]
            a, b, c, d, e = inputs
            targets = 10 * np.sin(np.pi * a * b) + 20 * (c - 0.5) ** 2 + 10 * d + 5 * e
        return {"inputs": np.array(inputs), "targets": targets, "names": np.array(names)}

    def check(self, data: Data) -> None:
        inputs = require(data, "inputs", float, None, len(require(data, "targets", float, None)))
        names = data.get("names", np.empty(0))
        if (
            not inputs.size
            or len(inputs) > _MOST_VARIABLES
            or (names.dtype.kind, names.shape) != ("U", (len(inputs) + 1,))
        ):
            raise InputError("the points and their names do not fit together")

    @cached_property
    def encoding(self) -> Tree:
        variables = tuple(self.data["names"][:-1].tolist())
        return Tree(
            self.largest_size, self.functions, variables, self.constants, self.first_depth, self.largest_depth
        )

    @property
    def maximises(self) -> bool:
        return False

    @property
    def quantity(self) -> str:
        return "RMS error"

    @property
    def looks(self) -> tuple[str, ...]:
        return ("Tree and fit", _TREE, _FORMULA)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(np.sqrt(mean_squared_errors(genomes, self.data["inputs"], self.data["targets"])))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            # On a wheel, one tree with a huge error would make all the others look equally good.
            return {"selection": {"kind": "tournament", "size": 7}}
        return {"stop": {"target": 1e-9 * float(self.data["targets"].std()), "stall": 300, "seconds": 10}}

    def solution(self, genome: Genomes) -> Any:
        return ordinary(genome, self.encoding.variables)

    def meaning(self, genome: Genomes) -> str:
        return f"{self.data['names'][-1]} = {self.solution(genome)}"

    def details(self, genome: Genomes) -> Settings:
        targets = self.data["targets"]
        errors = predict(genome, self.data["inputs"]) - targets
        return {
            "hits": int(np.count_nonzero(np.abs(errors) < _HIT)),
            "r2": float(1 - np.mean(errors**2) / (targets.var() or 1)),
            "size": int(np.count_nonzero(genome)),
            "lisp": self.encoding.text(genome),
        }

    def picture(self, scene: Scene) -> Picture:
        encoding = self.encoding
        tree = Panel(
            encoding.figure(scene.genome, encoding.colours(scene.genome)),
            Axis(0, 1),
            Axis(0, 1),
            stretch=(1, 5),
        )
        lisp = f"In LISP: {encoding.text(scene.genome)}"
        if scene.look == _FORMULA:
            return Picture(caption=lisp)
        if scene.look == _TREE:
            return Picture([tree], legend=encoding.legend)
        legend = [Key("data", Colour.INK, "dot"), Key("formula", scene.colour, "line")]
        return Picture([tree, self._fit(scene)], shorten(lisp, 70), legend)

    def _fit(self, scene: Scene) -> Panel:
        """The curve over the points or, with several variables, its values against the true ones."""
        inputs, targets = self.data["inputs"][:, :_MOST_DRAWN], self.data["targets"][:_MOST_DRAWN]
        name, span = str(self.data["names"][-1]), (targets.min(), targets.max())
        marks: list[Mark]
        if len(inputs) == 1:
            x: Floats = np.linspace(inputs.min(), inputs.max(), 200)
            marks = [
                Line(x, predict(scene.genome, x[None]), scene.colour, 2),
                Dots(inputs[0], targets, Colour.INK, 5),
            ]
            across = Axis.around(x[0], x[-1], self.encoding.variables[0])
        else:
            marks = [
                Dots(predict(scene.genome, inputs), targets, Colour.INK, 3),
                Line(span, span, scene.colour, 2),
            ]
            across = Axis.around(*span, "Formula's value")
        return Panel(marks, across, Axis.around(*span, name), (0, 1), (1, 3))
