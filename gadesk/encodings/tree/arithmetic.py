"""What each node does to a block of rows.

As in Koza's work, the functions of evolved trees are protected: x / 0 is 1, log 0 is 0, and log and sqrt
ignore the sign. The common ones have loops of their own, which vectorise.
"""

import math

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.jit import helper
from gadesk.core.maths import exp, fill_waves, log
from gadesk.encodings.tree import nodes


@helper
def apply_binary(code: int, left: Floats, right: Floats, result: Floats) -> None:
    if code == nodes.ADD:
        for row in range(len(result)):
            result[row] = left[row] + right[row]
    elif code == nodes.SUBTRACT:
        for row in range(len(result)):
            result[row] = left[row] - right[row]
    elif code == nodes.MULTIPLY:
        for row in range(len(result)):
            result[row] = left[row] * right[row]
    elif code in (nodes.DIVIDE, nodes.TRUE_DIVIDE):
        by_zero = 1.0 if code == nodes.DIVIDE else math.nan
        for row in range(len(result)):
            quotient = left[row] / right[row]
            result[row] = by_zero if right[row] == 0 else quotient
    else:
        for row in range(len(result)):
            result[row] = _rare_binary(code, left[row], right[row])


@helper
def _rare_binary(code: int, left: float, right: float) -> float:
    if code == nodes.ONLY_IF and right == 0:  # The branch that is not taken may be undefined.
        return 0.0
    if math.isnan(left) or math.isnan(right):
        return math.nan
    if code == nodes.POWER:
        return math.pow(left, right)
    if code == nodes.MINIMUM:
        return min(left, right)
    if code == nodes.MAXIMUM:
        return max(left, right)
    if code == nodes.MODULO:
        return left % right
    if code == nodes.ATAN2:
        return math.atan2(left, right)
    if code == nodes.ONLY_IF:
        return left
    holds = left < right if code == nodes.LESS else left <= right if code == nodes.AT_MOST else left == right
    return 1.0 if holds else 0.0


@helper
def apply_unary(code: int, argument: Floats, result: Floats) -> None:
    if code in (nodes.SIN, nodes.COS):
        fill_waves(argument, 0.0 if code == nodes.SIN else 0.5, result)
    elif code == nodes.EXP:
        for row in range(len(result)):
            result[row] = exp(argument[row])
    elif code == nodes.LOG:
        for row in range(len(result)):
            result[row] = log(1.0 if argument[row] == 0 else abs(argument[row]))
    elif code == nodes.SQRT:
        for row in range(len(result)):
            result[row] = math.sqrt(abs(argument[row]))
    elif code == nodes.SQUARE:
        for row in range(len(result)):
            result[row] = argument[row] * argument[row]
    else:
        for row in range(len(result)):
            result[row] = _rare_unary(code, argument[row])


@helper
def _rare_unary(code: int, value: float) -> float:
    if code == nodes.NEGATE:
        return -value
    if code == nodes.ABSOLUTE:
        return abs(value)
    if code == nodes.TRUE_SQRT:
        return math.sqrt(value)
    if code == nodes.FLOOR:
        return float(np.floor(value))
    if code == nodes.SIGN:
        return float(np.sign(value))
    if code == nodes.TAN:
        return math.tan(value)
    if code == nodes.ASIN:
        return math.asin(value)
    if code == nodes.ACOS:
        return math.acos(value)
    if code == nodes.ATAN:
        return math.atan(value)
    if code == nodes.SINH:
        return math.sinh(value)
    if code == nodes.COSH:
        return math.cosh(value)
    if code == nodes.TANH:
        return math.tanh(value)
    if not value > 0:
        return math.nan
    return (
        math.log10(value)
        if code == nodes.LOG10
        else math.log2(value)
        if code == nodes.LOG2
        else math.log(value)
    )
