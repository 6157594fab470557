"""The tree of a parsed formula, and mistakes that know their place in it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gadesk.core.errors import InputError

Counts = Mapping[str, int | None]
"""For each variable, how many parts it has, if it is indexed."""
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


class Matrix(int):
    """The count of something that has two indices."""


class FormulaError(InputError):
    """A mistake, and the characters of the formula that it lies in."""

    def __init__(self, cause: str, start: int, end: int, place: str = "") -> None:
        super().__init__(f"{cause} (character {start + 1})", place)
        self.reason = cause
        self.start = start
        self.end = end


class Node(NamedTuple):
    kind: str
    """number, name, text, call, index, range, list, set, for, chain (of sums or products), comparison or an
    operator."""
    text: str
    start: int
    end: int
    parts: Sequence["Node"] = ()

    def fault(self, cause: str) -> FormulaError:
        return FormulaError(cause, self.start, self.end)

    def made(self, kind: str, text: str = "", *parts: "Node") -> "Node":
        """A node that was not typed, and whose mistakes are marked where this one is."""
        return Node(kind, text, self.start, self.end, parts)

    def call(self, function: str, *parts: "Node") -> "Node":
        return self.made("call", function, *parts)

    def plus(self, number: int) -> "Node":
        return self.made("chain", "", self, self.made("+"), self.made("number", str(number)))

    def substituted(self, values: Mapping[str, "Node"]) -> "Node":
        if self.kind == "name":
            return values.get(self.text, self)
        return self._replace(parts=[part.substituted(values) for part in self.parts])

    def moved_to(self, other: "Node") -> "Node":
        return other.made(self.kind, self.text, *(part.moved_to(other) for part in self.parts))
