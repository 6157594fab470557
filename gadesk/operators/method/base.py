"""The contract of a search that is no genetic algorithm, and the choice of none."""

from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.random import KEYS_PER_STAGE, derive_key
from gadesk.evaluation.scores import width_of
from gadesk.evaluation.scoring import score
from gadesk.evaluation.task import Task
from gadesk.operators.base import Operator
from gadesk.operators.mutation.base import Mutation

REMEMBERED = 4


class Memory(NamedTuple):
    """What a search carries from one generation to the next, besides the population."""

    genomes: Genomes
    scores: Floats
    numbers: Floats
    """`REMEMBERED` of them."""


@dataclass
class Trail:
    """The candidates that make one generation of a baseline, in the order in which they were tried."""

    task: Task
    mutation: Mutation
    seed: int
    number: int
    earlier: int
    """The evaluations of all earlier generations."""
    room: int
    """How many more candidates this one takes."""
    done: int = 0
    _rounds: int = 0
    genomes: Genomes = field(init=False)
    scores: Floats = field(init=False)

    def __post_init__(self) -> None:
        encoding = self.task.encoding
        self.genomes = np.empty((self.room, encoding.length), encoding.dtype)
        self.scores = np.empty((self.room, width_of(self.task)))

    def key(self) -> int:
        self._rounds += 1
        return derive_key(self.seed, self.number, self._rounds)

    def add(self, genomes: Genomes) -> tuple[Genomes, Floats]:
        """Score some candidates and keep them. Returns the last."""
        rows = slice(self.done, self.done + len(genomes))
        self.genomes[rows], self.scores[rows] = genomes, score(self.task, genomes, self.key())
        return self.keep(len(genomes))

    def look(self, origin: Genomes, moves: Integers) -> Floats:
        """The scores of some neighbours. They are forgotten, and not counted, unless they are then kept."""
        rows, key = slice(self.done, self.done + len(moves)), self.key()
        neighbours = self.genomes[rows]
        neighbours[:] = origin
        self.mutation.apply(neighbours, self.mutation.sites_of(neighbours, moves), self.task, key)
        scores = self.scores[rows] = score(self.task, neighbours, key + KEYS_PER_STAGE)
        return scores

    def keep(self, count: int) -> tuple[Genomes, Floats]:
        self.done, self.room = self.done + count, self.room - count
        return self.genomes[self.done - 1 : self.done], self.scores[self.done - 1 : self.done]


class Method(Operator):
    breeds: ClassVar[bool] = False
    mutates: ClassVar[bool] = True

    @classmethod
    def suits(cls, task: Task) -> bool:
        return cls.breeds or not task.has_front

    def search(self, trail: Trail, memory: Memory | None) -> Memory | None:
        """Fill the trail."""
        raise NotImplementedError


class Genetic(Method):
    """A population evolves by selection, crossover and mutation."""

    kind = "genetic"
    title = "Genetic algorithm"
    order = 0
    breeds = True
