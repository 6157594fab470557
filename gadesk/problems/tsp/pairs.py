"""The names of coordinates, and a column that holds both in each cell."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.errors import excerpt
from gadesk.problems.parts.reading import words_of

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

LONGITUDE = (
    r"longitud|\b(long?|lng|lgt|l(ä|ae?)ngengrad|lengtegraad)\b"
    r"|\b(geo\w*|[öo]stl\w*) l(ä|ae)nge\b|\bd[łl]ugo[śs][ćc] geo"
)
LATITUDE = (
    r"latitud|\b(lat|ltd|breitengrad|breedtegraad)\b|\b(geo\w*|n[öo]rdl\w*) breite\b|\bszeroko[śs][ćc] geo"
)
_DEGREES = r"\b(gps|geo\w*|wgs|lat|lon|lng)|latitud"
_BOTH = _DEGREES + r"|\b([ck]oord|coörd|współrz|posi[tcz]|location|standort|ubicaci)|^(pos|loc|x ?y|wkt)$"
_NUMBER = r"([-+]?\d+(?:[.,]\d+)?)"
# A comma without a space parts two numbers only if neither has a decimal comma.
_PAIR = rf"^[(\[]?\s*{_NUMBER}°?(?:\s*[;/|]\s*|\s*,\s+|\s+){_NUMBER}°?\s*[)\]]?$"
_TIGHT = r"^([(\[]?[-+]?[\d.]+),([-+]?[\d.]+[)\]]?)$"


_POINT = r"(?i)^(?:srid=\d+;)?point ?z? ?\((\S+ +[^\s)]++)[^)]*\)$"
"""A point in well-known text, as maps export it. Its x or longitude comes first."""


def halves(column: "Column") -> list["Column"]:
    """The first and the second number of each cell. Empty unless most cells hold two."""
    if column.kind == "numbers":
        return []
    cells = column.cells.replaced("−", "-").substituted(_POINT, r"\1").substituted(_TIGHT, r"\1, \2")
    texts = cells.groups(_PAIR)
    if 2 * texts[0].filled().sum() <= np.count_nonzero(~column.missing):
        return []
    return [replace(column, cells=each, parsed=each.replaced(",", ".").floats(), unit="") for each in texts]


def _is_x_first(column: "Column") -> bool:
    return bool(re.search(r"\b(lon|lng).*lat", words_of(column)) or column.cells.matches(_POINT).any())


def guess_pairs(table: "Table") -> dict[str, str] | None:
    for column in table.columns:
        words = words_of(column)
        if re.search(_BOTH, words) and (both := halves(column)):
            first, second = (np.abs(np.nan_to_num(each.parsed)) for each in both)
            if _is_x_first(column):
                first, second = second, first
            may_be_degrees = first.max() <= 90 and second.max() <= 180 and (first % 1).any()
            is_earth = re.search(_DEGREES, words.replace("geometry", "")) or (
                may_be_degrees and not re.search(r"\bx ?y\b", words)
            )
            return {"distances": "earth" if is_earth else "flat", "x": column.name, "y": column.name}
    return None


def split(table: "Table", column: "Column", distances: str) -> tuple["Table", str, str]:
    """The table with two columns in the place of this one, and the names of its x and y."""
    both = halves(column)
    if not both:
        return table, column.name, column.name
    wrong = np.flatnonzero(np.isnan(both[0].parsed + both[1].parsed) & ~column.missing)
    if len(wrong):
        row = int(wrong[0])
        raise column.fault(row, f"{excerpt(column.cells[row])} is not two coordinates such as '51.5, -0.12'")
    both = [
        replace(each, name=f"{column.name} ({which} number)")
        for each, which in zip(both, ("first", "second"), strict=True)
    ]
    columns = [part for each in table.columns for part in (both if each is column else [each])]
    is_x_first = distances == "flat" or _is_x_first(column)
    x, y = both if is_x_first else both[::-1]
    return replace(table, columns=columns), x.name, y.name
