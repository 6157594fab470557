"""Splits the roads in which two tours differ into cycles that alternate between the two (AB-cycles)."""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.jit import helper, kernel
from gadesk.core.random import first_state, next_word, stream_from_state
from gadesk.problems.tsp.distances import distance
from gadesk.problems.tsp.network import Network


class Cycles(NamedTuple):
    cities: Array
    ends: Array
    """Cycle i is `cities[ends[i]:ends[i + 1]]`, and its first road is parent 0's."""
    gains: Floats
    """How much shorter parent 0 gets by each. Parent 1 gets longer by as much."""
    unused: Array
    """For each parent and port, the city at the other end of a road that no cycle has yet, or -1."""
    path: Array
    seen: Array
    """For each city, its last even place and its last odd place on the path."""

    @staticmethod
    def for_cities(count: int) -> "Cycles":
        cities, ends, path, seen = np.zeros((4, 2 * count + 2), np.int32)
        return Cycles(cities, ends, np.empty(count), np.empty((2, 2 * count), np.int32), path, seen)


@helper
def _keep_differences(own: Array, others: Array, two_way: bool, unused: Array) -> None:
    for city in range(len(own) // 2):
        before, after = own[2 * city], own[2 * city + 1]
        other_before, other_after = others[2 * city], others[2 * city + 1]
        unused[2 * city] = -1 if (before == other_before) | (two_way & (before == other_after)) else before
        unused[2 * city + 1] = -1 if (after == other_after) | (two_way & (after == other_before)) else after


@kernel
def find_cycles(links: Array, directed: bool, key: int, cycles: Cycles) -> int:
    """Returns how many there are. `links` has, for each parent and port, the city at the road's other end."""
    cities, ends, _, unused, path, seen = cycles
    stream = stream_from_state(first_state(key))
    for parent in range(2):
        _keep_differences(links[parent], links[1 - parent], not directed, unused[parent])
    found = 0
    for start in range(int(directed), links.shape[1], 1 + directed):
        if unused[0, np.uint32(start)] < 0:
            continue
        depth = 0
        city = start >> 1
        path[0] = city
        seen[2 * city] = 0
        while depth or unused[0, start] >= 0:
            parent = depth & 1
            # One-way roads are followed forwards in one parent and backwards in the other.
            port = np.uint32(2 * city + (1 - parent if directed else int(next_word(stream) & np.uint64(1))))
            port = np.uint32(port ^ (unused[parent, port] < 0))
            other = int(unused[parent, port])
            unused[parent, port] = -1
            unused[parent, np.uint32(2 * other + (unused[parent, np.uint32(2 * other)] != city))] = -1
            depth += 1
            path[np.uint32(depth)] = city = other
            visit = np.uint32(2 * city + 1 - parent)
            earlier = int(seen[visit])
            if (earlier < depth) & ((depth - earlier) & 1 == 0) & (path[np.uint32(earlier)] == city):
                first = ends[found]
                for step in range(depth - earlier):
                    cities[np.uint32(first + step)] = path[np.uint32(earlier + (earlier & 1) + step)]
                found += 1
                ends[found] = first + depth - earlier
                depth = earlier
            else:
                seen[visit] = depth
    return found


@helper
def weigh_cycles(network: Network, cycles: Cycles, found: int) -> None:
    cities, ends = cycles.cities, cycles.ends
    for cycle in range(found):
        gain = 0.0
        before = cities[ends[cycle + 1] - 1]
        for index in range(ends[cycle], ends[cycle + 1], 2):
            city = cities[np.uint32(index)]
            gain -= distance(network.metric, network.table, city, before)
            before = cities[np.uint32(index + 1)]
            gain += distance(network.metric, network.table, city, before)
        cycles.gains[cycle] = gain
