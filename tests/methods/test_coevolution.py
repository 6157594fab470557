"""Scores that depend on the others are never stale, and never make a lucky answer."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import InputError
from gadesk.encodings.binary import Binary
from gadesk.engine.resolve import revise
from gadesk.engine.run import Run
from gadesk.evaluation.evaluator import LoggedEvaluator, OutsideTask
from gadesk.evaluation.scores import OBJECTIVE
from gadesk.evaluation.task import Goal
from gadesk.methods.coevolution import RIVALS
from gadesk.methods.contests import LoggedContest
from gadesk.teaching.transition import Transition
from tests.support import assert_same_generation, recipe, run_to, settings

EACH_OTHER = {"opponents": "each_other"}
PARASITES = {"inputs": 6, "tested_on": "parasites", "cases": 8}
WAYS = [
    {"elites": 5},
    {"replacement": "steady_state"},
    {"replacement": "best_of_both"},
    {"replacement": "crowding", "selection": "everyone"},
    {"islands": 2, "migration": 2, "elites": 1},
    {"restart": 1},
]


@pytest.mark.parametrize("algorithm", WAYS, ids=str)
@pytest.mark.parametrize(
    ("kind", "problem"), [("prisoners_dilemma", EACH_OTHER), ("sorting_network", PARASITES)]
)
def test_every_score_was_won_among_the_living(kind, problem, algorithm):
    run = Run.of(recipe(kind, problem=problem, population=13, **algorithm))
    generations = [run.advance() for _ in range(8)]
    for generation in generations:
        rivals = generation.state.arrays.get(RIVALS, generation.genomes)
        fresh = run.recipe.task.contest.play(generation.genomes, rivals)
        np.testing.assert_array_equal(generation.scores[:, OBJECTIVE], fresh.objectives)
        assert_same_generation(run.at(generation.number), generation)


def test_the_answer_is_the_last_leader_and_not_an_early_score():
    result = gadesk.run(settings("prisoners_dilemma", problem=EACH_OTHER | {"moves": 1}, elites=2))
    assert result.history["best"][0] > 2.5  # Among random players, a defector does well.
    assert result.best == result.history["best"][-1] < 1.5
    assert "latest leader" in result.certainty


def test_the_inside_page_gets_the_scores_that_children_won():
    run = run_to(2, recipe("prisoners_dilemma", problem=EACH_OTHER, elites=3))
    before = run.current
    mating = Transition(before, run.advance(), run.recipe).mating(1)
    np.testing.assert_array_equal(mating.scores, run.current.scores[mating.rows])
    assert any("Everyone plays everyone" in step.text for step in run.recipe.method.outline())


def test_a_limit_of_calls_ends_the_run_before_a_generation_that_it_cannot_pay_for():
    result = gadesk.run(settings("auction", population=20, stop={"calls": 70}))
    assert (result.stopped_by, result.calls, result.generations) == ("calls", 60, 2)


def test_what_would_use_old_scores_is_refused():
    with pytest.raises(InputError, match=r"depend on the others; choose from genetic$"):
        recipe("auction", method="cma_es")
    with pytest.raises(InputError, match="luck"):
        recipe("prisoners_dilemma", problem=EACH_OTHER, stop={"target": 3})


def test_a_change_of_the_rules_is_followed_and_replayed():
    run = run_to(3, recipe("prisoners_dilemma"))
    run.change(revise(run.recipe, {"problem.opponents": "each_other"}))
    middle = run_to(5, run).current
    run.change(revise(run.recipe, {"problem.opponents": "always_defect"}))
    assert run_to(7, run).current.best.objective <= 1
    assert_same_generation(run.at(5), middle)


def rarity(population):
    return np.abs(population - population.mean(axis=0)).sum(axis=1)


class Rarity(OutsideTask):
    """Stands in for a user's function of the whole population."""

    encoding = Binary(30)
    goals = (Goal("Rarity", maximises=True),)

    @cached_property
    def contest(self):
        return LoggedContest(self)

    @cached_property
    def asked(self):
        return []

    def evaluator(self, log):
        class Calling(LoggedEvaluator):
            def obtain(self, genomes, seeds, record):
                self.task.asked.append(len(genomes))
                self.calls += len(genomes)
                record(slice(None), rarity(genomes)[:, None])

        return Calling(self, log)


def test_an_outside_fitness_sees_each_population_once_and_whole():
    plain = recipe(population=10, elites=4, mutation__rate=0)
    task = Rarity(plain.problem, {})
    run = run_to(6, plain.with_task(task))
    past = [run.at(number) for number in range(7)]
    assert task.asked == [10] * 7

    # The elites keep their rows in the fork, but meet others.
    fork = run.fork(3)
    mutation = plain.algorithm.mutation.model_copy(update={"rate": 0.3})
    algorithm = plain.algorithm.model_copy(update={"mutation": mutation})
    fork.change(plain.model_copy(update={"algorithm": algorithm}).with_task(task))
    for generation in [*past, fork.advance()]:
        np.testing.assert_array_equal(generation.scores[:, OBJECTIVE], rarity(generation.genomes))


def test_damaged_parasites_are_replaced():
    run = run_to(1, recipe("sorting_network", problem=PARASITES))
    run.current = replace(run.current, state=replace(run.current.state, arrays={RIVALS: np.ones((3, 99))}))
    assert run.advance().state.arrays[RIVALS].shape == (8, 6)


def test_an_experiment_counts_a_network_only_once_it_sorts_everything():
    problem = {"inputs": 8, "cases": 8}
    design = {"repeats": 2, "vary": {"problem.tested_on": ["random", "parasites"]}}
    given = settings("sorting_network", problem=problem, stop={"generations": 30, "target": 22})
    found = gadesk.experiment(given | {"experiment": design}, workers=1)
    for row in range(4):
        alone = gadesk.run(found.recipe(row))
        unsorted = alone.history["answer_violation"] > 0
        assert (unsorted & (alone.history["violation"] == 0)).any()
        np.testing.assert_array_equal(np.isnan(found.history(row)["best_ever"]), unsorted)
