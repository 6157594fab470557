"""Takes a typed constraint apart into conditions, each with a signed value: one side minus the other."""

import math
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gadesk.encodings.tree import nodes
from gadesk.formulas.compiler import Compiler, Slot
from gadesk.formulas.indexing import LONGEST_PROGRAM, index_names
from gadesk.formulas.magnitudes import magnitude_of
from gadesk.formulas.names import element_at
from gadesk.formulas.parser import parse
from gadesk.formulas.sets import names_at, places_in
from gadesk.formulas.sharing import Shared
from gadesk.formulas.statements import label_of
from gadesk.formulas.steps import Code, literal, steps_of
from gadesk.formulas.syntax import Node
from gadesk.formulas.terms import REAL

REAL_ROUNDING = 2e-15
"""The share of its terms by which a condition on real numbers may miss, since no search lands exactly."""
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


class Condition(NamedTuple):
    name: str
    difference: Code
    """At most 0 where it is met or, for an equality, 0."""
    magnitude: Code
    rounding: float = 0.0
    """The share of the magnitude that is put down to rounding."""
    equal: bool = False
    strict: bool = False
    real: bool = False
    """Whether a variable in it can change by as little as one likes."""
    lone: bool = False
    """Whether it sets a single term against 0."""
    implied: bool = False
    """Whether the variables keep to it of themselves, so that a solver may leave it out."""
    sides: tuple[Code, Code] | None = None
    """If it sets a quantity against a limit, the lesser side and the greater side."""
    turned: bool = False
    """Whether it was written with the greater side first."""

    @property
    def allowance(self) -> Code:
        if self.strict or not self.rounding:
            return literal(0)
        return [*self.magnitude, *literal(self.rounding), nodes.MULTIPLY]

    @property
    def value(self) -> Code:
        """A strict comparison has to hold by more than rounding, so its value has that margin in it."""
        if not self.strict:
            return self.difference
        if not self.rounding:
            return [*self.difference, *literal(1), nodes.ADD]
        margin = [*self.magnitude, *literal(self.rounding), nodes.MULTIPLY, *literal(1e-200), nodes.ADD]
        return [*self.difference, *margin, nodes.ADD]


def comparison(name: str, left: Code, sign: str, right: Code, shared: Shared) -> Condition:
    if sign in (">", ">="):
        left, right = right, left
    difference = [*left, *right, nodes.SUBTRACT]
    magnitude = magnitude_of(difference, shared)
    used = [shared.term(step.code) for step in steps_of(difference) if step.code < 0] if shared.terms else []
    length = len(difference) + sum(term.size for term in used)
    used += [shared.inputs[place] for place in variables_in(difference)]
    real = any(term.traits & REAL for term in used)
    # Each step rounds by half a unit in the last place at most, and such errors partly cancel.
    rounding = sys.float_info.epsilon * math.sqrt(length) / 2 + (REAL_ROUNDING if real else 0)
    if sign == "!=":
        difference += [nodes.ABSOLUTE, nodes.NEGATE]
    return Condition(
        name,
        difference,
        magnitude.program,
        0.0 if magnitude.whole else rounding,
        equal=sign == "==",
        strict=sign in ("<", ">", "!="),
        real=real,
        lone=literal(0) in (left, right)
        and not {nodes.ADD, nodes.SUBTRACT} & {*left, *right, *(term.code for term in used)},
        sides=None if sign == "!=" else (left, right),
        turned=sign in (">", ">="),
    )


