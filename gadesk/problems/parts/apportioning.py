"""How genes give an order, a pick or shares of a total. Each column is an individual.

Genes that already are a legal pick or legal shares stand for themselves, so a linear program can set them.
"""

import numpy as np

from gadesk.core.arrays import Floats


def ranks(keys: Floats) -> Floats:
    """From 0, down each column. Of equal keys the earlier comes first."""
    places = np.empty(keys.shape)
    rising = np.arange(float(len(keys))).reshape(-1, *[1] * (keys.ndim - 1))
    np.put_along_axis(places, np.argsort(keys, axis=0, kind="stable"), rising, axis=0)
    return places


def picked(keys: Floats, choose: int) -> Floats:
    """1 for the highest keys, and 0 for the others."""
    return (ranks(-keys) < choose).astype(float)


def _sums(values: Floats) -> Floats:
    """From first to last. NumPy's sum would round one individual differently from many."""
    return np.asarray(np.cumsum(values, axis=0)[-1])


def shares(genes: Floats, low: Floats, high: Floats, total: float, held: Floats | None = None) -> Floats:
    """What each has above its least is scaled alike, so that they add up. Only those `held` get any."""
    if held is not None:
        genes, low, high = genes * held, low * held, high * held
    weights, room = genes - low, np.broadcast_to(high - low, genes.shape)
    rest = total - _sums(np.broadcast_to(low, genes.shape))
    full = np.zeros(genes.shape, bool)
    for _ in range(len(genes)):
        free = np.where(full, 0, weights)
        free = np.where(_sums(free) > 0, free, np.where(full, 0, room))
        left = np.maximum(rest - _sums(np.where(full, room, 0)), 0)
        extra = free / np.maximum(_sums(free), 1e-300) * left
        overflowing = extra > room
        if not overflowing.any():
            break
        full |= overflowing
    scaled = np.where(full, high, np.minimum(low + extra, high))
    return np.where(np.abs(_sums(genes) - total) <= 4e-16 * abs(total), genes, scaled)


def in_whole_steps(values: Floats) -> Floats:
    """Rounds each up or down, and keeps their sum."""
    return np.diff(np.floor(np.cumsum(values, axis=0) + 0.4999), axis=0, prepend=0)
