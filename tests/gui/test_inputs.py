"""The window writes over no input, and notices when one changes."""

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from gadesk.gui.forms.answer_dialog import AnswerDialog
from gadesk.gui.forms.table_dialog import TableDialog

ITEMS = "3 5\n4 2\n6 3\n9 5\n"


@pytest.fixture
def items(user, tmp_path):
    path = tmp_path / "items.csv"
    path.write_text(ITEMS)
    user.document.set_up({"kind": "knapsack", "file": path})
    user.settle()
    return path


def test_nothing_is_saved_over_an_input_or_under_another_format(user, items, tmp_path):
    user.menu("Export history as CSV")
    user.dialog(QFileDialog).setOption(QFileDialog.Option.DontConfirmOverwrite)
    user.name_file(items)
    assert "it is an input" in user.answer("Ok")
    user.menu("Save as")
    user.name_file(tmp_path / "new.xlsx")
    assert "must end in .gadesk" in user.answer("Ok")
    user.press("Answer")
    user.press("Save", user.dialog(AnswerDialog))
    user.name_file(tmp_path / "new.gadesk")
    assert "must end in .xlsx or .csv" in user.answer("Ok")
    assert items.read_text() == ITEMS and not list(tmp_path.glob("new.*"))


def test_reset_and_reopening_offer_changed_data(user, items, tmp_path):
    user.document.edit({"algorithm.population": 14})
    user.press("Reset")
    user.settle()
    assert not user.window.findChildren(QMessageBox)
    user.menu("Save as")
    user.name_file(tmp_path / "s.gadesk")
    items.write_text("4 5\n4 2\n6 3\n9 5\n1 1\n")

    user.press("Reset")
    assert "items.csv has changed" in user.dialog().text()
    user.press("Keep the old data", user.dialog())
    user.settle()
    assert user.frame.task.encoding.length == 3
    user.drop(tmp_path / "s.gadesk")
    user.press("Use the new data", user.dialog())
    user.settle()
    assert (user.frame.task.encoding.length, user.frame.recipe.algorithm.population) == (4, 14)

    items.write_text("4 5\n4 2\n")
    user.press("Reset")
    assert "the earlier data stay in use" in user.answer("Ok")


def test_closing_during_a_tuning_asks_first(user):
    lab = user.window.experiments.lab
    lab.workers = 1
    user.menu("Experiments")
    user.press("Tune for me")
    user.wait(lambda: lab.running)
    user.window.close()
    assert "Tune for me" in user.answer("Cancel")
    assert user.window.isVisible() and lab.running
    user.window.close()
    user.answer("Yes")
    user.wait(lambda: not user.window.isVisible())


def test_a_series_with_doubtful_dates_is_settled_and_forecast(user, tmp_path):
    rows = [f"01/{month % 12 + 1:02}/{2020 + month // 12},{month + month % 12}\n" for month in range(48)]
    (tmp_path / "demand.csv").write_text("Month,Demand\n" + "".join(rows))
    user.drop(tmp_path / "demand.csv")
    dialog = user.dialog(TableDialog)
    user.wait(lambda: dialog.table)
    assert dialog.columns.role(1).currentText() == "Series to forecast"
    user.press("OK", dialog)
    user.wait(lambda: "day_first" in dialog.error.text())
    user.pick(dialog.options["dates"], "day_first")
    user.settle()
    user.press("OK", dialog)
    user.wait(lambda: user.frame.task.data.get("series") is not None)
    user.type("problem.horizon", "3")
    user.settle()
    assert "forecasts 'Demand' for 3 periods" in user.window.form.reading.text()
    user.press("Answer")
    user.press("Copy", user.dialog(AnswerDialog))
    assert QApplication.clipboard().text().splitlines()[-1].startswith("2024-03-01\t")
