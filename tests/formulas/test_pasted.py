"""Formulas from other programs have the value that they had there, or the doubt is named."""

import math
import re

import numpy as np
import pytest

from gadesk.core.errors import InputError
from gadesk.engine.resolve import build_problem, load_task
from gadesk.formulas.syntax import FormulaError
from gadesk.storage.migrations.format_1_formulas import upgrade_formulas
from gadesk.storage.opening import open_session
from tests.fixtures import FOLDER
from tests.support import rewrite

x, y, q, v = 2.5, -3.25, 900.0, np.array([1.5, 2, 4])
VALUES = {"x": x, "y": y, "q": q, "z1": 7, "z2": 11, "θ": 0.5, "A1": 6}
VARIABLES = [{"name": name, "low": -999, "high": 999} for name in VALUES]
VARIABLES.append({"name": "v", "low": -9, "high": 9, "count": 3})
POINT = np.array([[*VALUES.values(), *v]])


def task(objective, **more):
    return load_task({"kind": "formula", "objective": objective, "variables": VARIABLES, **more})


def value_of(text):
    return task(text).evaluate(POINT).objectives[0]


PYTHON = """
np.sin(x) + math.pi - numpy.e
-x**2 + 2**3**2 + 2**-x
y // 2 * 3 + 7 * x // 2 + np.abs(y) % 2
np.round(x) + np.round(x + 1) + np.round(-x) + np.round(y, 1)
math.trunc(y) + int(y) + math.fmod(y, 2) + np.mod(y, 2)
np.sum(100 * (v[1:] - v[:-1]**2)**2 + (1 - v[:-1])**2)
10 * len(v) + np.sum(v**2 - 10 * np.cos(2 * np.pi * v))
-20 * np.exp(-0.2 * np.sqrt(np.mean(v**2))) + np.linalg.norm(v - 1)
sum(sum(a * b**2 for a in v) for b in v) + sum([i**2 for i in range(1, 4)]) + sum(i for i in range(4))
max([x, y, 1]) + min(v) + np.max(v) + np.prod(v[0:2]) + np.sum(v[-2:])
np.where((x > 3) | (y > 0) | (q > 0), 5, 7) + np.where((x > 1) & (y > 0), 1, 2)
np.sum(np.maximum(0, v - 2)) + np.clip(y, -1, 1) + np.dot(v, v) + 2 * v @ v
np.arctan2(y, x) + math.atan2(y, x) + math.log(x, 3) + np.power(x, 3) + math.hypot(x, y)
np.arcsinh(y) + np.arccosh(x) + np.arctanh(0.3) + np.cbrt(y) + np.square(y) + np.deg2rad(q)
1_000 * x + max(0,1-x) + min(x*2,100)  # the cost
"""


@pytest.mark.parametrize("text", PYTHON.strip().splitlines())
def test_python_has_pythons_value(text):
    expected = eval(text, {"np": np, "numpy": np, "math": math, "v": v, **VALUES})
    assert value_of(text) == pytest.approx(expected, rel=1e-12)


