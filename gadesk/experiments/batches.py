"""What a worker does: some runs, each boiled down to its figures and a sample of its history."""

import pickle
import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cloudpickle
import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.cores import limited
from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.engine import series
from gadesk.engine.history import COLUMN
from gadesk.engine.own_code import with_codes
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import build_problem, restore
from gadesk.engine.result import last_generation
from gadesk.engine.run import Run
from gadesk.evaluation.evaluator import evaluator_for, new_log
from gadesk.evaluation.inputs import FileUse, InputFiles
from gadesk.evaluation.own.code import OwnCode
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION
from gadesk.evaluation.task import Task
from gadesk.experiments.experiment import goal_of
from gadesk.methods.coevolution import ANSWER_VIOLATION
from gadesk.problems.answers import described, violation_of
from gadesk.problems.program import ProgramTask
from gadesk.problems.python import PythonTask

Parcel = bytes | Path | Task
"""A packed task, the file that holds one, or for this process the task itself."""

_LONGEST_SECONDS = 0.5
_OBJECTIVES = [COLUMN[name] for name in ("best", "mean", "worst")]


class Batch(NamedTuple):
    recipes: Mapping[int, tuple[int, Settings]]
    """By variant: the place of its problem among the parcels, and its other settings."""
    runs: Sequence[tuple[int, int]]
    """A variant and a seed each."""
    rows: int
    columns: Sequence[str]
    code: Mapping[str, OwnCode]
    """The user's own operators and measures, by their versions."""


class Outcomes(NamedTuple):
    """Of the first runs of a batch. One that turns out to be slow hands the rest back."""

    figures: Floats
    curves: Floats
    seconds: float
    files: FileUse
    """What a Python fitness did with files."""


def pack(task: Task) -> bytes:
    """A task with its data and code, for gadesk's own workers. It is never stored."""
    code = task.code_for_workers() if isinstance(task, PythonTask) else None
    if isinstance(task, ProgramTask) and task.problem.command:
        task.setup()  # It asks for consent here, since a worker cannot.
    # A worker that outlives an experiment must not take the next one's for the code that it has loaded.
    return bytes(cloudpickle.dumps((task.problem.dump(), dict(task.data), code, secrets.token_hex())))


def _unpack(parcel: bytes | Path) -> Task:
    settings, data, code, _ = pickle.loads(parcel.read_bytes() if isinstance(parcel, Path) else parcel)
    task = build_problem(settings).load(data)
    if isinstance(task, ProgramTask):
        task.allow()
    return task.calling(code) if isinstance(task, PythonTask) else task


_unpacked = lru_cache(16)(_unpack)


def task_of(parcel: Parcel) -> Task:
    return parcel if isinstance(parcel, Task) else _unpacked(parcel)


def carry_out(batch: Batch, *parcels: Parcel) -> Outcomes:
    began, figures, curves = time.perf_counter(), [], []
    recipes: dict[int, Recipe] = {}
    inputs = InputFiles()
    for variant, seed in batch.runs:
        place, settings = batch.recipes[variant]
        if variant not in recipes:
            settings = settings | {"algorithm": with_codes(settings["algorithm"], batch.code)}
            recipes[variant] = restore(settings, task_of(parcels[place]), ())
        run = Run.of(recipes[variant].with_seed(seed))
        is_in_worker = not isinstance(parcels[place], Task)
        with limited(1 if is_in_worker else None):  # The other workers have the other cores.
            own, curve = outcome(run, batch.rows, batch.columns)
        figures.append(own)
        curves.append(curve)
        changed = inputs.note([edit.log.inputs.use for edit in run.edits])
        if changed:
            raise changed_meanwhile(changed)
        if time.perf_counter() > began + _LONGEST_SECONDS:
            break
    return Outcomes(np.array(figures), np.array(curves), time.perf_counter() - began, inputs.use)


def changed_meanwhile(name: str) -> InputError:
    cause = "has changed since the experiment began, so old and new runs cannot be compared; start it again"
    return InputError(cause, name)


def values_of(genomes: Genomes, parcel: Parcel) -> Floats:
    """What a task's fitness gives in the process that calls this."""
    task = task_of(parcel)
    with closing(evaluator_for(task, new_log(task))) as evaluate:
        return evaluate(genomes, 0)[:, OBJECTIVE:]


def outcome(run: Run, rows: int, columns: Sequence[str] = ()) -> tuple[list[float], Floats]:
    run.checkpoints.spacing = np.inf
    rule = run.finish()
    recipe, last, history = run.recipe, last_generation(run, rule), run.rows
    best = last.best
    violation = violation_of(recipe.task, best.genome, best.scores[0])
    measures = run.history.measures
    feasible_yet = np.minimum.accumulate(measures.get(ANSWER_VIOLATION, history[:, COLUMN["violation"]])) == 0
    places = _sampled(len(history), rows)
    extra = [series.values_of(name, history, measures)[places] for name in columns[len(COLUMN) :]]
    curve = np.column_stack([history[places], *extra])
    curve[~feasible_yet[places], COLUMN["best_ever"]] = np.nan
    curve[(curve[:, COLUMN["violation"]] > 0).nonzero()[0][:, None], _OBJECTIVES] = np.nan
    figures = [
        best.objective if violation == 0 else np.nan,
        violation,
        curve[-1, COLUMN["mean"]],
        last.number,
        last.evaluations,
        round(run.seconds, 5),
        _evaluations_to_goal(run, feasible_yet) if violation == 0 else np.nan,
        rule == "convergence" and history[-1, COLUMN["best"]] == best.objective,
        rule == "seconds",
        described(recipe.task).held_out(best.genome) if violation == 0 else np.nan,
        run.calls,
    ]
    return figures, curve


@lru_cache(64)
def _sampled(count: int, rows: int) -> Array:
    """All rows if there is room. Otherwise they lie closer at the start, where most happens."""
    steps = np.arange(rows)
    return np.minimum(  # type: ignore[no-any-return]
        steps + np.round(max(0, count - rows) * (steps / (rows - 1)) ** 2).astype(int), count - 1
    )


def _evaluations_to_goal(run: Run, feasible_yet: Array) -> float:
    goal = goal_of(run.recipe)
    if goal is None:
        return np.nan
    history, sign = run.rows, 1 if run.recipe.task.maximises else -1
    reached = feasible_yet & (sign * history[:, COLUMN["best_ever"]] >= sign * goal)
    if not reached[-1]:  # The answer may still come from a generation that was cut short.
        last = run.outcome()
        return (
            last.evaluations + len(last.genomes)
            if last and sign * last.best.objective >= sign * goal
            else np.nan
        )
    number = int(reached.argmax())
    evaluations = float(history[number, COLUMN["evaluations"]])
    algorithm = run.recipe.algorithm
    if (
        not algorithm.method.sequential
        or algorithm.islands > 1
        or run.recipe.task.noisy
        or run.current is None
    ):
        return evaluations
    scores = run.at(number).scores
    hits = (scores[:, VIOLATION] == 0) & (sign * scores[:, OBJECTIVE] >= sign * goal)
    return evaluations - len(scores) + int(hits.argmax()) + 1
