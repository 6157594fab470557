"""Recognises a convex quadratic objective under linear constraints, as in a portfolio of a few assets."""

import math

import numpy as np

from gadesk.core.maths.cholesky import cholesky
from gadesk.encodings.tree import nodes
from gadesk.evaluation.quadratic import QuadraticProgram
from gadesk.formulas.machine import FINITE
from gadesk.formulas.scheduling import SharedProgram
from gadesk.formulas.steps import literal
from gadesk.formulas.terms import Term, in_order
from gadesk.problems.parts.linear import linear_program_of
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.variables import Variable

_MOST_GENES = 120
_BEND = 1e-5
"""A switch y gets this share of the usual curvature, as y^2 - y, which is 0 where it is off or on."""


def _degree(objective: Term) -> float:
    degrees: dict[Term, float] = {}
    for term in in_order([objective]):
        parts = [degrees[part] if isinstance(part, Term) else 0 for part in term.parts]
        if term.code >= nodes.FIRST_VARIABLE:
            degrees[term] = 1
        elif term.code in (nodes.ADD, nodes.SUBTRACT, nodes.NEGATE, FINITE):
            degrees[term] = max(parts)
        elif term.code == nodes.MULTIPLY or (term.code == nodes.TRUE_DIVIDE and not parts[1]):
            degrees[term] = sum(parts)
        elif term.code == nodes.SQUARE or (term.code == nodes.POWER and term.parts[1] == 2):
            degrees[term] = 2 * parts[0]
        else:
            return math.inf
    return degrees[objective]


def _stands_for_itself(variable: Variable) -> bool:
    is_plain = variable.type == "real" and variable.is_its_gene and not variable.is_open
    return (
        is_plain or variable.type in ("yes_no", "pick") or (variable.type == "shares" and not variable.step)
    )


def quadratic_program_of(model: Model, *, maximises: bool) -> QuadraticProgram | None:
    layout, count = model.layout, model.layout.length
    if len(model.objectives) > 1 or count > _MOST_GENES:
        return None
    if not all(_stands_for_itself(variable) for variable, _ in layout.spans):
        return None
    objective = model.shared.number_of(model.objectives[0])
    if isinstance(objective, Term) and objective.code == nodes.TRUE_SQRT:  # It rises with what is under it.
        objective = objective.parts[0]
    if not isinstance(objective, Term) or _degree(objective) != 2:
        return None
    rules = Model(layout, model.shared, [literal(0)], model.lines, model.tolerance)
    linear = linear_program_of(rules, maximises=False)
    if linear is None or linear.strict.any() or linear.whole.all() or not linear.whole.any():
        return None

    # Differences give a quadratic's coefficients exactly, but for rounding.
    sizes = np.maximum(np.abs(linear.low), np.abs(linear.high))[:count]
    sizes = np.where(sizes > 0, sizes, 1)
    steps = np.diag(sizes)
    pairs = (steps[:, None] + steps[None]).reshape(-1, count)
    points = np.concatenate([np.zeros((1, count)), steps, pairs])
    values = SharedProgram([objective])(points.T)[0] * (-1 if maximises else 1)
    if not np.isfinite(values).all():
        return None
    singles = values[1 : count + 1] - values[0]
    bends = values[count + 1 :].reshape(count, count) - values[0] - (singles[:, None] + singles)
    curvature, costs = np.zeros((len(linear.costs),) * 2), np.zeros(len(linear.costs))
    curvature[:count, :count] = bends / np.outer(sizes, sizes)
    costs[:count] = (singles - bends.diagonal() / 2) / sizes
    if np.abs(bends).max() < 1e-6 * np.abs(values).max():  # Rounding would blur its curvature.
        return None
    bend = _BEND * float(np.abs(bends.diagonal()[~linear.whole[:count]]).min(initial=np.abs(bends).max()))
    curvature += np.diag(2 * bend * linear.whole)
    factor = cholesky(curvature)
    # A bowl that is all but flat in some direction has no bottom that can be trusted.
    if factor is None or (np.square(factor.diagonal()) < 1e-9 * curvature.diagonal()).any():
        return None
    if ((linear.low < 0) | (linear.high > 1))[linear.whole].any():
        return None
    return QuadraticProgram(linear._replace(costs=costs - bend * linear.whole), curvature)
