"""Each feature at a usual size and at ten times that: `python -m tests.benchmarks.features [CASE...]`.

The figures are processor seconds on one core, with the recommended preset and the kernels compiled. "Start"
reads the input and makes generation 0, "run" makes five more, and "command" is all that `gadesk run` does for
those, from its first import to printing, saving and writing the answer.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.measuring import use_one_core

GENERATIONS = 5
STAGES = ("start", "run", "analyse", "save", "open", "command")
CASES = {}


def case(usual):
    """Registers a function of a size and a random generator that gives a problem's settings."""

    def register(make):
        CASES[make.__name__] = usual, make
        return make

    return register


def table(name, /, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    Path(name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows), encoding="utf-8")
    return name


def measurements(rows, random):
    a, b, c = random.uniform(1, 5, (3, rows)).round(4)
    return {"a": a, "b": b, "c": c, "y": (a * b + 3 / c + random.normal(0, 0.1, rows)).round(4)}


@case(2000)
def formula_from_rows(rows, random):
    return {"kind": "symbolic_regression", "file": table("t.csv", **measurements(rows, random))}


@case(1000)
def network_from_rows(rows, random):
    return {"kind": "neural_network", "file": table("t.csv", **measurements(rows, random))}


@case(2000)
def rules_from_rows(rows, random):
    columns = measurements(rows, random)
    columns["y"] = ["high" if value > 9 else "low" for value in columns["y"]]
    return {"kind": "rules", "file": table("t.csv", **columns)}


@case(2000)
def curve_of_rows(rows, random):
    file = table("t.csv", **measurements(rows, random))
    return {"kind": "curve_fit", "file": file, "model": "y = p a^q b + r exp(-s c)"}


@case(1000)
def items(count, random):
    names = [f"item {number}" for number in range(count)]
    gain, weight, cost = random.integers(1, 1000, (3, count))
    file = table("t.csv", name=names, gain=gain, weight=weight, cost=cost)
    limits = [f"weight <= {200 * count}", f"cost <= {150 * count}"]
    return {"kind": "knapsack", "file": file, "value": "gain", "limits": limits}


@case(200)
def places_on_earth(count, random):
    latitude, longitude = random.uniform(40, 55, count).round(4), random.uniform(0, 25, count).round(4)
    names = [f"place {number}" for number in range(count)]
    return {"kind": "tsp", "file": table("t.csv", name=names, latitude=latitude, longitude=longitude)}


@case(10)
def jobs(count, random):
    return {"kind": "job_shop", "jobs": count, "machines": 10, "instance": 7}


