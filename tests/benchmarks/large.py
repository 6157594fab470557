"""Clicks through the window, at the usual sizes and far beyond, and reports its longest freezes.

`python -m tests.benchmarks.large [--all] [NAME]...` needs a display. Each round has a process of its own, so
that it includes the first click of each kind. `--all` lists every click, and not only the slowest.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from gadesk.engine.resolve import resolve
from gadesk.gui.pages.start.buttons import Tile
from gadesk.gui.shell.manual import PAGES
from tests.benchmarks.clicking import Clicker, run_and_pause, use_answer, use_everything, use_files

LIMIT_SECONDS = 0.1
PROBLEMS = {
    "onemax": {"problem": "onemax", "algorithm": {"preset": "textbook"}},
    "cities": {"problem": {"kind": "tsp", "cities": 50_000}},
    "items": {"problem": {"kind": "knapsack", "items": 100_000}},
    "jobs": {"problem": {"kind": "job_shop", "jobs": 100, "machines": 20}},
    "variables": {"problem": {"kind": "function", "name": "ackley", "dimensions": 1000}},
    "niches": {
        "problem": {"kind": "onemax", "length": 1000},
        "algorithm": {"population": 1000, "islands": 10, "sharing": 0.1},
    },
    "crowd": {"problem": "onemax", "algorithm": {"preset": "textbook", "population": 100_000}},
    "trees": {"problem": {"kind": "parity", "largest_size": 2000}, "algorithm": {"population": 5000}},
    "front": {
        "problem": {"kind": "tradeoffs", "name": "dtlz2", "objectives": 5},
        "algorithm": {"population": 1000},
    },
    "xcs": {"problem": {"kind": "multiplexer", "address_bits": 4}, "algorithm": {"method": "xcs"}},
    "formula": {"problem": "formula"},
    "python": {"problem": {"kind": "python", "length": 100}},
}


def problem(settings, user):
    recipe = resolve(settings | {"seed": 1, "stop": {"seconds": 99}})
    user.time("first shown", user.document.begin, recipe)
    use_everything(user)


def table(task, rows, user):
    x = np.random.default_rng(3).uniform(1, 5, (8, rows))
    y = x[0] * np.log(x[1]) + np.tanh(x[2] - x[3])
    y = y > 3 if "classes" in task else y
    path = user.folder / "rows.csv"
    np.savetxt(path, np.vstack([x, y]).T, "%.5g", ",", header="p,q,r,s,t,u,v,w,y", comments="")
    user.time("drop a table", user.drop, path)
    dialog = user.top_dialog()
    user.time("choose the task", user.pick, dialog.task, task)
    if dialog.entry.isVisible():
        user.time("type a model", user.fill, dialog.entry.model, "y = a p log(q) + b r + c", "")
    user.time("first shown", user.press, "OK", dialog)
    use_everything(user)


def workbook(products, user):
    from tests.workbooks import block, solver, write

    numbers = np.random.default_rng(1).integers(1, 99, (products, 2)).tolist()
    cells = block("A2", [[f"Product {row}", 0, *each, "=B#*C#"] for row, each in enumerate(numbers)])
    units = f"B2:B{products + 1}"
    cells |= {"G1": f"=SUM(E2:E{products + 1})", "G2": f"=SUMPRODUCT({units},D2:D{products + 1})"}
    model = solver("G1", "max", units, ("G2", "<=", 100 * products), (units, "<=", 5))
    user.time("drop a workbook", user.drop, write(user.folder / "plan.xlsx", cells, model))
    run_and_pause(user, 2)
    user.time("show the sheet", user.press, "Show the sheet")
    user.top_dialog().reject()
    use_answer(user)
    use_files(user)


def laboratory(batch, user):
    user.time("set up", user.menu, "Plan laboratory trials")
    dialog = user.top_dialog()
    user.fill(dialog.fields["batch"], str(batch), finish=None)
    user.time("first batch", user.press, "OK", dialog)
    cells = user.window.trials.cells
    user.time("enter results", cells.put, [[str(row % 17)] for row in range(batch)], 0, cells.fixed)
    with user.timing("save the trials"):
        user.press("Save as a table")
        user.save_as("trials.xlsx")
    user.time("hand in", user.press, "Hand in, and get the next batch")
    user.time("correct a trial", user.press, "Set up, or correct a trial")
    user.top_dialog().reject()
    use_answer(user)
    use_files(user)


def experiment(repeats, user):
    user.time("Experiments", user.turn_to, 2)
    page, design = user.window.experiments.parts
    user.time("type values", user.fill, design.rows[0].text, "0.001, 0.005, 0.01, 0.05, 0.4")
    user.time("repeats", user.fill, design.editors["repeats"], str(repeats))
    user.time("run the experiment", user.press, "Start the experiment")
    results = page.results
    for box in (*results.choices.values(), results.kind):
        for title in [box.itemText(place) for place in reversed(range(box.count()))][-4:]:
            user.time(f"plot: {title}", user.pick, box, title)
    user.time("table of runs", results.tables.setCurrentIndex, 1)
    user.time(
        "sort the runs", results.runs.sortByColumn, 3, results.runs.horizontalHeader().sortIndicatorOrder()
    )
    for name in ("report.html", "report.pdf"):
        with user.timing(name):
            user.press("Report")
            user.save_as(name)
    with user.timing("export the runs"):
        user.menu("Export the table of runs")
        user.save_as("runs.xlsx")
    use_files(user)


def marking(sessions, user):
    user.time("a first run", user.press, "Watch a first run")
    run_and_pause(user, 1)
    with user.timing("save a hand-out"):
        user.menu("Save a hand-out")
        user.save_as("0.gadesk")
    (folder := user.folder / "in").mkdir()
    for number in range(sessions):
        shutil.copy(user.folder / "0.gadesk", folder / f"{number}.gadesk")
    with user.timing("mark"):
        user.menu("Mark a folder of sessions")
        user.name_file(folder)
    with user.timing("save the marks"):
        user.press("Save the table", user.top_dialog())
        user.save_as("marks.xlsx")


def demonstrations(user):
    for tile in user.window.start.findChildren(Tile):
        user.time(f"{tile.kind}: open", tile.click)
        with user.timing(f"{tile.kind}: run"):
            user.window.controls.run.trigger()
            user.linger(0.3)
            user.document.set_running(False)
        user.time("Home", user.window.controls.home.trigger)


def lessons(user):
    panel = user.window.lesson
    for number, action in enumerate(user.window.menus.lessons, 1):
        with user.timing(f"lesson {number}"):
            action.trigger()
            user.discard()
        for page in range(len(panel.lesson.pages)):
            if page:
                user.time(f"lesson {number}: next", panel.next.click)
            for button, step in zip(panel.buttons, panel.lesson.pages[page].steps, strict=True):
                if step.experiment is None or number < 5:
                    with user.timing(f"lesson {number}: {button.text()}"):
                        button.click()
                        user.linger(0.2)
                        user.flat_out()  # At their own pace, the lessons take many minutes.


def dialogs(user):
    user.time("help", user.menu, "A ten-minute tour")
    manual = user.top_dialog()
    for place, name in enumerate(PAGES):
        user.time(f"help: {name}", manual.pages.setCurrentRow, place)
    user.time("help: search", manual.search.setText, "largest_weight")
    manual.reject()
    for title in ("Glossary", "About gadesk", "Open", "Type a formula", "Set up an outside program"):
        with user.timing(title):
            user.menu(title)
            user.settle()
        dialog = user.top_dialog()
        dialog.done(0)
    user.time("Inside", user.turn_to, 1)
    user.time("Worksheet", user.window.inside.setCurrentIndex, 4)
    with user.timing("export the worksheet"):
        user.press("Export the answers")
        user.save_as("answers.pdf")
    user.time("Experiments", user.turn_to, 2)
    user.time("a ready experiment", user.window.experiments.ready.actions()[0].trigger)
    user.time("Desk", user.turn_to, 0)
    for title in ("Dark colours", "Enlarge for a projector", "Reset layout", "Home"):
        user.time(title, user.menu, title)


ROUNDS = {
    "dialogs": dialogs,
    "demonstrations": demonstrations,
    "lessons": lessons,
    **{name: partial(problem, settings) for name, settings in PROBLEMS.items()},
    "rows": partial(table, "Fit a formula", 100_000),
    "rules": partial(table, "Find rules for classes", 100_000),
    "fit": partial(table, "Fit my own model", 100_000),
    "workbook": partial(workbook, 20),
    "large_workbook": partial(workbook, 10_000),
    "laboratory": partial(laboratory, 6),
    "large_laboratory": partial(laboratory, 400),
    "experiment": partial(experiment, 30),
    "large_experiment": partial(experiment, 4000),
    "marking": partial(marking, 300),
}


def measure(name, lists_all, kind=Clicker):
    with tempfile.TemporaryDirectory() as empty:
        os.environ.update(GADESK_STATE=empty, XDG_CONFIG_HOME=empty)
        user = kind(Path(empty))
        user.linger(1)
        try:
            ROUNDS[name](user)
        finally:
            user.close()
    timings = sorted(user.timings, key=lambda each: -each.frozen)
    slow = sum(each.frozen > LIMIT_SECONDS for each in timings)
    print(f"{name}: {len(timings)} clicks, of which {slow} froze the window for over {LIMIT_SECONDS} s")
    for click, seconds, frozen, computed in timings[: None if lists_all else max(3, slow)]:
        print(f"{1000 * frozen:6.0f} ms ({1000 * computed:.0f} its own; done in {seconds:.1f} s) {click}")


if __name__ == "__main__":
    options = [word for word in sys.argv[1:] if word == "--all"]
    names = [word for word in sys.argv[1:] if word != "--all"] or list(ROUNDS)
    if len(names) == 1:
        measure(names[0], bool(options))
    else:
        for each in names:
            subprocess.run([sys.executable, "-m", __spec__.name, each, *options], check=False)
