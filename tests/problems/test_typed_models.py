"""Whole typed models, against answers that were found in another way."""

from itertools import combinations, permutations

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

import gadesk
from gadesk.core.errors import InputError
from gadesk.pictures.colours import Colour
from gadesk.pictures.scene import Scene
from gadesk.problems.formula import Formula
from gadesk.problems.parts.variables import Layout, Variable
from gadesk.storage.examples import example_models
from tests.problems.portfolios import FORMS, least_variance, market, typed


def solved(problem, **more):
    return gadesk.run({"problem": {"kind": "formula", **problem}, "seed": 1, **more})


def method_of(result):
    return result.recipe["algorithm"]["method"]["kind"]


def cells(problem, name):
    return [line.split(",") for line in problem["tables"][name].splitlines()[1:]]


def test_the_welded_beam_has_its_published_cost():
    result = solved(example_models()["Welded beam"], stop={"evaluations": 5000})
    assert result.feasible and result.best == pytest.approx(1.724852, abs=1e-6)
    assert result.details["quantities"]["tau"] == pytest.approx(13600)
    binding = {each["name"] for each in result.details["constraints"] if each["binding"]}
    assert binding == {"Shear stress", "Bending stress", "Buckling", "Weld fits the bar"}


def test_the_example_portfolio_matches_brute_force():
    problem = example_models()["Portfolio"]
    gains = np.array([float(row[1]) for row in cells(problem, "assets")])
    covariance = np.array([row[1:] for row in cells(problem, "cov")], float)
    raw = np.isin(np.arange(12), (1, 5)).astype(float)
    rows, limits, best = np.array([np.ones(12), gains, raw]), np.array([1, 0.09, 0.25]), np.inf
    # The cap of 0.4 is left out here, and shown below not to bind.
    for held in (list(each) for size in range(1, 6) for each in combinations(range(12), size)):
        for binding in ([0], [0, 1], [0, 2], [0, 1, 2]):
            own = rows[binding][:, held]
            directions = np.linalg.solve(covariance[np.ix_(held, held)], own.T)
            weights = np.zeros(12)
            weights[held] = directions @ np.linalg.lstsq(own @ directions, limits[binding])[0]
            total, gain, materials = rows @ weights - limits
            if weights.min() >= 0 and abs(total) < 1e-12 and gain > -1e-12 and materials < 1e-12:
                best = min(best, weights @ covariance @ weights)
    result = solved(problem)
    assert result.best == pytest.approx(best**0.5, rel=1e-7) and max(result.solution) < 0.4


def test_the_roster_is_solved_exactly():
    problem = example_models()["Staff roster"]
    staff, days = cells(problem, "staff"), cells(problem, "days")
    wage, least, most = np.array([row[2:5] for row in staff], float).T
    senior = np.array([row[1] == "senior" for row in staff], float)
    rules = [
        LinearConstraint(np.kron(np.ones(8), np.eye(7)), [float(row[1]) for row in days]),
        LinearConstraint(np.kron(senior, np.eye(7)), 1),
        LinearConstraint(np.kron(np.eye(8), np.ones(7)), least, most),
        LinearConstraint(np.kron(np.eye(8), sum(np.eye(4, 7, shift) for shift in range(4))), ub=3),
    ]
    free = [day[0] != row[5] for row in staff for day in days]
    best = milp(np.repeat(wage, 7), constraints=rules, integrality=np.ones(56), bounds=Bounds(0, free))
    result = solved(problem)
    assert method_of(result) == "linear_programming" and result.best == pytest.approx(best.fun)
    assert result.details["variables"]["works[Amara, Sat]"] == 0


@pytest.mark.parametrize("instance", [1, 2])
def test_five_assets_of_twenty_match_brute_force(instance):
    optimum = least_variance(*market(instance))
    for form in FORMS:
        result = solved(typed(*market(instance), form))
        assert method_of(result) == "quadratic_programming"
        assert result.feasible and result.best == pytest.approx(optimum, rel=1e-9)


