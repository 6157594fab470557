"""The contract of an evaluator: it turns genomes into scores, and counts the true calls that this takes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import ClassVar, cast

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.errors import InputError
from gadesk.core.jit import clock
from gadesk.core.pace import Pace
from gadesk.core.random import normals
from gadesk.evaluation.calls import Calls
from gadesk.evaluation.limits import judged_by_scales, roughened, typical_sizes
from gadesk.evaluation.score_log import ScoreLog, digests_of, occasions_of
from gadesk.evaluation.scores import Population, tabulate
from gadesk.evaluation.task import Constraints, Evaluation, Task

_GRAIN = 64
"""Beginning to score costs a model or a table as much as dozens of genomes do."""

Record = Callable[[slice, Floats], None]
"""Takes rows of objectives and constraint values for some of the genomes that were asked about."""


class LimitReached(Exception):
    """The calls or the seconds ran out within a generation, which is dropped."""


class TooFewCalls(LimitReached):
    """Some calls are left, but not enough for individuals who can only be scored together."""


class NotLogged(Exception):
    """A replay asked for a score that the run never had."""


class FitnessChanged(Exception):
    """The fitness has read a file that is no longer as it was. Carries the file's name."""


class Evaluator(ABC):
    """A run owns one, and closes it when it stops."""

    costly: ClassVar[bool] = False
    """Whether a call is dear enough that a method should never score a candidate on the off chance."""

    def __init__(self, task: Task, log: ScoreLog) -> None:
        self.task, self.log = task, log
        self.calls = 0
        self.most_calls = math.inf
        self.deadline = math.inf
        """The time on `clock` at which a call that is still under way is ended."""
        self.seconds_waited = 0.0
        """The time spent on calls that a replay would not make."""
        self.scored: list[Population] = []
        """What it has scored since the run emptied this, if the generation could be cut short."""
        self.fresh = bool(task.noisy)
        """Whether scores are taken to be noisy, so that none is looked up."""
        self.rough = False
        """Whether equalities need only be met roughly, because the method has no way to aim at them."""
        self.replaying = False

    @abstractmethod
    def __call__(self, genomes: Genomes, key: int) -> Floats:
        """The table of scores. The key decides any noise."""

    def solved(self, key: int, solve: Callable[[], Floats]) -> Floats:
        """What an outside solver gives. It is logged, since another time or place might give another."""
        if key not in self.log.solutions:
            if self.replaying:
                raise NotLogged
            began = clock()
            try:
                self.log.solutions[key] = solve()
            finally:
                self.seconds_waited += clock() - began
        return self.log.solutions[key]

    @contextmanager
    def afresh(self) -> Iterator[None]:
        """Within this, a genome that has been scored before is scored again."""
        earlier, self.fresh = self.fresh, True
        try:
            yield
        finally:
            self.fresh = earlier

    def scored_so_far(self) -> list[Population]:
        """Also in the middle of a batch."""
        return self.scored

    def close(self) -> None:  # noqa: B027
        """Let go of any threads and processes. They start again if they are needed."""


class KernelEvaluator(Evaluator):
    """For a fitness that is gadesk's own. Calling it again is cheaper than keeping its scores."""

    def __init__(self, task: Task, log: ScoreLog) -> None:
        super().__init__(task, log)
        self._pace = Pace()
        if not task.scores_in_parts:
            self._pace.fewest = math.inf

    def __call__(self, genomes: Genomes, key: int) -> Floats:
        task, wanted, limited = self.task, len(genomes), self.most_calls < math.inf
        if limited and wanted:
            genomes = genomes[: max(0, int(self.most_calls - self.calls))]
            if not len(genomes):
                raise LimitReached
        self.calls += len(genomes)
        noise = None
        if self.fresh and task.noise:
            noise = task.noise * normals(key, len(genomes) * len(task.goals)).reshape(-1, len(task.goals))
        scores = (
            self._scores(genomes, noise) if wanted < self._pace.fewest else self._in_parts(genomes, noise)
        )
        if limited:
            self.scored.append(Population(genomes.copy(), scores.copy()))
            if len(genomes) < wanted:
                raise LimitReached
        return scores

    def _scores(self, genomes: Genomes, noise: Floats | None) -> Floats:
        task = self.task
        evaluation = task.evaluate(genomes)
        if not isinstance(evaluation, Evaluation):  # A plugin's author is likely to return the bare scores.
            raise InputError(
                f"must return Evaluation(scores), but returned {type(evaluation).__name__}",
                f"{type(task).__name__}.evaluate",
            )
        if noise is not None:
            objectives = evaluation.objectives
            evaluation = replace(evaluation, objectives=objectives + noise.reshape(objectives.shape))
        if self.rough:
            evaluation = roughened(evaluation, task.constraints)
        return tabulate(evaluation, task.maximises, task.constraints)

    def _in_parts(self, genomes: Genomes, noise: Floats | None) -> Floats:
        def score(rows: slice) -> Floats:
            return self._scores(genomes[rows], None if noise is None else noise[rows])

        parts = self._pace.split(score, len(genomes), _GRAIN)
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


