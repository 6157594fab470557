"""The recommended presets on public instances: `python -m tests.benchmarks.answers [PART]...`.

The parts are tours, large, knapsacks, shops and functions. A run ends at its time limit, or as soon as
it meets the known optimum, which only the stop rule sees.
"""

import os
import resource
import statistics
import sys
import time
from pathlib import Path

from gadesk.engine.resolve import load_task
from tests.benchmarks.measuring import use_one_core


def instances(folder):
    from tests.support import optima

    return {
        path.stem: (path, float(row["best_known"]))
        for path, row in optima(Path(os.environ["GADESK_DATA"]), folder).items()
    }


def load(kind, path):
    """Some files list their cities in a good order, so those of every file are shuffled."""
    import numpy as np

    from gadesk.problems.tsp.distances import EXPLICIT

    task = load_task({"kind": kind, "file": path})
    if kind != "tsp":
        return task
    data = dict(task.data)
    order = np.random.default_rng(1).permutation(task.encoding.length)
    data |= {name: data[name][order] for name in ("numbers", "table", "positions") if len(data[name])}
    if data["metric"][0] == EXPLICIT:
        data["table"] = data["table"].take(order, axis=1)
    return task.problem.load(data)


def solve(kind, path, optimum, seconds, seed):
    """Its seconds, and its distance from the optimum in percent. Each run lists the neighbours anew."""
    import gadesk

    target = optimum - 1e-6 * (kind == "knapsack")
    result = gadesk.run(
        {"seed": seed, "problem": load(kind, path), "stop": {"target": target, "seconds": seconds}}
    )
    return result.seconds, round(100 * abs(result.best / optimum - 1), 6)


def survey(kind, cases, seconds, seeds):
    for name, (path, optimum) in cases.items():
        times, gaps = zip(
            *(solve(kind, path, optimum, seconds, seed) for seed in range(1, seeds + 1)), strict=True
        )
        print(
            f"{name}: optimum in {gaps.count(0)} of {seeds}, worst {max(gaps):.3f}% off; "
            f"median {statistics.median(times):.2f} s, longest {max(times):.2f} s"
        )


def tours():
    cases = instances("tsplib")
    survey(
        "tsp",
        {name: case for name, case in cases.items() if name not in ("linhp318", "pr2392", "pla7397")},
        10,
        10,
    )


def large():
    import gadesk

    began = time.perf_counter()
    result = gadesk.run({"seed": 1, "problem": {"kind": "tsp", "cities": 50_000}, "stop": {"generations": 0}})
    excess = 100 * (result.best / (0.7124 * (50_000 * 1e10) ** 0.5) - 1)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(
        f"50,000 cities: {excess:.1f}% above the estimate after "
        f"{time.perf_counter() - began:.1f} s, {megabytes:.0f} MB"
    )
    survey("tsp", {"pr2392": instances("tsplib")["pr2392"]}, 20, 10)
    survey("tsp", {"pla7397": instances("tsplib")["pla7397"]}, 120, 3)


def knapsacks():
    """With one limit, generation 0 already has the optimum. `knapsacks.py` measures breeding."""
    survey("knapsack", instances("knapsack"), 10, 10)


def shops():
    survey("job_shop", instances("jobshop"), 30, 3)


def functions():
    import gadesk

    for name, count in (("rastrigin", 30), ("rosenbrock", 30), ("ackley", 30), ("ellipsoid", 10)):
        task = {
            "kind": "function",
            "name": name,
            "dimensions": count,
            "shifted": True,
            "rotated": count == 10,
        }
        results = [
            gadesk.run({"seed": seed, "problem": task, "stop": {"target": 1e-6, "seconds": 5}})
            for seed in range(1, 11)
        ]
        print(
            f"{name}: worst error {max(each.best for each in results):.1e}, "
            f"longest {max(each.seconds for each in results):.2f} s"
        )


if __name__ == "__main__":
    use_one_core()
    for part in sys.argv[1:] or ("tours", "large", "knapsacks", "shops", "functions"):
        globals()[part]()
