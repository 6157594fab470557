"""How a file was read: the gist at a glance, and the rest on request."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QToolButton

from gadesk.core.text import shorten

_LONGEST_GIST = 150


class ReadingNotes(QLabel):
    """The form puts the button `more` below it, and shows the notes again when that is clicked."""

    def __init__(self) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setWordWrap(True)
        self.setAccessibleName("How the file was read")
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.more = QToolButton()
        self.more.setCheckable(True)
        self.more.setAutoRaise(True)
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.more.setToolTip("Which rows and columns of the file were used, and why the others were not")

    def show_notes(self, notes: Sequence[str]) -> None:
        """The first sentence says what the file was read as."""
        self.setVisible(bool(notes))
        whole, gist = " ".join(notes), shorten("".join(notes[:1]), _LONGEST_GIST)
        is_open = self.more.isChecked()
        self.setText(whole if is_open else gist)
        self.more.setVisible(gist != whole)
        self.more.setArrowType(Qt.ArrowType.UpArrow if is_open else Qt.ArrowType.RightArrow)
        invitation = "What was left out, and why" if "left out" in whole.lower() else "How the file was read"
        self.more.setText("Show less" if is_open else invitation)
