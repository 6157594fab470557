"""Holds what gadesk works out against the values that the workbook itself has stored."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import number, shorten
from gadesk.formulas.excel.calculation import Calculation, Refusal
from gadesk.formulas.excel.values import Comparing, Either, Scalar
from gadesk.formulas.scheduling import SharedProgram
from gadesk.formulas.terms import Number, Term
from gadesk.readers.workbooks.addresses import Address, address_text
from gadesk.readers.workbooks.book import Book
from gadesk.readers.workbooks.values import CellError, Constant

_AGREEMENT = 1e-7
"""IRR and its like are found by iteration, which Excel ends at about this accuracy."""
_ROUNDING = 1e-11


def agree(value: Scalar, stored: Constant, size: float = 0.0) -> bool:
    """`size` is that of the terms which the value was worked out from. Any error is as good as another."""
    if isinstance(value, CellError) or isinstance(stored, CellError):
        return isinstance(value, CellError) and isinstance(stored, CellError)
    if isinstance(value, float | bool) and isinstance(stored, float | bool):
        return math.isclose(value, stored, rel_tol=_AGREEMENT, abs_tol=max(1e-14, _ROUNDING * size))
    return value == stored


def values_at(cells: Mapping[Address, Scalar], point: Floats) -> dict[Address, Scalar]:
    """What live cells hold where the variables have these values."""
    parts: list[Scalar] = []
    for cell in cells.values():
        parts += (cell.place, cell.cases[-1]) if isinstance(cell, Either) else (cell,)
    terms = [part for part in parts if isinstance(part, Term)]
    numbers = dict(zip(terms, SharedProgram(terms)(point[:, None])[:, 0].tolist(), strict=True))

    def settled(cell: Scalar) -> Scalar:
        if isinstance(cell, Either):
            place = numbers[cell.place]
            return settled(cell.cases[int(place)]) if 0 <= place < len(cell.cases) else CellError.VALUE
        if isinstance(cell, Term):
            return numbers[cell] if math.isfinite(numbers[cell]) else CellError.VALUE
        return cell

    return {address: settled(cell) for address, cell in cells.items()}


def check_against_stored(
    calculation: Calculation, variables: list[Address], point: Floats, magnitude: Callable[[Number], Number]
) -> int:
    """Names the first cell that differs. Returns how many had a stored value to be compared with."""
    book = calculation.book
    cells = {
        address: cell
        for address, cell in calculation.worked_out.items()
        if book.stored(address) is not None and not isinstance(cell, Comparing)
    }
    values = values_at(cells, point)
    doubtful = [address for address, value in values.items() if not agree(value, book.stored(address))]
    terms = {address: cell for address in doubtful if isinstance(cell := cells[address], Term)}
    sizes = SharedProgram(list(map(magnitude, terms.values())))(np.append(point, np.abs(point))[:, None])[
        :, 0
    ]
    size_of = dict(zip(terms, np.nan_to_num(sizes, posinf=0).tolist(), strict=True))
    # The model takes its variables to be numbers of their types, but the cells may be blank or out of bounds.
    as_saved = Calculation(book, {address: book.stored(address) for address in variables})
    for address in doubtful:
        stored, size = book.stored(address), size_of.get(address, 0.0)
        if not agree(values[address], stored, size) and not _agrees_as_saved(as_saved, address, size):
            raise _mismatch(book, address, values[address])
    return len(cells)


def _agrees_as_saved(calculation: Calculation, address: Address, size: float) -> bool:
    try:
        return agree(calculation.value_of(address), calculation.book.stored(address), size)
    except Refusal:
        return False


def _shown(value: Scalar) -> str:
    if isinstance(value, CellError):
        return "an error"
    return number(value, 10) if isinstance(value, float) else excerpt(value)


def _mismatch(book: Book, address: Address, value: Scalar) -> InputError:
    formula = book.formula(address)
    written = f" ={shorten(formula.text, 60)}" if formula and formula.origin == address[1:] else ""
    advice = (
        'The workbook is set to "precision as displayed", which gadesk does not follow; switch that off'
        if book.rounds_as_shown
        else "If its values are out of date, calculate the workbook in Excel (F9) and save it again"
    )
    return InputError(
        f"gadesk works out {_shown(value)} from its formula{written}, but the workbook has "
        f"{_shown(book.stored(address))} there, so no answer could be trusted. {advice}",
        address_text(address),
    )
