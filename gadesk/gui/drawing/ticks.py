"""Round numbers for axes."""

import math

from gadesk.pictures.picture import Axis, round_step


def ticks(axis: Axis, low: float, high: float, room: float) -> list[tuple[float, str]]:
    """About `room` ticks or fewer, each with enough digits to differ from its neighbours."""
    if axis.ticks is not None:
        return [(value, text) for value, text in axis.ticks if low <= value <= high]
    if axis.logarithmic:
        return _logarithmic_ticks(max(low, -300), min(high, 300), room)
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


def _logarithmic_ticks(low: float, high: float, room: float) -> list[tuple[float, str]]:
    if high <= low:
        return []
    if high - low < 1:  # There may be no power of ten in sight.
        plain = ticks(Axis(0, 1), 10**low, 10**high, room)
        return [(math.log10(value), text) for value, text in plain if value > 0]
    step = int(round_step(max((high - low) / max(room, 2), 1)))
    factors = (1, 2, 5) if 3 * (high - low) <= max(room, 4) else (1,)
    powers = range(math.floor(low / step) * step, math.floor(high) + 1, step)
    found = [(power + math.log10(factor), _power(factor, power)) for power in powers for factor in factors]
    return [(place, text) for place, text in found if low <= place <= high]


def _power(factor: int, power: int) -> str:
    return f"{factor * 10.0**power:,.{max(0, -power)}f}" if -3 <= power <= 5 else f"{factor}e{power}"
