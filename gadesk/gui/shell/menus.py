"""The menu bar."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import (
    QMenu,
    QMessageBox,
)

from gadesk.core.errors import InputError
from gadesk.gui.forms.calls import show_calls
from gadesk.gui.messages import message_box, show_error
from gadesk.gui.pages.desk import Desk
from gadesk.gui.pages.dock import ViewDock
from gadesk.gui.pages.figure import FigureBar
from gadesk.gui.shell.about import show_about
from gadesk.gui.shell.appearance import SCHEMES
from gadesk.gui.shell.classroom import Classroom
from gadesk.gui.shell.cores import fill_cores_menu
from gadesk.gui.shell.glossary import Glossary
from gadesk.gui.shell.manual import Manual
from gadesk.gui.shell.tutor import Tutor
from gadesk.storage.examples import example_models

if TYPE_CHECKING:
    from gadesk.gui.shell.window import Window

_Key = QKeySequence.StandardKey
_HELP = ("window", "inside", "experiments", "window")


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window = window
        files, controls, bar = window.files, window.controls, window.menuBar()
        menu = bar.addMenu("&File")
        menu.addAction("&New session", _Key.New, files.new)
        menu.addAction("&Open…", _Key.Open, files.ask_to_open)
        recent = menu.addMenu("Open &recent")
        recent.aboutToShow.connect(partial(files.fill_recent, recent))
        nothing = partial(
            message_box, window, QMessageBox.Icon.Information, "No unsaved work was left behind."
        )
        menu.addAction("Reco&ver unsaved work…", lambda: files.offer_recovery(lambda: nothing().open()))
        menu.addAction("&Type a formula…", window.own.type_formula)
        examples = menu.addMenu("Example &models")
        for title, problem in example_models().items():
            examples.addAction(f"{title}…", partial(window.own.show_model, problem))
        menu.addAction("Set up an outside pro&gram…", window.own.set_up_program)
        menu.addAction("Plan &laboratory trials…", window.own.set_up_laboratory)
        menu.addAction("&Paste cells as a table…", _Key.Paste, window.own.paste_cells)
        window.own_code.fill(menu.addMenu("&Your own code"))
        menu.addSeparator()
        menu.addAction("&Save", _Key.Save, lambda: files.save())
        menu.addAction("Save &as…", QKeySequence("Ctrl+Shift+S"), lambda: files.save_as())
        menu.addSeparator()
        menu.addAction(controls.answer)
        controls.answer.triggered.connect(window.own.show_answer)
        menu.addAction("&Export a figure…", QKeySequence("Ctrl+Shift+E"), self._export)
        menu.addAction("Export &history as CSV…", files.export_history)
        menu.addAction("List all &calls…", lambda: show_calls(window, window.document))
        menu.addSeparator()
        menu.addAction("&Quit", QKeySequence("Ctrl+Q"), window.close)

        menu, stack = bar.addMenu("&Edit"), window.document.undo_stack
        for action, keys in (
            (stack.createUndoAction(window), _Key.Undo),
            (stack.createRedoAction(window), _Key.Redo),
        ):
            action.setShortcuts(keys)
            menu.addAction(action)
        menu.addSeparator()
        for text, shortcut, step in (
            ("&Next individual", "Ctrl+Down", 1),
            ("&Previous individual", "Ctrl+Up", -1),
        ):
            menu.addAction(text, QKeySequence(shortcut), partial(window.document.select_along, step))
        menu = bar.addMenu("&Run")
        menu.addActions([controls.run, controls.step, controls.reset, controls.new_seed])
        menu.addAction(
            "Step &back",
            QKeySequence("F9"),
            lambda: window.status.timeline.setValue(window.status.timeline.value() - 1),
        )
        menu.addSeparator()
        fill_cores_menu(menu.addMenu("Processor &cores"))
        self._fill_view_menu(bar.addMenu("&View"))
        menu = bar.addMenu("&Lessons")
        self._tutor = Tutor(window)
        self.lessons = self._tutor.fill(menu)
        menu.addSeparator()
        menu.addMenu(window.experiments.ready)
        menu.addSeparator()
        self._classroom = Classroom(window, window.document, files.open)
        menu.addAction("Save a &hand-out…", self._classroom.save_handout)
        menu.addAction("&Mark a folder of sessions…", self._classroom.mark)
        menu = bar.addMenu("&Help")
        menu.addAction("A ten-minute &tour", lambda: Manual(window, "tour"))
        menu.addAction(
            "&Help on this page",
            _Key.HelpContents,
            lambda: Manual(window, _HELP[controls.pages.currentIndex()]),
        )
        menu.addAction("&Glossary", lambda: Glossary(window).show())
        menu.addAction("&About gadesk", partial(show_about, window))

    def _docks_on_show(self) -> list[ViewDock]:
        return [dock for dock in self._window.findChildren(ViewDock) if dock.parentWidget().isVisible()]  # type: ignore[union-attr]

    def _export(self) -> None:
        bars = [each for each in self._window.findChildren(FigureBar) if each.canvas.isVisible()]
        bar = next((each for each in bars if each.canvas.hasFocus()), next(iter(bars), None))
        if bar:
            bar.ask_to_export()
        else:
            show_error(self._window, InputError("no view is on show"))

    def _list_views(self, menu: QMenu) -> None:
        menu.clear()
        menu.addActions([dock.toggleViewAction() for dock in self._docks_on_show()])
        if menu.isEmpty():
            menu.addAction("None can be closed").setEnabled(False)

    def _fill_view_menu(self, menu: QMenu) -> None:
        menu.addAction(self._window.controls.home)
        for index, name in enumerate(("&Desk", "&Inside", "E&xperiments")):
            menu.addAction(
                name,
                QKeySequence(f"Ctrl+{index + 1}"),
                partial(self._window.controls.pages.setCurrentIndex, index),
            )
        menu.addSeparator()
        menu.addActions([self._window.lesson.toggle, self._window.notes.toggle])
        shown = menu.addMenu("&Views on this page")
        shown.aboutToShow.connect(partial(self._list_views, shown))
        menu.addAction("&Reset layout", self._reset_layout)
        menu.addSeparator()
        schemes = QActionGroup(self._window)
        for scheme in SCHEMES:
            action = menu.addAction(f"{scheme} colours", partial(self._window.appearance.set_scheme, scheme))
            action.setCheckable(True)
            action.setChecked(scheme == self._window.appearance.scheme)
            schemes.addAction(action)
        menu.addSeparator()
        enlarge = menu.addAction("&Enlarge for a projector", QKeySequence("Ctrl+E"))
        enlarge.setCheckable(True)
        enlarge.toggled.connect(self._window.appearance.set_enlarged)

    def _reset_layout(self) -> None:
        self._window.fit_side()
        for desk in self._window.findChildren(Desk):
            desk.reset_layout()
