"""Calls a user's function in this process, and turns whatever goes wrong into a message with their line."""

import linecache
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from time import perf_counter
from typing import Any, cast

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.errors import InputError
from gadesk.evaluation.inputs import FileUse
from gadesk.evaluation.python.generators import Generators
from gadesk.evaluation.python.named import as_batch
from gadesk.evaluation.python.origin import is_users_file
from gadesk.evaluation.python.returns import BadReturn, Signature, batch_rows, one_number, one_row
from gadesk.evaluation.python.script import Script, load_script
from gadesk.evaluation.python.sending import PackedFunction
from gadesk.evaluation.python.watching import FileWatcher

Code = Script | PackedFunction | Callable[..., Any]
SLICE_SECONDS = 0.01
"""Calls are handed over once they have taken this long, so that no slow one is lost with a later one."""


@dataclass
class Progress:
    """How far some calls have got. It holds whatever ends them."""

    calls: int = 0
    values: Any = field(default_factory=list)
    """For each individual that is done, a number or a row of them."""
    files: FileUse = field(default_factory=FileUse)
    seconds: float = 0.0

    def rows(self, width: int) -> Floats:
        return np.asarray(self.values, float).reshape(-1, width)


class UserFunction:
    """A script or packed function is loaded at the first call, which must then be in a worker."""

    def __init__(self, code: Code, signature: Signature, *, watched: bool = True) -> None:
        self._code, self.signature = code, signature
        self._function = code if callable(code) else None
        self._generators: Generators | None = None
        suspects = code.named_files() if isinstance(code, Script) else ()
        self._watcher = FileWatcher(suspects) if watched else None

    def call(self, individuals: Sequence[Any], seeds: Array | None, progress: Progress) -> None:
        """If the calls are slow, it makes only the first of them."""
        watching: AbstractContextManager[None] = self._watcher.watching() if self._watcher else nullcontext()
        try:
            with watching:
                function = self._function or self._load()
                began = perf_counter()
                try:
                    self._call(function, individuals, seeds, progress)
                finally:
                    progress.seconds = perf_counter() - began
        except InputError:
            raise
        except BadReturn as error:
            raise InputError(str(error), place_of(self._code)) from None
        except (Exception, SystemExit) as error:
            raise self._fault(error) from error
        finally:
            if self._watcher:
                progress.files = self._watcher.use

    def _load(self) -> Callable[..., Any]:
        self._generators = Generators()
        with self._generators.collecting():
            code = self._code
            self._function = (
                load_script(code) if isinstance(code, Script) else cast(PackedFunction, code).unpack()
            )
        return self._function

    def _call(
        self,
        function: Callable[..., Any],
        individuals: Sequence[Any],
        seeds: Array | None,
        progress: Progress,
    ) -> None:
        signature, values = self.signature, progress.values
        generators = None if seeds is None else self._generators
        if signature.batch:
            if generators and seeds is not None:
                generators.seed(int(seeds[0]))
            progress.calls += len(individuals)
            progress.values = batch_rows(function(as_batch(individuals)), len(individuals), signature)
            return
        if generators and seeds is not None:
            function = partial(_seeded, function, generators, iter(seeds.tolist()))
        read = one_number if signature.width == 1 else one_row
        ready = (float, np.float64) if signature.width == 1 else ()
        until = perf_counter() + SLICE_SECONDS
        try:
            for individual in individuals:
                value = function(individual)
                values.append(value if type(value) in ready else read(value, signature))
                if perf_counter() > until:
                    break
        except BaseException:
            progress.calls = min(len(values) + 1, len(individuals))
            raise
        progress.calls = len(values)

    def _fault(self, error: BaseException) -> InputError:
        advice = ""
        if (
            isinstance(error, ModuleNotFoundError)
            and isinstance(self._code, Script)
            and not self._code.on_disk
        ):
            advice = " (if it is a file of your own that the session lacks, choose the fitness file again)"
        lacks_arguments = isinstance(error, TypeError) and "required positional argument" in str(error)
        if lacks_arguments and not _users_frames(error):
            advice = "; it gets one argument, which is an array or, with variables, a dict by name"
        return fault_of(error, place_of(self._code), advice)


def _users_frames(error: BaseException) -> list[traceback.FrameSummary]:
    return [frame for frame in traceback.extract_tb(error.__traceback__) if is_users_file(frame.filename)]


def fault_of(error: BaseException, place: str, advice: str = "") -> InputError:
    """It names the last of the user's lines that the exception passed, or else the `place`."""
    if isinstance(error, SyntaxError) and error.filename and is_users_file(error.filename):
        return fault_at(f"{type(error).__name__}: {error.msg}", error.filename, error.lineno)
    cause, frames = f"{type(error).__name__}: {error}{advice}", _users_frames(error)
    return fault_at(cause, frames[-1].filename, frames[-1].lineno) if frames else InputError(cause, place)


def _seeded(
    function: Callable[..., Any], generators: Generators, seeds: Iterator[int], individual: Any
) -> Any:
    generators.seed(next(seeds))
    return function(individual)


def place_of(code: Code) -> str:
    return str(code.path) if isinstance(code, Script) else "the fitness function"


def fault_at(cause: str, file: str, line: int | None, text: str = "") -> InputError:
    if not line:
        return InputError(cause, file)
    text = (text or linecache.getline(file, line)).strip()
    return InputError(f"{cause}, in `{text}`" if text else cause, f"{file}, line {line}")
