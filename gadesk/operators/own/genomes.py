"""Genomes as a user's operator gets them, and the checks on those that it gives back."""

from functools import lru_cache
from typing import Any

import numpy as np

from gadesk.core.arrays import Array, Genomes
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import counted, number, shorten
from gadesk.encodings.base import Encoding
from gadesk.encodings.permutation import Permutation
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.nesting import Nesting
from gadesk.encodings.values import Bounds, Values

_ROUNDING = 1e-12
"""A blend of two genes that lie on a limit may pass it by this share of its size."""
_SHOWN_LETTERS = 300


class InvalidChild(Exception):
    """Carries the place of a child, and what is wrong with it."""


class Rows:
    """A genome is an array of whole numbers, unless some of its genes are real."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding, length = encoding, encoding.length
        if isinstance(encoding, Values):
            self._bounds = encoding.bounds
        else:
            counts = np.full(length, length) if isinstance(encoding, Permutation) else encoding.choices
            self._bounds = Bounds(np.zeros(length), counts - 1.0, np.ones(length, bool))
        low, high, whole = self._bounds
        self._type: type = int if whole.all() and np.isfinite(high).all() else float
        self.offered: dict[str, Any] = {
            "low": low.astype(self._type),
            "high": high.astype(self._type),
            "whole": whole,
        }

    def given(self, genomes: Genomes) -> Any:
        return genomes.astype(self._type)

    def text(self, genome: Any) -> str:
        values = genome.tolist() if isinstance(genome, np.ndarray) else genome
        return shorten(str(values), _SHOWN_LETTERS)

    def taken(self, children: list[Any], parents: Genomes) -> Genomes:
        """Raises InvalidChild."""
        genes = np.array([self._row(place, child) for place, child in enumerate(children)], float)
        low, high, whole = self._bounds
        slack = _ROUNDING * np.maximum(np.abs(low), np.abs(high))
        legal = (low - slack <= genes) & (genes <= high + slack) & (~whole | (genes == np.rint(genes)))
        if not legal.all():
            place, gene = np.argwhere(~legal)[0].tolist()
            raise InvalidChild(place, self._illegal(gene, genes[place, gene]))
        genomes: Genomes = np.clip(genes, low, high).astype(self._encoding.dtype)
        if not self._encoding.holds(genomes):
            place = next(row for row in range(len(genomes)) if not self._encoding.holds(genomes[row, None]))
            raise InvalidChild(place, self._unheld(genomes[place]))
        return genomes

    def _row(self, place: int, child: Any) -> Array:
        try:
            row = np.asarray(child)
        except ValueError:
            row = np.array(None)
        if row.ndim == 2 and len(row) == 1:  # DEAP's mutations return a tuple of one.
            row = row[0]
        if row.ndim != 1 or row.dtype.kind not in "biuf":
            raise InvalidChild(place, "is not a list of numbers")
        if len(row) != self._encoding.length:
            raise InvalidChild(
                place, f"has {counted(len(row), 'gene')} in place of {self._encoding.length:,}"
            )
        return row

    def _illegal(self, gene: int, value: float) -> str:
        low, high, whole = (each[gene] for each in self._bounds)
        wanted = f"{'a whole number' if whole else 'a number'} from {number(low, 12)} to {number(high, 12)}"
        cause = f"has {value:.12g} at index {gene}, which must be {wanted}"
        if isinstance(self._encoding, Values) and (value < low or value > high):
            cause += " (a function with the parameters low and high gets the limits, for np.clip)"
        return cause

    def _unheld(self, genome: Genomes) -> str:
        if not isinstance(self._encoding, Permutation):
            return f"does not fit the {self._encoding.name} encoding"
        counts = np.bincount(genome, minlength=len(genome))
        return f"is no permutation: it repeats {counts.argmax()} and lacks {counts.argmin()}"


class Trees:
    """A genome is a nested list. As with gadesk's own operators, a child that is too large gives way to its
    parent."""

    def __init__(self, encoding: Tree) -> None:
        self._nesting = Nesting(encoding)
        self.offered = {"functions": self._nesting.arities, "leaves": list(encoding.variables)}

    def given(self, genomes: Genomes) -> Any:
        return list(map(self._nesting.nested, genomes))

    def text(self, genome: Any) -> str:
        return shorten(str(genome), _SHOWN_LETTERS)

    def taken(self, children: list[Any], parents: Genomes) -> Genomes:
        genomes = parents.copy()
        for place, child in enumerate(children):
            try:
                genome = self._nesting.genome(child)
            except InputError as error:
                raise InvalidChild(place, error.cause) from None
            if genome is not None:
                genomes[place] = genome
        return genomes


@lru_cache(8)
def forms_of(encoding: Encoding) -> Rows | Trees:
    return Trees(encoding) if isinstance(encoding, Tree) else Rows(encoding)


def in_words(value: Any) -> str:
    """What a function returned in place of what was wanted."""
    return "nothing" if value is None else excerpt(value)
