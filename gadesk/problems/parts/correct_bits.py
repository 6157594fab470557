"""A measure for problems whose best bit string is plain from their definition. The search never sees it."""

import numpy as np

from gadesk.core.arrays import Genomes
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import FITNESS, Population


def correct_bits(right: Genomes) -> Measure[Population]:
    def count(population: Population) -> float:
        return int(np.count_nonzero(population.genomes[population.scores[:, FITNESS].argmax()] == right))

    return Measure("correct_bits", "Correct bits of the best", count, level=len(right), shown=False)
