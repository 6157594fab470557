"""Fitting a typed model: its answers against NIST's and scipy's, and how its names are read."""

import csv
import json
import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import gadesk
from gadesk.cli import main
from gadesk.core.errors import InputError
from gadesk.problems.curve_fit.calculus import derivative
from gadesk.problems.curve_fit.equation import equation_of
from gadesk.problems.curve_fit.solving import solved_within
from tests.problems.fit_cases import CASES, generated, reference

X = np.linspace(1, 10, 30)
NOISE = np.random.default_rng(0).normal(0, 0.1, len(X))
DECAY = pd.DataFrame({"t": X, "y": 5 * np.exp(-0.4 * X) + 1 + NOISE, "s": 0.08 + X / 100})


def fitted(model, table=DECAY, generations=12, **settings):
    problem = {"kind": "curve_fit", "table": table, "model": model, **settings}
    return gadesk.run({"problem": problem, "seed": 1, "stop": {"generations": generations}})


def equation(model, *header, declared=()):
    return equation_of(model, ("weights", ""), header, declared, True)


def texts_of(result):
    return {text.title: text.content for text in result._task.texts(result._genome)}


def test_nists_fits_reach_their_certified_values(data):
    for row in csv.DictReader((data / "fits/certified.csv").read_text().splitlines()):
        result = fitted(row["model"], data / "fits" / row["file"], 15)
        assert result.best == pytest.approx(float(row["residual_sum_of_squares"]), rel=1e-5, abs=0)
        errors = sorted(map(float, row["standard_errors"].split()))
        assert sorted(result.details["standard_errors"].values()) == pytest.approx(errors, rel=0.01, abs=0)


@pytest.mark.parametrize("name", ["arrhenius", "hill", "weibull", "years", "daily", "ringing", "long_peak"])
def test_it_finds_what_scipy_finds_from_the_truth(name):
    table = generated(CASES[name], 0)
    least, errors = reference(CASES[name], table)
    result = fitted(CASES[name].model, table, 20)
    assert result.best == pytest.approx(least, rel=1e-5, abs=0)
    assert [result.details["standard_errors"][each] for each in CASES[name].truth] == pytest.approx(
        errors, rel=0.02, abs=0
    )


def test_a_wave_is_never_an_alias_that_fits_the_rounding_of_timestamps():
    problem = {"table": generated(CASES["daily"], 10), "model": CASES["daily"].model}
    assert gadesk.run({"problem": problem, "seed": 10}).solution["P"] == pytest.approx(86400, rel=0.01)


def test_it_stops_by_itself_and_says_how_sure_it_is():
    result = gadesk.run({"problem": {"kind": "curve_fit"}, "seed": 1})
    assert result.stopped_by == "settled" and "independent starts reached this answer" in result.certainty
    assert result.solution == pytest.approx({"a": 68, "b": 0.06, "c": 21}, rel=0.03)


def test_a_linear_model_is_proven_and_has_the_textbook_intervals():
    result, line = fitted("y = a + b t"), stats.linregress(X, DECAY["y"])
    margin = stats.t.ppf(0.975, len(X) - 2) * line.stderr
    assert result.stopped_by == "proven" and result.details["r2"] == pytest.approx(line.rvalue**2)
    assert result.details["intervals"]["b"] == pytest.approx([line.slope - margin, line.slope + margin])
    assert "follow a pattern along t" in result.details["warnings"][0]


@pytest.mark.parametrize(
    ("weighting", "scale", "is_absolute"),
    [({"weights": "1/s^2"}, 1, False), ({"deviations": "s"}, 1, True), ({"deviations": "s/9"}, 9, False)],
)
def test_weights_and_deviations_agree_with_scipy(weighting, scale, is_absolute):
    values, covariance = optimize.curve_fit(
        lambda t, a, b, c: a * np.exp(-b * t) + c, X, DECAY["y"], (5, 0.4, 1), DECAY["s"], is_absolute
    )
    details = fitted("y = a exp(-b t) + c", **weighting).details
    assert list(details["parameters"].values()) == pytest.approx(values, rel=1e-4)
    assert list(details["standard_errors"].values()) == pytest.approx(
        np.sqrt(covariance.diagonal()), rel=1e-3
    )
    assert any("widened" in each for each in details["warnings"]) == (scale > 1)


