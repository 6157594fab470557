"""Genetic programming of a formula that fits data."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.maths.trigonometry import sin
from gadesk.core.random import derive_key, uniforms
from gadesk.core.sheets import Sheet, Text
from gadesk.core.spec import ADVANCED, Settings, plain_name
from gadesk.core.text import shorten
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.evaluation import fit, predict, predict_all
from gadesk.encodings.tree.notation import ordinary
from gadesk.encodings.tree.translation import translate
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Panel, Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.learning import FROM_TABLE, Learning, LearningTask
from gadesk.problems.regression.algebra import rounded, simplified
from gadesk.problems.regression.choice import JustifiedChoice, Polished
from gadesk.problems.regression.classes import centres_of, nearest_centres
from gadesk.problems.regression.expressions import size_of_sum, values_of
from gadesk.problems.regression.formula_texts import formula_texts
from gadesk.problems.regression.guesses import first_guesses
from gadesk.problems.regression.size_front import front_picture, size_front
from gadesk.problems.regression.writing import translated, written

FunctionName = Literal["add", "subtract", "multiply", "divide", "sin", "cos", "exp", "log", "sqrt", "square"]
_ARITHMETIC = ("add", "subtract", "multiply", "divide")
_HIT = 0.01
_TREE = "Tree"
_FORMULA = "Formula"
_FRONT = "Accuracy and size"
_MOST_OUTPUTS = 500_000
# Each planet's mean distance from the sun in astronomical units, and its year in ours.
_PLANETS = (
    (0.3871, 0.7233, 1.0, 1.5237, 5.2029, 9.5367, 19.1892, 30.0699),
    (0.2408, 0.6152, 1.0, 1.8808, 11.8626, 29.4475, 84.0168, 164.7913),
)


class SymbolicRegression(Learning):
    """Find a formula that fits given points. A genome is a tree of functions, variables and constants.

    So that every tree can be scored, x / 0 is 1, log 0 is 0, and log and sqrt ignore the sign. A
    justified answer does not rely on that.
    """

    kind = "symbolic_regression"
    title = "Symbolic regression"
    order = 31
    data_settings = ("example", *FROM_TABLE)
    generating = ("example",)
    leading_setting = "example"
    coding_settings = (
        "functions",
        "constants",
        "largest_size",
        "largest_depth",
        "first_depth",
        "scaled",
        "answer",
    )

    example: Literal["quartic", "planets", "wave", "friedman"] = "quartic"
    """Koza's x^4 + x^3 + x^2 + x at 20 points; the planets' years against their distances r; x sin(2x) + 1;
    or Friedman's first function, of five variables, at 1,000 points. It also sets the defaults below."""

    functions: tuple[FunctionName, ...] = Field((*_ARITHMETIC, "sin", "cos", "exp", "log"), min_length=1)  # type: ignore[arg-type]
    """The functions that a tree may use."""

    constants: float = Field(0, ge=0, le=1e12)
    """Constants are drawn between this and its negative. With 0, a tree has none."""

    scaled: bool = False
    """Give each formula the slope and intercept that fit best, so that evolution only has to find its
    shape."""

    answer: Literal["justified", "most_accurate"] = "most_accurate"
    """Which formula is the answer. The most accurate one usually fits the noise too. The justified one has
    only the parts and digits that earn their place on the training rows, by the Bayesian information
    criterion, and its constants are fitted once more."""

    largest_size: int = Field(25, ge=3, le=2000)
    """The most nodes that a tree may have. Without a limit, trees grow without getting better."""

    largest_depth: Annotated[int, ADVANCED] = Field(17, ge=1, le=2000)
    """The most links from the root down to a leaf."""

    first_depth: Annotated[int, ADVANCED] = Field(4, ge=1, le=20)
    """The first population has trees of every depth from 2 to this, half of them full."""

    @classmethod
    def dependent_defaults(cls, settings: Mapping[str, Any]) -> Settings:
        if settings.get("file"):
            return {
                "functions": (*_ARITHMETIC, "sin", "cos", "exp", "log", "sqrt", "square"),
                "answer": "justified",
                "constants": 5,
                "largest_size": 60,
                "scaled": True,
            }
        example = plain_name(settings.get("example", "quartic"))
        extra = {"quartic": ("sin", "cos", "exp", "log"), "planets": ("sqrt",)}.get(example, ("sin",))
        return {
            "functions": (*_ARITHMETIC, *extra),
            "constants": 0 if example in ("quartic", "planets") else 5,
            "largest_size": 50 if example == "friedman" else 25,
            "scaled": example == "friedman",
        }

    def example_data(self) -> tuple[Floats, Floats, Sequence[str], Sequence[str]]:
        x = np.linspace(-1, 1, 20)
        if self.example == "quartic":
            inputs = [x]
            targets = x * (x * (x * (x + 1) + 1) + 1)
            names = ["x", "y"]
        elif self.example == "wave":
            x = np.linspace(-4, 4, 50)
            inputs = [x]
            targets = x * sin(2 * x) + 1
            names = ["x", "y"]
        elif self.example == "planets":
            inputs = [np.array(_PLANETS[0])]
            targets = np.array(_PLANETS[1])
            names = ["r", "year"]
        else:
            inputs = list(uniforms(derive_key(1, -1), 5000).reshape(5, -1))
            names = [*"abcde", "y"]
            a, b, c, d, e = inputs
            targets = 10 * sin(np.pi * a * b) + 20 * np.square(c - 0.5) + 10 * d + 5 * e
        return np.array(inputs), targets, names, ()

    def task_for(self, data: Data) -> Task:
        return RegressionTask(self, data)


