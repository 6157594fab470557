"""Installs gadesk as users do, and uses it: `python -m tests.installs PYTHON...`.

For each Python, a wheel and a git URL go into empty environments whose paths have spaces and accents. They
are then made read-only, as is the working folder, and used in the C locale. Run it as a user who is not
root, for whom read-only means something.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parent.parent
WINDOW = """
import sys
from PySide6.QtCore import QTimer
from gadesk.gui.launch import make_window, start_qt
from gadesk.gui.shell.manual import Manual
from gadesk.storage.lessons import lessons
from gadesk.workbench.following import lesson_session

sys.excepthook = lambda *error: (sys.__excepthook__(*error), __import__("os")._exit(1))
window = make_window()
window.show()
reader = Manual(window, "tour").reader
reader.show_page("tour")
assert "Watch a run" in reader.toPlainText()
assert not window.windowIcon().pixmap(16).isNull()
window.document.failed.connect(lambda error: sys.excepthook(type(error), error, error.__traceback__))
waiting = list(lessons().values())

def step():
    if window.document.settled and not waiting:
        window.close_now()
        start_qt().quit()
    elif window.document.settled:
        lesson, document = waiting.pop(), window.document
        document.send(lambda _: lesson_session(lesson), lambda made: document.replace(made, None))

timer = QTimer(interval=100, timeout=step)
timer.start()
start_qt().exec()
"""


def check(python, source, folder):
    environment, work, home = (folder / name for name in ("an environment é", "read only é", "home é"))
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([python, "-m", "venv", environment], check=True)
    subprocess.run([programs / "python", "-m", "pip", "install", "-q", source], check=True)
    work.mkdir(), home.mkdir()
    (work / "städte 1.csv").write_text("name,x,y\nÅ,0,0\nB,3,4\nC,6,1\nD,2,7\n", encoding="utf-8")
    for path in (*environment.rglob("*"), work):
        if path.is_dir() and not path.is_symlink():
            path.chmod(0o555)
    settings = {"HOME": str(home), "LC_ALL": "C", "QT_QPA_PLATFORM": "offscreen", "PATH": os.environ["PATH"]}
    for command in (
        ["python", "-c", WINDOW],
        ["gadesk", "run", "städte 1.csv", "--save", home / "ü 1.gadesk"],
        ["gadesk", "export", home / "ü 1.gadesk", "--view", "all", "--to", home / "ü 1.pdf"],
        ["gadesk", "experiment", "crossover", "--report", home / "ü 2.pdf"],
        *([["gadesk", "menu"]] if sys.platform == "linux" else []),
    ):
        subprocess.run(
            [programs / command[0], *command[1:]],
            cwd=work,
            env=settings,
            check=True,
            stdout=subprocess.DEVNULL,
        )
    assert len(list(home.glob("*.pdf"))) == 2 and list(programs.glob("gadesk-window*"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as wheels:
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", wheels, ROOT], check=True
        )
        for python in sys.argv[1:] or [sys.executable]:
            for source in (*Path(wheels).glob("*.whl"), f"git+{ROOT.resolve().as_uri()}"):
                with tempfile.TemporaryDirectory() as folder:
                    check(python, source, Path(folder))
                print(
                    f"{Path(python).name}, {'git URL' if isinstance(source, str) else 'wheel'}: works",
                    flush=True,
                )
