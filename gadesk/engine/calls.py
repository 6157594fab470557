"""A run's calls of an outside fitness: their table, the time left, and their journals."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from gadesk.core.arrays import Genomes
from gadesk.core.errors import InputError
from gadesk.core.sheets import Cell, Sheet
from gadesk.engine.past import Edit
from gadesk.engine.run import Run
from gadesk.engine.stopping import FAILED, INTERRUPTED, Stop
from gadesk.evaluation.calls import DONE, STATUSES, STOPPED, CallLog, Calls
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.task import Task
from gadesk.problems.answers import described

_MOST_COLUMNS, _RECENT = 1000, 40


def variables_of(task: Task, genome: Genomes) -> dict[str, Cell]:
    """A cell for each variable, by its name."""
    solution, cells = described(task).solution(genome), dict[str, Cell]()
    if isinstance(solution, list) and len(solution) <= _MOST_COLUMNS and task.encoding.linear:
        return {f"x[{place}]": _cell(value) for place, value in enumerate(solution)}
    for name, value in (solution if isinstance(solution, dict) else {"Solution": _cell(solution)}).items():
        if isinstance(value, list):
            cells |= {f"{name}[{place}]": _cell(each) for place, each in enumerate(value, 1)}
        else:
            cells[name] = _cell(value)
    return cells


def _cell(value: Any) -> Cell:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return int(value) if isinstance(value, bool) else value if isinstance(value, int | float) else str(value)


def header_of(task: OutsideTask) -> list[str]:
    names = list(variables_of(task, task.encoding.random(1, 0)[0]))
    own = ["Call" if task.runs_code else "Trial", *task.result_names, "Status", "Seconds", "Note"]
    own = [f"{name} (of the call)" if name in names else name for name in own]
    return [own[0], *names, *own[1:]]


def rows_of(task: Task, calls: Calls, first: int) -> list[list[Cell]]:
    """`first` is the number of the first of them."""
    rows: list[list[Cell]] = []
    seconds = None if math.isnan(calls.seconds) else float(f"{calls.seconds:.4g}")
    for number, (genome, results) in enumerate(
        zip(calls.genomes, calls.results.tolist(), strict=True), first
    ):
        is_invalid = calls.status == DONE and not all(map(math.isfinite, results))
        cells = [value if math.isfinite(value) else None for value in results]
        status = "invalid" if is_invalid else STATUSES[calls.status]
        rows.append(
            [number, *variables_of(task, genome).values(), *cells, status, seconds, calls.note or None]
        )
    return rows


def calls_sheet(edits: Sequence[Edit]) -> Sheet:
    """Every call of a run, in the order in which they ended."""
    task = edits[-1].recipe.task
    if not isinstance(task, OutsideTask):
        raise InputError("calls are listed only for your own function or program, or a laboratory", "problem")
    header, rows = header_of(task), list[list[Cell]]()
    by_log = {id(edit.log): edit for edit in edits}
    for edit in by_log.values():
        own_task, first = edit.recipe.task, len(rows)
        assert isinstance(own_task, OutsideTask)
        for calls in edit.log.calls.groups.copy():
            rows += rows_of(own_task, calls, len(rows) + 1)
        if edit.log is not edits[-1].log:
            own_header = header_of(own_task)
            for row in rows[first:]:
                cells = dict(zip(own_header, row, strict=True))
                row[:] = [cells.get(name) for name in header]
                row[-1] = f"From before the fitness changed. {row[-1] or ''}".strip()
    omitted = sum(edit.log.calls.omitted for edit in by_log.values())
    if omitted:
        remark = f"{omitted:,} more calls took under a millisecond each, and were not kept."
        rows.append([*[None] * (len(header) - 1), remark])
    return Sheet(header, rows)


def seconds_left(
    log: CallLog, stop: Stop, calls: int, generation: int, seconds: float, at_once: float
) -> float | None:
    """Until a limit on effort is reached, if there is one. `at_once` is how many calls overlap on average."""
    recent = [each.seconds for each in log.groups[-_RECENT:] if each.status != STOPPED and each.seconds > 0]
    limits = [] if stop.seconds is None else [stop.seconds - seconds]
    wanted = [limit - calls for limit in (stop.calls, stop.evaluations) if limit is not None]
    if stop.generations is not None and generation >= 0:
        wanted.append(round(calls * (stop.generations - generation) / (generation + 1)))
    if recent and wanted:
        usual = float(np.mean(recent))
        spent = sum(min(time.monotonic() - each.began, usual) for each in log.under_way)
        limits.append((min(wanted) * usual - spent) / max(1, at_once))
    return max(0.0, min(limits)) if limits else None


def close_journals(run: Run, *, discard: bool) -> None:
    """Discard them once the result is in the user's hands. Otherwise a later attempt can use them."""
    for log in (edit.log for edit in run.edits):
        if log.journal is not None:
            (log.journal.discard if discard else log.journal.close)()
            log.journal = None


@contextmanager
def journalling(run: Run) -> Iterator[Callable[[str], None]]:
    """Within this, slow calls are kept on disk. They stay there for a later attempt, unless the function that
    this gives is told of a rule by which the run has come to its end."""

    def ended(rule: str) -> None:
        if rule not in (INTERRUPTED, FAILED):
            close_journals(run, discard=True)

    run.keeps_journal = True
    try:
        yield ended
    finally:
        run.keeps_journal = False
        close_journals(run, discard=False)
