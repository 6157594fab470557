"""The forms in which an answer is taken away."""

from collections.abc import Sequence
from typing import NamedTuple

Cell = str | float | None


class Sheet(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Text(NamedTuple):
    title: str
    suffix: str
    content: str
