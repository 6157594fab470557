"""Algebra on formulas: factors cancel, constants are multiplied out, and the shortest equal form is taken.

A form has to be equal only where the formula is defined, and may rely on the signs that the data have.
"""

import math
from collections.abc import Iterable, Iterator

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.encodings.tree import nodes
from gadesk.encodings.tree.nodes import ABSOLUTE, COS, EXP, FIRST_VARIABLE, LOG, SIN
from gadesk.problems.regression.expressions import (
    BRACKET,
    Factor,
    Powers,
    Sum,
    Term,
    applied,
    factor_values,
    raised,
    size_of_sum,
    values_of,
)


def _number(value: float) -> Sum:
    return (Term((), value),) if value else ()


def _alone(factor: Factor, exponent: float = 1.0) -> Sum:
    return (Term(((factor, exponent),), 1.0),)


def _scaled(terms: Sum, times: float) -> Sum:
    return tuple(Term(powers, weight * times) for powers, weight in terms)


def _collected(terms: Iterable[Term]) -> Sum:
    """Like terms are added up. The constant comes last."""
    weights: dict[Powers, float] = {}
    for powers, weight in terms:
        total = weights.get(powers, 0.0) + weight
        weights[powers] = 0.0 if abs(total) < 1e-10 * abs(weight) else total
    kept = [Term(powers, weight) for powers, weight in weights.items() if weight]
    return tuple(sorted(kept, key=lambda term: (not term.powers, term.powers)))


def _as_term(terms: Sum) -> Term:
    """A longer sum is put in brackets, and the size of its first weight goes in front."""
    if len(terms) == 1:
        return terms[0]
    unit = abs(terms[0].weight) or 1.0
    if all(term.weight < 0 for term in terms):
        unit = -unit
    inner = tuple(Term(powers, weight / unit) for powers, weight in terms)
    return Term(((Factor(BRACKET, inner), 1.0),), unit)


def _product(*parts: Sum) -> Sum:
    if not all(parts):
        return ()
    varying = [part for part in parts if part[0].powers]
    weight = math.prod(part[0].weight for part in parts if not part[0].powers)
    if len(varying) == 1 and len(varying[0]) > 1:
        return _scaled(varying[0], weight)
    exponents: dict[Factor, float] = {}
    growth: list[Term] = []
    for powers, own_weight in map(_as_term, varying):
        weight *= own_weight
        for factor, exponent in powers:
            if factor.code == EXP:
                growth += _scaled(factor.inner, exponent)
            else:
                exponents[factor] = exponents.get(factor, 0) + exponent
    argument = _collected(growth)
    if argument:
        exponents[Factor(EXP, argument)] = 1.0
    kept = [(factor, exponent) for factor, exponent in exponents.items() if exponent]
    if len(kept) == 1 and kept[0][0].code == BRACKET and kept[0][1] == 1:
        return _scaled(kept[0][0].inner, weight)
    kept.sort(key=lambda power: (power[0].code < FIRST_VARIABLE, power))
    return (Term(tuple(kept), weight),)


def _power(terms: Sum, exponent: float) -> Sum:
    """For a root, the sum must not be negative, nor may any factor of a single term."""
    if not terms:
        return () if exponent > 0 else _number(math.nan)
    powers, weight = _as_term(terms)
    weight = float(raised(np.array([weight]), exponent)[0])
    return _product((Term(tuple((factor, own * exponent) for factor, own in powers), weight),))


def _function(code: int, argument: Sum) -> Sum:
    if not argument or not argument[0].powers:
        return _number(float(applied(code, np.array([argument[0].weight if argument else 0.0]))[0]))
    if code == EXP and not argument[-1].powers and abs(argument[-1].weight) < 30:
        return _product(_function(EXP, argument[-1:]), _function(EXP, argument[:-1]))
    if code in (SIN, COS) and argument[0].weight < 0:
        return _scaled(_function(code, _scaled(argument, -1)), -1 if code == SIN else 1)
    if code == LOG and len(argument) == 1:
        powers, weight = argument[0]
        if weight > 0 and weight != 1:
            return _collected(_function(LOG, (Term(powers, 1.0),)) + _function(LOG, _number(weight)))
        if weight == 1 and len(powers) == 1 and powers[0][0].code == EXP:
            return powers[0][0].inner
    return _alone(Factor(code, argument))


def _magnitude(terms: Sum, inputs: Floats) -> Sum:
    values = values_of(terms, inputs)
    if not (values < 0).any():
        return terms
    return _function(ABSOLUTE, terms) if (values > 0).any() else _scaled(terms, -1)


def _root(terms: Sum, exponent: float, inputs: Floats) -> Sum:
    """A root of a product is the product of the roots, unless some of the factors are negative."""
    if len(terms) != 1:
        return _power(terms, exponent)
    parts = [_number(terms[0].weight)]
    for factor, own in terms[0].powers:
        if not (factor_values(factor, inputs) < 0).any():
            parts.append(_alone(factor, own))
        elif own % 2 == 0:
            parts.append(_power(_magnitude(_product(_alone(factor)), inputs), own))
        else:
            return _alone(Factor(BRACKET, terms), exponent)
    return _power(_product(*parts), exponent)


