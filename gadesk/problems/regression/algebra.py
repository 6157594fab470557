"""Tidies a formula without changing its value, also where the protected functions step in.

Constants are worked out, like terms and factors are collected, and weights are multiplied into sums.
"""

from collections import Counter
from functools import reduce

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.encodings.tree.evaluation import predict
from gadesk.encodings.tree.nodes import (
    ADD,
    CODE_BITS,
    CONSTANT,
    DIVIDE,
    EMPTY,
    MULTIPLY,
    SQUARE,
    SUBTRACT,
    arities,
    constant_values,
)

Nodes = tuple[int, ...]
_Product = tuple[Nodes, ...]
"""Its factors in a fixed order. With none, it is 1."""
_Sum = dict[_Product, float]


def constant(value: float) -> Nodes:
    return ((int(np.float64(value).view(np.int64)) + 0x8000) & ~CODE_BITS | CONSTANT,)


def _written_product(product: _Product, weight: float) -> Nodes:
    factors = []
    if not product or constant(weight) != constant(1):
        factors.append(constant(weight))
    for factor, power in Counter(product).items():
        factors += [(*factor, SQUARE)] * (power // 2)
        if power % 2:
            factors.append(factor)
    return reduce(lambda left, right: (*left, *right, MULTIPLY), factors)


def _written(terms: _Sum) -> Nodes:
    ordered = sorted(terms.items(), key=lambda term: not term[0]) or [((), 0.0)]
    first = next((term for term in ordered if term[1] > 0), ordered[0])
    nodes = _written_product(*first)
    for product, weight in (term for term in ordered if term is not first):
        nodes = (*nodes, *_written_product(product, abs(weight)), ADD if weight > 0 else SUBTRACT)
    return nodes


def _value(terms: _Sum) -> float | None:
    return terms.get((), 0.0) if terms.keys() <= {()} else None


def _plus(one: _Sum, other: _Sum, weight: float) -> _Sum:
    total = {product: one.get(product, 0) + weight * other.get(product, 0) for product in one | other}
    return {product: each for product, each in total.items() if abs(each) > 1e-10 * abs(one.get(product, 0))}


def _times(one: _Sum, other: _Sum) -> _Sum:
    for factor, rest in ((one, other), (other, one)):
        value = _value(factor)
        if value is not None:
            return _plus({}, rest, value)
    # Multiplying sums out would only make them longer.
    (left, weight), (right, more) = (
        next(iter(each.items())) if len(each) == 1 else ((_written(each),), 1.0) for each in (one, other)
    )
    return {tuple(sorted(left + right)): weight * more}


def _applied(code: int, arguments: list[_Sum]) -> _Sum:
    if code in (ADD, SUBTRACT):
        return _plus(arguments[0], arguments[1], 1 if code == ADD else -1)
    if code in (MULTIPLY, SQUARE):
        return _times(arguments[0], arguments[-1])
    nodes = (*(node for each in arguments for node in _written(each)), code)
    if all(_value(each) is not None for each in arguments):
        return _plus({}, {(): 1.0}, float(predict(np.array(nodes), np.zeros((0, 1)))[0]))
    if code == DIVIDE and (_value(arguments[1]) == 0 or arguments[0] == arguments[1]):
        return {(): 1.0}
    if code == DIVIDE and (divisor := _value(arguments[1])):
        return _plus({}, arguments[0], 1 / divisor)
    return {(nodes,): 1.0}


def simplified(tree: Genomes, slope: float = 1, intercept: float = 0) -> Genomes:
    """A tree of any size for `slope * tree + intercept`."""
    tree = tree[tree != EMPTY]
    stack = list[_Sum]()
    for node, value in zip(tree.tolist(), constant_values(tree).tolist(), strict=True):
        if count := arities(node):
            stack[-count:] = [_applied(node, stack[-count:])]
        else:
            stack.append(_plus({}, {(): 1.0}, value) if node & CODE_BITS == CONSTANT else {((node,),): 1.0})
    tidy = _written(_plus(_plus({}, stack[0], slope), {(): 1.0}, intercept))
    plain = tuple(tree.tolist()) if slope == 1 else (*constant(slope), *tree.tolist(), MULTIPLY)
    if intercept:
        plain += (*constant(abs(intercept)), ADD if intercept > 0 else SUBTRACT)
    finite = np.isfinite(constant_values(np.array(tidy))).all()
    return np.array(tidy if finite and len(tidy) <= len(plain) else plain)


def rounded(formula: Genomes, inputs: Floats) -> Genomes:
    """With constants such as 2.9999999997 or 4e-14 made round, if that changes nothing on these inputs."""
    values = constant_values(formula)
    nodes = formula.copy()
    for place in np.flatnonzero(formula & CODE_BITS == CONSTANT):
        near = np.round(values[place], 4)
        if abs(values[place] - near) < 1e-8:
            nodes[place] = constant(near)[0]
    if np.array_equal(nodes, formula):
        return formula
    nodes = simplified(nodes)
    before, after = predict(formula, inputs), predict(nodes, inputs)
    return nodes if np.abs(after - before).max() <= 1e-8 * before.std() else formula
