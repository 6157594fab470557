"""Works out the cells of a workbook, given what some of them hold. Each is worked out once, when needed."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from gadesk.core.errors import InputError
from gadesk.formulas.excel.calling import check_size
from gadesk.formulas.excel.dependence import Dependence, site_of
from gadesk.formulas.excel.evaluation import Evaluation, Sheets
from gadesk.formulas.excel.parser import parse
from gadesk.formulas.excel.references import Site
from gadesk.formulas.excel.spans import Span, Spans
from gadesk.formulas.excel.values import LIVE, Grid, Scalar, Unsupported, Value
from gadesk.formulas.terms import Term
from gadesk.readers.workbooks.addresses import Address, Area, address_text
from gadesk.readers.workbooks.book import Book, CellFormula

_DEEPEST = 8
"""A longer chain of cells is taken up from its far end, so that Python's stack stays low."""
_CLIPPED = 10_000
"""A range of more cells, such as a whole column, is read only as far as the sheet is used."""
_MOST_READ = 30_000_000
_Result = TypeVar("_Result")


class Refusal(InputError):
    """A cell that cannot be worked out."""


class _TooDeep(Exception):
    def __init__(self, address: Address) -> None:
        self.address = address


class Calculation(Sheets):
    """A cell that no change can reach keeps its stored value, whatever its formula is."""

    def __init__(
        self, book: Book, inputs: Mapping[Address, Scalar], bounds: Mapping[Term, Span] | None = None
    ) -> None:
        self.book = book
        self.spans = Spans(bounds or {})
        self.memory: dict[object, Any] = {}
        self.dependence = Dependence(book, inputs)
        self.worked_out: dict[Address, Scalar] = {}
        """Each comes after those that it reads."""
        self._inputs = inputs
        self._values: dict[Address, Scalar] = dict(inputs)
        self._refused: dict[Address, Refusal] = {}
        self._grids: dict[Area, Grid] = {}
        self._extents: dict[str, tuple[int, int]] = {}
        self._open: list[Address] = []
        self._cells_read = 0

    def value_of(self, address: Address) -> Scalar:
        return self._patiently(lambda: self.cell(address))

    def grid_of(self, value: Value, sheet: str) -> Grid:
        return self._patiently(lambda: self._outside(sheet).grid(value))

    def formula(self, text: str, sheet: str) -> Value:
        """What a formula that is in no cell gives. Raises Unsupported."""
        return self._patiently(lambda: self._outside(sheet).value(parse(text)))

    def _outside(self, sheet: str) -> Evaluation:
        return Evaluation(self, Site((sheet, 1, 1), (1, 1)), in_array=True)

    def _patiently(self, work: Callable[[], _Result]) -> _Result:
        postponed: dict[Address, None] = {}
        while True:
            self._open = []
            try:
                if not postponed:
                    return work()
                self.cell(next(reversed(postponed)))
                postponed.popitem()
            except _TooDeep as deep:
                if deep.address in postponed:
                    self._refused[deep.address] = _circular(deep.address)
                postponed[deep.address] = None
            except Refusal:
                if not postponed:
                    raise
                postponed.popitem()  # Whatever needs that cell meets the refusal again.

    def extent(self, sheet: str) -> tuple[int, int]:
        if sheet not in self._extents:
            places = [self.book.page(sheet).extent, *(each[1:] for each in self._inputs if each[0] == sheet)]
            self._extents[sheet] = max(row for row, _ in places), max(column for _, column in places)
        return self._extents[sheet]

    def grid(self, area: Area) -> Grid:
        if area not in self._grids:
            used = area
            if area.size > _CLIPPED:
                rows, columns = self.extent(area.sheet)
                bottom = min(area.bottom, max(rows, area.top)) if area.shape[0] > _CLIPPED else area.bottom
                right = min(area.right, max(columns, area.left)) if area.shape[1] > _CLIPPED else area.right
                used = area._replace(bottom=bottom, right=right)
            check_size(used.size)
            self._grids[area] = Grid(*used.shape, list(map(self.cell, used.addresses())))
            self._cells_read += used.size
        if self._cells_read > _MOST_READ:
            raise Unsupported(f"with it the formulas pass the limit of {_MOST_READ:,} cells read in all")
        return self._grids[area]

    def cell(self, address: Address) -> Scalar:
        if address in self._values:
            return self._values[address]
        stored = self.book.stored(address)
        formula = self.book.formula(address)
        if formula is None or (stored is not None and not self.dependence.affects(address)):
            self._values[address] = stored
            return stored
        if address in self._refused:
            raise self._refused[address].with_traceback(None)
        if address in self._open:
            raise _circular(address)
        if len(self._open) >= _DEEPEST:
            raise _TooDeep(address)
        depth = len(self._open)
        self._open.append(address)
        try:
            self._work_out(address, formula)
        except Refusal as refusal:
            self._refused[address] = refusal
            raise
        del self._open[depth:]
        return self._values[address]

    def _work_out(self, address: Address, formula: CellFormula) -> None:
        area = formula.array or Area.at(address)
        evaluation = Evaluation(self, site_of(address, self.book), in_array=formula.array is not None)
        try:
            value = evaluation.plain(evaluation.value(parse(formula.text)))
        except (Unsupported, RecursionError) as error:
            cause = str(error) if isinstance(error, Unsupported) else "its formula is nested too deeply"
            if self.book.stored(address) is None or not self._is_unchanged(address):
                raise Refusal(cause, address_text(address)) from None
            self._values[address] = self.book.stored(address)
            return
        cells = value.spread(*area.shape) if isinstance(value, Grid) else [value] * area.size
        for each, result in zip(area.addresses(), cells, strict=True):
            if each not in self._inputs:
                self._values[each] = self.worked_out[each] = 0.0 if result is None else result

    def _is_unchanged(self, address: Address) -> bool:
        """Whether all that it reads is as it was when the workbook was saved."""
        areas, hidden = self.dependence.reads(address)
        if hidden:
            return False
        for area in areas:
            try:
                grid = self.grid(area)
            except Unsupported:
                return False
            used = area._replace(bottom=area.top + grid.height - 1, right=area.left + grid.width - 1)
            for each, value in zip(used.addresses(), grid.cells, strict=True):
                if isinstance(value, LIVE) or value != self.book.stored(each):
                    return False
        return True


def _circular(address: Address) -> Refusal:
    return Refusal(
        "it depends on itself, and gadesk does not work out circular references", address_text(address)
    )
