"""Makes a model of a workbook's live cells."""

import math
from functools import lru_cache

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import number
from gadesk.encodings.tree import nodes
from gadesk.formulas.conditions import Condition, comparison
from gadesk.formulas.excel.calculation import Calculation
from gadesk.formulas.excel.values import LIVE, Comparing, Either, Scalar, as_number, number_by_cases
from gadesk.formulas.scheduling import SharedProgram
from gadesk.formulas.sharing import Shared
from gadesk.formulas.terms import Number, Term, apply, in_order
from gadesk.problems.parts.model import Model
from gadesk.problems.parts.open_ranges import with_ranges
from gadesk.problems.parts.variables import Layout
from gadesk.problems.workbook.checking import check_against_stored, values_at
from gadesk.problems.workbook.decisions import Decisions, cells_in, right_sides
from gadesk.problems.workbook.labels import Labels
from gadesk.problems.workbook.statement import Rule, Statement, book_of
from gadesk.readers.workbooks.addresses import Address, Area, address_text
from gadesk.readers.workbooks.book import Book
from gadesk.readers.workbooks.values import CellError

_NO_LIMIT = 1e30
"""Solver's users write a huge number for a limit that is not there."""
_POINTS_TRIED = 1000


class WorkbookModel:
    """Raises InputError, which names the cell, if the model cannot be trusted or makes no sense."""

    def __init__(self, book: Book, statement: Statement) -> None:
        self.book = book
        self.statement = statement
        decisions = Decisions(book, statement)
        self.addresses = decisions.addresses
        self.present = np.array(decisions.present)
        self._labels = Labels(book, statement.sheet)
        self._calculation = Calculation(book, decisions.inputs, decisions.spans)
        self._shared = Shared(list(decisions.inputs.values()))
        self._needed: dict[str, Term] = {}
        """The live numbers of the goal and the constraints, by where they are."""

        self.goal_name = ""
        goal = self._goal() if statement.objective else 0.0
        self._goal_term = goal
        objective = apply(nodes.ABSOLUTE, goal - statement.value) if statement.goal == "reach" else goal
        lines = []
        for place, (rule, left) in enumerate(zip(statement.rules, decisions.lefts, strict=True)):
            skipped = {address for address in left if (place, address) in decisions.bounding}
            if rule.right and len(skipped) < len(left):
                lines.append((str(rule), self._conditions(rule, left, skipped)))
        self.worked_out = self._calculation.worked_out
        self.live_cells = sum(isinstance(cell, LIVE) for cell in self.worked_out.values())
        self.checked_cells = check_against_stored(
            self._calculation, self.addresses, self.present, self._shared.magnitude
        )

        used = set(in_order(list(self._needed.values())))
        names = [self._labels.name(address, decisions.area_of(address)) for address in self.addresses]
        layout = Layout(decisions.variables(used), names)
        model = Model(layout, self._shared, [self._shared.reference(objective)], lines)
        self.model = with_ranges(model, self.present)
        self._check_defined()

    def goal_at(self, values: Floats) -> float:
        """The goal cell's value."""
        return float(SharedProgram([self._goal_term])(values[:, None])[0, 0])

    def _goal(self) -> Term:
        statement = self.statement
        (address,) = cells_in(statement.objective, "the goal", statement.sheet, self._calculation, 1)
        self.goal_name = self._labels.name(address)
        goal = self._number(self._calculation.value_of(address), address_text(address), "the goal")
        if not isinstance(goal, Term):
            held = "is empty" if self.book.stored(address) is None else "holds no formula"
            reason = "its formula does not depend on them" if self.book.formula(address) else f"it {held}"
            cause = (
                f"is the goal, but the cells to change ({statement.variables}) have no effect on it: {reason}"
            )
            raise InputError(cause, address_text(address))
        return goal

    def _number(self, value: Scalar, place: str, role: str) -> Number:
        if isinstance(value, str | CellError | Comparing):
            held = f"the error {value.value}" if isinstance(value, CellError) else "text"
            held = f"the text {excerpt(value)}" if isinstance(value, str) else held
            raise InputError(f"is {role}, but holds {held}, whatever the cells to change hold", place)
        if isinstance(value, Either):
            result = number_by_cases(
                value, lambda case: math.nan if isinstance(case, str) else as_number(case)
            )
        else:
            result = as_number(value)
        if isinstance(result, Term):
            self._needed[place] = result
        return result

    def _conditions(self, rule: Rule, left: dict[Address, Area], skipped: set[Address]) -> list[Condition]:
        sheet, shared = self.statement.sheet, self._shared
        rights, area = right_sides(rule, len(left), sheet, self._calculation)
        facing = (
            list(area.addresses()) * (len(left) // area.size) if area and area.size <= len(left) else None
        )
        role = f"part of the constraint {rule}"
        conditions = []
        for place, address in enumerate(left):
            if address in skipped:
                continue
            own = self._number(self._calculation.value_of(address), address_text(address), role)
            other = self._number(rights[place], address_text(facing[place]) if facing else rule.right, role)
            if isinstance(other, float):
                if {"<=": other, ">=": -other}.get(rule.relation, 0) >= _NO_LIMIT:
                    continue
                limit = number(other)
            else:
                limit = address_text(facing[place], sheet) if facing else rule.right
            name = f"{self._labels.name(address, left[address])} {rule.relation} {limit}"
            sign = "==" if rule.relation == "=" else rule.relation
            condition = comparison(name, shared.reference(own), sign, shared.reference(other), shared)
            # Two fixed numbers that agree but for rounding say nothing about the cells to change.
            if isinstance(own, Term) or isinstance(other, Term) or not _holds(own, rule.relation, other):
                conditions.append(condition)
        return conditions

    def _check_defined(self) -> None:
        """A cell that is an error now, and at every point that is tried, will be so throughout a search."""
        program = SharedProgram(list(self._needed.values()))
        defined = np.isfinite(program(self.present[:, None])[:, 0])
        if defined.all():
            return
        layout = self.model.layout
        inputs = layout.inputs(layout.encoding().random(_POINTS_TRIED, 0))
        defined |= np.isfinite(program(inputs)).any(axis=1)
        for (place, term), is_defined in zip(self._needed.items(), defined, strict=True):
            if not is_defined:
                raise InputError(
                    f"is an error or text now, and at each of {_POINTS_TRIED:,} other points that were tried."
                    f"{self._source_of(term, place)} Mend that, or give the cells to change values "
                    "for which it is a number",
                    place,
                )

    def _source_of(self, term: Term, place: str) -> str:
        """The first cell in which the error arises."""
        parts = set(in_order([term]))
        cells = self.worked_out
        feeding = {
            address: cell for address, cell in cells.items() if isinstance(cell, Term) and cell in parts
        }
        values = values_at(feeding, self.present)
        first = next((address_text(each) for each in values if isinstance(values[each], CellError)), place)
        return "" if first == place else f" The error begins in {first}."


def _holds(left: float, relation: str, right: float) -> bool:
    is_equal = math.isclose(left, right, rel_tol=1e-12)
    return is_equal or (relation == "<=" and left < right) or (relation == ">=" and left > right)


@lru_cache(4)
def compiled(content: bytes, statement: Statement) -> WorkbookModel:
    """Every edit of a recipe loads its task anew, which must not cost another compilation."""
    return WorkbookModel(book_of(content), statement)
