"""What the table dialog shows while a model is being typed."""

from typing import TYPE_CHECKING, NamedTuple

from gadesk.core.spec import Settings
from gadesk.problems.curve_fit.names import as_typed
from gadesk.problems.curve_fit.problem import CurveFit
from gadesk.problems.parts.columns import usual_inputs, usual_target

if TYPE_CHECKING:
    from gadesk.readers.table import Table

MEASURED, INPUT, WEIGHTING = "Left side", "Input", "Weighting"


class Preview(NamedTuple):
    parameters: list[str]
    roles: dict[str, str]
    """Of the columns that are used."""


def first_model(table: "Table") -> str:
    """A straight line through the likeliest columns, to be edited."""
    target = usual_target(table)
    inputs = [column.name for column in usual_inputs(table, target) if column.kind == "numbers"]
    a, b = ("p1", "p2") if {"a", "b"} & {column.name.lower() for column in table.columns} else ("a", "b")
    return f"{as_typed(target.name)} = " + (f"{a} + {b} * {as_typed(inputs[0])}" if inputs else a)


def preview_of(table: "Table", settings: Settings) -> Preview:
    """Raises InputError if the model is not yet whole or right."""
    equation = CurveFit.build(settings, "problem").equation_in(table)
    parts = ((equation.weighting, WEIGHTING), (equation.left, MEASURED), (equation.right, INPUT))
    roles = {equation.columns[place]: role for term, role in parts for place in equation.columns_in(term)}
    return Preview(list(equation.parameters), roles)
