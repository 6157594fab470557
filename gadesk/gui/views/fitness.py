"""Fitness over the generations."""

import math
from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.text import counted, number, percent, shorten
from gadesk.engine.history import COLUMN, by_column
from gadesk.engine.measuring import measures_of
from gadesk.engine.resolve import differences
from gadesk.engine.run import Edit
from gadesk.gui.drawing.ticks import round_step
from gadesk.gui.views.base import View
from gadesk.gui.views.measures import measure_panel
from gadesk.gui.views.over_time import generation_axis, other_runs, sample
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Dots, Key, Labels, Mark, Panel, Picture, Reading, Rule, Series
from gadesk.pictures.plotted import columns
from gadesk.workbench.frame import Frame

BEST, MEAN, WORST, VIOLATION = (COLUMN[name] for name in ("best", "mean", "worst", "violation"))
RESTARTS, _MOST_RESTARTS = COLUMN["restarts"], 30


class Fitness(View):
    """The best and the mean fitness of each generation will appear here."""

    kind = "fitness"
    title = "Fitness"
    order = 1

    def __init__(self) -> None:
        self._edits: object = None
        self._notes: dict[int, str] = {}

    def draw(self, frame: Frame) -> Picture:
        history, task, shown = frame.run.history, frame.task, frame.shown.number
        overlays = other_runs(frame)
        marks: list[Mark] = [
            Series(history[:, BEST], Colour.SPREAD, fill_to=history[:, WORST]),
            *(Series(run.history[:, BEST], colour, 1) for run, colour in overlays),
            Series(history[:, MEAN], Colour.POPULATION),
            Series(history[:, BEST], Colour.BEST, 2, faulty=history[:, VIOLATION]),
            Dots(shown, history[shown, MEAN], Colour.POPULATION),
            Dots(shown, history[shown, BEST], Colour.FAULT if history[shown, VIOLATION] else Colour.BEST, 7),
        ]
        legend = [Key("best", Colour.BEST, "line"), Key("mean", Colour.POPULATION, "line")]
        legend.append(Key("best to worst", Colour.SPREAD))
        if task.has_front:
            legend = [Key("the front", Colour.BEST, "line")]
        if sample(history)[:, VIOLATION].any():
            legend.append(Key("none feasible", Colour.FAULT, "line"))
        levels = [sample(history)[:, BEST], np.array([frame.shown.best.objective])]
        levels += [sample(run.history)[:, BEST] for run, _ in overlays]
        if task.optimum is not None:
            marks.append(Rule("y", task.optimum, Colour.GOAL))
            legend.append(Key("optimum", Colour.GOAL, "dashes"))
            levels.append(np.array([task.optimum]))
        legend += [Key(shorten(run.name, 30), colour, "line") for run, colour in overlays]
        x = generation_axis(frame, overlays)
        y = _steady_axis(np.concatenate(levels), sample(history)[:, WORST], task.quantity)

        if frame.run.edits is not self._edits:
            self._edits = frame.run.edits
            self._notes = {
                after.generation - 1: _note(before, after) for before, after in pairwise(self._edits)
            }
        notes = self._notes
        if notes:
            heights = y.start + (y.end - y.start) * np.abs(
                (not task.maximises) - 0.06 - 0.09 * (np.arange(len(notes)) % 3)  # Away from the good end.
            )
            texts = [f" {shorten(text, 40)}" for text in notes.values()]
            marks += [
                Rule("x", list(notes), Colour.EDIT),
                Labels(list(notes), heights, texts, anchor=(0, 0.5)),
            ]
        restarts = int(min(history[-1, RESTARTS], _MOST_RESTARTS + 1))
        if restarts:
            marked = range(1, restarts + 1) if restarts <= _MOST_RESTARTS else ()
            marks.append(
                Rule("x", [bisect_left(history[:, RESTARTS], each) for each in marked], Colour.MUTATION)
            )
            legend.append(Key(counted(int(history[-1, RESTARTS]), "restart"), Colour.MUTATION, "dashes"))
        if frame.in_past:
            marks.append(Rule("x", shown, Colour.SELECTED))

        def read(at: float, _: float) -> Reading | None:
            generation = round(at)
            if not 0 <= generation < len(history):
                return None
            row = history[generation]
            lines = [f"Generation {generation:,}"]
            lines += [f"{name} {number(row[COLUMN[name]])}" for name in ("best", "mean", "worst")]
            if row[COLUMN["feasible"]] < 1:
                lines.append(f"feasible {percent(row[COLUMN['feasible']])}")
            lines += [f"Edit: {text}" for edited, text in notes.items() if abs(edited - at) < x.end / 80]
            return Reading("\n".join(lines))

        measures = [
            each for each in measures_of(frame.recipe) if each.shown and each.name in frame.run.measures
        ]
        panels = [Panel(marks, x, y, read=read)]
        panels += [measure_panel(frame, each, overlays, x, row) for row, each in enumerate(measures[:2], 1)]
        panels[:-1] = [replace(each, x=replace(x, name=None)) for each in panels[:-1]]
        return Picture(
            panels, legend=legend, data=lambda: columns({**by_column(history), **frame.run.measures})
        )


def _steady_axis(bests: Floats, worsts: Floats, name: str) -> Axis:
    """It holds all the best values, and the worst unless they would flatten those."""
    bests, worsts = (values[np.abs(values) < 1e300] for values in (bests, worsts))
    if not (len(bests) and len(worsts)):
        return Axis(0, 1, name)
    low, high = bests.min(), bests.max()
    usual_spread = 2 * np.median(np.abs(worsts - np.clip(worsts, low, high)))
    reach = min(usual_spread, 8 * (high - low) or np.inf, 1e300) + (high - low) / 2
    only_beginning = len(worsts) <= 5  # The best have no range yet to set the scale by.
    reach = min(usual_spread, 1e300) if only_beginning else max(reach, min(usual_spread, abs(high) / 2))
    low, high = max(min(low, worsts.min()), low - reach), min(max(high, worsts.max()), high + reach)
    if high - low <= 1e-12 * abs(high) + 1e-300:
        return Axis.around(high, high, name)
    step = round_step((high - low) / 20)
    return Axis(step * (math.floor(low / step) - 0.5), step * (math.ceil(high / step) + 0.5), name)


def _note(before: Edit, after: Edit) -> str:
    changes = differences(before.recipe, after.recipe)
    # A new preset or operator brings settings of its own, which would only crowd the plot.
    for path in [path for path in changes if path.endswith((".kind", ".preset"))][:1]:
        below = path.rpartition(".")[0]
        changes = {
            other: value for other, value in changes.items() if other == path or not other.startswith(below)
        }
    names = [path.split(".", 1)[-1].removesuffix(".kind").replace(".", " ") for path in changes]
    notes = [
        f"{name} changed"
        if isinstance(value, list)
        else f"{name} → {shorten('off' if value is None else str(value), 20)}"
        for name, value in zip(names, changes.values(), strict=True)
    ]
    return ", ".join(notes).replace("_", " ") or "file changed"
