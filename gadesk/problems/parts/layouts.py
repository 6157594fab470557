"""Files of bare numbers. A layout fits a file only if both its counts and its lines agree."""

import re
from collections.abc import Callable, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Data, Floats
from gadesk.core.errors import AmbiguityError, InputError, Reading
from gadesk.core.text import counted, number
from gadesk.problems.parts.reading import noted, numbered
from gadesk.readers.numbers import NumberFile, number_file, read_number_file
from gadesk.readers.text import WORKBOOKS


class Evidence(IntEnum):
    """How well a file's fitting a layout shows that it was meant so."""

    NONE = 0
    """It fits, but would be a pointless problem."""
    SHAPE = 1
    """So would any table of the same width."""
    COUNTS = 2
    """The counts in the file agree with its lines."""


class Instance(NamedTuple):
    data: Data
    summary: str
    """Such as "a knapsack with 12 items"."""
    rows: range
    evidence: Evidence = Evidence.COUNTS
    notes: Sequence[str] = ()
    is_usual: bool = True
    """Otherwise, a file that is named as a table may well fit by chance."""
    doubt: str = ""
    """Why another layout may be meant."""


class Layout(NamedTuple):
    name: str
    """What the setting `layout` calls it. No two problems have the same."""
    description: str
    read: Callable[[NumberFile], list[Instance]]
    """Raises InputError if the file does not fit."""
    keywords: str = ""
    """A pattern for lines of text that only this layout has. A damaged file is still known by them."""
    read_if_named: Callable[[NumberFile], list[Instance]] | None = None
    """Takes the place of `read` if the setting names this layout."""

    def has_keywords(self, file: NumberFile) -> bool:
        texts = "\n".join(text[:100] for _, text in file.texts[:20])
        return bool(self.keywords and re.search(self.keywords, texts, re.IGNORECASE | re.MULTILINE))


class Fit(NamedTuple):
    kind: str
    layout: Layout
    instances: list[Instance]

    @property
    def evidence(self) -> Evidence:
        return self.instances[0].evidence

    @property
    def reading(self) -> Reading:
        description = f"as {self.instances[0].summary} ({self.layout.description})"
        return Reading(description, {"kind": self.kind, "layout": self.layout.name})


def fits_of(file: NumberFile, kind: str, layouts: Sequence[Layout]) -> list[Fit]:
    if file.damage is not None:
        return []
    fits = []
    for layout in layouts:
        try:
            fits.append(Fit(kind, layout, layout.read(file)))
        except InputError:
            continue
    return fits


def likeliest(fits: Sequence[Fit]) -> list[Fit]:
    strongest = max((fit.evidence for fit in fits), default=Evidence.NONE)
    return [fit for fit in fits if fit.evidence == strongest]


def doubt_of(fits: Sequence[Fit]) -> str:
    doubts = (fit.instances[0].doubt for fit in fits)
    return next(filter(None, doubts), "its numbers can be read in more than one way")


def misfit(file: NumberFile, layouts: Sequence[Layout]) -> InputError | None:
    """Why the layout that gets furthest into a file does not fit it."""
    if file.damage:
        return file.damage
    errors = []
    for layout in [each for each in layouts if each.has_keywords(file)] or layouts:
        try:
            layout.read(file)
        except InputError as error:
            errors.append(error)
    return max(errors, key=_line_of, default=None)


def _line_of(error: InputError) -> int:
    found = re.search(r", line (\d+)$", error.place)
    return int(found[1]) if found else 0


