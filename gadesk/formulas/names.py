"""Compiles names, their parts and the loops over their indices."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from gadesk.core.errors import excerpt
from gadesk.encodings.tree import nodes
from gadesk.formulas import terms
from gadesk.formulas.advice import missing_part
from gadesk.formulas.machine import PICK
from gadesk.formulas.sets import IndexSet, Named, Places, Shape, flat_place, part_name, places_in, sizes_text
from gadesk.formulas.sharing import Shared
from gadesk.formulas.steps import Code, literal, literal_value
from gadesk.formulas.syntax import Node
from gadesk.formulas.terms import FRACTIONAL, Number, Term


class Bound(NamedTuple):
    """What an index stands for just now."""

    code: Code
    label: str = ""
    within: IndexSet | None = None


Element = tuple[tuple[int, str], ...]
"""For each axis of a whole list or matrix, a place and any label that it has."""


class NameCompiler(ABC):
    shared: Shared

    def __init__(self) -> None:
        self._indices: Mapping[str, Bound] = {}
        self._element: Element | None = None
        """Inside sum(x^2) and its like, the part that a whole indexed variable stands for."""
        self._lists: dict[tuple[Named, tuple[int | None, ...]], Term] = {}

    @abstractmethod
    def _value(self, node: Node) -> Code: ...

    @abstractmethod
    def _find(self, node: Node) -> Named | None:
        """What a name stands for, unless it is an index."""

    @abstractmethod
    def _members(self, node: Node) -> IndexSet: ...

    @contextmanager
    def _scope(self, indices: Mapping[str, Bound], element: Element | None) -> Iterator[None]:
        outer = self._indices, self._element
        self._indices, self._element = indices, element
        try:
            yield
        finally:
            self._indices, self._element = outer

    def _named(self, node: Node) -> Named | None:
        is_name = node.kind in ("name", "index") and node.text not in self._indices
        return self._find(node) if is_name else None

    def _number(self, node: Node) -> Number:
        code = self._value(node)
        is_literal = len(code) == 2 and code[0] == nodes.LITERAL
        return literal_value(code[1]) if is_literal else self.shared.number_of(code)

    def _whole(self, node: Node) -> int:
        """An index or the end of a range, which has to be known before the run."""
        return self._as_whole(node, self._number(node))

    def _as_whole(self, node: Node, value: Number) -> int:
        if isinstance(value, Term) or not abs(value) <= 1e15 or value % 1 != 0:
            raise node.fault(
                "this must be a whole number that is known beforehand, such as 3, i + 1 or length(x)"
            )
        return int(value)

    def _subscripts(self, node: Node, named: Named) -> list[Node]:
        """One for each axis."""
        given = list(node.parts) if node.kind == "index" else []
        rank = len(named.shape)
        letters = given[0].text if len(given) == 1 and given[0].kind == "name" else ""
        if len(letters) == rank > 1 and all(letter in self._indices for letter in letters):  # As in x_ij.
            return [given[0].made("name", letter) for letter in letters]
        if given and not rank:
            raise node.fault(f"{node.text} has no index; give it a count in the variables")
        if len(given) > rank:
            wanted = "1 index" if rank == 1 else f"{rank} indices"
            advice = "; a variable gets two from a count such as 5, 7" if rank == 1 else ""
            raise node.fault(f"{node.text} has {sizes_text(named.shape)} parts, so it takes {wanted}{advice}")
        return given + [node.made("all")] * (rank - len(given))

    def _free_axes(self, node: Node, named: Named) -> Shape:
        """Those along which it stands for several parts."""
        pairs = zip(self._subscripts(node, named), named.shape, strict=True)
        return tuple(self._stretch(each, axis) for each, axis in pairs if each.kind in ("all", "range"))

    def _stretch(self, subscript: Node, axis: IndexSet) -> IndexSet:
        members = axis if subscript.kind == "all" else self._members(subscript)
        if not members:
            raise subscript.fault("there is nothing to work on: the range is empty")
        return members

    def _places(self, node: Node, named: Named) -> list[int | Term]:
        """A place depends on the search if its subscript does."""
        subscripts = self._subscripts(node, named)
        free = sum(each.kind in ("all", "range") for each in subscripts)
        element = list(self._element or ())
        if free and len(element) != free:
            first = ", ".join("1" * len(named.shape))
            raise node.fault(
                f"{node.text} has {sizes_text(named.shape)} parts, but one number is needed; write "
                f"{node.text}[{first}] for the first part, or put sum( ) around the whole term to add it up "
                "over all parts"
            )
        places: list[int | Term] = []
        for subscript, axis in zip(subscripts, named.shape, strict=True):
            if subscript.kind == "all":
                place, label = element.pop(0)
                places.append(self._labelled(node, label, axis) if label and axis.labels else place)
            elif subscript.kind == "range":
                places.append(self._numbered(node, self._whole(subscript.parts[0]) + element.pop(0)[0], axis))
            else:
                places.append(self._place(node, subscript, axis))
        return places

    def _labelled(self, node: Node, label: str, axis: IndexSet) -> int:
        place = axis.place_named(label)
        if place is None:
            raise node.fault(f"{node.text} has no part {excerpt(label)} here; this index runs {axis.extent}")
        return place

    def _numbered(self, node: Node, index: int, axis: IndexSet) -> int:
        place = axis.place_of(index)
        if place is None:
            raise missing_part(node, index, axis)
        return place

    def _place(self, node: Node, subscript: Node, axis: IndexSet) -> int | Term:
        word = self._word(subscript, axis.labels)
        if word and (axis.labels or subscript.kind == "text"):
            return self._labelled(node, word, axis)
        inner = self._named(subscript)
        if inner and inner.is_pick:
            raise subscript.fault(
                f"{subscript.text} is 1 for each item that is picked and 0 for the others, so it is no "
                f"index; write sum({node.text}[i] for i in {subscript.text}) to go through those picked"
            )
        if inner and inner.choices:
            places = terms.listed(float(self._labelled(node, each, axis)) for each in inner.choices)
            return Term(PICK, (self.shared.number_of(self._part(subscript, inner)), places))
        value = self._number(subscript)
        if isinstance(value, Term):
            if value.traits & FRACTIONAL or axis.has_gaps:
                raise subscript.fault(
                    "an index must be a whole number: either one that is known beforehand, such as 3, i + 1 "
                    "or length(x), or an integer variable or a part of an order"
                )
            # Outside the axis the place is undefined, rather than one in the next row.
            return Term(PICK, (value - axis.values[0], terms.listed(map(float, range(len(axis))))))
        index = self._as_whole(subscript, value)
        within = self._set_within(subscript) if axis.labels else None
        if within and within.labels != axis.labels:  # The day after d is found by its name, as d is.
            return self._labelled(node, within.labels[self._numbered(node, index, within)], axis)
        return self._numbered(node, index, axis)

    def _set_within(self, node: Node) -> IndexSet | None:
        """The set of the first index with a label that a subscript calculates with."""
        bound = self._indices.get(node.text) if node.kind == "name" else None
        if bound and bound.label:
            return bound.within
        return next(filter(None, map(self._set_within, () if node.kind == "index" else node.parts)), None)

    def _word(self, node: Node, expected: Sequence[str] = ()) -> str:
        """The word that it stands for, if that is known beforehand. An `expected` one needs no quotes."""
        if node.kind == "text":
            return node.text
        if node.kind == "name" and node.text in self._indices:
            return self._indices[node.text].label
        if node.kind == "name" and node.text in expected:
            return node.text
        named = self._named(node)
        if named is None or not named.texts:
            return ""
        places = self._places(node, named)
        known = tuple(place for place in places if isinstance(place, int))
        return named.texts[flat_place(named.shape, known)] if len(known) == len(places) else ""

    def _part(self, node: Node, named: Named) -> Code:
        places = self._places(node, named)
        known = tuple(place for place in places if isinstance(place, int))
        if len(known) < len(places):
            return self._looked_up(node, named, places)
        code = named.part(known)
        if code is None:
            name = part_name(node.text, named.shape, known)
            word = named.texts[flat_place(named.shape, known)] if named.texts else ""
            raise node.fault(f"{name} is the word {excerpt(word)}" if word else f"{name} has no value")
        return list(code)

    def _looked_up(self, node: Node, named: Named, places: Sequence[int | Term]) -> Code:
        if named.texts and named.members is None:
            raise node.fault(f"{node.text} holds words, so a variable cannot be its index")
        fixed = tuple(place if isinstance(place, int) else None for place in places)
        open_axes = tuple(axis for axis, place in zip(named.shape, fixed, strict=True) if place is None)
        if (named, fixed) not in self._lists:
            codes = (named.part(_filled(fixed, each)) for each in places_in(open_axes))
            numbers = [math.nan if code is None else self.shared.number_of(code) for code in codes]
            self._lists[named, fixed] = terms.listed(numbers)
        flat: Number = 0.0
        for axis, place in zip(named.shape, places, strict=True):
            if isinstance(place, Term):
                flat = flat * len(axis) + place
        return self.shared.reference(terms.pick(flat, self._lists[named, fixed]))


def _filled(fixed: Sequence[int | None], others: Places) -> Places:
    rest = iter(others)
    return tuple(next(rest) if place is None else place for place in fixed)


def element_at(shape: Shape, places: Places) -> Element:
    return tuple((place, axis.label(place)) for axis, place in zip(shape, places, strict=True))


def bound_to(members: IndexSet, place: int) -> Bound:
    return Bound(literal(members.values[place]), members.label(place), members)
