"""What a picture says and how it is proportioned, on the screen and once exported."""

import re

import numpy as np
import pytest

from gadesk.gui.drawing.export import FigureLayout, Part
from gadesk.pictures.picture import Labels
from tests.gui.conftest import LEFT


def test_advice_on_the_mouse_is_on_the_screen_and_not_in_an_export(user):
    user.choose("problem.kind", "Travelling salesman")
    canvas = user.canvas("solution")
    assert canvas.arrangement.caption.text.endswith("Drag any city.")
    drawing = FigureLayout([Part.on(canvas)]).encoded("svg").decode()
    assert "Tour length" in drawing and "Drag" not in drawing


def test_the_score_follows_a_dragged_city(user):
    def shown_length():
        return float(re.search(r"Tour length: ([\d,.]+)", canvas.picture.caption)[1].replace(",", ""))

    user.choose("problem.kind", "Travelling salesman")
    canvas, before = user.canvas("solution"), user.frame.shown.best
    start, end = user.point(canvas, *user.frame.task.data["positions"][3]), user.point(canvas, 990, 500)
    user.qtbot.mousePress(canvas.viewport(), LEFT, pos=start)
    user.qtbot.mouseMove(canvas.viewport(), end)
    while_dragged = shown_length()
    user.qtbot.mouseRelease(canvas.viewport(), LEFT, pos=end)
    user.settle()
    stops = np.array(user.document.recipe.problem.places)[before.genome]
    length = np.hypot(*(stops - np.roll(stops, 1, axis=0)).T).sum()
    assert while_dragged == shown_length() == pytest.approx(length) != pytest.approx(before.objective, abs=5)


def test_contours_are_square_and_the_surface_has_axes(user):
    user.choose("problem.kind", "Function")
    user.choose("problem.name", "Rastrigin")
    box = user.canvas("solution").plots[0].box
    assert box.width() == box.height()
    assert np.ravel(box.viewRange()) == pytest.approx([-5.12, 5.12] * 2, abs=0.05)
    user.pick(user.window.desk.docks["solution"].looks, "Surface")
    marks = user.canvas("solution").picture.panels[0].marks
    assert [list(each.texts) for each in marks if isinstance(each, Labels)] == [
        ["x1", "-5", "0", "5"],
        ["x2", "-5", "0", "5"],
        ["f(x)", "20", "40", "60", "80"],
    ]
