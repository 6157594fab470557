"""A run is the same on any number of cores. ALL_OPERATORS=1 tries each problem with each operator."""

import os
import threading

import numpy as np
import pytest

import gadesk
from gadesk.cli import main
from gadesk.core import cores, threads
from gadesk.encodings.values import Values
from gadesk.experiments.batches import pack
from gadesk.experiments.workers import Processes, ThisProcess
from gadesk.operators.crossover.uniform import Uniform
from gadesk.problems.onemax import OneMaxTask
from gadesk.testing import assert_same_run, recipes_for, run_to, small_recipe
from tests.splitting import forced_threads
from tests.support import settings
from tests.variety import CASES, NAMES


def assert_same_on_any_cores(recipe, counts=(2, 3, 7)):
    with cores.limited(1):
        alone = run_to(2, recipe)
    for count in counts:
        with forced_threads(count):
            assert_same_run(run_to(2, recipe), alone)


@pytest.mark.parametrize("case", CASES, ids=NAMES)
def test_a_run_is_the_same_on_any_number_of_cores(case):
    problem = {"kind": case[0], **case[1]}
    if os.environ.get("ALL_OPERATORS"):
        recipes = recipes_for(problem).values()
    else:
        recipes = [small_recipe(problem, "recommended")]
    for recipe in recipes:
        assert_same_on_any_cores(recipe)


@pytest.mark.parametrize(
    "problem",
    [
        {"kind": "knapsack", "items": 21},
        {"kind": "function", "name": "quartic", "dimensions": 5},
        {"kind": "queens"},
        {"kind": "parity"},
    ],
    ids=lambda problem: problem["kind"],
)
def test_so_it_is_with_every_operator(problem):
    for recipe in recipes_for(problem).values():
        assert_same_on_any_cores(recipe, [3])


def test_the_diversity_of_many_reals_is_right_and_the_same_on_any_cores():
    task = small_recipe({"kind": "function", "name": "rastrigin", "dimensions": 70}).task
    assert isinstance(task.encoding, Values)
    genomes = task.encoding.random(15_001, 1) * np.linspace(0, 1, 15_001)[:, None]
    with cores.limited(1):
        alone = task.encoding.diversity(genomes)
    with forced_threads(3):
        assert task.encoding.diversity(genomes) == alone
    low, high, _ = task.encoding.bounds
    assert alone == pytest.approx(np.sqrt(12) * (genomes.std(axis=0) / (high - low)).mean(), rel=1e-9)


@pytest.fixture
def jobs(monkeypatch):
    """A list that gets an item for each job that is shared, on a machine with four cores."""
    shared, job = [], threads._Job
    monkeypatch.setattr(threads, "_Job", lambda *given: shared.append(1) or job(*given))
    with forced_threads(4):
        yield shared


def by_command(limit, folder):
    (folder / "r.toml").write_text('[problem]\nkind = "onemax"\n[stop]\ngenerations = 1')
    assert main(["run", str(folder / "r.toml"), *(["--cores", str(limit)] if limit else [])]) == 0


def by_run(limit, _):
    gadesk.run(settings(stop={"generations": 1}), cores=limit)


def by_ask_and_tell(limit, _):
    search = gadesk.start({"problem": {"length": 3}, "stop": {"generations": 1}}, cores=limit)
    while not search.done:
        search.tell([sum(x) for x in search.ask()])


@pytest.mark.parametrize("run", [by_command, by_run, by_ask_and_tell])
def test_a_limit_of_one_core_keeps_a_run_in_its_thread(run, jobs, tmp_path):
    run(1, tmp_path)
    assert not jobs
    run(None, tmp_path)
    assert jobs


def test_the_limit_is_the_default_number_of_an_experiments_workers():
    with forced_threads(4):
        assert Processes(None).count == 4
        with cores.limited(2):
            assert (Processes(None).count, Processes(3).count) == (2, 3)


def test_a_run_takes_one_core_in_a_worker_but_all_if_it_has_no_siblings(jobs, monkeypatch):
    design = settings(stop={"generations": 1}) | {"experiment": {"repeats": 2}}
    monkeypatch.setattr(Processes, "_open", ThisProcess._open)  # Like a cluster's, this worker is no child.
    monkeypatch.setattr(Processes, "_post", lambda _, task: pack(task))
    gadesk.experiment(design)
    assert not jobs
    gadesk.experiment(design | {"problem": {"length": 3}}, lambda x: sum(x))
    assert jobs


def test_code_that_has_not_offered_to_be_shared_stays_in_the_runs_thread(monkeypatch):
    calls = []

    def watch(owner, name):
        method = getattr(owner, name)

        def watched(self, rows, *others):
            calls.append((name, threading.get_ident(), len(others[0] if others else rows)))
            return method(self, rows, *others)

        monkeypatch.setattr(owner, name, watched)

    watch(OneMaxTask, "evaluate")
    watch(Uniform, "apply")
    monkeypatch.delattr(OneMaxTask, "scores_in_parts")  # A plugin would set neither.
    monkeypatch.delattr(Uniform, "seconds_a_byte")
    with forced_threads(4):
        run_to(1, small_recipe({"kind": "onemax"}, elites=1, crossover__kind="uniform", crossover__rate=1))
    here = threading.get_ident()
    assert calls == [("evaluate", here, 13), ("apply", here, 6), ("evaluate", here, 12)]
