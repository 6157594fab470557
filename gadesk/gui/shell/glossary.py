"""The terms of the field, with a filter, and labels that link to them."""

from html import escape

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QDialog, QLabel, QLineEdit, QTextBrowser, QToolTip, QVBoxLayout, QWidget

from gadesk.gui.messages import plain_tooltip
from gadesk.teaching.glossary import glossary


class Glossary(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Glossary")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(560, 560)
        self.search, self.entries = (
            QLineEdit(placeholderText="Search", clearButtonEnabled=True),
            QTextBrowser(),
        )
        self.search.setAccessibleName("Search the glossary")
        self.search.textChanged.connect(self._show)
        layout = QVBoxLayout(self)
        layout.addWidget(self.search)
        layout.addWidget(self.entries)
        self._show("")

    def _show(self, wanted: str) -> None:
        """The term itself comes first, then the terms that contain it, then those whose meanings do."""
        wanted, terms = wanted.strip().lower(), glossary()
        found = [term for term in terms if wanted in f"{term} {terms[term]}".lower()]
        found.sort(key=lambda term: (term.lower() != wanted, wanted not in term.lower()))
        entries = [f"<p><b>{escape(term)}</b><br>{escape(terms[term])}</p>" for term in found]
        self.entries.setHtml("".join(entries) or "No term has those letters.")


def look_up(window: QWidget, term: str) -> None:
    dialog = next((each for each in window.findChildren(Glossary) if each.isVisible()), None) or Glossary(
        window
    )
    dialog.search.setText(term)
    dialog.show()
    dialog.raise_()


class LinkedLabel(QLabel):
    """Shows HTML from `linked`. Pointing at a term explains it, and a click opens the glossary there."""

    def __init__(self, html: str = "") -> None:
        super().__init__(html, wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.linkActivated.connect(self._look_up)
        self.linkHovered.connect(self._explain)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:  # Links keep the colour that they were set in.
            html = self.text()
            self.clear()
            self.setText(html)

    def _look_up(self, term: str) -> None:
        look_up(self.window(), term)

    def _explain(self, term: str) -> None:
        QToolTip.showText(QCursor.pos(), plain_tooltip(glossary()[term]) if term else "", self)
