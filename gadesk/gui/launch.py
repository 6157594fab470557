"""Starting Qt, or saying why it cannot start. Qt itself would abort the process."""

import ctypes
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from gadesk.core.errors import InputError
from gadesk.core.loading import quick_loading

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

    from gadesk.gui.shell.window import Window

DEBIAN_PACKAGES = (
    "fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)
_INSTALL = f"On Debian or Ubuntu, run: sudo apt-get install {DEBIAN_PACKAGES}"
_NO_DISPLAY = (
    "there is no display to open the window on. Start gadesk from a desktop or through `ssh -X`; "
    "`gadesk run` and `gadesk export` need no display"
)


def _print(cause: str) -> None:
    print(f"gadesk: {cause}", file=sys.stderr, flush=True)


def open_window(path: Path | None, tell: Callable[[str], None] = _print) -> int:
    def on_error(_kind: object, error: BaseException, _trace: object) -> None:
        if isinstance(error, KeyboardInterrupt):
            window.close()
            return
        if not isinstance(error, InputError):
            traceback.print_exception(error)
        window.report(error)

    start_qt(tell=tell)
    _name_for_the_desktop()
    window = make_window(expects_file=path is not None)
    sys.excepthook = on_error
    window.show()
    window.begin(path)
    return start_qt().exec()


def _name_for_the_desktop() -> None:
    """Or the task bar shows Python's name and icon."""
    from PySide6.QtCore import QStandardPaths

    if sys.platform == "win32":
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("gadesk")
    elif QStandardPaths.locate(QStandardPaths.StandardLocation.ApplicationsLocation, "gadesk.desktop"):
        start_qt().setDesktopFileName("gadesk")


def make_window(*, expects_file: bool = False) -> "Window":
    start_qt()
    with quick_loading():
        from gadesk.core import ahead
        from gadesk.gui.dialogs import find_icons
        from gadesk.gui.shell.window import Window
        from gadesk.workbench.editing import teaching_recipe

        ahead.expect_everything()
        teaching_recipe()  # It finds, and so imports, every problem and operator.

    # While the worker compiles it runs Python, and the window should not wait long for each turn.
    sys.setswitchinterval(0.0005)
    window = Window(expects_file=expects_file)
    find_icons(window)
    return window


def start_unseen() -> None:
    """For drawing into files."""
    start_qt(*(["-platform", "offscreen"] if sys.platform == "linux" else []))


def start_qt(*arguments: str, tell: Callable[[str], None] = _print) -> "QApplication":
    """`tell` gets the cause if Qt is about to end the process."""
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        advice = _INSTALL if sys.platform == "linux" else "Install gadesk again"
        raise InputError(f"Qt cannot be loaded ({error}). {advice}") from None
    running = QApplication.instance()
    if isinstance(running, QApplication):
        return running
    chosen = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform == "linux" and not (chosen or arguments):
        raise InputError(_NO_DISPLAY)

    def on_message(kind: QtMsgType, _: object, message: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            tell(_why_qt_failed(message))
            os._exit(2)  # Qt aborts as soon as this returns.

    qInstallMessageHandler(on_message)
    application = QApplication(["gadesk", *arguments])
    qInstallMessageHandler(None)
    application.setOrganizationName("gadesk")
    application.setApplicationName("gadesk")
    return application


def _why_qt_failed(message: str) -> str:
    from PySide6.QtCore import QLibraryInfo

    if sys.platform != "linux" or os.environ.get("QT_QPA_PLATFORM", "xcb") != "xcb":
        return f"Qt cannot start: {' '.join(message.split())}"
    try:
        ctypes.CDLL(f"{QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)}/platforms/libqxcb.so")
    except OSError as error:
        return f"a system library that Qt needs is missing ({error}). {_INSTALL}"
    return _NO_DISPLAY
