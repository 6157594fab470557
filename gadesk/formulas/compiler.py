"""Turns parsed formulas into programs for the tree evaluator. Sums over an index are written out."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array
from gadesk.encodings.tree import nodes
from gadesk.formulas.advice import check_unnamed, missing_part, unknown_function, unknown_variable
from gadesk.formulas.functions import (
    ALL_FUNCTIONS,
    ARGUMENT_COUNTS,
    BINARY,
    CONSTANTS,
    DEFINITIONS,
    FOLDS,
    FUNCTION_NAMES,
    OF_VARIABLES,
    REDUCTIONS,
    UNARY,
)
from gadesk.formulas.headings import heading_of
from gadesk.formulas.parser import parse
from gadesk.formulas.sharing import Shared
from gadesk.formulas.steps import Code, literal
from gadesk.formulas.syntax import Node
from gadesk.formulas.terms import Term, variable

LONGEST_PROGRAM = 1_000_000


class Slot(NamedTuple):
    """Where a variable is among the evaluator's inputs."""

    first: int
    parts: int | None = None
    """How many it has, if it is indexed."""
    words: Sequence[str] = ()
    """The choices, if they are words. Its value is then a place in this list."""
    whole: bool = False
    """Whether all its values are whole numbers."""
    real: bool = False
    """Whether it can change by as little as one likes."""


def inputs_of(slots: Mapping[str, Slot]) -> list[Term]:
    return [
        variable(slot.first + part, whole=slot.whole, real=slot.real)
        for slot in slots.values()
        for part in range(slot.parts or 1)
    ]


_OPERATORS = {
    "+": nodes.ADD,
    "-": nodes.SUBTRACT,
    "*": nodes.MULTIPLY,
    "/": nodes.TRUE_DIVIDE,
    "%": nodes.MODULO,
}
_WHOLE: dict[str, Callable[[int, int], float]] = {
    "+": int.__add__,
    "-": int.__sub__,
    "*": int.__mul__,
    "/": lambda top, bottom: top / bottom if bottom else math.nan,
    "%": lambda top, bottom: top % bottom if bottom else math.nan,
}


def _is_false(code: Code) -> Code:
    return [*code, *literal(0), nodes.EQUAL]


def _rounded(code: Code) -> Code:
    """Halves go away from zero, as in a spreadsheet."""
    return [*code, nodes.ABSOLUTE, *literal(0.5), nodes.ADD, nodes.FLOOR, *code, nodes.SIGN, nodes.MULTIPLY]


@cache
def _definition(formula: str) -> Node:
    return parse(formula, dict.fromkeys("abc"))


