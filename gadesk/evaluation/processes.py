"""Starting worker processes that import nothing from the current folder, and that end with gadesk."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

from gadesk.core.console import print_to_log, take_unseen_console
from gadesk.core.orphans import end_with_parent

PACKAGE_FOLDER = Path(__file__).parent.parent
_SAFE_PATH = "PYTHONSAFEPATH"
_TORN_SECONDS = 2
_starting = threading.Lock()


def start_processes(count: int, prepare: Callable[[], object], environment: Mapping[str, str] = {}) -> Any:
    """A loky executor, each of whose processes has called `prepare`."""
    from loky import ProcessPoolExecutor

    arguments = (prepare, _SAFE_PATH in os.environ)
    with _starting, _without_current_folder():
        executor = ProcessPoolExecutor(
            count, initializer=_begin, initargs=arguments, env={_SAFE_PATH: "1", **environment}
        )
        executor.submit(os.getpid)  # The first task starts the processes.
    if sys.platform != "win32":  # There, pipes carry whole messages.
        parts = (executor._executor_manager_thread, executor._processes, executor._result_queue)
        threading.Thread(target=_end_torn_reads, args=parts, daemon=True).start()
    return executor


def start_process(work: Callable[[], object]) -> Any:
    """A process like those of an executor, which only calls `work`."""
    from loky.backend.process import LokyProcess

    process = LokyProcess(target=_begin, args=(work, _SAFE_PATH in os.environ), env={_SAFE_PATH: "1"})
    with _starting, _without_current_folder():
        process.start()
    return process


def _end_torn_reads(manager: threading.Thread, processes: Mapping[int, Any], results: Any) -> None:
    """If a worker dies halfway through sending a result, loky waits for the rest for ever.

    Once no writer is left, it reads the end of the pipe and reports the pool as broken.
    """
    while manager.is_alive():
        workers = list(processes.values())
        try:
            ended = wait([each.sentinel for each in workers], _TORN_SECONDS)
            if not ended:
                continue
            manager.join(_TORN_SECONDS)
            if manager.is_alive() and any(each.sentinel in ended for each in list(processes.values())):
                for each in workers:
                    each.terminate()
                # loky closes its own end later, so it is replaced here and not closed.
                with Path(os.devnull).open("wb") as nowhere:
                    os.dup2(nowhere.fileno(), results._writer.fileno(), inheritable=False)
                return
        except (OSError, ValueError):  # The pool has closed its handles meanwhile.
            manager.join(_TORN_SECONDS)


def is_current_folder(entry: str) -> bool:
    """Whether an entry of `sys.path` is there only because Python was started in that folder."""
    asked_for = [*os.environ.get("PYTHONPATH", "").split(os.pathsep), str(PACKAGE_FOLDER.parent)]
    current = Path.cwd().resolve()
    return Path(entry).resolve() == current and all(
        Path(each).resolve() != current for each in asked_for if each
    )


@contextmanager
def _without_current_folder() -> Iterator[None]:
    """Workers, and the helpers that loky starts beside them, copy this process's path and environment."""
    path, had_setting = sys.path, _SAFE_PATH in os.environ
    sys.path = [entry for entry in path if not is_current_folder(entry)]
    os.environ.setdefault(_SAFE_PATH, "1")
    try:
        yield
    finally:
        sys.path = path
        if not had_setting:
            del os.environ[_SAFE_PATH]


def _begin(prepare: Callable[[], object], keeps_safe_path: bool) -> None:
    if not keeps_safe_path:  # A program that the user's code starts should find its own neighbours.
        os.environ.pop(_SAFE_PATH, None)
    for name in ("SIGINT", "SIGHUP"):  # Ctrl-C and a closed terminal are the parent's to deal with.
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    if sys.stderr is None:
        print_to_log()
    take_unseen_console()
    os.dup2(2, 1)  # What the user's code prints must not get among gadesk's results.
    sys.stdout = sys.stderr
    if (
        sys.platform == "linux"
    ):  # As in a script. A process that starts afresh could not find the user's code.
        multiprocessing.set_start_method("fork", force=True)
    end_with_parent()
    prepare()
