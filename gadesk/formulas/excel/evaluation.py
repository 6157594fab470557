"""Works out one formula."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from gadesk.formulas.excel import library
from gadesk.formulas.excel.calling import Context, each_of, merged
from gadesk.formulas.excel.parser import (
    LINK,
    RANGE,
    Call,
    Cells,
    Chain,
    Literal,
    Name,
    Node,
    TablePart,
    parse,
)
from gadesk.formulas.excel.references import Site, cells_of, definition_of, overlap, table_part
from gadesk.formulas.excel.spans import Span, Spans
from gadesk.formulas.excel.values import (
    Areas,
    Choice,
    Failure,
    Grid,
    Scalar,
    Unsupported,
    Value,
    as_truth,
    is_error,
    logical,
    select,
)
from gadesk.formulas.terms import Number, Term
from gadesk.readers.workbooks.addresses import Address, Area
from gadesk.readers.workbooks.book import WHAT_IF, Book
from gadesk.readers.workbooks.values import CellError

_MOST_NESTED_NAMES = 30


class Sheets(ABC):
    """Where a formula finds the values of cells."""

    book: Book
    spans: Spans
    memory: dict[object, Any]

    @abstractmethod
    def cell(self, address: Address) -> Scalar: ...

    @abstractmethod
    def grid(self, area: Area) -> Grid: ...

    @abstractmethod
    def extent(self, sheet: str) -> tuple[int, int]: ...


class Evaluation(Context):
    def __init__(self, sheets: Sheets, site: Site, *, in_array: bool) -> None:
        self._sheets = sheets
        self.book = sheets.book
        self.memory = sheets.memory
        self.site = site
        self.in_array = in_array
        self._bound: dict[str, Value] = {}
        """The names that LET has given."""
        self._depth = 0

    def span(self, number: Number) -> Span:
        return self._sheets.spans.of(number)

    def extent(self, sheet: str) -> tuple[int, int]:
        return self._sheets.extent(sheet)

    def reference(self, text: str) -> Value:
        try:
            node = parse(text)
        except Unsupported:
            return CellError.REFERENCE
        if isinstance(node, Call) and node.name == LINK:
            return self.value(node)
        unshifted = Evaluation(self._sheets, Site(self.site.address, self.site.address[1:]), in_array=True)
        unshifted._depth = self._depth + 1
        value = unshifted.value(node) if isinstance(node, Cells | Name | TablePart) else None
        return value if isinstance(value, Area) else CellError.REFERENCE

    def grid(self, value: Value) -> Grid:
        if isinstance(value, Area):
            return self._sheets.grid(value)
        if isinstance(value, Choice):
            place, grids = value.place, list(map(self.grid, value.cases))
            return each_of(grids, range(len(grids)), lambda cases: select(place, cases))
        if isinstance(value, Areas):
            value = CellError.VALUE
        return value if isinstance(value, Grid) else Grid(1, 1, [value])

    def plain(self, value: Value) -> Scalar | Grid:
        if isinstance(value, Area):
            if value.top == value.bottom and value.left == value.right:
                return self._sheets.cell(value[:3])
            if not self.in_array:
                return self._in_line(value)
        elif isinstance(value, Choice):
            value = Choice(value.place, tuple(map(self.plain, value.cases)))
        elif not isinstance(value, Grid | Areas):
            return value
        grid = self.grid(value)
        return grid.cells[0] if len(grid.cells) == 1 else grid

    def _in_line(self, area: Area) -> Scalar:
        """The cell of a range that is in the formula's own row or column."""
        _, row, column = self.site.address
        height, width = area.shape
        address = area.sheet, area.top if height == 1 else row, area.left if width == 1 else column
        return self._sheets.cell(address) if overlap(area, Area.at(address)) else CellError.VALUE

    def value(self, node: Node) -> Value:
        try:
            if isinstance(node, Cells):
                return cells_of(node, self.site, self.book)
            if isinstance(node, Literal):
                return node.value
            if isinstance(node, Chain):
                value = self.value(node.first)
                for sign, operand in node.links:
                    value = self._operate(sign, value, self.value(operand))
                return value
            if isinstance(node, Call):
                return self._call(node)
            return self._named(node) if isinstance(node, Name) else table_part(node, self.site, self.book)
        except Failure as failure:
            return failure.error

    def _operate(self, sign: str, left: Value, right: Value) -> Value:
        left, right = self.plain(left), self.plain(right)
        # Most of a model is this, so it goes round the general way of calling.
        if isinstance(left, Term | float) and isinstance(right, Term | float) and sign in library.PLAIN_SIGNS:
            result = library.PLAIN_SIGNS[sign](left, right)
            if isinstance(result, Term):
                return result
        return library.FUNCTIONS[sign](self, (left, right))

    def _named(self, node: Name) -> Value:
        if node.name.lower() in self._bound:
            return self._bound[node.name.lower()]
        if self._depth > _MOST_NESTED_NAMES:
            raise Unsupported(f"the name {node.name} is defined in terms of itself")
        inner = Evaluation(self._sheets, self.site.for_names(), in_array=True)
        inner._depth = self._depth + 1
        return inner.value(definition_of(node, self.site, self.book))

    def _as_array(self, node: Node) -> Value:
        was = self.in_array
        self.in_array = True
        value = self.value(node)
        self.in_array = was
        return value

    def _call(self, node: Call) -> Value:
        name, arguments = node
        if name == "IF" and 2 <= len(arguments) <= 3:
            return self._if(*arguments)
        if name in ("IFERROR", "IFNA") and len(arguments) == 2:
            tried = self.plain(self.value(arguments[0]))
            if not isinstance(tried, Grid) and is_error(tried) == 0:
                return 0.0 if tried is None else tried
            return library.FUNCTIONS[name](self, (tried, self.value(arguments[1])))
        if name == "LET" and len(arguments) % 2:
            return self._let(arguments)
        if name == "SINGLE" and len(arguments) == 1:
            value = self._as_array(arguments[0])
            return self._in_line(value) if isinstance(value, Area) else self.grid(value).cells[0]
        function = library.FUNCTIONS.get(name)
        if function is None:
            raise Unsupported(_why_not(name))
        if len(arguments) not in function.counts:
            raise Unsupported(f"it gives {name} a number of arguments that gadesk does not support")
        if name == RANGE:  # Its ends have to stay references, even where a live number picks them.
            arguments = tuple(map(_as_reference, arguments))
        given = [
            self._as_array(argument) if function.wants_array(place) else self.value(argument)
            for place, argument in enumerate(arguments)
        ]
        return function(self, given)

    def _if(self, test: Node, then: Node, otherwise: Node | None = None) -> Value:
        """Where the test is fixed, the other branch is never looked at."""

        def branch(node: Node | None) -> Value:
            value = False if node is None else self.value(node)
            return 0.0 if value is None else value

        condition = self.plain(self.value(test))
        if isinstance(condition, Grid):
            return library.FUNCTIONS["IF"](
                self, (condition, self.grid(branch(then)), self.grid(branch(otherwise)))
            )
        truth = as_truth(condition)
        if not isinstance(truth, Term):
            return branch(then if truth else otherwise)
        branches = [branch(otherwise), branch(then)]
        if any(
            isinstance(each, Grid | Choice) or (isinstance(each, Area) and each.size > 1) for each in branches
        ):
            return merged(truth, branches)
        return library.FUNCTIONS["IF"](self, (logical(truth), *branches[::-1]))

    def _let(self, arguments: Sequence[Node]) -> Value:
        outer = self._bound
        self._bound = dict(outer)
        for name, node in zip(arguments[:-1:2], arguments[1::2], strict=True):
            if not isinstance(name, Name):
                raise Unsupported("its LET has something other than a name where one belongs")
            self._bound[name.name.lower()] = self._as_array(node)
        value = self.value(arguments[-1])
        self._bound = outer
        return value


def _as_reference(node: Node) -> Node:
    is_index = isinstance(node, Call) and node.name == "INDEX"
    return Call(library.INDEX_AS_REFERENCE, node.arguments) if is_index and isinstance(node, Call) else node


def _why_not(name: str) -> str:
    if name == LINK:
        return "it reads another workbook, and gadesk follows no links"
    if name == WHAT_IF:
        return "it is part of a what-if data table, which gadesk does not work out"
    if name in ("RAND", "RANDBETWEEN", "RANDARRAY", "NOW", "TODAY"):
        return f"it uses {name}, which gives another value each time"
    return f"it uses {name}, which is a macro or a function that gadesk does not support"
