"""The answer first and large. All its figures are worked out on a thread of their own."""

import math
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QFont, QFontMetrics, QPalette, QResizeEvent
from PySide6.QtWidgets import QDockWidget, QHBoxLayout, QTabWidget, QToolButton, QVBoxLayout, QWidget

from gadesk.analysis.answering import analysed, can_be_analysed, outline
from gadesk.analysis.findings import Answer
from gadesk.analysis.page import REPORT_FORMATS
from gadesk.analysis.sections import Section, comparison, headline, sections
from gadesk.analysis.subject import Subject
from gadesk.core.text import shorten
from gadesk.gui.background import BackgroundJobs
from gadesk.gui.dialogs import ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.drawing.answer_report import picture_for, write_page
from gadesk.gui.messages import heading, plain_label, show_error
from gadesk.gui.pages.answer.tables import Tables
from gadesk.gui.shell.appearance import Appearance
from gadesk.workbench.frame import Frame

_TABS = {
    "Solution": ("values", "constraints"),
    "Quantities": ("quantities",),
    "Front": ("front",),
    "Sensitivity": ("prices", "responses"),
    "Alternatives": ("alternatives",),
}
_LATER = ("Sensitivity", "Alternatives")
_MILLISECONDS = 250
_HEADLINE_PIXELS = (26, 22, 19, 16)
_MOST_REMARKS, _LONGEST_REMARK = 3, 260
_WAITING = "The answer will appear here."
_AFTER_RUN = "This is worked out when the run stops or is paused."
_BEFORE_RUN = "This is worked out once there has been a search. Press Run."

Shown = tuple[Answer, list[Section]]


def _subject(frame: Frame) -> Subject:
    return Subject.of(frame.run.edits, frame.shown, frame.certainty, frame.calls, frame.selected)


def _with_sections(make: Callable[[], Answer]) -> Shown:
    answer = make()
    return answer, sections(answer)


