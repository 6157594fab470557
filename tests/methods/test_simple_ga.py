"""The simple GA against a literal implementation's figures (4,000 runs each) and worked examples."""

import numpy as np
import pytest

import gadesk
from gadesk.encodings.binary import Binary
from gadesk.engine.history import COLUMN
from gadesk.engine.resolve import revise
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.operators.crossover.points import OnePoint, draw_cuts
from tests.support import assert_same_run, bits, recipe, run_to, score, settings

RUNS = 600


def histories(**keywords):
    return [gadesk.run(settings(seed=seed, **keywords)).history for seed in range(RUNS)]


def assert_matches(sample, mean, deviation):
    assert np.mean(sample) == pytest.approx(mean, abs=3.5 * deviation * np.sqrt(1 / RUNS + 1 / 4000))
    assert np.std(sample) == pytest.approx(deviation, rel=0.2)


def test_onemax_mean_fitness():
    runs = histories(population=20, crossover__rate=0.7, mutation__rate=0.01, stop={"generations": 50})
    assert_matches([run["mean"][10] for run in runs], 17.96, 1.53)
    assert_matches([run["mean"][50] for run in runs], 20.48, 1.65)


def test_onemax_convergence_time():
    runs = histories(population=20, crossover__rate=0.7, mutation__rate=0.001, stop={"convergence": 0.9})
    assert_matches([run["generation"][-1] for run in runs], 86.1, 47.2)


def test_tenth_power():
    problem, stop = {"name": "power", "bits": 20}, {"generations": 10}
    runs = histories(
        kind="function", problem=problem, population=30, crossover__rate=0.6, mutation__rate=0.033, stop=stop
    )
    assert_matches([run["mean"][10] for run in runs], 0.730, 0.074)
    assert_matches([run["best"][10] for run in runs], 0.972, 0.036)


def test_the_handouts_crossover():
    pair = bits("11111111", "00000000")
    OnePoint().apply(pair, np.array([0]), np.array([[3, 8]]), None)
    assert pair.tolist() == bits("11100000", "00011111").tolist()


def test_cuts_lie_between_genes_and_every_one_occurs():
    assert set(map(tuple, draw_cuts(1, 500, 4, both_ends=False))) == {(1, 4), (2, 4), (3, 4)}
    assert set(map(tuple, draw_cuts(1, 500, 4, both_ends=True))) == {(1, 2), (1, 3), (2, 3)}


@pytest.mark.parametrize(("ones", "converged"), [(2, True), (3, False), (17, False), (18, True)])
def test_convergence_is_exact_at_tau(ones, converged):
    genomes = bits(*["10"] * ones, *["00"] * (20 - ones))
    assert (Binary(2).agreement(genomes).min() >= 0.9) == converged


@pytest.mark.parametrize("crossover", ["one_point", "two_point", "uniform"])
@pytest.mark.parametrize(("population", "elites"), [(2, 0), (7, 0), (8, 3)])
def test_the_records_rebuild_the_next_generation_literally(crossover, population, elites):
    run = run_to(3, recipe(population=population, elites=elites, crossover=crossover, mutation__rate=0.1))
    before, after = run.current, run.advance()
    (brood,) = after.broods
    children = [before.genomes[parent].tolist() for parent in brood.selected.parents]
    for pair, choice in zip(brood.crossed.pairs, brood.crossed.choices, strict=True):
        exchanged = np.flatnonzero(np.unpackbits(choice)[:30]) if crossover == "uniform" else range(*choice)
        first, second = children[2 * pair : 2 * pair + 2]
        for gene in exchanged:
            first[gene], second[gene] = second[gene], first[gene]
    for site in brood.mutated:
        children[site // 30][site % 30] ^= 1
    kept = sorted(before.genomes.tolist(), key=sum, reverse=True)[:elites]
    assert after.genomes.tolist() == (kept + children)[:population]


def test_the_history_describes_the_population():
    run = run_to(5, recipe("knapsack"))
    generation = run.current
    feasible = generation.scores[generation.violation == 0, OBJECTIVE]
    assert 0 < len(feasible) < 50
    row = dict(zip(COLUMN, generation.summary, strict=True))
    assert (row["best"], row["worst"], row["evaluations"]) == (feasible.max(), feasible.min(), 300)
    assert (row["mean"], row["deviation"]) == pytest.approx((feasible.mean(), feasible.std()))
    unlike = (generation.genomes[:, None] != generation.genomes).mean()
    assert (row["feasible"], row["diversity"]) == pytest.approx((len(feasible) / 50, 2 * unlike))


def test_one_elite_keeps_the_best_under_total_mutation():
    best = gadesk.run(settings(elites=1, mutation__rate=1.0)).history["best"]
    assert (np.diff(best) >= 0).all()


def test_the_answer_is_the_best_ever_seen():
    result = gadesk.run(settings(mutation__rate=0.5))
    assert result.best == result.history["best"].max() == sum(result.solution) > result.history["best"][-1]


def test_each_stop_rule():
    def ended(**stop):
        result = gadesk.run(settings(population=20, stop=stop))
        assert [result.stopped_by] == list(stop)
        return result

    assert ended(generations=0).evaluations == 20
    assert ended(evaluations=200).generations == 9
    assert ended(seconds=0.02).seconds >= 0.02
    best = ended(target=25).history["best"]
    assert best[-1] >= 25 > best[:-1].max()
    best = ended(stall=7).history["best_ever"]
    assert best[-1] == best[-8] and (len(best) == 8 or best[-9] < best[-8])
    assert ended(convergence=0.51).generations >= 1


def test_a_run_cut_short_by_the_clock_is_a_prefix():
    short = gadesk.run(settings(stop={"seconds": 0.01}))
    longer = gadesk.run(settings(stop={"generations": short.generations + 5}))
    np.testing.assert_array_equal(longer.history["mean"][:-5], short.history["mean"])


def test_an_edit_takes_effect_at_the_next_generation_and_replays():
    straight, edited = run_to(10, recipe()), run_to(10, recipe())
    edited.change(revise(edited.recipe, {"algorithm.population": 7, "algorithm.mutation.rate": 0.3}))
    run_to(20, edited)
    np.testing.assert_array_equal(edited.history.rows[:11], straight.history.rows)
    assert [len(edited.at(number).genomes) for number in (10, 11)] == [30, 7]
    assert edited.replays_from == 0


def test_an_edit_that_is_taken_back_leaves_no_trace():
    run = run_to(5, original := recipe())
    run.change(revise(original, {"algorithm.elites": 2}))
    run.change(original)
    assert len(run.edits) == 1
    assert_same_run(run_to(9, run), run_to(9, recipe()))


def test_a_changed_problem_scores_the_elites_and_the_best_again():
    run = run_to(30, recipe("date", elites=2))
    run.change(revise(run.recipe, {"problem.date": "0100-01-01"}))
    generation = run.advance()
    np.testing.assert_array_equal(generation.scores, score(run.recipe.task, generation.genomes))
    np.testing.assert_array_equal(
        generation.best.scores, score(run.recipe.task, generation.best.genome[None])
    )
