"""Compiles the lines of a typed model, and works out those settings of its variables that are formulas."""

import re
from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any

from gadesk.core.errors import InputError
from gadesk.formulas.models import Data, ModelCompiler
from gadesk.formulas.sets import Shape, size_of
from gadesk.formulas.statements import is_comment, label_of, open_brackets, placed, without_comments
from gadesk.formulas.syntax import FormulaError
from gadesk.problems.parts.declaration import MOST_GENES
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.variables import Layout, Variable

_BETWEEN_COUNTS = re.compile(r"\s*[,×]\s*(?!\s*(?:\.\.|…))|\s+(?:x|by)\s+")
_AT_MOST = re.compile(
    r"\s*(?:(?:count|sum)\(\s*(?P<name>\w+)(?:\[(?P<index>\w+)\])?\s*(?:>|!=)\s*0"
    r"(?(index)\s+for (?:each )?(?P=index)(?: in (?P<over>[\w.]+))?)\s*\)"
    r"|nnz\((?P<whole>\w+)\))\s*(?:<=|≤)\s*(?P<most>\w+)\s*"
)


def settled(variables: Sequence[Variable], definitions: Sequence[str], data: Data) -> list[Variable]:
    """With numbers in the place of formulas."""
    if not any(variable.formulas for variable in variables):
        return list(variables)
    compiler = ModelCompiler({}, definitions, data, undecided=[variable.name for variable in variables])
    return [
        _settled(variable, compiler, f"variables.{number}") if variable.formulas else variable
        for number, variable in enumerate(variables, 1)
    ]


def _settled(variable: Variable, compiler: ModelCompiler, place: str) -> Variable:
    formulas = variable.formulas
    shape = () if "count" in formulas else variable.shape
    settings: dict[str, Any] = variable.dump()
    for name in sorted(formulas, key=lambda name: name != "count"):
        try:
            if name == "count":
                shape = _shape(formulas[name], compiler)
                settings[name] = size_of(shape)
                if not 1 <= size_of(shape) <= MOST_GENES:
                    raise InputError(f"must give from 1 to {MOST_GENES:,} parts, not {size_of(shape):,}")
            else:
                values = compiler.numbers(formulas[name], shape if name in ("low", "high", "present") else ())
                settings[name] = values[0] if len(values) == 1 else values
        except FormulaError as error:
            raise (error if error.place else InputError(error.reason, f"{place}.{name}")) from None
        except InputError as error:
            raise InputError(error.cause, f"{place}.{name}") from None
    return Variable.of(settings, place).changed(sets=shape)


def _shape(count: str, compiler: ModelCompiler) -> Shape:
    shape: Shape = ()
    start = 0
    for found in _BETWEEN_COUNTS.finditer(count):
        before = count[start : found.start()]
        if not open_brackets(before) and not before.endswith(("..", "…")):
            shape += compiler.axes(before)
            start = found.end()
    return shape + compiler.axes(count[start:])


def with_stated_limits(
    variables: Sequence[Variable], constraints: Sequence[str], definitions: Sequence[str], data: Data
) -> tuple[list[Variable], set[int]]:
    """count(w > 0) <= 5 says what `choose` does, and is far easier to solve that way.

    Also returns the numbers of the constraints that the variables then keep to of themselves.
    """
    stated = {}
    implied = set()
    for number, text in enumerate(map(without_comments, constraints), 1):
        found = _AT_MOST.fullmatch(text, label_of(text)[1])
        if found:
            stated[found["name"] or found["whole"]] = found["most"], found["over"], number
    limited = list(variables)
    for place, variable in enumerate(variables):
        shares = variable.shares
        if variable.name in stated and shares and not shares.held and not shares.low.any():
            with suppress(InputError):  # It then stays a constraint like any other.
                names = [each.name for each in variables]
                compiler = ModelCompiler({}, definitions, data, undecided=names)
                limit, over, number = stated[variable.name]
                if over and size_of(compiler.axes(over)) != variable.size:
                    continue
                most = compiler.numbers(limit, ())
                own = Variable.of(variable.dump() | {"choose": most[0]}, "").changed(sets=variable.sets)
                limited[place] = own
                implied.add(number)
    return limited, implied


def compiled(
    layout: Layout,
    objectives: Sequence[str],
    constraints: Sequence[str],
    definitions: Sequence[str],
    data: Data,
    tolerance: float | None,
    implied: Container[int],
) -> Model:
    compiler = ModelCompiler(layout.slots, definitions, data, tolerance)
    quantities = compiler.quantities()
    codes = []
    lines = []
    for number, text in enumerate(objectives, 1):
        with placed(f"objective.{number}"):
            codes.append(compiler.objective(without_comments(text)))
    for number, text in enumerate(constraints, 1):
        plain = without_comments(text)
        if not is_comment(text):
            with placed(f"constraints.{number}"):
                conditions = [each._replace(implied=number in implied) for each in compiler.conditions(plain)]
                lines.append((label_of(plain)[0] or plain.strip(), conditions))
    return Model(layout, compiler.shared, codes, lines, tolerance, quantities)
