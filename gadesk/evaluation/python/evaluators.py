"""The evaluators of a Python fitness: in the caller's process, and in workers."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gadesk.core import interruption
from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.jit import clock
from gadesk.core.text import number
from gadesk.evaluation.calls import DONE, STOPPED, Calls, UnderWay
from gadesk.evaluation.evaluator import FitnessChanged, LimitReached, LoggedEvaluator, Record
from gadesk.evaluation.inputs import FileUse
from gadesk.evaluation.python.calling import SLICE_SECONDS, Progress, UserFunction
from gadesk.evaluation.python.pool import Pool
from gadesk.evaluation.python.returns import Signature
from gadesk.evaluation.python.script import Script
from gadesk.evaluation.python.sending import STAY_HERE, PackedFunction
from gadesk.evaluation.python.watchdog import TimeUp, Watchdog
from gadesk.evaluation.python.watching import FileWatcher
from gadesk.evaluation.score_log import ScoreLog
from gadesk.evaluation.task import Task

Individuals = Callable[[Genomes], Sequence[Any]]
"""Turns genomes into what the user's function takes."""


@dataclass(slots=True)
class _Request:
    """What an evaluator has been asked for."""

    genomes: Genomes
    seeds: Array | None
    record: Record
    uses: list[FileUse]
    """What its calls have done with files, where they did anything."""


