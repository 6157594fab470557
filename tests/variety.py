"""Small recipes of every registered problem, for the tests that all problems must pass."""

from gadesk.engine.catalogue import problems
from tests.support import recipe

# Settings that give a problem another encoding, picture or path through the engine.
VARIANTS = {"knapsack": [{"items": 1}, {"items": 300}], "onemax": [{"length": 1}, {"length": 2}]}

CASES = [
    (problem.kind, variant) for problem in problems() for variant in [{}, *VARIANTS.get(problem.kind, [])]
]
NAMES = ["-".join([kind, *map(str, variant.values())]) for kind, variant in CASES]


def small(case, preset="textbook", **algorithm):
    kind, variant = case
    return recipe(kind, preset=preset, problem=variant, **({"population": 13} | algorithm))
