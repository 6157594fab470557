"""The best individual when scores are noisy. The highest score seen would only be the luckiest draw."""

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.engine.generation import Best
from gadesk.evaluation.scores import FITNESS, VIOLATION
from gadesk.evaluation.scoring import score
from gadesk.evaluation.task import Task

SAMPLES = 16


def confirmed_best(task: Task, champion: Best | None, challenger: Genomes, number: int, key: int) -> Best:
    """A champion holds until fresh scores show a challenger to be better.

    Scores that decide a contest lean to the winner's side, so the value that is reported is the mean of
    other scores, which decide nothing. Both means grow surer with each generation.
    """

    def means(genome: Genomes, draw: int) -> tuple[Floats, float]:
        scores = score(task, np.tile(genome, (2 * SAMPLES, 1)), key + draw)
        return scores[:SAMPLES].mean(axis=0, keepdims=True), float(scores[SAMPLES:, FITNESS].mean())

    scores, standing = means(challenger, 0)
    if champion is not None and champion.samples > 1:  # With one, it comes from before the noise.
        more, more_standing = means(champion.genome, 1)
        samples = champion.samples + SAMPLES
        old, new = champion.samples / samples, SAMPLES / samples
        champion = champion._replace(
            scores=old * champion.scores + new * more,
            standing=old * champion.standing + new * more_standing,
            samples=samples,
        )
        holds = (-champion.violation, champion.standing) >= (-scores[0, VIOLATION], standing)
        if holds or np.array_equal(champion.genome, challenger):
            return champion
    return Best(challenger.copy(), scores, number, SAMPLES, standing)
