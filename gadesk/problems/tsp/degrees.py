"""Latitudes and longitudes that are written with a compass letter, or in degrees, minutes and seconds."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.errors import excerpt

if TYPE_CHECKING:
    from gadesk.readers.table import Column

_PART = r"(\d{1,3}(?:[.,]\d+)?)\s*"
_ANGLE = re.compile(
    rf"([NSEW]?)\s*([-−+]?){_PART}(?:[°º]\s*(?:{_PART}['\u2032\u2019]\s*(?:{_PART}(?:[\"″”]|'')\s*)?)?)?"
    r"([NSEW]?)",
    re.IGNORECASE,
)
_MARKS = r"(?i)^[NSEW]|[NSEW]$|[°º]\s*\d"


def has_compass(column: "Column") -> bool:
    return bool(column.cells.fits(_MARKS, ~column.missing).any())


def in_degrees(column: "Column", letters: str) -> "Column":
    """With decimal degrees for its numbers. `letters` are "NS" or "EW"; the second is negative."""
    degrees = np.full(len(column.missing), np.nan)
    for row in np.flatnonzero(~column.missing).tolist():
        text = column.cells[row]
        found = _ANGLE.fullmatch(text)
        before, sign, *parts, after = found.groups("") if found else [""] * 4
        letter = (before + after).upper()
        whole, minutes, seconds = (float(part.replace(",", ".") or 0) for part in [*parts, "", ""][:3])
        if not found or letter not in ("", *letters) or (letter and sign) or max(minutes, seconds) >= 60:
            what = "latitude" if letters == "NS" else "longitude"
            example = f"-12.5, 12.5 {letters[1]} or 12°30' {letters[1]}"
            raise column.fault(row, f"{excerpt(text)} is not a {what} such as {example}")
        is_negative = sign in ("-", "−") or letter == letters[1]
        degrees[row] = (whole + minutes / 60 + seconds / 3600) * (-1 if is_negative else 1)
    return replace(column, parsed=degrees, unit="degrees")
