"""Generated cities with the traits that make TSPLIB's large instances hard. A maker yields small groups."""

import numpy as np


def _block(columns, rows):
    return np.indices((columns, rows)).reshape(2, -1).T


def towns(random, count):
    """Evenly scattered, and so close that rounding makes many roads equally long."""
    while True:
        yield random.integers(0, 60 * count**0.5, (1, 2))


def clusters(random, count):
    """Dense patches of holes, with long empty ways between them."""
    while True:
        corner = random.uniform(0, 2000, 2)
        if random.random() < 0.7:
            yield corner[None]
        else:
            patch = _block(random.integers(2, 6), random.integers(10, 50)) * (11.8, 5.9)
            yield corner + patch[random.random(len(patch)) < 0.85, :: random.choice([-1, 1])]


def board(random, count):
    """A circuit board: double rows of pins and single holes, all on one lattice."""
    while True:
        corner = random.integers(0, 2.6 * count**0.5, 2)
        pins = _block(random.integers(4, 12), 2) * (2, 3) if random.random() < 0.06 else _block(1, 1)
        yield 25.4 * (corner + pins)


def grids(random, count):
    """A few full grids, which have countless shortest tours, among scattered holes."""
    side = int((count / 5) ** 0.5)
    for corner in _block(2, 2):
        yield 25.4 * (_block(side, side) + corner * (side + 6) + random.integers(0, 4, 2))
    while True:
        corner = random.uniform(-15, 2 * side + 21, 2)
        if abs(corner - side - 3).max() > side + 6:
            yield 25.4 * (corner + _block(random.integers(1, 5), 1))


def rows(random, count):
    """Short runs of holes along lines that are far apart."""
    while True:
        x = random.uniform(0, 19_000) + 16 * np.cumsum(random.integers(1, 8, random.geometric(0.25)))
        yield np.column_stack([x, np.full(len(x), 176 * random.integers(0, 1.5 * count**0.5))])


MAKERS = {maker.__name__: maker for maker in (towns, clusters, board, grids, rows)}


def generated(kind, count, seed):
    """The positions of so many different cities, in a random order."""
    random = np.random.default_rng(seed)
    places = {}
    for group in MAKERS[kind](random, count):
        places |= dict.fromkeys(map(tuple, group.round(1).tolist()))
        if len(places) >= count:
            break
    return random.permutation(np.array(list(places)[:count], float))
