"""What a finished run tells its caller."""

import math
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from gadesk.core.arrays import Array, Floats
from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.engine.history import by_column
from gadesk.engine.run import Run


@dataclass(frozen=True, eq=False)
class Result:
    best: float
    """The best objective ever seen, in the problem's own units."""
    solution: Any
    feasible: bool
    violation: float
    """How far the solution is from meeting the constraints; 0 if it is feasible."""
    generations: int
    evaluations: int
    seconds: float
    stopped_by: str
    seed: int
    recipe: Settings = field(repr=False)
    details: Settings
    _rows: Floats = field(repr=False)

    @cached_property
    def history(self) -> dict[str, Array]:
        """Arrays with a row a generation, from 0."""
        return by_column(self._rows)

    def as_dict(self) -> Settings:
        """Everything but the history, as plain JSON values."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.name != "_rows"}


def result_of(run: Run, stopped_by: str) -> Result:
    generation = run.current or run.advance()
    problem, best = run.recipe_of(generation.number).problem, generation.best
    if math.isnan(best.objective):
        example = problem.meaning(best.genome)
        cause = f"every individual is invalid (such as {example}); try a larger population or another seed"
        raise InputError(cause, f"generation {generation.number}")
    violation = best.violation + problem.penalised_violation(best.genome)
    return Result(
        best=best.objective,
        solution=problem.solution(best.genome),
        feasible=violation == 0,
        violation=violation,
        generations=generation.number,
        evaluations=generation.evaluations,
        seconds=run.seconds,
        stopped_by=stopped_by,
        seed=run.recipe.seed,
        recipe=run.recipe.dump(),
        details=problem.details(best.genome),
        _rows=run.history.rows,
    )
