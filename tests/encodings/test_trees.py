import math
import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadesk
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.evaluation import fit, predict
from gadesk.encodings.tree.nodes import ADD, CONSTANT, DIVIDE, FIRST_VARIABLE, FUNCTIONS, arities
from gadesk.encodings.tree.notation import lisp, ordinary
from gadesk.operators.crossover.subtree import Subtree
from gadesk.operators.mutation.trees import NodeMutation
from tests.support import recipe, run_to, settings

ALL = Tree(40, tuple(FUNCTIONS), ("x", "y"), 3, 4, 17)
X, Y = FIRST_VARIABLE, FIRST_VARIABLE + 1
LITERAL = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: left / right if right else 1.0,
    "log": lambda value: math.log(abs(value)) if value else 0.0,
    "sqrt": lambda value: math.sqrt(abs(value)),
    "square": lambda value: value * value,
    **{name: getattr(math, name) for name in ("sin", "cos", "exp")},
}


def parse(text):
    tokens = iter(text.replace("(", "( ").replace(")", " )").split())

    def read(token):
        return [read(each) for each in iter(tokens.__next__, ")")] if token == "(" else token

    return read(next(tokens))


def value_of(tree, point):
    if isinstance(tree, str):
        return point[tree] if tree in point else float(tree)
    arguments = [value_of(branch, point) for branch in tree[1:]]
    if tree[0] in ("sin", "cos") and abs(arguments[0]) > 1e4:
        raise ArithmeticError("the last digit of the argument would decide the result")
    return LITERAL[tree[0]](*arguments)


def leaf_depths(tree):
    return (
        [0] if isinstance(tree, str) else [1 + depth for branch in tree[1:] for depth in leaf_depths(branch)]
    )


def test_a_worked_example_of_a_tree():
    five = int(np.float64(5).view(np.int64)) | CONSTANT
    tree = np.array([X, five, Y, DIVIDE, ADD, 0])
    assert (lisp(tree, "xy"), ordinary(tree, "xy")) == ("(+ x (/ 5 y))", "x + 5 / y")
    assert predict(tree, np.array([[1.0, 1], [2, 0]])).tolist() == [3.5, 2]


def test_the_evaluator_and_both_notations_agree_with_a_literal_interpreter():
    inputs, trees, compared = np.random.default_rng(0).uniform(-2, 2, (2, 600)), ALL.random(300, 1), 0
    errors = fit(trees, inputs, inputs[0]).mean_squared_error
    for tree, error in zip(trees, errors, strict=True):
        outputs = predict(tree, inputs)
        with np.errstate(all="ignore"):
            np.testing.assert_allclose(error, np.mean((outputs - inputs[0]) ** 2), rtol=1e-9)
        for row in (0, 255, 256, 599):
            point = {"x": float(inputs[0, row]), "y": float(inputs[1, row])}
            try:
                expected = value_of(parse(lisp(tree, "xy")), point)
                written = eval(ordinary(tree, "xy").replace("^", "**"), vars(math).copy(), point)
            except (ArithmeticError, ValueError):
                continue  # Python has neither protection nor infinities.
            compared += 1
            assert [outputs[row], written] == pytest.approx([expected] * 2, 1e-5, 1e-7), lisp(tree, "xy")
    assert compared > 1000


def test_ramped_half_and_half():
    encoding = Tree(200, ("add", "sin"), ("x",), 0, 5, 17)
    depths = [leaf_depths(parse(encoding.text(tree))) for tree in encoding.random(400, 1)]
    assert [set(each) for each in depths[:8:2]] == [{2}, {3}, {4}, {5}]
    assert all(1 <= max(grown) <= full[0] for full, grown in zip(depths[::2], depths[1::2], strict=True))
    assert any(len(set(grown)) > 1 for grown in depths[1::2])


def test_crossover_exchanges_the_chosen_subtrees():
    task = recipe("symbolic_regression").task
    pair = np.zeros((2, 25), np.int64)
    pair[0, :5], pair[1, :3] = [X, X, X, DIVIDE, ADD], [X, FUNCTIONS["sin"], FUNCTIONS["exp"]]
    Subtree().apply(pair, np.array([0]), np.array([[[1, 4], [0, 2]]]), task)
    assert list(map(task.encoding.text, pair)) == ["(+ x (sin x))", "(exp (/ x x))"]


def test_node_mutation_keeps_the_shape():
    task = recipe("symbolic_regression", problem={"example": "friedman"}).task
    before = task.encoding.random(200, 1)
    NodeMutation(rate=1).mutate(after := before.copy(), task, 0)
    assert np.array_equal(arities(before), arities(after))
    assert (before != after).sum(axis=1).max() == 1 and (before != after).sum() > 100


@given(st.integers(3, 30), st.integers(1, 6), st.sets(st.sampled_from(sorted(FUNCTIONS)), min_size=1))
def test_limits_and_the_checklist_always_hold(size, depth, functions):
    task = {"largest_size": size, "largest_depth": depth, "functions": sorted(functions), "constants": 1}
    run = run_to(
        6,
        recipe("symbolic_regression", problem=task, population=30, mutation="subtree", mutation__rate=0.5),
    )
    encoding = run.recipe.task.encoding
    encoding.check(run.current.genomes)
    assert max(max(leaf_depths(parse(encoding.text(tree)))) for tree in run.current.genomes) <= depth


@pytest.mark.parametrize(
    "nodes", [[0, 0, 0], [X, X, 0], [X, ADD, 0], [X, 0, FUNCTIONS["sin"]], [X + 2, 0, 0], [X, 99, 0]]
)
def test_malformed_trees_never_reach_a_kernel(nodes):
    with pytest.raises(gadesk.InputError):
        ALL.check(np.pad([nodes], ((0, 0), (0, 37))))


def test_kozas_quartic_scores_20_hits_in_9_of_10_seeds():
    results = [gadesk.run(settings("symbolic_regression", seed, "recommended")) for seed in range(30)]

    def hits(result):
        tree = parse(result.details["lisp"])
        return sum(
            abs(value_of(tree, {"x": x}) - (x**4 + x**3 + x**2 + x)) < 0.01
            for x in np.linspace(-1, 1, 20).tolist()
        )

    assert sum(hits(result) == 20 == result.details["hits"] for result in results) >= 27