class RegressionTask(LearningTask):
    scores_in_parts = True

    problem: SymbolicRegression

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        return (Goal("Share misclassified" if self.classes else "RMS error"),)

    @cached_property
    def encoding(self) -> Tree:
        variables = tuple(name if name.isidentifier() else f"[{name}]" for name in self.feature_names)
        return Tree(
            self.problem.largest_size,
            self.problem.functions,
            variables,
            self.problem.constants,
            self.problem.first_depth,
            self.problem.largest_depth,
        )

    @property
    def looks(self) -> tuple[str, ...]:
        return ("Tree and fit", _TREE, _FORMULA, _FRONT)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        inputs, targets = self.parts[0]
        if not self.classes:
            errors = np.sqrt(fit(genomes, inputs, targets, scaled=self.problem.scaled).mean_squared_error)
            if self.problem.scaled:
                errors[errors < self._exact] = 0  # An error this small is lost in the scaling's rounding.
            return Evaluation(errors)
        batch = max(1, _MOST_OUTPUTS // len(targets))
        return Evaluation(
            np.concatenate(
                [
                    self._mistakes(genomes[start : start + batch])
                    for start in range(0, len(genomes) or 1, batch)
                ]
            )
        )

    @cached_property
    def _exact(self) -> float:
        return (1e-7 if self.problem.scaled else 1e-9) * float(self.parts[0][1].std())

    def _mistakes(self, genomes: Genomes) -> Floats:
        inputs, targets = self.parts[0]
        with np.errstate(all="ignore"):
            outputs = predict_all(genomes, inputs)
            centres = centres_of(outputs, targets, len(self.classes))
            wrong = (nearest_centres(outputs, centres) != targets).sum(axis=1)
            # Less than one mistake's worth for tight classes, which leads the way between equal counts.
            spread = np.square(outputs - centres.take(targets.astype(int), axis=1)).mean(axis=1)
            return np.asarray(
                (wrong + 0.5 * np.minimum(spread / (outputs.var(axis=1) + 1e-300), 1)) / len(targets)
            )

    @cached_property
    def _finish(self) -> Callable[[bytes], tuple[Genomes, Floats]]:
        """A tree's tidied formula, with any scaling in it, and its classes' centres. Pictures ask often."""

        @lru_cache(256)
        def finish(tree: bytes) -> tuple[Genomes, Floats]:
            trees = np.frombuffer(tree, np.int64)[None].copy()
            inputs, targets = self.parts[0]
            with np.errstate(all="ignore"):
                if self.classes:
                    formula = simplified(trees[0])
                    outputs = predict_all(formula[None], inputs)
                    return formula, centres_of(outputs, targets, len(self.classes))[0]
                if not self.problem.scaled:
                    return simplified(trees[0]), np.empty(0)
                _, (slope,), (intercept,) = fit(trees, inputs, targets, scaled=True)
                return rounded(simplified(trees[0], slope, intercept), inputs), np.empty(0)

        return finish

    def formula(self, genome: Genomes) -> Genomes:
        return self._finish(genome.tobytes())[0]

    @cached_property
    def chooser(self) -> JustifiedChoice | None:
        if self.problem.answer != "justified":
            return None
        return JustifiedChoice(*self.parts[0], self.data["inputs"], len(self.classes), self.problem.scaled)

    @cached_property
    def guesses(self) -> Genomes:
        return first_guesses(*self.parts[0], self.encoding)

    def _polished(self, genome: Genomes) -> Polished | None:
        """A tree that needs the protected functions is never the answer, and is shown as it is."""
        polished = self.chooser.polished(genome) if self.chooser else None
        return polished if polished and np.isfinite(polished.error) else None

    def _size(self, genome: Genomes) -> int:
        polished = self._polished(genome)
        return size_of_sum(polished.terms) if polished else len(self.formula(genome))

    def _polished_error(self, genome: Genomes, score: float) -> float:
        return self.chooser.polished(genome).error if self.chooser else score

    def _centres(self, genome: Genomes) -> Floats:
        polished = self._polished(genome)
        return polished.centres if polished else self._finish(genome.tobytes())[1]

    def _class_centres(self, genome: Genomes) -> dict[str, float]:
        return dict(zip(self.classes, self._centres(genome).tolist(), strict=True))

    def model(self, genome: Genomes, inputs: Floats) -> Floats:
        polished = self._polished(genome)
        with np.errstate(all="ignore"):
            outputs = values_of(polished.terms, inputs) if polished else predict(self.formula(genome), inputs)
            if not self.classes:
                return outputs
            places = nearest_centres(outputs[None], self._centres(genome)[None])[0]
        return np.where(np.isnan(outputs), np.nan, places) if polished else np.asarray(places)

    @property
    def fitted_to(self) -> tuple[Floats, Floats] | None:
        has_sums = self.problem.constants > 0 and {"add", "multiply"} <= set(self.problem.functions)
        return self.parts[0] if self.problem.scaled and has_sums and not self.classes else None

    def preset(self, name: PresetName) -> Settings:
        affordable = max(
            100, _MOST_OUTPUTS * (1 if self.classes else 10) // len(self.data["targets"]) // 100 * 100
        )
        if name == "textbook":
            # On a wheel, one tree with a huge error would make all the others look equally good.
            return {"population": min(500, affordable), "selection": {"kind": "tournament", "size": 7}}
        exact = 0.5 / len(self.data["targets"]) if self.classes else self._exact
        settings = {
            "population": min(5000, affordable),
            "stop": {"target": float(f"{exact:.1g}"), "stall": 300, "seconds": 10},
        }
        if self.fitted_to is None:
            return settings
        return settings | {
            "population": min(300, affordable),
            "elites": 0,
            "selection": {"kind": "tournament", "size": 3},
            "crossover": {"kind": "subtree", "rate": 0.5},
            "mutation": {"kind": "mixed", "rate": 0.7},
            "improvement": {"kind": "fit_constants"},
            "replacement": {"kind": "size_front"},
        }

    def solution(self, genome: Genomes) -> Any:
        polished = self._polished(genome)
        if polished:
            return written(polished.terms, self.encoding.variables)
        return ordinary(self.formula(genome), self.encoding.variables)

    def meaning(self, genome: Genomes) -> str:
        if self._polished(genome):
            formula = self.solution(genome)
        else:
            formula = ordinary(self.formula(genome), self.encoding.variables, 4)
        return f"{self.target_name} {'by' if self.classes else '='} {formula}"

    def alternatives(self, genomes: Genomes, scores: Floats) -> list[Settings]:
        who, sizes, _ = size_front(genomes, scores, self._size, self._polished_error)
        return [
            {"size": size, **self.errors(genome), "solution": self.solution(genome)}
            for genome, size in zip(genomes[who], sizes.tolist(), strict=True)
        ]

    def details(self, genome: Genomes) -> Settings:
        inputs, targets = self.parts[0]
        own: Settings = {"size": self._size(genome), "lisp": self.encoding.text(genome)}
        if self.classes:
            own["centres"] = self._class_centres(genome)
        else:
            own["hits"] = int(np.count_nonzero(np.abs(self.model(genome, inputs) - targets) < _HIT))
        return super().details(genome) | own

    def answer(self, genome: Genomes) -> Sheet:
        if self.forecaster:
            return super().answer(genome)
        figures = [
            [name.replace("_", " "), value] for name, value in (self.errors(genome) | self.baseline).items()
        ]
        centres = [
            [f"centre of {name}", value] for name, value in self.details(genome).get("centres", {}).items()
        ]
        return Sheet(["Name", "Value"], [["formula", self.solution(genome)], *centres, *figures])

    def texts(self, genome: Genomes) -> list[Text]:
        write = partial(translate, self.formula(genome))
        polished = self._polished(genome)
        if polished:
            write = partial(translated, polished.terms)
        centres = self._class_centres(genome)
        return formula_texts(write, self.data, centres)

    def picture(self, scene: Scene) -> Picture:
        if scene.look == _FRONT:
            held_out = partial(self.held_out, most=5000)
            return front_picture(self, scene, self._size, self._polished_error, held_out)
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
        panel, legend = self.fit_panel(scene.genome, scene.colour)
        caption = self.verdict(scene.genome) if self.problem.file else shorten(lisp, 70)
        polished = self._polished(scene.genome)
        if polished and scene.colour == Colour.BEST and polished.error > self._exact:
            closer = scene.scores[:, OBJECTIVE] < 0.98 * polished.error
            if closer.any():
                caption += "\nLarger formulas fit more closely, but not enough to justify their size."
        return Picture([tree, panel], caption, legend)
