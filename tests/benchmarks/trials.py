"""How near each method comes with few trials: `python -m tests.benchmarks.trials [SEEDS]`.

It prints the median, over the seeds, of the true cost of the best trial above the least possible.
"""

import math
import sys
import time

import numpy as np

from gadesk.engine.resolve import resolve
from gadesk.engine.run import Run
from gadesk.evaluation.evaluator import LimitReached
from gadesk.evaluation.person import ScoresWanted
from tests.benchmarks.measuring import use_one_core

_CENTRES = np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]) / 1e4
_WIDTHS = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])


def branin(x):
    a, b = 15 * x[0] - 5, 15 * x[1]
    valley = b - 5.1 * a**2 / (4 * math.pi**2) + 5 * a / math.pi - 6
    return valley**2 + 10 * (1 - 1 / (8 * math.pi)) * math.cos(a) + 10 - 0.397887


def hartmann(x):
    return 3.86278 - np.dot([1, 1.2, 3, 3.2], np.exp(-(_WIDTHS * (x - _CENTRES) ** 2).sum(axis=1)))


def rosenbrock(x):
    x = 4 * x - 2
    return (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum()


def ellipsoid(x):
    return (np.cumsum(x - np.linspace(0.2, 0.9, len(x))) ** 2).sum() * 10


# The function, its variables, the trials, the batch, the noise, and the share of trials that fail.
CASES = [
    (branin, 2, 30, 6, 0, 0),
    (hartmann, 3, 36, 6, 0, 0),
    (hartmann, 3, 36, 6, 0.1, 0.1),
    (ellipsoid, 6, 48, 6, 0, 0),
    (rosenbrock, 4, 152, 8, 0, 0.15),
    (ellipsoid, 6, 152, 8, 0, 0.15),
]
METHODS = {
    "bayesian": {"method": "bayesian"},
    "portfolio": {"method": "portfolio"},
    "genetic": {"method": "genetic"},
}


def regret(case, algorithm, seed):
    function, length, trials, batch, noise, failures = case
    variables = [{"name": "x", "low": 0, "high": 1, "count": length}]
    problem = {"kind": "laboratory", "variables": variables, "batch": batch}
    run = Run.of(
        resolve({"seed": seed, "problem": problem, "algorithm": algorithm, "stop": {"calls": trials}})
    )
    rng = np.random.default_rng(seed)
    while run.calls < trials:
        try:
            run.advance()
        except ScoresWanted as wanted:
            costs = np.array([function(x) for x in wanted.genomes]) + rng.normal(
                0, noise, len(wanted.genomes)
            )
            wanted.answer(np.where(rng.random(len(costs)) < failures, np.nan, costs))
        except LimitReached:
            break
    return function(run.outcome().best.genome)


if __name__ == "__main__":
    use_one_core()
    seeds = range(*map(int, sys.argv[1:] or [15]))
    for case in CASES:
        line = f"{case[0].__name__:<11}{case[1:]!s:<24}"
        for name, algorithm in METHODS.items():
            began = time.process_time()
            line += f"  {name} {np.median([regret(case, algorithm, seed) for seed in seeds]):<8.2g}"
            line += f"({(time.process_time() - began) / len(seeds):.1f} s)"
        print(line, flush=True)
