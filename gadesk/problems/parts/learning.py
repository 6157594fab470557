"""Problems that fit a model to one column of a table, and test it on rows that it has not seen."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Data, Floats, Genomes, require
from gadesk.core.errors import InputError, excerpt
from gadesk.core.sheets import Cell, Sheet
from gadesk.core.spec import ADVANCED, IN_EDITOR, Settings, Unset
from gadesk.core.text import counted, number, percent, shorten
from gadesk.pictures.colours import Colour, Scale, shade
from gadesk.pictures.picture import Axis, Cells, Dots, Key, Labels, Line, Mark, Panel
from gadesk.problems.answers import Predicting
from gadesk.problems.parts.baselines import Model, commonest_class, straight_line
from gadesk.problems.parts.calendars import VALUE, find_calendar
from gadesk.problems.parts.columns import usual_inputs, usual_target
from gadesk.problems.parts.features import as_data, check_features, feature_columns, table_data
from gadesk.problems.parts.forecasting import (
    MOST_AHEAD,
    Forecaster,
    calendar_data,
    check_series,
    series_data,
    suits_forecast,
)
from gadesk.problems.parts.predicting import Blanks, extended, new_inputs, read_new_rows
from gadesk.problems.parts.splitting import FEWEST_HELD_OUT, training_count
from gadesk.problems.parts.tabular import READING, Tabular, TabularTask, require_names

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

FROM_TABLE = (*READING, "target", "inputs", "predicts", "split", "horizon", "season")
_MOST_INPUTS = 10_000
_MOST_DRAWN = 1000


class Learning(Tabular):
    """Its data: `inputs`, a row a feature; the `columns` and `levels` that they come from; `targets`; `name`,
    the target's; the table's `header`; and `classes`, if the targets are places in that list."""

    file: Path | None = None
    """A table to learn from: CSV, text or a workbook. Without one, an example is used."""

    target: Annotated[str, IN_EDITOR] = ""
    """The column to predict, by name or by number from 1. By default, the last that holds a measurement or
    a class."""

    inputs: Annotated[tuple[str, ...], IN_EDITOR] = ()
    """The columns to predict it from. By default all others, except row counters, identifiers, remarks and
    text with over 12 different values."""

    predicts: Annotated[Literal["auto", "number", "class", "forecast"], IN_EDITOR] = "auto"
    """Whether the target is a quantity, a class, or a series to forecast from its own past. By default, text
    is a class, numbers with only evenly spaced dates beside them are a series, and others are a quantity."""

    horizon: Annotated[int | None, Unset("one season")] = Field(
        None, ge=1, le=MOST_AHEAD, title="Periods ahead", examples=[12]
    )
    """How many periods a forecast reaches beyond the data. By default one season, or 6 without a season."""

    season: Annotated[int | None, Unset("by the dates")] = Field(None, ge=1, le=100_000, examples=[12])
    """After how many periods a series repeats its pattern, such as 12 for months. With 1 it has no season."""

    test_fraction: float = Field(0.25, ge=0, le=0.9, title="Held out")
    """The share of a table's rows that is set aside, to test the answer on rows that it never saw."""

    split: Annotated[Literal["auto", "shuffled", "last_rows"], ADVANCED] = Field(
        "auto", title="Rows held out"
    )
    """Which rows are set aside. By default they are the last ones if the table is in time order, since a
    model that has seen the days before and after has it too easy. Otherwise they are drawn by lot."""

    def applies(self, name: str) -> bool:
        if name in ("horizon", "season"):
            return self.file is not None and self.predicts in ("auto", "forecast")
        if name == "split":
            return self.file is not None and self.predicts != "forecast"
        return self.file is not None if name == "test_fraction" else super().applies(name)

    @abstractmethod
    def example_data(self) -> tuple[Floats, Floats, Sequence[str], Sequence[str]]:
        """Inputs, targets, the names of the inputs and then the target, and any classes."""

    def read_data(self) -> Data:
        if self.file is None:
            inputs, targets, names, classes = self.example_data()
            return as_data(inputs, targets, names[:-1], [""] * len(inputs), names[-1], classes, names)
        table = self.read()
        may_forecast = self.predicts in ("auto", "forecast") and not self.inputs
        if may_forecast and self.target in ("", VALUE) and (calendar := find_calendar(table)):
            return calendar_data(table, calendar, self.season, self.horizon)
        target = table.column(self.target, "problem.target") if self.target else usual_target(table)
        if self._forecasts(table, target):
            return series_data(table, target, self.season, self.horizon)
        chosen = [table.column(name, "problem.inputs") for name in self.inputs] or usual_inputs(table, target)
        if not chosen:
            cause = f"has no column from which to predict {excerpt(target.name)}; name one in inputs"
            raise InputError(
                f"{cause}, or set predicts to forecast. It has {table.how_read}", str(table.path)
            )
        if target in chosen:
            raise InputError("must name at least one column, and not the target", "problem.inputs")
        is_class = self.predicts == "class" or (self.predicts == "auto" and target.kind == "text")
        return table_data(table, target, chosen, is_class=is_class, split=self.split)

    def _forecasts(self, table: "Table", target: "Column") -> bool:
        if self.predicts != "auto":
            return self.predicts == "forecast"
        return bool(self.horizon or self.season) or (not self.inputs and suits_forecast(table, target))

    def check_data(self, data: Data) -> None:
        super().check_data(data)
        targets = require(data, "targets", float, None)
        classes = require_names(data, "classes")
        inputs = require(data, "inputs", float, None, len(targets))
        for name, count in (("columns", len(inputs)), ("levels", len(inputs)), ("name", 1)):
            require_names(data, name, count)
        if (
            not inputs.size
            or len(inputs) > _MOST_INPUTS
            or np.abs(inputs).max() > 1e100
            or np.abs(targets).max() > 1e100
        ):
            raise InputError(f"there must be 1 to {_MOST_INPUTS:,} inputs, and no number beyond 1e100")
        if not np.isin(data["columns"], require_names(data, "header")).all():
            raise InputError("an input is not among the columns")
        if len(classes) and not np.isin(targets, np.arange(len(classes))).all():
            raise InputError("a row has a class that does not exist")
        check_features(data)
        if "series" in data:
            check_series(data)


