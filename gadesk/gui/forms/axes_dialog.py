"""Sets the labels, ranges and scales of a plot's axes. The plot follows at once."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from gadesk.core.errors import InputError
from gadesk.core.text import shorten
from gadesk.gui.drawing.canvas import Canvas
from gadesk.gui.messages import heading, plain_label, sentence
from gadesk.pictures.shaping import AxisShape, shapeable_axes, usual_shape
from gadesk.readers.numbers import parse_number

_Button = QDialogButtonBox.StandardButton


class _AxisRow:
    def __init__(self, name: str) -> None:
        self.label = QLineEdit(placeholderText=name)
        self.label.setMinimumWidth(200)
        self.start = QLineEdit(placeholderText="automatic")
        self.end = QLineEdit(placeholderText="automatic")
        self.start.setMaximumWidth(110)
        self.end.setMaximumWidth(110)
        self.logarithmic = QCheckBox("Logarithmic")
        self.widgets = (self.label, self.start, self.end, self.logarithmic)
        for widget, part in zip(self.widgets, ("label", "from", "to", "logarithmic"), strict=True):
            widget.setAccessibleName(f"{name}: {part}")

    def show(self, shape: AxisShape) -> None:
        self.label.setText(shape.label)
        for field, value in ((self.start, shape.start), (self.end, shape.end)):
            field.setText("" if value is None else f"{value:.12g}")
        self.logarithmic.setChecked(shape.logarithmic)

    def shape(self) -> AxisShape:
        start, end = (
            parse_number(each.text()) if each.text().strip() else None for each in (self.start, self.end)
        )
        if start is not None and end is not None and start >= end:
            raise InputError("an axis must end above its start")
        if self.logarithmic.isChecked() and any(each is not None and each <= 0 for each in (start, end)):
            raise InputError("both ends of a logarithmic axis must be above 0")
        return AxisShape(self.label.text().strip(), start, end, self.logarithmic.isChecked())


class AxesDialog(QDialog):
    def __init__(self, parent: QWidget, canvas: Canvas) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Axes of {canvas.accessibleName()}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._canvas = canvas
        self._axes = dict(sorted(shapeable_axes(canvas.unshaped).items(), key=lambda item: item[1][0]))
        self.rows = {name: _AxisRow(name) for name in self._axes}
        self.error = plain_label(role=QPalette.ColorRole.BrightText)
        grid = QGridLayout()
        for column, title in enumerate(("Axis", "Label", "From", "To")):
            grid.addWidget(heading(title), 0, column)
        for line, (name, row) in enumerate(self.rows.items(), 1):
            row.show(canvas.shapes.get(name, usual_shape(self._axes[name][1])))
            grid.addWidget(plain_label(shorten(name, 32)), line, 0)
            for column, widget in enumerate(row.widgets, 1):
                grid.addWidget(widget, line, column)
            for field in (row.label, row.start, row.end):
                field.textEdited.connect(self._apply)
            row.logarithmic.clicked.connect(self._apply)
        buttons = QDialogButtonBox(_Button.RestoreDefaults | _Button.Close)
        buttons.rejected.connect(self.reject)
        self.restore = buttons.button(_Button.RestoreDefaults)
        self.restore.clicked.connect(self._restore)
        self.restore.setAutoDefault(False)
        buttons.button(_Button.Close).setDefault(True)
        layout = QVBoxLayout(self)
        layout.addLayout(grid)
        layout.addWidget(self.error)
        layout.addWidget(buttons)

    def _apply(self) -> None:
        try:
            shapes = {name: row.shape() for name, row in self.rows.items()}
        except InputError as error:
            self.error.setText(sentence(error.cause))
            return
        self.error.clear()
        self._canvas.shape({**self._canvas.shapes, **shapes})

    def _restore(self) -> None:
        for name, row in self.rows.items():
            row.show(usual_shape(self._axes[name][1]))
        self.error.clear()
        self._canvas.shape({})
