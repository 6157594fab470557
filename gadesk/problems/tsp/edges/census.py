"""How many tours of a population use each road, and what one more use adds to the entropy of the counts."""

from functools import partial
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.exponential import logs
from gadesk.core.threads import split_filling
from gadesk.problems.tsp.edges.draft import CHANGES, Draft

_SLOTS = 16
"""Good tours use few roads from a city. Any more go uncounted, as they are mostly the rarest."""

_SLOT = np.dtype([("destination", np.int32), ("uses", np.int32)], align=True)


class Census(NamedTuple):
    slots: Array
    """For each city, a hash table of the cities that follow it."""
    rarities: Floats
    """What a tour adds to the entropy by using a road that so many others use."""

    @staticmethod
    def of(links: Array) -> "Census":
        """`links` has the city before and the city after each city, in each tour."""
        shares = np.arange(len(links) + 2) / len(links)
        slots = np.zeros((links.shape[1] // 2, _SLOTS), _SLOT)
        split_filling(partial(_count, links), slots, 1e-9 * links.size)
        return Census(slots, np.diff(-shares * logs(shares.clip(1e-9))))


@helper
def _slot(slots: Array, origin: int, destination: int) -> int:
    """The road's own slot, or else a free one, or else -1."""
    for probe in range(_SLOTS):
        slot = (destination + probe) & (_SLOTS - 1)
        found = slots[np.uint32(origin), slot]
        if (found.destination == destination) | (found.uses == 0):
            return slot
    return -1


@kernel
def _count(links: Array, first: int, slots: Array) -> None:
    for start in range(0, len(slots), 256):  # So many tables stay in the fastest cache.
        for tour in range(len(links)):
            for city in range(start, min(start + 256, len(slots))):
                destination = int(links[tour, np.uint32(2 * (first + city) + 1)])
                slot = _slot(slots, city, destination)
                if slot >= 0:
                    found = slots[np.uint32(city), slot]
                    found.destination = destination
                    found.uses += 1


@helper
def _uses(slots: Array, directed: bool, origin: int, destination: int) -> int:
    total = 0
    for _ in range(2 - directed):
        slot = _slot(slots, origin, destination)
        if slot >= 0:
            total += slots[np.uint32(origin), slot].uses
        origin, destination = destination, origin
    return total


@helper
def entropy_lost(census: Census, draft: Draft, directed: bool) -> float:
    """If the child took its parent's place."""
    lost = 0.0
    for index in range(draft.counts[CHANGES]):
        change = draft.changes[index]
        port, mate = change.port, change.was
        for sign in (1.0, -1.0):
            if port & 1 == 1 if directed else port < mate:  # Each road has two ports.
                is_parents = mate == draft.ports[np.uint32(port)].home
                others = _uses(census.slots, directed, port >> 1, mate >> 1) - is_parents
                lost += sign * census.rarities[np.uint32(max(others, 0))]
            mate = change.mate
    return lost
