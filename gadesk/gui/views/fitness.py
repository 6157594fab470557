"""Fitness over the generations."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.text import counted, number, percent, shorten
from gadesk.engine.history import COLUMN
from gadesk.engine.past import Edit
from gadesk.engine.resolve import differences
from gadesk.engine.series import Quantity, quantities, values_of, whole_history
from gadesk.gui.views.base import View
from gadesk.gui.views.over_time import RunNames, generation_axis, other_runs, sample
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import (
    Axis,
    Dots,
    Key,
    Labels,
    Mark,
    Panel,
    Picture,
    Reading,
    Rule,
    Series,
    round_step,
)
from gadesk.pictures.plotted import columns
from gadesk.workbench.frame import Frame, RunSnapshot
from gadesk.workbench.settings import Option

BEST, WORST, VIOLATION = (COLUMN[name] for name in ("best", "worst", "violation"))
RESTARTS, _MOST_RESTARTS = COLUMN["restarts"], 30
_USUAL, _MOST_USUAL_MEASURES = ("best", "mean", "worst"), 2
_COLOURS = {"best": Colour.BEST, "mean": Colour.POPULATION, "worst": Colour.MUTED, "best_ever": Colour.INK}
_COLOURS |= {"online": Colour.FIRST_PARENT, "offline": Colour.SECOND_PARENT}

Overlays = Sequence[tuple[RunSnapshot, int]]


class Fitness(View):
    """The best and the mean fitness of each generation will appear here."""

    kind = "fitness"
    title = "Fitness"
    order = 1

    def __init__(self) -> None:
        self._edits: object = None
        self._notes: dict[int, str] = {}
        self._ticks: dict[str, bool] = {}
        self._names = RunNames()

    def is_telling(self, frame: Frame) -> bool:
        """An answer that was worked out in a step or two has no progress."""
        return frame.stopped_by is None or len(frame.run.history) > 2

    def series(self, frame: Frame) -> Mapping[Option, bool]:
        plotted = self._plotted(frame)
        offered = quantities([frame.recipe], frame.run.measures)
        return {Option(name, each.title, each.help): name in plotted for name, each in offered.items()}

    def tick(self, name: str, plotted: bool) -> None:
        self._ticks[name] = plotted

    def _plotted(self, frame: Frame) -> dict[str, Quantity]:
        offered = quantities([frame.recipe], frame.run.measures)
        shown = [name for name, each in offered.items() if each.shown and name in frame.run.measures]
        has_spread = not frame.task.has_front and frame.fitness_of_parts() is None
        is_solved = frame.task.is_model or frame.recipe.problem.for_users_data
        if is_solved and not frame.breeds:  # The mean of points from many starts tells nothing.
            has_spread = False
        usual = (*_USUAL[: None if has_spread else 1], *shown[:_MOST_USUAL_MEASURES])
        return {name: each for name, each in offered.items() if self._ticks.get(name, name in usual)}

    def draw(self, frame: Frame) -> Picture:
        plotted, overlays = self._plotted(frame), other_runs(frame)
        if not plotted:
            return Picture(caption="Tick something under Series to plot it.", waiting=True)
        if frame.run.edits is not self._edits:
            self._edits = frame.run.edits
            self._notes = {
                after.generation - 1: _note(before, after) for before, after in pairwise(self._edits)
            }
        runs = [frame.run, *(run for run, _ in overlays)]
        names = self._names.of(runs) if overlays else [frame.run.name]
        x = generation_axis(frame, overlays)
        scores = {name: each for name, each in plotted.items() if each.of_objective}
        panels, legend, caption = list[Panel](), list[Key](), ""
        own_colour = _COLOURS[next(iter(scores))] if scores and overlays else Colour.INK
        if scores:
            panel, legend = _objective_panel(frame, scores, overlays, x)
            panels.append(panel)
        panels += [
            _measure_panel(frame, name, each, overlays, x, own_colour)
            for name, each in plotted.items()
            if name not in scores
        ]
        if overlays and len(scores) > 1:
            caption = f"This run is “{shorten(names[0], 48)}”. "
            caption += f"The other runs' lines show the {next(iter(scores.values())).title.lower()}."
        elif overlays:
            legend[: len(scores)] = [Key(shorten(names[0], 48), own_colour, "line")]
        after_own = len(legend) if len(scores) > 1 else 1
        legend[after_own:after_own] = [
            Key(shorten(name, 48), colour, "line")
            for name, (_, colour) in zip(names[1:], overlays, strict=True)
        ]
        events, keys = self._events(frame, panels[0].y)
        panels[0] = replace(panels[0], marks=[*panels[0].marks, *events])
        read = partial(self._read, frame, plotted, x)
        panels = [
            replace(panel, cell=(row, 0), read=read, x=x if row == len(panels) - 1 else replace(x, name=None))
            for row, panel in enumerate(panels)
        ]
        return Picture(panels, caption, legend + keys, data=partial(_data, runs, names))

    def _events(self, frame: Frame, y: Axis) -> tuple[list[Mark], list[Key]]:
        """Edits, restarts and the generation on show."""
        history, notes, marks, legend = frame.run.history, self._notes, list[Mark](), list[Key]()
        if notes:
            heights = y.start + (y.end - y.start) * np.abs(
                (not frame.task.maximises)
                - 0.06
                - 0.09 * (np.arange(len(notes)) % 3)  # Away from the good end.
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
            marks.append(Rule("x", frame.shown.number, Colour.SELECTED))
        return marks, legend

    def _read(
        self, frame: Frame, plotted: Mapping[str, Quantity], x: Axis, at: float, _: float
    ) -> Reading | None:
        generation, history = round(at), frame.run.history
        if not 0 <= generation < len(history):
            return None
        lines = [f"Generation {generation:,}"]
        for name, each in plotted.items():
            value = _values(frame.run, name)[generation]
            lines.append(f"{each.title}: {'none' if math.isnan(value) else number(value)}")
        if history[generation, COLUMN["feasible"]] < 1:
            lines.append(f"Feasible: {percent(history[generation, COLUMN['feasible']])}")
        lines += [f"Edit: {text}" for edited, text in self._notes.items() if abs(edited - at) < x.end / 80]
        return Reading("\n".join(lines))


def _values(run: RunSnapshot, name: str) -> Floats:
    return values_of(name, run.history, run.measures)


def _objective_panel(
    frame: Frame, plotted: Mapping[str, Quantity], overlays: Overlays, x: Axis
) -> tuple[Panel, list[Key]]:
    history, task, shown = frame.run.history, frame.task, frame.shown.number
    lines = {name: _values(frame.run, name) for name in plotted}
    first = next(iter(plotted))
    others = [(_values(run, first), colour) for run, colour in overlays]
    marks, legend = list[Mark](), list[Key]()
    has_band = plotted.keys() >= {"best", "worst"}
    if has_band:
        marks.append(Series(history[:, BEST], Colour.SPREAD, fill_to=lines.pop("worst")))
    marks += [Series(values, colour, 1) for values, colour in others]
    for name, values in reversed(lines.items()):
        faulty = history[:, VIOLATION] if name == "best" else None
        colour = Colour.FAULT if name == "best" and history[shown, VIOLATION] else _COLOURS[name]
        marks.append(Series(values, _COLOURS[name], 2 if name == first else 1.5, faulty=faulty))
        marks.append(Dots(shown, values[shown], colour, 7 if name == first else 6))
        text = "the front" if task.has_front and name == "best" else plotted[name].title.lower()
        legend.insert(0, Key(text, _COLOURS[name], "line"))
    if has_band:
        legend.append(Key("best to worst", Colour.SPREAD))
    if "best" in plotted and sample(history)[:, VIOLATION].any():
        legend.append(Key("none feasible", Colour.FAULT, "line"))

    # Beside the best, the mean and the worst are in sight only as far as they leave it room.
    secondary = ("mean", "worst") if "best" in plotted else ()
    levels = [sample(values) for name, values in lines.items() if name not in secondary]
    levels += [sample(values) for values, _ in others]
    if task.optimum is not None:
        marks.append(Rule("y", task.optimum, Colour.GOAL))
        legend.append(Key("optimum", Colour.GOAL, "dashes"))
        levels.append(np.array([task.optimum]))
    bests = np.concatenate([*levels, [frame.shown.best.objective] if "best" in plotted else []])
    worsts = sample(history)[:, WORST] if has_band else sample(lines["mean"]) if "mean" in lines else bests
    name = (
        task.quantity
        if len(plotted) > 1 or first == "best"
        else f"{task.quantity}: {plotted[first].title.lower()}"
    )
    return Panel(marks, x, _steady_axis(bests, worsts, name)), legend


def _measure_panel(
    frame: Frame, name: str, quantity: Quantity, overlays: Overlays, x: Axis, own_colour: int
) -> Panel:
    values, shown = _values(frame.run, name), frame.shown.number
    lines = [
        *(Series(_values(run, name), colour, 1) for run, colour in overlays),
        Series(values, own_colour, 2),
    ]
    marks: list[Mark] = [*lines, Dots(shown, values[shown], own_colour)]
    levels = [sample(line.values) for line in lines]
    if quantity.level is not None:
        marks.append(Rule("y", quantity.level, Colour.GOAL))
        levels.append(np.array([quantity.level]))
    heights = np.concatenate(levels)
    y = _steady_axis(heights, heights, quantity.title)
    return Panel(marks, x, replace(y, spans_magnitudes=quantity.logarithmic))


def _data(runs: Sequence[RunSnapshot], names: Sequence[str]) -> Sheet:
    """With several runs, their rows follow each other, under a column of their names."""
    histories = [whole_history(run.history, run.measures) for run in runs]
    if len(runs) == 1:
        return columns(histories[0])
    header = list(dict.fromkeys(column for each in histories for column in each))
    rows: list[list[Cell]] = []
    for name, history in zip(names, histories, strict=True):
        missing = np.full(len(history["generation"]), np.nan)
        rows += [[name, *row] for row in columns({each: history.get(each, missing) for each in header}).rows]
    return Sheet(["run", *header], rows)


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
