"""A formula as a person thinks of it: a sum of terms, each a weight times powers of factors.

Unlike a tree, it has constants of full precision and no protection: what is undefined gives NaN or infinity.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.encodings.tree.evaluation import predict
from gadesk.encodings.tree.nodes import ABSOLUTE, ADD, COS, EXP, FIRST_VARIABLE, LOG, SIN

BRACKET = ADD


class Factor(NamedTuple):
    """A variable, a function of a sum, or a sum in brackets."""

    code: int
    inner: "Sum" = ()


Powers = tuple[tuple[Factor, float], ...]
"""Each exponent is a whole number divided by a power of two."""


class Term(NamedTuple):
    powers: Powers
    weight: float


Sum = tuple[Term, ...]


def spelt_powers(powers: Powers) -> Powers:
    """With x^0.7 for exp(0.7 log x), which is how a tree has to say it."""
    spelt: list[tuple[Factor, float]] = []
    for factor, exponent in powers:
        if factor.code != EXP:
            spelt.append((factor, exponent))
            continue
        others = []
        for term in factor.inner:
            if [(each.code, power) for each, power in term.powers] != [(LOG, 1)]:
                others.append(term)
                continue
            base = term.powers[0][0].inner
            is_one_factor = [(len(each.powers), each.weight) for each in base] == [(1, 1)]
            is_bare = is_one_factor and base[0].powers[0][1] == 1
            spelt.append((base[0].powers[0][0] if is_bare else Factor(BRACKET, base), term.weight * exponent))
        if others:
            spelt.append((Factor(EXP, tuple(others)), exponent))
    return tuple(spelt)


def size_of_sum(terms: Sum) -> int:
    """The nodes of the formula as it is written. A power is one node, or two with a fitted exponent, and a
    weight of 1 or -1 is none."""
    size = len(terms) - 1
    for term in terms:
        powers = spelt_powers(term.powers)
        if abs(term.weight) != 1 or all(exponent < 0 for _, exponent in powers):
            size += 1
        else:
            size -= 1  # No sign for times stands before the first factor.
        for factor, exponent in powers:
            size += 1 + (factor.code != BRACKET) + (abs(exponent) != 1) + (exponent % 0.25 != 0)
            if factor.inner:
                size += size_of_sum(factor.inner)
    return max(size, 1)


def weights_of(terms: Sum) -> list[float]:
    """Each term's weight, followed by those within it."""
    weights = []
    for term in terms:
        weights.append(term.weight)
        for factor, _ in term.powers:
            weights += weights_of(factor.inner)
    return weights


def with_weights(terms: Sum, weights: Iterator[float]) -> Sum:
    changed = []
    for term in terms:
        weight = next(weights)
        powers = [(Factor(code, with_weights(inner, weights)), power) for (code, inner), power in term.powers]
        changed.append(Term(tuple(powers), weight))
    return tuple(changed)


def raised(values: Floats, exponent: float) -> Floats:
    """By roots and products, which round alike on every machine."""
    while exponent % 1:
        values = np.sqrt(values)
        exponent *= 2
    result = values
    for digit in f"{int(abs(exponent)):b}"[1:]:
        result = result * result * values if digit == "1" else result * result
    return 1 / result if exponent < 0 else result


def applied(code: int, values: Floats) -> Floats:
    if code == BRACKET:
        return values
    if code == ABSOLUTE:
        return np.abs(values)
    results = predict(np.array([FIRST_VARIABLE, code]), values[None])
    return np.where(values > 0, results, np.nan) if code == LOG else results


def factor_values(factor: Factor, inputs: Floats) -> Floats:
    if factor.code >= FIRST_VARIABLE:
        return np.asarray(inputs[factor.code - FIRST_VARIABLE])
    return applied(factor.code, values_of(factor.inner, inputs))


def values_of(terms: Sum, inputs: Floats) -> Floats:
    """NaN wherever any part is undefined, even if a later step would hide that, as in 1 / (1 / 0)."""
    total = np.zeros(inputs.shape[1])
    for powers, weight in terms:
        product: Floats | float = weight
        for factor, exponent in powers:
            product = product * raised(factor_values(factor, inputs), exponent)
        total += product
    total[np.isinf(total)] = np.nan
    return total


def linearised(terms: Sum, inputs: Floats) -> tuple[Floats, list[Floats]]:
    """The values, and their derivatives by each weight in the order of `weights_of`."""
    total = np.zeros(inputs.shape[1])
    slopes = []
    for powers, weight in terms:
        product = np.ones(len(total))
        within: list[Floats] = []
        for factor, exponent in powers:
            values, inner_slopes = _linearised_power(factor, exponent, inputs)
            within = [each * values for each in within] + [each * product for each in inner_slopes]
            product = product * values
        total += weight * product
        slopes += [product, *(weight * each for each in within)]
    return total, slopes


_DERIVATIVES: dict[int, Callable[[Floats, Floats], Floats]] = {
    BRACKET: lambda argument, result: np.ones(len(argument)),
    ABSOLUTE: lambda argument, result: np.sign(argument),
    SIN: lambda argument, result: applied(COS, argument),
    COS: lambda argument, result: -applied(SIN, argument),
    EXP: lambda argument, result: result,
    LOG: lambda argument, result: 1 / argument,
}


def _linearised_power(factor: Factor, exponent: float, inputs: Floats) -> tuple[Floats, list[Floats]]:
    if factor.code >= FIRST_VARIABLE:
        return raised(factor_values(factor, inputs), exponent), []
    argument, slopes = linearised(factor.inner, inputs)
    base = applied(factor.code, argument)
    values = raised(base, exponent)
    chain = _DERIVATIVES[factor.code](argument, base)
    if exponent != 1:
        chain = chain * np.where(base == 0, 0, exponent * values / base)
    return values, [chain * each for each in slopes]
