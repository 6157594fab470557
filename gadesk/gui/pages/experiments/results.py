"""An experiment's verdict, plots and tables, live as its runs finish."""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from gadesk.core.sheets import Sheet
from gadesk.engine.series import STANDARD
from gadesk.experiments.curves import COURSES, STYLES, Look, curves_picture
from gadesk.experiments.design import Design
from gadesk.experiments.experiment import Experiment
from gadesk.experiments.report import usual_look
from gadesk.experiments.spreads import BOXES, spread_looks, spread_picture
from gadesk.experiments.statistics import Ranking, Summary, analyse
from gadesk.experiments.tables import EXPLANATION, runs_sheet, summary_sheet
from gadesk.experiments.verdicts import cautions, verdict
from gadesk.gui.background import BackgroundJobs
from gadesk.gui.forms.sheet_view import SheetView
from gadesk.gui.messages import heading, plain_label, plain_tooltip
from gadesk.gui.pages.figure import Figure
from gadesk.gui.shell.appearance import Appearance
from gadesk.pictures.picture import Picture, Reading
from gadesk.workbench.settings import Option

_WELCOME = "One run proves nothing. Choose what to compare and press Start, or try a ready experiment."


class _Findings(NamedTuple):
    rankings: Sequence[Ranking]
    ranking: Ranking
    verdict: str
    cautions: list[str]
    looks: list[str]
    pictures: tuple[Picture, Picture]
    summary: Sheet
    runs: list[int]
    listed: Sheet | None


