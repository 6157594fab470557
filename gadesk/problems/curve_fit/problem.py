"""Nonlinear least squares: the user types a model, and its parameters are fitted to a table."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from gadesk.core.arrays import Array, Data, Floats, require
from gadesk.core.errors import InputError, excerpt
from gadesk.core.maths import exps
from gadesk.core.random import derive_key, normals
from gadesk.core.spec import IN_EDITOR, dotted
from gadesk.core.text import counted, listed
from gadesk.evaluation.task import Task
from gadesk.problems.curve_fit.equation import MOST_PARAMETERS, Equation, equation_of
from gadesk.problems.curve_fit.starts import hopeless_rows
from gadesk.problems.curve_fit.task import FitTask
from gadesk.problems.parts.columns import is_date
from gadesk.problems.parts.features import check_features, feature_columns, header_of, spelling_of
from gadesk.problems.parts.reading import columns_named, noted, numbered, table_notes
from gadesk.problems.parts.tabular import READING, Tabular, missed, require_names
from gadesk.problems.parts.variables import Variable

if TYPE_CHECKING:
    from gadesk.readers.table import Table

_LARGEST_CELL = 1e60


class CurveFit(Tabular):
    """Fit your own model to a table, such as y = a exp(-b t) + c. Names that are not columns are parameters.

    They need no start values or bounds. Without a table, it fits the temperature y of a cup of tea after t
    minutes.
    """

    kind = "curve_fit"
    title = "Fit your own model"
    order = 41
    for_users_data = True
    data_settings = (*READING, "model", "weights", "deviations", "variables")

    file: Path | None = None
    """The table of measurements: CSV, text or a workbook. Without one, an example is used."""

    model: str = Field("y = a exp(-b t) + c", max_length=4000)
    """The measured column, an equals sign and a formula. The left side may be a formula of columns too, such
    as ln(y). A column's unit may be left out, and any column may be written in square brackets."""

    weights: Annotated[str, IN_EDITOR] = Field("", max_length=1000)
    """A column, or a formula of columns such as 1/y^2, by which each row's squared residual is multiplied."""

    deviations: Annotated[str, IN_EDITOR] = Field("", max_length=1000, title="Standard deviations")
    """In place of weights: a column, number or formula that gives the standard deviation of each row's left
    side. The standard errors then follow from these."""

    variables: Annotated[tuple[Variable, ...], IN_EDITOR] = Field((), max_length=MOST_PARAMETERS)
    """Only to give bounds: tables with a parameter's name and its low or high. With both the same, it is
    fixed. A present value is a start value."""

    @classmethod
    def build(cls, settings: Mapping[str, Any], place: str = "") -> Self:
        given = dict(settings)
        variables = given.get("variables")
        if isinstance(variables, list | tuple):
            where = dotted(place, "variables")
            given["variables"] = [Variable.of(each, f"{where}.{at}") for at, each in enumerate(variables, 1)]
        for name in ("weights", "deviations"):
            if isinstance(given.get(name), int | float | str):
                given[name] = str(given[name]).strip()
        return super().build(given, place)

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.weights and self.deviations:
            raise InputError("cannot be used together with weights", "deviations")
        names = [variable.name for variable in self.variables]
        for index, variable in enumerate(self.variables, 1):
            if variable.type != "real" or variable.step or variable.count:
                raise InputError("must be one real number, without a step or count", f"variables.{index}")
            if variable.name in names[: index - 1]:
                raise InputError(f"{variable.name} is listed twice", f"variables.{index}.name")
        return self

    def equation_for(self, data: Data) -> Equation:
        """Of the data, it needs only the `header` and `spelling`."""
        weighting = ("deviations", self.deviations) if self.deviations else ("weights", self.weights)
        names = [variable.name for variable in self.variables]
        has_header = "spelling" not in data or data["spelling"][2] == "yes"
        equation = equation_of(self.model, weighting, data["header"].tolist(), names, has_header)
        for index, name in enumerate(names, 1):
            if name not in equation.parameters:
                cause = f"{excerpt(name)} is not among the model's parameters, {listed(equation.parameters)}"
                raise InputError(cause, f"problem.variables.{index}.name")
        return equation

    def equation_in(self, table: "Table") -> Equation:
        return self.equation_for({**header_of(table), **spelling_of(table)})

    def read_data(self) -> Data:
        data = self._example() if self.file is None else self._data_of(self.read())
        rows = data["rows"][hopeless_rows(FitTask(self, data).residuals)]
        if len(rows):
            cause = "the model is undefined there for all values that were tried, as ln(0) and 1/0 are"
            raise InputError(cause, f"{self.file or 'the example'}, {numbered('row', rows)}")
        return data

    def _example(self) -> Data:
        minutes = np.arange(0, 61, 2.0)
        degrees = 21 + 68 * exps(-0.06 * minutes) + 0.8 * normals(derive_key(1, -1), len(minutes))
        cells = {"t": minutes, "y": np.rint(10 * degrees) / 10}
        data = {"header": np.array(list(cells))}
        equation = self.equation_for(data)
        inputs = np.array([cells[name] for name in equation.columns])
        blank = {"units": np.full(len(inputs), ""), "origins": np.zeros(len(inputs))}
        return data | blank | self._rows(equation, inputs, np.arange(1, len(minutes) + 1))

    def _data_of(self, table: "Table") -> Data:
        equation = self.equation_in(table)
        columns = [table.column(name, "problem.model") for name in equation.columns]
        complete = table.complete(columns, 1)
        inputs = np.array([column.numbers()[complete] for column in columns])
        for column in columns:
            column.require_within(-_LARGEST_CELL, _LARGEST_CELL)
        # Days are counted from the table's first, which keeps the parameters of a sensible size.
        origins = np.where(list(map(is_date, columns)), np.floor(inputs.min(axis=1)), 0)
        rows = table.columns[0].rows[complete]
        data = self._rows(equation, inputs - origins[:, None], rows)
        data |= {"origins": origins, "units": np.array([column.unit for column in columns], str)}

        used = [columns[place] for place in equation.columns_in(equation.right)]
        notes = [f"Its right side uses {columns_named(used)}."] if used else []
        if self.weights or self.deviations:
            what = f"weight is {self.weights}" if self.weights else f"standard deviation is {self.deviations}"
            notes.append(f"A row's {what}.")
        counts = zip(equation.columns, feature_columns(data), strict=True)
        notes += [f"It takes {label}." for name, label in counts if label != name]
        notes += table_notes(table, columns, complete)
        if len(data["rows"]) < len(rows):
            notes.append(f"Left out for a weight of 0: {numbered('row', np.setdiff1d(rows, data['rows']))}.")
        return {**data, **header_of(table), **spelling_of(table), **missed(complete), **noted(notes)}

    def _rows(self, equation: Equation, inputs: Floats, rows: Array) -> dict[str, Array]:
        """The rows that count, with their numbers in the file and the roots of their weights."""

        def require_all(are_fine: Array, cause: str) -> None:
            if not are_fine.all():
                raise InputError(cause, f"{self.file or 'the example'}, {numbered('row', rows[~are_fine])}")

        given = equation.work_out(equation.weighting, inputs)
        if self.deviations:
            is_fine = (given > 1 / _LARGEST_CELL) & (given < _LARGEST_CELL)
            require_all(is_fine, f"the standard deviation {excerpt(self.deviations)} must be above 0")
        else:
            is_fine = (given >= 0) & (given < _LARGEST_CELL)
            require_all(is_fine, f"the weight {excerpt(self.weights)} must be a number of at least 0")
        factors = 1 / given if self.deviations else np.sqrt(given)
        counts = factors > 0
        is_defined = np.abs(equation.work_out(equation.left, inputs)) <= _LARGEST_CELL
        require_all(is_defined | ~counts, f"the left side {excerpt(equation.left_text)} is undefined")
        free = len(equation.parameters) - sum(each.bounds[0] == each.bounds[1] for each in self.variables)
        if counts.sum() < max(1, free):
            cause = (
                f"has too few rows: {counted(int(counts.sum()), 'row')} cannot determine {free} parameters"
            )
            raise InputError(cause, str(self.file or "the example"))
        return {
            "inputs": np.ascontiguousarray(inputs[:, counts]),
            "factors": factors[counts],
            "rows": rows[counts].astype(np.int64),
            "columns": np.array(equation.columns, str),
            "levels": np.full(len(inputs), ""),
        }

    def check_data(self, data: Data) -> None:
        super().check_data(data)
        require_names(data, "header")
        if "spelling" in data:
            require_names(data, "spelling", 4)
        columns = list(self.equation_for(data).columns)
        factors = require(data, "factors", float, None)
        require(data, "inputs", float, len(columns), len(factors))
        require(data, "rows", np.int64, len(factors))
        for name in ("columns", "levels", "units"):
            require_names(data, name, len(columns))
        if data["columns"].tolist() != columns or not len(factors) or factors.min() <= 0:
            raise InputError("the data do not belong to the model")
        check_features(data)

    def task_for(self, data: Data) -> Task:
        return FitTask(self, data)
