"""The cells, formulas, names and tables of a workbook. A sheet is read when it is first needed."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple
from xml.etree.ElementTree import Element

from gadesk.core.errors import InputError
from gadesk.readers.workbooks.addresses import Address, Area, Place, place_of
from gadesk.readers.workbooks.package import Package, reporting_damage
from gadesk.readers.workbooks.values import CellError, Constant

MOST_CELLS = 2_000_000
"""In one range, or one array formula."""
DAY_ZERO = datetime(1899, 12, 30)
WHAT_IF = "TABLE"
"""The function that Excel shows in the cells of a what-if data table."""


class CellFormula(NamedTuple):
    text: str
    """Without its equals sign."""
    origin: Place
    """The cell for which it is written. Cells that share it shift its references."""
    array: Area | None = None
    """The cells that an array formula fills."""


class NamedTable(NamedTuple):
    area: Area
    columns: list[str]
    header_rows: int
    total_rows: int


@dataclass
class Page:
    values: dict[Place, Constant] = field(default_factory=dict)
    """What was typed, and what formulas gave when the file was saved."""
    formulas: dict[Place, CellFormula] = field(default_factory=dict)
    merged: list[Area] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    is_filtered: bool = False

    @cached_property
    def extent(self) -> Place:
        """The last row and column that hold anything."""
        rows, columns = zip((1, 1), *self.values, *self.formulas, strict=True)
        return max(rows), max(columns)


def _unescaped(text: str) -> str:
    if "_x" not in text:
        return text
    return re.sub(r"_x(00[0-9A-Fa-f]{2})_", lambda found: chr(int(found[1], 16)), text)


def _text_of(item: Element | None) -> str:
    """Its runs of text, without any guide to their pronunciation."""
    runs = [] if item is None else [*item.iterfind("{*}t"), *item.iterfind("{*}r/{*}t")]
    return _unescaped("".join(run.text or "" for run in runs))


class Book:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self._pages: dict[str, Page] = {}
        self.names: dict[tuple[str | None, str], str] = {}
        """The formula of each defined name, by its sheet, if it has one, and its name in small letters."""
        self.spellings: dict[tuple[str | None, str], str] = {}
        with reporting_damage():
            self._package = package = Package(content)
            self.sheets = list(package.sheets)
            for each in package.root.iterfind("{*}definedNames/*"):
                local = each.get("localSheetId")
                key = None if local is None else package.tabs[int(local)][0], each.attrib["name"].lower()
                self.names[key] = (each.text or "").strip().removeprefix("=")
                self.spellings[key] = each.attrib["name"]
            opened = int(self._setting("bookViews/{*}workbookView", "activeTab") or 0)
            self.active = package.tabs[opened][0] if 0 <= opened < len(package.tabs) else ""
        if not self.sheets:
            raise InputError("has no sheet of cells")
        self._by_lower_name = {name.lower(): name for name in self.sheets}
        self.counts_from_1904 = self._setting("workbookPr", "date1904") in ("1", "true")
        self.rounds_as_shown = self._setting("calcPr", "fullPrecision") in ("0", "false")

    def _setting(self, element: str, name: str) -> str:
        found = self._package.root.find("{*}" + element)
        return "" if found is None else found.get(name, "")

    def sheet_named(self, name: str) -> str | None:
        return self._by_lower_name.get(name.lower())

    def page(self, sheet: str) -> Page:
        if sheet not in self._pages:
            with reporting_damage():
                self._pages[sheet] = self._read(sheet)
        return self._pages[sheet]

    def stored(self, address: Address) -> Constant:
        return self.page(address[0]).values.get(address[1:])

    def formula(self, address: Address) -> CellFormula | None:
        return self.page(address[0]).formulas.get(address[1:])

    @cached_property
    def tables(self) -> dict[str, NamedTable]:
        """By their names in small letters."""
        tables = {}
        with reporting_damage():
            for sheet, page in self._package.sheets.items():
                for table in map(self._package.tree, self._package.parts("table", page)):
                    tables[table.attrib["displayName"].lower()] = NamedTable(
                        Area.of(sheet, table.attrib["ref"]),
                        [_unescaped(each.attrib["name"]) for each in table.iterfind("{*}tableColumns/*")],
                        int(table.get("headerRowCount", 1)),
                        int(table.get("totalsRowCount", 0)),
                    )
        return tables

    @cached_property
    def _strings(self) -> list[str]:
        parts = self._package.parts("sharedStrings")
        return [_text_of(item) for part in parts for item in self._package.tree(part)]

    def _read(self, sheet: str) -> Page:
        part = self._package.sheets[sheet]
        root = self._package.tree(part)
        space = root.tag.removesuffix("worksheet")
        page = Page()
        shared: dict[str, CellFormula] = {}
        place = (0, 0)
        for row in root.iterfind(f"{space}sheetData/{space}row"):
            place = (int(row.get("r") or place[0] + 1), 0)
            if row.get("hidden") in ("1", "true"):
                page.hidden_rows.add(place[0])
            for cell in row:
                stated = cell.get("r")
                place = place_of(stated) if stated else (place[0], place[1] + 1)
                if len(cell) == 0:
                    continue
                value = self._value(cell, space)
                if value is not None:
                    page.values[place] = value
                formula = cell.find(space + "f")
                if formula is not None:
                    _note_formula(page, formula, (sheet, *place), shared)
        page.is_filtered = root.find("{*}autoFilter") is not None or bool(self._package.parts("table", part))
        page.merged = [Area.of(sheet, each.attrib["ref"]) for each in root.iterfind("{*}mergeCells/*")]
        # A program that cannot calculate stores 0 for every formula, and asks Excel to do the work.
        uncalculated = self._setting("calcPr", "fullCalcOnLoad") in ("1", "true")
        if uncalculated and not any(page.values.get(place) for place in page.formulas):
            for place in page.formulas:
                page.values.pop(place, None)
        return page

    def _value(self, cell: Element, space: str) -> Constant:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return _text_of(cell.find(space + "is"))
        text = cell.findtext(space + "v")
        if text is None or (not text and kind != "str"):
            return None
        match kind:
            case "s":
                return self._strings[int(text)]
            case "str":
                return _unescaped(text)
            case "b":
                return text in ("1", "true")
            case "e":
                return CellError(text)
            case "d":
                return (datetime.fromisoformat(text).replace(tzinfo=None) - DAY_ZERO) / timedelta(1)
        value = float(text)
        return value if value - value == 0 else CellError.NUMBER


def _note_formula(page: Page, element: Element, address: Address, shared: dict[str, CellFormula]) -> None:
    kind = element.get("t")
    formula = CellFormula((element.text or "").removeprefix("="), address[1:])
    if kind in ("array", "dataTable"):
        area = Area.of(address[0], element.attrib["ref"])
        if area.size > MOST_CELLS:
            raise InputError(f"has an array formula of more than {MOST_CELLS:,} cells", area.text())
        if kind == "dataTable":  # It works out the formulas along its upper and left edges.
            above = area._replace(top=area.top - 1, bottom=area.top - 1, left=area.left - 1)
            beside = area._replace(left=area.left - 1, right=area.left - 1)
            formula = formula._replace(text=f"{WHAT_IF}({above.text()},{beside.text()})")
        page.formulas.update({each[1:]: formula._replace(array=area) for each in area.addresses()})
    elif kind == "shared" and not formula.text:
        page.formulas[address[1:]] = shared[element.attrib["si"]]
    elif formula.text:
        page.formulas[address[1:]] = formula
        if kind == "shared":
            shared[element.attrib["si"]] = formula
