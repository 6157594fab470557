"""Placing the parts of a circuit on a grid."""

from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Genomes, require
from gadesk.core.errors import InputError
from gadesk.core.random import derive_key, shuffled, uniforms
from gadesk.core.spec import ADVANCED, Seed, Settings
from gadesk.encodings.permutation import Permutation
from gadesk.evaluation.task import Evaluation, Goal, PresetName, Task
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Boxes, Key, Labels, Mark, Panel, Picture, segments
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn


class Circuit(Problem):
    """Place the parts of a circuit on a grid so that the wires between them are as short as possible. A
    genome gives each part its cell. Wires run along rows and columns."""

    kind = "circuit"
    title = "Circuit layout"
    order = 13
    data_settings = ("columns", "rows", "wiring", "instance")

    columns: int = Field(5, ge=2, le=100)
    """The width of the grid. There is a part for every cell."""

    rows: int = Field(4, ge=1, le=100)
    """The height of the grid."""

    wiring: float = Field(0.8, gt=0, le=1)
    """The circuit is made from a hidden layout, in which this share of neighbouring parts are wired together.
    So there is always a layout in which each wire has length 1."""

    instance: Annotated[Seed, ADVANCED] = 1
    """Another number generates another circuit."""

    def read_data(self) -> Data:
        key = derive_key(self.instance, -1)
        parts = shuffled(key, self.rows * self.columns).reshape(self.rows, self.columns)
        ends = [np.append(parts[:, :-1], parts[:-1]), np.append(parts[:, 1:], parts[1:])]
        wires = np.stack(ends, axis=1)
        draws = uniforms(key + 1, len(wires))
        return {"wires": wires[draws <= max(self.wiring, draws.min())]}

    def check_data(self, data: Data) -> None:
        wires = require(data, "wires", np.int64, None, 2)
        if not ((wires >= 0) & (wires < self.rows * self.columns)).all():
            raise InputError("a wire leads to a part that does not exist")

    def task_for(self, data: Data) -> Task:
        return CircuitTask(self, data)


class CircuitTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: Circuit
    goals = (Goal("Length of the wiring"),)

    @cached_property
    def encoding(self) -> Permutation:
        return Permutation(self.problem.rows * self.problem.columns)

    @property
    def optimum(self) -> float:
        return len(self.data["wires"])

    def _wire_lengths(self, genomes: Genomes) -> Array:
        first, second = self.data["wires"].T
        row, column = np.divmod(genomes.astype(np.int16), self.problem.columns)
        return np.asarray(
            np.abs(row[..., first] - row[..., second]) + np.abs(column[..., first] - column[..., second])
        )

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(self._wire_lengths(genomes).sum(axis=1, dtype=float))

    def preset(self, name: PresetName) -> Settings:
        if name == "textbook":
            return {}
        return {
            "population": 1000,
            "selection": {"kind": "tournament", "size": 2},
            "crossover": {"kind": "cycle", "rate": 0.9},
            "mutation": {"kind": "swap", "rate": 0.9},
            "replacement": {"kind": "best_of_both"},
            "restart": 30,
        }

    def solution(self, genome: Genomes) -> Any:
        """Each part's row and column, from 1."""
        return (np.stack(np.divmod(genome, self.problem.columns), axis=1) + 1).tolist()

    def meaning(self, genome: Genomes) -> str:
        lengths = self._wire_lengths(genome)
        return f"{np.count_nonzero(lengths == 1):,} of {len(lengths):,} wires join neighbours"

    def picture(self, scene: Scene) -> Picture:
        y, x = np.divmod(scene.genome, self.problem.columns)
        places = np.stack([x, y], axis=1).astype(float)
        wires = self.data["wires"]
        short = self._wire_lengths(scene.genome) == 1
        starts, ends = places[wires[:, 0]], places[wires[:, 1]]
        # Each long wire has a lane of its own between the parts.
        lanes = (0.27 + 0.2 * (np.arange(len(wires)) * 0.618 % 1))[~short, None]
        path = [
            starts[~short],
            starts[~short] + lanes,
            np.stack([ends[:, 0], starts[:, 1]], 1)[~short] + lanes,
        ]
        path += [ends[~short] + lanes, ends[~short]]
        marks: list[Mark] = [
            segments(np.concatenate(path[:-1]), np.concatenate(path[1:]), Colour.MUTED, 1),
            segments(starts[short], ends[short], scene.colour, 3),
            Boxes(x - 0.22, y + 0.22, x + 0.22, y - 0.22, Colour.EDIT),
            Labels(x, y, [str(part + 1) for part in range(len(x))], room=(0.62, 0.62), on=Colour.EDIT),
        ]
        panel = Panel(
            marks, Axis(-0.4, self.problem.columns - 0.4), Axis(self.problem.rows - 0.4, -0.4), square=True
        )
        legend = [
            Key("wire between neighbours", scene.colour, "line"),
            Key("longer wire", Colour.MUTED, "line"),
        ]
        return Picture([panel], legend=legend)
