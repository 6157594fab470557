"""First guesses at a formula, which least squares finds without any evolution.

A product of powers is linear in the logarithms, and a sum is linear as it is. So forward selection can pick
the few factors or terms that matter from thousands of simple ones.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import combinations, combinations_with_replacement, product

import numpy as np

from gadesk.core.arrays import Floats, Genomes
from gadesk.encodings.tree.encoding import Tree
from gadesk.encodings.tree.evaluation import fit, predict_all
from gadesk.encodings.tree.nodes import (
    ADD,
    CODE_BITS,
    CONSTANT,
    COS,
    DIVIDE,
    EXP,
    FIRST_VARIABLE,
    LOG,
    MULTIPLY,
    SIN,
    SQRT,
    SQUARE,
    SUBTRACT,
    arities,
)
from gadesk.problems.regression.algebra import Nodes, constant
from gadesk.problems.regression.expressions import applied
from gadesk.problems.regression.least_squares import best_subsets, least_squares

Monomial = tuple[tuple[Nodes, float], ...]

_ROWS = 160
_MOST_VARIABLES = 20
_MOST_RATIOS = 750
_MOST_TERMS = 2000
_HIGHEST_POWER = 6
_ONE = constant(1)


def _power(base: Nodes, exponent: float) -> Nodes:
    if exponent % 1:
        return (*_power(base, 2 * exponent), SQRT)
    if exponent == 1:
        return base
    if exponent % 2:
        return (*_power(base, exponent - 1), *base, MULTIPLY)
    return (*_power(base, exponent / 2), SQUARE)


def _joined(parts: Sequence[Nodes], function: int) -> Nodes:
    return reduce(lambda left, right: (*left, *right, function), parts) if parts else _ONE


def _side(powers: Monomial, sign: int) -> Nodes:
    """The numerator or, with a sign of -1, the denominator."""
    return _joined([_power(base, abs(power)) for base, power in powers if sign * power > 0], MULTIPLY)


def _quotient(powers: Monomial) -> Nodes:
    below = _side(powers, -1)
    return _side(powers, 1) if below == _ONE else (*_side(powers, 1), *below, DIVIDE)


def _monomials(variables: Sequence[Nodes], highest: int, most: int) -> list[Monomial]:
    """Products of whole powers. A degree is taken whole or not at all, so that no column is favoured."""
    found: list[Monomial] = []
    for degree in range(1, 7):
        shapes = [
            shape
            for count in range(1, min(degree, len(variables)) + 1)
            for shape in product([*range(1, highest + 1), *range(-highest, 0)], repeat=count)
            if sum(map(abs, shape)) == degree
        ]
        if len(found) + sum(math.comb(len(variables), len(shape)) for shape in shapes) > most:
            break
        for shape in shapes:
            found += [tuple(zip(each, shape, strict=True)) for each in combinations(variables, len(shape))]
    return found


def _factors(variables: Sequence[Nodes]) -> Iterator[Nodes]:
    """Sums and differences of two products, and functions of one."""
    ratios = _monomials(variables, 1, _MOST_RATIOS)
    for place, ratio in enumerate(ratios):
        argument = _quotient(ratio)
        yield from [(*argument, function) for function in (EXP, LOG, SIN, COS)]
        yield (*argument, SQUARE, EXP)
        yield from [(*argument, EXP, *_ONE, function) for function in (ADD, SUBTRACT)]
        if place < _MOST_RATIOS // 3:
            for frequency, wave in product((0.5, 2, math.pi, 2 * math.pi), (SIN, COS)):
                yield (*argument, *constant(frequency), MULTIPLY, wave)
            yield from [(*argument, EXP, SQUARE, *_ONE, function) for function in (ADD, SUBTRACT)]
    squares = [tuple((base, 2 * power) for base, power in ratio) for ratio in ratios]
    for ratio in dict.fromkeys([*ratios, *squares, *_monomials(variables, 2, _MOST_RATIOS)]):
        if ratio[0][1] > 0:  # Its reciprocal would give the same two products.
            yield from [(*_side(ratio, 1), *_side(ratio, -1), function) for function in (ADD, SUBTRACT)]
    for one, other in combinations(variables, 2):
        for wave in (SIN, COS):
            yield (*one, *other, SUBTRACT, wave)
            yield from [(*one, *other, wave, MULTIPLY, *_ONE, function) for function in (ADD, SUBTRACT)]
            yield from [(*other, *one, wave, MULTIPLY, *_ONE, function) for function in (ADD, SUBTRACT)]


def _polynomial_terms(variables: Sequence[Nodes]) -> Iterator[Nodes]:
    for degree in (1, 2, 3):
        if math.comb(len(variables) + degree - 1, degree) <= _MOST_TERMS // 4:
            for chosen in combinations_with_replacement(variables, degree):
                yield _quotient(tuple(Counter(chosen).items()))
    yield from [(*one, *other, SUBTRACT, SQUARE) for one, other in combinations(variables, 2)]


def _terms(variables: Sequence[Nodes]) -> Iterator[Nodes]:
    yield from map(_quotient, _monomials(variables, 3, _MOST_TERMS))
    multipliers = [_quotient(each) for each in _monomials(variables, 1, _MOST_TERMS // 2 // len(variables))]
    for variable, function in product(variables, (SIN, COS, LOG, SQRT)):
        yield (*variable, function)
        yield from [(*each, *variable, function, MULTIPLY) for each in multipliers]


def _padded(trees: Sequence[Nodes], length: int = 0) -> Genomes:
    genomes = np.zeros((len(trees), length or max(map(len, trees), default=1)), np.int64)
    for genome, tree in zip(genomes, trees, strict=True):
        genome[: len(tree)] = tree
    return genomes


def _usable(trees: Iterable[Nodes], encoding: Tree) -> list[Nodes]:
    missing = {ADD, SUBTRACT, MULTIPLY, DIVIDE, SIN, COS, EXP, LOG, SQRT, SQUARE}
    missing -= set(encoding.kit.functions.tolist())
    return [
        tree for tree in dict.fromkeys(trees) if len(tree) <= encoding.length and missing.isdisjoint(tree)
    ]


def _halves(exponent: float) -> float:
    return round(2 * exponent) / 2 if abs(exponent) <= _HIGHEST_POWER else 0.0


def _products(variables: Sequence[Nodes], inputs: Floats, targets: Floats, encoding: Tree) -> Iterator[Nodes]:
    """Power laws, alone and times powers of up to three other factors."""
    factors = [*variables, *_usable(_factors(variables), encoding)]
    values = np.abs(predict_all(_padded(factors), inputs))
    logarithms = applied(LOG, values.ravel()).reshape(values.shape)
    defined = np.asarray(np.isfinite(logarithms).all(axis=1))
    plain = int(defined[: len(variables)].sum())
    factors = [factor for factor, keep in zip(factors, defined, strict=True) if keep]
    # Noise in a small target is large in its logarithm. The cap keeps a few huge rows from deciding alone.
    weights = np.minimum(np.abs(targets), np.sort(np.abs(targets))[3 * len(targets) // 4])
    wanted = np.nan_to_num(applied(LOG, np.abs(targets))) * weights
    columns = logarithms[defined] * weights
    exponents = least_squares(np.vstack([weights, columns[:plain]]), wanted).weights[1:].tolist()
    parts = [(*factors[place], LOG, *constant(exponents[place]), MULTIPLY) for place in range(plain)]
    yield (*_joined(parts, ADD), EXP)
    subsets = best_subsets(columns[plain:], np.vstack([weights, columns[:plain]]), wanted, 3, 20)
    for subset in [(), *subsets]:
        free = [*(plain + each for each in subset), *range(plain)]
        rest = wanted
        powers = []
        while free:  # Exponents are rounded one at a time, the surest first, and the others fitted again.
            fitted, variances = least_squares(np.vstack([weights, columns[free]]), rest)
            growing = [factors[each][-1] == EXP for each in free]
            place = int(np.where(growing, 1e300, np.nan_to_num(variances[1:])).argmin())
            exponent = float(fitted[place + 1])
            chosen = free.pop(place)
            if growing[place]:
                powers.append(((*factors[chosen][:-1], *constant(exponent), MULTIPLY, EXP), 1.0))
            else:
                exponent = _halves(exponent)
                powers.append((factors[chosen], exponent))
            rest = rest - exponent * columns[chosen]
        yield _quotient(tuple(powers))
        yield _quotient(tuple((_tunable(base), exponent) for base, exponent in powers))


def _tunable(factor: Nodes) -> Nodes:
    """With a constant for the search to fit, on the second part of a sum or on a function's argument."""
    if len(factor) == 1 or factor[-2] & CODE_BITS == CONSTANT or factor[-1] == EXP:
        return factor
    return (*factor[:-1], *_ONE, MULTIPLY, factor[-1])


