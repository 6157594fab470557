"""Tabu search against the textbook's rule, and gradient ascent against calculus."""

from itertools import pairwise

import numpy as np
import pytest

import gadesk
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.methods.gradient import PATH
from gadesk.methods.tabu import TRAIL
from tests.experiments.test_experiments import labels, planned
from tests.support import recipe, run_to, score, settings

TABU = {"kind": "tabu_search", "first_gain": False, "patience": None}


@pytest.mark.parametrize("tenure", [0, 1, 4])
def test_on_bits_it_flips_the_best_bit_that_has_not_been_flipped_lately(tenure):
    problem = {"name": "rastrigin", "encoding": "binary", "bits": 6, "shifted": True}
    run = run_to(0, recipe("function", problem=problem, population=12, method=TABU | {"tenure": tenure}))
    walk = [run.current.genomes[0], *(run.advance().state.others[TRAIL].genomes[-1] for _ in range(150))]
    values = score(run.recipe.task, np.array(walk))[:, OBJECTIVE]
    flipped = []
    for move, (here, there) in enumerate(pairwise(walk)):
        around = score(run.recipe.task, here ^ np.eye(12, dtype=np.uint8))[:, OBJECTIVE]
        tabu = np.isin(range(12), flipped[max(0, move - tenure) :]) & (around >= values[: move + 1].min())
        assert values[move + 1] == around[~tabu].min()
        flipped += np.flatnonzero(here != there).tolist()
    assert len(flipped) == 150 and (np.diff(values) > 0).any()


@pytest.mark.parametrize(
    ("kind", "problem", "mutation"),
    [
        ("trap", {}, "bit_flip"),
        ("phrase", {"phrase": "abc"}, "random_reset"),
        ("queens", {}, "swap"),
        ("tsp", {"cities": 7}, "inversion"),
        ("function", {"name": "schwefel", "encoding": "integer"}, "creep"),
        ("function", {"name": "rastrigin"}, "gaussian"),
        ("symbolic_regression", {"largest_size": 15}, "subtree"),
    ],
)
def test_in_any_encoding_it_keeps_moving_and_never_comes_back_within_its_tenure(kind, problem, mutation):
    run = run_to(3, recipe(kind, problem=problem, mutation=mutation, method=TABU | {"tenure": 4}))
    places = set()
    for _ in range(100):
        traits = run.recipe.task.encoding.traits(run.advance().state.others[TRAIL].genomes)
        assert len(np.unique(traits, axis=0)) == len(traits)  # A tour that starts elsewhere is the same tour.
        places.add(traits[-1].tobytes())
    assert len(places) > 4


def test_it_goes_on_when_every_move_is_tabu():
    run = run_to(20, recipe(problem={"length": 2}, population=2, method=TABU | {"tenure": 50}))
    assert len({run.advance().state.others[TRAIL].genomes[-1].tobytes() for _ in range(20)}) == 4


def test_the_gradient_is_followed_in_shares_of_the_ranges():
    problem = {"length": 3, "low": [-5, -5, -50], "high": [5, 5, 50], "workers": 1, "noisy": False}
    given = settings("python", problem=problem, method="gradient_ascent", stop={"generations": 1})
    calls = []
    gadesk.run(given, lambda x: calls.append(x.copy()) or float(x @ [1, -2, 0.05]) ** 2 + 1)
    start = min(calls[:-7], key=lambda x: abs(x @ [1, -2, 0.05]))
    direction = (calls[-1] - start) / [10, 10, 100] * -np.sign(start @ [1, -2, 0.05])
    assert direction / direction[0] == pytest.approx([1, -2, 0.5], rel=1e-4) and direction[0] > 0


@pytest.mark.parametrize(
    ("objective", "kind", "constraints", "best"),
    [
        ("(x - 1)^2 + 5 (y + 2)^2", "real", [], 0),
        ("1000 x + (y - 1)^2", "real", [], -9000),  # The steepest variable is held by its bound.
        ("(x - 3.3)^2 + (y - 0.5)^2", "integer", [], 0.09),
        ("(x - 8)^2 + (y - 8)^2", "real", ["(x - 8)^2 + (y - 8)^2 <= 0.01"], 0),
        ("sqrt(x) + 1 / sqrt(x) + y^2", "real", [], 2),
    ],
)
def test_gradient_ascent_finds_the_bottom_of_a_bowl(objective, kind, constraints, best):
    variables = [{"name": "x", "type": kind, "low": -9, "high": 9}, {"name": "y", "low": -9, "high": 9}]
    problem = {"objective": objective, "variables": variables, "constraints": constraints}
    given = settings("formula", problem=problem, method="gradient_ascent", stop={"generations": 150})
    result = gadesk.run(given)
    assert result.feasible and result.best == pytest.approx(best, abs=1e-7)


def test_it_only_climbs_and_starts_again_on_each_peak():
    run = run_to(1, recipe("function", problem={"encoding": "real"}, method="gradient_ascent"))
    for _ in range(200):
        path = run.advance().state.others.get(PATH)
        assert path is None or (np.diff(path.scores[:, OBJECTIVE]) > 0).all()
    assert run.current.restarts > 3


def test_both_are_baselines_where_they_suit():
    def rivals(problem):
        given = settings("function", problem=problem, stop={"generations": 5})
        return labels(planned(given, baselines=True))

    numbers, bits = rivals({"name": "sphere"}), rivals({})
    assert "Tabu search" in numbers and "Gradient ascent" in numbers
    assert "Tabu search" in bits and "Gradient ascent" not in bits
