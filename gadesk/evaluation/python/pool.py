"""Worker processes for one user's function. They can be killed, and are never used for other code."""

import faulthandler
import math
import re
import tempfile
import time
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from gadesk.core import interruption
from gadesk.core.arrays import Array
from gadesk.core.cores import cores
from gadesk.core.errors import InputError
from gadesk.evaluation.python.calling import SLICE_SECONDS, Code, Progress, UserFunction, fault_at, place_of
from gadesk.evaluation.python.returns import Signature
from gadesk.evaluation.python.script import Script
from gadesk.evaluation.python.sending import PackedFunction
from gadesk.evaluation.python.watchdog import TimeUp
from gadesk.evaluation.python.workers import Crashed, Worker, Workers

_CHUNK_SECONDS = SLICE_SECONDS / 2
"""Slow calls go one by one, so that none is lost with another; quick ones share the cost of the journey."""
_JOURNEY_SECONDS = 0.0002
"""Less work than this is not worth a journey to a second worker."""
_POLL_SECONDS, _GRACE_SECONDS, _PATIENCE_SECONDS = 0.02, 0.03, 0.1

_function: UserFunction
"""In a worker, what it calls."""


def _prepare(code: Code, signature: Signature, crash_log: Path) -> None:
    global _function
    _function = UserFunction(code, signature)
    faulthandler.enable(crash_log.open("a", encoding="utf-8"), all_threads=False)


def _call(individuals: Sequence[Any], seeds: Array | None, piece: int) -> tuple[Progress, InputError | None]:
    progress, fault = Progress(), None
    try:
        _function.call(individuals, seeds, progress, piece)
    except InputError as error:
        fault = InputError(error.cause, error.place)
    return progress, fault


class Pool:
    def __init__(self, code: Script | PackedFunction, signature: Signature, count: int | None) -> None:
        self._code, self._signature, self._count = code, signature, count or cores()
        self._folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._crash_log = Path(self._folder.name, "crash")
        self._workers = Workers(self._count, partial(_prepare, code, signature, self._crash_log))
        self._seconds_a_call = _CHUNK_SECONDS
        self.close = weakref.finalize(self, _shut_down, self._workers, self._folder)

    def call(
        self,
        individuals: Sequence[Any],
        seeds: Array | None,
        seconds: float,
        take: Callable[[int, Progress], None],
        begin: Callable[[slice], None],
    ) -> None:
        """`begin` gets the places of each chunk, and `take` its progress with the first of them. After a
        fault, the calls under way may finish, since they are paid for. If this raises, the pool is closed."""
        until, unsent = time.monotonic() + seconds, deque([slice(0, len(individuals))])
        pending: dict[Worker, slice] = {}
        faults: list[InputError] = []
        piece = self._piece_size(len(individuals))

        def collect(timeout: float) -> None:
            for worker, reply in self._workers.replies(timeout):
                if worker not in pending:
                    continue
                rows, (progress, fault) = pending.pop(worker), reply
                take(rows.start, progress)
                self._seconds_a_call = progress.seconds / max(progress.calls, 1)
                if fault:
                    faults.append(fault)
                elif rows.start + progress.calls < rows.stop:  # One of its calls was slow.
                    unsent.appendleft(slice(rows.start + progress.calls, rows.stop))

        try:
            while pending or (unsent and not faults):
                while self._workers.idle and unsent and not faults:
                    rest, size = unsent.popleft(), self._chunk_size(len(individuals), piece)
                    rows = slice(rest.start, min(rest.start + size, rest.stop))
                    if rows.stop < rest.stop:
                        unsent.appendleft(slice(rows.stop, rest.stop))
                    own_seeds = None if seeds is None else seeds[rows]
                    job = partial(_call, individuals[rows], own_seeds, piece)
                    pending[self._workers.send(job, is_plain=isinstance(individuals, np.ndarray))] = rows
                    begin(rows)
                interruption.attend()
                collect(_POLL_SECONDS)
                if (pending or unsent) and (interruption.is_asked() or time.monotonic() > until):
                    grace_ends = time.monotonic() + _GRACE_SECONDS
                    while pending and time.monotonic() < grace_ends:
                        collect(_GRACE_SECONDS)
                    if not faults and (pending or unsent):
                        raise interruption.Interrupted if interruption.is_asked() else TimeUp
                    break
            if faults:
                raise faults[0]
        except BaseException as error:
            for rows in pending.values():  # They were begun, though they give no score.
                take(rows.start, Progress(calls=rows.stop - rows.start, seconds=math.nan))
            self._give_up(error)

    def ask(self, job: Callable[[], Any], seconds: float, *, is_interruptible: bool = True) -> Any:
        """What any other job gives in a worker. If this raises, the pool is closed."""
        until, asked = time.monotonic() + seconds, None
        try:
            while True:
                if asked is None and self._workers.idle:
                    asked = self._workers.send(job)
                replies = dict(self._workers.replies(_PATIENCE_SECONDS))
                if asked in replies:
                    return replies[asked]
                if replies:
                    continue
                if is_interruptible and interruption.is_asked():
                    raise interruption.Interrupted
                if is_interruptible:
                    interruption.attend()
                if time.monotonic() > until:
                    raise TimeUp
        except BaseException as error:
            self._give_up(error)

    def _give_up(self, error: BaseException) -> NoReturn:
        crash = self._crash() if isinstance(error, Crashed) else None
        self.close()
        if crash is None:
            raise error
        if interruption.is_asked():  # A signal to the whole group of processes ends the workers too.
            raise interruption.Interrupted from None
        raise crash from None

    def _piece_size(self, count: int) -> int:
        """How many a call gets. It is the same for any number of workers, in case size affects rounding."""
        if self._signature.undivided:
            return count
        return max(16, -(-count // 8)) if self._signature.batch else 1

    def _chunk_size(self, count: int, piece: int) -> int:
        """How many go to a worker at once: a whole number of pieces."""
        each = max(self._seconds_a_call, 1e-9)
        share = max(-(-count // self._count), math.ceil(_JOURNEY_SECONDS / each))
        return piece * max(1, min(-(-share // piece), int(_CHUNK_SECONDS / each / piece)))

    def _crash(self) -> InputError:
        cause, log = "the process that ran it crashed", self._crash_log
        sources = self._code.sources if isinstance(self._code, Script) else {}
        for file, line in re.findall(
            r'File "(.*)", line (\d+)', log.read_text("utf-8") if log.exists() else ""
        ):
            for path, source in sources.items():
                if Path(file).name == path.name:  # The report escapes any accents in the folder's name.
                    return fault_at(
                        cause, str(path), int(line), "".join(source.split("\n")[int(line) - 1 :][:1])
                    )
        return InputError(cause, place_of(self._code))


def _shut_down(workers: Workers, folder: "tempfile.TemporaryDirectory[str]") -> None:
    workers.close()
    folder.cleanup()
