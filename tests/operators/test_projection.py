"""The genetic method on equalities, against answers worked out by hand or by SciPy."""

import numpy as np
import pytest
from scipy.optimize import minimize

import gadesk
from tests.methods.test_exact import numbers, total, typed
from tests.support import assert_same_generation, recipe, run_to


def bred(problem, generations, seed=1):
    return gadesk.run(
        {
            "seed": seed,
            "problem": problem,
            "algorithm": {"method": "genetic"},
            "stop": {"generations": generations},
        }
    )


def front_of(result):
    return np.array([each["objectives"] for each in result.details["front"]])


@pytest.mark.parametrize("unit", [1, 1000, 0.001])
def test_a_box_of_a_fixed_volume(unit):
    variables = numbers("ab", 1, 50) + numbers("c", unit, 50 * unit)
    result = bred(typed(f"2 (a b + (a + b) c / {unit})", [f"a b c = {1000 * unit}"], variables), 60)
    assert result.feasible and result.best == pytest.approx(600) and result.trials > 0


@pytest.mark.parametrize(
    ("model", "best"),
    [
        (("x + 2y + 2z", ["x^2 + y^2 + z^2 = 25"], numbers("xyz", -10, 10)), -15),
        (("(x - 1)^2 + (y - 2)^2", ["x = 0"], numbers("xy", -10, 7)), 1),
        (("(x - 1)^2 + (y - 2)^2", ["x y = 0"], numbers("xy", -10, 7)), 1),
        (
            ("n + 3 x", ["n x^2 = 50"], numbers("n", 1, 99, type="integer") + numbers("x", 0, 9)),
            5 + 3 * 10**0.5,
        ),
        (("a^2 + 2 b^2 + 2 c^2", ["a + b + c = 4000"], numbers("abc", 0, 9999, type="integer")), 8e6),
    ],
)
def test_worked_examples(model, best):
    result = bred(typed(*model), 100)
    assert result.feasible and result.best == pytest.approx(best)


def test_a_front_along_an_equality():
    objectives = ["(a-1)^2 + b^2 + c^2", "a^2 + (b-1)^2 + c^2"]
    front = front_of(bred(typed(objectives, ["a = c"], numbers("abc", -2, 2)), 150))
    # On the front, a = c = t / 2 and b = 1 - t.
    shares = np.linspace(0, 1, 20)
    true = np.array([(shares / 2 - 1) ** 2 + (1 - shares) ** 2 + shares**2 / 4, 1.5 * shares**2]).T
    assert np.abs(true[:, None] - front).max(axis=2).min(axis=1).max() < 0.04


def test_a_portfolio_has_the_front_of_its_quadratic_program():
    generator = np.random.default_rng(1)
    risks, returns = generator.uniform(0.02, 0.1, 12), generator.uniform(0.05, 0.17, 12)
    objectives = [total(risks).replace(" +", "^2 +") + "^2", total(returns)]
    variables = numbers([f"x{place}" for place in range(12)], 0, 1)
    result = bred(typed(objectives, [f"{total(np.ones(12))} = 1"], variables, ["minimise", "maximise"]), 500)
    front = front_of(result)
    assert result.best > 0 and front[:, 1].max() == pytest.approx(returns.max(), rel=1e-3)
    for risk, gain in front[:: len(front) // 8]:
        limits = [
            {"type": "eq", "fun": lambda w: w.sum() - 1},
            {"type": "ineq", "fun": lambda w, gain=gain: w @ returns - gain},
        ]
        least = minimize(
            lambda w: risks @ w**2, np.full(12, 1 / 12), bounds=[(0, 1)] * 12, constraints=limits, tol=1e-12
        )
        assert risk == pytest.approx(least.fun, rel=0.15)


def test_the_calls_of_a_python_fitness_are_counted_and_replayed():
    calls = []

    def fitness(x):
        calls.append(x)
        return x[0] + 2 * x[1] + 2 * x[2], [], [x @ x - 9]

    problem = {"function": fitness, "length": 3, "equalities": 1}
    run = run_to(10, recipe("python", preset="recommended", problem=problem, method="genetic"))
    tenth = run.current
    best = run_to(50, run).current.best
    assert best.feasible and best.objective == pytest.approx(-9, rel=1e-4)
    assert_same_generation(run.at(10), tenth)
    assert run.calls == len(calls) > run.current.evaluations
