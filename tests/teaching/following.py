"""Follows a lesson without the window, through the code that its buttons call."""

from gadesk.engine.history import by_column
from gadesk.engine.series import quantities
from gadesk.experiments.execution import execute
from gadesk.experiments.statistics import analyse
from gadesk.experiments.workers import ThisProcess
from gadesk.problems.drawing import drawn
from gadesk.teaching.schemata import parse_schemata
from gadesk.workbench.driver import Driver
from gadesk.workbench.following import experiment_for, lesson_session, take_step


class Seen:
    """What is on show after a step."""

    def __init__(self, driver):
        self.frame, self.run = driver.frame(), driver.run
        self.task, self.shown = self.frame.task, self.frame.shown
        self.genomes, self.best = self.shown.genomes, self.shown.best.objective
        self._series = by_column(self.run.history.rows) | dict(self.run.history.measures)

    def __getitem__(self, name):
        return self._series[name][: self.shown.number + 1].copy()

    def members(self):
        """For each schema on show, its count in each generation."""
        past = [self.run.at(number).genomes for number in range(self.shown.number + 1)]
        return [[schema.members(each).sum() for each in past] for schema in self.schemata]

    @property
    def schemata(self):
        return parse_schemata(self.frame.focus.template, self.task.encoding.length)


def press(driver, lesson, step):
    """Returns what is then seen, or for an experiment the mean result of each setting."""
    recipe = take_step(driver, lesson, step)
    if step.experiment:
        experiment = experiment_for(step, recipe)
        with ThisProcess() as workers:
            execute(experiment, workers, lambda: False)
        return [each.values.mean() for each in analyse(experiment)[0].summaries]
    while driver.running:
        driver.evolve()
    seen = Seen(driver)
    assert set(step.series) <= quantities([recipe]).keys(), step.button
    assert not step.look or step.look in drawn(seen.task).looks, step.button
    return seen


def follow(lesson, claims):
    """For each of the claims, its line and whether it held. They have to press every button, in order."""
    driver, waiting = Driver(lesson_session(lesson)), lesson.steps

    def press_next(button):
        assert waiting[0].button == button
        return press(driver, lesson, waiting.pop(0))

    checks, held = claims(press_next), {}
    for claim in checks:
        held[checks.gi_frame.f_lineno] = bool(claim)
    assert held and not waiting
    return held
