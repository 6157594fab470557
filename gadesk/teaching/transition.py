"""One generation becoming the next, read from the records that the step left.

Everyone has a number: first the rows of the generation before, then each birth in turn.
"""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.engine.generation import Generation
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.evaluator import NotLogged
from gadesk.evaluation.own.running import Answering, answering
from gadesk.evaluation.return_log import ReturnLog
from gadesk.evaluation.scores import FITNESS, VIOLATION, Population
from gadesk.methods.genetic import MUTATE_KEYS
from gadesk.methods.records import trace
from gadesk.operators.crossover.base import OWN

COPY, CROSSOVER, MUTATION, CROSSOVER_AND_MUTATION = range(4)
MAKERS = ("copy", "crossover", "mutation", "crossover and mutation")


class Mating(NamedTuple):
    """Two parents and their children. There is one child if the other was dropped for lack of a place."""

    pool: Generation
    """The population, or the island, as it was when the parents were chosen."""
    first_row: int
    """Where that island starts."""
    parents: Integers
    marbles: Floats | None
    contestants: Integers | None
    was_crossed: bool
    exchanged: Array
    origins: Array
    crossed: Genomes
    mutated: Genomes
    mutated_origins: Array
    mutated_genes: Array
    children: Genomes
    """After any improvement step."""
    scores: Floats
    rows: list[int | None]
    """Where each child is in the new generation, if it got there."""


