"""Local search on tours: 2-opt and Or-opt, among near neighbours."""

from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Genomes
from gadesk.core.interruption import polled
from gadesk.core.jit import helper, kernel
from gadesk.core.random import first_state, next_below, next_uniform, occurrences, stream_from_state
from gadesk.core.spec import ADVANCED, Probability
from gadesk.core.threads import split_arrays
from gadesk.evaluation.task import Task
from gadesk.operators.improvement.base import Improvement
from gadesk.problems.tsp.distances import Roads, distance, leg_lengths
from gadesk.problems.tsp.network import Network, has_network, network_of, with_neighbours

_SCANNED = 200
_DETOURS = 0.1
_JUMPS = 0.2
_MOST_JUMPS = 400
"""Without some jumps to a random city, all tours cross the gaps between clusters in the same few ways."""
_MOST_ROUNDS = 10
_MOST_LONG_ROADS = 400
_MOST_TRIALS = 100_000
"""For each city. It is never reached, unless rounding errors in huge distances lead round in circles."""
_SECONDS_A_CITY = 5e-7
_FEWEST_SHARED = 300
"""On shorter tours so much of the time goes into Python that threads would hinder each other."""


@kernel
def _walk_to_nearest(network: Network, key: int, tour: Genomes, unvisited: Array) -> None:
    """`unvisited` links the cities that are left, backwards and forwards, in the order of the sweep."""
    metric, table, directed, near, _, sweep, _ = network
    stream = stream_from_state(first_state(key))
    count = len(tour)
    for place in range(count):
        unvisited[0, sweep[place]], unvisited[1, sweep[place - 1]] = sweep[place - 1], sweep[place]
        unvisited[2, place] = 1
    jumps = 0.0 if directed else min(_JUMPS, _MOST_JUMPS / count)  # Or-opt alone cannot mend them.
    city = next_below(stream, count)
    for place in range(count):
        tour[place] = city
        unvisited[2, city] = 0
        before, after = unvisited[0, city], unvisited[1, city]
        unvisited[1, before], unvisited[0, after] = after, before
        if next_uniform(stream) < jumps:
            city = next_below(stream, count)
            if unvisited[2, city]:
                continue
            city = tour[place]
        choice = -1
        for other in near[city]:
            if unvisited[2, other]:
                choice = other
                if next_uniform(stream) > _DETOURS:  # Some detours make the tours differ.
                    break
        if choice >= 0:
            city = choice
            continue
        least = np.inf
        for step in range(min(2 * _SCANNED, count - place - 1)):
            other = after if step % 2 else before
            before, after = (before, unvisited[1, after]) if step % 2 else (unvisited[0, before], after)
            span = distance(metric, table, city, other)
            if choice < 0 or span < least:
                choice, least = other, span
        city = choice


@helper
def _beside(tour: Genomes, places: Array, city: int, step: int) -> Any:
    place = places[np.uint32(city)] + step
    if place == len(tour):
        place = 0
    elif place < 0:
        place = len(tour) - 1
    return np.int64(tour[np.uint32(place)])


