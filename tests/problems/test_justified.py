"""The answer to a table: the formula that the data justify, as a person would write it."""

import math
import re

import numpy as np
import pytest

import gadesk
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.evaluation import predict
from gadesk.encodings.tree.nodes import FUNCTIONS
from gadesk.engine.resolve import load_task, resolve, revise
from gadesk.problems.regression.expressions import (
    linearised,
    size_of_sum,
    values_of,
    weights_of,
    with_weights,
)
from gadesk.problems.regression.least_squares import best_subsets, least_squares
from gadesk.problems.regression.rewriting import from_tree, shortest
from gadesk.problems.regression.writing import written
from tests.problems.test_fitting import POINTS, postfix

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def saved(tmp_path, **columns):
    rows = zip(*(np.asarray(each).tolist() for each in columns.values()), strict=True)
    path = tmp_path / "t.csv"
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [columns, *rows]))
    return {"kind": "symbolic_regression", "file": path}


def fitted(problem, generations=15, **algorithm):
    stop = {"generations": generations}
    return gadesk.run({"seed": 1, "problem": problem, "algorithm": algorithm, "stop": stop})


def worked_out(text, names, inputs):
    """By Python's own arithmetic, which refuses x / 0, log 0 and the root of a negative number."""
    code = compile(text.replace("^", "**"), "formula", "eval")
    rows = [dict(zip(names, row, strict=True)) for row in inputs.T.tolist()]
    return np.array([eval(code, vars(math).copy(), row) for row in rows], float)


def assert_error_is_as_stated(result, problem):
    task = load_task(problem)
    for (inputs, targets), name in zip(task.parts, ("train_rmse", "test_rmse"), strict=True):
        error = np.sqrt(np.mean((worked_out(result.solution, task.feature_names, inputs) - targets) ** 2))
        assert result.details[name] == pytest.approx(error, rel=1e-6, abs=1e-9)
    assert result.best == result.details["train_rmse"] == result.history["best_ever"][-1]


@pytest.mark.parametrize(
    ("tree", "text"),
    [
        ("x y multiply y divide", "x"),
        ("x 2 multiply y 4 multiply divide", "x / (2 * y)"),
        ("x x square multiply y sqrt square divide", "x^3 / y"),
        ("x y divide sqrt", "sqrt(x / y)"),
        ("x y x divide 1 add multiply", "x + y"),
        ("x y sin multiply x y multiply add", "x * (sin(y) + y)"),
        ("x exp y exp divide", "exp(x - y)"),
        ("x y subtract square sqrt", "abs(x - y)"),
        ("x log 0.75 multiply y log 1.125 multiply subtract exp", "x^0.75 / y^1.125"),
        ("x y subtract sqrt square square", "(x - y)^2"),
        ("x 3 subtract log", "log(3 - x)"),
        ("0 x x y subtract multiply subtract", "x * (y - x)"),
    ],
)
def test_formulas_are_written_plainly(tree, text):
    assert written(shortest(from_tree(postfix(tree), POINTS), POINTS), "xy") == text


@pytest.mark.parametrize("seed", range(3))
def test_the_printed_form_of_any_tree_has_its_values_and_derivatives(seed):
    points = POINTS[:, :12] - [[0], [1.2]]
    for tree in Tree(25, tuple(sorted(FUNCTIONS.keys() - {"exp"})), ("x", "y"), 3, 4, 17).random(80, seed):
        plain = from_tree(tree, points)
        terms = shortest(plain, points)
        assert size_of_sum(terms) <= size_of_sum(plain)
        printed = worked_out(written(terms, "xy"), "xy", points)
        assert printed == pytest.approx(predict(tree, points), rel=1e-6, abs=1e-8)
        if terms:
            weights = np.array(weights_of(terms))
            nudged = with_weights(terms, iter((weights * (1 + 1e-8)).tolist()))
            change = (values_of(nudged, points) - values_of(terms, points)) / 1e-8
            assert np.isclose(weights @ linearised(terms, points)[1], change, 1e-2, 1e-4).mean() > 0.7


def test_any_tree_can_be_polished_and_then_gives_its_stated_error(tmp_path):
    x, y = np.random.default_rng(2).integers(-3, 6, (2, 40))
    task = load_task(saved(tmp_path, x=x, y=y, z=x * y + np.sin(x)))
    inputs, targets = task.parts[0]
    defined = 0
    for tree in task.encoding.random(150, 3):
        error = task.chooser.polished(tree).error
        if np.isfinite(error):
            printed = worked_out(task.solution(tree), "xy", inputs)
            assert np.sqrt(np.mean((printed - targets) ** 2)) == pytest.approx(error, rel=1e-5)
            defined += 1
    assert 50 < defined < 150


