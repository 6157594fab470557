"""A column as a time series: its periods, and the length of its season."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.errors import InputError, excerpt
from gadesk.problems.parts.columns import is_date, time_columns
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


def read_series(table: "Table", target: "Column", ahead: int) -> Series:
    """In the order of its time column. Without one, as where Year and Month are apart, in the table's."""
    known = np.flatnonzero(~np.isnan(target.numbers()))
    if len(known) < 2:
        raise InputError(f"the column {excerpt(target.name)} has too few values to forecast", str(table.path))
    candidates = [column for column in time_columns(table) if column is not target]
    unique = (
        each for each in candidates if is_date(each) or len(np.unique(each.parsed[known])) == len(known)
    )
    time = next(unique, None)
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
    return Series(target.parsed[rows], rows, time, times, season)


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
    if np.median(gaps) == 1 and gaps.max() > 1 and weekdays.max() < 5:
        weeks, weekdays = np.divmod(_continued(5 * weeks + weekdays, ahead, time, rows), 5)
        return 7 * weeks + weekdays + _A_MONDAY, 5
    seconds = _continued(np.round(days * _SECONDS_A_DAY), ahead, time, rows)
    step = (seconds[1] - seconds[0]) / _SECONDS_A_DAY
    cycle = 1 if step < 1 else 7 if step == 1 else 7 * _SEASONS["week"]
    return seconds / _SECONDS_A_DAY, _periods_in(cycle * _SECONDS_A_DAY, seconds[1] - seconds[0])


def _periods_in(cycle: float, step: float) -> int:
    return int(cycle // step) if cycle % step == 0 else 1
