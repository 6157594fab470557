import csv

import moocore
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadesk
from gadesk.engine.best import front_of
from gadesk.engine.resolve import revise
from gadesk.engine.run import Run
from gadesk.evaluation.scores import Population, objectives_of, tabulate
from gadesk.evaluation.task import Constraints, Evaluation
from gadesk.methods.archive import ARCHIVE, merged
from gadesk.storage.answers import write_answer
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from tests.support import assert_same_run, recipe, run_to, settings


def sphere(objectives, **algorithm):
    problem = {"name": "dtlz2", "objectives": objectives, "dimensions": objectives + 4}
    return recipe("tradeoffs", preset="recommended", problem=problem, **algorithm)


def typed(objectives, count, low=0, stop=None, **problem):
    problem |= {"objective": objectives, "variables": [{"name": "x", "count": count, "low": low, "high": 1}]}
    return gadesk.run(settings("formula", preset="recommended", problem=problem, stop=stop))


def front_in(result):
    return np.array([member["objectives"] for member in result.details["front"]])


def costs_of(run, generation=None):
    task = run.recipe.task
    return objectives_of(front_of(task, generation or run.outcome()).scores, task)


def as_set(costs):
    return set(map(tuple, costs.tolist()))


TASKS = {count: sphere(count).task for count in (2, 3, 5)}


@pytest.mark.parametrize("count", [3, 5])
def test_many_newcomers_at_once_leave_the_archive_that_they_would_in_small_groups(count):
    generator, task = np.random.default_rng(count), TASKS[count]
    costs = (9 * generator.dirichlet(np.ones(count), 3000) + generator.random((3000, 1))).round()
    scores = tabulate(Evaluation(costs, generator.random((3000, 1)) - 0.7), True, Constraints(1))
    everyone = Population(np.arange(3000.0)[:, None], scores)
    slowly = merged(everyone.take(slice(0)), everyone.take(slice(100)), task, 3000)
    at_once = merged(slowly, everyone.take(slice(100, None)), task, 3000)
    for start in range(100, 3000, 100):
        slowly = merged(slowly, everyone.take(slice(start, start + 100)), task, 3000)
    np.testing.assert_array_equal(at_once.genomes, slowly.genomes)


@given(st.integers(0, 10**6), st.sampled_from(list(TASKS)), st.integers(2, 60))
def test_an_archive_is_the_front_of_all_that_it_was_offered_until_it_is_full(seed, count, capacity):
    generator, task = np.random.default_rng(seed), TASKS[count]
    costs, limits = generator.integers(0, 9, (40, count)) * 1.0, generator.random((40, 1)) - 0.7
    everyone = Population(np.arange(40.0)[:, None], tabulate(Evaluation(costs, limits), True, Constraints(1)))
    archive, was_full = everyone.take(slice(0)), False
    for start in range(0, 40, 10):
        archive = merged(archive, everyone.take(slice(start, start + 10)), task, capacity)
        was_full |= len(archive.genomes) == capacity
    kept = objectives_of(archive.scores, task)
    assert np.array_equal(kept, costs[archive.genomes[:, 0].astype(int)])
    assert len(kept) <= capacity and moocore.is_nondominated(kept).all()
    assert was_full or as_set(kept) == as_set(moocore.filter_dominated(costs[limits[:, 0] <= 0]))


@pytest.mark.parametrize("islands", [1, 3])
@pytest.mark.parametrize("objectives", [2, 3])
def test_the_answer_its_file_and_its_hypervolume_agree(objectives, islands, tmp_path):
    run = run_to(60, sphere(objectives, population=18, islands=islands, replacement__archive=40))
    costs, best = costs_of(run), run.current.best
    assert len(costs) == 40
    assert best.objective == pytest.approx(moocore.hypervolume(costs, ref=best.reference), rel=1e-11)
    assert best.objective == run.history.rows[:, 2].max()
    assert tuple(best.scores[0, 2:]) in as_set(costs)
    write_answer(tmp_path / "front.csv", run.recipe.task, run.current)
    rows = list(csv.reader((tmp_path / "front.csv").read_text("utf-8-sig").splitlines()))
    assert np.array(rows[1:], float)[:, -objectives:] == pytest.approx(costs)


