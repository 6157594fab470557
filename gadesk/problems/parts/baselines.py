"""The simplest models, beside which a fitted one has to show its worth."""

from collections.abc import Callable

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.problems.regression.least_squares import least_squares

Model = Callable[[Floats], Floats]
"""Gives a value, or the place of a class, for each column of its inputs."""

_MOST_STEPS = 100_000_000
"""Least squares takes about the rows times the square of the inputs."""
_MOST_INPUTS = 300


def commonest_class(targets: Floats) -> Model:
    place = float(np.bincount(targets.astype(int)).argmax())
    return lambda inputs: np.full(inputs.shape[1], place)


def straight_line(inputs: Floats, targets: Floats) -> Model | None:
    """By least squares, on evenly spread rows of a large table. None if that would take too long."""
    if len(inputs) > _MOST_INPUTS:
        return None
    stride = 1 + inputs.size * len(inputs) // _MOST_STEPS
    inputs = inputs[:, ::stride]
    targets = targets[::stride]
    centres = inputs.mean(axis=1)[:, None]
    level = targets.mean()
    slopes = least_squares(inputs - centres, targets - level).weights[:, None]
    return lambda new: np.asarray(level + (slopes * (new - centres)).sum(axis=0))
