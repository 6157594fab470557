"""The one evaluator of trees. Each node works on a block of rows at once, which stays in the cache.

As in Koza's work the functions are protected: x / 0 is 1, log 0 is 0, and log and sqrt ignore the sign.
"""

import math

import numpy as np

from gadesk.core.arrays import Floats, Genomes, Integers
from gadesk.core.jit import helper, kernel, summing_kernel
from gadesk.core.maths import exp, fill_waves, log
from gadesk.core.memory import copy
from gadesk.encodings.tree.nodes import (
    ADD,
    CODE_BITS,
    CONSTANT,
    COS,
    EMPTY,
    EXP,
    FIRST_BINARY,
    FIRST_VARIABLE,
    LOG,
    MULTIPLY,
    SIN,
    SQRT,
    SUBTRACT,
    constant_value,
)

BLOCK = 256


@helper
def _binary(code: int, left: Floats, right: Floats, result: Floats) -> None:
    if code == ADD:
        for row in range(len(result)):
            result[row] = left[row] + right[row]
    elif code == SUBTRACT:
        for row in range(len(result)):
            result[row] = left[row] - right[row]
    elif code == MULTIPLY:
        for row in range(len(result)):
            result[row] = left[row] * right[row]
    else:
        for row in range(len(result)):
            quotient = left[row] / right[row]
            result[row] = 1.0 if right[row] == 0 else quotient


@helper
def _unary(code: int, argument: Floats, result: Floats) -> None:
    if code in (SIN, COS):
        fill_waves(argument, 0.0 if code == SIN else 0.5, result)
    elif code == EXP:
        for row in range(len(result)):
            result[row] = exp(argument[row])
    elif code == LOG:
        for row in range(len(result)):
            result[row] = log(1.0 if argument[row] == 0 else abs(argument[row]))
    elif code == SQRT:
        for row in range(len(result)):
            result[row] = math.sqrt(abs(argument[row]))
    else:
        for row in range(len(result)):
            result[row] = argument[row] * argument[row]


@kernel
def _run_block(tree: Genomes, variables: int, rows: int, bench: Floats, stack: Integers) -> int:
    """Returns the row of `bench` that holds the result.

    The first rows of `bench` hold the variables, so a variable is never copied. Each level of the stack
    has two more rows, so that a result never overwrites its own argument.
    """
    top = 0
    for place in range(len(tree)):
        code = tree[place] & CODE_BITS
        if code == EMPTY:
            break
        if code >= FIRST_VARIABLE:
            stack[top] = code - FIRST_VARIABLE
        elif code == CONSTANT:
            stack[top] = variables + 2 * top
            result, value = bench[stack[top]][:rows], constant_value(tree[place])
            for row in range(len(result)):
                result[row] = value
        else:
            top -= 2 if code >= FIRST_BINARY else 1
            target = variables + 2 * top
            target += stack[top] == target
            if code >= FIRST_BINARY:
                _binary(code, bench[stack[top]], bench[stack[top + 1]], bench[target][:rows])
            else:
                _unary(code, bench[stack[top]], bench[target][:rows])
            stack[top] = target
        top += 1
    return int(stack[0])


@helper
def _load_block(inputs: Floats, start: int, bench: Floats) -> int:
    for variable in range(len(inputs)):
        copy(inputs[variable][start:], bench[variable])
    return int(min(BLOCK, inputs.shape[1] - start))


@kernel
def _predict(tree: Genomes, inputs: Floats, bench: Floats, stack: Integers, outputs: Floats) -> None:
    for start in range(0, len(outputs), BLOCK):
        rows = _load_block(inputs, start, bench)
        copy(bench[_run_block(tree, len(inputs), rows, bench, stack)], outputs[start:])


@summing_kernel
def _sum_of_squares(outputs: Floats, targets: Floats) -> float:
    total = 0.0
    for row in range(len(targets)):
        total += (outputs[row] - targets[row]) * (outputs[row] - targets[row])
    return total


@kernel
def _add_squared_errors(
    trees: Genomes, inputs: Floats, targets: Floats, bench: Floats, stack: Integers, totals: Floats
) -> None:
    for start in range(0, len(targets), BLOCK):
        rows = _load_block(inputs, start, bench)
        for index in range(len(trees)):
            outputs = bench[_run_block(trees[index], len(inputs), rows, bench, stack)]
            totals[index] += _sum_of_squares(outputs, targets[start : start + rows])


def _workspace(inputs: Floats, length: int) -> tuple[Floats, Integers]:
    size = (len(inputs) + length + 3) * BLOCK
    memory = np.empty(size + 8)
    start = -memory.ctypes.data // 8 % 8  # Rows that start on a cache line are read twice as fast.
    return memory[start : start + size].reshape(-1, BLOCK), np.empty(length, np.int64)


def predict(tree: Genomes, inputs: Floats) -> Floats:
    """`inputs` has a row a variable."""
    outputs = np.empty(inputs.shape[1])
    _predict(tree, np.ascontiguousarray(inputs), *_workspace(inputs, len(tree)), outputs)
    return outputs


def mean_squared_errors(trees: Genomes, inputs: Floats, targets: Floats) -> Floats:
    totals = np.zeros(len(trees))
    _add_squared_errors(trees, inputs, targets, *_workspace(inputs, trees.shape[1]), totals)
    return totals / len(targets)
