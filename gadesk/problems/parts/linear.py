"""Recognises a model that is linear, and writes it as a linear program."""

import math
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.encodings.tree import nodes
from gadesk.evaluation.linear import LinearProgram
from gadesk.formulas.conditions import Condition, variables_in
from gadesk.formulas.machine import FINITE, LIST, OTHERWISE, PICK
from gadesk.formulas.programs import Programs
from gadesk.formulas.scheduling import SharedProgram
from gadesk.formulas.steps import Code, literal, steps_of
from gadesk.formulas.terms import Number, Term, in_order
from gadesk.problems.parts.linear_sums import NotLinear, Sum, arithmetic
from gadesk.problems.parts.linear_switches import Switches
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.variables import Variable

_LONGEST_TABULATED = 2000
_MOST_TABULATED = 64
"""The most values of a whole number that each get a column."""


class _Row(NamedTuple):
    """Its sum has to be at most 0 or, if it is equal, within the tolerance of 0."""

    sum: Sum
    equal: bool = False
    strict: bool = False
    tolerance: float = 0.0
    defines: int | None = None
    """The maximum that it holds up, if any."""


def _bounds_of(variable: Variable) -> tuple[float, float, bool]:
    """The solver needs no range where the user gave none."""
    low, high, whole = variable.gene_bounds
    if not variable.is_open:
        return low, high, whole
    return -math.inf if variable.low is None else low, math.inf if variable.high is None else high, whole


def _plain_parts(variable: Variable) -> list[Variable]:
    """A pick or shares are plain numbers to the solver, with rows that tie them together."""
    if variable.type == "pick":
        return [Variable.model_construct(name=variable.name, type="yes_no")] * variable.size
    if variable.type != "shares":
        return [variable] * variable.size
    return [
        Variable.model_construct(name=variable.name, low=low, high=high)
        for low, high, _ in variable.bounds_of_genes
    ]


