"""The weights of a neural network with a given architecture."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats, Genomes, require
from gadesk.core.colours import Colour, Scale, either, shade
from gadesk.core.errors import InputError
from gadesk.core.picture import Axis, Cells, Dots, Key, Line, Mark, Panel, Picture, segments
from gadesk.core.problem import Evaluation, PresetName, Problem, Scene
from gadesk.core.random import derive_key, normals
from gadesk.core.spec import ADVANCED, Settings
from gadesk.core.text import number
from gadesk.encodings.values import Values
from gadesk.operators.mutation.base import per_genome

_POINTS, _GRID, _EDGE = 60, 128, 1.3
_MOST_ACTIVATIONS = 1_000_000


class NeuralNetwork(Problem):
    """Find the weights with which a small neural network gives the wanted outputs. A gene is one weight or
    bias, and no gradient is needed.

    Hidden neurons use tanh. For two classes the output is squashed into 0 to 1.
    """

    kind = "neural_network"
    title = "Neural network"
    order = 30
    data_settings = ("task",)
    coding_settings = ("hidden", "largest_weight")

    task: Literal["xor", "curve", "circle", "moons"] = "xor"
    """Exclusive or; a sine curve; or two classes of points, one inside the other or as two half moons."""

    hidden: tuple[Annotated[int, Field(ge=1, le=200)], ...] = Field((4,), max_length=8, title="Hidden layers")
    """The number of neurons in each hidden layer, such as 4, or 5, 3. With none, the network can only draw a
    straight line, and cannot learn xor."""

    largest_weight: Annotated[float, ADVANCED] = Field(8, gt=0, le=1e6)
    """Each weight lies between this and its negative."""

    @property
    def _classifies(self) -> bool:
        return self.task != "curve"

    @property
    def _layers(self) -> list[int]:
        return [2 if self._classifies else 1, *self.hidden, 1]

    def load(self) -> Data:
        if self.task == "xor":
            return {
                "inputs": np.array([[-1.0, -1], [-1, 1], [1, -1], [1, 1]]),
                "targets": np.array([0.0, 1, 1, 0]),
            }
        along, second = np.linspace(-1, 1, _POINTS), np.arange(_POINTS) % 2
        if self.task == "curve":
            return {"inputs": along[:, None], "targets": np.sin(np.pi * along)}
        if self.task == "circle":
            points = (0.95 - 0.6 * second) * np.exp(1j * np.pi * along)
        else:
            points = (1 - 2 * second) * (0.7 * np.exp(0.5j * np.pi * (along + 1)) - 0.35 - 0.15j)
        jitter = 0.07 * normals(derive_key(1, -1), 2 * _POINTS).reshape(-1, 2)
        return {
            "inputs": np.stack([points.real, points.imag], axis=1) + jitter,
            "targets": second.astype(float),
        }

    def check(self, data: Data) -> None:
        count = len(require(data, "targets", float, None))
        if not require(data, "inputs", float, count, self._layers[0]).size:
            raise InputError("the network has no examples")

    @cached_property
    def encoding(self) -> Values:
        weights = sum((inputs + 1) * outputs for inputs, outputs in pairwise(self._layers))
        return Values.alike(weights, -self.largest_weight, self.largest_weight)

    @property
    def maximises(self) -> bool:
        return False

    @property
    def quantity(self) -> str:
        return "Mean squared error"

    def _weights(self, genomes: Genomes) -> Iterator[Floats]:
        """For each layer: a row for each input and one of biases, and a column for each neuron."""
        start = 0
        for inputs, outputs in pairwise(self._layers):
            yield genomes[:, start : (start := start + (inputs + 1) * outputs)].reshape(
                -1, inputs + 1, outputs
            )

    def outputs(self, genomes: Genomes, inputs: Floats) -> Floats:
        signals = inputs
        for layer, weights in enumerate(self._weights(genomes)):
            signals = (np.tanh(signals) if layer else signals) @ weights[:, :-1] + weights[:, -1:]
        return 0.5 + 0.5 * np.tanh(signals[..., 0] / 2) if self._classifies else signals[..., 0]

    def evaluate(self, genomes: Genomes) -> Evaluation:
        inputs, targets = self.data["inputs"], self.data["targets"]
        batch = max(1, _MOST_ACTIVATIONS // (len(targets) * max(self._layers)))
        errors = np.empty(len(genomes))
        for start in range(0, len(genomes), batch):
            outputs = self.outputs(genomes[start : start + batch], inputs)
            errors[start : start + batch] = np.square(outputs - targets).mean(axis=1)
        return Evaluation(errors)

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {"population": 50}
        return {
            "population": 200,
            "crossover": {"kind": "blend", "rate": 0.9},
            "mutation": {"kind": "polynomial", "rate": per_genome(1, self.encoding.length), "closeness": 50},
            "stop": {"target": 1e-4, "stall": 500, "seconds": 10},
        }

    def details(self, genome: Genomes) -> Settings:
        outputs, targets = self.outputs(genome[None], self.data["inputs"])[0], self.data["targets"]
        if self._classifies:
            return {"accuracy": float(np.mean((outputs > 0.5) == targets))}
        return {"largest_error": float(np.abs(outputs - targets).max())}

    def meaning(self, genome: Genomes) -> str:
        (figure,) = self.details(genome).values()
        return (
            f"{figure:.0%} of the points are right"
            if self._classifies
            else f"never more than {number(figure, 3)} off"
        )

    def picture(self, scene: Scene) -> Picture:
        legend = [Key("positive", Colour.POPULATION, "line"), Key("negative weight", Colour.FAULT, "line")]
        inputs, targets = self.data["inputs"], self.data["targets"]
        marks: list[Mark]
        if self._classifies:
            line = np.linspace(-_EDGE, _EDGE, _GRID)
            outputs = self.outputs(
                scene.genome[None], np.stack(np.meshgrid(line, line), axis=2).reshape(-1, 2)
            )
            ground = shade(Scale.GENE, 0.2 * outputs + 0.15 * (outputs > 0.5)).reshape(_GRID, _GRID)
            points = Dots(
                inputs[:, 0],
                inputs[:, 1],
                either(targets, scene.colour, Colour.INK),
                12 if self.task == "xor" else 7,
            )
            marks, names = [Cells(ground, (-_EDGE, _EDGE), (-_EDGE, _EDGE)), points], ("Input 1", "Input 2")
            legend += [Key("class 0", Colour.INK, "dot"), Key("class 1", scene.colour, "dot")]
            legend.append(Key("where it says 1", Scale.GENE + 22))
        else:
            fit = Line(inputs[:, 0], self.outputs(scene.genome[None], inputs)[0], scene.colour, 2)
            marks, names = [Dots(inputs[:, 0], targets, Colour.INK, 4), fit], ("Input", "Output")
            legend += [Key("wanted", Colour.INK, "dot"), Key("network", scene.colour, "line")]
        x, y = (Axis(-_EDGE, _EDGE, name) for name in names)
        return Picture([self._diagram(scene.genome), Panel(marks, x, y, (0, 1), (1, 5))], legend=legend)

    def _diagram(self, genome: Genomes) -> Panel:
        """The stronger a weight, the wider its line."""
        neurons = [
            np.stack([np.full(count, layer), (np.arange(count) + 0.5) / count], axis=1)
            for layer, count in enumerate(self._layers)
        ]
        marks: list[Mark] = []
        for (sources, targets), layer in zip(pairwise(neurons), self._weights(genome[None]), strict=True):
            weights = layer[0, :-1]
            strength = np.copysign(np.ceil(3 * np.abs(weights) / self.largest_weight), weights)
            for level in (-3, -2, -1, 1, 2, 3):
                source, target = (each[:300] for each in np.nonzero(strength == level))
                colour = Colour.POPULATION if level > 0 else Colour.FAULT
                marks.append(segments(sources[source], targets[target], colour, 1.2 * abs(level) - 0.6))
        x, y = np.concatenate(neurons).T
        marks.append(Dots(x, y, Colour.EDIT, 16, room=(1, 1 / max(self._layers))))
        return Panel(marks, Axis(-0.2, len(neurons) - 0.8), Axis(1, 0), stretch=(1, 4))
