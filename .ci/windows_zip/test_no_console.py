"""Work in the window under pythonw. The check copies this file into tests/gui."""

import ctypes

from gadesk.engine.resolve import resolve
from gadesk.gui.forms.export_dialog import ExportDialog
from gadesk.storage.opening import open_session
from tests.gui.test_experiments import finish, lab  # noqa: F401

# Starts a program as a user's code would. One that is alone on its console was given a new window.
CONSOLE = """
import pathlib, subprocess, sys

def new_consoles():
    python = pathlib.Path(sys.executable).with_name("python.exe")
    asking = "from ctypes import *; print(windll.kernel32.GetConsoleProcessList((c_ulong * 9)(), 9))"
    return int(int(subprocess.check_output([python, "-S", "-c", asking])) < 2)
"""


def test_the_window_has_no_console_to_share():
    names = {}
    exec(CONSOLE, names)
    assert not ctypes.windll.kernel32.GetConsoleWindow() and names["new_consoles"]() == 1


def test_an_experiment_and_its_report(user, lab, tmp_path):  # noqa: F811
    user.fill(user.design.rows[0].text, "0.005, 0.4")
    user.wait(lambda: "60 runs" in user.design.forecast.text())
    finish(user, lab)
    assert lab.experiments[0].done.all()
    user.window.grab().save("experiment.png")
    user.press("Report")
    user.name_file(tmp_path / "report.pdf")
    user.wait((tmp_path / "report.pdf").exists)


def test_a_python_fitness_that_prints_and_starts_a_program_is_saved_and_exported(user, tmp_path):
    code = "SHOWN = new_consoles()\ndef fitness(x):\n    print('π')\n    return 7 + SHOWN\n"
    (tmp_path / "fitness.py").write_text(CONSOLE + code, encoding="utf-8")
    user.drop(tmp_path / "fitness.py")
    user.type("stop.generations", "2")
    user.press("Run")
    user.answer("Yes")
    user.wait(lambda: user.frame.stopped_by)
    assert user.frame.shown.best.objective == 7

    user.menu("Save as")
    user.name_file(tmp_path / "ü 1.gadesk")
    user.menu("Save")
    user.settle()
    assert open_session(tmp_path / "ü 1.gadesk").active.run.current.number == 2
    user.menu("Export a figure")
    dialog = user.dialog(ExportDialog)
    user.wait(lambda: not dialog.preview.pixmap().isNull())
    user.press("Save the figure")
    user.name_file(tmp_path / "figure.png")
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


def test_an_outside_program_that_starts_another(user, tmp_path):
    (tmp_path / "model.py").write_text(CONSOLE + "print(7 + new_consoles())\n")
    variables = [{"name": "x", "low": 0, "high": 1}]
    problem = {"kind": "program", "command": "model.py {x}", "folder": str(tmp_path), "variables": variables}
    user.document.begin(resolve({"problem": problem, "stop": {"calls": 4}}))
    user.settle()
    user.press("Run")
    user.answer("Yes")
    user.wait(lambda: user.frame.stopped_by)
    assert user.frame.shown.best.objective == 7
