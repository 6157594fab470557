"""From what a caller passes to a session."""

import os
import warnings
from collections.abc import Callable, Iterator, KeysView, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from gadesk.core.errors import InputError, excerpt
from gadesk.core.spec import Settings, plain_name, table
from gadesk.engine.catalogue import find_problem
from gadesk.engine.laboratory import is_laboratory
from gadesk.engine.resolve import ignored_settings, kind_table, resolve
from gadesk.engine.run import Run
from gadesk.evaluation.python.asking import ask_and_tell
from gadesk.evaluation.python.calling import Progress, UserFunction
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.methods.bayesian import Bayesian
from gadesk.methods.portfolio import Portfolio
from gadesk.methods.search import NumericSearch
from gadesk.problems.parts.model_tables import copied
from gadesk.problems.python import PythonFitness, PythonTask
from gadesk.scripting.tables import PassedTable, is_frame, is_table, passed_table
from gadesk.storage.outputs import check_outputs, keep_backup
from gadesk.storage.recognition import is_session, table_problem
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.storage.sources import allow, open_source, reading

Function = Callable[..., Any]
_LONGEST_RANGE = 100_000
_USUAL_CALL = 'gadesk.run({"problem": {"bounds": [(0, 1), (-5, 5)]}}, function)'


@dataclass
class Source:
    """Where a run came from, which decides what saving may replace."""

    path: Path | None = None
    table: PassedTable | None = None
    labels: Mapping[str, dict[str, Any]] = field(default_factory=dict)
    """Those of the table, which outlast it."""
    saved: set[Path] = field(default_factory=set)

    def save(self, session: Session, path: str | os.PathLike[str]) -> None:
        target = Path(path).absolute()
        # Otherwise the second save would push what first lay there out of the backup.
        own = target if target in self.saved else self.path
        check_outputs(session, own, target)
        keep_backup(own, target)
        save_session(session, target)
        self.saved.add(target)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        with self.table.named_in_errors() if self.table else nullcontext():
            yield


def _plain(value: Any) -> Any:
    """Settings without NumPy's or pandas' types."""
    if type(value) in (str, int, float):
        return value
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple | zip | KeysView) or (
        isinstance(value, range) and not value[_LONGEST_RANGE:]
    ):
        return list(map(_plain, value))
    if hasattr(value, "lb") and hasattr(value, "ub"):  # scipy's Bounds.
        return np.column_stack(np.broadcast_arrays(value.lb, value.ub)).tolist()
    is_array = hasattr(type(value), "__array__") and not callable(value)
    return np.asarray(value).tolist() if is_array else value


def settings_of(recipe: object, fitness: Function | None) -> tuple[Settings, Source]:
    """A recipe that is not a path, with any function and table in the form that the engine takes."""
    if not (isinstance(recipe, Mapping) or is_frame(recipe)):
        raise InputError(f"must be a dict or a path, not {excerpt(recipe)}; write {_USUAL_CALL}", "recipe")
    settings = {"problem": {"table": recipe}} if is_frame(recipe) else table(recipe, "recipe")
    for name in settings:
        if name in PythonFitness.parameters():
            raise InputError(f"belongs in the recipe's problem, as in {_USUAL_CALL}", name)
    source = Source()
    if isinstance(settings.get("problem"), Mapping):
        problem = settings["problem"] = table(settings["problem"], "problem")
        _take_model_tables(problem)
        source.table = _take_table(problem)
        source.labels = source.table.labels if source.table else {}
        if problem.get("variables") and is_frame(problem.get("start")):
            problem["start"] = _records(problem["start"])
    settings = _plain(settings)
    if source.table is not None and "kind" not in settings["problem"]:
        changes = {f"problem.{name}": value for name, value in settings["problem"].items()}
        with source.explaining():
            settings["problem"]["kind"] = table_problem(Path(source.table), changes)
    return _with_function(settings, fitness), source


def _records(frame: Any) -> Any:
    """A dict for each row of a frame, or one for a series."""
    if hasattr(frame, "to_dicts"):
        return frame.to_dicts()
    return frame.to_dict("records") if len(frame.shape) == 2 else frame.to_dict()


def _take_model_tables(problem: Settings) -> None:
    """A typed model keeps the cells of its tables, so no file has to outlast this."""
    if problem.get("kind") == "formula" and is_table(problem.get("table")):
        problem["tables"] = {"table": problem.pop("table"), **problem.get("tables", {})}
    if isinstance(problem.get("tables"), Mapping):
        problem["tables"] = {name: _as_cells(each) for name, each in problem["tables"].items()}


def _as_cells(given: Any) -> Any:
    if not is_table(given) or (isinstance(given, Mapping) and given.keys() & {"file", "text"}):
        return given
    path = passed_table(given)
    # A list of rows may begin with the names, as it does in a recipe's file.
    header = "yes" if path.has_header else "auto" if isinstance(given, list | tuple) else "no"
    with path.named_in_errors():
        return copied(Path(path), {"separator": "comma", "decimal": "point", "header": header}) | {
            "source": ""
        }


