"""A task: what is to be solved, loaded and ready. It never changes."""

import hashlib
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal, NamedTuple

import numpy as np

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.spec import Component, Settings
from gadesk.encodings.base import Encoding
from gadesk.evaluation.measures import Measure

if TYPE_CHECKING:
    from gadesk.evaluation.scores import Population

PresetName = Literal["textbook", "recommended"]


class Goal(NamedTuple):
    name: str
    """The objective's name, with its unit."""
    maximises: bool = False


@dataclass(frozen=True, eq=False)
class Constraints:
    """An inequality is met where its value is at most 0, and an equality where it is 0."""

    inequalities: int = 0
    equalities: int = 0
    tolerance: float | None = None
    """How far from 0 an equality may be, if the user has said so."""
    scales: Floats | None = None
    """Each one's typical size. Misses are divided by it, so that their sum does not depend on units."""
    widening: Floats | None = None
    """For a method that cannot aim at an equality, the most by which each allowance is multiplied."""

    @cached_property
    def count(self) -> int:
        return self.inequalities + self.equalities

    @cached_property
    def weights(self) -> Floats:
        """The scales, or ones."""
        return np.ones(self.count) if self.scales is None else self.scales

    def excess(self, values: Floats) -> Floats:
        """How far each value is past its limit, in its own units. It is negative where there is room."""
        equal = np.arange(self.count) >= self.inequalities
        return np.where(equal, np.abs(values) - (self.tolerance or 0), values)


@dataclass(slots=True)
class Evaluation:
    """A row a genome. NaN marks an invalid one."""

    objectives: Floats
    """In the problem's own units, with a column for each if there are several."""
    constraints: Floats | None = None
    """A column for each inequality, and then for each equality."""
    allowances: Floats | None = None
    """For each of those values, by how much it may miss and still count as met, as through rounding."""


@dataclass(frozen=True, eq=False)
class Task(ABC):
    """A subclass needs an encoding, goals and a fitness. Everything else is optional."""

    is_model: ClassVar[bool] = False
    """Whether it is a user's own model, for which the recommended preset picks the method that suits it."""
    usual_method: ClassVar[str] = "genetic"
    """The one that the recommended preset picks otherwise."""
    scores_in_parts: ClassVar[bool] = False
    """Whether several threads may call `evaluate` at once, each with a part of the genomes. A score must then
    follow from its genome alone, to the last bit. It helps only if kernels or NumPy do the work."""

    problem: Component
    """The settings that it was loaded from."""
    data: Data
    """What was read or generated. A session stores it, and so opens without the original file."""
    folder: Path | None = None
    """Where the session lies that it came from, if it came from one."""

    @property
    @abstractmethod
    def encoding(self) -> Encoding: ...

    @property
    @abstractmethod
    def goals(self) -> tuple[Goal, ...]: ...

    @abstractmethod
    def evaluate(self, genomes: Genomes) -> Evaluation: ...

    @cached_property
    def constraints(self) -> Constraints:
        return Constraints()

    @property
    def optimum(self) -> float | None:
        """The best possible objective, where the problem's definition gives it."""
        return None

    @property
    def bound(self) -> float | None:
        """An objective that nothing can beat. Unlike the optimum, it may be out of reach."""
        return self.optimum

    @property
    def reference(self) -> Floats | None:
        """With several goals, the corner from which the hypervolume is measured."""
        return None

    @property
    def noise(self) -> float:
        """The standard deviation of a normal error that is added to each objective."""
        return 0

    @cached_property
    def noisy(self) -> bool | None:
        """Whether one genome can get different scores. None means that the run has to find out."""
        return self.noise > 0

    @cached_property
    def scores_repeat(self) -> bool:
        """Whether equal genomes in one population are sure to have equal scores."""
        return self.noisy is False and getattr(self, "contest", None) is None

    @property
    def effort(self) -> float:
        """Roughly the nanoseconds that a score takes, judged from the settings and never from a clock."""
        return math.inf

    @property
    def measures(self) -> "tuple[Measure[Population], ...]":
        """What is recorded of each generation beside its fitness."""
        return ()

    @property
    def usual_form(self) -> "Task":
        """The task as its problem loaded it. A method may have asked for a form with another encoding, but
        presets and the choice of operators go by this one."""
        return self

    def gene_axis(self, gene: int) -> tuple[str, list[tuple[float, str]]] | None:
        """If the user has named this gene: that name, and its values at some shares of its range."""
        return None

    def starting_genomes(self) -> Genomes | None:
        """Solutions that the user has already, for the first population."""
        return None

    def preset(self, name: PresetName) -> Settings:
        """Where this task departs from its encoding's preset: settings of the algorithm, and `stop`."""
        return {}

    @cached_property
    def digest(self) -> str:
        """Equal for two tasks that give every genome the same scores."""
        digest = hashlib.sha256(json.dumps(self.problem.identity()).encode())
        for name, array in sorted(self.data.items()):
            digest.update(f"{name} {array.dtype} {array.shape}".encode())
            digest.update(array.tobytes())
        return digest.hexdigest()

    def is_same_as(self, other: "Task") -> bool:
        return self is other or (
            self.problem.identity() == other.problem.identity() and self.digest == other.digest
        )

    @cached_property
    def has_front(self) -> bool:
        """Several goals have a Pareto front in place of one best solution."""
        return len(self.goals) > 1

    @cached_property
    def signs(self) -> Floats:
        return signs_of(self.goals)

    @cached_property
    def maximises(self) -> bool:
        """Whether more of `quantity` is better."""
        return self.has_front or self.goals[0].maximises

    @property
    def quantity(self) -> str:
        """The name of the one figure by which a run is followed."""
        return "Hypervolume" if self.has_front else self.goals[0].name


def signs_of(goals: Sequence[Goal]) -> Floats:
    """What turns objectives into costs: 1 for one that is minimised, and -1 for one that is maximised."""
    return np.array([-1.0 if goal.maximises else 1.0 for goal in goals])
