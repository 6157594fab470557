"""The panels of the measures under the fitness."""

from collections.abc import Sequence

import numpy as np

from gadesk.core.text import number
from gadesk.evaluation.measures import Measure
from gadesk.gui.views.over_time import sample
from gadesk.methods.state import State
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Dots, Mark, Panel, Reading, Rule, Series, powers_of_ten
from gadesk.workbench.frame import Frame, RunSnapshot


def measure_panel(
    frame: Frame, measure: Measure[State], overlays: Sequence[tuple[RunSnapshot, int]], x: Axis, row: int
) -> Panel:
    values, shown = frame.run.measures[measure.name], frame.shown.number
    lines = [
        (run.measures[measure.name], colour, 1) for run, colour in overlays if measure.name in run.measures
    ]
    lines.append((values, Colour.INK, 2))
    placed = powers_of_ten if measure.logarithmic else np.asarray
    marks: list[Mark] = [Series(*line, logarithmic=measure.logarithmic) for line in lines]
    marks.append(Dots(shown, placed(values[shown : shown + 1]), Colour.INK))
    levels = [sample(each) for each, _, _ in lines]
    if measure.level is not None:
        marks.append(Rule("y", placed([measure.level]), Colour.GOAL))
        levels.append(np.array([measure.level]))
    heights = placed(np.concatenate(levels))
    heights = heights[np.abs(heights) < 1e300]
    low, high = (heights.min(), heights.max()) if len(heights) else (0, 1)
    around = Axis.around(low, high)

    def read(at: float, _: float) -> Reading | None:
        generation = round(at)
        if not 0 <= generation < len(values):
            return None
        return Reading(f"Generation {generation:,}\n{measure.label}: {number(values[generation])}")

    y = Axis(around.start, around.end, measure.label, logarithmic=measure.logarithmic)
    return Panel(marks, x, y, (row, 0), read=read)
