"""Measures beside the fitness, each against a literal reckoning from the generations themselves."""

import numpy as np
import pytest

import gadesk
from gadesk.engine.resolve import resolve
from gadesk.engine.series import whole_history
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from tests.support import run_to

POWER = {
    "seed": 3,
    "problem": {"kind": "function", "name": "power", "bits": 40},
    "algorithm": {"preset": "textbook", "population": 12, "mutation": {"rate": 0.01}},
    "stop": {"generations": 30},
}


def history_of(run):
    return whole_history(run.rows, run.history.measures)


def test_measures_are_what_their_definitions_say():
    run = run_to(30, resolve(POWER))
    history, scores, records = history_of(run), [], []
    for number in range(31):
        generation = run.at(number)
        genomes, objectives = generation.genomes.tolist(), generation.scores[:, OBJECTIVE].tolist()
        best = genomes[objectives.index(max(objectives))]
        scores += objectives
        records += [max(scores)] * len(objectives)
        assert history["correct_bits"][number] == sum(best)
        assert history["copies"][number] == genomes.count(best) / 12
        assert history["online"][number] == pytest.approx(np.mean(scores))
        assert history["offline"][number] == pytest.approx(np.mean(records))
    assert history["copies"].max() > 1 / 12


def test_in_gray_code_the_right_bits_are_those_of_the_highest_number():
    problem = POWER["problem"] | {"bits": 8, "encoding": "gray"}
    result = gadesk.run(POWER | {"problem": problem, "algorithm": {"population": 200, "elites": 1}})
    assert result.solution == [255 / 256]
    assert result.history["correct_bits"][-1] == 8


def test_performance_leaves_out_generations_with_nobody_feasible():
    problem = {"kind": "formula", "objective": "x", "constraints": ["x >= 0.97"]}
    problem["variables"] = [{"name": "x", "low": 0, "high": 1}]
    algorithm = {"preset": "textbook", "population": 4, "mutation": {"rate": 1}, "elites": 1}
    history = gadesk.run(
        POWER | {"problem": problem, "algorithm": algorithm, "stop": {"generations": 200}}
    ).history
    assert history["violation"][0] > 0 and np.isnan(history["online"][0])
    assert history["online"][-1] >= 0.97 and history["offline"][-1] >= 0.97


def test_measures_are_saved_and_a_fork_does_not_disturb_them(tmp_path):
    run = run_to(600, resolve(POWER))
    whole = history_of(run)["correct_bits"].copy()
    branch = run.fork(10)
    branch.change(branch.recipe.with_seed(4))
    run_to(40, branch)
    assert history_of(branch)["correct_bits"][:11].tolist() == whole[:11].tolist()
    assert history_of(branch)["correct_bits"].tolist() != whole[:41].tolist()
    save_session(Session.of(run), tmp_path / "s.gadesk")
    reopened = run_to(603, open_session(tmp_path / "s.gadesk").active.run)
    assert history_of(reopened)["correct_bits"][:601].tolist() == whole.tolist()
    assert np.isfinite(history_of(reopened)["correct_bits"]).all()


def test_an_experiment_keeps_each_runs_measures(tmp_path):
    found = gadesk.experiment(POWER | {"experiment": {"repeats": 2}}, workers=1)
    alone = gadesk.run(found.recipe(1)).history
    found.save(tmp_path / "e.gadesk")
    for comparison in (found, gadesk.experiment(tmp_path / "e.gadesk")):
        for name in ("correct_bits", "online", "offline", "copies"):
            assert comparison.history(1)[name].tolist() == alone[name].tolist()
