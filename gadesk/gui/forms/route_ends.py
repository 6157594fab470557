"""Where a route starts and ends, chosen among a table's places."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QWidget

from gadesk.core.spec import Settings
from gadesk.gui.messages import plain_label

_BACK, _ANYWHERE = "Back at the start", "Anywhere"


class RouteEnds(QWidget):
    def __init__(self, given: Settings) -> None:
        super().__init__()
        self._given = {"start": "", "end": "", "returns": True} | given
        self.start = QComboBox()
        self.end = QComboBox()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for label, box in (("The route starts", self.start), ("and ends", self.end)):
            box.setAccessibleName(label)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setMinimumContentsLength(18)
            box.activated.connect(self._remember)
            layout.addWidget(plain_label(label))
            layout.addWidget(box)
        layout.addStretch()

    def offer(self, places: Sequence[tuple[str, str]]) -> None:
        """Each place as it is shown, and as a setting names it."""
        for name, box, others in (("start", self.start, [_ANYWHERE]), ("end", self.end, [_BACK, _ANYWHERE])):
            box.clear()
            for text in others:
                box.addItem(text, "")
            for text, value in places:
                box.addItem(f"At {text}", value)
            wanted = self._given[name]
            if wanted and box.findData(wanted) < 0:  # Typed in the form, perhaps as a number.
                box.addItem(f"At {wanted}", wanted)
            box.setCurrentIndex(box.findData(wanted))
        if not (self._given["end"] or self._given["returns"]):
            self.end.setCurrentText(_ANYWHERE)

    def _remember(self) -> None:
        self._given |= self.settings()

    def settings(self) -> Settings:
        returns = self.end.currentText() != _ANYWHERE
        return {"start": self.start.currentData(), "end": self.end.currentData(), "returns": returns}
