"""The evaluators of a Python fitness: in the caller's process, and in workers."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.jit import clock
from gadesk.core.text import number
from gadesk.evaluation.evaluator import FitnessChanged, LimitReached, LoggedEvaluator, Record
from gadesk.evaluation.inputs import FileUse
from gadesk.evaluation.python.calling import Progress, UserFunction
from gadesk.evaluation.python.pool import Pool
from gadesk.evaluation.python.returns import Signature
from gadesk.evaluation.python.script import Script
from gadesk.evaluation.python.sending import STAY_HERE, PackedFunction
from gadesk.evaluation.python.watchdog import TimeUp, Watchdog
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
    ) -> None: ...

    def obtain(self, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        uses: list[FileUse] = []

        def take(start: int, progress: Progress) -> None:
            self.calls += progress.calls
            rows = progress.rows(self._signature.width)
            record(slice(start, start + len(rows)), rows)
            uses.append(progress.files)

        seconds = self.deadline - clock()
        if seconds <= 0:
            raise LimitReached
        try:
            self._call(self._individuals(genomes), seeds, seconds, take)
        except TimeUp:
            raise LimitReached from None
        finally:
            changed = self.log.inputs.note(uses)
            self.log.outdated |= changed is not None
        if changed:
            raise FitnessChanged(changed)


class InProcessEvaluator(_PythonEvaluator):
    def __init__(self, task: Task, log: ScoreLog, individuals: Individuals, function: UserFunction) -> None:
        super().__init__(task, log, individuals, function.signature)
        self._function = function
        self._watchdog: Watchdog | None = None

    def _call(
        self,
        individuals: Sequence[Any],
        seeds: Array | None,
        seconds: float,
        take: Callable[[int, Progress], None],
    ) -> None:
        progress = Progress()
        try:
            if seconds == math.inf:
                self._function.call(individuals, seeds, progress)
            else:
                self._watchdog = self._watchdog or Watchdog()
                with self._watchdog.limiting(seconds):
                    self._function.call(individuals, seeds, progress)
        finally:
            take(0, progress)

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
    ) -> None:
        self._pool = self._pool or Pool(self._code(), self._signature, self._workers)
        try:
            self._pool.call(individuals, seeds, seconds, take)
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
        try:
            other.obtain(genomes, seeds, record)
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
