"""Texts are shown whole, and lines can be told apart."""

import numpy as np
from PySide6.QtWidgets import QApplication

from gadesk.core.sheets import Sheet
from gadesk.engine.catalogue import problems
from gadesk.gui.drawing.theme import Theme
from gadesk.gui.forms.fields import Choice
from gadesk.gui.pages.answer.tables import FittedTable
from gadesk.gui.views.over_time import _OVERLAY_COLOURS
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Key, Panel, Picture, Rule, Series
from gadesk.pictures.shaping import AxisShape, shaped
from gadesk.workbench.settings import Option, choices_of


def test_a_row_makes_room_for_each_of_its_choices(user):
    user.choose("problem.kind", "Travelling salesman")
    for stage in ("selection", "crossover", "mutation", "improvement"):
        row = user.row(f"algorithm.{stage}.kind")
        for place in range(row.editor.count()):
            row.show_setting(row._setting._replace(value=row.editor.itemData(place)))
            for _ in range(3):
                QApplication.processEvents()
            assert row.editor.shown_text() == row.editor.itemText(place)
            assert row.label.width() >= row.label.sizeHint().width(), row.editor.currentText()


def test_a_choice_that_cannot_fit_ends_in_an_ellipsis(qtbot):
    qtbot.addWidget(box := Choice([Option("a", "A very long name of a student's operator")], print))
    box.resize(120, 24)
    assert box.shown_text().startswith("A very") and box.shown_text().endswith("…")
    box.resize(box.width_wanted(), 24)
    assert box.shown_text() == box.currentText()


def test_no_overlaid_run_has_the_hue_of_the_optimum():
    for theme in (Theme(), Theme(dark=True)):
        goal = theme.colours[Colour.GOAL].hue()
        for colour in (theme.colours[each] for each in _OVERLAY_COLOURS):
            assert abs(colour.hue() - goal) > 60 or colour.saturationF() < 0.2, colour.name()


def test_a_run_that_ends_early_fills_its_plot(user):
    user.choose("problem.kind", "N queens")
    user.run()
    last = user.frame.shown.number
    assert 3 * last < user.document.recipe.stop.generations
    assert last <= user.canvas("fitness").picture.panels[0].x.end <= max(11, 1.2 * last)


def test_a_logarithmic_axis_holds_the_band_and_has_no_key_for_an_optimum_of_0():
    best, worst = np.array([1.0, 0.1]), np.array([50.0, 5])
    for optimum, keys in ((0, []), (0.05, ["optimum"])):
        marks = [Series(best, Colour.SPREAD, fill_to=worst), Rule("y", optimum, Colour.GOAL)]
        panel = Panel(marks, Axis(0, 1, "Generation"), Axis(0, 2, "Error"))
        plain = Picture([panel], legend=[Key("optimum", Colour.GOAL, "dashes")])
        picture = shaped(plain, {"Error": AxisShape(logarithmic=True)})
        assert [key.text for key in picture.legend] == keys and 10 ** picture.panels[0].y.end > 50


def test_abbreviations_keep_their_capitals():
    titles = {
        option.title
        for each in problems()
        for field in each.parameters().values()
        for option in choices_of(field)
    }
    assert {"ZDT1", "DTLZ2", "TSPLIB", "OR-Library", "Tit for tat"} <= titles


def test_words_are_cut_short_only_if_the_table_then_fits(qtbot):
    table = FittedTable()
    qtbot.addWidget(table)
    table.resize(400, 200)
    table.show()
    words = "Temperature is at most 12 and rain is at most 5 and wind is above 30"
    table.show_sheet(Sheet(["If", "Rows"], [[words, 1]]))
    assert table.horizontalHeader().length() <= table.viewport().width()
    table.show_sheet(Sheet(["If", *(f"Figure {each}" for each in range(9))], [[words, *range(9)]]))
    assert table.columnWidth(0) > 0.45 * table.viewport().width()
