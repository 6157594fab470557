"""The one way in which gadesk compiles code, and a clock that leaves compiling out."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_path

from gadesk.core.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("gadesk", appauthor=False))
_CACHE_FOLDERS = (CACHE_ROOT / "kernels", Path(__file__).with_name("__pycache__"))
_OPTIONS = {
    "nogil": True,
    # Kernels never allocate, so they do without reference counts: calls are cheaper and compiling is quicker.
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    # Arithmetic rounds as it is written, or each processor would give another run. See `core.maths`.
    "fastmath": False,
}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, checks no bounds and makes no arrays."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = KernelCache(dispatcher, _CACHE_FOLDERS)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It becomes part of each caller."""
    return cast(Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


class _Compiling(threading.local):
    depth = 0
    began = 0.0
    seconds = 0.0


_compiling = _Compiling()


class _CompilerWatch(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        if _compiling.depth == 0:
            _compiling.began = time.perf_counter()
        _compiling.depth += 1

    def on_end(self, _: object) -> None:
        _compiling.depth -= 1
        if _compiling.depth == 0:
            _compiling.seconds += time.perf_counter() - _compiling.began


event.register("numba:compiler_lock", _CompilerWatch())


def clock() -> float:
    """Seconds on a clock that stands still while this thread compiles or loads a kernel."""
    return time.perf_counter() - _compiling.seconds


def seconds_compiling() -> float:
    """How long this thread's `clock` has stood still."""
    return _compiling.seconds


def leave_out(seconds: float) -> None:
    """Take from this thread's `clock` the time for which another thread compiled on its behalf."""
    _compiling.seconds += seconds
