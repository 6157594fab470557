"""A task that may be a linear program."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from gadesk.core.arrays import Array, Floats, Integers


class LinearProgram(NamedTuple):
    """Minimise `costs . x + offset`, with x from `low` to `high` and each row's sum within its own limits.

    The first columns are the genes. Any others stand for such parts of a formula as abs(x).
    """

    costs: Floats
    offset: float
    low: Floats
    high: Floats
    whole: Array
    rows: Integers
    columns: Integers
    entries: Floats
    """The matrix: each coefficient that is not 0, with its row and its column."""
    least: Floats
    most: Floats
    conditions: int
    """So many of the first rows are the user's constraints. The rest define the other columns."""
    strict: Array
    """For each row, whether its sum has to stay below its upper limit."""


class MaybeLinear(ABC):
    @property
    @abstractmethod
    def linear_program(self) -> LinearProgram | None:
        """None unless it has one objective, and that and all its constraints are linear."""
