"""Texts are shown whole, and lines can be told apart."""

from PySide6.QtWidgets import QApplication

from gadesk.gui.drawing.theme import Theme
from gadesk.gui.forms.fields import Choice
from gadesk.gui.views.over_time import _OVERLAY_COLOURS
from gadesk.pictures.colours import Colour
from gadesk.workbench.settings import Option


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
