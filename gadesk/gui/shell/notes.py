"""The session's notes, which are the user's own."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QPlainTextEdit

from gadesk.gui.document import Document
from gadesk.storage.session import Session


class Notes(QPlainTextEdit):
    def __init__(self, document: Document) -> None:
        super().__init__(placeholderText="Notes, which are saved with the session", tabChangesFocus=True)
        self._document = document
        self.setAccessibleName("Notes")
        self.setAcceptDrops(False)  # Dropped files are the window's.
        self.toggle = QAction("&Notes", self)
        self.toggle.setCheckable(True)
        self.toggle.toggled.connect(self.setVisible)
        self.textChanged.connect(self._keep)
        document.session_changed.connect(self._take)
        self.hide()

    def _take(self, session: Session) -> None:
        self.blockSignals(True)
        self.setPlainText(session.notes)
        self.blockSignals(False)
        self.toggle.setChecked(bool(session.notes))

    def _keep(self) -> None:
        notes = self.toPlainText()
        self._document.send(lambda driver: driver.annotate(notes=notes))
