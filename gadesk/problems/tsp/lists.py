"""The layouts of files that hold nothing but cities or their distances."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from gadesk.core.arrays import Floats
from gadesk.core.errors import InputError
from gadesk.core.text import counted
from gadesk.problems.parts.layouts import Evidence, Instance, Layout, count_in, counts_up
from gadesk.problems.tsp.distances import EXPLICIT, GREAT_CIRCLE, UNROUNDED
from gadesk.problems.tsp.tsplib import LARGEST_NUMBER, MOST_CITIES
from gadesk.readers.numbers import NumberFile, number_file
from gadesk.readers.text import place


def is_list(head: str, path: Path) -> bool:
    """Whether a file that starts so has a count on its first line or is a triangle, unlike a table."""
    file = number_file(head, path, "auto")
    return len(file.rows) > len(file.texts) and (file.widths[0] == 1 or _triangle(file) is not None)


def _count(file: NumberFile) -> int | None:
    """The number of cities, if the first line holds it alone."""
    if len(file.rows) < 2:
        raise file.fault(0, "a file of cities needs a line for each of them")
    if file.widths[0] != 1:
        return None
    return count_in(file, 0, file.rows[0].numbers[0], "cities", MOST_CITIES, least=3)


def _require_small(file: NumberFile, numbers: Floats) -> None:
    if np.abs(numbers).max() > LARGEST_NUMBER:
        row = next(at for at, row in enumerate(file.rows) if max(map(abs, row.numbers)) > LARGEST_NUMBER)
        raise file.fault(row, f"a number is beyond the limit of {LARGEST_NUMBER:g}")


def _degrees(file: NumberFile, start: int, points: Floats) -> tuple[Floats, str] | None:
    """Latitudes and longitudes in that order and a sentence on them, if a heading calls the points so."""
    above = [each for each in sorted([*file.texts, *file.comments]) if each[0] <= file.rows[start].line]
    for line, text in reversed(above):
        words = re.findall(r"[^\W\d_]+", text[:200].lower())
        north, east = (
            next((at for at, word in enumerate(words) if re.fullmatch(pattern, word)), -1)
            for pattern in ("lat(itudes?)?", "lng|lon(g|gitudes?)?")
        )
        if min(north, east) < 0:
            continue
        degrees = points if north < east else points[:, ::-1].copy()
        if (np.abs(degrees) <= (90, 360)).all():
            order = "latitude and longitude" if north < east else "longitude and latitude"
            return degrees, f"Line {line} calls them {order}, so distances are kilometres over the Earth."
        if len(words) <= 3:  # A sentence may only tell where the numbers came from.
            cause = "this heading needs latitudes from -90 to 90 and longitudes from -360 to 360 below it"
            raise InputError(cause, place(file.path, line))
    return None


def _cities(width: int, file: NumberFile) -> list[Instance]:
    announced = _count(file)
    start = int(announced is not None)
    wrong = np.flatnonzero(file.widths[start:] != width)
    if len(wrong):
        row = start + int(wrong[0])
        needs = "two coordinates" if width == 2 else "its number and two coordinates"
        raise file.fault(row, f"a city needs {needs}, not {counted(int(file.widths[row]), 'number')}")
    count = count_in(file, len(file.rows), len(file.rows) - start, "cities", MOST_CITIES, least=2)
    if announced not in (None, count):
        raise file.fault(
            len(file.rows), f"the file has {count:,} cities, but its first line says {announced:,}"
        )
    for line, _ in file.texts:
        if file.rows[start].line < line < file.rows[-1].line:
            raise InputError(
                "this line is among the cities, but does not hold numbers", place(file.path, line)
            )
    table = file.numbers(start).reshape(count, width)
    _require_small(file, table)
    if width == 3 and not counts_up(np.sort(table[:, 0])):
        raise file.fault(start, "the cities must be numbered from 0 or 1, without gaps")
    if width == 3:
        table = table[table[:, 0].argsort(kind="stable")]
    numbers = table[:, 0].astype(np.int64) if width == 3 else np.arange(1, count + 1)
    points = table[:, -2:].copy()
    degrees = _degrees(file, start, points)
    points, note = degrees or (points, "Distances are straight lines, and are not rounded.")
    metric = GREAT_CIRCLE if degrees else UNROUNDED
    return [
        Instance(
            {"metric": np.array([metric]), "table": points, "numbers": numbers, "positions": points},
            f"{count:,} cities to tour",
            range(len(file.rows)),
            Evidence.SHAPE if announced is None else Evidence.COUNTS,
            [note],
        )
    ]


def _triangle(file: NumberFile) -> Floats | None:
    """The matrix, if after any count the lines grow or shrink by one and hold the diagonal's zeros."""
    for start in (0, 1):
        widths = file.widths[start:]
        count = len(widths)
        if count < 3 or (start and file.rows[0].numbers != [count]):
            continue
        rising = np.arange(1, count + 1)
        for lengths, half in ((rising, np.tril_indices), (rising[::-1], np.triu_indices)):
            if np.array_equal(widths, lengths):
                matrix = np.zeros((count, count))
                matrix[half(count)] = file.numbers(start)
                return None if matrix.diagonal().any() else matrix
    return None


def _square(file: NumberFile) -> Floats:
    count = _count(file)
    if count is None:
        raise InputError("a matrix must start with the number of cities", str(file.path))
    if file.widths[1:].sum() != count * count:
        cause = f"{count:,} cities need {count * count:,} distances, not {file.widths[1:].sum():,}"
        raise file.fault(1, cause)
    return file.numbers(1).reshape(count, count)


def _matrix(file: NumberFile) -> list[Instance]:
    matrix = _triangle(file)
    if matrix is None:
        matrix = _square(file)
    count = len(matrix)
    _require_small(file, matrix)
    if len(np.unique(matrix.diagonal())) > 1:
        raise file.fault(1, "the distances from each city to itself must all be the same, such as 0")
    np.fill_diagonal(matrix, 0)
    data = {
        "metric": np.array([EXPLICIT]),
        "table": matrix,
        "numbers": np.arange(1, count + 1),
        "positions": np.empty((0, 2)),
    }
    return [Instance(data, f"{count:,} cities to tour", range(len(file.rows)))]


LAYOUTS = (
    Layout("cities", "x and y on each line", partial(_cities, 2)),
    Layout("numbered_cities", "a number, x and y on each line", partial(_cities, 3)),
    Layout("matrix", "a matrix of distances", _matrix),
)
