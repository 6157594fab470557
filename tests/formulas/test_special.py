"""The error and gamma functions, loops over what is picked, and text that only looks like something else."""

import math
from itertools import combinations

import numpy as np
import pytest
from scipy import optimize, special

import gadesk
from gadesk.core.errors import InputError
from gadesk.encodings.tree import nodes
from gadesk.engine.resolve import resolve
from gadesk.formulas.terms import apply
from gadesk.readers.table_reading import read_table
from gadesk.workbench.pasted_variables import pasted_variables


def value_at(formula, x, **settings):
    problem = {"kind": "formula", "objective": formula, "variables": [{"name": "x", "low": -20, "high": 20}]}
    task = resolve({"problem": problem | settings}).task
    return task.evaluate(np.array([[float(x)]])).objectives.item()


@pytest.mark.parametrize(
    ("code", "reference", "low", "high"),
    [
        (nodes.ERF, special.erf, -7, 7),
        (nodes.ERFC, special.erfc, -7, 20),
        (nodes.GAMMA, special.gamma, -30, 170),
        (nodes.LOG_GAMMA, special.gammaln, 2.5, 1000),
        (nodes.DIGAMMA, special.digamma, -5, 50),
        (nodes.LOG1P, np.log1p, -1, 5),
        (nodes.EXPM1, np.expm1, -50, 50),
    ],
)
def test_they_agree_with_scipy(code, reference, low, high):
    values = [1e-20, 0.5, *np.random.default_rng(1).uniform(low, high, 300).tolist()]
    assert [apply(code, each) for each in values] == pytest.approx(reference(values), rel=1e-11, abs=0)


def test_their_names_and_edges():
    assert value_at("factorial(x)", 10) == 3628800
    assert value_at("np.log1p(x) + math.expm1(x)", 1e-20) == pytest.approx(2e-20, abs=0)
    assert value_at("normcdf(x, 1, 2)", 3) == pytest.approx(special.ndtr(1))
    assert value_at("gamma (x + 1)", 3, definitions="gamma = 1.5") == 6
    assert value_at("erf(x)", 3, definitions="erf(a) = 2 a") == 6
    assert (apply(nodes.ERF, -math.inf), apply(nodes.ERFC, math.inf)) == (-1, 0)
    undefined = [(nodes.GAMMA, 0.0), (nodes.GAMMA, -2.0), (nodes.LOG1P, -1.0), (nodes.LOG_GAMMA, -1.0)]
    undefined += [(code, math.nan) for code in range(nodes.LOG1P, nodes.DIGAMMA + 1)]
    assert all(math.isnan(apply(*each)) for each in undefined)


def fit(model, x, y):
    problem = {"kind": "curve_fit", "model": model, "table": {"x": x, "y": y}}
    return gadesk.run({"problem": problem, "seed": 1})


@pytest.mark.parametrize(
    ("model", "curve", "truth"),
    [
        ("y = a erfc((x - m) / s)", lambda x, a, m, s: a * special.erfc((x - m) / s), (40, 9, 3)),
        (
            "y = x^(k - 1) exp(-x / s) / (s^k gamma(k))",
            lambda x, k, s: x ** (k - 1) * np.exp(-x / s) / (s**k * special.gamma(k)),
            (3.3, 2),
        ),
        ("y = a + gamma (x - 3)^2", lambda x, a, gamma: a + gamma * (x - 3) ** 2, (1, 2)),
    ],
)
def test_fits_agree_with_scipy(model, curve, truth):
    x = np.linspace(0.5, 20, 40)
    y = curve(x, *truth) * np.random.default_rng(1).normal(1, 0.02, len(x))
    values, covariance = optimize.curve_fit(curve, x, y, truth)
    details = fit(model, x, y).details
    assert list(details["parameters"].values()) == pytest.approx(values, rel=1e-4)
    assert list(details["standard_errors"].values()) == pytest.approx(np.diag(covariance) ** 0.5, rel=1e-3)


@pytest.mark.parametrize("model", ["y = a + gamma(x - 3)^2", "y = gamma x + gamma(a)"])
def test_a_gamma_that_may_be_a_parameter_is_refused(model):
    with pytest.raises(InputError, match="tgamma"):
        fit(model, [1, 2, 3, 4], [2, 3, 5, 9])


@pytest.mark.parametrize("goal", [min, max])
@pytest.mark.parametrize("fold", [np.min, np.max, np.mean, np.prod])
def test_any_loop_goes_through_what_is_picked(fold, goal):
    costs = np.random.default_rng(2).integers(-9, 20, (5, 5))
    problem = {
        "kind": "formula",
        "objective": f"{goal.__name__}imise sum({fold.__name__}(c[i, j] for j in open) for i in 1..5)",
        "variables": [{"name": "open", "type": "pick", "count": 5, "choose": 2}],
        "definitions": f"c = {costs.tolist()}",
    }
    best = goal(fold(costs[:, pair], axis=1).sum() for pair in combinations(range(5), 2))
    assert gadesk.run({"problem": problem, "seed": 1}).best == pytest.approx(best)


@pytest.mark.parametrize("rule", ["not 'A: soft' = grade", "grade = 'No #2'", "grade = “No #2”"])
def test_a_word_in_quotes_holds_no_label_or_comment(rule):
    variables = [{"name": "grade", "type": "choice", "choices": ["A: soft", "No #2"]}]
    problem = {"kind": "formula", "objective": '(grade = "No #2")', "variables": variables}
    result = gadesk.run({"problem": problem | {"constraints": [rule]}})
    assert (result.solution, result.details["constraints"][0]["name"]) == (["No #2"], rule)


def test_spaces_around_quoted_cells_are_dropped(tmp_path):
    (tmp_path / "t.csv").write_text('"n", "a, b" , "say ""x"", ""y"""\n1, "2", oak\n3, 4, elm\n')
    columns = read_table(tmp_path / "t.csv").columns
    assert [each.name for each in columns] == ["n", "a, b", 'say "x", "y"']
    assert columns[1].numbers().tolist() == [2, 4]
    assert pasted_variables('"name", "low", "high"\n"a", 0, 1', ["name"])[0]["high"] == "1"


def test_a_list_of_rows_may_begin_with_the_names():
    problem = {
        "kind": "formula",
        "objective": "sum(cost x)",
        "variables": [{"name": "x", "count": "food", "low": 1, "high": 2}],
        "tables": {"food": [["Food", "Cost ($)"], ["Rice", 3], ["Egg", 4]]},
    }
    assert gadesk.run({"problem": problem}).best == 7
