"""Opens lessons, and arranges the window as their steps describe."""

from functools import partial
from itertools import groupby
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from gadesk.engine.recipe import Recipe
from gadesk.experiments.experiment import Experiment
from gadesk.gui.forms.fields import finish_typing
from gadesk.gui.pages.desk import Desk
from gadesk.gui.pages.dock import ViewDock
from gadesk.gui.shell.controls import DESK_PAGE, INSIDE_PAGE
from gadesk.methods.records import STAGE_NAMES
from gadesk.pictures.shaping import AxisShape, shapeable_axes
from gadesk.storage.lessons import Lesson, Step, lessons
from gadesk.storage.session import Session
from gadesk.workbench.following import are_alike, experiment_for, is_only_a_lesson, lesson_session, take_step

if TYPE_CHECKING:
    from gadesk.gui.shell.window import Window


class Tutor:
    def __init__(self, window: "Window") -> None:
        self._window, self._document = window, window.document
        self._has_shaped_plot = False
        self._document.session_changed.connect(self._suit)
        window.lesson.step_wanted.connect(self._take)
        window.lesson.lesson_wanted.connect(self.open)

    def fill(self, menu: QMenu) -> list[QAction]:
        """Adds a submenu for each group, and returns the actions that open the lessons."""
        actions = []
        for group, members in groupby(lessons().values(), lambda lesson: lesson.group):
            submenu = menu.addMenu(group)
            for lesson in members:
                actions.append(
                    submenu.addAction(f"{lesson.number}. {lesson.title}", partial(self.open, lesson))
                )
        return actions

    def open(self, lesson: Lesson) -> None:
        document = self._document

        def begin(session: Session) -> None:
            document.replace(session, None)
            self._arrange(Step("", "", session.active.name))

        def load() -> None:
            document.send(lambda _: lesson_session(lesson), begin)

        def leave(nothing_to_lose: bool) -> None:
            if nothing_to_lose and self._window.experiments.lab.running is None:
                load()
            else:
                self._window.files.once_safe(load)

        finish_typing()
        if self._window.lesson.lesson is None or document.path is not None:
            leave(False)
        else:
            document.send(lambda driver: is_only_a_lesson(driver.session), leave)

    def _take(self, lesson: Lesson, step: Step) -> None:
        def taken(recipe: Recipe) -> None:
            if step.experiment is None:
                self._arrange(step)
            else:
                self._document.send(lambda _: experiment_for(step, recipe), self._conduct)

        finish_typing()
        self._document.undo_stack.clear()  # Its changes were those of another run.
        self._document.send(lambda driver: take_step(driver, lesson, step), taken)

    def _arrange(self, step: Step) -> None:
        window, document = self._window, self._document
        window.controls.pages.setCurrentIndex(INSIDE_PAGE if step.page else DESK_PAGE)
        window.inside.turn_to(step.page)
        stage = STAGE_NAMES.index(step.stage) if step.stage else 0
        template = step.schema or document.frame.focus.template
        document.set_focus(selected=None, mating=0, stage=stage, template=template)
        _bring_back_views(window.inside.desks[step.page] if step.page else window.desk)
        self._plot(step.series, logarithmic=step.logarithmic)
        _choose_look(window.desk.docks["solution"], step.look)

    def _plot(self, series: tuple[str, ...], *, logarithmic: bool) -> None:
        dock = self._window.desk.docks["fitness"]
        self._has_shaped_plot = bool(series) or logarithmic
        dock.view, dock.canvas.shapes = type(dock.view)(), {}  # A new view plots the usual series.
        if series:
            for option in dock.view.series(self._document.frame):
                dock.view.tick(option.value, option.value in series)
        dock.canvas.reset_zoom()
        dock.refresh()
        if logarithmic:
            axes = shapeable_axes(dock.canvas.unshaped)
            dock.canvas.shape({name: AxisShape(logarithmic=True) for name in axes if axes[name][0] == "y"})

    def _suit(self, session: Session) -> None:
        lesson = lessons().get(session.lesson)
        if lesson and lesson.pace:
            self._document.set_pace(lesson.pace)
        if self._has_shaped_plot:  # What a step chose to plot does not outlast its lesson.
            self._plot((), logarithmic=False)

    def _conduct(self, planned: Experiment) -> None:
        experiments = self._window.experiments
        lab = experiments.lab
        experiment = next((each for each in lab.experiments if are_alike(each, planned)), planned)
        if lab.busy and lab.running is not experiment:
            experiments.wanted.emit(True)
            self._window.status.tell(
                "Another experiment is running. Let it finish or stop it, and try again."
            )
            return
        experiments.show_design(experiment.design, [each.recipe.task for each in experiment.variants])
        if experiment.complete or lab.busy:
            lab.listed.emit(experiment)
        else:
            lab.conduct(experiment)


def _choose_look(dock: ViewDock, look: str) -> None:
    dock.refresh()
    dock.view.look, dock.view.state = look or dock.looks.itemData(0) or "", None
    dock.looks.show_value(dock.view.look)
    dock.refresh()


def _bring_back_views(desk: Desk) -> None:
    """The text may speak of one that the student has closed."""
    if any(dock.isHidden() for dock in desk.docks.values()):
        desk.reset_layout()
