"""Many small least-squares problems at once, by the modified Gram-Schmidt method.

A set of problems is an array indexed by column, problem and row. The last column holds the targets.
"""

import math

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.lanes import dot

DEPENDENT = 1e-13
"""A column adds nothing to those before it if no more than this share of it is left."""


@helper
def _tame(column: Floats) -> float:
    """Scales a column whose squares would overflow or vanish. What is undefined in it becomes 0."""
    largest = 0.0
    for row in range(len(column)):
        column[row] = column[row] if abs(column[row]) < math.inf else 0.0
        largest = max(largest, abs(column[row]))
    for row in range(len(column)):
        column[row] = column[row] / largest if largest > 0 else 0.0
    return largest


@kernel
def _triangularise(columns: Floats, scales: Floats, lengths: Floats, triangles: Floats) -> None:
    last = len(columns) - 1
    for problem in range(columns.shape[1]):
        scales[last] = 1.0
        for place in range(last):
            column = columns[place, problem]
            scales[place] = 1.0 if 1e-200 < dot(column, column) < 1e200 else _tame(column)
            lengths[place] = math.sqrt(dot(column, column))
        for place in range(last + 1):
            column = columns[place, problem]
            length = math.sqrt(dot(column, column))
            if place < last and length <= DEPENDENT * lengths[place]:
                continue
            triangles[place, problem, place] = length * scales[place]
            for later in range(place + 1, last + 1):
                other = columns[later, problem]
                along = dot(column, other) / length
                triangles[later, problem, place] = along * scales[later]
                share = along / length
                for row in range(len(other)):
                    other[row] -= share * column[row]


@kernel
def _substitute(triangles: Floats, weights: Floats) -> None:
    last = len(triangles) - 1
    for problem in range(len(weights)):
        for place in range(last - 1, -1, -1):
            rest = triangles[last, problem, place]
            for later in range(place + 1, last):
                rest -= triangles[later, problem, place] * weights[problem, later]
            pivot = triangles[place, problem, place]
            weights[problem, place] = rest / pivot if pivot else 0.0


def triangularised(columns: Floats) -> Floats:
    """The same problems with as few rows as columns: the R of a QR factorisation. `columns` is used up."""
    count, problems, _ = columns.shape
    triangles = np.zeros((count, problems, count))
    _triangularise(columns, np.empty(count), np.empty(count), triangles)
    return triangles


def solved(triangles: Floats) -> tuple[Floats, Floats]:
    """For each problem, the weights of its columns and the sum of squares that they leave."""
    weights = np.empty((triangles.shape[1], len(triangles) - 1))
    _substitute(triangles, weights)
    return weights, np.square(triangles[-1, :, -1])


def solved_within(columns: Floats, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """With bounds on the weights, by the active-set method. The bounds have a row a problem."""
    held = low == high
    weights = np.where(held, low, 0)
    for _ in range(2 * len(columns)):
        free = columns.copy()
        free[-1] -= (columns[:-1] * (weights * held).T[:, :, None]).sum(axis=0)
        free[:-1][held.T] = 0
        wanted = np.where(held, weights, solved(triangularised(free))[0])
        outside = (wanted < low) | (wanted > high)
        weights = np.clip(wanted, low, high)
        rest = columns[-1] - (columns[:-1] * weights.T[:, :, None]).sum(axis=0)
        pull = (columns[:-1] * rest).sum(axis=2).T
        drawn_inside = held & np.where(pull > 0, weights < high, (pull < 0) & (weights > low))
        released = drawn_inside & ~outside.any(axis=1, keepdims=True)
        if not (outside | released).any():
            break
        held = (held | outside) & ~released
    return weights, np.square(rest).sum(axis=1)
