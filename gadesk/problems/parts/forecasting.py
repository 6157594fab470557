"""Forecasts a series from its earlier values and the season."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Data, Floats, require
from gadesk.core.errors import InputError, excerpt
from gadesk.core.maths.trigonometry import cos, sin
from gadesk.core.sheets import Sheet
from gadesk.core.text import counted, listed
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Key, Line, Mark, Panel, Rule
from gadesk.problems.parts.baselines import Model
from gadesk.problems.parts.columns import column_notes, is_date, usual_inputs
from gadesk.problems.parts.features import as_data, spelling_of
from gadesk.problems.parts.periods import joined_date, parts_of_time
from gadesk.problems.parts.predicting import Blanks, numbers_in
from gadesk.problems.parts.reading import noted, table_notes
from gadesk.problems.parts.series import read_series
from gadesk.problems.parts.tabular import missed, require_names

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

MOST_AHEAD = 1000
_FEWEST_ROWS = 8
_USUAL_AHEAD = 6
_MOST_DRAWN = 400


def suits_forecast(table: "Table", target: "Column") -> bool:
    """Whether a table has nothing to go on but evenly spaced dates."""
    inputs = usual_inputs(table, target)
    if target.kind != "numbers" or len(inputs) != 1 or not is_date(inputs[0]):
        return False
    try:
        return len(read_series(table, target, 0).values) >= _fewest(1)
    except InputError:
        return inputs[0].doubtful is not None  # Once the doubt is settled, they are likely to be even.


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


def series_data(table: "Table", target: "Column", season: int | None, horizon: int | None) -> Data:
    from gadesk.readers.dates import LATEST, date_text

    series = read_series(table, target, MOST_AHEAD)
    values, time = series.values, series.time
    count = len(values)
    remarks = []
    if season is None:
        season = series.season if count >= _fewest(series.season) else 1
        if season != series.season:
            remarks.append(f"There are too few values to learn a season of {series.season:,} periods.")
    if count < _fewest(season):
        cause = f"this forecast needs at least {_fewest(season):,} values, but there are only {count:,}"
        raise InputError(cause, "problem.season" if season > 1 else str(table.path))
    horizon = horizon or min(MOST_AHEAD, season if season > 1 else _USUAL_AHEAD)
    lag = _lag(season)
    inputs = _features(np.arange(lag, count, dtype=float), values[lag - 1 : -1], values[:-lag], season)
    names = ["period", f"{target.name} 1 before", f"{target.name} {lag} before", "season_cos", "season_sin"]
    names = names[: len(inputs)]
    times = series.times[: count + horizon]
    dated = time is not None and is_date(time)
    if dated and times[-1] > LATEST:
        raise InputError("reaches beyond the year 9999", "problem.horizon")

    used = [target, *series.ordered_by]
    complete = np.isin(np.arange(len(table)), series.rows)
    notes = table_notes(table, [target], complete, table.columns)
    order = listed([excerpt(column.name) for column in series.ordered_by]) or "the rows"
    notes.append(
        f"It forecasts {excerpt(target.name)} for {counted(horizon, 'period')}, in the order of {order}, "
        f"from the period's number and the values 1 and {lag} periods before."
    )
    if not series.ordered_by:
        notes.append(
            "No column was understood as time, so the first row is taken for the oldest. "
            "Dates such as 2024-01-31 or 2024-01 would settle the order, and season sets the season."
        )
    if season > 1:
        notes.append(f"A season has {season:,} periods; season_cos and season_sin are waves of that length.")
    notes += remarks + column_notes(table, used, "since a forecast knows only the series itself")
    return {
        **as_data(inputs, values[lag:], names, [""] * len(names), target.name, (), names),
        **missed(complete),
        **noted(notes),
        **spelling_of(table),
        "groups": np.arange(count - lag, dtype=np.int64),
        "in_time": np.array([True]),
        "series": values,
        "season": np.array([season], np.int64),
        "times": times,
        "time": np.array(["", ""] if time is None else [time.name, time.unit], str),
        "periods": np.array([date_text(each) if dated else f"{each:.10g}" for each in times], str),
    }


def check_series(data: Data) -> None:
    count = len(require(data, "series", float, None))
    season = int(require(data, "season", np.int64, 1)[0])
    times = require(data, "times", float, None)
    require_names(data, "periods", len(times))
    require_names(data, "time", 2)
    shape = (2 + min(3, season), count - _lag(season))
    if season < 1 or data["inputs"].shape != shape or not 0 < len(times) - count <= MOST_AHEAD:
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
        """The last periods, or the first `most` of those, as they would have been forecast a horizon at a
        time."""
        first = len(self.data["series"]) - held_out
        count = min(held_out, most or held_out)
        return self._from(model, np.arange(first, first + count, self.horizon, dtype=float)).ravel()[:count]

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
        joined = joined_date(parts_of_time(table))
        is_joined = joined is not None and joined.name.casefold() == name.casefold()
        column = joined if joined and is_joined else table.column(name, str(table.path))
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
        marks: list[Mark] = [
            Rule("x", [count - 1], Colour.MUTED),
            Line(np.arange(first, count), series[first:], Colour.INK, 1),
            Line(ahead, naive, Colour.MUTED, dashed=True),
            Line(ahead, forecast, colour, 2),
        ]
        legend = [Key("data", Colour.INK, "line"), Key("forecast", colour, "line")]
        legend.append(Key(self.baseline_name, Colour.MUTED, "dashes"))
        tested = min(held_out, count - first)
        if tested:
            marks.append(Line(np.arange(count - tested, count), self.past(model, tested), Colour.GOAL))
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
