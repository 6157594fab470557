"""Running a recipe or an experiment from Python."""

import os
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings, table
from gadesk.core.text import number
from gadesk.engine.resolve import ignored_settings, resolve
from gadesk.engine.result import Result, result_of, result_so_far
from gadesk.engine.run import Run
from gadesk.engine.stopping import FAILED, INTERRUPTED
from gadesk.storage.comparison import Comparison, open_experiment
from gadesk.storage.sources import allow, open_source
from gadesk.workbench.conducting import Conductor, workers_to_suit

__all__ = ["Comparison", "Result", "experiment", "run"]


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
    If the fitness fails or is interrupted, the exception's `result` has the best so far.
    """
    source = _source(recipe, fitness)
    if isinstance(source, Path):
        active = open_source(source).active.run
    else:
        active, allow_code = Run.of(resolve(source)), True  # The caller has named any file in code.
        ignored = ignored_settings(active.recipe)
        if ignored:
            warnings.warn(ignored, stacklevel=2)
    if allow_code:
        allow([active.recipe])
    try:
        return result_of(active, active.finish())
    except (InputError, KeyboardInterrupt) as error:
        so_far = result_so_far(active, FAILED if isinstance(error, InputError) else INTERRUPTED)
        if so_far is not None:
            vars(error)["result"] = so_far
            error.add_note(f"The best so far, {number(so_far.best)}, is in this exception's `result`.")
        raise


def experiment(
    recipe: Mapping[str, Any] | str | os.PathLike[str],
    fitness: Callable[..., Any] | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    allow_code: bool = False,
) -> Comparison:
    """Repeat a recipe and compare settings, as its `experiment` table says.

    The arguments are those of `run`; a path may also be a ready experiment's name. The runs go to `workers`
    processes, or to the Dask scheduler at that address; without either, a function that is passed in stays in
    this process. After Ctrl-C or a crash, the same call goes on from the runs that had finished.
    """
    source = _source(recipe, fitness)
    session = open_experiment(source)
    if allow_code or not isinstance(source, Path):
        allow(each.recipe for each in session.experiments[-1].variants)
    planned, conductor = session.experiments[-1], Conductor()
    with workers_to_suit(planned, workers, scheduler) as pool:
        conductor.recall(planned)
        session.experiments[-1] = conductor.conduct(planned, pool) or planned
    conductor.release()
    return Comparison(session, source if isinstance(source, Path) else None)


def _source(
    recipe: Mapping[str, Any] | str | os.PathLike[str], fitness: Callable[..., Any] | None
) -> Path | Settings:
    if isinstance(recipe, str | os.PathLike):
        if fitness is not None:
            raise InputError("a fitness function needs a recipe that is a dict", "fitness")
        return Path(recipe)
    settings = table(recipe, "recipe")
    if fitness is not None:
        settings["problem"] = {**table(settings.get("problem", {}), "problem"), "fitness": fitness}
    problem = settings.get("problem")
    if isinstance(problem, Mapping) and any(map(callable, problem.values())):
        settings["problem"] = {"kind": "python", **problem}
    return settings
