"""The weights of a neural network with a given architecture."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.maths.exponential import tanhs
from gadesk.core.maths.matrices import matmul
from gadesk.core.maths.trigonometry import cos, sin
from gadesk.core.random import derive_key, normals
from gadesk.core.spec import ADVANCED, Hidden, Settings
from gadesk.core.text import shorten
from gadesk.encodings.values import Values
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.operators.mutation.base import per_genome
from gadesk.pictures.colours import Colour, Scale, either, shade
from gadesk.pictures.picture import Axis, Cells, Dots, Key, Mark, Panel, Picture, segments
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.learning import FROM_TABLE, Learning, LearningTask

_NEURONS = 4
_POINTS = 60
_GRID = 128
_MOST_ACTIVATIONS = 1_000_000
_ACTIVATIONS_AT_ONCE = 50_000
"""So few that they stay in the processor's cache."""


class NeuralNetwork(Learning):
    """Find the weights with which a small neural network gives the wanted outputs. A gene is one weight or
    bias, and no gradient is needed.

    Hidden neurons use tanh. For classes the outputs are squashed into 0 to 1. A table's columns are
    standardised.
    """

    kind = "neural_network"
    title = "Neural network"
    order = 30
    data_settings = ("task", *FROM_TABLE)
    generating = ("task",)
    coding_settings = ("hidden", "largest_weight")

    task: Literal["xor", "curve", "circle", "moons"] = "xor"
    """Exclusive or; a sine curve; or two classes of points, one inside the other or as two half moons."""

    hidden: tuple[Annotated[int, Field(ge=1, le=200)], ...] = Field(
        (_NEURONS,), max_length=8, title="Hidden neurons"
    )
    """The number of neurons in each hidden layer, such as 4, or 5, 3. With none, the network can only draw a
    straight line, and cannot learn xor. By default there are 4, or one for each class if there are more."""

    suited: Hidden[tuple[int, ...]]
    """The default of `hidden` for the data that was read."""

    largest_weight: Annotated[float, ADVANCED] = Field(8, gt=0, le=1e6)
    """Each weight lies between this and its negative."""

    @classmethod
    def dependent_defaults(cls, settings: Mapping[str, Any]) -> Settings:
        return {"largest_weight": 3} if settings.get("file") else {}

    def example_data(self) -> tuple[Floats, Floats, Sequence[str], Sequence[str]]:
        names = ["Input 1", "Input 2", "Class"]
        if self.task == "xor":
            return np.array([[-1.0, -1, 1, 1], [-1, 1, -1, 1]]), np.array([0.0, 1, 1, 0]), names, ("0", "1")
        along = np.linspace(-1, 1, _POINTS)
        second = np.arange(_POINTS) % 2
        if self.task == "curve":
            return along[None], sin(np.pi * along), ["Input", "Output"], ()
        if self.task == "circle":
            points = (0.95 - 0.6 * second) * np.array([cos(np.pi * along), sin(np.pi * along)])
        else:
            angles = 0.5 * np.pi * (along + 1)
            points = (1 - 2 * second) * np.array([0.7 * cos(angles) - 0.35, 0.7 * sin(angles) - 0.15])
        jitter = 0.07 * normals(derive_key(1, -1), 2 * _POINTS).reshape(-1, 2).T
        return points + jitter, second.astype(float), names, ("0", "1")

    def task_for(self, data: Data) -> Task:
        suited = (max(_NEURONS, len(data["classes"])),)
        hidden = self.hidden if "hidden" in self.model_fields_set else suited
        return NetworkTask(self.model_copy(update={"hidden": hidden, "suited": suited}), data)

    def defaults(self) -> Settings:
        return super().defaults() | {"hidden": self.suited or (_NEURONS,)}