class Compiler:
    def __init__(self, slots: Mapping[str, Slot]) -> None:
        self._slots = slots
        self._indices: dict[str, int] = {}
        self._element: int | None = None
        """Inside sum(x^2) and its like, the place that a whole indexed variable stands for."""
        self._work = 0
        self._counts = {name: slot.parts for name, slot in slots.items()}
        self._named: dict[str, Code] = {}
        """The objectives that have names, which later formulas may use."""
        self._past_indices: set[str] = set()
        self.shared = Shared(inputs_of(slots))

    def define(self, name: str, formula: str) -> Code:
        """Names a quantity for later formulas. It is worked out once, however often they use it."""
        number = self.shared.number_of(self._value(self._parse(formula, 0)))
        self._named[name] = self.shared.reference(number)
        return list(self._named[name])

    def objective(self, formula: str) -> Code:
        heading = heading_of(formula, self._slots)
        node = self._parse(formula, heading.start)
        if not heading.name:
            words = {name: slot.words for name, slot in self._slots.items()}
            check_unnamed(formula[heading.start :], node, words, self._bare_counts)
        code = self._value(node)
        if heading.name:
            self._named[heading.name] = list(code)
        return code

    def _parse(self, formula: str, start: int) -> Node:
        return parse(formula, self._counts | dict.fromkeys(self._named), start)

    def _value(self, node: Node) -> Code:
        code = self._translate(node)
        self._work += 1
        if max(len(code), self._work) > LONGEST_PROGRAM:
            raise node.fault(f"written out, the formulas would pass the limit of {LONGEST_PROGRAM:,} steps")
        return code

    def _translate(self, node: Node) -> Code:
        parts = node.parts
        match node.kind:
            case "number":
                return literal(float(node.text))
            case "name" | "index" | "slice":
                return self._name(node)
            case "call":
                return self._call(node)
            case "negate":
                return [*self._value(parts[0]), nodes.NEGATE]
            case "^" if parts[1][:2] == ("number", "2"):
                return [*self._value(parts[0]), nodes.SQUARE]
            case "^":
                return [*self._value(parts[0]), *self._value(parts[1]), nodes.POWER]
            case "chain":
                code = self._value(parts[0])
                for sign, part in zip(parts[1::2], parts[2::2], strict=True):
                    code += [*self._value(part), _OPERATORS[sign.kind]]
                return code
            case "comparison":
                return self._fold(node, [self._compare(*link) for link in self._links(node)], nodes.MULTIPLY)
            case "not":
                return _is_false(self._value(parts[0]))
            case "and" | "or":
                falsehoods = [_is_false(self._value(part)) for part in parts]
                return _is_false(
                    self._fold(node, falsehoods, nodes.MAXIMUM if node.kind == "and" else nodes.MINIMUM)
                )
        raise node.fault("a word in quotes can only be compared with a variable that has it as a choice")

    def _links(self, node: Node) -> list[tuple[Code, str, Code]]:
        triples = zip(node.parts[::2], node.parts[1::2], node.parts[2::2], strict=False)
        return [
            (self._side(left, right), sign.kind, self._side(right, left)) for left, sign, right in triples
        ]

    def _side(self, node: Node, other: Node) -> Code:
        """One side of a comparison, which may be one of the other side's words."""
        own, words = (
            self._slots[each.text].words if self._is_variable(each) else () for each in (node, other)
        )
        if own:
            if other.kind not in ("text", "name", "index"):
                raise other.fault(f"{node.text} is one of {', '.join(own)}")
            return self._name(node, compared=True)
        if not words:
            return self._value(node)
        if node.text not in words or node.kind not in ("text", "name"):
            raise node.fault(f"{other.text} is one of {', '.join(words)}")
        return literal(words.index(node.text))

    def _is_variable(self, node: Node) -> bool:
        return node.kind in ("name", "index") and node.text in self._slots and node.text not in self._indices

    def _compare(self, left: Code, sign: str, right: Code) -> Code:
        if sign in (">", ">="):
            left, right = right, left
        code = [
            *left,
            *right,
            {"<": nodes.LESS, ">": nodes.LESS, "==": nodes.EQUAL, "!=": nodes.EQUAL}.get(sign, nodes.AT_MOST),
        ]
        return _is_false(code) if sign == "!=" else code

    def _fold(self, node: Node, parts: Sequence[Code], operator: int) -> Code:
        if not parts:
            raise node.fault("there is nothing to work on: the range is empty")
        return [*parts[0], *(step for part in parts[1:] for step in (*part, operator))]

    def _name(self, node: Node, *, compared: bool = False) -> Code:
        name = node.text
        if node.kind == "name" and name in self._indices:
            return literal(self._indices[name])
        if node.kind == "name" and name in self._named:
            return list(self._named[name])
        if node.kind == "name" and name not in self._slots and name.lower() in CONSTANTS:
            return literal(CONSTANTS[name.lower()])
        slot = self._slots.get(name)
        if slot is None:
            raise unknown_variable(node, self._counts, self._past_indices)
        if slot.words and not compared:
            raise node.fault(f'{name} is a word, not a number; compare it, as in {name} = "{slot.words[0]}"')
        if slot.parts is None:
            if node.kind != "name":
                raise node.fault(f"{name} has no index; give it a count in the variables")
            return [nodes.FIRST_VARIABLE + slot.first]
        index = self._whole(node.parts[0]) if node.kind == "index" else self._element
        if index is None:
            raise node.fault(
                f"{name} has {slot.parts} parts, but one number is needed; write {name}[1] for the first "
                "part, or put sum( ) around the whole term to add it up over all parts"
            )
        if node.kind == "slice":
            index += self._whole(node.parts[0]) - 1
        if not 1 <= index <= slot.parts:
            raise missing_part(node, index, slot.parts)
        return [nodes.FIRST_VARIABLE + slot.first + index - 1]

    def _whole(self, node: Node) -> int:
        """An index or the end of a range, which has to be known before the run."""
        value = math.nan
        if node.kind == "number":
            value = float(node.text)
        elif node.kind == "name" and node.text in self._indices:
            value = self._indices[node.text]
        elif node.kind == "call" and node.text.lower() == "length":
            value = self._indexed(node)[1]
        elif node.kind == "negate":
            value = -self._whole(node.parts[0])
        elif node.kind == "chain":
            value = self._whole(node.parts[0])
            for sign, part in zip(node.parts[1::2], node.parts[2::2], strict=True):
                value = (
                    _WHOLE[sign.kind](int(value), self._whole(part))
                    if value % 1 == 0 and abs(value) < 1e15
                    else math.nan
                )
        if value % 1 != 0 or abs(value) > 1e15:
            raise node.fault(
                "this must be a whole number that is known beforehand, such as 3, i + 1 or length(x)"
            )
        return int(value)

    def _indexed(self, call: Node) -> tuple[int, int]:
        slot = self._slots.get(call.parts[0].text) if [part.kind for part in call.parts] == ["name"] else None
        if slot is None or slot.parts is None or slot.words:
            raise call.fault(f"{call.text} needs the name of a bit string or of a variable with a count")
        return nodes.FIRST_VARIABLE + slot.first, slot.parts

    def _call(self, node: Node) -> Code:
        name = node.text.lower()
        if name in FOLDS:
            terms = self._terms(node)
            if not terms and name in ("sum", "prod", "product"):
                return literal(name != "sum")
            code = self._fold(node, terms, FOLDS[name])
            if name == "mean":
                code += [*literal(len(terms)), nodes.TRUE_DIVIDE]
            return code
        if name in OF_VARIABLES:
            first, count = self._indexed(node)
            if name == "length":
                return literal(count)
            doubling = [*literal(2), nodes.MULTIPLY] if name == "value" else []
            return [first, *(step for bit in range(1, count) for step in (*doubling, first + bit, nodes.ADD))]
        if name not in ALL_FUNCTIONS:
            raise unknown_function(node)
        definitions = dict(enumerate(DEFINITIONS.get(name, ()), 1))
        definition = definitions.get(len(node.parts))
        if definition:
            arguments = dict(zip("abc", node.parts, strict=False))
            return self._value(_definition(definition).moved_to(node).substituted(arguments))
        if name in ("log", "round") and len(node.parts) == 2:
            value, other = map(self._value, node.parts)
            if name == "log":
                return [*value, nodes.TRUE_LOG, *other, nodes.TRUE_LOG, nodes.TRUE_DIVIDE]
            scale = [*literal(10), *other, nodes.POWER]
            return [*_rounded([*value, *scale, nodes.MULTIPLY]), *scale, nodes.TRUE_DIVIDE]
        wanted = ARGUMENT_COUNTS.get(name, 1)
        if name not in FUNCTION_NAMES:
            wanted = min((count for count in definitions if definitions[count]), default=0)
        if len(node.parts) != wanted:
            values = "1 value" if wanted == 1 else f"{wanted} values"
            raise node.fault(f"{name} takes {values} in its brackets, not {len(node.parts)}")
        first_code, *others = map(self._value, node.parts)
        match name:
            case "if":
                return [
                    *others[0],
                    *first_code,
                    nodes.ONLY_IF,
                    *others[1],
                    *_is_false(first_code),
                    nodes.ONLY_IF,
                    nodes.ADD,
                ]
            case "ceil":
                return [*first_code, nodes.NEGATE, nodes.FLOOR, nodes.NEGATE]
            case "round":
                return _rounded(first_code)
        return [*first_code, *(others[0] if others else ()), {**UNARY, **BINARY, "mod": nodes.MODULO}[name]]

    def _terms(self, node: Node) -> list[Code]:
        """The terms of sum(f, i, 1, n), of sum(x^2) over a whole variable, or of a plain list."""
        parts = node.parts
        indices = self._indices
        element = self._element
        known = {*self._slots, *self._named, *indices}
        try:
            terms: list[Code] = []
            if len(parts) == 4 and parts[1].kind == "name" and parts[1].text not in known:
                self._past_indices.add(parts[1].text)
                for index in range(self._whole(parts[2]), self._whole(parts[3]) + 1):
                    self._indices = indices | {parts[1].text: index}
                    terms.append(self._value(parts[0]))
                return terms
            counts = self._bare_counts(parts[0]) if len(parts) == 1 else set()
            if len(counts) > 1:
                raise node.fault("these variables have different counts")
            for place in range(1, max(counts, default=0) + 1):
                self._element = place
                terms.append(self._value(parts[0]))
            return terms or list(map(self._value, parts))
        finally:
            self._indices = indices
            self._element = element

    def _bare_counts(self, node: Node) -> set[int]:
        name = node.text.lower()
        if node.kind == "slice":
            first, last = map(self._whole, node.parts)
            if last < first:
                raise node.fault("there is nothing to work on: the range is empty")
            return {last - first + 1}
        if node.kind == "call" and (name in REDUCTIONS or (name in FOLDS and len(node.parts) == 1)):
            return set()
        count = self._slots[node.text].parts if node.kind == "name" and self._is_variable(node) else None
        return {count} if count else set().union(*map(self._bare_counts, node.parts))


def assemble(programs: Sequence[Code]) -> tuple[Array, int]:
    """The programs as rows for the evaluator, and the most that its stack has to hold."""
    rows = np.zeros((len(programs), max(map(len, programs))), np.int64)
    highest = 1
    for row, program in zip(rows, programs, strict=True):
        row[: len(program)] = program
        steps = iter(program)
        height = 0
        for step in steps:
            height += 1 - nodes.arities(step)
            highest = max(highest, height)
            if step == nodes.LITERAL:
                next(steps)
    return rows, highest
