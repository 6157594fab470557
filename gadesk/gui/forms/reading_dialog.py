"""Asks how a file is meant, where it can be read in more than one way."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontDatabase, QPalette
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QListWidget, QPlainTextEdit, QVBoxLayout, QWidget

from gadesk.core.errors import AmbiguityError
from gadesk.core.spec import Settings
from gadesk.gui.document import Document
from gadesk.gui.messages import ok_and_cancel, plain_label, sentence
from gadesk.workbench.own_problems import preview_of


class ReadingDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        path: Path,
        preview: str,
        error: AmbiguityError,
        use: Callable[[Settings], None],
    ) -> None:
        """`use` gets the settings of the reading that is chosen."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(path.name)
        self.setMinimumWidth(680)
        self.question = plain_label(f"{sentence(error.doubt)} How should the file be read?", wrap=True)
        self.preview = QPlainTextEdit(readOnly=True)
        self.preview.setPlainText(preview)
        self.preview.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.preview.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.preview.setAccessibleName("The start of the file")
        self.preview.setTabChangesFocus(True)
        self.readings = QListWidget()
        self.readings.setAccessibleName("Possible readings")
        self.readings.setWordWrap(True)
        self.readings.setSpacing(2)
        self.readings.addItems([sentence(reading.description) for reading in error.readings])
        self.readings.setFixedHeight((self.fontMetrics().height() + 10) * min(len(error.readings) + 1, 7))
        buttons = ok_and_cancel(self, self.accept)
        # Nothing is chosen at first, so that pressing Return cannot pick a reading unseen.
        ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
        ok.setEnabled(False)
        self.readings.itemSelectionChanged.connect(lambda: ok.setEnabled(bool(self.readings.selectedItems())))
        self.readings.itemDoubleClicked.connect(self.accept)
        self.accepted.connect(lambda: use(error.readings[self.readings.currentRow()].settings))
        caption = plain_label("The file starts like this:", QPalette.ColorRole.PlaceholderText)
        layout = QVBoxLayout(self)
        for widget in (self.question, self.readings, caption, self.preview, buttons):
            layout.addWidget(widget)
        caption.setVisible(bool(preview))
        self.preview.setVisible(bool(preview))
        # The list's focus frame would look like a choice that is made already.
        buttons.button(QDialogButtonBox.StandardButton.Cancel).setFocus()


def ask_if_ambiguous(
    parent: QWidget,
    document: Document,
    path: Path,
    use: Callable[[Settings], None],
    otherwise: Callable[[Exception], None],
) -> Callable[[Exception], None]:
    """What to do with an error from reading a file: offer its readings if it has any."""

    def handle(error: Exception) -> None:
        if isinstance(error, AmbiguityError):
            document.send(
                lambda _: preview_of(path),
                lambda preview: ReadingDialog(parent, path, preview, error, use).open(),
                otherwise,
            )
        else:
            otherwise(error)

    return handle
