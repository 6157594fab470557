"""Fitting a typed model by mouse."""

import numpy as np
import pytest

from gadesk.gui.forms.answer_dialog import AnswerDialog
from gadesk.gui.forms.table_dialog import TableDialog


def test_a_model_is_typed_for_a_dropped_table_and_fitted(user, tmp_path):
    times = np.arange(0, 300, 10)
    degrees = 20 + 60 * np.exp(-times / 80) + np.random.default_rng(1).normal(0, 0.1, len(times))
    rows = [f"{time},{degree:.2f},0.1" for time, degree in zip(times, degrees, strict=True)]
    (tmp_path / "tea.csv").write_text("\n".join(["Time (s),Water temp,Sigma", *rows]))
    user.drop(tmp_path / "tea.csv")
    dialog = user.dialog(TableDialog)
    user.wait(lambda: dialog.table is not None)
    user.pick(dialog.task, "Fit my own model")
    entry = dialog.entry
    user.fill(entry.model, "water temp = a exp(-time / tim) + c", finish="")
    assert "'tim' is not a column; write [Time (s)]" in entry.fault.text()
    user.press("It is a parameter", dialog)
    assert "Parameters to fit: a, tim and c." in entry.names.text()
    user.fill(entry.limit("c", "high"), "19", finish="")
    user.pick(entry.weighting, "Standard deviations")
    dialog.columns.cellDoubleClicked.emit(2, 0)
    assert [dialog.columns.role(row).currentText() for row in range(3)] == ["Input", "Left side", "Weighting"]
    user.press("OK", dialog)
    user.settle()
    user.run()
    assert "c (at its bound)" in user.canvas("solution").picture.caption

    user.press("Use a table…")
    dialog = user.dialog(TableDialog)
    user.wait(lambda: dialog.table is not None)
    assert dialog.entry.weight.text() == "Sigma" and dialog.entry.limit("c", "high").text() == "19"
    user.fill(dialog.entry.limit("c", "high"), "25", finish="")
    user.press("OK", dialog)
    user.settle()
    user.run()
    found = user.frame.task.solution(user.frame.shown.best.genome)
    assert found == pytest.approx({"a": 60, "tim": 80, "c": 20}, rel=0.01)
    user.window.own.show_answer()
    tabs = user.dialog(AnswerDialog).tabs
    assert {"Residuals", "Correlations", "Excel"} <= {tabs.tabText(place) for place in range(tabs.count())}
