"""Least squares for a tree's constants: the weights of the terms of its sum, and those within the terms."""

import math
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.lanes import LANES, add, broadcast, dot, load, store, subtract, sum_lanes
from gadesk.core.memory import copy
from gadesk.encodings.tree import nodes
from gadesk.encodings.tree.arithmetic import (
    Routines,
    apply_binary,
    apply_elementary,
    apply_unary,
    find_routines,
)
from gadesk.encodings.tree.evaluation import LEAST_VARIANCE
from gadesk.encodings.tree.nodes import (
    CODE_BITS,
    FIRST_BINARY,
    FIRST_VARIABLE,
    arity,
    constant_node,
    constant_value,
)

ROWS = 128
MOST_FITTED = 40
_DEPENDENT = 1e-10


class Bench(NamedTuple):
    """The data, and room to work on a block of its rows."""

    inputs: Floats
    targets: Floats
    values: Floats
    """A row a node."""
    slopes: Floats
    """How the output changes with each node."""
    starts: Integers
    """Where each node's subtree starts."""
    tuned: Integers
    """For each node, how many constants that are being fitted lie at or before it."""
    columns: Floats
    means: Floats
    gram: Floats
    """The products of each two columns about their means, summed over the rows. The targets come last."""
    factor: Floats
    weights: Floats
    routines: Routines

    @staticmethod
    def of(inputs: Floats, targets: Floats, length: int) -> "Bench":
        width = MOST_FITTED + 2
        blocks = np.zeros((2, length + 1, ROWS))
        starts, tuned = np.zeros((2, length + 1), np.int64)
        square = (width, width)
        return Bench(
            np.ascontiguousarray(inputs),
            targets,
            blocks[0],
            blocks[1],
            starts,
            tuned,
            np.zeros((width, ROWS)),
            np.zeros((2, width)),
            np.zeros(square),
            np.zeros(square),
            np.zeros(width),
            find_routines(),
        )


@helper
def find_starts(tree: Genomes, size: int, starts: Integers) -> None:
    for node in range(size):
        starts[node] = node
        for _ in range(arity(tree[node])):
            starts[node] = starts[starts[node] - 1]


@kernel
def forward(tree: Genomes, size: int, bench: Bench, first_row: int, rows: int) -> None:
    values = bench.values
    for node in range(size):
        code = tree[node] & CODE_BITS
        result = values[node][:rows]
        if code >= FIRST_VARIABLE:
            copy(bench.inputs[code - FIRST_VARIABLE][first_row:], result)
        elif code == nodes.CONSTANT:
            value = constant_value(tree[node])
            for row in range(len(result)):
                result[row] = value
        elif code >= FIRST_BINARY:
            apply_binary(code, values[bench.starts[node - 1] - 1], values[node - 1], result)
        else:
            apply_unary(code, values[node - 1], result, bench.routines)


@kernel
def _backward(tree: Genomes, size: int, bench: Bench, rows: int) -> None:
    """The chain rule from the root down, into those branches that hold a constant to fit."""
    values = bench.values
    slopes = bench.slopes
    starts = bench.starts
    tuned = bench.tuned
    for row in range(rows):
        slopes[size - 1, row] = 1
    for node in range(size - 1, 0, -1):
        code = tree[node] & CODE_BITS
        slope = slopes[node]
        result = values[node]
        child = node - 1
        for side in range(arity(tree[node])):
            if tuned[child] > (tuned[starts[child] - 1] if starts[child] else 0):
                own = values[child]
                out = slopes[child][:rows]
                other = values[node - 1] if side else values[max(starts[child] - 1, 0)]
                if code in (nodes.ADD, nodes.SUBTRACT):
                    sign = -1.0 if code == nodes.SUBTRACT and side == 0 else 1.0
                    for row in range(len(out)):
                        out[row] = sign * slope[row]
                elif code in (nodes.MULTIPLY, nodes.EXP, nodes.SQUARE):
                    factor = own
                    if code == nodes.MULTIPLY:
                        factor = other
                    elif code == nodes.EXP:
                        factor = result
                    times = 2.0 if code == nodes.SQUARE else 1.0
                    for row in range(len(out)):
                        out[row] = times * slope[row] * factor[row]
                elif code in (nodes.SIN, nodes.COS):
                    derivative = nodes.COS if code == nodes.SIN else nodes.SIN
                    apply_elementary(bench.routines.elementary, (derivative, own, out))
                    sign = 1.0 if code == nodes.SIN else -1.0
                    for row in range(len(out)):
                        out[row] *= sign * slope[row]
                else:  # A quotient, a root or a logarithm.
                    plain = code == nodes.LOG or side == 1
                    below = other if side else own
                    times = 1.0 if plain else -1.0
                    if code == nodes.SQRT:
                        times = 0.5
                    for row in range(len(out)):
                        change = times * slope[row] * (1.0 if plain else result[row]) / below[row]
                        out[row] = change if below[row] != 0 else 0.0
            child = starts[child] - 1