@pytest.mark.parametrize("objectives", [2, 6])
def test_it_survives_changes_of_settings_saving_and_replay(objectives, tmp_path):
    run, fronts = Run.of(sphere(objectives, population=12)), []
    changes = {10: 5, 20: None, 25: 30}
    for number in range(35):
        if number in changes:
            run.change(revise(run.recipe, {"algorithm.replacement.archive": changes[number]}))
        fronts.append(costs_of(run, run.advance()))
    assert len(fronts[10]) <= 5 < len(fronts[9]) and len(fronts[24]) <= 12 < len(fronts[34])

    save_session(Session.of(run), tmp_path / "s.gadesk")
    opened = open_session(tmp_path / "s.gadesk").active.run
    for number in (3, 10, 22, 34):
        assert np.array_equal(costs_of(opened, opened.at(number)), fronts[number])
    assert_same_run(run_to(45, opened), run_to(45, run))


def test_it_changes_nothing_in_the_search():
    runs = [run_to(20, sphere(3, population=12, replacement__archive=size)) for size in (50, None)]
    assert np.array_equal(runs[0].current.genomes, runs[1].current.genomes)


@pytest.mark.parametrize("calls", [7, 45, 131])
def test_no_call_is_lost_when_the_calls_run_out(calls):
    seen = []

    def fitness(x):
        seen.append((x[0] + x[2], 1 - x[0] + x[2], x[1] * (1 - x[1]) + x[2]))
        return seen[-1]

    problem = {"length": 3, "low": 0, "high": 1, "goal": ["minimise"] * 3, "workers": 1}
    result = gadesk.run({"seed": 1, "problem": problem, "stop": {"calls": calls}}, fitness)
    assert len(seen) == calls
    assert as_set(front_in(result)) == as_set(moocore.filter_dominated(np.array(seen)))


@pytest.mark.parametrize("seed", range(3))
def test_the_error_of_an_estimated_hypervolume_costs_a_small_front_no_member(seed):
    weights, seen = np.random.default_rng(seed).normal(size=(6, 8)), []

    def fitness(bits):
        seen.append(tuple((weights * bits).sum(axis=1)))
        return seen[-1]

    problem = {"encoding": "binary", "length": 8, "goal": ["minimise"] * 6, "workers": 1}
    given = {"seed": seed, "problem": problem, "algorithm": {"population": 10}, "stop": {"generations": 60}}
    result = gadesk.run(given, fitness)
    assert as_set(front_in(result)) == as_set(moocore.filter_dominated(np.array(seen)))
    assert (np.diff(result.history["best"]) >= 0).all()


def test_lucky_scores_are_not_collected():
    generator = np.random.default_rng(0)
    problem = {"length": 2, "low": 0, "high": 1, "goal": ["minimise"] * 2, "workers": 1}
    given = {"seed": 1, "problem": problem, "algorithm": {"population": 10}, "stop": {"generations": 30}}
    result = gadesk.run(given, lambda x: tuple(generator.normal([x[0], 1 - x[0]], 0.001)))
    assert len(front_in(result)) <= 10


def test_a_front_far_from_random_solutions_has_a_hypervolume():
    goal = ["minimise", "maximise"]
    result = typed(
        ["sum(x^2)", "sum(x)"], 20, goal=goal, constraints=["sum(x) <= 1"], stop={"generations": 400}
    )
    signs = np.array([1, -1])
    assert result.details["reference"][1] == 0
    volume = moocore.hypervolume(front_in(result) * signs, ref=result.details["reference"] * signs)
    assert result.best == pytest.approx(volume) and volume > 0


def test_the_default_stop_waits_for_gains_that_the_hypervolume_cannot_show():
    """Random solutions are 1e12 times as far from the origin as the front is."""
    distance = "(1 + 1e12 sum((x[i] - 0.3)^2, i, 2, 6))"
    result = typed([f"{distance} * x[1]", f"{distance} * (1 - x[1])"], 6)
    assert result.stopped_by == "stall" and np.median(front_in(result).sum(axis=1)) < 1.01


@pytest.mark.parametrize(("objectives", "kind"), [(2, "sms_emoa"), (4, "nsga3"), (6, "shifted_density")])
def test_the_sphere_is_reached_and_covered(objectives, kind):
    run = run_to(120, sphere(objectives, population=60, replacement__kind=kind))
    costs = costs_of(run)
    assert ARCHIVE in run.current.state.others
    assert np.median(np.linalg.norm(costs, axis=1)) < 1.02 and costs.max(axis=0).min() > 0.9


def test_the_preset_suits_the_objectives_and_the_budget():
    assert [sphere(count).algorithm.replacement.kind for count in (2, 3)] == ["sms_emoa", "shifted_density"]
    assert [sphere(3, stop={"calls": calls}).algorithm.population for calls in (50, 1000, 10**6)] == [
        12,
        20,
        100,
    ]
