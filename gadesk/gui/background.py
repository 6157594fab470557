"""Work beside the window that is not the session's."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, ClassVar
from weakref import WeakSet

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

Reply = Callable[[Any], object]


class BackgroundJobs(QObject):
    """One job at a time. A newer one replaces a job that is still waiting, and only the newest is
    answered."""

    _ended = Signal(object, object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._newest: Future[Any] | None = None
        self._ended.connect(self._answer, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._newest is not None

    def ask(self, job: Callable[[], Any], then: Reply, otherwise: Reply) -> None:
        self.forget()
        self._newest = self._thread.submit(job)
        self._newest.add_done_callback(lambda future: self._ended.emit(future, then, otherwise))

    def forget(self) -> None:
        newest, self._newest = self._newest, None
        if newest is not None:
            newest.cancel()

    def _answer(self, future: "Future[Any]", then: Reply, otherwise: Reply) -> None:
        if future is self._newest:
            self._newest = None
            error = future.exception()
            otherwise(error) if error else then(future.result())

    def close(self) -> None:
        self.forget()
        self._thread.shutdown()


# One thread for every picture, so that a view is never drawn by two at once.
_DRAWING = ThreadPoolExecutor(1, thread_name_prefix="Drawing")


class NewestOnly(QObject):
    """Keeps a picture up to date. Unlike `BackgroundJobs`, it answers a job that a newer one has overtaken,
    or a running picture would never be shown. Of the jobs that are waiting, only the newest is done."""

    _ended = Signal(object)
    _at_work: ClassVar[WeakSet["NewestOnly"]] = WeakSet()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: tuple[Callable[[], Any], Reply] | None = None
        self._then: Reply | None = None
        self._ended.connect(self._answer, Qt.ConnectionType.QueuedConnection)

    @classmethod
    def any_busy(cls) -> bool:
        return any(map(isValid, cls._at_work))

    def ask(self, job: Callable[[], Any], then: Reply, *, quick: bool = False) -> None:
        """A quick job is done here and now, unless another is under way."""
        if self in self._at_work:
            self._waiting = job, then
            if quick:
                self._then = None
        elif quick:
            then(job())
        else:
            self._then = then
            self._at_work.add(self)
            _DRAWING.submit(job).add_done_callback(self._announce)

    def forget(self) -> None:
        self._waiting = self._then = None

    def _announce(self, future: "Future[Any]") -> None:
        with suppress(RuntimeError):  # Its owner is gone.
            self._ended.emit(future)

    def _answer(self, future: "Future[Any]") -> None:
        then, waiting = self._then, self._waiting
        self.forget()
        self._at_work.discard(self)
        if waiting is not None:
            self.ask(*waiting)
        if then is not None:
            then(future.result())
