"""Islands are blocks of rows that breed apart. Now and then their best travel to the next one."""

from itertools import pairwise

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.engine.generation import Generation
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.scores import ranking
from gadesk.operators.niches import shared


def shores(size: int, islands: int) -> list[slice]:
    """The rows of each island. A population too small to be divided is one."""
    islands = islands if size >= 2 * islands else 1
    return [slice(*ends) for ends in pairwise(size * place // islands for place in range(islands + 1))]


def migration(scores: Floats, islands: list[slice], migrants: int) -> Integers:
    """Who is in each row after copies of each island's best have replaced the worst of the next, in a
    ring."""
    rows, ranked = np.arange(len(scores)), [each.start + ranking(scores[each]) for each in islands]
    count = min(migrants, min(map(len, ranked)) // 2)
    for source, target in pairwise([*ranked, ranked[0]]):
        rows[target[-count:]] = source[:count]
    return rows


def as_candidates(genomes: Genomes, scores: Floats, recipe: Recipe) -> Floats:
    """The scores by which parents are chosen on one island."""
    if (radius := recipe.algorithm.sharing) is None:
        return scores
    return shared(recipe.task.encoding.traits(genomes), scores, radius, recipe.task.maximises)


def chances(generation: Generation, recipe: Recipe) -> Floats:
    """Each individual's true chance of being any one parent."""
    size, selection, parts = len(generation.scores), recipe.algorithm.selection, []
    for rows in shores(size, recipe.algorithm.islands):
        scores = as_candidates(generation.genomes[rows], generation.scores[rows], recipe)
        parts.append(selection.probabilities(scores, recipe.task, generation.number) * (len(scores) / size))
    return np.concatenate(parts)
