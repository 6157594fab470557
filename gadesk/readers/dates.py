"""Dates and times as numbers. A date is a count of days, as in a spreadsheet; a time alone is in hours."""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Array, Floats
from gadesk.readers.cells import SPACES, Cells

DATE, TIME = "date", "time"
"""The units of such columns."""
DAY_ZERO = datetime(1899, 12, 30)
EARLIEST, LATEST = (datetime(100, 1, 1) - DAY_ZERO).days, (datetime(9999, 12, 31) - DAY_ZERO).days
_UNIX_DAY = (datetime(1970, 1, 1) - DAY_ZERO).days

_MONTH_NAMES = (
    "jan january januar jän",
    "feb february februar",
    "mar march mär märz mrz",
    "apr april",
    "may mai",
    "jun june juni",
    "jul july juli",
    "aug august",
    "sep sept september",
    "oct october okt oktober",
    "nov november",
    "dec december dez dezember",
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})\.?"
_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|\.)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_SECOND = r"(?P<second>[0-5][0-9](?:[.,][0-9]+)?)"
_CLOCK = rf"(?P<hour>[0-9]{{1,4}}):(?P<minute>[0-5][0-9])(?::{_SECOND})? ?(?P<half>[ap]m)?"
_ZONE = r"(?: ?(?:z|utc|(?P<zone>[-+][0-9]{2}):?(?P<zone_minute>[0-9]{2})))?"
_DAYS = (
    r"(?P<year>[0-9]{4})[-/.](?P<month>[0-9]{1,2})[-/.](?P<day>[0-9]{1,2})",
    r"(?P<day>[0-9]{1,2})\. ?(?P<month>[0-9]{1,2})\. ?(?P<year>[0-9]{4})",
    r"(?P<day>[0-9]{2})\.(?P<month>[0-9]{2})\.(?P<year>[0-9]{2})",
    rf"(?P<first>[0-9]{{1,2}})[-/](?P<middle>[0-9]{{1,2}})[-/]{_YEAR}",
    rf"{_DAY}[- /]?{_NAME}[- /,]*{_YEAR}",
    rf"{_NAME} {_DAY},? (?P<year>[0-9]{{4}})",
)
_PERIODS = (
    r"(?P<year>(?:19|20)[0-9]{2})[-/m](?P<month>[0-9]{1,2})",
    r"(?P<month>[0-9]{1,2})[-/](?P<year>(?:19|20)[0-9]{2})",
    rf"{_NAME}[- /']*{_YEAR}",
    rf"(?P<year>[0-9]{{4}})[- /]{_NAME}",
    r"(?P<year>[0-9]{4})[- /]?q(?P<quarter>[1-4])",
    r"q(?P<quarter>[1-4])[- /]?(?P<year>[0-9]{4})",
    r"(?P<year>[0-9]{4})-?w(?P<week>[0-9]{2})",
)
_LAYOUTS = [
    f"(?i)^{layout}$"
    for layout in (*(f"{_WEEKDAY}{day}(?:(?:t|,? +){_CLOCK}{_ZONE})?" for day in _DAYS), *_PERIODS, _CLOCK)
]
_CENTURY, _MONTH = r"(?:19|20)[0-9]{2}", r"(?:0[1-9]|1[0-2])"
_LIKE_NUMBERS = {
    rf"^{_CENTURY}{_MONTH}[0-3][0-9]$": {"year": (0, 4), "month": (4, 2), "day": (6, 2)},
    rf"^{_CENTURY}{_MONTH}$": {"year": (0, 4), "month": (4, 2)},
    rf"^{_CENTURY}\.{_MONTH}$": {"year": (0, 4), "month": (5, 2)},
    rf"^(?:[1-9]|{_MONTH})\.{_CENTURY}$": {"year": (-4, 4), "month": (-7, 2)},
}
"""Dates that could be numbers, with the start and length of each part."""
_NAMED_AS_DATE = (
    r"(?i)(\b|_)(date|day|month|period|time|tag|mois|mes|fecha|ym|y+mm(d+)?)(\b|_)|datum|monat|periode"
)
_A_YEAR_OF_MONTHS = 12
_STANDARD = re.compile(r"\d{4}-\d\d-\d\d(?:([ T])\d\d:\d\d:\d\d)?")
_PADDED = f"[{SPACES}]*[0-9]{{1,2}}"
"""Some programs pad a part of such a date with a space, and not with 0."""


