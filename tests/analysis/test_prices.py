"""Shadow prices against textbook values, SciPy's duals, and solving again."""

import itertools
import math

import numpy as np
import pytest
from pytest import approx
from scipy.optimize import linprog

import gadesk

WYNDOR = "maximise 3x + 5y"


def named(names, **settings):
    return [{"name": name, **settings} for name in names.split()]


def solved(objective, constraints, variables, **more):
    problem = {"kind": "formula", "objective": objective, "constraints": constraints, "variables": variables}
    return gadesk.run({"seed": 1, "problem": problem, "stop": {"evaluations": 6000}, **more})


def prices(result):
    return {each["name"]: each for each in result.analysis["prices"]}


def test_wyndor_glass_has_the_textbook_prices_and_ranges():
    result = solved(WYNDOR, ["x <= 4", "2y <= 12", "3x + 2y <= 18"], named("x y", low=0, present=1))
    found = {name: (each["eased"], each["reach"]) for name, each in prices(result).items()}
    assert found == {"2y <= 12": approx((1.5, 6)), "3x + 2y <= 18": approx((1, 6))}
    first = result.analysis["constraints"][0]
    assert (first["value"], first["limit"], first["slack"], first["binding"]) == (2, 4, 2, False)
    assert result.analysis["goals"][0]["present"] == 8
    assert [each["slope"] for each in result.analysis["responses"]] == approx([3, 5])


def test_a_model_without_limits_says_that_there_is_nothing_to_price():
    result = solved("abs(x - 2) + abs(y)", [], named("x y", low=-5, high=5))
    assert result.analysis["notes"]["prices"].startswith("There is no constraint")


def test_a_degenerate_corner_has_one_price_for_easing_and_another_for_tightening():
    result = solved(WYNDOR, ["x <= 2", "2y <= 12", "3x + 2y <= 18"], named("x y", low=0))
    found = [(each["eased"], each["tightened"]) for each in prices(result).values()]
    assert found == [approx((0, -3)), approx((1.5, -2.5)), approx((0, -1))]
    assert "degenerate" in result.analysis["notes"]["prices"]


def test_the_limit_is_the_side_without_variables_whatever_the_order():
    result = solved("2x + 3y", ["x - y = 1", "10 <= x + y", "40 >= x"], named("x y", low=0))
    rows = [(each["name"], each["value"], each["limit"]) for each in result.analysis["constraints"]]
    assert rows == [("x - y = 1", 1, 1), ("10 <= x + y", 10, 10), ("40 >= x", 5.5, 40)]
    found = {name: (each["direction"], each["eased"]) for name, each in prices(result).items()}
    assert found == {"10 <= x + y": approx((-1, -2.5)), "x - y = 1": approx((1, -0.5))}


def test_one_limit_of_a_balanced_transport_cannot_move_alone():
    constraints = ["a + b = 5", "c + d = 7", "a + c = 4", "b + d = 8"]
    found = prices(solved("a + 2b + 4c + 3d", constraints, named("a b c d", low=0)))
    assert [found[name]["eased"] for name in constraints] == [None] * 4


@pytest.mark.parametrize("seed", range(6))
def test_random_linear_models_agree_with_solving_again(seed):
    random = np.random.default_rng(seed)
    # Small whole numbers make some degenerate. The units of the rows differ widely.
    units = 10.0 ** random.integers(-3, 5, 5)
    matrix, gains = random.integers(0, 4, (5, 4)) * units[:, None], random.integers(1, 6, 4)
    limits = matrix @ random.integers(0, 3, 4) + units * random.integers(0, 2, 5) * (seed % 2) * 0.37

    def text(row):
        return " + ".join(f"{value:.10g} * x[{place}]" for place, value in enumerate(row, 1))

    def best(limits, high=(3,) * 4):
        found = linprog(-gains, matrix / units[:, None], limits / units, bounds=[(0, each) for each in high])
        return -found.fun if found.success else -math.inf

    names = [f"{text(row)} <= {limit:.10g}" for row, limit in zip(matrix, limits, strict=True)]
    found = prices(solved(f"maximise {text(gains)}", names, named("x", low=0, high=3, count=4)))
    for row, name in enumerate(names):
        step = 1e-3 * units[row]
        shift, price = step * np.eye(5)[row], found.get(name, {"eased": 0, "tightened": 0, "reach": None})
        assert price["eased"] * step == approx(best(limits + shift) - best(limits), abs=1e-8)
        assert price["tightened"] * step == approx(best(limits - shift) - best(limits), abs=1e-8)
        if price["reach"] and price["reach"] < math.inf:
            end = shift / step * price["reach"]
            assert best(limits + end) - best(limits) == approx(price["eased"] * price["reach"], rel=1e-5)
            assert best(limits + 1.1 * end) - best(limits) < 1.1 * price["eased"] * price["reach"] - 1e-6
    for place in range(4):
        gain = best(limits, 3 + 1e-3 * np.eye(4)[place]) - best(limits)
        assert found.get(f"x[{place + 1}] <= 3", {"eased": 0})["eased"] * 1e-3 == approx(gain, abs=1e-8)


