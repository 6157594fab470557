"""TSPLIB files of type TSP and ATSP."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gadesk.core.arrays import Array, Data, Floats
from gadesk.core.errors import AmbiguityError, InputError, Reading, excerpt
from gadesk.problems.parts.reading import noted
from gadesk.problems.tsp.distances import CEIL_2D, EUC_2D, EXPLICIT, METRICS, UNROUNDED
from gadesk.readers.numbers import parse_rows
from gadesk.readers.text import place, read_text

MOST_CITIES = 1_000_000
LARGEST_NUMBER = 1e12

KEYWORD = re.compile(
    r"^[ \t]*(DIMENSION[ \t:=]*\d|EDGE_WEIGHT_TYPE\b|[A-Z_]+_SECTION\b)", re.IGNORECASE | re.MULTILINE
)
_HEADING = re.compile(r"\s*([A-Za-z][A-Za-z_]*)\b\s*([:=]?)\s*(.*?)\s*$")
_KEYS = {"TYPE", "DIMENSION", "EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT"}
_SECTIONS = {"NODE_COORD_SECTION", "EDGE_WEIGHT_SECTION", "DISPLAY_DATA_SECTION"}
# Whether the upper triangle is listed row by row, and how far it keeps from the diagonal.
_TRIANGLES = {
    **dict.fromkeys(("UPPER_ROW", "LOWER_COL"), (True, 1)),
    **dict.fromkeys(("UPPER_DIAG_ROW", "LOWER_DIAG_COL"), (True, 0)),
    **dict.fromkeys(("LOWER_ROW", "UPPER_COL"), (False, 1)),
    **dict.fromkeys(("LOWER_DIAG_ROW", "UPPER_DIAG_COL"), (False, 0)),
}


@dataclass
class _Part:
    line: int
    value: str
    rows: list[tuple[int, str]] = field(default_factory=list)


class _File:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.parts: dict[str, _Part] = {}
        section: _Part | None = None
        for number, line in enumerate(read_text(path).splitlines(), 1):
            heading = _HEADING.match(line)
            name = heading[1].upper() if heading else ""
            if name == "EOF":
                break
            if heading and (name in _KEYS or name.endswith("_SECTION") or heading[2]):
                if name in self.parts and name in _KEYS | _SECTIONS:
                    raise InputError(f"{name} is given twice", place(path, number))
                self.parts[name] = _Part(number, heading[3].upper())
                section = self.parts[name] if name.endswith("_SECTION") else None
                if section and heading[3]:
                    section.rows.append((number, heading[3]))
            elif section and (text := line.partition("#")[0].strip(" \t;,\x1a")):
                section.rows.append((number, text))

    def part(self, name: str) -> _Part:
        if name not in self.parts:
            raise InputError(f"{name} is missing", str(self.path))
        return self.parts[name]

    def fault(self, name: str, cause: str) -> InputError:
        return InputError(cause, place(self.path, self.part(name).line))

    def choice(self, name: str, supported: list[str]) -> str:
        word = "".join(self.part(name).value.split()[:1])
        if word not in supported:
            raise self.fault(
                name, f"{name} {excerpt(word)} is not supported; gadesk reads {', '.join(supported)}"
            )
        return word

    def numbers(self, name: str, count: int, width: int | None = None) -> Floats:
        rows = parse_rows(self.part(name).rows, self.path)
        if width and 2 * len(rows) * width > count:  # About a record a line, so each line must be one.
            for row in rows:
                if len(row.numbers) != width:
                    cause = f"a city needs its number and two coordinates, not {len(row.numbers)} numbers"
                    raise InputError(cause, place(self.path, row.line))
        numbers = np.array([number for row in rows for number in row.numbers])
        if len(numbers) != count:
            raise self.fault(name, f"{name} has {len(numbers):,} numbers, but DIMENSION calls for {count:,}")
        return numbers

    def cities(self, name: str, count: int) -> tuple[Array, Floats]:
        """The cities' numbers in rising order, and their positions."""
        rows = self.numbers(name, 3 * count, 3).reshape(count, 3)
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        if np.abs(rows).max() > LARGEST_NUMBER:
            raise self.fault(name, f"{name} has a number beyond the limit of {LARGEST_NUMBER:g}")
        if (rows[:, 0] % 1).any() or not np.diff(rows[:, 0]).all():
            raise self.fault(name, f"each city in {name} needs a whole number of its own")
        return rows[:, 0].astype(np.int64), rows[:, 1:].copy()

    def matrix(self, count: int) -> Floats:
        layout = self.choice("EDGE_WEIGHT_FORMAT", ["FULL_MATRIX", *_TRIANGLES])
        if layout == "FULL_MATRIX":
            matrix = self.numbers("EDGE_WEIGHT_SECTION", count * count).reshape(count, count)
        else:
            upper, gap = _TRIANGLES[layout]
            numbers = self.numbers("EDGE_WEIGHT_SECTION", count * (count + 1) // 2 - gap * count)
            rows, columns = np.triu_indices(count, gap) if upper else np.tril_indices(count, -gap)
            matrix = np.zeros((count, count))
            matrix[rows, columns] = matrix[columns, rows] = numbers
        np.fill_diagonal(matrix, 0)  # Files hold filler there.
        if np.abs(matrix).max() > LARGEST_NUMBER:
            raise self.fault("EDGE_WEIGHT_SECTION", f"a distance is beyond the limit of {LARGEST_NUMBER:g}")
        return matrix


def _rounded(path: Path, metric: int, points: Floats, rounding: str) -> tuple[int, str]:
    """The metric to use, and a sentence on it. Rounding that would leave nothing is asked about."""
    if metric not in (EUC_2D, CEIL_2D):
        if rounding == "none" and metric != EXPLICIT:
            raise InputError("can be left out only for EUC_2D and CEIL_2D distances", "problem.rounding")
        return metric, "Distances follow TSPLIB's rule for that type."
    if rounding == "none":
        return UNROUNDED, "Distances are not rounded, though TSPLIB's rule would round them."
    width, height = np.ptp(points, axis=0).tolist()
    spacing = max(math.sqrt(width * height / len(points)), (width + height) / len(points))
    if rounding == "auto" and spacing < 1 and (points % 1).any():
        result = 0 if metric == EUC_2D else 1
        readings = [
            Reading("with unrounded distances", {"kind": "tsp", "rounding": "none"}),
            Reading("with distances rounded by TSPLIB's rule", {"kind": "tsp", "rounding": "tsplib"}),
        ]
        doubt = (
            f"the cities are so close that TSPLIB's rounding makes the distances between neighbours {result}"
        )
        raise AmbiguityError(doubt, str(path), readings)
    note = "Each distance is rounded to a whole number, by TSPLIB's rule."
    if spacing < 5:
        note += " That changes such short distances much; set rounding to none to keep their fractions."
    return metric, note


def read_tsplib(path: Path, rounding: str = "auto") -> Data:
    """`table` is as in `Roads`. `positions` are only for drawing, and empty if the file has none."""
    file = _File(path)
    if not file.parts:
        raise InputError("is not a TSPLIB file: it has no DIMENSION or other keyword", str(path))
    if "TYPE" in file.parts:
        file.choice("TYPE", ["TSP", "ATSP"])
    for name in file.parts:
        if name.endswith("_SECTION") and name not in _SECTIONS:
            raise file.fault(name, f"{name} is not supported, and ignoring it would change the problem")
    dimension = file.part("DIMENSION").value
    count = int(dimension) if re.fullmatch(r"[0-9]{1,9}", dimension) else 0
    if not 2 <= count <= MOST_CITIES:
        raise file.fault(
            "DIMENSION", f"DIMENSION must be from 2 to {MOST_CITIES:,}, not {excerpt(dimension)}"
        )
    rule = file.choice("EDGE_WEIGHT_TYPE", list(METRICS))
    metric = METRICS[rule]
    if metric == EXPLICIT:
        numbers = np.arange(1, count + 1)
        table = file.matrix(count)
        drawn = [name for name in ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION") if name in file.parts]
        positions = file.cities(drawn[0], count)[1] if drawn else np.empty((0, 2))
    elif "EDGE_WEIGHT_SECTION" in file.parts:
        raise file.fault("EDGE_WEIGHT_SECTION", "EDGE_WEIGHT_SECTION needs EDGE_WEIGHT_TYPE: EXPLICIT")
    else:
        numbers, table = file.cities("NODE_COORD_SECTION", count)
        positions = table
    metric, note = _rounded(path, metric, table, rounding)
    notes = noted([f"Read as {count:,} cities to tour, from a TSPLIB file with {rule} distances.", note])
    return {"metric": np.array([metric]), "table": table, "numbers": numbers, "positions": positions, **notes}
