"""A column as a time series: its periods, and the length of its season."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import listed
from gadesk.problems.parts.columns import is_date, time_columns
from gadesk.problems.parts.periods import Parts, joined_date, parts_of_time
from gadesk.problems.parts.reading import words_of

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

_SEASONS = {"quarter": 4, "month": 12, "week": 52, "day": 7, "hour": 24}
_SECONDS_A_DAY = 86_400
_A_MONDAY = 2


class Series(NamedTuple):
    values: Floats
    """Oldest first."""
    rows: Integers
    """Their places in the table."""
    time: "Column | None"
    times: Floats
    """Of the values, and then of the periods that follow them."""
    season: int
    """The usual one for periods of this length, or 1."""
    ordered_by: list["Column"]
    """The table's columns that gave the order. Without any, it is that of the rows."""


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
    parts = {} if time and is_date(time) else parts_of_time(table, target)
    if len(parts) > 1 or (parts and time is None):
        joined = joined_date(parts)
        order = _order_by(parts, known)
        if order is not None:
            ordered_by = [column for column, _ in parts.values()]
            if joined and _is_calendar(joined, parts, known, order):
                time = joined
            elif time is None or (np.diff(time.parsed[order]) <= 0).any():
                # A gap in the values shows in the places that their rows have.
                _continued(np.sort(order).astype(float), 0, target, np.sort(order))
                _require_no_gap(parts, order)
                season = _SEASONS.get(list(parts)[-1], 1)
                times = np.arange(1.0, len(order) + ahead + 1)
                return Series(target.parsed[order], order, None, times, season, ordered_by)
    season = max((_SEASONS.get(words_of(each), 1) for each in ([time] if time else candidates)), default=1)
    moments = np.arange(1.0, len(table) + 1) if time is None else time.numbers()
    if time is not None and time.missing[known].any():
        raise time.fault(int(known[time.missing[known]][0]), "a forecast needs the time of every value")
    rows = known[moments[known].argsort(kind="stable")]
    if time is not None and is_date(time):
        times, season = _calendar(time, rows, ahead)
    else:
        times = _continued(moments[rows], ahead, time or target, rows)
        season = season if times[1] - times[0] == 1 else 1
    return Series(target.parsed[rows], rows, time, times, season, ordered_by)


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
            if (steps == direction % _SEASONS[last]).all() and (direction * years >= 0).all():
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


def _require_no_gap(parts: Parts, order: Integers) -> None:
    """Weeks and the like that mostly rise by one may start again, but not skip."""
    column, values = list(parts.values())[-1]
    steps = np.diff(values[order])
    if list(parts)[-1] != "day" and np.median(steps) == 1 and (steps > 1).any():
        cause = "a forecast needs one value for each period, but this row does not come one period after"
        raise column.fault(int(order[np.argmax(steps > 1) + 1]), f"{cause} the last value")


def _is_calendar(joined: "Column", parts: Parts, known: Integers, order: Integers) -> bool:
    """Whether the dates tell the rows apart, and agree with their order."""
    is_whole = not len(joined.strays) and not joined.missing[known].any()
    return is_whole and "hour" not in parts and bool((np.diff(joined.parsed[order]) > 0).all())


def _continued(counts: Floats, ahead: int, column: "Column", rows: Integers) -> Floats:
    """Evenly spaced numbers, with those that follow."""
    steps = np.diff(counts)
    step = np.sort(steps)[(len(steps) - 1) // 2]
    uneven = np.flatnonzero((np.abs(steps - step) > 1e-6 * step) | (steps == 0))
    if len(uneven):
        fault = (
            "repeats a period" if steps[uneven[0]] == 0 else "does not come one period after the last value"
        )
        cause = f"a forecast needs one value for each period, but this row {fault}"
        raise column.fault(int(rows[uneven[0] + 1]), cause)
    return np.append(counts, counts[-1] + step * np.arange(1, ahead + 1))


def _calendar(time: "Column", rows: Integers, ahead: int) -> tuple[Floats, int]:
    """The dates with those that follow, and the season. Months and working days are of unequal length."""
    from gadesk.readers.dates import first_days, months_of

    days = time.parsed[rows]
    gaps = np.diff(days)
    months = months_of(days)
    if np.median(gaps) >= 28 and (np.ptp(gaps) > 0 or np.median(gaps) > 28):
        months = _continued(months, ahead, time, rows)
        last_days = first_days(months + 1) - 1
        day = np.max(days - first_days(months[: len(days)]))
        later = np.minimum(first_days(months) + day, last_days)[len(days) :]
        return np.append(days, later), _periods_in(12, months[1] - months[0])
    weeks, weekdays = np.divmod(days - _A_MONDAY, 7)
    open_days = np.unique(weekdays.round(6))
    is_weekly = 1 < len(open_days) < 7 and len(days) >= 2 * len(open_days) and (gaps.round(6) % 1 == 0).all()
    if np.median(gaps) == 1 and weekdays.max() < 5 and not is_weekly:
        open_days, is_weekly = np.arange(5) + open_days[0] % 1, True
    if is_weekly and gaps.max() > 1 and np.ptp(gaps) > 0 and np.median(gaps) < 7:
        # The same days of each week, such as Monday to Saturday.
        counts = len(open_days) * weeks + np.searchsorted(open_days, weekdays - 1e-5)
        weeks, places = np.divmod(_continued(counts, ahead, time, rows), len(open_days))
        return 7 * weeks + open_days[places.astype(int)] + _A_MONDAY, len(open_days)
    seconds = _continued(np.round(days * _SECONDS_A_DAY), ahead, time, rows)
    step = (seconds[1] - seconds[0]) / _SECONDS_A_DAY
    cycle = 1 if step < 1 else 7 if step == 1 else 7 * _SEASONS["week"]
    return seconds / _SECONDS_A_DAY, _periods_in(cycle * _SECONDS_A_DAY, seconds[1] - seconds[0])


def _periods_in(cycle: float, step: float) -> int:
    return int(cycle // step) if cycle % step == 0 else 1
