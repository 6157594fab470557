"""Turns parsed formulas into programs for the tree evaluator. Sums over an index are written out."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array
from gadesk.encodings.tree import nodes
from gadesk.formulas.advice import check_unnamed, unknown_function, unknown_variable
from gadesk.formulas.functions import (
    ALL_FUNCTIONS,
    ARGUMENT_COUNTS,
    BINARY,
    CONSTANTS,
    DEFINITIONS,
    FOLDS,
    FUNCTION_NAMES,
    OF_VARIABLES,
    SPECIAL,
    UNARY,
)
from gadesk.formulas.headings import heading_of
from gadesk.formulas.indexing import IndexCompiler
from gadesk.formulas.parser import parse
from gadesk.formulas.sets import IndexSet, Named, Shape, flat_place, size_of
from gadesk.formulas.sharing import Shared
from gadesk.formulas.steps import Code, literal
from gadesk.formulas.syntax import Counts, Matrix, Node
from gadesk.formulas.terms import Term, variable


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
    axes: Shape = ()
    """What its indices run over, if not from 1 to `parts`."""
    is_pick: bool = False

    def named(self) -> Named:
        shape = self.axes or ((IndexSet.up_to(self.parts),) if self.parts else ())
        first = nodes.FIRST_VARIABLE + self.first
        return Named(
            shape,
            lambda places: [first + flat_place(shape, places)],
            choices=self.words,
            is_pick=self.is_pick,
        )


def count_of(named: Named) -> int | None:
    size = size_of(named.shape)
    return Matrix(size) if len(named.shape) > 1 else size if named.shape else None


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
_NEUTRAL = {nodes.ADD: 0.0, nodes.MULTIPLY: 1.0, nodes.MINIMUM: np.inf, nodes.MAXIMUM: -np.inf}
"""What stands in for a term that takes no part."""


def _is_false(code: Code) -> Code:
    return [*code, *literal(0), nodes.EQUAL]


def _rounded(code: Code) -> Code:
    """Halves go away from zero, as in a spreadsheet."""
    return [*code, nodes.ABSOLUTE, *literal(0.5), nodes.ADD, nodes.FLOOR, *code, nodes.SIGN, nodes.MULTIPLY]


@cache
def _definition(formula: str) -> Node:
    return parse(formula, dict.fromkeys("abc"))


class Compiler(IndexCompiler):
    def __init__(self, slots: Mapping[str, Slot]) -> None:
        super().__init__()
        self._slots = slots
        self._names = {name: slot.named() for name, slot in slots.items()}
        """The variables, and the objectives that have names, which later formulas may use."""
        self.shared = Shared(inputs_of(slots))

    @property
    def _counts(self) -> Counts:
        return {name: count_of(named) for name, named in self._names.items()}

    def _find(self, node: Node) -> Named | None:
        return self._names.get(node.text)

    def _is_taken(self, name: str) -> bool:
        return name in self._names

    def _can_tell_range(self, name: str) -> bool:
        return True

    def define(self, name: str, formula: str) -> Code:
        """Names a quantity for later formulas. It is worked out once, however often they use it."""
        code = self.shared.reference(self._number(parse(formula, self._counts)))
        self._name_result(name, code)
        return list(code)

    def _name_result(self, name: str, code: Code) -> None:
        self._names[name] = Named((), lambda _: code)

    def objective(self, formula: str) -> Code:
        heading = heading_of(formula, self._slots)
        node = parse(formula, self._counts, heading.start)
        if not heading.name:
            words = {name: slot.words for name, slot in self._slots.items()}
            check_unnamed(formula[heading.start :], node, words, self._shape)
        code = self._value(node)
        if heading.name:
            self._name_result(heading.name, list(code))
        return code

    def _value(self, node: Node) -> Code:
        code = self._translate(node)
        self._count_work(node, 1, len(code))
        return code

    def _translate(self, node: Node) -> Code:
        parts = node.parts
        match node.kind:
            case "number":
                return literal(float(node.text))
            case "name" | "index":
                return self._name(node)
            case "list" | "set" | "range":
                return self._item(node)
            case "member":
                return self._is_member(node)
            case "for":
                raise node.fault("a loop belongs in sum, prod, mean, min or max")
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
        return [self._link(left, sign.kind, right) for left, sign, right in triples]

    def _link(self, left: Node, sign: str, right: Node) -> tuple[Code, str, Code]:
        if sign in ("==", "!="):
            words = [self._word(one, self._words_of(other)) for one, other in ((left, right), (right, left))]
            if all(words):
                for one, other, word in ((left, right, words[0]), (right, left, words[1])):
                    if self._is_new_word(one) and not self._named(one) and self._words_of(other):
                        self._labelled(
                            other, word, IndexSet.named(list(dict.fromkeys(self._words_of(other))))
                        )
                return literal(words[0].casefold() != words[1].casefold()), sign, literal(0)
        return self._side(left, right), sign, self._side(right, left)

    def _side(self, node: Node, other: Node) -> Code:
        """One side of a comparison, which may be one of the other side's words."""
        own, others = self._named(node), self._named(other)
        if own and own.choices:
            if other.kind not in ("text", "name", "index"):
                raise other.fault(f"{node.text} is one of {', '.join(own.choices)}")
            return self._part(node, own)
        if others and others.choices:
            word = self._word(node, others.choices)
            if word not in others.choices:
                raise node.fault(f"{other.text} is one of {', '.join(others.choices)}")
            return literal(others.choices.index(word))
        within = self._set_within(other)
        if within and (word := self._word(node, within.labels)) and node.text not in self._indices:
            return literal(within.values[self._labelled(other, word, within)])
        return self._value(node)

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

    def _name(self, node: Node) -> Code:
        name = node.text
        if node.kind == "name" and name in self._indices:
            return list(self._indices[name].code)
        named = self._named(node)
        if named is None:
            if node.kind == "name" and name.lower() in CONSTANTS:
                return literal(CONSTANTS[name.lower()])
            raise unknown_variable(node, self._counts, self._past_indices)
        if named.choices:
            raise node.fault(
                f'{name} is a word, not a number; compare it, as in {name} = "{named.choices[0]}"'
            )
        return self._part(node, named)

    def _of_variable(self, call: Node, function: str) -> Code:
        source = call.parts[0]
        named = self._named(source) if source.kind == "name" else None
        if function == "length" and len(call.parts) <= 2 and (shape := self._shape(source)):
            if len(call.parts) == 2:
                return literal(len(shape[min(max(self._whole(call.parts[1]), 1), len(shape)) - 1]))
            return literal(len(named.members) if named and named.members else size_of(shape))
        if len(call.parts) > 1 or named is None or not named.shape or named.choices:
            raise call.fault(f"{call.text} needs the name of a bit string or of a variable with a count")
        first, *others = self._each(source, named.shape)
        doubling = [*literal(2), nodes.MULTIPLY] if function == "value" else []
        return [*first, *(step for bit in others for step in (*doubling, *bit, nodes.ADD))]

    def _call(self, node: Node) -> Code:
        name = node.text.lower()
        if name in FOLDS:
            terms, counted = self._terms(node)
            if not terms and name in ("sum", "prod", "product"):
                return literal(name != "sum")
            code = self._fold(node, terms, FOLDS[name])
            if name == "mean":
                count = self._fold(node, counted, nodes.ADD) if counted else literal(len(terms))
                code += [*count, nodes.TRUE_DIVIDE]
            return code
        if name in OF_VARIABLES:
            return self._of_variable(node, name)
        if name == "dot" and len(node.parts) == 2:
            if all(map(self._shape, node.parts)):
                return self._fold(node, self._matrix_product(node), nodes.ADD)
            return self._value(
                node.call("sum", node.made("chain", "", node.parts[0], node.made("*"), node.parts[1]))
            )
        if name == "transpose" and len(node.parts) == 1:
            with self._scope(self._indices, self._element and self._element[::-1]):
                return self._value(node.parts[0])
        if name not in ALL_FUNCTIONS:
            if self._is_set(node):
                return self._item(node)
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
        if name == "dot":
            wanted = 2
        elif name in DEFINITIONS and name not in FUNCTION_NAMES:
            wanted = min((count for count in definitions if definitions[count]), default=0)
        if len(node.parts) != wanted:
            values = "1 value" if wanted == 1 else f"{wanted} values"
            raise node.fault(f"{name} takes {values} in its brackets, not {len(node.parts)}")
        if name == "if" and (branch := self._settled_branch(node)):
            return self._value(branch)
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
        steps = {**UNARY, **SPECIAL, **BINARY, "mod": nodes.MODULO}
        return [*first_code, *(others[0] if others else ()), steps[name]]

    def _settled_branch(self, call: Node) -> Node | None:
        """If an index settles the condition, the other branch need not exist, as x[i - 1] where i is 1."""
        condition = self._number(call.parts[0]) if self._indices else None
        if not isinstance(condition, float) or condition != condition:
            return None
        return call.parts[1 if condition else 2]

    def _terms(self, node: Node) -> tuple[list[Code], list[Code]]:
        """The terms of a loop, of sum(x^2) over a whole variable, or of a plain list.

        If the search decides which of them take part, also 1 or 0 for each.
        """
        loop = self._as_loop(node)
        if loop is None:
            shape = self._shape(node.parts[0]) if len(node.parts) == 1 else ()
            return self._each(node.parts[0], shape) if shape else list(map(self._value, node.parts)), []
        terms, counted = [], []
        neutral = _NEUTRAL[FOLDS[node.text.lower()]]
        for turn in self._turns(loop):
            with self._scope(turn.indices, self._element):
                terms.append(self._value(loop.parts[0]))
            gating = [step for gate in turn.gates for step in (*gate, nodes.ONLY_IF)]
            counted.append([*literal(1), *gating])
            terms[-1] += gating
            if gating and neutral:
                terms[-1] += [*literal(neutral), *_is_false(counted[-1]), nodes.ONLY_IF, nodes.ADD]
        return terms, counted if any(each != literal(1) for each in counted) else []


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
