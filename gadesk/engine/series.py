"""Everything that can be plotted against the generations: the history, what follows from it, and measures."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.engine.history import COLUMN, COLUMNS, by_column
from gadesk.engine.measuring import measures_of
from gadesk.engine.recipe import Recipe


class Quantity(NamedTuple):
    title: str
    help: str = ""
    of_objective: bool = False
    """Whether it is in the units of the objective."""
    logarithmic: bool = False
    level: float | None = None
    shown: bool = False
    judges: bool = False


PERFORMANCE = {
    "online": "De Jong's online performance: the mean of all scores so far.",
    "offline": "De Jong's offline performance: the mean, over the evaluations, of the best so far.",
}
_OF_OBJECTIVE = {
    "best": "Best",
    "mean": "Mean",
    "worst": "Worst",
    "best_ever": "Best so far",
    "online": "Online performance",
    "offline": "Offline performance",
}
_OTHERS = {
    "deviation": "Standard deviation",
    "diversity": "Diversity",
    "copies": "Share of copies of the best",
    "feasible": "Share feasible",
    "violation": "Least violation",
    "invalid": "Invalid individuals",
    "trials": "Trial changes",
    "restarts": "Restarts",
    "calls": "Calls",
}
STANDARD = {
    name: Quantity(title, (COLUMNS | PERFORMANCE)[name], name in _OF_OBJECTIVE)
    for name, title in (_OF_OBJECTIVE | _OTHERS).items()
}


def quantities(recipes: Iterable[Recipe], recorded: Iterable[str] = ()) -> dict[str, Quantity]:
    """By name. A measure that was `recorded` is among them even if its code is gone."""
    measured = {
        each.name: Quantity(
            each.label, logarithmic=each.logarithmic, level=each.level, shown=each.shown, judges=each.judges
        )
        for recipe in recipes
        for each in measures_of(recipe)
    }
    named = {name: Quantity(name.replace("_", " ").capitalize()) for name in recorded}
    own = {name: each for name, each in (named | measured).items() if name not in STANDARD}
    return {name: STANDARD[name] for name in _OF_OBJECTIVE} | own | STANDARD


def values_of(name: str, rows: Floats, measures: Mapping[str, Floats]) -> Floats:
    """A value for each row of a history. It is NaN where the run did not record it."""
    if name in COLUMN:
        return rows[:, COLUMN[name]]
    if name in PERFORMANCE:
        violation = rows[:, COLUMN["violation"]]
        if name == "online":
            return _running_mean(np.where(violation == 0, rows[:, COLUMN["mean"]], np.nan), rows)
        feasible_yet = np.minimum.accumulate(violation) == 0
        return _running_mean(np.where(feasible_yet, rows[:, COLUMN["best_ever"]], np.nan), rows)
    return measures[name] if name in measures else np.full(len(rows), np.nan)


def _running_mean(values: Floats, rows: Floats) -> Floats:
    """Each generation counts for as many evaluations as it made."""
    weights = np.diff(rows[:, COLUMN["evaluations"]], prepend=0) * np.isfinite(values)
    with np.errstate(invalid="ignore", over="ignore"):
        return np.asarray(np.cumsum(np.where(weights > 0, values, 0) * weights) / np.cumsum(weights))


def whole_history(rows: Floats, measures: Mapping[str, Floats]) -> dict[str, Array]:
    extra = [name for name in (*PERFORMANCE, *measures) if name not in COLUMN]
    return by_column(rows) | {name: values_of(name, rows, measures) for name in extra}
