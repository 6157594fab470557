"""Seeded random use of the whole window, while runs are going. MONKEY_ACTIONS makes it longer."""

import os
import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QComboBox,
    QDialog,
    QLineEdit,
    QMessageBox,
    QTabBar,
)

from gadesk.gui.drawing.canvas import Canvas

LEFT = Qt.MouseButton.LeftButton
TEXTS = ["0", "1", "2", "3", "7", "40", "0.5", "-1", "1e400", "", "x", "1*0", "<b>"]


@pytest.mark.parametrize("seed", [int(os.environ.get("MONKEY_SEED", "1"))])
def test_nothing_crashes(user, seed):
    window, qtbot, chance = user.window, user.qtbot, random.Random(seed)

    def any_of(*kinds):
        found = [
            each
            for kind in kinds
            for each in window.findChildren(kind)
            if each.isVisible() and each.isEnabled()
        ]
        return chance.choice(found) if found else None

    def choose():
        if (box := any_of(QComboBox)) and box.count():
            box.setCurrentIndex(index := chance.randrange(box.count()))
            box.activated.emit(index)

    def click_picture():
        if canvas := any_of(Canvas):
            start, end = (
                QPoint(chance.randrange(canvas.width()), chance.randrange(canvas.height())) for _ in range(2)
            )
            qtbot.mousePress(canvas.viewport(), LEFT, pos=start)
            qtbot.mouseMove(canvas.viewport(), end := chance.choice([start, end]))
            qtbot.mouseRelease(canvas.viewport(), LEFT, pos=end)

    def type_something():
        # No address of a cluster: nothing is listening there.
        if (box := any_of(QAbstractSpinBox, QLineEdit)).accessibleName() != "Cluster":
            user.fill(box, chance.choice(TEXTS))

    def click():
        button = any_of(QAbstractButton)
        if menu := getattr(button, "menu", bool)():  # An open menu would wait for a choice.
            menu.aboutToShow.emit()
            chance.choice(menu.actions()).trigger()
        else:
            button.click()

    def turn_page():
        bar = any_of(QTabBar)
        bar.setCurrentIndex(chance.choice([at for at in range(bar.count()) if bar.isTabVisible(at)]))

    actions = [
        *[choose, click_picture, turn_page, window.controls.run.trigger] * 2,
        click,
        type_something,
        lambda: window.status.timeline.setValue(chance.randint(0, window.status.timeline.maximum())),
        lambda: window.controls.speed.setValue(chance.randint(20, 40)),
        lambda: chance.choice(
            [user.document.undo_stack.undo, user.document.undo_stack.redo, user.document.step]
        )(),
    ]
    for count in range(int(os.environ.get("MONKEY_ACTIONS", "300"))):
        chance.choice(actions)()
        qtbot.wait(chance.choice([0, 0, 5, 40]))
        for dialog in window.findChildren(QDialog):
            crashed = isinstance(dialog, QMessageBox) and dialog.icon() == QMessageBox.Icon.Critical
            assert not crashed, dialog.detailedText()
            if dialog.isVisible():
                dialog.done(0)
        if count % 100 == 99:
            user.menu("Reset layout")
    user.document.set_running(False)
    user.settle()
    assert not user.frame.running
