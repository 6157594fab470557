"""A column as a time series: its periods, and the length of its season."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import listed
from gadesk.problems.parts.columns import is_date, time_columns
from gadesk.problems.parts.periods import Parts, clock_beside, joined_date, joined_moment, parts_of_time
from gadesk.problems.parts.reading import words_of
from gadesk.readers.dates import first_days, months_of

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_SEASONS = {"quarter": 4, "month": 12, "week": 52, "day": 7, "hour": 24}
_SECONDS_A_DAY = 86_400
_A_MONDAY = 2
_MOST_MISSING = 0.2
"""The share of the periods that may lack a value."""


class Series(NamedTuple):
    values: Floats
    """One a period, oldest first. NaN where a period has none."""
    rows: Integers
    """The places in the table of those that are there."""
    time: "Column | None"
    times: Floats
    """Of the values, and then of the periods that follow them."""
    season: int
    """The usual one for periods of this length, or 1."""
    ordered_by: list["Column"]
    """The table's columns that gave the order. Without any, it is that of the rows."""


class _Periods(NamedTuple):
    times: Floats
    """From the first value's to the last of those ahead, with no gap."""
    places: Integers
    """Which of them have a value."""

    def spread(self, values: Floats) -> Floats:
        every = np.full(self.places[-1] + 1, np.nan)
        every[self.places] = values
        return every


def read_series(table: "Table", target: "Column", ahead: int) -> Series:
    """In the order of its time column. Without one, in that of Year and Week, say, or of the rows."""
    known = np.flatnonzero(~np.isnan(target.numbers()))
    if len(known) < 2:
        raise InputError(f"the column {excerpt(target.name)} has too few values to forecast", str(table.path))
    candidates = [column for column in time_columns(table) if column is not target]
    unique = (
        each for each in candidates if is_date(each) or len(np.unique(each.parsed[known])) == len(known)
    )
    time = next(unique, None)
    ordered_by = [time] if time else []
    if time is not None and (clock := clock_beside(table, time)):
        time, ordered_by = joined_moment(time, clock), [time, clock]
    parts = {} if time and is_date(time) else parts_of_time(table, target)
    if len(parts) > 1 or (parts and time is None):
        joined = joined_date(parts)
        order = _order_by(parts, known)
        if order is not None:
            ordered_by = [column for column, _ in parts.values()]
            if joined and _is_calendar(joined, parts, known, order):
                time = joined
            elif time is None or (np.diff(time.parsed[order]) <= 0).any():
                periods = _continued(_counted(parts, order), ahead, list(parts.values())[-1][0], order)
                season = _SEASONS.get(list(parts)[-1], 1)
                values = periods.spread(target.parsed[order])
                return Series(values, order, None, periods.times, season, ordered_by)
    season = max((_SEASONS.get(words_of(each), 1) for each in ([time] if time else candidates)), default=1)
    moments = np.arange(1.0, len(table) + 1) if time is None else time.numbers()
    if time is not None and time.missing[known].any():
        raise time.fault(int(known[time.missing[known]][0]), "a forecast needs the time of every value")
    rows = known[moments[known].argsort(kind="stable")]
    if time is not None and is_date(time):
        periods, season = _calendar(time, rows, ahead)
    else:
        periods = _continued(moments[rows], ahead, time or target, rows)
        season = season if periods.times[1] - periods.times[0] == 1 else 1
    return Series(periods.spread(target.parsed[rows]), rows, time, periods.times, season, ordered_by)


def _order_by(parts: Parts, known: Integers) -> Integers | None:
    """These rows, oldest first; None if the columns do not show which way time runs."""
    for column, values in parts.values():
        lacking = known[np.isnan(values[known])]
        if len(lacking) and "year" in parts and not column.missing[lacking[0]]:
            cause = f"{excerpt(column.cells[int(lacking[0])])} is not understood as part of a date"
            raise column.fault(int(lacking[0]), f"{cause}; write it as a number")
    keys = np.array([values[known] for _, values in parts.values()])
    last = list(parts)[-1]
    if last in ("month", "quarter"):  # A fiscal year starts in any month, so an unbroken run is in order.
        steps = np.diff(keys[-1]) % _SEASONS[last]
        years = np.nan_to_num(np.diff(keys[0])) if "year" in parts else np.zeros(1)
        for direction in (1, -1):
            forwards = direction * steps % _SEASONS[last]
            is_run = np.median(forwards) == 1 and ((forwards >= 1) & (forwards <= _SEASONS[last] / 2)).all()
            if is_run and (direction * years >= 0).all():
                return known[::direction]
    if "year" in parts and np.isfinite(keys).all():
        is_backwards = keys[0, 0] > keys[0, -1]  # That settles the order of rows of one period.
        rows = np.arange(len(known))[:: -1 if is_backwards else 1]
        return np.asarray(known[rows[np.lexsort(keys[::-1, rows])]])
    if "year" in parts:  # A year may be written only on its first row.
        years = np.diff(keys[0][np.isfinite(keys[0])])
        if (years < 0).any():
            names = listed([excerpt(column.name) for column, _ in parts.values()])
            gap = int(known[np.isnan(keys).any(axis=0)][0])
            raise parts["year"][0].fault(
                gap, f"a forecast needs {names} in every row, or the oldest row first"
            )
        return None
    changes = [steps[steps != 0] for steps in np.nan_to_num(np.diff(keys))]
    first = next((each for each in changes if len(each)), None)
    return None if first is None else known[:: -1 if np.median(np.sign(first)) < 0 else 1]