class Results(QWidget):
    run_chosen = Signal(int)
    failed = Signal(object)

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.experiment: Experiment | None = None
        self.subject = 0
        self._findings: _Findings | None = None
        self._analyst, self._stale, self._analysed, self._next = BackgroundJobs(self), False, -1, 0.0
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._follow)
        self.verdict, self.remarks = (
            heading(""),
            plain_label(role=self.palette().ColorRole.PlaceholderText, wrap=True),
        )
        self.verdict.setWordWrap(True)
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.course, self.spread = (
            Figure("course", "Course of the runs", appearance),
            Figure("spread", "Outcome", appearance),
        )
        self.choices = {
            name: self.course.add_choice(name, [Option(*each) for each in options.items()], self.refresh)
            for name, options in zip(
                Look._fields, ({"best_ever": STANDARD["best_ever"].title}, COURSES, STYLES), strict=True
            )
        }
        self.kind = self.spread.add_choice("plot", [Option(BOXES, BOXES)], self.refresh)
        self.summary, self.runs = SheetView(sortable=True, digits=4), SheetView(sortable=True, digits=7)
        self.tables = QTabWidget(documentMode=True)
        for table, name, tip in (
            (self.summary, "Settings", "Select rows to plot only those. " + EXPLANATION),
            (self.runs, "Runs", "Double-click a run to open it on the desk."),
        ):
            table.setAccessibleName(f"Table of {name.lower()}")
            table.horizontalHeader().setToolTip(plain_tooltip(tip))
            self.tables.setTabToolTip(self.tables.addTab(table, name), plain_tooltip(tip))
        advice = plain_label(
            "Double-click a run, in a plot or under Runs, to open it on the desk.",
            self.palette().ColorRole.PlaceholderText,
        )
        advice.setContentsMargins(0, 0, 8, 5)
        self.tables.setCornerWidget(advice)
        self.tables.currentChanged.connect(self.refresh)
        self.summary.chosen.connect(self.refresh)
        self.runs.opened.connect(
            lambda row: self._findings and self.run_chosen.emit(self._findings.runs[row])
        )

        figures, both = (
            QSplitter(childrenCollapsible=False),
            QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False),
        )
        for figure in (self.course, self.spread):
            figure.canvas.opened.connect(self._open)
            figures.addWidget(figure)
        figures.setSizes([5000, 5000])
        both.addWidget(figures)
        both.addWidget(self.tables)
        both.setSizes([6200, 3800])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for label in (self.verdict, self.remarks):
            label.setContentsMargins(8, 0, 8, 2)
            layout.addWidget(label)
        layout.addWidget(both, 1)
        self.show_experiment(None)

    @property
    def look(self) -> Look:
        return Look(*(box.currentData() for box in self.choices.values()))

    @property
    def settled(self) -> bool:
        behind = self.experiment is not None and (self._stale or self._analysed != self.experiment.finished)
        return not (behind or self._analyst.busy)

    @property
    def favourite(self) -> Summary | None:
        """The selected setting, or else the leader."""
        if self._findings is None:
            return None
        ranking, selected = self._findings.ranking, self.summary.selected_rows()
        return ranking.summaries[selected[0]] if selected else ranking.leader

    def show_experiment(self, experiment: Experiment | None, subject: int = 0) -> None:
        if experiment is not None and experiment is not self.experiment:
            offered = experiment.quantities.items()
            self.choices["column"].offer([Option(name, each.title, each.help) for name, each in offered])
            for box, value in zip(self.choices.values(), usual_look(experiment), strict=True):
                box.show_value(value)
        self.experiment, self.subject, self._findings = experiment, subject, None
        self._analyst.forget()
        self.verdict.setText("" if experiment else _WELCOME)
        self.remarks.hide()
        for table in (self.summary, self.runs):
            table.show_sheet(Sheet([], []))
        for figure, text in ((self.course, "The course of the runs"), (self.spread, "How the runs ended")):
            figure.show_picture(Picture(caption=f"{text} will appear here.", waiting=True))
        self.refresh()

    def announce(self, design: Design) -> None:
        self.verdict.setText(f"{design.title or 'The experiment'} is set up. Press Start.")
        self.remarks.setText(" ".join(design.notes.split()))
        self.remarks.show()

    def refresh(self) -> None:
        self._stale = True
        self._follow()

    def showEvent(self, _: object) -> None:
        self._timer.start()

    def hideEvent(self, _: object) -> None:
        self._timer.stop()

    def _follow(self) -> None:
        experiment = self.experiment
        if experiment is None or self._analyst.busy:
            return
        finished, began = experiment.finished, time.monotonic()
        if not self._stale and (
            finished == self._analysed or (began < self._next and not experiment.complete)
        ):
            return
        known = self._findings.rankings if self._findings and finished == self._analysed else None
        self._stale, self._analysed = False, finished
        look, kind, subject, chosen = (
            self.look,
            self.kind.currentData(),
            self.subject,
            self.summary.selected_rows(),
        )
        lists_runs = self.tables.currentWidget() is self.runs

        def job() -> _Findings:
            rankings = known or analyse(experiment)
            ranking = rankings[subject]
            runs = np.concatenate(
                [ranking.summaries[place].runs for place in chosen or range(len(ranking.summaries))]
            ).tolist()
            pictures = (
                curves_picture(experiment, ranking, look, chosen),
                spread_picture(experiment, rankings, ranking, kind, chosen),
            )
            listed = runs_sheet(experiment, runs) if lists_runs else None
            return _Findings(
                rankings,
                ranking,
                verdict(ranking),
                list(cautions(experiment, ranking)),
                spread_looks(experiment, ranking),
                pictures,
                summary_sheet(experiment, [ranking]),
                runs,
                listed,
            )

        def done(findings: _Findings) -> None:
            self._show(experiment, findings)
            # The analysis shares the cores with the runs, so it takes at most a fifth of the time.
            self._next = time.monotonic() + min(3, max(0.3, 4 * (time.monotonic() - began)))

        self._analyst.ask(job, done, self.failed.emit)

    def _show(self, experiment: Experiment, findings: _Findings) -> None:
        earlier, self._findings = self._findings, findings
        self.verdict.setText(findings.verdict)
        self.remarks.setText(" ".join([*experiment.design.notes.split(), *findings.cautions]))
        self.remarks.setVisible(bool(self.remarks.text()))
        if earlier is None or earlier.looks != findings.looks:
            kind = self.kind.currentData()
            self.kind.offer([Option(look, look) for look in findings.looks])
            self.kind.show_value(kind if kind in findings.looks else BOXES)
            self._stale |= kind not in findings.looks
        for figure, picture in zip((self.course, self.spread), findings.pictures, strict=True):
            figure.show_picture(picture)
        self.summary.show_sheet(findings.summary, anew=False)
        if findings.listed:
            self.runs.show_sheet(findings.listed, anew=False)

    def _open(self, reading: Reading) -> None:
        if reading.individual is not None:
            self.run_chosen.emit(reading.individual)

    def finish(self) -> None:
        self._timer.stop()
        self._analyst.close()
