"""The strip of answers that a person scores, for problems that have no other fitness function."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.arrays import Genomes
from gadesk.core.errors import InputError
from gadesk.gui.document import Document
from gadesk.gui.drawing.canvas import Canvas
from gadesk.gui.messages import plain_label, sentence
from gadesk.gui.shell.appearance import Appearance
from gadesk.pictures.colours import ONE
from gadesk.pictures.scene import Scene
from gadesk.problems.drawing import drawn
from gadesk.readers.numbers import parse_number
from gadesk.workbench.frame import Frame
from gadesk.workbench.laboratories import waiting_batch

_CARDS, _TOP_SCORE = 8, 5
_PROMPT = "Click or type a score for each answer; more is better. One left empty scores 0."


class Card(QWidget):
    def __init__(self, number: int, appearance: Appearance) -> None:
        super().__init__()
        self.canvas = Canvas(appearance.theme)
        self.canvas.setMinimumSize(60, 84)
        self.canvas.setMaximumHeight(84)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        appearance.changed.connect(self.canvas.set_theme)
        self.score = QLineEdit(placeholderText="score", alignment=Qt.AlignmentFlag.AlignCenter)
        self.score.setAccessibleName(f"Score of answer {number}")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        grid.addWidget(self.canvas, 0, 0, 1, _TOP_SCORE)
        grid.addWidget(self.score, 2, 0, 1, _TOP_SCORE)
        for score in range(1, _TOP_SCORE + 1):
            button = QToolButton()
            button.setText(str(score))
            button.setMinimumWidth(16)
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(partial(self.score.setText, str(score)))
            grid.addWidget(button, 1, score - 1)
        self.setMaximumWidth(140)


class ScoringStrip(QWidget):
    def __init__(self, document: Document, appearance: Appearance) -> None:
        super().__init__()
        self._document = document
        self._genomes: Genomes | None = None
        self._problem: object = None
        self._typed: dict[bytes, str] = {}
        self.cards = [Card(number, appearance) for number in range(1, _CARDS + 1)]
        self.prompt, hand_in = plain_label(wrap=True), QPushButton("Hand in the scores")
        hand_in.clicked.connect(self._hand_in)
        lines, heading, row = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        heading.addWidget(self.prompt, 1)
        heading.addWidget(hand_in)
        for card in self.cards:
            row.addWidget(card, 1)
            card.score.returnPressed.connect(self._hand_in)
        row.addStretch()
        lines.addLayout(row)
        lines.addLayout(heading)
        document.frame_changed.connect(self._show)
        self.hide()

    def _show(self, frame: Frame) -> None:
        genomes = frame.unscored if waiting_batch(frame) is None else None  # A laboratory has its own table.
        earlier, self._genomes = self._genomes, genomes
        if earlier is not None and genomes is not earlier:  # An edit may bring the same answers back.
            self._typed |= {
                genome.tobytes(): card.score.text() for genome, card in zip(earlier, self.cards, strict=False)
            }
        if genomes is None:
            self.setVisible(self.isVisible() and frame.running)  # While it runs, more are about to come.
        if genomes is None or genomes is earlier:
            return
        same_problem, self._problem = frame.recipe.task is self._problem, frame.recipe.task
        more = f" {len(genomes) - _CARDS:,} more will follow." if len(genomes) > _CARDS else ""
        self.prompt.setText(_PROMPT + more)
        for index, card in enumerate(self.cards):
            card.setVisible(index < len(genomes))
            if index < len(genomes):
                card.score.setText(self._typed.get(genomes[index].tobytes(), "") if same_problem else "")
                scene = Scene(genomes[index], genomes, np.empty(0), ONE)
                card.canvas.show_picture(drawn(frame.recipe.task).picture(scene))
        self.show()
        self.cards[0].score.setFocus()

    def _hand_in(self) -> None:
        if self._genomes is None:
            return
        genomes = self._genomes
        try:
            verdicts = np.array(
                [parse_number(card.score.text().strip() or "0") for card in self.cards[: len(genomes)]]
            )
        except InputError as error:
            self.prompt.setText(sentence(error.cause))
            return
        self._document.send(lambda driver: driver.judge(genomes, verdicts))