class LoggedEvaluator(Evaluator):
    """For scores from outside gadesk. By itself it only reads the log, which is all that a replay may do."""

    costly = True
    _judging: tuple[Constraints, Floats] | None = None
    _batch: tuple[Genomes, Integers] | None = None

    def obtain(self, genomes: Genomes, seeds: Array | None, record: Record) -> None:
        """Record values for each genome and count the calls, or raise. What was recorded before is kept.

        Fresh scores come with a seed each, from which any random draws should follow.
        """
        raise NotLogged

    def __call__(self, genomes: Genomes, key: int) -> Floats:
        digests = digests_of(genomes, occasions_of(key, len(genomes))) if self.fresh else digests_of(genomes)
        entries, unscored = self.log.look_up(digests)
        spare = self.most_calls - self.calls
        asked = unscored if len(unscored) <= spare else unscored[: int(max(0, spare))]
        genomes = genomes.copy()  # The records outlast the caller's array.

        began, is_cut_short = clock(), len(asked) < len(unscored)
        self._batch = genomes, entries
        try:
            if self.log.journal is not None and self.log.journal.waiting and not self.replaying:
                asked = self._not_in_journal(genomes, digests, entries, asked)
            if len(asked):
                is_whole = len(asked) == len(genomes)
                record = partial(self._record, entries if is_whole else entries[asked])
                seeds = digests[asked, 0] if self.fresh else None
                self.obtain(genomes if is_whole else genomes.take(asked, 0), seeds, record)
            if is_cut_short:
                raise LimitReached
        except BaseException:
            self.scored[:] = self.scored_so_far()
            raise
        finally:
            self._batch = None
            self.seconds_waited += clock() - began
        if self.log.scales is None and self.task.constraints.count and len(entries):
            self.log.scales = typical_sizes(self.log.values(entries)[:, len(self.task.goals) :])
        scores = self._scores(entries)
        self.scored.append(Population(genomes, scores.copy()))
        return scores

    def _record(self, entries: Integers, rows: slice, values: Floats) -> None:
        self.log.record(entries[rows], values)

    def keep(self, calls: Calls, seeds: Array | None = None) -> None:
        """Add to the record of calls, and to any journal unless they are quick."""
        self.log.calls.add(calls)
        if self.log.journal is not None and not calls.are_quick:
            self.log.journal.write(calls, seeds)

    def _not_in_journal(
        self, genomes: Genomes, digests: Array, entries: Integers, asked: Integers
    ) -> Integers:
        """Takes the calls that an earlier attempt finished. They count, so that the run is the same."""
        journal, task, others = self.log.journal, cast(OutsideTask, self.task), []
        assert journal is not None
        for place in asked.tolist():
            call = journal.recall(genomes[place], int(digests[place, 0]) if self.fresh else 0)
            if call is None:
                others.append(place)
            else:
                self.log.record(entries[place : place + 1], task.values_of(call.results))
                self.log.calls.add(call)
                self.calls += 1
        return np.array(others, np.int64)

    def scored_so_far(self) -> list[Population]:
        if self._batch is None:
            return self.scored
        genomes, entries = self._batch
        known = self.log.is_scored(entries)
        return [*self.scored, Population(genomes[known], self._scores(entries[known]))]

    def _scores(self, entries: Integers) -> Floats:
        task, values = self.task, self.log.values(entries)
        if not task.constraints.count:
            return tabulate(Evaluation(values), task.maximises, task.constraints)
        goals = len(task.goals)
        evaluation = Evaluation(values[:, :goals], values[:, goals:])
        if self.log.scales is None:  # The first batch was cut short, and must not settle them.
            constraints, allowances = judged_by_scales(task, typical_sizes(values[:, goals:]))
        else:
            self._judging = self._judging or judged_by_scales(task, self.log.scales)
            constraints, allowances = self._judging
        evaluation.allowances = allowances[None].repeat(len(values), axis=0)
        if self.rough:
            evaluation = roughened(evaluation, constraints)
        return tabulate(evaluation, task.maximises, constraints)


class OutsideTask(Task):
    """A task whose scores come from a person, or from code that is not gadesk's."""

    runs_code: ClassVar[bool] = False

    @abstractmethod
    def evaluator(self, log: ScoreLog) -> LoggedEvaluator: ...

    def evaluate(self, genomes: Genomes) -> Evaluation:
        raise TypeError("only its evaluator can score it")

    @cached_property
    def result_names(self) -> tuple[str, ...]:
        """What a call gives. By default, that is each objective and then each constraint's value."""
        constraints = self.constraints
        return (
            *(goal.name for goal in self.goals),
            *(f"g[{place}]" for place in range(constraints.inequalities)),
            *(f"h[{place}]" for place in range(constraints.equalities)),
        )

    @property
    def fraction_limits(self) -> dict[str, float]:
        """By their results' names, the limits that may be meant as fractions of 1."""
        return {}

    def values_of(self, results: Floats) -> Floats:
        """Rows of objectives and constraint values, from rows of results."""
        return results

    @property
    def location(self) -> str:
        """Where its program lies. The same command in another folder is another fitness."""
        return ""

    def allow(self) -> None:
        """The user agrees to run its code."""

    def data_folder(self) -> Path | None:
        """Where its data files are likely to lie, if the user has let its code run."""
        return None

    def refreshed(self) -> Task:
        """The task as its files now stand."""
        return self


def refreshed(task: Task) -> Task:
    return task.refreshed() if isinstance(task, OutsideTask) else task


def new_log(task: Task) -> ScoreLog:
    return ScoreLog(len(task.goals) + task.constraints.count)


def evaluator_for(task: Task, log: ScoreLog, *, replaying: bool = False, rough: bool = False) -> Evaluator:
    evaluator: Evaluator
    if isinstance(task, OutsideTask):
        evaluator = LoggedEvaluator(task, log) if replaying else task.evaluator(log)
    else:
        evaluator = KernelEvaluator(task, log)
    evaluator.replaying = replaying
    evaluator.rough = rough
    return evaluator
