"""How the runs ended: box plots, the share that reached the target, and heat maps."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from gadesk.core.sheets import Sheet
from gadesk.core.text import number, percent, shorten
from gadesk.engine.naming import setting_name
from gadesk.experiments.curves import shown
from gadesk.experiments.experiment import Experiment
from gadesk.experiments.statistics import Ranking, Summary
from gadesk.experiments.tables import runs_sheet
from gadesk.pictures.colours import Colour, Scale, shade
from gadesk.pictures.picture import (
    Axis,
    Boxes,
    Cells,
    Dots,
    Key,
    Labels,
    Line,
    Mark,
    Panel,
    Picture,
    Reading,
    nearest,
    segments,
)

BOXES, SUCCESS = "Box plots", "Success"
_MOST_BOXES, _MOST_CURVES, _MOST_DOTS, _MOST_TICKS = 16, 8, 200, 10


def _heat_maps(experiment: Experiment) -> dict[str, tuple[str, str]]:
    paths = [path for path, values in experiment.design.vary.items() if len(values) > 1]
    pairs = combinations(paths if experiment.design.combine == "grid" else [], 2)
    names = {path: setting_name(path, experiment.variants[0].recipe) for path in paths}
    return {f"Heat map: {names[one]} × {names[other]}": (one, other) for one, other in pairs}


def spread_looks(experiment: Experiment, ranking: Ranking) -> list[str]:
    has_goal = any(each.success.value >= 0 for each in ranking.summaries)
    looks = [BOXES, SUCCESS] if has_goal else [BOXES]
    return [*looks, *_heat_maps(experiment)]


def spread_picture(
    experiment: Experiment,
    rankings: Sequence[Ranking],
    ranking: Ranking,
    look: str,
    chosen: Sequence[int] = (),
) -> Picture:
    if not ranking.ranked:
        return Picture(caption="How the runs ended will appear here.", waiting=True)
    paths = _heat_maps(experiment).get(look)
    if paths:
        return _heat_map(rankings, ranking, paths)
    return _success(ranking, chosen) if look == SUCCESS else _boxes(experiment, ranking, chosen)


def _boxes(experiment: Experiment, ranking: Ranking, chosen: Sequence[int]) -> Picture:
    drawn, caption = shown(ranking, chosen, _MOST_BOXES)
    everything = np.concatenate([summary.values for summary, _ in drawn])
    valid = everything[~np.isnan(everything)]
    low, high = (valid.min(), valid.max()) if len(valid) else (0, 1)
    across = Axis.around(low, high, ranking.quantity)
    marks: list[Mark] = []
    x, y, runs = [], [], []
    for row, (summary, colour) in enumerate(drawn):
        succeeded = ~np.isnan(summary.values)
        values = summary.values[succeeded]
        if len(values):
            least, lower, middle, upper, most = np.percentile(values, [0, 25, 50, 75, 100])
            marks += [
                Line([least, most], [row, row], colour, 1),
                Boxes(lower, row + 0.3, upper, row - 0.3, Colour.FAINT, colour),
            ]
            x.append(values[:_MOST_DOTS])
            y.append(row + 0.4 * (np.arange(len(x[-1])) * 0.618 % 1 - 0.5))
            runs += summary.runs[succeeded][:_MOST_DOTS].tolist()
            marks.append(Dots(x[-1], y[-1], colour, 4))
            marks.append(
                segments(np.array([[middle, row - 0.34]]), np.array([[middle, row + 0.34]]), Colour.INK, 2)
            )
    up = Axis(
        len(drawn) - 0.5,
        -0.5,
        "",
        ticks=[(row, each.variant.brief) for row, (each, _) in enumerate(drawn)],
    )

    def read(*pointer: float) -> Reading | None:
        dot = nearest(np.concatenate(x), np.concatenate(y), pointer, across, up) if runs else None
        if dot is None:
            return None
        run = runs[dot]
        name, value = experiment.variant_of(run).label, np.concatenate(x)[dot]
        return Reading(f"{name}, seed {experiment.seed_of(run)}\n{ranking.quantity}: {number(value)}", run)

    panels = [Panel(marks, across, up, stretch=(1, 4), read=read)]
    if len(valid) < len(everything):
        failures = [int(np.isnan(summary.values).sum()) for summary, _ in drawn]
        texts = [f"{count:,} failed" if count else "" for count in failures]
        tally = Labels(0, range(len(drawn)), texts, Colour.FAULT, anchor=(0, 0.5))
        panels.append(Panel([tally], Axis(0, 1), Axis(up.start, up.end), (0, 1)))
    if ranking.criterion.better != "neither":
        caption += "Higher is better. " if ranking.sign < 0 else "Lower is better. "
    return Picture(
        panels,
        f"{caption}Dots are runs, boxes hold the middle half, and bars mark the medians.",
        data=lambda: runs_sheet(experiment, np.concatenate([each.runs for each, _ in drawn]).tolist()),
    )


def _success(ranking: Ranking, chosen: Sequence[int]) -> Picture:
    drawn, caption = shown(ranking, chosen, _MOST_CURVES)
    end = max((summary.column("evaluations").max() for summary, _ in drawn), default=1)
    grid = np.linspace(0, end, 600)
    shares = [
        np.searchsorted(np.sort(each.column("to_target")), grid, "right") / len(each.runs)
        for each, _ in drawn
    ]

    def read(x: float, _: float) -> Reading:
        place = min(int(np.searchsorted(grid, x)), len(grid) - 1)
        lines = [
            f"{each.variant.label}: {percent(own[place])}"
            for (each, _), own in zip(drawn, shares, strict=True)
        ]
        return Reading("\n".join([f"Within {grid[place]:,.0f} evaluations", *lines]))

    marks = [Line(grid, 100 * own, colour, 2) for (_, colour), own in zip(drawn, shares, strict=True)]
    aim = "optimum" if ranking.summaries[0].variant.recipe.stop.target is None else "target"
    panel = Panel(
        marks,
        Axis(-end / 100, 1.01 * end, "Evaluations", True),
        Axis(-3, 103, f"Runs at the {aim} (%)"),
        read=read,
    )
    legend = [Key(summary.variant.brief, colour, "line") for summary, colour in drawn]
    return Picture([panel], f"{caption}Runs that never got there count too.", legend)


def _heat_map(rankings: Sequence[Ranking], ranking: Ranking, paths: tuple[str, str]) -> Picture:
    family = ranking.summaries[0].variant.family
    titles = [setting_name(path, ranking.summaries[0].variant.recipe) for path in paths]
    cells: dict[tuple[str, ...], list[Summary]] = {}
    for summary in (each for other in rankings for each in other.summaries if each.variant.family == family):
        if not summary.variant.baseline:
            cells.setdefault(tuple(summary.variant.changes[path] for path in paths), []).append(summary)
    columns, rows = (list(dict.fromkeys(key[side] for key in cells)) for side in (0, 1))
    means = np.array(
        [
            [
                np.mean([each.mean.value for each in cells.get((column, row), ())] or np.nan)
                for column in columns
            ]
            for row in rows
        ]
    )
    known, merit = np.isfinite(means), -ranking.sign * means
    # By rank, since one hopeless corner would give all other cells the same colour.
    levels = np.unique(merit[known])
    colours = shade(Scale.FITNESS, np.searchsorted(levels, merit) / max(len(levels) - 1, 1))
    colours[~known] = Colour.FAINT
    y, x = np.indices(means.shape).reshape(2, -1)
    texts = [number(value, 4) if value == value else "–" for value in means.ravel()]
    extents = (-0.5, len(columns) - 0.5), (-0.5, len(rows) - 0.5)
    marks: list[Mark] = [
        Cells(colours, *extents, ruled=True),
        Labels(x, y, texts, room=(1, 1), on=colours.ravel()),
    ]

    def axis(side: int, names: list[str]) -> Axis:
        ticks = [(place, shorten(name, 14)) for place, name in enumerate(names)][
            :: 1 + (len(names) - 1) // _MOST_TICKS
        ]
        return Axis(*extents[side], titles[side].capitalize(), ticks=ticks)

    def read(across: float, up: float) -> Reading | None:
        column, row = round(across), round(up)
        if not (0 <= column < len(columns) and 0 <= row < len(rows)):
            return None
        where = f"{titles[0]} {columns[column]}, {titles[1]} {rows[row]}"
        return Reading(f"{where}\n{ranking.quantity}: {texts[row * len(columns) + column]}")

    pooled = ", over all values of the other settings" if len(next(iter(cells.values()))) > 1 else ""
    first, last = ("higher", "lower") if ranking.criterion.better == "neither" else ("better", "worse")
    legend = [Key(first, Scale.FITNESS + 60), Key(last, Scale.FITNESS + 3)]
    return Picture(
        [Panel(marks, axis(0, columns), axis(1, rows), read=read)],
        f"{ranking.quantity}: the mean{pooled}.",
        legend,
        data=lambda: Sheet(
            [*paths, ranking.quantity],
            [[columns[column], rows[row], means[row, column]] for row, column in zip(y, x, strict=True)],
        ),
    )
