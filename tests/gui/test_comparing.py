"""Comparisons of methods, and on problems whose scores change."""

import numpy as np
import pytest

from gadesk.engine.history import COLUMN
from gadesk.gui.views.diversity import Histogram
from gadesk.pictures.picture import Line
from tests.gui.test_experiments import finish, lab  # noqa: F401


def test_a_run_is_named_by_the_method_that_made_it(user):
    user.document.edit({"stop.generations": 3})
    user.run()
    user.document.edit({"algorithm.method": "tabu_search"})
    user.press("Reset")
    user.settle()
    user.run()
    legend = [key.text for key in user.canvas("fitness").picture.legend]
    assert "Method: genetic algorithm" in legend


@pytest.mark.parametrize(
    ("problem", "changes", "measure", "has_baselines"),
    [
        ("changing_knapsack", {}, "mean_attained", True),
        ("prisoners_dilemma", {"problem.opponents": "each_other"}, "well_known_payoff", False),
    ],
)
def test_a_passing_score_does_not_judge_an_experiment(user, lab, problem, changes, measure, has_baselines):  # noqa: F811
    user.document.edit({"problem.kind": problem})
    user.document.edit(changes | {"stop.generations": 3})
    user.settle()
    assert user.design.baselines.isEnabled() == has_baselines
    user.fill(user.design.editors["repeats"], "2")
    finish(user, lab)
    assert user.page.results.look.column == measure
    assert "Higher is better" in user.page.results.spread.canvas.picture.caption


def test_the_design_still_varies_something_after_a_change_of_method(user, lab):  # noqa: F811
    user.document.edit({"problem.kind": "rules"})
    user.settle()
    assert [row.path for row in user.design.rows] == ["algorithm.method.mutation_rate"]
    user.document.edit({"problem.kind": "ant"})
    user.settle()
    assert [row.path for row in user.design.rows] == ["algorithm.mutation.rate"]


def test_the_diversity_tab_describes_the_rules(user):
    user.choose("problem.kind", "Multiplexer")
    user.choose("algorithm.method.kind", "XCS")
    user.run()
    assert "mean" not in [key.text for key in user.canvas("fitness").picture.legend]
    sheet = Histogram().draw(user.frame).data()
    assert sum(row[2] for row in sheet.rows) == user.frame.run.measures["rules"][-1]
    assert (user.frame.run.history[:, COLUMN["diversity"]] > 0.5).all()
    assert user.frame.run.measures["rule_error"][-1] < user.frame.run.measures["rule_error"][1]


def test_the_path_of_an_ascent_in_one_variable_lies_on_the_curve(user):
    user.choose("problem.kind", "Function")
    user.document.edit({"problem.encoding": "real", "algorithm.method": "gradient_ascent"})
    for _ in range(2):
        user.press("Step")
        user.settle()
    curve, _, path = (mark for mark in user.canvas("wheel").picture.panels[0].marks if isinstance(mark, Line))
    assert path.y == pytest.approx(np.interp(path.x, curve.x, curve.y))
