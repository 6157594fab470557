"""Where each part of a picture goes. No widget is involved, so any thread can arrange and paint one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QMarginsF, QRectF
from PySide6.QtGui import QPainter

from gadesk.gui.drawing.axes import TICK, PlacedAxis
from gadesk.gui.drawing.lettering import Caption, Legend
from gadesk.gui.drawing.marks import MarkPainter, Span, start_painting
from gadesk.gui.drawing.theme import Theme
from gadesk.gui.drawing.ticks import ticks
from gadesk.pictures.picture import Panel, Picture

Range = tuple[float, float]
Zoom = Mapping[int, Range]
"""The ranges that the user has set, by axis."""
_BORDER, _GAP = 8, 8


@dataclass(frozen=True, eq=False)
class PlacedPanel:
    panel: Panel
    box: QRectF
    x: Span
    y: Span
    axes: Sequence[PlacedAxis]

    def paint_marks(self, painter: QPainter, theme: Theme, *, exporting: bool) -> None:
        """With the top left corner of its box at the painter's origin."""
        marks = MarkPainter(painter, theme, self.x, self.y, exporting)
        with np.errstate(invalid="ignore", over="ignore"):
            for mark in self.panel.marks:
                marks.paint(mark)


class Arrangement(NamedTuple):
    legend: Legend
    caption: Caption
    panels: Sequence[PlacedPanel]

    def export(self, painter: QPainter, theme: Theme) -> None:
        for placed in self.panels:
            painter.save()
            painter.translate(placed.box.topLeft())
            start_painting(painter, QRectF(0, 0, placed.x.pixels + 0.5, placed.y.pixels + 0.5), theme)
            placed.paint_marks(painter, theme, exporting=True)
            painter.restore()
        letterings: list[Legend | Caption | PlacedAxis] = [self.legend, self.caption]
        for part in letterings + [axis for placed in self.panels for axis in placed.axes]:
            painter.save()
            start_painting(painter, part.bounds, theme)
            part.paint(painter, theme)
            painter.restore()


def arrange(
    picture: Picture, whole: QRectF, theme: Theme, zooms: Sequence[Zoom], earlier: Caption | None = None
) -> Arrangement:
    """`earlier` is the caption of the picture that this one follows on the screen."""
    area = whole.adjusted(_BORDER, _BORDER - 2, -_BORDER, 4 - _BORDER)
    legend, caption = Legend.at_top(picture.legend, area, theme), Caption.of(picture, area, theme, earlier)
    area.adjust(0, legend.bounds.height() + 2, 0, -caption.bounds.height())
    return Arrangement(legend, caption, _in_grid(picture.panels, area, theme, zooms))


class _Needs(NamedTuple):
    panel: Panel
    ranges: tuple[Range, Range]
    upright_name: str
    margins: QMarginsF


def _in_grid(panels: Sequence[Panel], area: QRectF, theme: Theme, zooms: Sequence[Zoom]) -> list[PlacedPanel]:
    heights = {panel.cell[0]: panel.stretch[0] for panel in reversed(panels)}
    widths = {panel.cell[1]: panel.stretch[1] for panel in reversed(panels)}
    needs = [
        _needs(panel, zoom, heights[panel.cell[0]] / sum(heights.values()) * (area.height() - 40), theme)
        for panel, zoom in zip(panels, chain(zooms, repeat({})), strict=False)
    ]

    def most(side: str, index: int, place: int) -> float:
        return float(max(getattr(each.margins, side)() for each in needs if each.panel.cell[index] == place))

    rows = _divide(area.top(), area.height(), heights, {row: (0, most("bottom", 0, row)) for row in heights})
    sides = {column: (most("left", 1, column), most("right", 1, column)) for column in widths}
    columns = _divide(area.left(), area.width(), widths, sides)
    placed = []
    for each in needs:
        row, column = each.panel.cell
        (top, height), (left, width) = rows[row], columns[column]
        placed.append(_place(each, QRectF(left, top, width, height), sides[column][0]))
    return placed


def _needs(panel: Panel, zoom: Zoom, height: float, theme: Theme) -> _Needs:
    """The room that the axes need around a box of about this height."""
    metrics, line = theme.metrics, theme.metrics.height()
    across, up = (
        zoom.get(index, _range(axis.start, axis.end)) for index, axis in enumerate((panel.x, panel.y))
    )
    name = _broken(panel.y.name or "", height + 12, theme)
    left = right = bottom = 0.0
    if panel.y.name is not None:
        texts = [text for _, text in ticks(panel.y, *up, height / (2.2 * line))]
        widest = max(map(metrics.horizontalAdvance, texts), default=0)
        left = widest + TICK + 8 + line * len(name.splitlines())
    if panel.x.name is not None:
        bottom = TICK + 3 + line * (2 if panel.x.name else 1)
        right = metrics.horizontalAdvance(f"{int(across[1]):,}"[:13]) / 2
    return _Needs(panel, (across, up), name, QMarginsF(round(left), 0, round(right), round(bottom)))


def _range(start: float, end: float) -> Range:
    low, high = sorted((float(start), float(end)))
    return low, max(high, low + 1e-12 * abs(low), low + 1e-290)


def _broken(name: str, room: float, theme: Theme) -> str:
    """A name that is too long for its axis is broken into two lines, as near its middle as can be."""
    words = name.split()
    if len(words) < 2 or theme.metrics.horizontalAdvance(name) <= room:
        return " ".join(words)
    halves = [(" ".join(words[:cut]), " ".join(words[cut:])) for cut in range(1, len(words))]
    return "\n".join(min(halves, key=lambda pair: max(map(len, pair))))


def _place(needs: _Needs, box: QRectF, left_margin: float) -> PlacedPanel:
    panel, ((left, right), (low, high)) = needs.panel, needs.ranges
    if panel.square:
        unit = max((right - left) / box.width(), (high - low) / box.height())
        if panel.x.name is not None:  # The box shrinks, so that its axes lie along the map.
            width, height = (max(4, round(length / unit)) for length in (right - left, high - low))
            box = QRectF(
                box.left() + (box.width() - width) // 2,
                box.top() + (box.height() - height) // 2,
                width,
                height,
            )
        left, right = ((left + right + side * unit * box.width()) / 2 for side in (-1, 1))
        low, high = ((low + high + side * unit * box.height()) / 2 for side in (-1, 1))
    x = Span(left, right, box.width())
    y = Span(low, high, box.height()) if panel.y.start > panel.y.end else Span(high, low, box.height())
    axes = []
    if panel.x.name is not None:
        below = QRectF(box.left(), box.bottom(), box.width(), needs.margins.bottom())
        axes.append(PlacedAxis(panel.x, " ".join(panel.x.name.splitlines()), x, below, upright=False))
    if panel.y.name is not None:
        beside = QRectF(box.left() - left_margin, box.top(), left_margin, box.height())
        axes.append(PlacedAxis(panel.y, needs.upright_name, y, beside, upright=True))
    return PlacedPanel(panel, box, x, y, axes)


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