@kernel
def _exchange(tour: Genomes, places: Array, one: int, its_next: int, other: int, others_next: int) -> None:
    """Replaces the roads from `one` and `other` to their next cities by a road between those two, and one
    between the next ones. Either stretch between them can be reversed for that, so it is the shorter."""
    count = len(tour)
    forwards = _beside(tour, places, one, 1) == its_next
    first, last = (places[its_next], places[other]) if forwards else (places[one], places[others_next])
    size = (last - first) % count + 1
    if 2 * size > count:
        first, last = (last + 1) % count, (first - 1) % count
        size = count - size
    for _ in range(size // 2):
        early, late = tour[np.uint32(first)], tour[np.uint32(last)]
        tour[np.uint32(first)], tour[np.uint32(last)] = late, early
        places[np.uint32(late)], places[np.uint32(early)] = first, last
        first = 0 if first == count - 1 else first + 1
        last = count - 1 if last == 0 else last - 1


@kernel
def _shorten(
    network: Network,
    reach: int,
    longest_moved: int,
    tour: Genomes,
    cities: Array,
    scratch: Array,
    flag: bytearray,
) -> int:
    """Looks at these cities, and then at any whose roads have changed. Returns the moves weighed.

    On one-way roads the tour is read backwards, so that a city's near neighbours are where it could come
    after.
    """
    metric, table, directed, near, spans, _, slack = network
    places = scratch[0]
    queue = scratch[1]
    queued = scratch[2]
    count = len(tour)
    for place in range(count):
        places[tour[place]] = place
        queued[place] = 0
    for place in range(len(cities)):
        queue[place] = cities[place]
        queued[cities[place]] = 1
    head = 0
    waiting = len(cities)
    trials = 0
    backwards = -1
    while waiting and not flag[0] and trials < _MOST_TRIALS * count:
        first: Any = np.int64(queue[head])
        head = head + 1 if head + 1 < count else 0
        waiting -= 1
        queued[first] = 0
        best = slack
        move = (-1, -1, -1, -1, -1, -1, -1)
        for side in range(1 if directed else 2):
            step = -backwards if side else backwards
            before = _beside(tour, places, first, -step)
            cut = distance(metric, table, first, before)
            middle = first
            last = first
            for moved in range(int(directed), min(longest_moved, count - 3) + 1):
                if moved > 1:
                    middle = last
                    last = _beside(tour, places, last, step)
                after = _beside(tour, places, last, step)
                saved = cut
                if moved:
                    saved += distance(metric, table, after, last) - distance(metric, table, after, before)
                for rank in range(reach):
                    other: Any = np.int64(near[first, rank])
                    gain = saved - spans[first, rank]
                    if max(saved, cut) <= spans[first, rank]:
                        break
                    # The stretch goes in after the other city or, turned round as in 2-opt, before it.
                    for turned in range(int(moved == 0), 1 if directed else 2):
                        beyond = _beside(tour, places, other, -step if turned else step)
                        if other in (first, middle, last) or beyond in (first, middle, last):
                            continue
                        trials += 1
                        total = (
                            gain
                            + distance(metric, table, beyond, other)
                            - distance(metric, table, beyond, last if moved else before)
                        )
                        if total > best + 1e-13 * abs(cut):
                            left, right = (beyond, other) if turned else (other, beyond)
                            best = total
                            move = (before, last, after, left, right, moved, turned)
        before, last, after, left, right, moved, turned = move
        if before >= 0:
            _exchange(tour, places, before, first, left, right)
            if moved:
                _exchange(tour, places, before, left, after, last)
                if not turned:
                    _exchange(tour, places, left, last, first, right)
                backwards = 1 if _beside(tour, places, before, 1) == after else -1
            for city in (before, first, last, after, left, right):
                if not queued[city]:
                    queue[(head + waiting) % count] = city
                    queued[city] = 1
                    waiting += 1
    if backwards == 1:
        for place in range(count // 2):
            tour[place], tour[count - 1 - place] = tour[count - 1 - place], tour[place]
    return trials


class OrOpt(Improvement):
    """Stretches of up to three cities are moved elsewhere, and crossings are undone as in 2-opt, until no
    such change shortens the tour. On one-way roads nothing is reversed."""

    kind = "or_opt"
    title = "Or-opt"
    order = 11
    longest_moved: ClassVar[int] = 3

    children: Probability = Field(1.0, title="Share of children")
    """How many of the children are improved. A new population always is."""

    start: Literal["random", "nearest"] = "random"
    """Whether a new population's tours start at random, or by going mostly to the nearest unvisited city. On
    thousands of cities, that is far quicker."""

    neighbours: Annotated[int, ADVANCED] = Field(10, ge=1, le=40)
    """To how many of a city's nearest a new road is tried."""

    @classmethod
    def suits(cls, task: Task) -> bool:
        return has_network(task)

    @property
    def idle(self) -> bool:
        return self.children == 0

    def _shorten_all(self, tours: Genomes, rows: Array, task: Task, key: int | None = None) -> int:
        if tours.shape[1] <= 3:
            return 0
        network = network_of(task)

        def shorten(some: Array) -> int:
            scratch = np.empty((3, tours.shape[1]), np.int32)
            trials = 0
            for row in some.tolist():
                if key is not None:
                    _walk_to_nearest(network, key ^ (row << 8), tours[row], scratch)
                trials += self._shorten_one(tours[row], network, scratch)
            return trials

        is_shared = tours.shape[1] >= _FEWEST_SHARED
        return sum(split_arrays(shorten, (rows,), is_shared * _SECONDS_A_CITY * tours.shape[1] * len(rows)))

    def _shorten_one(self, tour: Genomes, network: Network, scratch: Array) -> int:
        reach = min(self.neighbours, network.near.shape[1])
        with polled() as flag:
            trials = _shorten(network, reach, self.longest_moved, tour, tour, scratch, flag)
        trials += self._shorten_long_roads(tour, network, scratch)
        # Written in one way, alike tours look alike in the population.
        turned = np.roll(tour, -int(tour.argmin()))
        tour[:] = turned if network.directed or turned[1] < turned[-1] else np.roll(turned[::-1], 1)
        return trials

    def _shorten_long_roads(self, tour: Genomes, network: Network, scratch: Array) -> int:
        """Between clusters, no near neighbour helps. So the ends of the long roads become each other's."""
        roads = Roads(network.metric, network.table)
        trials = 0
        for _ in range(_MOST_ROUNDS):
            legs = leg_lengths(roads, tour)
            long = np.flatnonzero(legs > network.spans[tour, -1])
            long = long[np.argsort(-legs[long], kind="stable")[:_MOST_LONG_ROADS]]
            if len(long) < 2:
                break
            ends = np.unique(tour[np.append(long, (long + 1) % len(tour))])
            among = with_neighbours(network, ends)
            with polled() as flag:
                for each in (among, network):
                    reach = (
                        min(self.neighbours, network.near.shape[1]) if each is network else each.near.shape[1]
                    )
                    trials += _shorten(each, reach, self.longest_moved, tour, ends, scratch, flag)
            if leg_lengths(roads, tour).sum() > 0.995 * legs.sum():
                break
        return trials

    def improve(self, offspring: Genomes, task: Task, key: int) -> int:
        return self._shorten_all(offspring, occurrences(key, len(offspring), self.children), task)

    def found(self, genomes: Genomes, task: Task, key: int) -> int:
        return self._shorten_all(
            genomes, np.arange(len(genomes)), task, key if self.start == "nearest" else None
        )


class TwoOpt(OrOpt):
    """Two roads are replaced by two shorter ones, which reverses the stretch between them, until no such
    change is left. It undoes crossings."""

    kind = "two_opt"
    title = "2-opt"
    order = 10
    longest_moved = 0

    @classmethod
    def suits(cls, task: Task) -> bool:
        return super().suits(task) and not task.one_way  # type: ignore[attr-defined]
