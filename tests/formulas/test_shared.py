"""Shared parts, variables without bounds, and orders."""

import itertools

import numpy as np
import pytest

import gadesk
from gadesk.formulas.conditions import ConditionCompiler
from gadesk.formulas.programs import Programs
from gadesk.formulas.scheduling import SharedProgram
from gadesk.problems.parts.linear import linear_program_of
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.variables import Layout, Variable


def solved(objective, variables, *constraints, **more):
    problem = {"kind": "formula", "objective": objective, "variables": variables, "constraints": constraints}
    return gadesk.run({"seed": 1, "problem": problem} | more)


def layout():
    return Layout([Variable.of({"name": name, "low": -2, "high": 2}, "") for name in "xy"])


def test_a_shared_program_gives_what_a_plain_one_gives():
    compiler = ConditionCompiler(layout().slots, None)
    formulas = ["x y + sin(x y)", "if(x > y, sqrt(x), 3) / y", "2", "x", "max(x y, 1)^y - mod(x, 0.3)", "x"]
    codes = list(map(compiler.objective, formulas))
    inputs = np.random.default_rng(1).uniform(-2, 2, (2, 700))
    shared = SharedProgram(list(map(compiler.shared.number_of, codes)))
    np.testing.assert_array_equal(shared(inputs), Programs(codes)(inputs))


def test_named_quantities_are_worked_out_once_and_stay_linear():
    compiler = ConditionCompiler(layout().slots, None)
    compiler.define("q0", "x + 3 y")
    for level in range(1, 41):  # Written out, this would have a million million steps.
        compiler.define(f"q{level}", f"q{level - 1} + q{level - 1}")
    lines = [("limit", compiler.conditions("q1 + q0 <= 6"))]
    model = Model(layout(), compiler.shared, [compiler.objective("q40 / 2^40")], lines)
    evaluation = model.evaluate(np.array([[1.0, 0.5]]))
    assert (evaluation.objectives[0], evaluation.constraints[0, 0]) == (2.5, 1.5)
    program = linear_program_of(model, maximises=False)
    assert (program.costs.tolist(), sorted(program.entries), program.most.tolist()) == ([1, 3], [3, 9], [6])


def test_variables_without_bounds_find_large_and_small_values():
    variables = [{"name": "a"}, {"name": "b", "low": 0}, {"name": "c", "high": -5}]
    result = solved("(a / 4e5 + 1)^2 + (1000 b - 2)^2 + c^2", variables, stop={"evaluations": 20_000})
    assert result.solution == pytest.approx([-4e5, 0.002, -5], rel=1e-4)


def test_an_equality_of_many_variables_without_bounds_is_followed():
    objective, variables = "sum((x[i] - i)^2 + (x[i] - x[21 - i])^2, i, 1, 20)", [{"name": "x", "count": 20}]
    result = solved(objective, variables, "sum(x) = 0", stop={"evaluations": 3000})
    assert result.feasible and result.solution == pytest.approx((np.arange(20) - 9.5) / 5, abs=1e-4)


def test_whole_numbers_without_bounds_are_drawn_near_their_present_size():
    variables = [{"name": "n", "type": "integer", "low": 0, "count": 2, "present": 30}]
    result = solved("min(1, ((n[1] - 70)^2 + (n[2] - 8)^2) / 200)", variables, stop={"evaluations": 5000})
    assert result.solution == [70, 8]


def test_a_linear_model_without_bounds_is_solved_exactly():
    variables = [{"name": "x", "low": 0}, {"name": "n", "type": "integer"}]
    result = solved("x + 2 n", variables, "x + n >= 3e9 + 0.5", "x <= 4e9")
    assert result.solution == [3999999999.5, -999999999] and result.certainty.startswith("Proven: no answer")
    assert "improved without end" in solved("x + 2 n", variables, "x + n >= 1").certainty
    assert not solved("n", variables, "x <= -1").feasible


@pytest.mark.parametrize("beside", [[], [{"name": "x", "low": 0, "high": 9}]])
def test_an_order_is_a_permutation_alone_or_beside_numbers(beside):
    def cost(p):
        return sum(abs(p[i] - p[i + 1]) * (i + 1) for i in range(5)) + p[0]

    objective = "sum(abs(p[i] - p[i + 1]) * i, i, 1, 5) + p[1]" + (" + (x - p[2])^2" if beside else "")
    variables = [{"name": "p", "type": "order", "count": 6}, *beside]
    result = solved(objective, variables, **({"stop": {"evaluations": 30_000}} if beside else {}))
    assert sorted(result.solution[:6]) == [1, 2, 3, 4, 5, 6]
    assert result.best == pytest.approx(min(map(cost, itertools.permutations(range(1, 7)))), abs=1e-4)
