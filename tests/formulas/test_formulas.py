import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadesk
from gadesk.engine.resolve import load_task
from gadesk.formulas.syntax import FormulaError
from tests.support import recipe, run_to, settings

VARIABLES = [
    {"name": "x", "low": -9, "high": 9},
    {"name": "y", "low": -9, "high": 9},
    {"name": "v", "low": -9, "high": 9, "count": 3},
    {"name": "b", "type": "bits", "count": 4},
    {"name": "metal", "choices": ["steel", "cast iron"]},
    {"name": "size", "choices": [2.5, 4, 10]},
]
POINT = np.array([[2.0, -3, 1, 2, 4, 1, 0, 1, 1, 1, 2]])
VESSEL = {
    "objective": "0.6224 s r l + 1.7781 h r^2 + 3.1661 s^2 l + 19.84 s^2 r",
    "variables": [{"name": name, "low": 0.0625, "high": 6.1875, "step": 0.0625} for name in "sh"]
    + [{"name": name, "low": 10, "high": 200} for name in "rl"],
    "constraints": ["s >= 0.0193 r", "h >= 0.00954 r", "pi r^2 l + 4/3 pi r^3 >= 1296000"],
}
TRUSS = {
    "objective": "100 (2 sqrt(2) a + b)",
    "variables": [{"name": name, "low": 0, "high": 1} for name in "ab"],
    "constraints": [
        "(sqrt(2) a + b)/(sqrt(2) a^2 + 2 a b) <= 1",
        "b/(sqrt(2) a^2 + 2 a b) <= 1",
        "1/(a + sqrt(2) b) <= 1",
    ],
}


def formula(objective, **more):
    return load_task({"kind": "formula", "objective": objective, "variables": VARIABLES, **more})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-x^2 + 2**3**2 + 2^-1", 508.5),
        ("=2x + 3(y + 1)^2 − x² × y", 28),
        ("x(y + 1)^2 + 4/3 pi", 8 + 4 / 3 * math.pi),
        ("|y| + 2|x - 5| + x ** 3", 17),
        (
            "SIN(x) + cos(y) + tan(x) + ln(e) + log10(1e3) + log2(8)",
            math.sin(2) + math.cos(3) + math.tan(2) + 7,
        ),
        ("asin(.5) + acos(.5) + atan(1) + atan2(y, x)", 0.75 * math.pi + math.atan2(-3, 2)),
        ("sinh(1) + cosh(1) + tanh(0) + exp(0) + sqrt(x + 7)", math.e + 4),
        ("floor(-2.5) + ceil(2.1) + round(-2.5) + sign(y) + y mod 2 + mod(7; 4) + 7 mod 4", 3),
        ("PI() + log(8, 2) + round(x / 3, 2)", math.pi + 3.67),
        ("if(y > 0, sqrt(y), 7) + (1 if x = 2 else 0) + (y < 0 < x)", 9),
        ("(x > 0 and y > 0) + 2 (x > 0 or y > 0) + 4 (not x != 2)", 6),
        ("sum(v^2) + prod(v) + mean(v) + max(v) + min(x, y, 0)", 21 + 8 + 7 / 3 + 4 - 3),
        ("sum(i v[i], i, 1, 3) + sum(v[i + 1] - v[i] for i in 1..length(v) - 1)", 20),
        ("sum(sum(v[j], j, 1, i), i, 1, 3) + sum((v - mean(v))^2)", 11 + 14 / 3),
        ("value(b) + 100 ones(b) + 1000 length(b) + b[2]", 4311),
        ('if(metal = "cast iron", size, 0) + (metal == steel)', 10),
        ("0.1 + 1e-17 x", 0.1),
        ("1/(x - 2)", math.nan),
        ("min(sqrt(y), 1)", math.nan),
        ("if(ln(y) > 0, 1, 2)", math.nan),
    ],
)
def test_what_people_type(text, value):
    np.testing.assert_allclose(formula(text).evaluate(POINT).objectives, [value], rtol=1e-14)


