"""What the window says and draws does not mislead a student."""

import numpy as np
import pytest

import gadesk
from gadesk.core.errors import InputError
from gadesk.engine.resolve import resolve
from gadesk.experiments.design import Design
from gadesk.experiments.planning import plan
from gadesk.experiments.statistics import analyse
from gadesk.experiments.verdicts import cautions
from gadesk.pictures.picture import Series
from gadesk.storage.lessons import lessons
from gadesk.teaching.students import seeds_of
from gadesk.workbench.driver import Driver
from gadesk.workbench.following import lesson_session
from tests.teaching.following import press

TEXTBOOK = {"seed": 1, "algorithm": {"preset": "textbook"}}


def test_a_missed_optimum_is_called_so_unless_a_lower_target_was_met():
    result = gadesk.run(TEXTBOOK)
    assert result.best < 30
    assert result.certainty.startswith("Not the best: this problem's optimum is known to be 30.")
    assert gadesk.run(TEXTBOOK | {"stop": {"target": 24}}).certainty.startswith("It meets the target")


def test_an_optimum_that_is_all_but_reached_is_not_doubted():
    result = gadesk.run({"seed": 1, "problem": "function", "algorithm": {"preset": "demonstration"}})
    assert result.certainty == "It is very close to this problem's known optimum, 2.850274."


def test_a_baseline_that_does_not_suit_the_problem_is_named():
    experiment = plan(TEXTBOOK, Design.build({"repeats": 5, "baselines": ["gradient_ascent", "annealing"]}))
    experiment.figures[:], experiment.done[:] = 0, True
    left_out = [each for each in cautions(experiment, analyse(experiment)[0]) if "left out" in each]
    assert left_out == ["Gradient ascent is left out: it does not suit this problem."]


def test_bare_scores_from_a_plugin_get_a_message(monkeypatch):
    monkeypatch.setattr(type(resolve(TEXTBOOK).task), "evaluate", lambda _, genomes: genomes.sum(axis=1))
    with pytest.raises(InputError, match=r"must return Evaluation\(scores\), but returned ndarray"):
        gadesk.run(TEXTBOOK)


def test_a_band_runs_out_of_a_logarithmic_plot_where_a_line_breaks():
    values = np.array([10.0, -1.0])
    assert Series(values, 0, fill_to=values, logarithmic=True).placing(values).tolist() == [1, -300]
    assert np.isnan(Series(values, 0, logarithmic=True).placing(values)[1])


def test_the_runs_of_a_handed_out_lesson_are_not_called_the_students():
    lesson = lessons()["elitism"]
    driver = Driver(lesson_session(lesson))
    press(driver, lesson, lesson.steps[0])
    driver.session.student = "Ann Lee"
    own = lesson.with_seed(seeds_of("Ann Lee")[0])
    press(driver, own, own.steps[0])
    assert [each.name for each in driver.session.entries] == ["No elite, seed 1, version 1", "No elite"]


def test_the_caption_of_a_trade_off_gives_its_point_once(user):
    user.choose("problem.kind", "Trade-offs (ZDT, DTLZ)")
    point = user.frame.task.meaning(user.frame.shown.best.genome).removeprefix("f = ")
    assert user.canvas("solution").picture.caption.count(point) == 1
