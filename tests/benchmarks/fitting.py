"""Fits without start values: NIST's certified ones, and generated ones against scipy started at the truth.

python -m tests.benchmarks.fitting FIRST_SEED-LAST_SEED [NAME...]
"""

import csv
import os
import sys
import time
from pathlib import Path

import numpy as np

import gadesk
from tests.benchmarks.measuring import use_one_core
from tests.problems.fit_cases import CASES, generated, reference


def certified():
    folder = Path(os.environ.get("GADESK_DATA", ""), "fits")
    if not folder.is_dir():
        return
    for row in csv.DictReader((folder / "certified.csv").read_text().splitlines()):
        errors = list(map(float, row["standard_errors"].split()))
        problem = {"file": folder / row["file"], "model": row["model"]}
        yield (
            Path(row["file"]).stem,
            lambda _, own=(problem, float(row["residual_sum_of_squares"]), errors): own,
        )


def made_up():
    for name, case in CASES.items():

        def make(seed, case=case):
            table = generated(case, seed)
            return {"table": table, "model": case.model}, *reference(case, table)

        yield name, make


def main(seeds, names):
    for name, make in [*certified(), *made_up()]:
        if names and name not in names:
            continue
        reached, precise, seconds, found = 0, 0, [], []
        for seed in seeds:
            problem, least, errors = make(seed)
            began = time.process_time()
            result = gadesk.run({"problem": {"kind": "curve_fit", **problem}, "seed": seed})
            seconds.append(time.process_time() - began)
            # On generated data, a fit that is better than the one near the truth counts too.
            is_better = name in CASES and result.best < least * (1 - 1e-5)
            reached += is_better or abs(result.best / least - 1) < 1e-5
            own = sorted(each or 0 for each in result.details["standard_errors"].values())
            precise += is_better or bool(np.allclose(own, sorted(errors), rtol=0.01, atol=0))
            found.append(int(np.argmax(result.history["best_ever"] <= result.best * (1 + 1e-6))))
        print(
            f"{name:14} sum {reached}/{len(seeds)}, errors {precise}/{len(seeds)}, "
            f"at most {max(seconds):.1f} s, found by generation {max(found)}. {result.certainty[:34]}",
            flush=True,
        )


if __name__ == "__main__":
    use_one_core()
    first, _, last = sys.argv[1].partition("-")
    main(range(int(first), int(last or first) + 1), sys.argv[2:])
