"""The methods for numeric models, alone and in turn, on problems whose optima are known."""

import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gadesk
from gadesk.engine.resolve import resolve, revise
from gadesk.methods.surrogate import rank_agreement


def solve(function, method=None, seed=1, stop=None, **problem):
    algorithm = {} if method is None else {"method": method}
    return gadesk.run(
        {"seed": seed, "problem": problem, "algorithm": algorithm, "stop": stop or {}}, function
    )


def rosenbrock(x):
    return float((100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum())


def rastrigin(x):
    return float((np.square(x - 1.7) + 10 - 10 * np.cos(2 * np.pi * (x - 1.7))).sum())


def hock_schittkowski_71(x):
    return x[0] * x[3] * x[:3].sum() + x[2], [25 - x.prod()], [x @ x - 40]


@pytest.mark.parametrize(
    ("method", "function", "calls"),
    [
        ("sqp", rosenbrock, 600),
        ("surrogate_cma_es", rosenbrock, 1500),
        ("separable", rastrigin, 800),
        (None, rosenbrock, 600),
        (None, rastrigin, 800),
    ],
)
def test_each_needs_few_calls_where_it_suits(method, function, calls):
    assert solve(function, method, length=4, stop={"calls": calls, "target": 1e-8}).stopped_by == "target"


def test_the_surrogate_saves_most_calls_on_a_quadratic():
    turn, stop = np.random.default_rng(0).normal(size=(5, 5)), {"target": 1e-8, "calls": 5000}
    plain, modelled = (
        solve(lambda x: np.square(turn @ (x - 1)).sum(), method, length=5, stop=stop).calls
        for method in ("cma_es", "surrogate_cma_es")
    )
    assert modelled < plain / 4


def test_kendalls_tau():
    assert rank_agreement(np.array([1, 2, 3, 4]), np.array([1, 3, 2, 4])) == pytest.approx(4 / 6)


@settings(max_examples=8)
@given(st.integers(-9, 9), st.integers(-9, 9), st.integers(-9, 9), st.integers(0, 999))
def test_the_answer_does_not_depend_on_units(of_variables, of_objective, of_limit, seed):
    """The point of a ball with the least x + 2y + 2z is -5/3 (1, 2, 2)."""
    unit = 10.0**of_variables

    def fitness(scaled):
        x = scaled / unit
        return (x @ [1, 2, 2]) * 10.0**of_objective, (x @ x - 25) * 10.0**of_limit

    result = solve(
        fitness, None, seed, {"calls": 300}, length=3, low=-10 * unit, high=10 * unit, constraints=1
    )
    assert result.feasible and np.divide(result.solution, unit) == pytest.approx(
        [-5 / 3, -10 / 3, -10 / 3], 1e-4
    )


def test_a_published_problem_with_an_equality_a_limit_and_an_active_bound():
    problem = {"length": 4, "low": 1, "high": 5, "constraints": 1, "equalities": 1, "tolerance": 1e-8}
    result = solve(hock_schittkowski_71, stop={"calls": 1000}, **problem)
    assert result.feasible and result.best == pytest.approx(17.0140173) and result.solution[0] == 1


@pytest.mark.parametrize("method", [None, "sqp", "separable", "surrogate_cma_es"])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: 0.0,
        lambda x: math.sqrt(x[0]) + x[1] ** 2 if x[0] >= 0 else math.nan,
        lambda x: 1e300 * float(x @ x),
        lambda x: float(np.abs(np.floor(x - 2)).sum()),
    ],
    ids=["flat", "undefined", "huge", "steps"],
)
def test_awkward_functions_break_nothing(function, method):
    result = solve(function, method, length=2, stop={"calls": 600})
    assert result.best == function(np.array(result.solution)) and min(result.solution) >= -5


def test_a_function_in_32_bit_floats_is_still_solved():
    result = solve(lambda x: np.float32(rosenbrock(x.astype(np.float32))), length=3, stop={"calls": 3000})
    assert result.best < 1e-6 and result.samples == 1


def test_a_large_whole_number_is_found_exactly():
    problem = {"encoding": "integer", "length": 2, "low": 0, "high": 1e9}
    result = solve(lambda x: abs(x - [990_417_669, 12_345]).sum(), stop={"calls": 2000}, **problem)
    assert result.solution == [990_417_669, 12_345]


def test_whole_numbers_can_change_places_under_an_equality():
    """A convex cost with a fixed total is least if each unit goes where it adds least."""
    weights, best = np.arange(1.0, 13), np.zeros(12)
    for _ in range(40):
        best[np.argmin(weights * (2 * best + 1))] += 1
    problem = {"encoding": "integer", "length": 12, "low": 0, "high": 40, "equalities": 1}
    result = solve(lambda x: (weights @ x**2, [], [x.sum() - 40]), **problem)
    assert result.feasible and result.best == weights @ best**2


def test_a_box_that_is_far_too_wide_does_not_hide_the_optimum():
    assert solve(rosenbrock, length=2, low=-1e6, high=1.1e6).best < 1e-6


def test_a_box_of_fixed_volume_is_a_cube_even_with_bounds_of_a_billion():
    variables = [{"name": name, "low": 0, "high": 1e9} for name in "abc"]
    problem = {"kind": "formula", "objective": "a b + b c + a c", "constraints": ["a b c = 8"]}
    assert gadesk.run({"seed": 1, "problem": problem | {"variables": variables}}).best == pytest.approx(12)


