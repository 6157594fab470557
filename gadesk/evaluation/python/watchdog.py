"""Ends a call that hangs in this process."""

import ctypes
import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_POLL_SECONDS = 0.05


class TimeUp(BaseException):
    """Not an Exception, so that the user's own `except Exception` lets it through."""


class Watchdog:
    """Raises TimeUp in the thread that made it, which must also close it.

    In the main thread of a POSIX system it uses a signal, which also ends a wait. Elsewhere, the exception
    comes once the thread next runs Python.
    """

    def __init__(self) -> None:
        self._until, self._thread, self._closed = math.inf, threading.get_ident(), threading.Event()
        self._by_signal = hasattr(signal, "SIGURG") and threading.current_thread() is threading.main_thread()
        if self._by_signal:
            self._earlier_handler = signal.signal(signal.SIGURG, self._on_signal)
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    @contextmanager
    def limiting(self, seconds: float) -> Iterator[None]:
        self._until = time.monotonic() + seconds
        try:
            yield
        finally:
            self._until = math.inf

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
        if self._by_signal:
            signal.signal(signal.SIGURG, self._earlier_handler or signal.SIG_DFL)

    def _on_signal(self, *_: object) -> None:
        if time.monotonic() > self._until:
            raise TimeUp

    def _watch(self) -> None:
        while not self._closed.wait(_POLL_SECONDS):  # Again and again, in case the code catches everything.
            if time.monotonic() <= self._until:
                continue
            if self._by_signal:
                signal.pthread_kill(self._thread, signal.SIGURG)
            else:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(
                    ctypes.c_ulong(self._thread), ctypes.py_object(TimeUp)
                )
