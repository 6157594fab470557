"""Fitted constants, tidied formulas, and the front of accuracy against size."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadesk
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.evaluation import fit, predict
from gadesk.encodings.tree.nodes import CODE_BITS, CONSTANT, FIRST_VARIABLE, FUNCTIONS, constant_values
from gadesk.encodings.tree.notation import ordinary
from gadesk.engine.resolve import load_task
from gadesk.problems.regression.algebra import simplified
from gadesk.problems.regression.constants import FitConstants
from gadesk.problems.regression.fitting import Bench, descend
from tests.support import settings

POINTS = np.random.default_rng(1).uniform(0.5, 2, (2, 300))
FRIEDMAN = {"example": "friedman"}


def postfix(text, length=0):
    def node(word):
        if word in FUNCTIONS or word in "xy":
            return FUNCTIONS.get(word) or FIRST_VARIABLE + "xy".index(word)
        return int(np.float64(word).view(np.int64)) & ~CODE_BITS | CONSTANT

    nodes = list(map(node, text.split()))
    return np.array(nodes + [0] * (length - len(nodes)))


@pytest.mark.parametrize(
    ("text", "tidy"),
    [
        ("x x subtract y add", "y"),
        ("x y multiply y x multiply add", "2 * x * y"),
        ("2 3 add x multiply x x divide subtract", "5 * x - 1"),
        ("x x multiply 0 sin add", "x^2"),
        ("x 0 divide y add", "y + 1"),
        ("x y multiply y divide", "x * y / y"),  # Not x: where y is 0, it is 1.
    ],
)
def test_formulas_are_tidied(text, tidy):
    assert ordinary(simplified(postfix(text)), "xy") == tidy


@given(st.integers(0, 10**6))
def test_tidying_keeps_the_value_and_never_lengthens(seed):
    points = np.hstack([POINTS[:, :20], [[0, 0, 1, -1], [0, 1, 0, -1]]])
    for tree in Tree(25, tuple(FUNCTIONS.keys() - {"exp"}), ("x", "y"), 3, 4, 17).random(10, seed):
        tidy, expected = simplified(tree, 2.5, -1), 2.5 * predict(tree, points) - 1
        assert len(tidy) <= np.count_nonzero(tree) + 4
        assert np.isclose(predict(tidy, points), expected, 1e-5, 1e-6).mean() > 0.9  # Poles magnify rounding.


@pytest.mark.parametrize(
    "text",
    [
        "x {} multiply sin",
        "x {} multiply cos",
        "x {} multiply exp",
        "x {} add log",
        "x {} add sqrt",
        "{} x subtract square",
        "y x {} add divide",
        "x {} subtract y divide",
        "x {} add y multiply",
    ],
)
def test_each_function_passes_the_slope_on(text):
    targets, tree = 3 * predict(postfix(text.format(1.3)), POINTS) + 7, postfix(text.format(1.0))
    descend(tree, len(tree), Bench.of(POINTS, targets, len(tree)), 6, np.empty((3, 50), np.int64))
    assert constant_values(tree)[tree & CODE_BITS == CONSTANT] == pytest.approx([1.3], abs=1e-5)


def test_terms_get_the_weights_of_least_squares_and_useless_ones_go():
    task = load_task({"kind": "symbolic_regression", **FRIEDMAN})
    (x, y, *_), targets = task.parts[0]
    trees = postfix("x x multiply x add x 2 multiply subtract y sin add 4 add", 50)[None]
    FitConstants().improve(trees, task, 0)
    squares = np.linalg.lstsq(np.stack([x * x, x, np.sin(y), 0 * x + 1], axis=1), targets)[1][0]
    assert fit(trees, *task.parts[0], scaled=True).mean_squared_error[0] == pytest.approx(squares / len(x))
    assert np.count_nonzero(trees) == 12


def test_friedmans_function_is_found_and_the_front_offers_simpler_formulas():
    result = gadesk.run(
        settings(
            "symbolic_regression",
            preset="recommended",
            problem=FRIEDMAN,
            stop={"generations": 150, "target": 1e-3},
        )
    )
    assert result.details["train_r2"] > 0.99993 and result.details["train_rmse"] == pytest.approx(
        result.best, abs=1e-7
    )
    sizes, errors = np.array([[each["size"], each["train_rmse"]] for each in result.details["front"]]).T
    assert len(sizes) > 5 and (np.diff(sizes) > 0).all() and (np.diff(errors) < 1e-9).all()
    assert errors[-1] == pytest.approx(result.best, abs=1e-7)


@pytest.mark.parametrize(("start", "step"), [(1_700_000_000, 60), (1990, 1)])
def test_a_straight_line_stays_one_whatever_the_offset(start, step, tmp_path):
    (path := tmp_path / "t.csv").write_text(
        "t,d\n" + "".join(f"{start + step * i},{2 * i + 1}\n" for i in range(40))
    )
    result = gadesk.run({"seed": 1, "problem": {"kind": "symbolic_regression", "file": path}})
    assert result.details["size"] == 5 and result.details["test_rmse"] < 1e-2