def _sums(library: Iterable[Nodes], inputs: Floats, targets: Floats, encoding: Tree) -> Iterator[Nodes]:
    """Short sums that give the targets, their reciprocals or their squares."""
    terms = _usable(library, encoding)
    values = predict_all(_padded(terms), inputs)
    ones = np.ones(len(targets))
    # Each row is weighted so that its error counts as it would in the target itself.
    forms = [(1.0, targets, ones)]
    if (targets > 0).all() or (targets < 0).all():
        forms += [(-1.0, targets, np.square(targets)), (0.5, np.abs(targets), 1 / np.abs(targets))]
    for exponent, wanted, weights in forms:
        columns = values * weights
        for subset in best_subsets(columns, weights[None], wanted, 5, 5):
            fitted = least_squares(np.vstack([weights, columns[list(subset)]]), wanted).weights.tolist()
            parts = [(*terms[each], *constant(fitted[1 + at]), MULTIPLY) for at, each in enumerate(subset)]
            yield _quotient(((_joined(parts, ADD), exponent),))
            if exponent != 1:
                yield _quotient(((_joined([*parts, constant(fitted[0])], ADD), exponent),))


def _curves(variable: Nodes, inputs: Floats) -> Iterator[Nodes]:
    """Growth, decay and saturation, each with a constant of about the right size for the search to fit."""
    spread = float(inputs[variable[0] - FIRST_VARIABLE].std()) or 1.0
    for rate in (0.5, -0.5):
        yield (*variable, *constant(rate / spread), MULTIPLY, EXP)
    yield (*variable, *variable, *constant(spread), ADD, DIVIDE)


