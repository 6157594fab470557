"""The terms of the field, with a filter."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QTextBrowser, QVBoxLayout, QWidget

from gadesk.storage.lessons import glossary


class Glossary(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Glossary")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(560, 560)
        self._terms = glossary()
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
        found = [
            f"<p><b>{escape(term)}</b><br>{escape(meaning)}</p>"
            for term, meaning in self._terms.items()
            if wanted.strip().lower() in f"{term} {meaning}".lower()
        ]
        self.entries.setHtml("".join(found) or "No term has those letters.")
