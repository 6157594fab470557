"""How many tours of a population use each road, and the entropy of those counts."""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.exponential import logs
from gadesk.problems.tsp.edges.draft import Draft

_SLOTS = 16
"""Good tours use few roads from a city. Any more share the last slot."""


class Census(NamedTuple):
    ends: Array
    uses: Array
    entropies: Floats
    """What a road that so many tours use adds to the entropy."""

    @staticmethod
    def of(tours: Genomes, directed: bool) -> "Census":
        shares = np.arange(len(tours) + 2) / len(tours)
        shape = (tours.shape[1], _SLOTS)
        census = Census(
            np.full(shape, -1, np.int32), np.zeros(shape, np.int32), -shares * logs(shares.clip(1e-9))
        )
        _count(census, tours, directed)
        return census


@helper
def _slot(census: Census, origin: int, destination: int, directed: bool, occupy: bool) -> tuple[int, int]:
    city = np.uint32(origin if directed else min(origin, destination))
    other = destination if directed else max(origin, destination)
    slot = np.uint32(0)
    while slot < _SLOTS - 1 and census.ends[city, slot] != other and census.ends[city, slot] >= 0:
        slot = np.uint32(slot + 1)
    if occupy:
        census.ends[city, slot] = other
    return city, slot  # type: ignore[return-value]


@kernel
def _count(census: Census, tours: Genomes, directed: bool) -> None:
    for index in range(len(tours)):
        before = tours[index, -1]
        for city in tours[index]:
            census.uses[_slot(census, before, city, directed, True)] += 1
            before = city


@kernel
def entropy_lost(census: Census, draft: Draft, directed: bool, commit: bool) -> float:
    """If the child took its parent's place. With `commit`, it does."""
    lost = 0.0
    most = len(census.entropies) - 2
    for index in range(draft.changed[0]):
        port = draft.changed[index + 1]
        if draft.homes[port] == draft.mates[port]:
            continue
        for change in (-1, 1):
            mate = draft.mates[port] if change > 0 else draft.homes[port]
            if port & 1 == 1 if directed else port < mate:  # Each road has two ports.
                slot = _slot(census, port >> 1, mate >> 1, directed, commit)
                uses = min(max(census.uses[slot], int(change < 0)), most)
                lost += census.entropies[uses] - census.entropies[uses + change]
                if commit:
                    census.uses[slot] += change
    return lost
