"""An external archive: the best front found so far, kept apart from the population. It never breeds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.jit import kernel
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.fronts import on_front
from gadesk.evaluation.scores import FITNESS, OBJECTIVE, VIOLATION, Population, objectives_of
from gadesk.evaluation.task import Task
from gadesk.evaluation.thinning import thin_by_shifted_distance, thin_staircase
from gadesk.methods.base import Keys, Method, OutlineStep, Wrapper
from gadesk.methods.resampling import is_noticed
from gadesk.methods.state import State
from gadesk.operators.replacement.base import Births, Replacement, gathered
from gadesk.operators.replacement.by_fronts import ByFronts

ARCHIVE = "archive"
EARLIER = "earlier archive"
"""Thinning can cost an archive some hypervolume, so the best one so far is carried along. It is the answer,
until the engine finds the new one to be as good and drops it. One that was never thinned is its own best."""
_MOST_GENES = 1_000_000
"""Each generation has its own copy, so an archive of long genomes holds fewer."""
_MOST_COMPARED = 1000
"""Comparing every pair is quickest for so many newcomers. Of more, only their own front is offered."""


@dataclass(frozen=True)
class Archiving(Wrapper):
    """Under noise it keeps nothing, since it would only collect the luckiest scores of the whole run."""

    capacity: int

    def start(self, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        state = self.inner.start(task, evaluate, keys)
        self.offer(state, state, [], task)
        return state

    def take_over(self, population: Population, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        state = self.inner.take_over(population, task, evaluate, keys)
        self.offer(state, state, [], task)
        return state

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        following = self.inner.step(state, task, evaluate, keys)
        # A child that found no room in the population may still belong to the front.
        children = [Population(brood.offspring, brood.scores) for brood in following.broods]
        self.offer(state, following, children or [following.population], task)
        return following

    def offer(self, state: State, following: State, scored: Sequence[Population], task: Task) -> None:
        """Fills in the archive of the following state, from that of this one and what has been scored."""
        others = {name: each for name, each in following.others.items() if name not in (ARCHIVE, EARLIER)}
        if task.noisy or is_noticed(following):
            following.others = others
            return

        size, length = following.population.genomes.shape
        capacity = min(self.capacity, max(size, _MOST_GENES // length))
        archive = state.others.get(ARCHIVE)
        if archive is None:
            archive = state.population.take(slice(0))
            scored = [state.population, *scored]
        earlier = state.others.get(EARLIER, archive)
        archive = merged(
            archive, scored[0] if len(scored) == 1 else Population.joined(scored), task, capacity
        )
        if len(archive.genomes):
            others[ARCHIVE] = archive
        if 0 < len(earlier.genomes) <= capacity:
            has_lost_nothing = len(archive.genomes) < capacity and EARLIER not in state.others
            others[EARLIER] = archive if has_lost_nothing else earlier
        following.others = others

    def outline(self) -> list[OutlineStep]:
        keeping = f"Keep the best front so far in an archive of up to {self.capacity:,}"
        return [*self.inner.outline(), OutlineStep(1, keeping)]


def archiving(method: Method, replacement: Replacement) -> Method:
    """The method with an archive, if its replacement asks for one."""
    if isinstance(replacement, ByFronts) and replacement.archive is not None:
        return Archiving(method, replacement.archive)
    return method


def merged(archive: Population, newcomers: Population, task: Task, capacity: int) -> Population:
    """The feasible of both that no other dominates, thinned to the capacity. Of equals, the first stays."""
    choose = _staircase if len(task.goals) == 2 else _non_dominated
    rows = choose(archive.scores, newcomers.scores, task, capacity)
    births = Births(newcomers.genomes, newcomers.scores, rows)
    genomes, scores, _ = gathered(rows, archive.genomes, archive.scores, births)
    scores[:, FITNESS] = 0  # The children come with their ranks.
    return Population(genomes, scores)


@kernel
def _merge_staircases(
    old: Floats,
    new: Floats,
    order: Integers,
    signs: Floats,
    capacity: int,
    costs: Floats,
    areas: Floats,
    scratch: Integers,
    kept: Array,
) -> int:
    """`old` is sorted by the first cost, and `order` sorts `new`. The rows go to the start of `scratch`."""
    rows = scratch[: len(costs)]
    links = scratch[len(costs) :]
    count = next_old = next_new = 0
    while next_old < len(old) or next_new < len(order):
        if next_new < len(order) and new[order[next_new], VIOLATION] != 0:
            next_new += 1
            continue
        old_first = signs[0] * old[next_old, OBJECTIVE] if next_old < len(old) else math.inf
        new_first = signs[0] * new[order[next_new], OBJECTIVE] if next_new < len(order) else math.inf
        if next_old < len(old) and old_first <= new_first:
            row = next_old
            first = old_first
            second = signs[1] * old[next_old, OBJECTIVE + 1]
            next_old += 1
        else:
            row = len(old) + order[next_new]
            first = new_first
            second = signs[1] * new[order[next_new], OBJECTIVE + 1]
            next_new += 1
        if count and second >= costs[count - 1, 1]:
            continue
        if count and first == costs[count - 1, 0]:
            count -= 1
        rows[count] = row
        costs[count, 0] = first
        costs[count, 1] = second
        count += 1
    if count <= capacity:
        return count

    thin_staircase(costs[:count], capacity, areas[:count], links, kept)
    left = 0
    for member in range(count):
        rows[left] = rows[member]
        left += kept[member]
    return left


def _staircase(old: Floats, new: Floats, task: Task, capacity: int) -> Integers:
    """With two objectives the archive stays sorted, so one sweep merges the newcomers into it."""
    total, signs = len(old) + len(new), task.signs
    order = (signs[0] * new[:, OBJECTIVE]).argsort(kind="stable")
    costs = np.empty((total, 2))
    scratch = np.empty(5 * total, np.int64)
    count = _merge_staircases(
        old, new, order, signs, capacity, costs, np.empty(total), scratch, np.empty(total, bool)
    )
    return scratch[:count]


@kernel
def _admit(points: Floats, first_new: int, scratch: Floats, alive: Array) -> None:
    """`points` has a row an objective. Each newcomer in turn meets all before it that are still alive."""
    ahead, behind = scratch[0], scratch[1]
    for new in range(first_new, points.shape[1]):
        for who in range(new):
            ahead[who] = behind[who] = 0.0
        for objective in range(len(points)):
            own = points[objective, new]
            values = points[objective]
            for who in range(new):
                lead = values[who] - own
                ahead[who] = lead if lead > ahead[who] else ahead[who]
                behind[who] = lead if lead < behind[who] else behind[who]
        covering = 0
        for who in range(new):
            covering += ahead[who] == 0
        alive[new] = covering == 0
        for who in range(new if covering == 0 else 0):
            alive[who] &= behind[who] < 0


def _non_dominated(old: Floats, new: Floats, task: Task, capacity: int) -> Integers:
    is_many = len(new) > _MOST_COMPARED
    offered = on_front(new, task.signs) if is_many else np.flatnonzero(new[:, VIOLATION] == 0)
    rows = np.append(np.arange(len(old)), len(old) + offered)
    costs = objectives_of(np.concatenate([old, new[offered]]), task) * task.signs
    alive = np.ones(len(rows), bool)
    _admit(np.ascontiguousarray(costs.T), len(old), np.empty((2, len(rows))), alive)
    rows = rows[alive]
    return rows if len(rows) <= capacity else rows[thin_by_shifted_distance(costs[alive], capacity)[0]]
