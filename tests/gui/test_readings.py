"""The window asks how a file is meant, says how it was read, and sets up routes, items and shops."""

import pytest
from PySide6.QtCore import Qt

from gadesk.gui.forms.reading_dialog import ReadingDialog
from tests.gui.test_own_problems import copied, table_dialog
from tests.problems.files import CITIES, ITEMS, csv, lines, road_matrix, written


def choose_reading(user, words):
    dialog = user.dialog(ReadingDialog)
    (item,) = dialog.readings.findItems(words, Qt.MatchFlag.MatchContains)
    centre = dialog.readings.visualItemRect(item).center()
    user.qtbot.mouseClick(dialog.readings.viewport(), Qt.MouseButton.LeftButton, pos=centre)
    user.press("OK", dialog)


def best(user):
    user.wait(lambda: user.document.recipe.problem.files)
    user.settle()
    user.type("stop.generations", "3")
    user.run()
    return user.frame.shown.best.objective


def test_a_plain_list_is_previewed_and_read_as_chosen(user, tmp_path):
    path = written(tmp_path, "list.txt", lines(*CITIES))
    user.drop(path)
    assert user.dialog(ReadingDialog).preview.toPlainText().startswith("936 622\n")
    choose_reading(user, "a table")
    user.press("Cancel", table_dialog(user))
    user.drop(path)
    choose_reading(user, "11 cities")
    assert best(user) == pytest.approx(3035.01, abs=0.005)
    assert user.window.form.reading.isVisible()
    assert user.window.form.reading.text().startswith("Read as 11 cities to tour")


def test_a_route_is_given_ends_and_its_zeros_are_asked_about(user, tmp_path):
    user.drop(written(tmp_path, "roads.csv", road_matrix(0)))
    dialog = table_dialog(user)
    user.pick(dialog.ends.start, "At B")
    user.pick(dialog.ends.end, "At D")
    user.press("OK", dialog)
    choose_reading(user, "no road")
    assert best(user) == 31 + 29 + 27 + 35 + 33
    assert [row.split("\t")[1] for row in copied(user, "Solution").splitlines()[1:]] == list("BACEFD")


def test_items_take_exact_and_lower_limits(user, tmp_path):
    user.drop(written(tmp_path, "items.csv", csv("value,kg,one", *((*item, 1) for item in ITEMS))))
    dialog = table_dialog(user)
    user.pick(dialog.task, "Choose items under limits")
    user.fill(dialog.columns.limit(1, ">="), "100", finish=None)
    user.fill(dialog.columns.limit(2, "="), "2", finish=None)
    user.press("OK", dialog)
    assert best(user) == 70 + 95
    user.press("Use a table…")
    assert table_dialog(user).columns.limit(1, ">=").text() == "100"


def test_a_shop_is_set_up_from_its_columns(user, tmp_path):
    user.drop(written(tmp_path, "shop.csv", "what,where,long\nA,saw,3\nA,oven,2\nA,saw,1\nB,oven,4\n"))
    dialog = table_dialog(user)
    user.pick(dialog.task, "Schedule jobs on machines")
    for row, role in enumerate(["Job", "Machine", "Duration"]):
        user.pick(dialog.columns.role(row), role)
    user.press("OK", dialog)
    assert best(user) == 7
    assert "B\t1\toven\t0" in copied(user, "Solution")


def test_thousands_are_asked_about_and_the_reading_unfolds(user, tmp_path):
    text = "Item\tValue\tWeight\tShop\ntent\t1.200\t4\tA\nstove\t350\t2\tB\nrope\t90\t1\tA\n"
    user.drop(written(tmp_path, "items.txt", text))
    choose_reading(user, "grouping thousands")
    dialog = table_dialog(user)
    assert dialog.task.currentText() == "Choose items under limits"
    user.fill(dialog.columns.limit(2), "5", finish=None)
    user.press("OK", dialog)
    assert best(user) == 1290
    assert "Shop" not in user.window.form.reading.text()
    user.press("What was left out, and why")
    notes = user.window.form.reading
    assert "the column 'Shop'" in notes.text()
    user.wait(lambda: notes.height() >= notes.heightForWidth(notes.width()))


def test_a_role_is_chosen_far_down_a_wide_table(user, tmp_path):
    rows = [[row * (column + 2) % 11 for column in range(300)] for row in range(8)]
    user.drop(written(tmp_path, "wide.csv", csv(",".join(f"c{column}" for column in range(300)), *rows)))
    dialog = table_dialog(user)
    dialog.columns.scrollToItem(dialog.columns.item(150, 0))
    user.pick(dialog.columns.role(150), "Number to predict")
    dialog.columns.scrollToBottom()
    assert dialog.columns.role(299).currentText() == "Input"
    user.press("OK", dialog)
    user.wait(lambda: user.document.recipe.problem.files)
    assert user.document.recipe.problem.target == "c150"
