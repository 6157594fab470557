"""Shared fitness against its definition, also while a few individuals at a time are replaced."""

import numpy as np
import pytest

from gadesk.evaluation.scores import FITNESS, VIOLATION
from gadesk.operators import niches
from gadesk.operators.niches import Sharing, shared
from tests.support import recipe, run_to, scores_of

BITS, NUMBERS = recipe(problem={"length": 8}).task, recipe("python", problem={"length": 2}).task


def literally(traits, scores, radius, maximises):
    feasible = [row for row in range(len(scores)) if scores[row, VIOLATION] == 0]
    fitness, least = scores[:, FITNESS].copy(), min((scores[row, FITNESS] for row in feasible), default=0)
    merits = fitness - (0 if maximises and least >= 0 else least)
    for row in feasible:
        if traits.dtype == float:
            gaps = np.sqrt(((traits[feasible] - traits[row]) ** 2).mean(axis=1))
        else:
            gaps = (traits[feasible] != traits[row]).mean(axis=1)
        fitness[row] = (merits[row] / 2 if merits[feasible].any() else 1) / (1 - gaps / radius).clip(0).sum()
    return fitness


@pytest.mark.parametrize("task", [BITS, NUMBERS], ids=["bits", "numbers"])
@pytest.mark.parametrize(("feasible", "spread"), [(1, 3), (0.5, 3), (0.05, 3), (1, 0)])
def test_shares_follow_each_birth_exactly(task, feasible, spread):
    chance = np.random.default_rng(2)

    def some_scores(count):
        values = 5 + spread * chance.normal(size=count).round()
        values[chance.random(count) < 0.05] = np.nan
        return scores_of(values, 1.0 * (chance.random(count) > feasible), task.maximises)

    genomes, scores, rows = task.encoding.random(23, 0), some_scores(23), None
    sharing = Sharing(task, 0.4)
    for key in range(1, 60):
        table, traits = sharing.following(genomes, scores, rows)[0], task.encoding.traits(genomes)
        assert table[:, FITNESS] == pytest.approx(literally(traits, scores, 0.4, task.maximises), rel=1e-9)
        np.testing.assert_array_equal(table, shared(traits, scores, 0.4, task.maximises))
        rows = chance.choice(23, chance.integers(3), replace=False)
        genomes[rows], scores[rows] = task.encoding.random(2, key)[: len(rows)], some_scores(2)[: len(rows)]


def test_a_sample_tells_the_size_of_a_large_crowd():
    places = np.random.default_rng(0).choice([0.1, 0.5, 0.9], (6000, 1), p=[0.6, 0.3, 0.1])
    crowds = 0.5 / shared(places, scores_of(np.ones(6000)), 0.1, True)[:, FITNESS]
    assert crowds == pytest.approx((places == places.T).sum(axis=1), rel=0.2)


def test_a_large_steady_population_is_counted_only_a_few_times(monkeypatch):
    counts, census = [], niches._Census
    monkeypatch.setattr(niches, "_Census", lambda *given: counts.append(1) or census(*given))
    made = recipe(replacement="steady_state", sharing=0.3, population=1500, problem={"length": 8})
    run = run_to(1, made)
    assert 8 <= len(counts) <= 10
    assert run.history.rows[1, 3] > run.history.rows[0, 3] + 1


def test_a_newcomer_to_a_large_population_shares_with_those_like_it():
    genomes = np.repeat(np.array([[0] * 8, [1] * 8], np.uint8), [1800, 200], axis=0)
    scores, sharing, rows = scores_of(np.ones(2000)), Sharing(BITS, 0.5), np.array([1, 3])
    sharing.following(genomes, scores, None)
    genomes[rows] = [[1] * 8, [0, 1] * 4]
    table, changed = sharing.following(genomes, scores, rows)
    assert changed is rows
    assert 0.5 / table[[0, 1, 3], FITNESS] == pytest.approx([1800, 200, 1], rel=0.01)
