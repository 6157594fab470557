"""Lets programs refer to terms, so that what several formulas use is worked out once."""

from collections.abc import Mapping, Sequence

from gadesk.encodings.tree import nodes
from gadesk.formulas import terms
from gadesk.formulas.machine import FINITE, LIST, OTHERWISE, PICK
from gadesk.formulas.steps import Code, literal, steps_of
from gadesk.formulas.terms import Number, Term, apply, divide, in_order

_REFERENCE = 15
"""In the low bits of a negative step. The others hold the complement of a term's place."""


class Shared:
    """The terms that one model's programs refer to."""

    def __init__(self, inputs: Sequence[Term]) -> None:
        self.inputs = inputs
        self.terms: list[Term] = []
        self._magnitudes: dict[Term, Number] = {}

    def reference(self, number: Number) -> Code:
        """A program of one step, which gives this number."""
        if not isinstance(number, Term):
            return literal(number)
        self.terms.append(number)
        return [-len(self.terms) << 16 | _REFERENCE]

    def term(self, step: int) -> Term:
        """The one to which a negative step refers."""
        return self.terms[~(step >> 16)]

    def number_of(self, program: Code) -> Number:
        stack: list[Number] = []
        for code, value, _, _ in steps_of(program):
            place = code - nodes.FIRST_VARIABLE
            if code < 0:
                stack.append(self.term(code))
            elif code == nodes.LITERAL:
                stack.append(value)
            elif place >= 0:
                stack.append(self.inputs[place] if place < len(self.inputs) else terms.variable(place))
            else:
                arguments = [stack.pop() for _ in range(nodes.arities(code))]
                stack.append(apply(code, *reversed(arguments)))
        return stack[0]

    def magnitude(self, number: Number) -> Number:
        """How large its terms are, in the sense of `magnitudes`."""
        known = self._magnitudes
        for term in in_order([number], known.__contains__):
            is_input = term.code >= nodes.FIRST_VARIABLE
            own = term.code - nodes.FIRST_VARIABLE + len(self.inputs)
            known[term] = terms.variable(own) if is_input else _magnitude(term, known)
        return known[number] if isinstance(number, Term) else abs(number)


def _size(number: Number) -> Number:
    return apply(nodes.ABSOLUTE, number) if isinstance(number, Term) else abs(number)


def _magnitude(term: Term, known: Mapping[Term, Number]) -> Number:
    sizes = [known[part] if isinstance(part, Term) else abs(part) for part in term.parts]
    if term.code == LIST:
        return terms.listed(sizes)
    left, right = term.parts[0], term.parts[-1]
    first, second = sizes[0], sizes[-1]
    if term.code in (nodes.ADD, nodes.SUBTRACT):
        return first + second
    if term.code in (nodes.NEGATE, nodes.ABSOLUTE, FINITE):
        return first
    if term.code == PICK and isinstance(second, Term):
        return terms.pick(left, second)
    match term.code:
        case nodes.MULTIPLY if not (isinstance(left, Term) and isinstance(right, Term)):
            return first * second
        case nodes.MULTIPLY:
            return first * _size(right) + _size(left) * second
        case nodes.TRUE_DIVIDE if not isinstance(right, Term):
            return divide(first, second)
        case nodes.TRUE_DIVIDE:
            return divide(first + _size(term) * second, _size(right))
        case nodes.SQUARE:
            return first * _size(left)
        case nodes.TRUE_SQRT | nodes.POWER:  # At 0 the slope may be infinite, and the result counts as exact.
            return terms.unless_undefined(divide(first * _size(term), _size(left)), 0.0) + _size(term)
        case nodes.EXP:
            return (first + 1.0) * term
        case nodes.TRUE_LOG | nodes.LOG10 | nodes.LOG2:
            return divide(first, left) + _size(term)
        case nodes.SIN | nodes.COS | nodes.TAN | nodes.MODULO:
            return first + _size(term)
        case nodes.MINIMUM | nodes.MAXIMUM:
            return terms.where(apply(nodes.EQUAL, left, term), first, second)
    return terms.unless_undefined(first, second) if term.code == OTHERWISE else _size(term)
