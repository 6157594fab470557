"""Each lesson shows what its notes claim: with its own seed, and with most others."""

import numpy as np
import pytest

from gadesk.encodings.rules.language import COPIES, PREDICTION
from gadesk.engine.history import by_column
from gadesk.engine.resolve import revise
from gadesk.engine.run import Run
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.methods.xcs.method import rules_in
from gadesk.storage.lessons import glossary, lessons
from gadesk.teaching.schemata import Schema


def finished(recipe, **changes):
    run = Run.of(revise(recipe, {path.replace("__", "."): value for path, value in changes.items()}))
    run.finish()
    return run


def history(run):
    return by_column(run.history.rows)


def best(run):
    return run.current.best.objective


def chances(run, number):
    return run.recipe.algorithm.selection.probabilities(run.at(number).scores, run.recipe.task, number)


def simple(run):
    return history(run)["mean"][-1] >= history(run)["mean"][0] + 2


def convergence(run):
    stuck_on_zero = (run.current.genomes.mean(axis=0) <= 0.1).any()
    never_settles = finished(run.recipe, algorithm__mutation__rate=0.05).stopped_by() == "generations"
    return run.stopped_by() == "convergence" and stuck_on_zero and never_settles


def encoding(penalty, repair, permutation):
    mostly_no_tours = (
        np.mean([penalty.recipe.task.penalised_violation(each) > 0 for each in penalty.at(0).genomes]) > 0.9
    )
    return mostly_no_tours and best(permutation) < min(best(repair), best(penalty))


def rank(ranked, roulette):
    owned = np.sort(chances(roulette, 0))[-3:].sum() > 0.5 and chances(ranked, 0).max() < 0.1
    return owned and history(roulette)["diversity"][2] < 0.75 < history(ranked)["diversity"][2]


def boltzmann(run):
    mean = history(run)["mean"]
    return chances(run, 0).max() < 1.1 / 30 and abs(mean[10] - mean[0]) < 3 and mean[-1] > 28.5


def elitism(without, run):
    if best(finished(run.recipe, algorithm__elites=19)) >= best(run):
        return False
    return np.diff(history(without)["best"]).min() < 0 <= np.diff(history(run)["best"]).min() and best(
        run
    ) > best(without)


def blocks(run):
    generations = [run.at(number) for number in range(41)]
    schemata = [Schema.parse("****" * block + "1111", 20) for block in range(5)]
    counts = np.array([[schema.members(each.genomes).sum() for each in generations] for schema in schemata])
    bounds = [schemata[0].bound_in(each, run.recipe).value for each in generations[:-1]]
    return (
        counts[0, -1] > 50
        and counts[0, 1:].mean() > np.mean(bounds)
        and (counts[1:, 10] > 3 * counts[1:, 0]).sum() >= 2
    )


def deception(two_points, uniform):
    def complete(run):
        return run.current.genomes.reshape(-1, 6, 5).all(axis=2).mean()

    return uniform.current.genomes.mean() < 0.25 and complete(two_points) > complete(uniform) + 0.3


def programming(run):
    return run.stopped_by() == "target" and run.recipe.task.details(run.current.best.genome)["hits"] == 20


def niches(plain, crowding, sharing):
    def peaks(run):
        high = run.current.genomes[run.current.scores[:, OBJECTIVE] > 0.5]
        return len(np.unique((5 * high).astype(int)))

    return peaks(plain) <= 2 and peaks(crowding) == peaks(sharing) == 5


def step_size(fixed, comma, alone):
    successes = alone.history.measures["success_rate"][1:].mean()
    shrinks = comma.history.measures["step_size"][-1] < 1e-3
    timid = best(finished(alone.recipe, algorithm__method__success=0.7)) > 0.1
    return 0.13 < successes < 0.2 and best(fixed) > 1000 * best(alone) and shrinks and timid


def valley(round_cloud, gradient, turning):
    return 1000 * best(turning) < min(best(round_cloud), best(gradient))


def tabu(climber, forgetful, run):
    circles = len(set(forgetful.history.measures["current"][-50:])) <= 2
    return circles and best(run) > max(best(climber), best(forgetful))


def pressure(plain, ranked, scaled):
    return best(plain) < best(ranked) < best(scaled)


def diploid(haploid, run):
    def after_swings(each):
        return each.history.measures["attained"].reshape(-1, 10)[4:, :3].mean()

    converged = history(haploid)["diversity"][-1] < history(run)["diversity"][-1]
    return converged and after_swings(run) > after_swings(haploid)


def bloat(controlled, run):
    def size(run, number):
        return run.recipe.task.encoding.sizes(run.at(number).genomes).mean()

    last = run.current.number
    grows_for_nothing = size(run, last) > 1.5 * size(run, run.current.best.generation)
    return grows_for_nothing and size(run, last) > 4 * size(controlled, last) and best(controlled) > 0.9


def ant(chance, run):
    looks_around = "if-food" in run.recipe.task.solution(run.current.best.genome)
    return looks_around and history(run)["best"][0] < 60 and best(run) / 2 < best(chance) < best(run)


def protein(turns_alone, run):
    task, fold = run.recipe.task, run.current.best.genome
    mutants = (fold + np.vstack([shift * np.eye(len(fold), dtype=fold.dtype) for shift in (1, 2)])) % 3
    places = np.array(task.solution(fold))
    outwards = np.abs(places - places.mean(axis=0)).sum(axis=1)
    has_core = outwards[task.hydrophobic == 1].mean() < outwards[task.hydrophobic == 0].mean()
    mostly_collide = (task.evaluate(mutants).constraints > 0).mean() > 0.5
    return has_core and mostly_collide and history(run)["best"][3] < best(turns_alone) > -11


def thumb(*runs):
    return best(runs[-1]) > max(map(best, runs[:-1]))


def classifiers(run):
    rules = rules_in(run.current.state, run.recipe.task.language)
    thickest = rules.take(np.argsort(-rules.figures[COPIES], kind="stable")[:16])
    general = (run.recipe.task.language.tested(thickest.conditions).sum(axis=1) == 3).all()
    payoffs = sorted(thickest.figures[PREDICTION].round())
    counts = run.history.measures["rules"]
    shrinks = counts[-1] < counts.max() / 3
    return run.at(40).best.objective == 1 and general and payoffs == [0] * 8 + [1000] * 8 and shrinks


def cooperation(run):
    means = history(run)["mean"]
    return means[:40].min() < means[0] - 0.1 and means[-20:].mean() > 2.6


def parasites(random_cases, with_parasites):
    return with_parasites.current.best.feasible and not random_cases.current.best.feasible


def bidding(second_price, first_price):
    shares = [run.current.genomes.mean() for run in (first_price, second_price)]
    profits = [history(run)["mean"][-1] for run in (first_price, second_price)]
    return np.allclose(shares, [2 / 3, 1], atol=0.03) and np.allclose(profits, 1 / 12, atol=0.004)


@pytest.mark.parametrize("name", lessons())
def test_the_lesson_shows_what_it_claims(name):
    lesson, claim = lessons()[name], globals()[name]
    session = lesson.session()
    assert session.active.run.current is None and lesson.title in session.notes
    session.active.run.finish()
    assert claim(*(entry.run for entry in session.entries))
    others = [claim(*map(finished, lesson.recipes(seed=seed).values())) for seed in range(10, 20)]
    assert sum(others) >= 6, others


def test_the_glossary_has_the_slides_terms():
    terms = "Chromosome Gene Allele Genome Genotype Phenotype Diploid Haploid Crossover Mutation Fitness"
    assert set(terms.split()) <= glossary().keys()
