"""Calls a user's function in this process, and turns whatever goes wrong into a message with their line."""

import linecache
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any, cast

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.errors import InputError
from gadesk.evaluation.inputs import FileUse
from gadesk.evaluation.python.generators import Generators
from gadesk.evaluation.python.named import as_batch
from gadesk.evaluation.python.origin import is_users_file
from gadesk.evaluation.python.returns import BadReturn, Signature, batch_rows, one_row, rows_of
from gadesk.evaluation.python.script import Script, load_script
from gadesk.evaluation.python.sending import PackedFunction
from gadesk.evaluation.python.watching import FileWatcher

Function = Callable[..., Any]
Code = Script | PackedFunction | Function
SLICE_SECONDS = 0.01
"""Calls are handed over once they have taken this long, so that no slow one is lost with a later one."""


_NO_FILES = FileUse()


@dataclass(slots=True)
class Progress:
    """How far some calls have got. It holds whatever ends them."""

    calls: int = 0
    values: Floats | None = None
    """A row for each individual that is done."""
    files: FileUse = _NO_FILES
    seconds: float = 0.0

    def rows(self, width: int) -> Floats:
        return np.empty((0, width)) if self.values is None else self.values


class UserFunction:
    """A script or packed function is loaded at the first call, which must then be in a worker."""

    def __init__(self, code: Code, signature: Signature, *, watched: bool = True) -> None:
        self._code, self.signature = code, signature
        self._function = code if callable(code) else None
        self._generators: Generators | None = None
        suspects = code.named_files() if isinstance(code, Script) else ()
        self._watcher = FileWatcher(suspects) if watched else None

    def call(
        self, individuals: Sequence[Any], seeds: Array | None, progress: Progress, piece: int | None = None
    ) -> None:
        """If the calls are slow, it makes only the first of them. A batch is cut into pieces of that size."""
        try:
            if self._watcher is None:
                self._call(individuals, seeds, progress, piece)
            else:
                with self._watcher.watching():
                    self._call(individuals, seeds, progress, piece)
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
        self, individuals: Sequence[Any], seeds: Array | None, progress: Progress, piece: int | None
    ) -> None:
        function = self._function or self._load()
        is_batch = self.signature.batch
        size = (piece or len(individuals)) if is_batch else 1
        if seeds is not None and self._generators:
            function = partial(_seeded, function, self._generators, iter(seeds[::size].tolist()))
        began = perf_counter()
        try:
            if is_batch:
                self._call_in_pieces(function, individuals, size, began + SLICE_SECONDS, progress)
            else:
                self._call_each(function, individuals, began + SLICE_SECONDS, progress)
        finally:
            progress.seconds = perf_counter() - began

    def _call_in_pieces(
        self, function: Function, individuals: Sequence[Any], size: int, until: float, progress: Progress
    ) -> None:
        while progress.calls < len(individuals):
            piece = individuals[progress.calls : progress.calls + size]
            progress.calls += len(piece)
            rows = batch_rows(function(as_batch(piece)), len(piece), self.signature)
            progress.values = rows if progress.values is None else np.concatenate([progress.values, rows])
            if perf_counter() > until:
                break

    def _call_each(
        self, function: Function, individuals: Sequence[Any], until: float, progress: Progress
    ) -> None:
        signature, width = self.signature, self.signature.width
        is_single = width == 1
        values: list[float] = []
        try:
            # An array finds its end by making an IndexError, which takes as long as several calls.
            for individual in islice(individuals, len(individuals)):
                value = function(individual)
                if is_single and isinstance(value, float):
                    values.append(value)
                else:
                    values += one_row(value, signature)
                if perf_counter() > until:
                    break
        except BaseException:
            progress.calls = 1  # The one that gave no score.
            raise
        finally:
            progress.values = rows_of(values, width)
            progress.calls = min(progress.calls + len(progress.values), len(individuals))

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
