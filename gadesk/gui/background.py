"""Work beside the window that is not the session's."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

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
