"""The cells to change: their types, their bounds, and the variables that stand for them."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import number
from gadesk.formulas.excel.calculation import Calculation, Refusal
from gadesk.formulas.excel.spans import Span
from gadesk.formulas.excel.values import Areas, Scalar, Unsupported, Value
from gadesk.formulas.terms import Term, variable
from gadesk.problems.parts.variables import LARGEST_WHOLE, MOST_GENES, Variable
from gadesk.problems.workbook.statement import ALL_DIFFERENT, BINARY, Rule, Statement
from gadesk.readers.workbooks.addresses import Address, Area, address_text
from gadesk.readers.workbooks.book import Book
from gadesk.readers.workbooks.values import CellError

MOST_CONDITIONS = 100_000


def value_of(text: str, what: str, sheet: str, calculation: Calculation) -> Value:
    """`what` says which part of the model the text is."""
    try:
        value = calculation.formula(text.removeprefix("="), sheet)
    except Unsupported as error:
        raise InputError(f"{what} cannot be used, since {error}", excerpt(text)) from None
    if value is CellError.REFERENCE:
        raise InputError(f"{what} must not refer to cells or a sheet that have been deleted", excerpt(text))
    if value is CellError.NAME:
        raise InputError(f"{what} must not use a name that the workbook does not define", excerpt(text))
    return value


def cells_in(text: str, what: str, sheet: str, calculation: Calculation, most: int) -> dict[Address, Area]:
    """Each cell once, with the range in which it was given."""
    # Excel shows semicolons between ranges where the comma is the decimal mark.
    value = value_of(text if "'" in text else text.replace(";", ","), what, sheet, calculation)
    if not isinstance(value, Area | Areas):
        raise InputError(f"{what} must be given as cells, such as B2 or B2:D5", excerpt(text))
    areas = value.areas if isinstance(value, Areas) else (value,)
    if sum(area.size for area in areas) > most:
        limit = "a single cell" if most == 1 else f"at most {most:,} cells"
        raise InputError(f"{what} must be {limit}", excerpt(text))
    cells: dict[Address, Area] = {}
    for area in areas:
        for address in area.addresses():
            cells.setdefault(address, area)
    return cells


def right_sides(
    rule: Rule, count: int, sheet: str, calculation: Calculation
) -> tuple[Sequence[Scalar], Area | None]:
    """One for each cell on the left, and their range if they are cells. A row may face a column."""
    value = value_of(rule.right, "the right side of a constraint", sheet, calculation)
    cells = calculation.grid_of(value, sheet).cells
    if len(cells) not in (1, count):
        raise InputError(
            f"has {count:,} on its left, but {len(cells):,} cells on its right", f"the constraint {rule}"
        )
    return list(cells) * (count // len(cells)), value if isinstance(value, Area) else None


@dataclass
class _Cell:
    area: Area
    low: float = -math.inf
    high: float = math.inf
    whole: bool = False
    group: tuple[Address, ...] = ()
    """The cells that are all different, if it is one of them."""


class Decisions:
    def __init__(self, book: Book, statement: Statement) -> None:
        self._book = book
        self._sheet = sheet = statement.sheet
        fixed = Calculation(book, {})
        given = cells_in(statement.variables, "the cells to change", sheet, fixed, MOST_GENES)
        self._cells = {address: _Cell(area) for address, area in given.items()}
        self.lefts = [
            cells_in(rule.left, "the left side of a constraint", sheet, fixed, MOST_CONDITIONS)
            for rule in statement.rules
        ]
        for rule, left in zip(statement.rules, self.lefts, strict=True):
            if not rule.right:
                self._set_type(rule, list(left))
        self.addresses = list(
            dict.fromkeys(each for own, cell in self._cells.items() for each in cell.group or [own])
        )
        """In the order of the genes."""
        self.inputs = {
            address: variable(place, whole=self._cells[address].whole, real=not self._cells[address].whole)
            for place, address in enumerate(self.addresses)
        }
        self.bounding: set[tuple[int, Address]] = set()
        """The rules, by their places, and the cells for which they are bounds and so need no condition."""
        self._find_bounds(statement)

    def area_of(self, address: Address) -> Area:
        return self._cells[address].area

    def _set_type(self, rule: Rule, addresses: list[Address]) -> None:
        for address in addresses:
            cell = self._cells.get(address)
            if cell is None:
                cause = f"is to be {rule.relation}, but it is not one of the cells to change"
                raise InputError(cause, address_text(address))
            cell.whole = True
            if rule.relation == BINARY:
                cell.low, cell.high = 0, 1
            elif rule.relation == ALL_DIFFERENT:
                if cell.group and set(cell.group) != set(addresses):
                    raise InputError(
                        "is in two groups of cells that are all different", address_text(address)
                    )
                cell.group = tuple(addresses)

    def _find_bounds(self, statement: Statement) -> None:
        trial = Calculation(self._book, self.inputs)
        has_lower = set()
        for place, (rule, left) in enumerate(zip(statement.rules, self.lefts, strict=True)):
            if not rule.right or self._cells.keys().isdisjoint(left):
                continue
            try:
                limits, _ = right_sides(rule, len(left), self._sheet, trial)
            except Refusal:  # It may need the very bounds that are being found, and is tried again later.
                continue
            for address, side in zip(left, limits, strict=True):
                cell = self._cells.get(address)
                limit = 0.0 if side is None else side
                if cell and not cell.group and isinstance(limit, float):
                    self.bounding.add((place, address))
                    if rule.relation != "<=":
                        cell.low = max(cell.low, limit)
                        has_lower.add(address)
                    if rule.relation != ">=":
                        cell.high = min(cell.high, limit)
        for address, cell in self._cells.items():
            if statement.non_negative and address not in has_lower:
                cell.low = max(cell.low, 0)
            stated = cell.low, cell.high
            if cell.group:
                cell.low, cell.high = 1, len(cell.group)
            elif cell.whole:
                cell.low, cell.high = -_whole_below(-cell.low), _whole_below(cell.high)
            if not cell.low <= cell.high or cell.low > LARGEST_WHOLE or cell.high < -LARGEST_WHOLE:
                low, high = map(number, stated)
                kind = "whole number" if cell.whole else "number"
                cause = (
                    f"has to be at least {low} and at most {high}, and no {kind} that gadesk can use is both"
                )
                raise InputError(cause, address_text(address))

    @property
    def spans(self) -> dict[Term, Span]:
        return {self.inputs[address]: (cell.low, cell.high) for address, cell in self._cells.items()}

    @property
    def present(self) -> list[float]:
        """A blank cell is 0."""
        stored = map(self._book.stored, self.addresses)
        return [float(value) if isinstance(value, float | bool) else 0.0 for value in stored]

    def variables(self, used: Collection[Term]) -> list[Variable]:
        """A number that affects nothing stays as near to its present value as its bounds allow."""
        variables = []
        for address, present in zip(self.addresses, self.present, strict=True):
            cell = self._cells[address]
            name = address_text(address)
            # Their names are no identifiers, and their ranges have been checked here.
            if cell.group:
                if address == cell.group[0]:
                    variables.append(Variable.model_construct(name=name, type="order", count=len(cell.group)))
            elif cell.whole and (cell.low, cell.high) == (0, 1):
                variables.append(Variable.model_construct(name=name, type="yes_no"))
            else:
                ends = [cell.low, cell.high]
                if self.inputs[address] not in used:
                    ends = [min(max(round(present) if cell.whole else present, cell.low), cell.high)] * 2
                low, high = (float(end) if abs(end) <= LARGEST_WHOLE else None for end in ends)
                kind = "integer" if cell.whole else "real"
                variables.append(Variable.model_construct(name=name, type=kind, low=low, high=high))
        return variables


def _whole_below(limit: float) -> float:
    """A limit that a formula has worked out may fall short of a whole number by rounding."""
    return math.floor(limit + 1e-9) if math.isfinite(limit) else limit
