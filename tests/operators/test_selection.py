import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from gadesk.engine.catalogue import operators
from gadesk.evaluation.scores import find_leaders, ranking
from gadesk.operators.selection.boltzmann import Boltzmann
from gadesk.operators.selection.ranked import Rank, Truncation
from gadesk.operators.selection.roulette import Roulette, Universal
from gadesk.operators.selection.tournament import Tournament
from tests.support import recipe, scores_of

MAXIMISING, MINIMISING = recipe().task, recipe("date").task
NAN = float("nan")
SELECTIONS = [selection() for selection in operators("selection")] + [
    Tournament(size=4, probability=0.6),
    Roulette(scaling="sigma"),
]


@pytest.mark.parametrize(
    ("task", "values", "violations", "weights", "caption"),
    [
        (MAXIMISING, [10, 10, 11], None, [10, 10, 11], "proportion to fitness"),
        (MAXIMISING, [169, 576, 64, 361], None, [169, 576, 64, 361], "proportion to fitness"),
        (MAXIMISING, [0, 0, 0], None, [1, 1, 1], "equal"),
        (MINIMISING, [4, 4], None, [1, 1], "equal"),
        (MAXIMISING, [-1, 1, 3], None, [0, 2, 4], "distance from the worst"),
        (MINIMISING, [1, 2, 5], None, [4, 3, 0], "distance from the worst"),
        (MINIMISING, [NAN, 4, 2], None, [0, 0, 1], "invalid get none"),
        (MAXIMISING, [9, 1, 3], [2, 0, 0], [0, 1, 3], "infeasible"),
        (MAXIMISING, [9, 1, 3], [2, 1, 5], [3, 4, 0], "No one is feasible"),
        (MAXIMISING, [1.5e308, -1.5e308, 0], None, [2, 0, 1], "distance from the worst"),
    ],
)
def test_roulette_shares(task, values, violations, weights, caption):
    scores = scores_of(values, violations, task.maximises)
    assert Roulette().probabilities(scores, task, 0) == pytest.approx(np.divide(weights, sum(weights)))
    assert caption in Roulette().caption(scores, task, 0)


@pytest.mark.parametrize(("size", "probability"), [(1, 1.0), (2, 1.0), (3, 0.7), (4, 0.0)])
def test_tournament_probabilities_match_an_enumeration_of_all_contests(size, probability):
    values, violations = [3, 1, 3, 9], [0, 0, 0, 1]
    expected = np.zeros(4)
    for contest in itertools.product(range(4), repeat=size):
        for place, winner in enumerate(sorted(contest, key=lambda one: (violations[one], -values[one]))):
            expected[winner] += (
                (1 - probability) ** place * (probability if place < size - 1 else 1) / 4**size
            )
    tournament = Tournament(size=size, probability=probability)
    assert tournament.probabilities(scores_of(values, violations), MAXIMISING, 0) == pytest.approx(expected)


@pytest.mark.parametrize("selection", SELECTIONS, ids=repr)
@pytest.mark.parametrize("task", [MAXIMISING, MINIMISING], ids=["maximising", "minimising"])
@pytest.mark.parametrize("violations", [None, [0, 1, 0, 2, 0, 0, 0], [1, 1, 2, 3, 3, 4, 5]])
def test_draws_fit_the_stated_probabilities(selection, task, violations):
    scores = scores_of([5, 9, 5, 1, NAN, 12, 7], violations, task.maximises)
    expected = 30_000 * selection.probabilities(scores, task, 3)
    drawn = np.concatenate([selection.select(scores, task, 3, 10, 256 * key).parents for key in range(3000)])
    counts, possible = np.bincount(drawn, minlength=7), expected > 1e-9
    assert not counts[~possible].any()
    assert possible.sum() == 1 or stats.chisquare(counts[possible], expected[possible]).pvalue > 1e-4


individuals = st.lists(st.tuples(st.floats(), st.sampled_from([0, 0, 1, 2.5])), min_size=2, max_size=12)


@pytest.mark.parametrize("selection", SELECTIONS, ids=repr)
@given(individuals, st.sampled_from([MAXIMISING, MINIMISING]))
def test_any_scores_give_a_distribution_that_never_favours_the_worse(selection, individuals, task):
    scores = scores_of(*zip(*individuals, strict=True), task.maximises)
    chances = selection.probabilities(scores, task, 10**6)
    assert chances.sum() == pytest.approx(1) and chances.min() >= 0
    assert (np.diff(chances[ranking(scores)]) <= 1e-12).all()
    assert (chances[selection.select(scores, task, 10**6, 20, 0).parents] > 0).all()


@given(individuals, st.integers(0, 12))
def test_leaders_are_the_head_of_the_ranking(individuals, count):
    scores = scores_of(*zip(*individuals, strict=True))
    find_leaders(scores, leaders := np.empty(min(count, len(scores)), np.int64))
    assert leaders.tolist() == ranking(scores)[:count].tolist()


@pytest.mark.parametrize(
    ("selection", "values", "weights"),
    [
        (Rank(), [100, 1, 7, 7], [4, 1, 2.5, 2.5]),
        (Truncation(share=0.5), [9, 5, 5, 1], [1, 0.5, 0.5, 0]),
        # Mean 2, deviation 4: the outlier's 1 + 8/8 is capped.
        (Roulette(scaling="sigma"), [0, 0, 0, 0, 10], [0.75, 0.75, 0.75, 0.75, 1.5]),
        (Roulette(scaling="sigma"), [-99, *[1] * 9], [0, *[1] * 9]),
        (Roulette(scaling="sigma"), [3, 3], [1, 1]),
        # In generation 5 of 250, k = 3.
        (Boltzmann(temperature=16, cooling=0.5, generations=250), [9, 7, 5], np.exp([0, -1, -2])),
        (Boltzmann(cooling=1), [9, 7, 9], [1, 0, 1]),
    ],
)
def test_worked_shares(selection, values, weights):
    assert selection.probabilities(scores_of(values), MAXIMISING, 5) == pytest.approx(
        np.divide(weights, sum(weights))
    )


def test_universal_sampling_gives_each_what_it_deserves_to_within_one():
    scores = scores_of([169, 576, 64, 361])
    for key in range(0, 25600, 256):
        counts = np.bincount(Universal().select(scores, MAXIMISING, 0, 10, key).parents, minlength=4)
        assert np.abs(counts - 10 * scores[:, 0] / 1170).max() < 1
