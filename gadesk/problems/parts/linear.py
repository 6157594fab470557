"""Recognises a typed problem that is linear, and writes it as a linear program."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.encodings.tree import nodes
from gadesk.evaluation.linear import LinearProgram
from gadesk.formulas.compiler import Code, literal
from gadesk.formulas.conditions import variables_in
from gadesk.formulas.programs import Programs, steps_of
from gadesk.problems.parts.model import Model

_LONGEST_TABULATED = 2000


class _NotLinear(Exception):
    pass


@dataclass
class _Sum:
    """A constant plus multiples of columns."""

    constant: float = 0.0
    terms: dict[int, float] = field(default_factory=dict)

    def add(self, other: "_Sum", factor: float) -> "_Sum":
        """In place, or a long sum would take quadratic time."""
        self.constant = _cancelled(self.constant, factor * other.constant)
        for column, coefficient in other.terms.items():
            self.terms[column] = _cancelled(self.terms.get(column, 0.0), factor * coefficient)
            if self.terms[column] == 0:
                del self.terms[column]
        return self

    def times(self, factor: float) -> "_Sum":
        return _Sum().add(self, factor)


def _cancelled(one: float, other: float) -> float:
    """Their sum, without the speck that rounding leaves of 0.3 - 0.1 - 0.2."""
    total = one + other
    return 0.0 if abs(total) < 1e-15 * abs(one) and one % 1 else total


class _Row(NamedTuple):
    """Its sum has to be at most 0 or, if it is equal, within the tolerance of 0."""

    sum: _Sum
    equal: bool = False
    strict: bool = False
    tolerance: float = 0.0
    defines: int | None = None
    """The maximum that it holds up, if any."""


class _Builder:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._variables = [each for each, _ in model.layout.spans for _ in range(each.size)]
        self._bounds = [each.gene_bounds for each in self._variables]
        self._rows: list[_Row] = []
        self._maxima: set[int] = set()
        """Columns that stand for the larger of two sums."""
        self._indicators: dict[int, list[int]] = {}
        """For a choice, a column of 0 or 1 for each of its values."""

    def build(self, sign: float) -> LinearProgram:
        model = self._model
        cost = self._sum_of(model.objectives[0]).times(sign)
        rows = []
        for each in model.conditions:
            # Among whole numbers, the value of a strict comparison is that of a plain one.
            strict = each.strict and each.rounding > 0
            total = self._sum_of(each.difference if strict else each.value)
            rows.append(_Row(total, each.equal, strict, (model.tolerance or 0) * each.equal))
        rows += self._rows
        # A maximum can be a column that lies above both its arguments, but only if all press it down.
        for row in [_Row(cost), *rows]:
            for column, coefficient in row.sum.terms.items():
                if column in self._maxima and column != row.defines and (row.equal or coefficient < 0):
                    raise _NotLinear
        low, high, whole = zip(*self._bounds, strict=True)
        costs = np.zeros(len(low))
        costs[list(cost.terms)] = list(cost.terms.values())
        entries = np.array([value for row in rows for value in row.sum.terms.values()], float)
        most = np.array([row.tolerance - row.sum.constant for row in rows], float)
        if not np.isfinite(np.concatenate([costs, entries, most, [cost.constant]])).all():
            raise _NotLinear
        return LinearProgram(
            costs=costs,
            offset=cost.constant,
            low=np.array(low, float),
            high=np.array(high, float),
            whole=np.array(whole),
            rows=np.array([place for place, row in enumerate(rows) for _ in row.sum.terms], np.int64),
            columns=np.array([column for row in rows for column in row.sum.terms], np.int64),
            entries=entries,
            least=np.array([-row.tolerance - row.sum.constant if row.equal else -math.inf for row in rows]),
            most=most,
            conditions=len(model.conditions),
            strict=np.array([row.strict for row in rows], bool),
        )

    def _sum_of(self, program: Code) -> _Sum:
        stack: list[_Sum] = []
        for code, value, start, end in steps_of(program):
            total: _Sum | None
            if code == nodes.LITERAL:
                total = _Sum(value)
            elif code >= nodes.FIRST_VARIABLE:
                total = self._variable(code - nodes.FIRST_VARIABLE)
            else:
                arguments = [stack.pop() for _ in range(nodes.arities(code))][::-1]
                total = _arithmetic(code, arguments[0], arguments[-1])
                if total is None and end - start <= _LONGEST_TABULATED:
                    total = self._of_one_choice(program[start:end])
                total = total or self._other(code, arguments)
            stack.append(total)
        return stack[0]

    def _variable(self, gene: int) -> _Sum:
        if gene >= len(self._variables):  # A variable's magnitude, as alternatives use.
            raise _NotLinear
        variable = self._variables[gene]
        low, high, _ = self._bounds[gene]
        if low == high:
            return _Sum(float(variable.values(np.array([float(low)]))[0]))
        if variable.scale == "log":  # Its gene is its logarithm.
            raise _NotLinear
        if variable.grid:
            return _Sum(float(variable.grid.origin), {gene: float(variable.grid.step)})
        if variable.is_its_gene:
            return _Sum(0.0, {gene: 1.0})
        return self._tabulated(gene, variable.values(np.arange(high + 1.0)))

    def _of_one_choice(self, program: Code) -> _Sum | None:
        """Whatever depends on one choice alone, such as if(open, 500, 0), is linear in its indicators."""
        genes = list(set(variables_in(program)))
        if len(genes) != 1 or self._variables[genes[0]].type in ("real", "integer"):
            return None
        values = self._variables[genes[0]].values(np.arange(self._bounds[genes[0]][1] + 1.0))
        renamed: Code = []
        for step in steps_of(program):
            renamed += (
                literal(step.value) if step.code == nodes.LITERAL else [min(step.code, nodes.FIRST_VARIABLE)]
            )
        return self._tabulated(genes[0], Programs([renamed])(values[None])[0])

    def _tabulated(self, gene: int, table: Floats) -> _Sum:
        values = table.tolist()
        if len(values) <= 2:
            return _Sum(values[0]).add(_Sum(0.0, {gene: 1.0}), values[-1] - values[0])
        if gene not in self._indicators:
            columns = self._indicators[gene] = [self._column(0, 1, whole=True) for _ in values]
            places = {column: float(place) for place, column in enumerate(columns) if place}
            self._rows.append(_Row(_Sum(-1.0, dict.fromkeys(columns, 1.0)), equal=True))
            self._rows.append(_Row(_Sum(0.0, places | {gene: -1.0}), equal=True))
        return _Sum(0.0, dict(zip(self._indicators[gene], values, strict=True))).times(1)

    def _other(self, code: int, arguments: list[_Sum]) -> _Sum:
        first = arguments[0]
        second = arguments[-1]
        if not (first.terms or second.terms):
            program = [*(step for each in arguments for step in literal(each.constant)), code]
            return _Sum(float(Programs([program])(np.zeros((1, 1)))[0, 0]))
        if code == nodes.ABSOLUTE:
            return self._maximum(first, first.times(-1))
        if code == nodes.MAXIMUM:
            return self._maximum(first, second)
        if code == nodes.MINIMUM:
            return self._maximum(first.times(-1), second.times(-1)).times(-1)
        if code == nodes.ONLY_IF and not second.terms:
            return first if second.constant else _Sum()
        raise _NotLinear

    def _maximum(self, one: _Sum, other: _Sum) -> _Sum:
        column = self._column(-math.inf, math.inf, whole=False)
        self._maxima.add(column)
        self._rows += [_Row(_Sum(0.0, {column: -1.0}).add(each, 1), defines=column) for each in (one, other)]
        return _Sum(0.0, {column: 1.0})

    def _column(self, low: float, high: float, *, whole: bool) -> int:
        self._bounds.append((low, high, whole))
        return len(self._bounds) - 1


def _arithmetic(code: int, first: _Sum, second: _Sum) -> _Sum | None:
    if not math.isfinite(first.constant + second.constant):
        raise _NotLinear
    if code in (nodes.ADD, nodes.SUBTRACT):
        return first.add(second, 1 if code == nodes.ADD else -1)
    if code == nodes.NEGATE:
        return first.times(-1)
    if code == nodes.MULTIPLY and not (first.terms and second.terms):
        return first.times(second.constant) if first.terms else second.times(first.constant)
    if code == nodes.TRUE_DIVIDE and not second.terms and second.constant:
        terms = {column: coefficient / second.constant for column, coefficient in first.terms.items()}
        return _Sum(first.constant / second.constant, terms)
    if code == nodes.POWER and second == _Sum(1.0):
        return first
    return None


def linear_program_of(model: Model, *, maximises: bool) -> LinearProgram | None:
    if len(model.objectives) > 1:
        return None
    try:
        return _Builder(model).build(-1 if maximises else 1)
    except _NotLinear:
        return None
