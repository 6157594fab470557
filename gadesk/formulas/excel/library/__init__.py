"""Excel's functions and operators. Each is written once, for fixed and live values alike."""

from gadesk.formulas.excel.calling import FUNCTIONS
from gadesk.formulas.excel.library import (
    arithmetic,
    arrays,
    criteria,
    distributions,
    finance,
    logic,
    lookup,
    referring,
    statistics,
    text,
)
from gadesk.formulas.excel.library.arithmetic import PLAIN_SIGNS
from gadesk.formulas.excel.library.referring import INDEX_AS_REFERENCE

__all__ = [
    "FUNCTIONS",
    "INDEX_AS_REFERENCE",
    "PLAIN_SIGNS",
    "arithmetic",
    "arrays",
    "criteria",
    "distributions",
    "finance",
    "logic",
    "lookup",
    "referring",
    "statistics",
    "text",
]
