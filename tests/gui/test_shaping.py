"""Choosing what a plot shows, and how."""

import math

import numpy as np
import pytest

from gadesk.cli import main
from gadesk.gui.forms.axes_dialog import AxesDialog
from gadesk.pictures.picture import Axis, Panel, Picture, Series
from gadesk.pictures.shaping import AxisShape, shaped
from gadesk.storage.opening import open_session
from tests.gui.conftest import LEFT


def toggle(user, *titles):
    menu = user.window.desk.docks["fitness"].series.menu()
    for title in titles:
        menu.popup(user.window.pos())
        action = next(each for each in menu.actions() if each.text() == title)
        user.qtbot.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())


def test_overlaid_means_and_correct_bits_are_named_exported_and_shaped(user):
    user.choose("problem.kind", "Function")
    user.choose("problem.name", "Power")
    for population in ("10", "40"):
        user.press("Reset")
        user.type("algorithm.population", population)
        user.settle()
        user.run()
    toggle(user, "Best", "Worst", "Correct bits of the best")
    canvas = user.canvas("fitness")
    means, bits = canvas.picture.panels
    first, second = user.frame.runs
    assert [each.values.tolist() for each in means.marks[:2]] == [
        each.history[:, 3].tolist() for each in (first, second)
    ]
    assert bits.marks[0].values.tolist() == first.measures["correct_bits"].tolist()
    assert {"Population 10", "Population 40"} <= {key.text for key in canvas.picture.legend}
    sheet = canvas.picture.data()
    assert {row[0] for row in sheet.rows} == {
        "Population 10",
        "Population 40",
    } and "correct_bits" in sheet.header

    user.window.desk.docks["fitness"].bar.axes.trigger()
    dialog = user.dialog(AxesDialog)
    row = dialog.rows[means.y.name]
    user.qtbot.mouseClick(row.logarithmic, LEFT, pos=row.logarithmic.rect().center())
    user.fill(row.start, "0", finish="")
    assert "above 0" in dialog.error.text()
    user.fill(row.start, "0,01", finish="")
    user.fill(row.label, "<b>Mean", finish="")
    axis = canvas.picture.panels[0].y
    assert (axis.start, axis.name, axis.logarithmic) == (-2, "<b>Mean", True)
    assert canvas.picture.data() == sheet
    user.qtbot.mouseClick(dialog.restore, LEFT)
    assert canvas.picture.panels[0].y == means.y


def test_a_logarithmic_axis_keeps_what_is_read_and_says_what_it_leaves_out():
    values = np.array([1000.0, 10, 0.1, 0])
    panel = Panel([Series(values, 1)], Axis(0, 3, "Generation"), Axis(0, 1000, "Error"), read=lambda *at: at)
    both = shaped(Picture([panel]), dict.fromkeys(("Generation", "Error"), AxisShape(logarithmic=True)))
    (line,) = both.panels[0].marks
    assert line.x.tolist() == pytest.approx([0, math.log10(2), math.log10(3)])
    assert line.y[:2].tolist() == pytest.approx([1, -1]) and np.isnan(line.y[2])
    assert both.panels[0].read(math.log10(2), -1) == pytest.approx((2, 0.1))
    assert "0 or less" in both.caption


def test_a_design_is_saved_before_it_is_started_and_budgets_can_be_made_equal(user, new_user, tmp_path):
    pages = user.window.controls.pages
    user.qtbot.mouseClick(pages, LEFT, pos=pages.tabRect(2).center())
    form = user.window.experiments.parts[1]
    user.pick(form.rows[0].setting, "Population")
    user.fill(form.rows[0].text, "8, 24", finish="")
    user.fill(form.editors["repeats"], "3")
    budget = (user.document.recipe.stop.generations + 1) * user.document.recipe.algorithm.population
    user.press("Give each the same evaluations")
    user.settle()
    assert (user.document.recipe.stop.evaluations, form.equalise.isVisible()) == (budget, False)
    user.menu("Save")
    user.name_file(path := tmp_path / "design.gadesk")

    other = new_user()
    other.drop(path)
    assert other.window.experiments.parts[1].rows[0].text.text() == "8, 24"
    assert main(["experiment", str(path), "--workers", "1", "--save", str(path)]) == 0
    (experiment,) = open_session(path).experiments
    assert experiment.finished == 6 and open_session(path).design is None
