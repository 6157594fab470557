"""Columns of numbers as offices write them: with a unit, in brackets, and with either decimal mark."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError
from gadesk.readers.frames import pl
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
_DIGITS = r"(?:\d|[.,]\d)(?:[\d.,'\u2019\s]*[\d.])?(?:[eE][-+]?\d+)?"
_PLAIN = rf"^[-+−]?{_DIGITS}$"
# Three capitals and a space are a currency's code only if it is a known one: LOT 12 is a name.
_CURRENCY = r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|Fr\.|Rs\.?|kr\.?)"
_UNIT = r"[\p{L}\p{Sc}%‰°][\p{L}%°/·²³^.]{0,11}[23]?"
_AMOUNT = (
    rf"^(?P<outer>[-+−(])?\s*(?P<before>{_CURRENCY})?\s*(?P<inner>[-+−(])?\s*(?P<digits>{_DIGITS}|-\s*)"
    rf"(?P<close>[-)])?\s*(?P<after>{_UNIT})?(?P<end>\))?$"
)
_NO_CENTS = r"(\d[.,])[-–—]{1,2}( ?\D*)$"
"""A dash for the decimals of a round price, as in 350,-."""
_ORDINAL = r"^\d+(st|nd|rd|th)$"
LETTERED = r"^\d+[A-Z]$"
"""Such as the class 3B. Only one letter throughout a column, as in 12V, is a unit."""


class Amounts(NamedTuple):
    plain: pl.Series
    """The cells without unit or brackets. Null where a cell lacks the column's unit."""
    unit: str = ""


def is_money(unit: str) -> bool:
    return bool(pl.Series([unit]).str.contains(f"^{_CURRENCY}$").item())


def looks_like_amount(cells: pl.Series) -> pl.Series:
    return cells.str.contains(_AMOUNT) & ~cells.str.contains(_ORDINAL)


def without_unit(cells: pl.Series, unread: pl.Series) -> Amounts:
    """`unread` are those of the cells that are neither missing nor the simplest kind of number."""
    if unread.head(SAMPLE).str.contains(_NO_CENTS).any():
        cells, unread = (each.str.replace(_NO_CENTS, "${1}00${2}") for each in (cells, unread))
    if len(unread) > SAMPLE and not looks_like_amount(unread.head(SAMPLE)).any():
        return Amounts(cells)
    if not looks_like_amount(unread.filter(~unread.str.contains(_PLAIN))).any():
        return Amounts(cells)
    # Amounts repeat, so each spelling is taken apart only once.
    spellings = cells.drop_nulls().rename("text").value_counts()
    parts = spellings.with_columns(pl.col("text").str.extract_groups(_AMOUNT).alias("parts")).unnest("parts")
    parts = parts.filter(pl.col("digits").is_not_null()).fill_null("")
    parts = parts.with_columns(unit=pl.col("before") + pl.col("after"))
    tally = parts.group_by("unit").agg(pl.col("count").sum()).sort("count", "unit", descending=[True, False])
    units = [each for each in tally["unit"] if each]
    if len(units) > 1 and parts["text"].str.contains(LETTERED).all():
        return Amounts(cells)
    # A spreadsheet may show a currency on some rows only. No other unit is left off without a reason.
    currency = len(units) == 1 and is_money(units[0])
    unit = units[0] if currency else tally["unit"][0]

    signs = pl.concat_str("outer", "inner", "close", "end")
    negative = signs.is_in(["-", "−", "()"])
    dash = pl.col("digits").str.starts_with("-")  # The accounting format shows 0 as `$ -`.
    digits = pl.when(dash).then(pl.lit("0")).otherwise("digits")
    bare = pl.col("unit") == ""
    fits = (pl.col("unit") == unit) | (bare & (currency | (pl.col("digits") == "0")))
    well_formed = (negative | signs.is_in(["", "+"])) & ~(dash & bare)
    plain = parts.filter(fits & well_formed).select(
        "text", plain=pl.when(negative).then("-" + digits).otherwise(digits)
    )
    return Amounts(cells.replace_strict(plain["text"], plain["plain"], default=None).rename(cells.name), unit)


def evident_mark(columns: Sequence[pl.Series]) -> str:
    """The decimal mark that more of the cells show beyond doubt; empty if none shows either."""
    with_commas = [cells for cells in columns if cells.str.contains(",", literal=True).any()]
    commas = sum(int(cells.str.contains(_CLEAR_COMMA).sum()) for cells in with_commas)
    if not commas:  # Then the first cell with a point settles it, and a large table is spared the rest.
        heads = [cells.head(SAMPLE) for cells in columns]
        if any(cells.str.contains(_CLEAR_POINT).any() for cells in (*heads, *columns)):
            return "point"
        return "comma" if any(cells.str.contains(f"^{MILLIONS.pattern}$").any() for cells in columns) else ""
    points = sum(int(cells.str.contains(_CLEAR_POINT).sum()) for cells in columns)
    return "comma" if commas > points else "point"


def first_doubtful(cells: pl.Series, marks: str) -> int | None:
    """The place of a number such as 1,500, in which one of these marks may be decimal or group thousands."""
    places = cells.str.contains(_EITHER_WAY % marks).arg_true()
    return int(places[0]) if len(places) else None


def parse_amounts(amounts: Amounts, decimal: str) -> Floats:
    """NaN where a cell is no number. A percentage is a share of 1, as in a spreadsheet."""
    cells = plain = amounts.plain
    if decimal == "comma":
        if cells.str.contains(".", literal=True).any():
            ungrouped = cells.str.replace_all(".", "", literal=True)
            plain = ungrouped.zip_with(cells.str.contains(_GROUPING_POINTS).fill_null(False), cells)
        plain = plain.str.replace(",", ".", literal=True)
    values = plain.cast(pl.Float64, strict=False)

    def spelt(text: str) -> float | None:
        try:
            return parse_number(text, comma_is_decimal=decimal == "comma")
        except InputError:
            return None

    # Rarer spellings go through the slow parser, unless a sample shows that this is a column of words.
    others = cells.filter(values.is_null()).drop_nulls()
    if any(spelt(text) is not None for text in others.head(SAMPLE)):
        known = {text: value for text in others.unique() if (value := spelt(text)) is not None}
        values = values.fill_null(cells.replace_strict(known, default=None, return_dtype=pl.Float64))
    numbers = values.to_numpy() / (100 if amounts.unit == PERCENT else 1)
    return np.where(np.abs(numbers) < np.inf, numbers, np.nan)
