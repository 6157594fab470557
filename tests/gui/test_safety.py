"""Unsaved work survives a crash, a full disk, closing mid-run and a second window."""

import os
import subprocess
import sys

from gadesk.storage.opening import open_session
from tests.support import assert_same_run, run_to

CRASH = """
import os
from PySide6.QtCore import QTimer
from gadesk.gui import launch
from gadesk.gui.shell import autosave

autosave.SECONDS = 1
window = launch.make_window()
window.document.edit({"stop.generations": 10**9})
window.notes.setPlainText("Mine")
window.document.set_running(True)
timer = QTimer(interval=20)
keeper = window.files.autosave
timer.timeout.connect(lambda: keeper.copy.exists() and window.document.frame.shown.number and os._exit(9))
keeper._timer.timeout.disconnect()
keeper._timer.timeout.connect(lambda: len(window.document.frame.run.history) > 2 and keeper.keep())
timer.start()
launch.start_qt().exec()
"""


def kept(user):
    keeper = user.window.files.autosave
    user.wait(lambda: not keeper.busy)
    keeper.keep()
    user.wait(lambda: not keeper.busy)
    return keeper.copy


def test_work_is_recovered_after_a_crash_in_mid_run(new_user, state, tmp_path):
    crashed = subprocess.run(
        [sys.executable, "-c", CRASH], env=os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}, timeout=120
    )
    assert crashed.returncode == 9
    later = new_user()
    later.window.files.begin(None)
    later.press("Later", later.dialog())
    user = new_user()
    user.menu("Recover unsaved work")
    assert "an untitled session" in user.dialog().text()
    user.press("Recover", user.dialog())
    user.wait(lambda: user.window.notes.toPlainText() == "Mine" and user.window.isWindowModified())
    user.settle()
    copy = kept(user)
    assert list(state.glob("recovery/*.gadesk")) == [copy]
    run = open_session(copy).active.run
    assert_same_run(run, run_to(run.current.number, run.recipe))
    assert run.current.number >= 2
    user.window.close_now()
    assert not list(state.glob("recovery/*"))


def test_a_living_windows_copy_is_not_offered_and_goes_once_saved(new_user, tmp_path):
    user, other = new_user(), new_user()
    user.run()
    assert kept(user).exists()
    other.menu("Recover unsaved work")
    assert "No unsaved work" in other.answer("Ok")
    user.menu("Save")
    user.name_file(tmp_path / "s.gadesk")
    assert not kept(user).exists()


def test_two_windows_do_not_save_over_each_other(new_user, tmp_path):
    first, second = new_user(), new_user()
    first.menu("Save")
    first.name_file(path := tmp_path / "s.gadesk")
    second.drop(path)
    second.settle()
    for user, text in ((first, "one"), (second, "two")):
        user.window.notes.setPlainText(text)
        user.menu("Save")
        user.settle()
    second.press("Save as", second.dialog())
    second.name_file(tmp_path / "t.gadesk")
    assert [open_session(tmp_path / name).notes for name in ("s.gadesk", "t.gadesk")] == ["one", "two"]


def test_closing_mid_run_on_a_full_disk_keeps_the_window_and_the_work(user, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    user.document.edit({"stop.generations": 10**9})
    user.press("Run")
    user.wait(lambda: user.frame.shown.number > 1)
    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", full)
        kept(user)
        assert user.window.status.warning.isVisible()
        user.window.close()
        user.answer("Save")
        user.name_file(tmp_path / "s.gadesk")
        assert "No space left" in user.answer("Ok") and user.window.isVisible()
    kept(user)
    assert not user.window.status.warning.isVisible()
    user.window.close()
    user.answer("Save")
    dialog_closed = user.frame.shown.number
    user.name_file(tmp_path / "s.gadesk", settle=False)
    user.wait(lambda: not user.window.isVisible())
    assert open_session(tmp_path / "s.gadesk").active.run.current.number == dialog_closed
