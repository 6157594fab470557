"""What an index runs over, and the named things that have parts."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from gadesk.core.text import listed
from gadesk.formulas.steps import Code, literal

Places = tuple[int, ...]
"""A place in each of some sets, from 0."""


@dataclass(frozen=True)
class IndexSet:
    """Whole numbers, which may have names too."""

    values: Sequence[int]
    labels: tuple[str, ...] = ()

    @staticmethod
    def up_to(count: int) -> "IndexSet":
        return IndexSet(range(1, count + 1))

    @staticmethod
    def named(labels: Sequence[str]) -> "IndexSet":
        return IndexSet(range(1, len(labels) + 1), tuple(labels))

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def _by_label(self) -> dict[str, int]:
        folded = {label.casefold(): place for place, label in enumerate(self.labels)}
        return folded | {label: place for place, label in enumerate(self.labels)}

    def place_named(self, label: str) -> int | None:
        """In any letter case."""
        return self._by_label.get(label, self._by_label.get(label.casefold()))

    def place_of(self, value: int) -> int | None:
        return self.values.index(value) if value in self.values else None

    def label(self, place: int) -> str:
        return self.labels[place] if self.labels else ""

    def name(self, place: int) -> str:
        return self.label(place) or str(self.values[place])

    @property
    def has_gaps(self) -> bool:
        return list(self.values) != list(range(self.values[0], self.values[0] + len(self)))

    @property
    def extent(self) -> str:
        if self.labels or self.has_gaps:
            return f"over {listed([self.name(place) for place in range(len(self))], 6)}"
        return f"from {self.values[0]} to {self.values[-1]}"


Shape = tuple[IndexSet, ...]


def places_in(shape: Shape) -> Iterator[Places]:
    """Row by row."""
    return itertools.product(*(range(len(each)) for each in shape))


def size_of(shape: Shape) -> int:
    return math.prod(map(len, shape))


def flat_place(shape: Shape, places: Places) -> int:
    flat = 0
    for each, place in zip(shape, places, strict=True):
        flat = flat * len(each) + place
    return flat


def sizes_text(shape: Shape) -> str:
    return " by ".join(str(len(each)) for each in shape)


def names_at(shape: Shape, places: Places) -> str:
    return ", ".join(each.name(place) for each, place in zip(shape, places, strict=True))


def part_name(name: str, shape: Shape, places: Places) -> str:
    return f"{name}[{names_at(shape, places)}]" if shape else name


@dataclass(frozen=True, eq=False)
class Named:
    """A variable, a definition or some data. A single number has an empty shape."""

    shape: Shape
    part: Callable[[Places], Code | None]
    """None for a part that has no number."""
    texts: Sequence[str] = ()
    """Its parts row by row, if they are words that are known beforehand."""
    members: IndexSet | None = None
    """What an index in it runs over, if not over its values."""
    choices: Sequence[str] = ()
    """If it is a choice among words, those. Its value is a place in this list."""
    is_pick: bool = False

    @staticmethod
    def of_numbers(shape: Shape, numbers: Sequence[float], members: IndexSet | None = None) -> "Named":
        def part(places: Places) -> Code | None:
            value = numbers[flat_place(shape, places)]
            return None if math.isnan(value) else literal(value)

        return Named(shape, part, members=members)

    @staticmethod
    def of_set(members: IndexSet) -> "Named":
        return Named((members,), lambda places: literal(members.values[places[0]]), members.labels, members)
