"""A run: the only part of the engine that changes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError
from gadesk.core.interruption import Interrupted
from gadesk.core.jit import clock
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMN
from gadesk.engine.journalling import journal_for
from gadesk.engine.measuring import Measuring
from gadesk.engine.past import Edit, Past
from gadesk.engine.recipe import Recipe
from gadesk.engine.replay import REVISION
from gadesk.engine.step import (
    concluded,
    first_generation,
    next_generation,
    with_more_on_front,
)
from gadesk.engine.stopping import INTERRUPTED, PROVEN
from gadesk.evaluation.evaluator import (
    Evaluator,
    FitnessChanged,
    LimitReached,
    OutsideTask,
    TooFewCalls,
    evaluator_for,
    new_log,
)
from gadesk.evaluation.own.running import close_beside
from gadesk.evaluation.score_log import ScoreLog, digests_of
from gadesk.evaluation.scores import Population, best_of, ranking
from gadesk.methods.state import Best, State

_CALLS = COLUMN["calls"]


@dataclass(eq=False)
class Run(Past):
    seconds: float = 0.0
    calls: int = 0
    unfinished: Population | None = None
    """What was scored of a generation that was cut short. The best so far may be among it."""
    keeps_journal: bool = False
    """Whether slow calls are kept on disk, and those that a killed attempt left there are used."""
    _evaluator: Evaluator | None = None
    _measuring: Measuring = field(default_factory=Measuring)
    _unaffordable: Recipe | None = None
    """The recipe whose limit leaves too few calls for one more generation."""

    @staticmethod
    def of(recipe: Recipe) -> "Run":
        return Run([Edit(0, recipe, new_log(recipe.task))])

    def advance(self) -> Generation:
        """Make one more generation. Of the stop rules, only the calls and seconds can cut it short."""
        try:
            return self._advance()
        except FitnessChanged:
            self.forget_scores()
        try:
            return self._advance()
        except FitnessChanged as change:
            cause = "keeps changing while the fitness reads it, so its scores cannot be compared; use a copy"
            raise InputError(cause, str(change)) from None

    def _advance(self) -> Generation:
        start, recipe, log = self.edits[-1]
        evaluate, stop, current = self._evaluator or self._open_evaluator(), recipe.stop, self.current
        _, _, evaluate.most_calls, most_seconds = stop.limits
        began = clock()
        evaluate.deadline = began + most_seconds - self.seconds if self.seconds < most_seconds else math.inf
        try:
            if current is None:
                generation = first_generation(recipe, evaluate)
            elif start <= current.number:
                generation = next_generation(current, recipe, evaluate)
            else:
                generation = next_generation(self._as_parents(current, evaluate), recipe, evaluate)
            measured = self._measuring(generation, recipe, evaluate)
        except BaseException as cause:
            self._keep_unfinished(evaluate.scored)
            self._unaffordable = recipe if isinstance(cause, TooFewCalls) else None
            raise
        finally:
            self.seconds += clock() - began
            self.calls = evaluate.calls
            evaluate.scored.clear()

        self.history.append(generation.summary)
        self.current = generation
        for name, value in measured:
            self.history.record(name, value)
        if log.returns.forgotten > self.replays_from:
            self.replays_from = max(self.replays_from, min(log.returns.forgotten, generation.number - 1))
        if self.unfinished is not None and (recipe.task.has_front or self.outcome() is generation):
            self.unfinished = None
        computed = self.seconds - evaluate.seconds_waited  # That is what a replay would cost.
        if computed >= self.checkpoints.due:
            self.checkpoints.add(generation, computed)
        return generation

    def _open_evaluator(self) -> Evaluator:
        if self.edits[-1].log.outdated:
            self.forget_scores()
        log = self.edits[-1].log
        if self.keeps_journal and log.journal is None:
            log.journal = journal_for(self.recipe)
        self._evaluator = evaluator_for(self.recipe.task, self.edits[-1].log, rough=self.recipe.is_rough)
        self._evaluator.calls = self.calls
        self.checkpoints.due = 0
        return self._evaluator

    def rest(self) -> None:
        """Let go of any worker processes. They start again when the run goes on."""
        if self._evaluator is not None:
            self.calls = self._evaluator.calls
            self._evaluator.close()
            close_beside(self._evaluator)
            self._evaluator = None

    def as_it_stands(self, seconds: float) -> "Run":
        """A copy with what has been scored in these first seconds of the generation under way."""
        run = replace(self, seconds=self.seconds + seconds, _evaluator=None)
        if self._evaluator is not None:
            run.calls = self._evaluator.calls
            run._keep_unfinished(self._evaluator.scored_so_far())
        return run

    def _keep_unfinished(self, scored: list[Population]) -> None:
        """All of it for a front or if there is no generation to show yet, and otherwise only its best."""
        parts = [part for part in (self.unfinished, *scored) if part is not None and len(part.genomes)]
        if parts and not self.edits[-1].log.outdated:
            joined = Population.joined(parts)
            if self.current is None or self.recipe.task.has_front:
                rows = np.sort(np.unique(digests_of(joined.genomes), axis=0, return_index=True)[1])
            else:
                rows = np.array([best_of(joined.scores)])
            self.unfinished = joined.take(rows)

    def outcome(self) -> Generation | None:
        """The newest generation, with the best of everything that has been scored as its answer."""
        current, unfinished = self.current, self.unfinished
        if unfinished is None:
            return current
        if current is None:
            reader = self._reader(0)
            reader.calls = reader.most_calls = self.calls
            return concluded(State(unfinished), None, 0, reader)
        # One noisy score would be luck, and old scores cannot be set against new.
        if current.best.samples > 1 or self.is_rescoring_due():
            return current
        if self.recipe.task.has_front:
            return with_more_on_front(current, unfinished, self.recipe, self._reader(current.number))
        leader = ranking(np.concatenate([current.best.scores, unfinished.scores]))[0] - 1
        return (
            current if leader < 0 else replace(current, best=Best.of(unfinished, leader, current.number + 1))
        )

    @property
    def rows(self) -> Floats:
        """The history or, until generation 0 is whole, a row for what has been scored of it."""
        begun = None if self.current else self.outcome()
        return self.history.rows if begun is None else begun.summary[None]

    def is_rescoring_due(self) -> bool:
        """After a change of the fitness, the scores at hand belong to the fitness as it was."""
        start, _, log = self.edits[-1]
        return (
            self.current is not None
            and start > self.current.number
            and log is not self.edit_of(start - 1).log
        )

    def stopped_by(self) -> str | None:
        current, (start, recipe, _) = self.current, self.edits[-1]
        stop = recipe.stop
        if self._unaffordable is recipe:
            return "calls"
        if current is None or (start > current.number and self.is_rescoring_due()):
            return stop.spent(current, self.calls, self.seconds)
        if recipe.method.proof(current.state, recipe.task):
            return PROVEN
        rule = None
        if current.all_invalid or stop.watches_progress:
            rule = stop.achieved(current, self.history.rows, recipe.task, recipe.method, start)
        return rule or stop.spent(current, self.calls, self.seconds)

    def finish(self, interrupted: Callable[[], bool] | None = None) -> str:
        """Advance until a stop rule is met, and return its name."""
        if all(value is None for value in self.recipe.stop.settings().values()):
            raise InputError("no rule is switched on, so the run would never end", "stop")
        self.notice_changes()
        try:
            while (rule := self.stopped_by()) is None:
                try:
                    self.advance()
                except LimitReached:
                    continue
                if interrupted is not None and interrupted():
                    return self.stopped_by() or INTERRUPTED
        except Interrupted:
            return INTERRUPTED
        finally:
            self.rest()
        return rule

    def change(self, recipe: Recipe) -> None:
        """Use another recipe from the next generation on."""
        if self.current is not None and not recipe.can_continue(self.recipe):
            raise InputError("this change gives other genomes, so the run cannot continue with it", "problem")
        for edit in (self.edits[-1], self.edit_of(0 if self.current is None else self.current.number)):
            judges_alike = recipe.is_rough == edit.recipe.is_rough
            if judges_alike and recipe.task.is_same_as(edit.recipe.task) and not edit.log.outdated:
                same_settings = recipe.problem == edit.recipe.problem
                return self._use(recipe.with_task(edit.recipe.task) if same_settings else recipe, edit.log)
        return self._use(recipe, new_log(recipe.task))

    def notice_changes(self) -> None:
        """Look at the data files that the fitness has read."""
        task = self.recipe.task
        if isinstance(task, OutsideTask) and self.edits[-1].log.inputs.changed_on_disk(task.data_folder()):
            self.forget_scores()

    def forget_scores(self) -> None:
        """The fitness is no longer what it was, so everyone is scored again."""
        self.edits[-1].log.outdated = True
        self._use(self.recipe, new_log(self.recipe.task))

    def _use(self, recipe: Recipe, log: ScoreLog) -> None:
        if log is not self.edits[-1].log:
            self.unfinished = None
        if log is not self.edits[-1].log or recipe.task is not self.recipe.task:
            self.rest()
        start = 0 if self.current is None else self.current.number + 1
        earlier = [edit for edit in self.edits if edit.generation < start]
        if earlier and earlier[-1].log is log and recipe.runs_like(earlier[-1].recipe):
            start = earlier.pop().generation
        self.edits = [*earlier, Edit(start, recipe, log)]

    def snapshot(self) -> "Run":
        kept = self.checkpoints.copy_up_to(len(self.history.rows))
        return replace(
            self, history=self.history.up_to(len(self.history.rows)), checkpoints=kept, _evaluator=None
        )

    def fork(self, number: int) -> "Run":
        """A new run that shares this one's past up to a generation."""
        generation, rows = self.at(number), self.history.rows
        branch = Run(
            edits=[edit for edit in self.edits if edit.generation <= number],
            current=generation,
            seconds=self.seconds * (number + 1) / len(rows),
            calls=int(np.nan_to_num(rows[number, _CALLS], nan=min(self.calls, generation.evaluations))),
            history=self.history.up_to(number),
            checkpoints=self.checkpoints.copy_up_to(number - 1),
            revisions={first: revision for first, revision in self.revisions.items() if first <= number},
            replays_from=min(self.replays_from, number),
        )
        branch.checkpoints.add(generation, 0)
        branch.go_on_in_this_revision()
        branch.change(branch.recipe.with_stop_of(self.recipe))
        return branch

    def go_on_in_this_revision(self) -> None:
        """For a run that was opened or forked. What another revision made of it stays as it is stored."""
        made = len(self.history.rows)
        self.revisions = {first: revision for first, revision in self.revisions.items() if first < made}
        if not made or self.revisions[max(self.revisions)] != REVISION:
            self.revisions[made] = REVISION
        self.checkpoints.pinned = len(self.checkpoints.up_to(max(self.revisions) - 1))
