"""Drawing cities and a route through them."""

from collections.abc import Callable, Sequence

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.random import derive_key, integers
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import (
    Axis,
    Dots,
    Gesture,
    Key,
    Labels,
    Line,
    Mark,
    Panel,
    Reaction,
    Reading,
    nearest,
    segments,
)
from gadesk.pictures.scene import Scene
from gadesk.problems.parts.sizes import by_size
from gadesk.problems.tsp.network import road_shares

_CELLS_SURVEYED = 30_000
_AGREED = 0.9
_POPULAR = 0.2
_MOST_WITH_RIVALS = 5000
SIDE = 1000
MAP = Axis(-40, SIDE + 40), Axis(-40, SIDE + 40)


def scattered(count: int, instance: int) -> Floats:
    """Whole-numbered places in a square, which is larger for many so that few of them coincide."""
    side = SIDE if count <= 1000 else 100 * SIDE
    return integers(derive_key(instance, -1), 2 * count, side + 1).reshape(count, 2).astype(float)


def positions_from_distances(matrix: Floats) -> Floats:
    """Places whose distances are roughly those of a matrix, by classical scaling on some landmarks."""
    landmarks = np.unique(np.linspace(0, len(matrix) - 1, 100).astype(int))
    both_ways = (matrix[:, landmarks] + matrix[landmarks].T) / 2
    squares = (
        np.minimum(both_ways, 3 * np.quantile(both_ways, 0.9)) ** 2
    )  # Some files bar a road with 9999999.
    centred = squares - squares[landmarks].mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    sizes, directions = np.linalg.eigh(-centred[landmarks] / 2)
    return np.asarray(-centred @ (directions[:, :-3:-1] / np.sqrt(np.maximum(sizes[:-3:-1], 1e-9))) / 2)


def agreed_roads(
    positions: Floats, scene: Scene, one_way: bool, returns: bool = True
) -> tuple[list[Mark], list[Key]]:
    """A tour's roads by whether the population shares them, over the other roads that many of it use."""
    tour = scene.genome
    count = len(positions)
    sample = scene.population[:: 1 + scene.population.size // max(_CELLS_SURVEYED, 4 * count)]
    agreed = road_shares(tour, sample, one_way) >= _AGREED
    following = np.roll(tour, -1)
    if not returns:
        tour, following, agreed = tour[:-1], following[:-1], agreed[:-1]

    def codes(starts: Array, ends: Array) -> Array:
        low, high = (starts, ends) if one_way else (np.minimum(starts, ends), np.maximum(starts, ends))
        return np.asarray(low.astype(np.int64) * count + high)

    # On a large map they would be too short to see, and slow to find.
    surveyed = sample if count <= _MOST_WITH_RIVALS else sample[:0]
    legs = codes(surveyed, np.roll(surveyed, -1, axis=1))
    roads, uses = np.unique(legs if returns else legs[:, :-1], return_counts=True)
    popular = roads[uses >= max(2, _POPULAR * len(sample))]
    rivals = np.divmod(np.setdiff1d(popular, codes(tour, following)) if len(popular) else popular, count)
    width = 2 if count <= 150 else 1
    marks: list[Mark] = [
        segments(positions[rivals[0]], positions[rivals[1]], Colour.SPREAD, width),
        segments(positions[tour[~agreed]], positions[following[~agreed]], Colour.POPULATION, width),
        segments(
            positions[tour[agreed]],
            positions[following[agreed]],
            scene.colour,
            1.5 * width if count <= _MOST_WITH_RIVALS else 1,
        ),
    ]
    keys = [
        ("in 90% of routes", scene.colour),
        ("in fewer", Colour.POPULATION),
        ("other routes' roads", Colour.SPREAD),
    ]
    return marks, [Key(text, colour, "line") for text, colour in keys]


def route_panel(
    positions: Floats,
    numbers: Array,
    tour: Array,
    colour: int,
    axes: tuple[Axis, Axis],
    react: Callable[[Gesture], Reaction | None] | None = None,
    roads: Sequence[Mark] = (),
) -> Panel:
    x, y = positions.T
    count = len(positions)
    closed = np.append(tour, tour[0])
    # A wide line is slow to paint, and a tangle of them says nothing.
    marks: list[Mark] = [*roads] or [Line(x[closed], y[closed], colour, 2 if count <= 150 else 1)]
    if count <= 5000:
        marks.append(Dots(x, y, Colour.INK, by_size(count, {60: 6, 600: 3}, 2)))
    if count <= 1000:  # With many cities, the numbers appear on zooming in.
        room = np.inf if count <= 30 else (axes[0].end - axes[0].start) / (2 * np.sqrt(count))
        names = [f" {each}" for each in numbers.tolist()]
        marks.append(Labels(x, y, names, Colour.MUTED, anchor=(-0.1, 0.9), room=(room, np.inf)))

    def read(*pointer: float) -> Reading | None:
        city = nearest(x, y, pointer, *axes)
        if city is None:
            return None
        stops = ", ".join(f"{stop + 1:,}" for stop in np.flatnonzero(tour == city))
        return Reading(f"{numbers[city]}: " + (f"stop {stops}" if stops else "never visited"))

    return Panel(marks, *axes, square=True, read=read, react=react)
