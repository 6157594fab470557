"""The session's experiments, and the one that is running."""

import threading
import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from gadesk.core.text import duration
from gadesk.evaluation.python.consent import PermissionWanted
from gadesk.experiments.experiment import Experiment
from gadesk.experiments.workers import workers_for
from gadesk.gui.background import BackgroundJobs
from gadesk.gui.document import Document
from gadesk.storage.session import Session
from gadesk.workbench.conducting import Conductor


class Lab(QObject):
    listed = Signal(object)
    """The experiments have changed. Carries the one to show, if any."""
    progressed = Signal()
    permission_wanted = Signal(object, object)

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document, self._runner = document, BackgroundJobs(self)
        self.experiments: list[Experiment] = []
        self.running: Experiment | None = None
        self.workers: int | None = None
        self.scheduler = ""
        self.conductor = Conductor()
        self._cancelled = threading.Event()
        self._status, self._began, self._done_before, self._seen = "", 0.0, 0, 0
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._tick)
        document.session_changed.connect(self._take)

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def progress(self) -> tuple[float, str]:
        """The share that is done, and a few words."""
        spent, running = time.monotonic() - self._began, self.running
        if running is None or running.design.tune:
            return min(1, spent / running.design.tune) if running and running.design.tune else 0, self._status
        done, runs = running.finished, len(running.done)
        text = f"{done:,} of {runs:,} runs"
        if done > self._done_before and spent > 3:
            text += f", {duration(spent * (runs - done) / (done - self._done_before))} left"
        return done / runs, text

    def start(self, planned: Callable[[], Experiment]) -> None:
        self._status = "Planning…"
        self._ask(planned, self.conduct)

    def conduct(self, experiment: Experiment) -> None:
        """Begin or resume it."""
        self._cancelled = cancelled = threading.Event()
        self.running, self._began, self._done_before = experiment, time.monotonic(), experiment.finished
        pool = partial(workers_for, self.workers, self.scheduler)

        def job() -> Experiment | None:
            self.conductor.recall(experiment)
            self._done_before = experiment.finished
            with pool() as workers:
                return self.conductor.conduct(
                    experiment, workers, cancelled.is_set, partial(setattr, self, "_status")
                )

        def done(result: Experiment | None) -> None:
            if result is not None and result is not experiment:  # Tuning has made it.
                self._add(result)

        if not experiment.design.tune:
            self._add(experiment)
        self._ask(job, done)

    def cancel(self) -> None:
        self._cancelled.set()
        if self.running is None:
            self._runner.forget()
            self._end()

    def delete(self, experiment: Experiment) -> None:
        self.experiments = [each for each in self.experiments if each is not experiment]
        self._publish(self.experiments[-1] if self.experiments else None)

    def _add(self, experiment: Experiment) -> None:
        # An attempt without a single run, as after a mistyped address, is not worth keeping.
        kept = [each for each in self.experiments if each.finished or each is experiment]
        self.experiments = kept if experiment in kept else [*kept, experiment]
        self._publish(experiment)

    def _publish(self, shown: Experiment | None) -> None:
        experiments = self.experiments
        self._document.send(lambda driver: driver.annotate(experiments=experiments))
        self.listed.emit(shown)

    def _ask(self, job: Callable[[], object], then: Callable[..., object]) -> None:
        def done(result: object) -> None:
            self._end()
            then(result)
            self.progressed.emit()

        def failed(error: Exception) -> None:
            experiment = self.running
            self._end()
            if isinstance(error, PermissionWanted) and experiment:
                self.permission_wanted.emit(error.script, partial(self.conduct, experiment))
            else:
                self._document.failed.emit(error)

        self._runner.ask(job, done, failed)
        self._timer.start()
        self.progressed.emit()

    def _end(self) -> None:
        self._tick()
        self.running = None
        self._timer.stop()
        self.progressed.emit()

    def _tick(self) -> None:
        if self.running and self._seen != (seen := self.running.finished):
            self._seen = seen
            self._document.send(lambda driver: driver.annotate())
        self.progressed.emit()

    def _let_go(self) -> None:
        """The user has saved the session or given it up, so the journals have done their job."""
        self._cancelled.set()
        self._runner.close()
        self.running = None
        self._timer.stop()
        self.conductor.release()

    def _take(self, session: Session) -> None:
        self._let_go()
        self._runner.deleteLater()
        self._runner, self.experiments = BackgroundJobs(self), session.experiments
        self.listed.emit(self.experiments[-1] if self.experiments else None)

    def close(self) -> None:
        self._let_go()
