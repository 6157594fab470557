"""The genetic algorithm. The next generation is a pure function of the last one and the recipe."""

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.fronts import rank_fronts
from gadesk.core.problem import Problem
from gadesk.core.random import KEYS_PER_STAGE, derive_key
from gadesk.core.scores import ranking
from gadesk.engine.generation import Best, Brood, Generation, trace
from gadesk.engine.history import COLUMN, COLUMNS, survey
from gadesk.engine.noise import confirmed_best
from gadesk.engine.recipe import Recipe
from gadesk.engine.tradeoffs import front_as_best
from gadesk.operators.method.base import REMEMBERED, Memory, Trail
from gadesk.operators.replacement.base import Births

CREATE, SELECT, CROSS, MUTATE, IMPROVE, SCORE, RESCORE, CONFIRM = range(0, 8 * KEYS_PER_STAGE, KEYS_PER_STAGE)

_NO_RECORD = np.empty((0, 0))


def first_generation(recipe: Recipe) -> Generation:
    problem, algorithm = recipe.problem, recipe.algorithm
    if not algorithm.method.breeds:
        return _searched(None, recipe)
    key = derive_key(recipe.seed, 0)
    genomes = problem.encoding.random(algorithm.population, key + CREATE)
    if (seeds := problem.seeds()) is not None:
        genomes[: len(seeds)] = seeds
    algorithm.improvement.improve(genomes, problem, key + IMPROVE)
    return _conclude(problem, 0, genomes, problem.score(genomes, key + SCORE), None, len(genomes), [], key)


def next_generation(previous: Generation, recipe: Recipe) -> Generation:
    problem, algorithm = recipe.problem, recipe.algorithm
    if not algorithm.method.breeds:
        return _searched(previous, recipe)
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
        offspring_scores = problem.score(offspring, key + SCORE)
        genomes, scores, placed = algorithm.replacement.replace(
            genomes,
            scores,
            Births(offspring, offspring_scores, selected.parents),
            problem,
            size,
            bool(broods),
        )
        broods.append(Brood(key, selected, crossed, mutated, offspring, offspring_scores, placed))
    if problem.noisy:  # Otherwise a survivor would keep one lucky score for ever.
        carried = trace(broods, len(previous.genomes))[0] < len(previous.genomes)
        scores[carried] = problem.score(genomes[carried], key + RESCORE)
    return _conclude(
        problem, number, genomes, scores, previous.best, previous.evaluations + size, broods, key
    )


def _searched(previous: Generation | None, recipe: Recipe) -> Generation:
    """A generation of a baseline. One that takes over from another search starts at the best so far."""
    problem, algorithm = recipe.problem, recipe.algorithm
    number, earlier, best, memory = 0, 0, None, None
    if previous is not None:
        number, earlier, best = previous.number + 1, previous.evaluations, previous.best
        memory = previous.memory or Memory(best.genome[None], best.scores, np.zeros(REMEMBERED))
    trail = Trail(problem, algorithm.mutation, recipe.seed, number, earlier, algorithm.population)
    memory = algorithm.method.search(trail, memory)
    key = derive_key(recipe.seed, number)
    generation = _conclude(problem, number, trail.genomes, trail.scores, best, earlier + trail.done, [], key)
    return generation._replace(all_invalid=False, memory=memory)  # It needs no valid parents to go on.


def rescored(generation: Generation, recipe: Recipe) -> Generation:
    """The same individuals under a changed problem, for which the old scores mean nothing."""
    problem, number, genomes = recipe.problem, generation.number, generation.genomes
    key = derive_key(recipe.seed, number, -1)
    best = Best(generation.best.genome, problem.score(generation.best.genome[None], key + RESCORE), number)
    scores = problem.score(genomes, key + SCORE)
    return _conclude(problem, number, genomes, scores, best, generation.evaluations, [], key)


def _conclude(
    problem: Problem,
    number: int,
    genomes: Genomes,
    scores: Floats,
    best: Best | None,
    evaluations: int,
    broods: list[Brood],
    key: int,
) -> Generation:
    summary = np.empty(len(COLUMNS))
    if (tradeoff := problem.tradeoff) is not None and not broods:  # Later, replacement does this.
        rank_fronts(scores, tradeoff)
    record = _NO_RECORD if best is None else best.scores
    leader, all_invalid = survey(
        scores, record, number, evaluations, problem.encoding.diversity(genomes), summary
    )
    if tradeoff is not None:
        best = front_as_best(tradeoff, genomes, scores, best if broods else None, number, summary)
    elif problem.noisy:
        best = confirmed_best(problem, best, genomes[ranking(scores)[0]], number, key + CONFIRM)
        summary[COLUMN["best_ever"]] = best.objective
    elif best is None or leader >= 0:
        best = Best(genomes[leader].copy(), scores[leader : leader + 1].copy(), number)
    return Generation(number, genomes, scores, best, evaluations, all_invalid, summary, broods)
