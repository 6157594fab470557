"""Opens a Python file in the user's editor."""

import os
import sys
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices


def open_in_editor(path: Path) -> bool:
    """Whether that worked. On Windows and macOS, simply opening a .py file may run it."""
    command = QProcess.splitCommand(os.environ.get("GADESK_EDITOR", ""))
    if not command and sys.platform == "win32":
        try:
            os.startfile(path, "edit")
        except OSError:
            command = ["notepad"]
        else:
            return True
    elif not command and sys.platform == "darwin":
        command = ["open", "-t"]
    if not command:
        return QDesktopServices.openUrl(QUrl.fromLocalFile(path.absolute()))
    return QProcess.startDetached(command[0], [*command[1:], str(path.absolute())])[0]