@pytest.mark.parametrize("bound", [{"name": "c", "low": 1.3}, {"name": "b", "high": 0.3}])
def test_bounds_agree_with_scipy(bound):
    low, high = (
        [bound.get(end, far) if name == bound["name"] else far for name in "abc"]
        for end, far in (("low", -np.inf), ("high", np.inf))
    )
    best = optimize.least_squares(
        lambda p: p[0] * np.exp(-p[1] * X) + p[2] - DECAY["y"], (5, 0.2, 2), bounds=(low, high), ftol=1e-14
    )
    result = fitted("y = a exp(-b t) + c", variables=[bound])
    assert result.best == pytest.approx(2 * best.cost, rel=1e-6)
    assert result.details["standard_errors"][bound["name"]] is None
    assert f"{bound['name']} is at its bound" in result.details["warnings"][0]


def test_bounded_least_squares_agrees_with_scipy():
    random = np.random.default_rng(1)
    columns = random.normal(size=(5, 60, 9))
    sums = solved_within(columns, np.full((60, 4), -0.1), np.full((60, 4), 0.3))[1]
    known = [
        optimize.lsq_linear(each[:-1].T, each[-1], (-0.1, 0.3), "bvls") for each in columns.swapaxes(0, 1)
    ]
    assert sums == pytest.approx([2 * each.cost for each in known])


def test_parameters_that_cannot_be_told_apart_get_no_errors():
    details = fitted("y = a exp(d - b t) + c").details
    plain = fitted("y = a exp(-b t) + c").details["standard_errors"]
    assert "cannot tell a and d apart" in details["warnings"][0]
    assert details["standard_errors"] == pytest.approx(
        {"a": None, "d": None, "b": plain["b"], "c": plain["c"]}
    )


def test_too_few_rows_are_named():
    details = fitted("y = a exp(-b t) + c", DECAY[::10]).details
    assert "too few rows" in details["warnings"][0] and set(details["standard_errors"].values()) == {None}
    with pytest.raises(InputError, match="2 rows cannot determine 3 parameters"):
        fitted("y = a exp(-b t) + c", DECAY[::15])


@pytest.mark.parametrize(
    "formula",
    [
        "sin(a x) + cos(a x) tan(a x) + exp(-a x) + sqrt(a x) + ln(a x) + log10(a + x) + log2(a x)",
        "asin(a x) + acos(a x / 2) + atan(a / x) + sinh(a x) cosh(a x) + tanh(a x) + atan2(a, x a^2)",
        "x^a + a^x + (a x)^a + abs(a - x) + min(a, x) + max(a^2, x) + mod(x, a) + if(x < 0.5, a^3, 1 / a)",
    ],
)
def test_derivatives_and_exports_agree_with_the_model(formula):
    own, x = equation(f"y = {formula}", "x", "y"), np.linspace(0.13, 0.93, 9)
    columns = np.array([x, x])
    above, below = (own.work_out(own.right, columns, np.array([0.4 + step])) for step in (1e-6, -1e-6))
    slopes = own.work_out(derivative(own.right, 0), columns, np.array([0.4]))
    assert slopes == pytest.approx((above - below) / 2e-6, rel=1e-6)

    table = pd.DataFrame({"x": x, "y": above})
    result = fitted(f"y = {formula}", table, 2, variables=[{"name": "a", "low": 0.4, "high": 0.4}])
    names = {}
    exec(texts_of(result)["Python"], names)
    assert [names["predict"]({"x": each}) for each in x.tolist()] == pytest.approx(above, rel=1e-4)


@pytest.mark.parametrize(
    ("model", "header", "columns", "parameters"),
    [
        ("temp = a exp(-b time)", ["Time (s)", "Temp [°C]"], ["Temp [°C]", "Time (s)"], "a b"),
        ("[Temp [°C]] = a Time (s) + b", ["Time (s)", "Temp [°C]"], ["Temp [°C]", "Time (s)"], "a b"),
        ('flow rate = k "Head loss"^n', ["Head loss", "Flow Rate"], ["Flow Rate", "Head loss"], "k n"),
        ("flow_rate = k[Head loss]", ["Head loss", "Flow rate"], ["Flow rate", "Head loss"], "k"),
        ("y = sum(a x^i, i, 1, 3)", ["x", "y"], ["x", "y"], "a"),
        ("y = a x + b", ["X", "Y"], ["X", "Y"], "a b"),
        ("y(t) = a e^(-t/T) + e", ["t", "y"], ["t", "y"], "a T e"),
        ("k = A exp(-E/T)", ["T / K", "k"], ["T / K", "k"], "A E"),
        ("rate = rate_max S/(Km + S)", ["S", "rate"], ["S", "rate"], "rate_max Km"),
        ("y = min + (max - min)/(1 + x/x0)", ["x", "y"], ["x", "y"], "min max x0"),
        ("value = a(1 - length^2)", ["length", "value"], ["length", "value"], "a"),
    ],
)
def test_columns_can_be_named_as_people_write_them(model, header, columns, parameters):
    own = equation(model, *header)
    assert sorted(own.columns) == sorted(columns) and list(own.parameters) == parameters.split()