class Dates(NamedTuple):
    values: Floats
    unit: str
    order: str = ""
    """Which part came first, where the spelling leaves that open."""
    doubtful: int | None = None
    """The place of a cell that can be read in two ways, if nothing settles which."""


def layout_of(text: str) -> str | None:
    """The pattern of the date or time that this text is, if it is one."""
    return next((layout for layout in _LAYOUTS if re.match(layout, text)), None)


def parse_dates(
    cells: Cells, missing: Array, sample: list[str], order: str, usual_order: str
) -> Dates | None:
    """None unless most of the `sample` are dates or times. `usual_order` settles what the cells do not."""
    found = list(filter(None, map(layout_of, sample)))
    if 2 * len(found) <= len(sample):
        return None
    commonest = max(dict.fromkeys(found), key=found.count)
    if commonest == _LAYOUTS[-1]:
        return Dates(_seconds(_parts(cells, commonest)) / 3600, TIME)
    dates = Dates(_standard(cells, sample[-1]), DATE)
    for layout in dict.fromkeys([commonest, *_LAYOUTS[:-1]]):
        rest = np.flatnonzero(np.isnan(dates.values) & ~missing)
        rest = rest[cells[rest].matches(layout)]
        if not len(rest):
            continue
        parts = _parts(cells[rest], layout)
        if "first" in parts:
            two_digits = bool(cells[rest].fits(r"^\d\d-\d\d-\d\d\b").all())
            used, doubtful = _order_of(parts, order, usual_order, may_start_with_year=two_digits)
            dates = dates._replace(order=used, doubtful=None if doubtful is None else int(rest[doubtful]))
            parts = _in_order(parts, used)
        dates.values[rest] = days_of(parts) + _seconds(parts) / 86_400
    dates.values[(dates.values < EARLIEST) | (dates.values > LATEST)] = np.nan
    # Codes such as 2019-20 have the shape of a date, but few of them are one.
    return dates if 2 * np.isfinite(dates.values).sum() >= (~missing).sum() else None


def parse_number_dates(cells: Cells, sample: list[str], *, is_known: bool, is_first: bool) -> Dates | None:
    """Such as 202001, 20240131 and 01.2020, under a name such as Date, or throughout a long first column."""
    figures = [text for text in sample if text[0].isdigit()]
    layout = next((each for each in _LIKE_NUMBERS if all(re.match(each, text) for text in figures)), None)
    name = re.sub("(?<=[a-z])(?=[A-Z])", " ", cells[0])
    is_named = is_known or re.search(_NAMED_AS_DATE, name)
    if (
        not figures
        or layout is None
        or not (is_named or (is_first and len(set(figures)) > _A_YEAR_OF_MONTHS))
    ):
        return None
    # Dates repeat in a long table, so each spelling is taken apart only once.
    texts = Cells.of(cells.tally())
    fitting = texts[texts.matches(layout)]
    parts = {
        part: np.array([text.zfill(7 * (start < 0))[start:][:length] for text in fitting], float)
        for part, (start, length) in _LIKE_NUMBERS[layout].items()
    }
    days = days_of(parts)
    if not is_known and np.isfinite(days).sum() < texts.fits(r"^[0-9.,]+$").sum():
        return None
    known = dict(zip(fitting, days.tolist(), strict=True))
    return Dates(cells.converted(lambda text: known.get(text, np.nan), float), DATE)


def month_numbers(cells: Cells) -> Floats:
    """From 1 for January; NaN where a cell names no month."""
    return cells.converted(lambda text: _MONTHS.get(text.lower().removesuffix("."), np.nan), float)


def date_text(days: float) -> str:
    moment = DAY_ZERO + timedelta(seconds=round(days * 86_400))
    return moment.isoformat(" ").removesuffix(" 00:00:00")


def months_of(days: Floats) -> Floats:
    """The months since January 1970."""
    return np.asarray(np.floor(days - _UNIX_DAY).astype("datetime64[D]").astype("datetime64[M]"), float)


def first_days(months: Floats) -> Floats:
    """The first day of each of these months since January 1970."""
    return np.asarray(months.astype("datetime64[M]").astype("datetime64[D]").astype(float) + _UNIX_DAY)


