"""Diploid genomes, and a fitness that changes with the generation."""

import itertools

import numpy as np
import pytest

import gadesk
from gadesk.encodings.diploid import Diploid
from gadesk.engine.resolve import differences, revise
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION
from gadesk.problems.knapsack.problem import Knapsack
from gadesk.storage.opening import open_session
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session
from gadesk.teaching.transition import Transition
from tests.support import assert_same_generation, assert_same_run, recipe, run_to, settings

SMALL = {"items": 10, "period": 3}
ITEMS = Knapsack(items=10).read_data()
VALUES, WEIGHTS = ITEMS["values"], ITEMS["weights"][0]


def capacity(generation, period=3):
    return np.floor(WEIGHTS.sum() * (0.5 if generation // period % 2 else 0.8))


def test_hollstiens_table_of_dominance():
    pairs = np.array(list(itertools.product(range(3), repeat=2)), np.uint8)
    encoding = Diploid(2)
    shown = {encoding.text(pair): int(encoding.expressed(pair)[0]) for pair in pairs}
    assert [text for text, bit in shown.items() if not bit] == ["0 / 0", "0 / i", "i / 0"]
    hiding = [encoding.text(pair) for pair in pairs if encoding.hidden(pair)[0]]
    assert hiding == ["0 / i", "0 / 1", "i / 0", "1 / 0"]
    assert encoding.expressed(encoding.random(10_000, 1)).mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(("kind", "cuts"), [("one_point", 1), ("two_point", 2), ("uniform", None)])
def test_each_child_gets_a_gamete_from_each_parent(kind, cuts):
    made = recipe("changing_knapsack", problem=SMALL, crossover={"kind": kind, "rate": 1})
    children = np.tile(np.arange(4, dtype=np.uint8).repeat(10).reshape(2, 20), (500, 1))
    made.algorithm.crossover.cross(children, made.task, 1)
    first, second = children[::2].reshape(-1, 2, 10), children[1::2].reshape(-1, 2, 10)
    assert (first[:, 0] + second[:, 1] == 0 + 1).all() and (first[:, 1] + second[:, 0] == 2 + 3).all()
    assert cuts is None or (np.count_nonzero(np.diff(first), axis=2) == cuts).all()
    # Mendel's law: at any place, the four pairings of the parents' alleles are equally likely.
    assert np.bincount(2 * first[:, 0, 0] + first[:, 1, 0] - 2) / 500 == pytest.approx([0.25] * 4, abs=0.07)


@pytest.mark.parametrize(
    "algorithm",
    [
        {"elites": 3},
        {"replacement": "best_of_both", "islands": 2, "restart": 2},
        {"replacement": "steady_state"},
        {"method": "tabu_search"},
        {"method": "annealing"},
    ],
)
@pytest.mark.parametrize("chromosomes", ["haploid", "diploid"])
def test_no_score_is_stale_and_the_past_is_replayed(chromosomes, algorithm, tmp_path):
    problem = SMALL | {"chromosomes": chromosomes}
    run = run_to(0, recipe("changing_knapsack", problem=problem, population=12, **algorithm))
    loads = np.array(list(itertools.product([0, 1], repeat=10)))
    past = [run.current, *(run.advance() for _ in range(10))]
    for number, generation in enumerate(past):
        packed = np.array([run.recipe.task.solution(each) for each in generation.genomes])
        fits = packed @ WEIGHTS <= capacity(number)
        assert (generation.scores[:, OBJECTIVE] == packed @ VALUES).all()
        assert ((generation.scores[:, VIOLATION] == 0) == fits).all()
        optimum = (loads @ VALUES)[loads @ WEIGHTS <= capacity(number)].max()
        assert run.history.measures["attained"][number] == (packed @ VALUES * fits).max() / optimum
        since = np.concatenate([each.scores for each in past[number // 3 * 3 : number + 1]])
        best = min(since.tolist(), key=lambda row: (row[VIOLATION], -row[OBJECTIVE]))
        assert generation.best.scores[0].tolist() == best
        assert_same_generation(run.at(number), generation)
    measures = run.history.measures
    assert measures["mean_attained"][-1] == pytest.approx(measures["attained"].mean())
    save_session(Session.of(run), tmp_path / "run.gadesk")
    assert_same_run(run_to(16, run), run_to(16, open_session(tmp_path / "run.gadesk").active.run))


def test_a_new_period_holds_at_once():
    run = run_to(4, recipe("changing_knapsack", problem=SMALL | {"chromosomes": "haploid"}, elites=5))
    run.change(revise(run.recipe, {"problem.period": 4}))
    for number in range(5, 10):
        now = run.advance()
        assert (now.scores[:, -1] == now.genomes @ WEIGHTS - capacity(number, 4)).all()
    assert (
        Transition(run.as_parents(run.at(4)), run.replay(run.at(4)), run.recipe).mating(0).parents.size == 2
    )


@pytest.mark.parametrize("calls", range(70, 100, 7))
def test_a_run_that_is_cut_short_in_a_swing_answers_for_its_last_generation(calls):
    given = settings("changing_knapsack", problem=SMALL, population=12, stop={"calls": calls})
    result = gadesk.run(given)
    assert result.feasible == (result.details["weight"] <= capacity(result.generations))


def test_one_setting_is_all_that_differs():
    haploid = recipe(
        "changing_knapsack", problem={"chromosomes": "haploid"}, crossover="uniform", mutation__rate=0.03
    )
    diploid = revise(haploid, {"problem.chromosomes": "diploid"})
    assert differences(haploid, diploid) == {"problem.chromosomes": "diploid"}
    assert haploid.problem.subject == diploid.problem.subject


def test_the_small_room_is_not_the_larger():
    with pytest.raises(gadesk.InputError, match=r"problem\.small"):
        recipe("changing_knapsack", problem={"small": 0.9})


@pytest.mark.parametrize("generations", [0, 29])
def test_the_optimum_of_the_present_capacity_is_proven(generations):
    given = {"seed": 1, "problem": {"kind": "changing_knapsack"}, "stop": {"generations": generations}}
    result = gadesk.run(given)
    assert result.certainty.startswith("Proven") == (result.history["attained"][-1] == 1) == (generations > 0)
