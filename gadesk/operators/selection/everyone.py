"""No selection of parents at all."""

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.random import shuffled, uniforms
from gadesk.evaluation.task import Task
from gadesk.operators.selection.base import Selected, Selection, Selector
from gadesk.operators.selection.running_wheel import FEW


class Everyone(Selection):
    """Everyone breeds once, in random pairs, whatever their fitness.

    It makes progress only with a replacement that favours the better, such as child against parent.
    """

    kind = "everyone"
    title = "Everyone once"
    order = 7

    def following(self, scores: Floats, rows: Integers) -> Selector:
        return self if len(scores) <= FEW else _RandomPair()

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        order = shuffled(key, len(scores))
        return Selected(order if count == len(order) else np.resize(order, count))

    def probabilities(self, scores: Floats, task: Task, generation: int) -> Floats:
        return np.full(len(scores), 1 / len(scores))

    def caption(self, scores: Floats, task: Task, generation: int) -> str:
        return "Everyone breeds once. Fitness counts only when children replace parents."


class _RandomPair:
    """The first two of a random order, without shuffling the rest. Steady state needs no more."""

    def following(self, scores: Floats, rows: Integers) -> Selector:
        return self

    def select(self, scores: Floats, task: Task, generation: int, count: int, key: int) -> Selected:
        size, (first, second) = len(scores), uniforms(key, 2).tolist()
        one = int(first * size)
        return Selected(np.array([one, (one + 1 + int(second * (size - 1))) % size]))
