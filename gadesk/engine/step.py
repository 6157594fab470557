"""The genetic algorithm. The next generation is a pure function of the last one and the recipe."""

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.random import KEYS_PER_STAGE, derive_key
from gadesk.engine.generation import Best, Brood, Generation, trace
from gadesk.engine.history import COLUMN, COLUMNS, survey
from gadesk.engine.islands import as_candidates, migration, shores
from gadesk.engine.noise import confirmed_best
from gadesk.engine.recipe import Recipe
from gadesk.engine.restarts import is_stuck, watched
from gadesk.engine.tradeoffs import front_as_best
from gadesk.evaluation.fronts import rank_fronts
from gadesk.evaluation.scores import ranking
from gadesk.evaluation.scoring import score
from gadesk.evaluation.task import Task
from gadesk.operators.method.base import REMEMBERED, Memory, Trail
from gadesk.operators.replacement.base import Births

CREATE, SELECT, CROSS, MUTATE, IMPROVE, SCORE, RESCORE, CONFIRM = range(0, 8 * KEYS_PER_STAGE, KEYS_PER_STAGE)

_NO_RECORD, _WIDTH = np.empty((0, 0)), len(COLUMNS)


def first_generation(recipe: Recipe) -> Generation:
    return _founded(None, recipe) if recipe.algorithm.method.breeds else _searched(None, recipe)


def next_generation(previous: Generation, recipe: Recipe) -> Generation:
    task, algorithm = recipe.task, recipe.algorithm
    if not algorithm.method.breeds:
        return _searched(previous, recipe)
    if algorithm.restart and is_stuck(previous, algorithm.restart):
        return _founded(previous, recipe)
    number, size = previous.number + 1, algorithm.population
    broods: list[Brood] = []
    if algorithm.islands == 1:
        genomes, scores = _breed(previous.genomes, previous.scores, 0, size, number, recipe, broods)
    else:
        genomes, scores = _breed_apart(previous, recipe, broods)
    key, trials = broods[-1].key, previous.trials
    for brood in broods:
        trials += brood.trials
    if task.noisy:  # Otherwise a survivor would keep one lucky score for ever.
        carried = trace(broods, len(previous.genomes))[0] < len(previous.genomes)
        scores[carried] = score(task, genomes[carried], key + RESCORE)
    generation = _conclude(
        task,
        number,
        genomes,
        scores,
        previous.best,
        previous.evaluations + size,
        trials,
        previous.restarts,
        broods,
        key,
    )
    return watched(generation, previous.memory, task.maximises) if algorithm.restart else generation


def _breed(
    genomes: Genomes, scores: Floats, start: int, size: int, number: int, recipe: Recipe, broods: list[Brood]
) -> tuple[Genomes, Floats]:
    """The next `size` individuals of one island, which begins at row `start`. Adds its records to
    `broods`."""
    task, algorithm, earlier = recipe.task, recipe.algorithm, len(broods)
    for births in algorithm.replacement.rounds(size, min(algorithm.elites, len(genomes), size - 1)):
        key, pool = derive_key(recipe.seed, number, len(broods)), slice(start, start + len(genomes))
        merits = scores if algorithm.sharing is None else as_candidates(genomes, scores, recipe)
        selected = algorithm.selection.select(merits, task, number - 1, births + births % 2, key + SELECT)
        offspring = genomes.take(selected.parents, axis=0)
        crossed = algorithm.crossover.cross(offspring, task, key + CROSS)
        offspring = offspring[:births]  # With an odd number of places the last child is dropped.
        mutated = algorithm.mutation.mutate(offspring, task, key + MUTATE)
        trials = crossed.trials + algorithm.improvement.improve(offspring, task, key + IMPROVE)
        offspring_scores = score(task, offspring, key + SCORE)
        genomes, scores, placed = algorithm.replacement.replace(
            genomes,
            scores,
            Births(offspring, offspring_scores, selected.parents),
            task,
            size,
            len(broods) > earlier,
        )
        broods.append(
            Brood(key, selected, crossed, mutated, offspring, offspring_scores, placed, pool, trials)
        )
    return genomes, scores


