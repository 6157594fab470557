"""A task that may be a quadratic program."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from gadesk.core.arrays import Floats
from gadesk.evaluation.linear import LinearProgram


class QuadraticProgram(NamedTuple):
    """Minimise `x . curvature x / 2` plus the linear program's cost. Each whole column is 0 or 1."""

    linear: LinearProgram
    curvature: Floats
    """It is positive definite."""


class MaybeQuadratic(ABC):
    @property
    @abstractmethod
    def quadratic_program(self) -> QuadraticProgram | None:
        """None unless a convex quadratic is minimised, under linear constraints with some switches."""
