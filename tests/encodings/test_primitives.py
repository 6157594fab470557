"""Trees over primitives that gadesk knows nothing about."""

from types import SimpleNamespace

import numpy as np
import pytest

from gadesk.core.errors import InputError
from gadesk.encodings.tree.encoding import Primitive, Tree
from gadesk.operators.crossover.subtree import Subtree
from gadesk.operators.mutation.trees import MixedMutation, NodeMutation, SubtreeMutation
from tests.problems.programs import genome_of, nested

FUNCTIONS = (Primitive("minus", 2), Primitive("twice", 1), Primitive("sum", 5), Primitive("pick", 3))


def depth(program):
    return 0 if isinstance(program, str) else 1 + max(map(depth, program[1:]))


@pytest.mark.parametrize("length", [4, 9, 60])
def test_every_operator_keeps_trees_whole_and_within_their_limits(length):
    encoding = Tree(length, FUNCTIONS, ("x", "y"), 2, 4, 5)
    task, trees = SimpleNamespace(encoding=encoding), encoding.random(100, 1)
    for key in range(0, 800, 80):
        Subtree(rate=1).cross(trees, task, key)
        for stage, mutation in enumerate((NodeMutation, SubtreeMutation, MixedMutation), 1):
            mutation(rate=1).mutate(trees, task, key + 8 * stage)
            encoding.check(trees)
    texts = [encoding.text(tree) for tree in trees]
    assert max(depth(nested(text)) for text in texts) <= 5
    assert encoding.sizes(trees).tolist() == [len(text.split()) for text in texts]
    assert [nested(encoding.listing(tree)) for tree in trees] == [nested(text) for text in texts]


def test_a_tree_is_interpreted_with_its_arguments_in_order():
    encoding = Tree(20, FUNCTIONS, ("x", "y"), 0, 4, 5)
    tree = genome_of("(minus (pick x y (twice y)) x)", encoding)
    meanings = [np.subtract, lambda a: 2 * a, None, np.where]
    values = encoding.interpret(tree, meanings, [np.array([0, 1]), np.array([10, 30])])
    assert values.tolist() == [20, 29]


def test_a_function_without_arguments_is_refused():
    with pytest.raises(InputError, match="now must take 1 to"):
        Tree(20, (Primitive("now", 0),), ("x",), 0, 4, 5)
