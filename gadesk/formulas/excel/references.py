"""Finds the cells that a reference, a defined name or a part of a table stands for."""

import re
from typing import NamedTuple

from gadesk.formulas.excel.parser import Cells, Name, Node, TablePart, parse
from gadesk.formulas.excel.values import Areas, Failure
from gadesk.readers.workbooks.addresses import LAST_COLUMN, LAST_ROW, Address, Area, Place
from gadesk.readers.workbooks.book import Book, NamedTable
from gadesk.readers.workbooks.values import CellError

_ITEM = re.compile(r"\[((?:[^\[\]']|'.)*)\]")


class Site(NamedTuple):
    """Where a formula is worked out."""

    address: Address
    origin: Place
    """The cell for which its references were written."""

    def for_names(self) -> "Site":
        """A defined name's references are written as if for A1."""
        return Site(self.address, (1, 1))


def cells_of(node: Cells, site: Site, book: Book) -> Area | Areas:
    home, row, column = site.address
    top, left, bottom, right = node.edges
    if (row, column) != site.origin:
        shifts = (row - site.origin[0], column - site.origin[1]) * 2
        top, left, bottom, right = (
            (edge + shift - 1) % last + 1 if moves else edge
            for edge, shift, moves, last in zip(
                node.edges, shifts, node.moving, (LAST_ROW, LAST_COLUMN) * 2, strict=True
            )
        )
    edges = min(top, bottom), min(left, right), max(top, bottom), max(left, right)
    if node.sheet is None:
        return Area(home, *edges)
    ends = [book.sheet_named(name) for name in node.sheet.split(":")]
    if ends[0] is None or ends[-1] is None:
        raise Failure(CellError.REFERENCE)
    if len(ends) == 1:
        return Area(ends[0], *edges)
    first, last = sorted((book.sheets.index(ends[0]), book.sheets.index(ends[-1])))
    return Areas(tuple(Area(sheet, *edges) for sheet in book.sheets[first : last + 1]))


def definition_of(node: Name, site: Site, book: Book) -> Node:
    """A sheet's own name hides the workbook's."""
    name = node.name.lower()
    sheet = site.address[0] if node.sheet is None else book.sheet_named(node.sheet)
    formula = book.names.get((sheet, name)) or book.names.get((None, name))
    if formula:
        return parse(formula)
    if name in book.tables:
        return TablePart(name, "")
    raise Failure(CellError.NAME)


def _table_at(address: Address, book: Book) -> NamedTable | None:
    return next((each for each in book.tables.values() if overlap(each.area, Area.at(address))), None)


def table_part(node: TablePart, site: Site, book: Book) -> Area:
    table = book.tables.get(node.table.lower()) if node.table else _table_at(site.address, book)
    if table is None:
        raise Failure(CellError.NAME)
    area = table.area
    first, last = area.top + table.header_rows, area.bottom - table.total_rows
    row = site.address[1]
    known = {
        "#all": (area.top, area.bottom),
        "#data": (first, last),
        "#headers": (area.top, first - 1),
        "#totals": (last + 1, area.bottom),
        "#this row": (max(row, first), min(row, last)),
    }
    selector = node.selector.strip().removeprefix("@")
    items = _ITEM.findall(selector) if selector.lstrip().startswith("[") else [selector] if selector else []
    if node.selector.strip().startswith("@"):
        items.append("#this row")
    rows = [known[item.lower()] for item in items if item.lower() in known] or [known["#data"]]
    headings = [heading.lower() for heading in table.columns]
    names = [re.sub(r"'(.)", r"\1", item).lower() for item in items if item.lower() not in known]
    top, bottom = min(each[0] for each in rows), max(each[1] for each in rows)
    if top > bottom or not set(names) <= set(headings):
        raise Failure(CellError.REFERENCE)
    columns = [area.left + headings.index(name) for name in names] or [area.left, area.right]
    return Area(area.sheet, top, min(columns), bottom, max(columns))


def overlap(one: Area, other: Area) -> Area | None:
    top, left = max(one.top, other.top), max(one.left, other.left)
    bottom, right = min(one.bottom, other.bottom), min(one.right, other.right)
    is_shared = one.sheet == other.sheet and top <= bottom and left <= right
    return Area(one.sheet, top, left, bottom, right) if is_shared else None


def around(one: Area, other: Area) -> Area:
    top, left = min(one.top, other.top), min(one.left, other.left)
    return Area(one.sheet, top, left, max(one.bottom, other.bottom), max(one.right, other.right))
