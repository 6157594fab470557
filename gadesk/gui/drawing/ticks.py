"""Round numbers for axes."""

import math

from gadesk.pictures.picture import Axis


def round_step(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least * (1 - 1e-9))


def ticks(axis: Axis, low: float, high: float, room: float) -> list[tuple[float, str]]:
    """About `room` ticks or fewer, each with enough digits to differ from its neighbours."""
    if axis.ticks is not None:
        return [(value, text) for value, text in axis.ticks if low <= value <= high]
    largest = max(abs(low), abs(high))
    step = round_step(max((high - low) / max(room, 2), largest * 1e-14, 1 if axis.whole else 1e-300))
    values = [
        step * index + 0.0
        for index in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]
    exponent = math.floor(math.log10(step) + 1e-9)
    if 1e-4 <= largest < 1e12:
        return [(value, f"{value:,.{max(0, -exponent)}f}") for value in values]
    digits = max(0, math.floor(math.log10(largest)) - exponent)
    return [(value, f"{value:.{digits}e}" if value else "0") for value in values]
