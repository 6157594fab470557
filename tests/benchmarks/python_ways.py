"""Microseconds a call of a cheap Python function, for each way to declare it and to run it.

    python -m tests.benchmarks.python_ways [WORD...]

Words choose the rows whose names have them all. Each figure is the least of three whole runs on the clock,
since a file's function runs in other processes. The function's own time is included. The time that a file's
processes take to start is given apart. The window needs a display, such as Xvfb.
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import gadesk
from gadesk.engine.history import COLUMN
from gadesk.engine.resolve import resolve
from gadesk.workbench.driver import FLAT_OUT
from tests.benchmarks.window import Probe

CALLS, TURNS = 50_000, 3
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


def on_the_command_line(recipe, _):
    path = Path(recipe["problem"]["file"]).with_suffix(".toml")
    lines = [f"seed = {recipe['seed']}"]
    for part in ("problem", "algorithm", "stop"):
        lines += [f"{part}.{name} = {json.dumps(value)}" for name, value in recipe[part].items()]
    path.write_text("\n".join(lines), "utf-8")
    command = [sys.executable, "-m", "gadesk", "run", path, "--allow-code", "--json"]
    return SimpleNamespace(**json.loads(subprocess.run(command, capture_output=True, check=True).stdout))


@cache
def probe():
    return Probe()


def in_the_window(settings, _):
    recipe, document = resolve(settings), probe().document
    recipe.task.allow()
    document.begin(recipe)
    document.set_pace(FLAT_OUT)
    probe().wait(lambda: document.settled)
    probe().window.controls.run.trigger()
    probe().wait(lambda: document.settled and not document.frame.running)
    return SimpleNamespace(calls=document.frame.run.history[-1, COLUMN["calls"]])


def ways(length, file):
    array = {"length": length}
    variables = [{"name": f"x{place}", "low": -5, "high": 5} for place in range(length)]
    in_file = array | {"kind": "python", "file": str(file)}
    return {
        "an array": (array, {}, squares, gadesk.run),
        "a limit in seconds": (array, {"seconds": 100}, squares, gadesk.run),
        "named variables": ({"variables": variables}, {}, named, gadesk.run),
        "two constraints": (array | {"constraints": 2}, {}, limited, gadesk.run),
        "two goals": (array | {"goal": ["minimise"] * 2}, {}, two_goals, gadesk.run),
        "ask and tell": (array, {}, squares, asking),
        "a callback": (array, {}, squares, with_callback),
        "a file": (in_file, {}, None, gadesk.run),
        "a file on the command line": (in_file, {}, None, on_the_command_line),
        "a file in the window": (in_file, {}, None, in_the_window),
    }


def timed(recipe, function, run):
    """The seconds and the calls of the quickest run."""

    def once(seed):
        began = time.perf_counter()
        calls = run(recipe | {"seed": seed}, function).calls
        return time.perf_counter() - began, calls

    return min(map(once, range(TURNS)))


def figures(recipe, function, run):
    seconds, calls = timed(recipe, function, run)
    if function is not None:
        return f"{1e6 * seconds / calls:6.2f} µs a call"
    start, first_calls = timed(recipe | {"stop": {"generations": 1}}, function, run)
    return f"{1e6 * (seconds - start) / (calls - first_calls):6.2f} µs a call, after {start:.2f} s"


def main(words):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "squares.py")
        file.write_text("def fitness(x):\n    return x.dot(x)\n", "utf-8")
        for length in (30, 300):
            for way, (problem, stop, function, run) in ways(length, file).items():
                for method, algorithm in (("genetic", GENETIC), ("default", {})):
                    name = f"{length} variables, {way}, {method}"
                    if all(word in name for word in words):
                        calls = CALLS if function else 2 * CALLS
                        recipe = {"problem": problem, "algorithm": algorithm, "stop": stop | {"calls": calls}}
                        print(f"{name:55} {figures(recipe, function, run)}", flush=True)
    if probe.cache_info().currsize:
        probe().window.close_now()


if __name__ == "__main__":
    main(sys.argv[1:])
