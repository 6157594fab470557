"""Models on which a wrong answer could be called feasible, proven or confirmed."""

import math

import numpy as np
import pytest

import gadesk
from gadesk.engine.resolve import resolve
from gadesk.experiments.design import Design
from gadesk.experiments.planning import plan_around


def box(x):
    return 2 * (x[0] * x[1] + x[1] * x[2] + x[0] * x[2]), [], [x.prod() - 1000]


@pytest.mark.parametrize("high", [100, 1e3, 1e5])
def test_a_wide_box_does_not_loosen_an_equality(high):
    result = gadesk.run(
        {"seed": 1, "problem": {"length": 3, "low": 0.001, "high": high, "equalities": 1}}, box
    )
    assert result.feasible and result.best == pytest.approx(600, rel=1e-9)


def test_nor_does_an_exponential():
    problem = {"length": 1, "low": 0, "high": 5, "equalities": 1}
    result = gadesk.run(
        {"seed": 1, "problem": problem}, lambda v: (v[0], [], [1e-14 * math.expm1(v[0] / 0.02585) - 1e-3])
    )
    assert result.feasible and result.best == pytest.approx(0.02585 * math.log(1e11), rel=1e-5)


def test_an_equality_in_cubic_micrometres_is_still_met():
    problem = {"length": 3, "low": 1e3, "high": 1e5, "equalities": 1}
    result = gadesk.run({"seed": 1, "problem": problem}, lambda x: (x.sum(), [], [x.prod() - 1e12]))
    assert result.feasible and result.best == pytest.approx(3e4)


def test_a_small_budget_mostly_gives_a_feasible_box():
    given = {"problem": {"length": 3, "low": 1, "high": 100, "equalities": 1}, "stop": {"calls": 100}}
    assert sum(gadesk.run(given | {"seed": seed}, box).feasible for seed in range(10)) >= 7


@pytest.mark.parametrize(
    ("objective", "constraints", "best"),
    [
        ("floor(x / 0.1)", [], 3),
        ("-ceil((x + 2.1) / 0.7)", [], -3),
        ("x", ["x mod 0.1 = 0"], 0.3),
        ("if(x + 0.2 <= 0.3, 100 x, 0)", [], 10),
    ],
)
def test_rounding_does_not_decide_a_step(objective, constraints, best):
    problem = {"kind": "formula", "objective": objective, "constraints": constraints, "goal": "maximise"}
    problem["variables"] = [{"name": "x", "low": 0, "high": 0.3, "step": 0.1}]
    assert gadesk.run({"seed": 1, "problem": problem}).best == pytest.approx(best)


def test_a_vast_big_m_gives_no_false_proof():
    variables = [
        {"name": "x", "count": 3, "type": "integer", "low": 0, "high": 1e11},
        {"name": "y", "count": 3, "type": "yes_no"},
    ]
    constraints = [f"x[{i}] <= 1e11 y[{i}]" for i in (1, 2, 3)] + [
        "sum(x) >= 49",
        "5x[1] + 4x[2] + 3x[3] >= 343",
    ]
    problem = {"kind": "formula", "objective": "28x[1] + 898y[1] + 27x[2] + 868y[2] + 22x[3] + 639y[3]"}
    problem |= {"variables": variables, "constraints": constraints}
    result = gadesk.run({"seed": 1, "problem": problem, "stop": {"generations": 20}})
    assert result.best == 2830 or not result.certainty.startswith("Proven")


def test_a_flat_function_confirms_nothing():
    result = gadesk.run({"seed": 1, "stop": {"calls": 500}}, lambda x: float(np.abs(x - 3).max() > 0.1))
    assert "nothing to go by" in result.certainty


def test_an_experiment_from_the_desk_keeps_its_method():
    design = Design.build({"vary": {"algorithm.population": [50, 200]}})
    variants = plan_around(resolve({"seed": 1, "problem": "formula"}), design).variants
    assert {each.recipe.algorithm.method.kind for each in variants} == {"portfolio"}
