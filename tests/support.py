"""Short ways to say what many tests need."""

import csv
import io
import json
import zipfile
from contextlib import closing

import numpy as np

from gadesk.engine.resolve import assign_all, resolve
from gadesk.evaluation.evaluator import evaluator_for, new_log
from gadesk.evaluation.scores import tabulate
from gadesk.evaluation.task import Constraints, Evaluation
from gadesk.testing import assert_same_generation as assert_same_generation
from gadesk.testing import assert_same_run as assert_same_run
from gadesk.testing import judge as judge
from gadesk.testing import run_to as run_to


def settings(kind="onemax", seed=1, preset="textbook", problem=None, stop=None, **algorithm):
    """A recipe as a dict. `crossover__rate=1` stands for `algorithm.crossover.rate`."""
    base = {"seed": seed, "problem": {"kind": kind, **(problem or {})}, "algorithm": {"preset": preset}}
    changes = {f"algorithm.{name.replace('__', '.')}": value for name, value in algorithm.items()}
    return assign_all(base | {"stop": stop or {}}, changes)


def recipe(*arguments, **keywords):
    return resolve(settings(*arguments, **keywords))


def evaluator(task):
    return evaluator_for(task, new_log(task))


def score(task, genomes):
    with closing(evaluator(task)) as evaluate:
        return evaluate(genomes, 0)


def bits(*strings):
    return np.array([[int(bit) for bit in string] for string in strings], np.uint8)


def scores_of(values, violations=None, maximises=True):
    """Rows of fitness, violation and objective."""
    limits = np.zeros(len(values)) if violations is None else np.array(violations, float)
    return tabulate(Evaluation(np.array(values, float), limits[:, None]), maximises, Constraints(1))[
        :, :3
    ].copy()


def rewrite(path, change):
    """`change` gets the session's JSON and its arrays by name."""
    with zipfile.ZipFile(path) as archive:
        raw = json.loads(archive.read("session.json"))
        arrays = {
            name: np.load(io.BytesIO(archive.read(name))) for name in archive.namelist() if ".npy" in name
        }
    change(raw, arrays)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("session.json", json.dumps(raw))
        for name, array in arrays.items():
            with archive.open(name, "w") as member:
                np.save(member, array)


def optima(data, folder):
    with (data / "optima.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith(folder)]
    return {data / row["file"]: row for row in rows}
