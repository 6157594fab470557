"""A knapsack whose numbers follow their names, as in `weights: 5 4 6 3` or `capacity = 10`."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import counted, number
from gadesk.problems.knapsack.headings import WEIGHT, first_role, heading_of
from gadesk.problems.knapsack.reader import MOST_ITEMS, checked_instance
from gadesk.problems.parts.layouts import count_in
from gadesk.problems.parts.reading import noted, numbered
from gadesk.readers.numbers import NumberFile, Row, parse_rows
from gadesk.readers.text import place, read_text

_LABEL = re.compile(r"""[\s"']*([^\W\d][\w ()]{0,40})["']?\s*[:=](.*)""")
_NUMBERS = re.compile(r"[\s\[({]*[-+−.]?\d")
_CAPACITY = re.compile(r"capacit|kapazit|limit|budget|max\w*[ _]?(weight|size|load)|^(c|cap|w|b)$")
_COUNT = re.compile(r"n|count|((n|no|num|number)[ _]?(of[ _])?)?items")


class _Entry(NamedTuple):
    line: int
    label: str
    numbers: list[float]

    @property
    def role(self) -> str:
        roles = [role for role in heading_of(self.line, self.label).roles if role]
        return roles[0] if roles and len(self.numbers) > 1 else ""


def is_labelled(head: str) -> bool:
    """Whether a file that starts so has a line that names and lists the weights or the values."""
    roles, lists = set(), 0
    for line in head.splitlines()[:200]:
        found = _LABEL.match(line[:200])
        names = heading_of(0, found[1]).roles if found else []
        if found and len(names) == 1 and names[0]:
            roles.add(names[0])
            lists += bool(re.match(r"[\s\[({]*[-+−]?[\d.]+[\s,;]+[-+−]?\d", found[2]))
    return len(roles) > 1 and lists > 0


def _entries(path: Path, decimal: str) -> tuple[list[_Entry], list[Row], list[int]]:
    """The first entry has the numbers before any label. Also the lines of numbers, and those of text."""
    entries, owners, texts, skipped = [_Entry(1, "", [])], [], [], []
    for line, whole in enumerate(read_text(path).split("\n"), 1):
        text = re.split("#|//", whole, maxsplit=1)[0]
        found = _LABEL.match(text)
        if found:
            entries.append(_Entry(line, found[1].strip(), []))
            text = found[2]
        if _NUMBERS.match(text):
            owners.append(entries[-1])
            texts.append((line, re.sub(r"[\[\](){}]", " ", text).strip(" \t,;")))
        elif re.search(r"\w", text):
            skipped.append(line)
    rows = parse_rows(texts, path, decimal)
    for entry, row in zip(owners, rows, strict=True):
        entry.numbers.extend(row.numbers)
    return entries, rows, skipped


def read_labelled(whole: NumberFile) -> Data:
    path = whole.path
    whole.require_clear_points("knapsack")
    (bare, *entries), rows, skipped = _entries(path, whole.decimal)
    lists = [entry for entry in entries if entry.role]
    first = first_role(lists[0].role, lists[1].role) if len(lists) == 2 else ""
    if not first:
        raise InputError("needs just one list called weights and one called values", str(path))
    weights, values = lists if first == WEIGHT else lists[::-1]
    file = NumberFile(path, rows, [], None)
    count = count_in(file, 0, len(values.numbers), "items", MOST_ITEMS)
    if len(weights.numbers) != count:
        cause = f"there are {counted(len(weights.numbers), 'weight')} but {counted(count, 'value')}"
        raise InputError(cause, place(path, lists[1].line))
    singles = [entry for entry in entries if len(entry.numbers) == 1]
    counts = [entry for entry in singles if _COUNT.fullmatch(entry.label.lower())]
    for entry in counts:
        if entry.numbers != [count]:
            cause = f"the lists have {count:,} items, but this line says {number(entry.numbers[0])}"
            raise InputError(cause, place(path, entry.line))
    limits = [entry for entry in singles if _CAPACITY.search(entry.label.lower())]
    capacities = [*bare.numbers, *(entry.numbers[0] for entry in limits)]
    if len(capacities) == 2 and count in bare.numbers:
        capacities.remove(count)
    if len(capacities) != 1:
        raise InputError("needs just one capacity, on a line such as 'capacity = 10'", str(path))
    arrays = np.array(values.numbers), np.array(weights.numbers), np.array(capacities)
    instance = checked_instance(file, range(len(rows)), *arrays, [])
    notes = [
        f"Read as {instance.summary}, with {excerpt(values.label)} on line {values.line} as the values and "
        f"{excerpt(weights.label)} on line {weights.line} as the weights."
    ]
    skipped += [entry.line for entry in entries if entry not in (*lists, *counts, *limits)]
    if skipped:
        notes.append(f"Left out for having no use in this problem: {numbered('line', skipped)}.")
    return {**instance.data, **noted(notes)}
