"""How the calls of a slow fitness stand, for the window."""

from typing import NamedTuple

from gadesk.core.sheets import Cell, Sheet
from gadesk.core.text import counted, duration
from gadesk.engine.calls import header_of, rows_of, seconds_left, variables_of
from gadesk.evaluation.calls import FAILED, TIMED_OUT, CallLog
from gadesk.evaluation.evaluator import OutsideTask
from gadesk.workbench.frame import Frame

_SLOW_SECONDS, _LATEST, _MOST_VARIABLES = 0.02, 40, 12
_SLOW_SHARE = 0.1
_PATIENCE_SECONDS = 2.0
"""A call is taken to be slow after this, though starting a worker may be all that it waits for."""


class Standing(NamedTuple):
    summary: str
    warning: str
    sheet: Sheet
    """The calls under way, and then the latest, newest first. It is empty if they are quick."""


def with_brief_notes(sheet: Sheet) -> Sheet:
    """Only the first line of each."""
    rows = [[*row[:-1], str(row[-1]).partition("\n")[0]] if row[-1] else row for row in sheet.rows]
    return Sheet(sheet.header, rows)


class Watch:
    """It reads a log of calls while the worker adds to it."""

    def __init__(self) -> None:
        self._begin(CallLog())

    def _begin(self, log: CallLog) -> None:
        self._log, self._seen, self._count = log, 0, 0
        self._slow, self._noted = 0, 0
        self._failed, self._timed_out = 0, 0
        self._overlaps, self._looks = 0, 0

    def look(self, frame: Frame, now: float) -> Standing | None:
        """None if the fitness is quick and has had nothing to say."""
        edit = frame.run.edits[-1]
        task, log, journal = edit.recipe.task, edit.log.calls, edit.log.journal
        if not (isinstance(task, OutsideTask) and task.runs_code):
            return None
        if log is not self._log:
            self._begin(log)
        under_way, fresh = log.under_way, log.groups[self._seen :]
        self._seen += len(fresh)
        for calls in fresh:
            self._count += len(calls.genomes)
            self._slow += len(calls.genomes) * (calls.seconds > _SLOW_SECONDS)
            self._noted += bool(calls.note)
            self._failed += calls.status == FAILED
            self._timed_out += calls.status == TIMED_OUT
        if under_way:
            self._overlaps, self._looks = self._overlaps + len(under_way), self._looks + 1
        warning = "" if journal is None else journal.fault
        is_waiting = self._count == 0 and any(now - each.began > _PATIENCE_SECONDS for each in under_way)
        # Some calls of a quick function are slow: each worker's first, or those while the computer is busy.
        is_slow = is_waiting or self._slow > _SLOW_SHARE * self._count
        if not is_slow:
            summary = self._summary(frame, log, len(under_way)) if self._noted else ""
            return Standing(summary, warning, Sheet([], [])) if summary or warning else None

        rows: list[list[Cell]] = []
        for each in under_way:
            values, gaps = variables_of(task, each.genomes[0]).values(), [None] * len(task.result_names)
            rows.append([None, *values, *gaps, "under way", round(now - each.began), None])
        ended, number = list[list[Cell]](), self._count
        for calls in reversed(log.groups[max(0, self._seen - _LATEST) : self._seen]):
            last = calls._replace(genomes=calls.genomes[-_LATEST:], results=calls.results[-_LATEST:])
            if len(ended) < _LATEST:
                ended += reversed(rows_of(task, last, number - len(last.genomes) + 1))
            number -= len(calls.genomes)
        sheet = _narrowed(with_brief_notes(Sheet(header_of(task), rows + ended)), len(task.result_names) + 3)
        summary = self._summary(frame, log, len(under_way))
        return Standing(summary, warning, sheet)

    def _summary(self, frame: Frame, log: CallLog, under_way: int) -> str:
        stop = frame.recipe.stop
        counts = {"failed": self._failed, "timed out": self._timed_out, "under way": under_way}
        made = (
            counted(frame.calls, "call") if stop.calls is None else f"{frame.calls:,} of {stop.calls:,} calls"
        )
        sentences = [", ".join([made, *(f"{count:,} {what}" for what, count in counts.items() if count)])]
        if frame.generation is not None and frame.generation.best.violation < float("inf"):
            sentences.append(f"Best so far, {frame.best_text()}")
        if under_way or frame.running:
            at_once = self._overlaps / max(1, self._looks)
            left = seconds_left(
                log, stop, frame.calls, len(frame.run.history) - 1, frame.run.seconds, at_once
            )
            if left is not None:
                sentences.append(f"About {duration(left)} left")
            elif self._count:
                sentences.append("Set a limit on the calls to see the time left")
        return ".   ".join(sentences) + "."


def _narrowed(sheet: Sheet, last: int) -> Sheet:
    """Many variables would push the `last` columns out of sight."""
    first = min(1 + _MOST_VARIABLES, len(sheet.header) - last)
    return Sheet(
        [*sheet.header[:first], *sheet.header[-last:]], [[*row[:first], *row[-last:]] for row in sheet.rows]
    )
