"""Microseconds a call of a cheap Python function, for each way to declare it and to run it.

    python -m tests.benchmarks.python_ways [WORD...]

Words choose the rows whose names have them all. Each figure is the least of three whole runs on the clock,
since a file's function runs in other processes. The function's own time is included.
"""

import sys
import tempfile
import time
from pathlib import Path

import gadesk

CALLS, TURNS = 30_000, 3
GENETIC = {"method": "genetic", "population": 100}


def squares(x):
    return x.dot(x)


def named(values):
    return values["x0"] * values["x0"] + values["x1"]


def limited(x):
    return x.dot(x), [1 - x[0], x[1] - x[2]]


def two_goals(x):
    return x[0], x.dot(x) - x[0]


def asking(recipe, function):
    search = gadesk.start(recipe)
    while not search.done:
        search.tell([function(x) for x in search.ask()])
    return search.result


def with_callback(recipe, function):
    return gadesk.run(recipe, function, callback=lambda result: result.best is None)


def ways(length, file):
    array = {"length": length}
    variables = [{"name": f"x{place}", "low": -5, "high": 5} for place in range(length)]
    return {
        "an array": (array, {}, squares, gadesk.run),
        "a limit in seconds": (array, {"seconds": 100}, squares, gadesk.run),
        "named variables": ({"variables": variables}, {}, named, gadesk.run),
        "two constraints": (array | {"constraints": 2}, {}, limited, gadesk.run),
        "two goals": (array | {"goal": ["minimise"] * 2}, {}, two_goals, gadesk.run),
        "ask and tell": (array, {}, squares, asking),
        "a callback": (array, {}, squares, with_callback),
        "a file": (array | {"kind": "python", "file": str(file)}, {"calls": 3 * CALLS}, None, gadesk.run),
    }


def micros(recipe, function, run):
    began = time.perf_counter()
    calls = run(recipe, function).calls
    return 1e6 * (time.perf_counter() - began) / calls


def main(words):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "squares.py")
        file.write_text("def fitness(x):\n    return x.dot(x)\n", "utf-8")
        for length in (30, 300):
            for way, (problem, stop, function, run) in ways(length, file).items():
                for method, algorithm in (("genetic", GENETIC), ("default", {})):
                    name = f"{length} variables, {way}, {method}"
                    if all(word in name for word in words):
                        recipe = {"problem": problem, "algorithm": algorithm, "stop": {"calls": CALLS} | stop}
                        least = min(micros(recipe | {"seed": seed}, function, run) for seed in range(TURNS))
                        print(f"{name:45} {least:6.2f} µs a call", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
