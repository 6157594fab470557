"""What `gadesk run` tells of dear calls, and how it hands out a laboratory's trials."""

import argparse
import sys
import time
from collections.abc import Callable

from gadesk.commands.terminal import say
from gadesk.core.errors import InputError
from gadesk.core.sheets import Sheet
from gadesk.core.spec import Settings
from gadesk.core.text import counted, duration, number
from gadesk.engine.calls import seconds_left
from gadesk.engine.laboratory import batch_sheet, cells_from, is_laboratory, next_batch
from gadesk.engine.run import Run
from gadesk.evaluation.calls import FAILED, TIMED_OUT
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.evaluation.laboratory import MeasurementsWanted
from gadesk.storage.answers import TABLE_FORMATS
from gadesk.storage.writing import check_suffix

WAITING = "waiting"
"""What `stopped_by` is while a laboratory's batch has no measurements."""
_SHOWN_SECONDS = 0.5


def check_options(options: argparse.Namespace, run: Run) -> None:
    task = run.recipe.task
    if options.calls and not isinstance(task, OutsideTask):
        raise InputError("is only for your own function or program, or a laboratory", "--calls")
    for name in ("batch", "measured"):
        if getattr(options, name) and not is_laboratory(task):
            raise InputError("is only for a laboratory", f"--{name}")
    if options.measured and not options.save:
        raise InputError("needs --save, or the measurements would be lost again", "--measured")
    for path in filter(None, (options.calls, options.batch)):
        check_suffix(path, TABLE_FORMATS)


class Commentary:
    """Tells once of calls that were recalled, of the first failure, and of a journal that cannot be kept."""

    def __init__(self, run: Run, show: Callable[[str], None]) -> None:
        self._run, self._show = run, show
        self._told: set[str] = set()
        self._seen, self._shown_at = len(run.edits[-1].log.calls.groups), time.monotonic()
        self.generation_began = self._shown_at

    def _tell(self, subject: str, text: str) -> None:
        if subject not in self._told:
            self._told.add(subject)
            say(f"gadesk: {text}", sys.stderr)

    def __call__(self) -> None:
        log = self._run.edits[-1].log
        journal, groups = log.journal, log.calls.groups
        if journal is not None and (journal.waiting or journal.recalled):
            count = counted(len(journal.waiting) + journal.recalled, "finished call")
            self._tell("recalled", f"an interrupted attempt left {count}; --fresh would start without them")
        if journal is not None and journal.fault:
            self._tell("fault", journal.fault)
        for calls in groups[self._seen :]:
            if calls.status in (FAILED, TIMED_OUT):
                self._tell("failed", f"a call failed, and the run goes on. {calls.note}")
        self._seen = len(groups)
        if log.calls.under_way and time.monotonic() > self._shown_at + _SHOWN_SECONDS:
            self._shown_at = time.monotonic()
            self._show(self._standing())

    def _standing(self) -> str:
        run = self._run.as_it_stands(time.monotonic() - self.generation_began)
        log, outcome = run.edits[-1].log.calls, run.outcome()
        parts = [f"{counted(run.calls, 'call')}, {len(log.under_way)} under way"]
        if outcome is not None:
            parts.append(f"best {number(outcome.best.objective)}")
        made = len(run.history.rows) - 1
        left = seconds_left(log, run.recipe.stop, run.calls, made, run.seconds, len(log.under_way))
        return ", ".join(parts if left is None else [*parts, f"about {duration(left)} left"])


def failures(run: Run) -> str:
    """A line for the report, if any call failed."""
    statuses = [calls.status for calls in run.edits[-1].log.calls.groups]
    counts = {"failed": statuses.count(FAILED), "timed out": statuses.count(TIMED_OUT)}
    parts = [f"{count:,} {what}" for what, count in counts.items() if count]
    return f"\nOf the calls, {' and '.join(parts)}; --calls lists them all." if parts else ""


def go_on_measuring(run: Run, options: argparse.Namespace) -> tuple[str, Sheet | None]:
    """Takes any measurements. Returns why the run stands still, and the batch for which it waits."""
    wanted = next_batch(run)
    if options.measured:
        if not isinstance(wanted, MeasurementsWanted):
            cause = f"no trial is waiting, since {run.recipe.stop.explain(wanted)}"
            raise InputError(cause, "--measured")
        batch = wanted.batch
        batch.draft(cells_from(batch, options.measured))
        missing = batch.unmeasured()
        if missing:
            lacking = f"{counted(len(missing), 'trial')} of this batch, such as trial {missing[0]}"
            say(f'gadesk: it still waits for {lacking}. Write "skipped" to go on without one', sys.stderr)
        else:
            wanted = next_batch(run, wanted)
    if isinstance(wanted, MeasurementsWanted):
        return WAITING, batch_sheet(wanted.batch)
    return wanted, None


def batch_text(sheet: Sheet) -> str:
    rows = [["" if cell is None else str(cell) for cell in row] for row in (sheet.header, *sheet.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)).rstrip() for row in rows]
    return "\n".join(["The trials to make next:", *lines])


def batch_rows(sheet: Sheet) -> list[Settings]:
    return [dict(zip(sheet.header, row, strict=True)) for row in sheet.rows]
