"""Iterated local search on whole numbers."""

from typing import cast

import numpy as np

from gadesk.core.arrays import Genomes
from gadesk.core.random import uniforms
from gadesk.encodings.values import Bounds, Values
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.scores import Population, best_of
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, OutlineStep
from gadesk.methods.search import NumericSearch, Trials
from gadesk.methods.state import State

_POINT, _IDLE = "point", "neighbours tried in vain"
_KICKS = 3


def neighbours(genomes: Genomes, count: int, bounds: Bounds, key: int) -> Genomes:
    """Copies of one genome, each with one, two or three whole numbers changed, mostly by 1."""
    low, high, whole = bounds
    changed, candidates = np.repeat(genomes, count, axis=0), np.flatnonzero(whole)
    for chance, (happens, which, side, size) in zip(
        (1, 0.65, 0.15), uniforms(key, 12 * count).reshape(3, 4, count), strict=True
    ):
        rows = np.flatnonzero(happens < chance)
        genes = candidates[(which[rows] * len(candidates)).astype(int)]
        own, distance = changed[rows, genes], np.ceil(0.3 / (1 - size[rows]))
        rises = (own == low[genes]) | ((side[rows] < 0.5) & (own < high[genes]))
        changed[rows, genes] = np.where(rises, own + distance, own - distance).clip(low[genes], high[genes])
    return changed


class WholeSteps(NumericSearch):
    """Changes a few whole numbers at a time, and keeps each change that is no worse.

    Changing two at once lets one thing take another's place. When it is stuck, it shakes the best point so
    far and goes on from there. It does not change any other numbers.
    """

    kind = "whole_steps"
    title = "Whole steps"
    order = 14
    ended_flag = (_IDLE, 2, 1)
    needs = "whole numbers and one objective"

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and any(cast(Values, task.encoding).whole)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        bounds, trials = cast(Values, task.encoding).bounds, Trials(task, evaluate, keys)
        point, counters = state.others.get(_POINT), state.recall(_IDLE, 2)
        idle = 0.0 if counters is None else counters[0]
        if point is None:
            point = state.leader()
        elif self.has_ended(state):
            shaken = state.leader().genomes
            for _ in range(_KICKS):
                shaken = neighbours(shaken, 1, bounds, keys.next())
            point, idle = trials.score(shaken), 0

        point = point.take(slice(1))
        tried = trials.score(neighbours(point.genomes, self.population, bounds, keys.next()))
        improved = best_of(np.vstack([point.scores, tried.scores])) > 0
        rivals = Population.joined([tried, point])  # A neighbour wins a tie, so that plateaus are crossed.
        winner = best_of(rivals.scores)
        idle, genes = 0 if improved else idle + self.population, bounds.whole.sum()
        following = trials.state()
        following.others = {_POINT: rivals.take(slice(winner, winner + 1))}
        following.arrays = {_IDLE: np.array([idle, idle > min(10 + 4 * genes * genes, 5000)], float)}
        return following

    def outline(self) -> list[OutlineStep]:
        return [
            OutlineStep(0, "Begin at the best of some random points"),
            OutlineStep(0, "Until a stop rule is met:"),
            OutlineStep(1, "Score neighbours, each with up to three whole numbers changed"),
            OutlineStep(1, "Move to the best of them, unless it is worse"),
            OutlineStep(1, "If none has been better for long, shake the best point so far"),
        ]