def _standard(cells: Cells, example: str) -> Floats:
    """ISO 8601, which large files usually have, is cut at its marks. That is far faster than a pattern."""
    values = np.full(len(cells), np.nan)
    found = _STANDARD.fullmatch(example)
    if not found:
        return values
    clock = f"{found[1].strip()}{_PADDED}:{_PADDED}:{_PADDED}" if found[1] else ""
    chosen = cells.fits(rf"^\+?[0-9]{{4}}-{_PADDED}-{_PADDED}{clock}\Z", cells.lengths() == len(example))
    figures = np.concatenate([piece.parted(f"+-:T{SPACES}").floats() for piece in cells[chosen].pieces])
    year, month, day, *time = figures.reshape(-1, 6 if clock else 3).T
    days = days_of({"year": year, "month": month, "day": day})
    days[year < 100] = -np.inf  # Such a year has four digits here, and lacks no century.
    if time:
        hour, minute, second = time
        carried, seconds = np.divmod(3600 * hour + 60 * minute + second, 86_400)
        days = np.where(
            (hour < 24) & (minute < 60) & (second <= 60), days + carried + seconds / 86_400, np.nan
        )
    values[chosen] = days
    return values


def _parts(cells: Cells, layout: str) -> dict[str, Floats]:
    """Each named part of the layout as numbers, with NaN where a cell lacks it."""
    parts = {}
    for name, texts in zip(re.compile(layout).groupindex, cells.groups(layout), strict=True):
        if name == "name":
            parts["month"] = month_numbers(texts)
        elif name == "half":
            parts[name] = np.where(texts.filled(), 12 * texts.is_among(["pm"]), np.nan)
        else:
            parts[name] = texts.replaced(",", ".").floats()
    return parts


def _in_order(parts: dict[str, Floats], order: str) -> dict[str, Floats]:
    names = {"day_first": "day month year", "month_first": "month day year", "year_first": "year month day"}
    return parts | dict(
        zip(names[order].split(), (parts["first"], parts["middle"], parts["year"]), strict=True)
    )


def _order_of(
    parts: dict[str, Floats], order: str, usual: str, *, may_start_with_year: bool
) -> tuple[str, int | None]:
    """The order that makes the most cells dates; and a cell that another, just as good, reads otherwise."""
    if order != "auto":
        return order, None
    orders = ["day_first", "month_first", *(["year_first"] if may_start_with_year else [])]
    readings = {each: days_of(_in_order(parts, each)) for each in orders}
    counts = {each: np.isfinite(days).sum() for each, days in readings.items()}
    best, *rivals = [each for each in orders if counts[each] == max(counts.values())]
    if usual in (best, *rivals):
        return usual, None
    for rival in rivals:
        differing = np.flatnonzero(np.nan_to_num(readings[rival]) != np.nan_to_num(readings[best]))
        if len(differing):
            return best, int(differing[0])
    return best, None


def days_of(parts: dict[str, Floats]) -> Floats:
    year = parts["year"]
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    ones = np.ones(len(year))
    if "week" in parts:  # ISO's first week is the one with the 4th of January. Day 2 was a Monday.
        fourth = first_days(12 * (year - 1970)) + 3
        return np.asarray(fourth - (fourth - 2) % 7 + 7 * (parts["week"] - 1))
    month = 3 * parts["quarter"] - 2 if "quarter" in parts else parts["month"]
    day = parts.get("day", ones)
    months = 12 * (year - 1970) + month - 1
    days = first_days(months) + day - 1
    exists = (month >= 1) & (month <= 12) & (day >= 1) & (days < first_days(months + 1))
    return np.where(exists, days, np.nan)


def _seconds(parts: dict[str, Floats]) -> Floats:
    if "hour" not in parts:
        return np.zeros(len(parts["year"]))
    hour = np.where(np.isnan(parts["half"]), parts["hour"], parts["hour"] % 12 + parts["half"])
    seconds = 3600 * hour + 60 * parts["minute"] + np.nan_to_num(parts["second"])
    if "zone" not in parts:
        return np.asarray(seconds)
    ahead = 3600 * parts["zone"] + 60 * np.copysign(parts["zone_minute"], parts["zone"])
    return np.asarray(np.nan_to_num(seconds) - np.nan_to_num(ahead))
