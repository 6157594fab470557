import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QListView, QMessageBox

from gadesk.gui.shell.window import Window
from tests.benchmarks.window import open_textbook

LEFT = Qt.MouseButton.LeftButton


class User:
    """Works the real window with mouse and keyboard."""

    def __init__(self, qtbot, at_start=False):
        """Unless `at_start`, the start page is left for the desk, with OneMax and the textbook preset."""
        self.qtbot = qtbot
        self.window = Window()
        if not at_start:
            open_textbook(self.window)
        self.window.showNormal()
        self.window.resize(1366, 740)
        self.window.activateWindow()
        self.document = self.window.document
        self.settle()

    @property
    def frame(self):
        return self.document.frame

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=60_000)

    def settle(self):
        for _ in range(2):  # A reply may send another command.
            self.wait(lambda: self.document.settled)
            QApplication.processEvents()

    def press(self, text, within=None):
        buttons = (within or self.window).findChildren(QAbstractButton)
        button = next(
            each
            for each in buttons
            if each.text().replace("&", "").rstrip("…") == text.rstrip("…") and each.isVisible()
        )
        self.qtbot.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))
        QApplication.processEvents()

    def menu(self, text):
        next(
            each
            for each in self.window.findChildren(QAction)
            if each.text().replace("&", "").rstrip("…") == text.rstrip("…")
        ).trigger()

    def flat_out(self):
        self.qtbot.keyClick(self.window.controls.speed, Qt.Key.Key_End)

    def run(self):
        self.flat_out()
        self.press(self.window.controls.run.text())
        self.wait(lambda: not self.document.running)
        self.settle()

    def fill(self, editor, text, finish="\r"):
        editor.setFocus()
        editor.selectAll()
        self.qtbot.keyClick(editor, Qt.Key.Key_Delete)
        if text.isascii():
            self.qtbot.keyClicks(editor, text)
        else:  # Qt's tests abort on a letter such as ë, which a path may have.
            QApplication.clipboard().setText(text)
            editor.paste()
        if finish:
            self.qtbot.keyClick(editor, Qt.Key.Key_Return)

    def type(self, path, text, **how):
        self.fill(self.row(path).editor, text, **how)

    def row(self, path):
        """The algorithm's settings are unfolded first, if they have to be."""
        form = self.window.form
        if (
            path.startswith("algorithm.")
            and form.algorithm.isVisible()
            and "Hide" not in form.algorithm.text()
        ):
            self.qtbot.mouseClick(form.algorithm, LEFT)
            QApplication.processEvents()
        return form.row(path)

    def pick(self, box, title):
        self.qtbot.mouseClick(box, LEFT)
        view = box.view()
        view.setCurrentIndex(index := box.model().index(box.findText(title), 0))
        assert index.isValid(), f"{title} is not offered"
        self.qtbot.keyClick(view, Qt.Key.Key_Return)

    def choose(self, path, title):
        self.pick(self.row(path).editor, title)
        self.settle()

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        for kind in (QDragEnterEvent, QDropEvent):
            rest = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
            try:
                event = kind(QPointF(700, 300), *rest)
            except TypeError:  # Before Qt 6.12, a drag enters at a whole point.
                event = kind(QPoint(700, 300), *rest)
            QApplication.sendEvent(self.window.windowHandle(), event)
        self.settle()

    def dialog(self, kind=QMessageBox):
        self.wait(lambda: any(each.isVisible() for each in self.window.findChildren(kind)))
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def answer(self, button):
        box = self.dialog()
        text = box.text()
        self.qtbot.mouseClick(box.button(getattr(QMessageBox.StandardButton, button)), LEFT)
        return text

    def name_file(self, path, settle=True):
        dialog = self.dialog(QFileDialog)
        dialog.findChild(QListView, "listView").clearSelection()  # Typing would do that.
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        if settle:
            self.settle()

    def dismiss(self):
        window, crashes = self.window, []
        if window is not None:
            boxes = window.findChildren(QMessageBox)
            crashes = [box.detailedText() for box in boxes if box.icon() == QMessageBox.Icon.Critical]
            window.close_now()
            window.deleteLater()
        vars(self).clear()
        self.window = None
        assert not crashes, crashes[0]

    def canvas(self, view):
        return self.window.desk.docks[view].canvas

    def point(self, canvas, x, y, panel=0):
        return canvas.plots[panel].position(x, y).toPoint()

    def click(self, view, x, y, panel=0, button=LEFT):
        canvas = self.canvas(view) if isinstance(view, str) else view
        self.qtbot.mouseClick(canvas.viewport(), button, pos=self.point(canvas, x, y, panel))
        self.settle()


@pytest.fixture
def new_user(qtbot, tmp_path):
    QApplication.setOrganizationName("gadesk-tests")
    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    QSettings().setValue("folder", str(tmp_path))  # Or a file dialog opens where an earlier test left it.
    users = []
    yield lambda **how: users.append(User(qtbot, **how)) or users[-1]
    for each in users:
        each.dismiss()


@pytest.fixture
def user(new_user):
    return new_user()
