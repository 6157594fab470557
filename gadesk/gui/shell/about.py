"""The icon, and the box that says which gadesk this is."""

import platform
from importlib.metadata import version

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QMessageBox, QWidget

from gadesk.core.resources import RESOURCES
from gadesk.gui.messages import message_box
from gadesk.storage.layout import FORMAT


def icon() -> QIcon:
    return QIcon(str(RESOURCES / "icon.svg"))


def show_about(parent: QWidget) -> None:
    libraries = ", ".join(
        f"{name} {version(name)}" for name in ("PySide6-Essentials", "pyqtgraph", "numpy", "numba")
    )
    text = (
        f"gadesk {version('gadesk')}\nA workbench for genetic algorithms.\n\n"
        "Its genetic algorithm follows B. MacLennan (after D. Mutchler) and A. Bonarini.\n\n"
        f"Session format {FORMAT}. "
        f"Python {platform.python_version()} on {platform.system()}, with {libraries}."
    )
    box = message_box(parent, QMessageBox.Icon.NoIcon, text)
    box.setWindowTitle("About gadesk")
    box.setIconPixmap(icon().pixmap(64))
    box.open()
