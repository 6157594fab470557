"""Whether a constraint is met depends neither on units nor on rounding."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import gadesk
from gadesk.engine.resolve import load_task
from gadesk.engine.result import result_of
from gadesk.evaluation.scores import VIOLATION
from gadesk.storage.answers import solution_sheet
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from tests.formulas.test_formulas import POINT, formula
from tests.support import assert_same_generation, recipe, run_to, score


def model(constraints, variables, **more):
    return load_task(
        {"kind": "formula", "objective": "1", "constraints": constraints, "variables": variables, **more}
    )


def met(task, *points):
    return (score(task, np.array(points, task.encoding.dtype))[:, VIOLATION] == 0).tolist()


def reals(names, low, high):
    return [{"name": name, "low": low, "high": high} for name in names]


@pytest.mark.parametrize(
    ("text", "values", "equalities"),
    [
        ("x + y <= -4", [3], 0),
        ("x >= y", [-5], 0),
        ("0 <= y <= x <= 1", [3, -5, 1], 0),
        ("x = 3 and y <= 0", [-3, -1], 1),
        ("v <= x", [-1, 0, 2], 0),
        ("v / sum(v) = 1/7", [0, 1 / 7, 3 / 7], 3),
        ("x > 5 or y > 1", [3], 0),
        ("not (x > 5 or y > 1)", [-3, -4], 0),
    ],
)
def test_each_condition_has_a_signed_value(text, values, equalities):
    task = formula("x", constraints=[text])
    assert task.evaluate(POINT).constraints[0] == pytest.approx(values)
    assert task.constraints.equalities == equalities


@pytest.mark.parametrize("seed", range(10))
def test_logic_on_decimals_agrees_with_exact_fractions(seed):
    generator = np.random.default_rng(seed)

    def condition(depth):
        if depth == 0:
            sides = [f"F('{generator.integers(1, 4) * 11 / 10}') * {name}" for name in "abc"]
            signs = generator.choice(["<", "<=", ">", ">=", "==", "!="], 2)
            chain = f"{sides[0]} + {sides[1]} {signs[0]} {sides[2]}"
            return chain + (f" {signs[1]} F('3.3')" if generator.random() < 0.3 else "")
        word = generator.choice(["and", "or"])
        return f"{generator.choice(['', 'not '])}(({condition(depth - 1)}) {word} ({condition(depth - 1)}))"

    points = list(itertools.product(range(4), repeat=3))
    variables = [each | {"type": "integer"} for each in reals("abc", 0, 3)]
    for depth in (0, 0, 1, 1, 2):
        text = condition(depth)
        truth = [eval(text, dict(zip("abc", point, strict=True), F=Fraction)) for point in points]
        assert met(model([text.replace("F(", "(").replace("'", "")], variables), *points) == truth, text


def test_a_huge_box_or_big_terms_excuse_no_real_miss():
    box = reals("xy", -1e12, 1e12)
    assert met(model(["x = 0"], box), [0, 0], [1e-20, 0], [1e-9, 0]) == [True, True, False]
    assert met(model(["x - y = 0.1"], box), [1e9 + 0.1, 1e9], [1e9 + 0.101, 1e9]) == [True, False]
    assert met(model(["x y = 1e-9"], box), [1e-4, 1e-5], [1e-4, 1.000001e-5]) == [True, False]
    assert met(model(["sin(x) = 0"], box), [math.pi, 0], [3.1415926, 0]) == [True, False]
    assert met(model(["x = 2"], box, tolerance=0.1), [2.09, 0], [2.11, 0]) == [True, False]


def test_violations_do_not_depend_on_units():
    def violations(unit):
        task = model([f"x y = {6 * unit}", "y <= 1"], reals("x", 0, 5 * unit) + reals("y", 0, 5))
        return score(task, task.encoding.random(20, 1))[:, VIOLATION]

    assert violations(1000) == pytest.approx(violations(0.001))


def test_whole_numbers_are_exact_up_to_2_to_the_53():
    top = 2**53
    task = model([f"n <= {top - 2}"], [{"name": "n", "type": "integer", "low": -top, "high": top}])
    assert met(task, [top - 2], [top - 1]) == [True, False]
    genome = np.array([top - 1.0])
    assert task.solution(genome) == [top - 1] and task.encoding.text(genome) == str(top - 1)
    assert task.meaning(genome) == f"n = {top - 1:,}"
    with pytest.raises(gadesk.InputError, match="not exact"):
        model([], [{"name": "n", "type": "integer", "low": 0, "high": top + 1}])
    with pytest.raises(gadesk.InputError, match="not exact"):
        load_task({"kind": "python", "encoding": "integer", "high": top + 1})


@pytest.mark.parametrize("unit", [1, 1000, 0.001])
def test_the_best_can_is_the_same_in_any_units(unit):
    problem = {
        "kind": "formula",
        "objective": "2 pi r^2 + 2 pi r h",
        "constraints": [f"pi r^2 h = {0.00033 * unit**3}", f"(r + h) / 2 <= {unit} <= 40 r"],
        "variables": reals("rh", 0.01 * unit, 0.3 * unit),
    }
    result = gadesk.run({"seed": 1, "problem": problem, "stop": {"generations": 5}})
    radius = (0.00033 / 2 / math.pi) ** (1 / 3) * unit
    assert result.feasible and result.solution == pytest.approx([radius, 2 * radius], rel=1e-5)
    volume, size, width = result.details["constraints"]
    assert volume["binding"] and volume["slack"] == 0 and size["name"] == f"(r + h) / 2 <= {unit}"
    assert not width["binding"] and width["slack"] == pytest.approx(40 * radius - unit, rel=1e-4)


@pytest.mark.parametrize("unit", [1e6, 1e-6])
def test_a_python_equality_is_judged_by_its_scale_which_a_session_keeps(unit, tmp_path):
    def fitness(x):
        return x[0] + 2 * x[1], [unit * (x[0] - 4), unit * (-1 - x[1])], [unit * (x[0] ** 2 + x[1] ** 2 - 5)]

    problem = {"function": fitness, "length": 2, "constraints": 2, "equalities": 1}
    run = run_to(12, recipe("python", preset="recommended", problem=problem))
    result = result_of(run, "generations")
    assert result.feasible and result.best == pytest.approx(-4)
    assert [each["binding"] for each in result.details["constraints"]] == [False, True, True]
    best = run.current.best
    sheet = solution_sheet(run.recipe.task, best.genome, best.scores[0], run.scales_of(12))
    assert sheet.rows[2][0] == "g[0] <= 0" and sheet.rows[2][3] == pytest.approx(6 * unit)
    save_session(Session.of(run), tmp_path / "s.gadesk")
    assert_same_generation(open_session(tmp_path / "s.gadesk").active.run.at(7), run.at(7))


def test_a_python_sum_of_decimals_may_land_on_its_limit():
    problem = {"encoding": "binary", "length": 3, "constraints": 1, "goal": "maximise"}
    result = gadesk.run(
        {"seed": 1, "problem": problem, "stop": {"generations": 5}},
        lambda x: (x @ [5, 7, 3], 1.1 * x[0] + 2.2 * x[1] + x[2] - 3.3),
    )
    assert result.best == 12 and result.feasible


def test_the_textbook_algorithm_meets_an_equality_roughly():
    problem = {"objective": "x^2 + y^2", "constraints": ["x + y = 2"], "variables": reals("xy", -5, 5)}
    run = run_to(300, recipe("formula", problem=problem))
    result = result_of(run, "generations")
    assert result.feasible and sum(result.solution) == pytest.approx(2, abs=1e-3)
