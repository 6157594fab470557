"""Classic functions on which optimisers are tried. Each takes a row a point."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.jit import kernel
from gadesk.core.maths.exponential import expm1s, powers
from gadesk.core.maths.matrices import row_sums
from gadesk.core.maths.trigonometry import cos, cos_of_turns, sin


class Classic(NamedTuple):
    formula: str
    value: Callable[[Floats], Floats]
    low: float
    high: float
    optimum: Callable[[int], float | None] = lambda dimensions: 0
    goal: str = "minimise"
    dimensions: int | None = None
    """If only one number of variables makes sense."""
    noise: float = 0
    movable: bool = False
    """Whether its optimum is near the middle, and nothing beyond its range is better."""


@kernel
def _rastrigin_terms(x: Floats, terms: Floats) -> None:
    for index in range(len(x)):
        terms[index] = x[index] * x[index] + 10 * (1 - cos_of_turns(x[index]))


def _sixth_power(x: Floats) -> Floats:
    return np.square(x * x * x)


@cache
def _ellipsoid_weights(count: int) -> Floats:
    return powers(10, np.linspace(0, 6, count))


def _rastrigin(x: Floats) -> Floats:
    terms = np.empty(x.shape)
    _rastrigin_terms(x.ravel(), terms.ravel())
    return row_sums(terms)


def _ackley(x: Floats) -> Floats:
    radius = np.sqrt(row_sums(x * x) / x.shape[1])
    ripple = row_sums(cos(2 * np.pi * x)) / x.shape[1]
    return np.asarray(-20 * expm1s(-0.2 * radius) - np.e * expm1s(ripple - 1))


def _foxholes(x: Floats) -> Floats:
    row, column = np.divmod(np.arange(25), 5)
    walls = _sixth_power(x[:, :1] - 16 * (column - 2)) + _sixth_power(x[:, 1:] - 16 * (row - 2))
    return 1 / (0.002 + row_sums(1 / (np.arange(1, 26) + walls)))


def _counting(x: Floats) -> Floats:
    return np.arange(1.0, x.shape[1] + 1)


CLASSICS = {
    "michalewicz": Classic(
        "x sin(10 pi x) + 1",
        lambda x: row_sums(x * sin(10 * np.pi * x)) + 1,
        -1,
        2,
        lambda _: 2.850274,
        "maximise",
        1,
    ),
    "power": Classic("x^10", lambda x: powers(x[:, 0], 10), 0, 1, lambda _: 1, "maximise", 1),
    "sphere": Classic("De Jong 1: the sum of x^2", lambda x: row_sums(x * x), -5.12, 5.12, movable=True),
    "rosenbrock": Classic(
        "De Jong 2: the sum of 100 (next x - x^2)^2 + (1 - x)^2",
        lambda x: row_sums(100 * np.square(x[:, 1:] - np.square(x[:, :-1])) + np.square(1 - x[:, :-1])),
        -2.048,
        2.048,
        movable=True,
    ),
    "step": Classic(
        "De Jong 3: the sum of floor(x)", lambda x: row_sums(np.floor(x)), -5.12, 5.12, lambda n: -6 * n
    ),
    "quartic": Classic(
        "De Jong 4: the sum of i x^4",
        lambda x: row_sums(_counting(x) * np.square(x * x)),
        -1.28,
        1.28,
        noise=1,
    ),
    "foxholes": Classic(
        "De Jong 5: Shekel's 25 foxholes", _foxholes, -65.536, 65.536, lambda _: 0.998004, dimensions=2
    ),
    "rastrigin": Classic("The sum of x^2 + 10 - 10 cos(2 pi x)", _rastrigin, -5.12, 5.12, movable=True),
    "ackley": Classic(
        "20 + e - 20 exp(-0.2 sqrt(mean x^2)) - exp(mean cos(2 pi x))", _ackley, -32.768, 32.768, movable=True
    ),
    "schwefel": Classic(
        "The sum of 418.9829 - x sin(sqrt |x|)",
        lambda x: row_sums(418.9828872724338 - x * sin(np.sqrt(np.abs(x)))),
        -500,
        500,
    ),
    "griewank": Classic(
        "1 + the sum of x^2 / 4000 - the product of cos(x / sqrt i)",
        lambda x: 1 + row_sums(x * x) / 4000 - cos(x / np.sqrt(_counting(x))).prod(axis=1),
        -600,
        600,
        movable=True,
    ),
    "ellipsoid": Classic(
        "The sum of w x^2, with w rising from 1 to a million",
        lambda x: row_sums(_ellipsoid_weights(x.shape[1]) * x * x),
        -5,
        5,
        movable=True,
    ),
    "peaks": Classic(
        "sin(5 pi x)^6", lambda x: _sixth_power(sin(5 * np.pi * x[:, 0])), 0, 1, lambda _: 1, "maximise", 1
    ),
}