@case(30)
def roster_of_staff(count, random):
    staff = table("s.csv", name=[f"n{each}" for each in range(count)], wage=random.integers(80, 150, count))
    days = table("d.csv", day=[f"d{each}" for each in range(14)], need=random.integers(1, count // 2, 14))
    return {
        "kind": "formula",
        "objective": "sum(wage[s] works[s, d] for s in staff, d in days)",
        "variables": [{"name": "works", "type": "yes_no", "count": "staff, days"}],
        "constraints": [
            "sum(works[s, d] for s in staff) >= need[d] for each d in days",
            "sum(works[s, d] for d in days) <= 10 for each s in staff",
        ],
        "tables": {"staff": staff, "days": days},
    }


@case(30)
def typed_variables(count, random):
    return {
        "kind": "formula",
        "objective": f"sum(100 (x[i+1] - x[i]^2)^2 + (1 - x[i])^2 for i in 1..{count - 1})",
        "variables": [{"name": "x", "low": -2, "high": 3, "count": count}],
        "constraints": [f"sum(x^2) <= {count / 2}", "x[i] + x[i+1] <= 1.5 for each i in 1..9"],
    }


@case(20)
def portfolio_of_assets(count, random):
    risk, gain = random.uniform(0.01, 0.09, (2, count)).round(4).tolist()
    return {
        "kind": "formula",
        "objective": "sum(risk w^2) + 0.01 sum(gain w)^2 - 0.1 sum(gain w)",
        "constants": {"risk": risk, "gain": gain},
        "variables": [{"name": "w", "type": "shares", "count": count, "choose": 5}],
    }


def workbook(count, random, profit):
    from tests import workbooks

    rows = [[1, *random.integers(2, 50, 2).tolist(), profit, "=A#*C#"] for _ in range(count)]
    cells = workbooks.block("A1", rows) | {"G1": f"=SUM(D1:D{count})", "G2": f"=SUM(E1:E{count})"}
    rules = ("G2", "<=", 60 * count), (f"A1:A{count}", "<=", 10)
    workbooks.write("t.xlsx", cells, workbooks.solver("G1", "max", f"A1:A{count}", *rules))
    return {"kind": "workbook", "file": "t.xlsx"}


@case(200)
def linear_workbook(count, random):
    return workbook(count, random, "=A#*B#")


@case(30)
def curved_workbook(count, random):
    return workbook(count, random, "=B#*LN(1+A#)")


@case(30)
def python_variables(count, random):
    Path("f.py").write_text("def fitness(x):\n    return float(abs(x - 1).sum())\n", encoding="utf-8")
    return {"kind": "python", "file": "f.py", "length": count}


@case(30)
def front_of_variables(count, random):
    return {"kind": "tradeoffs", "name": "dtlz2", "objectives": 4, "dimensions": count}


@case(30)
def protein_residues(count, random):
    return {"kind": "protein", "sequence": "".join(random.choice(["H", "P"], count))}


@case(400)
def ant_steps(count, random):
    return {"kind": "ant", "steps": count}


@case(100)
def dilemma_moves(count, random):
    return {"kind": "prisoners_dilemma", "opponents": "each_other", "moves": count}


@case(50)
def changing_items(count, random):
    return {"kind": "changing_knapsack", "items": count, "period": 2}


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name} = {toml(each)}" for name, each in value.items()) + "}"
    return "[" + ", ".join(map(toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


def measure(make, size):
    import numpy as np

    import gadesk

    problem, seconds = make(size, np.random.default_rng(size)), {}
    stop = {"generations": GENERATIONS}
    Path("r.toml").write_text(f"seed = 1\nproblem = {toml(problem)}\nstop = {toml(stop)}\n", encoding="utf-8")

    def timed(stage, action):
        began = time.process_time()
        made = action()
        seconds[stage] = time.process_time() - began
        return made

    timed("start", lambda: gadesk.run("r.toml", stop={"generations": 0}, allow_code=True))
    result = timed("run", lambda: gadesk.run("r.toml", allow_code=True))
    seconds["run"] = max(0, seconds["run"] - seconds["start"])
    timed("analyse", lambda: result.analysis)
    timed("save", lambda: result.save("s.gadesk"))
    timed("open", lambda: gadesk.run("s.gadesk", allow_code=True))
    command = "-m gadesk run r.toml --allow-code --save c.gadesk --answer a.csv"
    before = os.times()
    subprocess.run([sys.executable, *command.split()], check=True, stdout=subprocess.DEVNULL)
    seconds["command"] = sum(os.times()[2:4]) - sum(before[2:4])
    return seconds


def compare(name):
    usual, make = CASES[name]
    figures = []
    for size in (usual, usual, 10 * usual):  # The first time compiles.
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            figures.append(measure(make, size))
    cells = "".join(f"{figures[1][stage]:8.2f}{figures[2][stage]:6.2f}" for stage in STAGES)
    print(f"{f'{name} ({usual:,})':32}{cells}", flush=True)


if __name__ == "__main__":
    use_one_core()
    print(" " * 32 + "".join(f"{stage:>14}" for stage in STAGES))
    for chosen in sys.argv[1:] or CASES:
        compare(chosen)
