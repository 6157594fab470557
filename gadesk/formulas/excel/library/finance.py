"""Interest, cash flows and depreciation. Money that is paid out is negative."""

from collections.abc import Callable, Sequence

from gadesk.encodings.tree import nodes
from gadesk.formulas.excel.calling import Context, function, truncated
from gadesk.formulas.excel.library.arithmetic import absolute, at_most, equal, less, ln, power, provided
from gadesk.formulas.excel.library.samples import Sample
from gadesk.formulas.excel.values import Failure, Grid, Value, as_number
from gadesk.formulas.terms import Number, apply, divide, total, where
from gadesk.readers.workbooks.values import CellError

_NEWTON_STEPS = 30


def _factors(rate: Number, periods: Number, at_start: bool) -> tuple[Number, Number]:
    """What 1 now, and what 1 in each period, have become at the end."""
    growth = power(1.0 + rate, periods)
    annuity = divide(growth - 1.0, rate) * (1.0 + rate if at_start else 1.0)
    return growth, where(equal(rate, 0.0), periods, annuity)


@function("FV")
def future_value(
    rate: Number, periods: Number, payment: Number, now: Number = 0.0, at_start: bool = False
) -> Number:
    growth, annuity = _factors(rate, periods, at_start)
    return -(now * growth + payment * annuity)


@function("PV")
def present_value(
    rate: Number, periods: Number, payment: Number, end: Number = 0.0, at_start: bool = False
) -> Number:
    growth, annuity = _factors(rate, periods, at_start)
    return -divide(end + payment * annuity, growth)


@function("PMT")
def payment_of(
    rate: Number, periods: Number, now: Number, end: Number = 0.0, at_start: bool = False
) -> Number:
    growth, annuity = _factors(rate, periods, at_start)
    return -divide(now * growth + end, annuity)


@function("IPMT")
def interest(
    rate: Number, period: Number, periods: Number, now: Number, end: Number = 0.0, at_start: bool = False
) -> Number:
    owed = future_value(rate, period - 1.0, payment_of(rate, periods, now, end, at_start), now, at_start)
    due = where(equal(period, 1.0), 0.0, divide(owed * rate, 1.0 + rate)) if at_start else owed * rate
    return provided(at_most(1.0, period) * at_most(period, periods), due)


@function("PPMT")
def principal(
    rate: Number, period: Number, periods: Number, now: Number, end: Number = 0.0, at_start: bool = False
) -> Number:
    return payment_of(rate, periods, now, end, at_start) - interest(rate, period, periods, now, end, at_start)


@function("NPER")
def periods_of(
    rate: Number, payment: Number, now: Number, end: Number = 0.0, at_start: bool = False
) -> Number:
    stream = divide(payment * (1.0 + rate if at_start else 1.0), rate)
    with_interest = divide(ln(divide(stream - end, stream + now)), ln(1.0 + rate))
    return where(equal(rate, 0.0), -divide(now + end, payment), with_interest)


def _root(balance: Callable[[Number], tuple[Number, Number]], guess: Number | None) -> Number:
    """Newton's method for a rate. `balance` gives its value and slope. A step never passes -100%."""
    rate: Number = 0.1 if guess is None else guess
    step: Number = 0.0
    for _ in range(_NEWTON_STEPS):
        step = divide(*balance(rate))
        rate = apply(nodes.MAXIMUM, rate - step, (rate - 1.0) * 0.5)
    return provided(less(absolute(step), 1e-8), rate)


@function("RATE")
def rate_of(
    periods: Number,
    payment: Number,
    now: Number,
    end: Number = 0.0,
    at_start: bool = False,
    guess: Number | None = None,
) -> Number:
    def balance(rate: Number) -> tuple[Number, Number]:
        here, beside = (
            end - future_value(rate + nudge, periods, payment, now, at_start) for nudge in (0.0, 1e-7)
        )
        return here, (beside - here) * 1e7

    # From 10% a period, the growth over a long loan would take many steps to come down.
    return _root(balance, apply(nodes.MINIMUM, 0.1, divide(8.0, periods)) if guess is None else guess)


