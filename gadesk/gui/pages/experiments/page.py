"""The Experiments page: the results, and what can be done with them. It is built when first shown."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QMenu, QProgressBar, QPushButton, QVBoxLayout, QWidget

from gadesk.core.text import shorten
from gadesk.experiments.design import Design
from gadesk.experiments.experiment import FIGURE, Experiment
from gadesk.experiments.report import REPORT_FORMATS, Report
from gadesk.gui.dialogs import ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.drawing.report import write_report
from gadesk.gui.forms.fields import Choice
from gadesk.gui.messages import confirm
from gadesk.gui.pages.experiments.lab import Lab
from gadesk.gui.pages.experiments.results import Results
from gadesk.gui.shell.appearance import Appearance
from gadesk.storage.answers import TABLE_FORMATS
from gadesk.storage.comparison import Comparison
from gadesk.storage.session import Session
from gadesk.workbench.driver import FLAT_OUT
from gadesk.workbench.settings import Option


class ExperimentsPage(QWidget):
    desk_wanted = Signal()
    design_wanted = Signal(object)

    def __init__(self, document: Document, lab: Lab, appearance: Appearance, ready: QMenu) -> None:
        super().__init__()
        self._document, self._lab = document, lab
        self.results = Results(appearance)
        self.results.failed.connect(document.failed)
        self.results.run_chosen.connect(self._open_run)
        self.experiments = Choice([], lambda place: self._show(lab.experiments[int(str(place))]))
        self.subjects = Choice([], lambda place: self._show(self.results.experiment, int(str(place))))
        self.experiments.setAccessibleName("Experiment")
        self.subjects.setAccessibleName("Problem on show")
        self.progress = QProgressBar(maximum=1000)
        self.progress.setAccessibleName("Progress")
        self._ready, self.pause, self.apply = (
            QPushButton("Ready experiments"),
            QPushButton(),
            QPushButton("Apply"),
        )
        self._report, self._more = QPushButton("Report…"), QPushButton("More")
        self._ready.setMenu(ready)
        more = QMenu(self._more)
        self._more.setMenu(more)
        more.addAction("Export the table of settings…", partial(self._export, "settings"))
        more.addAction("Export the table of runs…", partial(self._export, "runs"))
        more.addAction("Use this design again", lambda: self.design_wanted.emit(self.results.experiment))
        self._delete = more.addAction("Delete this experiment…", self._ask_to_delete)
        self.pause.clicked.connect(self._pause)
        self.apply.clicked.connect(self._apply)
        self.apply.setToolTip("Put the leader, or the setting selected in the table, on the desk")
        self._report.clicked.connect(self._ask_for_report)
        self._report.setToolTip("Write the settings, seeds, plots and tables as a web page or PDF")

        layout, bar = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(0, 4, 0, 0)
        layout.setSpacing(2)
        bar.setContentsMargins(6, 0, 6, 0)
        bar.setSpacing(6)
        for widget, stretch in (
            (self._ready, 0),
            (self.experiments, 40),
            (self.subjects, 30),
            (self.progress, 40),
        ):
            bar.addWidget(widget, stretch)
        bar.addStretch(1)
        for button in (self.pause, self.apply, self._report, self._more):
            bar.addWidget(button)
        layout.addLayout(bar)
        layout.addWidget(self.results, 1)
        lab.listed.connect(self._show)
        lab.progressed.connect(self._show_state)
        self._show(lab.running if lab.running in lab.experiments else next(reversed(lab.experiments), None))

    def _show(self, experiment: Experiment | None, subject: int = 0) -> None:
        listed, subjects = self._lab.experiments, list(experiment.subjects) if experiment else []
        self.experiments.offer(
            [
                Option(str(place), f"{place + 1}. {shorten(each.title, 70)}")
                for place, each in enumerate(listed)
            ]
        )
        self.experiments.show_value(str(listed.index(experiment)) if experiment else None)
        self.experiments.setVisible(bool(listed))
        self.subjects.offer([Option(str(place), name) for place, name in enumerate(subjects)])
        self.subjects.show_value(str(subject))
        self.subjects.setVisible(len(subjects) > 1)
        self.results.show_experiment(experiment, subject)
        self._show_state()

    def announce(self, design: Design) -> None:
        if not self._lab.busy:
            self._show(None)
            self.results.announce(design)

    def _show_state(self) -> None:
        lab, experiment = self._lab, self.results.experiment
        share, text = lab.progress()
        unfinished = experiment is not None and not experiment.complete and not lab.busy
        if unfinished:
            assert experiment is not None
            share, text = (
                experiment.finished / len(experiment.done),
                f"{experiment.finished:,} of {len(experiment.done):,} runs",
            )
        self.progress.setValue(round(1000 * share))
        self.progress.setFormat(text)
        self.progress.setToolTip(lab.conductor.fault)
        self.pause.setText("Cancel" if lab.busy else "Resume")
        for widget in (self.progress, self.pause):
            widget.setVisible(lab.busy or unfinished)
        for widget in (self.apply, self._report, self._more):
            widget.setEnabled(experiment is not None and experiment.finished > 0)
        self._delete.setEnabled(experiment is not lab.running)

    def _pause(self) -> None:
        if self._lab.busy:
            self._lab.cancel()
        elif self.results.experiment:
            self._lab.conduct(self.results.experiment)

    def _apply(self) -> None:
        summary = self.results.favourite
        if summary:
            own, recipe = self._document.recipe, summary.variant.recipe
            # Another population needs the budget in evaluations on which it was judged.
            alike = (
                own.problem.subject == recipe.problem.subject
                and own.algorithm.generation_size == recipe.algorithm.generation_size
            )
            self._document.begin(recipe.with_seed(own.seed).with_stop(own.stop if alike else recipe.stop))
            self.desk_wanted.emit()

    def _open_run(self, run: int) -> None:
        experiment = self.results.experiment
        if experiment:
            name = f"{shorten(experiment.variant_of(run).label, 30)}, seed {experiment.seed_of(run)}"
            self._document.begin(experiment.recipe_of(run))
            self._document.send(lambda driver: driver.describe(driver.session.active, name, True))
            self._document.set_pace(FLAT_OUT)
            self._document.set_running(bool(experiment.figures[run, FIGURE["generations"]]))
            self.desk_wanted.emit()

    def _ask_for_report(self) -> None:
        def write(path: Path) -> None:
            self._document.write(path, lambda path: write_report(Report.of(experiment, look), path))

        shown = self.results.experiment
        if shown is not None:
            experiment, look = shown, self.results.look
            ask_to_save(self, "Write a report", "report", REPORT_FORMATS, write)

    def _export(self, name: str) -> None:
        def write(path: Path) -> None:
            method = comparison.write_runs if name == "runs" else comparison.write_table
            self._document.write(path, method)

        experiment = self.results.experiment
        if experiment:
            comparison = Comparison(Session.around(experiment))
            ask_to_save(self, f"Export the table of {name}", name, TABLE_FORMATS, write)

    def _ask_to_delete(self) -> None:
        experiment = self.results.experiment
        if experiment:
            confirm(
                self,
                f"Delete “{experiment.title}”? This cannot be undone.",
                partial(self._lab.delete, experiment),
            )