class LearningTask(TabularTask, Predicting):
    problem: Learning

    @abstractmethod
    def model(self, genome: Genomes, inputs: Floats) -> Floats:
        """The predicted value, or the place of the predicted class, for each column of `inputs`."""

    @property
    def classes(self) -> list[str]:
        return list(self.data["classes"].tolist())

    @property
    def target_name(self) -> str:
        return str(self.data["name"][0])

    @property
    def feature_names(self) -> tuple[str, ...]:
        pairs = zip(feature_columns(self.data), self.data["levels"].tolist(), strict=True)
        return tuple(f"{column} is {level}" if level else column for column, level in pairs)

    @cached_property
    def parts(self) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
        """The inputs and targets to learn from, and those that are held out."""
        inputs, targets = self.data["inputs"], self.data["targets"]
        fraction = self.problem.test_fraction if self.problem.file else 0
        kept = training_count(len(targets), fraction, self.data.get("groups"))
        return (inputs[:, :kept].copy(), targets[:kept]), (inputs[:, kept:].copy(), targets[kept:])

    @cached_property
    def forecaster(self) -> Forecaster | None:
        return Forecaster(self.data) if "series" in self.data else None

    def _figures(self, model: Model, part: str, most: int | None = None) -> Settings:
        """None stands for a figure that is undefined because the model is, on some row."""
        inputs, targets = self.parts[part != "train"]
        if not len(targets):
            return {}
        if self.forecaster and part != "train":
            predicted = self.forecaster.past(model, len(targets), most)
        else:
            predicted = model(inputs[:, :most])
        targets = targets[:most]
        with np.errstate(all="ignore"):
            error = np.mean(np.square(predicted - targets))
        own = {"rmse": np.sqrt(error), "r2": 1 - error / (targets.var() or 1)}
        own = {"accuracy": np.mean(predicted == targets)} if self.classes else own
        return {f"{part}_{name}": float(value) if np.isfinite(value) else None for name, value in own.items()}

    def errors(self, genome: Genomes, most: int | None = None) -> Settings:
        model = partial(self.model, genome)
        return self._figures(model, "train", most) | self._figures(model, "test", most)

    @cached_property
    def baseline(self) -> Settings:
        """The name of the simplest model, and its figures on the held-out rows."""
        if not len(self.parts[1][1]):
            return {}
        model: Model | None
        if self.forecaster:
            name, model = self.forecaster.baseline_name, self.forecaster.baseline
        elif self.classes:
            name, model = "always saying the commonest class", commonest_class(self.parts[0][1])
        else:
            name, model = "a straight line", straight_line(*self.parts[0])
        return {} if model is None else {"baseline": name} | self._figures(model, "baseline")

    def details(self, genome: Genomes) -> Settings:
        columns = list(dict.fromkeys(self.data["columns"].tolist()))
        rows_used = len(self.data.get("series", self.data["targets"])) - len(self.data.get("gaps", ()))
        own = {"inputs": columns, "rows": rows_used}
        if self.forecaster:
            rows = self.forecaster.sheet(partial(self.model, genome)).rows
            own["forecast"] = [dict(zip(("period", "value", "baseline"), row, strict=True)) for row in rows]
        return self.errors(genome) | self.baseline | own | self.left_out()

    def reading(self) -> list[str]:
        notes = super().reading()
        if "groups" not in self.data or not self.problem.test_fraction:
            return notes
        held_out = len(self.parts[1][1])
        if not held_out:
            too_few = f"No rows are held out, since a fair test needs at least {FEWEST_HELD_OUT}."
            return [*notes, too_few, "A good fit to so few rows says little about new ones."]
        if self.data["in_time"][0]:
            notes.append(f"The latest {counted(held_out, 'row')} are held out for the test.")
        else:
            notes.append(f"{counted(held_out, 'row')}, drawn by lot, are held out for the test.")
            if not np.diff(self.data["groups"]).all():
                notes.append("Copies of a row are all held out, or all learnt from.")
        if "baseline" in self.baseline:
            notes.append(f"The baseline to beat on those rows is {self.baseline['baseline']}.")
        return notes

    def answer(self, genome: Genomes) -> Sheet:
        return (
            self.forecaster.sheet(partial(self.model, genome)) if self.forecaster else super().answer(genome)
        )

    def held_out(self, genome: Genomes, most: int | None = None) -> float:
        figures = self.errors(genome, most)
        error = 1 - figures["test_accuracy"] if "test_accuracy" in figures else figures.get("test_rmse")
        return np.nan if error is None else float(error)

    def settings_found(self) -> Settings:
        return {"target": self.target_name}

    def predictions(self, genome: Genomes, path: Path) -> Sheet:
        """The rows of another table, each with the model's prediction after it."""
        table = read_new_rows(self.problem, self.data, path)
        blanks = Blanks(table)
        if self.forecaster:
            values = self.forecaster.at(partial(self.model, genome), table, blanks)
        else:
            inputs = new_inputs(table, self.data, blanks)
            values = np.where(blanks.rows, np.nan, self.model(genome, inputs))
            blanks.note(np.flatnonzero(~np.isfinite(values)), "the model is undefined there")
        classes = self.classes
        answers: list[Cell] = [None] * len(values)
        for row in np.flatnonzero(np.isfinite(values)).tolist():
            answers[row] = classes[int(values[row])] if classes else float(values[row])
        return extended(table, f"predicted {self.target_name}", answers, blanks.notes)

    def verdict(self, genome: Genomes) -> str:
        """Both errors in words. On a large table they come from a sample, to keep up with the run."""
        figures = self.errors(genome, 20 * _MOST_DRAWN) | self.baseline
        words = []
        parts = {"train": "Training", "test": "held out", "baseline": f"{figures.get('baseline')} has"}
        for part, name in parts.items():
            accuracy = figures.get(f"{part}_accuracy")
            if accuracy is not None:
                words.append(f"{name} {percent(accuracy)} right")
            elif f"{part}_rmse" in figures:
                found = figures[f"{part}_rmse"], figures[f"{part}_r2"]
                error, share = (np.nan if value is None else value for value in found)
                words.append(f"{name} error {number(error, 3)} (R² {number(share, 3)})")
        return f"{'; '.join(words)}. {self.left_out_note()}".strip()

    def fit_panel(self, genome: Genomes, colour: int) -> tuple[Panel, list[Key]]:
        """The classes that are mixed up; the curve over the points; or predicted against true values."""
        if self.forecaster:
            return self.forecaster.panel(partial(self.model, genome), len(self.parts[1][1]), colour)
        parts = [
            (inputs[:, :_MOST_DRAWN], targets[:_MOST_DRAWN]) for inputs, targets in self.parts if len(targets)
        ]
        if self.classes:
            return self._confusion(
                self.model(genome, parts[-1][0]), parts[-1][1], held_out=len(parts) > 1
            ), []
        everything = np.concatenate([targets for _, targets in parts])
        span = (everything.min(), everything.max())
        curve = len(parts[0][0]) == 1
        x = (
            np.linspace(self.data["inputs"][0].min(), self.data["inputs"][0].max(), 200)
            if curve
            else np.array(span)
        )
        marks: list[Mark] = [Line(x, self.model(genome, x[None]) if curve else x, colour, 2)]
        legend = [Key("model" if curve else "perfect fit", colour, "line")]
        for (inputs, targets), name, paint in zip(
            parts, ("data", "held out"), (Colour.MUTED, Colour.GOAL), strict=False
        ):
            marks.append(
                Dots(
                    inputs[0] if curve else self.model(genome, inputs),
                    targets,
                    paint,
                    5 if len(everything) < 200 else 3,
                )
            )
            legend.append(Key(name, paint, "dot"))
        across = Axis.around(x[0], x[-1], self.feature_names[0] if curve else "Predicted")
        return Panel(marks, across, Axis.around(*span, self.target_name), (0, 1), (1, 4)), legend

    def _confusion(self, predicted: Floats, targets: Floats, *, held_out: bool) -> Panel:
        count = len(self.classes)
        tally = np.histogram2d(targets, predicted, [np.arange(count + 1)] * 2)[0].astype(int)
        colours = shade(Scale.GENE, tally / max(tally.max(), 1))
        extent = (-0.5, count - 0.5)
        row, column = np.divmod(np.arange(count * count), count)
        counts = Labels(column, row, list(map(str, tally.ravel())), room=(1, 1), on=colours.ravel())
        rows = [(place, f"{shorten(name, 12)} ({place + 1})") for place, name in enumerate(self.classes[:10])]
        x = Axis(*extent, "Predicted", ticks=[(place, f"({place + 1})") for place, _ in rows])
        y = Axis(extent[1], extent[0], "True, held out" if held_out else "True", ticks=rows)
        return Panel([Cells(colours, extent, extent, ruled=True), counts], x, y, (0, 1), (1, 3))
