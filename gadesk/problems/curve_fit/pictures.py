"""A fit over its data, and its residuals."""

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.pictures.colours import Colour
from gadesk.pictures.picture import Axis, Dots, Key, Line, Mark, Panel, Rule
from gadesk.problems.curve_fit.residuals import Residuals

_MOST_DRAWN = 2000
_CURVE_POINTS = 600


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
