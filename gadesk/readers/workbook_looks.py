"""What an .xlsx sheet shows that its values do not: hidden rows and columns, and leading zeros."""

import io
import posixpath
import re
import zipfile
import zlib
from typing import NamedTuple
from xml.etree import ElementTree

from gadesk.readers.workbooks.addresses import place_of

_HIDDEN = rb"""\bhidden=["'](?:1|true)["']"""


class Looks(NamedTuple):
    hidden_rows: list[int]
    """Their numbers, from 1."""
    hidden_columns: list[range]
    """Their places, from 0."""
    widths: dict[tuple[int, int], int]
    """For a row and a column, from 0, the digits to which a format such as 00000 fills its number."""


def looks_of(content: bytes, sheet: str) -> Looks:
    """Nothing is found in a workbook of another format."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            page = archive.read(_member_of(archive, sheet))
            styles = _padding_styles(archive)
        rows, columns = [], []
        for tag in re.findall(rb"<(?:\w+:)?(?:row|col) [^>]*>", page) if b"hidden=" in page else []:
            if re.search(_HIDDEN, tag):
                if _attribute(tag, b"min"):
                    columns.append(range(int(_attribute(tag, b"min")) - 1, int(_attribute(tag, b"max"))))
                elif _attribute(tag, b"r"):
                    rows.append(int(_attribute(tag, b"r")))
        widths = {}
        styled = rb"""<(?:\w+:)?c [^>]*\bs=["'](?:%s)["'][^>]*>""" % b"|".join(styles)
        for tag in re.findall(styled, page) if styles else []:
            row, column = place_of(_attribute(tag, b"r").decode())
            widths[row - 1, column - 1] = styles[_attribute(tag, b"s")]
    except (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, KeyError, ValueError):
        return Looks([], [], {})
    return Looks(rows, columns, widths)


def _attribute(tag: bytes, name: bytes) -> bytes:
    found = re.search(rb"""\s%s=["'](\w+)""" % name, tag)
    return found[1] if found else b""


def _member_of(archive: zipfile.ZipFile, sheet: str) -> str:
    links = {
        each.get("name"): value
        for each in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
        for key, value in each.items()
        if key.endswith("}id")
    }
    relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {each.get("Id"): each.get("Target", "") for each in relations}
    return posixpath.join("xl", targets[links[sheet]]).lstrip("/")


def _padding_styles(archive: zipfile.ZipFile) -> dict[bytes, int]:
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    widths = {
        each.get("numFmtId"): len(found[1])
        for each in styles.iterfind("{*}numFmts/*")
        if (found := re.fullmatch(r"(0{2,30})(;.*)?", each.get("formatCode", "")))
    }
    return {
        b"%d" % index: widths[each.get("numFmtId")]
        for index, each in enumerate(styles.iterfind("{*}cellXfs/*"))
        if each.get("numFmtId") in widths
    }
