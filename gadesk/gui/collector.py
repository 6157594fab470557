"""Runs Python's garbage collector on the window's thread. On any other it might destroy Qt's objects."""

import gc
import sys
import time

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QCursor

_QUICK_BLOCKS = 300_000
"""A full collection goes through so many of Python's blocks of memory in about 30 ms."""
_ABSENCE_SECONDS = 20


class Collector(QObject):
    """A full collection stops every thread. One that would be felt waits until the user is not working."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._blocks_at_start = sys.getallocatedblocks()
        self._pointer, self._used_at = QCursor.pos(), time.monotonic()
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self.collect)
        self._timer.start()
        gc.disable()

    def note_use(self) -> None:
        self._used_at = time.monotonic()

    def collect(self) -> None:
        young, middle, old = (
            count > most for count, most in zip(gc.get_count(), gc.get_threshold(), strict=True)
        )
        if old and self._may_stop_everything():
            gc.collect()
        elif middle or young:
            gc.collect(1 if middle else 0)

    def _may_stop_everything(self) -> bool:
        if self._pointer != QCursor.pos():
            self._pointer = QCursor.pos()
            self.note_use()
        return (
            time.monotonic() > self._used_at + _ABSENCE_SECONDS
            or sys.getallocatedblocks() < self._blocks_at_start + _QUICK_BLOCKS
        )

    def close(self) -> None:
        self._timer.stop()
        gc.enable()
