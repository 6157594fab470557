"""Cholesky's factorisation, and the linear systems that it solves."""

import math

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.lanes import dot


@helper
def substitute_forward(lower: Floats, vector: Floats) -> None:
    """Solves `lower @ x = vector` in place, with the leading rows and columns of the factor."""
    for row in range(len(vector)):
        vector[row] = (vector[row] - dot(vector[:row], lower[row])) / lower[row, row]


@helper
def substitute_back(lower: Floats, vector: Floats) -> None:
    """Solves `lower.T @ x = vector` in place."""
    for row in range(len(vector) - 1, -1, -1):
        solved = vector[row] = vector[row] / lower[row, row]
        for column in range(row):
            vector[column] -= solved * lower[row, column]


@kernel
def _factorise(matrix: Floats, lower: Floats) -> bool:
    """It goes by columns, since the entries of one column need not wait for each other."""
    for column in range(len(matrix)):
        entries = lower[column][:column]
        rest = matrix[column, column] - dot(entries, entries)
        if not 1e-15 * matrix[column, column] < rest < math.inf:
            return False
        pivot = lower[column, column] = math.sqrt(rest)
        for row in range(column + 1, len(matrix)):
            lower[row, column] = (matrix[row, column] - dot(entries, lower[row])) / pivot
    return True


@kernel
def _solve_rows(lower: Floats, vectors: Floats, transposed: bool) -> None:
    for row in range(len(vectors)):
        if transposed:
            substitute_back(lower, vectors[row])
        else:
            substitute_forward(lower, vectors[row])


def cholesky(matrix: Floats) -> Floats | None:
    """The lower triangle L of `matrix = L @ L.T`, or None if the matrix is not clearly positive definite."""
    lower = np.zeros(matrix.shape)
    return lower if _factorise(np.ascontiguousarray(matrix), lower) else None


def solve_lower(lower: Floats, vectors: Floats, *, transposed: bool = False) -> Floats:
    """The x of `L @ x = vector`, or of `L.T @ x = vector`, for one vector or for each row."""
    solved = np.array(vectors, float, order="C")
    _solve_rows(lower, solved.reshape(-1, len(lower)), transposed)
    return solved


def solve_factorised(lower: Floats, vectors: Floats) -> Floats:
    """The x of `L @ L.T @ x = vector`."""
    return solve_lower(lower, solve_lower(lower, vectors), transposed=True)
