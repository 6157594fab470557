import subprocess
import sys

from PySide6.QtWidgets import QMenu

from gadesk.core import ahead, cores
from gadesk.gui.shell import cores as cores_menu
from gadesk.gui.worker import Worker


def choices(user):
    menu = next(each for each in user.window.findChildren(QMenu) if each.title() == "Processor &cores")
    menu.aboutToShow.emit()
    return {action.text(): action.isChecked() for action in menu.actions()}


def test_the_menu_limits_the_cores_and_the_next_window_remembers_it(new_user, monkeypatch):
    monkeypatch.setattr(cores, "_process_limit", None)
    for module in (cores, cores_menu):
        monkeypatch.setattr(module, "usable_cores", lambda: 3)
    user = new_user(at_start=True)
    assert choices(user) == {"Use all (3)": True, "Use at most 1 core": False, "Use at most 2 cores": False}
    user.menu("Use at most 2 cores")
    assert cores.cores() == 2

    cores.limit_process(None)
    user = new_user(at_start=True)
    assert cores.cores() == 2
    assert [text for text, is_checked in choices(user).items() if is_checked] == ["Use at most 2 cores"]
    user.menu("Use all (3)")
    assert cores.cores() == 3


def test_the_limit_ends_compiling_ahead_and_holds_before_any_work_begins(new_user, monkeypatch):
    monkeypatch.setattr(cores, "_process_limit", None)
    for module in (cores, cores_menu):
        monkeypatch.setattr(module, "usable_cores", lambda: 3)
    user = new_user(at_start=True)
    command = [sys.executable, "-I", "-S", "-c", "import time; time.sleep(20)"]
    processes = [subprocess.Popen(command) for _ in range(2)]
    monkeypatch.setattr(ahead, "_processes", list(processes))
    choices(user)
    user.menu("Use at most 2 cores")
    assert [each.poll() is None for each in processes] == [True, False]
    user.menu("Use at most 1 core")
    assert processes[0].poll() is not None

    cores.limit_process(None)
    at_start, start = [], Worker.start
    monkeypatch.setattr(Worker, "start", lambda worker: (at_start.append(cores.cores()), start(worker)))
    new_user(at_start=True)
    assert at_start == [1]
