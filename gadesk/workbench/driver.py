"""The session and what can be done to it. Only the worker's thread calls this."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.core.errors import InputError
from gadesk.core.interruption import Interrupted, listening, meanwhile
from gadesk.core.text import shorten
from gadesk.engine.calls import close_journals
from gadesk.engine.generation import Generation
from gadesk.engine.laboratory import is_laboratory, next_batch
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import differences
from gadesk.engine.run import Run
from gadesk.engine.stopping import Stop
from gadesk.evaluation.evaluator import LimitReached, OutsideTask, refreshed
from gadesk.evaluation.laboratory import MeasurementsWanted
from gadesk.evaluation.own.code import OwnCode
from gadesk.evaluation.person import ScoresWanted
from gadesk.storage.saving import save_session
from gadesk.storage.session import Entry, Session
from gadesk.teaching.recall import Recall
from gadesk.workbench.editing import carries_on, teaching_recipe
from gadesk.workbench.frame import Frame, with_past

FLAT_OUT = math.inf
_SLICE_SECONDS = 0.01
_SLOW_REPLAY_SECONDS = 0.05
_RAISED = bytearray([1])
_ATTENDED_SECONDS = 0.15
"""How often a slow generation is shown, and lets other commands in."""


class Driver:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.running = False
        self.changes = self._changes_saved = 0
        self.past: Generation | None = None
        """The generation on show, when it is not the newest."""
        self._wanted: tuple[Run, Recipe, ScoresWanted] | None = None
        self._recall: Recall | None = None
        self._has_more_to_replay = False
        self.overtaken = bytearray(1)
        """Raised from another thread to end a seek."""
        self.awaited = bytearray(1)
        """Raised from another thread to put off the replays for the Inside page."""
        self._awake = self.run
        """The one run that may have worker processes."""
        self._pace = FLAT_OUT
        self._due = 0.0
        self.announce: Callable[[], None] = lambda: None
        """Shows the frame as it is now, before something that may take long."""
        self.attend: Callable[[], None] = lambda: None
        """Carries out the commands that need not wait for the generation under way."""
        self._begun_at, self._attended_at, self._calls_shown = 0.0, 0.0, 0
        self._journalling: list[Run] = []

    @property
    def run(self) -> Run:
        return self.session.active.run

    @property
    def modified(self) -> bool:
        return self.changes != self._changes_saved

    def frame(self) -> Frame:
        frame = Frame.of(self.session, self.past, running=self.running, modified=self.modified)
        waiting = self._wanted is not None and self._wanted[:2] == (self.run, self.run.recipe)
        return replace(frame, unscored=self._wanted[2].genomes) if waiting and self._wanted else frame

    def studied(self, frame: Frame, *, at_leisure: bool) -> Frame:
        """A frame with the past that the Inside page needs, as far as there is time to replay it.

        Unless it is `at_leisure`, someone waits for the frame, and slow replays are left for later."""
        self._has_more_to_replay = False
        if self._recall is None:
            return frame
        run = self.run
        if self._recall.run is not run:
            self._recall = Recall(run)
        is_slow = run.checkpoints.spacing + run.seconds / max(len(run.history.rows), 1) > _SLOW_REPLAY_SECONDS
        with listening(_RAISED if is_slow and not at_leisure else self.awaited):
            frame = with_past(frame, self._recall, 2 * _SLICE_SECONDS)
        self._has_more_to_replay = frame.replaying
        return frame

    def set_studying(self, studying: bool) -> None:
        self._recall = (self._recall or Recall(self.run)) if studying else None

    def _advance(self, wants_another: Callable[[], bool] = lambda: False) -> None:
        run, self._wanted = self.run, None
        self._wake()
        if not run.keeps_journal:
            run.keeps_journal = True
            self._journalling += [run] if isinstance(run.recipe.task, OutsideTask) else []
        try:
            with listening(), meanwhile(self._while_waiting):
                self._make_generation(run)
                while wants_another():
                    self._make_generation(run)
        except ScoresWanted as wanted:
            self._wanted, self.running = (run, run.recipe, wanted), False
        except (Interrupted, LimitReached):
            self.running = False

    def _make_generation(self, run: Run) -> None:
        self._begun_at = self._attended_at = time.monotonic()
        self._calls_shown = run.calls
        before, after = run.current, run.advance()
        if self._recall and self._recall.run is run and before:
            self._recall.note(before, after)

    def _while_waiting(self) -> None:
        """For this moment, the session holds the run with all that its unfinished generation has scored."""
        if time.monotonic() < self._attended_at + _ATTENDED_SECONDS:
            return
        entry, run = self.session.active, self.run
        entry.run = run.as_it_stands(time.monotonic() - self._begun_at)
        try:
            if entry.run.calls != self._calls_shown:
                self.changes, self._calls_shown = self.changes + 1, entry.run.calls
                self.announce()
            self.attend()
        finally:
            entry.run, self._attended_at = run, time.monotonic()

    def _wake(self) -> None:
        if self._awake is not self.run:
            self._awake.rest()
            self._awake = self.run

    def close(self) -> None:
        self._awake.rest()
        self._drop_journals()

    def _drop_journals(self) -> None:
        """The user has saved the session or given it up."""
        while self._journalling:
            close_journals(self._journalling.pop(), discard=True)

    def follow_files(self) -> None:
        """A user's code is run as it now stands, with the modules and the data that it reads."""
        run = self.run
        self._take_code(run.recipe.with_fresh_code())
        task = refreshed(run.recipe.task)
        if task.encoding != run.recipe.task.encoding:  # The file has other primitives.
            self.begin(run.recipe)
        elif task is not run.recipe.task:
            run.change(run.recipe.with_task(task))
        else:
            run.notice_changes()

    def replace_code(self, old: OwnCode, new: OwnCode) -> None:
        self._take_code(self.run.recipe.with_code(lambda code: new if code.version == old.version else code))

    def _take_code(self, recipe: Recipe) -> None:
        if recipe is not self.run.recipe:
            self.run.change(recipe)
            self.changes += 1

    def _ease(self, rule: str) -> None:
        recipe, current, further = self.run.recipe, self.run.current, 0
        if rule == "stall" and recipe.algorithm.restart and current is not None and not current.restarts:
            further = current.number  # A second start needs as long as the first before it can do better.
        self.run.change(recipe.eased(rule, further))

    def judge(self, genomes: Genomes, verdicts: Floats) -> None:
        """Take a person's scores, and run on until more are needed."""
        if self._wanted is not None and self._wanted[2].genomes is genomes:
            self._wanted[2].answer(verdicts)
            self._advance()
            self.changes, self.running, self.past = self.changes + 1, self._wanted is None, None

    def note_measurements(self, genomes: Genomes, cells: list[list[str]], *, hand_in: bool = False) -> None:
        """Keep what has been typed for a laboratory's batch. Once it is handed in, the next is proposed."""
        wanted = None if self._wanted is None else self._wanted[2]
        if isinstance(wanted, MeasurementsWanted) and np.array_equal(wanted.genomes, genomes):
            wanted.batch.draft(cells)
            self.changes += 1
            if hand_in:
                self._propose(wanted)

    def _propose(self, answered: MeasurementsWanted | None = None) -> None:
        run = self.run
        wanted = next_batch(run, answered)
        self._wanted, self.past = None if isinstance(wanted, str) else (run, run.recipe, wanted), None

    def idle_seconds(self) -> float | None:
        """How long there is nothing to compute; None for until further notice."""
        if self._has_more_to_replay:
            return 0
        return max(0.0, self._due - time.monotonic()) if self.running else None

    def evolve(self) -> None:
        """Make the generations that are due, for no longer than a command can wait."""
        run, now = self.run, time.monotonic()
        until = now + _SLICE_SECONDS
        self._due = max(self._due, now - 2 * _SLICE_SECONDS)  # A slow spell is not made up for by a rush.
        self.changes += self.running
        calls = run.calls

        def wants_another() -> bool:
            if not (self.running and self._due <= time.monotonic() < until):
                return False
            self._due += 1 / self._pace
            self.running = run.stopped_by() is None
            return self.running

        if wants_another():
            self._advance(wants_another)
        self.changes += run.calls != calls  # It may have been saved in the middle of a generation.

    def prepare(self) -> None:
        """A user's code waits for Run. Any other problem shows its first population at once."""
        self._wake()
        recipe = self.run.recipe
        waits = recipe.read_only or (isinstance(recipe.task, OutsideTask) and recipe.task.runs_code)
        waits = waits or not all(code.may_run for code in recipe.own_code)
        if is_laboratory(recipe.task) and not waits:
            self._propose()
        elif self.run.current is None and not waits:
            self.announce()
            self._advance()

    def set_pace(self, generations_a_second: float) -> None:
        self._pace = generations_a_second
        self._due = min(self._due, time.monotonic() + 1 / self._pace)

    def start(self) -> None:
        """Run on from the newest generation. A stop rule that is already met is eased."""
        _refuse_read_only(self.run.recipe)
        self.past = None
        self.follow_files()
        while (rule := self.run.stopped_by()) in Stop.parameters():
            self._ease(str(rule))
        if rule is not None:  # No rule was met, but the search has come to a halt. One more try may free it.
            self._advance()
        self.running, self._due = True, time.monotonic()

    def pause(self) -> None:
        self.running = False

    def step(self) -> None:
        self.running = False
        if self.past is None:
            _refuse_read_only(self.run.recipe)
            self.follow_files()
            if self.run.calls >= (self.run.recipe.stop.calls or math.inf):
                self._ease("calls")
            self._advance()
            self.changes += 1
        else:
            self.look_at(self.past.number + 1)

    def look_at(self, number: int) -> None:
        """Where the run cannot be replayed, this shows the nearest generation that is stored.

        If it is overtaken, the generation on show stays."""
        self.running = False
        run, shown = self.run, self.past or self.run.current
        if shown is None:
            return
        number = min(number, len(run.history.rows) - 1)
        try:
            with listening(self.overtaken):
                generation = run.nearest(number, self.past)
        except Interrupted:
            return
        if (
            generation.number == shown.number and abs(number - shown.number) == 1
        ):  # A step must lead somewhere.
            later = [each for each in run.stored() if each.number > shown.number]
            generation = later[0] if number > shown.number else run.checkpoints.up_to(number)[-1]
        self.past = None if generation.number == len(run.history.rows) - 1 else generation

    def begin(self, recipe: Recipe) -> None:
        _refuse_read_only(recipe)
        self.session.begin(Run.of(recipe.with_task(refreshed(recipe.task)).with_fresh_code()))
        self.running, self.past = False, None
        self.prepare()

    def use(self, recipe: Recipe) -> None:
        """Take an edit: from the next generation on, in a branch if it is in the past, or in a new run."""
        before = self.frame().recipe
        changed = differences(before, recipe)
        self.changes += 1
        if not changed:
            self.run.change(self.run.recipe.with_stop_of(recipe))
            if is_laboratory(recipe.task):
                self._propose()
            return
        has_begun = len(self.run.history.rows) > 1 or self.run.edits[-1].log.calls.is_precious
        if not (carries_on(before, recipe) and has_begun):
            self.begin(recipe)
            return
        if self.past is not None:
            trunk = self.session.active.name
            self.session.begin(self.run.fork(self.past.number))
            self.session.active.name += (
                f", from {shorten(trunk.partition(',')[0], 20)} at {self.past.number:,}"
            )
            self.past = None
        self.run.change(recipe)
        if self._wanted:
            self._advance()

    def restore(self, entry: Entry) -> None:
        if entry in self.session.entries:
            self.session.active = entry
            self.running, self.past = False, None
            self.prepare()

    def describe(self, entry: Entry, name: str, overlaid: bool) -> None:
        entry.name, entry.overlaid = name, overlaid
        self.changes += 1

    def delete(self, entry: Entry) -> None:
        entries = self.session.entries
        if entry not in entries:
            return
        if len(entries) == 1:
            recipe = teaching_recipe() if entry.original else entry.run.recipe
            entries.append(Session.of(Run.of(recipe)).active)
        entries.remove(entry)
        self.changes += 1
        if entry is self.session.active:
            self.restore(entries[-1])

    def take(self, session: Session) -> None:
        self._drop_journals()
        self.session, self._changes_saved = session, self.changes
        self.restore(session.active)

    def annotate(self, **texts: object) -> None:
        """Set the session's notes, template or worksheet."""
        vars(self.session).update(texts)
        self.changes += 1

    def snapshot(self) -> Session:
        """For another thread to save. Its logs stand still, so that they agree with its counts of calls."""
        session = self.session.snapshot()
        logs = {id(edit.log): edit.log for each in session.entries for edit in each.run.edits}
        frozen = {key: log.frozen() for key, log in logs.items()}
        for each in session.entries:
            each.run.edits = [edit._replace(log=frozen[id(edit.log)]) for edit in each.run.edits]
        return session

    def save(self, path: Path) -> None:
        save_session(self.session, path)
        self._changes_saved = self.changes


def _refuse_read_only(recipe: Recipe) -> None:
    if recipe.read_only:
        raise InputError(recipe.read_only)
