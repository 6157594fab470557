"""A page of views, each in a dock that can be moved, maximised and closed."""

from typing import NamedTuple

from PySide6.QtCore import QByteArray, QEvent, Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow

from gadesk.analysis.subject import is_best_seen, is_own
from gadesk.gui.document import Document
from gadesk.gui.pages.answer.bar import AnswerBar
from gadesk.gui.pages.answer.dock import AnswerDock
from gadesk.gui.pages.dock import ViewDock
from gadesk.gui.shell.appearance import Appearance
from gadesk.gui.views.base import DESK, views

_ANSWER, _PICTURE, _PROGRESS = "answer", "solution", "fitness"


class Job(NamedTuple):
    """Each has its layout."""

    is_own: bool = False
    lead: str = ""
    """What is shown first and large. Without one, the views are those of the algorithm."""
    silent: frozenset[str] = frozenset()
    """The views that say nothing about the method in use."""


_WATCHING = Job()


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
        self._job = _WATCHING
        self._states: dict[Job, QByteArray] = {}
        """How the user has arranged the views for the other jobs."""
        self._document = document
        self._everything: dict[str, ViewDock | AnswerDock] = dict(self.docks)
        if page == DESK:
            self.answer = self._everything[_ANSWER] = AnswerDock(document, appearance)
            self.answer.setParent(self)  # Or, if it is never docked, it outlives the window.
            self.bar = AnswerBar(document, appearance, self.answer.ask_for_report)
            self.addToolBar(self.bar)
            self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
            self._method: object = None
            document.frame_changed.connect(self._suit_job)
            document.algorithm_shown.connect(self._suit_job)
        for dock in self._everything.values():
            dock.maximise_asked.connect(self._maximise)
            dock.dockLocationChanged.connect(lambda _: setattr(self, "_rearranged", True))
        self.reset_layout()

    def _suit_job(self) -> None:
        frame, job = self._document.frame, _WATCHING
        method = frame.recipe.problem.kind, frame.recipe.algorithm.method.kind
        if is_own(frame.recipe.problem):
            silent = self._job.silent if method == self._method else frozenset()
            # Views do not come and go while a run is under way.
            if frame.generation is not None and not (frame.running and method == self._method):
                silent = frozenset(
                    kind for kind, dock in self.docks.items() if not dock.view.is_telling(frame)
                )
                self._method = method
            lead = _PICTURE if is_best_seen(frame.task) else _ANSWER
            job = Job(True, "" if self._document.shows_algorithm else lead, silent)
        if job != self._job:
            self._states[self._job] = self._state()
            self._job = job
            self._take_up_job()

    def _take_up_job(self) -> None:
        state = self._states.get(self._job)
        self.reset_layout()
        if state:
            self._rearranged = self.restoreState(state)
        self.bar.setVisible(self._job.is_own)
        if not self._job.lead:
            self.answer.hide()

    @property
    def _in_use(self) -> list[QDockWidget]:
        """With an answer, the one that leads comes first."""
        job, kinds = self._job, list(self.docks)
        if job.lead:
            kinds = [job.lead, _PICTURE if job.lead == _ANSWER else _ANSWER, _PROGRESS]
        return [self._everything[kind] for kind in kinds if kind not in job.silent]

    def reset_layout(self) -> None:
        self._before_maximising = None
        for dock in self._everything.values():
            self.removeDockWidget(dock)
            dock.setFloating(False)
        docks = self._in_use
        (self._arrange_around_first if self._job.lead else self._arrange_in_pairs)(docks)
        for each in docks:
            each.show()
        if _ANSWER in self._everything:
            self.bar.setVisible(self._job.is_own)
            self.answer.toggleViewAction().setVisible(bool(self._job.lead))
        for dock in self.docks.values():
            dock.toggleViewAction().setVisible(dock in docks)
        self._rearranged = False
        self._even_out()

    def _arrange_in_pairs(self, docks: list[QDockWidget]) -> None:
        """Two columns, filled row by row. A view that is left over gets a whole row below."""
        paired = docks[: len(docks) // 2 * 2]
        for dock in paired[:2]:
            self.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, dock)
        for above, dock in zip(paired, paired[2:], strict=False):
            self.splitDockWidget(above, dock, Qt.Orientation.Vertical)
        for dock in docks[len(paired) :]:
            self.addDockWidget(Qt.DockWidgetArea.BottomDockWidgetArea, dock)

    def _arrange_around_first(self, docks: list[QDockWidget]) -> None:
        """The first has the whole height, and the others share a column beside it."""
        for dock in docks[:2]:
            self.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, dock)
        for dock in docks[2:]:
            self.splitDockWidget(docks[1], dock, Qt.Orientation.Vertical)

    def _even_out(self) -> None:
        docks, height = self._in_use, self.height()
        if self._job.lead:
            shares = [620, 380] if self._job.lead == _ANSWER else [490, 510]
            self.resizeDocks(
                docks[:2], [self.width() * each // 1000 for each in shares], Qt.Orientation.Horizontal
            )
            self.resizeDocks(docks[1:], [height // 2] * (len(docks) - 1), Qt.Orientation.Vertical)
            return
        paired = docks[: len(docks) // 2 * 2]
        self.resizeDocks(paired, [1000] * len(paired), Qt.Orientation.Horizontal)
        self.resizeDocks(docks, [height // 2] * len(docks), Qt.Orientation.Vertical)

    def event(self, event: QEvent) -> bool:
        """Qt's shares drift when the page shrinks and grows. They are kept even until the user sets
        others."""
        if event.type() == QEvent.Type.MouseButtonRelease:  # The page itself is hit only on a divider.
            self._rearranged = True
        elif event.type() == QEvent.Type.Resize and self._is_as_reset():
            self._even_out()
        return super().event(event)

    def _is_as_reset(self) -> bool:
        return not self._rearranged and not any(dock.isHidden() or dock.isFloating() for dock in self._in_use)

    def restore(self, state: QByteArray) -> None:
        """The layout for watching a genetic algorithm, which is the one that is kept for the next launch."""
        self._states[_WATCHING] = state
        if self._job == _WATCHING:
            self._take_up_job()

    def layout_state(self) -> QByteArray:
        return self._state() if self._job == _WATCHING else self._states[_WATCHING]

    def _state(self) -> QByteArray:
        return QByteArray() if self._is_as_reset() else self._before_maximising or self.saveState()

    def _maximise(self) -> None:
        if self._before_maximising is not None:
            self.restoreState(self._before_maximising)
            self._before_maximising = None
            return
        self._before_maximising = self.saveState()
        for dock in self._in_use:
            dock.setVisible(dock is self.sender())
