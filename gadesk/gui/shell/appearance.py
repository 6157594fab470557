"""Light or dark, normal or enlarged: the choice, and its effect on the whole application."""

import qtawesome
from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QAction, QFont
from PySide6.QtWidgets import QApplication, QToolButton, QToolTip

from gadesk.gui.drawing.theme import PROJECTOR_SCALE, Theme
from gadesk.pictures.colours import Colour

SCHEMES = ("System", "Light", "Dark")
_TEXT_PIXELS = 13


class Appearance(QObject):
    changed = Signal(Theme)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.scheme = str(QSettings().value("scheme", SCHEMES[0]))
        self.enlarged = False
        self._icons: dict[QAction, str] = {}
        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def set_scheme(self, scheme: str) -> None:
        self.scheme = scheme
        QSettings().setValue("scheme", scheme)
        self._apply()

    def set_enlarged(self, enlarged: bool) -> None:
        self.enlarged = enlarged
        self._apply()

    def decorate(self, action: QAction, icon: str) -> None:
        """Gives an action a Material Design icon that follows the theme."""
        self._icons[action] = icon
        action.setIcon(qtawesome.icon(f"mdi6.{icon}", color=self.theme.colours[Colour.EDIT]))

    def tool_button(self, action: QAction, icon: str) -> QToolButton:
        """A flat button that shows only the action's icon. A click leaves the focus where it is."""
        self.decorate(action, icon)
        button = QToolButton(autoRaise=True)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setDefaultAction(action)
        return button

    def _apply(self) -> None:
        system_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        dark = system_dark if self.scheme == "System" else self.scheme == "Dark"
        self.theme = Theme(dark, PROJECTOR_SCALE if self.enlarged else 1)
        font = QFont(QApplication.font())
        font.setPixelSize(round(_TEXT_PIXELS * self.theme.scale))
        for owner in (QApplication, QToolTip):
            owner.setFont(font)
            owner.setPalette(self.theme.palette())
        if dark:
            bars = self.theme.scroll_bar_palette()
            QApplication.setPalette(bars, "QScrollBar")  # type: ignore[arg-type, unused-ignore]
        for action, icon in self._icons.items():
            self.decorate(action, icon)
        self.changed.emit(self.theme)
