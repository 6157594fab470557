"""The Inside page. It is built when first shown, and the worker replays for it only while it is."""

from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from gadesk.gui.document import Document
from gadesk.gui.pages.desk import Desk
from gadesk.gui.pages.inside.schema_bar import SchemaBar
from gadesk.gui.pages.inside.stage_bar import StageBar
from gadesk.gui.pages.inside.worksheet import WorksheetTab
from gadesk.gui.shell.appearance import Appearance
from gadesk.gui.views.base import DIVERSITY, FAMILY, SCHEMATA, STAGES

_BARS = {STAGES: StageBar, FAMILY: None, SCHEMATA: SchemaBar, DIVERSITY: None}


class Inside(QTabWidget):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__(documentMode=True)
        self._document, self._appearance = document, appearance
        self.desks: dict[str, Desk] = {}
        for name in _BARS:
            self.addTab(QWidget(), name)
        self.worksheet = WorksheetTab(document)
        self.addTab(self.worksheet, "Worksheet")
        self.currentChanged.connect(self._prepare)

    def turn_to(self, name: str) -> None:
        if name in _BARS:
            self.setCurrentIndex(list(_BARS).index(name))

    def showEvent(self, _: object) -> None:
        self._prepare()

    def hideEvent(self, _: object) -> None:
        self._document.send(lambda driver: driver.set_studying(False))

    def _prepare(self) -> None:
        name = self.tabText(self.currentIndex())
        studying = name in _BARS and self.isVisible()
        self._document.send(lambda driver: driver.set_studying(studying), activity="Replaying…")
        if not studying or name in self.desks:
            return
        layout = QVBoxLayout(self.currentWidget())
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        bar = _BARS[name]
        if bar:
            layout.addWidget(bar(self._document))
        self.desks[name] = Desk(name, self._document, self._appearance)
        self.desks[name].resize(self.currentWidget().size())
        self.desks[name].reset_layout()
        layout.addWidget(self.desks[name], 1)
