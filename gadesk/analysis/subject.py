"""What is analysed: one solution of a run, with all that the run knows. It holds nothing that can change."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.engine.certainty import certainty
from gadesk.engine.generation import Generation
from gadesk.engine.past import Edit
from gadesk.engine.result import last_generation
from gadesk.engine.run import Run
from gadesk.evaluation.calls import Calls
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION
from gadesk.evaluation.task import Task
from gadesk.problems.answers import Predicting
from gadesk.problems.base import Problem


def is_own(problem: Problem) -> bool:
    """Whether someone wants it solved, as opposed to wanting to watch a genetic algorithm."""
    return problem.for_users_data or bool(problem.files)


def is_best_seen(task: Task) -> bool:
    """Whether its picture says more about an answer than its values do."""
    return task.has_front or not task.is_model or isinstance(task, Predicting)


@dataclass(frozen=True, eq=False)
class Subject:
    edit: Edit
    """The one that made the generation."""
    generation: Generation
    certainty: str
    calls: int
    logged: Sequence[Calls]
    selected: int | None = None
    """An individual, if it is not about the best solution."""

    @staticmethod
    def of(
        edits: Sequence[Edit], generation: Generation, certainty: str, calls: int, selected: int | None = None
    ) -> "Subject":
        edit = [each for each in edits if each.generation <= generation.number][-1]
        return Subject(edit, generation, certainty, calls, edit.log.calls.groups.copy(), selected)

    @staticmethod
    def of_run(run: Run, sure: str | None = None) -> "Subject":
        """`sure` is the result's line on certainty, if there is a result."""
        stopped_by = run.stopped_by()
        generation = last_generation(run, stopped_by or "interrupted")
        recipe = run.recipe_of(generation.number)
        sure = sure or certainty(generation, run.rows, recipe.task, recipe.method, stopped_by)
        return Subject.of(run.edits, generation, sure, run.calls)

    @property
    def task(self) -> Task:
        return self.edit.recipe.task

    @property
    def genome(self) -> Genomes:
        generation = self.generation
        return generation.best.genome if self.selected is None else generation.genomes[self.selected]

    @property
    def scores(self) -> Floats:
        generation = self.generation
        return np.asarray(
            generation.best.scores[0] if self.selected is None else generation.scores[self.selected]
        )

    @property
    def objective(self) -> float:
        return float(self.scores[OBJECTIVE])

    @property
    def feasible(self) -> bool:
        return bool(self.scores[VIOLATION] == 0)


class Cancelled(Exception):
    pass


class Budget:
    """The time for one part of the analysis. What is not done by then is left out, and a note says so."""

    def __init__(self, seconds: float, is_cancelled: Callable[[], bool] = lambda: False) -> None:
        self._whole = seconds
        self._end = time.monotonic() + seconds
        self._is_cancelled = is_cancelled

    @property
    def seconds(self) -> float:
        if self._is_cancelled():
            raise Cancelled
        return max(0.0, self._end - time.monotonic())

    @property
    def is_spent(self) -> bool:
        return self.seconds == 0

    def renewed(self) -> "Budget":
        """As much again, for the next part."""
        return Budget(self._whole, self._is_cancelled)

    def share(self, share: float) -> "Budget":
        """Some of what is left."""
        return Budget(share * self.seconds, self._is_cancelled)
