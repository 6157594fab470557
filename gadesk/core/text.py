"""Numbers as people read them, and other helpers for text."""

import math
from collections.abc import Sequence
from typing import Self


class TextWithExtras(str):
    """A setting that is text, but has attributes too while it stays in memory. A copy of the settings keeps
    them; JSON and pickle have the plain text."""

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (self[:],)


def number(value: float, digits: int = 7) -> str:
    """Grouped in thousands, with `digits` significant digits but never a rounded whole part."""
    if math.isnan(value):
        return "invalid"
    if isinstance(value, int) or 10 ** (digits - 1) <= abs(value) <= 2**53:
        return f"{round(value):,}"
    return f"{value + 0.0:,.{digits}g}"


def percent(share: float, digits: int = 3) -> str:
    return "100%" if share >= 1 - 0.5 * 10.0**-digits else f"{round(100 * share, 5):.{digits}g}%"


def counted(count: float, noun: str) -> str:
    return f"{number(count)} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str], most: int = 12) -> str:
    """Such as "a, b and c". Those after the first `most` are only counted."""
    shown = [*words[:most], f"{len(words) - most:,} more"] if len(words) > most else list(words)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def duration(seconds: float) -> str:
    """Roughly."""
    for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= 1.5 * size:
            return counted(round(seconds / size), unit)
    return counted(max(1, round(seconds)), "second")


def in_a_sentence(title: str) -> str:
    """Abbreviations keep their capitals."""
    return title[:1].lower() + title[1:] if title[1:2].islower() else title
