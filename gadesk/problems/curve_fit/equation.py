"""A typed model, compiled for the columns of one table."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError
from gadesk.core.text import listed
from gadesk.encodings.tree import nodes
from gadesk.formulas.compiler import Compiler, Slot
from gadesk.formulas.scheduling import SharedProgram
from gadesk.formulas.syntax import FormulaError
from gadesk.formulas.terms import Number, Term, in_order
from gadesk.problems.curve_fit.calculus import inputs_in, linear_inputs, solved_for
from gadesk.problems.curve_fit.names import Names

MOST_PARAMETERS = 60
WAVES = (nodes.SIN, nodes.COS, nodes.TAN)
_MOST_STEPS = 600
_EQUALS = re.compile(r"(?<![<>=!~])[=~≈](?![=<>])")
_ARGUMENTS = re.compile(r"\s*(\w+)\s*(\([\w\s,;]*\))\s*")
_EXAMPLE = "y = a exp(-b t) + c"


@dataclass(frozen=True)
class Equation:
    """The inputs of its terms are the parameters, and then the columns."""

    parameters: Sequence[str]
    columns: Sequence[str]
    left: Term
    right: Term
    weighting: Number
    """The weight or standard deviation of a row."""
    left_text: str

    def columns_in(self, number: Number) -> list[int]:
        first = len(self.parameters)
        return sorted(place - first for place in inputs_in(number) if place >= first)

    @cached_property
    def linear(self) -> list[int]:
        """The parameters that linear least squares can find, given the others."""
        return linear_inputs(self.right, range(len(self.parameters)))

    @cached_property
    def angles(self) -> list[Term]:
        """The arguments of its waves that have parameters."""
        arguments = [term.parts[0] for term in in_order([self.right]) if term.code in WAVES]
        terms = [each for each in arguments if isinstance(each, Term)]
        return [term for term in terms if min(inputs_in(term)) < len(self.parameters)]

    @cached_property
    def prediction(self) -> tuple[str, Number]:
        """What is predicted for new rows: the left side's column if it can be solved for, or that side."""
        own = [each for each in self.columns_in(self.left) if each not in self.columns_in(self.right)]
        solved = solved_for(len(self.parameters) + own[0], self.left, self.right) if len(own) == 1 else None
        return (self.left_text, self.right) if solved is None else (self.columns[own[0]], solved)

    def work_out(self, number: Number, columns: Floats, values: Floats | None = None) -> Floats:
        """A term's value in each row."""
        given = np.zeros(len(self.parameters)) if values is None else values
        inputs = np.vstack([np.repeat(given[:, None], columns.shape[1], axis=1), columns])
        return np.asarray(SharedProgram([number])(inputs)[0])


def equation_of(
    model: str, weighting: tuple[str, str], header: Sequence[str], declared: Collection[str], has_header: bool
) -> Equation:
    """`weighting` is the name of a setting and its text. The `declared` names are parameters for sure."""
    names = Names(header, declared, has_header=has_header)
    setting = weighting[0]
    with _placed(names, "model"):
        text = names.with_stand_ins(model)
        sign = _EQUALS.search(text)
        if not sign or not text[: sign.start()].strip() or not text[sign.end() :].strip():
            cause = f"needs the measured column, an equals sign and a formula, as in {_EXAMPLE}"
            raise InputError(cause, "problem.model")
        for other in _EQUALS.finditer(text, sign.end()):
            before = text[: other.start()]
            if sum(map(before.count, "([{")) == sum(map(before.count, ")]}")):
                raise FormulaError("a model has only one equals sign", *other.span())
        left = text[: sign.start()]
        call = _ARGUMENTS.fullmatch(left)
        if call and (call[1] in header or call[1] in names.columns or len(call[1]) == 1):  # As in y(t) =.
            left = left[: call.start(2)]
        right = " " * sign.end() + text[sign.end() :]
        names.read(left, has_parameters=False)
        names.read(right, has_parameters=True)
    with _placed(names, setting):
        weight = names.with_stand_ins(weighting[1] or "1")
        names.read(weight, has_parameters=False)
    with _placed(names, "model"):
        names.check_parameters()
    parameters = sorted(names.parameters, key=lambda name: names.parameters[name].start)
    if not 1 <= len(parameters) <= MOST_PARAMETERS:
        cause = f"needs 1 to {MOST_PARAMETERS} parameters, which are the names that are not columns"
        raise InputError(f"{cause}, but has {len(parameters)}", "problem.model")

    columns = list(dict.fromkeys(names.columns.values()))
    # The compiler takes its inputs from the first slots, and a column may have several names.
    slots = {f" {place}": Slot(place, real=True) for place in range(len(parameters) + len(columns))}
    slots |= {name: Slot(len(parameters) + columns.index(own)) for name, own in names.columns.items()}
    slots |= {name: Slot(place) for place, name in enumerate(parameters)}
    compiler = Compiler(slots)
    terms = []
    for place, formula in (("model", left), ("model", right), (setting, weight)):
        with _placed(names, place):
            terms.append(compiler.shared.number_of(compiler.define(" ", formula)))
    measured, fitted, weights = terms
    if len(in_order(terms)) > _MOST_STEPS:
        raise InputError(f"is past the limit of {_MOST_STEPS} steps", "problem.model")
    if not isinstance(measured, Term):
        raise InputError(f"needs a column on its left side; the table has {names.choices}", "problem.model")
    if not isinstance(fitted, Term) or (max(inputs_in(fitted)) < len(parameters) and len(parameters) > 1):
        cause = f"has no column on its right side, so {listed(parameters)} would all be parameters"
        raise InputError(f"{cause}; the table has {names.choices}", "problem.model")
    left_text = (
        model[: len(left)].strip() if measured.parts else columns[min(inputs_in(measured)) - len(parameters)]
    )
    return Equation(parameters, columns, measured, fitted, weights, left_text)


@contextmanager
def _placed(names: Names, setting: str) -> Iterator[None]:
    try:
        yield
    except FormulaError as error:
        reason = names.restored(error.reason)
        raise type(error)(reason, error.start, error.end, f"problem.{setting}") from None
