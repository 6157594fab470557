"""Sums of multiples of variables, and the arithmetic that keeps them so."""

import math
from dataclasses import dataclass, field

from gadesk.encodings.tree import nodes


class NotLinear(Exception):
    pass


@dataclass
class Sum:
    """A constant plus multiples of columns."""

    constant: float = 0.0
    terms: dict[int, float] = field(default_factory=dict)

    def add(self, other: "Sum", factor: float) -> "Sum":
        """In place, or a long sum would take quadratic time."""
        self.constant = _cancelled(self.constant, factor * other.constant)
        for column, coefficient in other.terms.items():
            self.terms[column] = _cancelled(self.terms.get(column, 0.0), factor * coefficient)
            if self.terms[column] == 0:
                del self.terms[column]
        return self

    def times(self, factor: float) -> "Sum":
        return Sum().add(self, factor)


def _cancelled(one: float, other: float) -> float:
    """Their sum, without the speck that rounding leaves of 0.3 - 0.1 - 0.2."""
    total = one + other
    return 0.0 if abs(total) < 1e-15 * abs(one) and one % 1 else total


def arithmetic(code: int, first: Sum, second: Sum) -> Sum | None:
    """None if the result is not linear. It may change `first`."""
    if not math.isfinite(first.constant + second.constant):
        raise NotLinear
    if code in (nodes.ADD, nodes.SUBTRACT):
        return first.add(second, 1 if code == nodes.ADD else -1)
    if code == nodes.NEGATE:
        return first.times(-1)
    if code == nodes.MULTIPLY and not (first.terms and second.terms):
        return first.times(second.constant) if first.terms else second.times(first.constant)
    if code == nodes.TRUE_DIVIDE and not second.terms and second.constant:
        terms = {column: coefficient / second.constant for column, coefficient in first.terms.items()}
        return Sum(first.constant / second.constant, terms)
    if code == nodes.POWER and second == Sum(1.0):
        return first
    return None
