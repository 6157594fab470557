"""Running a recipe or an experiment from Python."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings, table
from gadesk.engine.resolve import resolve
from gadesk.engine.result import Result, result_of
from gadesk.engine.run import Run
from gadesk.experiments.execution import execute
from gadesk.experiments.journal import Journal
from gadesk.experiments.tuning import tune
from gadesk.experiments.workers import workers_for
from gadesk.storage.comparison import Comparison, open_experiment
from gadesk.storage.sources import allow, open_source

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
    """
    if isinstance(source := _source(recipe, fitness), Path):
        active = open_source(source).active.run
    else:
        active, allow_code = Run.of(resolve(source)), True  # The caller has named any file in code.
    if allow_code:
        allow([active.recipe])
    return result_of(active, active.finish())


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
    processes, or to the Dask scheduler at that address. After Ctrl-C or a crash, the same call goes on from
    the runs that had finished.
    """
    source = _source(recipe, fitness)
    session = open_experiment(source)
    if allow_code or not isinstance(source, Path):
        allow(each.recipe for each in session.experiments[-1].variants)
    with workers_for(workers, scheduler) as pool:
        if (planned := session.experiments[-1]).design.tune:
            session.experiments[-1] = tune(planned, pool) or planned
        else:
            journal = Journal(planned)
            journal.recall()
            execute(planned, pool, journal=journal)
            journal.discard()
    return Comparison(session)


def _source(
    recipe: Mapping[str, Any] | str | os.PathLike[str], fitness: Callable[..., Any] | None
) -> Path | Settings:
    if isinstance(recipe, str | os.PathLike):
        if fitness is not None:
            raise InputError("a fitness function needs a recipe that is a dict", "fitness")
        return Path(recipe)
    settings = table(recipe, "recipe")
    if fitness is not None:
        settings["problem"] = {"fitness": fitness, **table(settings.get("problem", {}), "problem")}
    if isinstance(problem := settings.get("problem"), Mapping) and any(map(callable, problem.values())):
        settings["problem"] = {"kind": "python", **problem}
    return settings
