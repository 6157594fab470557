"""Edge assembly crossover, EAX (Nagata and Kobayashi 2013). Its choices are a key for each pair."""

from typing import Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Floats, Genomes, Integers
from gadesk.core.interruption import polled
from gadesk.core.jit import kernel
from gadesk.core.memory import copy
from gadesk.core.random import first_state, integers, next_below, stream_from_state
from gadesk.evaluation.task import Task
from gadesk.operators.crossover.base import BOTH, OWN, Crossover
from gadesk.problems.tsp.distances import distance
from gadesk.problems.tsp.edges.census import Census, entropy_lost
from gadesk.problems.tsp.edges.cycles import find_cycles
from gadesk.problems.tsp.edges.draft import (
    Draft,
    begin,
    close_loops,
    join,
    restore,
    take_cycle,
    write_out,
)
from gadesk.problems.tsp.network import Network, has_network, links_of, network_of

_TOLERANCE = 2
"""Joining loops may gain a little too, so a cycle is tried that loses up to so many typical roads."""

_COMBINATIONS = 5
"""Where single cycles do not use up the trials, so many take a few cycles at once."""


@kernel
def _weigh_cycles(network: Network, cities: Array, ends: Array, gains: Floats) -> None:
    """How much shorter parent 0 gets by each. Parent 1 gets longer by as much."""
    for cycle in range(len(gains)):
        own = cities[ends[cycle] : ends[cycle + 1]]
        gains[cycle] = 0
        for index in range(0, len(own), 2):
            gains[cycle] += distance(network.metric, network.table, own[index], own[index + 1])
            gains[cycle] -= distance(network.metric, network.table, own[index], own[index - 1])


@kernel
def _best_child(
    network: Network,
    draft: Draft,
    census: Census,
    tour: Genomes,
    side: int,
    cycles: tuple[Array, Array, Floats],
    settings: tuple[int, bool, int, float],
    spare: Array,
    flag: bytearray,
) -> int:
    """Turns a parent into the best of its trial children, if any is shorter. Returns how many there were."""
    cities, ends, gains = cycles
    children, keeps_diversity, key, tolerance = settings
    stream = stream_from_state(first_state(key))
    order = spare[0]
    kept = spare[1:]
    promising = 0
    sign = 1 - 2 * side
    slack = network.slack
    for cycle in range(len(gains)):
        if sign * gains[cycle] > slack - tolerance:
            other = next_below(stream, promising + 1)
            order[promising] = order[other]
            order[other] = cycle
            promising += 1
    if not promising:
        return 0
    for place in range(children, promising):  # Among thousands, one that gains far more must not be missed.
        if sign * gains[order[place]] > sign * gains[order[0]]:
            order[0], order[place] = order[place], order[0]
    begin(draft, network, tour)
    best = 0.0
    changes = 0
    trials = min(children, promising + (_COMBINATIONS if len(gains) > 1 else 0))
    for trial in range(trials):
        if flag[0]:
            break
        gain = 0.0
        if trial < promising:
            cycle = order[trial]
            take_cycle(draft, network, cities[ends[cycle] : ends[cycle + 1]], side)
            gain = sign * gains[cycle]
        else:
            centre = order[next_below(stream, promising)]
            for cycle in range(len(gains)):
                if cycle == centre or next_below(stream, len(gains)) < 2:
                    take_cycle(draft, network, cities[ends[cycle] : ends[cycle + 1]], side)
                    gain += sign * gains[cycle]
        if gain > slack - tolerance:
            gain -= close_loops(draft, network, tour, gain + tolerance)
        if gain > slack:
            merit = (
                gain / max(entropy_lost(census, draft, network.directed, False), 1e-9)
                if keeps_diversity
                else gain
            )
            if merit > best:
                best = merit
                changes = draft.changed[0]
                copy(draft.changed[1 : changes + 1], kept[0])
                for index in range(changes):
                    kept[1, index] = draft.mates[kept[0, index]]
        restore(draft)
    for index in range(changes):
        join(draft, kept[0, index], kept[1, index], 0.0)
    if changes:
        entropy_lost(census, draft, network.directed, True)
        write_out(draft, tour)
        restore(draft)
    return trials


class EdgeAssembly(Crossover):
    """A child is one parent with a few of its roads replaced by the other's, and any separate loops that
    this leaves joined up cheaply. Several children are tried for each parent, and one that is shorter is
    kept.

    It inherits roads rather than places, and is the best crossover known for tours. It works best when
    everyone breeds once and a child replaces its own parent.
    """

    kind = "edge_assembly"
    title = "Edge assembly (EAX)"
    order = 13

    children: int = Field(30, ge=1, le=1000, title="Trial children")
    """How many are tried for each parent. They are reported as trials, apart from the evaluations."""

    keeps: Literal["diversity", "shortest"] = "diversity"
    """Which shorter child takes the parent's place: the one that gains most for the variety of roads (their
    entropy) that the population loses by it, or simply the shortest."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return has_network(task)

    def draw(self, offspring: Genomes, pairs: Integers, task: Task, key: int) -> Array:
        return integers(key, len(pairs), 2**52)[:, None] << 8

    def apply(self, offspring: Genomes, pairs: Integers, choices: Array, task: Task) -> int:
        network = network_of(task)
        count = offspring.shape[1]
        trials = 0
        if count <= 2:
            return 0
        draft = Draft.for_cities(count)
        census = Census.of(offspring, network.directed)
        unused, walk, spare, (cities, ends) = (
            np.zeros((rows, 2 * count + 2), np.int32) for rows in (2, 2, 3, 2)
        )
        tolerance = _TOLERANCE * abs(float(network.spans[:, :2][:, -1].mean()))
        for pair, key in zip(pairs.tolist(), choices[:, 0].tolist(), strict=True):
            parents = offspring[2 * pair : 2 * pair + 2]
            gains = np.empty(find_cycles(parents, network.directed, key, unused, walk, cities, ends))
            if not len(gains):
                continue
            _weigh_cycles(network, cities, ends, gains)
            with polled() as flag:
                for side in range(2):
                    settings = self.children, self.keeps == "diversity", key + 1 + side, tolerance
                    trials += _best_child(
                        network,
                        draft,
                        census,
                        parents[side],
                        side,
                        (cities, ends, gains),
                        settings,
                        spare,
                        flag,
                    )
        return trials

    def origins(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        """A city counts as inherited from whichever parent had the road that leads on from it."""
        links = links_of(parents, False).reshape(2, -1, 2)[:, children]
        own, other = (links == np.roll(children, -1, axis=1)[..., None]).any(axis=-1)
        kept, taken = np.where(OWN, other, own), np.where(OWN, own, other)
        return np.where(kept, OWN, np.where(taken, 1 - OWN, BOTH))

    def exchanged(self, parents: Genomes, children: Genomes, choice: Array) -> Array:
        return np.asarray(self.origins(children, parents, choice) != OWN)
