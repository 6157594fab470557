"""The main window, which puts the parts together."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.engine.catalogue import plugin_warnings
from gadesk.evaluation.python.consent import PermissionWanted
from gadesk.gui.document import Document
from gadesk.gui.forms.calls import CallStrip
from gadesk.gui.forms.form import Form
from gadesk.gui.forms.judging import ScoringStrip
from gadesk.gui.forms.own_code import OwnCodeCommands
from gadesk.gui.forms.own_problems import OwnProblems
from gadesk.gui.forms.trials import Trials
from gadesk.gui.messages import show_error
from gadesk.gui.pages.desk import Desk
from gadesk.gui.pages.experiments.host import Experiments
from gadesk.gui.pages.inside.page import Inside
from gadesk.gui.shell.about import icon
from gadesk.gui.shell.appearance import Appearance
from gadesk.gui.shell.controls import DESK_PAGE, EXPERIMENTS_PAGE, START_PAGE, Controls
from gadesk.gui.shell.cores import restore_core_limit
from gadesk.gui.shell.files import Files
from gadesk.gui.shell.hint_line import HintLine
from gadesk.gui.shell.lesson_panel import LessonPanel
from gadesk.gui.shell.menus import Menus
from gadesk.gui.shell.notes import Notes
from gadesk.gui.shell.runs import RunList
from gadesk.gui.shell.status import Status
from gadesk.gui.shell.ways_in import start_page
from gadesk.gui.views.base import DESK

_SIDE_PIXELS = 330
_USUAL_SIZE = QSize(1600, 950)


class Window(QMainWindow):
    def __init__(self, *, expects_file: bool = False) -> None:
        """If it `expects_file`, the example is not compiled until someone turns to it."""
        super().__init__()
        restore_core_limit()  # Before the document sets its worker going.
        self.appearance = Appearance(self)
        self.document = Document(self, lambda: self.experiments.lab.experiments)
        if not expects_file:
            self.document.prepare_example()
        self.files = Files(
            self, self.document, lambda *design: self.experiments.propose(*design), self._is_tuning
        )
        self.controls = Controls(self.document, self.appearance)
        self.form, self.runs = Form(self.document), RunList(self.document)
        self.desk = Desk(DESK, self.document, self.appearance)
        self.inside = Inside(self.document, self.appearance)
        self.notes, self.hints = Notes(self.document), HintLine(self.document)
        self.lesson = LessonPanel(self.document)
        self.judging = ScoringStrip(self.document, self.appearance)
        self.trials, self.calls = Trials(self.document), CallStrip(self.document)
        self.own = OwnProblems(self, self.document)
        self.form.edit.clicked.connect(self.own.edit)
        self.form.file_chosen.connect(self.own.use_file)
        self.status = Status(self.document)
        self.own_code = OwnCodeCommands(self, self.document, self.status.tell)
        self.form.code_wanted.connect(self.own_code.act)
        self.files.use_operators = self.own_code.use_file
        self.own.open_editor = self.own_code.open_editor
        self._may_close = False

        self.side = QTabWidget(documentMode=True)
        self.side.addTab(self.form, "Settings")
        self.side.addTab(self.runs, "Runs")
        self.experiments: Experiments = Experiments(
            self.document, self.appearance, self.side, self.files.open
        )
        self.experiments.wanted.connect(lambda on: self.controls.pages.setCurrentIndex(EXPERIMENTS_PAGE * on))
        self.experiments.lab.permission_wanted.connect(self.own.ask_permission)
        self._splitter = QSplitter()
        self._left = QSplitter(Qt.Orientation.Vertical)
        self._left.addWidget(self.lesson)
        self._left.addWidget(self.notes)
        self._left.addWidget(self.side)
        self._left.setSizes([5700, 2400, 3600])
        self._splitter.addWidget(self._left)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.desk)
        self._pages.addWidget(self.inside)
        self._pages.addWidget(self.experiments)
        self.controls.pages.currentChanged.connect(self._turn_to)
        self.controls.run.triggered.connect(self._leave_experiments)
        self._hint_room = QWidget()
        hint_layout = QVBoxLayout(self._hint_room)
        hint_layout.addWidget(self.hints)
        hint_layout.setContentsMargins(0, 0, 0, 0)
        right = QWidget()
        work = QVBoxLayout(right)
        work.setContentsMargins(0, 0, 0, 0)
        work.setSpacing(0)
        for strip in (self.judging, self.trials, self.calls):
            work.addWidget(strip)
        work.addWidget(self._pages, 1)
        work.addWidget(self._hint_room)
        self._splitter.addWidget(right)
        self._splitter.setStretchFactor(1, 1)
        self.addToolBar(self.controls)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        QApplication.setWindowIcon(icon())
        self.files.autosave.troubled.connect(self.status.warn)
        self.menus = Menus(self)
        self.start = start_page(self)
        self._centre = QStackedWidget()
        self._centre.addWidget(self._splitter)
        self._centre.addWidget(self.start)
        self.setCentralWidget(self._centre)
        for signal in (
            self.document.recipe_changed,
            self.document.session_changed,
            self.controls.run.triggered,
            self.controls.step.triggered,
            self.controls.reset.triggered,
        ):
            signal.connect(self.leave_start)

        self.document.failed.connect(self.report)
        self.document.frame_changed.connect(self._show_title)
        self.appearance.changed.connect(self.fit_side)
        self._show_title()
        self.fit_side()
        room = self.screen().availableSize()
        self.resize(_USUAL_SIZE.boundedTo(room))
        if self.size() != _USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(cast(QByteArray, QSettings().value("geometry", QByteArray())))
        self.desk.restore(cast(QByteArray, QSettings().value("desk", QByteArray())))
        self.controls.pages.setCurrentIndex(START_PAGE)
        if warnings := plugin_warnings():
            QTimer.singleShot(0, self, lambda: show_error(self, InputError(".\n\n".join(warnings))))

    def begin(self, path: Path | None) -> None:
        """Until the file has been read, there is nothing of the user's to run."""

        def allow_running(allowed: bool) -> None:
            for action in (self.controls.run, self.controls.step, self.controls.reset):
                action.setEnabled(allowed)

        self.files.begin(path)
        if path is not None:
            allow_running(False)
            self.document.send(bool, lambda _: allow_running(True), activity=None)

    def _is_tuning(self) -> bool:
        """Unlike an experiment's runs, a tuning is no part of the session until it ends."""
        running = self.experiments.lab.running
        return running is not None and bool(running.design.tune)

    def leave_start(self) -> None:
        if self.controls.pages.currentIndex() == START_PAGE:
            self.controls.pages.setCurrentIndex(DESK_PAGE)

    def _turn_to(self, page: int) -> None:
        was_at_start = self._centre.currentWidget() is self.start
        if page == START_PAGE:
            self._centre.setCurrentWidget(self.start)
            self.start.setFocus()  # Not one of its buttons, so that Space runs.
            return
        self.document.prepare_example()
        self.experiments.set_shown(page == EXPERIMENTS_PAGE)
        self._hint_room.setVisible(page != EXPERIMENTS_PAGE)
        self._pages.setCurrentIndex(page)
        self._centre.setCurrentWidget(self._splitter)  # Last, so that only the page wanted is drawn.
        if was_at_start:
            (self.desk, self.inside, self.experiments)[page].setFocus()

    def _leave_experiments(self) -> None:
        """Run is the desk's, and should not seem to do nothing."""
        if self.document.running and self.controls.pages.currentIndex() == EXPERIMENTS_PAGE:
            self.controls.pages.setCurrentIndex(DESK_PAGE)

    def fit_side(self) -> None:
        width = round(_SIDE_PIXELS * self.appearance.theme.scale)
        self.side.setMinimumWidth(width - 30)
        self._splitter.setSizes([width, max(self.width() - width, 600)])

    def _show_title(self) -> None:
        document = self.document
        name = document.path.name if document.path else "Untitled"
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – gadesk")
        self.setWindowModified(document.frame.modified)

    def report(self, error: BaseException) -> None:
        if isinstance(error, PermissionWanted):
            self.own.ask_permission(error.script, partial(self.document.set_running, True))
        else:
            show_error(self, error)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Not a shortcut, since a tick box or button that has the focus needs Space first.
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.controls.run.trigger()
        elif event.key() == Qt.Key.Key_Escape and self.document.is_seeking:
            self.document.set_running(False)
        elif event.key() == Qt.Key.Key_Escape:
            self.document.select(None)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # A move would let the file manager delete the file.
        event.accept()
        self.files.open(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        self.trials.cells.finish_typing()
        unsaved = self.document.frame.modified or self.document.running or not self.document.settled
        if not self._may_close and (unsaved or self._is_tuning()):
            event.ignore()
            self.files.once_safe(self.close_now)
            return
        QSettings().setValue("geometry", self.saveGeometry())
        QSettings().setValue("desk", self.desk.layout_state())
        self.files.autosave.close()
        self.document.close()
        self.experiments.finish()
        self.own.close()
        self.own_code.close()

    def close_now(self) -> None:
        self._may_close = True
        self.close()
