"""The genetic algorithm. The next generation is a pure function of the last one and the recipe."""

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import kernel
from gadesk.core.memory import copy_row
from gadesk.core.problem import Problem
from gadesk.core.random import KEYS_PER_STAGE, derive_key
from gadesk.engine.generation import Best, Brood, Generation
from gadesk.engine.history import COLUMNS, survey
from gadesk.engine.recipe import Recipe

CREATE, SELECT, CROSS, MUTATE, IMPROVE = range(0, 5 * KEYS_PER_STAGE, KEYS_PER_STAGE)

_NO_RECORD = np.empty((0, 0))


def first_generation(recipe: Recipe) -> Generation:
    problem, algorithm = recipe.problem, recipe.algorithm
    key = derive_key(recipe.seed, 0)
    genomes = problem.encoding.random(algorithm.population, key + CREATE)
    algorithm.improvement.improve(genomes, problem, key + IMPROVE)
    return _conclude(problem, 0, genomes, problem.score(genomes), None, len(genomes), [])


def next_generation(previous: Generation, recipe: Recipe) -> Generation:
    problem, algorithm = recipe.problem, recipe.algorithm
    number, genomes, scores = previous.number + 1, previous.genomes, previous.scores
    size = algorithm.population
    broods: list[Brood] = []
    for births in algorithm.replacement.rounds(size, min(algorithm.elites, len(genomes))):
        key = derive_key(recipe.seed, number, len(broods))
        selected = algorithm.selection.select(scores, problem, number - 1, births + births % 2, key + SELECT)
        offspring = genomes.take(selected.parents, axis=0)
        crossed = algorithm.crossover.cross(offspring, problem, key + CROSS)
        offspring = offspring[:births]  # With an odd number of places the last child is dropped.
        mutated = algorithm.mutation.mutate(offspring, problem, key + MUTATE)
        algorithm.improvement.improve(offspring, problem, key + IMPROVE)
        offspring_scores = problem.score(offspring)
        survivors = algorithm.replacement.survivors(scores, offspring_scores, size)
        genomes, scores = gather(survivors, genomes, scores, offspring, offspring_scores)
        broods.append(Brood(selected, crossed, mutated, offspring_scores, survivors))
    return _conclude(problem, number, genomes, scores, previous.best, previous.evaluations + size, broods)


def rescored(generation: Generation, problem: Problem) -> Generation:
    """The same individuals under a changed problem, for which the old scores mean nothing."""
    genome = generation.best.genome
    best = Best(genome, problem.score(genome[None]), generation.number)
    scores = problem.score(generation.genomes)
    return _conclude(problem, generation.number, generation.genomes, scores, best, generation.evaluations, [])


def _conclude(
    problem: Problem,
    number: int,
    genomes: Genomes,
    scores: Floats,
    best: Best | None,
    evaluations: int,
    broods: list[Brood],
) -> Generation:
    summary = np.empty(len(COLUMNS))
    record = _NO_RECORD if best is None else best.scores
    leader, all_invalid = survey(
        scores, record, number, evaluations, problem.encoding.diversity(genomes), summary
    )
    if best is None or leader >= 0:
        best = Best(genomes[leader].copy(), scores[leader : leader + 1].copy(), number)
    return Generation(number, genomes, scores, best, evaluations, all_invalid, summary, broods)


def gather(
    survivors: Integers, parents: Genomes, parent_scores: Floats, children: Genomes, child_scores: Floats
) -> tuple[Genomes, Floats]:
    genomes = np.empty((len(survivors), parents.shape[1]), parents.dtype)
    scores = np.empty((len(survivors), parent_scores.shape[1]))
    _gather(survivors, parents, parent_scores, children, child_scores, genomes, scores)
    return genomes, scores


@kernel
def _gather(
    survivors: Integers,
    parents: Genomes,
    parent_scores: Floats,
    children: Genomes,
    child_scores: Floats,
    genomes: Genomes,
    scores: Floats,
) -> None:
    for row in range(len(survivors)):
        source = survivors[row]
        if source < len(parents):
            copy_row(parents, source, genomes, row)
            copy_row(parent_scores, source, scores, row)
        else:
            copy_row(children, source - len(parents), genomes, row)
            copy_row(child_scores, source - len(parents), scores, row)
