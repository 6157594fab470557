"""The window's side of the session: it sends commands to the worker and announces new frames."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from gadesk.core.spec import Settings
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import resolve, revise
from gadesk.engine.run import Run
from gadesk.evaluation.task import Task
from gadesk.experiments.experiment import Experiment
from gadesk.gui.collector import Collector
from gadesk.gui.worker import Command, Worker
from gadesk.methods.records import ACCEPT
from gadesk.storage.changed_files import with_new_data
from gadesk.storage.outputs import Inputs
from gadesk.storage.session import Session
from gadesk.workbench.driver import FLAT_OUT, Driver
from gadesk.workbench.editing import opening_pace, teaching_recipe
from gadesk.workbench.frame import Frame

# Painting holds the GIL, so a run that is flat out gets fewer frames.
_PACED_MILLISECONDS, _FLAT_OUT_MILLISECONDS = 32, 46
_PATIENCE_SECONDS = 0.3


class Document(QObject):
    frame_changed = Signal(Frame)
    recipe_changed = Signal(object)
    session_changed = Signal(object)
    """Carries a session that was opened, before the worker takes it."""
    pace_changed = Signal(float)
    busy_changed = Signal(str)
    """What the worker is doing when it takes long over a command; empty once it is done."""
    data_changed = Signal(object)
    """The problem's file holds other data than the run. Carries a recipe with the same choices on those."""
    failed = Signal(object)
    algorithm_shown = Signal(bool)
    closing = Signal()

    def __init__(self, parent: QObject, experiments: Callable[[], list[Experiment]] = list) -> None:
        super().__init__(parent)
        self._experiments = experiments
        self.recipe = teaching_recipe()
        """What the form shows. It changes at once, before the worker has caught up."""
        self.path: Path | None = None
        self.student = ""
        """Whose session it is, if it began as a hand-out."""
        self.other_inputs: set[Path] = set()
        """Files that were read but that no run names, such as a recipe or the rows to predict."""
        self.pace = FLAT_OUT
        self.running = False
        self.shows_algorithm = False
        """Whether the user has asked for the algorithm's views and settings on a problem of their own."""
        self.undo_stack = QUndoStack(self)
        self._worker = Worker(Driver(Session.of(Run.of(self.recipe))))
        self._worker.setParent(self)
        self._worker.replied.connect(self._on_reply, Qt.ConnectionType.QueuedConnection)
        self._worker.failed.connect(self.failed)
        self._replies_taken = 0
        self.frame = self._published = self._worker.slot[1]
        self._activity, self._busy, self._answered_at = "", "", time.monotonic()
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._collector = Collector(self)
        self._worker.start()
        self.set_pace(opening_pace(self.recipe))
        self.send(Driver.prepare)

    def show_algorithm(self, shown: bool) -> None:
        self.shows_algorithm = shown
        self.algorithm_shown.emit(shown)

    def close(self) -> None:
        self.closing.emit()
        self._timer.stop()
        self._worker.finish()
        self._collector.close()

    @property
    def settled(self) -> bool:
        """Whether the frame on show reflects every command sent, and no reply is on its way."""
        worker = self._worker
        return worker.slot == (worker.sent, self._published) and worker.replies == self._replies_taken

    def inputs(self) -> Inputs:
        """The files that nothing may be saved over."""
        recipes = [edit.recipe for run in self.frame.runs for edit in run.edits]
        variants = [each.recipe for experiment in self._experiments() for each in experiment.variants]
        return Inputs([self.recipe, *recipes, *variants], *self.other_inputs)

    def send(
        self,
        act: Callable[[Driver], Any],
        then: Callable[[Any], None] | None = None,
        otherwise: Callable[[Exception], None] | None = None,
        activity: str | None = "Getting ready. The first use of a problem or operator compiles it…",
        urgent: bool = False,
        aside: bool = False,
    ) -> None:
        """Have the worker call `act`. `then` gets the result in this thread, and `otherwise` any error.

        The `activity` is shown if it takes long. With None, the command is none of the user's concern.
        """
        self._activity = activity or ("" if self.settled else self._activity)
        self._collector.note_use()
        self._worker.send(Command(act, then, otherwise, urgent, aside))

    def _on_reply(self, reply: Callable[[], None]) -> None:
        self._replies_taken += 1
        if self._timer.isActive():  # Not after the window has closed.
            self._poll()
            reply()

    def _poll(self) -> None:
        done, frame = self._worker.slot
        caught_up, now = done == self._worker.sent, time.monotonic()
        waited_long = not caught_up and now - self._answered_at > _PATIENCE_SECONDS
        if caught_up:
            self._answered_at, self.running = now, frame.running
        busy = self._activity if waited_long else ""
        if self._busy != busy:
            self._busy = busy
            self.busy_changed.emit(busy)
        if frame is self._published:
            return
        focus = self.frame.focus
        if not _same_generation(frame, self.frame):
            focus = focus._replace(selected=None)
        self._published, self.frame = frame, replace(frame, focus=focus)
        if caught_up and (frame.recipe != self.recipe or frame.recipe.task is not self.recipe.task):
            self._show_recipe(frame.recipe)
        self.frame_changed.emit(self.frame)

    def _show_recipe(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.recipe_changed.emit(recipe)

    def set_pace(self, pace: float) -> None:
        self.pace = pace
        self._timer.setInterval(_FLAT_OUT_MILLISECONDS if pace == FLAT_OUT else _PACED_MILLISECONDS)
        self.send(lambda driver: driver.set_pace(pace))
        self.pace_changed.emit(pace)

    def set_running(self, running: bool) -> None:
        self.running = running
        self.send(Driver.start if running else Driver.pause, urgent=not running)

    def step(self) -> None:
        self.running = True  # Until it is done, so that Pause can end a step that never would.
        self.send(Driver.step)

    def look_at(self, generation: int, then: Callable[[Any], None] | None = None) -> None:
        self.running = False
        self.send(lambda driver: driver.look_at(generation), then, activity="Replaying…")

    def reset(self) -> None:
        recipe = self.recipe
        self.send(lambda driver: driver.begin(recipe), urgent=True)
        self._look_for_new_data()

    def _look_for_new_data(self) -> None:
        def offer(fresh: Recipe | None) -> None:
            if fresh is not None and self.recipe.task is recipe.task:
                self.data_changed.emit(fresh)

        recipe = self.recipe
        if recipe.problem.files:
            self.send(lambda _: with_new_data(recipe), offer, activity=f"Reading {recipe.problem.label}…")

    def select(self, individual: int | None, generation: int | None = None) -> None:
        """An individual lives for one generation, so selecting it stops the run there."""
        frame = self.frame
        if individual is None or not (frame.running or generation is not None):
            self._mark(individual)
            return
        number = frame.shown.number if generation is None else generation

        def arrived(_: object) -> None:
            if self.frame.run.entry is frame.run.entry and self.frame.shown.number == number:
                self._mark(individual)

        self.look_at(number, arrived)

    def select_along(self, step: int) -> None:
        """The next individual by rank, for the keyboard."""
        frame = self.frame
        if frame.generation is not None:
            place = min(step, 0) if frame.selected is None else frame.places[frame.selected] + step
            self.select(int(frame.order[place % len(frame.order)]))

    def _mark(self, individual: int | None) -> None:
        recent = self.frame.recent
        mating = recent[-1].mating_of(individual) if recent and individual is not None else None
        self.set_focus(selected=individual, **({} if mating is None else {"mating": mating, "stage": ACCEPT}))

    def set_focus(self, **changes: Any) -> None:
        focus = self.frame.focus._replace(**changes)
        if focus != self.frame.focus:
            self.frame = replace(self.frame, focus=focus)
            self.frame_changed.emit(self.frame)

    def study(self, template: str) -> None:
        self.set_focus(template=template)
        self.send(lambda driver: driver.annotate(template=template))

    def edit(self, changes: Mapping[str, object]) -> None:
        """Change settings by their dotted paths. A bad value raises InputError and changes nothing."""
        if "problem.kind" in changes:
            self.begin(teaching_recipe(str(changes["problem.kind"]), self.recipe.seed))
        elif (recipe := revise(self.recipe, changes)) != self.recipe:
            self.undo_stack.push(_Change(self, recipe, Driver.use))

    def begin(self, recipe: Recipe) -> None:
        """Start a new run in this session, at a pace that suits it."""
        self.undo_stack.push(_Change(self, recipe, Driver.begin))
        self._suit_pace(recipe)

    def set_up(
        self,
        problem: Settings | Task,
        then: Callable[[], object] | None = None,
        otherwise: Callable[[Exception], None] | None = None,
        stop: Settings | None = None,
    ) -> None:
        """Begin a run on the user's own problem, from the recommended preset. The worker reads any file."""
        settings = {"seed": self.recipe.seed, "problem": problem, "stop": stop or {}}

        def read(recipe: Recipe) -> None:
            self.begin(recipe)
            self.send(lambda driver: driver.annotate())  # Setting it up was work, even before it has run.
            if then is not None:
                then()

        self.send(lambda _: resolve(settings), read, otherwise, activity="Reading…")

    def apply(self, recipe: Recipe, how: Callable[[Driver, Recipe], None]) -> None:
        self.send(lambda driver: how(driver, recipe), urgent=how is Driver.begin)
        self._show_recipe(recipe)

    def replace(self, session: Session, path: Path | None) -> None:
        self.path, self.student = path, session.student
        self.other_inputs.clear()
        self.undo_stack.clear()
        self._suit_pace(session.active.run.recipe)
        self.set_focus(selected=None, mating=0, stage=0, template=session.template)
        self._show_recipe(session.active.run.recipe)
        self.session_changed.emit(session)
        self.send(lambda driver: driver.take(session), urgent=True)
        self._look_for_new_data()

    def _suit_pace(self, recipe: Recipe) -> None:
        self.set_pace(opening_pace(recipe))


def _same_generation(one: Frame, other: Frame) -> bool:
    if one.generation is None or other.generation is None:
        return False
    same_start = one.run.entry is other.run.entry and one.run.edits[0].recipe.runs_like(
        other.run.edits[0].recipe
    )
    return same_start and one.generation.number == other.generation.number


class _Change(QUndoCommand):
    def __init__(self, document: Document, after: Recipe, how: Callable[[Driver, Recipe], None]) -> None:
        super().__init__("change of settings")
        self._document, self._before, self._after, self._how = document, document.recipe, after, how

    def redo(self) -> None:
        self._document.apply(self._after, self._how)

    def undo(self) -> None:
        self._document.apply(self._before, self._how)
