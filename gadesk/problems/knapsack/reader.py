"""The layouts of knapsack files. An optimum or a solution in a file is skipped, and never used."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from gadesk.core.arrays import Floats, Integers
from gadesk.core.errors import InputError
from gadesk.core.text import counted, number
from gadesk.problems.knapsack.headings import has_blocks, order_of
from gadesk.problems.parts.layouts import (
    Evidence,
    Instance,
    Layout,
    count_in,
    counts_up,
    each_instance,
    end_of_block,
)
from gadesk.readers.numbers import NumberFile, Row, parse_number
from gadesk.readers.text import place

MOST_ITEMS = 1_000_000
LARGEST_NUMBER = 1e15
_MOST_LIMITS = 1000
_NO_ANSWER = "The file's own optimum or solution is not used."
_LABELLED = re.compile(r"""\W*([nc])[\s,;:="]+(\d[\d.,]*)\W*""", re.IGNORECASE)


def checked_instance(
    file: NumberFile, rows: range, values: Floats, weights: Floats, capacity: Floats, notes: Sequence[str]
) -> Instance:
    for what, numbers in (("the capacity", capacity), ("a weight", weights), ("a value", values)):
        low = -LARGEST_NUMBER if numbers is values else 0
        outside = numbers[(numbers < low) | (numbers > LARGEST_NUMBER)]
        if len(outside):
            row = next((row for row in rows if outside[0] in file.rows[row].numbers), rows.start)
            raise file.fault(
                row, f"{what} must be from {low:g} to {LARGEST_NUMBER:g}, not {number(outside[0])}"
            )
    limits = f"a capacity of {number(capacity[0])}" if len(capacity) == 1 else f"{len(capacity):,} limits"
    weights = weights.reshape(len(capacity), -1)
    can_gain = ((values > 0) & (weights <= capacity[:, None]).all(axis=0)).any()
    return Instance(
        {"values": values.copy(), "weights": weights.copy(), "capacity": capacity.copy()},
        f"a knapsack with {counted(len(values), 'item')} and {limits}",
        rows,
        Evidence.COUNTS if can_gain else Evidence.SHAPE,
        notes,
    )


class _Items(NamedTuple):
    first: Floats
    second: Floats
    end: int
    """The row after them."""


def _one_a_line(file: NumberFile, start: int, count: int, width: int, needs: str) -> Floats:
    wrong = np.flatnonzero(file.widths[start : start + count] != width)
    if len(wrong):
        row = start + int(wrong[0])
        raise file.fault(row, f"an item needs {needs}, not {counted(int(file.widths[row]), 'number')}")
    if start + count > len(file.rows):
        cause = f"the file ends after {len(file.rows) - start:,} of its {count:,} items"
        raise file.fault(start + count, cause)
    return file.numbers(start, start + count).reshape(count, width)


def _mostly_pairs(widths: Integers) -> bool:
    return bool(2 * np.count_nonzero(widths == 2) >= len(widths))


def _pairs(file: NumberFile, start: int, count: int) -> _Items:
    widths = file.widths[start : start + count]
    if has_blocks(file, start):
        raise file.fault(start, "the values and the weights each stand under a heading, and not in pairs")
    if _mostly_pairs(widths):
        # With an item a line, a line of another length would shift every later value into a weight.
        table = _one_a_line(file, start, count, 2, "a value and a weight")
        return _Items(table[:, 0], table[:, 1], start + count)
    splits_pairs = ((widths > 1) & (widths % 2 == 1)).any() and count in np.cumsum(widths)
    if splits_pairs or widths[:2].tolist() == [count, count]:
        raise file.fault(start, "the lines from here on hold a row of values and one of weights, not pairs")
    end = end_of_block(file, start, 2 * count, f"the {count:,} items")
    numbers = file.numbers(start, end)
    return _Items(numbers[::2], numbers[1::2], end)


def _rows(file: NumberFile, start: int, count: int) -> _Items:
    if not has_blocks(file, start) and (count == 1 or _mostly_pairs(file.widths[start : start + count])):
        raise file.fault(0, "each line holds a pair of numbers, and not a row of values or weights")
    middle = end_of_block(file, start, count, f"the {count:,} values")
    end = end_of_block(file, middle, count, f"the {count:,} weights")
    return _Items(file.numbers(start, middle), file.numbers(middle, end), end)


