import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

import gadesk
from gadesk.gui.drawing.ticks import ticks
from gadesk.gui.messages import plain_tooltip
from gadesk.gui.shell.glossary import LinkedLabel
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Boxes, Labels
from gadesk.teaching.glossary import linked


def texts(canvas):
    marks = [mark for panel in canvas.picture.panels for mark in panel.marks]
    return [text.strip() for mark in marks if isinstance(mark, Labels) for text in mark.texts]


def test_one_click_runs_to_a_better_answer_and_the_api_gives_the_same_run(user):
    first = user.frame.shown.best.objective
    user.run()
    assert user.frame.shown.best.objective >= first + 4
    result = gadesk.run(user.document.recipe.dump())
    assert user.frame.run.history[:, 3].tolist() == result.history["mean"].tolist()
    assert "limit of 100 generations" in user.window.status.message.text()


def test_step_space_pause_and_continue(user):
    user.press("Step")
    user.settle()
    assert user.frame.shown.number == 1
    user.qtbot.keyClick(user.window.form.row("algorithm.population").editor, Qt.Key.Key_Space)
    user.wait(lambda: user.frame.shown.number > 2)
    user.press("Pause")
    user.settle()
    assert not user.frame.running and user.frame.shown.number < 100
    user.run()
    assert (user.frame.shown.number, user.window.controls.run.text()) == (100, "Continue")
    user.run()
    assert user.frame.shown.number == 200 == int(user.window.form.row("stop.generations").editor.text())


def test_an_edit_while_running_is_used_marked_and_can_be_undone(user):
    user.press("Run")
    user.wait(lambda: user.frame.shown.number > 1)
    user.type("algorithm.population", "12")
    user.wait(lambda: len(user.frame.shown.genomes) == 12)
    assert user.frame.running and texts(user.canvas("fitness")) == ["population → 12"]
    user.menu("Undo change of settings")
    user.wait(lambda: len(user.frame.shown.genomes) == 30)


@pytest.mark.parametrize(("typed", "message"), [("1.5", "from 0 to 1, not 1.5"), ("<b>x", "not '<b>x'")])
def test_a_bad_value_is_explained_beside_its_field_and_not_used(user, typed, message):
    user.type("algorithm.mutation.rate", typed)
    row = user.window.form.row("algorithm.mutation.rate")
    assert row.error.isVisible() and message in row.error.text()
    assert row.editor.text() == "0.005" == str(user.document.recipe.algorithm.mutation.rate)
    user.type("algorithm.mutation.rate", "0,02")
    assert not row.error.isVisible() and user.document.recipe.algorithm.mutation.rate == 0.02


def test_a_value_still_being_typed_counts_when_run_is_clicked(user):
    user.type("stop.generations", "7", finish=None)
    user.run()
    assert user.frame.shown.number == 7


def test_the_form_follows_the_problem_preset_and_operator(user):
    user.choose("problem.kind", "Knapsack")
    user.choose("algorithm.preset", "Recommended")
    assert user.window.form.row("algorithm.improvement.kind").editor.currentText() == "Repair and repack"
    assert user.window.form.row("algorithm.improvement.items").editor.text() == "24"
    user.press("Convergence")
    assert user.document.recipe.stop.convergence == 0.9
    user.choose("algorithm.selection.kind", "Roulette wheel")
    assert "in proportion to fitness" in user.canvas("wheel").picture.caption


def test_clicking_an_individual_selects_it_in_every_view(user):
    user.click("population", 10, 4)
    chosen = user.frame.order[3]
    assert user.frame.selected == chosen
    assert "".join(map(str, user.frame.shown.genomes[chosen])) in user.canvas("solution").picture.caption
    assert any(
        np.all(getattr(mark, "colour", 0) == Colour.SELECTED)
        for mark in user.canvas("wheel").picture.panels[0].marks
    )
    turn = math.tau * (user.frame.chances[user.frame.order[:9]].sum() + 0.012)
    user.click("wheel", 0.8 * math.sin(turn), 0.8 * math.cos(turn))
    outline = user.canvas("population").picture.panels[0].marks[-1]
    assert isinstance(outline, Boxes) and outline.top == 9.5