def test_a_search_finds_the_assets_where_the_objective_is_no_quadratic():
    figures = market(3, 10)
    optimum = np.log(least_variance(*figures))
    problem = typed(*figures) | {"objective": "ln(w' cov w)"}
    result = solved(problem, stop={"target": optimum + 1e-7, "evaluations": 10**5})
    assert method_of(result) == "portfolio" and result.best == pytest.approx(optimum, abs=1e-6)


@pytest.mark.parametrize(
    ("variable", "best"),
    [
        ({"type": "pick", "choose": 2}, 9 + 7),
        ({"type": "shares", "total": 10, "high": [np.inf, 1, 9, 2]}, 9 * 1 + 7 * 2 + 4 * 7),
        ({"type": "shares", "total": 10, "low": 3, "high": 6, "choose": 3}, 9 * 6 + 7 * 4),
        ({"type": "shares", "total": 3, "step": 0.5, "high": 1.2}, 9 + 7 + 4),
        ({"type": "integer", "low": "[1, 0, 0, -2]", "high": "c / 2"}, 4 * 2 + 9 * 4 + 7 * 3),
    ],
)
def test_linear_models_go_to_the_exact_method(variable, best):
    problem = {
        "objective": "maximise total",
        "definitions": "total = sum(c x)",
        "constants": {"c": [4, 9, 1, 7]},
    }
    result = solved(problem | {"variables": [{"name": "x", "count": 4, **variable}]})
    assert method_of(result) == "linear_programming" and result.best == pytest.approx(best)
    assert result.recipe["problem"]["definitions"][1] == "c = [4, 9, 1, 7]"


def test_an_order_indexes_a_table_beside_other_variables():
    distances = np.random.default_rng(0).integers(1, 50, (6, 6))
    shortest = min(distances[tour, np.roll(tour, -1)].sum() for tour in map(list, permutations(range(6))))
    problem = {
        "objective": "sum(d[p[i], p[i mod 6 + 1]] for i in 1..6) / speed + speed",
        "variables": [{"name": "p", "type": "order", "count": "d"}, {"name": "speed", "low": 1}],
        "tables": {"d": distances},
    }
    assert solved(problem, stop={"evaluations": 20_000}).best == pytest.approx(2 * shortest**0.5)


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"low": -0.2, "high": 0.3},
        {"choose": 4, "low": 0.15, "high": 0.4},
        {"total": 9, "step": 1, "high": 2},
    ],
)
def test_any_genes_give_legal_shares(more):
    variable = Variable.of({"name": "w", "type": "shares", "count": 7, **more}, "")
    layout = Layout([variable])
    genomes = np.vstack([layout.encoding().random(500, 0), *layout.encoding().bounds[:2]])
    values = layout.inputs(genomes).T
    assert values.sum(axis=1) == pytest.approx(more.get("total", 1), abs=1e-12)
    assert values.max() <= more.get("high", 1) and values[values != 0].min() >= more.get("low", 0)
    assert np.count_nonzero(values, axis=1).max() <= more.get("choose", 7)
    assert (values[3] == layout.inputs(genomes[3:4]).T).all()
    assert pytest.approx(values) == layout.inputs(values).T


def test_a_python_fitness_shares_the_declaration():
    def fitness(v):
        assert v["k"].sum() == 2 and v["w"].sum() == pytest.approx(10) and v["m"].shape == (2, 3)
        return float(v["k"] @ [5, 1, 4, 2] + (v["w"][0] - 7) ** 2 + v["x"].sum() + v["m"].sum())

    variables = [
        {"name": "k", "type": "pick", "count": 4, "choose": 2},
        {"name": "w", "type": "shares", "count": 2, "total": 10},
        {"name": "x", "low": [1, 2], "high": [3, 4]},
        {"name": "m", "type": "yes_no", "count": [2, 3]},
    ]
    result = gadesk.run({"problem": {"variables": variables}, "stop": {"calls": 3000}, "seed": 1}, fitness)
    assert result.best == pytest.approx(6, abs=1e-3)
    assert result.solution["k"] == [0, 1, 0, 1] and result.solution["m"] == [[0, 0, 0]] * 2
    again = {"problem": {"variables": variables, "start": result.solution}, "stop": {"generations": 1}}
    assert gadesk.run(again, fitness).best <= result.best + 1e-12


