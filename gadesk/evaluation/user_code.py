"""Calls a user's fitness function, in worker processes that can be killed. They import only this."""

import faulthandler
import numbers
import os
import re
import sys
import tempfile
import threading
import time
import traceback
import types
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gadesk.core import interruption
from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError, excerpt

_OWN_FOLDER = str(Path(__file__).parent.parent)


class Script(NamedTuple):
    source: str
    path: str
    function: str


class Job(NamedTuple):
    fitness: Script | Callable[..., Any]
    batch: bool


@lru_cache(4)
def _load(script: Script) -> Callable[..., Any]:
    module = sys.modules["gadesk_fitness"] = types.ModuleType("gadesk_fitness")
    module.__file__ = script.path
    sys.path.insert(0, str(Path(script.path).absolute().parent))  # So that it can import its neighbours.
    exec(compile(script.source, script.path, "exec"), vars(module))
    if not callable(function := getattr(module, script.function, None)):
        raise InputError(f"has no function called {script.function}", script.path)
    return function  # type: ignore[no-any-return]


def _verdict(value: Any, place: str) -> tuple[float, float]:
    pair = value if isinstance(value, tuple | list | np.ndarray) and np.shape(value) == (2,) else (value, 0)
    if not all(isinstance(each, numbers.Real | np.bool_) for each in pair):
        raise InputError(f"must return a number, or a number and a violation, not {excerpt(value)}", place)
    return float(pair[0]), float(pair[1])


def call(job: Job, individuals: Sequence[Any]) -> Floats:
    """A row of objective and violation for each individual. Any failure becomes an InputError."""
    fitness = job.fitness
    place = fitness.path if isinstance(fitness, Script) else "the fitness function"
    try:
        function = _load(fitness) if isinstance(fitness, Script) else fitness
        values = function(individuals) if job.batch else [function(each) for each in individuals]
        if job.batch and isinstance(values, tuple):
            values = list(zip(*values, strict=True))
        if not hasattr(values, "__len__") or len(values) != len(individuals):
            raise InputError(
                f"must return a score for each of the {len(individuals)} individuals of a batch", place
            )
        return np.array([_verdict(value, place) for value in values])
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        frames = [
            frame
            for frame in traceback.extract_tb(error.__traceback__)
            if not frame.filename.startswith(_OWN_FOLDER)
        ]
        own = [frame for frame in frames if frame.filename == frames[0].filename]
        file, line = (own[-1].filename, own[-1].lineno) if own else (place, getattr(error, "lineno", None))
        raise _fault(f"{type(error).__name__}: {error}", job, file, line) from error


def _fault(cause: str, job: Job, file: str, line: int | None) -> InputError:
    if isinstance(job.fitness, Script) and file == job.fitness.path and line:
        cause += "".join(f", in `{text.strip()}`" for text in job.fitness.source.split("\n")[line - 1 : line])
    return InputError(cause, f"{file}, line {line}" if line else file)


def end_with_parent() -> None:
    """If gadesk is killed, a worker in an endless loop would otherwise run for ever."""

    def watch(parent: int) -> None:
        import psutil

        while os.getppid() == parent and psutil.pid_exists(parent):  # Windows gives an orphan no new parent.
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, args=(os.getppid(),), daemon=True).start()


def _call_in_worker(job: Job, individuals: Sequence[Any], crash_log: str) -> Floats:
    sys.stdout = sys.stderr  # What the user prints must not get into `--json`.
    with Path(crash_log).open("a", encoding="utf-8") as log:
        faulthandler.enable(log, all_threads=False)
        try:
            return call(job, individuals)
        finally:
            faulthandler.disable()


def call_in_workers(
    job: Job, individuals: Sequence[Any], workers: int | None, record: Callable[[slice, Floats], None]
) -> None:
    from loky import cpu_count, get_reusable_executor

    workers = workers or cpu_count()
    executor = get_reusable_executor(workers, timeout=300, initializer=end_with_parent)
    # A batch is cut the same way for any number of workers, in case its size affects the rounding.
    size = max(16, -(-len(individuals) // 8)) if job.batch else max(1, len(individuals) // (16 * workers))
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        log, chunks = (
            Path(folder, "crash"),
            [slice(start, start + size) for start in range(0, len(individuals), size)],
        )
        try:
            pending = {
                executor.submit(_call_in_worker, job, individuals[rows], str(log)): rows for rows in chunks
            }
            while pending:
                for future in wait(pending, 0.02, FIRST_COMPLETED).done:
                    record(pending.pop(future), future.result())
                if pending and interruption.is_asked():
                    raise interruption.Interrupted
        except BaseException as error:
            executor.shutdown(kill_workers=True)
            if interruption.is_asked():  # Ctrl-C reaches the workers too.
                raise interruption.Interrupted from None
            if isinstance(error, BrokenExecutor):
                raise _crash(job, log.read_text("utf-8") if log.exists() else "") from None
            raise


def _crash(job: Job, log: str) -> InputError:
    path = job.fitness.path if isinstance(job.fitness, Script) else "the fitness function"
    places = re.findall(r'File "(.*)", line (\d+)', log)
    file, line = next((place for place in places if Path(place[0]).name == Path(path).name), (path, 0))
    return _fault("the process that ran it crashed", job, path if line else file, int(line))
