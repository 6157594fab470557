"""Optional protocols by which a task puts its solutions into words, tables and files."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.sheets import Sheet, Text
from gadesk.core.spec import Settings
from gadesk.encodings.base import Encoding
from gadesk.evaluation.limits import ConstraintState, numbered_states
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION, Population
from gadesk.evaluation.task import Task


class Described(ABC):
    """A task overrides whatever it can say better than its encoding does."""

    @property
    @abstractmethod
    def encoding(self) -> Encoding: ...

    def meaning(self, genome: Genomes) -> str:
        """What a genome stands for, in a few words."""
        return self.encoding.text(genome)

    def named_values(self, genome: Genomes) -> list[tuple[str, str | float]]:
        """Each variable's name and value, if the user has named them."""
        return []

    def solution(self, genome: Genomes) -> Any:
        """The answer as plain JSON values."""
        return genome.tolist()

    def details(self, genome: Genomes) -> Settings:
        """The problem's own figures about an answer."""
        return {}

    def population_details(self, population: Population) -> Settings:
        """Its figures about the last population as a whole."""
        return {}

    def doubt(self, genome: Genomes) -> str:
        """A sentence on why an answer is not what it seems, if there is a reason."""
        return ""

    def caveat(self, genome: Genomes) -> str:
        """A sentence on what to know of an answer, however sure it is."""
        return ""

    def reported(self, genome: Genomes) -> tuple[str, float] | None:
        """The name and value of the figure that a result gives, if that is not the objective itself."""
        return None

    def constraint_states(self, genome: Genomes, *, feasible: bool) -> list[ConstraintState] | None:
        """How an answer stands to each constraint, if the task can work that out by itself."""
        return None

    def alternatives(self, genomes: Genomes, scores: Floats) -> list[Settings]:
        """Members of a population that a user might prefer to the best, each with its figures."""
        return []

    def held_out(self, genome: Genomes) -> float:
        """The objective on data that the search never saw, if there is any."""
        return math.nan

    def penalised_violation(self, genome: Genomes) -> float:
        """How far an answer is from constraints that the objective handles by a penalty."""
        return 0

    def answer(self, genome: Genomes) -> Sheet:
        """The solution as a table, in the user's own names."""
        solution = self.solution(genome)
        values = solution if isinstance(solution, list) else [solution]
        cells = [" ".join(map(str, value)) if isinstance(value, list) else value for value in values]
        return Sheet(["Number", "Value"], [[index, cell] for index, cell in enumerate(cells, 1)])

    def findings(self, genome: Genomes) -> list[str]:
        """Lines that belong beside the solution in a report, such as how precisely it is known."""
        return []

    def tables(self, genome: Genomes) -> dict[str, Sheet]:
        """More tables about the solution, by their titles."""
        return {}

    def texts(self, genome: Genomes) -> list[Text]:
        """Other forms in which the solution can be taken away."""
        return []

    def reading(self) -> list[str]:
        """Sentences on how the user's file was read: as what, from which rows, and what was left out."""
        return []

    def settings_found(self) -> Settings:
        """The values that the data gave to settings that were left open."""
        return {}


class Predicting(ABC):
    """A task whose solution is a model of a table."""

    @abstractmethod
    def predictions(self, genome: Genomes, path: Path) -> Sheet:
        """The rows of another table, each with the model's prediction after it."""


class Filling(ABC):
    """A task whose answer can be written into a copy of the workbook that it came from."""

    @property
    @abstractmethod
    def original_name(self) -> str: ...

    @abstractmethod
    def filled(self, genome: Genomes) -> bytes: ...


@dataclass(frozen=True)
class _ByEncoding(Described):
    task: Task

    @property
    def encoding(self) -> Encoding:
        return self.task.encoding


def described(task: Task) -> Described:
    return task if isinstance(task, Described) else _ByEncoding(task)


def reading_details(task: Task) -> Settings:
    sentences = described(task).reading()
    return {"reading": sentences} if sentences else {}


def predictions(task: Task, genome: Genomes, path: Path) -> Sheet:
    if not isinstance(task, Predicting):
        raise InputError("only a fitted formula or network, or rules for a table, can predict", "problem")
    return task.predictions(genome, path)


def violation_of(task: Task, genome: Genomes, scores: Floats) -> float:
    """How far an answer with this row of scores is from being feasible. Every report asks here."""
    violation = float(scores[VIOLATION])
    if task.is_model and 0 < violation < math.inf:
        # The scores weigh each miss by its scale, but a user is told the sum in the model's own units.
        missed = float(task.constraints.excess(scores[OBJECTIVE + len(task.goals) :]).clip(0).sum())
        violation = missed if missed > 0 else violation
    return violation + described(task).penalised_violation(genome)


def constraint_states(
    task: Task, genome: Genomes, scores: Floats, scales: Floats | None
) -> list[ConstraintState]:
    """For a user's model. `scales` are those in the log of an outside fitness."""
    feasible = bool(scores[VIOLATION] == 0)
    states = described(task).constraint_states(genome, feasible=feasible)
    if states is None and task.is_model and task.constraints.count:
        states = numbered_states(task, scores[OBJECTIVE + len(task.goals) :], scales, feasible=feasible)
    # A session of format 1 did not keep the values, and an invalid individual has none.
    return [state for state in states or () if math.isfinite(state.value)]


def constraint_details(task: Task, genome: Genomes, scores: Floats, scales: Floats | None) -> Settings:
    if not task.is_model:
        return {}
    return {"constraints": [state._asdict() for state in constraint_states(task, genome, scores, scales)]}
