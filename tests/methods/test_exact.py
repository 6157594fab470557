"""Linear programming and exhaustive search, against enumeration and worked examples."""

import itertools
import threading
import time

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment, linprog, milp

import gadesk
from gadesk.core import interruption
from gadesk.engine.resolve import load_task, revise
from gadesk.engine.run import Run
from gadesk.methods import highs
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from tests.support import assert_same_generation, recipe, run_to


def typed(objective, constraints, variables, goal="minimise", **more):
    return {
        "kind": "formula",
        "objective": objective,
        "constraints": constraints,
        "variables": variables,
        "goal": goal,
        **more,
    }


def solved(*model, **more):
    return gadesk.run({"seed": 1, "problem": typed(*model, **more)})


def is_proven(result, method="linear_programming"):
    return result.stopped_by == "proven" and result.recipe["algorithm"]["method"]["kind"] == method


def total(coefficients):
    return (
        " + ".join(f"{float(value)!r} x{place}" for place, value in enumerate(coefficients) if value) or "0"
    )


def numbers(names, low, high, **more):
    return [{"name": name, "low": low, "high": high, **more} for name in names]


def bits(count):
    return [{"name": f"x{place}", "type": "yes_no"} for place in range(count)]


@pytest.mark.parametrize("seed", range(20))
def test_a_transport_problem_is_solved_in_any_units(seed):
    generator = np.random.default_rng(seed)
    size = generator.integers(2, 9)
    rows = np.vstack([np.kron(np.eye(size), np.ones(size)), np.tile(np.eye(size), size)])
    limits = rows @ generator.integers(0, 50, size * size) / 10
    costs = generator.integers(1, 99, size * size)
    units = 1000.0 ** generator.integers(-1, 2, size * size)
    constraints = [
        f"{total(unit * row / units)} = {unit * limit}"
        for row, limit, unit in zip(rows, limits, 1000.0 ** generator.integers(-2, 3, 2 * size), strict=True)
    ]
    variables = numbers([f"x{place}" for place in range(size * size)], 0, 1e12 if seed % 2 else 1e6)
    result = solved(total(costs / units), constraints, variables)
    assert is_proven(result) and result.feasible
    assert result.best == pytest.approx(linprog(costs, A_eq=rows, b_eq=limits).fun, rel=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_whole_numbers_agree_with_enumeration(seed):
    generator = np.random.default_rng(seed)
    costs, rows = generator.integers(-9, 10, 4), generator.integers(-5, 12, (3, 4))
    limits, signs = generator.integers(0, 25, 3), generator.choice(["<=", "<", ">=", "==", ">"], 3)
    unit = 10.0 ** generator.integers(-9, 7)
    constraints = [
        f"{total(unit * row)} {sign} {unit * limit}"
        for row, sign, limit in zip(rows, signs, limits, strict=True)
    ]
    points = np.array(list(itertools.product(range(-2, 4), repeat=4)))
    for row, sign, limit in zip(rows, signs, limits, strict=True):
        points = points[eval(f"sums {sign} {limit}", {"sums": points @ row})]
    result = solved(
        total(costs * unit), constraints, numbers(["x0", "x1", "x2", "x3"], -2, 3, type="integer")
    )
    assert is_proven(result) and result.feasible == bool(len(points))
    if len(points):
        assert result.best / unit == pytest.approx((points @ costs).min(), abs=1e-9)
    else:
        assert "no solution meets" in result.certainty


@pytest.mark.parametrize(
    ("model", "best"),
    [
        (("5 x0 + 7 x1 + 3 x2", ["1.1 x0 + 2.2 x1 + x2 <= 3.3"], bits(3), "maximise"), 12),
        (("abs(a - 990417669)", [], numbers("a", 0, 1e9, type="integer")), 0),
        (("a", [], numbers("a", -(2**53), 2**53, type="integer"), "maximise"), 2**53),
        (("a", ["a < 1e15"], numbers("a", 0, 2**53, type="integer"), "maximise"), 1e15 - 1),
        (("max(|a - 1|, |a - 4|, b)", ["b >= 1"], numbers("ab", -9, 9)), 1.5),
        (("min(a, 2 b)", ["|a| + |b| <= 3"], numbers("ab", -9, 9), "maximise"), 2),
        (("a", ["3 a <= 1"], numbers("a", 0.02, 9, step=0.05), "maximise"), 0.32),
        (("a + b", ["a > 1", "b > 0"], numbers("ab", -9, 9)), 1),
        (("a", ["a - b = 0.5", "b >= 1e9"], numbers("ab", 0, 1e10)), 1e9 + 0.5),
        (("if(x0, 50, 0) + 2 a + 9 b", ["a + b >= 10", "a <= 1e6 x0"], bits(1) + numbers("ab", 0, 1e6)), 70),
        (
            ("d^2 + a", ["10 d + a >= 33"], [{"name": "d", "choices": [1, 2.5, 4]}, *numbers("a", 0, 99)]),
            14.25,
        ),
        (
            (
                "a + 3 (m = tin)",
                ["a + 5 (m = tin) >= 9"],
                [{"name": "m", "choices": ["oak", "tin", "ash"]}, *numbers("a", 0, 99)],
            ),
            7,
        ),
    ],
)
def test_worked_examples(model, best):
    result = solved(*model)
    assert is_proven(result) and result.feasible and "no genetic algorithm" in result.certainty
    assert result.best == (best if best > 1e14 else pytest.approx(best, rel=1e-10))


@pytest.mark.parametrize(
    ("objective", "constraint"),
    [
        ("a b", "a <= 1"),
        ("-|a|", "a <= 1"),
        ("a", "|b| >= 1"),
        ("a", "|b| = 1"),
        ("a", "a <= 1 or b <= 1"),
        ("a / 0", "a <= 1"),
        ("abs(1 - |a|)", "a <= 1"),
        ("a", "a != 1"),
    ],
)
def test_what_is_not_linear_is_not_taken_for_it(objective, constraint):
    assert load_task(typed(objective, [constraint], numbers("ab", -9, 9))).linear_program is None


def test_an_assignment():
    costs = np.random.default_rng(0).integers(5, 60, (8, 8))
    rows = np.vstack([np.kron(np.eye(8), np.ones(8)), np.tile(np.eye(8), 8)])
    result = solved(total(costs.ravel()), [f"{total(row)} = 1" for row in rows], bits(64))
    assert is_proven(result) and result.best == costs[linear_sum_assignment(costs)].sum()


def test_a_wrong_answer_from_the_solver_proves_nothing(monkeypatch):
    monkeypatch.setattr(highs, "solve", lambda *_, **__: highs.Outcome(highs.OPTIMAL, np.array([5.0]), 1))
    monkeypatch.setattr(highs, "polished", lambda _, point, __: [point])
    result = gadesk.run(
        {"seed": 1, "problem": typed("a", ["a >= 1"], numbers("a", 0, 9)), "stop": {"generations": 3}}
    )
    assert "Proven" not in result.certainty and result.best == pytest.approx(1)


def test_a_hard_model_stops_on_time_and_claims_no_proof():
    rows = np.random.default_rng(0).integers(0, 100, (6, 50))
    objective = " + ".join(f"abs({total(row)} - {row.sum() // 2})" for row in rows)
    run = run_to(
        0,
        recipe(
            "formula", preset="recommended", problem=typed(objective, [], bits(50)), stop={"seconds": 0.3}
        ),
    )
    began = time.monotonic()
    assert run.finish() == "seconds" and time.monotonic() - began < 2
    assert "no answer is better than" in run.recipe.method.remarks(run.current.state)[-1]


def test_pause_does_not_wait_for_the_solver_and_going_on_does_not_start_it_again(monkeypatch):
    calls, released = [], threading.Event()

    def slow_milp(**arguments):
        calls.append(arguments)
        interruption.ask()
        released.wait(10)
        return milp(**arguments)

    monkeypatch.setattr("scipy.optimize.milp", slow_milp)
    run = Run.of(recipe("formula", preset="recommended", problem=typed("a", ["a >= 1"], numbers("a", 0, 9))))
    with interruption.listening():
        assert run.finish() == "interrupted"
    interruption.clear()
    released.set()
    assert run.finish() == "proven" and len(calls) == 1


def test_a_replay_never_calls_the_solver(monkeypatch, tmp_path):
    problem = typed("3 a + 5 b", ["a <= 4", "3 a + 2 b <= 18"], numbers("ab", 0, 6), "maximise")
    run = run_to(2, recipe("formula", problem=problem))
    run.change(revise(run.recipe, {"algorithm.method": "linear_programming"}))
    third = run_to(3, run).current
    assert run.stopped_by() == "proven" and third.best.genome.tolist() == [2, 6]
    run.change(revise(run.recipe, {"algorithm.method": "genetic"}))
    save_session(Session.of(run_to(5, run)), tmp_path / "s.gadesk")
    monkeypatch.delattr(highs, "solve")
    opened = open_session(tmp_path / "s.gadesk").active.run
    assert_same_generation(opened.replay(opened.at(2)), third)


def test_a_sum_that_has_to_hit_a_target_is_found_by_counting():
    amounts = np.random.default_rng(0).integers(10_000, 500_000, 20)
    result = solved(f"abs({total(amounts / 100)} - {amounts[::3].sum() / 100})", [], bits(20))
    assert is_proven(result, "exhaustive") and result.best < 1e-9 and result.evaluations == 2**20


def test_a_small_space_is_searched_to_the_end():
    result = solved("a b c", ["a^2 + b^2 = c^2", "a + b + c > 30"], numbers("abc", 1, 37, type="integer"))
    assert is_proven(result, "exhaustive") and result.best == 9 * 12 * 15 and result.evaluations == 37**3


def test_a_python_fitness_is_searched_to_the_end_only_within_its_calls_and_without_noise():
    def run(function, **stop):
        return gadesk.run(
            {"seed": 1, "problem": {"encoding": "permutation", "length": 5}, "stop": stop}, function
        )

    def fitness(order):
        return order @ np.arange(5)

    assert is_proven(run(fitness, calls=122), "exhaustive") and run(fitness).best == 10
    assert run(fitness, calls=100).recipe["algorithm"]["method"]["kind"] != "exhaustive"
    generator = np.random.default_rng(0)
    assert "Proven" not in run(lambda order: fitness(order) + generator.normal()).certainty
