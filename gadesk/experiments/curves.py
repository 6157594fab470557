"""A column of the history over the course of many runs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import kernel
from gadesk.core.text import listed, number
from gadesk.engine.history import COLUMN
from gadesk.engine.naming import setting_name
from gadesk.experiments.experiment import Experiment
from gadesk.experiments.statistics import Ranking, Summary
from gadesk.pictures.colours import CATEGORIES, category
from gadesk.pictures.picture import Axis, Key, Line, Mark, Panel, Picture, Polygons, Reading, nearest

COURSES = {"evaluations": "Evaluations", "generation": "Generation"}
STYLES = {"median": "Medians", "mean": "Means", "runs": "Each run"}
_MOST_CURVES, _MOST_LINES, _POINTS = 8, 120, 160


class Look(NamedTuple):
    column: str = "best_ever"
    course: str = "evaluations"
    style: str = "median"


def shown(ranking: Ranking, chosen: Sequence[int], most: int) -> tuple[list[tuple[Summary, int]], str]:
    """The chosen variants, or else the best, each with its colour; and a note if some are left out."""
    summaries = ranking.summaries
    wanted = [place for place in chosen or range(len(summaries)) if len(summaries[place].runs)]
    best = sorted(wanted, key=lambda place: summaries[place].standing)[:most]
    note = f"The best {most} of {len(wanted):,} are shown. " if len(wanted) > most else ""
    paths = summaries[0].variant.changes
    if len(paths) > 1:
        names = [setting_name(path, summaries[0].variant.recipe) for path in paths]
        note += f"Each name gives the {listed(names)}. "
    colours = category([best.index(each) if len(summaries) > CATEGORIES else each for each in sorted(best)])
    return [
        (summaries[place], int(colour)) for place, colour in zip(sorted(best), colours, strict=True)
    ], note


@kernel
def _resample(curves: Floats, runs: Integers, across: int, up: int, grid: Floats, values: Floats) -> None:
    """Between its samples a run is taken to be straight, and after its end it keeps its last value."""
    for index in range(len(runs)):
        curve, row = curves[runs[index]], 0
        for point in range(len(grid)):
            while row + 1 < len(curve) and curve[row + 1, across] <= grid[point]:
                row += 1
            value = curve[row, up]
            if row + 1 < len(curve) and grid[point] > curve[row, across]:
                share = (grid[point] - curve[row, across]) / (curve[row + 1, across] - curve[row, across])
                value += share * (curve[row + 1, up] - value)
            values[point, index] = value


def _band(values: Floats, style: str, worst: float) -> tuple[Floats, Floats, Floats]:
    from scipy.special import stdtrit

    with np.errstate(invalid="ignore", over="ignore"):
        if style == "median":
            ordered = np.sort(np.where(np.isnan(values), worst, values), axis=1)
            places = (values.shape[1] - 1) * np.array([0.5, 0.25, 0.75])
            below, above = ordered[:, np.floor(places).astype(int)], ordered[:, np.ceil(places).astype(int)]
            middle, low, high = (below + places % 1 * (above - below)).T
            return middle, low, high
        count, mean = values.shape[1], values.mean(axis=1)
        reach = stdtrit(count - 1, 0.975) * values.std(axis=1, ddof=1) / count**0.5 if count > 1 else 0
        return mean, mean - reach, mean + reach


def curves_picture(
    experiment: Experiment, ranking: Ranking, look: Look, chosen: Sequence[int] = ()
) -> Picture:
    drawn, caption = shown(ranking, chosen, _MOST_CURVES)
    if not drawn:
        return Picture(caption="The course of the runs will appear here.", waiting=True)
    task, across, up = (
        drawn[0][0].variant.recipe.task,
        COLUMN[look.course],
        experiment.columns.index(look.column),
    )
    end = max(experiment.curves[summary.runs, -1, across].max() for summary, _ in drawn)
    bands, lines, spots = list[Mark](), list[Mark](), list[tuple[Floats, Floats, Summary, int | None]]()
    levels: list[Floats] = []
    most_lines = max(5, _MOST_LINES // len(drawn))
    for summary, colour in drawn:
        if look.style == "runs":
            runs = summary.runs[:most_lines]
            x, y = (
                np.pad(experiment.curves[runs, :, each], ((0, 0), (0, 1)), constant_values=np.nan)
                for each in (across, up)
            )
            lines.append(Line(x.ravel(), y.ravel(), colour, 1))
            spots += [
                (own_x, own_y, summary, run) for own_x, own_y, run in zip(x, y, runs.tolist(), strict=True)
            ]
            levels.append(y.ravel())
            continue
        first = experiment.curves[summary.runs[0], 0, across]
        step = summary.variant.recipe.algorithm.generation_size if look.course == "evaluations" else 1
        last = experiment.curves[summary.runs, -1, across].max()
        grid = first + step * np.unique(np.round(np.linspace(0, 1, _POINTS) ** 1.5 * (last - first) / step))
        grid = np.append(grid, end) if look.column == "best_ever" else grid
        values = np.empty((len(grid), len(summary.runs)))
        _resample(experiment.curves, summary.runs, across, up, grid, values)
        middle, low, high = _band(values, look.style, -np.inf if task.maximises else np.inf)
        whole = np.isfinite(low) & np.isfinite(high)
        if whole.any():
            outline = [np.stack([grid, edge], axis=1)[whole] for edge in (low, high)]
            bands.append(Polygons([np.concatenate([outline[0], outline[1][::-1]])], colour, opacity=0.18))
        lines.append(Line(grid, np.where(np.isfinite(middle), middle, np.nan), colour, 2))
        spots.append((grid, middle, summary, None))
        levels += [middle, low, high]
    everything = np.concatenate(levels)
    finite = everything[np.abs(everything) < 1e300]
    quantity = experiment.quantities[look.column]
    title = quantity.title
    if not len(finite):
        infeasible = quantity.of_objective and any(each.column("violation").any() for each, _ in drawn)
        few = "Too few runs found a feasible answer. Try the least violation."
        return Picture(caption=few if infeasible else "These runs did not record this measure.", waiting=True)
    x_axis = Axis(-end / 100, 1.01 * end or 1, COURSES[look.course], whole=True)
    y_axis = Axis.around(
        finite.min(),
        finite.max(),
        f"{task.quantity}: {title.lower()}" if quantity.of_objective else title,
    )

    def read(*pointer: float) -> Reading | None:
        x, y = (np.concatenate([spot[side] for spot in spots]) for side in (0, 1))
        point = nearest(x, y, pointer, x_axis, y_axis)
        if point is None:
            return None
        _, _, summary, run = spots[
            np.searchsorted(np.cumsum([len(spot[0]) for spot in spots]), point, "right")
        ]
        name = summary.variant.label + ("" if run is None else f", seed {experiment.seed_of(run)}")
        return Reading(f"{name}\n{COURSES[look.course]} {x[point]:,.0f}: {number(y[point], 5)}", run)

    most = max(len(summary.runs) for summary, _ in drawn)
    caption += {
        "median": "Lines are medians, and bands hold the middle half of the runs.",
        "mean": "Lines are means, and bands their 95% intervals.",
        "runs": "Each line is one run.",
    }[look.style]
    if look.style == "runs" and most > most_lines:
        caption += f" The first {most_lines} seeds are shown."
    legend = [Key(summary.variant.brief, colour, "line") for summary, colour in drawn]
    return Picture([Panel([*bands, *lines], x_axis, y_axis, read=read)], caption, legend)
