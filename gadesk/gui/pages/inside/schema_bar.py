"""The field for a template, and suggestions of the building blocks that are growing fastest."""

from functools import partial

from PySide6.QtGui import QFontDatabase, QPalette
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QPushButton, QSizePolicy, QVBoxLayout, QWidget

from gadesk.core.errors import InputError
from gadesk.core.text import percent
from gadesk.gui.background import NewestOnly
from gadesk.gui.document import Document
from gadesk.gui.messages import plain_label, sentence
from gadesk.teaching.schemata import MOST_SCHEMATA, Growth, fastest_growing, parse_schemata
from gadesk.workbench.frame import Frame
from gadesk.workbench.sizes import is_large

_SUGGESTIONS, _LOOKING_BACK, _MOST_BITS_LIVE = 3, 5, 100_000


class SchemaBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._growths: list[Growth] = []
        self._compared: object = None
        self._search = NewestOnly(self)
        self.template = QLineEdit(
            placeholderText="such as 1****1, or several with commas between them",
            clearButtonEnabled=True,
            maxLength=2_000_000,
        )
        font = self.template.font()
        font.setFamily(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family())
        self.template.setFont(font)
        self.template.setAccessibleName("Template")
        self.template.setToolTip(
            "0 and 1 fix a bit, and * leaves it free. A short template is free in the rest. "
            "Several are traced together, and the upper views show the last of them."
        )
        self.template.textEdited.connect(document.study)
        self.error = plain_label(role=QPalette.ColorRole.BrightText)
        self.suggestions = [QPushButton() for _ in range(_SUGGESTIONS)]
        lines, first, second = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        lines.setContentsMargins(8, 4, 8, 2)
        lines.setSpacing(2)
        first.addWidget(plain_label("Templates"))
        first.addWidget(self.template, 1)
        first.addWidget(self.error)
        second.addWidget(plain_label("Growing fastest"))
        for index, button in enumerate(self.suggestions):
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            button.setToolTip(f"Its share of the population {_LOOKING_BACK} generations ago, and now")
            button.clicked.connect(partial(self._take, index))
            second.addWidget(button, 1)
        lines.addLayout(first)
        lines.addLayout(second)
        document.frame_changed.connect(self._show)

    def showEvent(self, _: object) -> None:
        self._show(self._document.frame)

    def _take(self, index: int) -> None:
        """A suggestion joins the schemata that are being traced."""
        template = self._growths[index].schema.template.rstrip("*")
        others = [
            each.strip()
            for each in self.template.text().split(",")
            if each.strip(" *") and each.strip().rstrip("*") != template
        ]
        self._document.study(", ".join([*others, template][-MOST_SCHEMATA:]))

    def _show(self, frame: Frame) -> None:
        if not self.isVisible():
            return
        self.setEnabled(frame.has_bits)
        if self.template.text() != frame.focus.template:
            self.template.setText(frame.focus.template)
        try:
            parse_schemata(frame.focus.template if frame.has_bits else "", frame.task.encoding.length)
            self.error.clear()
        except InputError as error:
            self.error.setText(sentence(error.cause))
        newest = frame.recent[-1] if frame.recent and frame.has_bits else None
        if newest and frame.running and frame.shown.genomes.size > _MOST_BITS_LIVE:
            newest = None  # The search would cost more than a frame.
        if newest is not self._compared or newest is None:
            self._compared = newest
            earlier = frame.recent[-_LOOKING_BACK:][0].before.genomes if newest else None
            if earlier is None:
                self._search.forget()
                self._suggest([])
            else:
                search = partial(fastest_growing, earlier, frame.shown.genomes, _SUGGESTIONS)
                self._search.ask(search, self._suggest, quick=not is_large(frame))

    def _suggest(self, growths: list[Growth]) -> None:
        self._growths = growths
        for index, button in enumerate(self.suggestions):
            button.setEnabled(index < len(growths))
            button.setText("none yet")
            for schema, before, after in growths[index : index + 1]:
                shares = f"{percent(before, 2)} → {percent(after, 2)}"
                button.setText(f"{schema.name}: {shares}")