@pytest.mark.parametrize(
    ("model", "header", "message"),
    [
        ("y = a x + b tmie", "x time y", "'tmie' is not a column; write time"),
        ("y = a x + b temp", "x Temperature y", "write Temperature"),
        ("y = a x1 + b x3", "x1 x2 y", "'x3' is not a column"),
        ("y = a x + bx^2", "x y", "write b x with a space"),
        ("y = a x + b z", "x Z y", "write Z if you mean"),
        ("y = a exp(-b u)", "x y", "no column on its right side"),
        ("yy = a x", "x y", "'yy' is not a column; the table has x and y"),
        ("y = a [no such] + x", "x y", "'no such' is not a column"),
        ("y = a epx(x)", "x y", "did you mean exp"),
        ("y = ae^(-b x)", "x y", "write a e with a space"),
        ("y = a x = 3", "x y", "only one equals sign"),
        ("a x + b", "x y", "an equals sign"),
        ("y = 2 x", "x y", "needs 1 to 60 parameters"),
    ],
)
def test_a_slip_never_becomes_a_parameter(model, header, message):
    with pytest.raises(InputError) as error:
        equation(model, *header.split())
    assert message in str(error.value)


def test_a_declared_name_is_a_parameter():
    assert equation("y = a x + bx", "x", "y", declared=["bx"]).parameters == ["a", "bx"]


def test_rows_that_cannot_count_are_named():
    table = DECAY.assign(y=DECAY["y"].where(X > 1, -1.0))
    with pytest.raises(InputError, match=r"row 2: the left side 'ln\(y\)' is undefined"):
        fitted("ln(y) = a + b t", table)
    assert (
        "Left out for a weight of 0: row 2."
        in fitted("ln(y) = a + b t", table, weights="y > 0").details["reading"]
    )


def test_a_row_where_the_model_is_never_defined_is_named():
    with pytest.raises(InputError, match="row 2: the model is undefined there"):
        fitted("y = a + b ln((t - 1) / c)")


def test_a_fit_that_floats_cannot_hold_is_not_called_proven():
    for model in ("y = a + b t + c t^2", "y = a exp(-b t) + c"):
        result = fitted(model, DECAY.assign(t=1.7e9 + 100 * X))
        assert any("Try subtracting 1700000100" in each for each in result.details["warnings"])
        assert not result.certainty.startswith("Proven")


def test_the_command_line_fits_predicts_and_exports(tmp_path, capsys):
    from ironcalc import create

    table = pd.DataFrame({"Rate": 3 * np.exp(-2 / X) * (X % 3 + 1), "Heat (K)": X, "load": X % 3 + 1})
    table.to_csv(tmp_path / "rates.csv", index=False)
    (tmp_path / "new.csv").write_text("load,Heat (K)\n2,4\n,5\n")
    model = "ln(rate) = a - E / heat + n ln(load)"
    paths = [str(tmp_path / name) for name in ("rates.csv", "new.csv", "out.csv")]
    assert main(["run", paths[0], "--set", f"problem.model={model}", "--predict", *paths[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["solution"] == pytest.approx(
        {"a": math.log(3), "E": 2, "n": 1}
    )
    predicted = pd.read_csv(paths[2])["predicted Rate"]
    assert predicted[0] == pytest.approx(6 * math.exp(-0.5)) and math.isnan(predicted[1])

    book = create("book", "en", "UTC")
    for column, cell in enumerate(["4", "2", texts_of(fitted(model, table))["Excel"]], 2):
        book.set_user_input(0, 2, column, cell)
    book.evaluate()
    assert float(book.get_formatted_cell_value(0, 2, 4)) == pytest.approx(predicted[0])
