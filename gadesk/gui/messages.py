"""Telling the user things. Qt reads labels and tooltips as HTML, but a user's text must stay text."""

import html
import traceback
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QPalette
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLabel, QMessageBox, QPushButton, QWidget

from gadesk.core.errors import InputError


def plain_tooltip(text: str) -> str:
    wrapping = "pre" if max(map(len, text.splitlines()), default=0) < 70 else "pre-wrap"
    return f'<p style="white-space:{wrapping}">{html.escape(text)}</p>'


def plain_label(text: str = "", role: QPalette.ColorRole | None = None, *, wrap: bool = False) -> QLabel:
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setText(text)
    label.setWordWrap(wrap)
    if role is not None:
        label.setForegroundRole(role)
    return label


def heading(text: str) -> QLabel:
    label, bold = plain_label(text), QFont()
    bold.setBold(True)
    label.setFont(bold)
    label.setContentsMargins(0, 3, 0, 2)
    return label


def dialog_button(text: str, act: Callable[[], object]) -> QPushButton:
    """Enter does not press it, so that key still accepts the dialog."""
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: act())
    return button


def ok_and_cancel(dialog: QDialog, accept: Callable[[], object]) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(accept)
    buttons.rejected.connect(dialog.reject)
    return buttons


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}{'' if text.endswith(('.', '?')) else '.'}"


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "gadesk", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    box.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def show_error(parent: QWidget, error: BaseException) -> None:
    if isinstance(error, InputError):
        text = f"{error.place}\n\n{sentence(error.cause)}".strip()
        message_box(parent, QMessageBox.Icon.Warning, text).open()
    elif not any(
        box.isVisible() and box.icon() == QMessageBox.Icon.Critical
        for box in parent.findChildren(QMessageBox)
    ):
        text = f"Something went wrong inside gadesk. Your work can still be saved.\n\n{error!r}"
        box = message_box(parent, QMessageBox.Icon.Critical, text)
        box.setDetailedText("".join(traceback.format_exception(error)))
        box.open()


def attempt(parent: QWidget, act: Callable[[], object]) -> None:
    try:
        act()
    except InputError as error:
        show_error(parent.window(), error)


def confirm(parent: QWidget, question: str, act: Callable[[], object]) -> None:
    box = message_box(parent, QMessageBox.Icon.Question, question)
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
    box.accepted.connect(lambda: act())
    box.open()


def ask_to_discard(dialog: QDialog) -> None:
    box = message_box(dialog, QMessageBox.Icon.Question, "Discard what you have typed?")
    box.setStandardButtons(QMessageBox.StandardButton.Discard | QMessageBox.StandardButton.Cancel)
    box.button(QMessageBox.StandardButton.Discard).clicked.connect(lambda: dialog.done(0))
    box.open()
