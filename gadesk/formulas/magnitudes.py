"""How large the terms of a formula are at a point. Its rounding error is a small share of that.

A magnitude is a program too. Beside the variables it reads their own magnitudes, which follow them among the
inputs. The rules are those of first-order error analysis.
"""

from typing import NamedTuple

from gadesk.encodings.tree import nodes
from gadesk.encodings.tree.nodes import ABSOLUTE, ADD, MULTIPLY, ONLY_IF, TRUE_DIVIDE
from gadesk.formulas.sharing import Shared
from gadesk.formulas.steps import Code, literal, literal_value, steps_of
from gadesk.formulas.terms import FRACTIONAL, apply

_ALWAYS_WHOLE = (nodes.FLOOR, nodes.SIGN, nodes.LESS, nodes.AT_MOST, nodes.EQUAL)
_KEEP_WHOLE = (ADD, nodes.SUBTRACT, MULTIPLY, nodes.SQUARE, nodes.NEGATE, ABSOLUTE, nodes.MODULO)
_KEEP_WHOLE_TOO = (nodes.MINIMUM, nodes.MAXIMUM, ONLY_IF)


class Magnitude(NamedTuple):
    program: Code
    whole: bool
    """Whether the formula works with whole numbers alone, so that nothing is rounded."""
    simple: bool
    """Whether it is a single term, in which nothing can cancel."""
    span: slice
    """Where the formula itself lies in its program."""


def magnitude_of(program: Code, shared: Shared) -> Magnitude:
    stack: list[Magnitude] = []
    for code, value, start, end in steps_of(program):
        span = slice(start, end)
        if code == nodes.LITERAL:
            stack.append(Magnitude(literal(abs(value)), value.is_integer(), True, span))
            continue
        if code >= nodes.FIRST_VARIABLE:
            whole = not shared.inputs[code - nodes.FIRST_VARIABLE].traits & FRACTIONAL
            stack.append(Magnitude([code + len(shared.inputs)], whole, True, span))
            continue
        if code < 0:
            term = shared.term(code)
            whole = not term.traits & FRACTIONAL
            own = apply(ABSOLUTE, term) if whole else shared.magnitude(term)
            stack.append(Magnitude(shared.reference(own), whole, False, span))
            continue
        second = stack.pop()
        first = stack.pop() if code >= nodes.FIRST_BINARY else second
        keeps_whole = code in _KEEP_WHOLE + _KEEP_WHOLE_TOO and first.whole and second.whole
        size = _of_simple(code, first, second, program)
        simple = size is not None
        if size is None:
            size = _of_compound(code, first, second, program, span)
        if len(size) > 20 * (end - start):  # Each level of nesting repeats what lies within it.
            size = [*program[span], ABSOLUTE]
        stack.append(Magnitude(size, keeps_whole or code in _ALWAYS_WHOLE, simple, span))
    return stack[0]


def _exponent(program: Code, power: Magnitude) -> float:
    """0 unless it is a plain number."""
    code = program[power.span]
    return literal_value(code[1]) if len(code) == 2 and code[0] == nodes.LITERAL else 0.0


def _of_simple(code: int, first: Magnitude, second: Magnitude, program: Code) -> Code | None:
    if not (first.simple and second.simple):
        return None
    size = first.program  # It is extended in place, or a long product would take quadratic time.
    if code in (MULTIPLY, TRUE_DIVIDE):
        size += [*second.program, code]
    elif code in (nodes.SQUARE, nodes.TRUE_SQRT):
        size.append(code)
    elif code == nodes.POWER and _exponent(program, second):
        size += [*program[second.span], code]
    elif code not in (nodes.NEGATE, ABSOLUTE):
        return None
    return size


def _of_compound(code: int, first: Magnitude, second: Magnitude, program: Code, span: slice) -> Code:
    size = first.program
    if code in (ADD, nodes.SUBTRACT):
        size += [*second.program, ADD]
        return size
    if code in (nodes.NEGATE, ABSOLUTE):
        return size
    left = program[first.span]
    right = program[second.span]
    own = [*program[span], ABSOLUTE]
    match code:
        case nodes.MULTIPLY if first.simple or second.simple:
            return [*size, *second.program, MULTIPLY]
        case nodes.MULTIPLY:
            return [*size, *right, ABSOLUTE, MULTIPLY, *left, ABSOLUTE, *second.program, MULTIPLY, ADD]
        case nodes.TRUE_DIVIDE:
            return [*size, *own, *second.program, MULTIPLY, ADD, *right, ABSOLUTE, TRUE_DIVIDE]
        case nodes.SQUARE:
            return [*size, *left, ABSOLUTE, MULTIPLY]
        case nodes.POWER if _exponent(program, second) >= 1:
            return [*size, *left, ABSOLUTE, *literal(_exponent(program, second) - 1), code, MULTIPLY]
        case nodes.TRUE_SQRT:  # At 0 the slope is infinite, and the root counts as exact.
            return [*size, *own, TRUE_DIVIDE, *own, ONLY_IF]
        case nodes.EXP:
            return [*size, *literal(1), ADD, *own, MULTIPLY]
        case nodes.TRUE_LOG | nodes.LOG10 | nodes.LOG2:
            return [*size, *left, TRUE_DIVIDE, *own, ADD]
        case nodes.SIN | nodes.COS | nodes.TAN | nodes.MODULO:
            return [*size, *own, ADD]
        case nodes.ONLY_IF:
            return [*size, *right, ONLY_IF]
        case nodes.MINIMUM | nodes.MAXIMUM:
            taken = [*left, *program[span], nodes.EQUAL]
            other = [*right, *program[span], nodes.EQUAL]
            return [*size, *taken, ONLY_IF, *second.program, *other, ONLY_IF, nodes.MAXIMUM]
    return own
