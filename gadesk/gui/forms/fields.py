"""An editor for each type of parameter."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QKeyEvent, QStandardItem, QStandardItemModel, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSizePolicy,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.spec import Parameter
from gadesk.gui.dialogs import ask_to_open
from gadesk.gui.messages import plain_tooltip
from gadesk.readers.numbers import parse_number
from gadesk.workbench.settings import Option

Commit = Callable[[object], None]
_TEXT_MARGINS = 2


class Editor(NamedTuple):
    widget: QWidget
    show: Callable[[Any], None]


def finish_typing() -> None:
    """Toolbar buttons and menus take no focus, so a value still being typed has to be committed."""
    widget = QApplication.focusWidget()
    if isinstance(widget, QAbstractSpinBox | QLineEdit):
        widget.editingFinished.emit()
        if isinstance(widget, QLineEdit):
            widget.clearFocus()  # Or Space would type there instead of pausing.


def make_editor(parameter: Parameter, options: Sequence[Option], commit: Commit) -> Editor:
    editor: Choice | NumberBox | _File | _Text | Checklist | _Collection | _ChoiceList
    if parameter.type is bool and parameter.optional:
        answers = Choice(
            [Option("None", parameter.unset.capitalize()), Option("True", "Yes"), Option("False", "No")],
            commit,
        )
        return Editor(answers, lambda value: answers.show_value(str(value)))
    if parameter.type is bool:
        box = tick_box("", commit)
        return Editor(box, box.setChecked)
    if options and parameter.repeats:
        editor = _ChoiceList(options, commit)
    elif options:
        editor = (
            Checklist(options, commit, 1 if parameter.in_editor else 2)
            if parameter.type is tuple
            else Choice(options, commit)
        )
    elif parameter.type in (int, float):
        editor = NumberBox(parameter, commit)
    elif parameter.type is tuple and parameter.item is not int:
        editor = _Collection(commit)
    else:
        editor = _File(commit) if parameter.type is Path else _Text(commit)
    return Editor(editor, editor.show_value)


def tick_box(text: str, commit: Callable[[bool], None]) -> QCheckBox:
    box = QCheckBox(text)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # After a click, Space should still run and pause.
    box.clicked.connect(lambda: commit(box.isChecked()))
    return box


class _LeavesSpaceAndWheel:
    """Space runs and pauses, and the wheel scrolls the form without changing a value on the way."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            event.ignore()
        else:
            super().keyPressEvent(event)  # type: ignore[misc]

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Choice(_LeavesSpaceAndWheel, QComboBox):
    def __init__(self, options: Sequence[Option], commit: Commit) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(30)
        self.offer(options)
        self._value: object = None
        self.activated.connect(lambda: commit(self.currentData()) if self._is_change() else None)

    def _is_change(self) -> bool:
        return self.currentData() != self._value or self.currentData() in self._resetting

    def offer(self, options: Sequence[Option]) -> None:
        self._resetting = [option.value for option in options if option.resets]
        self.clear()
        for group, members in groupby(options, lambda option: option.group):
            if group:
                self._add_heading(group)
            for option in members:
                self.addItem(option.title, option.value)
                if option.help:
                    self.setItemData(
                        self.count() - 1, plain_tooltip(option.help), Qt.ItemDataRole.ToolTipRole
                    )

    def _add_heading(self, text: str) -> None:
        item, bold = QStandardItem(text), QFont()
        bold.setBold(True)
        item.setFont(bold)
        item.setFlags(Qt.ItemFlag.NoItemFlags)
        cast(QStandardItemModel, self.model()).appendRow(item)

    def show_value(self, value: object) -> None:
        self._value = value
        self.setCurrentIndex(self.findData(value))

    def _look(self) -> QStyleOptionComboBox:
        look = QStyleOptionComboBox()
        self.initStyleOption(look)
        return look

    def _room_for_text(self) -> int:
        box, field = QStyle.ComplexControl.CC_ComboBox, QStyle.SubControl.SC_ComboBoxEditField
        return self.style().subControlRect(box, self._look(), field, self).width() - _TEXT_MARGINS

    def width_wanted(self) -> int:
        """What it takes to show the present choice whole."""
        frame = self.width() - self._room_for_text()
        return frame + self.fontMetrics().horizontalAdvance(self.currentText()) + 1

    def shown_text(self) -> str:
        return self.fontMetrics().elidedText(
            self.currentText(), Qt.TextElideMode.ElideRight, self._room_for_text()
        )

    def paintEvent(self, _: object) -> None:
        """Qt would cut a long text off in the middle of a letter, with no sign that there is more."""
        look = self._look()
        look.currentText = self.shown_text()
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, look)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, look)