def _discounted(rate: Number, flows: Sample) -> tuple[Number, Number]:
    """Their worth at the time of the first, and its slope, by Horner's rule."""
    factor = divide(1.0, 1.0 + rate)
    worth: Number = 0.0
    slope: Number = 0.0
    for counts, flow in reversed(flows.entries):
        slope = where(counts, slope * factor + worth, slope)
        worth = where(counts, worth * factor + flow, worth)
    return worth, -(slope * factor * factor)


@function("NPV", makes_arrays=False)
def net_present_value(context: Context, rate: Number, *flows: Value) -> Number:
    return divide(_discounted(rate, Sample.of(context, flows))[0], 1.0 + rate)


@function("IRR")
def internal_rate(flows: Grid, guess: Number | None = None) -> Number:
    return _root(lambda rate: _discounted(rate, Sample.within(flows)), guess)


@function("MIRR")
def modified_rate(flows: Grid, borrowing: Number, lending: Number) -> Number:
    sample = Sample.within(flows)
    paid, received = (
        _discounted(rate, Sample((counts, apply(code, flow, 0.0)) for counts, flow in sample.entries))[0]
        for rate, code in ((borrowing, nodes.MINIMUM), (lending, nodes.MAXIMUM))
    )
    ratio = provided(less(0.0, received), divide(received, -paid))
    return power(ratio, divide(1.0, sample.count - 1.0)) * (1.0 + lending) - 1.0


def _dated(flows: Grid, dates: Grid) -> Sequence[tuple[Number, Number]]:
    """Each flow with its years since the first."""
    if len(flows.cells) != len(dates.cells):
        raise Failure(CellError.NUMBER)
    days = [truncated(as_number(date)) for date in dates.cells]
    return [
        (as_number(flow), divide(day - days[0], 365.0)) for flow, day in zip(flows.cells, days, strict=True)
    ]


@function("XNPV")
def dated_present_value(rate: Number, flows: Grid, dates: Grid) -> Number:
    return total(flow * power(1.0 + rate, -years) for flow, years in _dated(flows, dates))


@function("XIRR")
def dated_internal_rate(flows: Grid, dates: Grid, guess: Number | None = None) -> Number:
    dated = _dated(flows, dates)

    def balance(rate: Number) -> tuple[Number, Number]:
        growth = ln(1.0 + rate)
        worths = [(flow * apply(nodes.EXP, growth * -years), years) for flow, years in dated]
        slope = -divide(total(worth * years for worth, years in worths), 1.0 + rate)
        return total(worth for worth, _ in worths), slope

    return _root(balance, guess)


@function("EFFECT")
def effective_rate(nominal: Number, times: Number) -> Number:
    times = truncated(times)
    return provided(
        less(0.0, nominal) * at_most(1.0, times), power(1.0 + divide(nominal, times), times) - 1.0
    )


@function("NOMINAL")
def nominal_rate(effective: Number, times: Number) -> Number:
    times = truncated(times)
    rate = (power(1.0 + effective, divide(1.0, times)) - 1.0) * times
    return provided(less(0.0, effective) * at_most(1.0, times), rate)


@function("RRI")
def growth_rate(periods: Number, now: Number, end: Number) -> Number:
    return provided(less(0.0, periods), power(divide(end, now), divide(1.0, periods)) - 1.0)


@function("SLN")
def straight_line(cost: Number, salvage: Number, life: Number) -> Number:
    return divide(cost - salvage, life)


@function("SYD")
def sum_of_years(cost: Number, salvage: Number, life: Number, period: Number) -> Number:
    share = divide((life - period + 1.0) * 2.0, life * (life + 1.0))
    return provided(less(0.0, period) * at_most(period, life), (cost - salvage) * share)


@function("DDB")
def declining_balance(
    cost: Number, salvage: Number, life: Number, period: Number, factor: Number = 2.0
) -> Number:
    rate = apply(nodes.MINIMUM, divide(factor, life), 1.0)
    before = cost * apply(nodes.POWER, 1.0 - rate, period - 1.0)
    loss = apply(nodes.MAXIMUM, apply(nodes.MINIMUM, before * rate, before - salvage), 0.0)
    return provided(
        less(0.0, period) * at_most(period, life) * at_most(0.0, cost) * at_most(0.0, salvage), loss
    )