def _numbered(file: NumberFile, start: int, count: int) -> _Items:
    table = _one_a_line(file, start, count, 3, "its number, a value and a weight")
    if not counts_up(table[:, 0]):
        raise file.fault(start, "the items must be numbered in order")
    return _Items(table[:, 1], table[:, 2], start + count)


def _single(
    read_items: Callable[[NumberFile, int, int], _Items], file: NumberFile, *, reverse: bool = False
) -> list[Instance]:
    """One limit. The count tells which of the first two numbers it is; the capacity may also come last."""
    file = _with_counts_apart(file)
    if len(file.rows) < 2:
        raise file.fault(0, "a knapsack file must start with the number of items and the capacity")
    start = 2 if file.widths[:2].tolist() == [1, 1] else 1
    head = file.numbers(0, start).tolist()
    if len(head) == 1:
        if file.widths[-1] != 1:
            raise file.fault(0, "a knapsack file must start with the number of items and the capacity")
        return [_with_counts(read_items, file, start, head[0], None, reverse)]
    try:
        return [_with_counts(read_items, file, start, head[0], head[1], reverse)]
    except InputError as usual:
        try:
            instance = _with_counts(read_items, file, start, head[1], head[0], reverse)
        except InputError:
            raise usual from None
    notes = ["The capacity comes before the number of items.", *instance.notes]
    return [instance._replace(notes=notes, is_usual=False)]


def _with_counts_apart(file: NumberFile) -> NumberFile:
    """A file may have all its numbers on one line."""
    if not file.rows or file.widths[0] <= 2:
        return file
    line, numbers = file.rows[0]
    end = 2 + 2 * int(numbers[0])
    if len(file.rows) > 2 or not 2 < end <= len(numbers):
        raise file.fault(0, "a knapsack file must start with the number of items and the capacity")
    rows = [Row(line, numbers[at : at + 2]) for at in range(0, end, 2)]
    rest = [Row(line, numbers[end:])] if end < len(numbers) else []
    return NumberFile(file.path, [*rows, *rest, *file.rows[1:]], file.texts, None, file.comments)


def _with_counts(
    read_items: Callable[[NumberFile, int, int], _Items],
    file: NumberFile,
    start: int,
    announced: float,
    capacity: float | None,
    reverse: bool,
) -> Instance:
    count = count_in(file, 0, announced, "items", MOST_ITEMS)
    values, weights, end = read_items(file, start, count)
    notes = []
    if capacity is None:
        end = end_of_block(file, end, 1, "the numbers, which is the capacity")
        capacity = file.rows[end - 1].numbers[0]
        notes.append("The capacity is the last number.")
    rest = file.numbers(end)
    if len(rest):
        if len(rest) != count or not np.isin(rest, (0, 1)).all():
            cause = f"after the {count:,} items there may only be a selection of as many 0s and 1s"
            raise file.fault(end, cause)
        notes.append(_NO_ANSWER)
    order = order_of(file, start)
    if reverse or order.weights_first:
        values, weights = weights, values
    notes += [] if reverse else order.notes
    instance = checked_instance(file, range(end), values, weights, np.array([capacity]), notes)
    instance = instance._replace(doubt=order.doubt)
    if order.doubt and ((weights > 0) & (values <= capacity)).any():
        instance = instance._replace(evidence=Evidence.COUNTS)  # Both orders must count as equally likely.
    # The rows of a file that `_with_counts_apart` has rearranged were all one.
    return instance._replace(rows=range(1)) if file.rows[0].line == file.rows[1].line else instance


def _weights_first(file: NumberFile) -> list[Instance]:
    errors = []
    for read_items in (_pairs, _rows, _numbered):
        try:
            return _single(read_items, file, reverse=True)
        except InputError as error:
            errors.append(error)
    raise errors[0]


def _perhaps_weights_first(file: NumberFile) -> list[Instance]:
    """Unless it is asked for, this is a reading only under a heading that leaves the order open."""
    instances = _weights_first(file) if file.texts or file.comments else []
    if not instances or not instances[0].doubt:
        raise InputError("no heading suggests that the weights come first", str(file.path))
    return instances


def _sizes(file: NumberFile, row: int, widths: tuple[int, ...]) -> list[float]:
    if row >= len(file.rows) or file.widths[row] not in widths:
        raise InputError("an instance must start with the numbers of items and of limits", str(file.path))
    return file.rows[row].numbers