class AnswerDock(QDockWidget):
    maximise_asked = Signal()

    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__("Answer")
        self.setObjectName("answer")
        self._document, self._appearance = document, appearance
        self.answer: Answer | None = None
        self._about: Frame | None = None
        """The frame whose answer is on show or on its way."""
        self._task = document.frame.task
        self._is_analysed = False
        self._outdated, self._closing = threading.Event(), threading.Event()
        self._outlines, self._analyses = BackgroundJobs(self), BackgroundJobs(self)
        self._timer = QTimer(self, singleShot=True, interval=_MILLISECONDS)
        self._timer.timeout.connect(self._follow)

        self.headline, self.heading = plain_label(wrap=True), plain_label(wrap=True)
        self.change = plain_label(wrap=True)
        self.certainty = plain_label(role=QPalette.ColorRole.PlaceholderText, wrap=True)
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setDrawBase(False)
        self.pages = {name: Tables() for name in _TABS}
        for name, page in self.pages.items():
            self.tabs.addTab(page, name)
        self.setWidget(QWidget(autoFillBackground=True))
        self.widget().setBackgroundRole(QPalette.ColorRole.ToolTipBase)
        column = QVBoxLayout(self.widget())
        column.setContentsMargins(0, 4, 0, 0)
        column.setSpacing(2)
        for label in (self.headline, self.heading, self.change, self.certainty):
            label.setContentsMargins(8, 0, 8, 0)
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            column.addWidget(label)
        column.addSpacing(4)
        column.addWidget(self.tabs, 1)
        self.setTitleBarWidget(self._title_bar())

        self._fit()
        self._show(None)
        appearance.changed.connect(self._fit)
        document.frame_changed.connect(self._follow)
        document.closing.connect(self._finish)
        self.visibilityChanged.connect(self._follow)

    def _title_bar(self) -> QWidget:
        bar = QWidget()
        row = QHBoxLayout(bar)
        row.setContentsMargins(8, 1, 2, 1)
        row.setSpacing(0)
        row.addWidget(heading("Answer"), 1)
        for text, icon, act in (
            ("Maximise or restore", "arrow-expand", self.maximise_asked.emit),
            ("Close", "close", self.close),
        ):
            action, button = QAction(text, self), QToolButton(autoRaise=True)
            action.triggered.connect(lambda _, act=act: act())
            self._appearance.decorate(action, icon)
            button.setDefaultAction(action)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            row.addWidget(button)
        return bar

    def _fit(self) -> None:
        """The headline is as large as its line allows."""
        font = QFont()
        font.setBold(True)
        for pixels in _HEADLINE_PIXELS:
            font.setPixelSize(round(pixels * self._appearance.theme.scale))
            if QFontMetrics(font).horizontalAdvance(self.headline.text()) < self.width() - 30:
                break
        self.headline.setFont(font)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    @property
    def is_busy(self) -> bool:
        return self._outlines.busy or self._analyses.busy or self._timer.isActive()

    def _is_current(self, frame: Frame) -> bool:
        about = self._about
        return (
            about is not None
            and about.generation is frame.generation
            and about.task is frame.task
            and (about.selected, about.running, about.stopped_by)
            == (frame.selected, frame.running, frame.stopped_by)
        )

    def _follow(self) -> None:
        frame = self._document.frame
        if self._closing.is_set() or self._is_current(frame):
            return
        self._outdated.set()
        self._analyses.forget()
        self._about = None
        if frame.generation is None or frame.task is not self._task:
            self._task = frame.task
            self._outlines.forget()
            self._show(None)
        if frame.generation is None or not self.isVisible() or self._timer.isActive():
            return
        self._timer.start()
        if not (self._outlines.busy and frame.running):  # Or a slow one would never be shown.
            self._about, self._is_analysed = frame, False
            job = partial(_with_sections, lambda: outline(_subject(frame)))
            self._outlines.ask(job, partial(self._show_outline, frame), self._fail)

    def _show_outline(self, frame: Frame, shown: Shown) -> None:
        subject = _subject(frame)
        has_searched = (
            frame.shown.number > 0 or frame.stopped_by is not None or frame.recipe.problem.scored_outside
        )
        waiting = _AFTER_RUN if frame.running else "Working this out…" if has_searched else _BEFORE_RUN
        self._show(shown, waiting if can_be_analysed(subject) else "")
        if (
            can_be_analysed(subject)
            and has_searched
            and not frame.running
            and self._is_current(self._document.frame)
        ):
            self._outdated = threading.Event()
            job = partial(analysed, subject, is_cancelled=self._outdated.is_set)
            self._analyses.ask(partial(_with_sections, job), self._show_analysis, self._fail)

    def _show_analysis(self, shown: Shown) -> None:
        self._is_analysed = True
        self._show(shown)

    def _fail(self, error: BaseException) -> None:
        show_error(self.window(), error)

    def _show(self, shown: Shown | None, waiting: str = "") -> None:
        answer, found = shown or (None, [])
        self.answer = answer
        is_valid = answer is not None and not math.isnan(answer.goals[0].value)
        self.headline.setText(headline(answer) if answer and is_valid else "No answer yet")
        self.heading.setText(answer.heading if answer and is_valid else "")
        is_sound = answer is None or answer.feasible
        self.heading.setForegroundRole(
            QPalette.ColorRole.WindowText if is_sound else QPalette.ColorRole.BrightText
        )
        lines = [comparison(answer), *answer.remarks[:_MOST_REMARKS]] if answer else []
        self.change.setText("\n".join(shorten(line, _LONGEST_REMARK) for line in lines if line))
        self.certainty.setText(answer.certainty if answer and is_valid else "")
        for label in (self.heading, self.change, self.certainty):
            label.setVisible(bool(label.text()))
        for index, (name, parts) in enumerate(_TABS.items()):
            own = [section for section in found if section.name in parts]
            self.pages[name].show_sections(own, waiting if name in _LATER else _WAITING)
            self.tabs.setTabVisible(index, bool(own or index == 0 or (waiting and name in _LATER)))
        self.tabs.tabBar().setVisible(sum(map(self.tabs.isTabVisible, range(len(_TABS)))) > 1)
        self._fit()

    def ask_for_report(self) -> None:
        ask_to_save(self, "Write a report", "report", REPORT_FORMATS, self._report)

    def _report(self, path: Path) -> None:
        frame = self._document.frame
        if frame.generation is None:
            return
        known = self.answer if self._is_analysed and self._is_current(frame) else None

        def write(path: Path) -> None:
            answer = known or analysed(_subject(frame), is_cancelled=self._closing.is_set)
            if known or not self._closing.is_set():  # An analysis that was cut short is not written.
                write_page(answer, picture_for(frame), path)

        self._document.write(path, write)

    def _finish(self) -> None:
        self._closing.set()
        self._outdated.set()
        self._timer.stop()
        for jobs in (self._outlines, self._analyses):
            jobs.close()
