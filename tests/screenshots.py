"""Makes the pictures in docs/: `python -m tests.screenshots`. It needs a display, such as Xvfb."""

import os
import tempfile
from pathlib import Path

from tests.benchmarks.window import Probe

DOCS = Path(__file__).parent.parent / "docs"


def main():
    from gadesk.gui.driver import FLAT_OUT

    probe = Probe()
    window, document = probe.window, probe.document
    window.showNormal()
    window.resize(1366, 740)

    def run_to(generation, **changes):
        document.edit({"stop.generations": generation, **changes})
        document.set_running(True)
        probe.wait(lambda: document.settled and not document.running)

    probe.load(
        {"seed": 3, "problem": {"kind": "knapsack"}, "algorithm": {"preset": "textbook", "population": 24}},
        FLAT_OUT,
    )
    run_to(25)
    run_to(45, **{"algorithm.elites": 1})
    window.grab().save(str(DOCS / "desk.png"))
    window.controls.pages.setCurrentIndex(1)
    document.look_at(3)
    document.set_focus(stage=3, mating=2)
    probe.wait(lambda: document.settled)
    window.grab().save(str(DOCS / "inside.png"))
    probe.load({"seed": 1, "problem": {"kind": "knapsack"}, "algorithm": {"preset": "textbook"}}, FLAT_OUT)
    window.controls.pages.setCurrentIndex(2)
    page, design = window.experiments.parts
    design.baselines.click()
    probe.wait(lambda: "about" in design.forecast.text())
    design.start.click()
    probe.wait(lambda: not window.experiments.lab.busy and page.results.settled)
    window.grab().save(str(DOCS / "experiments.png"))
    window.close_now()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as settings:
        os.environ.update(XDG_CONFIG_HOME=settings, GADESK_STATE=settings)
        main()
