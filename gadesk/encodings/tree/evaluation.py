"""The one evaluator of trees and typed formulas. Each node works on a block of rows that fits the cache."""

from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.maths.lanes import LANES, add, broadcast, fma, load, subtract, sum_lanes
from gadesk.core.memory import copy, float_from_bits
from gadesk.encodings.tree import nodes
from gadesk.encodings.tree.arithmetic import (
    PLAIN,
    Routines,
    apply_advanced,
    apply_binary,
    apply_unary,
    find_routines,
    level_of,
)
from gadesk.encodings.tree.nodes import CODE_BITS, FIRST_BINARY, FIRST_VARIABLE, constant_value

BLOCK = 256
LEAST_VARIANCE = 1e-16
"""As a share of the square of the mean. Below it, the 11 digits of a constant could not undo the offset."""


@kernel
def _run_block(
    tree: Genomes, variables: int, rows: int, bench: Floats, stack: Integers, routines: Routines
) -> int:
    """Returns the row of `bench` that holds the result.

    The first rows of `bench` hold the variables, so a variable is never copied. Each level of the stack
    has two more rows, so that a result never overwrites its own argument.
    """
    top = 0
    place = 0
    while place < len(tree) and tree[place] != nodes.EMPTY:
        code = tree[place] & CODE_BITS
        if code >= FIRST_VARIABLE:
            stack[top] = code - FIRST_VARIABLE
        elif code <= nodes.LITERAL:
            place += code == nodes.LITERAL
            stack[top] = variables + 2 * top
            value = constant_value(tree[place]) if code == nodes.CONSTANT else float_from_bits(tree[place])
            result = bench[stack[top]][:rows]
            for row in range(len(result)):
                result[row] = value
        else:
            top -= 2 if code >= FIRST_BINARY else 1
            target = variables + 2 * top
            target += stack[top] == target
            if routines.advanced and level_of(code) > PLAIN:
                second = stack[top + 1] if code >= FIRST_BINARY else stack[top]
                apply_advanced(
                    routines.advanced, (code, bench[stack[top]], bench[second], bench[target][:rows])
                )
            elif code >= FIRST_BINARY:
                apply_binary(code, bench[stack[top]], bench[stack[top + 1]], bench[target][:rows])
            else:
                apply_unary(code, bench[stack[top]], bench[target][:rows], routines)
            stack[top] = target
        top += 1
        place += 1
    return int(stack[0])


@helper
def _load_block(inputs: Floats, start: int, bench: Floats) -> int:
    for variable in range(len(inputs)):
        copy(inputs[variable][start:], bench[variable])
    return int(min(BLOCK, inputs.shape[1] - start))


@kernel
def _highest_level(steps: Genomes) -> int:
    found = PLAIN
    for step in steps:  # The bits of a literal may pass for a node, which does no harm.
        found = max(found, level_of(step & CODE_BITS))
    return found


@kernel
def _add_moments(outputs: Floats, targets: Floats, shift: float, moments: Floats) -> None:
    whole = len(targets) - len(targets) % LANES
    totals = squares = products = errors = broadcast(0.0)
    for start in range(0, whole, LANES):
        found, wanted = load(outputs, start), load(targets, start)
        values = subtract(found, broadcast(shift))
        misses = subtract(found, wanted)
        totals = add(totals, values)
        squares = fma(values, values, squares)
        products = fma(values, wanted, products)
        errors = fma(misses, misses, errors)
    total = square = product = error = 0.0
    for row in range(whole, len(targets)):
        value = outputs[row] - shift
        miss = outputs[row] - targets[row]
        total += value
        square = fma(value, value, square)
        product = fma(value, targets[row], product)
        error = fma(miss, miss, error)
    moments[0] += sum_lanes(totals) + total
    moments[1] += sum_lanes(squares) + square
    moments[2] += sum_lanes(products) + product
    moments[3] += sum_lanes(errors) + error


@kernel
def _run_all(
    trees: Genomes,
    inputs: Floats,
    targets: Floats,
    bench: Floats,
    stack: Integers,
    routines: Routines,
    results: Floats,
) -> None:
    """Each tree's row of `results` gets its outputs or, if there are `targets`, its moments. One kernel does
    both, since each would get its own copy of the arithmetic."""
    for start in range(0, inputs.shape[1], BLOCK):
        rows = _load_block(inputs, start, bench)
        for index in range(len(trees)):
            outputs = bench[_run_block(trees[index], len(inputs), rows, bench, stack, routines)]
            result = results[index]
            if len(targets) == 0:
                copy(outputs, result[start:])
                continue
            if start == 0:  # Sums are taken from the first output, so that a large offset costs no digits.
                result[4] = outputs[0]
            _add_moments(outputs, targets[start : start + rows], result[4], result)


def _workspace(inputs: Floats, height: int) -> tuple[Floats, Integers]:
    size = (len(inputs) + 2 * height + 2) * BLOCK
    memory = np.empty(size + 8)
    start = -memory.ctypes.data // 8 % 8  # Rows that start on a cache line are read twice as fast.
    return memory[start : start + size].reshape(-1, BLOCK), np.empty(height + 1, np.int64)


def predict_all(trees: Genomes, inputs: Floats, height: int | None = None) -> Floats:
    """`inputs` has a row a variable, and the result a row a tree. `height` is the most that the stack
    holds."""
    outputs = np.empty((len(trees), inputs.shape[1]))
    bench, stack = _workspace(inputs, height or trees.shape[1] // 2 + 1)
    routines = find_routines(_highest_level(trees.ravel()))
    _run_all(trees, np.ascontiguousarray(inputs), np.empty(0), bench, stack, routines, outputs)
    return outputs


def predict(tree: Genomes, inputs: Floats) -> Floats:
    return np.asarray(predict_all(tree[None], inputs)[0])


class Fit(NamedTuple):
    mean_squared_error: Floats
    slope: Floats
    intercept: Floats


def fit(trees: Genomes, inputs: Floats, targets: Floats, *, scaled: bool = False) -> Fit:
    """How well each evolved tree meets the targets, as it is or after its best slope and intercept."""
    moments = np.zeros((len(trees), 5))
    middle = targets.mean() if scaled else 0.0
    _run_all(
        trees,
        inputs,
        targets - middle,
        *_workspace(inputs, trees.shape[1] // 2 + 1),
        find_routines(),
        moments,
    )
    mean, square, covariance, error = moments[:, :4].T / len(targets)
    if not scaled:
        return Fit(error, np.ones(len(trees)), np.zeros(len(trees)))
    with np.errstate(all="ignore"):
        variance = square - mean * mean
        level = mean + moments[:, 4]
        # Outputs that differ only by rounding would be magnified into noise.
        slope = np.where(
            variance > LEAST_VARIANCE * level * level + 1e-200, covariance / variance, 0 * variance
        )
        return Fit(np.abs(targets.var() - slope * covariance), slope, middle - slope * level)