def read_layout(file: NumberFile, kind: str, layouts: Sequence[Layout], name: str, instance: int = 1) -> Data:
    """The data of a file in the layout of this name or, for "auto", in the only one that it fits."""
    allowed = [layout for layout in layouts if name in ("auto", layout.name)]
    if name != "auto":
        allowed = [layout._replace(read=layout.read_if_named or layout.read) for layout in allowed]
    fits = likeliest(fits_of(file, kind, allowed))
    if not fits:
        raise misfit(file, allowed) or InputError("fits no layout", str(file.path))
    if len(fits) > 1:
        readings = [fit.reading for fit in fits]
        raise AmbiguityError(doubt_of(fits), str(file.path), readings)
    file.require_clear_points(kind)
    number_file.cache_clear()  # Its rows take far more memory than the data.
    _, layout, instances = fits[0]
    require_instance(instance, len(instances))
    chosen = instances[instance - 1]
    notes = [f"Read as {chosen.summary} ({layout.description})."]
    if len(instances) > 1:
        notes.append(
            f"This is instance {instance} of {len(instances):,}; the setting instance picks another."
        )
    lines = [file.rows[row].line for row in chosen.rows]
    notes += [f"The numbers are on {numbered('line', lines)}.", *chosen.notes]
    words = [line for line, _ in file.texts if len(instances) == 1 or lines[0] < line < lines[-1]]
    if words:
        notes.append(f"Not read as data, for holding text: {numbered('line', words)}.")
    return {**chosen.data, **noted(notes)}


def require_instance(instance: int, count: int) -> None:
    if not 1 <= instance <= count:
        cause = f"the file holds {counted(count, 'instance')}, so there is no instance {instance}"
        raise InputError(cause, "problem.instance")


def count_in(file: NumberFile, row: int, value: float, noun: str, most: int, least: int = 1) -> int:
    if value % 1 or not least <= value <= most:
        cause = f"the number of {noun} must be a whole number from {least} to {most:,}, not {number(value)}"
        raise file.fault(row, cause)
    return int(value)


def end_of_block(file: NumberFile, first: int, size: int, what: str) -> int:
    """The row after `size` numbers that start a line and end one, however they are wrapped."""
    totals = np.cumsum(file.widths[first : first + size])
    rows = int(np.searchsorted(totals, size))
    if rows == len(totals):
        raise file.fault(first + rows, f"the file ends before the last of {what}")
    if totals[rows] != size:
        raise file.fault(first + rows, f"{what} end in the middle of this line")
    return first + rows + 1


def each_instance(
    file: NumberFile, read: Callable[[NumberFile, int], Instance], *, may_be_counted: bool = True
) -> list[Instance]:
    """Instances that follow each other. A first line with one number says how many."""
    is_counted = may_be_counted and len(file.rows) > 1 and file.widths[0] == 1
    instances = [read(file, int(is_counted))]
    while instances[-1].rows.stop < len(file.rows):
        instances.append(read(file, instances[-1].rows.stop))
    if is_counted and file.rows[0].numbers != [len(instances)]:
        announced = number(file.rows[0].numbers[0])
        cause = f"the file holds {counted(len(instances), 'instance')}, but its first line says {announced}"
        raise file.fault(len(file.rows), cause)
    return instances


def counts_up(numbers: Sequence[float] | Floats) -> bool:
    """Whether these are 1, 2, 3 and so on, or the same from 0."""
    return len(numbers) > 0 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def bare_numbers(
    path: Path, kind: str, layouts: Sequence[Layout], name: str, decimal: str
) -> NumberFile | None:
    """A file's numbers, unless it is a workbook or a table whose columns have names."""
    if path.suffix.lower() in WORKBOOKS:
        return None
    file = read_number_file(path, decimal)
    if name != "auto" or any(layout.has_keywords(file) for layout in layouts):
        return file
    if any(fit.evidence == Evidence.COUNTS for fit in fits_of(file, kind, layouts)):
        return file
    is_table = len(file.texts) > len(file.rows) or (file.rows and has_header(file, r"[^,;|\t]+"))
    return None if is_table else file


def has_header(file: NumberFile, cells: str) -> bool:
    """Whether a line above the numbers has a name for each column. `cells` finds the names."""
    above = [text for line, text in file.texts if line < file.rows[0].line]
    width = int(np.median(file.widths))
    return width > 1 and any(len(re.findall(cells, text)) >= width for text in above[-2:])
