"""Exports a stretch of generations of one view as an animated GIF."""

from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFormLayout, QProgressBar, QSpinBox, QWidget

from gadesk.core.errors import InputError
from gadesk.core.interruption import Interrupted, listening
from gadesk.engine.generation import Generation
from gadesk.gui.dialogs import ask_to_save
from gadesk.gui.document import Document
from gadesk.gui.drawing.canvas import Canvas
from gadesk.gui.drawing.export import FigureLayout, Part
from gadesk.gui.messages import show_error
from gadesk.gui.views.base import View
from gadesk.storage.writing import check_suffix, check_writable, writing
from gadesk.teaching.recall import Recall
from gadesk.workbench.driver import Driver
from gadesk.workbench.frame import Frame, with_past

if TYPE_CHECKING:
    from PIL import Image

_MOST_PICTURES = 500
_Button = QDialogButtonBox.StandardButton


class Animation(QDialog):
    """The worker replays one generation at a time and another thread draws it, so the window stays alive."""

    def __init__(self, parent: QWidget, document: Document, view: View, model: Canvas) -> None:
        super().__init__(parent)
        self.setWindowTitle("Animated GIF")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        document.set_running(False)
        self._document, self._view, self._model = document, copy(view), model
        newest = max(0, len(document.frame.run.history) - 1)
        self.first, self.last = QSpinBox(maximum=newest), QSpinBox(maximum=newest, value=newest)
        self.first.valueChanged.connect(self.last.setMinimum)
        self.most = QSpinBox(minimum=2, maximum=_MOST_PICTURES, value=100)
        self.pace = QSpinBox(minimum=1, maximum=50, value=10)
        self._progress = QProgressBar()
        self._buttons = QDialogButtonBox(_Button.Save | _Button.Cancel)
        self._buttons.accepted.connect(
            lambda: ask_to_save(self, "Export", view.kind, {"gif": "Animation"}, self._film)
        )
        self._buttons.rejected.connect(self.reject)
        form = QFormLayout(self)
        form.addRow("From generation", self.first)
        form.addRow("To generation", self.last)
        form.addRow("Pictures, at most", self.most)
        form.addRow("Pictures a second", self.pace)
        form.addRow(self._progress)
        form.addRow(self._buttons)
        self._progress.hide()

    def _film(self, path: Path) -> None:
        try:
            check_suffix(path, ["gif"])
            check_writable(path)
        except InputError as error:
            show_error(self, error)
            return
        numbers = np.unique(
            np.linspace(self.first.value(), self.last.value(), self.most.value()).round().astype(int)
        )
        document, view, milliseconds = self._document, self._view, 1000 // self.pace.value()
        figure_layout = FigureLayout.like(self._model, 1)
        focus, recalls = document.frame.focus._replace(selected=None), list[Recall]()
        pictures: list[Image.Image] = []
        cancelled: list[int] = []
        self.finished.connect(cancelled.append)
        self._buttons.button(_Button.Save).setEnabled(False)
        self._progress.setMaximum(len(numbers))
        self._progress.show()

        def replay(driver: Driver, near: Generation | None) -> Frame | None:
            try:
                with listening(driver.overtaken):
                    frame = Frame.of(driver.session, driver.run.nearest(int(numbers[len(pictures)]), near))
                    if view.needs_past:
                        recalls[:] = recalls or [Recall(driver.run)]
                        frame = with_past(frame, recalls[0])
            except Interrupted:
                return None
            return None if frame.replaying else replace(frame, focus=focus)

        def paint(frame: Frame) -> Frame:
            picture = view.picture(frame)
            picture = replace(picture, caption=f"Generation {frame.shown.number:,}. {picture.caption}")
            pictures.append(_with_palette(replace(figure_layout, parts=[Part(view.title, picture)]).image()))
            return frame

        def write() -> None:
            with writing(path) as file:
                pictures[0].save(
                    file, "GIF", save_all=True, append_images=pictures[1:], duration=milliseconds, loop=0
                )

        def end(error: Exception | None = None) -> None:
            if error is not None:
                document.failed.emit(error)
            if not cancelled:
                self.done(error is None)

        def replayed(frame: Frame | None) -> None:
            if frame is None and not cancelled:  # Something else overtook the replay, which is made again.
                go_on(None)
            elif frame is not None and not cancelled:
                document.in_background(partial(paint, frame), "Drawing…", go_on, end)

        def go_on(last: Frame | None) -> None:
            if cancelled:
                return
            self._progress.setValue(len(pictures))
            if len(pictures) < len(numbers):
                near = None if last is None else last.generation
                document.send(lambda driver: replay(driver, near), replayed, end, "Replaying…")
            else:
                document.in_background(write, f"Writing {path.name}…", end, end)

        self.rejected.connect(lambda: document.set_running(False))  # It ends the replay under way.
        go_on(None)


def _with_palette(image: QImage) -> "Image.Image":
    from PIL import Image  # It would delay the window's start.

    pixels = image.convertToFormat(QImage.Format.Format_RGB888)
    size = (pixels.width(), pixels.height())
    picture = Image.frombytes("RGB", size, bytes(pixels.constBits()), "raw", "RGB", pixels.bytesPerLine())
    return picture.quantize(method=Image.Quantize.MEDIANCUT, dither=Image.Dither.NONE)