@dataclass(frozen=True, eq=False)
class Transition:
    before: Generation
    after: Generation
    recipe: Recipe
    returns: ReturnLog = field(default_factory=ReturnLog)
    """What any operators of the user's own returned."""
    _replayed: dict[str, tuple[int, Genomes, Genomes]] = field(default_factory=dict)

    @property
    def size(self) -> int:
        """The number of the first birth."""
        return len(self.before.genomes)

    @cached_property
    def _traced(self) -> tuple[Integers, Integers]:
        return trace(self.after.broods, self.size)

    @property
    def survivors(self) -> Integers:
        """Who fills each row of the new generation."""
        return self._traced[0]

    @property
    def parents(self) -> Integers:
        """For each birth, the parent that it began as a copy of, and that one's mate."""
        return self._traced[1]

    @cached_property
    def scores(self) -> Floats:
        return np.concatenate(
            [self.before.population.ranked_scores, *(brood.scores for brood in self.after.broods)]
        )

    def genomes(self) -> Genomes:
        return np.concatenate([self.before.genomes, *(brood.offspring for brood in self.after.broods)])

    @cached_property
    def makers(self) -> Integers:
        """For each birth, the operators that worked on it."""
        makers = []
        for brood in self.after.broods:
            made = np.zeros(len(brood.selected.parents), np.int64)
            made.reshape(-1, 2)[brood.crossed.pairs] = CROSSOVER
            made[brood.mutated.ravel() // brood.offspring.shape[1]] |= MUTATION
            makers.append(made[: len(brood.scores)])
        return np.concatenate(makers)

    @cached_property
    def improved(self) -> Array:
        """For each birth, whether it beats every parent that had a part in it."""
        children = self.scores[self.size :]
        own, mate = (_better(children, self.scores[parent]) for parent in self.parents.T)
        return np.asarray(own & (mate | (self.makers & CROSSOVER == 0)))

    @cached_property
    def tally(self) -> Integers:
        """For each maker: a row of births, and a row of those that improved."""
        return np.array(
            [np.bincount(made, minlength=len(MAKERS)) for made in (self.makers, self.makers[self.improved])]
        )

    @cached_property
    def profile(self) -> Floats:
        return self.recipe.task.encoding.profile(self.after.genomes)

    @cached_property
    def _matings(self) -> list[tuple[int, int, int]]:
        """The round of each, its pair within the round, and the number of its first child."""
        found, born = [], self.size
        for round_number, brood in enumerate(self.after.broods):
            found += [(round_number, first // 2, born + first) for first in range(0, len(brood.scores), 2)]
            born += len(brood.scores)
        return found

    @property
    def mating_count(self) -> int:
        return len(self._matings)

    def mating_of(self, row: int) -> int | None:
        """The mating that made a row of the new generation. A survivor has none."""
        return self._mating_that_bore(self.survivors[row]) if self.survivors[row] >= self.size else None

    def _mating_that_bore(self, who: int) -> int:
        return bisect_right(self._matings, who, key=lambda mating: mating[2]) - 1

    def improved_by(self, birth: int) -> str:
        """The name of the improvement step, if it changed this birth."""
        improvement = self.recipe.algorithm.improvement
        if improvement.idle:
            return ""
        index = self._mating_that_bore(self.size + birth)
        mating, side = self.mating(index), self.size + birth - self._matings[index][2]
        return (
            "" if np.array_equal(mating.children[side], mating.mutated[side]) else improvement.title.lower()
        )

    def mating(self, index: int) -> Mating:
        """The engine's own operators carry out the recorded choices again, stopping between stages."""
        round_number, pair, first_child = self._matings[index]
        task, algorithm = self.recipe.task, self.recipe.algorithm
        brood, two = self.after.broods[round_number], slice(2 * pair, 2 * pair + 2)
        pool = self.before
        if round_number or brood.pool.stop < self.size:
            alive = trace(self.after.broods[:round_number], self.size)[0][brood.pool]
            pool = pool.showing(Population(self.genomes()[alive], self.scores[alive]))

        if self._replayed.get("round", (-1,))[0] != round_number:  # A crossover may be costly.
            offspring = pool.genomes[brood.selected.parents]
            algorithm.crossover.apply(offspring, brood.crossed.pairs, brood.crossed.choices, task)
            changed = offspring[: len(brood.scores)].copy()
            try:
                with answering(Answering(self.returns)):
                    algorithm.mutation.again(changed, brood.mutated, task, brood.key + MUTATE_KEYS)
            except NotLogged:  # A full log has dropped it since. Only an improvement could have come after.
                changed = brood.offspring
            self._replayed["round"] = round_number, offspring, changed
        _, all_crossed, offspring = self._replayed["round"]
        parents, crossed = pool.genomes[brood.selected.parents[two]], all_crossed[two]

        exchanged, origins = np.zeros(parents.shape, bool), np.broadcast_to(OWN, parents.shape)
        choices = brood.crossed.choices[brood.crossed.pairs == pair]
        for choice in choices:
            exchanged = algorithm.crossover.exchanged(parents, crossed, choice)
            origins = algorithm.crossover.origins(parents, crossed, choice)
        mutated = offspring[two]
        sources = np.array(list(map(task.encoding.align, crossed, mutated)))
        rows = [np.flatnonzero(self.survivors == first_child + child) for child in range(len(mutated))]
        marbles, contestants = brood.selected.marbles, brood.selected.contestants
        return Mating(
            pool=pool,
            first_row=brood.pool.start,
            parents=brood.selected.parents[two],
            marbles=None if marbles is None else marbles[two],
            contestants=None if contestants is None else contestants[two],
            was_crossed=len(choices) > 0,
            exchanged=exchanged,
            origins=origins,
            crossed=crossed,
            mutated=mutated,
            mutated_origins=np.take_along_axis(origins[: len(mutated)], sources, axis=1),
            mutated_genes=sources < 0,
            children=brood.offspring[two],
            scores=brood.scores[two],
            rows=[int(row[0]) if len(row) else None for row in rows],
        )


def _better(some: Floats, others: Floats) -> Array:
    fitter = (some[:, VIOLATION] == others[:, VIOLATION]) & (some[:, FITNESS] > others[:, FITNESS])
    return np.asarray((some[:, VIOLATION] < others[:, VIOLATION]) | fitter)