def _or_library(file: NumberFile, start: int) -> Instance:
    """As in the files mknap1 and mknapcb."""
    head = _sizes(file, start, (2, 3))
    count = count_in(file, start, head[0], "items", MOST_ITEMS)
    limits = count_in(file, start, head[1], "limits", _MOST_LIMITS)
    if len(head) == 2 and _mostly_pairs(file.widths[start + 1 : start + 1 + count]):
        raise InputError("its lines hold pairs of numbers", str(file.path))
    first = end_of_block(file, start + 1, count, f"the {count:,} values")
    last = end_of_block(file, first, count * limits, f"the {count * limits:,} weights")
    end = end_of_block(file, last, limits, f"the {limits:,} capacities")
    blocks = file.numbers(start + 1, first), file.numbers(first, last), file.numbers(last, end)
    return checked_instance(file, range(start, end), *blocks, [_NO_ANSWER] if len(head) == 3 else [])


def _or_library_2(file: NumberFile, start: int) -> Instance:
    """As in the file mknap2."""
    head = _sizes(file, start, (2,))
    limits = count_in(file, start, head[0], "limits", _MOST_LIMITS)
    count = count_in(file, start, head[1], "items", MOST_ITEMS)
    if file.widths[start + 1 : start + 2].sum() < 3:
        raise InputError("it has no row of values", str(file.path))
    middle = end_of_block(file, start + 1, count, f"the {count:,} values")
    first = end_of_block(file, middle, limits, f"the {limits:,} capacities")
    last = end_of_block(file, first, count * limits, f"the {count * limits:,} weights")
    end = end_of_block(file, last, 1, "the numbers, which is the optimum")
    blocks = file.numbers(start + 1, middle), file.numbers(first, last), file.numbers(middle, first)
    return checked_instance(file, range(start, end), *blocks, [_NO_ANSWER])


def _pisinger(file: NumberFile) -> list[Instance]:
    labelled: dict[str, list[tuple[int, str]]] = {"n": [], "c": []}
    for line, text in file.texts:
        found = _LABELLED.fullmatch(text[:100])
        if found:
            labelled[found[1].lower()].append((line, found[2]))
    if not labelled["n"] or len(labelled["n"]) != len(labelled["c"]):
        raise InputError(
            "each instance needs a line n with its count and c with its capacity", str(file.path)
        )
    lines = [row.line for row in file.rows]
    starts = np.searchsorted(lines, [line for line, _ in labelled["n"]]).tolist()
    ends = [*starts[1:], len(lines)]
    instances = []
    for start, end, count, capacity in zip(starts, ends, labelled["n"], labelled["c"], strict=True):
        announced = count_in(file, start, _labelled_number(file, *count), "items", MOST_ITEMS)
        if announced != end - start:
            raise file.fault(
                end - 1, f"there are {end - start:,} items, but line {count[0]} says {announced:,}"
            )
        width = 3 if file.widths[start] == 3 else 4
        table = _one_a_line(file, start, announced, width, "its number, a value, a weight and a 0 or 1")
        limit = np.array([_labelled_number(file, *capacity)])
        instances.append(
            checked_instance(file, range(start, end), table[:, 1], table[:, 2], limit, [_NO_ANSWER])
        )
    return instances


def _labelled_number(file: NumberFile, line: int, text: str) -> float:
    try:
        return parse_number(text)
    except InputError as error:
        raise InputError(error.cause, place(file.path, line)) from None


LAYOUTS = (
    Layout("pairs", "a value and a weight for each item", partial(_single, _pairs)),
    Layout("rows", "all the values, then all the weights", partial(_single, _rows)),
    Layout("numbered_items", "a number, a value and a weight for each item", partial(_single, _numbered)),
    Layout(
        "or_library", "OR-Library's values, weights and capacities", partial(each_instance, read=_or_library)
    ),
    Layout(
        "or_library_2",
        "OR-Library's values, capacities and weights",
        partial(each_instance, read=_or_library_2),
    ),
    Layout("pisinger", "Pisinger's layout", _pisinger, r"^n\W+\d+\nc\W+\d"),
    Layout(
        "weights_first", "the weights before the values", _perhaps_weights_first, read_if_named=_weights_first
    ),
)
