"""Evolution strategies against their theory, and their picture against the points that they draw."""

import numpy as np
import pytest

import gadesk
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.methods.base import Keys
from gadesk.methods.evolution_strategy import PARENTS
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Cells, Line
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.workbench.frame import Frame
from tests.support import assert_same_run, evaluator, recipe, run_to, settings

SCHEMES = ["comma", "plus", "one_plus_one"]


def strategy(name="sphere", dimensions=10, seed=1, population=40, problem=None, **method):
    problem = {"name": name, "dimensions": dimensions, "shifted": True} | (problem or {})
    method = {"kind": "evolution_strategy"} | method
    return recipe("function", seed, problem=problem, population=population, method=method)


def test_one_plus_one_is_fastest_on_a_sphere_when_about_27_percent_succeed():
    rates, speeds = [], []
    for wanted in (0.1, 0.16, 0.22, 0.28, 0.34, 0.4):
        history = run_to(110, strategy(dimensions=100, population=100, scheme="one_plus_one", success=wanted))
        best = history.history.rows[:, 2]
        rates.append(history.history.measures["success_rate"][10:].mean())
        speeds.append(100 * np.log(best[10] / best[-1]) / 2 / 10_000)
        assert rates[-1] == pytest.approx(wanted, abs=0.015)
    curvature, slope, _ = np.polyfit(rates, speeds, 2)
    assert -slope / (2 * curvature) == pytest.approx(0.27, abs=0.03)
    assert max(speeds) == pytest.approx(0.202, rel=0.12)  # Rechenberg's greatest rate of progress.


@pytest.mark.parametrize("recombination", ["intermediate", "discrete", "none"])
@pytest.mark.parametrize("steps", ["one", "each_variable"])
@pytest.mark.parametrize("scheme", ["comma", "plus"])
def test_steps_adapt_all_the_way_down_a_sphere(scheme, steps, recombination):
    run = run_to(200, strategy(dimensions=5, scheme=scheme, steps=steps, recombination=recombination))
    assert run.current.best.objective < 1e-10 and np.nanmin(run.history.measures["step_size"]) < 1e-5


def test_a_step_for_each_variable_fits_an_upright_valley_but_not_a_slanting_one():
    def best(**more):
        return run_to(300, strategy("ellipsoid", **more)).current.best.objective

    assert best(steps="each_variable") < 1e-8
    assert best(steps="one") > 1 and best(steps="each_variable", problem={"rotated": True}) > 1


@pytest.mark.parametrize("scheme", ["comma", "plus"])
def test_who_becomes_a_parent(scheme):
    run, forgot = run_to(1, strategy("rastrigin", scheme=scheme, population=12, parents=4)), False
    for _ in range(20):
        before, after = run.current.state.others[PARENTS].scores[:, OBJECTIVE], run.advance()
        rivals = np.append(after.scores[-12:, OBJECTIVE], before if scheme == "plus" else [])
        assert after.state.others[PARENTS].scores[:, OBJECTIVE].tolist() == sorted(rivals)[:4]
        forgot |= rivals.min() > before[0]
    assert forgot == (scheme == "comma") and run.current.evaluations == 22 * 12


@pytest.mark.parametrize("islands", [1, 2])
def test_comma_selection_needs_more_children_than_parents(islands):
    method = {"kind": "evolution_strategy", "parents": 10}
    with pytest.raises(gadesk.InputError, match=r"method\.parents.*fewer than the 10 children"):
        recipe(
            "function", problem={"name": "sphere"}, method=method, population=10 * islands, islands=islands
        )


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_model_with_whole_fixed_and_constrained_variables(scheme):
    variables = [
        {"name": "n", "type": "integer", "low": -500, "high": 500},
        {"name": "x", "low": 0, "high": 50 if scheme == "plus" else 1e6},
        {"name": "k", "low": 2, "high": 2},
    ]
    problem = {"kind": "formula", "objective": "(n - 7.2)^2 + k x", "constraints": ["x >= 3"]}
    algorithm = {"method": {"kind": "evolution_strategy", "scheme": scheme}}
    given = {"seed": 1, "problem": problem | {"variables": variables}, "algorithm": algorithm}
    error = 0.05 if scheme == "plus" else 1e-4  # At a constraint, lucky parents keep large steps.
    assert gadesk.run(given | {"stop": {"generations": 300}}).best == pytest.approx(6.04, abs=error)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_noisy_run_with_edits_is_replayed_and_resumed(scheme, tmp_path):
    run = run_to(3, strategy(scheme=scheme, problem={"noise": 1}))
    run.change(strategy(scheme="plus", steps="each_variable", parents=60, problem={"noise": 1}))
    run_to(6, run).change(strategy(scheme=scheme, population=5, problem={"noise": 1}))
    save_session(Session.of(run_to(7, run)), tmp_path / "run.gadesk")
    assert_same_run(run_to(10, run), run_to(10, open_session(tmp_path / "run.gadesk").active.run))
    assert run.at(5).number == 5


def test_a_users_function_is_called_once_for_each_child():
    method = {"kind": "evolution_strategy", "scheme": "one_plus_one"}
    given = settings("python", problem={"workers": 1, "noisy": False}, stop={"calls": 333}, method=method)
    calls = []
    assert gadesk.run(given, lambda x: calls.append(1) or float((x * x).sum())).calls == len(calls) == 333


@pytest.mark.parametrize("dimensions", [2, 6])
@pytest.mark.parametrize(
    "method", [{"kind": "cma_es"}, {"steps": "each_variable"}, {"recombination": "none", "scheme": "plus"}]
)
def test_the_ellipse_holds_the_share_of_the_next_points_that_two_deviations_do(method, dimensions):
    made = strategy("ellipsoid", dimensions, problem={"rotated": True}, **method)
    run = run_to(25, made)
    whole, close = Frame.of(Session.of(run)).method_picture(None).panels
    assert isinstance(whole.marks[0], Cells) and isinstance(close.marks[0], Cells)
    (outline,) = [each for each in whole.marks if isinstance(each, Line) and each.colour == Colour.MUTATION]
    outline = np.stack([outline.x, outline.y], axis=1)[:-1]
    steps = (
        made.method.step(run.current.state, made.task, evaluator(made.task), Keys(s, 26)) for s in range(30)
    )
    points = made.task.encoding.shares(np.concatenate([each.population.genomes[-40:] for each in steps]))
    offsets, shape = points[:, :2] - outline.mean(axis=0), 2 * np.cov(outline.T, bias=True)
    inside = (offsets @ np.linalg.inv(shape) * offsets).sum(axis=1) < 1
    assert inside.mean() == pytest.approx(1 - np.exp(-2), abs=0.1)
