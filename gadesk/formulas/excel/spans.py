"""The values that a live number can take, for arguments such as an offset, which have to be tried in turn."""

import math
from collections.abc import Mapping

from gadesk.encodings.tree import nodes
from gadesk.formulas.machine import FINITE, LIST, OTHERWISE, PICK, RANK
from gadesk.formulas.terms import Number, Term, in_order

Span = tuple[float, float]
_ANY = (-math.inf, math.inf)


class Spans:
    """Interval arithmetic, from the bounds of the variables."""

    def __init__(self, bounds: Mapping[Term, Span]) -> None:
        self._known = dict(bounds)

    def of(self, number: Number) -> Span:
        if not isinstance(number, Term):
            return (number, number) if number == number else (math.inf, -math.inf)
        if number not in self._known:
            for term in in_order([number], self._known.__contains__):
                low, high = self._of_step(term)
                self._known[term] = _ANY if math.isnan(low) or math.isnan(high) else (low, high)
        return self._known[number]

    def _of_step(self, term: Term) -> Span:
        spans = list(map(self.of, term.parts))
        if not spans:
            return _ANY
        (low, high), (other_low, other_high) = spans[0], spans[-1]
        if term.code in (LIST, OTHERWISE, FINITE):
            return min(span[0] for span in spans), max(span[1] for span in spans)
        if term.code == PICK:
            return other_low, other_high
        if term.code == RANK and isinstance(term.parts[1], Term):
            return 0, len(term.parts[1].parts)
        match term.code:
            case nodes.ADD:
                return low + other_low, high + other_high
            case nodes.SUBTRACT:
                return low - other_high, high - other_low
            case nodes.NEGATE:
                return -high, -low
            case nodes.MULTIPLY | nodes.SQUARE:
                products = [a * b if a and b else 0.0 for a in (low, high) for b in (other_low, other_high)]
                return min(products), max(products)
            case nodes.TRUE_DIVIDE if 0 < other_low == other_high:
                return low / other_low, high / other_low
            case nodes.ABSOLUTE:
                return max(0, low, -high), max(high, -low)
            case nodes.FLOOR:
                return low // 1 if math.isfinite(low) else low, high
            case nodes.MINIMUM:
                return min(low, other_low), min(high, other_high)
            case nodes.MAXIMUM:
                return max(low, other_low), max(high, other_high)
            case nodes.MODULO:
                return min(0, other_low), max(0, other_high)
            case nodes.ONLY_IF:
                return min(0, low), max(0, high)
            case nodes.LESS | nodes.AT_MOST | nodes.EQUAL:
                return 0, 1
            case nodes.SIGN:
                return -1, 1
        return _ANY
