"""Workbooks in the window, by mouse."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from gadesk.gui.forms.answer_dialog import AnswerDialog
from gadesk.gui.forms.table_dialog import TableDialog
from gadesk.gui.forms.workbook_dialog import WorkbookDialog
from gadesk.readers.workbooks.addresses import Area
from tests.workbooks import PLAN, PLAN_MODEL, solver, values_in, write


def select(user, dialog, text):
    view, area = dialog.sheet.view, Area.of("", text)
    corners = (area.top, area.left), (area.bottom, area.right)
    first, last = (
        view.visualRect(view.model().index(row - 1, column - 1)).center() for row, column in corners
    )
    user.qtbot.mousePress(view.viewport(), Qt.MouseButton.LeftButton, pos=first)
    user.qtbot.mouseMove(view.viewport(), last)
    user.qtbot.mouseRelease(view.viewport(), Qt.MouseButton.LeftButton, pos=last)


def opened(user):
    dialog = user.dialog(WorkbookDialog)
    user.settle()
    return dialog


def best(user):
    user.settle()
    user.run()
    return user.frame.shown.best.objective


def test_a_dropped_model_runs_and_its_answer_goes_into_a_copy(user, tmp_path):
    path = write(tmp_path / "plan.xlsx", PLAN, PLAN_MODEL)
    user.drop(path)
    assert best(user) == 4040
    user.window.own.show_answer()
    user.press("Save in a copy of the workbook", user.dialog(AnswerDialog))
    user.name_file(tmp_path / "solved.xlsx")
    assert values_in(tmp_path / "solved.xlsx")["D3"] == 4040


def test_one_of_several_models_is_chosen_and_can_be_changed_without_the_file(user, tmp_path):
    names = PLAN_MODEL | solver("D3", "min", "B2:C2", ("B2:C2", ">=", 10), sheet="Other")
    path = write(tmp_path / "plan.xlsx", {"Model": PLAN, "Other": PLAN}, names)
    user.drop(path)
    dialog = opened(user)
    user.pick(dialog.models, "The model on Other")
    user.press("OK", dialog)
    assert best(user) == 120
    path.unlink()
    user.press("Show the sheet")
    dialog = opened(user)
    user.fill(dialog.parts(0)[2], "20", finish="")
    user.press("OK", dialog)
    assert best(user) == 240


def test_without_a_model_the_cells_are_clicked(user, tmp_path):
    user.drop(write(tmp_path / "plan.xlsx", PLAN))
    user.press("Use its formulas", user.dialog(TableDialog))
    dialog = opened(user)
    user.press("OK", dialog)
    user.wait(lambda: "Select the cells to change" in dialog.error.text())
    pickers = [each for each in dialog.findChildren(QPushButton) if each.text() == "Use the selection"]
    for cells, picker in zip(("D3", "B2:C2"), pickers, strict=True):
        select(user, dialog, cells)
        user.qtbot.mouseClick(picker, Qt.MouseButton.LeftButton)
    user.pick(dialog.aim, "Maximise it")
    for left, right in (("D4:D5", "F4:F5"), ("B2:C2", None), ("C2", None)):
        select(user, dialog, left)
        user.press("Add one for the selection", dialog)
        if right:
            select(user, dialog, right)
        elif left == "B2:C2":
            user.pick(dialog.parts(1)[1], "integer")
    user.fill(dialog.parts(2)[2], "300", finish="")
    user.press("OK", dialog)
    assert best(user) == 3950
    assert user.document.recipe.problem.constraints == ("D4:D5 <= F4:F5", "B2:C2 integer", "C2 <= 300")


def test_a_cell_at_fault_is_shown(user, tmp_path):
    formula = "=MYSTERY(B2)<b"
    user.drop(write(tmp_path / "plan.xlsx", PLAN | {"D5": formula}, PLAN_MODEL))
    dialog = opened(user)
    user.wait(lambda: dialog.error.text().startswith("Model!D5: it uses MYSTERY"))
    assert dialog.sheet.formula_bar.text() == f"D5    {formula}"
