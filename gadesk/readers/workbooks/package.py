"""An .xlsx or .xlsm file is a zip of XML parts, which point to each other."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from gadesk.core.errors import InputError

SUFFIXES = (".xlsx", ".xlsm")
LARGEST_PART = 200_000_000
_DAMAGE = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError, LookupError, ValueError, EOFError)


class Link(NamedTuple):
    kind: str
    """Such as worksheet or table."""
    part: str


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (*_DAMAGE, RuntimeError) as error:  # zipfile raises the last for a part that is encrypted.
        cause = "cannot be read as an .xlsx or .xlsm workbook: it is damaged, has a password or is in "
        raise InputError(cause + "another format") from error


class Package:
    def __init__(self, content: bytes) -> None:
        self.archive = zipfile.ZipFile(io.BytesIO(content))
        self.main = next((link.part for link in self.links("").values() if link.kind == "officeDocument"), "")
        self.root = self.tree(self.main)

    def read(self, part: str) -> bytes:
        if self.archive.getinfo(part).file_size > LARGEST_PART:
            raise InputError(f"has a part that is larger than the limit of {LARGEST_PART // 10**6} MB")
        return self.archive.read(part)

    def tree(self, part: str) -> Element:
        return ElementTree.fromstring(self.read(part))

    def links(self, part: str) -> dict[str, Link]:
        """The parts of this file to which one points, by their ids."""
        listing = links_part(part)
        if listing not in self.archive.namelist():
            return {}
        folder = posixpath.dirname(part)
        return {
            each.attrib["Id"]: Link(
                posixpath.basename(each.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, each.attrib["Target"])).lstrip("/"),
            )
            for each in self.tree(listing)
            if each.get("TargetMode") != "External"
        }

    def parts(self, kind: str, owner: str | None = None) -> list[str]:
        """Those of one kind to which a part points, by default the workbook's main one."""
        return [link.part for link in self.links(owner or self.main).values() if link.kind == kind]

    @cached_property
    def tabs(self) -> list[tuple[str, Link | None]]:
        """Each sheet's name and part, in order. Some may be charts."""
        links = self.links(self.main)
        tabs = []
        for each in self.root.iterfind("{*}sheets/*"):
            key = next((value for name, value in each.items() if name.endswith("}id")), "")
            tabs.append((each.attrib["name"], links.get(key)))
        return tabs

    @cached_property
    def sheets(self) -> dict[str, str]:
        """The part of each sheet that has cells."""
        return {name: link.part for name, link in self.tabs if link and link.kind == "worksheet"}


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
