"""Ranges, named variables and starting solutions for a Python function."""

import json

import numpy as np
import pytest

import gadesk
from gadesk.engine.best import front_sheet
from gadesk.engine.resolve import resolve
from gadesk.methods import sqp
from tests.support import run_to

MIXED = [
    {"name": "rate", "low": 1e-5, "high": 1, "scale": "log"},
    {"name": "trees", "type": "integer", "low": 1, "high": 500},
    {"name": "depth", "choices": [None, 3, 0.5, "auto", "7", (64, 64), True, ""]},
    {"name": "size", "choices": [16, 32, 64]},
    {"name": "prune", "type": "yes_no"},
    {"name": "w", "low": -1, "high": 1, "count": 2},
]
DESIGN = {"rate": 1.0, "trees": 7, "depth": (64, 64), "size": 32, "prune": True, "w": [0.25, -1]}


def run(problem, function, **stop):
    return gadesk.run({"seed": 1, "problem": problem, "stop": stop or {"calls": 200}}, function)


def seen_by(problem, **stop):
    seen = []
    run(problem, lambda x: seen.append(x) or float(len(repr(x))), **stop)
    return seen


@pytest.mark.parametrize(
    "ranges",
    [
        {"length": 3, "low": [0, -1, 5], "high": [1, 1, 9]},
        {"low": (0, -1, 5), "high": [1, 1, 9]},
        {"bounds": [(0, 1), (-1, 1), (5, 9)]},
        {"bounds": [(0, 2), (-1, 2), (5, 6)], "high": [1, 1, 9]},
    ],
)
def test_each_gene_has_its_own_range(ranges):
    result = run(ranges, lambda x: x[0] - x[1] - x[2])
    assert result.solution == [0, 1, 9]
    assert run(json.loads(json.dumps(result.recipe))["problem"], lambda x: -x[0] + x[2]).best == 4


def test_one_limit_may_serve_all_and_whole_numbers_stay_inside():
    seen = np.array(seen_by({"encoding": "integer", "low": 0.5, "high": [1, 3.5]}))
    assert {tuple(row) for row in seen.tolist()} == {(1, 1), (1, 2), (1, 3)}


def test_a_function_gets_pythons_own_values_by_name():
    seen = seen_by({"variables": MIXED})
    assert {repr(each["depth"]) for each in seen} == set(map(repr, MIXED[2]["choices"]))
    for name, kind in {"rate": float, "trees": int, "size": int, "prune": bool, "w": np.ndarray}.items():
        assert {type(each[name]) for each in seen} == {kind}


def test_choices_and_starts_survive_json():
    recipe = resolve({"problem": {"kind": "python", "variables": MIXED, "start": DESIGN}})
    again = resolve(json.loads(json.dumps(recipe.dump())))
    assert again == recipe and hash(again.problem) == hash(recipe.problem)
    assert again.task.individuals(again.task.starting_genomes())[0]["depth"] == (64, 64)


@pytest.mark.parametrize("options", [{"batch": True}, {"workers": 2}])
def test_batches_and_workers_give_the_same_run(options):
    def cost(v):
        return (v["rate"] - 0.01) * (v["rate"] - 0.01) + v["trees"] / v["size"] + v["prune"] + v["w"][..., 1]

    plain, other = (run({"variables": MIXED, **each}, cost, generations=3) for each in ({}, options))
    assert (plain.best, plain.solution) == (other.best, other.solution)


@pytest.mark.parametrize("batch", [False, True])
def test_the_template_takes_named_variables(batch):
    assert run({"kind": "python", "variables": MIXED, "batch": batch}, None).best <= 6


@pytest.mark.parametrize(
    ("problem", "start"),
    [
        ({"length": 2}, [0.1, 1 / 3]),
        ({"length": 2}, [[0.1, 1 / 3], [5, -5]]),
        ({"length": 30, "encoding": "binary"}, [1, 0] * 15),
        ({"length": 20, "encoding": "permutation"}, list(range(20))),
        ({"length": 12, "encoding": "words"}, ["up", "left"] * 6),
    ],
)
def test_starting_solutions_are_scored_first(problem, start):
    starts = start if isinstance(start[0], list) else [start]
    assert [list(each) for each in seen_by(problem | {"start": start})[: len(starts)]] == starts


