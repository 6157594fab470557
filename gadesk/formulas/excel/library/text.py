"""Text and dates. A live argument is tried with each value that it can have."""

import re
from datetime import datetime, timedelta

from gadesk.formulas.excel.calling import FUNCTIONS, Context, function
from gadesk.formulas.excel.library.criteria import wildcards
from gadesk.formulas.excel.library.logic import SIGNS, cells_in
from gadesk.formulas.excel.values import Comparing, Failure, Scalar, Value, as_number, as_text
from gadesk.formulas.terms import Number, Term
from gadesk.readers.workbooks.addresses import LAST_COLUMN, LAST_ROW, column_letters, sheet_prefix
from gadesk.readers.workbooks.book import DAY_ZERO
from gadesk.readers.workbooks.values import CellError

_LONGEST = 32_767


def _checked(text: str) -> str:
    if len(text) > _LONGEST:
        raise Failure
    return text


@function("CONCATENATE")
def concatenate(*texts: str) -> str:
    return _checked("".join(texts))


@function("&")
def joined(context: Context, left: Scalar, right: Scalar) -> Value:
    if isinstance(left, str) and left in SIGNS and isinstance(right, Term):
        return Comparing(left, right)
    return FUNCTIONS["CONCATENATE"](context, [left, right])


@function("CONCAT")
def concatenate_ranges(context: Context, *values: Value) -> Value:
    return FUNCTIONS["CONCATENATE"](context, [cell for value in values for cell in cells_in(context, value)])


@function("TEXTJOIN")
def join_with(context: Context, separator: str, skips_empty: bool, *values: Value) -> str:
    texts = [as_text(cell) for value in values for cell in cells_in(context, value)]
    return _checked(separator.join(text for text in texts if text or not skips_empty))


@function("MID")
def middle(text: str, start: int, length: int) -> str:
    if start < 1 or length < 0:
        raise Failure
    return text[start - 1 : start - 1 + length]


@function("LEFT")
def left(text: str, length: int = 1) -> str:
    return middle(text, 1, length)


@function("RIGHT")
def right(text: str, length: int = 1) -> str:
    return middle(text, max(len(text) - length, 0) + 1, length)


@function("LEN")
def length_of(text: str) -> int:
    return len(text)


@function("UPPER")
def upper(text: str) -> str:
    return text.upper()


@function("LOWER")
def lower(text: str) -> str:
    return text.lower()


@function("TRIM")
def trimmed(text: str) -> str:
    return re.sub(" +", " ", text.strip(" "))


@function("REPT")
def repeated(text: str, times: int) -> str:
    if times < 0 or len(text) * times > _LONGEST:
        raise Failure
    return text * times


@function("EXACT")
def exact(one: str, other: str) -> bool:
    return one == other


@function("SUBSTITUTE")
def substituted(text: str, old: str, new: str, instance: int | None = None) -> str:
    if instance is not None and instance < 1:
        raise Failure
    parts = text.split(old) if old else [text]
    if instance is None:
        return _checked(new.join(parts))
    return old.join(parts[:instance]) + new + old.join(parts[instance:]) if instance < len(parts) else text


@function("FIND")
def find(wanted: str, text: str, start: int = 1) -> int:
    if start < 1 or text.find(wanted, start - 1) < 0:
        raise Failure
    return text.find(wanted, start - 1) + 1


@function("SEARCH")
def search(wanted: str, text: str, start: int = 1) -> int:
    found = wildcards(wanted).search(text, start - 1) if 1 <= start <= len(text) + 1 else None
    if found is None:
        raise Failure
    return found.start() + 1


@function("VALUE")
def value_of(value: Scalar) -> Number:
    if isinstance(value, bool):
        raise Failure
    return as_number(value)


@function("ADDRESS")
def address(
    row: int, column: int, fixing: int | None = None, is_a1: bool | None = None, sheet: str | None = None
) -> str:
    fixing = 1 if fixing is None else fixing
    if not (1 <= row <= LAST_ROW and 1 <= column <= LAST_COLUMN and 1 <= fixing <= 4):
        raise Failure
    prefix = sheet_prefix(sheet) if sheet else ""
    if is_a1 is False:
        return f"{prefix}R{row if fixing < 3 else [row]}C{column if fixing % 2 else [column]}"
    return f"{prefix}{'$' if fixing % 2 else ''}{column_letters(column)}{'$' if fixing < 3 else ''}{row}"


def _day_zero(context: Context) -> datetime:
    return datetime(1904, 1, 1) if context.book.counts_from_1904 else DAY_ZERO


def _date(context: Context, serial: int) -> datetime:
    if serial < 0:
        raise Failure(CellError.NUMBER)
    # Excel counts a 29 February 1900, which there was not.
    return _day_zero(context) + timedelta(serial + (serial < 60 and not context.book.counts_from_1904))


@function("DATE")
def date(context: Context, year: int, month: int, day: int) -> int:
    years, months = divmod(month - 1, 12)
    year += years + (1900 if 0 <= year < 1900 else 0)
    if not 1900 <= year <= 9999:
        raise Failure(CellError.NUMBER)
    first = (datetime(year, months + 1, 1) - _day_zero(context)).days
    return first + day - 1 - (first < 61 and not context.book.counts_from_1904)


@function("YEAR")
def year_of(context: Context, serial: int) -> int:
    return _date(context, serial).year


@function("MONTH")
def month_of(context: Context, serial: int) -> int:
    return _date(context, serial).month


@function("DAY")
def day_of(context: Context, serial: int) -> int:
    return _date(context, serial).day


@function("WEEKDAY")
def weekday(context: Context, serial: int, numbering: int = 1) -> int:
    firsts = {1: 6, 2: 0, 3: 0} | {11 + day: day for day in range(7)}
    if numbering not in firsts:
        raise Failure(CellError.NUMBER)
    return (_date(context, serial).weekday() - firsts[numbering]) % 7 + (numbering != 3)


@function("EOMONTH")
def end_of_month(context: Context, serial: int, months: int) -> int:
    start = _date(context, serial)
    return date(context, start.year, start.month + months + 1, 0)


@function("EDATE")
def months_later(context: Context, serial: int, months: int) -> int:
    start = _date(context, serial)
    return min(
        date(context, start.year, start.month + months, start.day), end_of_month(context, serial, months)
    )
