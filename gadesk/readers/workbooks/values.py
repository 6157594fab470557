"""What a cell can hold."""

from enum import Enum


class CellError(Enum):
    NULL = "#NULL!"
    DIVISION = "#DIV/0!"
    VALUE = "#VALUE!"
    REFERENCE = "#REF!"
    NAME = "#NAME?"
    NUMBER = "#NUM!"
    MISSING = "#N/A"

    @classmethod
    def _missing_(cls, value: object) -> "CellError":
        """The newer errors, such as #SPILL!, are stored as #VALUE! by Excel too."""
        return cls.VALUE


Constant = float | str | bool | CellError | None
"""None is a blank cell. A date is its serial number."""
