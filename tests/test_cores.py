"""A run is the same on any number of cores. ALL_OPERATORS=1 tries each problem with each operator."""

import os

import pytest

from gadesk.core import cores
from gadesk.testing import assert_same_run, recipes_for, run_to, small_recipe
from tests.splitting import forced_threads
from tests.variety import CASES, NAMES


def assert_same_on_any_cores(recipe, counts=(2, 3, 7)):
    with cores.limited(1):
        alone = run_to(2, recipe)
    for count in counts:
        with forced_threads(count):
            assert_same_run(run_to(2, recipe), alone)


@pytest.mark.parametrize("case", CASES, ids=NAMES)
def test_a_run_is_the_same_on_any_number_of_cores(case):
    problem = {"kind": case[0], **case[1]}
    if os.environ.get("ALL_OPERATORS"):
        recipes = recipes_for(problem).values()
    else:
        recipes = [small_recipe(problem, "recommended")]
    for recipe in recipes:
        assert_same_on_any_cores(recipe)


@pytest.mark.parametrize(
    "problem",
    [
        {"kind": "knapsack", "items": 21},
        {"kind": "function", "name": "quartic", "dimensions": 5},
        {"kind": "queens"},
        {"kind": "parity"},
    ],
    ids=lambda problem: problem["kind"],
)
def test_so_it_is_with_every_operator(problem):
    for recipe in recipes_for(problem).values():
        assert_same_on_any_cores(recipe, [3])