READ = {
    # MATLAB
    "x.^2 + x.*y - 2./x + 2.^x;": x**2 + x * y - 2 / x + 2**x,
    "v(1) + 10*v(2) + v(end) + v(end-1); % cost": 27.5,
    "f = @(v) sum((v(2:end) - v(1:end-1)).^2)": 4.25,
    "(x ~= 1) + 2*(x > 3 || y > 0 || q > 0) + 4*~(x > 3) + 1": 8,
    "rem(y, 2) + fix(y) + sind(30) + numel(v) + norm([3, 4])": -1.25 - 3 + 0.5 + 3 + 5,
    # Excel
    "=MAX(0;x-2,25)": 0.25,
    "=MAX(0;x-2,5)": 0,
    "=WENN(x>1,5;1,500;0)*2,5": 3.75,
    "=0,5*x+$A$1*10%": 1.85,
    "=IF(AND(x>1,y>1),5,0)+IF(OR(x>1,y>1),500,0)+IF(x<>2.5,1)": 500,
    "=NOT(x>1)+5+TRUE()": 6,
    "=AVERAGE(x,y)": (x + y) / 2,
    "=INT(x)+10*INT(y)": -38,
    "=ROUND(x,0)+ROUND(y,1)+MOD(y,2)": 3 - 3.3 + 0.75,
    "=ROUNDUP(y,0)+ROUNDDOWN(y,1)+CEILING(x,2)+FLOOR(q,400)+MROUND(x,2)": -4 - 3.2 + 4 + 800 + 2,
    "=SUMSQ(x,y)+SUMPRODUCT(v,v)+LOG(8,2)+POWER(x,2)": 2 * x**2 + y**2 + 22.25 + 3,
    "=1-x^2+-x^3+EXP(-(x^2))": 1 - x**2 - x**3 + math.exp(-(x**2)),
    # Papers
    "[x+y]^2 + 2{x - [y + 1]} + x[y + 1]": (x + y) ** 2 + 2 * (x - y - 1) + x * (y + 1),
    "2πx": 2 * math.pi * x,
    "2πx² + 2πxy": 2 * math.pi * (x**2 + x * y),
    "√x + √(x + 1) y + 2√q/3": x**0.5 + 3.5**0.5 * y + 20,
    "3×10⁻² ⋅ x⁴ − x¹⁰ + x⁻¹ + ½x.": 0.03 * x**4 - x**10 + 1 / x + x / 2,
    "z₁²z₂ + v₁v₂ + v_3 + z_1": 539 + 3 + 4 + 7,
    "sin²x + cos^2(x) + ln x + sin θ cos θ + sin 30°": 1.5 + math.log(x) + math.sin(1) / 2,
    "⌊y⌋ + ⌈x⌉ + ‖v‖ + ||v|| + ||y| - 4| + log₂(8)": -1 + 2 * 22.25**0.5 + 0.75 + 3,
    "(x ≤ 3) + (x ≥ 3) + (x ≠ 3) + \N{MATHEMATICAL ITALIC SMALL X}": 2 + x,
    r"$\frac{1}{2}x^{2} + \sqrt{q} \cdot \sqrt[3]{8} + \sin\left(\pi\theta\right)$": x**2 / 2 + 61,
    r"\sum_{i=1}^{2} (v_{i+1} - v_i^2)^2 + \prod_{i=1}^3 v_i + e^{-x}": 0.0625 + 12 + math.exp(-x),
    r"\min_{x} f(x) = \log_{10}(q) + \left| y \right|": math.log10(q) + 3.25,
    r"∑ᵢ vᵢ² + \sum_i i v_i + Σ v + Σ_{i=1}^{2} i": 22.25 + 17.5 + 7.5 + 3,
    # The messages propose these.
    "min(q, 1500) + min(q, 1.500) + min(q, 1, 500)": 902.5,
    "=(-x)^2 + -(x^2) + (x^y)^2 + x^(y^2)": x ** (2 * y) + x ** (y**2),
    "=arctan2(1, x)": math.atan2(1, x),
    "np.sqrt(v(3)) + sum(v(i + 1) for i in range(3)) + v(end-1 + 1)": 13.5,
    "(y = x) + e^(2)x": math.e**2 * x,
}


@pytest.mark.parametrize("text", READ)
def test_it_is_read_as_meant(text):
    assert value_of(text) == pytest.approx(READ[text], rel=1e-12)


ASKED = {
    "min(q, 1,500)": "1500 if the comma marks thousands, or 1.500 if it is a decimal comma, or 1, 500",
    "min(q,1,500)": "the comma in 1,500",
    "max(0, x - 2,5)": "the comma in 2,5",
    "max(x,0,05)": "the comma in 0,05",
    "=1,500*x": "1500 if the comma marks thousands",
    "1,000,000 x": "write 1000000 if",
    "=EXP(0,5*x)": "write 0.5",
    "=MAX(0;x,5)": "both ; and a comma",
    "=MAX(0;1.500)": "write 1500 if it does, or else 1,500",
    "=MAX(x,w,1,3)": "'w' is not a variable",
    "3 x 10^2": "* for times",
    "5x2": "x^2 for a power",
    "sinx": "as in sin(x)",
    "=-x^2": "(-x)^2 for the spreadsheet's meaning, or -(x^2)",
    "=EXP(-(x-1)^2)": "(-(x-1))^2",
    "=x^y^2": "(a^b)^c or a^(b^c)",
    "2^3^2": "(a^b)^c or a^(b^c)",
    "x.^-y.^2": "(a^b)^c or a^(b^c)",
    "=ATAN2(x,1)": "arctan2(b, a)",
    "=log(x)": "log10",
    "=1<x<3": "AND(",
    "int(y)": "trunc",
    "x(1)": "give x a count",
    "x(2)": "write x*(2)",
    "w(1)": "with a count",
    "sum(v(x))": "known beforehand",
    "v[0] + v[1]": "add 1 to every index",
    "v[-1]": "is v[3] here",
    "np.sin(v[1])": "write v(2) for Python's v[1]",
    "sum(v[1:3])": "from 0 or from 1",
    "np.sin(x)^2": "write ** for a power",
    "np.max(v, 0)": "as an option",
    "x % 2": "remainder",
    "max([x y])": "commas",
    "√2x": "sqrt(2)",
    "sin x/2": "sin(x)",
    "sin⁻¹(θ)": "asin",
    "e^-2x": "exponent",
    "xy + 1": "x y with spaces",
    "sinc(x)": "write out its formula",
    r"\sum_{i=1}^{3} v_i + i": "in brackets",
    "y = (x-3)^2 + 1": "remove it from the variables",
    "x^2 = f": "name first",
    "max (x - 1)^2": "write maximise",
    "min x^2 subject to x >= 1": "under Constraints",
}