def _depth(tree: Nodes) -> int:
    depths: list[int] = []
    for node in tree:
        depths.append(max([depths.pop() + 1 for _ in range(arities(node))], default=0))
    return depths[0]


def first_guesses(inputs: Floats, targets: Floats, encoding: Tree) -> Genomes:
    """Trees that the encoding allows: the curves, and then the rest, most accurate first."""
    with np.errstate(all="ignore"):
        variables: list[Nodes] = [(FIRST_VARIABLE + place,) for place in range(len(inputs))]
        alone = fit(_padded(variables), inputs, targets, scaled=True).mean_squared_error
        leading = np.argsort(alone, kind="stable")
        curves = [curve for place in leading[:2] for curve in _curves(variables[place], inputs)]
        variables = [variables[place] for place in np.sort(leading[:_MOST_VARIABLES])]
        sample = (inputs[:, :_ROWS], targets[:_ROWS], encoding)
        trees = [*curves, _joined(variables, ADD), *_products(variables, *sample)]
        # Among many terms, one that resembles the whole sum can hide its true parts. So few are tried first.
        trees += _sums(_polynomial_terms(variables), *sample)
        trees += _sums(_terms(variables), *sample)
        trees = [tree for tree in _usable(trees, encoding) if _depth(tree) <= encoding.deepest]
        genomes = _padded(trees, encoding.length)
        errors = fit(genomes, inputs, targets, scaled=True).mean_squared_error
    errors[np.array([tree in curves for tree in trees], bool)] = 0  # They are poor until they are fitted.
    return genomes[np.argsort(errors, kind="stable")[: np.isfinite(errors).sum()]]
