import numpy as np
import pytest

import gadesk


def calls_to_solve(function, length, seed, **algorithm):
    problem = {"length": length, "batch": True, "noisy": False}
    given = {"seed": seed, "problem": problem, "algorithm": {"method": "cma_es", **algorithm}}
    result = gadesk.run(given | {"stop": {"target": 1e-8, "calls": 300_000}}, function)
    assert result.stopped_by == "target"
    return result.calls


def ellipsoid(turn):
    weights = np.logspace(0, 6, len(turn))
    return lambda x: np.square((x - 1.3) @ turn) @ weights


def test_a_slanting_valley_takes_as_many_calls_as_an_upright_one():

    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(10, 10)))[0]
    upright, slanting = (
        np.mean([calls_to_solve(ellipsoid(each), 10, seed) for seed in range(3)])
        for each in (np.eye(10), turn)
    )
    assert slanting == pytest.approx(upright, rel=0.2) and slanting < 5000


def test_restarts_with_larger_populations_see_past_the_dips():
    def rastrigin(x):
        return (np.square(x - 1) + 10 - 10 * np.cos(2 * np.pi * (x - 1))).sum(axis=1)

    assert calls_to_solve(rastrigin, 5, 1) > 2000


def test_many_variables_learn_their_own_scales():
    weights = np.logspace(0, 4, 120)
    assert calls_to_solve(lambda x: np.square(x - 1) @ weights, 120, 1) < 50_000


@pytest.mark.parametrize("wrapper", [{}, {"islands": 2, "population": 20}, {"restart": 200}])
def test_it_finds_an_optimum_in_a_corner_inside_any_wrapper(wrapper):
    calls_to_solve(lambda x: (x + 5).sum(axis=1), 4, 1, **wrapper)


def test_whole_numbers_stay_whole_and_keep_moving():
    problem = {"encoding": "integer", "length": 8, "low": -1000, "high": 1000}
    given = {"seed": 1, "problem": problem, "algorithm": {"method": "cma_es"}, "stop": {"generations": 300}}
    assert gadesk.run(given, lambda x: np.square(x - np.arange(8)).sum()).solution == list(range(8))
