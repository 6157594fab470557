"""Small least-squares problems, by the modified Gram-Schmidt method. It needs no compiling."""

import math
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats

_DEPENDENT = 1e-18


class Solution(NamedTuple):
    weights: Floats
    variances: Floats
    """Of each weight, if the targets have noise of variance 1."""


def least_squares(columns: Floats, targets: Floats) -> Solution:
    """`columns` has a row for each. One that adds nothing to those before it gets no weight."""
    count = len(columns)
    rest = np.vstack([columns, targets])
    mixes = np.eye(count + 1)
    lengths = np.square(columns).sum(axis=1)
    variances = np.zeros(count + 1)
    for place in range(count):
        products = (rest[place:] * rest[place]).sum(axis=1)
        if _DEPENDENT * lengths[place] < products[0] < math.inf:
            shares = products[1:, None] / products[0]
            rest[place + 1 :] -= shares * rest[place]
            mixes[place + 1 :] -= shares * mixes[place]
            variances += np.square(mixes[place]) / products[0]
    return Solution(-mixes[count, :count], variances[:count])


class _Choice(NamedTuple):
    columns: tuple[int, ...]
    directions: tuple[Floats, ...]
    lengths: Floats
    """The square of what is left of each column, beside those that are chosen."""
    products: Floats
    """Of what is left of each column with the targets."""
    error: float


def best_subsets(
    columns: Floats, fixed: Floats, targets: Floats, most: int, width: int
) -> list[tuple[int, ...]]:
    """Forward selection with a beam: for each count up to `most`, the `width` sets of columns that do most to
    explain the targets, beside the fixed columns."""
    rest = np.vstack([fixed, columns, targets])
    whole = np.square(rest).sum(axis=1)
    for place in range(len(fixed)):
        products = (rest[place:] * rest[place]).sum(axis=1)
        if products[0] > _DEPENDENT * whole[place]:
            rest[place + 1 :] -= products[1:, None] / products[0] * rest[place]
    columns = rest[len(fixed) : -1]
    targets = rest[-1]
    least = 1e-10 * whole[len(fixed) : -1]
    start = float(np.square(targets).sum())
    beam = [_Choice((), (), np.square(columns).sum(axis=1), (columns * targets).sum(axis=1), start)]
    found: list[tuple[int, ...]] = []
    for count in range(1, most + 1):
        offers: dict[frozenset[int], tuple[float, _Choice, int]] = {}
        for choice in beam:
            gains = np.where(choice.lengths > least, np.square(choice.products) / choice.lengths, 0)
            for column in np.argsort(-gains, kind="stable")[:width].tolist():
                if gains[column] > 0 and choice.error > 1e-14 * start:
                    offer = (choice.error - float(gains[column]), choice, column)
                    offers.setdefault(frozenset((*choice.columns, column)), offer)
        leading = sorted(offers.values(), key=lambda offer: offer[0])[:width]
        found += [(*choice.columns, column) for _, choice, column in leading]
        if count < most:
            beam = [_extended(choice, column, error, columns, targets) for error, choice, column in leading]
    return found


def _extended(choice: _Choice, column: int, error: float, columns: Floats, targets: Floats) -> _Choice:
    direction = columns[column]
    for earlier in choice.directions:
        direction = direction - (direction * earlier).sum() * earlier
    direction = direction / np.sqrt(np.square(direction).sum())
    along = (columns * direction).sum(axis=1)
    return _Choice(
        (*choice.columns, column),
        (*choice.directions, direction),
        choice.lengths - np.square(along),
        choice.products - along * (direction * targets).sum(),
        error,
    )
