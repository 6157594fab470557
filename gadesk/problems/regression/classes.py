"""How a formula classifies: a row goes to the class whose centre is nearest to the formula's value."""

import numpy as np

from gadesk.core.arrays import Floats


def centres_of(outputs: Floats, targets: Floats, classes: int) -> Floats:
    """Each formula's mean value on each class."""
    members = [outputs.compress(targets == place, axis=1) for place in range(classes)]
    return np.stack(
        [each.mean(axis=1) if each.shape[1] else np.full(len(each), 1e300) for each in members], axis=1
    )


def nearest_centres(outputs: Floats, centres: Floats) -> Floats:
    nearest = np.zeros(outputs.shape)
    least = np.full(outputs.shape, np.inf)
    for place in range(centres.shape[1]):
        distance = np.abs(outputs - centres[:, place, None])
        nearest = np.where(distance < least, place, nearest)
        least = np.fmin(least, distance)
    return nearest
