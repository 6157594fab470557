"""The contract of an encoding."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gadesk.core.arrays import Array, Bytes, Floats, Genomes, Integers
from gadesk.core.errors import InputError
from gadesk.core.jit import kernel
from gadesk.pictures.picture import Cells, Key, Labels, Mark

LARGEST_POPULATION_BYTES = 400_000_000


@kernel
def _longest_runs(rows: Array, longest: Floats) -> None:
    for index in range(len(rows)):
        row = rows[index]
        run = 1
        most = 1
        for place in range(1, len(row)):
            run = 1 + run * (row[place] == row[place - 1])
            most = max(most, run)
        longest[index] = most


@dataclass(frozen=True)
class Encoding(ABC):
    """Makes, checks, prints and measures genomes. Equal encodings can continue each other's populations."""

    name: ClassVar[str]
    dtype: ClassVar[type[np.generic]]
    gene: ClassVar[str] = "gene"
    """What a gene is called."""
    profile_name: ClassVar[str] = "Agreement"
    linear: ClassVar[bool] = True
    """Whether a genome is a row in which each place has its own meaning."""
    has_relative_traits: ClassVar[bool] = False
    """Whether a genome's traits depend on the genomes that it is measured with."""

    length: int

    @property
    def legend(self) -> tuple[Key, ...]:
        """What the colours of genes mean."""
        return ()

    @property
    def most_individuals(self) -> int:
        return LARGEST_POPULATION_BYTES // (self.length * np.dtype(self.dtype).itemsize)

    @property
    def choices(self) -> Floats:
        """How many values each gene can take, given those before it."""
        return np.full(self.length, math.inf)

    @property
    def space(self) -> float:
        """How many genomes there are."""
        return math.prod(self.choices.tolist(), start=1.0)

    def numbered(self, numbers: Integers) -> Genomes:
        """The genomes at these places in a list of them all, which must be finite."""
        choices = self.choices.astype(np.int64)
        worth = np.append(np.cumprod(choices[:0:-1])[::-1], 1)
        return np.asarray(numbers[:, None] // worth % choices, self.dtype)

    @abstractmethod
    def random(self, count: int, key: int) -> Genomes:
        """The first population."""

    @abstractmethod
    def holds(self, genomes: Genomes) -> bool:
        """Whether all these genomes, which have the right type and length, are legal."""

    def text(self, genome: Genomes) -> str:
        """A genome as a person would write it."""
        return " ".join(self.alleles(genome))

    def spaced(self, genome: Genomes) -> str:
        """The same for a table, where a spreadsheet would take a string of digits for a number."""
        text = self.text(genome)
        return " ".join(text) if text.isdecimal() and self.length > 1 else text

    @abstractmethod
    def colours(self, genomes: Genomes) -> Bytes:
        """A colour for each gene."""

    def traits(self, genomes: Genomes) -> Array:
        """A row each, by which likeness is judged: numbers from 0 to 1, or whole ones that are equal or
        not."""
        return genomes

    def simplest(self, genomes: Genomes) -> int:
        """Of genomes that score the same, the one to give as the answer."""
        return 0

    def diversity(self, genomes: Genomes) -> float:
        """0 when all genomes are alike, near 1 when they are random."""
        # Individuals half a population apart are compared, since neighbours are siblings.
        half = len(genomes) // 2
        return (
            int(np.count_nonzero(genomes[:half] != genomes[-half:])) / (half * self.length) if half else 0.0
        )

    def alleles(self, genome: Genomes) -> list[str]:
        """Each gene as text."""
        return [str(gene) for gene in genome.tolist()]

    def align(self, before: Genomes, after: Genomes) -> Integers:
        """For each gene of a changed genome, its place before the change, or -1 if it is new there."""
        return np.where(before == after, np.arange(self.length), -1)

    def figure(self, genome: Genomes, colours: Bytes) -> list[Mark]:
        """One genome, drawn to fill a square of side 1."""
        edges = np.linspace(0, 1, self.length + 1)
        marks: list[Mark] = [Cells(colours[None], (0, 1), (0, 1), ruled=True)]
        if self.length <= 200:
            middles = (edges[1:] + edges[:-1]) / 2
            room = (1 / self.length, 1)
            marks.append(Labels(middles, 0.5, self.alleles(genome), room=room, on=colours))
        return marks

    def agreement(self, genomes: Genomes) -> Floats:
        """For each gene, the share of the population that has its commonest allele."""
        commonest = np.empty(genomes.shape[1])
        _longest_runs(np.sort(np.ascontiguousarray(genomes.T)), commonest)
        return commonest / len(genomes)

    def profile(self, genomes: Genomes) -> Floats:
        """The share that is drawn under each gene of the population."""
        return self.agreement(genomes)

    def thresholds(self, tau: float) -> tuple[float, ...]:
        """The levels of the profile past which a gene has converged."""
        return (tau,)

    def check(self, genomes: Genomes) -> None:
        shaped = genomes.ndim == 2 and genomes.shape[1] == self.length and genomes.flags.c_contiguous
        if not (shaped and genomes.dtype == self.dtype and self.holds(genomes)):
            raise InputError(f"the genomes do not fit the problem's {self.name} encoding")
