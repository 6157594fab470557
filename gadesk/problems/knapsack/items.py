"""Items to choose from, out of a table."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError, excerpt
from gadesk.core.text import counted, listed, number
from gadesk.problems.knapsack.reader import LARGEST_NUMBER, MOST_ITEMS
from gadesk.problems.parts.reading import column_called, name_column, noted, table_notes
from gadesk.problems.parts.tabular import missed, names_of
from gadesk.readers.numbers import parse_number
from gadesk.readers.points import EITHER_WAY

if TYPE_CHECKING:
    from gadesk.readers.table import Column, Table

# Sessions store a relation as its place here.
RELATIONS = {"<=": "at most", ">=": "at least", "=": "exactly"}
AT_MOST, AT_LEAST, EXACTLY = range(3)
_SPELLINGS = {"≤": "<=", "=<": "<=", "≥": ">=", "=>": ">=", "==": "="}


class Limit(NamedTuple):
    column: str
    relation: str
    amount: str


def split_limit(text: str) -> Limit:
    found = re.fullmatch(r"(.*?)(<=|>=|=<|=>|==|=|≤|≥)([^<>=≤≥]*)", text, re.DOTALL)
    if not found or found[1].endswith("!"):
        cause = f'{excerpt(text)} must be a column, then <=, >= or =, and a number, such as "weight <= 50"'
        raise InputError(cause, "problem.limits")
    return Limit(found[1].strip(), _SPELLINGS.get(found[2], found[2]), found[3].strip())


def looks_like_items(table: "Table") -> bool:
    """Whether a few columns give each named row a value and a weight."""
    numeric = [column for column in table.columns if column.kind == "numbers"]
    value = column_called(numeric, r"^(value|profit|benefit|worth|utility|npv|wert|nutzen)\b")
    weight = column_called(numeric, r"^(weight|mass|size|volume|cost|gewicht|kg)\b")
    return bool(value and weight and name_column(table, "")) and len(table.columns) <= 6


def _amount(limit: Limit, column: "Column", table: "Table") -> float:
    """It may have the column's unit."""
    from gadesk.readers.amounts import PERCENT, without_unit
    from gadesk.readers.cells import Cells

    plain, unit = without_unit(Cells.of([limit.amount]))
    if (
        unit
        and unit != column.unit
        and not re.search(rf"(?<![^\W\d_]){re.escape(unit)}(?![^\W\d_])", column.name)
    ):
        own = f"is in {column.unit}" if column.unit else "does not name that unit"
        cause = f"{excerpt(limit.amount)} is in {unit}, but the column {excerpt(column.name)} {own}"
        raise InputError(f"{cause}; give the limit as the column's own numbers are", "problem.limits")
    text = plain[0] or limit.amount
    if table.spelling.decimal == "comma" and EITHER_WAY.fullmatch(text):
        cause = f"{excerpt(text)} could mean {text.replace('.', '')} or {text}0; write one of those"
        raise InputError(cause, "problem.limits")
    try:
        amount = parse_number(text) / (100 if unit == column.unit == PERCENT else 1)
    except InputError as error:
        raise InputError(error.cause, "problem.limits") from None
    if abs(amount) > LARGEST_NUMBER * MOST_ITEMS:
        raise InputError(f"{excerpt(limit.amount)} is too large for a limit", "problem.limits")
    return amount


def read_items(table: "Table", value: str, texts: Sequence[str], names: str) -> Data:
    if not (value and texts):
        raise InputError(
            "is needed to choose items from a table", "problem.limits" if value else "problem.value"
        )
    limits = [split_limit(text) for text in texts]
    columns = [
        table.column(value, "problem.value"),
        *(table.column(limit.column, "problem.limits") for limit in limits),
    ]
    amounts = [_amount(limit, column, table) for limit, column in zip(limits, columns[1:], strict=True)]
    for column in columns:
        column.require_within(-LARGEST_NUMBER, LARGEST_NUMBER)
    complete = table.complete(columns, 1)
    if complete.sum() > MOST_ITEMS:
        raise InputError(f"has more than the limit of {MOST_ITEMS:,} items", str(table.path))
    numbers = np.array([column.numbers()[complete] for column in columns])
    totals = [
        f"{excerpt(column.name)} {RELATIONS[limit.relation]} {number(amount)}"
        for column, limit, amount in zip(columns[1:], limits, amounts, strict=True)
    ]
    summary = (
        f"Read as {counted(int(complete.sum()), 'item')} to choose from, for the greatest total of "
        f"{excerpt(columns[0].name)} with {listed(totals)}."
    )
    notes = table_notes(table, list(dict.fromkeys(columns)), complete, [name_column(table, names)])
    relations = np.array([list(RELATIONS).index(limit.relation) for limit in limits], np.int64)
    return {
        "values": numbers[0],
        "weights": numbers[1:],
        "capacity": np.array(amounts, float),
        **({"relations": relations} if relations.any() else {}),
        "names": names_of(table, names)[complete],
        "columns": np.array([column.name for column in columns]),
        **missed(complete),
        **noted([summary, *notes]),
    }
