"""A figure other than fitness that is recorded for each generation."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Subject = TypeVar("Subject")


@dataclass(frozen=True)
class Measure(Generic[Subject]):
    """A task's measure looks at the population, and a method's at its state. Neither can change a run."""

    name: str
    """Its column in the history, such as `step_size`."""
    label: str
    """Its name on an axis."""
    of: Callable[[Subject], float]
    """It gives NaN where there is nothing to measure."""
    logarithmic: bool = False
    level: float | None = None
    """A value to compare with, which is drawn as a dashed line."""
    shown: bool = True
    """Whether it is plotted under the fitness without being asked for."""
    judges: bool = False
    """Whether more of it is better, and says more about a run than the answer's score does. Experiments are
    then judged by it."""
