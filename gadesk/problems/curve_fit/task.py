"""A model and its table: the sum of squares, and everything that is said about a fit."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gadesk.core.arrays import Data, Floats, Genomes
from gadesk.core.sheets import Cell, Sheet, Text
from gadesk.core.spec import Settings
from gadesk.core.text import counted, listed, number
from gadesk.encodings.base import Encoding
from gadesk.evaluation.task import Evaluation, Goal, Task
from gadesk.pictures.picture import Picture
from gadesk.pictures.scene import Scene
from gadesk.problems.answers import Predicting
from gadesk.problems.curve_fit.encoding import Parameters
from gadesk.problems.curve_fit.equation import Equation
from gadesk.problems.curve_fit.pictures import fit_panels
from gadesk.problems.curve_fit.residuals import LARGEST, Residuals
from gadesk.problems.curve_fit.uncertainty import Uncertainty
from gadesk.problems.curve_fit.writing import written
from gadesk.problems.parts.features import feature_columns
from gadesk.problems.parts.predicting import Blanks, extended, new_inputs, read_new_rows
from gadesk.problems.parts.tabular import TabularTask
from gadesk.problems.parts.variables import Layout, Variable
from gadesk.problems.regression.formula_texts import formula_texts

if TYPE_CHECKING:
    from gadesk.problems.curve_fit.problem import CurveFit

_FIT, _RESIDUALS = "Fit", "Residuals"
_MOST_CAPTIONED = 12
_BY_COLUMN = ("columns", "levels", "units", "origins")


def _plain(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _rounded(value: float, digits: int) -> float | None:
    return _plain(float(f"{value:.{digits}g}"))


@dataclass(frozen=True, eq=False)
class FitTask(TabularTask, Predicting):
    usual_method = "levenberg_marquardt"

    problem: "CurveFit"
    origin: "FitTask | None" = None
    """In the form whose genes are the parameters themselves, the usual form. That has genes with bounds, as
    the general methods need."""

    @cached_property
    def equation(self) -> Equation:
        return self.origin.equation if self.origin else self.problem.equation_for(self.data)

    @cached_property
    def _variables(self) -> list[Variable]:
        given = {variable.name: variable for variable in self.problem.variables}
        return [given.get(name) or Variable.of({"name": "free"}, "") for name in self.equation.parameters]

    @cached_property
    def _layout(self) -> Layout:
        named = [each.model_copy(update={"name": f"p{place}"}) for place, each in enumerate(self._variables)]
        return Layout(named, self.equation.parameters)

    @cached_property
    def residuals(self) -> Residuals:
        low, high = np.clip([variable.bounds for variable in self._variables], -LARGEST, LARGEST).T.copy()
        return Residuals(self.equation, self.data["inputs"], self.data["factors"], low, high)

    @cached_property
    def given_start(self) -> Floats:
        """The start values that the user has given, and NaN for the others."""
        starts = [each.present_values()[0] if each.present.strip() else np.nan for each in self._variables]
        return np.array(starts, float)

    @cached_property
    def direct_form(self) -> "FitTask":
        return self if self.origin else replace(self, origin=self)

    @property
    def usual_form(self) -> Task:
        return self.origin or self

    @cached_property
    def encoding(self) -> Encoding:
        if self.origin is None:
            return self._layout.encoding()
        low, high = self.residuals.low.tolist(), self.residuals.high.tolist()
        return Parameters(len(low), tuple(low), tuple(high), (False,) * len(low))

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        is_weighted = self.problem.weights or self.problem.deviations
        return (Goal("Weighted sum of squares" if is_weighted else "Residual sum of squares"),)

    def starting_genomes(self) -> Genomes | None:
        if np.isnan(self.given_start).any():
            return None
        return (self.given_start if self.origin else self._layout.genome_near(self.given_start))[None]

    def _values(self, genomes: Genomes) -> Floats:
        return genomes if self.origin else self._layout.inputs(genomes).T

    def evaluate(self, genomes: Genomes) -> Evaluation:
        return Evaluation(self.residuals.precise_sums(self._values(genomes)))

    @cached_property
    def _uncertainty(self) -> Callable[[bytes], Uncertainty]:
        """Pictures ask often."""

        @lru_cache(16)
        def uncertainty(values: bytes) -> Uncertainty:
            return Uncertainty(self.residuals, np.frombuffer(values), bool(self.problem.deviations))

        return uncertainty

    def fit(self, genome: Genomes) -> Uncertainty:
        return self._uncertainty(self._values(genome[None]).tobytes())

    def _by_name(self, values: Floats) -> Settings:
        return dict(zip(self.equation.parameters, map(_plain, values), strict=True))

    def solution(self, genome: Genomes) -> Any:
        return self._by_name(self._values(genome[None])[0])

    def meaning(self, genome: Genomes) -> str:
        return ", ".join(f"{name} = {number(value, 6)}" for name, value in self.solution(genome).items())

    def reading(self) -> list[str]:
        names = self.equation.parameters
        parameters = f"It has {counted(len(names), 'parameter')}: {listed(names, 60)}."
        return [f"It fits {self.problem.model}.", parameters, *super().reading()]

    def _figures(self, fit: Uncertainty) -> Settings:
        own = {"residual_deviation": _plain(fit.scatter), "r2": _plain(fit.r2)}
        return {"rows": len(self.data["factors"]), "degrees_of_freedom": fit.freedom} | own

    def _intervals(self, fit: Uncertainty) -> list[list[float] | None]:
        pairs = zip(fit.values.tolist(), fit.margins.tolist(), strict=True)
        ends = [[value - margin, value + margin] for value, margin in pairs]
        return [pair if all(map(math.isfinite, pair)) else None for pair in ends]

    def details(self, genome: Genomes) -> Settings:
        fit, names = self.fit(genome), self.equation.parameters
        return {
            "parameters": self.solution(genome),
            "standard_errors": self._by_name(fit.errors),
            "intervals": dict(zip(names, self._intervals(fit), strict=True)),
            "correlations": dict(zip(names, map(self._by_name, fit.correlations), strict=True)),
            "warnings": fit.warnings,
            **self._figures(fit),
            **self.left_out(),
        }

    def findings(self, genome: Genomes) -> list[str]:
        fit = self.fit(genome)
        lines = []
        for place, interval in enumerate(self._intervals(fit)):
            ends = [number(end, _digits(fit, place)) for end in interval or ()]
            lines.append(self._estimate(fit, place) + (f"; 95% interval {' to '.join(ends)}" if ends else ""))
        return [*lines, *fit.warnings]

    def _estimate(self, fit: Uncertainty, place: int) -> str:
        value = number(float(fit.values[place]), _digits(fit, place))
        return f"{self.equation.parameters[place]} = {value} {_error_text(fit, place)}"

    def answer(self, genome: Genomes) -> Sheet:
        """Errors and intervals are estimates, and have only the digits that they deserve."""
        fit = self.fit(genome)
        rows: list[list[Cell]] = []
        for place, ends in enumerate(self._intervals(fit)):
            low, high = (_rounded(end, _digits(fit, place)) for end in ends or (math.nan, math.nan))
            estimate = [float(fit.values[place]), _rounded(fit.errors[place], 4), low, high]
            rows.append([self.equation.parameters[place], *estimate, fit.note_on(place)])
        source = self.problem.label if self.problem.file else "the example"
        model = f"{self.problem.model}, fitted to {counted(len(self.data['factors']), 'row')} of {source}"
        notes = [("model", f"{model}, with R² = {number(fit.r2, 5)}" if math.isfinite(fit.r2) else model)]
        notes += [("warning", each) for each in fit.warnings]
        rows += [[name, None, None, None, None, note] for name, note in notes]
        return Sheet(["Name", "Value", "Std. error", "95% from", "95% to", "Note"], rows)

    def tables(self, genome: Genomes) -> dict[str, Sheet]:
        fit, equation = self.fit(genome), self.equation
        fitted = equation.work_out(equation.right, self.data["inputs"], fit.values)
        inputs = equation.columns_in(equation.right)
        names = [feature_columns(self.data)[place] for place in inputs]
        targets = self.residuals.targets
        numbers = np.vstack(
            [self.data["rows"], self.data["inputs"][inputs], targets, fitted, targets - fitted]
        )
        pairs = zip(equation.parameters, fit.correlations.tolist(), strict=True)
        figures = {self.quantity.lower(): _plain(fit.total)} | self._figures(fit)
        return {
            "Figures": Sheet(
                ["Name", "Value"], [[name.replace("_", " "), each] for name, each in figures.items()]
            ),
            "Residuals": Sheet(["Row", *names, equation.left_text, "Fitted", "Residual"], numbers.T.tolist()),
            "Correlations": Sheet(
                ["Name", *equation.parameters], [[name, *map(_plain, row)] for name, row in pairs]
            ),
        }

    @cached_property
    def _predictors(self) -> tuple[list[int], Data]:
        """The places of the columns that a prediction needs, and the data that describe them alone."""
        name, term = self.equation.prediction
        places = self.equation.columns_in(term)
        return places, {
            **self.data,
            **{key: self.data[key][places] for key in _BY_COLUMN},
            "name": np.array([name]),
        }

    def texts(self, genome: Genomes) -> list[Text]:
        places, data = self._predictors
        values = self._values(genome[None])[0]
        return formula_texts(
            lambda texts, language: written(
                self.equation.prediction[1], values, dict(zip(places, texts, strict=True)), language
            ),
            data,
            {},
        )

    def predictions(self, genome: Genomes, path: Path) -> Sheet:
        (name, term), (places, data) = self.equation.prediction, self._predictors
        table = read_new_rows(self.problem, data, path)
        blanks = Blanks(table)
        columns = np.zeros((len(self.equation.columns), len(table)))
        if places:
            columns[places] = new_inputs(table, data, blanks)
        values = self.equation.work_out(term, columns, self._values(genome[None])[0])
        values[blanks.rows] = np.nan
        blanks.note(np.flatnonzero(~np.isfinite(values)), "the model is undefined there")
        return extended(table, f"predicted {name}", list(map(_plain, values)), blanks.notes)

    @property
    def looks(self) -> tuple[str, ...]:
        return ("Fit and residuals", _FIT, _RESIDUALS)

    def picture(self, scene: Scene) -> Picture:
        fit = self.fit(scene.genome)
        curve, misses, legend = fit_panels(
            self.residuals, fit.values, feature_columns(self.data), scene.colour
        )
        panels = {_FIT: [curve], _RESIDUALS: [replace(misses, cell=(0, 0))]}.get(scene.look, [curve, misses])
        errors = [
            f"{name} {_error_text(fit, place)}"
            for place, name in enumerate(self.equation.parameters[:_MOST_CAPTIONED])
        ]
        return Picture(
            panels, "\n".join([f"Standard errors: {', '.join(errors)}", *fit.warnings[:2]]), legend
        )


def _error_text(fit: Uncertainty, place: int) -> str:
    note = fit.note_on(place)
    return f"({note})" if note else f"± {number(float(fit.errors[place]), 2)}"


def _digits(fit: Uncertainty, place: int) -> int:
    """Enough to show the first two of the standard error."""
    value, error = abs(float(fit.values[place])), float(fit.errors[place])
    return min(max(len(f"{value / error:.0f}") + 2, 4), 12) if error > 1e-12 * value else 7
