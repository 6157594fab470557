"""Problems that fit a model to one column of a table, and test it on rows that it has not seen."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from gadesk.core.arrays import Array, Data, Floats, Genomes, require
from gadesk.core.errors import InputError
from gadesk.core.random import derive_key, shuffled
from gadesk.core.sheets import Sheet
from gadesk.core.spec import IN_EDITOR, Settings
from gadesk.core.text import number, percent, shorten
from gadesk.pictures.colours import Colour, Scale, shade
from gadesk.pictures.picture import Axis, Cells, Dots, Key, Labels, Line, Mark, Panel
from gadesk.problems.answers import Predicting
from gadesk.problems.parts.tabular import READING, Tabular, TabularTask, missed, require_names

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

FROM_TABLE = (*READING, "target", "inputs", "predicts")
_MOST_LEVELS = 100
_USUAL_LEVELS = 12
_MOST_CLASSES = 50
_MOST_INPUTS = 10_000
_MOST_DRAWN = 1000


def usual_target(table: "Table") -> "Column":
    """The last column that is not a list of labels."""
    usable = [each for each in table.columns if each.kind != "text" or each.cells.n_unique() <= _MOST_CLASSES]
    return (usable or table.columns)[-1]


def usual_inputs(table: "Table", target: "Column") -> list["Column"]:
    """All other columns, except for labels that hardly repeat and, beside a target Y1, its fellow Y2."""

    def is_outcome(column: "Column") -> bool:
        return bool(re.fullmatch(r"[Yy]\d+", column.name))

    return [
        column
        for column in table.columns
        if column is not target
        and not (is_outcome(target) and is_outcome(column))
        and not column.missing.all()
        if column.kind != "text" or column.cells.n_unique() <= min(_USUAL_LEVELS, len(table) / 2)
    ]


def _features(columns: Sequence["Column"], levels: Sequence[str]) -> Floats:
    """A word becomes a column of 0s and 1s."""
    return np.array(
        [
            (column.cells == level).fill_null(False).to_numpy() if level else column.numbers()
            for column, level in zip(columns, levels, strict=True)
        ],
        float,
    )


class Learning(Tabular):
    """Its data: `inputs`, a row a feature; the `columns` and `levels` that they come from; `targets`; `name`,
    the target's; the table's `header`; and `classes`, if the targets are places in that list."""

    file: Path | None = None
    """A table to learn from: CSV, text or a workbook. Without one, an example is used."""

    target: Annotated[str, IN_EDITOR] = ""
    """The column to predict, by name or by number from 1. By default, the last."""

    inputs: Annotated[tuple[str, ...], IN_EDITOR] = ()
    """The columns to predict it from. By default all others, except text with over 12 different values."""

    predicts: Annotated[Literal["auto", "number", "class"], IN_EDITOR] = "auto"
    """Whether the target is a quantity or a class. By default, text is a class and numbers are a quantity."""

    test_fraction: float = Field(0.25, ge=0, le=0.9, title="Held out")
    """The share of a table's rows that is shuffled aside, to test the answer on rows that it never saw."""

    def applies(self, name: str) -> bool:
        return self.file is not None if name == "test_fraction" else super().applies(name)

    @abstractmethod
    def example_data(self) -> tuple[Floats, Floats, Sequence[str], Sequence[str]]:
        """Inputs, targets, the names of the inputs and then the target, and any classes."""

    def read_data(self) -> Data:
        if self.file is None:
            inputs, targets, names, classes = self.example_data()
            return _as_data(inputs, targets, names[:-1], [""] * len(inputs), names[-1], classes, names)
        table = self.read()
        target = table.column(self.target, "problem.target") if self.target else usual_target(table)
        chosen = [table.column(name, "problem.inputs") for name in self.inputs] or usual_inputs(table, target)
        if target in chosen or not chosen:
            raise InputError("must name at least one column, and not the target", "problem.inputs")
        features: list[tuple[Column, str]] = []
        for column in chosen:
            levels = column.levels() if column.kind == "text" else [""]
            if len(levels) > _MOST_LEVELS:
                raise column.fault(0, f"as an input, text may have at most {_MOST_LEVELS} different values")
            features += [(column, level) for level in levels]
        columns, levels = (list(each) for each in zip(*features, strict=True))
        complete = table.complete([target, *chosen], 4)
        # The same rows are held out whatever the seed, so that runs can be compared.
        rows = np.flatnonzero(complete)[shuffled(derive_key(0, -1), int(complete.sum()))]
        is_class = self.predicts == "class" or (self.predicts == "auto" and target.kind == "text")
        classes = target.levels() if is_class else []
        if is_class and not 2 <= len(classes) <= _MOST_CLASSES:
            cause = f"has {len(classes):,} different values, but there must be 2 to {_MOST_CLASSES} classes"
            raise InputError(f"the column {target.name!r} {cause}", "problem.target")
        targets = _features([target] * len(classes), classes).argmax(axis=0) if is_class else target.numbers()
        inputs = _features(columns, levels).take(rows, axis=1)
        names = [column.name for column in columns]
        names_at = {column.position: column.name for column in table.columns}
        header = [names_at.get(position, "") for position in range(max(names_at) + 1)]
        return {
            **_as_data(inputs, targets[rows], names, levels, target.name, classes, header),
            **missed(complete),
        }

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
        pairs = zip(self.data["columns"].tolist(), self.data["levels"].tolist(), strict=True)
        return tuple(f"{column} is {level}" if level else column for column, level in pairs)

    @cached_property
    def parts(self) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
        """The inputs and targets to learn from, and those that are held out."""
        inputs, targets = self.data["inputs"], self.data["targets"]
        kept = (
            max(2, len(targets) - round(self.problem.test_fraction * len(targets)))
            if self.problem.file
            else len(targets)
        )
        return (inputs[:, :kept].copy(), targets[:kept]), (inputs[:, kept:].copy(), targets[kept:])

    def errors(self, genome: Genomes, most: int | None = None) -> Settings:
        """None stands for a figure that is undefined because the model is, on some row."""
        figures: Settings = {}
        for part, (inputs, targets) in zip(("train", "test"), self.parts, strict=True):
            targets = targets[:most]
            if len(targets):
                predicted = self.model(genome, inputs[:, :most])
                with np.errstate(all="ignore"):
                    error = np.mean(np.square(predicted - targets))
                own = {"rmse": np.sqrt(error), "r2": 1 - error / (targets.var() or 1)}
                own = {"accuracy": np.mean(predicted == targets)} if self.classes else own
                figures |= {
                    f"{part}_{name}": float(value) if np.isfinite(value) else None
                    for name, value in own.items()
                }
        return figures

    def details(self, genome: Genomes) -> Settings:
        columns = list(dict.fromkeys(self.data["columns"].tolist()))
        return self.errors(genome) | {"inputs": columns, "rows": len(self.data["targets"])} | self.left_out()

    def held_out(self, genome: Genomes, most: int | None = None) -> float:
        figures = self.errors(genome, most)
        error = 1 - figures["test_accuracy"] if "test_accuracy" in figures else figures.get("test_rmse")
        return np.nan if error is None else float(error)

    def settings_found(self) -> Settings:
        return {"target": self.target_name}

    def predictions(self, genome: Genomes, path: Path) -> Sheet:
        """The rows of another table, each with the model's prediction after it."""
        table = self.problem.read(path)
        columns = [table.column(name, str(path)) for name in self.data["columns"].tolist()]
        levels: list[str] = self.data["levels"].tolist()
        for column in dict.fromkeys(column for column, level in zip(columns, levels, strict=True) if level):
            known = [level for each, level in zip(columns, levels, strict=True) if each is column]
            unknown = np.flatnonzero(~column.cells.is_in(known).fill_null(True).to_numpy() & ~column.missing)
            if len(unknown):
                index = int(unknown[0])
                raise column.fault(
                    index, f"{column.cells[index]!r} did not occur in the table that was learnt from"
                )
        complete = table.complete(columns, 1)
        values = np.where(
            complete, self.model(genome, np.nan_to_num(_features(columns, levels))), np.nan
        ).tolist()
        classes = self.classes
        answers = [value if np.isfinite(value) else None for value in values]
        if classes:
            answers = [None if value is None else classes[int(value)] for value in answers]
        cells = [(each.parsed if each.kind == "numbers" else each.texts()).tolist() for each in table.columns]
        header = [*(column.name for column in table.columns), f"predicted {self.target_name}"]
        return Sheet(header, list(zip(*cells, answers, strict=True)))

    def verdict(self, genome: Genomes) -> str:
        """Both errors in words. On a large table they come from a sample, to keep up with the run."""
        figures = self.errors(genome, 20 * _MOST_DRAWN)
        words = []
        for part, name in (("train", "Training"), ("test", "held out")):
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


def _as_data(
    inputs: Floats,
    targets: Array,
    columns: Sequence[str],
    levels: Sequence[str],
    name: str,
    classes: Sequence[str],
    header: Sequence[str],
) -> Data:
    texts = {"columns": columns, "levels": levels, "name": [name], "classes": classes, "header": header}
    numbers = {"inputs": np.ascontiguousarray(inputs, float), "targets": targets.astype(float)}
    return numbers | {key: np.array(values, str) for key, values in texts.items()}
