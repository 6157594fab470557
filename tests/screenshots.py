"""Makes the pictures and the reference in docs/: `python -m tests.screenshots`. It needs a display, such as
Xvfb."""

import os
import tempfile
import time
from pathlib import Path

from tests.benchmarks.window import Probe

DOCS = Path(__file__).parent.parent / "docs"


def main():
    from gadesk.commands.reference import markdown
    from gadesk.gui.forms.export_dialog import ExportDialog
    from gadesk.gui.forms.formula_dialog import FormulaDialog
    from gadesk.workbench.driver import FLAT_OUT

    probe = Probe()
    window, document = probe.window, probe.document
    window.showNormal()
    window.resize(1366, 740)

    window.controls.home.trigger()
    probe.wait(lambda: document.settled)
    window.grab().save(str(DOCS / "start.png"))

    def run_to(generation, **changes):
        document.edit({"stop.generations": generation, **changes})
        document.set_running(True)
        probe.wait(lambda: document.settled and not document.running)

    def picture_of(kind, name, ready):
        dialog, shown = window.findChild(kind), time.monotonic()
        probe.wait(lambda: ready(dialog) and time.monotonic() > shown + 1)
        dialog.grab().save(str(DOCS / f"{name}.png"))
        dialog.reject()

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

    window.controls.pages.setCurrentIndex(0)
    probe.load({"seed": 1, "problem": {"kind": "tsp", "cities": 200}}, FLAT_OUT)
    run_to(4)
    window.grab().save(str(DOCS / "route.png"))
    window.desk.docks["fitness"].bar.ask_to_export()
    picture_of(ExportDialog, "export", lambda dialog: not dialog.preview.pixmap().isNull())
    window.own.type_formula()
    picture_of(FormulaDialog, "formula", lambda _: document.settled)
    window.close_now()
    (DOCS / "reference.md").write_text(markdown(), encoding="utf-8")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as settings:
        os.environ.update(XDG_CONFIG_HOME=settings, GADESK_STATE=settings)
        main()
