"""The bottom line: the timeline, where the run stands, and what the worker is doing."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QSlider, QStatusBar

from gadesk.core.text import counted, number
from gadesk.engine.history import COLUMNS
from gadesk.gui.document import Document
from gadesk.gui.messages import plain_label, plain_tooltip, sentence
from gadesk.gui.shell.compiling import Compiling
from gadesk.workbench.frame import Frame
from gadesk.workbench.laboratories import waiting_batch


class Status(QStatusBar):
    def __init__(self, document: Document) -> None:
        super().__init__(sizeGripEnabled=False)
        self._document, self._activity = document, ""
        self._news = ""
        self._forgetting = QTimer(self, singleShot=True, interval=6000)
        self._forgetting.timeout.connect(self._forget_news)
        self.timeline = QSlider(Qt.Orientation.Horizontal)
        self.timeline.setMaximum(0)
        self.timeline.setAccessibleName("Generation")
        self.timeline.setToolTip("Drag to see any earlier generation")
        self.timeline.setFixedWidth(190)
        self.timeline.valueChanged.connect(self._seek)
        self._next_seek: int | None = None
        self._seek_time = QTimer(self, singleShot=True, interval=150)
        self._seek_time.timeout.connect(self._seek_next)
        self.figures, self.message = plain_label(), plain_label()
        self.message.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._progress = QProgressBar(maximum=0, textVisible=False)
        self._progress.setFixedSize(80, 12)
        self.addPermanentWidget(plain_label("  Generation"))
        self.addPermanentWidget(self.timeline)
        for label, stretch in ((self.figures, 6), (self.message, 5)):
            # A text that changes with every frame must not lay the window out again.
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self.addPermanentWidget(label, stretch)
        self.warning = plain_label("Autosave fails ", QPalette.ColorRole.BrightText)
        self.addPermanentWidget(self.warning)
        self.warning.hide()
        self.addPermanentWidget(self._progress)
        self._progress.hide()
        self._compiling = Compiling(document)
        self._compiling.changed.connect(lambda: self._show_activity(self._activity))
        document.frame_changed.connect(self._show)
        document.busy_changed.connect(self._show_activity)

    def tell(self, news: str) -> None:
        """Shown for a few seconds, in place of the situation."""
        self._news = news
        self._forgetting.start()
        self._show(self._document.frame)

    def _forget_news(self) -> None:
        self._news = ""
        self._show(self._document.frame)

    def warn(self, trouble: str) -> None:
        self.warning.setToolTip(plain_tooltip(f"A crash would lose unsaved work. Its copy: {trouble}"))
        self.warning.setVisible(bool(trouble))

    def _seek(self, generation: int) -> None:
        """Each seek has a moment before the next one ends it, or a drag would show nothing on its way."""
        if self._seek_time.isActive():
            self._next_seek = generation
        else:
            self._seek_time.start()
            self._document.look_at(generation, self._arrive)

    def _arrive(self, _: object) -> None:
        if not self._document.is_seeking:
            self._seek_next()
            self._show(self._document.frame)  # The seek may have ended at another generation.

    def _seek_next(self) -> None:
        self._seek_time.stop()
        generation, self._next_seek = self._next_seek, None
        if generation is not None and not self._document.running:  # Or Run has been pressed since.
            self._seek(generation)

    def _show_activity(self, activity: str) -> None:
        self._activity = activity
        self._progress.setVisible(bool(activity or self._compiling.notice))
        self._show(self._document.frame)

    def _show(self, frame: Frame) -> None:
        said = self._compiling.notice or self._activity or self._news or _situation(frame)
        self.message.setText(f"{said}  ")
        cause = "Another version of gadesk made the saved run."
        if any(edit.log.returns.forgotten for edit in frame.run.edits):
            cause = "Your own operators have returned more than the log holds."
        self.message.setToolTip(cause if frame.replays_from else "")
        generation = frame.generation
        if generation is None:
            self.figures.clear()
            return
        if not (self._document.is_seeking or self._seek_time.isActive() or self.timeline.isSliderDown()):
            self.timeline.blockSignals(True)
            self.timeline.setMaximum(len(frame.run.history) - 1)
            self.timeline.setValue(generation.number)
            self.timeline.blockSignals(False)
        best, optimum = generation.best, frame.task.optimum
        answer = f"best {number(best.objective)}" if best.feasible else "nothing feasible"
        if best.feasible and optimum is not None:
            answer += f" (optimum {number(optimum)})"
        self.figures.setToolTip(
            COLUMNS["trials"].replace("Changes", "Trials are the changes") if generation.trials else ""
        )
        effort = counted(generation.evaluations, "evaluation")
        if generation.trials:
            effort += f", {generation.trials:,} trials"
        if frame.calls and (frame.recipe.problem.scored_outside or frame.recipe.stop.calls):
            effort += f", {counted(frame.calls, 'call')}"
        self.figures.setText(f"{generation.number:,}     {answer}     {effort}")


def _situation(frame: Frame) -> str:
    if frame.recipe.read_only:
        return "This run is read-only."
    if frame.in_past and frame.shown.number < frame.replays_from:
        return "This run cannot be replayed, so only its stored generations are shown."
    if frame.in_past:
        return "Looking back. A change here starts a branch."
    if frame.unscored is not None:
        return (
            "Waiting for your scores." if waiting_batch(frame) is None else "Waiting for your measurements."
        )
    if frame.running:
        return "Running."
    if frame.stopped_by:
        return sentence(f"stopped: {frame.recipe.stop.explain(frame.stopped_by)}")
    return "Paused." if len(frame.run.history) > 1 else "Press Run, or drop a file on the window."
