"""A child in the making. Changing it and undoing that cost only as much as the roads that change."""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Genomes
from gadesk.core.jit import helper
from gadesk.problems.tsp.distances import distance
from gadesk.problems.tsp.network import Network

_PORT = np.dtype([("mate", np.int32), ("home", np.int32), ("span", float)], align=True)
"""`home` is its mate in the parent, and `span` the length of its road."""

_CHANGE = np.dtype([("port", np.int32), ("was", np.int32), ("mate", np.int32), ("span", float)], align=True)
"""A port's old and new mate, and the length of its old road."""

CHANGES, CUT_FOR, PIECES = range(3)
"""The counts: of the changes, of those that the pieces already allow for, and of the pieces."""

MOST_CHANGES_A_CITY = 4
"""In one trial. Its cycles change each port at most once, and each join of two loops changes four."""


class Draft(NamedTuple):
    ports: Array
    changes: Array
    counts: Array
    places: Array
    """Of each city in the parent."""
    starts: Array
    """The changes cut the parent into pieces. Piece i is `parent[starts[i]:starts[i + 1]]`."""
    pieces: Array
    """For a port at the end of a piece, that piece."""
    loops: Array
    """For each piece, the loop that it belongs to."""
    inside: Array
    """For each place, whether it is in the loop that is being joined to another."""

    @staticmethod
    def for_cities(count: int) -> "Draft":
        most_changes = 2 * MOST_CHANGES_A_CITY * count
        return Draft(
            ports=np.empty(2 * count, _PORT),
            changes=np.empty(most_changes, _CHANGE),
            counts=np.zeros(3, np.int64),
            places=np.empty(count, np.int32),
            starts=np.empty(most_changes, np.int32),
            pieces=np.empty(2 * count, np.int32),
            loops=np.empty(count, np.int32),
            inside=np.zeros(count, np.uint8),
        )


@helper
def begin(draft: Draft, network: Network, parent: Genomes) -> None:
    before = parent[-1]
    for place in range(len(parent)):
        city = parent[place]
        draft.places[np.uint32(city)] = place
        leaving = draft.ports[np.uint32(2 * before + 1)]
        entering = draft.ports[np.uint32(2 * city)]
        leaving.home = leaving.mate = 2 * city
        entering.home = entering.mate = 2 * before + 1
        leaving.span = entering.span = distance(network.metric, network.table, before, city)
        before = city
    draft.counts[CHANGES] = draft.counts[CUT_FOR] = 0


@helper
def join(draft: Draft, network: Network, origin: int, destination: int) -> float:
    """Lays a road from one port to another, and returns its length."""
    span = distance(network.metric, network.table, origin >> 1, destination >> 1)
    for _ in range(2):
        port = draft.ports[np.uint32(origin)]
        change = draft.changes[np.uint32(draft.counts[CHANGES])]
        draft.counts[CHANGES] += 1
        change.port, change.was, change.mate, change.span = origin, port.mate, destination, port.span
        port.mate, port.span = destination, span
        origin, destination = destination, origin
    return span


@helper
def undo(draft: Draft, kept: int) -> None:
    """Takes back all but the first so many changes."""
    for index in range(draft.counts[CHANGES] - 1, kept - 1, -1):
        change = draft.changes[np.uint32(index)]
        port = draft.ports[np.uint32(change.port)]
        port.mate, port.span = change.was, change.span
    draft.counts[CHANGES] = kept
    draft.counts[CUT_FOR] = 0


@helper
def free_port(draft: Draft, city: int, neighbour: int) -> int:
    """The port of the parent's road from a city to its neighbour, or -1 if that road has been replaced."""
    port = int(2 * city + (draft.ports[np.uint32(2 * city + 1)].home >> 1 == neighbour))
    return port if draft.ports[np.uint32(port)].mate == draft.ports[np.uint32(port)].home else -1


@helper
def take_cycle(draft: Draft, network: Network, cycle: Array, side: int) -> float:
    """Puts in a cycle's roads from the other parent, which displace its roads from this one.

    Returns the length that this saves, or minus infinity if an earlier change is in the way.
    """
    gain = 0.0
    for index in range(side, len(cycle), 2):  # Negative indices go round.
        one = free_port(draft, cycle[index - 1], cycle[index - 2])
        other = free_port(draft, cycle[index], cycle[index + 1 - len(cycle)])
        if min(one, other) < 0:
            return -np.inf
        gain += draft.ports[np.uint32(one)].span
        origin, destination = (one, other) if one & 1 else (other, one)
        gain -= join(draft, network, origin, destination)
    return gain
