"""The window at ten times the usual sizes: `python -m tests.benchmarks.large [NAME]...`. It needs a
display."""

import os
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np

from tests.benchmarks.window import Probe


def table(folder, rows):
    x = np.random.default_rng(3).uniform(1, 5, (8, rows))
    np.savetxt(
        path := Path(folder, "rows.csv"),
        np.vstack([x, x[0] * np.log(x[1]) + np.tanh(x[2] - x[3])]).T,
        "%.5g",
        ",",
    )
    return path


def cases(folder):
    return {
        "cities": {"problem": {"kind": "tsp", "cities": 50_000}},
        "items": {"problem": {"kind": "knapsack", "items": 100_000}},
        "jobs": {"problem": {"kind": "job_shop", "jobs": 100, "machines": 20}},
        "rows": {"problem": {"kind": "symbolic_regression", "file": table(folder, 100_000)}},
        "variables": {"problem": {"kind": "function", "name": "ackley", "dimensions": 1000}},
        "niches": {
            "problem": {"kind": "onemax", "length": 1000},
            "algorithm": {"population": 1000, "islands": 10, "sharing": 0.1},
        },
    }


def timed(probe, act, condition):
    """The seconds until a condition holds, and the window's longest freeze meanwhile."""
    ticks = [time.perf_counter()]
    act()
    probe.wait(lambda: ticks.append(time.perf_counter()) or condition())
    return ticks[-1] - ticks[0], max(later - earlier for earlier, later in pairwise(ticks))


def measure(probe, settings, folder):
    from gadesk.engine.resolve import resolve
    from gadesk.gui.drawing.export import FigureLayout

    window, document, recipe = (
        probe.window,
        probe.document,
        resolve(settings | {"seed": 1, "stop": {"seconds": 99}}),
    )

    def settled():
        return document.settled

    yield "first shown", timed(probe, lambda: document.begin(recipe), settled)
    until = time.monotonic() + 4
    yield "running", timed(probe, window.controls.run.trigger, lambda: time.monotonic() > until)
    yield "pause", timed(probe, window.controls.run.trigger, lambda: not document.frame.running)
    yield (
        "save",
        timed(probe, lambda: document.send(lambda driver: driver.save(Path(folder, "s.gadesk"))), settled),
    )
    yield "seek", timed(probe, lambda: document.look_at(document.frame.shown.number // 2), settled)
    yield "inside", timed(probe, lambda: window.controls.pages.setCurrentIndex(1), settled)
    window.controls.pages.setCurrentIndex(0)
    probe.wait(settled)
    yield (
        "export",
        timed(probe, lambda: FigureLayout.like(window.desk.docks["solution"].canvas).encoded("pdf"), settled),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        os.environ.update(GADESK_STATE=empty, XDG_CONFIG_HOME=empty)
        probe = Probe()
        for name, settings in cases(empty).items():
            if name in (sys.argv[1:] or [name]):
                figures = (
                    f"{step} {seconds:.2f} ({1000 * frozen:.0f})"
                    for step, (seconds, frozen) in measure(probe, settings, empty)
                )
                print(f"{name}, in seconds (longest freeze in ms): {', '.join(figures)}", flush=True)
        probe.window.close_now()
