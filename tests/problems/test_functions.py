import math
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gadesk
from gadesk.engine.resolve import load_task, revise
from gadesk.evaluation.scores import OBJECTIVE
from tests.support import bits, recipe, run_to, settings

HOLES = [(across, up) for up in range(-32, 33, 16) for across in range(-32, 33, 16)]
LITERAL = {
    "sphere": (lambda x, y: x * x + y * y, (0, 0)),
    "rosenbrock": (lambda x, y: 100 * (x * x - y) ** 2 + (1 - x) ** 2, (1, 1)),
    "step": (lambda x, y: math.floor(x) + math.floor(y), (-5.1, -5.1)),
    "quartic": (lambda x, y: x**4 + 2 * y**4, (0, 0)),
    "foxholes": (
        lambda x, y: (
            1 / (1 / 500 + sum(1 / (j + (x - a) ** 6 + (y - b) ** 6) for j, (a, b) in enumerate(HOLES, 1)))
        ),
        (-32, -32),
    ),
    "rastrigin": (lambda *x: 20 + sum(each**2 - 10 * math.cos(math.tau * each) for each in x), (0, 0)),
    "ackley": (
        lambda x, y: (
            20
            + math.e
            - 20 * math.exp(-0.2 * math.sqrt((x * x + y * y) / 2))
            - math.exp((math.cos(math.tau * x) + math.cos(math.tau * y)) / 2)
        ),
        (0, 0),
    ),
    "schwefel": (
        lambda *x: sum(418.982887 - each * math.sin(math.sqrt(abs(each))) for each in x),
        (420.9687,) * 2,
    ),
    "griewank": (lambda x, y: 1 + (x * x + y * y) / 4000 - math.cos(x) * math.cos(y / math.sqrt(2)), (0, 0)),
}


def function(**given):
    return load_task({"kind": "function", **given})


@pytest.mark.parametrize("name", LITERAL)
def test_functions_match_their_formulas_and_published_optima(name):
    task, (formula, best) = function(name=name), LITERAL[name]
    points = np.vstack([best, task.encoding.random(50, 1)])
    values = task.evaluate(points).objectives
    assert values == pytest.approx([formula(*point) for point in points], abs=1e-5)
    assert values[0] == pytest.approx(task.optimum, abs=1e-6) and values.min() == values[0]


def test_michalewiczs_example():
    task = function()
    assert task.encoding.length == 22
    assert task.solution(bits("1000101110110101000111")[0]) == pytest.approx([0.637197], abs=1e-6)
    given = settings(
        "function", population=50, crossover__rate=0.25, mutation__rate=0.01, stop={"generations": 300}
    )
    assert 2.849 < gadesk.run(given).best <= 2.850274


@given(st.integers(0, 2**12 - 1))
def test_gray_code_and_the_tenth_power(number):
    gray = function(name="sphere", dimensions=1, encoding="gray", bits=12, low=0, high=4095)
    assert gray.solution(bits(f"{number ^ number >> 1:012b}")[0]) == pytest.approx([number])
    assert function(name="power", bits=12).evaluate(bits(f"{number:012b}")).objectives == pytest.approx(
        (number / 4096) ** 10
    )


@pytest.mark.parametrize(("span", "precision", "count"), [(1, 1, 1), (7, 1, 3), (8, 1, 4), (10.24, 0.01, 11)])
def test_bits_follow_from_the_precision(span, precision, count):
    assert function(low=0, high=span, precision=precision).encoding.length == count


def test_another_function_brings_its_own_defaults():
    task = revise(recipe("function"), {"problem.name": "schwefel"}).task
    assert (task.problem.low, task.problem.goal, task.problem.dimensions, task.encoding.name) == (
        -500,
        "minimise",
        2,
        "value",
    )


@pytest.mark.parametrize(
    "given",
    [{"dimensions": 2}, {"low": 5}, {"precision": 1e-300}, {"encoding": "integer", "low": 1.2, "high": 1.8}],
)
def test_settings_that_do_not_fit_together_are_refused(given):
    with pytest.raises(gadesk.InputError, match=r"problem\."):
        function(**given)


def test_under_noise_elites_are_scored_again():
    run = run_to(3, recipe("function", problem={"name": "sphere", "noise": 1}, elites=1))
    before, after = run.current, run.advance()
    leader = before.scores[:, 0].argmax()
    assert after.genomes[0].tolist() == before.genomes[leader].tolist()
    assert after.scores[0, OBJECTIVE] != before.scores[leader, OBJECTIVE]


def test_under_noise_the_answer_is_a_mean_and_not_the_luckiest_draw():
    task = {"name": "sphere", "noise": 1}
    results = [gadesk.run(settings("function", seed, problem=task, elites=2)) for seed in range(60)]
    errors = [result.best - np.sum(np.square(result.solution)) for result in results]
    assert (
        abs(np.mean(errors)) < 3 * np.std(errors) / np.sqrt(60) < 0.1
        and max(result.history["best"].min() for result in results) < -1.5
    )


@pytest.mark.parametrize("name", ["rastrigin", "schwefel", "rosenbrock"])
def test_the_recommended_preset_finds_the_minimum_in_ten_variables(name):
    given = settings("function", preset="recommended", problem={"name": name, "dimensions": 10})
    assert gadesk.run(given | {"stop": {"target": 1e-6, "generations": 5000}}).stopped_by == "target"


def test_de_jongs_experiment_has_his_numbers_of_variables():
    given = tomllib.loads(
        (Path(__file__).parents[2] / "resources/experiments/6-de_jong.toml").read_text("utf-8")
    )
    problems = [given["problem"], *given["experiment"]["problems"]]
    assert [load_task(each).encoding.length // each["bits"] for each in problems] == [3, 2, 5, 30, 2]


@pytest.mark.parametrize("length", [5, 20])
def test_the_powers_optimum_is_what_its_bits_can_hold(length):
    task = recipe("function", problem={"name": "power", "bits": length}).task
    assert task.optimum == pytest.approx(((2**length - 1) / 2**length) ** 10, rel=1e-12)
    assert task.evaluate(np.ones((1, length), np.uint8)).objectives[0] == task.optimum
