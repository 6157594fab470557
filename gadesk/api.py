"""Running a recipe or an experiment from Python."""

import os
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, overload
from weakref import WeakKeyDictionary

from gadesk.core.cores import limited
from gadesk.core.errors import InputError
from gadesk.core.text import number
from gadesk.engine.calls import close_journals
from gadesk.engine.laboratory import is_laboratory
from gadesk.engine.stopping import FAILED, INTERRUPTED
from gadesk.evaluation.python.asking import ask_and_tell
from gadesk.scripting.figure import Figure
from gadesk.scripting.laboratory import LaboratorySearch
from gadesk.scripting.notebook import CALLBACK, RUNNING
from gadesk.scripting.result import Result
from gadesk.scripting.search import Search
from gadesk.scripting.sources import Function, Source, open_run, settings_of
from gadesk.scripting.tables import Frame
from gadesk.scripting.types import Algorithm, BuiltInRecipe, Experiment, Problem, Recipe, Stop, Variable
from gadesk.scripting.watching import asks_to_stop, progress_bar
from gadesk.storage.comparison import Comparison, open_experiment
from gadesk.storage.session import Session
from gadesk.storage.sources import allow
from gadesk.workbench.conducting import Conductor, workers_to_suit

__all__ = [
    "Algorithm",
    "BuiltInRecipe",
    "Comparison",
    "Experiment",
    "Figure",
    "Problem",
    "Recipe",
    "Result",
    "Search",
    "Stop",
    "Variable",
    "experiment",
    "run",
    "start",
]

Callback = Callable[[Result], object]
AnyRecipe = Mapping[str, Any] | str | os.PathLike[str]

_sources: WeakKeyDictionary[Comparison, Source] = WeakKeyDictionary()
"""A comparison's recipes may name a passed table, which lasts only while something holds it."""


@overload
def run(
    recipe: Recipe,
    fitness: Function,
    *,
    stop: Stop | None = None,
    callback: Callback | None = None,
    progress: bool = False,
    cores: int | None = None,
) -> Result: ...
@overload
def run(
    recipe: BuiltInRecipe,
    *,
    stop: Stop | None = None,
    callback: Callback | None = None,
    progress: bool = False,
    cores: int | None = None,
) -> Result: ...
@overload
def run(
    recipe: AnyRecipe | Frame,
    fitness: Function | None = None,
    *,
    stop: Stop | None = None,
    callback: Callback | None = None,
    progress: bool = False,
    cores: int | None = None,
    allow_code: bool = False,
) -> Result: ...
def run(
    recipe: AnyRecipe | Frame,
    fitness: Function | None = None,
    *,
    stop: Stop | None = None,
    callback: Callback | None = None,
    progress: bool = False,
    cores: int | None = None,
    allow_code: bool = False,
) -> Result:
    """Run until a stop rule is met.

    `recipe` is a dict, a data frame, or the path of a recipe, a problem file or a session to continue. With
    `fitness`, a function of one individual, its problem describes the individuals, as `gadesk.Problem` shows.
    `stop` replaces its stop rules. After each generation, `callback` gets the result so far, and may return
    True to end the run. `progress` shows a bar. A Python file that a path leads to needs `allow_code`.
    A long run uses all of the processor's cores, or at most `cores`, and is the same on any number.

    Bad input raises `gadesk.InputError`. If the fitness or the callback fails, or the run is interrupted, the
    exception's `result` has the best so far, and the same call again does not repeat slow calls.
    """
    if callback is not None and not callable(callback):
        raise InputError("must be a function of the result so far", "callback")
    with limited(cores):
        session, source = open_run(recipe, fitness, stop, allow_code=allow_code)
    session.active.run.keeps_journal = True
    try:
        with limited(cores):
            result = Result.of(session, source, _finish(session, source, callback, progress=progress))
    except (Exception, KeyboardInterrupt) as error:
        close_journals(session.active.run, discard=False)
        so_far = Result.so_far(session, source, FAILED if isinstance(error, Exception) else INTERRUPTED)
        if so_far is not None:
            vars(error)["result"] = so_far
            error.add_note(f"The best so far, {number(so_far.best)}, is in this exception's `result`.")
        raise
    close_journals(session.active.run, discard=True)
    return result


def _finish(session: Session, source: Source, callback: Callback | None, *, progress: bool) -> str:
    active, was_asked = session.active.run, False

    def after_generation() -> bool:
        nonlocal was_asked
        if update_bar is not None:
            update_bar()
        if callback is not None and (so_far := Result.so_far(session, source, RUNNING)):
            was_asked = asks_to_stop(callback, so_far)
        return was_asked

    with progress_bar(active) if progress else nullcontext() as update_bar:
        rule = active.finish(after_generation if progress or callback is not None else None)
    return CALLBACK if was_asked and rule == INTERRUPTED else rule


@overload
def start(recipe: Recipe, *, stop: Stop | None = None, cores: int | None = None) -> Search: ...
@overload
def start(recipe: AnyRecipe, *, stop: Stop | None = None, cores: int | None = None) -> Search: ...
def start(recipe: AnyRecipe, *, stop: Stop | None = None, cores: int | None = None) -> Search:
    """Begin a search whose scores you tell it. It is the same run as `run` with your function gives.

        search = gadesk.start(recipe)
        while not search.done:
            search.tell([f(x) for x in search.ask()])
        search.result

    `recipe` is a dict, or the path of a recipe or of a saved search. `stop` replaces its stop rules.
    `cores` limits the processor's cores on which a large population is bred.
    """
    with limited(cores):
        session, source = open_run(recipe, ask_and_tell, stop, allow_code=False)
    if is_laboratory(session.active.run.recipe.task):
        return LaboratorySearch(session, source)
    return Search(session, source, cores)


def experiment(
    recipe: Recipe | BuiltInRecipe | AnyRecipe,
    fitness: Function | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    cores: int | None = None,
    allow_code: bool = False,
) -> Comparison:
    """Repeat a recipe and compare settings, as its `experiment` table says.

    The arguments are those of `run`; a path may also be a ready experiment's name. The runs go to `workers`
    processes, or to the Dask scheduler at that address; without either, a function that is passed in stays in
    this process. After Ctrl-C or a crash, the same call goes on from the runs that had finished.
    """
    if isinstance(recipe, str | os.PathLike):
        if fitness is not None:
            raise InputError("a fitness function needs a recipe that is a dict", "fitness")
        session, source = open_experiment(Path(recipe)), Source(Path(recipe))
    else:
        settings, source = settings_of(recipe, fitness)
        with source.explaining():
            session = open_experiment(settings)
    if allow_code or source.path is None:
        allow(each.recipe for each in session.experiments[-1].variants)
    planned, conductor = session.experiments[-1], Conductor()
    with limited(cores), workers_to_suit(planned, workers, scheduler) as pool:
        conductor.recall(planned)
        session.experiments[-1] = conductor.conduct(planned, pool) or planned
    conductor.release()
    comparison = Comparison(session, source.path)
    _sources[comparison] = source
    return comparison