def test_clicking_during_a_run_stops_at_the_generation_that_was_clicked(user):
    user.type("stop.generations", "99999999")
    user.flat_out()
    user.press("Run")
    user.wait(lambda: user.frame.shown.number > 100)
    clicked = user.frame
    user.click("population", 10, 2)
    np.testing.assert_array_equal(
        user.frame.shown.genomes[user.frame.selected], clicked.shown.genomes[clicked.order[1]]
    )


def test_hovering_reads_values_and_the_wheel_zooms(user):
    user.run()
    canvas = user.canvas("fitness")
    at = QPointF(user.point(canvas, 40, 22))
    assert canvas.reading_at(at).text.startswith(f"Generation 40\nBest: {user.frame.run.history[40, 2]:g}")
    plain = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
    QApplication.sendEvent(
        canvas.viewport(), QWheelEvent(at, canvas.mapToGlobal(at), QPoint(), QPoint(0, 480), *plain)
    )
    assert np.ptp(canvas.plots[0].box.viewRange()[0]) < 60
    user.qtbot.mouseDClick(canvas.viewport(), Qt.MouseButton.LeftButton)
    assert np.ptp(canvas.plots[0].box.viewRange()[0]) >= 100


def test_reset_keeps_the_run_to_name_overlay_restore_and_delete(user):
    user.run()
    user.press("New seed")
    user.settle()
    table = user.window.runs.table
    user.window.side.setCurrentWidget(user.window.runs)
    user.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(80, 8))
    user.press("Rename")
    user.fill(table.findChild(QLineEdit), "<i>first</i>")
    user.wait(lambda: user.canvas("fitness").picture.legend[-1].text == "<i>first</i>")
    user.qtbot.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(80, 8))
    user.press("Restore")
    user.settle()
    assert (user.frame.shown.number, user.window.controls.seed.text()) == (100, "1")
    user.press("Delete")
    user.answer("Yes")
    user.settle()
    assert [run.name for run in user.frame.runs] == ["Run 2"]


def test_views_maximise_close_and_come_back_and_the_layout_is_remembered(new_user):
    user = new_user()
    docks = user.window.desk.docks
    user.press("Maximise or restore", docks["wheel"])
    assert [kind for kind, dock in docks.items() if dock.isVisible()] == ["wheel"]
    user.press("Maximise or restore", docks["wheel"])
    user.press("Close", docks["solution"])
    user.window.close()
    again = new_user()
    assert [kind for kind, dock in again.window.desk.docks.items() if not dock.isVisible()] == ["solution"]
    again.menu("Reset layout")
    assert all(dock.isVisible() for dock in again.window.desk.docks.values())


def test_the_window_fits_a_small_screen_also_when_enlarged(user):
    user.menu("Enlarge for a projector")
    user.menu("Dark colours")
    user.settle()
    assert user.canvas("wheel").theme.dark and user.canvas("wheel").theme.scale > 1
    assert user.window.minimumSizeHint().width() <= 1366 and user.window.minimumSizeHint().height() <= 740
    controls = user.window.controls
    assert controls.palette().window().color().lightness() < 100 and controls.sizeHint().width() <= 1366
    assert controls.seed.font().pixelSize() == user.window.form.font().pixelSize() > 13
    assert user.window.form.widget().width() <= user.window.form.viewport().width()


def test_an_unexpected_error_shows_details_and_the_worker_lives_on(user):
    user.document.send(lambda _: 1 / 0)
    assert "ZeroDivisionError" in user.dialog().detailedText()
    user.answer("Ok")
    user.run()
    assert user.frame.shown.number == 100


def test_ticks_tell_close_large_numbers_apart():
    assert [text for _, text in ticks(Axis(0, 1), 1e6, 1e6 + 5, 3)] == ["1,000,000", "1,000,002", "1,000,004"]


def test_no_label_reads_html(user):
    assert "&lt;b&gt;" in plain_tooltip("<b>")
    labels = [each for each in user.window.findChildren(QLabel) if not isinstance(each, LinkedLabel)]
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    assert "<b>" not in linked("<b>")
