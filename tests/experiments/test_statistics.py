"""The verdicts keep their error rate and have power, and the figures are scipy's."""

import numpy as np
import pytest
from scipy import stats

from gadesk.engine.run import Run
from gadesk.experiments.batches import outcome
from gadesk.experiments.curves import Look, curves_picture
from gadesk.experiments.design import Design
from gadesk.experiments.experiment import FIGURE
from gadesk.experiments.planning import plan
from gadesk.experiments.report import Report
from gadesk.experiments.statistics import ERROR_RATE, analyse
from gadesk.experiments.verdicts import cautions, verdict
from tests.support import settings


def blank(count, repeats, stop=None):
    design = Design.build({"repeats": repeats, "vary": {"algorithm.elites": list(range(count))}})
    return plan(settings("knapsack", stop=stop or {"generations": 10}), design)


def ranking_of(experiment, bests, **figures):
    """A column of `bests` a variant."""
    for name, values in {"best": bests, **figures}.items():
        experiment.figures[:, FIGURE[name]] = np.ravel(values)
    experiment.done[:] = True
    return analyse(experiment)[0]


def claims(ranking):
    return "evidence cannot tell which" not in verdict(ranking)


@pytest.mark.parametrize("count", [2, 6])
def test_equal_settings_are_told_apart_no_more_often_than_the_error_rate(count):
    chance, experiment, trials = np.random.default_rng(1), blank(count, 30), 1000
    false = sum(claims(ranking_of(experiment, chance.normal(size=(30, count)))) for _ in range(trials))
    assert false <= stats.binom.ppf(0.99, trials, ERROR_RATE)


def test_a_setting_does_not_differ_from_itself_on_other_seeds():
    false, trials = 0, 100
    for trial in range(trials):
        design = Design.build({"repeats": 10, "vary": {"seed": [2 * trial, 2 * trial + 1]}})
        experiment = plan(settings(stop={"generations": 10}), design)
        assert len({experiment.seed_of(run) for run in range(20)}) == 20
        figures = np.array([outcome(Run.of(experiment.recipe_of(run)), 2)[0] for run in range(20)])
        false += claims(ranking_of(experiment, figures[:, FIGURE["best"]]))
    assert false <= ERROR_RATE * trials


def test_one_standard_deviation_is_found_nine_times_in_ten():
    chance, experiment = np.random.default_rng(2), blank(2, 30)
    verdicts = [verdict(ranking_of(experiment, chance.normal([0, 1], size=(30, 2)))) for _ in range(500)]
    assert sum(each.startswith("“Elites 1” finds better") for each in verdicts) >= 450


def test_intervals_tests_and_effects_against_the_definitions():
    bests = np.random.default_rng(3).normal([0, 1.5, 0.9], size=(20, 3)).round(1)
    worst, leader, middle = ranking_of(blank(3, 20), bests).summaries
    assert leader.mean[1:] == pytest.approx(stats.ttest_1samp(bests[:, 1], 0).confidence_interval())
    raw = [stats.mannwhitneyu(bests[:, place], bests[:, 1]).pvalue for place in (0, 2)]
    assert (worst.p, middle.p) == pytest.approx((3 * raw[0], min(1, 2 * raw[1])))
    wins = np.sign(bests[:, 1, None] - bests[:, 0]).mean() / 2 + 0.5
    assert worst.effect == pytest.approx(wins) and worst.median == np.median(bests[:, 0])


def test_a_few_quick_successes_do_not_beat_a_setting_that_always_succeeds():
    to_target = np.array([[10 if run < 3 else np.nan, 200 + run] for run in range(20)])
    spent = np.nan_to_num(to_target, nan=1000)
    ranking = ranking_of(
        blank(2, 20, {"target": 5}), np.ones((20, 2)), to_target=to_target, evaluations=spent
    )
    lucky = ranking.summaries[0]
    assert verdict(ranking).startswith("“Elites 1” gets to the target sooner")
    assert lucky.mean.value == pytest.approx(17_030 / 3) and np.isnan(lucky.median)
    assert lucky.success[1:] == pytest.approx(stats.binomtest(3, 20).proportion_ci())


def test_infeasible_runs_rank_last():
    bests = np.array([[np.nan if run else 900, run] for run in range(20)])
    ranking = ranking_of(blank(2, 20), bests, violation=np.isnan(bests))
    assert verdict(ranking).startswith("“Elites 1”")


@pytest.mark.parametrize(("style", "middle"), [("mean", np.mean), ("median", np.median)])
def test_a_curve_is_the_middle_of_the_runs(style, middle):
    experiment = blank(1, 9)
    figures, curves = map(
        np.array,
        zip(
            *(outcome(Run.of(experiment.recipe_of(run)), 11, experiment.columns) for run in range(9)),
            strict=True,
        ),
    )
    experiment.record(np.arange(9), figures, curves)
    line = (
        curves_picture(experiment, analyse(experiment)[0], Look("diversity", "generation", style))
        .panels[0]
        .marks[-1]
    )
    assert line.x.tolist() == list(range(11)) and line.y == pytest.approx(middle(curves[:, :, 7], axis=0))


def test_baselines_do_not_hide_which_setting_is_best():
    design = Design.build(
        {"repeats": 20, "vary": {"algorithm.population": [10, 40]}, "baselines": "annealing"}
    )
    experiment = plan(settings("knapsack", stop={"generations": 10}), design)
    ranking = ranking_of(experiment, np.random.default_rng(4).normal([0, 5, 10], size=(20, 3)))
    assert verdict(ranking) == (
        "“Population 40” finds better answers than “Population 10” (p < 0.001), though on up to 4 times the "
        "evaluations; “Simulated annealing” finds better answers than the leading setting (p < 0.001)."
    )


def test_too_few_repeats_are_pointed_out():
    experiment = blank(7, 5)
    assert "at least 6 repeats" in next(cautions(experiment, ranking_of(experiment, np.zeros((5, 7)))))


def test_a_report_says_that_no_run_succeeded_and_has_no_empty_pictures():
    experiment = blank(2, 5, {"generations": 10, "target": 10**6})
    for first, has_succeeded in ((np.nan, False), (100, True)):
        ranking_of(experiment, np.zeros((5, 2)), to_target=[first, *[np.nan] * 9], evaluations=[500] * 10)
        (section,) = Report.of(experiment).sections
        assert any("No run succeeded" in each for each in section.cautions) != has_succeeded
        assert any("boxes" in each.caption for each in section.pictures) == has_succeeded


def test_a_run_that_never_converges_has_not_taken_over():
    assert not outcome(Run.of(plan(settings(elites=1), Design.build({})).recipe_of(0)), 2)[0][
        FIGURE["took_over"]
    ]
