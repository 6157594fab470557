"""Derivatives and inverses of terms, and the parameters in which a term is linear."""

from collections.abc import Callable, Collection, Sequence

from gadesk.encodings.tree import nodes
from gadesk.formulas.terms import Number, Term, apply, divide, in_order, unless_undefined

_LN_2, _LN_10 = 0.6931471805599453, 2.302585092994046
_TWO_OVER_ROOT_PI = 1.1283791670955126


def place_of(term: Term) -> int:
    """Of an input. It is negative for any other term."""
    return term.code - nodes.FIRST_VARIABLE


def inputs_in(number: Number) -> set[int]:
    return {place_of(term) for term in in_order([number]) if place_of(term) >= 0}


def _square(number: Number) -> Number:
    return apply(nodes.SQUARE, number)


_SLOPES: dict[int, Callable[[Number, Term], Number]] = {
    nodes.NEGATE: lambda argument, result: -1.0,
    nodes.SQUARE: lambda argument, result: 2.0 * argument,
    nodes.EXP: lambda argument, result: result,
    nodes.SIN: lambda argument, result: apply(nodes.COS, argument),
    nodes.COS: lambda argument, result: -apply(nodes.SIN, argument),
    nodes.TAN: lambda argument, result: 1.0 + _square(result),
    nodes.ABSOLUTE: lambda argument, result: apply(nodes.SIGN, argument),
    nodes.TRUE_SQRT: lambda argument, result: unless_undefined(divide(0.5, result), 0.0),
    nodes.TRUE_LOG: lambda argument, result: divide(1.0, argument),
    nodes.LOG10: lambda argument, result: divide(1 / _LN_10, argument),
    nodes.LOG2: lambda argument, result: divide(1 / _LN_2, argument),
    nodes.ASIN: lambda argument, result: divide(1.0, apply(nodes.COS, result)),
    nodes.ACOS: lambda argument, result: divide(-1.0, apply(nodes.SIN, result)),
    nodes.ATAN: lambda argument, result: divide(1.0, 1.0 + _square(argument)),
    nodes.SINH: lambda argument, result: apply(nodes.COSH, argument),
    nodes.COSH: lambda argument, result: apply(nodes.SINH, argument),
    nodes.TANH: lambda argument, result: 1.0 - _square(result),
    nodes.LOG1P: lambda argument, result: divide(1.0, 1.0 + argument),
    nodes.EXPM1: lambda argument, result: apply(nodes.EXP, argument),
    nodes.ERF: lambda argument, result: _TWO_OVER_ROOT_PI * apply(nodes.EXP, -_square(argument)),
    nodes.ERFC: lambda argument, result: -_TWO_OVER_ROOT_PI * apply(nodes.EXP, -_square(argument)),
    nodes.GAMMA: lambda argument, result: result * apply(nodes.DIGAMMA, argument),
    nodes.LOG_GAMMA: lambda argument, result: apply(nodes.DIGAMMA, argument),
}


def _times(slope: Number, factor: Number) -> Number:
    """A slope of 0 stays 0, even where the factor is undefined."""
    return 0.0 if slope == 0 else slope * factor


def _chained(term: Term, first: Number, second: Number) -> Number:
    """The derivative of a term from those of its arguments. That of a step or comparison is 0."""
    left, right = term.parts[0], term.parts[-1]
    match term.code:
        case nodes.ADD:
            return first + second
        case nodes.SUBTRACT:
            return first - second
        case nodes.MULTIPLY:
            return _times(first, right) + _times(second, left)
        case nodes.TRUE_DIVIDE:
            return divide(first - _times(second, term), right)
        case nodes.POWER:  # The power of 0 is flat, though these expressions are undefined there.
            by_base = unless_undefined(_times(first, divide(right * term, left)), 0.0)
            return by_base + unless_undefined(_times(second, term * apply(nodes.TRUE_LOG, left)), 0.0)
        case nodes.MINIMUM | nodes.MAXIMUM:
            is_first = apply(nodes.EQUAL, left, term)
            return _times(first, is_first) + _times(second, 1.0 - is_first)
        case nodes.ONLY_IF:
            return apply(nodes.ONLY_IF, first, right)
        case nodes.MODULO:
            return first - _times(second, apply(nodes.FLOOR, divide(left, right)))
        case nodes.ATAN2:
            return divide(_times(first, right) - _times(second, left), _square(left) + _square(right))
    return _times(first, _SLOPES[term.code](left, term)) if term.code in _SLOPES else 0.0


