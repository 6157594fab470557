"""Forecasts a series from its earlier values and the season."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Data, Floats, Integers, require
from gadesk.core.errors import InputError, excerpt
from gadesk.core.maths.trigonometry import cos, sin
from gadesk.core.sheets import Sheet
from gadesk.core.text import counted, listed
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Key, Line, Mark, Panel, Rule
from gadesk.problems.parts.baselines import Model
from gadesk.problems.parts.calendars import Calendar
from gadesk.problems.parts.columns import column_notes, is_date, usual_inputs
from gadesk.problems.parts.features import as_data, spelling_of
from gadesk.problems.parts.periods import clock_beside, parts_of_time, time_called
from gadesk.problems.parts.predicting import Blanks, numbers_in
from gadesk.problems.parts.reading import columns_named, noted, table_notes
from gadesk.problems.parts.series import read_series
from gadesk.problems.parts.tabular import missed, require_names
from gadesk.readers.dates import LATEST, date_text

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

MOST_AHEAD = 1000
_FEWEST_ROWS = 8
_USUAL_AHEAD = 6
_MOST_DRAWN = 400


def suits_forecast(table: "Table", target: "Column") -> bool:
    """Whether a table has nothing to go on but evenly spaced dates, in one column or in several."""
    inputs = usual_inputs(table, target)
    parts = parts_of_time(table, target)
    dates = list(filter(is_date, inputs))
    times = [column for column, _ in parts.values()]
    if len(dates) == 1:
        times = [dates[0], *filter(None, [clock_beside(table, dates[0])]), *times]
    elif len(parts) < 2 and not ("month" in parts and times[0].kind == "text"):
        return False  # A year or an hour alone is as likely the x of a curve.
    if target.kind != "numbers" or not set(inputs) <= set(times):
        return False
    try:
        series = read_series(table, target, 0)
    except InputError:
        return bool(dates) and dates[0].doubtful is not None  # Once that is settled, they may well be even.
    if series.time is None:  # Several rows for each month are no series.
        steps = np.diff(list(parts.values())[-1][1][series.rows])
        if np.median(steps) != 1 or not steps.all():
            return False
    return len(series.rows) >= _fewest(1)


def _lag(season: int) -> int:
    """How far back the inputs reach."""
    return max(season, 2)


def _fewest(season: int) -> int:
    return _lag(season) + max(season, _FEWEST_ROWS)


def _features(periods: Floats, last: Floats, earlier: Floats, season: int) -> Floats:
    """For periods counted from 0: their numbers, the value before each, an earlier one, and the season."""
    angles = 2 * np.pi * (periods % season) / season
    waves = [cos(angles), sin(angles)][: min(2, season - 1)]
    return np.array([periods + 1, last, earlier, *waves], float)


def _filled(values: Floats, season: int) -> Floats:
    """Gaps are filled from earlier values alone, so that a forecast of the past cannot see its own answer."""
    filled = values.copy()
    for period in np.flatnonzero(np.isnan(values)).tolist():
        change = filled[period - season] - filled[period - season - 1] if period > season > 1 else 0
        filled[period] = filled[period - 1] + change
    return filled


def _whole_periods(values: Floats, season: int) -> Integers:
    """Those that have a value, and have the earlier values that are their inputs."""
    lag, is_there = _lag(season), ~np.isnan(values)
    return lag + np.flatnonzero(is_there[lag:] & is_there[lag - 1 : -1] & is_there[:-lag])


def _is_long_enough(values: Floats, season: int) -> bool:
    return len(values) >= _fewest(season) and len(_whole_periods(values, season)) >= _FEWEST_ROWS


def series_data(
    table: "Table", target: "Column", season: int | None, horizon: int | None, row_notes: Sequence[str] = ()
) -> Data:
    series = read_series(table, target, MOST_AHEAD)
    values, time = series.values, series.time
    count = len(values)
    remarks = []
    if season is None:
        season = series.season if _is_long_enough(values, series.season) else 1
        if season != series.season:
            remarks.append(f"There are too few values to learn a season of {series.season:,} periods.")
    if not _is_long_enough(values, season):
        cause = f"this forecast needs at least {_fewest(season):,} values, but there are only {count:,}"
        if count >= _fewest(season):
            cause = f"the gaps leave fewer than {_FEWEST_ROWS} values to learn this forecast from"
        raise InputError(cause, "problem.season" if season > 1 else str(table.path))
    horizon = horizon or min(MOST_AHEAD, season if season > 1 else _USUAL_AHEAD)
    lag = _lag(season)
    whole = _whole_periods(values, season)
    inputs = _features(whole.astype(float), values[whole - 1], values[whole - lag], season)
    names = ["period", f"{target.name} 1 before", f"{target.name} {lag} before", "season_cos", "season_sin"]
    names = names[: len(inputs)]
    times = series.times[: count + horizon]
    dated = time is not None and is_date(time)
    if dated and times[-1] > LATEST:
        raise InputError("reaches beyond the year 9999", "problem.horizon")
    periods = np.array([date_text(each) if dated else f"{each:.10g}" for each in times], str)
    gaps = np.flatnonzero(np.isnan(values))
    if len(gaps):
        remarks.append(
            f"There is no value for {counted(len(gaps), 'period')}: {listed(periods[gaps].tolist(), 4)}. "
            "Nothing is learnt from or judged on a gap. Where a forecast needs its value, that is estimated "
            "from earlier ones."
        )

    used = [target, *series.ordered_by]
    complete = np.isin(np.arange(len(table)), series.rows)
    order = listed([excerpt(column.name) for column in series.ordered_by]) or "the rows"
    notes = [
        f"It forecasts {excerpt(target.name)} for {counted(horizon, 'period')}, in the order of {order}, "
        f"from the period's number and the values 1 and {lag} periods before.",
        *(row_notes or table_notes(table, [target], complete, table.columns)),
    ]
    if not series.ordered_by:
        notes.append(
            "No column was understood as time, so the first row is taken for the oldest. "
            "Dates such as 2024-01-31 or 2024-01 would settle the order, and season sets the season."
        )
    if season > 1:
        notes.append(f"A season has {season:,} periods; season_cos and season_sin are waves of that length.")
    notes += remarks + column_notes(table, used, "since a forecast knows only the series itself")
    return {
        **as_data(inputs, values[whole], names, [""] * len(names), target.name, (), names),
        **missed(complete),
        **noted(notes),
        **spelling_of(table),
        "groups": np.arange(len(whole), dtype=np.int64),
        "in_time": np.array([True]),
        "series": _filled(values, season),
        **({"gaps": gaps.astype(np.int64)} if len(gaps) else {}),
        "season": np.array([season], np.int64),
        "times": times,
        "time": np.array(["", ""] if time is None else [time.name, time.unit], str),
        "periods": periods,
    }


def calendar_data(table: "Table", calendar: Calendar, season: int | None, horizon: int | None) -> Data:
    every = np.ones(len(table), bool)
    notes = [
        f"The cells of {columns_named(calendar.columns)} are one series, dated by their rows and columns.",
        *table_notes(table, [], every, [table.columns[0], *calendar.columns]),
    ]
    data = series_data(calendar.series, calendar.series.columns[1], season, horizon, notes)
    return {**data, **missed(every)}


def check_series(data: Data) -> None:
    count = len(require(data, "series", float, None))
    season = int(require(data, "season", np.int64, 1)[0])
    times = require(data, "times", float, None)
    require_names(data, "periods", len(times))
    require_names(data, "time", 2)
    gaps = require(data, "gaps", np.int64, None) if "gaps" in data else np.empty(0)
    whole = _whole_periods(np.where(np.isin(np.arange(count), gaps), np.nan, 0), max(season, 1))
    is_whole = len(data["inputs"]) == 2 + min(3, season) and np.array_equal(data["inputs"][0] - 1, whole)
    if season < 1 or not is_whole or not 0 < len(times) - count <= MOST_AHEAD:
        raise InputError("the series does not fit its inputs")


@dataclass(frozen=True)
class Forecaster:
    data: Data

    @property
    def season(self) -> int:
        return int(self.data["season"][0])

    @property
    def horizon(self) -> int:
        return len(self.data["times"]) - len(self.data["series"])

    @property
    def baseline_name(self) -> str:
        return f"repeating the last {'season' if self.season > 1 else 'value'}"

    def baseline(self, inputs: Floats) -> Floats:
        """The seasonal naive forecast."""
        return np.asarray(inputs[2 if self.season > 1 else 1])

    def _from(self, model: Model, starts: Floats) -> Floats:
        """A row of forecasts for each first period. Later ones build on forecasts, and never on the truth."""
        lag = _lag(self.season)
        values = np.empty((len(starts), lag + self.horizon))
        values[:, :lag] = self.data["series"][starts.astype(int)[:, None] + np.arange(-lag, 0)]
        with np.errstate(all="ignore"):
            for step in range(self.horizon):
                inputs = _features(starts + step, values[:, lag + step - 1], values[:, step], self.season)
                values[:, lag + step] = model(inputs)
        return np.where(np.isfinite(values[:, lag:]), values[:, lag:], np.nan)

    def future(self, model: Model) -> Floats:
        return np.asarray(self._from(model, np.array([float(len(self.data["series"]))]))[0])

    def past(self, model: Model, held_out: int, most: int | None = None) -> Floats:
        """The last targets, or the first `most` of those, as they would have been forecast a horizon at a
        time."""
        periods = self._last_periods(held_out)[:most]
        starts = np.arange(periods[0], periods[-1] + 1, self.horizon, dtype=float)
        return np.asarray(self._from(model, starts).ravel()[periods - periods[0]])

    def _last_periods(self, count: int) -> Integers:
        return np.asarray(self.data["inputs"][0, -count:] - 1, np.int64)

    def sheet(self, model: Model) -> Sheet:
        header = [str(self.data["time"][0]) or "Period", f"Forecast of {self.data['name'][0]}"]
        periods = self.data["periods"][-self.horizon :].tolist()
        forecasts = [
            [None if np.isnan(value) else value for value in self.future(each).tolist()]
            for each in (model, self.baseline)
        ]
        return Sheet([*header, self.baseline_name.capitalize()], list(zip(periods, *forecasts, strict=True)))

    def at(self, model: Model, table: "Table", blanks: Blanks) -> Floats:
        """For the periods that a table names: the forecast, or NaN for those that are past."""
        name, unit = self.data["time"].tolist()
        if not name:
            raise InputError("this series has no dates to look up; its forecast is in the answer", "problem")
        column = time_called(table, name)
        times = self.data["times"][-self.horizon :]
        wanted = numbers_in(column, unit, table, blanks)
        places = np.searchsorted(times, wanted - 1e-6).clip(max=len(times) - 1)
        found = np.abs(times[places] - wanted) < 1e-6
        strangers = np.flatnonzero(~found & (wanted > self.data["times"][-self.horizon - 1] + 1e-6))
        if len(strangers):
            first, last = self.data["periods"][[-self.horizon, -1]]
            cause = (
                f"is not a period of the forecast, which runs from {first} to {last}; horizon sets how far"
            )
            blanks.add(column, strangers, cause)
        blanks.require_a_row()
        return np.where(found & ~blanks.rows, self.future(model)[places], np.nan)

    def panel(self, model: Model, held_out: int, colour: int) -> tuple[Panel, list[Key]]:
        """The data, the forecasts of its held-out end, and after it the forecast beside the baseline's."""
        series = self.data["series"]
        count = len(series)
        first = max(0, count - max(_MOST_DRAWN, 2 * self.horizon))
        ahead = np.arange(count - 1, count + self.horizon)
        forecast, naive = (np.append(series[-1], self.future(each)) for each in (model, self.baseline))
        measured = np.where(np.isin(np.arange(count), self.data.get("gaps", [])), np.nan, series)
        marks: list[Mark] = [
            Rule("x", [count - 1], Colour.MUTED),
            Line(np.arange(first, count), measured[first:], Colour.INK, 1),
            Line(ahead, naive, Colour.MUTED, dashed=True),
            Line(ahead, forecast, colour, 2),
        ]
        legend = [Key("data", Colour.INK, "line"), Key("forecast", colour, "line")]
        legend.append(Key(self.baseline_name, Colour.MUTED, "dashes"))
        tested = min(held_out, int(np.count_nonzero(self.data["inputs"][0] > first)))
        if tested:
            marks.append(Line(self._last_periods(tested), self.past(model, tested), Colour.GOAL))
            legend.append(Key("forecast of the held-out periods", Colour.GOAL, "line"))
        places = np.linspace(first, count - 1, 3).round().astype(int).tolist()
        ticks = [(place, str(self.data["periods"][place])) for place in places]
        across = Axis(first - 1, ahead[-1] + 1, str(self.data["time"][0]) or "Period", ticks=ticks)
        # An early model may run off to infinity, and should not flatten the data.
        low, high = series[first:].min(), series[first:].max()
        shown = np.append(
            series[first:], np.nan_to_num(forecast, nan=low).clip(2 * low - high, 2 * high - low)
        )
        up = Axis.around(shown.min(), shown.max(), str(self.data["name"][0]))
        return Panel(marks, across, up, (0, 1), (1, 8)), legend
