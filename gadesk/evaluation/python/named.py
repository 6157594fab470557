"""Individuals whose variables have names."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, cast, overload

from gadesk.core.arrays import Array

Block = tuple[Sequence[str], Array]
"""Some variables of one type and shape. The array's axes are the variable, the individual and its parts."""


class NamedIndividuals(Sequence[dict[str, Any]]):
    """A dict each. A function of a batch gets the `columns`, which have a row an individual."""

    def __init__(self, names: Sequence[str], blocks: Sequence[Block]) -> None:
        self._names, self._blocks = names, blocks

    @property
    def columns(self) -> dict[str, Array]:
        return dict(zip(self._names, self._in_order(self._blocks), strict=True))

    def _in_order(self, blocks: Sequence[tuple[Sequence[str], Any]]) -> Iterable[Any]:
        if len(blocks) == 1:
            return cast(Iterable[Any], blocks[0][1])
        found: dict[str, Any] = {}
        for names, values in blocks:
            found.update(zip(names, values, strict=True))
        return map(found.__getitem__, self._names)

    def __len__(self) -> int:
        return int(self._blocks[0][1].shape[1])

    @overload
    def __getitem__(self, rows: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, rows: slice) -> "NamedIndividuals": ...
    def __getitem__(self, rows: int | slice) -> "dict[str, Any] | NamedIndividuals":
        wanted = rows if isinstance(rows, slice) else [rows]
        part = NamedIndividuals(self._names, [(names, values[:, wanted]) for names, values in self._blocks])
        return part if isinstance(rows, slice) else next(iter(part))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        # Libraries check types, so a single value is Python's own and not NumPy's.
        blocks = [
            (names, values.tolist() if values.ndim == 2 or values.dtype == object else values)
            for names, values in self._blocks
        ]
        template = dict.fromkeys(self._names)  # A copy has its full size at once.
        for row in zip(*self._in_order(blocks), strict=True):
            individual = template.copy()
            individual.update(zip(self._names, row))  # noqa: B905
            yield individual


def as_batch(individuals: Sequence[Any]) -> Any:
    """What a function of a batch is given."""
    return individuals.columns if isinstance(individuals, NamedIndividuals) else individuals
