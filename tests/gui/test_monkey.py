"""Seeded random use of the whole window, while runs are going. MONKEY_ACTIONS makes it longer."""

import ctypes
import faulthandler
import gc
import os
import random
import shutil
import sys
import threading

import psutil
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QTabBar,
)
from shiboken6 import isValid

from gadesk.gui.drawing.canvas import Canvas
from tests.digests import recipes_of
from tests.fixtures import FOLDER
from tests.support import run_to
from tests.variety import CASES, TABLE

LEFT = Qt.MouseButton.LeftButton
TEXTS = ["0", "1", "2", "3", "7", "40", "0.5", "-1", "1e400", "", "x", "1*0", "<b>"]
ACTIONS = int(os.environ.get("MONKEY_ACTIONS", "400"))


class Monkey:
    def __init__(self, user, chance, folder):
        self.user, self.window, self.qtbot, self.chance, self.folder = (
            user,
            user.window,
            user.qtbot,
            chance,
            folder,
        )

    def dialogs(self):
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

    def any_of(self, *kinds):
        """A dialog that is open takes all input."""
        root = (self.dialogs() or [self.window])[-1]
        found = [
            each
            for kind in kinds
            for each in root.findChildren(kind)
            if each.isVisible() and each.isEnabled()
        ]
        return self.chance.choice(found) if found else None

    def spot(self, widget):
        return QPoint(self.chance.randrange(widget.width() + 1), self.chance.randrange(widget.height() + 1))

    def choose(self):
        if (box := self.any_of(QComboBox)) and box.count():
            box.setCurrentIndex(index := self.chance.randrange(box.count()))
            box.activated.emit(index)

    def drag(self):
        if canvas := self.any_of(Canvas):
            self.qtbot.mousePress(canvas.viewport(), LEFT, pos=(start := self.spot(canvas)))
            self.qtbot.mouseMove(canvas.viewport(), end := self.chance.choice([start, self.spot(canvas)]))
            self.qtbot.mouseRelease(canvas.viewport(), LEFT, pos=end)

    def double_click(self):
        if view := self.any_of(QAbstractItemView, Canvas):
            self.qtbot.mouseClick(view.viewport(), LEFT, pos=(spot := self.spot(view.viewport())))
            self.qtbot.mouseDClick(view.viewport(), LEFT, pos=spot)

    def type(self):
        # No address of a cluster: nothing is listening there.
        if (box := self.any_of(QAbstractSpinBox, QLineEdit)) and box.accessibleName() not in (
            "Cluster",
            "Processes",
        ):
            self.user.fill(box, self.chance.choice(TEXTS))

    def click(self):
        if menu := getattr(button := self.any_of(QAbstractButton), "menu", bool)():
            self.pick_from(menu)
        elif button and button.text() != "Tune for me":
            button.click()

    def pick_from(self, menu):
        """An open menu would wait for a choice."""
        menu.aboutToShow.emit()
        action = self.chance.choice(menu.actions())
        if submenu := self.menu_of(action):
            self.pick_from(submenu)
        elif "Quit" not in action.text():
            action.trigger()

    def menu_of(self, action):
        """Older PySide takes the result of `action.menu()` for deleted once Python lets go of the action."""
        return next((menu for menu in self.window.findChildren(QMenu) if menu.menuAction() is action), None)

    def use_menu(self):
        self.pick_from(self.menu_of(self.chance.choice(self.window.menuBar().actions())))

    def turn_page(self):
        if bar := self.any_of(QTabBar):
            bar.setCurrentIndex(self.chance.choice([at for at in range(bar.count()) if bar.isTabVisible(at)]))

    def run(self):
        self.window.controls.speed.setValue(self.chance.randint(20, 40))
        self.window.controls.run.trigger()

    def seek(self):
        (timeline := self.window.status.timeline).setValue(self.chance.randint(0, timeline.maximum()))

    def open(self):
        self.window.files.open(self.chance.choice(sorted(self.folder.glob("[!.]*"))))

    def name_file(self, dialog):
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.folder / f"saved.{dialog.defaultSuffix()}"
            dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)  # Qt's question would block.
        else:
            path = self.chance.choice(sorted(self.folder.glob("[!.]*")))
        dialog.findChild(QAbstractItemView, "listView").clearSelection()
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def act(self):
        dialogs, luck = self.dialogs(), self.chance.random()
        for dialog in dialogs:
            assert not (isinstance(dialog, QMessageBox) and dialog.icon() == QMessageBox.Icon.Critical), (
                dialog.detailedText()
            )
        anywhere = [
            self.choose,
            self.choose,
            self.drag,
            self.double_click,
            self.type,
            self.click,
            self.turn_page,
        ]
        if not dialogs:
            rare = [
                self.open,
                self.window.files.autosave.keep,
                self.user.document.undo_stack.undo,
                self.user.document.step,
            ]
            self.chance.choice(
                [*anywhere, self.run, self.run, self.seek, self.use_menu, self.chance.choice(rare)]
            )()
        elif luck < 0.25:
            dialogs[-1].reject()
        elif isinstance(dialogs[-1], QFileDialog):
            self.name_file(dialogs[-1])
        else:
            (self.click if isinstance(dialogs[-1], QMessageBox) else self.chance.choice(anywhere))()
        self.qtbot.wait(self.chance.choice([0, 0, 0, 5, 30]))


@pytest.mark.parametrize("seed", [int(os.environ.get("MONKEY_SEED", "1"))])
def test_nothing_crashes_hangs_or_leaks(new_user, seed, tmp_path):
    (folder := tmp_path / "files").mkdir()
    for path in (TABLE["file"], *(FOLDER / "1").glob("*.gadesk")):
        shutil.copy(path, folder)
    chance, process, threads, sizes = random.Random(seed), psutil.Process(), set(threading.enumerate()), []
    for case in CASES if ACTIONS > 2000 else ():  # Kernels take memory once, when they are first met.
        for each in recipes_of(case).values():
            run_to(2, each)
    share = min(2000, ACTIONS // 4)  # Several windows in turn, so that there are sizes to compare.
    for start in range(0, ACTIONS, share):
        monkey = Monkey(user := new_user(), chance, folder)
        for count in range(min(share, ACTIONS - start)):
            faulthandler.dump_traceback_later(120, exit=True)  # A hang.
            monkey.act()
            if count % 100 == 99:
                user.menu("Reset layout")
        user.dismiss()  # In the middle of whatever it is doing.
        del monkey, user
        gc.collect()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if sys.platform == "linux":  # The C library holds on to what is freed, which is no leak.
            getattr(ctypes.CDLL(None), "malloc_trim", bool)(0)
        sizes.append((process.memory_info().rss // 10**6, len(QApplication.allWidgets())))
        print("megabytes and widgets:", sizes[-1])
        left = [
            each.name for each in set(threading.enumerate()) - threads if each.name.startswith("ThreadPool")
        ]
        assert not left and not running_workers()
    faulthandler.cancel_dump_traceback_later()
    (memory, widgets), (last_memory, last_widgets) = sizes[len(sizes) // 2 - 1], sizes[-1]
    assert last_widgets <= widgets + 50  # One window has many times that.
    assert last_memory < memory + (80 if ACTIONS > 2000 else 400)  # A short trial still meets new kernels.


def running_workers():
    return [
        each
        for each in gc.get_objects()
        if type(each).__name__ == "Worker" and isValid(each) and each.isRunning()
    ]