def test_an_absolute_value_keeps_a_model_exact():
    found = prices(solved("3 abs(x - 5) + y", ["x + 2y <= 4"], named("x y", low=0, high=9)))
    assert (found["x + 2y <= 4"]["eased"], found["x + 2y <= 4"]["reach"]) == approx((-3, 1))
    assert found["y >= 0"]["eased"] == approx(-7)


def test_with_whole_numbers_a_limit_with_slack_can_have_a_price():
    result = solved("maximise 5x + 8y", ["x + y <= 6", "5x + 9y <= 45"], named("x y", low=0, type="integer"))
    found = {name: (each["step"], each["eased"]) for name, each in prices(result).items()}
    assert found == {"x + y <= 6": approx((1, 1)), "5x + 9y <= 45": approx((1, 2))}
    assert "jumps" in result.analysis["notes"]["prices"]


def test_a_nonlinear_model_of_whole_numbers_agrees_with_brute_force():
    def best(room):
        points = itertools.product(range(7), repeat=3)
        return max(x * y * z for x, y, z in points if x + 2 * y + 3 * z <= room)

    result = solved("maximise x y z", ["x + 2y + 3z <= 20"], named("x y z", low=0, high=6, type="integer"))
    assert prices(result)["x + 2y + 3z <= 20"]["eased"] == best(21) - best(20)


@pytest.mark.parametrize("metre", [1, 1e-3, 1e4])
def test_the_can_has_its_lagrange_multiplier_in_any_unit(metre):
    volume = 330 * metre**3
    constraint = f"pi r^2 h >= {volume:g}"
    result = solved("2 pi r^2 + 2 pi r h", [constraint], named("r h", low=metre, high=30 * metre))
    assert prices(result)[constraint]["eased"] == approx(-2 / 3 * result.best / volume, rel=1e-4)


def test_an_equality_and_a_bound_of_a_nonlinear_model():
    variables = [{"name": "x", "low": 2.5, "high": 9}, {"name": "y", "low": -9, "high": 9}]
    found = prices(solved("x^2 + y^2", ["x + y = 4"], variables))
    assert {name: (each["direction"], each["eased"]) for name, each in found.items()} == {
        "x + y = 4": approx((-1, -3), rel=1e-5),
        "x >= 2.5": approx((-1, -2), rel=1e-5),
    }


def test_a_kink_gets_no_multiplier_but_a_finite_step():
    result = solved(
        "max(x^2, y^2)", ["x + y >= 4"], named("x y", low=-9, high=9), stop={"evaluations": 40_000}
    )
    price = prices(result)["x + y >= 4"]
    assert price["caveat"] == "at least" and 0.1 < -price["eased"] <= 4 - 1.95**2 + 1e-6


def test_an_answer_that_is_no_optimum_gets_no_prices():
    early = {"algorithm": {"preset": "textbook"}, "stop": {"generations": 1}}
    assert not prices(solved(WYNDOR, ["3x + 2y <= 18"], named("x y", low=0, high=6), **early))
    result = solved("(x - 1)^2 + y^2", ["x + y >= 4"], named("x y", low=-9, high=9), **early)
    assert not prices(result) and "not settled" in result.analysis["notes"]["prices"]


def test_an_infeasible_answer_says_which_constraints_it_misses():
    analysis = solved("x", ["x >= 5", "x <= 3"], named("x", low=0, high=9)).analysis
    assert not analysis["feasible"] and not analysis["prices"] and not analysis["alternatives"]
    assert min(each["slack"] for each in analysis["constraints"]) < 0


