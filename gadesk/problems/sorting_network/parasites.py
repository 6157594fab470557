"""The inputs on which networks are tested, when that is not all of them. A row is a string of 0s and 1s."""

from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Array, Bytes, Genomes
from gadesk.core.random import integers, occurrences
from gadesk.core.text import percent
from gadesk.encodings.binary import Binary
from gadesk.methods.contests import SecondPopulation, sample_of
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Boxes, Cells, Key, Panel, Picture, Reading
from gadesk.problems.sorting_network.networks import packed, tried

_MOST_HOSTS = 1000


def _wins(cases: Array, genomes: Genomes) -> Bytes:
    """A row a network and a column a case: whether the network fails to sort it."""
    return tried(sample_of(genomes, _MOST_HOSTS), packed(cases)).failed(len(cases))


@dataclass(frozen=True)
class RandomCases(SecondPopulation):
    title = "Test cases"
    step = "Draw new test cases at random"

    count: int
    encoding: Binary

    def first(self, key: int) -> Array:
        return self.encoding.random(self.count, key)

    def holds(self, rivals: Array) -> bool:
        shaped = rivals.shape == (self.count, self.encoding.length) and rivals.dtype == self.encoding.dtype
        return shaped and self.encoding.holds(rivals)

    def next(self, rivals: Array, genomes: Genomes, key: int) -> Array:
        return self.first(key)

    def picture(self, rivals: Array, genomes: Genomes) -> Picture:
        beaten = _wins(rivals, genomes).mean(axis=0)
        order = np.argsort(-beaten, kind="stable")
        rows, wires = np.arange(self.count), self.encoding.length

        def read(_: float, y: float) -> Reading | None:
            if not 0 <= y < self.count:
                return None
            case = order[int(y)]
            return Reading(
                f"{self.encoding.text(rivals[case])} beats {percent(beaten[case])} of the networks"
            )

        down = Axis(self.count, 0)
        strings = Cells(self.encoding.colours(rivals[order]), (0.5, wires + 0.5), (0, self.count), ruled=True)
        bars = Boxes(np.zeros(self.count), rows + 0.1, 100 * beaten[order], rows + 0.9, Colour.FAULT)
        panels = [
            Panel([strings], Axis(0.5, wires + 0.5, "Wire", whole=True), down, read=read),
            Panel([bars], Axis(0, 100, "Networks beaten (%)"), down, cell=(0, 1), read=read),
        ]
        caption = f"A row is an input. {np.count_nonzero(beaten):,} of {self.count:,} beat some network."
        return Picture(panels, caption, [*self.encoding.legend, Key("left unsorted", Colour.FAULT)])


class Parasites(RandomCases):
    """The fitter half lives on, and each of the others is replaced by a mutated copy of a survivor."""

    title = "Parasites"
    step = "The parasites that beat networks breed"

    def next(self, rivals: Array, genomes: Genomes, key: int) -> Array:
        # Copies count for nothing, or all the parasites would soon be one string.
        merits = np.full(self.count, -1.0)
        distinct = np.unique(rivals, axis=0, return_index=True)[1]
        wins = _wins(rivals[distinct], genomes)
        # Those that beat a network share it, so a fault that few have found is worth the most.
        merits[distinct] = (wins / np.maximum(1, wins.sum(axis=1, keepdims=True))).sum(axis=0)
        # Equals stay in their order, so a string that was once hard stays until its place is needed.
        survivors = rivals[np.argsort(-merits, kind="stable")[: self.count // 2]]
        children = survivors[integers(key, self.count - len(survivors), len(survivors))]
        children.ravel()[occurrences(key + 1, children.size, min(0.5, 2 / self.encoding.length))] ^= 1
        return np.concatenate([survivors, children])