def test_least_squares_agrees_with_lapack_and_selection_finds_the_columns():
    columns = np.random.default_rng(3).normal(size=(30, 50))
    weights, variances = least_squares(columns[:5], columns[5])
    assert weights == pytest.approx(np.linalg.lstsq(columns[:5].T, columns[5])[0])
    assert variances == pytest.approx(np.diag(np.linalg.inv(columns[:5] @ columns[:5].T)))
    with np.errstate(all="ignore"):
        subsets = best_subsets(columns, np.ones((1, 50)), 2 * columns[4] - columns[17] + 9, 2, 1)
    assert subsets == [(4,), (4, 17)]


@pytest.mark.parametrize("noise", [0, 0.01])
@pytest.mark.parametrize(
    "law", ["a / b", "a * b^2 / 2", "a * sqrt(b / c)", "a * c / (b + c)", "a * exp(-b / c)", "a * b + 3 * c"]
)
def test_a_law_comes_out_as_it_is_written(law, noise, tmp_path):
    random = np.random.default_rng(4)
    a, b, c = inputs = random.uniform(1, 5, (3, 300))
    y = worked_out(law, "abc", inputs)
    problem = saved(tmp_path, a=a, b=b, c=c, y=y + noise * y.std() * random.normal(size=300))
    result = fitted(problem)
    assert result.solution == law
    assert_error_is_as_stated(result, problem)


def test_noise_alone_gives_a_constant_and_the_most_accurate_formula_can_be_had(tmp_path):
    x, y = np.random.default_rng(5).normal(size=(2, 200))
    problem = saved(tmp_path, x=x, y=y + 7)
    justified = fitted(problem)
    accurate = fitted(problem | {"answer": "most_accurate"})
    assert float(justified.solution) == pytest.approx(7, abs=0.2)
    assert accurate.best == accurate.history["best"].min() < justified.best
    assert (accurate.history["mean"] == justified.history["mean"]).all()


def test_a_large_offset_gets_the_digits_that_it_needs(tmp_path):
    steps = np.arange(100)
    problem = saved(tmp_path, t=1_700_000_000 + 60 * steps, y=3 + steps / 10)
    result = fitted(problem, 2)
    assert re.fullmatch(r"t / 600 - 2833330\.33+", result.solution) and result.best < 1e-6
    assert_error_is_as_stated(result, problem)


@pytest.mark.parametrize("preset", ["recommended", "textbook"])
def test_the_answer_does_not_lean_on_division_by_zero(preset, tmp_path):
    x = np.arange(60) % 6
    problem = saved(tmp_path, x=x, y=np.where(x == 0, 1, 7 / np.maximum(x, 1)))
    assert_error_is_as_stated(fitted(problem, preset=preset), problem)


def test_the_held_out_rows_have_no_say(tmp_path):
    random = np.random.default_rng(6)
    x = random.uniform(1, 5, 80)
    y = np.log(x) + random.normal(0, 0.1, 80)
    problem = saved(tmp_path, x=x, y=y)
    before = fitted(problem)
    held_out = np.isin(x, load_task(problem).parts[1][0])
    after = fitted(saved(tmp_path, x=x + held_out, y=np.where(held_out, 100, y)))
    assert (after.solution, after.best) == (before.solution, before.best)


def test_first_guesses_keep_to_the_functions_and_can_be_switched_off(tmp_path):
    a, b, c = np.random.default_rng(7).uniform(1, 5, (3, 60))
    problem = saved(tmp_path, a=a, b=b, c=c, y=a**3 * c / (b + c) ** 2)
    assert fitted(problem, 1).history["best"][0] == 0
    assert fitted(problem, 1, improvement={"guesses": False}).history["best"][0] > 0.01
    task = load_task(problem | {"functions": "add multiply sin", "largest_size": 9, "largest_depth": 3})
    assert len(task.guesses) and task.encoding.holds(task.guesses)


def test_a_classifier_states_its_own_share_of_mistakes(tmp_path):
    x, y = np.random.default_rng(8).normal(size=(2, 120))
    result = fitted(saved(tmp_path, x=x, y=y, side=np.where(x + y > 0, "up", "down")), 5, population=300)
    assert result.best == pytest.approx(1 - result.details["train_accuracy"]) and result.details["size"] < 6


def test_a_network_has_a_neuron_for_each_class_unless_told_otherwise(tmp_path):
    rows = np.arange(70)
    table = saved(
        tmp_path, x=rows, seven=[f"k{row % 7}" for row in rows], two=[f"k{row % 2}" for row in rows]
    )
    problem = table | {"kind": "neural_network", "target": "seven", "inputs": ["x"]}
    recipe = resolve({"problem": problem})
    assert recipe.problem.hidden == (7,)
    assert revise(recipe, {"problem.target": "two"}).problem.hidden == (4,)
    assert revise(recipe, {"problem.hidden": [4]}).problem.hidden == (4,)