def test_a_result_can_start_the_next_run():
    first = seen_by({"variables": MIXED, "start": DESIGN})[0]
    assert first | {"w": first["w"].tolist()} == DESIGN
    earlier = run({"variables": MIXED}, lambda v: v["w"][0] ** 2 + v["trees"])
    later = run(
        {"variables": MIXED, "start": earlier.solution}, lambda v: v["w"][0] ** 2 + v["trees"], calls=1
    )
    assert later.best == earlier.best


def test_a_front_of_named_variables_is_a_table():
    problem = {"kind": "python", "variables": MIXED, "goal": ["minimise", "maximise"]}
    made = run_to(2, resolve({"problem": problem | {"fitness": lambda v: (v["trees"], v["trees"])}}))
    sheet = front_sheet(made.recipe.task, made.current)
    assert sheet.header[:7] == ["rate", "trees", "depth", "size", "prune", "w[1]", "w[2]"]
    assert all(len(row) == 9 and row[1] == row[7] for row in sheet.rows)


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ({"length": 3, "low": [0, 0]}, "length: is 3, but low has 2 values"),
        ({"low": [0, 0], "high": [1, 1, 1]}, "high: has 3, but low has 2 values"),
        ({"low": [0, 2], "high": [1, 1]}, r"leave x\[1\] no value from 2 to 1"),
        ({"bounds": [(0, 1), (0, None)]}, r"bounds: must give x\[1\] a limit"),
        ({"low": [0, -np.inf]}, r"low: must give x\[1\] a limit"),
        ({"bounds": (0, 1)}, "must list a pair for each gene"),
        ({"low": []}, "low"),
        ({"variables": MIXED, "length": 4}, "length: cannot be used together with variables"),
        ({"variables": [{"name": "a", "choices": [min, max]}]}, "list names for such things"),
        ({"length": 2, "start": [0, 7]}, r"start.1: x\[1\] must be from -5 to 5, not 7"),
        ({"length": 2, "start": [[0, 0], [0]]}, "start.2: must list 2 values"),
        ({"length": 2, "start": [0, np.nan]}, "only finite numbers"),
        ({"length": 3, "encoding": "permutation", "start": [1, 2, 3]}, "from 0 to 2, each once"),
        ({"variables": MIXED, "start": DESIGN | {"size": 33}}, "not a value that size can take"),
        ({"variables": MIXED, "start": DESIGN | {"tres": 3}}, "did you mean 'trees'"),
        ({"variables": MIXED, "start": {"rate": 1}}, "has no value for trees"),
        ({"variables": [{"name": "a", "choices": [{0: 1, 1: 5}, None]}]}, "list names for such things"),
        ({"variables": [{"name": "a", "choices": "x, y"}]}, "choices: must be a list"),
        ({"variables": {"a": (0, 1)}}, "variables: must be a list, with an item such as"),
        ({"x0": [1, 2]}, "x0: is called start in gadesk"),
        ({"constraints": [len]}, "must be their number"),
    ],
)
def test_mistakes_are_named(problem, message):
    with pytest.raises(gadesk.InputError, match=message):
        run(problem, lambda x: 0.0)


@pytest.mark.parametrize("method", ["portfolio", "cma_es", "sqp", "genetic"])
def test_no_starting_solution_is_left_out(method):
    starts = np.random.default_rng(0).uniform(-5, 5, (40, 2))
    recipe = {"problem": {"length": 2, "start": starts}, "algorithm": {"method": method}}
    result = gadesk.run(recipe, lambda x: float((x != starts[-1]).any()), stop={"generations": 0})
    assert result.best == 0


def test_orders_open_ranges_and_the_names_of_functions():
    variables = [{"name": "norm", "type": "order", "count": 3}, {"name": "max"}]
    start = {"norm": [2, 3, 1], "max": 0}
    problem = {"variables": variables, "start": start}
    assert seen_by(problem, calls=1)[0]["norm"].tolist() == [2, 3, 1]
    result = run(problem, lambda v: (v["norm"] * [1, 2, 3]).sum() + (v["max"] - 70) ** 2, calls=1500)
    assert result.solution == {"norm": [3, 2, 1], "max": pytest.approx(70, abs=0.01)}
    with pytest.raises(gadesk.InputError, match="each number from 1 to 3 once"):
        run(problem | {"start": start | {"norm": [1, 1, 2]}}, len)


def test_a_step_too_small_to_square_teaches_gradient_search_nothing():
    memory = sqp._Memory.recalled(None, 2, 0)
    memory.last[0] = 1e-170
    memory.learn(np.ones(2))
    assert not memory.curvature.any()
