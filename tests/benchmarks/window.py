"""The window's figures: `python -m tests.benchmarks.window`. It needs a display, such as Xvfb."""

import os
import statistics
import subprocess
import sys
import tempfile
import time

from tests.benchmarks.workloads import WORKLOADS

SECONDS = 4


def open_textbook(window):
    """Leaves the start page for the desk, with OneMax and the textbook preset."""
    from gadesk.engine.resolve import resolve
    from gadesk.engine.run import Run
    from gadesk.storage.session import Session

    recipe = resolve({"seed": 1, "algorithm": {"preset": "textbook"}})
    window.document.replace(Session.of(Run.of(recipe)), None)


class Probe:
    """A real window that counts the frames whose painting reached the fitness view."""

    def __init__(self, at_start=False):
        from PySide6.QtCore import QEvent, QObject

        from gadesk.gui.launch import make_window

        self.window = make_window()
        if not at_start:
            open_textbook(self.window)
        self.document = self.window.document
        self.paints = paints = []

        class Counter(QObject):
            def eventFilter(self, _, event):
                if event.type() == QEvent.Type.Paint:
                    paints.append(time.perf_counter())
                return False

        self._counter = Counter()
        self.window.desk.docks["fitness"].canvas.viewport().installEventFilter(self._counter)
        self.window.start.installEventFilter(self._counter)
        self.window.show()

    def wait(self, condition):
        from PySide6.QtCore import QEventLoop, QTimer

        loop, timer = QEventLoop(), QTimer(interval=10)
        timer.timeout.connect(lambda: loop.quit() if condition() else None)
        timer.start()
        loop.exec()
        timer.stop()

    def load(self, settings, pace):
        from gadesk.engine.resolve import resolve

        self.document.begin(resolve(settings))
        self.document.set_pace(pace)
        self.wait(lambda: self.document.settled)

    def watch(self):
        """Frames a second, generations a second, and the seconds until a pause shows."""
        self.window.controls.run.trigger()
        first = self.document.frame.shown.number
        self.wait(lambda: self.document.frame.shown.number > first + 2)
        began, first = time.perf_counter(), self.document.frame.shown.number
        self.paints.clear()
        self.wait(lambda: time.perf_counter() > began + SECONDS)
        ended, frames, last = time.perf_counter(), len(self.paints), self.document.frame.shown.number
        self.window.controls.run.trigger()
        self.wait(lambda: not self.document.frame.running)
        return frames / (ended - began), (last - first) / (ended - began), time.perf_counter() - ended


def first_launch(started):
    probe = Probe(at_start=True)
    probe.wait(lambda: probe.paints)
    print(f"window shown: {time.time() - started:.2f} s (target 2.5)")
    clicked, ticks = time.perf_counter(), []
    probe.window.controls.run.trigger()

    def moving():
        ticks.append(time.perf_counter())
        return len(probe.document.frame.run.history) > 1

    probe.wait(moving)
    frozen = max(later - earlier for earlier, later in zip([clicked, *ticks], ticks, strict=False))
    print(
        f"first ever run: moving after {ticks[-1] - clicked:.2f} s (6), longest freeze {1000 * frozen:.0f} ms"
    )
    probe.window.close_now()


def running():
    import gadesk
    from gadesk.workbench.driver import FLAT_OUT

    probe = Probe()
    probe.load({"algorithm": {"preset": "textbook"}, "stop": {"generations": 1000}}, 60)
    print(f"paced: {probe.watch()[0]:.1f} frames a second (30)")
    for name in ("B1", "B2"):
        recipe = WORKLOADS[name].recipe(1, 10**9)
        gadesk.run(recipe | {"stop": {"generations": 10}})
        alone = gadesk.run(recipe | {"stop": {"seconds": 2}}).generations / 2
        probe.load(recipe, FLAT_OUT)
        frames, speed, pause = probe.watch()
        print(
            f"flat out, {name}: {frames:.1f} frames a second (20), {speed / alone:.0%} of the speed "
            f"without a window (50%), pause shown in {1000 * pause:.0f} ms (100)"
        )
    probe.window.close_now()


def million():
    import resource  # Windows lacks it, and the tests import this file.

    from gadesk.workbench.driver import FLAT_OUT

    probe = Probe()
    probe.load(WORKLOADS["B1"].recipe(1, 10**9), FLAT_OUT)
    early = probe.watch()[0]
    probe.window.controls.run.trigger()
    probe.wait(lambda: probe.document.frame.shown.number >= 1_000_000)
    probe.window.controls.run.trigger()
    probe.wait(lambda: probe.document.settled)
    late, seeks = probe.watch()[0], []
    for generation in range(1, 1_000_000, 33_331):
        began = time.perf_counter()
        probe.window.status.timeline.setValue(generation)
        probe.wait(lambda generation=generation: probe.document.frame.shown.number == generation)
        seeks.append(time.perf_counter() - began)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(
        f"a million generations: {megabytes:.0f} MB (500), {late:.1f} frames a second, {early:.1f} at first"
    )
    print(f"seeking: median {statistics.median(seeks):.3f} s, longest {max(seeks):.3f} s (0.5)")
    probe.window.close_now()


if __name__ == "__main__":
    if sys.argv[1:]:
        parts = {"first": lambda: first_launch(float(sys.argv[2])), "running": running, "million": million}
        parts[sys.argv[1]]()
    else:
        with tempfile.TemporaryDirectory() as empty:
            fresh = os.environ | {"NUMBA_CACHE_DIR": empty, "XDG_CONFIG_HOME": empty}
            for part in ("first", "running", "million"):
                subprocess.run(
                    [sys.executable, "-m", __spec__.name, part, str(time.time())], env=fresh, check=True
                )
