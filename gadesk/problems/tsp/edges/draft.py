"""A child in the making. Changing and restoring it costs only as much as the roads that change."""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.jit import helper, kernel
from gadesk.problems.tsp.distances import distance
from gadesk.problems.tsp.network import Network

_USUAL_REACH = 10
_MOST_CHANGED = 200


class Draft(NamedTuple):
    places: Array
    """Of each city in the parent."""
    homes: Array
    """Each port's mate in the parent."""
    mates: Array
    home_spans: Floats
    spans: Floats
    """The length of the road at each port."""
    changed: Array
    """How many ports have changed, and then those ports."""
    is_changed: Array
    cuts: Array
    """The places after which the parent is cut. Piece i lies between cuts i - 1 and i."""
    pieces: Array
    """For a port at a cut, its piece."""
    loops: Array
    """For each piece, the loop that it belongs to."""
    sizes: Array
    members: Array
    inside: Array

    @staticmethod
    def for_cities(count: int) -> "Draft":
        types = {"is_changed": np.uint8, "inside": np.uint8, "home_spans": float, "spans": float}
        return Draft(*(np.zeros(2 * count + 1, types.get(name, np.int32)) for name in Draft._fields))


@helper
def begin(draft: Draft, network: Network, parent: Genomes) -> None:
    before = parent[-1]
    for place in range(len(parent)):
        city = parent[place]
        leaving = np.uint32(2 * before + 1)
        entering = np.uint32(2 * city)
        draft.places[np.uint32(city)] = place
        draft.homes[leaving] = draft.mates[leaving] = entering
        draft.homes[entering] = draft.mates[entering] = leaving
        span = distance(network.metric, network.table, before, city)
        draft.home_spans[leaving] = draft.spans[leaving] = draft.home_spans[entering] = draft.spans[
            entering
        ] = span
        before = city


@helper
def join(draft: Draft, one: int, other: int, span: float) -> None:
    for port, mate in ((np.uint32(one), np.uint32(other)), (np.uint32(other), np.uint32(one))):
        draft.mates[port] = mate
        draft.spans[port] = span
        if not draft.is_changed[port]:
            draft.changed[0] += 1
            draft.changed[np.uint32(draft.changed[0])] = port
            draft.is_changed[port] = 1


@helper
def restore(draft: Draft) -> None:
    for index in range(draft.changed[0]):
        port = np.uint32(draft.changed[index + 1])
        draft.mates[port] = draft.homes[port]
        draft.spans[port] = draft.home_spans[port]
        draft.is_changed[port] = 0
    draft.changed[0] = 0


@helper
def _port(draft: Draft, city: int, neighbour: int) -> int:
    return int(2 * city + (draft.homes[np.uint32(2 * city + 1)] >> 1 == neighbour))


@helper
def take_cycle(draft: Draft, network: Network, cycle: Array, side: int) -> None:
    """Puts in a cycle's roads from the other parent, which displace its roads from this one."""
    size = len(cycle)
    for index in range(side, size, 2):  # Negative indices go round.
        one, other = cycle[index - 1], cycle[index]
        port = _port(draft, one, cycle[index - 2])
        other_port = _port(draft, other, cycle[index + 1 - size])
        origin, destination = (one, other) if port & 1 else (other, one)
        join(draft, port, other_port, distance(network.metric, network.table, origin, destination))


@helper
def _sort(values: Array) -> None:
    gap = 1
    while gap < len(values) // 9:
        gap = 3 * gap + 1
    while gap:
        for index in range(gap, len(values)):
            value = values[index]
            place = index
            while place >= gap and values[np.uint32(place - gap)] > value:
                values[np.uint32(place)] = values[np.uint32(place - gap)]
                place -= gap
            values[np.uint32(place)] = value
        gap //= 3


@helper
def _find_loops(draft: Draft, parent: Genomes) -> tuple[int, int]:
    """Returns the numbers of pieces and of loops."""
    count = len(parent)
    pieces = 0
    loops = 0
    cuts = draft.cuts
    for index in range(draft.changed[0]):
        cuts[pieces] = draft.places[draft.changed[index + 1] >> 1]
        pieces += draft.changed[index + 1] & 1
    _sort(cuts[:pieces])
    for piece in range(pieces):
        leaving = 2 * parent[cuts[piece]] + 1
        draft.pieces[leaving] = piece
        draft.loops[piece] = -1
        draft.pieces[draft.homes[leaving]] = piece + 1 if piece + 1 < pieces else 0
    for first in range(pieces):
        piece = first
        forwards = True
        draft.sizes[loops] = 0
        while draft.loops[piece] < 0:
            earlier = cuts[piece - 1] if piece else cuts[pieces - 1] - count
            draft.loops[piece] = loops
            draft.sizes[loops] += cuts[piece] - earlier
            port = draft.mates[2 * parent[cuts[piece]] + 1 if forwards else 2 * parent[earlier + 1]]
            piece = draft.pieces[port]
            forwards = port & 1 == 0
        loops += draft.sizes[loops] > 0
    return pieces, loops


