"""Names cells by the labels beside them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import pairwise

from gadesk.core.text import shorten
from gadesk.formulas.excel.parser import Cells, parse
from gadesk.formulas.excel.references import overlap
from gadesk.formulas.excel.values import Unsupported
from gadesk.readers.workbooks.addresses import Address, Area, address_text
from gadesk.readers.workbooks.book import Book
from gadesk.readers.workbooks.values import Constant

_FURTHEST_LEFT, _FURTHEST_UP = 40, 15
_LONGEST = 36
_SENTENCE = 70
"""Longer text is a remark, and no label."""


class Labels:
    def __init__(self, book: Book, home: str) -> None:
        self._book = book
        self._home = home
        self._numbered: dict[Area, list[str]] = {}
        self._defined: dict[Address, str] = {}
        for key, formula in book.names.items():
            with suppress(Unsupported):
                node = None if key[1].startswith(("solver_", "_xl")) else parse(formula)
                if isinstance(node, Cells) and node.sheet and node.edges[:2] == node.edges[2:]:
                    self._defined[node.sheet, node.edges[0], node.edges[1]] = book.spellings[key]

    def name(self, address: Address, area: Area | None = None) -> str:
        """Such as "Chairs (B4)". `area` is the range in which the cell was given."""
        label = self._label(address, area or Area.at(address))
        cell = address_text(address, self._home)
        return f"{label} ({cell})" if label else cell

    def _label(self, address: Address, area: Area) -> str:
        sheet, row, column = address
        lefts = [(sheet, row, each) for each in range(area.left - 1, max(area.left - _FURTHEST_LEFT, 0), -1)]
        ups = [(sheet, each, column) for each in range(area.top - 1, max(area.top - _FURTHEST_UP, 0), -1)]
        (left, to_left), (above, to_above) = self._nearest(lefts), self._nearest(ups)
        height, width = area.shape
        if area.size == 1:
            beside = left if to_left <= to_above + 1 else above
            return beside if min(to_left, to_above) == 0 else self._defined.get(address, beside)
        if height > 1:
            left = (
                self._numbering(area._replace(left=area.left - 1, right=area.left - 1), row - area.top)
                or left
            )
        if width > 1:
            heads = area._replace(top=area.top - 1, bottom=area.top - 1)
            above = self._numbering(heads, column - area.left) or above
        parts = (above if to_above <= 2 else "", left) if width == 1 else (left, above)
        return (", " if min(height, width) > 1 else ": ").join(dict.fromkeys(filter(None, parts)))

    def _nearest(self, addresses: Iterable[Address]) -> tuple[str, int]:
        """The first words, and how many cells lie before them."""
        for distance, address in enumerate(addresses):
            text = self._book.stored(address)
            if text is None and distance == 0:
                text = self._merged_text(address)
            if isinstance(text, str) and len(text) <= _SENTENCE and re.search(r"\w", text):
                return shorten(" ".join(text.split()).strip(" :=→"), _LONGEST), distance
        return "", _FURTHEST_LEFT

    def _merged_text(self, address: Address) -> Constant:
        merged = self._book.page(address[0]).merged
        return next(
            (self._book.stored(each.corner) for each in merged[:500] if overlap(each, Area.at(address))), None
        )

    def _numbering(self, heads: Area, place: int) -> str:
        """Rows and columns are often headed by numbers that count up, such as years."""
        if heads not in self._numbered:
            stored = list(map(self._book.stored, heads.addresses())) if min(heads[1:]) > 0 else []
            numbers = [value for value in stored if isinstance(value, float)]
            counts = len(numbers) == heads.size and all(b == a + 1 for a, b in pairwise(numbers))
            self._numbered[heads] = [f"{value:g}" for value in numbers] if counts else []
        return self._numbered[heads][place] if self._numbered[heads] else ""
