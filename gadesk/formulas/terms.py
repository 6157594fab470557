"""Expressions that share their parts, so that each part is worked out once.

A number is a float where it is known beforehand, and a term where it depends on a variable. Arithmetic on
floats is done at once, by the same code that later runs the terms. NaN stands for what is undefined.
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from gadesk.encodings.tree import nodes
from gadesk.formulas.machine import FINITE, LIST, OTHERWISE, PICK, RANK, run_step

FALLIBLE, FRACTIONAL, REAL = 1, 2, 4
"""A term may be undefined; may be other than a whole number; depends on a variable that is a real number."""
_MOST_COUNTED = 10**6

_NEVER_FAIL = (nodes.ADD, nodes.SUBTRACT, nodes.MULTIPLY, nodes.SQUARE, nodes.NEGATE, nodes.ABSOLUTE)
_NEVER_FAIL_EITHER = (nodes.MINIMUM, nodes.MAXIMUM, nodes.ONLY_IF, OTHERWISE, LIST)
_ALWAYS_WHOLE = (nodes.FLOOR, nodes.SIGN, nodes.LESS, nodes.AT_MOST, nodes.EQUAL, RANK)
_ADDED_TRAITS = dict.fromkeys((*_NEVER_FAIL, *_NEVER_FAIL_EITHER, *_ALWAYS_WHOLE), 0)
_ADDED_TRAITS |= dict.fromkeys((nodes.MODULO, PICK, FINITE), FALLIBLE)
_PLAIN: dict[int, Callable[[float, float], float]] = {
    nodes.ADD: operator.add,
    nodes.SUBTRACT: operator.sub,
    nodes.MULTIPLY: operator.mul,
}


class Term:
    __slots__ = ("code", "parts", "size", "traits")

    def __init__(self, code: int, parts: tuple["Number", ...]) -> None:
        traits = _ADDED_TRAITS.get(code, FALLIBLE | FRACTIONAL)
        size = 1
        for part in parts:
            if isinstance(part, Term):
                traits |= part.traits
                size += part.size
            elif part % 1 != 0:
                traits |= FRACTIONAL if part == part else FALLIBLE
        self.code = code
        self.parts = parts
        self.traits: int = traits & ~FRACTIONAL if code in _ALWAYS_WHOLE else traits
        self.size: int = size if size < _MOST_COUNTED else _MOST_COUNTED
        """How many steps it would have if it shared nothing."""

    def __add__(self, other: "Number") -> "Number":
        return self if other == 0 else Term(nodes.ADD, (self, other))

    def __radd__(self, other: float) -> "Number":
        return self + other

    def __sub__(self, other: "Number") -> "Number":
        return self if other == 0 else Term(nodes.SUBTRACT, (self, other))

    def __rsub__(self, other: float) -> "Number":
        return Term(nodes.SUBTRACT, (other, self))

    def __mul__(self, other: "Number") -> "Number":
        if other == 0 and not self.traits & FALLIBLE:
            return 0.0
        return self if other == 1 else Term(nodes.MULTIPLY, (self, other))

    def __rmul__(self, other: float) -> "Number":
        return self * other

    def __neg__(self) -> "Number":
        return Term(nodes.NEGATE, (self,))


Number = float | Term


def variable(place: int, *, whole: bool = False, real: bool = True) -> Term:
    """The input at this place."""
    term = Term(nodes.FIRST_VARIABLE + place, ())
    term.traits = (0 if whole else FRACTIONAL) | (REAL if real else 0)
    return term


def apply(code: int, *parts: Number) -> Number:
    """A step of one or two arguments."""
    first, last = parts[0], parts[-1]
    if isinstance(first, Term) or isinstance(last, Term):
        return Term(code, parts)
    if code in _PLAIN:
        return _PLAIN[code](first, last)
    return float(run_step(code, np.array([[first], [last]], float))[0])


def divide(top: Number, bottom: Number) -> Number:
    if isinstance(top, Term) or isinstance(bottom, Term):
        return top if bottom == 1 else Term(nodes.TRUE_DIVIDE, (top, bottom))
    return top / bottom if bottom else math.nan


def total(numbers: Iterable[Number]) -> Number:
    """Added from first to last, which the built-in sum does not promise."""
    result: Number = 0.0
    for number in numbers:
        result = result + number
    return result


def listed(numbers: Iterable[Number]) -> Term:
    """Choices for `pick` or `rank`. One list can serve many of them."""
    return Term(LIST, tuple(numbers))


def pick(place: Number, choices: Term) -> Number:
    """The choice at a place that is counted from 0. It is undefined outside the list."""
    if isinstance(place, Term):
        term = Term(PICK, (place, choices))
        term.traits &= choices.traits | ~FRACTIONAL
        return term
    return choices.parts[int(place)] if 0 <= place < len(choices.parts) else math.nan


def where(condition: Number, then: Number, otherwise: Number) -> Number:
    """`condition` is 1 or 0. The branch that is not taken may be undefined."""
    choices = listed((otherwise, then))
    result = pick(condition, choices)
    if isinstance(result, Term) and isinstance(condition, Term):
        result.traits &= condition.traits | choices.traits | ~FALLIBLE
    return result


def rank(value: Term, limits: Term) -> Term:
    """How many of some floats, listed in rising order, are at most the value."""
    return Term(RANK, (value, limits))


def unless_undefined(value: Number, substitute: Number) -> Number:
    if not isinstance(value, Term):
        return value if value == value else substitute
    return Term(OTHERWISE, (value, substitute)) if value.traits & FALLIBLE else value


def in_order(roots: Sequence[Number], known: Callable[[Term], bool] | None = None) -> list[Term]:
    """These terms and all their parts, each once and after its own parts. `known` ones are left out."""
    order: list[Term] = []
    seen: set[Term] = set()
    waiting = [(root, False) for root in reversed(roots) if isinstance(root, Term)]
    while waiting:
        term, is_ready = waiting.pop()
        if is_ready:
            order.append(term)
        elif term not in seen and not (known and known(term)):
            seen.add(term)
            waiting.append((term, True))
            for part in reversed(term.parts):
                if isinstance(part, Term):
                    waiting.append((part, False))
    return order
