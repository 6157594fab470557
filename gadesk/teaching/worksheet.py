"""One generation of a small population, worked out as it is on paper, by the engine's own operators."""

import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.core.random import KEYS_PER_STAGE, derive_key
from gadesk.core.resources import render
from gadesk.core.spec import Probability, Seed, Spec
from gadesk.encodings.binary import whole_numbers
from gadesk.evaluation.scores import tabulate
from gadesk.evaluation.task import Evaluation
from gadesk.operators.crossover.points import OnePoint
from gadesk.operators.mutation.bit_flip import BitFlip
from gadesk.operators.selection.roulette import Roulette
from gadesk.problems.onemax import OneMax
from gadesk.teaching.schemata import Bound, Schema

_MOST_STRINGS, _MOST_BITS, _MOST_TEXT = 40, 24, 5000
_FITNESS_NAMES = {"square": "the square of its value", "value": "its value", "ones": "its number of ones"}


class Worksheet(Spec):
    """What is typed into the worksheet. It is kept as typed, and read by `work_out`."""

    strings: str = Field("10110 00111 11010 01001", max_length=_MOST_TEXT)
    """The population: bit strings of one length, with spaces or commas between them."""

    fitness: Literal["square", "value", "ones"] = "square"
    """A string's fitness: the square of the number that it spells, that number, or its count of ones."""

    parents: str = Field("", max_length=_MOST_TEXT)
    """The pairs of parents by their numbers, such as 1,2 2,4. Leave it empty to spin the wheel."""

    cuts: str = Field("", max_length=_MOST_TEXT, title="Cut points")
    """For each pair, the number of bits before the cut, such as 4 2; 0 is no crossover. Leave it empty to
    draw them."""

    schemata: str = Field("", max_length=_MOST_TEXT)
    """Templates whose schema theorem bound is wanted, such as 1**** *10**."""

    crossover_rate: Probability = 1
    """The chance that a pair is crossed, for drawn cuts and in the schema theorem."""

    mutation_rate: Probability = 0
    """The chance that each bit of a child is flipped."""

    seed: Seed = 5  # With the default strings, no pair is one string twice, and a child beats them all.
    """Decides whatever is drawn."""


class Group(NamedTuple):
    strings: list[str]
    values: Integers
    fitness: Floats


class SchemaRow(NamedTuple):
    schema: Schema
    bound: Bound
    actual: int


@dataclass(frozen=True)
class Solution:
    sheet: Worksheet
    population: Group
    shares: Floats
    parents: Integers
    cuts: Integers
    """One for each pair; 0 where it is not crossed."""
    flips: list[list[int]]
    children: Group
    schemata: list[SchemaRow]

    @property
    def copies(self) -> Integers:
        return np.bincount(self.parents, minlength=len(self.shares))

    def html(self, page: Literal["exercise", "answers"] | None = None) -> str:
        """A page to print, or else only the filled-in tables."""
        return render("worksheet.html", solution=self, page=page, fitness=_FITNESS_NAMES[self.sheet.fitness])


def work_out(sheet: Worksheet) -> Solution:
    """An error's place is the name of the field."""
    genomes = _population(sheet.strings)
    size, length = genomes.shape
    pair_count, task, key = (
        (size + 1) // 2,
        OneMax.build({"length": length}).load(),
        derive_key(sheet.seed, 1),
    )
    population = _group(genomes, sheet)
    scores, wheel = tabulate(Evaluation(population.fitness), True, task.constraints), Roulette.build({})

    parents = _whole_numbers(sheet.parents, "parents", 2 * pair_count, 1, size) - 1
    if not len(parents):
        parents = wheel.select(scores, task, 0, 2 * pair_count, key).parents
    offspring, crossover = genomes[parents], OnePoint(rate=sheet.crossover_rate)
    cuts = _whole_numbers(sheet.cuts, "cuts", pair_count, 0, length - 1)
    if len(cuts):
        pairs = np.flatnonzero(cuts)
        crossover.apply(offspring, pairs, np.stack([cuts[pairs], np.full(len(pairs), length)], axis=1), task)
    else:
        crossed = crossover.cross(offspring, task, key + KEYS_PER_STAGE)
        cuts = np.zeros(pair_count, np.int64)
        cuts[crossed.pairs] = crossed.choices[:, 0]
    offspring = offspring[:size]
    sites = BitFlip(rate=sheet.mutation_rate).mutate(offspring, task, key + 2 * KEYS_PER_STAGE)

    try:
        schemata = [Schema.parse(word, length) for word in _words(sheet.schemata)]
    except InputError as error:
        raise InputError(error.cause, "schemata") from None
    rates = sheet.crossover_rate, sheet.mutation_rate
    return Solution(
        sheet=sheet,
        population=population,
        shares=wheel.probabilities(scores, task, 0),
        parents=parents,
        cuts=cuts,
        flips=[(sites[sites // length == child] % length + 1).tolist() for child in range(size)],
        children=_group(offspring, sheet),
        schemata=[
            SchemaRow(
                schema,
                schema.bound(genomes, population.fitness, *rates),
                int(schema.members(offspring).sum()),
            )
            for schema in schemata
        ],
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s,;()]+", text)


def _population(text: str) -> Genomes:
    strings = _words(text)
    if not 2 <= len(strings) <= _MOST_STRINGS:
        raise InputError(f"give from 2 to {_MOST_STRINGS} strings", "strings")
    for position, string in enumerate(strings, 1):
        if not re.fullmatch(f"[01]{{2,{_MOST_BITS}}}", string):
            raise InputError(
                f"string {position}, {excerpt(string)}, must be 2 to {_MOST_BITS} 0s and 1s", "strings"
            )
        if len(string) != len(strings[0]):
            raise InputError(
                f"string {position} has {len(string)} bits, but the first has {len(strings[0])}", "strings"
            )
    return np.array([list(map(int, string)) for string in strings], np.uint8)


def _whole_numbers(text: str, place: str, count: int, low: int, high: int) -> Integers:
    words = re.findall(r"[^\s,;()x×&+-]+", text)
    for word in words:
        if not (re.fullmatch("[0-9]{1,9}", word) and low <= int(word) <= high):
            raise InputError(f"{excerpt(word)} is not a whole number from {low} to {high}", place)
    if words and len(words) != count:
        raise InputError(f"give {count} numbers or none, not {len(words)}", place)
    return np.array(list(map(int, words)), np.int64)


def _group(genomes: Genomes, sheet: Worksheet) -> Group:
    values = whole_numbers(genomes)
    fitness = {"square": values**2, "value": values, "ones": genomes.sum(axis=1)}[sheet.fitness]
    return Group(["".join(map(str, genome)) for genome in genomes], values, fitness.astype(float))
