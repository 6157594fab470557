"""From one generation to the next: the method makes a state, and this adds the answer and the figures."""

from dataclasses import replace

import numpy as np

from gadesk.core.arrays import BYTE
from gadesk.engine.best import best_of_front, simplest_equal
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN, COLUMNS, survey
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.own.running import answering, beside
from gadesk.evaluation.scores import Population
from gadesk.methods.archive import Archiving
from gadesk.methods.base import Keys
from gadesk.methods.contests import contest_of
from gadesk.methods.genetic import SCORE_KEYS
from gadesk.methods.resampling import NOISE, RESCORE_KEYS
from gadesk.methods.state import Best, State

_NO_RECORD = np.empty((0, 0))
_WIDTH = len(COLUMNS)
_BEST_EVER = COLUMN["best_ever"]
_CALLS = COLUMN["calls"]


def first_generation(recipe: Recipe, evaluate: Evaluator) -> Generation:
    with answering(beside(evaluate, 0)):
        state = recipe.method.start(recipe.task, evaluate, Keys(recipe.seed, 0))
    generation = concluded(state, None, 0, evaluate)
    if recipe.task.has_front and evaluate.costly:  # The calls that set the corner are not wasted.
        return with_more_on_front(generation, Population.joined(evaluate.scored), recipe, evaluate)
    return generation


def next_generation(previous: Generation, recipe: Recipe, evaluate: Evaluator) -> Generation:
    number = previous.number + 1
    keys = Keys(recipe.seed, number)
    if recipe.algorithm.own_functions:
        with answering(beside(evaluate, number)):
            state = recipe.method.step(previous.state, recipe.task, evaluate, keys)
    else:  # A small generation takes only microseconds.
        state = recipe.method.step(previous.state, recipe.task, evaluate, keys)
    return concluded(state, previous, number, evaluate)


def rescored(generation: Generation, recipe: Recipe, evaluate: Evaluator) -> Generation:
    """The same individuals under a changed fitness, for which the old scores mean nothing."""
    number = generation.number
    genome = generation.best.genome[None]
    keys = Keys(recipe.seed, number, rounds=-1)
    key, best, population = keys.next(), generation.best, generation.population
    if contest_of(recipe.task) is None:  # Otherwise the method scores them together, and names the answer.
        best = Best.of(Population(genome, evaluate(genome, key + RESCORE_KEYS)), 0, number)
        population = Population(generation.genomes, evaluate(generation.genomes, key + SCORE_KEYS))
    state = recipe.method.take_over(population, recipe.task, evaluate, keys)
    state.evaluations = 0
    return concluded(state, replace(generation, best=best), number, evaluate)


def handed_over(generation: Generation) -> Generation:
    """The same generation for another method, to which the last one's memory means nothing."""
    memory = {name: array for name, array in generation.state.arrays.items() if name == NOISE}
    return replace(generation, state=State(generation.population, memory, best=generation.best))


def with_more_on_front(
    generation: Generation, scored: Population, recipe: Recipe, evaluate: Evaluator
) -> Generation:
    """A generation whose archive has been offered more, such as a next one that was cut short."""
    if not isinstance(recipe.method, Archiving) or generation.best.reference is None:
        return generation
    state = replace(generation.state)
    summary = generation.summary.copy()
    recipe.method.offer(generation.state, state, [scored], recipe.task)
    state.best = best_of_front(state, generation, generation.number, evaluate, summary)
    return replace(generation, state=state, best=state.best, summary=summary)


def concluded(state: State, previous: Generation | None, number: int, evaluate: Evaluator) -> Generation:
    task = evaluate.task
    population = state.population
    evaluations = state.evaluations_made
    trials = state.trials
    restarts = state.restarts
    best = None
    if previous is not None:
        evaluations += previous.evaluations
        trials += previous.trials
        restarts += previous.restarts
        best = previous.best

    summary = np.empty(_WIDTH)
    record = _NO_RECORD if best is None else best.scores
    diversity = task.encoding.diversity(population.genomes) if state.diversity is None else state.diversity
    leader, all_invalid = survey(
        population.genomes.view(BYTE),
        population.scores,
        record,
        number,
        evaluations,
        trials,
        restarts,
        evaluate.calls,
        diversity,
        task.scores_repeat,
        summary,
    )
    if state.best is not None:
        best = state.best
        summary[_BEST_EVER] = best.objective
    elif task.has_front:
        best = best_of_front(state, previous, number, evaluate, summary)
        summary[_CALLS] = evaluate.calls  # Finding the first corner takes some.
    elif best is None or leader >= 0:
        best = Best.of(population, simplest_equal(population, leader, task), number)
    state.best = best
    return Generation(number, state, best, evaluations, trials, restarts, all_invalid, summary)
