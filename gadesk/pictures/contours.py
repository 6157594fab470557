"""Contour maps, and what is drawn on them."""

import numpy as np

from gadesk.core.arrays import Bytes, Floats
from gadesk.pictures.colours import ONE, ZERO, Colour, Scale, either, shade
from gadesk.pictures.picture import Dots, Key, Line, Mark

HEIGHTS = (Key("low", ZERO), Key("high", ONE - 24))
_BANDS = 12


def contours(values: Floats) -> Bytes:
    """The colours of a grid of heights. A NaN is left blank."""
    known = np.isfinite(values)
    if not known.any():
        return np.full(values.shape, Colour.PAPER, np.uint8)
    # Bands of equal area show the floor of a steep bowl as well as its walls.
    levels = np.unique(np.quantile(values[known], np.arange(1, _BANDS) / _BANDS))
    bands = np.searchsorted(levels, values)
    on_contour = (np.diff(bands, axis=0, prepend=bands[:1]) != 0) | (
        np.diff(bands, prepend=bands[:, :1]) != 0
    )
    return either(known, shade(Scale.GENE, 0.62 * bands / len(levels) + 0.1 * on_contour), Colour.PAPER)


def rimmed_dots(points: Floats, colour: int, size: float) -> list[Mark]:
    """The rim lets them show on any ground."""
    x, y = points.T
    return [Dots(x, y, Colour.PAPER, size + 2), Dots(x, y, colour, size)]


def rimmed_line(points: Floats, colour: int) -> list[Mark]:
    x, y = points.T
    return [Line(x, y, Colour.PAPER, 4), Line(x, y, colour, 2)]


def ellipse(centre: Floats, covariance: Floats, deviations: float) -> Floats:
    """The points that lie so many standard deviations from the centre of a normal distribution."""
    variances, axes = np.linalg.eigh(covariance)
    turns = np.linspace(0, 2 * np.pi, 97)
    circle = np.stack([np.cos(turns), np.sin(turns)], axis=1)
    return np.asarray(centre + deviations * (circle * np.sqrt(variances.clip(0))) @ axes.T)


def bell(centre: float, deviation: float) -> Floats:
    """The density of a normal distribution, with a height of 1."""
    distances = np.linspace(-3.5, 3.5, 71)
    return np.stack([centre + deviation * distances, np.exp(-distances * distances / 2)], axis=1)
