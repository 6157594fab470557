"""What a finished run tells its caller."""

import math
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.sheets import notes_on
from gadesk.core.spec import Settings
from gadesk.engine.best import front_details
from gadesk.engine.certainty import certainty
from gadesk.engine.generation import Generation
from gadesk.engine.recipe import Recipe
from gadesk.engine.run import Run
from gadesk.engine.series import whole_history
from gadesk.evaluation.task import Task
from gadesk.problems.answers import constraint_details, described, predictions, reading_details, violation_of

_OUT_OF_DATE = "Out of date: the fitness has changed since this was scored. Raise the limit to run on."


@dataclass(frozen=True, eq=False)
class Result:
    best: float
    """The best objective ever seen, in the problem's own units."""
    solution: Any
    feasible: bool
    violation: float
    """How far the solution is from meeting the constraints; 0 if it is feasible."""
    samples: int
    """How many fresh scores `best` is the mean of. It is above 1 only if the fitness is noisy."""
    generations: int
    evaluations: int
    calls: int
    """True calls of the fitness. A score that was looked up is none, and each repeat under noise is one."""
    trials: int
    """Changes that an improvement step or a crossover weighed, apart from the evaluations."""
    seconds: float
    stopped_by: str
    seed: int
    details: Settings
    _recipe: Recipe = field(repr=False)
    _judge: Callable[[], str] | None = field(repr=False)
    _rows: Floats = field(repr=False)
    _measures: dict[str, Floats] = field(repr=False)
    _task: Task = field(repr=False)
    _genome: Genomes = field(repr=False)

    @cached_property
    def recipe(self) -> Settings:
        """What repeats the run, with every value filled in."""
        return self._recipe.dump()

    @cached_property
    def certainty(self) -> str:
        """One line on how sure the answer is: proven, reached by several starts, or still improving."""
        return _OUT_OF_DATE if self._judge is None else self._judge()

    @cached_property
    def history(self) -> dict[str, Array]:
        """Arrays with a row a generation, from 0."""
        return whole_history(self._rows, self._measures)

    def predict(self, table: str | os.PathLike[str]) -> list[Any]:
        """A fitted model's value or class for each row of a table file; None where a cell is missing or odd.
        A warning names the rows with odd cells."""
        sheet = predictions(self._task, self._genome, Path(table))
        for note in notes_on(sheet, odd_only=True):
            warnings.warn(note, stacklevel=2)
        return [row[-1] for row in sheet.rows]

    def as_dict(self) -> Settings:
        """Everything but the history, as plain JSON values."""
        names = [item.name for item in fields(self) if not item.name.startswith("_")]
        return {name: getattr(self, name) for name in (*names, "certainty", "recipe")}


def last_generation(run: Run, stopped_by: str) -> Generation:
    generation = run.outcome()
    if generation is None:
        raise InputError(f"no solution had been scored when {run.recipe.stop.explain(stopped_by)}")
    return generation


def result_of(run: Run, stopped_by: str) -> Result:
    generation = last_generation(run, stopped_by)
    task, best = run.recipe_of(generation.number).task, generation.best
    if math.isnan(best.objective):
        example = described(task).meaning(best.genome)
        cause = f"every individual is invalid (such as {example}); try a larger population or another seed"
        notes = [calls.note for calls in run.edits[-1].log.calls.groups if calls.note]
        if notes:
            cause = f"every call failed. The last: {notes[-1]}"
        raise InputError(cause, f"generation {generation.number}")
    violation = violation_of(task, best.genome, best.scores[0])
    constraints = constraint_details(task, best.genome, best.scores[0], run.scales_of(generation.number))
    method = run.recipe_of(generation.number).method
    reported = described(task).reported(best.genome)
    return Result(
        best=best.objective if reported is None else reported[1],
        solution=described(task).solution(best.genome),
        feasible=violation == 0,
        violation=violation,
        generations=generation.number,
        evaluations=generation.evaluations,
        calls=run.calls,
        samples=best.samples,
        trials=generation.trials,
        seconds=run.seconds,
        stopped_by=stopped_by,
        _judge=None
        if run.is_rescoring_due()
        else partial(certainty, generation, run.rows, task, method, stopped_by),
        seed=run.recipe.seed,
        _recipe=run.recipe,
        details=described(task).details(best.genome)
        | described(task).population_details(generation.population)
        | constraints
        | front_details(task, generation)
        | reading_details(task),
        _task=task,
        _genome=best.genome,
        _rows=run.rows,
        _measures=run.history.measures,
    )


def result_so_far(run: Run, stopped_by: str) -> Result | None:
    """After a failure: the result, if anything valid has been scored."""
    generation = run.outcome()
    return None if generation is None or math.isnan(generation.best.objective) else result_of(run, stopped_by)
