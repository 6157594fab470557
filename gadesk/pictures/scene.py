"""What a problem is asked to draw."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from gadesk.core.arrays import Floats, Genomes
from gadesk.pictures.picture import Reading


class Front(NamedTuple):
    """The answer to a problem with several goals. Its members need not be in the population."""

    genomes: Genomes
    scores: Floats
    read: Callable[[int], Reading]


@dataclass(frozen=True)
class Scene:
    """One solution, and the population around it."""

    genome: Genomes
    population: Genomes
    scores: Floats
    colour: int
    """Tells the best solution from a selected one."""
    look: str = ""
    """One of the problem's `looks`."""
    state: Any = None
    """What the picture's last reaction asked to be remembered."""
    read: Callable[[int], Reading] = lambda individual: Reading("", individual)
    """Describes a member of the population."""
    front: Front | None = None
    generation: int = 0
    hurried: bool = False
    """Whether a slow picture should come back `unfinished`, rather than be waited for."""
    edited: bool = False
    """Whether the problem has been changed since the scores were given."""