@kernel
def close_loops(draft: Draft, network: Network, parent: Genomes, allowance: float) -> float:
    """Joins the smallest loop to a neighbouring one as cheaply as it can, until one tour is left.

    Returns what that adds to the length, or infinity once that is likely to pass the allowance.
    """
    metric, table, directed, near, near_spans, _, _ = network
    mates = draft.mates
    spans = draft.spans
    members = draft.members
    inside = draft.inside
    cuts = draft.cuts
    pieces, loops = _find_loops(draft, parent)
    count = len(parent)
    added = 0.0
    for _ in range(loops - 1):
        smallest = 0
        size = 0
        for loop in range(loops):
            smallest = loop if draft.sizes[loop] < draft.sizes[smallest] else smallest
        for piece in range(pieces):
            if draft.loops[piece] == smallest:
                for place in range(cuts[piece - 1] if piece else cuts[pieces - 1] - count, cuts[piece]):
                    city = parent[place + 1]
                    members[np.uint32(size)] = city
                    inside[np.uint32(city)] = 1
                    size += 1
        least = allowance - added
        own = -1
        foreign = -1
        first_span = 0.0
        cut_off = False
        for attempt in range(2):
            reach = near.shape[1] if attempt else min(_USUAL_REACH, near.shape[1])
            for index in range(size):
                city = np.uint32(members[index])
                longest = max(spans[2 * city], spans[2 * city + 1])
                for rank in range(reach):
                    span = near_spans[city, rank]
                    other = np.uint32(near[city, rank])
                    if span - longest >= least:
                        cut_off = True
                        break
                    if inside[other]:
                        continue
                    for pairing in range(1 if directed else 4):
                        port = np.uint32(2 * city + 1 - (pairing & 1))
                        other_port = np.uint32(2 * other + (pairing >> 1))
                        cost = span - spans[port] - spans[other_port]
                        if cost < least:
                            cost += distance(metric, table, mates[other_port] >> 1, mates[port] >> 1)
                            if cost < least:
                                least = cost
                                own = int(port)
                                foreign = int(other_port)
                                first_span = span
            if own >= 0 or cut_off:
                break
        # A loop of whole clusters has no near neighbour outside it, but the changed roads lead there.
        changed = draft.changed[1 : 1 + min(draft.changed[0], _MOST_CHANGED)]
        for inner in changed:
            if size <= near.shape[1]:
                break
            long = spans[inner] > near_spans[inner >> 1, -1] and inside[inner >> 1] == 1
            if not long or (directed and not inner & 1):
                continue
            for outer in changed:
                if not (inside[outer >> 1] or (directed and outer & 1)):
                    span = distance(metric, table, inner >> 1, outer >> 1)
                    cost = (
                        span
                        + distance(metric, table, mates[outer] >> 1, mates[inner] >> 1)
                        - spans[inner]
                        - spans[outer]
                    )
                    if cost < least:
                        least = cost
                        own = int(inner)
                        foreign = int(outer)
                        first_span = span
        for index in range(size):
            inside[np.uint32(members[index])] = 0
        if own < 0:
            return np.inf
        own_mate = mates[own]
        foreign_mate = mates[foreign]
        added += least
        join(draft, own, foreign, first_span)
        join(draft, own_mate, foreign_mate, distance(metric, table, foreign_mate >> 1, own_mate >> 1))
        piece = 0
        while piece < pieces and cuts[piece] < draft.places[foreign >> 1]:
            piece += 1
        host = draft.loops[piece if piece < pieces else 0]
        for piece in range(pieces):
            draft.loops[piece] = host if draft.loops[piece] == smallest else draft.loops[piece]
        draft.sizes[host] += size
        draft.sizes[smallest] = count + 1
    return added


@helper
def write_out(draft: Draft, tour: Genomes) -> None:
    port = 2 * tour[0]
    for place in range(len(tour)):
        tour[place] = port >> 1
        port = draft.mates[np.uint32(port ^ 1)]
