"""Tours beside other programs, on one core: `python -m tests.benchmarks.tours [PART]...`.

The parts are lkh, ga_eax and generated. Every file's cities are shuffled.
"""

import math
import os
import statistics
import sys
import time
from functools import cache
from pathlib import Path

from tests.benchmarks.answers import instances, load
from tests.benchmarks.measuring import use_one_core

SEEDS = (1, 2, 3)

GA_EAX = {
    "fl1577": (22_249, 3.1, 0.66),
    "u1817": (57_201, 4.2, 0.10),
    "rl1889": (316_536, 4.2, 0),
    "d2103": (80_450, 3.5, 0),
    "pcb3038": (137_694, 11.7, 0),
    "fnl4461": (182_566, 31.1, 0.004),
}
"""The optimum; and the seconds and the percent above it of one run of Nagata and Kobayashi's program, with
100 tours and 30 children a pair."""

LKH_SECONDS = 2.9
"""What one run of LKH on pr1002 took on the machine that ran GA-EAX."""

GENERATED = {"clusters": 1577, "board": 1817, "rows": 1889, "grids": 2103, "towns": 4461}


def run_gadesk(task, seed, **stop):
    """Its seconds and its length. Each run lists the neighbours anew."""
    import gadesk

    recipe = {"seed": seed, "problem": task.problem.load(task.data)}
    result = gadesk.run(recipe | ({"stop": stop} if stop else {}))
    return result.seconds, result.best


def run_lkh(task, seed, optimum=None):
    """One run of LKH 3. elkai's public functions take neither a seed nor an optimum."""
    import numpy as np
    from elkai import _elkai

    places = task.data["table"].tolist()
    parameters = f"RUNS = 1\nSEED = {seed}\nPROBLEM_FILE = :stdin:\n"
    if optimum is not None:
        parameters += f"OPTIMUM = {optimum:.0f}\nSTOP_AT_OPTIMUM = YES\n"
    problem = f"TYPE : TSP\nDIMENSION : {len(places)}\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n"
    problem += "".join(f"{city} {x} {y}\n" for city, (x, y) in enumerate(places, 1))
    began = time.perf_counter()
    tour = _elkai.solve_problem(parameters, problem)
    seconds = time.perf_counter() - began
    return seconds, float(task.evaluate(np.array([tour], np.int32) - 1).objectives[0])


def summary(runs, optimum):
    times, lengths = zip(*runs, strict=True)
    return (
        f"{statistics.median(times):5.2f} s, the optimum in {lengths.count(optimum)} of {len(runs)}, "
        f"at worst {100 * (max(lengths) / optimum - 1):.3f}% above"
    )


def lkh():
    """Both are told the optimum and stop there; then neither is, and gadesk has the time that LKH took."""
    for name in ("pcb442", "rat783", "pr1002"):
        path, optimum = instances("tsplib")[name]
        task = load("tsp", path)
        runs = {}
        for seed in range(1, 6):
            untold = run_lkh(task, seed)
            turn = {
                "told the optimum, LKH": run_lkh(task, seed, optimum),
                "told the optimum, gadesk": run_gadesk(task, seed, target=optimum, seconds=10),
                "not told, LKH": untold,
                "not told, gadesk in LKH's time": run_gadesk(task, seed, seconds=untold[0]),
            }
            for label, run in turn.items():
                runs.setdefault(label, []).append(run)
        runs["not told, gadesk by its own rule"] = [run_gadesk(task, 1)]
        for label, each in runs.items():
            print(f"{name:7} {label:33} {summary(each, optimum)}", flush=True)


@cache
def slowness():
    """How many times as long this machine takes as the one that ran GA-EAX. That ran the file as it is."""
    from gadesk.engine.resolve import load_task

    task = load_task({"kind": "tsp", "file": instances("tsplib")["pr1002"][0]})
    seconds, _ = run_lkh(task, 1)
    print(f"LKH takes {seconds:.2f} s on pr1002, so GA-EAX's times are scaled by {seconds / LKH_SECONDS:.2f}")
    return seconds / LKH_SECONDS


def ga_eax():
    """The recommended run, which knows nothing of the optimum, and when it first has GA-EAX's length."""
    for name, (optimum, seconds, percent) in GA_EAX.items():
        path = Path(os.environ["GADESK_DATA"], "tsplib", f"{name}.tsp")
        if not path.exists():
            print(f"{name}: there is no {path}")
            continue
        task, seconds = load("tsp", path), seconds * slowness()
        target = math.floor(optimum * (1 + percent / 100))
        whole = [run_gadesk(task, seed) for seed in SEEDS]
        reaching = [
            run_gadesk(task, seed, target=target)[0] if length <= target else math.inf
            for seed, (_, length) in zip(SEEDS, whole, strict=True)
        ]
        print(
            f"{name:8} GA-EAX {seconds:5.2f} s, {percent}% above; gadesk {summary(whole, optimum)}; "
            f"as short after {', '.join(f'{each:.2f}' for each in reaching)} s",
            flush=True,
        )


def generated():
    """The recommended run on cities like those of the files. Seeds that agree probably met the optimum."""
    from gadesk.engine.resolve import load_task
    from tests.benchmarks import cities

    for kind, count in GENERATED.items():
        task = load_task({"kind": "tsp", "cities": count})
        places = cities.generated(kind, count, seed=100)
        task = task.problem.load({**task.data, "table": places, "positions": places})
        runs = [run_gadesk(task, seed) for seed in SEEDS]
        print(
            f"{kind:8} {count:5,}  "
            + "  ".join(f"{length:.0f} in {seconds:.1f} s" for seconds, length in runs)
        )


if __name__ == "__main__":
    use_one_core()
    for part in sys.argv[1:] or ("lkh", "ga_eax", "generated"):
        globals()[part]()