@pytest.mark.parametrize("text", ASKED)
def test_a_doubt_is_named(text):
    with pytest.raises(FormulaError, match=re.escape(ASKED[text])):
        task(text)


@pytest.mark.parametrize(
    ("heading", "name", "maximises"),
    [
        ("y =", "y", False),
        ("f(x) =", "f", False),
        ("minimise", "Objective", False),
        ("Maximize: total profit =", "total profit", True),
        ("max E(x, y) :=", "E", True),
        ("cost = lambda x:", "cost", False),
        ("def cost(x): return", "cost", False),
    ],
)
def test_an_objective_may_have_a_goal_and_a_name(heading, name, maximises):
    named = task(f"{heading} (x-3)**2 + 1", variables=VARIABLES[:1])
    assert (named.goals[0].name, named.maximises) == (name, maximises)
    assert named.evaluate(np.array([[5.0]])).objectives[0] == 5


def test_a_goal_that_contradicts_the_text_is_refused():
    with pytest.raises(InputError, match="goal: is minimise, but the objective says maximise"):
        task("maximise x", goal="minimise")


def test_pasted_constraints_may_use_the_objectives_name():
    constraints = ["s.t. f ≤ 4,", "c2: x > 3 || y > 0", "=AND(x>=1;y<=-3,5)", "||v|| <= 4;"]
    violations = task("f = 2x", constraints=constraints).problem.compiled.violations(POINT[0])
    assert violations == pytest.approx([1, 0.5, 0.25, 22.25**0.5 - 4])


FORMAT_1 = {
    "min(q, 1,500)": 1,
    "=MAX(0;x-2,5)": 5,
    "=-x^2": -(x**2),
    "=x^y^2 + x²³": x ** (y**2) + x**8,
    "=ATAN2(x,1) + log(x)": math.atan2(x, 1) + math.log(x),
    "y = (x-3)^2 + 1": 0,
    "e = x": 0,
    "x(2) + sum(v(2)) + e^2x": 20 + math.e**2 * x,
    "NOT(x > 1) + 5": 0,
    "max (x - 1)^2 + pi()": 2.25 + math.pi,
    "sum(||v||)": 7.5,
}


@pytest.mark.parametrize("text", FORMAT_1)
def test_a_formula_of_format_1_keeps_its_meaning(text):
    problem = {"kind": "formula", "objective": [text], "variables": VARIABLES}
    upgrade_formulas(problem)
    assert value_of(problem["objective"]) == pytest.approx(FORMAT_1[text])


def test_a_session_of_format_1_is_respelled_only_where_it_has_to_be(tmp_path):
    def change(raw, arrays):
        for edit in raw["runs"][0]["edits"]:
            if edit["recipe"]["problem"]["constraints"]:
                edit["recipe"]["problem"]["objective"] = ["=-r^2 + h(2)"]

    path = tmp_path / "old.gadesk"
    path.write_bytes((FOLDER / "1" / "formula.gadesk").read_bytes())
    rewrite(path, change)
    old = open_session(path).entries[0].run.edits[0].recipe.task
    assert old.evaluate(np.array([[3.0, 10]])).objectives[0] == 11
    assert old.problem.constraints == build_problem("formula").constraints


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\[ \min_{x,y} \; f(x, y) = x^2 + y \]", 3),
        (r"\( f(x) = 2x \)", 5),
        ("```python\nx**2\n```", 6.25),
        ("`torch.abs(y)`", 3.25),
        ("nthroot(-8, 3) + nthroot(q, 2)", 28),
    ],
)
def test_a_formula_may_come_with_what_stood_around_it(text, expected):
    assert value_of(text) == pytest.approx(expected)
