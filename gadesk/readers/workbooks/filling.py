"""Writes cells into a copy of a workbook. Only their own XML changes, so charts, styles and macros stay."""

import io
import math
import re
import zipfile
from collections.abc import Callable, Mapping
from typing import NamedTuple
from xml.sax.saxutils import escape

from gadesk.core.errors import InputError
from gadesk.readers.workbooks.addresses import Address, Area, place_of, place_text
from gadesk.readers.workbooks.package import Package, links_part, reporting_damage
from gadesk.readers.workbooks.values import CellError, Constant

_AFTER_CALCULATION = (
    "oleSize|customWorkbookViews|pivotCaches|smartTagPr|smartTagTypes|webPublishing|fileRecoveryPr"
    "|webPublishObjects|extLst"
)
"""The elements of a workbook that the standard puts after calcPr."""


class _Change(NamedTuple):
    value: Constant
    keeps_formula: bool


def filled_copy(
    content: bytes, entries: Mapping[Address, Constant], results: Mapping[Address, Constant] | None = None
) -> bytes:
    """The workbook with `entries` typed into their cells. Text stays text, even if it begins with =.

    `results` are new stored values for cells that keep their formulas, with None for one that is not known.
    The copy asks to be calculated again when it is opened.
    """
    changes: dict[str, dict[int, dict[int, _Change]]] = {}
    for cells, keeps_formula in ((results or {}, True), (entries, False)):
        for (sheet, row, column), value in cells.items():
            changes.setdefault(sheet, {}).setdefault(row, {})[column] = _Change(value, keeps_formula)
    with reporting_damage():
        package = Package(content)
        edited = {package.main: _asking_to_calculate(package.read(package.main).decode())}
        dropped: list[str] = []
        for sheet, rows in changes.items():
            editor = _Editor(package.read(package.sheets[sheet]).decode(), sheet)
            edited[package.sheets[sheet]] = editor.edited(rows)
            if editor.lost_formula:  # Excel calls a file damaged if its list of formulas names other cells.
                dropped = package.parts("calcChain")
        if dropped:
            for listing in ("[Content_Types].xml", links_part(package.main)):
                edited[listing] = re.sub(r"<[^<>]*calcChain[^<>]*/>", "", package.read(listing).decode())
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w") as archive:
            for member in package.archive.infolist():
                name = member.filename
                if name not in dropped:
                    part = edited[name].encode() if name in edited else package.read(name)
                    archive.writestr(zipfile.ZipInfo(name, member.date_time), part, zipfile.ZIP_DEFLATED)
    return copy.getvalue()


def _asking_to_calculate(workbook: str) -> str:
    found = re.search(r"<(\w+:)?calcPr\b[^>]*>", workbook)
    if found:
        tag = _without(found[0], "fullCalcOnLoad").replace("calcPr", 'calcPr fullCalcOnLoad="1"', 1)
        return workbook.replace(found[0], tag, 1)
    return re.sub(
        rf"<(\w+:)?(?:{_AFTER_CALCULATION})\b|</(\w+:)?workbook>",
        lambda end: f'<{end[1] or end[2] or ""}calcPr fullCalcOnLoad="1"/>{end[0]}',
        workbook,
        count=1,
    )


def _attribute(attributes: str, name: str) -> str:
    found = re.search(rf"""\s{name}\s*=\s*["']([^"']*)""", attributes)
    return found[1] if found else ""


def _without(attributes: str, names: str) -> str:
    return re.sub(rf"""\s(?:{names})\s*=\s*["'][^"']*["']""", "", attributes)


def _escaped(text: str) -> str:
    """XML cannot hold control characters, so Excel writes them as _x0001_."""
    unfit = r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
    return escape(re.sub(unfit, lambda found: f"_x{ord(found[0]):04X}_", text))


