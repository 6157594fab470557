"""The separate loops into which a changed tour falls, and joining them up."""

import numpy as np

from gadesk.core.arrays import Array, Genomes
from gadesk.core.jit import helper
from gadesk.problems.tsp.distances import EXPLICIT, distance
from gadesk.problems.tsp.edges.draft import CHANGES, CUT_FOR, PIECES, Draft, join
from gadesk.problems.tsp.network import Network

_USUAL_REACH = 10
"""A city's further neighbours are tried only if these few are all within its own loop."""

_DEPTH = 10
"""On a map, a cheap join is nearly always close to a changed road. So only so many cities are tried at each
end of a piece."""

_MOST_LONG_ROADS = 200


@helper
def _sort(values: Array, unsorted: int) -> None:
    """Shellsort. While only the last few are out of order, it is insertion sort."""
    gap = 1
    while gap < unsorted // 9:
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
def _cut(draft: Draft, parent: Genomes) -> int:
    """Brings the pieces up to date with the changes, and returns how many there are."""
    counts, starts = draft.counts, draft.starts
    known = counts[PIECES] if counts[CUT_FOR] else 1
    starts[0] = 0
    listed = known
    for index in range(counts[CUT_FOR], counts[CHANGES]):
        port = draft.changes[np.uint32(index)].port
        starts[np.uint32(listed)] = draft.places[np.uint32(port >> 1)]
        listed += 1 - (port & 1)
    _sort(starts[:listed], listed - known)
    starts[listed] = len(parent)
    total = 0
    for index in range(listed):
        start, end = starts[index], starts[index + 1]
        if start < end:  # A port may have changed twice.
            starts[np.uint32(total)] = start
            draft.loops[np.uint32(total)] = -1
            draft.pieces[np.uint32(2 * parent[np.uint32(start)])] = total
            draft.pieces[np.uint32(2 * parent[np.uint32(end - 1)] + 1)] = total
            total += 1
    starts[total] = len(parent)
    counts[CUT_FOR], counts[PIECES] = counts[CHANGES], total
    return total


@helper
def _next_port(draft: Draft, parent: Genomes, piece: int, forwards: int) -> int:
    """Where the child goes on after a piece."""
    last = parent[np.uint32(draft.starts[np.uint32(piece + forwards)] - forwards)]
    return int(draft.ports[np.uint32(2 * last + forwards)].mate)


@helper
def smallest_loop(draft: Draft, parent: Genomes) -> tuple[int, int]:
    """Returns its number, and how many cities it has."""
    smallest = 0
    least = len(parent)
    for loop in range(_cut(draft, parent)):
        piece = loop
        forwards = 1
        size = 0
        while draft.loops[np.uint32(piece)] < 0:
            draft.loops[np.uint32(piece)] = loop
            size += draft.starts[np.uint32(piece + 1)] - draft.starts[np.uint32(piece)]
            port = _next_port(draft, parent, piece, forwards)
            piece = draft.pieces[np.uint32(port)]
            forwards = 1 - (port & 1)
        if 0 < size < least:
            smallest, least = loop, size
    return smallest, least


@helper
def mark(draft: Draft, loop: int, is_inside: int) -> None:
    for piece in range(draft.counts[PIECES]):
        if draft.loops[piece] == loop:
            for place in range(np.uint32(draft.starts[piece]), np.uint32(draft.starts[piece + 1])):
                draft.inside[place] = is_inside


@helper
def is_inside(draft: Draft, city: int) -> int:
    return int(draft.inside[np.uint32(draft.places[np.uint32(city)])])


@helper
def _cost(draft: Draft, network: Network, own: int, foreign: int, span: float, least: float) -> float:
    """What it adds to join two ports by a road of this span, and their mates by another. It may stop counting
    at `least`."""
    one, other = draft.ports[np.uint32(own)], draft.ports[np.uint32(foreign)]
    cost = float(span - one.span - other.span)
    if cost < least:
        cost += distance(network.metric, network.table, other.mate >> 1, one.mate >> 1)
    return cost


