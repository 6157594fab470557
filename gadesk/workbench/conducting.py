"""Conducting experiments, in the same way for the window, the command line and Python."""

from collections.abc import Callable
from pathlib import Path

from gadesk.experiments.execution import execute
from gadesk.experiments.experiment import Experiment
from gadesk.experiments.journal import Journal
from gadesk.experiments.tuning import tune
from gadesk.experiments.workers import ThisProcess, Workers, workers_for
from gadesk.problems.python import passed_function


def _never() -> bool:
    return False


def _keep_quiet(news: str) -> None:
    pass


class Conductor:
    """Finished runs stay in a journal until `release`, so that a crash before then loses none."""

    def __init__(self) -> None:
        self._journals: dict[Path, Journal] = {}
        self.fault = ""
        """Why finished runs are not safe from a crash, if they are not."""

    def recall(self, experiment: Experiment, *, fresh: bool = False) -> int:
        """Fill in the runs of an attempt that was cut short, and return how many. They are never this
        conductor's own, since a second start means fresh runs."""
        if experiment.design.tune or experiment.complete:
            return 0
        journal = Journal(experiment)
        earlier, self._journals[journal.path] = self._journals.get(journal.path), journal
        if earlier is not None and earlier.experiment is experiment:  # It is being resumed.
            return 0
        if earlier is not None or fresh:
            journal.discard()
        return journal.recall()

    def conduct(
        self,
        experiment: Experiment,
        workers: Workers,
        cancelled: Callable[[], bool] = _never,
        tell: Callable[[str], object] = _keep_quiet,
    ) -> Experiment | None:
        """Do the runs that are left, after `recall`. Tuning gives a new experiment, or None if cancelled."""
        if experiment.design.tune:
            return tune(experiment, workers, cancelled, tell)
        journal = next((each for each in self._journals.values() if each.experiment is experiment), None)
        execute(experiment, workers, cancelled, journal)
        self.fault = journal.fault if journal else ""
        return experiment

    def release(self) -> None:
        """The results are safe elsewhere, or not wanted."""
        for journal in self._journals.values():
            journal.discard()
        self._journals = {}


def workers_to_suit(experiment: Experiment, count: int | None, scheduler: str | None) -> Workers:
    """A function that was passed in stays in its caller's process, unless more workers are asked for."""
    passed = [each.recipe for each in experiment.variants if passed_function(each.recipe.task)]
    if passed and count is None:
        count = passed[0].problem.settings()["workers"]
    passes_operator = any(code.passed for each in experiment.variants for code in each.recipe.own_code)
    if (passed or passes_operator) and not scheduler and count in (None, 1):
        return ThisProcess()
    return workers_for(count, scheduler)
