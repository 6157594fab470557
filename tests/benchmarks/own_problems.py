"""Formulas, fronts, tables and Python functions: `python -m tests.benchmarks.own_problems [PART ...]`."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.benchmarks.measuring import median_seconds, use_one_core
from tests.benchmarks.workloads import BOUND, GENERATIONS, WORKLOADS


def formulas():
    use_one_core()
    import gadesk
    from tests.formulas.test_formulas import TRUSS, VESSEL

    for name in ("R1", "R2"):
        workload = WORKLOADS[name]
        variables = [{"name": "x", "low": -BOUND, "high": BOUND, "count": workload.length}]
        typed = {"kind": "formula", "objective": "sum(x^2 + 10 - 10 cos(2 pi x))", "variables": variables}
        contenders = {
            who: lambda seed, change=change, workload=workload: partial(
                gadesk.run, workload.recipe(seed) | change
            )
            for who, change in {"built in": {}, "typed": {"problem": typed}}.items()
        }
        times = median_seconds(contenders)
        print(
            f"typed Rastrigin, {name}: {times['typed'] / times['built in']:.2f} times the built-in's time (2)"
        )
    for name, problem, optimum in (("pressure vessel", VESSEL, 6059.714), ("truss", TRUSS, 263.8958)):
        given = {
            "problem": {"kind": "formula", **problem},
            "stop": {"target": 1.0001 * optimum, "seconds": 5},
        }
        results = [gadesk.run(given | {"seed": seed}) for seed in range(50)]
        solved = [result.seconds for result in results if result.stopped_by == "target"]
        print(f"{name}: within 0.01% in {len(solved)} of 50 seeds, the slowest in {max(solved):.3f} s (5)")


def fronts():
    use_one_core()
    import pygmo

    import gadesk

    def peer(seed):
        algorithm = pygmo.nsga2(gen=GENERATIONS, cr=0.9, eta_c=15, m=1 / 30, eta_m=20, seed=seed)
        return partial(pygmo.algorithm(algorithm).evolve, pygmo.population(pygmo.zdt(1, 30), 100, seed=seed))

    def own(seed):
        return partial(
            gadesk.run, {"seed": seed, "problem": {"kind": "tradeoffs"}, "stop": {"generations": GENERATIONS}}
        )

    mine, other = (
        1e6 * seconds / GENERATIONS for seconds in median_seconds({"gadesk": own, "pygmo": peer}).values()
    )
    volume = pygmo.hypervolume(peer(1)().get_f().clip(max=1.1)).compute([1.1, 1.1])
    print(
        f"M1  gadesk {mine:.1f}   pygmo {other:.1f}   {other / mine:.1f}x (2)\n"
        f"  hypervolume {own(1)().best:.3f} and {volume:.3f}"
    )


def cores():
    import gadesk

    source = "import time\ndef fitness(x):\n    end = time.process_time() + 0.02\n"
    source += "    while time.process_time() < end:\n        pass\n    return float(x @ x)\n"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "slow.py").write_text(source)
        seconds, means = [], []
        for workers in (1, 2):
            problem, began = (
                {"kind": "python", "file": Path(folder, "slow.py"), "workers": workers},
                time.perf_counter(),
            )
            means.append(
                gadesk.run({"seed": 1, "problem": problem, "stop": {"generations": 9}})
                .history["mean"]
                .tolist()
            )
            seconds.append(time.perf_counter() - began)
    print(
        f"20 ms a call: {seconds[0] / seconds[1]:.2f}x on two cores (1.8), start-up included\n"
        f"  same run: {means[0] == means[1]}"
    )


def table():
    import numpy as np

    from gadesk.gui.forms.table_dialog import TableDialog
    from tests.benchmarks.window import Probe

    probe, ticks = Probe(), []

    def timed(condition):
        probe.wait(lambda: ticks.append(time.perf_counter()) or condition())

    with tempfile.TemporaryDirectory() as folder:
        rows = np.random.default_rng(0).random((1_000_000, 8))
        np.savetxt(
            Path(folder, "large.csv"), 100 * rows, "%.5f", ",", header=",".join("abcdefgy"), comments=""
        )
        probe.wait(lambda: probe.document.settled)
        probe.window.files.open(Path(folder, "large.csv"))
        timed(lambda: (dialog := probe.window.findChild(TableDialog)) and dialog.table)
        previewed = ticks[-1] - ticks[0]
        probe.window.findChild(TableDialog)._use()
        timed(lambda: probe.document.recipe.problem.files)
    print(f"a million rows of 8: previewed in {previewed:.1f} s, loaded in {ticks[-1] - ticks[0]:.1f} s (5)")
    print(f"  longest freeze {1000 * np.diff(ticks).max():.0f} ms")
    probe.window.close_now()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (formulas, fronts, cores, table)}
    if len(sys.argv) == 2:
        parts[sys.argv[1]]()
    else:
        with tempfile.TemporaryDirectory() as settings:
            for chosen in sys.argv[1:] or parts:
                subprocess.run(
                    [sys.executable, "-m", __spec__.name, chosen],
                    env=os.environ | {"XDG_CONFIG_HOME": settings},
                    check=True,
                )
