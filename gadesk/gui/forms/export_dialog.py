"""Exports one view or all of a page as a figure, with a preview."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QImage, QPalette, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QSizePolicy,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)
from shiboken6 import isValid

from gadesk.core.errors import InputError
from gadesk.gui.background import NewestOnly
from gadesk.gui.dialogs import ask_to_save, document_behind
from gadesk.gui.drawing.export import CENTIMETRES_AN_INCH, FORMATS, FigureLayout, Part
from gadesk.gui.messages import plain_label, sentence, show_error
from gadesk.pictures.plotted import data_of
from gadesk.storage.answers import SHEET_FORMATS, write_sheet

_UNITS = {"cm": CENTIMETRES_AN_INCH, "inches": 1.0}
_USUAL: dict[str, Any] = {
    "unit": "cm",
    "width": 16.0,
    "height": 10.5,
    "resolution": 300,
    "font": 9.0,
    "light": True,
    "captions": True,
}


class ExportDialog(QDialog):
    def __init__(self, parent: QWidget, parts: Sequence[Part], chosen: int, name: str, dark: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export a figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(960, 540)
        self._parts, self._name, self._first, self._dark = parts, name, chosen, dark
        self._document, self._previews = document_behind(parent), NewestOnly(self)
        last = {key: QSettings().value(f"figure/{key}", value, type(value)) for key, value in _USUAL.items()}
        self.views, self.unit = QComboBox(), QComboBox()
        self.views.addItems(
            [part.name for part in parts] + (["All views on this page"] if len(parts) > 1 else [])
        )
        self.views.setCurrentIndex(chosen)
        self.unit.addItems(list(_UNITS))
        self.unit.setCurrentText(str(last["unit"]))
        self._per_inch = _UNITS[self.unit.currentText()]
        self.across, self.down, self.points = (
            QDoubleSpinBox(minimum=1, maximum=200, singleStep=0.5) for _ in range(3)
        )
        self.resolution = QSpinBox(minimum=50, maximum=2400, singleStep=50, suffix=" dpi")
        self.points.setSuffix(" pt")
        self.points.setDecimals(1)
        self._numbers = {
            "width": self.across,
            "height": self.down,
            "font": self.points,
            "resolution": self.resolution,
        }
        self.title = QLineEdit(placeholderText="None")
        self.light, self.captions = QCheckBox("Light background"), QCheckBox("Captions")
        self._drawing = QTimer(self, singleShot=True, interval=120)
        self._drawing.timeout.connect(self._preview)
        for key, box in self._numbers.items():
            cast(Any, box).setValue(last[key])
            cast(Any, box).valueChanged.connect(lambda _: self._drawing.start())
        for key, tick in (("light", self.light), ("captions", self.captions)):
            tick.setChecked(bool(last[key]))
            tick.toggled.connect(lambda _: self._drawing.start())
        self.light.setEnabled(dark)
        self.title.textChanged.connect(lambda _: self._drawing.start())
        self.views.currentIndexChanged.connect(lambda _: self._drawing.start())
        self.unit.currentTextChanged.connect(self._convert)

        form = QFormLayout()
        for label, field in (
            ("&View", self.views),
            ("&Title", self.title),
            ("&Width", self.across),
            ("&Height", self.down),
            ("&Unit", self.unit),
            ("&Font size", self.points),
            ("&Resolution", self.resolution),
        ):
            form.addRow(label, field)
        self.resolution.setToolTip("For PNG. SVG and PDF are vectors, and sharp at any size.")
        form.addRow(self.captions)
        form.addRow(self.light)
        self.preview, self.remark = QLabel(alignment=Qt.AlignmentFlag.AlignCenter), plain_label(wrap=True)
        self.preview.setAccessibleName("Preview")
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        form.addRow(self.remark)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self._save = buttons.addButton("&Save the figure…", QDialogButtonBox.ButtonRole.AcceptRole)
        self._save_data = buttons.addButton("Save its &data…", QDialogButtonBox.ButtonRole.ActionRole)
        buttons.accepted.connect(lambda: self._ask(FORMATS, self._write))
        buttons.rejected.connect(self.reject)
        self._save_data.clicked.connect(
            lambda: self._ask(dict(reversed(SHEET_FORMATS.items())), self._write_data)
        )
        layout, row = QVBoxLayout(self), QHBoxLayout()
        row.addLayout(form)
        row.addWidget(self.preview, 1)
        layout.addLayout(row, 1)
        layout.addWidget(buttons)
        self._save.setDefault(True)

    @property
    def figure_layout(self) -> FigureLayout:
        place = self.views.currentIndex()
        return FigureLayout(
            self._parts[place : place + 1] or self._parts,
            self.across.value() / self._per_inch,
            self.down.value() / self._per_inch,
            self.resolution.value(),
            self.points.value(),
            self.title.text().strip(),
            self.captions.isChecked(),
            self._dark and not self.light.isChecked(),
        )

    def _convert(self, unit: str) -> None:
        factor, self._per_inch = _UNITS[unit] / self._per_inch, _UNITS[unit]
        for box in (self.across, self.down):
            box.setValue(box.value() * factor)

    def resizeEvent(self, _: object) -> None:
        self._drawing.start()

    def _preview(self) -> None:
        figure_layout, ratio, role = self.figure_layout, self.devicePixelRatio(), QPalette.ColorRole
        fitting = min(
            (self.preview.width() - 8) / figure_layout.width,
            (self.preview.height() - 8) / figure_layout.height,
        )
        try:
            figure_layout.check()
        except InputError as error:
            is_possible, remark = False, sentence(f"the {error.place} {error.cause}")
            self._previews.forget()
            self.preview.clear()
        else:
            across, down = (
                round(side * figure_layout.resolution) for side in (figure_layout.width, figure_layout.height)
            )
            is_possible, remark = True, f"A PNG will have {across:,} × {down:,} pixels."
            self._previews.ask(replace(figure_layout, resolution=max(10, fitting * ratio)).image, self._show)
        self.remark.setText(remark)
        self.remark.setForegroundRole(role.PlaceholderText if is_possible else role.BrightText)
        self._save.setEnabled(is_possible)
        self._save_data.setEnabled(len(figure_layout.parts) == 1)

    def _show(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatio())
        self.preview.setPixmap(QPixmap.fromImage(image))

    def _ask(self, formats: dict[str, str], write: Callable[[Path], None]) -> None:
        parts, first = self.figure_layout.parts, self.views.currentIndex() == self._first
        name = self._name if first else parts[0].name.lower() if len(parts) == 1 else "figure"
        ask_to_save(self, "Export", name, formats, write)

    def _write(self, path: Path) -> None:
        self._write_aside(path, self.figure_layout.write, self._finish)

    def _finish(self) -> None:
        chosen = {
            "unit": self.unit.currentText(),
            "light": self.light.isChecked(),
            "captions": self.captions.isChecked(),
        }
        for key, value in (
            chosen | {key: cast(Any, box).value() for key, box in self._numbers.items()}
        ).items():
            QSettings().setValue(f"figure/{key}", value)
        self.accept()

    def _write_data(self, path: Path) -> None:
        picture = self.figure_layout.parts[0].picture
        self._write_aside(
            path,
            lambda path: write_sheet(path, data_of(picture)),
            lambda: self.remark.setText(f"{path.name} is written."),
        )

    def _write_aside(self, path: Path, write: Callable[[Path], None], then: Callable[[], None]) -> None:
        """The file is finished even if the dialog is closed meanwhile."""

        def written(_: object) -> None:
            if isValid(self):
                then()

        def fail(error: Exception) -> None:
            if isValid(self):
                self._preview()
                show_error(self, error)
            else:
                document.failed.emit(error)

        document, activity = self._document, f"Writing {path.name}…"
        self.remark.setText(activity)
        document.in_background(partial(write, path), activity, written, fail)
