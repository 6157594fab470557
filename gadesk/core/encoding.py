"""The contract of an encoding."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from gadesk.core.arrays import Bytes, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.picture import Key


@dataclass(frozen=True)
class Encoding(ABC):
    """Makes, checks, prints and measures genomes. Equal encodings can continue each other's populations."""

    name: ClassVar[str]
    dtype: ClassVar[type[np.generic]]
    gene: ClassVar[str] = "gene"
    """What a gene is called."""
    profile_name: ClassVar[str] = "Agreement"
    legend: ClassVar[tuple[Key, ...]] = ()

    length: int

    @abstractmethod
    def random(self, count: int, key: int) -> Genomes:
        """The first population."""

    @abstractmethod
    def holds(self, genomes: Genomes) -> bool:
        """Whether all these genomes, which have the right type and length, are legal."""

    @abstractmethod
    def text(self, genome: Genomes) -> str:
        """A genome as a person would write it."""

    @abstractmethod
    def colours(self, genomes: Genomes) -> Bytes:
        """A colour for each gene."""

    @abstractmethod
    def diversity(self, genomes: Genomes) -> float:
        """0 when all genomes are alike, near 1 when they are random."""

    def agreement(self, genomes: Genomes) -> Floats:
        """For each gene, the share of the population that has its commonest allele."""
        ordered = np.sort(genomes, axis=0)
        rows = np.arange(len(genomes))[:, None]
        run_starts = np.maximum.accumulate(rows * (ordered != np.roll(ordered, 1, axis=0)), axis=0)
        return np.asarray(((rows - run_starts).max(axis=0) + 1) / len(genomes))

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
