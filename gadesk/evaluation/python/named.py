"""Individuals whose variables have names."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, overload

from gadesk.core.arrays import Array


class NamedIndividuals(Sequence[dict[str, Any]]):
    """A dict each. A function of a batch gets the `columns`, which have a row an individual."""

    def __init__(self, columns: Mapping[str, Array]) -> None:
        self.columns = dict(columns)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    @overload
    def __getitem__(self, rows: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, rows: slice) -> "NamedIndividuals": ...
    def __getitem__(self, rows: int | slice) -> "dict[str, Any] | NamedIndividuals":
        if isinstance(rows, slice):
            return NamedIndividuals({name: column[rows] for name, column in self.columns.items()})
        return next(iter(NamedIndividuals({name: column[[rows]] for name, column in self.columns.items()})))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        # Libraries check types, so a single value is Python's own and not NumPy's.
        values = [
            column.tolist() if column.ndim == 1 or column.dtype == object else column
            for column in self.columns.values()
        ]
        names = list(self.columns)
        return (dict(zip(names, row, strict=True)) for row in zip(*values, strict=True))


def as_batch(individuals: Sequence[Any]) -> Any:
    """What a function of a batch is given."""
    return individuals.columns if isinstance(individuals, NamedIndividuals) else individuals
