"""Parses a name with its subscripts, and lists."""

from abc import abstractmethod

from gadesk.formulas.functions import ALIASES, CONSTANTS
from gadesk.formulas.loops import LoopParser
from gadesk.formulas.syntax import Counts, Node
from gadesk.formulas.tokens import BRACKETS, could_be_thousands


class PartParser(LoopParser):
    def __init__(self, formula: str, counts: Counts, start: int) -> None:
        super().__init__(formula, counts, start)
        self._opening = ""
        """The innermost open bracket, since a bar that is open is closed by the next one."""
        self._end: Node | None = None
        """What MATLAB's `end` stands for here."""

    @abstractmethod
    def expression(self) -> Node: ...

    def _is_value(self, token: Node) -> bool:
        return token.kind == "name" and (token.text in self.counts or token.text in CONSTANTS)

    def _could_be_index(self, tokens: list[Node]) -> bool:
        """In round brackets an index has no variable, except to ask for its length."""
        for place, token in enumerate(tokens):
            before = tokens[place - 2].text.lower() if place > 1 else ""
            if self._is_value(token) and ALIASES.get(before, before) != "length":
                return False
        return True

    def _lists_several(self, tokens: list[Node]) -> bool:
        depth = 0
        for token in tokens:
            depth += (token.kind in BRACKETS) - (token.kind in BRACKETS.values())
            if token.kind in (",", ":") and not depth:
                return True
        return False

    def _part(self, name: Node) -> Node:
        """x[1], x[i, j] or x[i][j]; MATLAB's x(1) and x(2:end); or Python's x[1:]."""
        outer = (self._opening, self._end)
        subscripts: list[Node] = []
        while not subscripts or (self.next.kind == self._opening == "[" and self.next.start == self.last.end):
            opening = self.next
            self.at += 1
            self._opening = opening.kind
            subscripts.append(self._subscript(name, opening, len(subscripts) + 1))
            while self.take(","):
                subscripts.append(self._subscript(name, opening, len(subscripts) + 1))
            self.close(opening)
        self._opening, self._end = outer
        typed = self.since(name)
        is_counted = any(each.kind not in ("range", "all", "text") for each in subscripts)
        if opening.kind == "[" and self.from_python and self.counts.get(name.text) and is_counted:
            index = self.formula[opening.end : self.last.start]
            from_zero = str(int(index) + 1) if index.isdecimal() and len(index) < 9 else f"{index} + 1"
            from_zero = f"end{index} + 1" if subscripts[0].kind == "negate" else from_zero
            raise typed.fault(
                f"Python counts from 0, but gadesk from 1; write {name.text}({from_zero}) for Python's "
                f"{typed.text}, or {name.text}({index}) if you counted from 1, and do the same for "
                "every index in the objectives and constraints"
            )
        return typed.made("index", name.text, *subscripts)

    def _subscript(self, name: Node, opening: Node, axis: int) -> Node:
        end = self._end = name.call("length", name, name.made("number", str(axis)))
        first = None if self.next.kind == ":" else self.expression()
        colon = self.take(":")
        if first and not colon:
            return self.range_from(first)
        last = None if self.next.kind in (")", "]", ",") else self.expression()
        if not (first or last):
            return name.made("all")
        if opening.kind == "[":
            if first and last and not (self.from_python or first.text == "0" or last.kind == "negate"):
                typed = f"{self.since(name).text}{self.next.text}"
                raise name._replace(end=self.next.end).fault(
                    f"{typed} could count from 0 or from 1; write {name.text}(a:b) for the parts from "
                    f"a to b, counted from 1, so that Python's {name.text}[1:3] is {name.text}(2:3)"
                )
            first = first and self._from_end(first, end).plus(1)
            last = last and self._from_end(last, end)
        return self.since(name).made("range", "", first or name.made("number", "1"), last or end)

    def _from_end(self, index: Node, end: Node) -> Node:
        return index.made("chain", "", end, index.made("+"), index) if index.kind == "negate" else index

    def _list(self, opening: Node, first: Node) -> Node:
        """The rest of [1, 2, 3], of {oak, pine} or of {1, ..., n}."""
        items = [first]
        commas = []
        while self.take(",") and self.next.kind != BRACKETS[opening.kind]:
            commas.append(self.at - 1)
            items.append(self.expression())
        joined = list(filter(self.joins_digits, commas))
        for comma in joined:
            before, after = self.tokens[comma - 1].text, self.tokens[comma + 1].text
            spaced = any(self.tokens[each].end < self.tokens[each + 1].start for each in commas)
            padded = after[0] == "0" and after[1:2].isdigit()
            if spaced or padded or (len(commas) == 1 and could_be_thousands(before, after)):
                raise self.comma_doubt(comma, in_list=True)
        return self.since(opening).made("set" if opening.kind == "{" else "list", "", *items)
