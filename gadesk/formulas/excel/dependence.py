"""Tells from the references alone which cells a change may reach. No others have to be worked out."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from gadesk.formulas.excel.parser import RANGE, Call, Cells, Name, Node, TablePart, parse, walk
from gadesk.formulas.excel.references import Site, cells_of, definition_of, table_part
from gadesk.formulas.excel.values import Failure, Unsupported
from gadesk.readers.workbooks.addresses import Address, Area
from gadesk.readers.workbooks.book import Book

_HIDING = ("OFFSET", "INDIRECT", RANGE)
"""These read cells that the formula does not name."""


class Reads(NamedTuple):
    areas: list[Area]
    hidden: bool
    """Whether it may read other cells too."""


def site_of(address: Address, book: Book) -> Site:
    """All the cells of an array formula are worked out at its first."""
    formula = book.formula(address)
    assert formula is not None
    return Site(formula.array.corner if formula.array else address, formula.origin)


class Dependence:
    def __init__(self, book: Book, changing: Collection[Address]) -> None:
        self._book = book
        self._changing = changing
        self._affected: dict[Address | Area, bool] = dict.fromkeys(changing, True)
        self._columns: dict[str, dict[int, list[int]]] = {}

    def affects(self, address: Address) -> bool:
        if address not in self._affected:
            self._explore(address)
        return self._affected[address]

    def reads(self, address: Address) -> Reads:
        formula = self._book.formula(address)
        if formula is None:
            return Reads([], False)
        areas: list[Area] = []
        try:
            hidden = self._collect(parse(formula.text), site_of(address, self._book), areas, set())
        except Unsupported:
            hidden = True
        return Reads(areas, hidden)

    def _collect(self, root: Node, site: Site, areas: list[Area], names: set[Name]) -> bool:
        hidden = False
        for node in walk(root):
            if isinstance(node, Call):
                hidden |= node.name in _HIDING or _is_resized(node)
            elif isinstance(node, Cells | TablePart | Name):
                with suppress(Failure):
                    if isinstance(node, Cells):
                        found = cells_of(node, site, self._book)
                        areas += [found] if isinstance(found, Area) else found.areas
                    elif isinstance(node, TablePart):
                        areas.append(table_part(node, site, self._book))
                    elif node not in names:
                        names.add(node)
                        definition = definition_of(node, site, self._book)
                        hidden |= self._collect(definition, site.for_names(), areas, names)
        return hidden

    def _members(self, area: Area) -> Iterator[Address]:
        """Those that hold a formula or may change."""
        if area.sheet not in self._columns:
            columns = self._columns[area.sheet] = {}
            own = {address[1:] for address in self._changing if address[0] == area.sheet}
            for row, column in sorted(own.union(self._book.page(area.sheet).formulas)):
                columns.setdefault(column, []).append(row)
        columns = self._columns[area.sheet]
        for column in range(area.left, area.right + 1):
            rows = columns.get(column, [])
            for row in rows[bisect_left(rows, area.top) : bisect_right(rows, area.bottom)]:
                yield area.sheet, row, column

    def _explore(self, start: Address) -> None:
        """Goes back to all that it reads, and then forward from whatever changes. Circles do no harm."""
        affected = self._affected
        readers: dict[Address | Area, list[Address | Area]] = {start: []}
        waiting: list[Address | Area] = [start]
        reached: list[Address | Area] = []
        while waiting:
            item = waiting.pop()
            sources: list[Address | Area]
            if isinstance(item, Area):
                sources, hidden = self._parts(item, readers), False
            else:
                areas, hidden = self.reads(item)
                sources = [area.corner if area.size == 1 else area for area in areas]
            if hidden or any(affected.get(source) for source in sources):
                reached.append(item)
                continue
            for source in sources:
                if source not in affected:
                    if source not in readers:
                        readers[source] = []
                        waiting.append(source)
                    readers[source].append(item)
        affected.update(dict.fromkeys(readers, False))
        while reached:
            item = reached.pop()
            if not affected[item]:
                affected[item] = True
                reached += readers[item]

    def _parts(self, area: Area, met: Collection[Address | Area]) -> list[Address | Area]:
        """A running total reads one more row than the last did, which need not be gone through again."""
        upper = area._replace(bottom=area.bottom - 1)
        if upper in met or upper in self._affected:
            return [upper, *self._members(area._replace(top=area.bottom))]
        return list(self._members(area))


def _is_resized(call: Call) -> bool:
    """SUMIF stretches its last range to the shape of its first."""
    if call.name not in ("SUMIF", "AVERAGEIF") or len(call.arguments) < 3:
        return False
    ranges = [node.edges for node in call.arguments[::2] if isinstance(node, Cells)]
    return len({(bottom - top, right - left) for top, left, bottom, right in ranges}) > 1
