"""Starting from a shortcut or a menu, where nobody sees what is printed."""

import ctypes
import faulthandler
import os
import platform
import shutil
import subprocess
import sys
import time
import traceback
from collections.abc import Callable

from gadesk.core.console import log_path, start_log
from gadesk.core.errors import InputError

_TITLE = "gadesk cannot start"
_ERROR_IN_FRONT = 0x10 | 0x10000  # MB_ICONERROR and MB_SETFOREGROUND
_DESKTOP_DIALOGS = (
    ("zenity", "--error", "--no-markup", f"--title={_TITLE}", "--text"),
    ("kdialog", "--title", _TITLE, "--error"),
    ("xmessage", "-center", "-title", _TITLE),
)

Tell = Callable[[str], None]


def start_with_log(open_window: Callable[[Tell], int]) -> int:
    """Output goes to the log, and a failure to start goes to a dialog too."""
    terminal = os.dup(2) if sys.stderr is not None and sys.stderr.isatty() else None

    def logged(cause: str) -> str:
        """Notes the cause, and gives the dialog's text."""
        print(f"gadesk: {cause}")
        if terminal is not None:  # There may be no display for a dialog.
            os.write(terminal, f"gadesk: {cause}\n".encode(errors="replace"))
        return f"{_TITLE}.\n\n{cause[:1000]}\n\nThe details are in {log_path()}"

    start_log()
    faulthandler.enable()
    print(f"--- {time.strftime('%Y-%m-%d %H:%M:%S')}, Python {platform.python_version()} on {sys.platform}")
    try:
        return open_window(lambda cause: _show_without_qt(logged(cause)))
    except InputError as error:
        _show(logged(str(error)))
        return 2
    except Exception as error:
        traceback.print_exc()
        _show(logged(f"{type(error).__name__}: {error}"))
        return 1


def _show(text: str) -> None:
    if sys.platform == "win32":  # Its own dialog works whatever is broken.
        _show_without_qt(text)
        return
    try:
        from PySide6.QtCore import Qt
        from PySide6.QtWidgets import QMessageBox

        from gadesk.gui.launch import start_qt

        start_qt(tell=lambda _: _show_without_qt(text))
    except Exception:
        _show_without_qt(text)
    else:
        box = QMessageBox(QMessageBox.Icon.Critical, _TITLE, text)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.exec()


def _show_without_qt(text: str) -> None:
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, _TITLE, _ERROR_IN_FRONT)
    elif sys.platform == "darwin":
        script = ("-e", "on run argv", "-e", "display alert (item 1 of argv)", "-e", "end run")
        subprocess.run(["osascript", *script, text])
    else:
        command = next((each for each in _DESKTOP_DIALOGS if shutil.which(each[0])), None)
        if command is not None:
            subprocess.run([*command, text])
