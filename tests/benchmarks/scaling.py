"""How the cost of a generation grows with the population: microseconds an individual, which stay level if it
is linear, and the bytes an individual that a generation and its records take.

    python -m tests.benchmarks.scaling [WORD...]

Words choose the rows whose names have them all. A row ends once a generation has taken over 0.8 s.
"""

import sys
import time
import tracemalloc

from gadesk.engine.resolve import resolve
from gadesk.engine.run import Run

SIZES, LONGEST = (2_000, 20_000, 200_000), 0.8
PROBLEMS = {
    "bits": {"kind": "onemax", "length": 100},
    "limits": {
        "kind": "formula",
        "objective": "x^2 + y^2",
        "goal": "minimise",
        "constraints": ["x + y >= 9"],
        "variables": [{"name": name, "low": -5, "high": 5} for name in "xy"],
    },
}
SELECTIONS = {
    "tournament": {"kind": "tournament"},
    "roulette": {"kind": "roulette"},
    "sigma scaling": {"kind": "roulette", "scaling": "sigma"},
    "linear scaling": {"kind": "roulette", "scaling": "linear"},
    "universal": {"kind": "universal"},
    "rank": {"kind": "rank"},
    "truncation": {"kind": "truncation"},
    "boltzmann": {"kind": "boltzmann"},
    "everyone": {"kind": "everyone"},
}


def cases():
    for name, problem in PROBLEMS.items():
        steady = {"preset": "textbook", "replacement": {"kind": "steady_state"}}
        generational = {"preset": "textbook", "replacement": {"kind": "generational"}}
        for title, selection in SELECTIONS.items():
            yield f"{name}, steady state, {title}", problem, steady | {"selection": selection}
        yield f"{name}, steady state, islands", problem, steady | {"islands": 4}
        yield f"{name}, steady state, sharing", problem, steady | {"sharing": 0.1}
        yield f"{name}, generations, sharing", problem, generational | {"sharing": 0.1}
        for kind in ("generational", "best_of_both", "against_parent", "crowding"):
            yield (
                f"{name}, generations, {kind}",
                problem,
                {"preset": "textbook", "replacement": {"kind": kind}},
            )
    for goals in (2, 3, 5):
        problem = {
            "kind": "formula",
            "objective": [f"(x{goal} - 1)^2 + x{goal + 1}^2 + x6^2" for goal in range(goals)],
            "goal": "minimise",
            "variables": [{"name": f"x{place}", "low": -2, "high": 2} for place in range(7)],
        }
        for kind in ("nsga2", "nsga3", "sms_emoa", "shifted_density"):
            yield f"{goals} goals, {kind}", problem, {"method": "genetic", "replacement": {"kind": kind}}


def begun(problem, algorithm, size):
    run = Run.of(resolve({"seed": 1, "problem": problem, "algorithm": algorithm | {"population": size}}))
    run.advance()
    return run


def seconds_of(run):
    began = time.process_time()
    run.advance()
    return time.process_time() - began


def bytes_of(run):
    tracemalloc.start()
    run.advance()
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return kept


def main(words):
    print(f"{'':40}{''.join(f'{size:9,}' for size in SIZES)}    bytes")
    for name, problem, algorithm in cases():
        if not all(word in name for word in words):
            continue
        if algorithm["replacement"]["kind"] == "sms_emoa" and len(problem["objective"]) > 2:
            continue
        seconds_of(begun(problem, algorithm, 2001))  # Small and large populations have kernels of their own.
        seconds_of(begun(problem, algorithm, 100))
        cells = []
        for size in SIZES:
            seconds = seconds_of(begun(problem, algorithm, size))
            cells.append(f"{1e6 * seconds / size:9.1f}")
            if seconds > LONGEST:
                break
        kept = bytes_of(begun(problem, algorithm, SIZES[0])) / SIZES[0]
        print(f"{name:40}{''.join(cells):27}{kept:9.0f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
