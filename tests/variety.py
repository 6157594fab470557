"""Small recipes of every registered problem, for the tests that all problems must pass."""

from pathlib import Path

from gadesk.engine.catalogue import problems
from tests.support import recipe

TABLE = {"file": Path(__file__).with_name("sample table.csv")}
# Settings that give a problem another encoding, picture or path through the engine.
VARIANTS = {
    "onemax": [{"length": 1}, {"length": 2}],
    "knapsack": [{"items": 1}, {"items": 300}, {**TABLE, "value": "gain", "limits": ["x <= 20", "y <= 25"]}],
    "changing_knapsack": [{"items": 2, "period": 1}, {"chromosomes": "haploid", "period": 3}],
    "function": [
        {"name": "rastrigin"},
        {"name": "ellipsoid", "dimensions": 3, "shifted": True, "rotated": True},
        {"name": "foxholes", "encoding": "gray"},
        {"name": "quartic", "dimensions": 7},
        {"name": "schwefel", "dimensions": 3, "encoding": "integer", "goal": "maximise"},
    ],
    "tsp": [{"cities": 3}, {"cities": 1200}, TABLE],
    "sixteen_cities": [{"encoding": "repair"}, {"encoding": "permutation"}],
    "job_shop": [{"jobs": 2, "machines": 1}],
    "multiplexer": [{"address_bits": 1, "functions": "nand", "largest_size": 4}],
    "protein": [{"sequence": "HPH"}],
    "tradeoffs": [{"name": "dtlz2", "objectives": 5}],
    "formula": [
        {"objective": ["value(b)", "ones(b)"], "variables": [{"name": "b", "type": "bits", "count": 6}]},
        {
            "objective": "sum(c w^2)",
            "definitions": ["c = [3, 1, 2, 5]"],
            "variables": [{"name": "w", "type": "shares", "count": "c", "choose": 2}],
        },
    ],
    "workbook": [{"variables": "B4:B6", "objective": "B9", "constraints": ["B4:B5 all different"]}],
    "curve_fit": [
        {**TABLE, "model": "y = a x + b", "deviations": 2, "variables": [{"name": "b", "low": 0}]},
    ],
    "python": [{"encoding": "words", "batch": True}],
    "prisoners_dilemma": [{"opponents": "each_other", "moves": 9}],
    "sorting_network": [{"inputs": 5, "tested_on": "parasites", "cases": 7}],
    "phrase": [{"phrase": "<b>é</b>"}],
    "neural_network": [
        {"task": "curve", "hidden": "3 2"},
        {"task": "moons", "hidden": ""},
        TABLE,
        {**TABLE, "target": "gain"},
    ],
    "symbolic_regression": [
        TABLE,
        {**TABLE, "target": "gain"},
        {"example": "friedman"},
        {"example": "wave", "largest_size": 3, "functions": "sqrt square"},
    ],
}

CASES = [
    (problem.kind, variant) for problem in problems() for variant in [{}, *VARIANTS.get(problem.kind, [])]
]
NAMES = [
    "-".join([kind, *(str(getattr(value, "name", value))[:20] for value in variant.values())])
    for kind, variant in CASES
]


def small(case, preset="textbook", **algorithm):
    kind, variant = case
    return recipe(kind, preset=preset, problem=variant, **({"population": 13} | algorithm))
