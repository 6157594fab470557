"""Buttons and a slider under a picture that shows a process, such as a walk, one step at a time."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QSlider, QToolButton, QWidget

from gadesk.gui.messages import plain_label
from gadesk.gui.shell.appearance import Appearance

_MILLISECONDS = 70
_MOST_PICTURES = 1000
"""A longer process is played several steps at a time."""


class Playback(QWidget):
    moved = Signal(object)
    """Carries the step to show, or None for the end, wherever that is in the next picture."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self._appearance = appearance
        self._timer = QTimer(self, interval=_MILLISECONDS)
        self._timer.timeout.connect(self._advance)
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(4, 0, 8, 2)
        self._row.setSpacing(2)
        self.back = self._button("One step back", "step-backward", lambda: self._nudge(-1))
        self.play = self._button("Play", "play", self._toggle)
        self.forward = self._button("One step on", "step-forward", lambda: self._nudge(1))
        for button in (self.back, self.forward):
            button.setAutoRepeat(True)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName("Step on show")
        self.slider.sliderPressed.connect(self._pause)
        self.slider.valueChanged.connect(self._announce)
        self._count = plain_label()
        self._row.addWidget(self.slider, 1)
        self._row.addSpacing(6)
        self._row.addWidget(self._count)
        self.hide()

    def _button(self, text: str, icon: str, act: Callable[[], None]) -> QToolButton:
        action = QAction(text, self)
        action.triggered.connect(lambda: act())
        button = self._appearance.tool_button(action, icon)
        self._row.addWidget(button)
        return button

    def show_step(self, step: int | None, steps: int) -> None:
        """None stands for the end. Without steps, there is nothing to play."""
        self.setVisible(steps > 0)
        self.slider.blockSignals(True)
        self.slider.setMaximum(steps)
        self.slider.setValue(steps if step is None else step)
        self.slider.blockSignals(False)
        self._count.setText(f"{self.slider.value():,} of {steps:,}")
        # The slider must not change its length under the pointer.
        self._count.setMinimumWidth(self._count.fontMetrics().horizontalAdvance(f"{steps:,} of {steps:,} "))
        if step is None:
            self._pause()

    def _announce(self, step: int) -> None:
        self.moved.emit(None if step == self.slider.maximum() else step)

    def hideEvent(self, _: QHideEvent) -> None:
        self._pause()

    def _set_playing(self, playing: bool) -> None:
        if playing == self._timer.isActive():
            return
        if playing:
            self._timer.start()
        else:
            self._timer.stop()
        self.play.defaultAction().setText("Pause" if playing else "Play")
        self._appearance.decorate(self.play.defaultAction(), "pause" if playing else "play")

    def _pause(self) -> None:
        self._set_playing(False)

    def _toggle(self) -> None:
        playing = not self._timer.isActive()
        if playing and self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._set_playing(playing)

    def _nudge(self, steps: int) -> None:
        """A step on from the end begins again."""
        self._pause()
        step = self.slider.value() + steps
        self.slider.setValue(0 if step > self.slider.maximum() else step)

    def _advance(self) -> None:
        self.slider.setValue(self.slider.value() + 1 + self.slider.maximum() // _MOST_PICTURES)
        if self.slider.value() == self.slider.maximum():
            self._pause()
