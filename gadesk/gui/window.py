"""The main window, which puts the parts together."""

from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QMenu,
    QMessageBox,
    QSplitter,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.gui.about import icon, show_about
from gadesk.gui.appearance import SCHEMES, Appearance
from gadesk.gui.controls import Controls
from gadesk.gui.desk import Desk
from gadesk.gui.dock import ViewDock
from gadesk.gui.document import Document
from gadesk.gui.experiments.host import Experiments
from gadesk.gui.figure import FigureBar
from gadesk.gui.files import Files
from gadesk.gui.form import Form
from gadesk.gui.glossary import Glossary
from gadesk.gui.hint_line import HintLine
from gadesk.gui.inside.page import Inside
from gadesk.gui.judging import Judging
from gadesk.gui.manual import Manual
from gadesk.gui.messages import message_box, show_error
from gadesk.gui.notes import Notes
from gadesk.gui.own.actions import OwnProblems
from gadesk.gui.runs import RunList
from gadesk.gui.status import Status
from gadesk.gui.views.base import DESK
from gadesk.problems.python import PermissionWanted
from gadesk.storage.lessons import Lesson, lessons
from gadesk.storage.session import Session

_Key = QKeySequence.StandardKey
_SIDE_PIXELS = 330
_EXPERIMENTS, _HELP = 2, ("window", "inside", "experiments")
_USUAL_SIZE = QSize(1600, 950)


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.appearance = Appearance(self)
        self.document = Document(self)
        self.files = Files(self, self.document, lambda *design: self.experiments.propose(*design))
        self.controls = Controls(self.document, self.appearance)
        self.form, self.runs = Form(self.document), RunList(self.document)
        self.desk = Desk(DESK, self.document, self.appearance)
        self.inside = Inside(self.document, self.appearance)
        self.notes, self.hints = Notes(self.document), HintLine(self.document)
        self.judging = Judging(self.document, self.appearance)
        self.own = OwnProblems(self, self.document)
        self.form.edit.clicked.connect(self.own.edit)
        self.form.file_chosen.connect(self.own.use_file)
        self.status = Status(self.document)
        self._may_close = False

        self.side = QTabWidget(documentMode=True)
        self.side.addTab(self.form, "Settings")
        self.side.addTab(self.runs, "Runs")
        self.experiments: Experiments = Experiments(
            self.document, self.appearance, self.side, self.files.open
        )
        self.experiments.wanted.connect(lambda on: self.controls.pages.setCurrentIndex(_EXPERIMENTS * on))
        self.experiments.lab.permission_wanted.connect(self.own.ask_permission)
        self._splitter = QSplitter()
        self._left = QSplitter(Qt.Orientation.Vertical)
        self._left.addWidget(self.notes)
        self._left.addWidget(self.side)
        self._left.setSizes([2400, 3600])
        self._splitter.addWidget(self._left)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.desk)
        self._pages.addWidget(self.inside)
        self._pages.addWidget(self.experiments)
        self.controls.pages.currentChanged.connect(self._turn_to)
        self.controls.run.triggered.connect(self._leave_experiments)
        self._hint_room = QWidget()
        (hint_layout := QVBoxLayout(self._hint_room)).addWidget(self.hints)
        hint_layout.setContentsMargins(0, 0, 0, 0)
        work = QVBoxLayout(right := QWidget())
        work.setContentsMargins(0, 0, 0, 0)
        work.setSpacing(0)
        work.addWidget(self.judging)
        work.addWidget(self._pages, 1)
        work.addWidget(self._hint_room)
        self._splitter.addWidget(right)
        self._splitter.setStretchFactor(1, 1)
        self.setCentralWidget(self._splitter)
        self.addToolBar(self.controls)
        self.setStatusBar(self.status)
        self.setAcceptDrops(True)
        QApplication.setWindowIcon(icon())
        self.files.autosave.troubled.connect(self.status.warn)
        self._add_menus()

        self.document.failed.connect(self.report)
        self.document.frame_changed.connect(self._show_title)
        self.appearance.changed.connect(self._fit_side)
        self._show_title()
        self._fit_side()
        room = self.screen().availableSize()
        self.resize(_USUAL_SIZE.boundedTo(room))
        if self.size() != _USUAL_SIZE:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreGeometry(cast(QByteArray, QSettings().value("geometry", QByteArray())))
        self.desk.restore(cast(QByteArray, QSettings().value("desk", QByteArray())))
        self.desk.setFocus()

    def _turn_to(self, page: int) -> None:
        self.experiments.set_shown(page == _EXPERIMENTS)
        self._hint_room.setVisible(page != _EXPERIMENTS)
        self._pages.setCurrentIndex(page)

    def _leave_experiments(self) -> None:
        """Run is the desk's, and should not seem to do nothing."""
        if self.document.running and self.controls.pages.currentIndex() == _EXPERIMENTS:
            self.controls.pages.setCurrentIndex(0)

    def _add_menus(self) -> None:
        files, controls, bar = self.files, self.controls, self.menuBar()
        menu = bar.addMenu("&File")
        menu.addAction("&New session", _Key.New, files.new)
        menu.addAction("&Open…", _Key.Open, files.ask_to_open)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(files.fill_recent, recent))
        nothing = partial(message_box, self, QMessageBox.Icon.Information, "No unsaved work was left behind.")
        menu.addAction("Reco&ver unsaved work…", lambda: files.offer_recovery(lambda: nothing().open()))
        menu.addAction("&Type a formula…", self.own.type_formula)
        menu.addAction("&Paste cells as a table…", _Key.Paste, self.own.paste_cells)
        menu.addSeparator()
        menu.addAction("&Save", _Key.Save, lambda: files.save())
        menu.addAction("Save &as…", QKeySequence("Ctrl+Shift+S"), lambda: files.save_as())
        menu.addSeparator()
        menu.addAction(controls.answer)
        controls.answer.triggered.connect(self.own.show_answer)
        menu.addAction("&Export a figure…", QKeySequence("Ctrl+Shift+E"), self._export)
        menu.addAction("Export &history as CSV…", files.export_history)
        menu.addSeparator()
        menu.addAction("&Quit", QKeySequence("Ctrl+Q"), self.close)

        menu, stack = bar.addMenu("&Edit"), self.document.undo_stack
        for action, keys in (
            (stack.createUndoAction(self), _Key.Undo),
            (stack.createRedoAction(self), _Key.Redo),
        ):
            action.setShortcuts(keys)
            menu.addAction(action)
        menu.addSeparator()
        for text, shortcut, step in (
            ("&Next individual", "Ctrl+Down", 1),
            ("&Previous individual", "Ctrl+Up", -1),
        ):
            menu.addAction(text, QKeySequence(shortcut), partial(self.document.select_along, step))
        menu = bar.addMenu("&Run")
        menu.addActions([controls.run, controls.step, controls.reset, controls.new_seed])
        menu.addAction(
            "Step &back",
            QKeySequence("F9"),
            lambda: self.status.timeline.setValue(self.status.timeline.value() - 1),
        )
        self._fill_view_menu(bar.addMenu("&View"))
        menu = bar.addMenu("&Lessons")
        for number, lesson in enumerate(lessons().values(), 1):
            menu.addAction(f"{number}. {lesson.title}", partial(self._open_lesson, lesson))
        menu.addSeparator()
        menu.addMenu(self.experiments.ready)
        menu = bar.addMenu("&Help")
        menu.addAction("A ten-minute &tour", lambda: Manual(self, "tour"))
        menu.addAction(
            "&Help on this page",
            _Key.HelpContents,
            lambda: Manual(self, _HELP[controls.pages.currentIndex()]),
        )
        menu.addAction("&Glossary", lambda: Glossary(self).show())
        menu.addAction("&About gadesk", partial(show_about, self))

    def _docks_on_show(self) -> list[ViewDock]:
        return [dock for dock in self.findChildren(ViewDock) if dock.parentWidget().isVisible()]  # type: ignore[union-attr]

    def _export(self) -> None:
        bars = [each for each in self.findChildren(FigureBar) if each.canvas.isVisible()]
        if bar := next((each for each in bars if each.canvas.hasFocus()), next(iter(bars), None)):
            bar.ask_to_export()
        else:
            show_error(self, InputError("no view is on show"))

    def _list_views(self, menu: QMenu) -> None:
        menu.clear()
        menu.addActions([dock.toggleViewAction() for dock in self._docks_on_show()])
        if menu.isEmpty():
            menu.addAction("None can be closed").setEnabled(False)

    def _open_lesson(self, lesson: Lesson) -> None:
        def begin(session: Session) -> None:
            self.document.replace(session, None)
            self.controls.pages.setCurrentIndex(1 if lesson.page else 0)
            self.inside.turn_to(lesson.page)

        self.files.once_safe(lambda: self.document.send(lambda _: lesson.session(), begin))

    def _fill_view_menu(self, menu: QMenu) -> None:
        for index, name in enumerate(("&Desk", "&Inside", "E&xperiments")):
            menu.addAction(
                name, QKeySequence(f"Ctrl+{index + 1}"), partial(self.controls.pages.setCurrentIndex, index)
            )
        menu.addSeparator()
        menu.addAction(self.notes.toggle)
        shown = menu.addMenu("&Views on this page")
        shown.aboutToShow.connect(partial(self._list_views, shown))
        menu.addAction("&Reset layout", self._reset_layout)
        menu.addSeparator()
        schemes = QActionGroup(self)
        for scheme in SCHEMES:
            action = menu.addAction(f"{scheme} colours", partial(self.appearance.set_scheme, scheme))
            action.setCheckable(True)
            action.setChecked(scheme == self.appearance.scheme)
            schemes.addAction(action)
        menu.addSeparator()
        enlarge = menu.addAction("&Enlarge for a projector", QKeySequence("Ctrl+E"))
        enlarge.setCheckable(True)
        enlarge.toggled.connect(self.appearance.set_enlarged)

    def _reset_layout(self) -> None:
        self._fit_side()
        for desk in self.findChildren(Desk):
            desk.reset_layout()

    def _fit_side(self) -> None:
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
            self.own.ask_permission(error.problem, partial(self.document.set_running, True))
        else:
            show_error(self, error)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Not a shortcut, since a tick box or button that has the focus needs Space first.
        if event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self.controls.run.trigger()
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
        if not self._may_close and (
            self.document.frame.modified or self.document.running or not self.document.settled
        ):
            event.ignore()
            self.files.once_safe(self.close_now)
            return
        QSettings().setValue("geometry", self.saveGeometry())
        QSettings().setValue("desk", self.desk.layout_state())
        self.files.autosave.close()
        self.document.close()
        self.experiments.finish()
        self.own.close()

    def close_now(self) -> None:
        self._may_close = True
        self.close()
