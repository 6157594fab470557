"""How many of the processor's cores gadesk may use. It never changes a result."""

import multiprocessing
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache

from gadesk.core.errors import InputError

MOST_CORES = 1000

_process_limit: int | None = None
_limit: ContextVar[int | None] = ContextVar("cores", default=None)


def cores() -> int:
    """How many cores this thread's work may use. A worker process uses one, as its siblings have the rest."""
    limit = _limit.get() or _process_limit
    if limit == 1 or (limit is None and multiprocessing.parent_process() is not None):
        return 1
    return min(limit or MOST_CORES, usable_cores())


def usable_cores() -> int:
    """How many the system grants this process, given its affinity and any container's quota."""
    return _usable_cores(int(time.monotonic()))


@lru_cache(maxsize=1)
def _usable_cores(_second: int) -> int:
    """Asking takes as long as a short job, but the answer may change, so it is kept for a second."""
    from loky import cpu_count

    return int(cpu_count())


def limit_process(count: int | None) -> None:
    """From now on, use at most so many cores. None means all."""
    global _process_limit
    _process_limit = _checked(count)


@contextmanager
def limited(count: int | None) -> Iterator[None]:
    """Within this, the work of this thread uses at most so many cores. None changes nothing."""
    token = _limit.set(_checked(count) or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


def _checked(count: int | None) -> int | None:
    if count is not None and (isinstance(count, bool) or count not in range(1, MOST_CORES + 1)):
        raise InputError(f"must be a whole number from 1 to {MOST_CORES:,}, not {count!r}", "cores")
    return None if count is None else int(count)
