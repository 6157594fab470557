"""A page of views, each in a dock that can be moved, maximised and closed."""

from PySide6.QtCore import QByteArray, QEvent, Qt
from PySide6.QtWidgets import QMainWindow

from gadesk.gui.document import Document
from gadesk.gui.pages.dock import ViewDock
from gadesk.gui.shell.appearance import Appearance
from gadesk.gui.views.base import views


class Desk(QMainWindow):
    _rearranged = True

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
            dock.dockLocationChanged.connect(lambda _: setattr(self, "_rearranged", True))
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
        self._rearranged = False
        self._even_out()

    def _even_out(self) -> None:
        docks = list(self.docks.values())
        paired = docks[: len(docks) // 2 * 2]
        self.resizeDocks(paired, [1000] * len(paired), Qt.Orientation.Horizontal)
        self.resizeDocks(docks, [self.height() // 2] * len(docks), Qt.Orientation.Vertical)

    def event(self, event: QEvent) -> bool:
        """Qt's shares drift when the page shrinks and grows. They are kept even until the user sets
        others."""
        if event.type() == QEvent.Type.MouseButtonRelease:  # The page itself is hit only on a divider.
            self._rearranged = True
        elif event.type() == QEvent.Type.Resize and self._is_as_reset():
            self._even_out()
        return super().event(event)

    def _is_as_reset(self) -> bool:
        return not self._rearranged and not any(
            dock.isHidden() or dock.isFloating() for dock in self.docks.values()
        )

    def restore(self, state: QByteArray) -> None:
        self._rearranged = self.restoreState(state)

    def layout_state(self) -> QByteArray:
        return QByteArray() if self._is_as_reset() else self._before_maximising or self.saveState()

    def _maximise(self) -> None:
        if self._before_maximising is not None:
            self.restoreState(self._before_maximising)
            self._before_maximising = None
            return
        self._before_maximising = self.saveState()
        for dock in self.docks.values():
            dock.setVisible(dock is self.sender())