def _counted(parts: Parts, order: Integers) -> Floats:
    """The number of each row's period. A gap shows in a row without a value, or in a week that is skipped."""
    name, (_, values) = list(parts.items())[-1]
    steps = np.diff(np.sort(order)).astype(float)[:: 1 if order[0] < order[-1] else -1]
    own = np.diff(values[order])
    if name != "day" and np.median(own) == 1:
        # Weeks and the like start again after the highest that occurs. Few years have a week 53.
        highest = min(values[order].max(), _SEASONS.get(name, np.inf))
        own = np.where(own < 0, own + highest - values[order].min() + 1, own)
        steps = np.where(own == 0, steps, np.maximum(own, 1))
    return np.cumsum(np.append(1, steps))


def _is_calendar(joined: "Column", parts: Parts, known: Integers, order: Integers) -> bool:
    """Whether the dates tell the rows apart, and agree with their order."""
    is_whole = not len(joined.strays) and not joined.missing[known].any()
    return is_whole and "hour" not in parts and bool((np.diff(joined.parsed[order]) > 0).all())


def _continued(counts: Floats, ahead: int, column: "Column", rows: Integers) -> _Periods:
    """Numbers that are evenly spaced but for a few gaps, with those in the gaps and those that follow."""
    steps = np.diff(counts)
    step = np.sort(steps)[(len(steps) - 1) // 2]
    if not steps.all():
        cause = "a forecast needs one value for each period, but this row repeats a period"
        raise column.fault(int(rows[np.argmin(steps != 0) + 1]), cause)
    lengths = np.round(steps / step)
    uneven = np.flatnonzero((np.abs(steps - lengths * step) > 1e-6 * step) | (lengths == 0))
    if len(uneven):
        cause = "a forecast needs periods of one length, but this row does not come one period after"
        raise column.fault(int(rows[uneven[0] + 1]), f"{cause} the last value, nor several")
    count = lengths.sum() + 1
    if count - len(counts) > _MOST_MISSING * count:
        cause = (
            f"a forecast needs a value for at least {1 - _MOST_MISSING:.0%} of the periods, but only "
            f"{len(counts):,} of {count:,.0f} have one. The longest gap ends in this row"
        )
        raise column.fault(int(rows[lengths.argmax() + 1]), cause)
    places = np.append(0, np.cumsum(lengths)).astype(np.int64)
    within = np.interp(np.arange(count), places, counts)
    return _Periods(np.append(within, counts[-1] + step * np.arange(1, ahead + 1)), places)


def _calendar(time: "Column", rows: Integers, ahead: int) -> tuple[_Periods, int]:
    """The dates with those that follow, and the season. Months and working days are of unequal length."""
    days = time.parsed[rows]
    gaps = np.diff(days)
    if np.median(gaps) >= 28 and (gaps % 7).any():
        months, places = _continued(months_of(days), ahead, time, rows)
        months = months.round()
        last_days = first_days(months + 1) - 1
        day = np.max(days - first_days(months[places]))
        times = np.minimum(first_days(months) + day, last_days)
        times[places] = days
        return _Periods(times, places), _periods_in(12, months[1] - months[0])
    weeks, weekdays = np.divmod(days - _A_MONDAY, 7)
    open_days = np.unique(weekdays.round(6))
    is_weekly = 1 < len(open_days) < 7 and len(days) >= 2 * len(open_days) and (gaps.round(6) % 1 == 0).all()
    if np.median(gaps) == 1 and weekdays.max() < 5 and not is_weekly:
        open_days, is_weekly = np.arange(5) + open_days[0] % 1, True
    if is_weekly and gaps.max() > 1 and np.ptp(gaps) > 0 and np.median(gaps) < 7:
        # The same days of each week, such as Monday to Saturday.
        counts = len(open_days) * weeks + np.searchsorted(open_days, weekdays - 1e-5)
        counts, places = _continued(counts, ahead, time, rows)
        weeks, within = np.divmod(counts.round(), len(open_days))
        return _Periods(7 * weeks + open_days[within.astype(int)] + _A_MONDAY, places), len(open_days)
    seconds, places = _continued(np.round(days * _SECONDS_A_DAY), ahead, time, rows)
    seconds = seconds.round()
    step = seconds[1] - seconds[0]
    cycle = 1 if step < _SECONDS_A_DAY else 7 if step == _SECONDS_A_DAY else 7 * _SEASONS["week"]
    return _Periods(seconds / _SECONDS_A_DAY, places), _periods_in(cycle * _SECONDS_A_DAY, step)


def _periods_in(cycle: float, step: float) -> int:
    return int(cycle // step) if cycle % step == 0 else 1
