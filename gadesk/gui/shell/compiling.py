"""What the window says while kernels are compiled."""

from PySide6.QtCore import QObject, QTimer, Signal

from gadesk.core import compiling
from gadesk.gui.document import Document

_PATIENCE_MILLISECONDS = 250


class Compiling(QObject):
    """It looks a few times a second, so that the words do not flicker between one kernel and the next."""

    changed = Signal()
    _heard = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.notice = self._under_way = ""
        self._timer = QTimer(self, interval=_PATIENCE_MILLISECONDS)
        self._timer.timeout.connect(self._look)
        self._heard.connect(self._watch)
        self._last = ""
        document.frame_changed.connect(self._end_if_done)
        document.closing.connect(compiling.listen(self._hear))

    def _hear(self, sentence: str) -> None:
        """In the thread that compiles."""
        self._under_way = sentence
        if sentence:
            self._last = sentence
            self._heard.emit()

    def _watch(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _look(self) -> None:
        """Shows whatever has been compiled since the last look."""
        latest, self._last = self._under_way or self._last, ""
        self._say(latest)

    def _end_if_done(self) -> None:
        if not self._under_way:
            self._say("")

    def _say(self, notice: str) -> None:
        if not notice:
            self._timer.stop()
        if notice != self.notice:
            self.notice = notice
            self.changed.emit()
