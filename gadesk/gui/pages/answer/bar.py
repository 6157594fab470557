"""Above the desk, for a user's own problem: the way to the algorithm's views and back, and the report."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QSizePolicy, QToolBar, QWidget

from gadesk.gui.document import Document
from gadesk.gui.shell.appearance import Appearance


class AnswerBar(QToolBar):
    def __init__(self, document: Document, appearance: Appearance, report: Callable[[], None]) -> None:
        super().__init__("Layout", movable=False)
        self.setObjectName("layout")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.setIconSize(QSize(16, 16))
        self.toggleViewAction().setVisible(False)
        self._layouts = QActionGroup(self)
        for text, icon, tip in (
            ("The answer", "flag-checkered", "The answer, its constraints and its progress"),
            ("The algorithm", "dna", "The population, the selection and the algorithm's settings"),
        ):
            action = self.addAction(text)
            action.setToolTip(tip)
            action.setCheckable(True)
            appearance.decorate(self._layouts.addAction(action), icon)
        self._layouts.triggered.connect(
            lambda action: document.show_algorithm(action is self._layouts.actions()[1])
        )
        document.algorithm_shown.connect(self._show)
        self._show(document.shows_algorithm)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(gap)
        self.report = self.addAction("Report…", report)
        self.report.setToolTip("Write the answer on one page, as PDF or HTML")
        appearance.decorate(self.report, "file-document-outline")
        document.frame_changed.connect(lambda frame: self.report.setEnabled(frame.generation is not None))

    def _show(self, shows_algorithm: bool) -> None:
        self._layouts.actions()[shows_algorithm].setChecked(True)