class ConditionCompiler(Compiler):
    def __init__(self, slots: Mapping[str, Slot], tolerance: float | None) -> None:
        super().__init__(slots)
        self._tolerance = tolerance or 0.0
        self._formula = ""
        self._label = ""
        self._where: dict[str, str] = {}
        """What the indices of a constraint's loop stand for just now."""
        self._is_single = True
        self._length = 0

    def conditions(self, formula: str) -> list[Condition]:
        self._formula = formula
        self._label, start = label_of(formula)
        node = parse(formula, self._counts, start, loops=True)
        body = node.parts[0] if node.kind == "for" else node
        if body.kind not in ("comparison", "and", "or", "not"):
            raise body.fault("a constraint needs a comparison, such as <= or =")
        if node.kind != "for":
            self._where = {}
            found = self._told_apart(body)
            return [found[0]._replace(name=self._label or formula.strip())] if len(found) == 1 else found
        found = []
        turns = list(self._turns(node))
        if not turns:
            raise node.parts[1].fault("this constraint applies to nothing, since no index fits")
        for turn in turns:
            self._where = index_names(turn, {})
            with self._scope(turn.indices, None):
                found += [self._gated(each, turn.gates) for each in self._told_apart(body)]
        return found

    def _told_apart(self, body: Node) -> list[Condition]:
        """A label alone names the conditions of one comparison. Those of several also need their text."""
        self._is_single = body.kind not in ("and", "not") and (body.kind == "or" or len(body.parts) == 3)
        return list(self._conditions(body, negated=False))

    def _title(self, text: str, part: str) -> str:
        if self._label:
            indices = ", ".join(filter(None, [*self._where.values(), part]))
            title = f"{self._label}[{indices}]" if indices else self._label
            return title if self._is_single else f"{title}: {text}"
        where = ", ".join(f"{name} = {value}" for name, value in self._where.items())
        return text + (f", for {where}" if where else "") + (f", at index {part}" if part else "")

    def _gated(self, condition: Condition, gates: Sequence[Code]) -> Condition:
        """It has to hold only where all the gates are open."""
        steps = [step for gate in gates for step in (*gate, nodes.ONLY_IF)]
        if not gates:
            return condition
        return Condition(condition.name, [*self._miss(condition), *steps], literal(0))

    def _conditions(self, node: Node, *, negated: bool) -> Iterator[Condition]:
        """All of these have to hold."""
        if node.kind == "not":
            yield from self._conditions(node.parts[0], negated=not negated)
        elif node.kind == ("or" if negated else "and"):
            for part in node.parts:
                yield from self._conditions(part, negated=negated)
        elif node.kind == "comparison" and len(node.parts) > 3:
            yield from self._conditions(_as_conjunction(node), negated=negated)
        else:
            name = ("not " if negated else "") + _balanced(self._formula[node.start : node.end])
            shape = self._shape(node) if self._element is None else ()
            for places in places_in(shape):
                with self._scope(self._indices, element_at(shape, places) or self._element):
                    condition = self._condition(node, self._title(name, names_at(shape, places)), negated)
                yield condition

    def _condition(self, node: Node, name: str, negated: bool) -> Condition:
        if node.kind == "comparison":
            left, sign, right = self._links(node)[0]
            condition = comparison(name, left, _OPPOSITES[sign] if negated else sign, right, self.shared)
        elif node.kind in ("and", "or"):
            # Of alternatives the nearest counts, and within one its worst part.
            branches = [list(self._conditions(part, negated=negated)) for part in node.parts]
            misses = [self._fold(node, list(map(self._miss, each)), nodes.MAXIMUM) for each in branches]
            condition = Condition(name, self._fold(node, misses, nodes.MINIMUM), literal(0))
        else:
            condition = comparison(
                name, self._value(node), "==" if negated else "!=", literal(0), self.shared
            )
        self._length += len(condition.difference) + len(condition.magnitude)
        if self._length > 5 * LONGEST_PROGRAM:
            raise node.fault(f"written out, the formulas would pass the limit of {LONGEST_PROGRAM:,} steps")
        return condition

    def _miss(self, condition: Condition) -> Code:
        """A value that is at most 0 where the condition is met, with nothing more to allow for."""
        value = condition.value
        if condition.equal:
            value = [*value, nodes.ABSOLUTE, *literal(self._tolerance), nodes.SUBTRACT]
        return [*value, *condition.allowance, nodes.SUBTRACT]


def variables_in(program: Sequence[int]) -> Iterator[int]:
    steps = iter(program)
    for step in steps:
        if step == nodes.LITERAL:
            next(steps)
        elif step >= nodes.FIRST_VARIABLE:
            yield step - nodes.FIRST_VARIABLE


def _as_conjunction(chain: Node) -> Node:
    """a <= b <= c means a <= b and b <= c."""
    parts = chain.parts
    links = [
        Node("comparison", "", parts[place].start, parts[place + 2].end, parts[place : place + 3])
        for place in range(0, len(parts) - 2, 2)
    ]
    return chain._replace(kind="and", parts=links)


def _balanced(text: str) -> str:
    """A stretch of a formula may begin or end within brackets."""
    depth = 0
    lowest = 0
    for character in text:
        depth += (character == "(") - (character == ")")
        lowest = min(lowest, depth)
    return "(" * -lowest + text + ")" * (depth - lowest)