def test_alternatives_are_the_other_optima():
    result = solved("(x^2 + y - 11)^2 + (x + y^2 - 7)^2", [], named("x y", low=-5, high=5))
    points = [result.solution, *(each["variables"].values() for each in result.analysis["alternatives"])]
    known = {(3.0, 2.0), (-2.81, 3.13), (-3.78, -3.28), (3.58, -1.85)}
    assert {tuple(round(value, 2) for value in point) for point in points} == known


def test_alternatives_are_feasible_good_and_different():
    result = solved(WYNDOR, ["x <= 4", "2y <= 12", "3x + 2y <= 18"], named("x y", low=0))
    others = result.analysis["alternatives"]
    assert len(others) == 3
    for other in others:
        x, y = other["variables"].values()
        assert x <= 4 and y <= 6 and 3 * x + 2 * y <= 18 + 1e-12
        assert other["objective"] == approx(3 * x + 5 * y) and other["objective"] >= 0.9 * 36
        assert abs(x - 2) > 0.39 or abs(y - 6) > 1.1


def test_a_function_is_analysed_from_its_log_and_never_called():
    calls = []

    def can(design):
        calls.append(design)
        radius, height = design["r"], design["h"]
        return 2 * math.pi * radius * (radius + height), [330 - math.pi * radius**2 * height]

    problem = {"variables": named("r h", low=1, high=30, present=9), "constraints": 1}
    result = gadesk.run({"seed": 1, "problem": problem, "stop": {"calls": 600}}, can)
    analysis = result.analysis
    assert len(calls) == result.calls
    assert analysis["prices"][0]["eased"] == approx(-2 / 3 * result.best / 330, rel=0.02)
    assert analysis["responses"][1]["slope"] == approx(2 * math.pi * result.solution["r"], rel=0.02)
    assert analysis["goals"][0]["present"] == approx(2 * math.pi * 9 * 18)
    assert all("calls" in note for note in analysis["notes"].values())


def test_too_few_calls_give_no_figures():
    result = gadesk.run({"seed": 1, "problem": {"length": 6}, "stop": {"calls": 12}}, lambda x: sum(x**2))
    assert not result.analysis["responses"] and "too few" in result.analysis["notes"]["responses"]


def test_shares_keep_their_total():
    shares = [{"name": "w", "type": "shares", "count": 3}]
    found = prices(solved("maximise 3w[1] + 2w[2] + w[3]", [], shares))
    assert {name: each["eased"] for name, each in found.items()} == approx({"w[2] >= 0": 1, "w[3] >= 0": 2})
    result = solved("w[1]^2 + 2w[2]^2 + 4w[3]^2", [], [shares[0] | {"high": 0.5}])
    assert prices(result)["w[1] <= 0.5"]["eased"] == approx(-1 / 3, rel=1e-4)
    assert all(sum(each["variables"].values()) == approx(1) for each in result.analysis["alternatives"])


def test_noise_does_not_become_a_response():
    random = np.random.default_rng(0)
    problem = {"variables": named("a b", low=0, high=4), "noisy": True, "constraints": 1}

    def noisy(design):
        return (design["a"] - 3) ** 2 + design["b"] + random.normal(0, 0.05), [design["a"] - 2]

    analysis = gadesk.run({"seed": 1, "problem": problem, "stop": {"calls": 4000}}, noisy).analysis
    for each in analysis["responses"]:
        assert each["slope"] == approx({"a": -2, "b": 1}[each["name"]], rel=0.5)
    assert "noisy" in analysis["notes"]["alternatives"]


def test_logged_calls_price_a_limit_on_whole_numbers():
    problem = {"variables": named("n", type="integer", low=0, high=9), "goal": "maximise", "constraints": 1}
    result = gadesk.run({"seed": 1, "problem": problem}, lambda v: (v["n"] ** 2, [3 * v["n"] - 13]))
    assert [(each["step"], each["eased"]) for each in result.analysis["prices"]] == [(2, 9)]


def test_a_square_root_at_zero_gets_no_invented_price():
    result = solved("sqrt(x) + (y - 1)^2", [], named("x y", low=0, high=3))
    assert not any(each["eased"] for each in result.analysis["prices"])
