"""The one way in which gadesk compiles code, and a clock that leaves compiling out."""

import hashlib
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from platformdirs import user_cache_path

Function = TypeVar("Function", bound=Callable[..., Any])

CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("gadesk", appauthor=False))
# Kernels never allocate, so they do without reference counts: calls are cheaper and compiling is quicker.
_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, checks no bounds and makes no arrays."""
    return _cached(function)


def summing_kernel(function: Function) -> Function:
    """A kernel whose sums may be added in any order, which lets the processor add many terms at once."""
    return _cached(function, fastmath={"reassoc", "contract", "nsz"})


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It becomes part of each caller, and rounds as written."""
    return _inlined(function, fastmath=False)


def polynomial_helper(function: Function) -> Function:
    """A helper in which a multiplication and an addition may be fused into one, more exact, operation."""
    return _inlined(function, fastmath={"contract"})


def _inlined(function: Function, **options: object) -> Function:
    compile_it = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS, **options)
    return cast(Function, compile_it(function))


def _cached(function: Function, **options: object) -> Function:
    # numba notices edits to a kernel's own file but not to helpers elsewhere, so those name the folder.
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(CACHE_ROOT / _fingerprint(function.__module__))
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # No folder at all can be written, so it is compiled in each process.
        return cast(Function, numba.njit(**_OPTIONS, **options)(function))
    finally:
        numba.config.CACHE_DIR = usual


@cache
def _fingerprint(module_name: str) -> str:
    """A digest of a module's source and that of all compiled code that it imports."""
    module = sys.modules[module_name]
    compiled = (numba.core.dispatcher.Dispatcher, numba.core.extending._Intrinsic)
    imported = {value.__module__ for value in vars(module).values() if isinstance(value, compiled)}
    digest = hashlib.sha256(Path(str(module.__file__)).read_bytes())
    digest.update(repr((numba.config.BOUNDSCHECK, _OPTIONS)).encode())
    for name in sorted(imported - {module_name}):
        digest.update(_fingerprint(name).encode())
    return digest.hexdigest()[:12]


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
