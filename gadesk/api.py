"""Running a recipe from Python."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gadesk.core.errors import InputError
from gadesk.core.spec import table
from gadesk.engine.resolve import resolve
from gadesk.engine.result import Result, result_of
from gadesk.engine.run import Run
from gadesk.problems.python import PythonFitness
from gadesk.storage.sources import open_source

__all__ = ["Result", "run"]


def run(
    recipe: Mapping[str, Any] | str | os.PathLike[str],
    fitness: Callable[..., Any] | None = None,
    *,
    allow_code: bool = False,
) -> Result:
    """Run until a stop rule is met.

    `recipe` is a dict, or the path of a recipe, a problem file or a session to continue. With `fitness`, a
    function of one individual, the dict's problem describes the individuals, as for the kind `python`.
    A Python file that a path leads to runs only with `allow_code`. Bad input raises `gadesk.InputError`.
    """
    if isinstance(recipe, str | os.PathLike):
        if fitness is not None:
            raise InputError("a fitness function needs a recipe that is a dict", "fitness")
        active = open_source(Path(recipe)).active.run
    else:
        settings, allow_code = table(recipe, "recipe"), True  # The caller has named any file in code.
        problem = settings.get("problem", {})
        if fitness is not None:
            problem = {"fitness": fitness, **table(problem, "problem")}
        if isinstance(problem, Mapping) and any(map(callable, problem.values())):
            problem = {"kind": "python", **problem}
        active = Run.of(resolve(settings | {"problem": problem}))
    if allow_code and isinstance(active.recipe.problem, PythonFitness):
        active.recipe.problem.allow()
    return result_of(active, active.finish())
