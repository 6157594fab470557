"""Sharing one long job among the processor's cores, without changing its result.

Kernels release the GIL and take their scratch space as arguments, so plain threads can each run one on other
rows. `split` is the one way to do that. It is safe from several threads at once, within itself and after a
fork.
"""

import contextvars
import math
import os
import threading
from collections.abc import Callable, Sequence
from itertools import pairwise
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from gadesk.core import interruption, jit
from gadesk.core.arrays import Array
from gadesk.core.cores import MOST_CORES, cores, limited

Result = TypeVar("Result")

LEAST_SECONDS = 200e-6
"""A shorter job is not shared, because waking another thread and waiting for it would take the gain."""

LEAST_GENES, LEAST_DRAWS = 100_000, 20_000
"""No simple pass over fewer genes or random draws is long enough. Where a microsecond counts, ask these
first, and keep any closure in another function: it would slow the one that holds it."""

_HEAD_START_SECONDS = 50e-6
"""The thread that owns a job begins while its helpers wake up, so its first piece is that much longer."""

_SHORT_PIECE_SECONDS = 1e-3
"""Between pieces, threads may have to wait for each other to let go of the GIL."""

_LONGEST_PIECE_SECONDS = 0.05
"""Ctrl+C is noticed between pieces."""

_IDLE_SECONDS = 2.0


def split(work: Callable[[slice], Result], count: int, seconds: float, grain: int = 1) -> list[Result]:
    """Call `work` on slices that together cover `range(count)`, and return its results in their order.

    `seconds` is roughly how long the whole job takes on one core; a factor of three either way does little
    harm. A short job, or any job on one core, is a single call in this thread. Otherwise this thread and some
    helpers each take the next slice until none is left, so rows may differ in cost. If beginning a
    slice costs as much as several rows, `grain` is the length below which slices are cut only to give each
    thread one.

        def improve(rows: slice) -> int:
            scratch = np.empty(length)
            with polled() as flag:
                return _improve(genomes[rows], keys[rows], scratch, flag)

        trials = sum(split(improve, len(genomes), 1e-7 * genomes.size))

    The cuts differ from machine to machine, so the outcome must not depend on them:

    - A row's result follows from that row and from what nobody changes meanwhile. Its randomness is keyed by
      its number in the whole job, which is `rows.start` more than its number in the slice.
    - `work` writes only to its own rows and to scratch space that it makes.
    - Counts may be added up over slices. Floats may not, since their sum depends on the grouping.

    Only time in kernels and in large NumPy calls is shared, so `work` should be a few long calls and not a
    Python loop of short ones. It sees this thread's interruption flag and context variables, such as NumPy's
    `errstate`. If it raises, no further slice is begun, and the error of the earliest slice is raised here
    once the others have ended.
    """
    if seconds < LEAST_SECONDS or count < 2 or (available := cores()) == 1:
        return [work(slice(0, count))]
    # Waking a thread costs the same for each, while each further one saves less.
    threads = min(available, count, int(math.sqrt(4 * min(seconds / LEAST_SECONDS, MOST_CORES**2))))
    job = _Job(work, _pieces(count, seconds, threads, grain))
    with limited(1):  # The cores are taken, so a job within this one is not split again.
        return job.carry_out(threads - 1)


def split_arrays(work: Callable[..., Result], arrays: Sequence[Array], seconds: float) -> list[Result]:
    """As `split`, but `work` gets the same rows of each array."""
    return split(lambda rows: work(*(array[rows] for array in arrays)), len(arrays[0]), seconds)


def split_filling(fill: Callable[[int, Array], object], array: Array, seconds: float) -> None:
    """As `split`, but `fill` gets the number of its first row, and its rows of an array."""
    split(lambda rows: fill(rows.start, array[rows]), len(array), seconds)


def _pieces(count: int, seconds: float, threads: int, grain: int) -> list[slice]:
    """Factoring (Hummel and others 1992): in each round the threads share half of what is left equally. So
    the slices are few, and yet the last are short, which lets the threads end together."""
    least = max(grain, math.ceil(count * _SHORT_PIECE_SECONDS / seconds))
    most = max(least, int(count * _LONGEST_PIECE_SECONDS / seconds))
    cuts = [min(count // 4, int(count * _HEAD_START_SECONDS / seconds))]
    while (start := cuts[-1]) < count:
        left = count - start
        size = min(most, left // (2 * threads))
        taken = left if size < least else size * threads
        cuts += [start + taken * (thread + 1) // threads for thread in range(threads)]
    cuts[0] = 0
    return [slice(start, stop) for start, stop in pairwise(cuts) if start < stop]


class _Job(Generic[Result]):
    """Its owner waits only for slices that a helper has begun, so a busy machine costs it next to nothing."""

    def __init__(self, work: Callable[[slice], Result], pieces: list[slice]) -> None:
        self._work = work
        self._waiting = pieces[::-1]
        self._results: dict[int, Result] = {}
        self._errors: dict[int, BaseException] = {}
        self._flag = interruption.flag()
        self._helping: list[threading.Lock] = []
        self._compiling = [0.0]

    def carry_out(self, helpers: int) -> list[Result]:
        compiled = jit.seconds_compiling()
        try:
            _pool.call(self._help, helpers)
            self._take_pieces()
        finally:
            self._waiting.clear()
            for busy in self._helping:
                with busy:
                    pass
        # Threads compile one at a time, and the wait for a turn counts too, so the longest covers them all.
        jit.leave_out(max(0.0, max(self._compiling) - (jit.seconds_compiling() - compiled)))
        if self._errors:
            # Ctrl+C must not be lost behind another error.
            first = min(self._errors, key=lambda row: (isinstance(self._errors[row], Exception), row))
            raise self._errors[first]
        return [self._results[row] for row in sorted(self._results)]

    def _help(self) -> None:
        busy, compiled = threading.Lock(), jit.seconds_compiling()
        with busy, interruption.listening(self._flag):
            self._helping.append(busy)
            self._take_pieces()
            self._compiling.append(jit.seconds_compiling() - compiled)

    def _take_pieces(self) -> None:
        while True:
            try:
                piece = self._waiting.pop()
            except IndexError:
                return
            try:
                self._results[piece.start] = self._work(piece)
            except BaseException as error:
                self._waiting.clear()
                self._errors[piece.start] = error


class _Pool:
    """Helpers start when they are needed and end when idle. `ThreadPoolExecutor` does not end idle threads,
    does not survive a fork, and refuses work once the main thread has ended."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._calls: SimpleQueue[tuple[contextvars.Context, Callable[[], None]]] = SimpleQueue()
        self._lock = threading.Lock()
        self._size = 0

    def call(self, help_out: Callable[[], None], helpers: int) -> None:
        with self._lock:
            while self._size < helpers:
                try:
                    threading.Thread(target=self._serve, name="gadesk core", daemon=True).start()
                except RuntimeError:  # The system allows no more threads, so fewer do the job.
                    break
                self._size += 1
            for _ in range(min(helpers, self._size)):
                self._calls.put((contextvars.copy_context(), help_out))

    def _serve(self) -> None:
        while True:
            try:
                contextvars.Context.run(*self._calls.get(timeout=_IDLE_SECONDS))
            except Empty:
                with self._lock:
                    if self._calls.empty():
                        self._size -= 1
                        return


_pool = _Pool()
if hasattr(os, "register_at_fork"):  # A forked process has none of its parent's threads.
    os.register_at_fork(after_in_child=_pool.forget)
