"""Compiled kernels on disk, in place of numba's cache.

That one misses edits to helpers and constants in other files, has an index for which two processes race, and
fails for good once a file is damaged. Here each kernel is one file, which is named after all that went into
it, written in one step and checked before use. A file that fails the check is compiled and written again.
"""

import hashlib
import os
import pickle
import pkgutil
import sys
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from enum import Enum, auto
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core import caching, compiler, serialize, sigutils

from gadesk.core.locks import locked

_LIBRARIES = {"numba", "llvmlite", "numpy", *sys.stdlib_module_names}
_VERSIONS = (sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__)
_COMPILER = [
    hashlib.sha256(pkgutil.get_data(__package__, f"{name}.py") or b"").digest()
    for name in ("compiler", "indexing", "machine_code")
]
"""The modules that decide how a kernel becomes machine code."""
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def _is_library(module_name: str) -> bool:
    return module_name.partition(".")[0] in _LIBRARIES


def _names_in(code: CodeType) -> set[str]:
    inner = [_names_in(each) for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*inner)


def _looked_up(namespace: dict[str, Any], names: Sequence[str], seen: set[int]) -> Iterator[object]:
    """The globals with these names, also through a module, as in `nodes.ADD`."""
    seen.add(id(namespace))
    for name in names:
        if name in namespace:
            value = namespace[name]
            yield name, value
            if isinstance(value, ModuleType) and not (_is_library(value.__name__) or id(vars(value)) in seen):
                yield from _looked_up(vars(value), names, seen)


def _described(value: Any, callers: tuple[FunctionType, ...]) -> object:
    """Plain data that changes whenever the value would compile differently, and is equal in all processes."""
    if isinstance(value, numba.core.dispatcher.Dispatcher):
        return sorted(value.targetoptions.items()), _described(value.py_func, callers)
    if isinstance(value, numba.core.extending._Intrinsic):
        return _described(value._defn, callers)
    if isinstance(value, FunctionType) and not (_is_library(value.__module__) or value in callers):
        return _fingerprint(value, callers)
    if isinstance(value, CodeType):
        arguments = value.co_varnames[: value.co_argcount]
        return value.co_code, value.co_names, arguments, _described(value.co_consts, callers)
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, numba.types.BaseTuple):  # Its name leaves out the names of its fields.
        owner = getattr(value, "instance_class", None)
        return _described((owner, value.types), callers)
    if isinstance(value, tuple | list):
        return getattr(value, "_fields", ()), [_described(each, callers) for each in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if isinstance(value, int | float | complex | str | bytes | np.generic | numba.types.Type | None):
        return repr(value)
    name = getattr(value, "__name__", type(value).__name__)
    return getattr(value, "__module__", None), name, getattr(value, "_fields", ())


@cache
def _fingerprint(function: FunctionType, callers: tuple[FunctionType, ...] = ()) -> bytes:
    """A digest of a function's code and of every function and constant that it reaches.

    It reads what is loaded, not the source, which an upgrade may have replaced since.
    """
    code = function.__code__
    parts = (
        function.__module__,
        function.__qualname__,
        code,
        function.__defaults__,
        [cell.cell_contents for cell in function.__closure__ or ()],
        list(_looked_up(function.__globals__, sorted(_names_in(code)), set())),
    )
    return hashlib.sha256(repr(_described(parts, (*callers, function))).encode()).digest()


class Turn(Enum):
    OURS = auto()
    TAKEN = auto()
    """Another process is compiling the kernel."""
    UNSHARED = auto()
    """No folder can be written, so what one process compiles is of no use to another."""


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """What a numba dispatcher asks for compiled code. It writes to the first folder that lets it."""

    def __init__(self, dispatcher: Any, folders: Sequence[Path]) -> None:
        self._dispatcher = dispatcher
        self._folders = folders

    def _file_name(self, signature: Any) -> str:
        codegen = self._dispatcher.targetctx.codegen()
        arguments, _ = sigutils.normalize_signature(signature)
        settings = (numba.config.BOUNDSCHECK, int(numba.config.OPT), numba.config.LOOP_VECTORIZE, _COMPILER)
        key = (_described((self._dispatcher, arguments), ()), codegen.magic_tuple(), settings, _VERSIONS)
        return f"{self._dispatcher.__name__}-{hashlib.sha256(repr(key).encode()).hexdigest()[:24]}.kernel"

    def holds(self, signature: Any) -> bool:
        name = self._file_name(signature)
        return any(os.path.exists(folder / name) for folder in self._folders)  # noqa: PTH110  It never raises.

    @contextmanager
    def turn(self, signature: Any, wait: Callable[[], bool]) -> Iterator[Turn]:
        """While another process compiles the same, calls `wait` until that says to give up."""
        name = Path(self._file_name(signature)).with_suffix(".lock")
        lock, outcome = None, Turn.UNSHARED
        for path in (folder / name for folder in self._folders):
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                while (lock := locked(path)) is None and wait():
                    pass
                outcome = Turn.TAKEN if lock is None else Turn.OURS
                break
        try:
            yield outcome
        finally:
            if lock is not None:
                lock.close()
                with suppress(OSError):
                    path.unlink()

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.load_runtime()
        name = self._file_name(signature)
        for folder in self._folders:
            with suppress(Exception):  # Whatever is wrong with a file, compiling is the remedy.
                content = (folder / name).read_bytes()
                payload = content[_CHECKSUM_BYTES:]
                # Damaged machine code could crash the process, or quietly give wrong numbers.
                if content[:_CHECKSUM_BYTES] == _checksum(name, payload):
                    return compiler.CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # It holds addresses that are this process's alone.
            return
        name = self._file_name(signature)
        payload = serialize.dumps(compiled._reduce())
        for folder in self._folders:
            with suppress(OSError):
                _write(folder / name, _checksum(name, payload) + payload)
                return


def _checksum(name: str, payload: bytes) -> bytes:
    return hashlib.sha256(name.encode() + payload).digest()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{uuid.uuid4().hex}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
