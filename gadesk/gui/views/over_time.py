"""What the plots against the generation share."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.engine.naming import names_by_difference
from gadesk.engine.recipe import Recipe
from gadesk.pictures.colours import category
from gadesk.pictures.picture import Axis, round_step
from gadesk.workbench.frame import Frame, RunSnapshot

_OVERLAY_COLOURS = category([3, 7, 8, 19, 13, 17, 16, 18])  # None looks like the best, mean or optimum.


def other_runs(frame: Frame) -> list[tuple[RunSnapshot, int]]:
    """The latest other runs on the same problem, each with its colour."""
    own = frame.run.recipe.problem
    return [
        (run, int(_OVERLAY_COLOURS[index % len(_OVERLAY_COLOURS)]))
        for index, run in enumerate(frame.runs)
        if run.overlaid and run is not frame.run and len(run.history) > 1
        if own.subject == run.recipe.problem.subject
    ][-len(_OVERLAY_COLOURS) :]


class RunNames:
    """A run that the user has not named goes by the settings in which it differs from the others."""

    def __init__(self) -> None:
        self._recipes: list[Recipe] = []
        self._differences: list[str] = []

    def of(self, runs: Sequence[RunSnapshot]) -> list[str]:
        recipes = [run.made_by for run in runs]
        if list(map(id, recipes)) != list(map(id, self._recipes)):
            self._recipes, self._differences = recipes, names_by_difference(recipes)
        names = [
            difference if difference and re.fullmatch(r"Run \d+", run.name) else run.name
            for run, difference in zip(runs, self._differences, strict=True)
        ]
        return [
            name if names.count(name) == 1 else f"{name} ({run.name})"
            for name, run in zip(names, runs, strict=True)
        ]


def sample(history: Floats) -> Floats:
    """Enough rows to set the axis by. The first ones, where most happens, are all among them."""
    return np.concatenate([history[:64], history[:: 1 << (len(history) >> 9).bit_length()], history[-1:]])


def generation_axis(frame: Frame, overlays: Sequence[tuple[RunSnapshot, int]] = ()) -> Axis:
    newest = max([len(frame.run.history), *(len(run.history) for run, _ in overlays)]) - 1
    # A run that has met its target early would be squeezed into a corner of what was planned.
    planned = frame.recipe.stop.generations or 0
    if frame.stopped_by and newest < planned:
        planned = 0
    # The axis grows in steps, since one that crept would be hard to read and costly to draw.
    step = round_step(max(newest, 20) / (6 if frame.running else 40))
    end = planned if newest <= planned <= 20 * max(newest, 10) else max(10, step * math.ceil(newest / step))
    return Axis(-end / 100, end * 1.01, "Generation", whole=True)


def sampling_note(frame: Frame) -> str:
    stride = min(
        (later.after.number - earlier.after.number for earlier, later in pairwise(frame.samples)), default=1
    )
    return f"One generation in {stride:,} is shown." if stride > 1 else ""
