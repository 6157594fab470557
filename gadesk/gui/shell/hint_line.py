"""One quiet line: what is going wrong, with a button that mends it, or else how sure the answer is."""

import time
from functools import partial
from html import escape

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QSizePolicy, QWidget

from gadesk.gui.background import NewestOnly
from gadesk.gui.document import Document
from gadesk.gui.messages import attempt, plain_tooltip
from gadesk.gui.shell.glossary import LinkedLabel
from gadesk.teaching.glossary import linked, plain
from gadesk.teaching.hints import Hint, hint
from gadesk.workbench.frame import Frame
from gadesk.workbench.sizes import is_large

_READING_SECONDS = 3


def _findings(frame: Frame) -> tuple[Hint | None, str]:
    """Any hint, and how sure the answer of a finished run is."""
    if frame.generation is None or frame.task is not frame.recipe.task:
        return None, ""
    chances, has_ended = frame.chances, frame.stopped_by and not (frame.running or frame.in_past)
    found = None if chances is None else hint(frame.shown, frame.recipe, frame.run.history, chances)
    return found, frame.certainty if has_ended else ""


class HintLine(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.hint: Hint | None = None
        self._subject: object = None
        self._shown_at, self._looking = 0.0, NewestOnly(self)
        self.text, self.remedy = LinkedLabel(), QPushButton()
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.remedy.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.remedy.clicked.connect(self._mend)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 0, 6, 0)
        row.addWidget(self.text, 1)
        row.addWidget(self.remedy)
        document.frame_changed.connect(self._show)
        self.remedy.hide()
        self._fit()

    def _fit(self) -> None:
        """It always has room for two lines, or the views would jump with each hint."""
        self.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def _show(self, frame: Frame) -> None:
        subject, now = (frame.run.entry, frame.recipe), time.monotonic()
        if (
            frame.running
            and self.hint
            and subject == self._subject
            and now < self._shown_at + _READING_SECONDS
        ):
            return
        self._subject, self._shown_at = subject, now
        self._looking.ask(partial(_findings, frame), self._say, quick=not is_large(frame))

    def _say(self, findings: tuple[Hint | None, str]) -> None:
        self.hint, verdict = findings
        self.text.setText(linked(f"Hint: {self.hint.text}") if self.hint else escape(verdict, quote=False))
        words = plain(self.hint.text) if self.hint else verdict
        self.setToolTip(plain_tooltip(words) if words else "")  # A narrow window may cut the text short.
        self.remedy.setVisible(self.hint is not None)
        if self.hint:
            self.remedy.setText(self.hint.remedy)
            self.remedy.setToolTip(
                plain_tooltip("Changes the setting from the next generation on. Undo takes it back.")
            )

    def _mend(self) -> None:
        if self.hint:
            attempt(self, partial(self._document.edit, self.hint.changes))
