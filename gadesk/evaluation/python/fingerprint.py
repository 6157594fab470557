"""A digest of a caller's function with all that it refers to, which is the same in another process."""

import dis
import hashlib
import io
import logging
import math
import pickle
import sys
import threading
import time
import types
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import numpy as np

from gadesk.evaluation.python.origin import is_users_file

_PLUMBING = (io.IOBase, logging.Logger, type(threading.Lock()), type(threading.RLock()))
"""These cannot be pickled, and decide no score."""
_LONGEST_PATH, _MOST_TEXTS, _BYTES_A_SECOND = 250, 1000, 3e8
_BOOKKEEPING = ("__dict__", "__weakref__", "__doc__", "_abc_impl", "__firstlineno__", "__slotnames__")


class TooSlow(Exception):
    pass


class Fingerprint(NamedTuple):
    digest: str
    texts: list[str]
    """The strings in it that may be the names of files."""


def fingerprint(function: Callable[..., Any], seconds: float = math.inf) -> Fingerprint | None:
    """None if it holds something that cannot be looked into. Raises TooSlow once the time is up."""
    digest = hashlib.sha256(sys.version.encode())
    pickler = _Describer(types.SimpleNamespace(write=digest.update), time.perf_counter() + seconds)
    try:
        pickler.dump(function)
    except TooSlow:
        raise
    except Exception:
        return None
    return Fingerprint(digest.hexdigest(), sorted(pickler.texts))


def _is_users(name: object) -> bool:
    """Whether a module is the user's own. That of a notebook or a prompt has no file."""
    module = sys.modules.get(name) if isinstance(name, str) else None
    file = None if module is None else vars(module).get("__file__")
    return module is None or name == "__main__" or (isinstance(file, str) and is_users_file(file))


def _global_names(code: types.CodeType) -> Iterator[str]:
    yield from (
        step.argval for step in dis.get_instructions(code) if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    )
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _global_names(constant)


def _imported_sources(code: types.CodeType, folder: Path) -> Iterator[str]:
    """The files of modules beside it that a function imports only when it is called."""
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME":
            yield str(folder.joinpath(*step.argval.split("."))) + ".py"


class _Describer(pickle.Pickler):
    """What it writes is only hashed. A user's functions, classes and modules go by their content."""

    def __init__(self, file: Any, until: float) -> None:
        super().__init__(file, 5)
        self._until = until
        self.texts: set[str] = set()

    def persistent_id(self, value: Any) -> Any:
        needed = value.nbytes / _BYTES_A_SECOND if isinstance(value, np.ndarray) else 0
        if time.perf_counter() + needed > self._until:
            raise TooSlow
        if isinstance(value, str | PurePath):
            text = str(value)
            if "." in text and len(text) <= _LONGEST_PATH and len(self.texts) < _MOST_TEXTS:
                self.texts.add(text)
        elif type(value) in (set, frozenset):  # Their order differs from one process to the next.
            return sorted(value, key=repr)
        return None

    def reducer_override(self, value: Any) -> Any:
        content = self._content_of(value)
        # As the state of an empty object, the content may refer back to the value.
        return NotImplemented if content is None else (object, (), content)

    def _content_of(self, value: Any) -> Any:
        if isinstance(value, _PLUMBING):
            return type(value).__name__
        if isinstance(value, types.CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable
        if isinstance(value, types.ModuleType):
            if not _is_users(value.__name__):
                return value.__name__, str(vars(value).get("__version__"))
            return value.__name__, {name: each for name, each in vars(value).items() if name[:2] != "__"}
        if isinstance(value, type) and _is_users(value.__module__):
            members = {name: each for name, each in vars(value).items() if name not in _BOOKKEEPING}
            return value.__qualname__, value.__bases__, members
        if isinstance(value, types.FunctionType):
            return self._function_content(value)
        if isinstance(value, types.MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property):
            return (value.fget,)
        if isinstance(value, types.MappingProxyType):
            return (dict(value),)
        if isinstance(value, types.MemberDescriptorType):
            return value.__name__
        if not isinstance(value, type) and "__wrapped__" in dir(value):  # As a cache or a compiler leaves.
            return type(value).__name__, value.__wrapped__
        return None

    def _function_content(self, function: types.FunctionType) -> Any:
        code, scope, cells = function.__code__, function.__globals__, []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # It is still empty.
                cells.append(cell.cell_contents)
        if not _is_users(scope.get("__name__")):
            return scope["__name__"], function.__qualname__, cells
        self.texts.update(_imported_sources(code, Path(code.co_filename).parent))
        used = {name: scope[name] for name in _global_names(code) if name in scope}
        return code, function.__defaults__, function.__kwdefaults__, cells, used, vars(function)
