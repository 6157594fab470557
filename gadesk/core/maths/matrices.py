"""Sums of rows, matrix products and the QR decomposition, without BLAS or LAPACK."""

import math
from functools import lru_cache

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.jit import kernel
from gadesk.core.maths.lanes import LANES, broadcast, dot, fma, load, store


@kernel
def _is_finite(values: Floats) -> bool:
    finite = True
    for place in range(len(values)):
        finite &= abs(values[place]) < math.inf
    return finite


def is_finite(values: Floats) -> bool:
    """Whether every number is. It is quicker than NumPy on few of them."""
    return _is_finite(values.ravel())


@kernel
def _sum_rows(terms: Floats, ones: Floats, sums: Floats) -> None:
    for row in range(len(terms)):
        sums[row] = dot(terms[row], ones)


@lru_cache(8)
def _ones(count: int) -> Floats:
    """Making them takes longer than summing a small population's rows."""
    return np.ones(count)


def row_sums(terms: Array) -> Floats:
    """Quicker than NumPy's `sum` on short rows."""
    sums = np.empty(len(terms))
    _sum_rows(np.ascontiguousarray(terms, float), _ones(terms.shape[1]), sums)
    return sums


@kernel
def _multiply(left: Floats, right: Floats, product: Floats) -> None:
    """Each entry is summed from its first term to its last, so it does not matter how they are grouped."""
    rows, terms, columns = left.shape[0], left.shape[1], right.shape[1]
    if columns < LANES:
        for row in range(rows):
            for column in range(columns):
                total = 0.0
                for term in range(terms):
                    total = fma(left[row, term], right[term, column], total)
                product[row, column] = total
        return
    for block in range(0, columns, LANES):
        start = min(block, columns - LANES)  # The last block overlaps the one before it.
        for row in range(0, rows, 2):  # Two at once share their loads, and do not wait for each other.
            next_row = min(row + 1, rows - 1)
            upper = lower = broadcast(0.0)
            for term in range(terms):
                factors = load(right[term], start)
                upper = fma(broadcast(left[row, term]), factors, upper)
                lower = fma(broadcast(left[next_row, term]), factors, lower)
            store(product[row], start, upper)
            store(product[next_row], start, lower)


@kernel
def _multiply_stacks(lefts: Floats, rights: Floats, products: Floats) -> None:
    """A stack of one matrix stands for as many as there are products."""
    for index in range(len(products)):
        _multiply(lefts[min(index, len(lefts) - 1)], rights[min(index, len(rights) - 1)], products[index])


def matmul(left: Array, right: Array) -> Floats:
    """`left @ right`, for matrices or stacks of them. It is quickest if `right` has many columns."""
    left, right = np.ascontiguousarray(left, float), np.ascontiguousarray(right, float)
    if left.ndim == 2 == right.ndim and left.shape[1] == len(right):
        product = np.empty((len(left), right.shape[1]))
        _multiply(left, right, product)
        return product
    lefts, rights = (each if each.ndim == 3 else each[None] for each in (left, right))
    count = len(rights) if len(lefts) == 1 else len(lefts)
    if lefts.shape[2] != rights.shape[1] or len(rights) not in (1, count):
        raise ValueError(f"cannot multiply the shapes {left.shape} and {right.shape}")
    products = np.empty((count, lefts.shape[1], rights.shape[2]))
    _multiply_stacks(lefts, rights, products)
    return products


@kernel
def _reflect(vectors: Floats) -> None:
    """Householder's reflections, which make the leading square triangular, applied to all rows."""
    for step in range(vectors.shape[1] - 1):
        normal = vectors[step][step:]
        length = math.copysign(math.sqrt(dot(normal, normal)), normal[0])
        if length == 0:
            continue
        normal[0] += length
        for row in range(step + 1, len(vectors)):
            vector = vectors[row][step:]
            share = dot(normal, vector) / (length * normal[0])
            for index in range(len(vector)):
                vector[index] -= share * normal[index]


def orthogonal_factor(square: Floats) -> Floats:
    """The Q of a square matrix's QR decomposition, with the signs that LAPACK gives it."""
    vectors = np.ascontiguousarray(np.vstack([square.T, np.eye(len(square))]))
    _reflect(vectors)
    return vectors[len(square) :]
