"""The best individual when scores are noisy. The highest score seen would only be the luckiest draw."""

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.problem import Problem
from gadesk.core.scores import ranking
from gadesk.engine.generation import Best

SAMPLES = 16


def confirmed_best(
    problem: Problem, champion: Best | None, challenger: Genomes, number: int, key: int
) -> Best:
    """The champion's mean grows surer each generation, until fresh scores show a challenger to be better."""

    def mean_of(genome: Genomes, draw: int) -> Floats:
        scores = problem.score(np.tile(genome, (SAMPLES, 1)), key + draw)
        return np.asarray(scores.mean(axis=0, keepdims=True))

    if champion is not None:
        samples = champion.samples + SAMPLES
        scores = (champion.scores * champion.samples + mean_of(champion.genome, 0) * SAMPLES) / samples
        holds = ranking(np.concatenate([scores, mean_of(challenger, 1)]))[0] == 0
        if holds or np.array_equal(champion.genome, challenger):
            return champion._replace(scores=scores, samples=samples)
    # The scores that won the contest were lucky too, so they are not kept.
    return Best(challenger.copy(), mean_of(challenger, 2), number, SAMPLES)
