"""Parses what says how indices run, as in `for each i in staff, d in 1..6 if d != i`.

A loop is a node of the kind `for`, with its body and then its clauses. A clause is an `in`, with an index's
name and any set that is stated for it, or a `when`, with a condition.
"""

from abc import ABC, abstractmethod

from gadesk.formulas.cursor import Cursor
from gadesk.formulas.syntax import Node

_DOTS = ("..", "…")
_JOINING_WORDS = ("to", "where", "with", "when")


class LoopParser(Cursor, ABC):
    @abstractmethod
    def condition(self) -> Node: ...

    @abstractmethod
    def sum(self) -> Node: ...

    def at_joining_word(self) -> bool:
        token = self.next
        is_call = self.ahead(1).kind == "(" and self.ahead(1).start == token.end
        return token.text in _JOINING_WORDS and token.text not in self.counts and not is_call

    def _take_word(self, *words: str) -> Node | None:
        return self.take("name") if self.next.text.lower() in words else None

    def at_clause(self, steps: int = 0) -> bool:
        """Whether `i in`, `i, j in` or `i = 1..` lies so many tokens ahead."""
        if self.ahead(steps).kind != "name":
            return False
        following = self.ahead(steps + 1).kind
        if following == ",":
            is_free = self.ahead(steps).text not in self.counts
            return is_free and self.ahead(steps + 2).kind == "name" and self.ahead(steps + 3).kind == "in"
        if following == "==":
            return any(self.ahead(steps + more).kind in (*_DOTS, ":") for more in range(3, 7))
        return following == "in"

    def loop(self, body: Node, clauses: list[Node]) -> Node:
        return body._replace(kind="for", text="", parts=[body, *clauses]) if clauses else body

    def trailing_clauses(self) -> list[Node]:
        if self.next.kind == "," and (self.ahead(1).kind == "for" or self.at_clause(1)):
            self.at += 1
            return self.clauses()
        return self.clauses() if self.next.kind == "for" else []

    def clauses(self, *, enclosed: bool = False) -> list[Node]:
        """Within brackets of their own, a colon leads to a condition."""
        clauses = self._indices()
        while True:
            if self.next.kind == "for":
                clauses += self._indices()
            elif self.next.kind in (",", "and") and (self.at_clause(1) or self.ahead(1).kind == "for"):
                self.at += 1
                clauses += self._indices()
            elif self._at_condition(enclosed=enclosed):
                self.at += 1
                condition = self.condition()
                clauses.append(condition.made("when", "", condition))
            else:
                return clauses

    def _at_condition(self, *, enclosed: bool) -> bool:
        compares = (
            self.ahead(2).kind in ("<", ">", "<=", ">=", "!=") and self.ahead(1).text not in self.counts
        )
        is_listed = self.next.kind == "," and self.ahead(1).kind == "name" and compares
        return (
            self.next.kind == "if"
            or self.at_joining_word()
            or is_listed
            or (enclosed and self.next.kind == ":")
        )

    def _indices(self) -> list[Node]:
        if self.take("for") and self.ahead(1).kind in ("name", "("):
            self._take_word("each", "all", "every")
        if self.next.kind in ("(", "{") and self.at_clause(1):
            self.at += 1
            opening = self.last
            self.deeper()
            clauses = self.clauses(enclosed=True)
            self.depth -= 1
            self.close(opening)
            return clauses
        names = [self.expect("name", "the name of an index")]
        while self.next.kind in (",", "and") and self._is_another_index():
            self.at += 2
            names.append(self.last)
        stated = [self.members()] if self.take("in", "==") or self._take_word("from") else []
        return [name.made("in", name.text, *stated) for name in names]

    def _is_another_index(self) -> bool:
        ends = self.ahead(2).kind in ("in", "==", ",", "and", "if", "for", ":", "end", ")", "}")
        return self.ahead(1).kind == "name" and (ends or self.ahead(2).text in _JOINING_WORDS)

    def members(self) -> Node:
        """A set, or a range of whole numbers."""
        source = self.next
        if source.text == "range" and source.text not in self.counts and self.take("name"):
            opening = self.expect("(", "a bracket")
            ends = [source.made("number", "0"), self.sum()]
            if self.take(","):
                ends = [ends[1], self.sum()]
            self.close(opening)
            return self.since(source).made("range", "", ends[0], ends[1].plus(-1))
        first = self.sum()
        is_set = first.kind in ("list", "set", "range", "call") or self.counts.get(first.text)
        if not is_set and self.take(":"):
            return self.joined("range", [first, self.sum()])
        return self.range_from(first)

    def range_from(self, first: Node) -> Node:
        """`1..n`, `1 to n` or `1, 2, ..., n`; or just `first`, if none of them follows."""
        second = self.ahead(1)
        counts_on = first.kind == second.kind == "number" and float(second.text) == float(first.text) + 1
        skipped = 3 if counts_on and self.ahead(2).kind == "," else 1
        if self.next.kind == "," and self.ahead(skipped).kind in _DOTS:
            self.at += skipped
        if not (self.take(*_DOTS) or (self.at_joining_word() and self._take_word("to"))):
            return first
        self.take(",")
        return self.joined("range", [first, self.sum()])
