"""Reads the left side of a definition, such as `stock[t] = ...`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gadesk.formulas.functions import FUNCTION_NAMES
from gadesk.formulas.statements import is_comment, open_brackets, without_comments
from gadesk.formulas.syntax import FormulaError

RESERVED = ("and", "or", "not", "if", "else", "for", "in", "mod")
ALSO_NAMES = ("length", "value", "power", "product", "mean", "sign")
"""Functions whose names are free for the user's own things."""
_NAME = r"[^\W\d²³][^\W²³]*"
_HEADING = re.compile(
    rf"\s*(?P<loop>(?:for|∀)[^\n]*?:\s+)?(?:(?:param|set|let|const|var)\s+)?(?P<target>\\?(?P<name>{_NAME})"
    r"(?P<subscripts>(?:\[[^=]*?\])+|\([^=()]*\)|(?<=_)\{[^{}=]*\})?)\s*:?=(?![=<>])"
)
_ANOTHER = re.compile(rf"[;,]\s*(?={_NAME}\s*:?=(?![=<>]))")
_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_MATRIX = re.compile(rf"\s*\[\s*(?P<rows>{_NUMBER}(?:(?:,?\s+|\s*;\s*|,){_NUMBER})*)[\s;]*\]'?\s*;?\s*")


class Definition(NamedTuple):
    name: str
    place: str
    text: str
    """The whole statement, with blanks for its comments and for any other definitions beside it."""
    target: tuple[int, int]
    """Where the name stands, with any subscripts."""
    start: int
    """Where the formula begins."""
    loop: str
    """Any clauses before the name."""
    subscripts: str

    def fault(self, cause: str) -> FormulaError:
        return FormulaError(cause, *self.target, self.place)

    @property
    def parameters(self) -> list[str]:
        """If it defines a function, as in f(a, b) = a b."""
        names = [name.strip() for name in self.subscripts[1:-1].split(",")]
        has_loop = self.loop or re.search(r"\bfor(?:all|each)?\b|∀", self._outside_brackets())
        is_function = self.subscripts.startswith("(") and all(map(str.isidentifier, names)) and not has_loop
        return names if is_function else []

    def _outside_brackets(self) -> str:
        text, count = self.text[self.start :], 1
        while count:
            text, count = re.subn(r"\([^()]*\)", "", text)
        return text

    def matrix(self) -> list[list[float]] | None:
        """Its rows, if it is written with spaces as in MATLAB: [1 2; 3 4]."""
        found = _MATRIX.fullmatch(self.text, self.start)
        if not found or not re.search(r";|[\d.]\s+[-+\d.]", found["rows"]):
            return None
        if re.search(r"\d,\d", found["rows"]) and re.search(r"[\d.,;]\s", found["rows"]):
            cause = (
                "a comma between digits is unclear here; write a decimal point, or a space after the comma"
            )
            raise FormulaError(cause, *found.span("rows"), self.place)
        rows = [list(map(float, re.findall(_NUMBER, row))) for row in re.split(r"[;\n]", found["rows"])]
        rows = list(filter(None, rows))
        if len(set(map(len, rows))) > 1:
            raise FormulaError(
                "the rows of this matrix have different lengths", *found.span("rows"), self.place
            )
        is_transposed = "'" in self.text[found.end("rows") :]
        return list(map(list, zip(*rows, strict=True))) if is_transposed else rows


def definitions_in(statements: Sequence[str]) -> Iterator[Definition]:
    for number, statement in enumerate(statements, 1):
        if not is_comment(statement):
            yield from _definitions_of(without_comments(statement), f"definitions.{number}")


def _definitions_of(text: str, place: str) -> Iterator[Definition]:
    """Several constants may share a line, as in L = 14; E = 30e6."""
    start = 0
    while True:
        found = _HEADING.match(text, start)
        if not found:
            cause = (
                "a definition is a name, = and a formula, as in area = pi r^2. The name is one word of "
                "letters, digits and _"
            )
            raise FormulaError(cause, len(text) - len(text[start:].lstrip()), len(text.rstrip()), place)
        subscripts = found["subscripts"] or ""
        breaks = () if subscripts or found["loop"] else _ANOTHER.finditer(text, found.end())
        following = next((each for each in breaks if not open_brackets(text[start : each.start()])), None)
        own = " " * start + text[start : following.start() if following else None]
        name = found["name"].removesuffix("_") if subscripts.startswith("{") else found["name"]
        definition = Definition(
            name, place, own, found.span("target"), found.end(), found["loop"] or "", subscripts
        )
        if name.lower() in RESERVED or (name in FUNCTION_NAMES and name not in ALSO_NAMES):
            raise definition.fault(f"{name} already has a meaning in formulas; choose another name")
        yield definition
        if not following:
            return
        start = following.end()
