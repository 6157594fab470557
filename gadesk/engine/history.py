"""A row of figures for each generation."""

import math
import sys

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.jit import kernel
from gadesk.evaluation.scores import FITNESS, OBJECTIVE, VIOLATION, beats

COLUMNS = {
    "generation": "The generation's number, from 0.",
    "evaluations": "Fitness evaluations so far.",
    "best": "The objective of this generation's best individual.",
    "mean": "The mean objective of the feasible individuals or, if there are none, of the valid ones.",
    "worst": "The objective of the worst of those individuals.",
    "deviation": "The standard deviation of their objectives.",
    "best_ever": "The objective of the best individual so far.",
    "diversity": "0 when all genomes are alike, near 1 when they are random.",
    "feasible": "The share of the population that meets the constraints.",
    "violation": "The least constraint violation in the population.",
    "invalid": "How many individuals have no valid score.",
    "trials": "Changes that an improvement step or crossover has weighed, apart from the evaluations.",
    "restarts": "How often the population has started again.",
}
_LARGEST = sys.float_info.max
_COUNTS = ("generation", "evaluations", "invalid", "trials", "restarts")
COLUMN = {name: index for index, name in enumerate(COLUMNS)}


@kernel
def survey(
    scores: Floats,
    record: Floats,
    number: int,
    evaluations: int,
    trials: int,
    restarts: int,
    diversity: float,
    row: Floats,
) -> tuple[int, bool]:
    """Fills in a row. Returns who beats the `record`, or -1, and whether everyone is invalid."""
    least, feasible, invalid = math.inf, 0, 0
    for individual in range(len(scores)):
        violation = scores[individual, VIOLATION]
        least = min(least, violation)
        feasible += violation == 0
        invalid += violation == math.inf
    best, fittest = 0, -math.inf
    for individual in range(len(scores)):
        if scores[individual, VIOLATION] == least and scores[individual, FITNESS] > fittest:
            best, fittest = individual, scores[individual, FITNESS]

    # Sums are taken from the best value, which keeps the deviation exact when all values are large.
    origin = scores[best, OBJECTIVE]
    members, tolerated = (feasible, 0.0) if feasible else (len(scores) - invalid, _LARGEST)
    worst, unfittest, total, squares = best, fittest, 0.0, 0.0
    for individual in range(len(scores)):
        if scores[individual, VIOLATION] <= tolerated:
            distance = scores[individual, OBJECTIVE] - origin
            total += distance
            squares += distance * distance
            if scores[individual, FITNESS] < unfittest:
                worst, unfittest = individual, scores[individual, FITNESS]
    improved = len(record) == 0 or beats(scores, best, record, 0)

    row[0], row[1], row[2] = number, evaluations, origin
    row[3], row[4] = origin + total / members, scores[worst, OBJECTIVE]
    row[5] = math.sqrt(abs(squares / members - (total / members) * (total / members)))
    row[6] = origin if improved else record[0, OBJECTIVE]
    row[7], row[8], row[9], row[10] = diversity, feasible / len(scores), scores[best, VIOLATION], invalid
    row[11], row[12] = trials, restarts
    return best if improved else -1, members == 0


class History:
    """Rows are only ever added, so another thread may keep and read what `rows` returned."""

    def __init__(self, rows: Floats | None = None) -> None:
        self._rows = np.empty((0, len(COLUMNS))) if rows is None else rows
        self._count = len(self._rows)

    def append(self, row: Floats) -> None:
        if self._count == len(self._rows):
            # Rows take no memory until they are written, but each copy briefly doubles what is in use.
            grown = np.empty((max(512, min(16 * self._count, 2 * self._count + 2_000_000)), len(COLUMNS)))
            grown[: self._count] = self._rows
            self._rows = grown
        self._rows[self._count] = row
        self._count += 1

    @property
    def rows(self) -> Floats:
        return self._rows[: self._count]


def by_column(rows: Floats) -> dict[str, Array]:
    return {
        name: rows[:, index].astype(np.int64 if name in _COUNTS else float) for name, index in COLUMN.items()
    }
