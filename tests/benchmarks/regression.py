"""Symbolic regression beside Operon, on the same rows: `python -m tests.benchmarks.regression [SEEDS]`.

Operon has the same functions, 5 steps of Levenberg-Marquardt for each child, and otherwise its defaults:
1,000 trees of up to 50 nodes. It counts a variable with its weight as one node; as written, that is three.
"""

import os
import statistics
import sys
from pathlib import Path

from gadesk.engine.resolve import load_task
from tests.benchmarks.measuring import use_one_core

SECONDS = 5
TABLES = {
    "yacht_hydrodynamics.data": "",
    "airfoil_self_noise.dat": "",
    "Concrete_Data.csv": "",
    "auto-mpg.data": "1",
    "nikuradze.csv": "logf",
    "ENB2012_data.xlsx": "Y1",
    "winequality-red.csv": "",
}
INPUTS = {"ENB2012_data.xlsx": [f"X{number}" for number in range(1, 9)]}  # Its Y2 is a second result.


def operon(task, seed, seconds):
    """The held-out R², the nodes as Operon counts them, and the nodes of its formula as written."""
    from pyoperon.sklearn import SymbolicRegressor

    (inputs, targets), (test_inputs, test_targets) = task.parts
    peer = SymbolicRegressor(
        allowed_symbols="add,sub,mul,div,sin,cos,exp,logabs,sqrtabs,square,constant,variable",
        optimizer="lm",
        optimizer_iterations=5,
        generations=10**6,
        max_evaluations=10**12,
        max_time=seconds,
        n_threads=1,
        random_state=seed,
    ).fit(inputs.T, targets)
    score = 1 - ((peer.predict(test_inputs.T) - test_targets) ** 2).mean() / test_targets.var()
    return (
        score if score == score else -float("inf"),
        peer.stats_["model_length"],
        peer.stats_["model_complexity"],
    )


def own(settings, seed, seconds):
    import gadesk

    details = gadesk.run({"seed": seed, "problem": settings, "stop": {"seconds": seconds}}).details
    return -float("inf") if details["test_r2"] is None else details["test_r2"], details["size"]


def friedman(folder):
    """Five inputs that matter and five that do not, without noise."""
    import numpy as np

    x = np.random.default_rng(7).random((10, 1333))
    y = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    np.savetxt(path := Path(folder, "friedman.csv"), np.vstack([x, y]).T, delimiter=",")
    return path


def cases(folder):
    tables = Path(os.environ["GADESK_DATA"], "tables")
    files = {friedman(folder): ""} | {tables / name: target for name, target in TABLES.items()}
    return [
        {"kind": "symbolic_regression", "file": path, "target": target, "inputs": INPUTS.get(path.name, [])}
        for path, target in files.items()
    ]


def main(seeds):
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        for place, settings in enumerate(cases(folder)):
            task, longer = load_task(settings), SECONDS * (1 + (place == 0))
            rows = [
                (*own(settings, seed, SECONDS), *operon(task, seed, longer)) for seed in range(1, seeds + 1)
            ]
            score, size, rival, length, written = map(statistics.median, zip(*rows, strict=True))
            print(
                f"{task.problem.label}: R² {score:.6f}, {size:g} nodes; "
                f"Operon {rival:.6f}, {length:g} or {written:g} nodes"
            )


if __name__ == "__main__":
    use_one_core()
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
