"""Searches that learn nothing from what they have seen."""

import numpy as np

from gadesk.evaluation.task import Task
from gadesk.operators.method.base import Memory, Method, Trail

LARGEST_SPACE = 2**24


class RandomSearch(Method):
    """Every candidate is drawn afresh. A search that cannot beat this has found no structure to use."""

    kind = "random_search"
    title = "Random search"
    order = 1
    mutates = False

    def search(self, trail: Trail, memory: Memory | None) -> None:
        trail.add(trail.task.encoding.random(trail.room, trail.key()))


class Exhaustive(Method):
    """Every genome is tried in turn. It is sure to find the best, but each further bit doubles the work."""

    kind = "exhaustive"
    title = "Exhaustive search"
    order = 6
    mutates = False

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and task.encoding.space <= LARGEST_SPACE

    def search(self, trail: Trail, memory: Memory | None) -> None:
        encoding = trail.task.encoding
        trail.add(encoding.numbered((trail.earlier + np.arange(trail.room)) % int(encoding.space)))