def test_a_search_that_may_be_cut_short_is_not_exhaustive():
    problem = {"kind": "python", "encoding": "binary", "length": 10}
    assert resolve({"problem": problem}).algorithm.method.kind == "exhaustive"
    assert resolve({"problem": problem, "stop": {"generations": 3}}).algorithm.method.kind == "genetic"


def test_the_default_stop_waits_for_a_run_that_is_still_improving():
    small, large = (solve(rosenbrock, length=length) for length in (2, 40))
    assert small.stopped_by == large.stopped_by == "settled" and large.calls > 3 * small.calls
    assert large.best < 1e-8


def test_it_waits_longer_while_nothing_is_feasible():
    result = solve(lambda x: (x @ x, 1.0), stop={"settled": 200}, length=2, constraints=1)
    assert result.evaluations >= 1000 and result.certainty.startswith("Nothing feasible")


def test_every_answer_says_how_sure_it_is():
    assert solve(rosenbrock, length=20, stop={"calls": 200}).certainty.startswith("Still improving")
    assert "independent starts reached this answer" in solve(rosenbrock, length=2).certainty
    assert gadesk.run({"seed": 1, "problem": "onemax"}).certainty.startswith("Proven")
    restarting = {"preset": "textbook", "elites": 1, "restart": 10}
    problem = {"encoding": "binary", "length": 6}
    result = gadesk.run({"seed": 1, "problem": problem, "algorithm": restarting}, sum)
    assert f"of {result.history['restarts'][-1] + 1} independent starts reached" in result.certainty


@pytest.mark.parametrize(
    ("algorithm", "kind"),
    [
        ({}, "portfolio"),
        ({"method": {"sqp": False}}, "portfolio"),
        ({"preset": "textbook"}, "genetic"),
        ({"population": 30}, "genetic"),
        ({"crossover": "sbx"}, "genetic"),
    ],
)
def test_a_recipe_that_sets_anything_genetic_breeds(algorithm, kind):
    assert resolve({"problem": "python", "algorithm": algorithm}).algorithm.method.kind == kind


def test_an_edit_keeps_the_picked_method_unless_it_asks_for_breeding():
    picked = resolve({"problem": "python"})
    larger = revise(picked, {"algorithm.population": 80})
    assert revise(larger, {"problem.length": 3}).algorithm.method.kind == "portfolio"
    assert revise(picked, {"algorithm.mutation.rate": 0.3}).algorithm.method.kind == "genetic"


def test_restarts_that_are_cut_short_do_not_count_as_agreeing():
    given = {"seed": 1, "problem": {"length": 3}, "algorithm": {"method": "sqp", "restart": 1}}
    result = gadesk.run(given | {"stop": {"calls": 1500}}, rastrigin)
    agreeing = re.search(r"(\d+) of (\d+) independent", result.certainty)
    assert agreeing is None or int(agreeing[1]) < int(agreeing[2]) / 4
    assert result.calls > 0.9 * result.evaluations


def test_a_changed_setting_that_the_method_ignores_is_pointed_out():
    recipe = solve(rosenbrock, stop={"calls": 20}).recipe
    gadesk.run(recipe)
    recipe["algorithm"]["mutation"]["rate"] = 0.5
    with pytest.warns(UserWarning, match="ignores mutation"):
        gadesk.run(recipe)


def test_a_budget_that_is_set_later_is_suited_as_one_that_is_set_at_once():
    later = revise(resolve({"problem": "python"}), {"stop.calls": 300}).algorithm
    assert (
        later == resolve({"problem": "python", "stop": {"calls": 300}}).algorithm and later.method.surrogate
    )


@pytest.mark.parametrize(
    ("length", "calls", "algorithm", "times"),
    [
        (20, 29_999, {}, 1),
        (20, 30_000, {}, 3),
        (20, 10**6, {}, 4),
        (9, 10**6, {}, 1),
        (10, 19_999, {}, 1),
        (20, 10**6, {"population": 50}, 1),
    ],
)
def test_only_a_generous_budget_makes_the_steps_of_cma_es_larger(length, calls, algorithm, times):
    sizes, method = [], {"kind": "portfolio", "sqp": False, "separable": False}
    recipe = {"problem": {"length": length, "batch": True}, "algorithm": algorithm | {"method": method}}
    gadesk.run(
        recipe | {"seed": 1, "stop": {"calls": calls, "generations": 1}},
        lambda rows: sizes.append(len(rows)) or np.abs(rows - 1).sum(axis=1),
    )
    assert sizes[-1] == times * (4 + int(3 * math.log(length)))


def test_an_experiment_on_a_genetic_setting_breeds_throughout_and_methods_can_be_compared():
    def kinds(**design):
        given = {"problem": "formula", "stop": {"evaluations": 600}, "experiment": {"repeats": 2, **design}}
        found = gadesk.experiment(given, workers=1)
        return [found.recipe(row)["algorithm"]["method"]["kind"] for row in range(len(found.runs))]

    assert set(kinds(vary={"algorithm.elites": [1]}, combine="one_at_a_time")) == {"genetic"}
    assert set(kinds(vary={"algorithm.method.kind": ["genetic", "portfolio"]})) == {"genetic", "portfolio"}


def test_the_rates_of_differential_evolution_are_settings():
    crossover = {"kind": "differential", "weight": 0.5, "gene_rate": 0}
    made = resolve({"problem": "python", "algorithm": {"crossover": crossover}})
    parents = np.array([[0.0] * 10, [2.0] * 10])
    steps = made.algorithm.crossover.draw(parents, np.arange(1), made.task, 1)
    assert np.abs(steps[~np.isnan(steps)]).tolist() == [1, 1]