class NetworkTask(LearningTask):
    scores_in_parts = True

    problem: NeuralNetwork
    goals = (Goal("Mean squared error"),)

    @property
    def _layers(self) -> list[int]:
        return [
            len(self.data["inputs"]),
            *self.problem.hidden,
            len(self.classes) if len(self.classes) > 2 else 1,
        ]

    @cached_property
    def _scales(self) -> tuple[Floats, Floats]:
        """The mean and deviation of each input and, last, of the target."""
        inputs, targets = self.parts[0]
        means = np.append(inputs.mean(axis=1), targets.mean())
        deviations = np.append(inputs.std(axis=1), targets.std())
        return (
            (means, np.where(deviations > 0, deviations, 1))
            if self.problem.file
            else (0 * means, np.ones(len(means)))
        )

    def _standard(self, inputs: Floats) -> Floats:
        means, deviations = self._scales
        return np.asarray((inputs - means[:-1, None]) / deviations[:-1, None], order="C")

    @cached_property
    def _examples(self) -> tuple[Floats, Floats]:
        """What goes in and what should come out, a column an example."""
        inputs, targets = self.parts[0]
        wanted = (
            np.eye(len(self.classes)).take(targets.astype(int), axis=1)
            if self._layers[-1] > 1
            else targets[None]
        )
        return self._standard(inputs), wanted

    @cached_property
    def encoding(self) -> Values:
        weights = sum((inputs + 1) * outputs for inputs, outputs in pairwise(self._layers))
        return Values.alike(weights, -self.problem.largest_weight, self.problem.largest_weight)

    def _weights(self, genomes: Genomes) -> Iterator[Floats]:
        """For each layer: a row for each input and one of biases, and a column for each neuron."""
        start = 0
        for inputs, outputs in pairwise(self._layers):
            end = start + (inputs + 1) * outputs
            yield genomes[:, start:end].reshape(-1, inputs + 1, outputs)
            start = end

    def outputs(self, genomes: Genomes, inputs: Floats) -> Floats:
        """For each genome, a row an output neuron. Here and in `inputs`, a column is an example."""
        signals = inputs
        for layer, weights in enumerate(self._weights(genomes)):
            signals = matmul(weights[:, :-1].transpose(0, 2, 1), tanhs(signals) if layer else signals)
            signals += weights[:, -1, :, None]
        if self.classes:
            return 0.5 + 0.5 * tanhs(signals / 2)
        means, deviations = self._scales
        return np.asarray(signals * deviations[-1] + means[-1])

    def model(self, genome: Genomes, inputs: Floats) -> Floats:
        outputs = self.outputs(genome[None], self._standard(inputs))[0]
        if len(outputs) > 1:
            return np.asarray(outputs.argmax(axis=0), float)
        return np.asarray(outputs[0] > 0.5 if self.classes else outputs[0], float)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        inputs, targets = self._examples
        batch = max(1, _ACTIVATIONS_AT_ONCE // (inputs.shape[1] * max(self._layers)))
        errors = np.empty(len(genomes))
        for start in range(0, len(genomes), batch):
            outputs = self.outputs(genomes[start : start + batch], inputs)
            errors[start : start + batch] = np.square(outputs - targets).mean(axis=(1, 2))
        return Evaluation(errors)

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {"population": 50}
        return {
            "population": max(20, min(200, _MOST_ACTIVATIONS // len(self.data["targets"]))),
            "crossover": {"kind": "blend", "rate": 0.9},
            "mutation": {"kind": "polynomial", "rate": per_genome(1, self.encoding.length), "closeness": 50},
            "stop": {
                "target": float(f"{1e-4 * (1 if self.classes else np.square(self._scales[1][-1])):.1g}"),
                "stall": 500,
                "seconds": 10,
            },
        }

    def meaning(self, genome: Genomes) -> str:
        return self.verdict(genome)

    def picture(self, scene: Scene) -> Picture:
        legend = [Key("positive", Colour.POPULATION, "line"), Key("negative weight", Colour.FAULT, "line")]
        drawn_whole = self._layers[0] == len(self.classes) == 2
        panel, keys = self._boundary(scene) if drawn_whole else self.fit_panel(scene.genome, scene.colour)
        return Picture([self._diagram(scene.genome), panel], legend=legend + keys)

    def _boundary(self, scene: Scene) -> tuple[Panel, list[Key]]:
        inputs, targets = self.data["inputs"][:, :2000], self.data["targets"][:2000]
        margins = 0.15 * np.ptp(inputs, axis=1) + 1e-9
        x, y = zip(inputs.min(axis=1) - margins, inputs.max(axis=1) + margins, strict=True)
        grid = np.array(np.meshgrid(np.linspace(*x, _GRID), np.linspace(*y, _GRID))).reshape(2, -1)
        outputs = self.outputs(scene.genome[None], self._standard(grid))
        ground = shade(Scale.GENE, 0.2 * outputs + 0.15 * (outputs > 0.5)).reshape(_GRID, _GRID)
        points = Dots(
            inputs[0], inputs[1], either(targets, scene.colour, Colour.INK), 12 if len(targets) < 10 else 6
        )
        first, second = (shorten(name, 14) for name in self.classes)
        legend = [
            Key(first, Colour.INK, "dot"),
            Key(second, scene.colour, "dot"),
            Key(f"it predicts {second}", Scale.GENE + 22),
        ]
        axes = Axis(*x, self.feature_names[0]), Axis(*y, self.feature_names[1])
        return Panel([Cells(ground, x, y), points], *axes, (0, 1), (1, 5)), legend

    def _diagram(self, genome: Genomes) -> Panel:
        """The stronger a weight, the wider its line."""
        neurons = [
            np.stack([np.full(count, layer), (np.arange(count) + 0.5) / count], axis=1)
            for layer, count in enumerate(self._layers)
        ]
        marks: list[Mark] = []
        for (sources, targets), layer in zip(pairwise(neurons), self._weights(genome[None]), strict=True):
            weights = layer[0, :-1]
            strength = np.copysign(np.ceil(3 * np.abs(weights) / self.problem.largest_weight), weights)
            for level in (-3, -2, -1, 1, 2, 3):
                source, target = (each[:300] for each in np.nonzero(strength == level))
                colour = Colour.POPULATION if level > 0 else Colour.FAULT
                marks.append(segments(sources[source], targets[target], colour, 1.2 * abs(level) - 0.6))
        x, y = np.concatenate(neurons).T
        marks.append(Dots(x, y, Colour.EDIT, 16, room=(1, 1 / max(self._layers))))
        return Panel(marks, Axis(-0.2, len(neurons) - 0.8), Axis(1, 0), stretch=(1, 4))