def derivative(number: Number, place: int) -> Number:
    """By the input at this place."""
    slopes: dict[Term, Number] = {}
    for term in in_order([number]):
        own = [slopes[part] if isinstance(part, Term) else 0.0 for part in term.parts]
        if any(slope != 0 for slope in own):
            slopes[term] = _chained(term, own[0], own[-1])
        else:
            slopes[term] = float(place_of(term) == place)
    return slopes[number] if isinstance(number, Term) else 0.0


def _is_linear(number: Term, places: Collection[int]) -> bool:
    degrees: dict[Term, int] = {}
    for term in in_order([number]):
        own = [degrees[part] if isinstance(part, Term) else 0 for part in term.parts]
        if not own:
            degrees[term] = int(place_of(term) in places)
        elif term.code in (nodes.ADD, nodes.SUBTRACT, nodes.NEGATE):
            degrees[term] = max(own)
        elif term.code == nodes.MULTIPLY:
            degrees[term] = sum(own)
        elif term.code in (nodes.TRUE_DIVIDE, nodes.ONLY_IF):
            degrees[term] = own[0] + 2 * own[1]
        else:
            degrees[term] = 2 * max(own)
    return degrees[number] <= 1


def linear_inputs(number: Term, places: Sequence[int]) -> list[int]:
    """Many of these places, in all of which together the term is linear."""
    best: list[int] = []
    # In a (b + c x) the first excludes the two others, so each gets a turn at being first.
    for first in range(len(places)):
        chosen: list[int] = []
        for place in (*places[first:], *places[:first]):
            if _is_linear(number, [*chosen, place]):
                chosen.append(place)
        best = max(best, sorted(chosen), key=len)
    return best


_INVERSES: dict[int, Callable[[Number], Number]] = {
    nodes.NEGATE: lambda value: -value,
    nodes.TRUE_LOG: lambda value: apply(nodes.EXP, value),
    nodes.LOG10: lambda value: apply(nodes.POWER, 10.0, value),
    nodes.LOG1P: lambda value: apply(nodes.EXPM1, value),
    nodes.EXPM1: lambda value: apply(nodes.LOG1P, value),
    nodes.LOG2: lambda value: apply(nodes.POWER, 2.0, value),
    nodes.EXP: lambda value: apply(nodes.TRUE_LOG, value),
    nodes.TRUE_SQRT: _square,
    nodes.SQUARE: lambda value: apply(nodes.TRUE_SQRT, value),
}


def solved_for(place: int, left: Number, right: Number) -> Number | None:
    """The input at this place, from left = right, if it occurs once. A root is the positive one."""
    while isinstance(left, Term) and left.parts:
        holding = [place in inputs_in(part) for part in left.parts]
        if sum(holding) != 1:
            return None
        is_first = holding[0]
        other = left.parts[-1 if is_first else 0]
        if left.code in _INVERSES:
            right = _INVERSES[left.code](right)
        elif left.code == nodes.ADD:
            right = right - other
        elif left.code == nodes.SUBTRACT:
            right = right + other if is_first else other - right
        elif left.code == nodes.MULTIPLY:
            right = divide(right, other)
        elif left.code == nodes.TRUE_DIVIDE:
            right = right * other if is_first else divide(other, right)
        elif left.code == nodes.POWER and is_first:
            right = apply(nodes.POWER, right, divide(1.0, other))
        else:
            return None
        left = left.parts[0 if is_first else -1]
    return right
