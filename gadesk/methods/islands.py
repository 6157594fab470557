"""The island model: blocks of rows evolve apart, and now and then their best travel to the next block."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.text import counted
from gadesk.evaluation.evaluator import Evaluator
from gadesk.evaluation.measures import Measure
from gadesk.evaluation.scores import Population, ranking
from gadesk.evaluation.task import Task
from gadesk.methods.base import Keys, ListedMethod, OutlineStep, Wrapper
from gadesk.methods.state import State, prefixed, unprefixed
from gadesk.methods.tally import Tally
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene

_SIZES = "island sizes"


@dataclass(frozen=True)
class Islands(Wrapper):
    inner: ListedMethod
    count: int
    interval: int
    migrants: int

    def groups(self, state: State) -> list[slice]:
        size, sizes = len(state.population.genomes), state.recall(_SIZES, self.count)
        if sizes is not None and sizes.sum() == size and sizes.min() >= 1 and not (sizes % 1).any():
            return _blocks(sizes.astype(int).tolist())
        return island_rows(size, self.count)

    def step(self, state: State, task: Task, evaluate: Evaluator, keys: Keys) -> State:
        groups, states = self.groups(state), list[State]()
        shares = island_rows(self.inner.population, len(groups))
        for place, (rows, share) in enumerate(zip(groups, shares, strict=True)):
            method = self.inner.configured({"population": share.stop - share.start})
            states.append(method.step(_island(state, place, rows), task, evaluate, keys))

        sizes = [len(each.population.genomes) for each in states]
        population, blocks = Population.joined([each.population for each in states]), _blocks(sizes)
        broods = [
            replace(brood, pool=slice(block.start + brood.pool.start, block.start + brood.pool.stop))
            for each, block in zip(states, blocks, strict=True)
            for brood in each.broods
        ]
        overtaken: list[int] = []
        if len(blocks) > 1 and self.migrants and keys.generation % self.interval == 0:
            ranked = np.concatenate([each.population.ranked_scores for each in states])
            rows_after = migration(ranked, blocks, self.migrants)
            overtaken = _overtaken(ranked, rows_after, blocks)
            population = population.take(rows_after)
            if broods:
                broods[-1].migration = rows_after

        arrays: dict[str, Array] = {_SIZES: np.array(sizes, float)}
        others: dict[str, Population] = {}
        for place, each in enumerate(states):
            if place not in overtaken:  # A method with a memory of its own goes on from the better migrant.
                arrays |= prefixed(each.arrays, place)
                others |= prefixed(each.others, place)
        return State(
            self.inner.take_over(population, task, evaluate, keys).population,  # Ranked together again.
            arrays,
            others,
            evaluations=sum(each.evaluations_made for each in states),
            trials=sum(each.trials for each in states),
            broods=broods,
        )

    def tally(self, state: State) -> Tally:
        """Migrants tie the islands' starts together."""
        return Tally()

    def measures(self, task: Task) -> tuple[Measure[State], ...]:
        def on_one_island(measure: Callable[[State], float]) -> Callable[[State], float]:
            return lambda state: measure(self._first_with_memory(state))

        return tuple(replace(each, of=on_one_island(each.of)) for each in self.inner.measures(task))

    def picture(self, state: State, task: Task, scene: Scene) -> Picture | None:
        return self.inner.picture(self._first_with_memory(state), task, scene)

    def _first_with_memory(self, state: State) -> State:
        """What the inner method knows is kept for each island apart."""
        islands = (_island(state, place, rows) for place, rows in enumerate(self.groups(state)))
        return next((each for each in islands if each.arrays or each.others), state)

    def proof(self, state: State, task: Task) -> None:
        return None

    def chances_caption(self, population: Population, task: Task, generation: int) -> str:
        caption = self.inner.chances_caption(population, task, generation)
        if self.inner.chances(population, task, generation) is None:
            return caption
        return f"{caption} Each of the {self.count:,} islands has a part of its own."

    def outline(self) -> list[OutlineStep]:
        steps = self.inner.outline()
        loop = max(place for place, step in enumerate(steps) if step.depth == 0)
        steps[loop] = OutlineStep(0, f"Until a stop rule is met, on each of {self.count:,} islands:")
        if self.migrants:
            steps.append(OutlineStep(1, f"Every {counted(self.interval, 'generation')}, the best migrate"))
        return steps


def _island(state: State, place: int, rows: slice) -> State:
    return State(
        state.population.take(rows), unprefixed(state.arrays, place), unprefixed(state.others, place)
    )


def island_rows(size: int, islands: int) -> list[slice]:
    """Blocks of equal size. A population that is too small to be divided is one."""
    islands = islands if size >= 2 * islands else 1
    return [slice(*ends) for ends in pairwise(size * place // islands for place in range(islands + 1))]


def migration(scores: Floats, islands: list[slice], migrants: int) -> Integers:
    """Who is in each row after copies of each island's best have replaced the worst of the next, in a
    ring."""
    rows = np.arange(len(scores))
    ranked = [each.start + ranking(scores[each]) for each in islands]
    count = min(migrants, min(map(len, ranked)) // 2)
    for source, target in pairwise([*ranked, ranked[0]]):
        rows[target[len(target) - count :]] = source[:count]
    return rows


def _overtaken(scores: Floats, rows_after: Integers, islands: list[slice]) -> list[int]:
    """The islands on which a migrant is better than every native."""
    found = []
    for place, island in enumerate(islands):
        natives = np.arange(island.start, island.stop)
        if ranking(scores[np.append(natives, rows_after[island])])[0] >= len(natives):
            found.append(place)
    return found


def _blocks(sizes: list[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(sizes, initial=0))]
