"""A laboratory as the evaluator: it asks for a batch of trials, and takes their measurements as typed."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.errors import InputError, excerpt
from gadesk.evaluation.calls import DONE, EARLIER, FAILED, SKIPPED, CallLog, Calls
from gadesk.evaluation.evaluator import LoggedEvaluator, OutsideTask, Record
from gadesk.evaluation.person import ScoresWanted
from gadesk.evaluation.score_log import ScoreLog
from gadesk.readers.numbers import parse_number

_WORDS = {
    **dict.fromkeys(("failed", "fail", "invalid", "x"), FAILED),
    **dict.fromkeys(
        ("skipped", "skip", "missing", "lost", "na", "n/a", "#n/a", "nan", "?", "-", "–"), SKIPPED
    ),
}


class Measurement(NamedTuple):
    results: Floats
    status: int

    @staticmethod
    def of(cells: Sequence[str], task: OutsideTask) -> "Measurement | None":
        """None while a cell is empty. One word, such as "failed", settles the whole trial."""
        texts = [cell.strip() for cell in cells]
        words = [_WORDS.get(text.lower()) for text in texts]
        results = np.array(
            [math.nan if word or not text else _number(text) for text, word in zip(texts, words, strict=True)]
        )
        for name, text, value in zip(task.result_names, texts, results.tolist(), strict=False):
            if text.endswith("%") and value > task.fraction_limits.get(name, math.inf):
                raise InputError(
                    f"{excerpt(text)} could mean {value / 100:g} or {value:g}, since the limit of {name} is "
                    f"{task.fraction_limits[name]:g}; write it in the limit's units, without the % sign"
                )
        if any(words):
            return Measurement(results, FAILED if FAILED in words else SKIPPED)
        return Measurement(results, DONE) if all(texts) else None


def _number(text: str) -> float:
    try:
        return parse_number(text.removesuffix("%"))
    except InputError as error:
        if "could mean" in error.cause:
            raise
        raise InputError(f'{excerpt(text)} is not a number, "failed" or "skipped"') from None


class Batch(NamedTuple):
    """Trials that wait. What is typed stays a draft, which sessions store, until all are handed in."""

    task: OutsideTask
    log: CallLog
    genomes: Genomes

    @property
    def names(self) -> tuple[str, ...]:
        return self.task.result_names

    @property
    def first(self) -> int:
        """The number of its first trial."""
        return sum(len(calls.genomes) for calls in self.log.groups) + 1

    @property
    def cells(self) -> list[list[str]]:
        """For each trial, what has been typed for each result."""
        drafts, empty = self.log.drafts, [""] * len(self.names)
        return [[*drafts.get(genome.tobytes().hex(), []), *empty][: len(empty)] for genome in self.genomes]

    def is_same_as(self, other: "Batch") -> bool:
        return self.log is other.log and np.array_equal(self.genomes, other.genomes)

    def draft(self, cells: Sequence[Sequence[str]]) -> None:
        typed = {genome.tobytes().hex(): list(row) for genome, row in zip(self.genomes, cells, strict=True)}
        self.log.drafts = {genome: row for genome, row in (self.log.drafts | typed).items() if any(row)}

    def measurements(self, cells: Sequence[Sequence[str]]) -> list[Measurement | None]:
        measured = []
        for number, row in enumerate(cells, self.first):
            try:
                measured.append(Measurement.of(row, self.task))
            except InputError as error:
                raise InputError(error.cause, f"trial {number}") from None
        return measured

    def unmeasured(self, cells: Sequence[Sequence[str]] | None = None) -> list[int]:
        """The numbers of the trials that still lack a result."""
        measured = self.measurements(self.cells if cells is None else cells)
        return [number for number, each in enumerate(measured, self.first) if each is None]


class MeasurementsWanted(ScoresWanted):
    def __init__(self, evaluator: "LaboratoryEvaluator", genomes: Genomes, record: Record) -> None:
        super().__init__(genomes, self._take_numbers)
        self.cause = "a laboratory waits for its measurements; use the window, `gadesk run` or gadesk.start"
        self._evaluator, self._record = evaluator, record
        self.batch = Batch(evaluator.task, evaluator.log.calls, genomes)

    def hand_in(self) -> None:
        """The drafts become scores. A trial that still lacks a result is skipped."""
        cells = [[cell.strip() or "skipped" for cell in row] for row in self.batch.cells]
        for place, measurement in enumerate(self.batch.measurements(cells)):
            self._take(place, measurement)
        self.batch.draft([[]] * len(cells))

    def _take_numbers(self, scores: Floats) -> None:
        for place, row in enumerate(scores):
            self._take(place, Measurement(np.broadcast_to(row, len(self.batch.names)).astype(float), DONE))

    def _take(self, place: int, measurement: Measurement | None) -> None:
        assert measurement is not None
        self._evaluator.take(self.genomes, place, measurement, self._record)
        self._evaluator.calls += 1


class LaboratoryEvaluator(LoggedEvaluator):
    """`earlier` has what was measured before the run, by the genomes' bytes. That costs no call."""

    task: OutsideTask

    def __init__(self, task: OutsideTask, log: ScoreLog, earlier: Mapping[bytes, Measurement]) -> None:
        super().__init__(task, log)
        self._earlier = earlier

    def __call__(self, genomes: Genomes, key: int) -> Floats:
        most = self.most_calls
        self.most_calls += sum(genome.tobytes() in self._earlier for genome in genomes)
        try:
            return super().__call__(genomes, key)
        finally:
            self.most_calls = most

    def obtain(self, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        wanted = []
        for place, genome in enumerate(genomes):
            known = None if self.fresh else self._earlier.get(genome.tobytes())
            if known is None:
                wanted.append(place)
            else:
                self.take(genomes, place, known._replace(status=known.status or EARLIER), record)

        def record_wanted(rows: slice, values: Floats) -> None:
            record(slice(wanted[rows.start], wanted[rows.start] + 1), values)

        if wanted:
            raise MeasurementsWanted(self, genomes[wanted], record_wanted)

    def take(self, genomes: Genomes, place: int, measurement: Measurement, record: Record) -> None:
        results, row = measurement.results[None], slice(place, place + 1)
        values = self.task.values_of(results)
        record(row, values if measurement.status in (DONE, EARLIER) else np.full_like(values, np.nan))
        self.keep(Calls(genomes[row], results, status=measurement.status))
