"""An outside program and a laboratory, by mouse."""

import shutil
import sys

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from gadesk.evaluation.program.command import join_command
from gadesk.gui.forms.calls import CallsDialog
from gadesk.gui.forms.laboratory_dialog import LaboratoryDialog
from gadesk.gui.forms.program_dialog import ProgramDialog
from gadesk.storage.opening import open_session

GATED = """
import os, sys, time
here = os.path.dirname(__file__)
with open(here + "/log", "a") as log:
    log.write(sys.argv[1] + "\\n")
while len(open(here + "/log").readlines()) > int(open(here + "/gate").read() or 0):
    time.sleep(0.02)
time.sleep(0.03)
print("cost =", sys.argv[1])
"""


def test_a_program_is_tried_watched_saved_midway_and_recovered(new_user, tmp_path, state, monkeypatch):
    (tmp_path / "model.py").write_text(GATED)
    gate, user = tmp_path / "gate", new_user()
    gate.write_text("3")
    user.menu("Set up an outside program")
    dialog = user.dialog(ProgramDialog)
    typed = {
        "command": join_command([sys.executable, "-S", "model.py"]),
        "folder": tmp_path,
        "workers": 1,
        "calls": 8,
    }
    for name, text in typed.items():
        user.fill(dialog.fields[name], str(text), finish=None)
    user.fill(dialog.results.cell(0, 0), "cost", finish=None)
    user.press("Try", dialog)
    user.wait(lambda: "cost is 0, from the line: cost = 0.0" in dialog.report.toPlainText())
    user.press("OK", dialog)
    user.settle()
    user.press("Run")
    summary = user.window.calls.summary
    user.wait(lambda: "2 of 8 calls, 1 under way" in summary.text())
    assert "Best so far" in summary.text() and "left" in summary.text()

    user.menu("Save as")
    user.name_file(tmp_path / "s.gadesk")
    saved = open_session(tmp_path / "s.gadesk").active.run
    assert (saved.calls, saved.current, len(saved.unfinished.genomes)) == (2, None, 2)
    gate.write_text("4")
    user.wait(lambda: "3 of 8 calls, 1 under way" in summary.text())
    user.window.files.autosave.keep()
    user.wait(lambda: user.window.files.autosave.copy.exists() and not user.window.files.autosave.busy)
    gate.write_text("6")
    user.wait(lambda: "5 of 8 calls, 1 under way" in summary.text())
    # A call is under way before its program has started far enough to write its line.
    user.wait(lambda: (tmp_path / "log").read_text().count("\n") == 7)
    shutil.copytree(
        state, tmp_path / "as a kill leaves it", ignore=shutil.ignore_patterns("*.lock", "programs")
    )
    user.dismiss()

    gate.write_text("99")
    monkeypatch.setenv("GADESK_STATE", str(tmp_path / "as a kill leaves it"))
    monkeypatch.setattr("gadesk.evaluation.python.consent._allowed", set())
    user = new_user()
    user.menu("Recover unsaved work")
    user.press("Recover", user.dialog())
    user.settle()
    user.press("Run")
    assert "Run this command?" in user.answer("Yes")
    user.wait(lambda: user.frame.calls == 8 and not user.document.running)
    begun = (tmp_path / "log").read_text().split()[1:]
    assert len(begun) == 9 and len(set(begun)) == 8 and begun[5] == begun[6]
    user.menu("List all calls")
    user.press("Save as a table", user.dialog(CallsDialog))
    user.name_file(tmp_path / "calls.csv")
    header, *rows = (tmp_path / "calls.csv").read_text("utf-8-sig").splitlines()
    assert header == "Call,x,y,cost,Status,Seconds,Note" and len(rows) == 8


def test_measurements_are_typed_saved_pasted_and_corrected(new_user, tmp_path):
    user = new_user()
    user.menu("Plan laboratory trials")
    dialog = user.dialog(LaboratoryDialog)
    user.fill(dialog.fields["batch"], "4", finish=None)
    user.press("OK", dialog)
    user.settle()
    cells = user.window.trials.cells
    cells.setFocus()
    user.qtbot.keyClick(cells, Qt.Key.Key_7)
    user.qtbot.keyClicks(cells.indexWidget(cells.currentIndex()), "00,5\r")
    user.wait(lambda: cells.currentRow() == 1)
    first = cells.rows()
    user.menu("Save as")
    user.name_file(tmp_path / "s.gadesk")
    user.dismiss()

    user = new_user()
    user.drop(tmp_path / "s.gadesk")
    trials = user.window.trials
    user.wait(lambda: trials.isVisible())
    assert trials.cells.rows() == first and first[0][-1] == "700,5"
    QApplication.clipboard().setText("1\n2\n3\n4\n5\n")
    user.press("Paste results")
    assert "room for only 4" in trials.prompt.text() and trials.cells.rows() == first
    QApplication.clipboard().setText(
        "\t".join([*first[3][:3], "failed"]) + "\n" + "\t".join([*first[1][:3], "62"])
    )
    user.qtbot.keyClick(trials.cells, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert [row[-1] for row in trials.cells.rows()] == ["700,5", "62", "", "failed"]
    user.press("Hand in, and get the next batch")
    assert "Trial 3 lacks" in user.answer("Yes")
    user.wait(lambda: trials.title.text() == "Trials 5 to 8 to make")
    assert user.frame.shown.best.objective == 700.5

    user.press("Set up, or correct a trial")
    dialog = user.dialog(LaboratoryDialog)
    assert [row[-1] for row in dialog.earlier.rows()[:4]] == ["700.5", "62", "failed", ""]
    dialog.earlier.item(0, 2).setText("70.5")
    user.press("OK", dialog)
    user.wait(lambda: len(user.frame.runs) == 2 and user.frame.unscored is not None)
    assert (user.frame.shown.best.objective, user.frame.calls, len(user.frame.unscored)) == (70.5, 0, 4)
