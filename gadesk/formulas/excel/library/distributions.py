"""Probability distributions, built from the elementary functions."""

import math

from gadesk.encodings.tree import nodes
from gadesk.formulas.excel.calling import Context, function, truncated, whole_cases
from gadesk.formulas.excel.library.arithmetic import (
    at_most,
    equal,
    less,
    ln,
    provided,
    sqrt,
    square,
)
from gadesk.formulas.excel.library.logic import only_if
from gadesk.formulas.excel.values import Unsupported
from gadesk.formulas.machine import FINITE
from gadesk.formulas.terms import Number, Term, apply, divide, total, where

_ROOT_2_PI = math.sqrt(2 * math.pi)
_MOST_SUMMED = 5000


def _exp(value: Number) -> Number:
    return apply(nodes.EXP, value)


def _polynomial(value: Number, coefficients: tuple[float, ...]) -> Number:
    """The constant comes first."""
    result: Number = 0.0
    for coefficient in reversed(coefficients):
        result = result * value + coefficient
    return result


@function("ERFC ERFC.PRECISE")
def error_complement(value: Number) -> Number:
    return apply(nodes.ERFC, value)


@function("ERF ERF.PRECISE")
def error_function(low: Number, high: Number | None = None) -> Number:
    return apply(nodes.ERF, low) if high is None else error_complement(low) - error_complement(high)


@function("NORM.S.DIST NORMSDIST")
def standard_normal(value: Number, cumulative: bool = True) -> Number:
    if cumulative:
        return error_complement(value * -math.sqrt(0.5)) * 0.5
    return _exp(square(value) * -0.5) * (1 / _ROOT_2_PI)


@function("NORM.DIST NORMDIST")
def normal(value: Number, mean: Number, deviation: Number, cumulative: bool) -> Number:
    standard = standard_normal(divide(value - mean, deviation), cumulative)
    return provided(less(0.0, deviation), standard if cumulative else divide(standard, deviation))


@function("NORM.S.INV NORMSINV")
def standard_quantile(share: Number) -> Number:
    """Hastings's approximation, and two steps of Halley's method."""
    tail = apply(nodes.MINIMUM, share, 1.0 - share)
    root = sqrt(ln(tail) * -2.0)
    above = _polynomial(root, (2.515517, 0.802853, 0.010328))
    value = divide(above, _polynomial(root, (1.0, 1.432788, 0.189269, 0.001308))) - root
    for _ in range(2):
        step = divide(standard_normal(value) - tail, standard_normal(value, cumulative=False))
        value = value - divide(step, 1.0 + value * step * 0.5)
    return value * apply(nodes.SIGN, 0.5 - share)


@function("NORM.INV NORMINV")
def normal_quantile(share: Number, mean: Number, deviation: Number) -> Number:
    return provided(less(0.0, deviation), mean + deviation * standard_quantile(share))


@function("LOGNORM.DIST LOGNORMDIST")
def lognormal(value: Number, mean: Number, deviation: Number, cumulative: bool = True) -> Number:
    result = normal(ln(value), mean, deviation, cumulative)
    return result if cumulative else divide(result, value)


@function("LOGNORM.INV LOGINV")
def lognormal_quantile(share: Number, mean: Number, deviation: Number) -> Number:
    return _exp(normal_quantile(share, mean, deviation))


@function("EXPON.DIST EXPONDIST")
def exponential(value: Number, rate: Number, cumulative: bool) -> Number:
    left = _exp(-(rate * value))
    return provided(at_most(0.0, value) * less(0.0, rate), 1.0 - left if cumulative else rate * left)


@function("WEIBULL.DIST WEIBULL")
def weibull(value: Number, shape: Number, scale: Number, cumulative: bool) -> Number:
    ratio = divide(value, scale)
    left = _exp(-apply(nodes.POWER, ratio, shape))
    result = (
        1.0 - left if cumulative else divide(shape, scale) * apply(nodes.POWER, ratio, shape - 1.0) * left
    )
    return provided(at_most(0.0, value) * less(0.0, shape) * less(0.0, scale), result)


@function("GAMMALN GAMMALN.PRECISE")
def log_gamma(value: Number) -> Number:
    return apply(nodes.LOG_GAMMA, value)


@function("GAMMA")
def gamma(value: Number) -> Number:
    return apply(FINITE, apply(nodes.GAMMA, value))


def _times_log(count: Number, value: Number) -> Number:
    """The logarithm of a power, where 0 to the power of 0 is 1."""
    return where(equal(count, 0.0), 0.0, where(equal(value, 0.0), -math.inf, count * ln(value)))


def _counts_up_to(context: Context, count: Number) -> list[float]:
    most = whole_cases(count, (0, context.span(count)[1])).cases[-1] if isinstance(count, Term) else count
    if not isinstance(most, float) or most > _MOST_SUMMED:
        raise Unsupported(f"it adds up more than the limit of {_MOST_SUMMED:,} probabilities")
    return list(map(float, range(int(most) + 1)))


@function("POISSON.DIST POISSON")
def poisson(context: Context, count: Number, mean: Number, cumulative: bool) -> Number:
    def chance(events: Number) -> Number:
        return _exp(_times_log(events, mean) - mean - log_gamma(events + 1.0))

    events = truncated(count)
    result = chance(events)
    if cumulative:
        result = total(
            only_if(at_most(each, events), chance(each)) for each in _counts_up_to(context, events)
        )
    return provided(at_most(0.0, count) * at_most(0.0, mean), result)


@function("BINOM.DIST BINOMDIST")
def binomial(context: Context, count: Number, trials: Number, share: Number, cumulative: bool) -> Number:
    wins, trials = truncated(count), truncated(trials)

    def chance(won: Number) -> Number:
        ways = log_gamma(trials + 1.0) - log_gamma(won + 1.0) - log_gamma(trials - won + 1.0)
        return _exp(ways + _times_log(won, share) + _times_log(trials - won, 1.0 - share))

    result = chance(wins)
    if cumulative:
        result = total(only_if(at_most(each, wins), chance(each)) for each in _counts_up_to(context, wins))
    is_legal = at_most(0.0, count) * at_most(wins, trials) * at_most(0.0, share) * at_most(share, 1.0)
    return provided(is_legal, result)
