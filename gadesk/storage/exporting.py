"""Drawing in another process, so that Qt stays out of a Python caller's."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from gadesk.core.errors import InputError
from gadesk.storage.saving import save_session
from gadesk.storage.session import Session

_OF_ANOTHER_QT = ("QT_PLUGIN_PATH", "QT_QPA_PLATFORM_PLUGIN_PATH", "QT_API", "PYQTGRAPH_QT_LIB")
"""Libraries that bring a Qt of their own, such as OpenCV, set these when they are imported."""


def export_apart(session: Session, view: str, path: Path, *options: str) -> None:
    """As `gadesk export` with these options."""
    environment = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_QT}
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "session.gadesk")
        save_session(session, saved)
        arguments = ["export", str(saved), f"--view={view}", f"--to={path}", *options]
        done = subprocess.run(
            [sys.executable, "-P", "-X", "utf8", "-m", "gadesk", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment,
        )
    if done.returncode:
        message = done.stderr.strip().rpartition("\n")[2].removeprefix("gadesk: ").removeprefix("--")
        raise InputError(message.replace(str(saved), "the run") or "the process that draws has crashed")
