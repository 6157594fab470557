"""Processes that each take jobs down a pipe of their own.

An executor's queues pass through two more threads, which takes longer than hundreds of quick calls.
"""

import atexit
import multiprocessing
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing.connection import wait
from typing import Any

from gadesk.evaluation.processes import start_process

Worker = Any
"""The near end of its pipe, whose class depends on the system."""


class Crashed(Exception):
    """A worker has died."""


class Workers:
    def __init__(self, count: int, prepare: Callable[[], object]) -> None:
        self._processes: dict[Worker, Any] = {}
        self._owner = os.getpid()
        atexit.register(self.close)  # It must come before multiprocessing waits for its children.
        for _ in range(count):
            near, far = multiprocessing.Pipe()
            with far:
                self._processes[near] = start_process(partial(_serve, far, prepare))
        self.idle: list[Worker] = []
        self._busy = list(self._processes)

    def send(self, job: Callable[[], Any], *, is_plain: bool = False) -> Worker:
        """To one that is idle. That is the last to have worked, whose caches are warm.

        A job is plain if neither it nor its result holds anything of the user's own making.
        """
        content = _packed((job, is_plain), is_plain)
        worker = self.idle.pop()
        self._busy.append(worker)
        try:
            worker.send_bytes(content)
        except OSError:
            raise Crashed from None
        return worker

    def replies(self, timeout: float) -> Iterator[tuple[Worker, Any]]:
        """What jobs have given, or None from a worker that has just started. It raises what a job raised."""
        ready: list[Worker] = wait(self._busy, timeout)
        if not ready and not all(process.is_alive() for process in self._processes.values()):
            raise Crashed
        for worker in ready:
            try:
                content = worker.recv_bytes()
            except (EOFError, OSError):
                raise Crashed from None
            self._busy.remove(worker)
            self.idle.append(worker)
            reply, error = pickle.loads(content)
            if error is not None:
                raise error
            yield worker, reply

    def close(self) -> None:
        from loky.backend.utils import kill_process_tree

        atexit.unregister(self.close)
        while self._processes and os.getpid() == self._owner:  # A fork has only a copy of them.
            worker, process = self._processes.popitem()
            if process.is_alive():
                kill_process_tree(process)
            worker.close()


def _packed(value: object, is_plain: bool = False) -> bytes:
    """cloudpickle can send functions and classes too, but takes as long as dozens of quick calls."""
    if is_plain:
        return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    import cloudpickle

    return bytes(cloudpickle.dumps(value))


def _serve(pipe: Any, prepare: Callable[[], object]) -> None:
    if sys.platform != "win32":  # A pipe tells of a worker's death only if none of its children holds it.
        os.set_inheritable(pipe.fileno(), False)
        os.register_at_fork(after_in_child=pipe.close)
    prepare()
    reply = _packed((None, None))
    while True:
        try:
            pipe.send_bytes(reply)
            content = pipe.recv_bytes()
        except (EOFError, OSError):  # gadesk has gone.
            os._exit(1)
        try:
            job, is_plain = pickle.loads(content)
            reply = _packed((job(), None), is_plain)
        except BaseException as error:
            reply = _packed((None, error))