class _Builder:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._variables = [part for each, _ in model.layout.spans for part in _plain_parts(each)]
        self._bounds = list(map(_bounds_of, self._variables))
        self._rows: list[_Row] = []
        self._maxima: set[int] = set()
        """Columns that stand for the larger of two sums."""
        self._indicators: dict[int, list[int]] = {}
        """For a choice, a column of 0 or 1 for each of its values."""
        self._sums: dict[Term, Sum | None] = {}
        self._lone: dict[Term, int] = {}
        """For a term that depends on one gene alone, which has few values, that gene."""
        self._steps: dict[int, float] = {}
        """For a share whose gene counts steps, the step."""
        for variable, span in model.layout.spans:
            self._tie_together(variable, range(span.start, span.stop))
        self._switches = Switches(self._bounds, lambda total: self._rows.append(_Row(total)))
        self._add_up_terms()

    def _tie_together(self, variable: Variable, genes: range) -> None:
        shares = variable.shares
        if not shares and variable.type != "pick":
            return
        total = shares.total if shares else float(variable.choose or 0)
        self._rows.append(_Row(Sum(-total, dict.fromkeys(genes, 1.0)), equal=True))
        if shares and shares.step:
            self._steps |= dict.fromkeys(genes, shares.step)
            self._bounds[genes.start : genes.stop] = variable.bounds_of_genes
        if shares and shares.held:
            held = [self._column(0, 1, whole=True) for _ in genes]
            self._rows.append(_Row(Sum(-float(variable.choose or 0), dict.fromkeys(held, 1.0))))
            for gene, column, low, high in zip(
                genes, held, shares.low.tolist(), shares.high.tolist(), strict=True
            ):
                self._rows.append(_Row(Sum(0.0, {gene: 1.0, column: -high}).times(1)))
                self._rows += [_Row(Sum(0.0, {gene: -1.0, column: low}))] if low else []

    def build(self, sign: float) -> LinearProgram:
        model = self._model
        cost = self._sum_of(model.objectives[0]).times(sign)
        rows = [self._row_of(each) for each in model.conditions] + self._rows
        # A maximum can be a column that lies above both its arguments, but only if all press it down.
        for row in [_Row(cost), *rows]:
            for column, coefficient in row.sum.terms.items():
                if column in self._maxima and column != row.defines and (row.equal or coefficient < 0):
                    raise NotLinear
        return self._program(cost, rows)

    def relaxed(self) -> LinearProgram:
        """Without an objective, and with only those constraints that are linear."""
        rows = []
        for condition in self._model.conditions:
            with suppress(NotLinear):
                row = self._row_of(condition)
                if all(map(math.isfinite, (row.sum.constant, *row.sum.terms.values()))):
                    rows.append(row)
        return self._program(Sum(), rows + self._rows)

    def _row_of(self, condition: Condition) -> _Row:
        if condition.implied:
            return _Row(Sum())
        # Among whole numbers, the value of a strict comparison is that of a plain one.
        strict = condition.strict and condition.rounding > 0
        total = self._sum_of(condition.difference if strict else condition.value)
        return _Row(total, condition.equal, strict, (self._model.tolerance or 0) * condition.equal)

    def _program(self, cost: Sum, rows: list[_Row]) -> LinearProgram:
        low, high, whole = zip(*self._bounds, strict=True)
        costs = np.zeros(len(low))
        costs[list(cost.terms)] = list(cost.terms.values())
        entries = np.array([value for row in rows for value in row.sum.terms.values()], float)
        most = np.array([row.tolerance - row.sum.constant for row in rows], float)
        if not np.isfinite(np.concatenate([costs, entries, most, [cost.constant]])).all():
            raise NotLinear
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
            conditions=len(rows) - len(self._rows),
            strict=np.array([row.strict for row in rows], bool),
        )

    def _sum_of(self, program: Code) -> Sum:
        stack: list[Sum] = []
        for code, value, start, end in steps_of(program):
            total: Sum | None
            if code == nodes.LITERAL:
                total = Sum(value)
            elif code < 0:
                total = self._of_number(self._model.shared.term(code)).times(1)
            elif code >= nodes.FIRST_VARIABLE:
                total = self._variable(code - nodes.FIRST_VARIABLE)
            else:
                arguments = [stack.pop() for _ in range(nodes.arities(code))][::-1]
                total = arithmetic(code, arguments[0], arguments[-1])
                if total is None and end - start <= _LONGEST_TABULATED:
                    total = self._of_one_choice(program[start:end])
                total = total or self._other(code, arguments)
            stack.append(total)
        return stack[0]

    def _add_up_terms(self) -> None:
        """Finds the sum of each shared term, or None if it is not linear."""
        model = self._model
        if not model.shared.terms:
            return
        programs = [*model.objectives, *(each.difference for each in model.conditions)]
        steps = [step.code for program in programs for step in steps_of(program)]
        roots = [model.shared.term(step) for step in steps if step < 0]
        order = in_order(roots)
        uses = Counter([*roots, *(part for term in order for part in term.parts)])
        for term in order:
            live = [part for part in term.parts if isinstance(part, Term)]
            # A list of one step has only fixed numbers in it.
            genes = {self._lone.get(part) for part in live if part.code != LIST or part.size > 1}
            if not term.parts and self._has_few_values(term.code - nodes.FIRST_VARIABLE):
                genes = {term.code - nodes.FIRST_VARIABLE}
            if len(genes) == 1 and (gene := genes.pop()) is not None:
                self._lone[term] = gene
            try:
                self._sums[term] = self._of_term(term, uses)
            except NotLinear:
                self._sums[term] = None

    def _has_few_values(self, gene: int) -> bool:
        if not 0 <= gene < len(self._variables):
            return False
        low, high, whole = self._bounds[gene]
        if gene in self._steps:
            return False
        return whole and low == 0 and high < _MOST_TABULATED and self._variables[gene].type != "order"

    def _of_term(self, term: Term, uses: Counter[Number]) -> Sum | None:
        if term.code >= nodes.FIRST_VARIABLE:
            return self._variable(term.code - nodes.FIRST_VARIABLE)
        is_lone = term in self._lone
        inner = [self._sums[part] for part in term.parts if isinstance(part, Term)]
        if term.code == LIST or (is_lone and None in inner):  # It is tabulated once something needs it.
            return None
        if term.code in (FINITE, OTHERWISE):
            return self._of_number(term.parts[0]).times(1)
        parts = term.parts
        if term.code == PICK and isinstance(parts[1], Term) and len(parts[1].parts) == 2:
            return self._switches.choice(*map(self._of_number, (parts[0], *parts[1].parts)))
        arguments = list(map(self._of_number, parts))
        if term.code == nodes.ADD and len(arguments[0].terms) < len(arguments[1].terms):
            parts, arguments = parts[::-1], arguments[::-1]
        if term.code in (nodes.ADD, nodes.SUBTRACT, nodes.POWER) and (uses[parts[0]] > 1 or is_lone):
            arguments[0] = arguments[0].times(1)
        total = arithmetic(term.code, arguments[0], arguments[-1])
        if total or is_lone:
            return total
        if term.code in (nodes.LESS, nodes.AT_MOST, nodes.EQUAL):
            return self._switches.comparison(term.code, *arguments)
        if term.code == nodes.MULTIPLY:
            return self._switches.product(arguments)
        return self._other(term.code, arguments)

    def _of_number(self, number: Number) -> Sum:
        if not isinstance(number, Term):
            return Sum(number)
        total = self._sums.get(number)
        if total is None and number in self._lone and number.code != LIST:
            gene = self._lone[number]
            inputs = np.zeros((gene + 1, int(self._bounds[gene][1]) + 1))
            inputs[gene] = self._variables[gene].values(np.arange(float(inputs.shape[1])))
            total = self._sums[number] = self._tabulated(gene, SharedProgram([number])(inputs)[0])
        if total is None:
            raise NotLinear
        return total

    def _variable(self, gene: int) -> Sum:
        if gene >= len(self._variables):  # A variable's magnitude, as alternatives use.
            raise NotLinear
        variable = self._variables[gene]
        low, high, _ = self._bounds[gene]
        if variable.type == "order":
            raise NotLinear
        if gene in self._steps:
            return Sum(0.0, {gene: self._steps[gene]})
        if low == high:
            return Sum(float(variable.values(np.array([float(low)]))[0]))
        if variable.scale == "log" or variable.stretch:  # Its value is not linear in its gene.
            raise NotLinear
        if variable.grid:
            return Sum(float(variable.grid.origin), {gene: float(variable.grid.step)})
        if variable.is_its_gene:
            return Sum(0.0, {gene: 1.0})
        return self._tabulated(gene, variable.values(np.arange(high + 1.0)))

    def _of_one_choice(self, program: Code) -> Sum | None:
        """Whatever depends on one choice alone, such as if(open, 500, 0), is linear in its indicators."""
        genes = list(set(variables_in(program)))
        if len(genes) != 1 or self._variables[genes[0]].type in ("real", "integer", "order"):
            return None
        if any(step.code < 0 for step in steps_of(program)):
            return None
        values = self._variables[genes[0]].values(np.arange(self._bounds[genes[0]][1] + 1.0))
        renamed: Code = []
        for step in steps_of(program):
            renamed += (
                literal(step.value) if step.code == nodes.LITERAL else [min(step.code, nodes.FIRST_VARIABLE)]
            )
        return self._tabulated(genes[0], Programs([renamed])(values[None])[0])

    def _tabulated(self, gene: int, table: Floats) -> Sum:
        values = table.tolist()
        if len(values) <= 2:
            return Sum(values[0]).add(Sum(0.0, {gene: 1.0}), values[-1] - values[0])
        if gene not in self._indicators:
            columns = self._indicators[gene] = [self._column(0, 1, whole=True) for _ in values]
            places = {column: float(place) for place, column in enumerate(columns) if place}
            self._rows.append(_Row(Sum(-1.0, dict.fromkeys(columns, 1.0)), equal=True))
            self._rows.append(_Row(Sum(0.0, places | {gene: -1.0}), equal=True))
        return Sum(0.0, dict(zip(self._indicators[gene], values, strict=True))).times(1)

    def _other(self, code: int, arguments: list[Sum]) -> Sum:
        first = arguments[0]
        second = arguments[-1]
        if not (first.terms or second.terms):
            program = [*(step for each in arguments for step in literal(each.constant)), code]
            return Sum(float(Programs([program])(np.zeros((1, 1)))[0, 0]))
        if code == nodes.ABSOLUTE:
            return self._maximum(first, first.times(-1))
        if code == nodes.MAXIMUM:
            return self._maximum(first, second)
        if code == nodes.MINIMUM:
            return self._maximum(first.times(-1), second.times(-1)).times(-1)
        if code == nodes.ONLY_IF and not second.terms:
            return first if second.constant else Sum()
        raise NotLinear

    def _maximum(self, one: Sum, other: Sum) -> Sum:
        column = self._column(-math.inf, math.inf, whole=False)
        self._maxima.add(column)
        self._rows += [_Row(Sum(0.0, {column: -1.0}).add(each, 1), defines=column) for each in (one, other)]
        return Sum(0.0, {column: 1.0})

    def _column(self, low: float, high: float, *, whole: bool) -> int:
        self._bounds.append((low, high, whole))
        return len(self._bounds) - 1


def linear_program_of(model: Model, *, maximises: bool) -> LinearProgram | None:
    if len(model.objectives) > 1:
        return None
    try:
        return _Builder(model).build(-1 if maximises else 1)
    except NotLinear:
        return None


def linear_constraints_of(model: Model) -> LinearProgram:
    return _Builder(model).relaxed()
