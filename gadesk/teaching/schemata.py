"""Schemata of bit strings, and Holland's schema theorem."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.engine.generation import Generation
from gadesk.engine.recipe import Recipe
from gadesk.evaluation.scores import OBJECTIVE, VIOLATION
from gadesk.methods.genetic import Genetic
from gadesk.operators.crossover.points import OnePoint
from gadesk.operators.replacement.generational import Generational
from gadesk.operators.selection.roulette import Roulette

_MOST_SUGGESTED_FROM = 2000
_LONGEST_NAME = 12
MOST_SCHEMATA = 12


class Bound(NamedTuple):
    """The theorem's factors. Their product is the least count to expect in the next generation."""

    members: int
    mean: float
    population_mean: float
    survives_crossover: float
    survives_mutation: float

    @property
    def advantage(self) -> float:
        return self.mean / self.population_mean if self.population_mean else 1.0

    @property
    def value(self) -> float:
        return (
            self.members * self.advantage * self.survives_crossover * self.survives_mutation
            if self.members
            else 0.0
        )


@dataclass(frozen=True)
class Schema:
    template: str

    @staticmethod
    def parse(text: str, length: int) -> "Schema":
        """A template that is too short is free in the remaining bits."""
        template = re.sub(r"[#xX.?]", "*", "".join(text.split()))
        stray = re.search(r"[^01*]", template)
        if stray:
            raise InputError(f"a template has only 0, 1 and *, not {excerpt(stray[0])}")
        if len(template.rstrip("*")) > length:
            raise InputError(f"the template has {len(template):,} places, but a string has only {length:,}")
        return Schema(template[:length].ljust(length, "*"))

    @cached_property
    def _codes(self) -> Array:
        return np.frombuffer(self.template.encode(), np.uint8)

    @cached_property
    def places(self) -> Integers:
        return np.flatnonzero(self._codes != ord("*"))

    @property
    def order(self) -> int:
        return len(self.places)

    @property
    def name(self) -> str:
        """Short, however long the strings are."""
        if not self.order:
            return "all strings"
        if len(self.template) <= _LONGEST_NAME:
            return self.template
        if self.places[-1] < _LONGEST_NAME:
            return f"{self.template[: self.places[-1] + 2]}…"
        return f"{self.template.strip('*')} from bit {self.places[0] + 1:,}"

    @property
    def defining_length(self) -> int:
        return int(np.ptp(self.places)) if self.order else 0

    def members(self, genomes: Genomes) -> Array:
        return np.asarray((genomes[:, self.places] == self._codes[self.places] - ord("0")).all(axis=1))

    def toggled(self, place: int, bit: int) -> "Schema":
        """With a place fixed to this bit or, if it already is, set free."""
        symbol = "*" if self.template[place] == str(bit) else str(bit)
        return Schema(self.template[:place] + symbol + self.template[place + 1 :])

    def bound(self, genomes: Genomes, fitness: Floats, crossover_rate: float, mutation_rate: float) -> Bound:
        members = self.members(genomes)
        return Bound(
            members=int(members.sum()),
            mean=_mean(fitness[members]),
            population_mean=_mean(fitness),
            survives_crossover=1 - crossover_rate * self.defining_length / max(1, len(self.template) - 1),
            survives_mutation=(1 - mutation_rate) ** self.order,
        )

    def bound_in(self, generation: Generation, recipe: Recipe) -> Bound:
        rates = recipe.algorithm.crossover.rate, recipe.algorithm.mutation.rate
        return self.bound(generation.genomes, generation.scores[:, OBJECTIVE], *rates)


def parse_schemata(text: str, length: int) -> list[Schema]:
    """Templates with commas, semicolons or line ends between them. There is always at least one."""
    templates = [each for each in re.split(r"[,;\n]", text) if each.strip()] or [""]
    if len(templates) > MOST_SCHEMATA:
        raise InputError(f"at most {MOST_SCHEMATA} schemata can be traced at once")
    return [Schema.parse(each, length) for each in templates]


def _mean(values: Floats) -> float:
    valid = values[~np.isnan(values)]
    return float(valid.mean()) if len(valid) else math.nan


def broken_assumptions(generation: Generation, recipe: Recipe) -> list[str]:
    """The ways in which the next step departs from the algorithm that the theorem is about."""
    task, algorithm, scores = recipe.task, recipe.algorithm, generation.scores
    if not isinstance(algorithm.method, Genetic):
        return ["the method is not a genetic algorithm"]
    on_raw_fitness = isinstance(algorithm.selection, Roulette) and algorithm.selection.scaling == "none"
    departures = {
        "selection is not in proportion to raw fitness": not on_raw_fitness,
        "the score is minimised": not task.maximises,
        "some scores are negative": task.maximises and bool((scores[:, OBJECTIVE] < 0).any()),
        "some individuals are infeasible or invalid": bool(scores[:, VIOLATION].any()),
        "crossover is not one-point": type(algorithm.crossover) is not OnePoint
        and algorithm.crossover.rate > 0,
        "elites are kept": algorithm.elites > 0 and algorithm.replacement.uses_elites,
        "children do not replace all their parents": type(algorithm.replacement) is not Generational,
        "children are improved after mutation": not algorithm.improvement.idle,
        "the population is divided into islands": algorithm.islands > 1,
        "fitness is shared": algorithm.sharing is not None,
        "the population changes its size": algorithm.population != len(scores),
    }
    return [text for text, holds in departures.items() if holds]


class Growth(NamedTuple):
    schema: Schema
    before: float
    after: float
    """Shares of the population."""


def fastest_growing(earlier: Genomes, later: Genomes, count: int = 3, order: int = 4) -> list[Growth]:
    """Runs of `order` neighbouring bits whose share has risen most. They do not overlap."""
    length = later.shape[1]
    order = min(order, length)
    starts, patterns = length - order + 1, 2**order

    def shares(genomes: Genomes) -> Floats:
        genomes = genomes[:: 1 + len(genomes) // _MOST_SUGGESTED_FROM]
        codes = sum(genomes[:, bit : bit + starts] << (order - 1 - bit) for bit in range(order))
        return np.array([np.mean(codes == pattern, axis=0) for pattern in range(patterns)])

    before, after = shares(earlier), shares(later)
    rise, found = after - before, list[Growth]()
    while len(found) < count and rise.max() > 0:
        pattern, start = map(int, np.unravel_index(rise.argmax(), rise.shape))
        schema = Schema(("*" * start + f"{pattern:0{order}b}").ljust(length, "*"))
        found.append(Growth(schema, before[pattern, start], after[pattern, start]))
        rise[:, max(0, start - order + 1) : start + order] = 0
    return found