def from_tree(tree: Genomes, inputs: Floats, slope: float = 1, intercept: float = 0) -> Sum:
    """`slope * tree + intercept`. Where a root or a logarithm ignores a sign, that is spelt out."""
    tree = tree[tree != nodes.EMPTY]
    stack: list[Sum] = []
    for node, value in zip(tree.tolist(), nodes.constant_values(tree).tolist(), strict=True):
        if not nodes.arities(node):
            is_constant = node & nodes.CODE_BITS == nodes.CONSTANT
            stack.append(_number(value) if is_constant else _alone(Factor(node)))
            continue
        last = stack.pop()
        if node in (nodes.ADD, nodes.SUBTRACT):
            result = _collected(stack.pop() + _scaled(last, 1 if node == nodes.ADD else -1))
        elif node == nodes.MULTIPLY:
            result = _product(stack.pop(), last)
        elif node == nodes.DIVIDE:
            first = stack.pop()
            result = _product(first, _power(last, -1)) if last else _number(1.0)
        elif node == nodes.SQUARE:
            result = _power(last, 2)
        elif node == nodes.SQRT:
            result = _root(_magnitude(last, inputs), 0.5, inputs)
        elif node == LOG:
            result = _function(LOG, _magnitude(last, inputs)) if last else ()
        else:
            result = _function(node, last)
        stack.append(result)
    return _collected(_scaled(stack[0], slope) + _number(intercept))


def normalised(terms: Sum) -> Sum:
    """The standard form again, after weights have changed or become 0."""
    total: list[Term] = []
    for powers, weight in terms:
        parts = [_number(weight)]
        for factor, exponent in powers:
            inner = normalised(factor.inner)
            if factor.code >= FIRST_VARIABLE:
                parts.append(_alone(factor, exponent))
            elif factor.code != BRACKET:
                parts.append(_power(_function(factor.code, inner), exponent))
            elif exponent % 1 and len(factor.inner) == 1 and inner:
                parts.append(_alone(Factor(BRACKET, inner), exponent))
            else:
                parts.append(_power(inner, exponent))
        total += _product(*parts)
    return _collected(total)


def _divided(terms: Iterable[Term], factor: Factor, exponent: float) -> Sum:
    return _collected(part for term in terms for part in _product((term,), _alone(factor, -exponent)))


def _rewritings(terms: Sum) -> Iterator[Sum]:
    """Equal forms that are one step away: a shared factor is taken out, or a term is rewritten."""
    for factor in dict.fromkeys(factor for term in terms for factor, _ in term.powers):
        for sign in (1, -1):
            sharing = [term for term in terms if sign * dict(term.powers).get(factor, 0) > 0]
            if len(sharing) > 1:
                exponent = min((dict(term.powers)[factor] for term in sharing), key=abs)
                others = tuple(term for term in terms if term not in sharing)
                taken_out = _product(_alone(factor, exponent), _divided(sharing, factor, exponent))
                yield _collected(others + taken_out)
    for place, term in enumerate(terms):
        for rewritten in _rewritings_of_term(term):
            yield _collected(terms[:place] + rewritten + terms[place + 1 :])


def _rewritings_of_term(term: Term) -> Iterator[Sum]:
    for place, (factor, exponent) in enumerate(term.powers):
        rest = (Term(term.powers[:place] + term.powers[place + 1 :], term.weight),)
        if factor.code == ABSOLUTE and exponent % 2 == 0:
            yield _product(rest, _power(factor.inner, exponent))
        if factor.code != BRACKET:
            for inner in _rewritings(factor.inner):
                yield _product(rest, _power(_function(factor.code, inner), exponent))
            continue
        if exponent == 1:
            yield tuple(part for each in factor.inner for part in _product(rest, (each,)))
        for inner in _rewritings(factor.inner):
            yield _product(rest, _power(inner, exponent))
        # A factor moves through the brackets, as from x * (1 + y / x) to x + y.
        for moved, own in dict.fromkeys(power for each in factor.inner for power in each.powers):
            inner = _divided(factor.inner, moved, own)
            yield _product(rest, _alone(moved, own * exponent), _power(inner, exponent))


def shortest(terms: Sum, inputs: Floats) -> Sum:
    """Rewrites while that shortens it. The values are checked, as a step may divide by a factor that is 0."""
    values = values_of(terms, inputs)
    while True:
        size = size_of_sum(terms)
        shorter = sorted((each for each in _rewritings(terms) if size_of_sum(each) < size), key=size_of_sum)
        for form in shorter:
            if np.abs(values_of(form, inputs) - values).max() <= 1e-9 * np.abs(values).max():
                terms = form
                break
        else:
            return terms


def guarded(terms: Sum, inputs: Floats) -> Sum:
    """With `abs` in each root and logarithm whose argument is negative for some of these inputs."""
    changed = []
    for term in terms:
        powers = []
        for (code, inner), exponent in term.powers:
            factor = Factor(code, guarded(inner, inputs))
            if code == LOG and (values_of(factor.inner, inputs) < 0).any():
                factor = Factor(LOG, _alone(Factor(ABSOLUTE, factor.inner)))
            if exponent % 1 and (factor_values(factor, inputs) < 0).any():
                factor = Factor(ABSOLUTE, factor.inner if code == BRACKET else _alone(factor))
            powers.append((factor, exponent))
        changed.append(Term(tuple(powers), term.weight))
    return tuple(changed)
