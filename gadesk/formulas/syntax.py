"""Parses a formula as people type it. Nothing is ever passed to Python's `eval`."""

import re
import unicodedata
from collections.abc import Container, Sequence
from typing import NamedTuple

from gadesk.core.errors import InputError, excerpt

LONGEST_FORMULA = 20_000
DEEPEST_NESTING = 60


class FormulaError(InputError):
    """A mistake, and the characters of the formula that it lies in."""

    def __init__(self, cause: str, start: int, end: int, place: str = "") -> None:
        super().__init__(f"{cause} (character {start + 1})", place)
        self.reason = cause
        self.start = start
        self.end = end


class Node(NamedTuple):
    kind: str
    """number, name, text, call, index, chain (of sums, products or comparisons) or an operator."""
    text: str
    start: int
    end: int
    parts: Sequence["Node"] = ()

    def fault(self, cause: str) -> FormulaError:
        return FormulaError(cause, self.start, self.end)


_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"""
    r"""|(?P<name>[^\W\d²³][^\W²³]*)|(?P<text>"[^"]*"|'[^']*'|“[^”]*”)"""
    r"""|(?P<sign>\*\*|<=|>=|=<|=>|==|!=|<>|&&|\.\.|\S))"""
)
_SPELLINGS = {"**": "^", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "≤": "<=", "≥": ">=", "=<": "<="}
_SPELLINGS |= {"=>": ">=", "=": "==", "≠": "!=", "<>": "!=", "&&": "and", "&": "and", ";": ",", "mod": "%"}
_WORDS = ("and", "or", "not", "else", "for", "in", "mod", "if")
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")


def _tokens(formula: str) -> list[Node]:
    tokens = []
    for found in _TOKEN.finditer(formula):
        kind = str(found.lastgroup)
        text = found[kind]
        span = found.span(kind)
        if text == "%":
            raise FormulaError(
                "% could mean two things; write /100 for per cent or mod for a remainder", *span
            )
        if kind == "name" and text.lower() in _WORDS:
            kind = "sign"
            text = text.lower()
        if kind == "sign" and text in "²³":
            tokens += [Node("^", "^", *span), Node("number", unicodedata.normalize("NFKC", text), *span)]
        elif kind == "sign":
            tokens.append(Node(_SPELLINGS.get(text, text), _SPELLINGS.get(text, text), *span))
        else:
            tokens.append(Node(kind, text[1:-1] if kind == "text" else text, *span))
    return [*tokens, Node("end", "", len(formula.rstrip()), len(formula))]


