"""Residuals in decimal arithmetic, for a fit so close that the rounding of floats would show in it."""

import decimal
import operator
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.encodings.tree import nodes
from gadesk.formulas.terms import Term, in_order
from gadesk.problems.curve_fit.calculus import place_of

_CONTEXT = decimal.Context(prec=30, traps=[])
_STEPS: dict[int, Callable[..., Decimal]] = {
    nodes.ADD: operator.add,
    nodes.SUBTRACT: operator.sub,
    nodes.MULTIPLY: operator.mul,
    nodes.TRUE_DIVIDE: operator.truediv,
    nodes.POWER: operator.pow,
    nodes.NEGATE: operator.neg,
    nodes.ABSOLUTE: abs,
    nodes.SQUARE: lambda value: value * value,
    nodes.EXP: Decimal.exp,
    nodes.TRUE_LOG: Decimal.ln,
    nodes.LOG10: Decimal.log10,
    nodes.TRUE_SQRT: Decimal.sqrt,
}


def precise_values(result: Term, values: Floats, columns: Floats) -> Floats | None:
    """None if the term needs a function that decimals lack. A cell counts as the digits that it was written
    with, and not as the nearest float."""
    order = in_order([result])
    if any(term.parts and term.code not in _STEPS for term in order):
        return None
    parameters = list(map(Decimal, values.tolist()))
    results = []
    with decimal.localcontext(_CONTEXT):
        for row in columns.T.tolist():
            inputs = [*parameters, *(Decimal(repr(cell)) for cell in row)]
            known: dict[Term, Decimal] = {}
            for term in order:
                parts = [known[part] if isinstance(part, Term) else Decimal(str(part)) for part in term.parts]
                known[term] = _STEPS[term.code](*parts) if parts else inputs[place_of(term)]
            results.append(float(known[result]))
    return np.array(results) if np.isfinite(results).all() else None
