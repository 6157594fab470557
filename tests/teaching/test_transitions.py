"""What the Inside page says about a generation is what happened in it."""

import numpy as np
import pytest

from gadesk.operators.improvement.base import NoImprovement
from gadesk.teaching.pedigree import pedigree
from gadesk.teaching.recall import Recall
from gadesk.teaching.transition import COPY, CROSSOVER, MUTATION
from tests.support import assert_same_generation, recipe, run_to, score
from tests.test_contracts import recipes_of

CASES = [("knapsack", {}), ("tsp", {}), ("phrase", {}), ("function", {"name": "sphere", "dimensions": 6})]
CASES += [("symbolic_regression", {})]


def recent(made_from, generations=3):
    run = run_to(generations, made_from)
    return Recall(run).recent(run.current)


@pytest.mark.parametrize("case", CASES, ids=[kind for kind, _ in CASES])
def test_the_child_drawn_is_the_child_in_the_population(case):
    for each in (each for each in recipes_of(case).values() if each.algorithm.applies("crossover")):
        transition, encoding, explained = recent(each)[-1], each.task.encoding, set()
        for index in range(transition.mating_count):
            mating = transition.mating(index)
            parents = mating.pool.genomes[mating.parents]
            np.testing.assert_array_equal(mating.pool.scores, score(each.task, mating.pool.genomes))
            if isinstance(each.algorithm.improvement, NoImprovement):
                np.testing.assert_array_equal(mating.mutated, mating.children)
            for child, row in enumerate(mating.rows):
                for parent in (0, 1):
                    inherited = (mating.mutated_origins[child] == parent) & ~mating.mutated_genes[child]
                    assert set(mating.mutated[child][inherited]) <= {*parents[parent], 0}
                    if encoding.name in ("binary", "value", "symbol"):
                        assert (mating.mutated[child] == parents[parent])[inherited].all()
                if row is not None:
                    np.testing.assert_array_equal(mating.children[child], transition.after.genomes[row])
                    assert transition.mating_of(row) == index
                    explained.add(row)
        for row in set(range(13)) - explained:
            if transition.survivors[row] in transition.survivors[list(explained)]:
                assert each.algorithm.islands > 1  # A migrant is a second copy of a child.
                continue
            assert transition.mating_of(row) is None
            assert (transition.before.genomes == transition.after.genomes[row]).all(axis=1).any()


def test_a_subtrees_origins_cover_exactly_the_grafted_branch():
    transition = recent(recipe("symbolic_regression", population=40, crossover__rate=1))[-1]
    for mating in map(transition.mating, range(20)):
        parents = mating.pool.genomes[mating.parents]
        if not np.array_equal(mating.crossed[0], parents[0]):
            assert (
                mating.crossed[0][mating.origins[0] == 1].tolist() == parents[1][mating.exchanged[1]].tolist()
            )


@pytest.mark.parametrize(
    ("crossover", "mutation", "maker"), [(0, 0, COPY), (1, 0, CROSSOVER), (0, 1, MUTATION)]
)
def test_successes_are_counted_for_the_operator_that_was_at_work(crossover, mutation, maker):
    transition = recent(recipe(crossover__rate=crossover, mutation__rate=mutation))[-1]
    parents = transition.before.genomes[transition.after.broods[0].selected.parents].sum(axis=1)
    to_beat = parents.reshape(-1, 2).max(axis=1).repeat(2) if crossover else parents
    assert transition.tally[:, maker].tolist() == [30, (transition.after.genomes.sum(axis=1) > to_beat).sum()]


@pytest.mark.parametrize("replacement", ["generational", "steady_state", "best_of_both"])
@pytest.mark.parametrize("every_change", [True, False])
def test_ancestors_are_where_the_family_tree_says(replacement, every_change):
    run = run_to(12, recipe(replacement=replacement, elites=2, mutation__rate=0.02))
    everyone = [pedigree(Recall(run).recent(run.current), 0, 4, every_change=every_change)]
    assert everyone[0].scores[2] == run.current.genomes[0].sum()
    for ancestor in everyone:
        everyone += ancestor.parents
        if ancestor.row is not None:
            assert run.at(ancestor.generation).genomes[ancestor.row].sum() == ancestor.scores[2]
        if ancestor.parents:
            assert len(ancestor.parents) == (2 if ancestor.maker & CROSSOVER else 1)
            assert ancestor.improved == all(
                ancestor.scores[2] > parent.scores[2] for parent in ancestor.parents
            )
    assert len(everyone) > 4


def test_samples_of_a_long_run_are_few_even_and_true():
    run = run_to(3000, recipe())
    recall = Recall(run)
    assert recall.samples(0) == [] and not recall.complete
    samples = recall.samples(60)
    assert recall.complete and [each.after.number for each in samples] == list(range(1, 3001, 16))
    assert_same_generation(samples[100].after, run.at(1601))