def _breed_apart(previous: Generation, recipe: Recipe, broods: list[Brood]) -> tuple[Genomes, Floats]:
    algorithm, number = recipe.algorithm, previous.number + 1
    before = shores(len(previous.genomes), algorithm.islands)
    after = shores(algorithm.population, len(before))
    islands = [
        _breed(
            previous.genomes[old],
            previous.scores[old],
            new.start,
            new.stop - new.start,
            number,
            recipe,
            broods,
        )
        for old, new in zip(before, after, strict=True)
    ]
    genomes, scores = (np.concatenate(parts) for parts in zip(*islands, strict=True))
    if len(after) > 1 and algorithm.migrants and number % algorithm.migration == 0:
        rows = broods[-1].migration = migration(scores, after, algorithm.migrants)
        genomes, scores = genomes[rows], scores[rows]
    if recipe.task.has_front:  # Each island has ranked only its own.
        rank_fronts(scores, recipe.task.signs)
    return genomes, scores


def _founded(previous: Generation | None, recipe: Recipe) -> Generation:
    """A random population: the first, or that of a restart."""
    task, algorithm = recipe.task, recipe.algorithm
    number, evaluations, trials, restarts, best = _after(previous)
    key = derive_key(recipe.seed, number)
    genomes = task.encoding.random(algorithm.population, key + CREATE)
    if (seeds := task.starting_genomes()) is not None:
        genomes[: len(seeds)] = seeds
    trials += algorithm.improvement.found(genomes, task, key + IMPROVE)
    scores = score(task, genomes, key + SCORE)
    generation = _conclude(
        task,
        number,
        genomes,
        scores,
        best,
        evaluations + len(genomes),
        trials,
        restarts + bool(number),
        [],
        key,
    )
    return watched(generation, None, task.maximises) if algorithm.restart else generation


def _after(previous: Generation | None) -> tuple[int, int, int, int, Best | None]:
    """The next number, and the evaluations, trials, restarts and best so far."""
    if previous is None:
        return 0, 0, 0, 0, None
    return previous.number + 1, previous.evaluations, previous.trials, previous.restarts, previous.best


def _searched(previous: Generation | None, recipe: Recipe) -> Generation:
    """A generation of a baseline. One that takes over from another search starts at the best so far."""
    task, algorithm = recipe.task, recipe.algorithm
    (number, earlier, trials, restarts, best), memory = _after(previous), None
    if previous and best:
        memory = previous.memory or Memory(best.genome[None], best.scores, np.zeros(REMEMBERED))
    trail = Trail(task, algorithm.mutation, recipe.seed, number, earlier, algorithm.population)
    memory = algorithm.method.search(trail, memory)
    key = derive_key(recipe.seed, number)
    generation = _conclude(
        task, number, trail.genomes, trail.scores, best, earlier + trail.done, trials, restarts, [], key
    )
    return generation._replace(memory=memory)


def rescored(generation: Generation, recipe: Recipe) -> Generation:
    """The same individuals under a changed problem, for which the old scores mean nothing."""
    task, number, genomes = recipe.task, generation.number, generation.genomes
    key = derive_key(recipe.seed, number, -1)
    best = Best(generation.best.genome, score(task, generation.best.genome[None], key + RESCORE), number)
    scores = score(task, genomes, key + SCORE)
    return _conclude(
        task,
        number,
        genomes,
        scores,
        best,
        generation.evaluations,
        generation.trials,
        generation.restarts,
        [],
        key,
    )


def _conclude(
    task: Task,
    number: int,
    genomes: Genomes,
    scores: Floats,
    best: Best | None,
    evaluations: int,
    trials: int,
    restarts: int,
    broods: list[Brood],
    key: int,
) -> Generation:
    summary = np.empty(_WIDTH)
    if task.has_front and not broods:  # Later, replacement does this.
        rank_fronts(scores, task.signs)
    record = _NO_RECORD if best is None else best.scores
    leader, all_invalid = survey(
        scores, record, number, evaluations, trials, restarts, task.encoding.diversity(genomes), summary
    )
    if task.has_front:
        best = front_as_best(task, genomes, scores, best if broods else None, number, summary)
    elif task.noisy:
        best = confirmed_best(task, best, genomes[ranking(scores)[0]], number, key + CONFIRM)
        summary[COLUMN["best_ever"]] = best.objective
    elif best is None or leader >= 0:
        if not task.encoding.linear:
            equals = np.flatnonzero((scores[:, :2] == scores[leader, :2]).all(axis=1))
            leader = equals[task.encoding.simplest(genomes[equals])]
        best = Best(genomes[leader].copy(), scores[leader : leader + 1].copy(), number)
    return Generation(
        number, genomes, scores, best, evaluations, all_invalid, summary, broods, None, trials, restarts
    )
