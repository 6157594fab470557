"""The window's side of the session: it sends commands to the worker and announces new frames."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QUndoCommand, QUndoStack

from gadesk.core.spec import Settings
from gadesk.engine.recipe import Recipe
from gadesk.engine.resolve import resolve, revise
from gadesk.engine.run import Run
from gadesk.evaluation.task import Task
from gadesk.experiments.experiment import Experiment
from gadesk.gui.background import BackgroundJobs, NewestOnly
from gadesk.gui.collector import Collector
from gadesk.gui.worker import Command, Worker
from gadesk.methods.records import ACCEPT
from gadesk.storage.changed_files import with_new_data
from gadesk.storage.outputs import Inputs
from gadesk.storage.session import Session
from gadesk.workbench.driver import FLAT_OUT, Driver
from gadesk.workbench.editing import opening_pace, teaching_recipe
from gadesk.workbench.frame import Frame
from gadesk.workbench.sizes import loads_much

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
        self._activities: deque[tuple[int, str]] = deque()
        """Of the commands that are not done yet, each after its number."""
        self._busy, self._answered_at = "", time.monotonic()
        self._sought: deque[int] = deque()
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._poll)
        self._timer.start()
        self._collector = Collector(self)
        self._chores: dict[BackgroundJobs, str] = {}
        """What is being done in the background, each with its activity."""
        self._slow_edits = self._sessions = 0
        self._worker.start()
        self.set_pace(opening_pace(self.recipe))
        self._unprepared: Recipe | None = self.recipe

    def prepare_example(self) -> None:
        """Makes the first population of the problem that the window began with, unless another has come."""
        if self.recipe is self._unprepared:
            self.send(Driver.prepare)
        self._unprepared = None

    def show_algorithm(self, shown: bool) -> None:
        self.shows_algorithm = shown
        self.algorithm_shown.emit(shown)

    def close(self) -> None:
        self.closing.emit()
        self._timer.stop()
        self._worker.finish()
        for chore in self._chores:
            chore.close()
        self._collector.close()

    @property
    def settled(self) -> bool:
        """Whether the frame on show reflects every command sent, and no reply is on its way."""
        worker = self._worker
        is_answered = worker.slot == (worker.sent, self._published) and worker.replies == self._replies_taken
        return is_answered and not (self.frame.replaying or self._chores or NewestOnly.any_busy())

    @property
    def is_seeking(self) -> bool:
        return bool(self._sought)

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
        activity: str | None = "Getting ready…",
        urgent: bool = False,
        aside: bool = False,
        overtakes: bool = False,
    ) -> None:
        """Have the worker call `act`. `then` gets the result in this thread, and `otherwise` any error.

        The `activity` is shown if it takes long. With None, the command is none of the user's concern.
        """
        self._collector.note_use()
        self._worker.send(Command(act, then, otherwise, urgent, aside, overtakes))
        if activity:
            self._activities.append((self._worker.sent, activity))

    def in_background(
        self,
        job: Callable[[], Any],
        activity: str,
        then: Callable[[Any], object] = lambda _: None,
        otherwise: Callable[[Exception], object] | None = None,
    ) -> None:
        """For work that needs no session, such as writing a file. It holds up neither window nor run."""

        def end(reply: Callable[[Any], object], outcome: object) -> None:
            del self._chores[chore]
            chore.close()
            chore.deleteLater()
            reply(outcome)

        chore = BackgroundJobs(self)
        self._chores[chore] = activity
        chore.ask(job, partial(end, then), partial(end, otherwise or self.failed.emit))

    def write(self, path: Path, write: Callable[[Path], object]) -> None:
        self.in_background(partial(write, path), f"Writing {path.name}…")

    def copy_text(self, text: Callable[[], str]) -> None:
        self.in_background(text, "Copying…", QGuiApplication.clipboard().setText)

    def _on_reply(self, reply: Callable[[], None]) -> None:
        self._replies_taken += 1
        if self._timer.isActive():  # Not after the window has closed.
            self._poll()
            reply()

    def _activity(self, done: int, frame: Frame) -> str:
        while self._activities and self._activities[0][0] <= done:
            self._activities.popleft()
        if self._activities:
            return self._activities[0][1]
        replaying = "Replaying the run to see how it went…" if frame.replaying and not frame.running else ""
        return next(iter(self._chores.values()), replaying)

    def _poll(self) -> None:
        done, frame = self._worker.slot
        caught_up, now = done == self._worker.sent, time.monotonic()
        if caught_up:
            self.running = frame.running
        activity = self._activity(done, frame)
        if not activity:
            self._answered_at = now
        busy = activity if now - self._answered_at > _PATIENCE_SECONDS else ""
        if self._busy != busy:
            self._busy = busy
            self.busy_changed.emit(busy)
        if frame is self._published:
            return
        focus = self.frame.focus
        if not same_generation(frame, self.frame):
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
        self.send(Driver.start if running else Driver.pause, urgent=not running, overtakes=True)

    def step(self) -> None:
        self.running = True  # Until it is done, so that Pause can end a step that never would.
        self.send(Driver.step)

    def look_at(self, generation: int, then: Callable[[Any], None] | None = None) -> None:
        """It ends any other seek. If it is ended itself, `then` is called with the old generation on show."""

        def end(error: Exception | None) -> None:
            self._sought.popleft()
            if error is not None:
                self.failed.emit(error)
            if then is not None:
                then(None)

        is_new = not self._sought or self._sought[-1] != generation  # A key that is held asks again.
        self.running = False
        self._sought.append(generation)
        activity = f"Replaying up to generation {max(generation, 0):,}… Esc stops it."
        self.send(lambda driver: driver.look_at(generation), end, end, activity, urgent=is_new)

    def reset(self) -> None:
        recipe = None if self._slow_edits else self.recipe  # The form does not show those yet.
        self.send(lambda driver: driver.begin(recipe or driver.frame().recipe), urgent=True)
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

    def edit(self, changes: Mapping[str, object], refuse: Callable[[Exception], None] | None = None) -> None:
        """Change settings by their dotted paths. A bad value raises InputError and changes nothing.

        The worker loads a large problem, and its error then goes to `refuse`."""
        if "problem.kind" in changes:
            self.begin(teaching_recipe(str(changes["problem.kind"]), self.recipe.seed))
        elif self._slow_edits or loads_much(self.recipe, changes):
            self._edit_on_worker(changes, refuse or self.failed.emit)
        elif (recipe := revise(self.recipe, changes)) != self.recipe:
            self.undo_stack.push(_Change(self, self.recipe, recipe, Driver.use))

    def _edit_on_worker(self, changes: Mapping[str, object], refuse: Callable[[Exception], None]) -> None:
        """It takes its turn among the commands, so that a Run which follows is one of the new recipe."""

        def edit(driver: Driver) -> tuple[Recipe, Recipe]:
            before = driver.frame().recipe
            after = revise(before, changes)
            if after != before:
                driver.use(after)
            return before, after

        def edited(recipes: tuple[Recipe, Recipe]) -> None:
            self._slow_edits -= 1
            if recipes[0] != recipes[1] and self._sessions == session:
                self.undo_stack.push(_Change(self, *recipes, Driver.use, is_done=True))

        def refused(error: Exception) -> None:
            self._slow_edits -= 1
            refuse(error)

        session = self._sessions
        self._slow_edits += 1
        self.send(edit, edited, refused, activity="Setting up the problem…")

    def begin(self, recipe: Recipe) -> None:
        """Start a new run in this session, at a pace that suits it."""
        self.undo_stack.push(_Change(self, self.recipe, recipe, Driver.begin))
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
        self._sessions += 1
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


def same_generation(one: Frame, other: Frame) -> bool:
    if one.generation is None or other.generation is None:
        return False
    same_start = one.run.entry is other.run.entry and one.run.edits[0].recipe.runs_like(
        other.run.edits[0].recipe
    )
    return same_start and one.generation.number == other.generation.number


class _Change(QUndoCommand):
    def __init__(
        self,
        document: Document,
        before: Recipe,
        after: Recipe,
        how: Callable[[Driver, Recipe], None],
        is_done: bool = False,
    ) -> None:
        super().__init__("change of settings")
        self._document, self._before, self._after, self._how = document, before, after, how
        self._is_done = is_done

    def redo(self) -> None:
        if not self._is_done:  # Qt calls this when the change is put on the stack.
            self._document.apply(self._after, self._how)
        self._is_done = False

    def undo(self) -> None:
        self._document.apply(self._before, self._how)
