import pytest
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu

from gadesk.core.errors import InputError
from gadesk.gui.forms.formula_dialog import FormulaDialog
from gadesk.gui.forms.model_tables import CellsDialog
from gadesk.workbench.pasted_variables import pasted_variables


def opened(user):
    user.menu("Type a formula…")
    return user.dialog(FormulaDialog)


def test_an_example_is_chosen_solved_and_opened_again(user):
    user.menu("Welded beam…")
    user.settle()
    dialog = user.dialog(FormulaDialog)
    assert dialog.cell(0, "label").text() == "Weld thickness"
    next(each for each in dialog.findChild(QMenu).actions() if each.text() == "Staff roster").trigger()
    user.press("OK", dialog)
    user.settle()
    user.run()
    assert user.frame.shown.best.objective == 4160
    again = opened(user)
    assert [table.name for table in again.tables.tables] == ["staff", "days"]
    assert "# Nobody works" in again.texts["constraints"].toPlainText()
    again.reject()


def test_rows_and_a_table_are_pasted_and_a_circle_is_marked(user):
    dialog = opened(user)
    QApplication.clipboard().setText(
        "Name\tMin\tMax\tCount\tCurrent\r\nx\t0\tstock\tdata\t\r\ny\t1\t2,5\t\t\r\n"
    )
    QTest.keySequence(dialog.cell(0, "name"), QKeySequence(QKeySequence.StandardKey.Paste))
    QApplication.clipboard().setText("item\tstock\na\t3\nb\t4\n")
    user.press("Paste cells…", dialog)
    user.press("OK", user.dialog(CellsDialog))
    dialog.texts["objective"].setPlainText("# What we earn\nmaximise a")
    dialog.texts["constraints"].setPlainText("")
    dialog.texts["definitions"].setPlainText("k = 2\n\n# Totals\na = b +\n y\nb = k a")
    user.press("OK", dialog)
    assert dialog.error.text().startswith(
        "Definitions, line 4: the definitions go round in a circle: a needs b"
    )
    dialog.texts["definitions"].setPlainText("a = sum(x) + y")
    user.press("OK", dialog)
    user.settle()
    user.run()
    assert user.frame.shown.best.objective == 9.5


def test_pasted_rows_without_headings_go_by_their_contents():
    assert pasted_variables("n\tTeeth\tint\t12\t60\n", ["name", "label", "type"]) == [
        {"name": "n", "label": "Teeth", "type": "integer", "low": "12", "high": "60"}
    ]
    assert pasted_variables("1\t2\n3\t4", ["low", "high"])[1] == {"low": "3", "high": "4"}
    with pytest.raises(InputError, match="Colour"):
        pasted_variables("Name\tLow\tColour\nx\t1\tred", ["name"])
