"""A row of figures for each generation."""

from collections.abc import Mapping

import numpy as np

from gadesk.core.arrays import Array, Bytes, Floats
from gadesk.core.jit import helper, kernel
from gadesk.evaluation.scores import FITNESS, OBJECTIVE, VIOLATION, beats, summarise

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
    "calls": "True calls of the fitness so far. A score that is looked up is no call.",
    "copies": "The share of the population that is an exact copy of this generation's best individual.",
}
_COUNTS = ("generation", "evaluations", "invalid", "trials", "restarts", "calls")
COLUMN = {name: index for index, name in enumerate(COLUMNS)}


@helper
def _share_of_copies(genomes: Bytes, scores: Floats, best: int, scores_repeat: bool) -> float:
    """Where a genome always gets the same score, only those that tie with the best need comparing."""
    model, copies = genomes[best], 0
    for individual in range(len(genomes)):
        if not scores_repeat or scores[individual, FITNESS] == scores[best, FITNESS]:
            genome, differs = genomes[individual], np.uint8(0)
            for place in range(len(model)):
                differs |= genome[place] ^ model[place]
            copies += not differs
    return copies / len(genomes)


@kernel
def survey(
    genomes: Bytes,
    scores: Floats,
    record: Floats,
    generation: int,
    evaluations: int,
    trials: int,
    restarts: int,
    calls: int,
    diversity: float,
    scores_repeat: bool,
    row: Floats,
) -> tuple[int, bool]:
    """Fills in a row. Returns who beats the `record`, or -1, and whether everyone is invalid."""
    best, worst, mean, deviation, feasible, invalid = summarise(scores)
    improved = len(record) == 0 or beats(scores, best, record, 0)
    row[0], row[1], row[11], row[12], row[13] = generation, evaluations, trials, restarts, calls
    row[2], row[3], row[4], row[5] = scores[best, OBJECTIVE], mean, scores[worst, OBJECTIVE], deviation
    row[6] = scores[best, OBJECTIVE] if improved else record[0, OBJECTIVE]
    row[7], row[8], row[9], row[10] = diversity, feasible / len(scores), scores[best, VIOLATION], invalid
    row[14] = _share_of_copies(genomes, scores, best, scores_repeat)
    return best if improved else -1, invalid == len(scores)


class History:
    """Rows are only ever added, so another thread may keep and read what `rows` and `measures` returned."""

    def __init__(self, rows: Floats | None = None, measures: Mapping[str, Floats] | None = None) -> None:
        self._rows = np.empty((0, len(COLUMNS))) if rows is None else rows
        self._count = len(self._rows)
        self._measures = dict(measures or {})

    def append(self, row: Floats) -> None:
        if self._count == len(self._rows):
            # Rows take no memory until they are written, but each copy briefly doubles what is in use.
            grown = np.empty((max(512, min(16 * self._count, 2 * self._count + 2_000_000)), len(COLUMNS)))
            grown[: self._count] = self._rows
            self._rows = grown
            self._measures = {name: self._padded(values) for name, values in self._measures.items()}
        self._rows[self._count] = row
        self._count += 1

    def record(self, name: str, value: float) -> None:
        """Adds a measure to the newest row."""
        if name not in self._measures:
            self._measures = self._measures | {name: self._padded(np.empty(0))}
        self._measures[name][self._count - 1] = value

    def _padded(self, values: Floats) -> Floats:
        return np.pad(values, (0, len(self._rows) - len(values)), constant_values=np.nan)

    @property
    def rows(self) -> Floats:
        return self._rows[: self._count]

    @property
    def measures(self) -> dict[str, Floats]:
        """A value a row, which is NaN in the generations that did not record it."""
        return {name: values[: self._count] for name, values in self._measures.items()}

    def up_to(self, number: int) -> "History":
        """Its first rows. They are full, so whatever is added to them goes into a copy."""
        measures = {name: values[: number + 1] for name, values in self.measures.items()}
        return History(self.rows[: number + 1], measures)


def by_column(rows: Floats) -> dict[str, Array]:
    """Counts are whole numbers, unless an old session did not keep them."""
    columns = {name: rows[:, index] for name, index in COLUMN.items()}
    return {
        name: column.astype(np.int64 if name in _COUNTS and np.isfinite(column).all() else float)
        for name, column in columns.items()
    }
