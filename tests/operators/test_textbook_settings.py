"""Linear scaling, rank pressure, the best two of a tournament, and steady state."""

import itertools

import numpy as np
import pytest
from scipy import stats

from gadesk.core.errors import InputError
from gadesk.evaluation.scores import ranking
from gadesk.methods.records import trace
from gadesk.operators.selection.boltzmann import Boltzmann
from gadesk.operators.selection.everyone import Everyone
from gadesk.operators.selection.ranked import Rank, Truncation
from gadesk.operators.selection.roulette import Roulette
from gadesk.operators.selection.tournament import Tournament
from tests.support import recipe, run_to, scores_of

TASK = recipe().task


@pytest.mark.parametrize(
    ("values", "violations", "weights"),
    [
        ([9, 10, 10, 11], None, [0, 1, 1, 2]),
        ([1, 1, 1, 97], None, [2 / 3, 2 / 3, 2 / 3, 2]),
        ([1, 9, 10, 12], None, [0, 8 / 7, 9 / 7, 11 / 7]),  # Twice the mean would put the worst below 0.
        ([-1e308, 0, 1e308, np.nan], None, [0, 4 / 3, 8 / 3, 0]),
        ([5, 5, 5, 9], [0, 0, 0, 1], [4 / 3, 4 / 3, 4 / 3, 0]),
        ([np.nan] * 4, None, [1, 1, 1, 1]),
    ],
)
def test_linear_scaling_keeps_the_mean_and_doubles_the_best(values, violations, weights):
    chances = Roulette(scaling="linear").probabilities(scores_of(values, violations), TASK, 0)
    assert 4 * chances == pytest.approx(weights)


@pytest.mark.parametrize(
    ("pressure", "weights"),
    [(1, [1] * 5), (1.5, [0.5, 1.5, 0.875, 0.875, 1.25]), (2, [0, 2, 0.75, 0.75, 1.5])],
)
def test_rank_pressure_is_the_best_ones_expected_children(pressure, weights):
    chances = Rank(pressure=pressure).probabilities(scores_of([1, 900, 3, 3, 4]), TASK, 0)
    assert 5 * chances == pytest.approx(weights)


@pytest.mark.parametrize("size", [2, 3, 5, 6, 50])
def test_the_best_two_of_a_tournament_against_every_possible_draw(size):
    values = np.array([4, 7, 1, 4, 9, 4])
    counts = np.zeros(6)
    for drawn in itertools.permutations(range(6), min(size, 6)):
        counts[sorted(drawn, key=lambda each: -values[each])[:2]] += 1
    selection, scores = Tournament(size=size, best_two=True), scores_of(values)
    assert selection.probabilities(scores, TASK, 0) == pytest.approx(counts / counts.sum())
    parents = selection.select(scores, TASK, 0, 40_000, 1).parents
    assert np.bincount(parents, minlength=6) / 40_000 == pytest.approx(counts / counts.sum(), abs=0.01)
    assert (parents[::2] != parents[1::2]).all()


def test_the_best_two_need_two():
    with pytest.raises(InputError, match=r"selection\.size.*at least 2"):
        recipe(selection={"kind": "tournament", "size": 1, "best_two": True})


@pytest.mark.parametrize("size", [2, 3, 4, 31])
@pytest.mark.parametrize("only_better", [False, True])
def test_steady_state_against_sorting_everyone_for_each_birth(size, only_better):
    replacement = {"kind": "steady_state", "only_better": only_better}
    run = run_to(0, recipe("knapsack", replacement=replacement, population=size, mutation__rate=0.1))
    for _ in range(8):
        before, after = run.current, run.advance()
        living = before.scores
        for brood in after.broods:
            staying = living if only_better else living[ranking(living)[: size - len(brood.scores)]]
            living = np.concatenate([staying, brood.scores])
            living = living[ranking(living)[:size]]
        np.testing.assert_array_equal(living[:, :2], after.scores[ranking(after.scores), :2])
        everyone = np.concatenate([before.genomes, *(brood.offspring for brood in after.broods)])
        np.testing.assert_array_equal(everyone[trace(after.broods, size)[0]], after.genomes)


@pytest.mark.parametrize(
    ("offset", "spread", "feasible"),
    [(0, 1, 1), (50, 1, 0.5), (1e15, 1, 1), (3, 0, 0.5), (0, 1e307, 1), (0, 1e-320, 1), (5, 1, 0.01)],
)
@pytest.mark.parametrize(
    "whole",
    [
        Roulette(),
        *(Roulette(scaling="linear", multiple=each) for each in (1, 1.3, 9)),
        *(Roulette(scaling="sigma", cap=each) for each in (1, 1.5, 50)),
        *(Rank(pressure=each) for each in (None, 1, 1.4, 2)),
        *(Truncation(share=each) for each in (0.01, 0.5, 1)),
        *(Boltzmann(temperature=each) for each in (0.001, 2)),
        Boltzmann(cooling=1),
    ],
)
def test_a_running_wheel_gives_the_parents_of_the_whole_wheel(whole, offset, spread, feasible, monkeypatch):
    monkeypatch.setattr("gadesk.operators.selection.roulette.FEW", 0)
    monkeypatch.setattr("gadesk.operators.selection.boltzmann.FEW", 0)
    chance = np.random.default_rng(1)

    def individuals(count):
        draws = chance.normal(size=count).round(chance.choice([0, 9]))  # Half of them have equals.
        values = np.where(chance.random(count) < 0.05, np.nan, offset + spread * draws)
        return scores_of(values, (chance.random(count) > feasible) * chance.integers(1, 4, count) / 3)

    scores = individuals(37)
    running = whole
    for key in range(150):
        rows = chance.choice(37, 2, replace=False)
        scores[rows] = individuals(2)
        running = running.following(scores, rows)
        expected = whole.select(scores, TASK, 0, 2, key).parents
        assert running.select(scores, TASK, 0, 2, key).parents.tolist() == expected.tolist()


@pytest.mark.parametrize("whole", [Roulette(), Roulette(scaling="sigma"), Rank(), Truncation(), Boltzmann()])
def test_a_large_steady_population_is_weighed_whole_only_at_first(whole, monkeypatch):
    weighed, weights = [], type(whole).weights
    monkeypatch.setattr(type(whole), "weights", lambda *given: weighed.append(1) or weights(*given))
    selection = {"kind": whole.kind, **whole.model_dump()}
    run_to(1, recipe(replacement="steady_state", selection=selection, population=2000))
    assert len(weighed) <= 3


@pytest.mark.parametrize(
    "whole", [*(Rank(pressure=each) for each in (None, 1, 1.4, 2)), Everyone()], ids=repr
)
def test_a_large_steady_population_draws_with_the_stated_chances(whole, monkeypatch):
    monkeypatch.setattr("gadesk.operators.selection.ranked.MOST_ON_WHEEL", 0)
    monkeypatch.setattr("gadesk.operators.selection.everyone.FEW", 0)
    scores = scores_of([5, 9, 5, 1, np.nan, 12, 7], [0, 1, 0, 2, 0, 0, 0])
    running = whole.following(scores, np.array([0]))
    pairs = np.array([running.select(scores, TASK, 0, 2, 256 * key).parents for key in range(10_000)])
    expected, counts = pairs.size * whole.probabilities(scores, TASK, 0), np.bincount(pairs.flat, minlength=7)
    assert running is not whole and not counts[expected == 0].any()
    assert stats.chisquare(counts[expected > 0], expected[expected > 0]).pvalue > 1e-3
    assert isinstance(whole, Rank) or (pairs[:, 0] != pairs[:, 1]).all()
