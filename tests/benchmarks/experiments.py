"""Experiments, start-up included, on all cores: `python -m tests.benchmarks.experiments`. It needs a
display."""

import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import psutil

SWEEP = """
problem = {{ kind = "onemax", length = {} }}
algorithm = {{ preset = "textbook", population = {} }}
stop.generations = {}
experiment = {{ repeats = {repeats}, vary."algorithm.mutation.rate" = "0.002 to 0.02 by 0.002" }}
"""


def seconds(*arguments):
    began = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return time.perf_counter() - began


def command(folder, shape, *options, repeats=100):
    (path := Path(folder, "sweep.toml")).write_text(SWEEP.format(*shape, repeats=repeats))
    return seconds("-m", "gadesk", "experiment", path, "--fresh", *options)


def in_the_window():
    from gadesk.workbench.driver import FLAT_OUT
    from tests.benchmarks.window import Probe

    probe, ticks, sizes, process = Probe(), [], [], psutil.Process()
    probe.load({"algorithm": {"preset": "textbook"}}, FLAT_OUT)
    probe.window.controls.pages.setCurrentIndex(2)
    (page, design), lab = probe.window.experiments.parts, probe.window.experiments.lab
    design.rows[0].text.setText("0.001 to 0.02 by 0.001")
    design.rows[0].text.textEdited.emit("")
    design.editors["repeats"].lineEdit().setText("1000")
    design.editors["repeats"].editingFinished.emit()
    page.results.tables.setCurrentIndex(1)
    probe.wait(lambda: "about" in design.forecast.text())
    design.start.click()

    def over():
        ticks.append(time.perf_counter())
        if len(ticks) % 50 == 0:
            sizes.append(sum(each.memory_info().rss for each in (process, *process.children(recursive=True))))
        return not lab.busy and page.results.settled

    probe.wait(over)
    frozen = max(later - earlier for earlier, later in pairwise(ticks))
    print(
        f"{lab.experiments[0].finished:,} runs in the window: {ticks[-1] - ticks[0]:.0f} s, longest freeze "
        f"{1000 * frozen:.0f} ms, {max(sizes) / 1e6:.0f} MB with the workers (1,000)"
    )
    probe.window.close_now()


def main(folder):
    road = ["-m", "gadesk", "experiment", "royal_road", "--set=experiment.baselines=random_climber"]
    seconds(*road, "--set=experiment.repeats=2")
    print(f"Royal Road, 200 runs of the GA and the climber: {seconds(*road):.1f} s (15)")
    for shape in ((100, 100, 100), (100, 100, 50), (30, 20, 50)):
        command(folder, shape, repeats=1)
        own, peer = command(folder, shape), seconds(Path(__file__).with_name("deap_sweep.py"), *shape)
        print(f"1,000 runs of {shape}: {own:.1f} s, DEAP {peer:.1f} s, {peer / own:.0f}x (20)")
    one, two = (command(folder, (100, 100, 4000), f"--workers={count}") for count in (1, 2))
    print(f"a long sweep: {one:.1f} s on one core, {two:.1f} s on two, {one / two:.2f}x (1.8)")
    in_the_window()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as empty:
        os.environ.update(GADESK_STATE=empty, XDG_CONFIG_HOME=empty)
        main(empty)
