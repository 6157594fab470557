"""Edge assembly crossover, EAX (Nagata and Kobayashi 2013). Its choices are a key for each pair."""

from typing import Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Genomes, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import kernel
from gadesk.core.random import integers
from gadesk.core.threads import split
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import BOTH, OWN, Crossover
from gadesk.problems.tsp.distances import EXPLICIT
from gadesk.problems.tsp.edges.census import Census
from gadesk.problems.tsp.edges.cycles import Cycles, find_cycles, weigh_cycles
from gadesk.problems.tsp.edges.draft import Draft
from gadesk.problems.tsp.edges.trials import Rules, Trials, improve
from gadesk.problems.tsp.network import Network, has_network, links_of, network_of

_TOLERANCE_ON_MAPS, _TOLERANCE = 0.3, 2
"""In typical roads: those from a city to its second nearest. On a map, joining loops seldom gains much."""

_SECONDS_A_CITY = 5e-8
"""Roughly, for each pair."""


@kernel
def _breed(
    network: Network,
    census: Census,
    rules: Rules,
    links: Array,
    tours: Genomes,
    pairs: Integers,
    keys: Integers,
    draft: Draft,
    trials: Trials,
    cycles: Cycles,
    flag: bytearray,
) -> int:
    tried = 0
    for row in range(len(pairs)):
        if flag[0]:
            break
        first = 2 * pairs[row]
        found = find_cycles(links[first : first + 2], network.directed, keys[row], cycles)
        weigh_cycles(network, cycles, found)
        for side in range(2):
            tour, key = tours[first + side], keys[row] + 1 + side
            tried += improve(network, census, rules, draft, trials, cycles, found, tour, side, key, flag)
    return tried


class EdgeAssembly(Crossover):
    """A child is one parent with a few of its roads replaced by the other's, and any separate loops that
    this leaves joined up cheaply. Several children are tried for each parent, and it takes over the changes
    of the best.

    It inherits roads rather than places, and is the best crossover known for tours. It works best when
    everyone breeds once and a child replaces its own parent.
    """

    kind = "edge_assembly"
    title = "Edge assembly (EAX)"
    order = 13

    children: int = Field(30, ge=1, le=1000, title="Trial children")
    """How many compete for each change that a parent takes over. Parents that differ in more places get
    several changes at once. They are reported as trials, apart from the evaluations."""

    keeps: Literal["diversity", "shortest"] = "diversity"
    """Which of the shorter children is the best: the one that gains most for the variety of roads (their
    entropy) that the population loses by it, or simply the shortest."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return has_network(task)

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        return integers(key, len(pairs), 2**52)[:, None] << 8

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> int:
        network = network_of(task)
        count = offspring.shape[1]
        if count <= 2:
            return 0
        links = links_of(offspring, True)
        census = Census.of(links)
        typical = abs(float(network.spans[:, 1].mean()))
        tolerance = typical * (_TOLERANCE if network.metric == EXPLICIT else _TOLERANCE_ON_MAPS)
        rules = Rules(self.children, self.keeps == "diversity", tolerance)
        keys = np.ascontiguousarray(choices[:, 0])

        def breed(rows: slice) -> int:
            scratch = Draft.for_cities(count), Trials.for_cities(count), Cycles.for_cities(count)
            with polled() as flag:
                return _breed(
                    network, census, rules, links, offspring, pairs[rows], keys[rows], *scratch, flag
                )

        return sum(split(breed, len(pairs), _SECONDS_A_CITY * count * len(pairs)))

    def origins(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        """A city counts as inherited from whichever parent had the road that leads on from it."""
        links = links_of(parents, False).reshape(2, -1, 2)[:, children]
        own, other = (links == np.roll(children, -1, axis=1)[..., None]).any(axis=-1)
        kept, taken = np.where(OWN, other, own), np.where(OWN, own, other)
        return np.where(kept, OWN, np.where(taken, 1 - OWN, BOTH))

    def exchanged(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        return np.asarray(self.origins(children, parents, choice) != OWN)
