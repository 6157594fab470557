"""How long each problem takes to get moving with nothing compiled: `python -m tests.benchmarks.first_run`.

Each figure comes from a new process with an empty cache. The command and the script are timed from their
start to their end, over three generations. The window is timed from the choice of the problem until the first
children are on show, and needs a display, such as Xvfb.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
LIMIT_SECONDS = 5
NEEDS_A_PERSON = ("box", "laboratory")
MORE = {
    "table fit": {"kind": "symbolic_regression", "file": str(ROOT / "tests" / "benchmarks" / "pendulum.csv")},
    "classifying": {"kind": "symbolic_regression", "file": str(ROOT / "tests" / "sample table.csv")},
    "friedman": {"kind": "symbolic_regression", "example": "friedman"},
    "200 cities": {"kind": "tsp", "cities": 200},
    "1,500 cities": {"kind": "tsp", "cities": 1500},
    "rastrigin": {"kind": "function", "name": "rastrigin", "dimensions": 20},
    "power law": {"kind": "curve_fit", "model": "y = a t^b + c"},
    "python, bits": {"kind": "python", "encoding": "binary", "length": 50},
    "python, order": {"kind": "python", "encoding": "permutation", "length": 30},
    "5 objectives": {"kind": "tradeoffs", "name": "dtlz2", "objectives": 5},
}
SCRIPT = "import gadesk, json, sys; gadesk.run(json.loads(sys.argv[1]))"


def cases():
    """Recipes by name. A name that ends in `*` has the demonstration preset, with which the window opens."""
    from gadesk.engine.catalogue import problems
    from gadesk.engine.demonstrations import opening_problem

    kinds = [each for each in problems() if each.kind not in NEEDS_A_PERSON]
    found = {each.kind: {"kind": each.kind} for each in kinds}
    for path in sorted((ROOT / "resources" / "models").glob("*.toml")):
        found[path.stem.partition("-")[2]] = tomllib.loads(path.read_text("utf-8"))["problem"]
    recipes = {name: {"problem": problem} for name, problem in (found | MORE).items()}
    for each in kinds:
        if not each.for_users_data:
            shown = {"problem": opening_problem(each.kind), "algorithm": {"preset": "demonstration"}}
            recipes[f"{each.kind}*"] = shown
    return {name: recipe | {"seed": 1, "stop": {"generations": 3}} for name, recipe in recipes.items()}


def in_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(name)} = {in_toml(each)}" for name, each in value.items()) + "}"
    return "[" + ", ".join(map(in_toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


def seconds(way, recipe):
    with tempfile.TemporaryDirectory() as empty:
        path = Path(empty, "recipe.toml")
        path.write_text("\n".join(f"{name} = {in_toml(value)}" for name, value in recipe.items()), "utf-8")
        arguments = {
            "command": ["-m", "gadesk", "run", "--allow-code", str(path)],
            "script": ["-c", SCRIPT, json.dumps(recipe)],
            "window": ["-m", __spec__.name, "--in-window", json.dumps(recipe)],
        }[way]
        fresh = os.environ | dict.fromkeys(("NUMBA_CACHE_DIR", "XDG_CONFIG_HOME", "GADESK_STATE"), empty)
        began = time.perf_counter()
        output = subprocess.check_output([sys.executable, *arguments], env=fresh, cwd=ROOT)
        return float(output) if way == "window" else time.perf_counter() - began


def in_window(recipe):
    """The user chooses the problem as soon as the window appears, and presses Run at once."""
    from gadesk.engine.resolve import resolve
    from tests.benchmarks.window import Probe

    probe = Probe(at_start=True)
    probe.wait(lambda: probe.paints)
    document, began = probe.document, time.perf_counter()
    probe.window.leave_start()

    def start(resolved):
        document.begin(resolved)
        document.set_running(True)

    document.send(lambda _: resolve(recipe), start)

    def is_moving():
        run = document.frame.run
        has_ended = document.settled and not document.running and len(run.history) > 0
        return run.recipe.stop.generations == 3 and (len(run.history) > 1 or has_ended)

    probe.wait(is_moving)
    print(time.perf_counter() - began)
    probe.window.close_now()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the problems to time; by default all")
    parser.add_argument("--ways", default="command,script,window")
    parser.add_argument("--in-window", type=json.loads, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.in_window:
        return in_window(options.in_window)
    known, ways, slow = cases(), options.ways.split(","), []
    print(f"{'':20}", *(f"{way:>8}" for way in ways))
    for name in options.names or known:
        figures = [seconds(way, known[name]) for way in ways]
        print(f"{name:20}", *(f"{figure:8.1f}" for figure in figures), flush=True)
        slow += [name] if max(figures) > LIMIT_SECONDS else []
    return f"Over {LIMIT_SECONDS} s: {', '.join(slow)}" if slow else None


if __name__ == "__main__":
    sys.exit(main())
