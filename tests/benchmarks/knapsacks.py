"""Knapsacks with several limits, beside HiGHS: `python -m tests.benchmarks.knapsacks [SECONDS]`.

Each program has one core and the same time, and neither knows the optimum. Values are in percent below the
best that either found. Generation 0 shows what repair and repacking reach before any breeding.
"""

import sys

from tests.benchmarks.measuring import use_one_core

SIZES = ((100, 5), (250, 10), (500, 30))
TIGHTNESSES = (0.25, 0.5, 0.75)


def generated(items, limits, tightness):
    """After Chu and Beasley (1998): an item's value goes with its weights, so few are plainly better."""
    import numpy as np

    random = np.random.default_rng([items, limits, round(100 * tightness)])
    weights = random.integers(1, 1001, (limits, items)).astype(float)
    values = np.floor(weights.mean(axis=0) + 500 * random.random(items))
    return {"values": values, "weights": weights, "capacity": np.floor(tightness * weights.sum(axis=1))}


def run_highs(data, seconds):
    """Its value, and whether it proved that to be the best."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    result = milp(
        -data["values"],
        integrality=1,
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(data["weights"], ub=data["capacity"]),
        options={"time_limit": seconds, "mip_rel_gap": 0},
    )
    return round(-result.fun), result.success


def main(seconds):
    import gadesk
    from gadesk.engine.resolve import build_problem

    print("items limits tightness  generation 0  gadesk   HiGHS")
    for items, limits in SIZES:
        for tightness in TIGHTNESSES:
            data = generated(items, limits, tightness)
            task = build_problem("knapsack").load(data)
            result = gadesk.run({"seed": 1, "problem": task, "stop": {"seconds": seconds}})
            assert result.feasible
            peer, is_proven = run_highs(data, seconds)
            values = result.history["best"][0], result.best, peer
            first, own, other = (100 * (1 - value / max(values)) for value in values)
            print(
                f"{items:5} {limits:6} {tightness:9} {first:13.3f} {own:7.3f} {other:7.3f}"
                + ("  proven" if is_proven else ""),
                flush=True,
            )


if __name__ == "__main__":
    use_one_core()
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 5)
