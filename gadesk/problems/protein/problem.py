"""Dill's HP model of protein folding."""

from functools import cached_property
from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator

from gadesk.core.arrays import Array, Bytes, Data, Genomes, Integers
from gadesk.core.sheets import Sheet
from gadesk.core.spec import Settings
from gadesk.core.text import counted, listed
from gadesk.encodings.symbols import Symbols
from gadesk.evaluation.task import Constraints, Evaluation, Goal, PresetName, Task
from gadesk.operators.mutation.base import per_genome
from gadesk.pictures.colours import Colour, either
from gadesk.pictures.picture import Axis, Dots, Key, Labels, Line, Mark, Panel, Picture, Reading, segments
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Described
from gadesk.problems.base import Problem
from gadesk.problems.drawing import Drawn
from gadesk.problems.protein.lattice import TURNS, coordinates, score
from gadesk.problems.protein.sequence import expanded

_H, _P = Colour.POPULATION, Colour.PAPER
_LEAST_SPAN = 5
_MOST_POINTS = 2500


class Protein(Problem):
    """Fold a chain on a square grid without letting it meet itself. Its H residues shun water, so each pair
    of them that touch, and are not neighbours in the chain, lowers the energy by 1. A genome says whether
    the chain goes left (L), forward (F) or right (R) at each residue."""

    kind = "protein"
    title = "Protein folding"
    order = 15

    sequence: Annotated[str, AfterValidator(expanded)] = "HPHPPHHPHPPHPHHPPHPH"
    """The residues: H for hydrophobic and P for polar. A number repeats what it follows, so H2P3 is HHPPP and
    (HP)2 is HPHP."""

    def task_for(self, data: Data) -> Task:
        return ProteinTask(self, data)


class ProteinTask(Task, Described, Drawn):
    scores_in_parts = True

    problem: Protein
    goals = (Goal("Energy"),)
    constraints = Constraints(1)

    @cached_property
    def hydrophobic(self) -> Bytes:
        return np.array([residue == "H" for residue in self.problem.sequence], np.uint8)

    @cached_property
    def encoding(self) -> Symbols:
        return Symbols(len(self.problem.sequence) - 2, TURNS)

    def evaluate(self, genomes: Genomes) -> Evaluation:
        energies, overlaps = score(genomes, self.hydrophobic)
        return Evaluation(energies, overlaps[:, None])

    def preset(self, name: PresetName) -> Settings:
        residues = len(self.hydrophobic)
        mutation = {"kind": "random_reset", "rate": per_genome(1, self.encoding.length)}
        if name == "textbook":
            contest = {"kind": "tournament", "size": 2}
            return {"population": 200, "elites": 1, "selection": contest, "mutation": mutation}
        return {
            "population": 100,
            "elites": 0,
            "selection": {"kind": "everyone"},
            "crossover": {"kind": "two_point", "rate": 0.5},
            "mutation": mutation,
            "improvement": {"kind": "pull_moves"},
            "replacement": {"kind": "crowding"},
            "restart": 50,
            "stop": {"stall": max(100, residues * residues * residues // 20), "seconds": 20},
        }

    def _contacts(self, places: Integers) -> Integers:
        """The pairs of residues that lower the energy."""
        sticky = np.flatnonzero(self.hydrophobic)
        touching = np.abs(places[sticky, None] - places[sticky]).sum(axis=2) == 1
        return np.asarray(sticky[np.argwhere(touching & (sticky[:, None] + 1 < sticky))])

    def solution(self, genome: Genomes) -> Any:
        return coordinates(genome).tolist()

    def details(self, genome: Genomes) -> Settings:
        return {"contacts": (self._contacts(coordinates(genome)) + 1).tolist()}

    def answer(self, genome: Genomes) -> Sheet:
        residues = enumerate(zip(self.problem.sequence, self.solution(genome), strict=True), 1)
        return Sheet(["Residue", "Kind", "x", "y"], [[number, kind, *at] for number, (kind, at) in residues])

    def meaning(self, genome: Genomes) -> str:
        (energy,), (overlaps,) = score(genome[None], self.hydrophobic)
        if overlaps:
            return f"The chain meets itself {counted(int(overlaps), 'time')}"
        return f"{counted(-int(energy), 'contact')} among {int(self.hydrophobic.sum())} H residues"

    def picture(self, scene: Scene) -> Picture:
        places = coordinates(scene.genome)
        if np.ptp(places[:, 1]) > np.ptp(places[:, 0]):  # A view is wider than it is high.
            places = places[:, ::-1] * (1, -1)
        x, y = places.T
        sequence, contacts = self.problem.sequence, self._contacts(places)
        cells, counts = np.unique(places, axis=0, return_counts=True)
        clashes = cells[counts > 1]
        ends = places[contacts].astype(float)
        colours = either(self.hydrophobic, _H, _P)
        across, up = _span(x), _span(y)
        points = np.mgrid[x.min() - 1 : x.max() + 2, y.min() - 1 : y.max() + 2].reshape(2, -1)
        marks: list[Mark] = (
            [Dots(points[0], points[1], Colour.MUTED, 2)] if points.shape[1] <= _MOST_POINTS else []
        )
        marks += [
            segments(ends[:, 0], ends[:, 1], Colour.GOAL, 4),
            Line(x, y, scene.colour, 2.5),
            Dots(x, y, colours, 30, room=(0.9, 0.9)),
            Dots(x, y, _H, 30, hollow=True, room=(0.9, 0.9)),
            Labels(x, y, [str(number + 1) for number in range(len(x))], room=(0.62, 0.8), on=colours),
            Dots(clashes[:, 0], clashes[:, 1], Colour.FAULT, 40, hollow=True, room=(1.25, 1.25)),
        ]

        def read(*pointer: float) -> Reading | None:
            lines = []
            for residue in np.flatnonzero((np.abs(places - pointer) < 0.4).all(axis=1)):
                partners = contacts[:, ::-1][contacts == residue] + 1
                touches = f", and touches {listed([str(each) for each in partners])}" if len(partners) else ""
                lines.append(f"Residue {residue + 1} is {sequence[residue]}{touches}")
            return Reading("\n".join(lines)) if lines else None

        legend = [Key("H", _H, "dot"), Key("P", _H, "ring"), Key("chain", scene.colour, "line")]
        legend.append(Key("contact", Colour.GOAL, "line"))
        if len(clashes):
            legend.append(Key("overlap", Colour.FAULT, "ring"))
        return Picture([Panel(marks, across, up, square=True, read=read)], legend=legend)


def _span(values: Array) -> Axis:
    middle, half = (values.max() + values.min()) / 2, max(np.ptp(values) + 1.2, _LEAST_SPAN) / 2
    return Axis(middle - half, middle + half)
