"""What is too large to be worked on in the window's own thread. Sizes decide, so that it is repeatable."""

from collections.abc import Mapping

from gadesk.engine.recipe import Recipe
from gadesk.evaluation.task import Task
from gadesk.workbench.frame import Frame

_MANY = 2000
"""Genes of one genome, or individuals."""
_MANY_GENES, _MANY_BYTES, _MANY_GENERATIONS = 100_000, 200_000, 2_000_000


def is_large_task(task: Task) -> bool:
    return task.encoding.length >= _MANY or sum(each.nbytes for each in task.data.values()) >= _MANY_BYTES


def is_large(frame: Frame, *, with_past: bool = False) -> bool:
    if frame.generation is None:
        return False
    genomes = frame.generation.genomes
    generations = 1 + (len(frame.samples) + len(frame.recent)) * with_past
    return (
        len(genomes) >= _MANY
        or genomes.size * generations >= _MANY_GENES
        or len(frame.run.history) >= _MANY_GENERATIONS
        or is_large_task(frame.task)
    )


def loads_much(recipe: Recipe, changes: Mapping[str, object]) -> bool:
    """Whether an edit loads a problem that is large, or that it may make large."""
    values = [value for path, value in changes.items() if path.startswith("problem.")]
    counts = [value for value in values if isinstance(value, int)]
    return bool(values) and (is_large_task(recipe.task) or max(counts, default=0) >= _MANY)
