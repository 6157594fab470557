"""The contract of a replacement."""

from abc import abstractmethod
from collections.abc import Sequence

from gadesk.core.arrays import Floats, Integers
from gadesk.operators.base import Operator


class Replacement(Operator):
    @abstractmethod
    def rounds(self, size: int, elites: int) -> Sequence[int]:
        """The number of births in each round of one generation. A round breeds from the one before."""

    @abstractmethod
    def survivors(self, parents: Floats, children: Floats, size: int) -> Integers:
        """Who lives on, given the scores of both. Children are numbered after the last parent."""
