"""Steps through the stages of each mating, and on into the next generation."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QHBoxLayout, QPushButton, QSpinBox, QToolButton, QWidget

from gadesk.gui.document import Document
from gadesk.gui.messages import plain_label
from gadesk.gui.views.stages import mating_index
from gadesk.methods.records import ACCEPT, EVALUATE, SELECT, STAGE_NAMES
from gadesk.workbench.frame import Frame


class StageBar(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._back, forward = QPushButton("Back"), QPushButton("Next")
        self._back.clicked.connect(self._go_back)
        forward.clicked.connect(self._go_on)
        self._stages = QButtonGroup(self)
        self._stages.idClicked.connect(lambda stage: document.set_focus(stage=stage))
        self.pair, self._total = QSpinBox(minimum=1), plain_label()
        self.pair.setAccessibleName("Pair")
        self.pair.setKeyboardTracking(False)
        self.pair.valueChanged.connect(lambda pair: document.set_focus(mating=pair - 1))
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 4, 8, 2)
        row.addWidget(self._back)
        row.addWidget(forward)
        row.addSpacing(12)
        for stage, name in enumerate(STAGE_NAMES):
            button = QToolButton(autoRaise=True)
            button.setText(name)
            button.setCheckable(True)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self._stages.addButton(button, stage)
            row.addWidget(button)
        row.addStretch()
        for widget in (plain_label("Pair"), self.pair, self._total):
            row.addWidget(widget)
        document.frame_changed.connect(self._show)
        self._show(document.frame)

    def _show(self, frame: Frame) -> None:
        self._stages.button(frame.focus.stage).setChecked(True)
        self._back.setEnabled(bool(frame.recent))
        self.pair.setEnabled(bool(frame.recent))
        if frame.recent and not self.pair.hasFocus():
            self.pair.blockSignals(True)
            self.pair.setMaximum(frame.recent[-1].mating_count)
            self.pair.setValue(mating_index(frame) + 1)
            self.pair.blockSignals(False)
            self._total.setText(f"of {self.pair.maximum():,}")
        elif not frame.recent:
            self._total.clear()

    def _go_on(self) -> None:
        document, frame = self._document, self._document.frame
        if frame.recent and frame.focus.stage < ACCEPT:
            document.set_focus(stage=frame.focus.stage + 1)
        elif frame.recent and mating_index(frame) + 1 < frame.recent[-1].mating_count:
            document.set_focus(mating=mating_index(frame) + 1, stage=SELECT)
        else:
            document.set_focus(mating=0, stage=EVALUATE)
            document.step()

    def _go_back(self) -> None:
        document, frame = self._document, self._document.frame
        if frame.focus.stage > (SELECT if mating_index(frame) else EVALUATE):
            document.set_focus(stage=frame.focus.stage - 1)
        elif mating_index(frame):
            document.set_focus(mating=mating_index(frame) - 1, stage=ACCEPT)
        else:
            document.set_focus(mating=len(frame.order), stage=ACCEPT)
            document.look_at(frame.shown.number - 1)