def _take_table(problem: Settings) -> PassedTable | None:
    if "table" in problem:
        if problem.get("file") is not None:
            raise InputError("cannot be used together with a file", "problem.table")
        given = problem["file"] = problem.pop("table")
        if not (is_table(given) or isinstance(given, str | os.PathLike)):
            raise InputError("must be a data frame, an array or a path", "problem.table")
    if is_table(problem.get("file")):
        path = problem["file"] = passed_table(problem["file"])
        if "kind" not in problem or "separator" in find_problem(problem["kind"]).parameters():
            problem.update(separator="comma", decimal="point")
            problem.setdefault("header", "yes" if path.has_header else "no")
    return problem["file"] if isinstance(problem.get("file"), PassedTable) else None


def _with_function(settings: Settings, fitness: Function | None) -> Settings:
    kind = kind_table(settings.get("problem", {}), "problem").get("kind") if fitness is ask_and_tell else None
    if plain_name(kind) == "laboratory":  # It asks for its scores by itself.
        return settings
    if fitness is not None:
        settings["problem"] = {**table(settings.get("problem", {}), "problem"), "fitness": fitness}
    problem = settings.get("problem")
    if isinstance(problem, Mapping) and any(map(callable, problem.values())):
        settings["problem"] = {"kind": "python", **problem}
        if fitness is not None and str(settings["problem"]["kind"]).strip().lower() != "python":
            cause = "has a fitness of its own; leave out the kind to score the solutions yourself"
            raise InputError(cause, "problem.kind")
    return settings


def open_run(
    recipe: object, fitness: Function | None, stop: Mapping[str, Any] | None, *, allow_code: bool
) -> tuple[Session, Source]:
    """A session whose active run is ready to go on."""
    if fitness is not None and not callable(fitness):
        raise InputError(f"must be a function, not {excerpt(fitness)}; write {_USUAL_CALL}", "fitness")
    rules = {} if stop is None else _plain(table(stop, "stop"))
    if isinstance(recipe, str | os.PathLike):
        source = Source(Path(recipe).absolute())
        session = _open_file(Path(recipe), fitness, {f"stop.{name}": each for name, each in rules.items()})
    else:
        settings, source = settings_of(recipe, fitness)
        with source.explaining():
            session = Session.of(Run.of(resolve(settings | ({"stop": rules} if rules else {}))))
        allow_code = True  # The caller has named any file in code.
        for doubt in _doubts(session.active.run):
            warnings.warn(doubt, stacklevel=3)
    if allow_code:
        allow([session.active.run.recipe])
    return session, source


def _doubts(run: Run) -> Iterator[str]:
    yield from filter(None, [ignored_settings(run.recipe)])
    starts, size = run.recipe.task.starting_genomes(), run.recipe.algorithm.population
    takes_all = isinstance(run.recipe.algorithm.method, NumericSearch | Portfolio | Bayesian)
    if starts is not None and len(starts) > size and not takes_all:
        yield f"Only the first {size:,} of {len(starts):,} starting solutions fit into algorithm.population."


def _open_file(path: Path, fitness: Function | None, changes: Settings) -> Session:
    if fitness is not None and not is_session(path):
        with reading(path, {}) as (settings, _):
            rules = {name.removeprefix("stop."): value for name, value in changes.items()}
            settings = _with_function(settings | ({"stop": rules} if rules else {}), fitness)
            return Session.of(Run.of(resolve(settings)))
    session = open_source(path, changes)
    if fitness is not None and not (
        fitness is ask_and_tell and is_laboratory(session.active.run.recipe.task)
    ):
        _pass_again(session.active.run, fitness, path)
    return session


def _pass_again(run: Run, fitness: Function, path: Path) -> None:
    """A session holds the scores of a function that was passed in, but not the function."""
    edit = run.edits[-1]
    task = edit.recipe.task
    if not (isinstance(task, PythonTask) and task.problem.was_passed_in):
        raise InputError("has a fitness of its own, so it cannot go on with yours", str(path))
    passed = task.problem.model_copy(update={"passed": fitness}).load(task.data, task.folder)
    run.edits[-1] = edit._replace(recipe=edit.recipe.with_task(passed))
    if fitness is not ask_and_tell and _has_changed(run, task, fitness):
        message = "This function gives the saved best another score, so the population is scored again."
        warnings.warn(message, stacklevel=5)
        run.forget_scores()


def _has_changed(run: Run, task: PythonTask, fitness: Function) -> bool:
    """It takes one call, unless the scores are noisy or no call is left."""
    generation = run.outcome()
    if generation is None or task.noisy or generation.best.samples > 1:
        return False
    if run.calls >= (run.recipe.stop.calls or np.inf):
        return False
    progress = Progress()
    function = UserFunction(fitness, task.signature, watched=False)
    function.call(task.individuals(generation.best.genome[None]), None, progress)
    run.calls += 1
    before, now = generation.best.scores[:, OBJECTIVE:], progress.rows(task.signature.width)
    return bool(np.isfinite(before).all()) and not np.allclose(before, now, rtol=1e-9, atol=0)
