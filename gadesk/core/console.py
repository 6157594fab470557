"""Living without a console, as `gadesk-window` and its workers do on Windows."""

import ctypes
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from gadesk.core.resources import state_folder

_LARGEST_LOG = 1_000_000


def log_path() -> Path:
    return state_folder("logs") / "window.log"


def start_log() -> None:
    """A long log is set aside, so that there are two at most."""
    log = log_path()
    with suppress(OSError):  # There is none yet, or another window has it open.
        if log.stat().st_size > _LARGEST_LOG:
            log.replace(log.with_suffix(".old.log"))
    print_to_log()


def print_to_log() -> None:
    """Sends what this process prints to the log. Under pythonw there are no streams at all, and libraries
    fail as soon as they use one."""
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:  # Or the next file to be opened would get this number, and be printed into.
            os.dup2(os.open(os.devnull, os.O_RDWR), descriptor)
    with suppress(OSError):  # A folder that cannot be written must not keep the window shut.
        log_path().parent.mkdir(parents=True, exist_ok=True)
        with log_path().open("ab") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
    sys.stdin = sys.stdin or os.fdopen(0, closefd=False)
    sys.stdout = sys.stderr = os.fdopen(
        2, "w", buffering=1, encoding="utf-8", errors="backslashreplace", closefd=False
    )


def console_python() -> str:
    """The Python for a script. Under pythonw, each program that the script starts would open a console."""
    python = Path(sys.executable)
    beside = python.with_name("python.exe")
    return str(beside) if python.name.lower() == "pythonw.exe" and beside.exists() else sys.executable


def take_unseen_console() -> None:
    """Under pythonw, joins a console that has no window. Programs that the user's code starts then share it,
    where each would have opened its own."""
    if sys.platform == "win32" and console_python() != sys.executable:
        # Making a console shows it for a moment. Only a new process can be given one that is never shown.
        with (
            suppress(OSError),
            subprocess.Popen(
                [console_python(), "-I", "-S", "-c", "import sys; print(flush=True); sys.stdin.read()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                creationflags=subprocess.CREATE_NO_WINDOW,
            ) as holder,
        ):
            assert holder.stdout is not None
            holder.stdout.readline()
            ctypes.windll.kernel32.AttachConsole(holder.pid)
