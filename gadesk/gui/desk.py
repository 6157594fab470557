"""A page of views, each in a dock that can be moved, maximised and closed."""

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtWidgets import QMainWindow

from gadesk.gui.appearance import Appearance
from gadesk.gui.dock import ViewDock
from gadesk.gui.document import Document
from gadesk.gui.views.base import views


class Desk(QMainWindow):
    def __init__(self, page: str, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockNestingEnabled(True)
        self.docks = {
            view.kind: ViewDock(view(), document, appearance) for view in views() if page in view.pages
        }
        self._before_maximising: QByteArray | None = None
        for dock in self.docks.values():
            dock.maximise_asked.connect(self._maximise)
        self.reset_layout()

    def reset_layout(self) -> None:
        """Two columns, filled row by row. A view that is left over gets a whole row below."""
        self._before_maximising = None
        docks = list(self.docks.values())
        paired = docks[: len(docks) // 2 * 2]
        for dock in docks:
            self.removeDockWidget(dock)
            dock.setFloating(False)
        for dock in paired[:2]:
            self.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, dock)
        for above, dock in zip(paired, paired[2:], strict=False):
            self.splitDockWidget(above, dock, Qt.Orientation.Vertical)
        for dock in docks[len(paired) :]:
            self.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, dock)
        for dock in docks:
            dock.show()
        self.resizeDocks(paired, [1000] * len(paired), Qt.Orientation.Horizontal)
        self.resizeDocks(docks, [self.height() // 2] * len(docks), Qt.Orientation.Vertical)

    def layout_state(self) -> QByteArray:
        return self._before_maximising or self.saveState()

    def _maximise(self) -> None:
        if self._before_maximising is not None:
            self.restoreState(self._before_maximising)
            self._before_maximising = None
            return
        self._before_maximising = self.saveState()
        for dock in self.docks.values():
            dock.setVisible(dock is self.sender())
