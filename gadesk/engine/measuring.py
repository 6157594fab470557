"""The measures that a recipe records."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain, count
from typing import Any, Protocol, runtime_checkable

from gadesk.core.arrays import Array, Genomes
from gadesk.engine.generation import Generation
from gadesk.engine.history import COLUMNS
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.own.running import answering, beside
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Task
from gadesk.methods.state import State

_RESERVED = {*COLUMNS, "online", "offline", "takeover", "seconds", "generations", "auto"}
"""Histories and experiments have figures of these names already."""


@runtime_checkable
class Growing(Protocol):
    """An encoding whose genomes differ in size."""

    def sizes(self, genomes: Genomes) -> Array: ...


def measures_of(recipe: Recipe) -> tuple[Measure[State], ...]:
    if recipe.read_only:
        return ()
    task = recipe.task
    of_task: list[Measure[Any]] = [*task.measures, *_sizes(task)]
    of_method = recipe.method.measures(task)
    for own in recipe.algorithm.measures:
        taken = _RESERVED | {each.name for each in (*of_task, *of_method)}
        names = chain([own.name, f"own_{own.name}"], (f"{own.name}_{number}" for number in count(2)))
        of_task.append(own.measure(next(name for name in names if name not in taken), task))
    return (*(replace(each, of=_of_population(each.of)) for each in of_task), *of_method)


class Measuring:
    """Takes a run's measures, and remembers those of its last recipe."""

    def __init__(self) -> None:
        self._recipe: Recipe | None = None
        self._measures: tuple[Measure[State], ...] = ()

    def __call__(
        self, generation: Generation, recipe: Recipe, evaluate: Evaluator
    ) -> list[tuple[str, float]]:
        if self._recipe is not recipe:
            self._recipe, self._measures = recipe, measures_of(recipe)
        if not self._measures:
            return []
        if not recipe.algorithm.measures:
            return self._values(generation.state)
        with answering(beside(evaluate, generation.number)):
            return self._values(generation.state)

    def _values(self, state: State) -> list[tuple[str, float]]:
        return [(measure.name, measure.of(state)) for measure in self._measures]


def _of_population(measure: Callable[[Population], float]) -> Callable[[State], float]:
    return lambda state: measure(state.population)


def _sizes(task: Task) -> list[Measure[Population]]:
    encoding = task.encoding
    if encoding.linear or not isinstance(encoding, Growing):
        return []
    return [Measure("tree_size", "Mean tree size", lambda each: float(encoding.sizes(each.genomes).mean()))]
