"""A column of text cells, which may have millions.

A Python string for each cell would take eight times the file's size, so the cells share one. Work on them
is done a piece at a time, since it holds the GIL and the window must go on meanwhile.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, count
from typing import overload

import numpy as np

from gadesk.core.arrays import Array, Floats, Integers

SPACES = " \t\n\v\f\r\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
"""Unicode's white space. Python's own also has four control characters."""
PIECE = 8192
_END = "\0"
_OWN_END = "\udc00"
"""Stands for a NUL within a cell of a workbook. Half of a surrogate pair is in no proper text."""
_FLOAT = r"^[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?\Z"
_IN_FLOATS = b"0123456789+-.eE\0"
_TO_SHAPE = bytes.maketrans(b"23456789", b"11111111")


def packed(texts: Collection[str]) -> str:
    """The texts as `Cells` stores them. Adding two such strings joins their cells."""
    text = _END.join(texts) + _END
    if text.count(_END) == len(texts):
        return text
    return "".join(each.replace(_END, _OWN_END) + _END for each in texts)


class Cells:
    """Immutable. An empty cell is "", which no pattern matches."""

    def __init__(self, text: str, bounds: Integers | None = None) -> None:
        """`text` is packed. `bounds` has the start of each cell in it, and then the end of the last."""
        self._text = text
        if bounds is None:
            characters = np.frombuffer(text.encode("ascii", "replace"), np.uint8)
            bounds = np.concatenate([[0], np.flatnonzero(characters == 0) + 1])
        self._bounds = bounds

    @staticmethod
    def of(texts: Collection[str]) -> "Cells":
        return Cells(packed(texts))

    @staticmethod
    def chained(columns: Iterable["Cells"]) -> "Cells":
        return Cells("".join(each._own_text() for each in columns))

    @staticmethod
    def joined(columns: Sequence["Cells"], gap: str = "") -> "Cells":
        """The cells of each row as one."""
        pieces = zip(*(each.pieces for each in columns), strict=True)
        return Cells("".join(packed(list(map(gap.join, zip(*each, strict=True)))) for each in pieces))

    def __len__(self) -> int:
        return len(self._bounds) - 1

    def __iter__(self) -> Iterator[str]:
        return chain.from_iterable(piece._texts() for piece in self.pieces)

    @overload
    def __getitem__(self, place: int) -> str: ...
    @overload
    def __getitem__(self, place: slice | Array) -> "Cells": ...
    def __getitem__(self, place: int | slice | Array) -> "str | Cells":
        """A cell; or some, by a slice without a step, by their places, or by a mask."""
        if isinstance(place, np.ndarray):
            return self._taken(np.flatnonzero(place) if place.dtype == bool else place)
        if isinstance(place, slice):
            start, end, _ = place.indices(len(self))
            return Cells(self._text, self._bounds[start : max(start, end) + 1])
        index = range(len(self))[place]
        return self._text[self._bounds[index] : self._bounds[index + 1] - 1].replace(_OWN_END, _END)

    @property
    def pieces(self) -> list["Cells"]:
        """At least one."""
        return [self] if len(self) <= PIECE else self._pieces

    @cached_property
    def _pieces(self) -> list["Cells"]:
        return [self[start : start + PIECE] for start in range(0, len(self), PIECE)]

    def _own_text(self) -> str:
        return self._text[self._bounds[0] : self._bounds[-1]]

    def _texts(self) -> list[str]:
        text = self._own_text()
        texts = text.split(_END)[:-1]
        return [each.replace(_OWN_END, _END) for each in texts] if _OWN_END in text else texts

    def _taken(self, places: Integers) -> "Cells":
        if not len(places):
            return self[:0]
        # Neighbours are copied together, and a single run of them is not copied at all.
        firsts = places[np.diff(places, prepend=-2) != 1]
        lasts = places[np.diff(places, append=-2) != 1]
        if len(firsts) == 1:
            return self if len(places) == len(self) else self[int(firsts[0]) : int(lasts[0]) + 1]
        texts = []
        for at in range(0, len(firsts), PIECE):
            starts, ends = self._bounds[firsts[at : at + PIECE]], self._bounds[lasts[at : at + PIECE] + 1]
            spans = zip(starts.tolist(), ends.tolist(), strict=True)
            texts.append("".join([self._text[start:end] for start, end in spans]))
        return Cells("".join(texts))

    def lengths(self) -> Integers:
        return np.diff(self._bounds) - 1

    def filled(self) -> Array:
        return self.lengths() > 0

    def holds(self, part: str) -> bool:
        """Whether any cell has this text within it."""
        return self._text.find(part, self._bounds[0], self._bounds[-1]) >= 0

    def tally(self) -> Counter[str]:
        """How often each text occurs, in the order in which they first do."""
        tally: Counter[str] = Counter()
        for piece in self.pieces:
            tally.update(piece._texts())
        return tally

    @cached_property
    def variety(self) -> int:
        """How many different texts there are."""
        return len(self.tally())

    def are_distinct(self) -> bool:
        return self[:PIECE].variety == min(PIECE, len(self)) and self.variety == len(self)

    def _distinct(self) -> tuple[list[str], Integers]:
        """The different texts of a piece, and each cell's place among them."""
        seen: dict[str, int] = {}
        firsts = np.fromiter(map(seen.setdefault, self._texts(), count()), np.int64, len(self))
        return list(seen), (np.cumsum(firsts == np.arange(len(self))) - 1)[firsts]

    def converted(self, convert: Callable[[str], object], dtype: type) -> Array:
        """What a function gives for each cell. A text that repeats nearby is converted only once."""
        distinct = (piece._distinct() for piece in self.pieces)
        return np.concatenate([np.fromiter(map(convert, texts), dtype)[places] for texts, places in distinct])

    def changed(self, change: Callable[[str], str]) -> "Cells":
        return Cells("".join(packed(list(map(change, piece._texts()))) for piece in self.pieces))

    def replaced(self, old: str, new: str) -> "Cells":
        return Cells(self._own_text().replace(old, new)) if self.holds(old) else self

    def substituted(self, pattern: str, replacement: str) -> "Cells":
        """With the first match in each cell replaced."""
        substitute = re.compile(pattern).sub
        return self.changed(lambda text: substitute(replacement, text, 1))

    def stripped(self) -> "Cells":
        edges = (edge for space in filter(self.holds, SPACES) for edge in (space + _END, _END + space))
        if self[0] == self[0].lstrip(SPACES) and not any(map(self.holds, edges)):
            return self
        return self.changed(lambda text: text.strip(SPACES))

    def parted(self, marks: str) -> "Cells":
        """With a cell for each stretch between any of these marks."""
        parts = Cells(self._own_text().translate(dict.fromkeys(map(ord, marks), _END)))
        return parts[parts.filled()]

    def filled_down(self) -> "Cells":
        """With each empty cell as the last filled one above it."""
        return self[np.maximum.accumulate(np.arange(len(self)) * self.filled())]

    def beside(self, other: "Cells") -> "Cells":
        """Each cell, a space and the other column's. Empty where either is."""
        return Cells.joined([self, other], " ").only(self.filled() & other.filled())

    def only(self, kept: Array) -> "Cells":
        """With the other cells emptied."""
        return Cells.chained([self, Cells.of([""])])[np.where(kept, np.arange(len(self)), len(self))]

    def equals(self, text: str) -> Array:
        same: Array = self.lengths() == len(text)
        same[same] = self[same].converted(text.__eq__, bool)
        return same

    def is_among(self, words: Collection[str]) -> Array:
        """Which cells are one of these lower-case words, in any letter case."""
        return self.converted(lambda text: text.lower() in words, bool)

    def matches(self, pattern: str) -> Array:
        """In which cells the pattern is found."""
        return np.asarray(self.converted(re.compile(pattern).search, bool) & self.filled())

    def fits(self, pattern: str, among: Array | None = None) -> Array:
        """As `matches`, for a pattern that treats the digits 1 to 9 alike, and only `among` some cells.

        It is tried once on each shape, such as 10.11 for 20.75. A million numbers have only a few shapes.
        """
        search = re.compile(pattern).search
        found = self.filled() if among is None else self.filled() & among
        for start, piece in zip(count(0, PIECE), self.pieces):
            if found[start : start + PIECE].any():
                shapes, places = piece._shapes
                found[start : start + PIECE] &= np.fromiter(map(search, shapes), bool)[places]
        return found

    @cached_property
    def _shapes(self) -> tuple["Cells", Array]:
        text = self._own_text().encode(errors="surrogatepass").translate(_TO_SHAPE)
        shapes, places = Cells(
            text.decode(errors="surrogatepass"), self._bounds - self._bounds[0]
        )._distinct()
        return Cells.of(shapes), places.astype(np.uint16)

    def groups(self, pattern: str) -> list["Cells"]:
        """A column for each group of the pattern. A cell is empty where it or its group does not match."""
        compiled = re.compile(pattern)
        nothing = ("",) * compiled.groups
        columns: list[list[str]] = [[] for _ in nothing]
        for piece in self.pieces:
            texts, places = piece._distinct()
            parts = [found.groups("") if found else nothing for found in map(compiled.search, texts)]
            order = places.tolist()
            for column, cells in zip(columns, zip(*parts, strict=True), strict=False):
                column.append(packed([cells[place] for place in order] if len(texts) < len(order) else cells))
        return [Cells("".join(column)) for column in columns]

    def floats(self) -> Floats:
        """NaN unless a cell is a number of the simplest kind, such as -1.5e3. 1_000 and inf are not."""
        return np.concatenate([piece._floats() for piece in self.pieces])

    def _floats(self) -> Floats:
        values = np.full(len(self), np.nan)
        chosen = self.filled()
        # NumPy reads more spellings than are wanted, but none of those has only these characters.
        if not self._own_text().encode("ascii", "replace").translate(None, _IN_FLOATS):
            try:
                values[chosen] = self[chosen]._loaded()
                return values
            except ValueError:
                pass
        chosen = self.fits(_FLOAT)
        values[chosen] = self[chosen]._loaded()
        return values

    def _loaded(self) -> Floats:
        line = self._own_text()[:-1].replace(_END, ",")
        return np.loadtxt([line], delimiter=",", ndmin=1) if line else np.empty(0)
