"""The widget that shows a picture, with zooming, hovering and clicking."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Literal

import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from gadesk.gui.drawing.lettering import Caption, Legend
from gadesk.gui.drawing.plot import Plot, Range
from gadesk.gui.drawing.theme import Theme
from gadesk.gui.messages import plain_tooltip
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Gesture, Picture, Reading
from gadesk.pictures.shaping import AxisShape, shaped

_BORDER, _GAP = 8, 8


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
        self._legend: Legend | None = None
        super().__init__()
        self._legend, self._caption = Legend(), Caption()
        self._pressed_at = QPointF()
        self._held: Plot | None = None
        self.addItem(self._legend)
        self.addItem(self._caption)
        self.setMinimumSize(200, 140)
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.setBackground(theme.colours[Colour.PAPER])
        self._remove_plots()
        self.show_picture(self.unshaped)

    def show_picture(self, picture: Picture, zooms: Sequence[Mapping[int, Range]] | None = None) -> None:
        self.unshaped = picture
        self.picture = picture = shaped(picture, self.shapes)
        if [plot.panel.cell for plot in self.plots] != [panel.cell for panel in picture.panels]:
            self._remove_plots()
            self.plots = [Plot(self.scene(), panel, self.theme) for panel in picture.panels]
            for plot in self.plots:
                plot.box.sigRangeChangedManually.connect(partial(self._follow_zoom, plot))
        for plot, panel in zip(self.plots, picture.panels, strict=True):
            plot.show(panel)
        if zooms is not None:
            for plot, zoom in zip_longest(self.plots, zooms):
                plot.zoom = dict(zoom or {})
        self._arrange()

    def reset_zoom(self) -> None:
        for plot in self.plots:
            plot.zoom.clear()
        self._arrange()

    def shape(self, shapes: Mapping[str, AxisShape]) -> None:
        self.shapes = shapes
        self.show_picture(self.unshaped, zooms=())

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
        if self._legend is None:
            return
        area = QRectF(self.rect()).adjusted(_BORDER, _BORDER - 2, -_BORDER, 4 - _BORDER)
        legend = self._legend.place(self.picture.legend, area, self.theme)
        gap = " " if self.picture.caption.endswith(".") else "\n"
        text = f"{self.picture.caption}{gap}{self.picture.advice}".strip()
        caption = self._caption.place(
            text, area, self.theme, alone=not self.plots, muted=self.picture.waiting
        )
        area.adjust(0, legend + 2, 0, -caption)
        if not self.plots:
            return
        heights = {plot.panel.cell[0]: plot.panel.stretch[0] for plot in reversed(self.plots)}
        widths = {plot.panel.cell[1]: plot.panel.stretch[1] for plot in reversed(self.plots)}
        share = {row: stretch / sum(heights.values()) for row, stretch in heights.items()}
        needs = [
            (plot, plot.margins(share[plot.panel.cell[0]] * (area.height() - 40))) for plot in self.plots
        ]

        def most(side: str, index: int, place: int) -> float:
            return float(
                max(getattr(need, side)() for plot, need in needs if plot.panel.cell[index] == place)
            )

        rows = _divide(
            area.top(), area.height(), heights, {row: (0, most("bottom", 0, row)) for row in heights}
        )
        sides = {column: (most("left", 1, column), most("right", 1, column)) for column in widths}
        columns = _divide(area.left(), area.width(), widths, sides)
        for plot, need in needs:
            (top, height), (left, width) = rows[plot.panel.cell[0]], columns[plot.panel.cell[1]]
            margins = QMarginsF(sides[plot.panel.cell[1]][0], 0, 0, need.bottom())
            plot.arrange(QRectF(left, top, width, height), margins)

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


def _divide(
    start: float, length: float, stretches: dict[int, int], margins: dict[int, tuple[float, float]]
) -> dict[int, tuple[int, int]]:
    """The start and length of each row or column, inside its margins."""
    free = length - sum(map(sum, margins.values())) - _GAP * (len(stretches) - 1)
    places = {}
    for index in sorted(stretches):
        size = max(4, int(free * stretches[index] / sum(stretches.values())))
        places[index] = (round(start + margins[index][0]), size)
        start += sum(margins[index]) + size + _GAP
    return places