def test_a_session_keeps_a_table_whose_file_is_gone(tmp_path):
    table = tmp_path / "items.csv"
    table.write_text("Item;Price;Stock\nA;1,5;4\nB;2,25;2\nTotal;3,75;6\n", encoding="utf-8-sig")
    recipe = tmp_path / "model.toml"
    recipe.write_text(
        '[problem]\nkind = "formula"\nobjective = "maximise sum(price x)"\ntables = ["items.csv"]\n'
        'variables = [{ name = "x", count = "items", low = 0, high = "stock" }]\n'
    )
    gadesk.run(recipe).save(tmp_path / "kept.gadesk")
    table.unlink()
    assert gadesk.run(tmp_path / "kept.gadesk").details["variables"] == {"x[A]": 4, "x[B]": 2}


@pytest.mark.parametrize("coding", ["binary", "gray"])
def test_a_model_may_be_written_in_bits(coding):
    variables = [
        {"name": "x", "low": -1, "high": 2, "present": 0.5},
        {"name": "n", "type": "int", "present": 7},
    ]
    problem = {
        "objective": "maximise x sin(10 pi x) + 1 - |n - 3|",
        "encoding": coding,
        "variables": variables,
    }
    with pytest.raises(InputError, match="both bounds of n"):
        Formula.build(problem)
    variables[1] |= {"low": 0, "high": 9}
    task = Formula.build(problem).load()
    assert task.encoding.length == 40
    assert task.solution(task.starting_genomes()[0]) == pytest.approx([0.5, 7], abs=1e-5)
    assert solved(problem).best == pytest.approx(2.850274, abs=1e-4)


def picture_of(objective, variables, constraints=()):
    task = Formula.build({"objective": objective, "variables": variables, "constraints": constraints}).load()
    genomes = task.encoding.random(5, 0)
    return task, task.picture(Scene(genomes[0], genomes, np.zeros((5, 3)), Colour.BEST)).panels[0]


def test_a_landscape_has_the_variables_names_and_the_boundary():
    variables = [{"name": "a", "label": "Width", "low": 0, "high": 1}, {"name": "b", "low": 0, "high": 1}]
    task, panel = picture_of("a + b", variables, ["a^2 + b^2 >= 0.25"])
    assert (panel.x.name, panel.y.name) == ("Width (a)", "b")
    colours = panel.marks[0].colours
    radii = np.hypot(*((np.argwhere(colours == Colour.FAULT).T + 0.5) / len(colours)))
    assert len(radii) > 100 and radii == pytest.approx(0.5, abs=0.01)
    assert colours[0, 0] == Colour.PAPER != colours[-1, -1]
    assert task.gene_axis(0) == ("Width (a)", [(0, "0"), (0.5, "0.5"), (1, "1")])


@pytest.mark.parametrize(
    "variable",
    [{}, {"low": 1e-3, "high": 1e3, "scale": "log"}, {"choices": [1, 5, 9]}, {"type": "integer", "low": 0}],
)
def test_any_one_variable_has_a_curve(variable):
    _, panel = picture_of("cost = 1 / x + sqrt(x)", [{"name": "x", **variable}], ["x >= 0.5"])
    assert (panel.x.name, panel.y.name) == ("x", "cost") and np.isfinite(panel.marks[0].y).any()
    assert "cost is" in panel.read(1, 0).text
