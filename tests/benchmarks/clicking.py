"""A user who times each click, and the rounds of clicks that `large.py` makes."""

import gc
import time
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox
from pytestqt.qt_compat import qt_api
from pytestqt.qtbot import QtBot

from gadesk.gui.background import BackgroundJobs
from gadesk.gui.launch import make_window
from tests.gui.conftest import LEFT, User

_QUIET_SECONDS = 0.3  # Longer than any of the window's timers that start work.
_FAULTS = (QMessageBox.Icon.Warning, QMessageBox.Icon.Critical)


class Timing(NamedTuple):
    name: str
    seconds: float
    frozen: float
    """The longest time for which the event loop did not turn."""
    computed: float
    """The most processor time that the window's own thread took for one turn."""


class Clicker(User):
    def __init__(self, folder):
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        qt_api.set_qt_api("pyside6")
        self.qtbot, self.folder, self.timings = QtBot(None), folder, []
        self.window = make_window()
        self.document = self.window.document
        self.window.showNormal()
        self.window.resize(1366, 740)
        self.restart()
        self._pulse = QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
        self._pulse.timeout.connect(self.beat)
        self._pulse.start()

    def restart(self):
        self.frozen = self.computed = 0
        self._beaten = time.perf_counter(), time.thread_time()

    def beat(self):
        (wall, cpu), self._beaten = self._beaten, (time.perf_counter(), time.thread_time())
        self.frozen = max(self.frozen, self._beaten[0] - wall)
        self.computed = max(self.computed, self._beaten[1] - cpu)

    def wait(self, condition):
        loop, timer = QEventLoop(), QTimer(interval=10)
        timer.timeout.connect(lambda: loop.quit() if condition() else None)
        timer.start()
        loop.exec()
        timer.stop()

    def linger(self, seconds):
        until = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() > until)

    def settle(self):
        """Until the worker and every background job have been idle for a moment."""
        busy_at, jobs = time.monotonic(), []

        def is_idle():
            nonlocal busy_at, jobs
            if not self.document.settled or any(each.busy for each in jobs):
                busy_at = time.monotonic()
            elif time.monotonic() > busy_at + _QUIET_SECONDS:
                jobs = self.window.findChildren(BackgroundJobs)
                return not any(each.busy for each in jobs)
            return False

        self.wait(is_idle)

    @contextmanager
    def timing(self, name):
        self.restart()
        began = time.perf_counter()
        yield
        if name != "run":
            self.settle()
        self.timings.append(Timing(name, time.perf_counter() - began, self.frozen, self.computed))
        for box in self.window.findChildren(QMessageBox):
            if box.isVisible() and box.icon() in _FAULTS:
                print(f"{name}: {box.text()}\n{box.detailedText()}")
                box.reject()

    def time(self, name, act, *arguments):
        with self.timing(name):
            act(*arguments)

    def save_as(self, name):
        """Answers the file dialog."""
        dialog, path = self.dialog(QFileDialog), self.folder / name
        path.unlink(missing_ok=True)
        dialog.setDefaultSuffix(path.suffix[1:])
        self.linger(0.05)
        self.name_file(path)

    def top_dialog(self):
        self.settle()
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()][-1]

    def discard(self):
        self.settle()
        if any(box.isVisible() for box in self.window.findChildren(QMessageBox)):
            self.answer("Discard")

    def turn_to(self, page):
        pages = self.window.controls.pages
        self.qtbot.mouseClick(pages, LEFT, pos=pages.tabRect(page).center())

    def close(self):
        self._pulse.stop()
        self.window.close_now()
        gc.collect()


def run_and_pause(user, seconds):
    with user.timing("run"):
        user.flat_out()
        user.window.controls.run.trigger()
        until = time.monotonic() + seconds
        user.wait(
            lambda: (
                not user.document.running or (time.monotonic() > until and len(user.frame.run.history) > 2)
            )
        )
    if user.document.running:
        user.time("pause", user.window.controls.run.trigger)


def use_views(user, desk):
    for name, dock in desk.docks.items():
        if not dock.isVisible():
            continue
        for place in [*range(1, dock.looks.count()), 0] if dock.looks.isVisible() else ():
            look = dock.looks.itemText(place)
            user.time(f"{name}: {look}", user.pick, dock.looks, look)
        if dock.canvas.plots:
            middle = dock.canvas.plots[0].box.geometry().center().toPoint()
            with user.timing(f"{name}: click"):
                user.qtbot.mouseClick(dock.canvas.viewport(), LEFT, pos=middle)


