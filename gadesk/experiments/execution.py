"""Getting an experiment's runs done, and guessing how long that will take."""

import math
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import NamedTuple

import numpy as np

from gadesk.core.cores import limited
from gadesk.core.errors import InputError
from gadesk.core.interruption import Interrupted
from gadesk.core.text import counted, duration
from gadesk.engine.run import Run
from gadesk.evaluation.evaluator import LimitReached
from gadesk.evaluation.own.code import OwnCode
from gadesk.evaluation.task import Task
from gadesk.experiments.batches import Batch, Outcomes, changed_meanwhile
from gadesk.experiments.experiment import Experiment, planned_generations
from gadesk.experiments.journal import Journal
from gadesk.experiments.workers import Workers

_BATCH_SECONDS, _MOST_LOSSES = 0.1, 3
_PILOTS, _PILOT_SECONDS, _START_SECONDS = 10, 0.02, 1.5


def execute(
    experiment: Experiment,
    workers: Workers,
    cancelled: Callable[[], bool],
    journal: Journal | None = None,
    until: float = math.inf,
) -> None:
    """Do the runs that are not done. `cancelled` is asked often; after `until`, no more are begun."""
    for variant in () if experiment.complete else experiment.variants:
        if variant.recipe.read_only:
            raise InputError(variant.recipe.read_only)
        for code in variant.recipe.own_code:
            code.require_consent()
    pending: dict[Future[Outcomes], list[int]] = {}
    waiting, size, losses = deque(np.flatnonzero(~experiment.done).tolist()), 1, 0
    try:
        while (pending or (waiting and time.monotonic() < until)) and not cancelled():
            try:
                while waiting and len(pending) < 2 * workers.count and time.monotonic() < until:
                    count = min(size, 1 + len(waiting) // (4 * workers.count), len(waiting))
                    runs = [waiting.popleft() for _ in range(count)]
                    pending[workers.submit(*_batch(experiment, runs))] = runs
                for future in wait(pending, 0.03, FIRST_COMPLETED).done:
                    figures, curves, seconds, files = future.result()
                    changed = experiment.inputs.note([files])
                    if changed:
                        raise changed_meanwhile(changed)
                    runs = pending.pop(future)
                    waiting.extendleft(reversed(runs[len(figures) :]))
                    finished = np.array(runs[: len(figures)], np.int64)
                    experiment.record(finished, figures, curves)
                    if journal:
                        journal.write(finished)
                    size, losses = min(4 * size, 1 + int(_BATCH_SECONDS * len(figures) / seconds)), 0
            except workers.losses:
                workers.close()
                losses += 1
                if losses == _MOST_LOSSES:
                    cause = (
                        "the workers died three times in a row; a run crashes them or needs too much memory"
                    )
                    raise InputError(cause, "experiment") from None
                waiting, size, pending = deque(np.flatnonzero(~experiment.done).tolist()), 1, {}
    finally:
        if pending:
            workers.close()
        if journal:
            journal.close()


def _batch(experiment: Experiment, runs: list[int]) -> tuple[Batch, list[Task]]:
    problems: dict[int, tuple[int, Task]] = {}
    codes: dict[str, OwnCode] = {}
    recipes, count = {}, len(experiment.variants)
    for variant in {run % count for run in runs}:
        recipe = experiment.variants[variant].recipe
        codes |= {code.version: code for code in recipe.own_code}
        place, _ = problems.setdefault(id(recipe.task), (len(problems), recipe.task))
        recipes[variant] = (
            place,
            {"seed": 0, "algorithm": recipe.algorithm.dump(), "stop": recipe.stop.dump()},
        )
    seeds = [(run % count, experiment.seed_of(run)) for run in runs]
    batch = Batch(recipes, seeds, experiment.curves.shape[1], experiment.columns, codes)
    return batch, [task for _, task in problems.values()]


class Estimate(NamedTuple):
    runs: int
    seconds: float | None
    """None if only the runs themselves can tell."""
    at_most: bool = False

    def __str__(self) -> str:
        if self.seconds is None:
            return f"{counted(self.runs, 'run')}; the time shows once the first have finished"
        return f"{counted(self.runs, 'run')}, {'at most ' * self.at_most}about {duration(self.seconds)}"


@limited(1)  # As in a worker.
def estimate(experiment: Experiment, cores: int) -> Estimate:
    """From the first moments of a few of the variants. A user's own code is not run for this."""
    runs, variants = len(experiment.done) - experiment.finished, experiment.variants
    times, at_most, deadline = list[float](), False, time.monotonic() + 20
    for place in np.unique(np.linspace(0, len(variants) - 1, _PILOTS).astype(int)).tolist():
        recipe = variants[place].recipe
        if recipe.problem.scored_outside or recipe.own_code or recipe.read_only:
            return Estimate(runs, None)
        run, stop = Run.of(recipe), recipe.stop
        may_end_early = (stop.target, stop.stall, stop.convergence) != (None, None, None)
        patience = _PILOT_SECONDS * (1 + may_end_early * _PILOTS / min(len(variants), _PILOTS))
        try:
            run.advance()
            moments = [run.seconds]
            while not run.stopped_by() and (len(moments) < 3 or run.seconds < moments[1] + patience):
                run.advance()
                moments.append(run.seconds)
        except (Interrupted, LimitReached):
            return Estimate(runs, None)
        if run.stopped_by():
            times.append(run.seconds)
        else:
            pace = (moments[-1] - moments[1]) / (len(moments) - 2)
            times.append(min(moments[0] + pace * planned_generations(recipe), stop.seconds or math.inf))
            at_most |= may_end_early
        if run.seconds > 0.5 or time.monotonic() > deadline:
            break
    seconds = _START_SECONDS + sum(times) / len(times) * math.ceil(runs / cores)
    return Estimate(runs, seconds if seconds < math.inf else None, at_most)