@helper
def _shift_and_sum(column: Floats, origin: float) -> float:
    whole = len(column) - len(column) % LANES
    sums = broadcast(0.0)
    for start in range(0, whole, LANES):
        shifted = subtract(load(column, start), broadcast(origin))
        store(column, start, shifted)
        sums = add(sums, shifted)
    rest = 0.0
    for row in range(whole, len(column)):
        column[row] -= origin
        rest += column[row]
    return float(sum_lanes(sums) + rest)


@kernel
def add_products(bench: Bench, count: int, first_row: int, rows: int) -> None:
    """Adds a block of `count` columns, and of the targets after them, to the sums."""
    columns = bench.columns
    origins = bench.means[0]
    sums = bench.means[1]
    gram = bench.gram
    copy(bench.targets[first_row:], columns[count])
    for one in range(count + 1):
        column = columns[one][:rows]
        if first_row == 0:  # Sums are taken from the first value, so that a large offset costs no digits.
            origins[one] = column[0]
            sums[one] = 0
            for other in range(one + 1):
                gram[one, other] = 0
        sums[one] += _shift_and_sum(column, origins[one])
        for other in range(one + 1):
            gram[one, other] += dot(column, columns[other])
    if first_row + rows < len(bench.targets):
        return
    for one in range(count + 1):
        for other in range(one + 1):
            gram[one, other] -= sums[one] * sums[other] / len(bench.targets)
        if gram[one, one] < LEAST_VARIANCE * len(bench.targets) * origins[one] ** 2 and one < count:
            gram[one, one] = 0  # It varies only by rounding.


@kernel
def solve(bench: Bench, count: int, damping: float) -> float:
    """Cholesky's method gives the weights of the columns, and what is left of the targets' squares.

    All but the first column are damped. One that adds nothing to those before it gets no weight.
    """
    gram = bench.gram
    factor = bench.factor
    weights = bench.weights
    for one in range(count + 1):
        for other in range(one + 1):
            rest = gram[one, other] * (1 + damping if 0 < one == other < count else 1)
            for earlier in range(other):
                rest -= factor[one, earlier] * factor[other, earlier]
            if other < one:
                factor[one, other] = rest / factor[other, other] if factor[other, other] > 0 else 0.0
            elif one < count:
                useful = 0 < _DEPENDENT * gram[one, one] < rest < math.inf
                if useful:
                    factor[one, one] = math.sqrt(rest)
                else:
                    for earlier in range(one + 1):
                        factor[one, earlier] = 0
            else:
                factor[one, one] = rest
    for one in range(count - 1, -1, -1):
        rest = factor[count, one]
        for later in range(one + 1, count):
            rest -= factor[later, one] * weights[later]
        weights[one] = rest / factor[one, one] if factor[one, one] > 0 else 0.0
    return float(factor[count, count])


@kernel
def _linearise(tree: Genomes, size: int, bench: Bench, constants: Integers) -> float:
    """The columns are the output and its slopes by the constants. Returns the error after linear scaling."""
    for first_row in range(0, len(bench.targets), ROWS):
        rows = min(ROWS, len(bench.targets) - first_row)
        forward(tree, size, bench, first_row, rows)
        if len(constants):
            _backward(tree, size, bench, rows)
        copy(bench.values[size - 1], bench.columns[0])
        for index in range(len(constants)):
            copy(bench.slopes[constants[index]], bench.columns[index + 1])
        add_products(bench, len(constants) + 1, first_row, rows)
    gram = bench.gram
    last = len(constants) + 1
    return float(gram[last, last] - gram[last, 0] ** 2 / gram[0, 0]) if gram[0, 0] > 0 else math.nan


@kernel
def descend(tree: Genomes, size: int, bench: Bench, steps: int, scratch: Integers) -> int:
    """Levenberg and Marquardt's method on all constants. Returns how often it evaluated the tree."""
    count = 0
    kept = scratch[1]
    solved = scratch[2]
    for node in range(size):
        if tree[node] & CODE_BITS == nodes.CONSTANT and count < MOST_FITTED:
            scratch[0, count] = node
            count += 1
        bench.tuned[node] = count
    constants = scratch[0][:count]
    find_starts(tree, size, bench.starts)
    least = _linearise(tree, size, bench, constants)
    damping = 1e-6
    passes = 1
    while passes <= steps and least == least:
        if not solve(bench, count + 1, damping) < least * (1 - 1e-4):
            break
        for index in range(count):
            kept[index] = tree[constants[index]]
            value = constant_value(kept[index]) + bench.weights[index + 1] / bench.weights[0]
            solved[index] = constant_node(value) if abs(value) < 1e100 else kept[index]
        share = 1.0
        error = math.nan
        while passes <= steps and not error < least:  # A step that goes too far is shortened.
            for index in range(count):
                old = constant_value(kept[index])
                tree[constants[index]] = constant_node(old + share * (constant_value(solved[index]) - old))
            passes += 1
            error = _linearise(tree, size, bench, constants if passes <= steps else constants[:0])
            damping = damping * (0.1 if error < least else 100)
            share = share / 4
        if not error < least:
            for index in range(count):
                tree[constants[index]] = kept[index]
            break
        least = error
    return passes
