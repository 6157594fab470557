"""Variables on a logarithmic scale."""

import numpy as np
import pytest

import gadesk
from gadesk.problems.parts.variables import Layout, Variable


def values_of(count, **settings):
    layout = Layout([Variable.of({"name": "x", "scale": "log", **settings}, "")])
    encoding = layout.encoding()
    return layout.inputs(np.vstack([encoding.random(count, 1), encoding.low, encoding.high]))[0]


def test_each_power_of_ten_is_as_likely_and_the_ends_are_exact():
    values = values_of(8000, low=1e-6, high=100)
    assert values[-2:].tolist() == [1e-6, 100]
    assert np.histogram(np.log10(values), 8, (-6, 2))[0] == pytest.approx(1000, rel=0.12)


def test_an_integer_takes_every_whole_value_and_no_other():
    assert set(values_of(2000, type="integer", low=1, high=20)) == set(range(1, 21))


def test_a_formula_that_is_linear_in_such_a_variable_is_solved():
    variables = [{"name": "x", "low": 1e-9, "high": 1e3, "scale": "log", "present": 1}]
    problem = {"kind": "formula", "objective": "x", "constraints": ["x >= 2e-7"], "variables": variables}
    result = gadesk.run({"seed": 1, "problem": problem, "stop": {"generations": 30}})
    assert result.solution == pytest.approx([2e-7], rel=1e-6)
    assert result.details["present"]["variables"] == {"x": 1}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"low": 0, "high": 1}, "low: must be above 0"),
        ({"low": 1, "high": 9, "step": 2}, "without a step"),
        ({"low": 1.2, "high": 1.8, "type": "integer"}, "leaves no value"),
        ({"low": 1, "high": 9, "present": 10}, "not a value that x can take"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(gadesk.InputError, match=message):
        values_of(1, **settings)
