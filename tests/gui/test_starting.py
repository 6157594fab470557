"""Starting with no streams, as from a shortcut."""

import os
import subprocess
import sys

import pytest

START = """
import os, sys
for descriptor in range(3):
    os.close(descriptor)
sys.stdin = sys.stdout = sys.stderr = None
from gadesk.gui import launch, starting
from gadesk.cli import window
starting._show_without_qt = lambda text: print("without Qt:", repr(text))
{}
sys.exit(window())
"""
BROKEN = """
from PySide6.QtWidgets import QMessageBox
QMessageBox.exec = lambda box: print("with Qt:", repr(box.text()))
launch.make_window = lambda **_: 1 / 0
"""
WORKERS = """
from gadesk.evaluation.processes import start_processes
def work(*_):
    with start_processes(1, int) as executor:
        executor.submit(print, "a worker's π").result()
    return 0
launch.open_window = work
"""


def start(code, state, **environment):
    done = subprocess.run([sys.executable, "-c", START.format(code)], env=os.environ | environment)
    return done.returncode, (state / "logs/window.log").read_text("utf-8")


@pytest.mark.parametrize(
    ("code", "environment", "status", "dialog", "cause"),
    [
        (BROKEN, {}, 1, "with Qt", "ZeroDivisionError"),
        ("sys.modules['PySide6'] = None", {}, 2, "without Qt", "Qt cannot be loaded"),
        ("", {"QT_QPA_PLATFORM": "unknown"}, 2, "without Qt", "no Qt platform plugin"),
    ],
)
def test_a_failure_to_start_is_shown_and_logged(code, environment, status, dialog, cause, state):
    ended, log = start(code, state, **environment)
    shown = log.splitlines()[-1]
    assert ended == status and shown.startswith(dialog) and cause in shown and "window.log" in shown
    assert ("Traceback" in log) == (status == 1)


def test_workers_print_into_the_log_and_a_long_one_is_set_aside(state):
    (state / "logs").mkdir()
    (state / "logs/window.log").write_text("x" * 2_000_000)
    ended, log = start(WORKERS, state)
    assert ended == 0 and log.splitlines()[1:] == ["a worker's π"]
    assert (state / "logs/window.old.log").exists()