def use_inside(user):
    inside = user.window.inside
    user.time("Inside", user.turn_to, 1)
    for place in range(inside.count() - 1):
        name = inside.tabText(place)
        user.time(name, inside.setCurrentIndex, place)
        if name == "Schemata" and user.frame.has_bits:
            user.time("trace a schema", user.document.study, "1*1")
        use_views(user, inside.desks[name])
    inside.setCurrentIndex(0)
    user.time("Desk", user.turn_to, 0)


def export_figures(user):
    docks = [each for each in user.window.desk.docks.values() if each.isVisible()]
    if not docks:
        return
    dock = docks[min(1, len(docks) - 1)]
    user.time("copy a figure", dock.bar.copy)
    for name in ("data.csv", "figure.png", "figure.svg", "figure.pdf"):
        with user.timing("export dialog"):
            dock.bar.ask_to_export()
            dialog = user.top_dialog()
        if name != "data.csv" and dialog.views.count() > 1:
            user.time("preview all views", dialog.views.setCurrentIndex, dialog.views.count() - 1)
        with user.timing(f"export {name}"):
            user.press("Save its data" if name == "data.csv" else "Save the figure", dialog)
            user.save_as(name)
        if name == "data.csv":
            dialog.reject()
    with user.timing("export a GIF"):
        dock.ask_to_animate()
        (dialog := user.top_dialog()).most.setValue(3)
        user.press("Save", dialog)
        user.save_as("film.gif")


def shape_figures(user):
    dock = user.window.desk.docks["fitness"]
    if dock.isVisible() and dock.bar.axes.isVisible():
        user.time("axes dialog", dock.bar.axes.trigger)
        user.top_dialog().reject()
        dock.series.menu().aboutToShow.emit()
        for action in dock.series.menu().actions()[3:6]:
            user.time("another series", action.trigger)
        for _ in range(2):
            user.time("maximise", dock.maximise_asked.emit)


def use_answer(user):
    window = user.window
    with user.timing("answer dialog"):
        window.controls.answer.trigger()
        dialog = user.top_dialog()
    for place in reversed(range(dialog.tabs.count())):
        user.time("answer dialog: tab", dialog.tabs.setCurrentIndex, place)
    user.time("copy the answer", user.press, "Copy", dialog)
    with user.timing("save the answer"):
        user.press("Save", dialog)
        user.save_as("answer.xlsx")
    dialog.reject()
    if window.desk.bar.isVisible():
        tabs = window.desk.answer.tabs
        for place in filter(tabs.isTabVisible, reversed(range(tabs.count()))):
            user.time(f"answer: {tabs.tabText(place)}", tabs.setCurrentIndex, place)
        for name in ("report.pdf", "report.html"):
            with user.timing(name):
                window.desk.bar.report.trigger()
                user.save_as(name)
        user.time("the algorithm's views", user.press, "The algorithm")


def use_files(user):
    with user.timing("export the history"):
        user.menu("Export history as CSV")
        user.save_as("history.csv")
    if user.frame.recipe.problem.scored_outside:
        user.time("list the calls", user.menu, "List all calls")
        user.top_dialog().reject()
    user.time("autosave", user.window.files.autosave.keep)
    with user.timing("save"):
        user.menu("Save as")
        user.save_as("session.gadesk")
    user.time("new session", user.menu, "New session")
    user.time("open", user.window.files.open, user.folder / "session.gadesk")


def use_everything(user, seconds=2):
    """All that can be done with the problem that is on the desk."""
    window = user.window
    run_and_pause(user, seconds)
    use_views(user, window.desk)
    user.time("clear the selection", user.document.select, None)
    user.time("seek", window.status.timeline.setValue, window.status.timeline.maximum() // 2)
    user.time("step back", user.menu, "Step back")
    use_answer(user)
    use_inside(user)
    export_figures(user)
    user.time("show all settings", window.form.unfold.click)
    user.time("change a setting", user.document.edit, {"stop.generations": 100_000})
    user.time("new seed, overlaid", window.controls.new_seed.trigger)
    user.time("step", window.controls.step.trigger)
    shape_figures(user)
    user.time("list of runs", window.side.setCurrentWidget, window.runs)
    use_files(user)