class _PythonEvaluator(LoggedEvaluator):
    def __init__(self, task: Task, log: ScoreLog, individuals: Individuals, signature: Signature) -> None:
        super().__init__(task, log)
        self._individuals, self._signature = individuals, signature

    @abstractmethod
    def _call(self, request: _Request, seconds: float) -> None: ...

    def obtain(self, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        seconds = self.deadline - clock()
        if seconds <= 0:
            raise LimitReached
        request, changed = _Request(genomes, seeds, record, []), None
        try:
            self._call(request, seconds)
        except TimeUp:
            raise LimitReached from None
        finally:
            if request.uses:
                changed = self.log.inputs.note(request.uses)
                self.log.outdated |= changed is not None
        if changed:
            raise FitnessChanged(changed)

    def _take(self, request: _Request, start: int, progress: Progress) -> None:
        """Counts and records the calls from one place of the request on."""
        self.calls += progress.calls
        rows, files = progress.rows(self._signature.width), progress.files
        if files.read or files.written:
            request.uses.append(files)
            if self.log.journal is not None:
                self.log.journal.note(files)
        each, end = progress.seconds / (progress.calls or 1), start
        if len(rows):
            end += len(rows)
            done = slice(start, end)
            request.record(done, rows)
            seeds = None if request.seeds is None else request.seeds[done]
            self.keep(Calls(request.genomes[done], rows, each, DONE), seeds)
        if start + progress.calls > end:  # These gave no score, and will be made again.
            lost = request.genomes[end : start + progress.calls]
            nothing = np.full((len(lost), self._signature.width), np.nan)
            self.log.calls.add(Calls(lost, nothing, each, STOPPED))


class InProcessEvaluator(_PythonEvaluator):
    def __init__(self, task: Task, log: ScoreLog, individuals: Individuals, function: UserFunction) -> None:
        super().__init__(task, log, individuals, function.signature)
        self._function = function
        self._watchdog: Watchdog | None = None
        self._slow_slices = 0
        self._watcher: FileWatcher | None = None

    def _call(self, request: _Request, seconds: float) -> None:
        individuals, seeds, start = self._individuals(request.genomes), request.seeds, 0
        while True:
            progress = Progress()
            try:
                self._call_some(individuals, seeds, seconds, progress)
            finally:
                self._take(request, start, progress)
            if progress.seconds > SLICE_SECONDS:
                self._slow_slices += progress.seconds > SLICE_SECONDS * progress.calls / 10
                interruption.attend()
            if progress.calls >= len(individuals):
                return
            interruption.check()
            start, seconds = start + progress.calls, self.deadline - clock()
            if seconds <= 0:
                raise TimeUp
            individuals = individuals[progress.calls :]
            seeds = None if seeds is None else seeds[progress.calls :]

    def _call_some(
        self, individuals: Sequence[Any], seeds: Array | None, seconds: float, progress: Progress
    ) -> None:
        journal = self.log.journal
        if journal is None or self._slow_slices < 2:  # Watching would hold up a quick function.
            self._call_within(individuals, seeds, seconds, progress)
            return
        self._watcher = self._watcher or FileWatcher()
        try:
            with self._watcher.watching():
                self._call_within(individuals, seeds, seconds, progress)
        finally:
            journal.note(self._watcher.use)

    def _call_within(
        self, individuals: Sequence[Any], seeds: Array | None, seconds: float, progress: Progress
    ) -> None:
        if seconds == math.inf:
            self._function.call(individuals, seeds, progress)
            return
        self._watchdog = self._watchdog or Watchdog()
        with self._watchdog.limiting(seconds):
            self._function.call(individuals, seeds, progress)

    def close(self) -> None:
        if self._watchdog is not None:
            self._watchdog.close()
            self._watchdog = None


class PoolEvaluator(_PythonEvaluator):
    """`code` gives what the workers are to run, or raises if it may not be run."""

    def __init__(
        self,
        task: Task,
        log: ScoreLog,
        individuals: Individuals,
        signature: Signature,
        code: Callable[[], Script | PackedFunction],
        workers: int | None,
    ) -> None:
        super().__init__(task, log, individuals, signature)
        self._code, self._workers = code, workers
        self._pool: Pool | None = None

    def _call(self, request: _Request, seconds: float) -> None:
        calls, under_way = self.log.calls, dict[int, UnderWay]()

        def begin(rows: slice) -> None:
            under_way[rows.start] = UnderWay.now(request.genomes[rows])
            calls.under_way = tuple(under_way.values())

        def take(start: int, progress: Progress) -> None:
            if under_way.pop(start, None):
                calls.under_way = tuple(under_way.values())
            self._take(request, start, progress)

        individuals = self._individuals(request.genomes)
        self._pool = self._pool or Pool(self._code(), self._signature, self._workers)
        try:
            self._pool.call(individuals, request.seeds, seconds, take, begin)
        except BaseException:
            self._pool = None
            raise
        finally:
            calls.under_way = ()

    def close(self) -> None:
        if self._pool is not None:
            self._pool.close()
            self._pool = None


class SentFunctionEvaluator(LoggedEvaluator):
    """A caller's function in workers. It first scores one genome here and there, to see that both agree."""

    def __init__(self, here: InProcessEvaluator, there: PoolEvaluator) -> None:
        super().__init__(here.task, here.log)
        self._here, self._there, self._checked = here, there, False

    def obtain(self, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        spare_calls = self.most_calls - self.calls - len(genomes)
        if self._checked or self.task.noisy:
            self._through(self._there, genomes, seeds, record)
        elif spare_calls < 2:  # The check must not take a call from the search.
            self._through(self._here, genomes, seeds, record)
        else:
            expected = self._one(self._here, genomes[:1])
            record(slice(0, 1), expected)
            check_same(
                expected, self._one(self._there, genomes[:1]), lambda: self._one(self._here, genomes[:1])
            )
            self._checked = True
            if len(genomes) > 1:
                rest = None if seeds is None else seeds[1:]
                self.obtain(
                    genomes[1:],
                    rest,
                    lambda rows, values: record(slice(rows.start + 1, rows.stop + 1), values),
                )

    def _through(self, other: LoggedEvaluator, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        other.calls, other.deadline = self.calls, self.deadline

        def count_and_record(rows: slice, values: Floats) -> None:
            self.calls = other.calls
            record(rows, values)

        try:
            other.obtain(genomes, seeds, count_and_record)
        finally:
            self.calls = other.calls

    def _one(self, other: LoggedEvaluator, genome: Genomes) -> Floats:
        found: list[Floats] = []
        self._through(other, genome, None, lambda _, values: found.append(values))
        return found[0]

    def close(self) -> None:
        self._here.close()
        self._there.close()


def check_same(here: Floats, there: Floats, again: Callable[[], Floats]) -> None:
    """Refuse a function that scores a genome otherwise in a worker, unless it never gives one score twice."""
    if not np.allclose(here, there, rtol=1e-9, atol=0, equal_nan=True) and np.array_equal(
        here, again(), equal_nan=True
    ):
        values = f"{number(there.flat[0])} in another process, but {number(here.flat[0])} here"
        cause = f"gives {values}, so it depends on something that cannot be sent; {STAY_HERE}"
        raise InputError(cause, "the fitness function")
