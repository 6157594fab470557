"""Columns of numbers as offices write them: with a unit, in brackets, and with either decimal mark."""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, filterfalse, islice
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.core.errors import InputError
from gadesk.readers.cells import PIECE, SPACES, Cells
from gadesk.readers.numbers import parse_number
from gadesk.readers.points import MILLIONS

PERCENT = "%"
SAMPLE = 200
_CLEAR_COMMA = (
    r"^[-+−]?((0?|\d{4,}|\d{1,3}([. \u00a0\u202f']\d{3})+),\d+|\d+,(\d{1,2}|\d{4,}))([eE][-+]?\d+)?$"
)
_CLEAR_POINT = (
    r"^[-+−]?((0?|\d{4,}|\d{1,3}([, \u00a0\u202f']\d{3})+)\.\d+|\d+\.(\d{1,2}|\d{4,})"
    r"|\d{1,3}(,\d{3}){2,})([eE][-+]?\d+)?$"
)
_EITHER_WAY = r"^[-+−]?[1-9]\d{0,2}[%s]\d{3}$"
_GROUPING_POINTS = r"^[-+−]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$"
_DIGITS = rf"(?:\d|[.,]\d)(?:[\d.,'\u2019{SPACES}]*[\d.])?(?:[eE][-+]?\d+)?"
_PLAIN = rf"^[-+−]?{_DIGITS}$"
_NOT_FINITE = re.compile(r"[-+]?(inf|infinity|nan)", re.IGNORECASE | re.ASCII)
# Python's patterns know no class of currency signs, and count numerals such as ½ among the letters.
_CATEGORIES = {
    each: kind
    for each in map(chr, range(0x20000))
    if (kind := unicodedata.category(each)) in ("Sc", "No", "Nl")
}
_SIGN = f"[{''.join(each for each, kind in _CATEGORIES.items() if kind == 'Sc')}]"
_LETTER = rf"[^\W\d_{''.join(each for each, kind in _CATEGORIES.items() if kind != 'Sc')}]"
# Three capitals and a space are a currency's code only if it is a known one: LOT 12 is a name.
_CURRENCY = rf"(?:[A-Z]{{0,2}}{_SIGN}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|Fr\.|Rs\.?|kr\.?)"
_UNIT = rf"(?:{_LETTER}|{_SIGN}|[%‰°])(?:{_LETTER}|[%°/·²³^.]){{0,11}}[23]?"
_GAP = f"[{SPACES}]*+"  # It gives nothing back, or a cell with many spaces would take hours.
_AMOUNT = (
    rf"^(?P<outer>[-+−(])?{_GAP}(?P<before>{_CURRENCY})?{_GAP}(?P<inner>[-+−(])?{_GAP}"
    rf"(?P<digits>{_DIGITS}|-{_GAP})(?P<close>[-)])?{_GAP}(?P<after>{_UNIT})?(?P<end>\))?\Z"
)
_NO_CENTS = r"(\d[.,])[-–—]{1,2}( ?\D*)$"
"""A dash for the decimals of a round price, as in 350,-."""
_ORDINAL = r"^\d+(st|nd|rd|th)$"
LETTERED = r"^\d+[A-Z]$"
"""Such as the class 3B. Only one letter throughout a column, as in 12V, is a unit."""


class Amounts(NamedTuple):
    plain: Cells
    """The cells without unit or brackets. Empty where a cell lacks the column's unit."""
    unit: str = ""


def is_money(unit: str) -> bool:
    return bool(re.fullmatch(_CURRENCY, unit))


def looks_like_amount(cells: Cells) -> Array:
    found = cells.matches(_AMOUNT)
    return found & ~cells.fits(_ORDINAL, found)


