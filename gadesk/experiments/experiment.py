"""An experiment: its settings, and what is kept of each finished run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.text import shorten
from gadesk.engine.history import COLUMNS
from gadesk.engine.naming import setting_name
from gadesk.engine.recipe import Recipe
from gadesk.engine.series import Quantity, quantities
from gadesk.evaluation.inputs import InputFiles
from gadesk.experiments.design import Design

FIGURES = (
    "best",
    "violation",
    "mean",
    "generations",
    "evaluations",
    "seconds",
    "to_target",
    "took_over",
    "clocked",
    "held_out",
    "calls",
)
"""`best` is NaN without a feasible answer, and `to_target` if the target was missed. `took_over` says whether
the population converged on the best ever seen, and `clocked` whether the clock stopped the run."""

FIGURE = {name: index for index, name in enumerate(FIGURES)}
_ROWS_IN_ALL, _FEWEST_ROWS, _MOST_ROWS = 800_000, 8, 256


class Variant(NamedTuple):
    """One setting on one problem. Its recipe has the seed of the first repeat."""

    label: str
    recipe: Recipe
    changes: Mapping[str, str]
    """The varied settings that make it, by their dotted paths."""
    subject: str = ""
    """The problem's name. Only variants with the same one are compared."""
    family: int = 0
    """The place of its problem in the design, before any of that problem's settings were varied."""
    baseline: bool = False
    """Whether it is there only as a yardstick for the others."""

    @property
    def brief(self) -> str:
        """For plots, where there is no room to name several settings each time."""
        only_values = len(self.changes) > 1 and not self.baseline
        return shorten(", ".join(self.changes.values()) if only_values else self.label, 32)


@dataclass(eq=False)
class Experiment:
    """Run i is repeat i // len(variants) of variant i % len(variants), so that all variants fill evenly.

    A run's rows are written before it is marked as done, and never again, so other threads may read them.
    """

    design: Design
    variants: Sequence[Variant]
    done: Array
    figures: Floats
    curves: Floats
    """For each run, rows of its history from the first to the last, which repeats to fill the space."""
    columns: Sequence[str]
    """Of those rows: the history's own, and then whatever else can be plotted."""
    inputs: InputFiles = field(default_factory=InputFiles)
    """The files that a Python fitness read in those runs."""
    original: object = None
    """What was stored, if this gadesk cannot rebuild it. It is then read-only, and is saved unchanged."""

    @staticmethod
    def of(design: Design, variants: Sequence[Variant], recorded: Iterable[str] = ()) -> "Experiment":
        columns = list(COLUMNS | quantities(_distinct(variants), recorded))
        runs = design.repeats * len(variants)
        longest = max(planned_generations(each.recipe) for each in variants)
        rows = int(max(2, min(longest + 1, _MOST_ROWS, max(_FEWEST_ROWS, _ROWS_IN_ALL // runs))))
        figures, curves = np.zeros((runs, len(FIGURES))), np.zeros((runs, rows, len(columns)))
        return Experiment(design, variants, np.zeros(runs, bool), figures, curves, columns)

    @property
    def finished(self) -> int:
        return int(np.count_nonzero(self.done))

    @property
    def complete(self) -> bool:
        return bool(self.done.all())

    @cached_property
    def subjects(self) -> dict[str, list[int]]:
        """The variants on each problem."""
        found: dict[str, list[int]] = {}
        for index, variant in enumerate(self.variants):
            found.setdefault(variant.subject, []).append(index)
        return found

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        return quantities(_distinct(self.variants), self.columns[len(COLUMNS) :])

    @property
    def title(self) -> str:
        varied = [setting_name(path, self.variants[0].recipe) for path in self.design.vary]
        if self.design.baselines:
            varied.append("baselines")
        problem = self.variants[0].recipe.problem.label
        return self.design.title or f"{problem}: {', '.join(varied) or 'repeats'}"

    def record(self, runs: Integers, figures: Floats, curves: Floats) -> None:
        self.figures[runs], self.curves[runs] = figures, curves
        self.done[runs] = True

    def shortened(self) -> "Experiment":
        """Without the repeats that are not whole, if any is."""
        repeats = (
            int(self.done.reshape(-1, len(self.variants)).all(axis=1).cumprod().sum()) or self.design.repeats
        )
        design, runs = (
            self.design.model_copy(update={"repeats": repeats}),
            slice(repeats * len(self.variants)),
        )
        return Experiment(
            design,
            self.variants,
            self.done[runs],
            self.figures[runs],
            self.curves[runs],
            self.columns,
            self.inputs,
            self.original,
        )

    def variant_of(self, run: int) -> Variant:
        return self.variants[run % len(self.variants)]

    def seed_of(self, run: int) -> int:
        return self.variant_of(run).recipe.seed + run // len(self.variants)

    def recipe_of(self, run: int) -> Recipe:
        """The recipe that repeats a run. One that the clock stopped ends at the same generation."""
        recipe, figures = self.variant_of(run).recipe, self.figures[run]
        stop = recipe.stop
        if self.done[run] and stop.seconds is not None:
            stop = stop.build(
                stop.dump() | {"seconds": None, "generations": int(figures[FIGURE["generations"]])}
            )
        return recipe.with_seed(self.seed_of(run)).with_stop(stop)


def _distinct(variants: Sequence[Variant]) -> Iterable[Recipe]:
    """A sweep can have thousands of recipes, of which few differ in what they measure."""
    return {
        (id(each.recipe.task), each.recipe.algorithm.method.kind): each.recipe for each in variants
    }.values()


def planned_generations(recipe: Recipe) -> float:
    """The last generation that the limits allow, if each evaluation takes a call."""
    stop = recipe.stop
    budget = min(stop.evaluations or np.inf, stop.calls or np.inf)
    affordable = np.inf if budget == np.inf else (budget - 1) // recipe.algorithm.generation_size
    return min(affordable, np.inf if stop.generations is None else stop.generations)


def goal_of(recipe: Recipe) -> float | None:
    """What counts as success: the target or, failing that, the optimum to within a millionth."""
    task, optimum = recipe.task, recipe.task.optimum
    if recipe.stop.target is not None or optimum is None or task.noisy:
        return recipe.stop.target
    return optimum + (-1e-6 if task.maximises else 1e-6) * max(1, abs(optimum))
