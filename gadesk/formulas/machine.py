"""Runs a program with shared parts on a block of individuals at a time.

An instruction is a code, the register for its result and two arguments. An argument is a register or, if it
is negative, the complement of a constant's place. The arithmetic is that of the tree evaluator.
"""

import math

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.jit import helper, kernel
from gadesk.core.memory import copy
from gadesk.encodings.tree import nodes
from gadesk.encodings.tree.arithmetic import (
    PLAIN,
    Routines,
    apply_advanced,
    apply_binary,
    apply_unary,
    find_routines,
    level_of,
    level_of_code,
)

LOAD, STORE, LIST = 4, 5, 6
FINITE = 100
"""Makes an overflow undefined, as a spreadsheet does."""
OTHERWISE, PICK, RANK = 200, 201, 202
"""The second argument of the last two is a place among the lists, where a length is followed by its items."""
SCRATCH = 2
"""The first registers hold constants for the steps that need whole rows."""


@kernel
def _apply_step(code: int, left: Floats, right: Floats, result: Floats, routines: Routines) -> None:
    if routines.advanced and level_of(code) > PLAIN:
        apply_advanced(routines.advanced, (code, left, right, result))
    elif code == FINITE:
        for row in range(len(result)):
            result[row] = left[row] if abs(left[row]) < math.inf else math.nan
    elif code == OTHERWISE:
        for row in range(len(result)):
            result[row] = right[row] if math.isnan(left[row]) else left[row]
    elif code >= nodes.FIRST_BINARY:
        apply_binary(code, left, right, result)
    else:
        apply_unary(code, left, result, routines)


@helper
def _register(argument: int, scratch: int, constants: Floats, bench: Floats, rows: int) -> int:
    if argument >= 0:
        return argument
    constant = constants[~argument]
    row = bench[scratch][:rows]
    for place in range(len(row)):
        row[place] = constant
    return scratch


@helper
def _pick(places: Floats, items: Integers, constants: Floats, bench: Floats, result: Floats) -> None:
    for row in range(len(result)):
        if 0 <= places[row] < len(items):
            item = items[int(places[row])]
            result[row] = bench[item, row] if item >= 0 else constants[~item]
        else:
            result[row] = math.nan


@helper
def _rank(values: Floats, items: Integers, constants: Floats, result: Floats) -> None:
    for row in range(len(result)):
        value = values[row] + min(1e-15 * abs(values[row]), 1e-6)  # As comparisons, it overlooks rounding.
        low = 0
        high = len(items)
        while low < high:
            middle = (low + high) // 2
            if constants[~items[middle]] <= value:
                low = middle + 1
            else:
                high = middle
        result[row] = math.nan if math.isnan(value) else low


@kernel
def _run(
    instructions: Integers,
    lists: Integers,
    constants: Floats,
    inputs: Floats,
    bench: Floats,
    routines: Routines,
    outputs: Floats,
) -> None:
    for start in range(0, inputs.shape[1], bench.shape[1]):
        rows = min(bench.shape[1], inputs.shape[1] - start)
        for index in range(len(instructions)):
            code, target = instructions[index, 0], instructions[index, 1]
            first, second = instructions[index, 2], instructions[index, 3]
            if code == LOAD:
                copy(inputs[first][start : start + rows], bench[target])
                continue
            left = bench[_register(first, 0, constants, bench, rows)][:rows]
            if code == STORE:
                copy(left, outputs[target][start:])
                continue
            result = bench[target][:rows]
            if code == PICK:
                _pick(left, lists[second + 1 : second + 1 + lists[second]], constants, bench, result)
            elif code == RANK:
                _rank(left, lists[second + 1 : second + 1 + lists[second]], constants, result)
            elif code == nodes.MULTIPLY and second < 0:  # By far the commonest step of a model.
                factor = constants[~second]
                for row in range(len(result)):
                    result[row] = left[row] * factor
            else:
                right = bench[_register(second, 1, constants, bench, rows)][:rows]
                _apply_step(code, left, right, result, routines)


def run(
    instructions: Integers,
    lists: Integers,
    constants: Floats,
    inputs: Floats,
    registers: int,
    level: int,
    outputs: Floats,
) -> None:
    # With many registers a narrower block keeps them in the cache.
    width = min(inputs.shape[1], 256 if registers <= 512 else 64) or 1
    bench = np.empty((registers, width))
    routines = find_routines(level)
    _run(
        instructions,
        lists,
        constants,
        np.ascontiguousarray(inputs),
        bench,
        routines,
        outputs,
    )


def run_step(code: int, arguments: Floats) -> Floats:
    """One step on two rows of arguments. As a program, it needs no kernel of its own to be compiled."""
    results = np.full((1, arguments.shape[1]), math.nan)
    if code not in (LIST, PICK, RANK):  # Those mean nothing without their lists.
        program = np.array([(LOAD, 2, 0, 0), (LOAD, 3, 1, 0), (code, 4, 2, 3), (STORE, 0, 4, 0)], np.int64)
        run(program, np.empty(0, np.int64), np.empty(0), arguments, 5, level_of_code(code), results)
    return np.asarray(results[0])
