"""The measures that a recipe records."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol, runtime_checkable

from gadesk.core.arrays import Array, Genomes
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import Population
from gadesk.evaluation.task import Task
from gadesk.methods.state import State


@runtime_checkable
class Growing(Protocol):
    """An encoding whose genomes differ in size."""

    def sizes(self, genomes: Genomes) -> Array: ...


def measures_of(recipe: Recipe) -> tuple[Measure[State], ...]:
    if recipe.read_only:
        return ()
    task = recipe.task
    of_task: list[Measure[Any]] = [*task.measures, *_sizes(task)]
    return (*(replace(each, of=_of_population(each.of)) for each in of_task), *recipe.method.measures(task))


def _of_population(measure: Callable[[Population], float]) -> Callable[[State], float]:
    return lambda state: measure(state.population)


def _sizes(task: Task) -> list[Measure[Population]]:
    encoding = task.encoding
    if encoding.linear or not isinstance(encoding, Growing):
        return []
    return [Measure("tree_size", "Mean tree size", lambda each: float(encoding.sizes(each.genomes).mean()))]
