"""Which rows a model learns from, and which are held out to judge it."""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers
from gadesk.core.random import derive_key, shuffled

FEWEST_HELD_OUT = 5
"""A score on fewer rows says more about luck than about the model."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Order(NamedTuple):
    rows: Integers
    """Those to be held out come last."""
    groups: Integers
    """Rising numbers, equal for the rows that must stay on one side."""


def shuffled_order(inputs: Floats, targets: Floats) -> Order:
    """Copies of a row lie together, since a model that has seen one has seen them all."""
    # The same rows are held out whatever the seed, so that runs can be compared.
    rows = shuffled(derive_key(0, -1), len(targets)).astype(np.int64)
    digests = np.zeros(len(targets), np.uint64)
    for values in (*inputs, targets):
        digests = (digests ^ (values + 0.0).view(np.uint64)) * _MIXER
        digests ^= digests >> np.uint64(32)
    if np.diff(np.sort(digests)).all():
        return Order(rows, np.arange(len(rows), dtype=np.int64))
    _, firsts, kinds = np.unique(digests[rows], return_index=True, return_inverse=True)
    # Ordering by a row's first copy would put the most repeated rows first, and never hold them out.
    places = shuffled(derive_key(0, -2), len(firsts))[kinds]
    together = places.argsort(kind="stable")
    return Order(rows[together], _numbered(places[together]))


def time_ordered(times: Floats) -> Order:
    """Rows of one moment lie together."""
    rows = times.argsort(kind="stable")
    return Order(rows, _numbered(times[rows]))


def _numbered(keys: Array) -> Integers:
    return np.cumsum(np.diff(keys, prepend=keys[0]) != 0, dtype=np.int64)


def training_count(count: int, fraction: float, groups: Integers | None) -> int:
    """How many of the first rows are learnt from. Sessions of format 1 have no `groups`."""
    kept = max(2, count - round(fraction * count))
    if groups is None or kept >= count:
        return kept
    before, after = (int(np.searchsorted(groups, groups[kept], side)) for side in ("left", "right"))
    kept = before if before >= 2 else after
    enough = count - kept >= FEWEST_HELD_OUT and groups[-1] > groups[0]
    return kept if enough else count
