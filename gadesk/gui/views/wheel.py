"""The true chances of selection, as a wheel."""

import math

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.text import percent
from gadesk.gui.views.base import View
from gadesk.pictures.colours import Colour, Scale
from gadesk.pictures.picture import Axis, Key, Labels, Mark, Panel, Picture, Polygons, Reading, segments
from gadesk.workbench.frame import Frame

_MOST_SEGMENTS, _BANDS = 100, 25


class Wheel(View):
    """Each individual's chance of becoming a parent will appear here, as a segment of a wheel."""

    kind = "wheel"
    title = "Roulette wheel"
    order = 4

    def heading(self, frame: Frame) -> str:
        return frame.method_title or self.title

    def is_telling(self, frame: Frame) -> bool:
        return bool(frame.method_title) or frame.chances is not None

    def _waiting(self, frame: Frame | None = None) -> Picture:
        if frame is not None and frame.method_title:
            return Picture(caption="This method's own picture will appear here.", waiting=True)
        return super()._waiting()

    def draw(self, frame: Frame) -> Picture:
        return frame.method_picture(self.state) or self.draw_wheel(frame)

    def draw_wheel(self, frame: Frame) -> Picture:
        caption = frame.chances_caption
        if frame.chances is None:
            return Picture(caption=caption, waiting=True)
        size = len(frame.arrangement)
        edges = np.append(0, np.cumsum(frame.chances[frame.arrangement]))
        # Too many segments would be a blur. Neighbours in rank then share one.
        band = 1 if size <= _MOST_SEGMENTS else math.ceil(size / _BANDS)
        if band > 1:
            caption += f" A segment holds {band:,} individuals of neighbouring rank."
        firsts = np.arange(0, size, band)
        starts, ends = edges[firsts], edges[np.append(firsts[1:], size)]
        colours = frame.colours[frame.arrangement[firsts]]
        present = ends > starts
        starts, ends, colours = starts[present], ends[present], colours[present]
        marks: list[Mark] = [Polygons(_wedges(starts, ends), colours, Colour.PAPER)]
        if len(frame.islands) > 1:
            ends_of_spokes = np.stack(rim(edges[[rows.start for rows in frame.islands]]), axis=1)
            marks.append(segments(np.zeros_like(ends_of_spokes), ends_of_spokes, Colour.INK, 2))
        if frame.selected is not None:
            place = frame.seats[frame.selected]
            marks.append(
                Polygons(_wedges(edges[[place]], edges[[place + 1]]), Colour.SELECTED, Colour.SELECTED)
            )
        marks.append(_shares(starts, ends))

        def read(x: float, y: float) -> Reading | None:
            if math.hypot(x, y) > 1:
                return None
            turn = math.atan2(x, y) / math.tau % 1
            return frame.reading(frame.arrangement[min(int(np.searchsorted(edges, turn, "right")), size) - 1])

        legend = [
            Key("best" if band == 1 else f"the best {band:,}", Colour.BEST),
            Key("fitter", Scale.FITNESS + 60),
            Key("less fit", Scale.FITNESS + 6),
        ]
        if (colours == Colour.FAULT).any():
            legend.append(Key("infeasible", Colour.FAULT))
        panel = Panel(marks, Axis(-1.45, 1.45), Axis(-1.22, 1.22), square=True, read=read)
        return Picture([panel], caption, legend, data=frame.table)


def rim(turns: Floats, radius: float = 1) -> tuple[Floats, Floats]:
    """Points of the wheel, clockwise from the top."""
    return radius * np.sin(math.tau * turns), radius * np.cos(math.tau * turns)


def _shares(starts: Floats, ends: Floats) -> Labels:
    """The first and last shares, the large ones, and a few that differ from the one named before."""
    middles, texts = (starts + ends) / 2, [percent(share, 2) for share in ends - starts]
    named = [0]
    for index in range(1, len(texts)):
        tells_more = texts[index] != texts[named[-1]] and middles[index] - middles[named[-1]] > 0.07
        if tells_more or ends[index] - starts[index] >= 0.08 or index == len(texts) - 1:
            named.append(index)
    x, y = rim(middles[named])
    return Labels(
        1.04 * x, 1.02 * y, [texts[index] for index in named], anchor=(0.5 - 0.55 * x, 0.5 + 0.5 * y)
    )


def _wedges(starts: Floats, ends: Floats) -> list[Floats]:
    """The corners of each: the centre, and then points along the rim."""
    steps = 1 + (120 * (ends - starts)).astype(int)
    wedge = np.repeat(np.arange(len(steps)), steps + 2)
    centres = np.cumsum(steps + 2) - (steps + 2)
    along = np.arange(len(wedge)) - centres[wedge] - 1
    corners = np.stack(rim(starts[wedge] + along * ((ends - starts) / steps)[wedge]), axis=1)
    corners[centres] = 0
    return [corners[first : first + count + 2] for first, count in zip(centres, steps, strict=True)]
