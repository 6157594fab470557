"""Parses a formula as a workbook stores it: in English, with commas, and with references such as B7."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from gadesk.formulas.excel.values import Grid, Unsupported
from gadesk.readers.workbooks.addresses import LAST_COLUMN, LAST_ROW, column_letters, column_number
from gadesk.readers.workbooks.values import CellError, Constant


class Literal(NamedTuple):
    value: Constant | Grid
    """None is an argument that was left out."""


class Cells(NamedTuple):
    sheet: str | None
    edges: tuple[int, ...]
    """Top, left, bottom and right."""
    moving: tuple[bool, ...]
    """For each edge, whether it shifts when the formula is copied."""


class Name(NamedTuple):
    sheet: str | None
    name: str


class TablePart(NamedTuple):
    table: str
    selector: str
    """What is within its outer square brackets."""


class Call(NamedTuple):
    """A function, or an operator under its own sign."""

    name: str
    arguments: tuple["Node", ...]


class Chain(NamedTuple):
    """Operators of one rank, from left to right."""

    first: "Node"
    links: tuple[tuple[str, "Node"], ...]


Node = Literal | Cells | Name | TablePart | Call | Chain
NEGATION, PERCENT, RANGE, UNION, INTERSECTION, LINK = "-x", "%", ":", ",", " ", "[]"

_CELL = r"\$?[A-Za-z]{1,3}\$?\d{1,7}"
_NAME = r"(?:[^\W\d]|\\)[\w.\\?]*"
_TOKEN = re.compile(
    rf"""\s*(?:
    (?P<text>"(?:[^"]|"")*")
    |(?:(?P<sheet>'(?:[^']|'')+'|\[\d+\][\w.]*|[\w.]+(?::[\w.]+)?|\#REF)!)?
     (?:(?P<error>\#(?:N/A|[A-Z/0]+[!?]))
       |(?P<cells>{_CELL}(?::{_CELL})?|\$?[A-Za-z]{{1,3}}:\$?[A-Za-z]{{1,3}}|\$?\d{{1,7}}:\$?\d{{1,7}})(?![\w.(\[])
       |(?P<table>(?:{_NAME})?\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*\])*\])
       |(?P<function>{_NAME})\(
       |(?P<name>{_NAME}))
    |(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
    |(?P<sign><=|>=|<>|[-+*/^&=<>%(),;:{{}}@\#])
    )""",
    re.VERBOSE,
)
_CORNER = re.compile(r"(\$?)([A-Za-z]*)(\$?)(\d*)")
_RANKS = dict.fromkeys(("=", "<>", "<", ">", "<=", ">="), 1) | {
    "&": 2,
    "+": 3,
    "-": 3,
    "*": 4,
    "/": 4,
    "^": 5,
}
_PREFIXES = re.compile(r"^(?:_XLFN\.|_XLWS\.)+")
_UNREADABLE = "its formula is written in a way that gadesk cannot read"


class _Token(NamedTuple):
    kind: str
    """A sign stands for itself."""
    text: str = ""
    sheet: str | None = None


def _tokens(formula: str) -> list[_Token]:
    tokens = []
    place = 0
    formula = formula.rstrip()
    while place < len(formula):
        found = _TOKEN.match(formula, place)
        if found is None or found.lastgroup is None:
            raise Unsupported(_UNREADABLE)
        kind, text, sheet = found.lastgroup, found[found.lastgroup], found["sheet"]
        if sheet and sheet.startswith("'"):
            sheet = sheet[1:-1].replace("''", "'")
        tokens.append(_Token(text if kind == "sign" else kind, text, sheet))
        place = found.end()
    return [*tokens, _Token("end")]


def _cells(text: str, sheet: str | None) -> Node:
    edges: list[int] = []
    moving: list[bool] = []
    first, _, last = text.partition(":")
    for corner, (row, column) in ((first, (1, 1)), (last or first, (LAST_ROW, LAST_COLUMN))):
        before, letters, between, digits = _CORNER.findall(corner)[0]
        edges += (int(digits or row), column_number(letters) or column)
        moving += (bool(digits) and not (between if letters else before), bool(letters) and not before)
    if min(edges) < 1 or max(edges[::2]) > LAST_ROW or max(edges[1::2]) > LAST_COLUMN:
        return Name(sheet, text)
    return Cells(sheet, tuple(edges), tuple(moving))


class _Parser:
    def __init__(self, formula: str) -> None:
        self._tokens = _tokens(formula)[::-1]

    def _takes(self, kind: str) -> bool:
        found = self._tokens[-1].kind == kind
        if found:
            self._tokens.pop()
        return found

    def list_until(self, closing: str) -> tuple[Node, ...]:
        items: list[Node] = []
        while True:
            is_left_out = self._tokens[-1].kind in (",", closing)
            items.append(Literal(None) if is_left_out else self._expression(1))
            if self._takes(closing):
                return tuple(items)
            if not self._takes(","):
                raise Unsupported(_UNREADABLE)

    def _expression(self, least: int) -> Node:
        node = self._signed()
        while (rank := _RANKS.get(self._tokens[-1].kind, 0)) >= least:
            links = []
            while _RANKS.get(self._tokens[-1].kind) == rank:
                links.append((self._tokens.pop().kind, self._expression(rank + 1)))
            node = Chain(node, tuple(links))
        return node

    def _signed(self) -> Node:
        """A sign binds more tightly than a power, so that -2^2 is 4."""
        if self._takes("-"):
            return Call(NEGATION, (self._signed(),))
        if self._takes("@"):
            return Call("SINGLE", (self._signed(),))
        if self._takes("+"):
            return self._signed()
        node = self._range()
        while self._tokens[-1].kind in ("cells", "name", "table"):
            node = Call(INTERSECTION, (node, self._range()))
        while self._takes("%"):
            node = Call(PERCENT, (node,))
        return node

    def _range(self) -> Node:
        node = self._operand()
        while self._takes(":"):
            node = Call(RANGE, (node, self._operand()))
        return Call("ANCHORARRAY", (node,)) if self._takes("#") else node

    def _operand(self) -> Node:
        kind, text, sheet = self._tokens.pop()
        if sheet and "[" in sheet and sheet != "[0]":
            return Call(LINK, ())
        sheet = None if sheet == "[0]" else sheet
        match kind:
            case "cells":
                return _cells(text, sheet)
            case "number":
                return Literal(float(text))
            case "text":
                return Literal(text[1:-1].replace('""', '"'))
            case "error":
                return Literal(CellError(text))
            case "name":
                is_logical = text.upper() in ("TRUE", "FALSE")
                return Literal(text.upper() == "TRUE") if is_logical else Name(sheet, text)
            case "table":
                table, _, selector = text[:-1].partition("[")
                return TablePart(table, selector)
            case "function":
                arguments = () if self._takes(")") else self.list_until(")")
                return Call(_PREFIXES.sub("", text.upper()), arguments)
            case "(":
                return _one(self.list_until(")"))
            case "{":
                return self._array()
        raise Unsupported(_UNREADABLE)

    def _array(self) -> Node:
        rows: list[list[Constant]] = [[]]
        while True:
            is_negative = self._takes("-")
            item = self._operand()
            if not isinstance(item, Literal) or isinstance(item.value, Grid):
                raise Unsupported(_UNREADABLE)
            rows[-1].append(-item.value if is_negative and isinstance(item.value, float) else item.value)
            if self._takes(";"):
                rows.append([])
            elif not self._takes(","):
                break
        if not self._takes("}") or len(set(map(len, rows))) > 1:
            raise Unsupported(_UNREADABLE)
        return Literal(Grid(len(rows), len(rows[0]), [item for row in rows for item in row]))


def _one(items: tuple[Node, ...]) -> Node:
    return items[0] if len(items) == 1 else Call(UNION, items)


@lru_cache(100_000)
def parse(formula: str) -> Node:
    with suppress(RecursionError):
        return _one(_Parser(formula).list_until("end"))
    raise Unsupported("its formula is nested too deeply")


def walk(node: Node) -> Iterator[Node]:
    """It and everything within it."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, Call):
            waiting += node.arguments
        elif isinstance(node, Chain):
            waiting += (node.first, *(link[1] for link in node.links))


def shifted(formula: str, rows: int, columns: int) -> str:
    """As it reads when it is copied so far down and to the right."""

    def corner(found: re.Match[str]) -> str:
        before, letters, between, digits = found.groups()
        if letters and not before:
            letters = column_letters(column_number(letters) + columns)
        if digits and not (between if letters else before):
            digits = str(int(digits) + rows)
        return f"{before}{letters}{between}{digits}"

    def token(found: re.Match[str]) -> str:
        cells = found["cells"]
        return found[0].removesuffix(cells) + _CORNER.sub(corner, cells) if cells else found[0]

    return _TOKEN.sub(token, formula)
