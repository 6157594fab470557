"""A plugin that adds a problem and a method."""

from functools import cached_property

import numpy as np
from pydantic import Field

from gadesk.extending import (
    Binary,
    Evaluation,
    Goal,
    ListedMethod,
    OutlineStep,
    Population,
    Problem,
    State,
    Task,
    first_genomes,
    ranking,
)


class Stripes(Problem):
    """Find a string of bits in which all neighbours differ."""

    kind = "stripes"
    title = "Stripes"

    length: int = Field(20, ge=2, le=1000)
    """How many bits the string has."""

    def task_for(self, data):
        return StripesTask(self, data)


class StripesTask(Task):
    goals = (Goal("Changes", maximises=True),)

    @cached_property
    def encoding(self):
        return Binary(self.problem.length)

    def evaluate(self, genomes):
        return Evaluation((genomes[:, 1:] != genomes[:, :-1]).sum(axis=1, dtype=float))


class Umda(ListedMethod):
    """Each bit of a child is 1 as often as it is in the better half of the population."""

    kind = "umda"
    title = "Estimation of distribution (UMDA)"

    @classmethod
    def suits(cls, task):
        return isinstance(task.encoding, Binary) and not task.has_front

    def start(self, task, evaluate, keys):
        genomes = first_genomes(task, self.population, keys.next())
        return State(Population(genomes, evaluate(genomes, keys.next())))

    def step(self, state, task, evaluate, keys):
        order = ranking(state.population.scores)
        better = state.population.genomes[order[: (len(order) + 1) // 2]]
        shares = better.mean(axis=0).clip(0.05, 0.95)
        draws = np.random.default_rng(keys.next()).random((self.population, len(shares)))
        genomes = (draws < shares).astype(np.uint8)
        return State(Population(genomes, evaluate(genomes, keys.next())))

    def outline(self):
        return [OutlineStep(0, "Count the ones in the better half"), OutlineStep(0, "Draw a new population")]
