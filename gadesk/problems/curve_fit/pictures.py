"""A fit over its data, and its residuals."""

from dataclasses import replace

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Dots, Key, Line, Mark, Panel, Picture, Rule
from gadesk.problems.curve_fit.residuals import Residuals

_MOST_DRAWN = 2000
_CURVE_POINTS = 600
_MOST_DESCENTS = 24


def _span(values: Floats, name: str) -> Axis:
    shown = values[np.abs(values) < 1e150]
    return Axis.around(shown.min(), shown.max(), name) if len(shown) else Axis(0, 1, name)


def fit_panels(
    residuals: Residuals, values: Floats, labels: list[str], colour: int
) -> tuple[Panel, Panel, list[Key]]:
    """With one input, both are drawn along it, and with several along the fitted value."""
    equation = residuals.equation
    rows = np.linspace(0, len(residuals.factors) - 1, min(len(residuals.factors), _MOST_DRAWN)).astype(int)
    columns, targets = residuals.columns[:, rows], residuals.targets[rows]
    fitted = equation.work_out(equation.right, columns, values)
    fitted[~(np.abs(fitted) < 1e150)] = np.nan
    inputs = equation.columns_in(equation.right)
    up = _span(targets, equation.left_text)
    if len(inputs) == 1:
        x = columns[inputs[0]]
        across = _span(x, labels[inputs[0]])
        along = np.linspace(x.min(), x.max(), _CURVE_POINTS)
        curve = equation.work_out(equation.right, np.tile(along, (len(columns), 1)), values)
        height = up.end - up.start
        line = Line(along, np.clip(curve, up.start - 10 * height, up.end + 10 * height), colour, 2)
    else:
        x = fitted
        across = _span(np.append(fitted, targets), f"Fitted {equation.left_text}")
        line = Line([targets.min(), targets.max()], [targets.min(), targets.max()], colour, 2)
    size = 5 if len(rows) < 200 else 3
    misses = (targets - fitted) * residuals.factors[rows]
    name = "Residual" if (residuals.factors == 1).all() else "Weighted residual"
    marks: list[Mark] = [Rule("y", [0], colour), Dots(x, misses, Colour.MUTED, size)]
    legend = [
        Key("data", Colour.MUTED, "dot"),
        Key("model" if len(inputs) == 1 else "perfect fit", colour, "line"),
    ]
    return (
        Panel([Dots(x, targets, Colour.MUTED, size), line], across, up, (0, 0), (3, 1)),
        Panel(marks, across, _span(np.append(misses, -misses), name), (1, 0), (2, 1)),
        legend,
    )


def descents_picture(residuals: Residuals, population: Floats, best: Floats, labels: list[str]) -> Picture:
    """The curve of each descent as it stands, or with several inputs its fitted against the true values."""
    panel, _, legend = fit_panels(residuals.sample, best, labels, Colour.BEST)
    has_curves = len(residuals.equation.columns_in(residuals.equation.right)) == 1
    others = [
        fit_panels(residuals.sample, values, labels, Colour.POPULATION)[0].marks[has_curves]
        for values in population[: _MOST_DESCENTS if has_curves else _MOST_DESCENTS // 8]
    ]
    faint: list[Mark] = [replace(each, width=0.5) for each in others if isinstance(each, Line)]
    faint += [replace(each, colour=Colour.POPULATION, size=2) for each in others if isinstance(each, Dots)]
    keys = [legend[0], legend[1]._replace(text="best" if has_curves else legend[1].text)]
    keys.append(Key("descents", Colour.POPULATION, "line" if has_curves else "dot"))
    caption = "Each descent bends its fit towards the data, and starts again once it has arrived."
    return Picture([replace(panel, marks=[*faint, *panel.marks])], caption, keys)
