"""What colours mean. A colour is an index into a table of 256, which the theme fills in."""

from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from gadesk.core.arrays import Bytes


class Colour(IntEnum):
    PAPER = 0
    INK = 1
    MUTED = 2
    FAINT = 3
    BEST = 4
    POPULATION = 5
    SPREAD = 6
    GOAL = 7
    FAULT = 8
    SELECTED = 9
    EDIT = 10
    FIRST_PARENT = 11
    SECOND_PARENT = 12
    CROSSOVER = 13
    MUTATION = 14


class Scale(IntEnum):
    """Runs of `SHADES` colours, by their first index."""

    CATEGORY = 64
    FITNESS = 128
    GENE = 192


SHADES = 64
CATEGORIES = 20
ZERO, ONE = int(Scale.GENE), Scale.GENE + SHADES - 1

Paint = int | Bytes
"""One colour for a whole mark, or one for each of its parts."""


def shade(scale: Scale, shares: ArrayLike) -> Bytes:
    """The colours at these places, from 0 to 1, along a scale."""
    steps = np.clip(np.nan_to_num(np.asarray(shares, np.float32)), 0, 1) * (SHADES - 1)
    return np.asarray(steps + (scale + 0.5)).astype(np.uint8)


def category(indices: ArrayLike) -> Bytes:
    """Colours that only tell things apart."""
    return np.asarray(np.asarray(indices) % CATEGORIES + int(Scale.CATEGORY)).astype(np.uint8)


def either(condition: ArrayLike, chosen: Paint, otherwise: Paint) -> Bytes:
    return np.where(condition, chosen, otherwise).astype(np.uint8)