class _Editor:
    """Works on the text of a sheet, since an XML library would rename the prefixes that Excel relies on."""

    def __init__(self, page: str, sheet: str) -> None:
        self._page = page
        self._sheet = sheet
        found = re.search(r"<(\w+:)?sheetData\b", page)
        self._prefix = (found[1] or "") if found else ""
        self.lost_formula = False

    def _pattern(self, name: str) -> re.Pattern[str]:
        """Its groups are the attributes and the content."""
        tag = self._prefix + name
        return re.compile(rf"<{tag}(\s[^>]*?)?(?:/>|>(.*?)</{tag}>)", re.DOTALL)

    def _element(self, name: str, attributes: str, content: str) -> str:
        return f"<{self._prefix}{name}{attributes}>{content}</{self._prefix}{name}>"

    def edited(self, rows: Mapping[int, Mapping[int, _Change]]) -> str:
        def row(number: int, attributes: str, content: str) -> str:
            def cell(column: int, attributes: str, content: str) -> str:
                return self._cell(place_text(number, column), attributes, content, rows[number][column])

            cells = self._merged("c", content, rows[number], lambda text: place_of(text)[1], cell)
            return self._element("row", f' r="{number}"' + _without(attributes, "r|spans"), cells)

        def data(found: re.Match[str]) -> str:
            return self._element("sheetData", "", self._merged("row", found[2] or "", rows, int, row))

        def extent(found: re.Match[str]) -> str:
            old = Area.of("", _attribute(found[1], "ref"))
            down = [old.top, old.bottom, *rows]
            across = [old.left, old.right, *(column for cells in rows.values() for column in cells)]
            new = Area("", min(down), min(across), max(down), max(across))
            return f'<{self._prefix}dimension ref="{new.text("")}"/>'

        page = self._pattern("sheetData").sub(data, self._page, 1)
        return self._pattern("dimension").sub(extent, page, 1)

    def _merged(
        self,
        name: str,
        content: str,
        changed: Mapping[int, object],
        number_of: Callable[[str], int],
        rewrite: Callable[[int, str, str], str],
    ) -> str:
        """Rows or cells in order, of which the changed ones are rewritten or added."""
        elements: dict[int, str] = {}
        number = 0
        for found in self._pattern(name).finditer(content):
            attributes = found[1] or ""
            stated = _attribute(attributes, "r")
            number = number_of(stated) if stated else number + 1
            elements[number] = rewrite(number, attributes, found[2] or "") if number in changed else found[0]
        for number in changed.keys() - elements.keys():
            elements[number] = rewrite(number, "", "")
        return "".join(elements[number] for number in sorted(elements))

    def _cell(self, place: str, attributes: str, content: str, change: _Change) -> str:
        found = self._pattern("f").search(content)
        if found and not change.keeps_formula:
            if ":" in _attribute(found[1] or "", "ref"):
                cause = "holds a formula that other cells share, so nothing can be written there"
                raise InputError(cause, f"{self._sheet}!{place}")
            self.lost_formula = True
        formula = found[0] if found and change.keeps_formula else ""
        attributes = f' r="{place}"' + _without(attributes, "r|t|vm" if formula else "r|t|vm|cm")
        value = change.value
        if isinstance(value, float) and not math.isfinite(value):
            value = CellError.NUMBER
        if value is None:
            return self._element("c", attributes, formula)
        if isinstance(value, str) and not formula:
            text = self._element("t", ' xml:space="preserve"', _escaped(value))
            return self._element("c", attributes + ' t="inlineStr"', self._element("is", "", text))
        if isinstance(value, str):
            kind, text = "str", _escaped(value)
        elif isinstance(value, CellError):
            kind, text = "e", value.value
        elif isinstance(value, bool):
            kind, text = "b", str(int(value))
        else:
            kind, text = "n", repr(float(value) + 0.0).removesuffix(".0")
        return self._element("c", f'{attributes} t="{kind}"', formula + self._element("v", "", text))
