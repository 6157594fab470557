"""Splits the roads in which two tours differ into cycles that alternate between the two (AB-cycles)."""

from gadesk.core.arrays import Array, Genomes
from gadesk.core.jit import kernel
from gadesk.core.random import first_state, next_below, stream_from_state


@kernel
def find_cycles(
    parents: Genomes, directed: bool, key: int, unused: Array, walk: Array, cities: Array, ends: Array
) -> int:
    """Returns how many there are. Cycle i is `cities[ends[i]:ends[i + 1]]`, and its first road is parent 0's.

    `unused` holds, for each parent and port, the city at the other end of a road that no cycle has yet.
    """
    stream = stream_from_state(first_state(key))
    count = parents.shape[1]
    for parent in range(2):
        before = parents[parent, -1]
        for city in parents[parent]:
            unused[parent, 2 * before + 1] = city
            unused[parent, 2 * city] = before
            before = city
    for port in range(2 * count):
        if unused[0, port] == unused[1, port]:
            unused[0, port] = unused[1, port] = -1
        elif not directed and unused[0, port] == unused[1, port ^ 1]:
            unused[0, port] = unused[1, port ^ 1] = -1
    path = walk[0]
    seen = walk[1]
    found = ends[0] = 0
    for start in range(2 * count):
        if unused[0, start] < 0 or (directed and start % 2 == 0):
            continue
        depth = 0
        path[0] = start >> 1
        seen[start & ~1] = 0
        while depth or unused[0, start] >= 0:
            parent = depth & 1
            city = path[depth]
            # One-way roads are followed forwards in one parent and backwards in the other.
            port = 2 * city + (1 - parent if directed else next_below(stream, 2))
            port ^= unused[parent, port] < 0
            other = unused[parent, port]
            unused[parent, port] = -1
            unused[parent, 2 * other + (unused[parent, 2 * other] != city)] = -1
            depth += 1
            path[depth] = other
            earlier = seen[2 * other + 1 - parent]
            if earlier < depth and (depth - earlier) % 2 == 0 and path[earlier] == other:
                for step in range(depth - earlier):
                    cities[ends[found] + step] = path[earlier + earlier % 2 + step]
                ends[found + 1] = ends[found] + depth - earlier
                found += 1
                depth = earlier
            else:
                seen[2 * other + 1 - parent] = depth
    return found
