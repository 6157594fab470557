"""Routes with a given start or end, routes that do not return, and roads that are missing.

The operators know only round trips on which every road exists. So a missing road is very long to them, and a
route that does not return has one more city, the gap, which joins its two ends at no cost.
"""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Genomes
from gadesk.core.errors import InputError, excerpt, unknown
from gadesk.core.jit import kernel
from gadesk.problems.tsp.distances import EXPLICIT, Roads, as_matrix

ANYWHERE = -1
MOST_WITHOUT_RETURN = 5000


class Ends(NamedTuple):
    start: int
    end: int
    returns: bool

    @classmethod
    def named(cls, start: str, end: str, returns: bool, labels: Array, numbers: Array) -> "Ends":
        first = _city(start, labels, numbers, "problem.start")
        last = _city(end, labels, numbers, "problem.end")
        if last != ANYWHERE:
            returns = last == first
        if not returns and len(labels) > MOST_WITHOUT_RETURN:
            cause = f"a route that does not return may have up to {MOST_WITHOUT_RETURN:,} places"
            raise InputError(cause, "problem.end" if end else "problem.returns")
        return cls(first, ANYWHERE if returns else last, returns)


def _city(name: str, labels: Array, numbers: Array, place: str) -> int:
    """By its name, in any letter case, or else by its number."""
    name = name.strip()
    if not name:
        return ANYWHERE
    texts = labels.astype(str)
    for matches in (texts == name, np.char.lower(texts) == name.lower(), numbers.astype(str) == name):
        if matches.sum() > 1:
            raise InputError(
                f"{matches.sum()} places are called {excerpt(name)}; give its number instead", place
            )
        if matches.any():
            return int(matches.argmax())
    raise unknown("place", name, texts[:30].tolist(), place)


def search_roads(roads: Roads, no_road: Array | None, ends: Ends, one_way: bool) -> Roads:
    """Roads on which the shortest round trip is the best route."""
    if no_road is None and ends.returns:
        return roads
    matrix = as_matrix(roads).table
    if no_road is not None:
        matrix = np.where(no_road, 2 * len(matrix) * float(np.abs(matrix).max()) or 1, matrix)
    if ends.returns:
        return Roads(EXPLICIT, matrix)
    # More than moving a city to an end of the route can ever cost.
    reward = 6 * float(np.abs(matrix).max()) or 1
    matrix = np.pad(matrix, (0, 1))
    if ends.start != ANYWHERE:
        matrix[-1, ends.start] = -reward
    if ends.end != ANYWHERE:
        matrix[ends.end, -1] = -reward
    if not one_way:
        matrix[-1] = matrix[:, -1] = np.minimum(matrix[-1], matrix[:, -1])
    return Roads(EXPLICIT, matrix)


@kernel
def _cut_open(tours: Genomes, start: int, end: int, one_way: bool, routes: Genomes) -> None:
    count = routes.shape[1]
    for index in range(len(tours)):
        tour = tours[index]
        route = routes[index]
        gap = 0
        while tour[gap] != count:
            gap += 1
        backwards = not one_way and (tour[gap - 1] == start or tour[(gap + 1) % (count + 1)] == end)
        filled = int(start != ANYWHERE)
        route[0] = start
        route[count - 1] = end
        for step in range(1, count + 1):
            city = tour[(gap - step if backwards else gap + step) % (count + 1)]
            if city not in (start, end):
                route[filled] = city
                filled += 1


def open_routes(tours: Genomes, ends: Ends, one_way: bool) -> Genomes:
    """Each tour from its gap on. The start and the end are moved into place, so every tour is a route."""
    routes = np.empty((len(tours), tours.shape[1] - 1), tours.dtype)
    _cut_open(tours, ends.start, ends.end, one_way, routes)
    return routes