class _Parser:
    def __init__(self, formula: str, values: Container[str]) -> None:
        self._values = values
        self._tokens = _tokens(formula)
        self._at = 0
        self._depth = 0
        self._bars = False

    @property
    def next(self) -> Node:
        return self._tokens[self._at]

    def take(self, *kinds: str) -> Node | None:
        if self.next.kind not in kinds:
            return None
        self._at += 1
        return self._tokens[self._at - 1]

    def expect(self, kind: str, wanted: str) -> Node:
        token = self.take(kind)
        if token is None:
            found = "the formula ends" if self.next.kind == "end" else f"there is {excerpt(self.next.text)}"
            advice = "; write decimals with a point" if self.next.kind == "," else ""
            raise self.next.fault(f"{wanted} should come here, but {found}{advice}")
        return token

    def _joined(self, kind: str, parts: list[Node], text: str = "") -> Node:
        return Node(kind, text, parts[0].start, self._tokens[self._at - 1].end, parts)

    def _deeper(self) -> None:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise self.next.fault(f"the formula is nested more than {DEEPEST_NESTING} deep")

    def expression(self) -> Node:
        self._deeper()
        node = self._logic("or")
        if self.take("if"):
            condition = self._logic("or")
            self.expect("else", "'else'")
            node = self._joined("call", [node, condition, self.expression()], "if")
            node = node._replace(parts=[condition, node.parts[0], node.parts[2]])
        self._depth -= 1
        return node

    def _logic(self, word: str) -> Node:
        parts: list[Node] = []
        while not parts or self.take(word):
            parts.append(self._logic("and") if word == "or" else self._negation())
        return parts[0] if len(parts) == 1 else self._joined(word, parts)

    def _negation(self) -> Node:
        negations = 0
        while self.take("not"):
            negations += 1
        parts = [self._sum()]
        while sign := self.take(*COMPARISONS):
            parts += [sign, self._sum()]
        node = parts[0] if len(parts) == 1 else self._joined("comparison", parts)
        return self._joined("not", [node]) if negations % 2 else node

    def _sum(self) -> Node:
        parts = [self._product()]
        while sign := self.take("+", "-"):
            parts += [sign, self._product()]
        return parts[0] if len(parts) == 1 else self._joined("chain", parts)

    def _product(self) -> Node:
        parts = [self._signed()]
        while True:
            after = self.next
            if sign := self.take("*", "/", "%"):
                parts += [sign, self._signed()]
            elif after.kind in ("name", "(") or (after.kind == "|" and not self._bars):
                # Only a plain fraction with a space after it, as in 4/3 pi, is beyond doubt.
                spaced = self._tokens[self._at - 1].end < after.start
                fraction = [part.kind for part in parts[-3:]] == ["number", "/", "number"]
                if len(parts) > 1 and parts[-2].kind == "/" and not (fraction and spaced):
                    raise after.fault("this could belong above or below the /; add brackets or a *")
                parts += [after._replace(kind="*"), self._signed()]
            else:
                return parts[0] if len(parts) == 1 else self._joined("chain", parts)

    def _signed(self) -> Node:
        self._deeper()
        if sign := self.take("-", "+"):
            node = self._signed()
            node = Node("negate", "", sign.start, node.end, [node]) if sign.kind == "-" else node
        else:
            node = self._atom()
            node = self._joined("^", [node, self._signed()]) if self.take("^") else node
        self._depth -= 1
        return node

    def _atom(self) -> Node:
        if token := self.take("number", "text"):
            return token
        if token := self.take("(", "|"):
            bars = self._bars
            self._bars = token.kind == "|"
            inner = self.expression()
            self._bars = bars
            end = self.expect(")" if token.kind == "(" else "|", "a closing bracket").end
            return inner if token.kind == "(" else Node("call", "abs", token.start, end, [inner])
        name = (
            self.take("if", "%")
            if self._tokens[min(self._at + 1, len(self._tokens) - 1)].kind == "("
            else None
        )
        name = (
            name._replace(text=name.text.replace("%", "mod"))
            if name
            else self.expect("name", "a number, a name or a bracket")
        )
        if self.take("["):
            index = self.expression()
            return Node("index", name.text, name.start, self.expect("]", "a closing ]").end, [index])
        if name.text.lower() == "pi" and [each.kind for each in self._tokens[self._at : self._at + 2]] == [
            "(",
            ")",
        ]:
            self._at += 2  # As a spreadsheet writes it.
            return name._replace(kind="name", text="pi")
        if name.text in self._values or not self.take("("):
            return name._replace(kind="name")
        bars = self._bars
        self._bars = False
        parts = [self.expression()]
        if self.take("for"):
            parts.append(self.expect("name", "the name of an index"))
            self.take("==") or self.expect("in", "'in', as in: for i in 1..n,")
            parts.append(self._sum())
            self.expect("..", "'..', as in: for i in 1..n,")
            parts.append(self._sum())
        while self.take(","):
            parts.append(self.expression())
        self._bars = bars
        return Node("call", name.text, name.start, self.expect(")", "a closing bracket").end, parts)


def parse(formula: str, values: Container[str]) -> Node:
    """A bracket after one of the names in `values` multiplies it; after any other name it is a call."""
    if len(formula) > LONGEST_FORMULA:
        raise FormulaError(f"a formula may have at most {LONGEST_FORMULA:,} characters", 0, 1)
    parser = _Parser(formula, values)
    parser.take("==")  # As a spreadsheet's formulas begin.
    node = parser.expression()
    parser.expect("end", "an operator")
    return node
