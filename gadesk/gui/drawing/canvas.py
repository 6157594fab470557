"""The widget that shows a picture, with zooming, hovering and clicking."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from gadesk.gui.drawing.arrangement import Arrangement, arrange
from gadesk.gui.drawing.plot import Lettering, Plot
from gadesk.gui.drawing.theme import Theme
from gadesk.gui.messages import plain_tooltip
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Gesture, Picture, Reading
from gadesk.pictures.shaping import AxisShape, shaped


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    picked = Signal(object)
    """Carries the reading at a click."""
    opened = Signal(object)
    """Carries the reading at a double click."""
    reacted = Signal(object)

    def __init__(self, theme: Theme) -> None:
        self.plots: list[Plot] = []
        self.picture = self.unshaped = Picture()
        self.shapes: Mapping[str, AxisShape] = {}
        """The user's choices for axes, by the axes' own names."""
        self.theme = theme
        self.arrangement: Arrangement | None = None
        super().__init__()
        self._legend, self._caption = Lettering(self.scene()), Lettering(self.scene())
        self._pressed_at = QPointF()
        self._held: Plot | None = None
        self.setMinimumSize(200, 140)
        # Each item clips itself. With Qt's safety margin, a panel would repaint the legend beside it.
        self.setOptimizationFlag(self.OptimizationFlag.DontAdjustForAntialiasing)
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.setBackground(theme.colours[Colour.PAPER])
        self._remove_plots()
        self.show_picture(self.unshaped)

    def show_picture(self, picture: Picture) -> None:
        self.unshaped = picture
        self.picture = picture = shaped(picture, self.shapes)
        if [plot.panel.cell for plot in self.plots] != [panel.cell for panel in picture.panels]:
            self._remove_plots()
        self._arrange()

    def reset_zoom(self) -> None:
        for plot in self.plots:
            plot.zoom.clear()
        self._arrange()

    def shape(self, shapes: Mapping[str, AxisShape]) -> None:
        self.shapes = shapes
        for plot in self.plots:
            plot.zoom.clear()
        self.show_picture(self.unshaped)

    def _remove_plots(self) -> None:
        for plot in self.plots:
            plot.remove()
        self.plots = []

    def _follow_zoom(self, moved: Plot, _: object) -> None:
        """Panels that share an axis with the one that was zoomed keep in line with it."""
        for index, shown in enumerate(moved.box.viewRange()):
            for plot in self.plots:
                own, other = ((each.panel.x, each.panel.y)[index] for each in (plot, moved))
                in_line = plot.panel.cell[1 - index] == moved.panel.cell[1 - index]
                if in_line and (own.start, own.end) == (other.start, other.end):
                    plot.zoom[index] = (shown[0], shown[1])
        self._arrange()

    def _arrange(self) -> None:
        earlier, ratio = self.arrangement and self.arrangement.caption, self.devicePixelRatio()
        zooms = [plot.zoom for plot in self.plots]
        self.arrangement = arrange(self.picture, QRectF(self.rect()), self.theme, zooms, earlier)
        self._legend.show_part(self.arrangement.legend, self.theme)
        self._caption.show_part(self.arrangement.caption, self.theme)
        for plot, placed in zip(self.plots, self.arrangement.panels, strict=False):
            plot.show(placed, ratio)
        for placed in self.arrangement.panels[len(self.plots) :]:
            self.plots.append(plot := Plot(self.scene(), placed, self.theme, ratio))
            plot.box.sigRangeChangedManually.connect(partial(self._follow_zoom, plot))

    def plot_at(self, position: QPointF) -> Plot | None:
        return next((plot for plot in self.plots if plot.box.geometry().contains(position)), None)

    def reading_at(self, position: QPointF) -> Reading | None:
        plot = self.plot_at(position)
        return plot.panel.read(*plot.locate(position)) if plot and plot.panel.read else None

    def close(self) -> bool:
        # pyqtgraph's own clears the scene, which destroys items that Python still owns.
        return QWidget.close(self)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.arrangement is not None:  # pyqtgraph calls this while the canvas is being built.
            self._arrange()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.ignore()  # Space belongs to the window.

    def _offer(
        self, plot: Plot | None, kind: Literal["press", "drag", "drop", "click"], event: QMouseEvent
    ) -> bool:
        """Whether a panel takes a gesture for itself."""
        if plot is None or plot not in self.plots or plot.panel.react is None:
            return False
        reaction = plot.panel.react(Gesture(kind, *plot.locate(event.position())))
        if reaction is not None:
            self.reacted.emit(reaction)
        return reaction is not None

    def _has_moved(self, event: QMouseEvent) -> bool:
        return (event.position() - self._pressed_at).manhattanLength() >= 5

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at, plot = event.position(), self.plot_at(event.position())
        taken = event.button() == Qt.MouseButton.LeftButton and self._offer(plot, "press", event)
        self._held = plot if taken else None
        if not taken:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is not None:
            if self._has_moved(event):
                self._offer(self._held, "drag", event)
            return
        super().mouseMoveEvent(event)
        reading = None if event.buttons() else self.reading_at(event.position())
        QToolTip.showText(
            event.globalPosition().toPoint(), plain_tooltip(reading.text) if reading else "", self
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        if held is not None:
            self._offer(held, "drop" if self._has_moved(event) else "click", event)
            return
        super().mouseReleaseEvent(event)
        if event.button() == Qt.MouseButton.LeftButton and not self._has_moved(event):
            reading = self.reading_at(event.position())
            self.picked.emit(reading or Reading(""))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.opened.emit(self.reading_at(event.position()) or Reading(""))
        self.reset_zoom()