@helper
def _nearby_join(
    draft: Draft, network: Network, parent: Genomes, loop: int, least: float
) -> tuple[float, int, int]:
    """The cheapest join to a near neighbour, if any costs less than `least`: its cost and its two ports."""
    ports, near = draft.ports, network.near
    is_map = network.metric != EXPLICIT
    depth = _DEPTH if is_map else len(parent)
    own = foreign = -1
    is_cut_off = False
    for attempt in range(2):
        reach = near.shape[1] if attempt else min(_USUAL_REACH, near.shape[1])
        for piece in range(draft.counts[PIECES]):
            start, size = draft.starts[piece], draft.starts[piece + 1] - draft.starts[piece]
            tried = min(size, 2 * depth) if draft.loops[piece] == loop else 0
            for step in range(tried):
                city = np.uint32(parent[np.uint32(start + step + (size - tried if step >= depth else 0))])
                longest = max(ports[2 * city].span, ports[2 * city + 1].span)
                for rank in range(reach):
                    span = network.spans[city, rank]
                    # On a map, the other new road is likely to add as much again.
                    if span - longest >= (least / 2 if is_map and least > 0 else least):
                        is_cut_off = True
                        break
                    other = near[city, rank]
                    if is_inside(draft, other):
                        continue
                    for pairing in range(1 if network.directed else 4):
                        port, other_port = int(2 * city + 1 - (pairing & 1)), 2 * other + (pairing >> 1)
                        cost = _cost(draft, network, port, other_port, span, least)
                        if cost < least:
                            least, own, foreign = cost, port, other_port
        if own >= 0 or is_cut_off:
            break
    return least, own, foreign


@helper
def join_loop(
    draft: Draft, network: Network, parent: Genomes, loop: int, size: int, since: int, allowance: float
) -> float:
    """Joins the marked loop to another by exchanging two roads, as cheaply as it can.

    Returns what that adds to the length, or infinity if it would pass the allowance.
    """
    least, own, foreign = _nearby_join(draft, network, parent, loop, allowance)
    # A loop of whole clusters has no near neighbour outside it, but the roads changed `since` lead there.
    until = min(draft.counts[CHANGES], since + _MOST_LONG_ROADS) if size > network.near.shape[1] else since
    for index in range(since, until):
        inner = draft.changes[index].port
        is_long = draft.ports[inner].span > network.spans[inner >> 1, -1]
        if not (is_long and is_inside(draft, inner >> 1)) or (network.directed and not inner & 1):
            continue
        for other_index in range(since, until):
            outer = draft.changes[other_index].port
            if not (is_inside(draft, outer >> 1) or (network.directed and outer & 1)):
                span = distance(network.metric, network.table, inner >> 1, outer >> 1)
                cost = _cost(draft, network, inner, outer, span, least)
                if cost < least:
                    least, own, foreign = cost, inner, outer
    if own < 0:
        return np.inf
    own_mate, foreign_mate = draft.ports[own].mate, draft.ports[foreign].mate
    for _ in range(2):
        join(draft, network, own, foreign)
        own, foreign = foreign_mate, own_mate
    return least


@helper
def write_out(draft: Draft, parent: Genomes, child: Genomes) -> None:
    """The draft must be one loop. The child starts where its parent does."""
    piece = 0
    forwards = 1
    filled = 0
    for _ in range(_cut(draft, parent)):
        cities = parent[draft.starts[piece] : draft.starts[piece + 1]]
        for index in range(len(cities)):
            child[np.uint64(filled + index)] = cities[
                np.uint64(index if forwards else len(cities) - 1 - index)
            ]
        filled += len(cities)
        port = _next_port(draft, parent, piece, forwards)
        piece = draft.pieces[port]
        forwards = 1 - (port & 1)
