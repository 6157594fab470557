"""What to compare. Everything else is as it is set up on the desk."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from PySide6.QtCore import QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.spec import Settings
from gadesk.core.text import counted, shorten
from gadesk.engine.naming import short_name
from gadesk.engine.recipe import Recipe
from gadesk.engine.series import quantities
from gadesk.evaluation.task import Task
from gadesk.experiments.criteria import criteria
from gadesk.experiments.design import Baseline, Design
from gadesk.experiments.execution import estimate
from gadesk.experiments.experiment import Experiment
from gadesk.experiments.planning import budget_of, plan_around
from gadesk.experiments.workers import workers_for
from gadesk.gui.background import BackgroundJobs
from gadesk.gui.document import Document
from gadesk.gui.forms.fields import Checklist, Choice, NumberBox, finish_typing, make_editor, tick_box
from gadesk.gui.forms.form import Row, SideScroll
from gadesk.gui.messages import heading, plain_label, plain_tooltip, sentence
from gadesk.gui.pages.experiments.lab import Lab
from gadesk.gui.pages.experiments.problem_picker import ProblemPicker
from gadesk.gui.pages.experiments.vary_row import VaryRow, variable_settings
from gadesk.methods.contests import contest_of
from gadesk.workbench.editing import compared_recipe, teaching_recipe
from gadesk.workbench.settings import Option, baseline_options, choices_of, settings_of

_LIMITS = ("stop.generations", "stop.evaluations", "stop.target")
_TEXTS = {"title", "notes", "published"}
_EQUAL = (
    "In as many generations, a larger population makes more evaluations. This stops by evaluations instead."
)
_WORKERS = "How many processes run the experiment. The results are the same for any number."
_SCHEDULER = "The address of a Dask scheduler that you trust, to run on its workers and not on this computer."


class DesignForm(QWidget):
    def __init__(self, document: Document, lab: Lab) -> None:
        super().__init__()
        self._document, self._lab, self._pilot = document, lab, BackgroundJobs(self)
        self._settings: Settings = {
            "repeats": 30,
            "combine": "grid",
            "measure": "auto",
            "baselines": [],
            "tune": 30,
        }
        self._texts: tuple[object, Settings] = None, {}
        self._shows: dict[str, Callable[[Any], None]] = {}
        self._lines: dict[str, QWidget] = {}
        self.editors: dict[str, QWidget] = {}
        self.rows: list[VaryRow] = []
        self._estimated = False
        self._settling = QTimer(self, singleShot=True, interval=250)
        self._settling.timeout.connect(self._estimate)

        body = QWidget()
        self._body = QVBoxLayout(body)
        self._body.setContentsMargins(10, 2, 10, 6)
        self._body.setSpacing(3)
        self._vary, add = QVBoxLayout(), QPushButton("Vary another setting")
        add.clicked.connect(lambda: self._add_unused())
        add.clicked.connect(lambda: self._edited())
        self._subject = heading("")
        self._body.addWidget(self._subject)
        self._body.addLayout(self._vary)
        self._body.addWidget(add)
        self._add_field("combine")
        self.problems = ProblemPicker(document)
        self.problems.changed.connect(self._edited)
        self._add_line("Also on", self.problems, "Run the same comparison on other problems too.")
        self._add_baselines()
        self._body.addWidget(heading("Runs"))
        self._add_field("repeats")
        editable = teaching_recipe() if document.recipe.read_only else document.recipe
        stops = {each.path: each for each in settings_of(editable.stop, "stop", editable)}
        self._limits = {path: Row(stops[path], document) for path in _LIMITS}
        for row in self._limits.values():
            self._body.addWidget(row)
        self.equalise = QPushButton("Give each the same evaluations")
        self.equalise.setToolTip(plain_tooltip(_EQUAL))
        self.equalise.clicked.connect(self._equalise)
        self.equalise.hide()
        self._body.addWidget(self.equalise)
        self.editors["measure"] = self._criterion = Choice([], partial(self._set, "measure"))
        self._shows["measure"] = self._criterion.show_value
        measure = Design.parameters()["measure"]
        self._add_line(measure.label, self._criterion, measure.help)
        self._add_places()
        self._body.addStretch()

        area = SideScroll()
        area.setWidget(body)
        whole = QVBoxLayout(self)
        whole.setContentsMargins(0, 0, 0, 0)
        whole.addWidget(area, 1)
        whole.addLayout(self._foot())
        document.recipe_changed.connect(self._follow)
        lab.progressed.connect(self._show_state)
        self._add_unused()
        self._show_settings()

    @property
    def _recipe(self) -> Recipe:
        return compared_recipe(self._document.recipe)

    def _add_line(self, label: str, editor: QWidget, tip: str) -> QWidget:
        widget = QWidget()
        line, name = QHBoxLayout(widget), plain_label(label)
        line.setContentsMargins(0, 0, 0, 0)
        for part, stretch in ((name, 4), (editor, 5)):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            line.addWidget(part, stretch)
        editor.setAccessibleName(label)
        widget.setToolTip(plain_tooltip(tip))
        self._body.addWidget(widget)
        return widget

    def _editor(self, name: str) -> QWidget:
        parameter = Design.parameters()[name]
        self.editors[name], self._shows[name] = make_editor(
            parameter, choices_of(parameter), partial(self._set, name)
        )
        return self.editors[name]

    def _add_field(self, name: str) -> None:
        parameter = Design.parameters()[name]
        self._lines[name] = self._add_line(parameter.label, self._editor(name), parameter.help)

    def _add_baselines(self) -> None:
        everything = list(get_args(Baseline))
        self.baselines = tick_box("Add baselines", lambda on: self._set("baselines", everything * on))
        self.baselines.setToolTip(
            plain_tooltip("Is a genetic algorithm worth it here? Simpler searches get as many evaluations.")
        )
        ticks = self._lines["baselines"] = Checklist(
            baseline_options(), partial(self._set, "baselines"), columns=1
        )
        ticks.setContentsMargins(18, 0, 0, 0)
        self._shows["baselines"] = ticks.show_value
        self._body.addWidget(self.baselines)
        self._body.addWidget(ticks)

    def _add_places(self) -> None:
        def set_workers(count: object) -> None:
            self._lab.workers = int(count) if isinstance(count, int | float) and count >= 1 else None
            workers.show_value(self._lab.workers)
            self._changed()

        workers = NumberBox(
            replace(Design.parameters()["repeats"], unset="all cores", example=1), set_workers
        )
        self.scheduler = QLineEdit(placeholderText="this computer")
        self.scheduler.textChanged.connect(lambda text: setattr(self._lab, "scheduler", text.strip()))
        self._body.addWidget(heading("Where"))
        self._add_line("Processes", workers, _WORKERS)
        self._add_line("Cluster", self.scheduler, _SCHEDULER)

    def _foot(self) -> QVBoxLayout:
        self.forecast = plain_label(wrap=True)
        self.start, self.tune = QPushButton("Start the experiment"), QPushButton("Tune for me")
        self.start.clicked.connect(lambda: self.begin())
        self.tune.clicked.connect(lambda: self.begin(tuning=True))
        self.tune.setToolTip(plain_tooltip(Design.parameters()["tune"].help))
        seconds = self._editor("tune")
        seconds.setAccessibleName("Seconds of tuning")
        foot, tuning = QVBoxLayout(), QHBoxLayout()
        foot.setContentsMargins(10, 0, 10, 8)
        for part, stretch in (
            (self.tune, 3),
            (plain_label("for"), 0),
            (seconds, 2),
            (plain_label("seconds"), 0),
        ):
            tuning.addWidget(part, stretch)
        foot.addWidget(self.forecast)
        foot.addWidget(self.start)
        foot.addLayout(tuning)
        return foot

    def show_design(self, design: Design, at_hand: list[Task], *, titled: bool = True) -> None:
        """Its title, notes and published figures hold for as long as the desk's settings stay as they are."""
        self._settings |= {
            name: value
            for name, value in design.settings().items()
            if name in self._settings and value is not None
        }
        self._texts = _identity(self._recipe), {name: design.settings()[name] for name in _TEXTS if titled}
        for row in list(self.rows):
            self._remove(row)
        for path, values in design.vary.items():
            self._add(path, values)
        self.problems.show_value(design.problems, at_hand)
        self._show_settings()

    def _add_unused(self) -> None:
        taken = {row.path for row in self.rows}
        path = next((each for each in variable_settings(self._recipe) if each not in taken), None)
        if path:
            self._add(path, None)

    def _add(self, path: str, values: list[Any] | None) -> None:
        row = VaryRow(variable_settings(self._recipe), path, values)
        self.rows.append(row)
        row.changed.connect(self._edited)
        row.removed.connect(partial(self._remove, row))
        row.remove.clicked.connect(lambda: self._edited())
        self._vary.addWidget(row)
        self._changed()

    def _remove(self, row: VaryRow) -> None:
        self.rows.remove(row)
        row.hide()
        row.deleteLater()
        self._changed()

    def _set(self, name: str, value: object) -> None:
        self._settings[name] = value
        self._shows[name](value)
        self._edited()

    def _show_settings(self) -> None:
        for name, show in self._shows.items():
            show(self._settings[name])
        self._follow()

    def _follow(self, *_: object) -> None:
        recipe = self._recipe
        self._subject.setText(f"Compare on “{shorten(recipe.problem.label, 22)}”")
        for setting in settings_of(recipe.stop, "stop", recipe):
            if setting.path in self._limits:
                self._limits[setting.path].show_setting(setting)
        for limit in self._limits.values():
            limit.setEnabled(not recipe.read_only)
        had_rows = bool(self.rows)
        for row in list(self.rows):
            row.follow(variable_settings(recipe))
        if had_rows and not self.rows:  # What was varied is gone, as after a change of the method.
            self._add_unused()
        has_baselines = not recipe.task.has_front and contest_of(recipe.task) is None
        self.baselines.setEnabled(has_baselines)
        if not has_baselines:
            self._settings["baselines"] = []
        offered = {name: each.title for name, each in criteria(quantities([recipe])).items()}
        self._criterion.offer([Option(*each) for each in ({"auto": "Automatic"} | offered).items()])
        if self._settings["measure"] not in offered:
            self._settings["measure"] = "auto"
        self._criterion.show_value(self._settings["measure"])
        self._changed()

    def _equalise(self) -> None:
        self._document.edit({"stop.generations": None, "stop.evaluations": budget_of(self._recipe)})

    def _edited(self) -> None:
        """The session keeps a design until it is started."""
        self._changed()
        with suppress(InputError):  # The forecast says what is wrong with it.
            design = self._design()
            self._document.send(lambda driver: driver.annotate(design=design))

    def _changed(self) -> None:
        resized = {"algorithm.population", "algorithm.preset", "algorithm.method.kind"}
        by_generations = self._document.recipe.stop.generations is not None
        self.equalise.setVisible(by_generations and any(row.path in resized for row in self.rows))
        if self._lines.keys() >= {"combine", "baselines"}:
            self._lines["combine"].setVisible(len(self.rows) > 1)
            self._lines["baselines"].setVisible(bool(self._settings["baselines"]))
            self.baselines.setChecked(bool(self._settings["baselines"]))
        self._pilot.forget()
        self._estimated = False
        self._settling.start()

    def showEvent(self, _: object) -> None:
        self._changed()

    def _planner(self, *, tuning: bool = False) -> Callable[[], Experiment]:
        return partial(plan_around, self._recipe, self._design(tuning=tuning), self.problems.at_hand)

    def _design(self, *, tuning: bool = False) -> Design:
        recipe, settings = self._recipe, dict(self._settings)
        if tuning:
            settings = {"tune": settings["tune"] or "", "measure": settings["measure"]}
        else:
            paths = [row.path for row in self.rows]
            for path in paths:
                if paths.count(path) > 1:
                    raise InputError("is varied twice", short_name(path))
            settings |= {
                "tune": None,
                "vary": {row.path: row.values() for row in self.rows},
                "problems": self.problems.value,
            }
            settings |= self._texts[1] if self._texts[0] == _identity(recipe) else {}
        if tuning and not settings["tune"]:
            raise InputError("needs a number of seconds", "tune")
        return Design.build(settings)

    def _estimate(self) -> None:
        def job() -> str:
            experiment = planned()
            budgets = {budget_of(each.recipe) for each in experiment.variants}
            each = (
                f" of up to {counted(budget, 'evaluation')}"
                if len(budgets) == 1 and (budget := budgets.pop())
                else ""
            )
            forecast = str(estimate(experiment, workers_for(self._lab.workers).count))
            return sentence(forecast.replace(" runs", f" runs{each}", 1))

        try:
            planned = self._planner()
        except InputError as error:
            self._say(error)
        else:
            self._estimated = self.isVisible() and not self._lab.busy
            self._say("Estimating the time…" if self._estimated else "")
            if self._estimated:
                self._pilot.ask(job, self._say, self._say)

    def _say(self, news: object) -> None:
        if isinstance(news, InputError):
            place = short_name(news.place.removeprefix("experiment").removeprefix(".vary: ").strip("."))
            text = sentence(f"{place or 'the experiment'}{':' if place else ''} {news.cause}")
        elif isinstance(news, Exception):
            raise news
        else:
            text = str(news)
        role = QPalette.ColorRole
        self.forecast.setForegroundRole(role.BrightText if isinstance(news, InputError) else role.WindowText)
        self.forecast.setText(text)

    def begin(self, *, tuning: bool = False) -> None:
        finish_typing()
        try:
            self._lab.start(self._planner(tuning=tuning))
            self._document.send(
                lambda driver: driver.annotate(design=None) if driver.session.design else None
            )
        except InputError as error:
            self._settling.stop()
            self._say(error)

    def _show_state(self) -> None:
        if self.start.isEnabled() == self._lab.busy:
            for button in (self.start, self.tune):
                button.setEnabled(not self._lab.busy)
            if not self._estimated:
                self._settling.start()

    def finish(self) -> None:
        self._settling.stop()
        self._pilot.close()


def _identity(recipe: Recipe) -> object:
    return recipe.problem, recipe.algorithm, recipe.stop
