"""The one way in which gadesk compiles code, and a clock that leaves compiling out."""

import os
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from platformdirs import user_cache_path

from gadesk.core import ahead
from gadesk.core.compiler import Helper, Kernel
from gadesk.core.compiling import announced
from gadesk.core.kernel_cache import KernelCache, Turn
from gadesk.core.machine_code import ROUTINES

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("gadesk", appauthor=False))
_CACHE_FOLDERS = (CACHE_ROOT / "kernels", Path(__file__).with_name("__pycache__"))


class _CachedKernel(Kernel):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._cache = KernelCache(self, _CACHE_FOLDERS)

    def compile(self, signature: Any) -> Any:
        with global_compiler_lock:  # The clock stands still from here on.
            if signature in self.overloads or self._cache.holds(signature):
                return super().compile(signature)
            with announced(), self._cache.turn(signature, ahead.waiting()) as turn:
                if turn is not Turn.UNSHARED:
                    ahead.begin()
                return super().compile(signature)

    def compile_for_others(self, signature: Any) -> None:
        """Put it in the cache, unless another process has done so or is at it."""
        if not self._cache.holds(signature):
            with self._cache.turn(signature, wait=lambda: False) as turn:
                if turn is Turn.OURS:
                    super().compile(signature)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, checks no bounds and makes no arrays."""
    return cast(Function, _CachedKernel(function))


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It becomes part of each caller."""
    return cast(Function, Helper(function, options={"forceinline": True}))


def routine(function: Function) -> Function:
    """Like `helper`, but it always stays a call. A large function that is copied into a nest of loops can
    take seconds to optimise."""
    ROUTINES.add((function.__module__, function.__qualname__))
    return cast(Function, Helper(function, options={"forceinline": False}))  # Else it is inherited.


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
