"""The evaluators of a Python fitness: in the caller's process, and in workers."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import ExitStack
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


class _PythonEvaluator(LoggedEvaluator):
    def __init__(self, task: Task, log: ScoreLog, individuals: Individuals, signature: Signature) -> None:
        super().__init__(task, log)
        self._individuals, self._signature = individuals, signature

    @abstractmethod
    def _call(
        self,
        individuals: Sequence[Any],
        seeds: Array | None,
        seconds: float,
        take: Callable[[int, Progress], None],
        begin: Callable[[slice], None],
    ) -> None: ...

    def obtain(self, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        uses: list[FileUse] = []
        under_way: dict[int, UnderWay] = {}
        calls, journal = self.log.calls, self.log.journal

        def begin(rows: slice) -> None:
            under_way[rows.start] = UnderWay.now(genomes[rows])
            calls.under_way = tuple(under_way.values())

        def take(start: int, progress: Progress) -> None:
            self.calls += progress.calls
            rows = progress.rows(self._signature.width)
            done = slice(start, start + len(rows))
            record(done, rows)
            uses.append(progress.files)
            if under_way.pop(start, None):
                calls.under_way = tuple(under_way.values())
            if journal is not None:
                journal.note(progress.files)
            each = progress.seconds / (progress.calls or 1)
            if len(rows):
                self.keep(Calls(genomes[done], rows, each, DONE), None if seeds is None else seeds[done])
            if progress.calls > len(rows):  # These gave no score, and will be made again.
                lost = genomes[done.stop : start + progress.calls]
                calls.add(Calls(lost, np.full((len(lost), rows.shape[1]), np.nan), each, STOPPED))

        seconds = self.deadline - clock()
        if seconds <= 0:
            raise LimitReached
        try:
            self._call(self._individuals(genomes), seeds, seconds, take, begin)
        except TimeUp:
            raise LimitReached from None
        finally:
            calls.under_way = ()
            changed = self.log.inputs.note(uses)
            self.log.outdated |= changed is not None
        if changed:
            raise FitnessChanged(changed)


class InProcessEvaluator(_PythonEvaluator):
    def __init__(self, task: Task, log: ScoreLog, individuals: Individuals, function: UserFunction) -> None:
        super().__init__(task, log, individuals, function.signature)
        self._function = function
        self._watchdog: Watchdog | None = None
        self._slow_slices = 0
        self._watcher: FileWatcher | None = None

    def _call(
        self,
        individuals: Sequence[Any],
        seeds: Array | None,
        seconds: float,
        take: Callable[[int, Progress], None],
        begin: Callable[[slice], None],
    ) -> None:
        start = 0
        while True:
            progress = Progress()
            try:
                self._call_some(individuals, seeds, seconds, progress)
            finally:
                take(start, progress)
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
        if seconds == math.inf and (journal is None or self._slow_slices < 2):
            self._function.call(individuals, seeds, progress)
            return
        with ExitStack() as stack:
            if journal is not None and self._slow_slices >= 2:  # Watching would hold up a quick function.
                watcher = self._watcher = self._watcher or FileWatcher()
                stack.callback(lambda: journal.note(watcher.use))
                stack.enter_context(watcher.watching())
            if seconds < math.inf:
                self._watchdog = self._watchdog or Watchdog()
                stack.enter_context(self._watchdog.limiting(seconds))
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

    def _call(
        self,
        individuals: Sequence[Any],
        seeds: Array | None,
        seconds: float,
        take: Callable[[int, Progress], None],
        begin: Callable[[slice], None],
    ) -> None:
        self._pool = self._pool or Pool(self._code(), self._signature, self._workers)
        try:
            self._pool.call(individuals, seeds, seconds, take, begin)
        except BaseException:
            self._pool = None
            raise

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
