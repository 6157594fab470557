"""What a worker does: some runs, each boiled down to its figures and a sample of its history."""

import pickle
import sys
import time
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cloudpickle
import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.spec import Settings
from gadesk.engine.history import COLUMN
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import build_problem, restore
from gadesk.engine.run import Run
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION
from gadesk.evaluation.task import Task
from gadesk.experiments.experiment import goal_of
from gadesk.problems.answers import described, violation_of
from gadesk.problems.parts.judged import Judged
from gadesk.problems.python import PythonTask

_LONGEST_SECONDS = 0.5
_OBJECTIVES = [COLUMN[name] for name in ("best", "mean", "worst")]


class Batch(NamedTuple):
    recipes: Mapping[int, tuple[int, Settings]]
    """By variant: the place of its problem among the parcels, and its other settings."""
    runs: Sequence[tuple[int, int]]
    """A variant and a seed each."""
    rows: int


class Outcomes(NamedTuple):
    """Of the first runs of a batch. One that turns out to be slow hands the rest back."""

    figures: Floats
    curves: Floats
    seconds: float


def pack(task: Task) -> bytes:
    """A problem with its data and code, for gadesk's own workers. It is never stored."""
    code = task.code if isinstance(task, PythonTask) else None
    return bytes(cloudpickle.dumps((task.problem.dump(), dict(task.data), code)))


def _unpack(parcel: bytes | Path) -> Task:
    settings, data, code = pickle.loads(parcel.read_bytes() if isinstance(parcel, Path) else parcel)
    task = build_problem(settings).load(data)
    if isinstance(task, PythonTask):
        sys.stdout = sys.stderr  # What the user prints must not get among the results.
        task.call_here(code)
    return task


_unpacked = lru_cache(16)(_unpack)


def carry_out(batch: Batch, *parcels: bytes | Path) -> Outcomes:
    began, figures, curves = time.perf_counter(), [], []
    recipes: dict[int, Recipe] = {}
    for variant, seed in batch.runs:
        place, settings = batch.recipes[variant]
        if variant not in recipes:
            recipes[variant] = restore(settings, _unpacked(parcels[place]))
        changes: Settings = {"seed": seed}
        if isinstance(recipes[variant].task, Judged):  # Its log of scores would grow from run to run.
            changes["task"] = _unpack(parcels[place])
        own, curve = outcome(recipes[variant].model_copy(update=changes), batch.rows)
        figures.append(own)
        curves.append(curve)
        if time.perf_counter() > began + _LONGEST_SECONDS:
            break
    return Outcomes(np.array(figures), np.array(curves), time.perf_counter() - began)


def outcome(recipe: Recipe, rows: int) -> tuple[list[float], Floats]:
    run = Run.of(recipe)
    run.checkpoints.spacing = np.inf
    rule = run.finish()
    assert run.current is not None
    history, best = run.history.rows, run.current.best
    violation = violation_of(recipe.task, best.genome, best.scores[0])
    feasible_yet = np.minimum.accumulate(history[:, COLUMN["violation"]]) == 0
    places = _sampled(len(history), rows)
    curve = history[places]
    curve[~feasible_yet[places], COLUMN["best_ever"]] = np.nan
    curve[(curve[:, COLUMN["violation"]] > 0).nonzero()[0][:, None], _OBJECTIVES] = np.nan
    figures = [
        best.objective if violation == 0 else np.nan,
        violation,
        curve[-1, COLUMN["mean"]],
        run.current.number,
        run.current.evaluations,
        round(run.seconds, 5),
        _evaluations_to_goal(run, feasible_yet) if violation == 0 else np.nan,
        rule == "convergence" and history[-1, COLUMN["best"]] == best.objective,
        rule == "seconds",
        described(recipe.task).held_out(best.genome) if violation == 0 else np.nan,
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
    if (goal := goal_of(run.recipe)) is None:
        return np.nan
    history, sign = run.history.rows, 1 if run.recipe.task.maximises else -1
    reached = feasible_yet & (sign * history[:, COLUMN["best_ever"]] >= sign * goal)
    if not reached[-1]:
        return np.nan
    number = int(reached.argmax())
    evaluations = float(history[number, COLUMN["evaluations"]])
    if run.recipe.algorithm.method.breeds or run.recipe.task.noisy:
        return evaluations
    scores = run.at(number).scores  # A baseline tries its candidates one after another.
    hits = (scores[:, VIOLATION] == 0) & (sign * scores[:, OBJECTIVE] >= sign * goal)
    return evaluations - len(scores) + int(hits.argmax()) + 1
