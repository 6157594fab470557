"""Works out the shapes of formulas, and goes through loops and whole lists part by part."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gadesk.core.text import number
from gadesk.encodings.tree import nodes
from gadesk.formulas.functions import FOLDS, REDUCTIONS
from gadesk.formulas.names import Bound, NameCompiler, bound_to, element_at
from gadesk.formulas.sets import IndexSet, Shape, places_in, sizes_text
from gadesk.formulas.steps import Code, literal, literal_value
from gadesk.formulas.syntax import Node
from gadesk.formulas.terms import Term

LONGEST_PROGRAM = 1_000_000


class Turn(NamedTuple):
    """One pass through a loop."""

    indices: Mapping[str, Bound]
    gates: tuple[Code, ...] = ()
    """Conditions that depend on the search. The pass counts only where none is 0."""


class IndexCompiler(NameCompiler):
    def __init__(self) -> None:
        super().__init__()
        self._past_indices: set[str] = set()
        self._work = 0

    @abstractmethod
    def _is_taken(self, name: str) -> bool:
        """Whether the user has given a variable or a definition this name."""

    @abstractmethod
    def _can_tell_range(self, name: str) -> bool: ...

    def _count_work(self, node: Node, steps: int, length: int = 0) -> None:
        self._work += steps
        if max(length, self._work) > LONGEST_PROGRAM:
            raise node.fault(f"written out, the formulas would pass the limit of {LONGEST_PROGRAM:,} steps")

    def _as_loop(self, call: Node) -> Node | None:
        """The loop in sum(f for i in s), in sum(f, i, 1, n) or in sum(i, f)."""
        parts = call.parts
        if len(parts) == 1 and parts[0].kind == "for":
            return parts[0]
        index = parts[{4: 1, 2: 0}[len(parts)]] if len(parts) in (2, 4) else None
        if not index or index.kind != "name" or index.text in self._indices or self._is_taken(index.text):
            return None
        if len(parts) == 4:
            return call.made(
                "for", "", parts[0], index.made("in", index.text, call.made("range", "", *parts[2:]))
            )
        is_index = self._find(index) is None and self._axes_indexed_by(index.text, parts[1])
        return call.made("for", "", parts[1], index.made("in", index.text)) if is_index else None

    def _turns(self, loop: Node, clause: int = 1, turn: Turn | None = None) -> Iterator[Turn]:
        turn = turn or Turn(self._indices)
        if clause == len(loop.parts):
            yield turn
            return
        with self._scope(turn.indices, None):
            following = self._following(loop, loop.parts[clause], turn)
        for each in following:
            yield from self._turns(loop, clause + 1, each)

    def _following(self, loop: Node, clause: Node, turn: Turn) -> list[Turn]:
        if clause.kind == "when":
            return self._if_it_holds(clause.parts[0], turn)
        name = clause.text
        self._past_indices.add(name)
        if name in turn.indices:
            raise clause.fault(f"{name} is already in use as an index; give this one another name")
        source = clause.parts[0] if clause.parts else None
        named = self._named(source) if source and source.kind == "name" else None
        if named and named.is_pick:
            members = named.shape[0]
            return [
                Turn(
                    {**turn.indices, name: bound_to(members, place)},
                    (*turn.gates, named.part((place,)) or []),
                )
                for place in range(len(members))
            ]
        if source is None or self._is_set(source):
            members = self._members(source) if source else self._implied(clause, loop)
            self._count_work(loop, len(members))
            bounds = [bound_to(members, place) for place in range(len(members))]
        else:
            bounds = list(map(Bound, self._each(source, self._shape_to_go_through(source))))
        return [Turn({**turn.indices, name: bound}, turn.gates) for bound in bounds]

    def _if_it_holds(self, condition: Node, turn: Turn) -> list[Turn]:
        turns = [turn]
        # As in Python, what follows a false condition is not looked at, since it may not exist.
        for part in condition.parts if condition.kind == "and" else [condition]:
            value = self._number(part)
            if isinstance(value, Term):
                turns = [Turn(turn.indices, (*turns[0].gates, self.shared.reference(value)))]
            elif not value:
                return []
        return turns

    def _shape_to_go_through(self, source: Node) -> Shape:
        shape = self._shape(source)
        if not shape:
            self._value(source)  # An unknown name has its own message.
            raise source.fault("this is one number, not a set; write a range, as in: for i in 1..n")
        return shape

    def _is_set(self, node: Node) -> bool:
        named = self._named(node) if node.kind == "name" else None
        is_axis = node.kind == "call" and node.text.lower() in ("rows", "columns")
        has_words = node.kind == "list" and all(map(self._is_new_word, node.parts))
        return node.kind in ("range", "set") or is_axis or has_words or bool(named and named.members)

    def _is_new_word(self, node: Node) -> bool:
        is_name = node.kind == "name" and node.text not in self._indices
        return node.kind == "text" or (is_name and not self._is_taken(node.text))

    def _members(self, node: Node) -> IndexSet:
        if node.kind == "range":
            first, last = map(self._whole, node.parts)
            self._count_work(node, 0, last - first)
            return IndexSet(range(first, last + 1))
        if node.kind == "call":
            shape = self._shape(node.parts[0])
            if len(shape) != 2:
                raise node.fault(f"{node.text} needs the name of a table or a matrix")
            return shape[node.text.lower() == "columns"]
        if node.kind in ("set", "list"):
            if any(map(self._is_new_word, node.parts)):
                members = IndexSet.named([part.text for part in node.parts])
            else:
                members = IndexSet(list(map(self._whole, node.parts)))
            if len(set(members.labels or members.values)) < len(members) or "" in members.labels:
                raise node.fault("a set lists each of its members once, as a word or a whole number")
            return members
        named = self._named(node)
        assert named and named.members
        return named.members

    def _implied(self, clause: Node, loop: Node) -> IndexSet:
        """An index with no stated set runs over the parts of what it indexes."""
        axes = self._axes_indexed_by(clause.text, loop)
        if len({tuple(axis.values) for axis in axes}) != 1:
            name = clause.text
            raise clause.fault(
                f"say how far {name} runs, as in sum(x[{name}], {name}, 1, 10) or for {name} in 1..10"
            )
        return max(axes, key=lambda axis: bool(axis.labels))

    def _axes_indexed_by(self, index: str, node: Node) -> list[IndexSet]:
        axes = [axis for part in node.parts for axis in self._axes_indexed_by(index, part)]
        names = [part.text if part.kind == "name" else "" for part in node.parts]
        if node.kind == "index" and any(index in name for name in names) and self._can_tell_range(node.text):
            named = self._named(node)
            shape = named.shape if named else ()
            names = list(names[0]) if len(names) == 1 < len(shape) == len(names[0]) else names
            axes += [axis for name, axis in zip(names, shape, strict=False) if name == index]
        return axes

    def _shape(self, node: Node) -> Shape:
        """Empty for one number. Lists and matrices in one formula are taken part by part."""
        name = node.text.lower()
        if node.kind == "call" and name == "dot" and len(node.parts) == 2:
            left, right = map(self._shape, node.parts)
            return (*left[:-1], *right[1:])
        if node.kind == "call" and name == "transpose":
            return self._shape(node.parts[0])[::-1]
        loop = self._as_loop(node) if node.kind == "call" and name in FOLDS else None
        if loop:
            turn = next(self._turns(loop), None)
            with self._scope(turn.indices if turn else {}, None):
                return self._shape(loop.parts[0]) if turn else ()
        if node.kind == "call" and (name in REDUCTIONS or (name in FOLDS and len(node.parts) == 1)):
            return ()
        if node.kind == "member":
            return self._shape(node.parts[0])
        if node.kind in ("range", "set") or (node.kind == "call" and self._is_set(node)):
            return (self._members(node),)
        named = self._named(node)
        free = self._free_axes(node, named) if named else ()
        if free:
            return free
        axes = named.shape if named else ()
        labels = {label for axis in axes for label in axis.labels} if node.parts else set()
        parts = [part for part in node.parts if part.kind != "name" or part.text not in labels]
        if node.kind == "comparison":  # A word without quotes may also be the name of a column.
            parts = [part for part in parts if not self._is_plain_word(part, node)]
        inner = self._common(node, list(map(self._shape, parts)))
        return (IndexSet.up_to(len(node.parts)), *inner) if node.kind == "list" else inner

    def _is_plain_word(self, part: Node, comparison: Node) -> bool:
        return part.kind == "name" and any(part.text in self._words_of(each) for each in comparison.parts)

    def _words_of(self, node: Node) -> Sequence[str]:
        """Those that it can stand for."""
        bound = self._indices.get(node.text) if node.kind == "name" else None
        named = self._named(node)
        if bound and bound.within:
            return bound.within.labels
        return (named.choices or named.texts) if named else ()

    def _common(self, node: Node, shapes: Sequence[Shape]) -> Shape:
        shapes = [shape for shape in shapes if shape]
        sizes = list(dict.fromkeys(map(sizes_text, shapes)))
        if len(sizes) > 1:
            is_product = len({len(shape) for shape in shapes}) > 1
            advice = "; write A @ x for a matrix product, or else give each its indices" if is_product else ""
            raise node.fault(f"these variables have different counts, {' and '.join(sizes[:2])}{advice}")
        return tuple(max(axes, key=lambda axis: bool(axis.labels)) for axes in zip(*shapes, strict=True))

    def _each(self, node: Node, shape: Shape) -> list[Code]:
        codes = []
        for places in places_in(shape):
            with self._scope(self._indices, element_at(shape, places)):
                codes.append(self._value(node))
        return codes

    def _item(self, node: Node) -> Code:
        """Of a list or a range that is written out."""
        if not self._element:
            raise node.fault("this is a list, but one number is needed")
        (place, _), *rest = self._element
        if node.kind != "list":
            return literal(self._members(node).values[place])
        with self._scope(self._indices, tuple(rest) or None):
            return self._value(node.parts[place])

    def _is_member(self, node: Node) -> Code:
        item, source = node.parts
        word = self._word(item)
        if source.kind in ("name", "text") and source.text in self._words_of(item):  # As in {desk}.
            source = source.made("set", "", source)
        members = self._members(source) if self._is_set(source) else None
        if word and members and members.labels:
            if source.kind != "name" and self._words_of(item):
                for label in members.labels:
                    self._labelled(item, label, IndexSet.named(self._words_of(item)))
            return literal(members.place_named(word) is not None)
        value = self._number(item)
        if isinstance(value, Term) or (members and members.labels):
            raise node.fault("'in' tests an index; for a variable, write its limits as in 0 <= x <= 1")
        if members is None and source.kind == "name":
            self._shape_to_go_through(source)
        values = list(map(literal, members.values)) if members else self._each(source, self._shape(source))
        return literal(value in map(self.shared.number_of, values))

    def _matrix_product(self, node: Node) -> list[Code]:
        """The terms of one of its parts."""
        left, right = map(self._shape, node.parts)
        if not (left and right) or len(left[-1]) != len(right[0]):
            sizes = " and ".join(sizes_text(shape) or "1" for shape in (left, right))
            raise node.fault(
                f"these variables have different counts, {sizes}, so they have no matrix product"
            )
        outer = (self._element or ()) if len(left) + len(right) > 2 else ()
        if len(outer) != len(left) + len(right) - 2:
            raise node.fault("this product has several parts, but one number is needed")
        inner = self._common(node, [left[-1:], right[:1]])
        products = []
        for places in places_in(inner):
            with self._scope(self._indices, (*outer[: len(left) - 1], *element_at(inner, places))):
                factor = self._value(node.parts[0])
            with self._scope(self._indices, (*element_at(inner, places), *outer[len(left) - 1 :])):
                products.append([*factor, *self._value(node.parts[1]), nodes.MULTIPLY])
        return products


def index_names(turn: Turn, outer: Mapping[str, Bound]) -> dict[str, str]:
    """What each of a loop's own indices stands for, in words."""
    return {
        name: bound.label or (number(literal_value(bound.code[1])) if len(bound.code) == 2 else "a part")
        for name, bound in turn.indices.items()
        if name not in outer
    }
