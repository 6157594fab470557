"""A tree is a row of nodes in postfix order, padded with EMPTY. A subtree is a stretch that ends in its root.

A node is a 64-bit integer whose low 16 bits are its code. In a constant, the other 48 are the leading
bits of a float. In a primitive, they are its number of arguments and, above that, its place in the tree's
list of functions. Sessions store these codes, so they never change.
"""

from typing import Any

import numpy as np

from gadesk.core.arrays import Array, Genomes, Integers
from gadesk.core.jit import helper
from gadesk.core.memory import bits_of_float, float_from_bits

EMPTY, CONSTANT, LITERAL = 0, 1, 2
"""Typed formulas also have LITERAL, which is followed by all 64 bits of a float."""
PRIMITIVE = 3
"""A function that only its problem knows how to work out."""
SIN, COS, EXP, LOG, SQRT, SQUARE = range(16, 22)
ADD, SUBTRACT, MULTIPLY, DIVIDE = range(128, 132)
# Only typed formulas use these. They have no protection: what is undefined gives NaN.
NEGATE, ABSOLUTE, TRUE_LOG, TRUE_SQRT, FLOOR, SIGN, TAN, ASIN, ACOS, ATAN, SINH, COSH, TANH, LOG10, LOG2 = (
    range(32, 47)
)
LOG1P, EXPM1, ERF, ERFC, GAMMA, LOG_GAMMA, DIGAMMA = range(47, 54)
TRUE_DIVIDE, POWER, MINIMUM, MAXIMUM, MODULO, LESS, AT_MOST, EQUAL, ONLY_IF, ATAN2 = range(144, 154)
FIRST_UNARY, FIRST_BINARY, FIRST_VARIABLE = 16, 128, 256
CODE_BITS = 0xFFFF
MOST_ARGUMENTS = 0xFF
_ARITY_SHIFT, _INDEX_SHIFT = 16, 24

FUNCTIONS = {
    "add": ADD,
    "subtract": SUBTRACT,
    "multiply": MULTIPLY,
    "divide": DIVIDE,
    "sin": SIN,
    "cos": COS,
    "exp": EXP,
    "log": LOG,
    "sqrt": SQRT,
    "square": SQUARE,
}


def arities(nodes: Any) -> Any:
    """The number of arguments of a node, or of each in an array."""
    code = nodes & CODE_BITS
    built_in = (code < FIRST_VARIABLE) * (1 * (code >= FIRST_UNARY) + 1 * (code >= FIRST_BINARY))
    return built_in + (code == PRIMITIVE) * (nodes >> _ARITY_SHIFT & MOST_ARGUMENTS)


arity = helper(arities)


def primitive_node(index: int, arguments: int) -> int:
    return index << _INDEX_SHIFT | arguments << _ARITY_SHIFT | PRIMITIVE


def primitive_indices(nodes: Any) -> Any:
    """The place of a primitive, or of each in an array, in its tree's list of functions."""
    return nodes >> _INDEX_SHIFT


primitive_index = helper(primitive_indices)


@helper
def constant_node(value: float) -> int:
    return int((bits_of_float(value) + 0x8000) & ~CODE_BITS | CONSTANT)


@helper
def constant_value(node: int) -> float:
    return float(float_from_bits(node & ~CODE_BITS))


def constant_values(nodes: Genomes) -> Array:
    return (nodes & ~CODE_BITS).view(np.float64)


@helper
def size_of(tree: Genomes) -> int:
    size = 0
    for place in range(len(tree)):
        size += tree[place] != EMPTY
    return size


@helper
def subtree_start(tree: Genomes, root: int) -> int:
    start = root
    missing = arity(tree[root])
    while missing:
        start -= 1
        missing += arity(tree[start]) - 1
    return start


@helper
def depth_of(tree: Genomes, size: int, depths: Integers) -> int:
    """The longest way from the root to a leaf, in links. `depths` is scratch space of the tree's size."""
    top = 0
    for place in range(size):
        depth = 0
        for _ in range(arity(tree[place])):
            top -= 1
            depth = max(depth, depths[top] + 1)
        depths[top] = depth
        top += 1
    return int(depths[0])