class NumberBox(_LeavesSpaceAndWheel, QAbstractSpinBox):
    """Takes any text, so that a bad value can be explained where Qt's own boxes would ignore the keys."""

    def __init__(self, parameter: Parameter, commit: Commit) -> None:
        super().__init__()
        self._parameter, self._commit = parameter, commit
        self._value: float | None = None
        self._shown = ""
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.lineEdit().setPlaceholderText(parameter.unset)
        self.editingFinished.connect(self._take_text)

    def show_value(self, value: float | None) -> None:
        self._value = value
        self._shown = "" if value is None else str(value).removesuffix(".0")
        self.lineEdit().setText(self._shown)

    def _take_text(self) -> None:
        text = self.text().strip()
        if text == self._shown:
            return
        self._shown = text
        try:
            grouped = False if self._parameter.type is int else None
            value = int(text) if text.isdecimal() else parse_number(text, comma_is_decimal=grouped)
        except (InputError, ValueError):
            self._commit(text)  # The spec has the words for what is wrong with it.
        else:
            self._commit(value)

    def stepEnabled(self) -> QAbstractSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        self._take_text()
        if self._value is None:
            self._commit(self._parameter.example)
            return
        value, limits = self._value, self._parameter.limits
        step: float = 1
        if self._parameter.type is float:
            inward = 1e-9 if steps * value > 0 else -1e-9
            step = min(1, 10 ** math.floor(math.log10(abs(value)) + inward)) if value else 0.01
            value = float(f"{value + steps * step:.12g}")
        else:
            value += steps
        self._commit(min(max(value, limits.get("ge", -math.inf)), limits.get("le", math.inf)))


class _Text(QLineEdit):
    def __init__(self, commit: Commit) -> None:
        super().__init__()
        self._shown = ""
        self.editingFinished.connect(lambda: commit(self.text()) if self.text() != self._shown else None)

    def show_value(self, value: object) -> None:
        self._shown = ", ".join(map(str, value)) if isinstance(value, tuple) else str(value or "")
        self.setText(self._shown)
        self.setCursorPosition(0)


class Checklist(QWidget):
    def __init__(self, options: Sequence[Option], commit: Commit, columns: int = 2) -> None:
        super().__init__()
        self._boxes = {
            option.value: tick_box(option.title.replace("&", "&&"), lambda _: commit(self._ticked()))
            for option in options
        }
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for index, option in enumerate(options):
            self._boxes[option.value].setToolTip(option.help and plain_tooltip(option.help))
            grid.addWidget(self._boxes[option.value], *divmod(index, columns))

    def _ticked(self) -> list[str]:
        return [value for value, box in self._boxes.items() if box.isChecked()]

    def show_value(self, values: Sequence[str]) -> None:
        for value, box in self._boxes.items():
            box.setChecked(value in values)


class _ChoiceList(QWidget):
    """A choice for each item of a list, with buttons that add and remove the last."""

    def __init__(self, options: Sequence[Option], commit: Commit) -> None:
        super().__init__()
        self._options, self._commit = options, commit
        self._values: list[str] = []
        self.boxes: list[Choice] = []
        self._add, self._remove = QToolButton(), QToolButton()
        for button, text, tip in ((self._add, "+", "Add another"), (self._remove, "−", "Remove the last")):
            button.setText(text)
            button.setToolTip(tip)
            button.setAccessibleName(tip)
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._add.clicked.connect(lambda: commit([*self._values, options[0].value]))
        self._remove.clicked.connect(lambda: commit(self._values[:-1]))
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self._grid.setColumnStretch(0, 1)
        self._grid.addWidget(self._add, 0, 1)
        self._grid.addWidget(self._remove, 1, 1)

    def _choose(self, place: int, value: object) -> None:
        self._commit([*self._values[:place], value, *self._values[place + 1 :]])

    def show_value(self, values: Sequence[str]) -> None:
        self._values = list(values)
        for place in range(len(self.boxes), len(values)):
            self.boxes.append(Choice(self._options, partial(self._choose, place)))
            self.boxes[place].setAccessibleName(f"Item {place + 1}")
            self._grid.addWidget(self.boxes[place], place, 0)
        for place, box in enumerate(self.boxes):
            box.setVisible(place < len(values))
        for box, value in zip(self.boxes, values, strict=False):
            box.show_value(value)
        self._remove.setVisible(len(values) > 1)
        self.setFocusProxy(self.boxes[0])


class _Collection(QPushButton):
    """A list that is built in a picture, and can only be cleared here."""

    def __init__(self, commit: Commit) -> None:
        super().__init__()
        self.clicked.connect(lambda: commit(None))

    def show_value(self, items: Sequence[object] | None) -> None:
        self.setEnabled(items is not None)
        self.setText("None" if items is None else f"Discard these {len(items):,}")


class _File(QWidget):
    def __init__(self, commit: Commit) -> None:
        super().__init__()
        self._name = ""
        self._choose, self._clear = QPushButton(), QToolButton()
        self._choose.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._choose.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._choose.clicked.connect(
            lambda: ask_to_open(self, "Choose a problem file", "All files (*)", commit)
        )
        self._clear.setText("×")
        self._clear.setToolTip("Use no file")
        self._clear.setAccessibleName("Use no file")
        self._clear.clicked.connect(lambda: commit(None))
        self.setFocusProxy(self._choose)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self._choose, 1)
        layout.addWidget(self._clear)

    def show_value(self, path: Path | None) -> None:
        self._name = path.name if path else "Choose…"
        self._clear.setVisible(path is not None)
        self._choose.setToolTip(plain_tooltip(str(path)) if path else "")
        self.resizeEvent(None)

    def resizeEvent(self, _: object) -> None:
        text = self.fontMetrics().elidedText(self._name, Qt.TextElideMode.ElideRight, self.width() - 42)
        self._choose.setText(text.replace("&", "&&"))
