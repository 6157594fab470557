"""Which columns of a table are the target and the inputs, if the user does not say."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Array
from gadesk.core.errors import excerpt
from gadesk.core.text import listed
from gadesk.problems.parts.reading import columns_named, words_of

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

MOST_CLASSES = 50
LONGEST_LEVEL = 10_000
"""The most characters of a category. All are stored with the length of the longest."""
_USUAL_LEVELS = 12
_IDENTIFIER = r"\b(id|uuid|guid|sku|isbn|zip|zipcode|postcode|phone|telephone)$|\b(zip|postal|post) code$"
_COUNTER = (
    r"^$|^unnamed|^column 1$|\b(no|nr|num|number|index|idx|key|serial|row|rowname|rownames|line|record|entry"
    r"|obs|observation|case|sample|specimen|run|trial|test|item|order|invoice|patient|subject|participant"
    r"|respondent|student|customer)$"
)
_NUMBERED = (
    r"\b(customer|cust|client|order|invoice|account|acct|serial|part|item|article|product|ticket|receipt|po"
    r"|employee|staff|member|patient|student|subject|policy|contract|claim|case|reference|ref|tracking|booking"
    r"|transaction|document|supplier|vendor|card|phone|mobile|fax|registration|id|batch|lot|sample|record)"
    r" ?(no|nr|num|number|code|ref|key)$|\w(nummer|nr)$"
)
_ABBREVIATED = r"\w[\W_]*(#|(?<![A-Z])N[or]\.?|[\W_](no|nr|NR)\.?|NO\.)$"
"""Any name before No. or #. NO is a gas, and a Reynolds number is a measurement."""
_REMARK = r"\b(remarks?|notes?|comments?|bemerkung(en)?|kommentar)$"
_TIME = r"^(year|quarter|month|week|day|date|hour|time|timestamp|period)( (no|number|index|s|min|h))?$"


def is_date(column: "Column") -> bool:
    return column.unit == "date" and column.kind == "numbers"


def time_columns(table: "Table") -> list["Column"]:
    """Those that tell when a row was recorded: dates first, and then numbers such as Year or Week."""
    named = [each for each in table.columns if each.kind == "numbers" and re.search(_TIME, words_of(each))]
    return list(dict.fromkeys([*filter(is_date, table.columns), *named]))


def time_order(table: "Table", rows: Array) -> tuple["Column", int] | None:
    """The column by which these rows are in time order, and 1 or -1 for oldest or newest first."""
    for column in time_columns(table):
        steps = np.diff(column.parsed[rows])
        if column.doubtful is None and np.count_nonzero(steps) >= 3:
            for direction in (1, -1):
                if (direction * steps >= 0).all():
                    return column, direction
    return None


def _counts_rows(column: "Column") -> bool:
    """Whole numbers, each used once, with few gaps. A dose may run 1, 2, 3 too, so the name must agree."""
    values = column.parsed[~column.missing]
    if not re.search(_COUNTER, words_of(column)) or re.search(_TIME, words_of(column)) or (values % 1).any():
        return False
    return bool(np.ptp(values) < 1.5 * len(values) and len(np.unique(values)) == len(values))


def _is_identifier(column: "Column") -> bool:
    values = column.parsed[~column.missing]
    if re.search(_IDENTIFIER, words_of(column)):  # A pipe's ID is its inner diameter.
        return column.kind != "numbers" or not (values % 1).any()
    return column.kind == "numbers" and bool(column.cells[:1000].fits(r"^0\d{4,}$").any())


def _numbers_things(column: "Column") -> bool:
    """Such as Customer No or Order number, in whatever order and however often each occurs."""
    words = words_of(column)
    is_named = re.search(_NUMBERED, words) or re.search(_ABBREVIATED, column.name)
    if not is_named or re.search(_TIME, words) or re.search(_TIME, words.removesuffix(" nr")):
        return False
    return not column.unit and not (column.parsed[~column.missing] % 1).any()


def _objection(column: "Column", most_levels: int, *, sparse_is_fine: bool = False) -> str:
    """Why a column is not used unless it is asked for; empty if nothing speaks against it."""
    filled = np.count_nonzero(~column.missing)
    is_sparse = 2 * filled < len(column.missing)
    if not filled:
        return "for being empty"
    if column.kind != "numbers" and (is_sparse or re.search(_REMARK, words_of(column))):
        return "as remarks"
    if is_sparse and not sparse_is_fine:
        return "for being mostly empty"
    if 1 < filled < len(column.missing) and column.kind != "mixed" and not _varies(column):
        return "for having one value or none"  # Such as ticks. Using it would only lose the other rows.
    if _is_identifier(column):
        return "as an identifier"
    if column.kind == "numbers" and _counts_rows(column):
        return "as a row counter"
    if column.kind == "numbers" and _numbers_things(column):
        return "as an identifier"
    if column.kind == "text":
        if column.cells.lengths().max() > LONGEST_LEVEL:
            return "as remarks"
        most = min(most_levels, max(2, filled / 2))
        # The first rows show a column of names for what it is, at a fraction of the cost.
        if column.cells[:2000].variety > 10 * most or len(column.levels()) > most:
            return "for having too many different words"
    return ""


def _varies(column: "Column") -> bool:
    if column.kind == "numbers":
        return bool(np.ptp(column.parsed[~column.missing]))
    return len(column.levels()) > 1


def usual_target(table: "Table") -> "Column":
    """The last column that holds a measurement or a class."""
    for column in reversed(table.columns):
        if (
            not _objection(column, MOST_CLASSES, sparse_is_fine=True)
            and not is_date(column)
            and _varies(column)
        ):
            return column
    return table.columns[-1]


def usual_inputs(table: "Table", target: "Column") -> list["Column"]:
    """The other columns that can say something about the target. A counter does if nothing else is there."""
    objections = {each: _objection(each, _USUAL_LEVELS) for each in table.columns if each is not target}
    usable = [column for column, objection in objections.items() if not objection]
    return usable or [column for column, objection in objections.items() if objection == "as a row counter"]


def column_notes(table: "Table", used: Sequence["Column"], otherwise: str) -> list[str]:
    """Why each other column was left out, and which words of the `used` ones count as the same."""
    groups: dict[str, list[Column]] = {}
    for column in table.columns:
        if column not in used:
            groups.setdefault(f"Left out {_objection(column, _USUAL_LEVELS) or otherwise}", []).append(column)
    notes = [f"{what}: {columns_named(columns)}." for what, columns in groups.items()]
    for column in used:
        spellings = column.spellings.items() if column.kind == "text" else {}.items()
        merged = [f"{excerpt(text)} is {excerpt(level)}" for text, level in spellings if text != level]
        if merged:
            notes.append(f"In {columns_named([column])}, {listed(merged, 4)}.")
    return notes