@pytest.mark.parametrize(
    ("text", "marked", "message"),
    [
        ("x + zz", "zz", "not a variable"),
        ("sqr(x) + 1", "sqr(x)", "did you mean sqrt"),
        ("(x + 1", "", "closing bracket"),
        ("x + * 2", "*", "a number, a name or a bracket"),
        ("10% + x", "%", "per cent"),
        ("x/2 y", "y", "above or below"),
        ("LOG(100)", "LOG(100)", "base 10"),
        ("1/2x", "x", "above or below"),
        ("1,5 x", "1,5", "write 1.5"),
        ("v[4]", "v[4]", "from 1 to 3"),
        ("2 v", "v", "has 3 parts"),
        ("metal + 1", "metal", "is a word"),
        ('metal = "gold"', '"gold"', "one of steel, cast iron"),
        ("__import__('os').system('x')", ".", "an operator"),
        ("(" * 99 + "x" + ")" * 99, "(", "nested more than"),
        ("sin^" * 999 + "2", "sin", "nested more than"),
        ("sum(sum(1, j, 1, 1e6), i, 1, 1e6)", "sum(sum(1, j, 1, 1e6), i, 1, 1e6)", "pass the limit"),
    ],
)
def test_mistakes_are_marked_where_they_are(text, marked, message):
    with pytest.raises(FormulaError, match=message) as raised:
        formula(text)
    assert (
        text[raised.value.start : raised.value.end] == marked and raised.value.place == "problem.objective.1"
    )


WORDS = "x y v b metal steel 1 2.5 0 + - * / ^ ( ) [ ] , | < ="
WORDS += " and not if else for in .. i sum min length round 'a' ²"
WORDS += r" { } ; : _ √ ∑ \frac % // @ ~ ⌊ ⌋ ‖ ° np.sum range end v_ v₁ 1,500 ½ sin int rem norm AND"


@given(
    st.lists(
        st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9).map(" ".join),
        min_size=30,
        max_size=30,
    )
)
def test_any_text_gives_a_value_or_a_clear_message(texts):
    for text in texts:
        try:
            assert formula(text).evaluate(POINT).objectives.shape == (1,)
        except FormulaError as error:
            assert 0 <= error.start <= error.end <= len(text)


@pytest.mark.parametrize(
    ("variable", "message"),
    [
        ({"name": "2x", "low": 0, "high": 1}, "1.name: must be a letter"),
        ({"name": "x", "type": "integer", "low": 0.2, "high": 0.8}, "1.high: leaves no value"),
        ({"name": "x", "low": 0, "high": 1, "present": 2}, "1.present: '2' is not a value"),
        ({"name": "x", "type": "choice"}, "1.choices: must list"),
    ],
)
def test_bad_variables_are_named(variable, message):
    with pytest.raises(gadesk.InputError, match=f"problem.variables.{message}"):
        formula("1", variables=[variable])


@pytest.mark.parametrize(("problem", "optimum"), [(VESSEL, 6059.714), (TRUSS, 263.8958)])
def test_the_design_problems_are_solved(problem, optimum):
    for seed in range(5):
        result = gadesk.run(settings("formula", seed, "recommended", problem, stop={"generations": 1200}))
        assert result.feasible and result.best == pytest.approx(optimum, rel=1e-4)


def test_mixed_variables_come_back_in_the_users_terms_beside_the_present_design():
    variables = [
        {"name": "n", "type": "integer", "low": 1, "high": 9, "present": 2},
        {"name": "on", "type": "yes/no", "present": "no"},
        {"name": "metal", "choices": ["steel", "=1+1"], "present": "steel"},
        {"name": "t", "low": 0, "high": 1, "step": 0.1, "present": 1},
    ]
    problem = {"objective": "(n - 6.2)^2 - on + (metal = steel) + |t - 0.31|", "variables": variables}
    result = gadesk.run(settings("formula", preset="recommended", problem=problem, stop={"generations": 50}))
    assert result.solution == [6, 1, "=1+1", 0.3]
    assert result.details["present"]["objectives"] == pytest.approx([4.2**2 + 1.69])
    assert run_to(0, recipe("formula", problem=problem)).current.genomes[0].tolist() == [1, 0, 0, 10]


def test_an_impossible_constraint_shows_the_least_violation():
    problem = {"objective": "x", "variables": [{"name": "x", "low": 0, "high": 1}], "constraints": ["x >= 2"]}
    result = gadesk.run(settings("formula", preset="recommended", problem=problem, stop={"generations": 100}))
    assert not result.feasible and result.violation == pytest.approx(1)
