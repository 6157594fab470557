"""One run on one core and on two: `python -m tests.benchmarks.cores [--turns 3] [NAME...]`.

Each time is that of a whole `gadesk.run`, with its recipe, its file and its result. The benchmark fails if
any two runs of a recipe differ. It needs two idle cores, and takes about four minutes.
"""

import argparse
import statistics
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import gadesk
from tests.benchmarks.workloads import TREES, WORKLOADS
from tests.workbooks import block, solver, write


def recommended(problem, generations):
    return {"problem": problem, "stop": {"generations": generations}}


def regression(rows, generations, folder):
    inputs = np.random.default_rng(3).uniform(1, 5, (8, rows))
    targets = inputs[0] * np.log(inputs[1]) + np.tanh(inputs[2] - inputs[3])
    path = Path(folder, "rows.csv")
    np.savetxt(path, np.vstack([inputs, targets]).T, "%.5g", ",")
    return recommended({"kind": "symbolic_regression", "file": path}, generations)


def workbook(rows, generations, folder):
    """Where to put six depots, so that the customers are near one."""
    customers = np.random.default_rng(1).uniform(0, 100, (rows, 2))
    distances = [f"=SQRT(SUMXMY2(A#:B#,$K${depot}:$L${depot}))" for depot in range(1, 7)]
    cells = block("A1", [[*place, *distances, "=MIN(C#:H#)"] for place in customers])
    names = solver("N1", "min", "K1:L6", ("K1:L6", "<=", 100))
    path = write(Path(folder, "depots.xlsx"), cells | {"N1": f"=SUM(I1:I{rows})"}, names)
    return recommended({"kind": "workbook", "file": path}, generations)


def typed_model(atoms, generations, _folder):
    """The energy of a cluster of atoms, after Lennard-Jones."""
    squared = "((x[i] - x[j])^2 + (y[i] - y[j])^2 + (z[i] - z[j])^2)"
    energy = f"sum(sum({squared}^-6 - 2 {squared}^-3 for j in 1..i - 1) for i in 2..{atoms})"
    variables = [{"name": name, "low": -3, "high": 3, "count": atoms} for name in "xyz"]
    return recommended({"kind": "formula", "objective": energy, "variables": variables}, generations)


def engine(name, population, generations):
    return lambda _folder: replace(WORKLOADS[name], population=population).recipe(1, generations)


CASES = {
    "tour": lambda _: recommended({"kind": "tsp", "cities": 3000}, 100),
    "job_shop": lambda _: recommended({"kind": "job_shop", "jobs": 20, "machines": 15}, 30),
    "regression": partial(regression, 1000, 400),
    "regression_large": partial(regression, 100_000, 100),
    "workbook": partial(workbook, 200, 1000),
    "workbook_large": partial(workbook, 2000, 600),
    "typed_model": partial(typed_model, 38, 500),
    "many_trees": lambda _: replace(TREES, population=20_000).recipe(1, 50),
    "many_bits": engine("B2", 20_000, 250),
    "many_reals": engine("R2", 20_000, 250),
    "many_orders": engine("P1", 20_000, 400),
    "middling_bits": engine("B2", 1000, 2000),
    "small_bits": engine("B1", 100, 20_000),
    "small_reals": engine("R1", 100, 10_000),
}
"""The last three are too small to share, and show that they lose nothing."""


def outcome(result):
    history = {name: np.asarray(column).tobytes() for name, column in result.history.items()}
    return history, repr(result.solution)


def compare(name, folder, turns):
    recipe = CASES[name](folder) | {"seed": 1}
    gadesk.run(recipe, stop={"generations": recipe["stop"]["generations"] // 10})  # It compiles.
    seconds, outcomes = {1: [], 2: []}, []
    for _ in range(turns):
        for cores, times in seconds.items():
            began = time.perf_counter()
            result = gadesk.run(recipe, cores=cores)
            times.append(time.perf_counter() - began)
            outcomes.append(outcome(result))
            assert outcomes[-1] == outcomes[0], f"{name} gives another run with cores={cores}"
    one, two = map(statistics.median, seconds.values())
    print(f"{name:18} one core {one:6.2f} s   two {two:6.2f} s   {one / two:.2f}x, the same run", flush=True)


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("names", nargs="*", default=list(CASES))
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.names:
            compare(name, folder, options.turns)


if __name__ == "__main__":
    main()
