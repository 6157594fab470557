"""Cities with their nearest neighbours. Good tours use few other roads, so searches look only at these."""

from functools import partial
from typing import NamedTuple, Protocol, cast

import numpy as np

from gadesk.core.arrays import Array, Floats, Genomes
from gadesk.core.jit import kernel
from gadesk.core.threads import split_arrays
from gadesk.evaluation.task import Task
from gadesk.problems.tsp.distances import EXPLICIT, Roads, distance, points_of
from gadesk.problems.tsp.kd_tree import nearest_points

_MOST_NEIGHBOURS = 40
_FEWEST_NEIGHBOURS = 8
_MOST_LISTED = 3_000_000
_MOST_AMONG = 16


class Network(NamedTuple):
    metric: int
    table: Floats
    directed: bool
    near: Array
    """For each city, others by rising distance from it."""
    spans: Floats
    """Those distances."""
    sweep: Array
    """All cities, in an order that tends to keep close ones together."""
    slack: float
    """Gains below this may be rounding errors."""


class _Toured(Protocol):
    @property
    def network(self) -> Network: ...


def has_network(task: Task) -> bool:
    return hasattr(type(task), "network")


def network_of(task: Task) -> Network:
    return cast(_Toured, task).network


@kernel
def _keep_nearest(
    metric: int, table: Floats, cities: Array, candidates: Array, near: Array, spans: Floats
) -> None:
    """Fills in these cities' rows. They have a row of candidates each, or share one. Ties go to the first."""
    last = near.shape[1] - 1
    for row in range(len(cities)):
        city = cities[row]
        for other in candidates[row % len(candidates)]:
            span = distance(metric, table, city, other)
            if other != city and span < spans[city, last]:
                place = last
                while place and spans[city, place - 1] > span:
                    near[city, place], spans[city, place] = near[city, place - 1], spans[city, place - 1]
                    place -= 1
                near[city, place], spans[city, place] = other, span


def _nearest(roads: Roads, cities: Array, candidates: Array, count: int) -> tuple[Array, Floats]:
    """The neighbours of some cities, and the distances to them. All other cities have none."""
    near = np.zeros((len(roads.table), count), np.int32)
    spans = np.full(near.shape, np.inf)
    _keep_nearest(*roads, cities, np.ascontiguousarray(candidates, np.int32), near, spans)
    return near, spans


def with_neighbours(network: Network, cities: Array) -> Network:
    """A network in which only these cities have neighbours, and only among themselves."""
    count = min(len(cities) - 1, _MOST_AMONG)
    near, spans = _nearest(Roads(network.metric, network.table), cities, cities[None], count)
    return network._replace(near=near, spans=spans)


def is_directed(roads: Roads) -> bool:
    return roads.metric == EXPLICIT and not np.array_equal(roads.table, roads.table.T)


def _least_columns(rows: Floats, count: int) -> Array:
    """Where each row's least values are. Ties go to the first, where `argpartition` takes any."""
    limits = np.partition(rows, count - 1, axis=1)[:, count - 1, None]
    below = rows < limits
    tied = rows == limits
    tied &= tied.cumsum(axis=1, dtype=np.int32) <= count - below.sum(axis=1, keepdims=True)
    return np.nonzero(below | tied)[1].reshape(-1, count)


def connect(roads: Roads) -> Network:
    count = len(roads.table)
    listed = min(count - 1, max(_FEWEST_NEIGHBOURS, min(_MOST_NEIGHBOURS, _MOST_LISTED // count)))
    if roads.metric == EXPLICIT:
        parts = np.array_split(roads.table, 1 + count // 500)
        near = np.concatenate([_least_columns(each, listed + 1) for each in parts])
        sweep = np.arange(count)
    else:
        # Cities in one place are moved a little apart, or they would all have the same few neighbours.
        points = points_of(roads)
        points = points + 1e-9 * (np.ptp(points) or 1) * (np.arange(count)[:, None] * 0.618034 % 1)
        near, sweep = nearest_points(points, listed + 1)
    near, spans = _nearest(roads, np.arange(count, dtype=np.int32), near, listed)
    typical = float(np.abs(spans[:, -1]).mean())
    return Network(*roads, is_directed(roads), near, spans, sweep.astype(np.int32), 1e-9 * typical + 1e-300)


@kernel
def _link(directed: bool, tours: Genomes, links: Array) -> None:
    for index in range(len(tours)):
        tour = tours[index]
        own = links[index]
        before, city = tour[-2], tour[-1]
        for after in tour:
            own[np.uint32(2 * city)] = before if directed else min(before, after)
            own[np.uint32(2 * city + 1)] = after if directed else max(before, after)
            before, city = city, after


def links_of(tours: Genomes, directed: bool) -> Array:
    """The two neighbours of each city in each tour. Where a tour starts makes no difference, nor its
    direction unless the roads are one-way."""
    links = np.empty((len(tours), 2 * tours.shape[1]), np.int32)
    split_arrays(partial(_link, directed), (tours, links), 2e-9 * tours.size)
    return links


@kernel
def _count_uses(links: Array, own: Array, directed: bool, uses: Array) -> None:
    for index in range(len(links)):
        other = links[index]
        for city in range(len(uses)):
            uses[city] += (other[2 * city + 1] == own[city]) | (
                (other[2 * city] == own[city]) & (not directed)
            )


def road_shares(tour: Genomes, tours: Genomes, directed: bool) -> Floats:
    """For each leg of a tour, the share of some tours that use it too."""
    following = np.empty_like(tour)
    uses = np.zeros(len(tour), np.int32)
    following[tour[:-1]], following[tour[-1]] = tour[1:], tour[0]
    _count_uses(links_of(tours, directed), following, directed, uses)
    return np.asarray(uses[tour] / len(tours))
