"""Items to choose from, out of a table."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gadesk.core.arrays import Data
from gadesk.core.errors import InputError, excerpt
from gadesk.problems.knapsack.reader import LARGEST_NUMBER, MOST_ITEMS
from gadesk.problems.parts.tabular import missed, names_of
from gadesk.readers.numbers import parse_number

if TYPE_CHECKING:
    from gadesk.readers.table import Table


def split_limit(text: str) -> tuple[str, float]:
    found = re.fullmatch(r"(.*)(?:<=|≤)(.*)", text, re.DOTALL)
    try:
        if found and (limit := parse_number(found[2])) >= 0:
            return found[1].strip(), limit
    except InputError as error:
        raise InputError(error.cause, "problem.limits") from None
    raise InputError(
        f'{excerpt(text)} must be a column and the most allowed, such as "weight <= 50"', "problem.limits"
    )


def read_items(table: "Table", value: str, limits: Sequence[str], names: str) -> Data:
    if not (value and limits):
        raise InputError(
            "is needed to choose items from a table", "problem.limits" if value else "problem.value"
        )
    limited, capacities = zip(*map(split_limit, limits), strict=True)
    columns = [
        table.column(value, "problem.value"),
        *(table.column(name, "problem.limits") for name in limited),
    ]
    for column in columns:
        column.require_within(0, LARGEST_NUMBER)
    complete = table.complete(columns, 1)
    if complete.sum() > MOST_ITEMS:
        raise InputError(f"has more than the limit of {MOST_ITEMS:,} items", str(table.path))
    numbers = np.array([column.numbers()[complete] for column in columns])
    return {
        "values": numbers[0],
        "weights": numbers[1:],
        "capacity": np.array(capacities, float),
        "names": names_of(table, names)[complete],
        "columns": np.array([column.name for column in columns]),
        **missed(complete),
    }