def without_unit(cells: Cells, unread: Array | None = None) -> Amounts:
    """`unread` marks the cells that are neither missing nor the simplest kind of number; by default all."""
    unread = np.ones(len(cells), bool) if unread is None else unread
    sample = np.flatnonzero(unread)[:SAMPLE]
    if not len(sample):
        return Amounts(cells)
    if cells[sample].matches(_NO_CENTS).any():
        cells = cells.substituted(_NO_CENTS, r"\g<1>00\2")
    if unread.sum() > SAMPLE and not looks_like_amount(cells[sample]).any():
        return Amounts(cells)
    if not any(
        looks_like_amount(piece).any() for piece in cells[unread & ~cells.fits(_PLAIN, unread)].pieces
    ):
        return Amounts(cells)
    outer, before, inner, digits, close, after, end = cells.groups(_AMOUNT)
    is_amount = digits.filled()
    own_units = Cells.joined([before, after])
    tally = own_units[is_amount].tally()
    units = [each for each in tally if each]
    if len(units) > 1 and cells.fits(LETTERED)[is_amount].all():
        return Amounts(cells)
    # A spreadsheet may show a currency on some rows only. No other unit is left off without a reason.
    currency = len(units) == 1 and is_money(units[0])
    unit = units[0] if currency else min(tally, key=lambda each: (-tally[each], each))

    signs = Cells.joined([outer, inner, close, end])
    negative = signs.is_among(["-", "−", "()"])
    dash = digits.fits("^-")  # The accounting format shows 0 as `$ -`.
    bare = ~own_units.filled()
    fits = own_units.equals(unit) | (bare & (currency | digits.equals("0")))
    well_formed = (negative | signs.is_among(["", "+"])) & ~(dash & bare)
    digits = digits.substituted("(?s)^-.*", "0") if dash.any() else digits
    plain = Cells.joined([Cells.of(["", "-"])[negative.astype(int)], digits]) if negative.any() else digits
    return Amounts(plain.only(is_amount & fits & well_formed), unit)


def evident_mark(columns: Sequence[Cells]) -> str:
    """The decimal mark that more of the cells show beyond doubt; empty if none shows either."""
    marked = [cells for cells in columns if cells.holds(",") or cells.holds(".")]
    commas = sum(int(cells.fits(_CLEAR_COMMA).sum()) for cells in marked if cells.holds(","))
    if not commas:  # Then the first cell with a point settles it, and a large table is spared the rest.
        heads = [cells[:SAMPLE] for cells in marked]
        if any(cells.fits(_CLEAR_POINT).any() for cells in chain(heads, marked)):
            return "point"
        return "comma" if any(cells.fits(f"^{MILLIONS.pattern}$").any() for cells in marked) else ""
    points = sum(int(cells.fits(_CLEAR_POINT).sum()) for cells in marked)
    return "comma" if commas > points else "point"


def first_doubtful(cells: Cells, marks: str) -> int | None:
    """The place of a number such as 1,500, in which one of these marks may be decimal or group thousands."""
    if not any(map(cells.holds, marks)):
        return None
    places = np.flatnonzero(cells.fits(_EITHER_WAY % marks))
    return int(places[0]) if len(places) else None


def parse_amounts(amounts: Amounts, decimal: str, floats: Floats | None = None) -> Floats:
    """NaN where a cell is no number. A percentage is a share of 1, as in a spreadsheet.

    `floats` are those of the plain cells, if they are at hand.
    """
    cells = amounts.plain
    if decimal == "comma":
        values = cells.replaced(",", ".").floats()
        if cells.holds("."):
            grouped = cells.fits(_GROUPING_POINTS)
            values[grouped] = cells[grouped].replaced(".", "").replaced(",", ".").floats()
    else:
        values = cells.floats() if floats is None else floats.copy()

    @lru_cache(PIECE)
    def spelt(text: str) -> float:
        try:
            return parse_number(text, comma_is_decimal=decimal == "comma")
        except InputError:
            return np.nan

    # Rarer spellings go through the slow parser, unless a sample shows that this is a column of words.
    unread = np.isnan(values) & cells.filled()
    others = cells[unread]
    sample = islice(filterfalse(_NOT_FINITE.fullmatch, others), SAMPLE)
    if not all(math.isnan(spelt(text)) for text in sample):
        values[unread] = others.converted(spelt, float)
    values /= 100 if amounts.unit == PERCENT else 1
    values[np.isinf(values)] = np.nan
    return values
