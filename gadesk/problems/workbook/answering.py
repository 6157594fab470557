"""Writes an answer into a copy of the workbook, in which no cell shows a stale number."""

from collections.abc import Mapping

from gadesk.formulas.excel.calculation import Calculation, Refusal
from gadesk.formulas.excel.values import LIVE
from gadesk.problems.workbook.checking import agree
from gadesk.readers.workbooks.addresses import Address
from gadesk.readers.workbooks.book import Book
from gadesk.readers.workbooks.filling import filled_copy
from gadesk.readers.workbooks.values import Constant


def _value(calculation: Calculation, address: Address) -> Constant:
    """None if gadesk cannot work it out."""
    try:
        value = calculation.value_of(address)
    except Refusal:
        return None
    return None if isinstance(value, LIVE) else value


def solved_copy(book: Book, values: Mapping[Address, float]) -> bytes:
    """A cell that the answer may change gets its new value. Where gadesk cannot work that out, or does not
    get the stored value from the old inputs, the cell is left without one until Excel calculates it."""
    before = Calculation(book, {address: book.stored(address) for address in values})
    after = Calculation(book, values)
    results = {}
    for sheet in book.sheets:
        page = book.page(sheet)
        size = max((abs(value) for value in page.values.values() if isinstance(value, float)), default=0.0)
        for place in page.formulas:
            address = (sheet, *place)
            stored = page.values.get(place)
            if address not in values and (stored is None or after.dependence.affects(address)):
                is_understood = stored is None or agree(_value(before, address), stored, min(size, 1e6))
                results[address] = _value(after, address) if is_understood else None
    return filled_copy(book.content, values, results)
